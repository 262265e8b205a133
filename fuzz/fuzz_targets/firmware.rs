//! ROMs and `.fw` files. One that is read takes a world, and gives it back.

#![no_main]

use std::sync::LazyLock;

use skyridge_fuzz::{ART, sound_pack};
use skyridge_handheld::Device;
use skyridge_handheld::host::{Firmware, Packed};

static WORLDS: LazyLock<[Packed; 2]> =
    LazyLock::new(|| [Device::Gba, Device::OdroidGo].map(sound_pack));

/// Stand-ins for the two programs, and where in each the program begins.
static FILES: LazyLock<[(Vec<u8>, usize); 2]> = LazyLock::new(|| {
    let [gba, odroid] = WORLDS.each_ref().map(Packed::bytes);
    let mut header = [0; 32];
    (header[0], header[1], header[23]) = (0xe9, 1, 1);
    header[28..].copy_from_slice(&(odroid.len() as u32).to_le_bytes());
    let image = [&header, odroid, &[0; 48]].concat();
    let fw = Firmware::from_esp32_image(&image, &ART).unwrap();
    let start = fw.bytes().windows(32).position(|bytes| bytes == header);
    [
        ([&[0x96; 192], gba].concat(), 192),
        (fw.bytes().to_vec(), start.unwrap()),
    ]
});

libfuzzer_sys::fuzz_target!(|input: (bool, u32, Vec<(i8, u8)>)| {
    let (is_fw, cut, changes) = input;
    let (mut bytes, start) = FILES[usize::from(is_fw)].clone();
    for (place, byte) in changes {
        bytes[start.strict_add_signed(place.into())] = byte;
    }
    bytes.truncate(bytes.len().saturating_sub(cut as usize));
    if let Some((body, crc)) = bytes.split_last_chunk_mut().filter(|_| is_fw) {
        *crc = crc32fast::hash(body).to_le_bytes();
    }
    if let Ok(mut firmware) = Firmware::read(bytes) {
        let world = &WORLDS[usize::from(firmware.device() == Device::OdroidGo)];
        firmware.set_world(world, &ART);
        let again = Firmware::read(firmware.bytes().to_vec()).unwrap();
        assert!(again.world().unwrap().bytes() == world.bytes());
    }
});
