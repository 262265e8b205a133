//! The ROM in mGBA.

use std::sync::LazyLock;

use skyridge_handheld::host::{
    Art, Firmware, Handheld, Options, Packed, TO_FREE_FLIGHT, TO_TIMED_RUN, screen,
};
use skyridge_handheld::{Buttons, Cartridge, Device, Game, Ink, Overlay, PackError, Strip};
use skyridge_terrain::{Edges, Heightmap, diamond_square, smooth};

use super::console::{CYCLES_PER_BLANK, Shown, device_pixel};
use super::speed::{generation_time, measure};
use super::{Console, Rom};
use crate::script::{flight, random_buttons, runs};
use crate::toolchain::{root, symbol};

static ART: LazyLock<Art> = LazyLock::new(Art::built_in);
static HOME: LazyLock<[Packed; 1]> = LazyLock::new(|| [Packed::home(Device::Gba, &ART)]);
static ROM: LazyLock<Rom> = LazyLock::new(|| super::build().unwrap().with_worlds(&*HOME).unwrap());

const NEW_WORLD: [Buttons; 4] = [Buttons::NONE, Buttons::START, Buttons::DOWN, Buttons::A];

fn packs(rom: &Rom) -> Vec<u32> {
    let worlds = Firmware::read(&rom.bytes).unwrap().worlds().unwrap();
    bytemuck::pod_collect_to_vec(
        &worlds
            .iter()
            .flat_map(Packed::bytes)
            .copied()
            .collect::<Vec<_>>(),
    )
}

/// Plays on the ROM and on the host, from the same saves. Demands equal screens and saves, and shows `check` each frame.
fn play_from(
    handheld: &mut Handheld,
    rom: &Rom,
    script: &[Buttons],
    mut check: impl FnMut(&Game, &Shown, &Console),
) {
    let (packs, mut console) = (packs(rom), Console::new(rom).unwrap());
    console
        .emulator
        .save_memory()
        .copy_from_slice(bytemuck::cast_slice(&handheld.saves.0));
    let mut game = handheld.switch_on(Cartridge::open(Device::Gba, &packs).unwrap());
    for (frame, &buttons) in [&[Buttons::NONE], script, &[Buttons::NONE]]
        .concat()
        .iter()
        .enumerate()
    {
        let shown = console.next_frame(buttons).unwrap();
        game.update(shown.buttons);
        assert!(shown.screen == screen(&game, &ART), "frame {frame} differs");
        check(&game, &shown, &console);
    }
    assert!(console.emulator.save_memory() == bytemuck::cast_slice::<_, u8>(&handheld.saves.0));
}

fn play(rom: &Rom, script: &[Buttons], check: impl FnMut(&Game, &Shown, &Console)) {
    play_from(&mut Handheld::default(), rom, script, check);
}

#[test]
#[ignore = "needs rust-src"]
fn the_header_is_one_that_the_bios_accepts() {
    let header = &ROM.bytes[..0xc0];
    assert_eq!(header[3], 0xea, "it starts with a branch");
    assert_eq!(header[4..8], [0x24, 0xff, 0xae, 0x51], "the logo follows");
    assert_eq!(&header[0xa0..0xa8], b"SKYRIDGE");
    assert_eq!(header[0xb2], 0x96);
    let sum: u32 = header[0xa0..=0xbd]
        .iter()
        .map(|&byte| u32::from(byte))
        .sum();
    assert_eq!((sum + 0x19) % 256, 0);
}

/// A SuperCard crashes at any shorter wait states.
#[test]
#[ignore = "needs rust-src and mGBA"]
fn the_cartridge_keeps_the_wait_states_of_power_on_and_names_its_save_memory() {
    const WAITCNT: u32 = 0x0400_0204;
    let mut console = Console::new(&ROM).unwrap();
    for _ in 0..120 {
        console.emulator.run(0);
        assert_eq!(console.emulator.memory(WAITCNT)[..2], [3, 0]);
    }
    assert!(
        symbol(&ROM.program, "__start").is_err(),
        "the gba crate's start-up is left out"
    );
    assert!(
        ROM.bytes
            .chunks(4)
            .collect::<Vec<_>>()
            .windows(2)
            .any(|words| words.concat() == b"SRAM_V11")
    );
}

