//! A `.fw` file, installed as Hardkernel's loader does it and run in the emulator.

use anyhow::Result;
use skyridge_handheld::Buttons;
use skyridge_handheld::host::Firmware;
use skyridge_reference::odroid_go::{Board, Inputs};

const PARTITION_TABLE: usize = 0x8000;
/// Where the loader's own partition ends.
pub const FIRST_PARTITION: usize = 0x10_0000;
/// In the file, after its signature, description and picture.
const PARTITIONS: usize = 24 + 40 + 86 * 48 * 2;

/// Enters each of the file's partitions in the table, and writes those that have data.
pub fn install(file: &[u8], flash: &mut Vec<u8>) {
    flash.resize(16 << 20, 0xff);
    let word = |at: usize| bytemuck::pod_read_unaligned::<u32>(&file[at..at + 4]) as usize;
    let (mut at, mut entry, mut address) = (PARTITIONS, PARTITION_TABLE + 32, FIRST_PARTITION);
    while at < file.len() - 4 {
        let (size, length) = (word(at + 24), word(at + 28));
        assert!(
            address.is_multiple_of(64 << 10) && length <= size,
            "the loader refuses the partition"
        );
        let place = [address, size].map(|number| (number as u32).to_le_bytes());
        flash[entry..entry + 32].copy_from_slice(
            &[
                &[0xaa, 0x50],
                &file[at..at + 2],
                place.as_flattened(),
                &file[at + 4..at + 24],
            ]
            .concat(),
        );
        flash[address..address + length].copy_from_slice(&file[at + 32..][..length]);
        (at, entry, address) = (at + 32 + length, entry + 32, address + size);
    }
}

/// Installs a file over what is in the flash, and switches on.
pub fn switch_on(file: &[u8], mut flash: Vec<u8>) -> Result<Board> {
    install(file, &mut flash);
    let firmware = Firmware::read(file)?;
    let program = firmware.program();
    let segments = program
        .segments
        .iter()
        .map(|segment| (segment.address, &segment.bytes[..]));
    let mut board = Board::new(
        bytemuck::pod_read_unaligned(&program.header[4..8]),
        segments,
        flash,
    );
    board.chip.inputs = inputs(Buttons::NONE);
    Ok(board)
}

/// The voltages while these are down, with a full battery.
pub fn inputs(held: Buttons) -> Inputs {
    let volts = |full, half| 4000 * u16::from(held.has(full)) + 2000 * u16::from(held.has(half));
    Inputs {
        pressed: [
            Buttons::A,
            Buttons::B,
            Buttons::SELECT,
            Buttons::START,
            Buttons::MUTE,
            Buttons::NONE,
        ]
        .map(|button| held.has(button)),
        pad: [
            volts(Buttons::LEFT, Buttons::RIGHT),
            volts(Buttons::UP, Buttons::DOWN),
        ],
        battery: 2400,
    }
}

/// Plays a script, and shows `check` each frame's buttons and instructions. Buttons are read during the frame before theirs.
pub fn play(board: &mut Board, script: &[Buttons], mut check: impl FnMut(&Board, Buttons, u64)) {
    let mut applied = Buttons::NONE;
    for &buttons in script.iter().chain(&[Buttons::NONE]) {
        board.chip.inputs = inputs(buttons);
        let instructions = board.next_frame();
        check(
            board,
            std::mem::replace(&mut applied, buttons),
            instructions,
        );
    }
}
