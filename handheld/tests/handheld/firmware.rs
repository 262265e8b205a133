//! The built-in firmware as a file, and that of release 0.1. xtask's tests run them.

use proptest::prelude::*;
use skyridge_handheld::host::{Firmware, FirmwareError, Options, Packed, screen};
use skyridge_handheld::{Device, PackError};
use skyridge_textures::Picture;

use crate::{ART, map};

fn world(device: Device, waves: u32) -> Packed {
    Packed::new(
        device,
        &map(64, 64, |x, y| (x + y) * waves % 16),
        &Options::default(),
        &ART,
    )
}

fn file(firmware: &Firmware, worlds: &[Packed]) -> Vec<u8> {
    firmware.with_worlds(worlds, &ART).unwrap()
}

fn released(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/../compatibility/tests/release_0_1/files/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[test]
fn firmware_takes_up_to_eight_worlds_in_place_of_its_own_and_gives_them_back() {
    for device in [Device::Gba, Device::OdroidGo] {
        let bare = Firmware::built_in(device);
        assert_eq!(bare.worlds().err(), Some(PackError::Missing));
        let worlds: Vec<_> = [world(device, 1), world(device, 3)]
            .iter()
            .cycle()
            .take(9)
            .cloned()
            .collect();
        let full = Firmware::read(&file(&bare, &worlds[..8])).unwrap();
        assert!(
            full.worlds()
                .unwrap()
                .iter()
                .map(Packed::bytes)
                .eq(worlds[..8].iter().map(Packed::bytes))
        );
        assert!(file(&full, &worlds[1..2]) == file(&bare, &worlds[1..2]));
        assert_eq!(
            bare.with_worlds(&worlds, &ART).err(),
            Some(FirmwareError::TooManyWorlds(8))
        );
    }
}

#[test]
fn a_roms_damaged_world_can_be_replaced() {
    let worlds = [world(Device::Gba, 1)];
    let sound = file(&Firmware::built_in(Device::Gba), &worlds);
    let mut damaged = sound.clone();
    damaged[200_000] ^= 1;
    let firmware = Firmware::read(&damaged).unwrap();
    assert!(
        firmware.worlds().err() == Some(PackError::Damaged) && file(&firmware, &worlds) == sound
    );
}

#[test]
fn wrong_files_are_refused_for_the_right_reason() {
    let [rom, fw] = [Device::Gba, Device::OdroidGo]
        .map(|device| file(&Firmware::built_in(device), &[world(device, 1)]));
    let error = |bytes: &[u8]| Firmware::read(bytes).unwrap_err();
    assert_eq!(error(b""), FirmwareError::Unknown);
    assert_eq!(error(&rom.repeat(100)), FirmwareError::Unknown);
    assert_eq!(error(&rom[..900]), FirmwareError::NoWorld);
    assert_eq!(error(&rom[..200_000]), FirmwareError::Damaged);
    assert_eq!(error(&fw[..200_000]), FirmwareError::Damaged);
    let version = rom
        .windows(6)
        .position(|bytes| bytes == b"CART\r\n")
        .unwrap()
        + 6;
    assert_eq!(
        error(&[&rom[..version], &[3], &rom[version + 1..]].concat()),
        FirmwareError::Version(3)
    );
}

#[test]
fn a_fw_file_has_the_loaders_layout_and_a_picture_of_its_world() {
    let file = file(
        &Firmware::built_in(Device::OdroidGo),
        &[world(Device::OdroidGo, 3)],
    );
    assert_eq!(&file[..33], b"ODROIDGO_FIRMWARE_V00_01Skyridge\0");
    let (tile, partitions) = file[64..].split_at(86 * 48 * 2);
    let sky = u16::from_le_bytes([tile[86 * 2 * 8], tile[86 * 2 * 8 + 1]]);
    assert!(
        sky & 31 > sky >> 11,
        "little-endian RGB565, and more blue than red"
    );

    let (saves, partition) = partitions.split_at(32);
    assert_eq!(
        saves,
        b"\x40\0\0\0skyridge_saves\0\0\0\0\0\0\0\0\x01\0\0\0\0\0"
    );
    assert_eq!(
        &partition[..24],
        b"\x00\x10\0\0skyridge\0\0\0\0\0\0\0\0\0\0\0\0"
    );
    let [room, length] =
        [24, 28].map(|at| bytemuck::pod_read_unaligned::<u32>(&partition[at..at + 4]) as usize);
    assert!(room % 65_536 == 0 && room >= length && partition.len() == 32 + length + 4);
    // Any message that ends in its own CRC-32 has this one.
    assert_eq!(crc32fast::hash(&file), 0x2144_df1c);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_fw_file_with_any_header_is_refused_or_can_be_written_and_read_again(
        changes in prop::collection::vec((8_320_usize..8_420, prop_oneof![any::<u8>(), Just(0xff)]), 1..5),
    ) {
        let mut bytes = file(&Firmware::built_in(Device::OdroidGo), &[]);
        changes.into_iter().for_each(|(place, byte)| bytes[place] = byte);
        let (body, crc) = bytes.split_last_chunk_mut().unwrap();
        *crc = crc32fast::hash(body).to_le_bytes();
        if let Ok(firmware) = Firmware::read(&bytes) {
            prop_assert!(Firmware::read(&file(&firmware, &[])).is_ok());
        }
    }
}

/// The bytes of a pack of version 1 up to its second sky, which version 2 makes from its first.
fn version_1_pack(rom: &[u8]) -> &[u8] {
    let start = rom
        .windows(16)
        .position(|bytes| bytes == b"\x89SKYRIDGE PACK\r\n")
        .unwrap();
    &rom[start..][..48 + 3 * 65_536 + 3 * 8192 + 512 + 4 * 5460 + 2 * 512 * 128]
}

#[test]
fn the_world_in_a_rom_of_release_0_1_opens_whole() {
    let rom = released("packed.gba");
    let old = Firmware::read(&rom).unwrap();
    let worlds = old.worlds().unwrap();
    assert!(worlds[0].open().heights()[..] == version_1_pack(&rom)[48..][..65_536]);
    // All but the checksum comes back from version 2.
    assert!(version_1_pack(&file(&old, &worlds))[28..] == version_1_pack(&rom)[28..]);

    // The start has moved, since the eye now follows an aircraft; but the colours are those that it showed.
    let then = Picture::decode(&released("packed-screen.png"))
        .unwrap()
        .to_rgba();
    let mut handheld = skyridge_handheld::host::Handheld::default();
    let now = screen(&handheld.switch_on(worlds[0].cartridge()), &ART);
    let colors: std::collections::HashSet<u16> = then
        .iter()
        .map(|&[color @ .., _]| Device::Gba.pixel(color))
        .collect();
    assert!(now.iter().filter(|pixel| colors.contains(pixel)).count() * 10 > now.len() * 6);
}

#[test]
fn a_rom_of_release_0_1_takes_one_new_world_and_keeps_its_program() {
    let (rom, worlds) = (
        released("packed.gba"),
        [world(Device::Gba, 3), world(Device::Gba, 1)],
    );
    let old = Firmware::read(&rom).unwrap();
    let new = file(&old, &worlds[..1]);
    assert!(new.len() == rom.len() && new[..20_000] == rom[..20_000]);
    assert!(
        Firmware::read(&new).unwrap().worlds().unwrap()[0]
            .open()
            .heights()
            == worlds[0].open().heights()
    );
    assert_eq!(
        old.with_worlds(&worlds, &ART).err(),
        Some(FirmwareError::TooManyWorlds(1))
    );
}