/// This is also what holds the assembly loop to the Rust one.
#[test]
#[ignore = "needs rust-src and mGBA"]
fn every_frame_of_the_flight_is_new_and_equals_the_hosts() {
    for first in [Buttons::NONE, Buttons::R] {
        let mut last = Vec::new();
        play(&ROM, &flight(first), |game, shown, _| {
            assert!(shown.screen != last || game.speed() == 0);
            last.clone_from(&shown.screen);
        });
    }
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn the_rom_that_the_command_carries_plays_runs_and_finds_them_after_power_off() {
    // Its two counters are its only variables, so they lie where a fresh build has them.
    let kept = Rom {
        bytes: Firmware::built_in(Device::Gba)
            .with_worlds(&*HOME, &ART)
            .unwrap(),
        program: ROM.program.clone(),
    };
    let (mut handheld, mut best) = (Handheld::default(), None);
    play_from(
        &mut handheld,
        &kept,
        &runs(&HOME[0], Buttons::NONE),
        |game, _, _| best = game.best(),
    );
    let mut ghosts = 0;
    let crashing = [&TO_TIMED_RUN[..], &[Buttons::DOWN; 300]].concat();
    play_from(&mut handheld, &kept, &crashing, |game, _, _| {
        ghosts += u32::from(game.ghost().is_some() && game.best() == best)
    });
    assert!(best.is_some() && ghosts > 290);

    handheld.saves.0[0][40] ^= 1;
    play_from(&mut handheld, &kept, &[Buttons::NONE], |game, _, _| {
        assert_eq!(game.best(), None)
    });
}

/// How many times a second the sound swings from low to high.
fn pitch(sound: &[i16], seconds: f64) -> f64 {
    let (low, high) = (*sound.iter().min().unwrap(), *sound.iter().max().unwrap());
    let (middle, reach) = (low / 2 + high / 2, (high / 2 - low / 2) / 3);
    let mut sides: Vec<bool> = sound
        .iter()
        .filter(|&&sample| sample.abs_diff(middle) > reach as u16)
        .map(|&sample| sample > middle)
        .collect();
    sides.dedup();
    sides.len() as f64 / 2.0 / seconds
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn the_engine_is_heard_at_its_pitch_and_a_pause_is_silent() {
    let listen = |script: &[Buttons]| {
        let (mut heard, mut engine) = (Vec::new(), None);
        play(
            &ROM,
            &[&TO_FREE_FLIGHT, script, &[Buttons::NONE; 100]].concat(),
            |game, _, console| {
                heard.push(console.emulator.sound.clone());
                engine = game.sound().engine;
            },
        );
        (heard[heard.len() - 60..].concat(), engine)
    };
    // In the fast mode, a frame of the game is one of the emulator's.
    for script in [
        &[Buttons::R, Buttons::UP][..],
        &[&[Buttons::R][..], &[Buttons::B; 40]].concat(),
    ] {
        let (sound, engine) = listen(script);
        let (heard, meant) = (pitch(&sound, 60.0 / 59.73), f64::from(engine.unwrap().0));
        assert!((heard / meant - 1.0).abs() < 0.1, "{heard} Hz for {meant}");
    }
    let (sound, _) = listen(&[Buttons::NONE, Buttons::START]);
    assert!(sound.iter().all(|&sample| sample.abs_diff(sound[0]) < 50));
}

/// The game's own tests show what each button does; here the ROM does the same.
#[test]
#[ignore = "needs rust-src and mGBA"]
fn each_button_changes_the_screen_as_on_the_host() {
    let last_screen = |buttons: Buttons| {
        let mut screen = Vec::new();
        play(
            &ROM,
            &[&TO_FREE_FLIGHT[..], &[Buttons::NONE], &[buttons; 12]].concat(),
            |_, shown, _| screen.clone_from(&shown.screen),
        );
        screen
    };
    let mut screens = vec![last_screen(Buttons::NONE)];
    for bit in 0..10 {
        let screen = last_screen(Buttons(1 << bit));
        assert!(
            !screens.contains(&screen),
            "bit {bit} does nothing of its own"
        );
        screens.push(screen);
    }
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn the_map_scrolls_over_both_edges_at_60_fps() {
    let mut at_60_fps = 0;
    let script = [
        &TO_FREE_FLIGHT[..],
        &[Buttons::SELECT],
        &[Buttons::RIGHT | Buttons::UP; 260],
    ]
    .concat();
    play(&ROM, &script, |_, shown, _| {
        at_60_fps += u32::from(shown.blanks == 1)
    });
    assert!(at_60_fps >= 260, "{at_60_fps}");
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn a_new_world_is_the_terrain_crates_land() {
    let (memory, mut seeds) = (symbol(&ROM.program, "skyridge_memory").unwrap(), Vec::new());
    play(
        &ROM,
        &[
            &TO_FREE_FLIGHT[..],
            &NEW_WORLD,
            &[Buttons::NONE],
            &NEW_WORLD,
            &[Buttons::NONE],
        ]
        .concat(),
        |game, shown, console| {
            let Some(seed) = game.seed().filter(|_| shown.buttons == Buttons::A) else {
                return;
            };
            seeds.push(seed);
            let (on_device, mut land) = (
                &console.emulator.memory(memory)[..1 << 16],
                vec![0_u8; 1 << 16],
            );
            diamond_square(&mut land, seed, skyridge_handheld::ROUGHNESS);
            smooth(
                &mut land,
                &mut [0; 256],
                Edges::Wrap,
                skyridge_handheld::SMOOTHING_PASSES,
            );
            let sea = *on_device.iter().min().unwrap();
            assert!(land.iter().filter(|&&height| height > sea).count() > land.len() / 2);
            assert!(
                land.iter()
                    .map(|&height| height.max(sea))
                    .eq(on_device.iter().copied())
            );
        },
    );
    assert!(seeds.len() == 2 && seeds[0] != seeds[1]);
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn both_modes_keep_their_rate_in_flight_and_in_runs_and_a_world_takes_under_0_65_s() {
    for (first, blanks, steps) in [(Buttons::NONE, 2, 128), (Buttons::R, 1, 48)] {
        for script in [flight(first), runs(&HOME[0], first)] {
            let speed = measure(&ROM, &HOME[0], &script).unwrap();
            assert_eq!(speed.worst_blanks, blanks, "{speed:?}");
            assert!(speed.worst_cycles < blanks * CYCLES_PER_BLANK, "{speed:?}");
            assert!(
                speed.fewest_steps >= steps && speed.least_terrain >= 0.5,
                "{speed:?}"
            );
        }
    }
    assert!(generation_time(&ROM).unwrap() <= 0.65);
}

fn ridges(exaggeration: f32) -> Packed {
    let samples =
        (0..300 * 200_u32).map(|cell| ((cell % 300).abs_diff(120) * (cell / 300 % 70) * 5) as u16);
    let mut options = Options::default();
    options.exaggeration = Some(exaggeration);
    Packed::new(
        Device::Gba,
        &Heightmap::new(300, 200, samples.collect()).unwrap(),
        &options,
        &ART,
    )
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn the_last_two_of_eight_worlds_fly_at_the_steepest_and_the_flattest_scale() {
    let rom = ROM
        .with_worlds(
            &[
                vec![HOME[0].clone(); 6],
                vec![ridges(0.001), ridges(1000.0)],
            ]
            .concat(),
        )
        .unwrap();
    for steps in 1..=2 {
        let choice = [
            &[Buttons::START][..],
            &[Buttons::LEFT, Buttons::NONE].repeat(steps),
            &[Buttons::B],
        ]
        .concat();
        play(
            &rom,
            &[choice, flight(Buttons::NONE)].concat(),
            |_, _, _| (),
        );
    }
}

#[test]
#[ignore = "needs mGBA"]
fn a_rom_of_release_0_1_flies_a_world_that_is_packed_into_it() {
    let old =
        std::fs::read(root().join("compatibility/tests/release_0_1/files/packed.gba")).unwrap();
    let first_screen = |rom: &[u8]| {
        let mut emulator = super::libretro::Emulator::new(rom).unwrap();
        (0..90).map(|_| emulator.run(0)).last().unwrap()
    };
    let mut new = first_screen(
        &Firmware::read(&old)
            .unwrap()
            .with_worlds(&[ridges(1.0)], &ART)
            .unwrap(),
    );
    assert!(new != first_screen(&old));
    new.sort_unstable();
    new.dedup();
    assert!(
        new.len() > 100,
        "a message about the pack would have four colours"
    );
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn a_damaged_or_missing_pack_shows_a_message() {
    let mut damaged = ROM.clone();
    damaged.bytes[300_000] ^= 0x10;
    for (rom, error) in [
        (damaged, PackError::Damaged),
        (ROM.with_worlds(&[]).unwrap(), PackError::Missing),
    ] {
        let mut console = Console::new(&rom).unwrap();
        let shown = (0..120).map(|_| console.emulator.run(0)).last().unwrap();

        let mut overlay = Overlay::new(Device::Gba);
        overlay.explain(error);
        let mut columns = vec![Device::Gba.pixel(Ink::OUTLINE); 240 * 160];
        Strip::new(Device::Gba, 0, &mut columns).write(ART.font(Device::Gba), overlay.glyphs());
        let expected = (0..240 * 160).map(|pixel| columns[pixel % 240 * 160 + pixel / 240]);
        assert!(shown.into_iter().map(device_pixel).eq(expected));
    }
}

/// The stack grows down from here, below the interrupt stacks.
const STACK_TOP: u32 = 0x0300_7f00;
const IWRAM_MARGIN: usize = 1 << 10;
const EWRAM_MARGIN: u32 = 120 << 10;

#[test]
#[ignore = "needs rust-src and mGBA"]
fn ten_minutes_of_random_keys_keep_step_with_the_host_and_leave_memory_spare() {
    let mut handheld = Handheld::default();
    let (mut game, mut console) = (
        handheld.switch_on(HOME[0].cartridge()),
        Console::new(&ROM).unwrap(),
    );
    let (mut blanks, mut late, mut frames, mut flown) = (0, 0, 0, 0);
    let mut worst = [0; 3];
    for buttons in random_buttons() {
        let (shown, was_flying) = (console.next_frame(buttons).unwrap(), game.is_flying());
        game.update(shown.buttons);
        if frames % 16 == 0 {
            assert!(
                shown.screen == screen(&game, &ART),
                "frame {frames} differs"
            );
        }
        if was_flying && game.is_flying() {
            late += u32::from(shown.blanks != game.ticks());
            let worst = &mut worst[game.ticks() as usize];
            *worst = shown.cycles.max(*worst);
        }
        flown += u32::from(game.is_flying());
        (blanks, frames) = (blanks + shown.blanks, frames + 1);
        if blanks >= 10 * 60 * 60 {
            break;
        }
    }
    println!("{late} of {flown} frames of flight were late; the worst cycles by ticks: {worst:?}");
    assert!(
        late * 1000 <= flown && flown * 3 > frames,
        "{late} of {flown} frames were late"
    );

    // The emulator starts with memory cleared, so the stack never reached what is still zero.
    let statics_end = symbol(&ROM.program, "__bss_end").unwrap();
    let above = &console.emulator.memory(statics_end)[..(STACK_TOP - statics_end) as usize];
    let untouched = above.iter().take_while(|&&byte| byte == 0).count();
    println!("{untouched} bytes of IWRAM were never used");
    assert!(untouched >= IWRAM_MARGIN);
    assert!(symbol(&ROM.program, "__ewram_end").unwrap() + EWRAM_MARGIN <= 0x0204_0000);
}
