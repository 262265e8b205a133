//! The firmware in QEMU, and its image before Espressif's tool.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use skyridge_handheld::host::{Art, Firmware, Options, Packed, screen};
use skyridge_handheld::{Buttons, Device, Game, Planes};
use skyridge_terrain::Heightmap;

use super::qemu;
use crate::script::{flight, terrain_share};
use crate::toolchain::output;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| qemu::build().unwrap());
static ART: LazyLock<Art> = LazyLock::new(Art::built_in);

const MOST_INSTRUCTIONS: u32 = 3_500_000;

/// esp-hal's `dram_seg`, less what is kept for its own data and for interrupts.
const MOST_MEMORY: u32 = (192 - 24) << 10;

/// Where the image begins in a `.fw` file.
const IMAGE: usize = 24 + 40 + 86 * 48 * 2 + 32;

fn esptool(arguments: &[&str]) -> String {
    let mut esptool = Command::new("esptool");
    output(
        esptool.args(["--chip", "esp32"]).args(arguments),
        "install it with pip",
    )
    .unwrap()
}

#[test]
#[ignore = "needs rust-src, an Xtensa assembler and linker, and QEMU"]
fn xtensa_code_draws_the_hosts_frames_within_its_instructions_and_memory() {
    let flown = flight(2).count();
    let rest = [
        Buttons::START,
        Buttons::NONE,
        Buttons::SELECT,
        Buttons::LEFT,
        Buttons::L,
        Buttons::NONE,
    ];
    let script: Vec<_> = flight(2).chain(rest).collect();
    let run = qemu::run(&PROGRAM, &script).unwrap();
    assert_eq!(run.frames.len(), script.len() + 1);

    let world = Packed::home(Device::OdroidGo, &ART);
    let (pack, mut planes) = (world.open(), Box::new(Planes::EMPTY));
    let mut game = Game::new(&pack, &mut planes);
    let applied = [Buttons::NONE; 2].into_iter().chain(script);
    for (frame, ([checksum, instructions], buttons)) in
        run.frames.into_iter().zip(applied).enumerate()
    {
        game.update(buttons);
        let rows = screen(&game, &ART);
        let by_columns =
            (0..320 * 240).map(|pixel| u32::from(rows[pixel % 240 * 320 + pixel / 240]));
        let expected = by_columns.fold(0, |sum: u32, pixel| {
            sum.wrapping_mul(31).wrapping_add(pixel)
        });
        assert_eq!(checksum, expected, "frame {frame}");
        if frame > 0 && buttons != Buttons::START {
            assert!(
                (76_800..=MOST_INSTRUCTIONS).contains(&instructions),
                "frame {frame}: {instructions}"
            );
        }
        assert!(
            frame > flown || frame % 8 != 0 || terrain_share(&game) >= 0.5,
            "frame {frame}"
        );
    }
    assert!(
        run.static_bytes + run.stack_bytes <= MOST_MEMORY,
        "{} + {}",
        run.static_bytes,
        run.stack_bytes
    );
}

#[test]
#[ignore = "needs rust-src, an Xtensa assembler and linker, and esptool"]
fn espressifs_tool_accepts_the_image_after_its_world_is_swapped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("image.bin");
    let name = path.to_str().unwrap();
    esptool(&["elf2image", "-o", name, PROGRAM.to_str().unwrap()]);
    let original = fs::read(&path).unwrap();
    let built = Firmware::from_esp32_image(&original, &ART).unwrap();
    let image = |firmware: &Firmware| firmware.bytes()[IMAGE..firmware.bytes().len() - 4].to_vec();
    assert!(
        image(&built) == original,
        "its checksums are the ones that the tool wrote"
    );

    let map = Heightmap::new(64, 64, (0..64 * 64).map(|cell| cell % 61 * 100).collect()).unwrap();
    let world = Packed::new(Device::OdroidGo, &map, &Options::default(), &ART);
    let mut swapped = Firmware::read(built.bytes().to_vec()).unwrap();
    swapped.set_world(&world, &ART);
    let swapped = Firmware::read(swapped.bytes().to_vec()).unwrap();
    assert!(swapped.world().unwrap().bytes() == world.bytes() && image(&swapped) != original);

    let valid_checks = |image: &[u8]| {
        fs::write(&path, image).unwrap();
        esptool(&["image-info", name]).matches("(valid)").count()
    };
    let mut image = image(&swapped);
    assert_eq!(valid_checks(&image), 2, "the checksum and the digest");
    image[100_000] ^= 1;
    assert_eq!(valid_checks(&image), 0);
}
