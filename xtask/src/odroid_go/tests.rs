//! The real firmware: by disassembly, before Espressif's tool, and in the emulator.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use skyridge_handheld::host::{
    Art, Firmware, Handheld, Packed, TO_FREE_FLIGHT, TO_TIMED_RUN, screen,
};
use skyridge_handheld::{Buttons, Cartridge, Device, Game, SAVE_WORDS};
use skyridge_reference::odroid_go::Board;

use super::assembly::CALL4_LABEL;
use super::console::{FIRST_PARTITION, play, switch_on};
use super::link::Built;
use super::speed::STACK_TOP;
use crate::script::{flight, runs, terrain_share};
use crate::toolchain::{output, symbol};

static BUILT: LazyLock<Built> = LazyLock::new(|| super::build().unwrap());
static ART: LazyLock<Art> = LazyLock::new(Art::built_in);
static HOME: LazyLock<[Packed; 1]> = LazyLock::new(|| [Packed::home(Device::OdroidGo, &ART)]);

const MOST_INSTRUCTIONS: u64 = 3_500_000;
/// Gates, the ghost and the clock are drawn too.
const MOST_INSTRUCTIONS_IN_A_RUN: u64 = 3_800_000;

fn tool(program: &str, arguments: &str, file: &std::path::Path) -> String {
    output(
        Command::new(program).args(arguments.split(' ')).arg(file),
        "run .ci/handhelds install",
    )
    .unwrap()
}

/// Plays on the firmware and on the host, and demands equal screens.
fn compare(
    board: &mut Board,
    game: &mut Game,
    script: &[Buttons],
    mut check: impl FnMut(&Board, &Game, u64),
) {
    let mut frame = 0;
    play(board, script, |board, buttons, instructions| {
        game.update(buttons);
        assert!(
            board.chip.bus.screen.glass() == screen(game, &ART),
            "frame {frame} differs"
        );
        check(board, game, instructions);
        frame += 1;
    });
}

#[test]
fn the_firmware_that_the_command_carries_starts_on_a_chip_of_revision_1_and_keeps_its_best_run() {
    let worlds = vec![HOME[0].clone(); Cartridge::MOST_WORLDS];
    let file = Firmware::built_in(Device::OdroidGo)
        .with_worlds(&worlds, &ART)
        .unwrap();
    let packs: Vec<u32> = bytemuck::pod_collect_to_vec(&HOME[0].bytes().repeat(worlds.len()));
    let (mut handheld, cartridge) = (
        Handheld::default(),
        Cartridge::open(Device::OdroidGo, &packs).unwrap(),
    );
    let mut game = handheld.switch_on(cartridge);
    runs(&HOME[0], Buttons::NONE)
        .into_iter()
        .for_each(|buttons| game.update(buttons));

    let mut flash = vec![0xff; 16 << 20];
    flash[FIRST_PARTITION..][..4 * SAVE_WORDS]
        .copy_from_slice(bytemuck::cast_slice(&handheld.saves.0[0]));
    let (mut board, mut game) = (
        switch_on(&file, flash).unwrap(),
        handheld.switch_on(cartridge),
    );
    let script = [
        Buttons::START,
        Buttons::LEFT,
        Buttons::DOWN,
        Buttons::A,
        Buttons::NONE,
    ];
    compare(&mut board, &mut game, &script, |_, game, _| {
        assert!(game.best().is_some())
    });
    assert!(
        game.ghost().is_some() && board.chip.is_high(14),
        "the backlight is on"
    );
    assert!(board.window_overflows() > 0, "its vectors have been used");
}

#[test]
#[ignore = "needs Debian's rustc, LLVM, an Xtensa linker and esptool"]
fn it_flies_the_hosts_frames_within_its_instructions_and_stack_and_sounds_the_games_notes() {
    let rest = [
        Buttons::SELECT,
        Buttons::LEFT,
        Buttons::START,
        Buttons::DOWN,
        Buttons::A,
        Buttons::NONE,
        Buttons::MUTE,
        Buttons::NONE,
    ];
    let (mut handheld, mut frame) = (Handheld::default(), 0);
    let mut board = switch_on(
        &BUILT.firmware.with_worlds(&*HOME, &ART).unwrap(),
        Vec::new(),
    )
    .unwrap();
    let script = [&flight(Buttons::NONE)[..], &rest].concat();
    compare(
        &mut board,
        &mut handheld.switch_on(HOME[0].cartridge()),
        &script,
        |board, game, instructions| {
            if frame > TO_FREE_FLIGHT.len() && game.is_flying() && game.seed().is_none() {
                assert!(
                    (76_800..=MOST_INSTRUCTIONS).contains(&instructions),
                    "frame {frame}: {instructions}"
                );
                assert!(
                    frame % 8 != 0 || terrain_share(game) >= 0.5,
                    "frame {frame}"
                );
            }
            let meant = game
                .sound()
                .chime
                .or(game.sound().engine)
                .map(|pitch| pitch.0);
            assert_eq!(board.chip.tone().is_some(), meant.is_some());
            assert!(
                board
                    .chip
                    .tone()
                    .zip(meant)
                    .is_none_or(|(heard, meant)| (heard / f64::from(meant) - 1.0).abs() < 0.01)
            );
            frame += 1;
        },
    );
    assert!(String::from_utf8_lossy(&board.chip.serial).ends_with(" fps\n"));
    let stack_end = symbol(&fs::read(&BUILT.elf).unwrap(), "_stack_end").unwrap();
    assert!(
        2 * (STACK_TOP - board.deepest_stack()) < STACK_TOP - stack_end,
        "half of the stack is spare"
    );
}

