//! ROMs and `.fw` files. One that is read takes a world, and gives it back.

#![no_main]

use std::sync::LazyLock;

use skyridge_fuzz::{ART, sound_pack};
use skyridge_handheld::Device;
use skyridge_handheld::host::{Firmware, Packed};

static WORLDS: LazyLock<[[Packed; 1]; 2]> =
    LazyLock::new(|| [Device::Gba, Device::OdroidGo].map(|device| [sound_pack(device)]));

/// Each file, with where its headers end and where its directory is.
static FILES: LazyLock<[(Vec<u8>, [usize; 2]); 2]> = LazyLock::new(|| {
    WORLDS.each_ref().map(|worlds| {
        let file = Firmware::built_in(worlds[0].device())
            .with_worlds(worlds, &ART)
            .unwrap();
        let directory = file
            .windows(6)
            .position(|bytes| bytes == b"CART\r\n")
            .unwrap();
        (file, [8_384, directory])
    })
});

libfuzzer_sys::fuzz_target!(|input: (bool, u32, Vec<(bool, i8, u8)>)| {
    let (is_fw, cut, changes) = input;
    let (mut bytes, places) = FILES[usize::from(is_fw)].clone();
    for (place, offset, byte) in changes {
        bytes[places[usize::from(place)].strict_add_signed(offset.into())] = byte;
    }
    bytes.truncate(bytes.len().saturating_sub(cut as usize));
    if let Some((body, crc)) = bytes.split_last_chunk_mut().filter(|_| is_fw) {
        *crc = crc32fast::hash(body).to_le_bytes();
    }
    if let Ok(firmware) = Firmware::read(&bytes) {
        let worlds = &WORLDS[usize::from(firmware.device() == Device::OdroidGo)];
        if let Ok(file) = firmware.with_worlds(worlds, &ART) {
            let again = Firmware::read(&file).unwrap().worlds().unwrap();
            assert!(again[0].open().heights() == worlds[0].open().heights());
        }
    }
});
