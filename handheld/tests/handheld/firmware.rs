//! On stand-ins for the programs. The real ROM, and an image from Espressif's tool, are tried in xtask.

use std::sync::LazyLock;

use proptest::prelude::*;
use skyridge_handheld::host::{Firmware, FirmwareError, Options, Packed};
use skyridge_handheld::{Device, PackError};

use crate::{ART, map};

fn world(device: Device, waves: u32) -> Packed {
    Packed::new(
        device,
        &map(64, 64, |x, y| (x + y) * waves % 16),
        &Options::default(),
        &ART,
    )
}

fn rom(world: &Packed) -> Vec<u8> {
    let mut program = vec![7; 1000];
    program[0xb2] = 0x96;
    [&program, world.bytes(), b"the end"].concat()
}

/// Of one segment, with room for its checksum and its digest.
static FW: LazyLock<Firmware> = LazyLock::new(|| {
    let world = world(Device::OdroidGo, 1);
    let mut header = [0; 32];
    (header[0], header[1], header[23]) = (0xe9, 1, 1);
    header[28..].copy_from_slice(&(world.bytes().len() as u32).to_le_bytes());
    Firmware::from_esp32_image(&[&header, world.bytes(), &[0; 48]].concat(), &ART).unwrap()
});

#[test]
fn packing_replaces_the_world_and_nothing_else_even_if_it_was_damaged() {
    let (old, new) = (world(Device::Gba, 1), world(Device::Gba, 3));
    let mut damaged = rom(&old);
    damaged[50_000] ^= 1;
    let mut firmware = Firmware::read(damaged).unwrap();
    assert_eq!(firmware.world().err(), Some(PackError::Damaged));
    for world in [&new, &old] {
        firmware.set_world(world, &ART);
        assert!(firmware.bytes() == rom(world));
        firmware = Firmware::read(firmware.bytes().to_vec()).unwrap();
    }
}

#[test]
fn wrong_files_are_refused_for_the_right_reason() {
    let rom = rom(&world(Device::Gba, 1));
    let error = |bytes: &[u8]| Firmware::read(bytes.to_vec()).unwrap_err();
    assert_eq!(error(b""), FirmwareError::Unknown);
    assert_eq!(error(&rom.repeat(100)), FirmwareError::Unknown);
    assert_eq!(error(&rom[..900]), FirmwareError::NoWorld);
    assert_eq!(error(&rom[..200_000]), FirmwareError::Damaged);
    assert_eq!(
        error(&[&rom[..1016], &[2], &rom[1017..]].concat()),
        FirmwareError::Version(2)
    );
    assert_eq!(error(&FW.bytes()[..200_000]), FirmwareError::Damaged);
}

#[test]
fn a_fw_file_has_the_loaders_layout_and_a_picture_of_its_world() {
    let mut firmware = FW.clone();
    firmware.set_world(&world(Device::OdroidGo, 3), &ART);
    let file = firmware.bytes();
    assert_eq!(&file[..33], b"ODROIDGO_FIRMWARE_V00_01Skyridge\0");
    let (tile, partition) = file[64..].split_at(86 * 48 * 2);
    assert!(*tile != FW.bytes()[64..][..tile.len()]);
    let sky = u16::from_le_bytes([tile[86 * 2 * 8], tile[86 * 2 * 8 + 1]]);
    assert!(
        sky & 31 > sky >> 11,
        "little-endian RGB565, and more blue than red"
    );

    assert_eq!(
        &partition[..24],
        b"\x00\x10\0\0skyridge\0\0\0\0\0\0\0\0\0\0\0\0"
    );
    let [room, length] =
        [24, 28].map(|at| bytemuck::pod_read_unaligned::<u32>(&partition[at..at + 4]) as usize);
    assert!(room % 65_536 == 0 && room >= length && partition.len() == 32 + length + 4);
    // Any message that ends in its own CRC-32 has this one.
    assert_eq!(crc32fast::hash(file), 0x2144_df1c);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_fw_file_with_any_header_is_refused_or_holds_its_whole_pack(
        changes in prop::collection::vec((8_340_usize..8_390, prop_oneof![any::<u8>(), Just(0xff)]), 1..5),
    ) {
        let mut file = FW.bytes().to_vec();
        changes.into_iter().for_each(|(place, byte)| file[place] = byte);
        let (body, crc) = file.split_last_chunk_mut().unwrap();
        *crc = crc32fast::hash(body).to_le_bytes();
        if let Ok(firmware) = Firmware::read(file) {
            prop_assert!(firmware.world().is_ok());
        }
    }
}

#[test]
fn the_world_in_a_rom_of_release_0_1_opens_as_it_was_packed() {
    let files = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../compatibility/tests/release_0_1/files"
    );
    let read = |name: &str| std::fs::read(format!("{files}/{name}")).unwrap();
    let world = Firmware::read(read("packed.gba")).unwrap().world().unwrap();
    let screen = skyridge_textures::Picture::decode(&read("packed-screen.png")).unwrap();
    assert!(world.preview(&crate::ART, false).to_rgba() == screen.to_rgba());
}