#[test]
#[ignore = "needs Debian's rustc, LLVM, an Xtensa linker and esptool"]
fn a_run_is_saved_in_its_own_partition_and_outlasts_a_new_install() {
    let file = BUILT.firmware.with_worlds(&*HOME, &ART).unwrap();
    let (mut handheld, script) = (Handheld::default(), runs(&HOME[0], Buttons::NONE));
    let first_run = script
        .iter()
        .skip(TO_TIMED_RUN.len())
        .position(|&buttons| buttons == Buttons::START)
        .unwrap()
        + TO_TIMED_RUN.len();
    // Another program has left its bytes there.
    let mut board = switch_on(&file, vec![0x5a; 16 << 20]).unwrap();
    let before = board.chip.flash.clone();
    compare(
        &mut board,
        &mut handheld.switch_on(HOME[0].cartridge()),
        &script[..first_run],
        |_, game, instructions| {
            assert!(
                instructions <= MOST_INSTRUCTIONS_IN_A_RUN
                    || !game.is_flying()
                    || game.run().unwrap().ticks == 0,
                "{instructions}"
            );
        },
    );
    let changed: Vec<_> = (0..before.len())
        .filter(|&at| before[at] != board.chip.flash[at])
        .collect();
    assert!(
        changed[0] >= FIRST_PARTITION && changed[changed.len() - 1] < FIRST_PARTITION + (64 << 10)
    );

    let (mut board, mut game) = (
        switch_on(&file, board.chip.flash.clone()).unwrap(),
        handheld.switch_on(HOME[0].cartridge()),
    );
    compare(&mut board, &mut game, &TO_TIMED_RUN, |_, game, _| {
        assert!(game.best().is_some())
    });
}

#[test]
#[ignore = "needs Debian's rustc, LLVM, an Xtensa linker and esptool"]
fn its_vectors_calls_and_literals_are_right_by_disassembly() {
    let program = fs::read(&BUILT.elf).unwrap();
    let windows = [
        "Overflow4",
        "Underflow4",
        "Overflow8",
        "Underflow8",
        "Overflow12",
        "Underflow12",
    ]
    .map(|name| format!("_Window{name}"));
    let levels = (2..=7).map(|level| format!("_Level{level}InterruptVector"));
    let exceptions = [("Kernel", 0x300), ("User", 0x340), ("Double", 0x3c0)]
        .map(|(name, offset)| (format!("_{name}ExceptionVector"), offset));
    for (name, offset) in windows
        .into_iter()
        .chain(levels)
        .zip((0..).step_by(0x40))
        .chain(exceptions)
    {
        assert_eq!(
            symbol(&program, &name).unwrap(),
            0x4008_0000 + offset,
            "{name}"
        );
    }

    let listing = tool(
        "llvm-objdump-22",
        "--disassemble --mcpu=esp32 --no-show-raw-insn",
        &BUILT.elf,
    );
    let lines: Vec<_> = listing.lines().collect();
    let calls: Vec<_> = lines
        .windows(2)
        .filter(|pair| pair[0].contains(&format!("<{CALL4_LABEL}")))
        .filter(|pair| pair[0].ends_with(">:"))
        .map(|pair| pair[1])
        .collect();
    assert_eq!(calls.len(), 11);
    for call in calls {
        // Each leads to the `entry` with which a function starts.
        let target = call
            .split_once("call4\t0x")
            .expect(call)
            .1
            .split(' ')
            .next()
            .unwrap();
        assert!(
            lines
                .iter()
                .any(|line| line.starts_with(target) && line.contains("\tentry\t")),
            "{call}"
        );
    }

    // The assembler gets some loads of literals wrong, so all are left to the linker.
    let count = |text: String, word: &str| text.lines().filter(|line| line.contains(word)).count();
    let loads = fs::read_to_string(BUILT.elf.with_file_name("firmware.s"))
        .unwrap()
        .lines()
        .filter(|line| line.contains("l32r") && line.contains("_literal_"))
        .count();
    let relocations = tool(
        "llvm-objdump-22",
        "--reloc",
        &BUILT.elf.with_file_name("firmware.o"),
    );
    assert!(loads > 1000 && count(relocations, "firmware_literal_") == loads);
}

#[test]
#[ignore = "needs Debian's rustc, LLVM, an Xtensa linker and esptool"]
fn espressifs_tool_accepts_the_image_with_eight_worlds_for_any_revision_of_the_chip() {
    assert!(
        BUILT.firmware.program().to_bytes() == fs::read(BUILT.elf.with_extension("bin")).unwrap(),
        "its checksums are the ones that the tool wrote"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    let described = |image: &[u8]| {
        fs::write(&file, image).unwrap();
        tool("esptool", "--chip esp32 image-info", file.path())
    };
    for firmware in [&BUILT.firmware, &Firmware::built_in(Device::OdroidGo)] {
        let full = Firmware::read(
            &firmware
                .with_worlds(&vec![HOME[0].clone(); 8], &ART)
                .unwrap(),
        )
        .unwrap();
        // The boot loader maps one segment of data and one of code, each in pages that line up with the flash's.
        let (mut offset, mut mapped) = (24, 0);
        for segment in &full.program().segments {
            offset += 8;
            if (0x3f40_0000..0x3f80_0000).contains(&segment.address)
                || segment.address >= 0x400d_0000
            {
                assert_eq!(offset % 65_536, segment.address as usize % 65_536);
                mapped += 1;
            }
            offset += segment.bytes.len();
        }
        let mut image = full.program().to_bytes();
        let description = described(&image);
        assert!(
            mapped == 2 && description.contains("Minimal chip revision: v0.0"),
            "{description}"
        );
        assert_eq!(
            description.matches("(valid)").count(),
            2,
            "the checksum and the digest"
        );
        image[100_000] ^= 1;
        assert_eq!(described(&image).matches("(valid)").count(), 0);
    }
}
