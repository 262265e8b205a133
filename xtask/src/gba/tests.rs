//! The ROM in mGBA.

use std::sync::LazyLock;

use skyridge_handheld::host::{Art, Firmware, Options, Packed, screen};
use skyridge_handheld::{Buttons, Device, Game, Ink, Overlay, Pack, PackError, Planes, Strip};
use skyridge_terrain::{Edges, Heightmap, diamond_square, smooth};

use super::console::{CYCLES_PER_BLANK, Shown, device_pixel};
use super::speed::{generation_time, measure};
use super::{Console, Rom};
use crate::script::{flight, random_buttons};
use crate::toolchain::symbol;

static ROM: LazyLock<Rom> = LazyLock::new(|| super::build().unwrap());
static ART: LazyLock<Art> = LazyLock::new(Art::built_in);

/// Plays on the ROM and on the host, demands equal screens, and shows `check` each frame.
fn play(
    rom: &Rom,
    script: impl IntoIterator<Item = Buttons>,
    mut check: impl FnMut(&Game, &Shown, &Console),
) {
    let world = Firmware::read(rom.bytes.clone()).unwrap().world().unwrap();
    let (pack, mut planes) = (world.open(), Box::new(Planes::EMPTY));
    let (mut game, mut console) = (Game::new(&pack, &mut planes), Console::new(rom).unwrap());
    let script = [Buttons::NONE]
        .into_iter()
        .chain(script)
        .chain([Buttons::NONE]);
    for (frame, buttons) in script.enumerate() {
        let shown = console.next_frame(buttons).unwrap();
        game.update(shown.buttons);
        assert!(shown.screen == screen(&game, &ART), "frame {frame} differs");
        check(&game, &shown, &console);
    }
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

/// This is also what holds the assembly loop to the Rust one.
#[test]
#[ignore = "needs rust-src and mGBA"]
fn every_frame_of_the_flight_is_new_and_equals_the_hosts() {
    let mut last = Vec::new();
    let script = flight(2).chain([Buttons::R]).chain(flight(2));
    play(&ROM, script, |game, shown, _| {
        assert!(shown.screen != last || game.speed() == 0);
        last.clone_from(&shown.screen);
    });
}

/// The game's own tests show what each button does; here the ROM does the same.
#[test]
#[ignore = "needs rust-src and mGBA"]
fn each_button_changes_the_screen_as_on_the_host() {
    let last_screen = |buttons: Buttons| {
        let mut screen = Vec::new();
        play(&ROM, [buttons; 12], |_, shown, _| {
            screen.clone_from(&shown.screen)
        });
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
    let diagonal = [Buttons::RIGHT | Buttons::UP; 130];
    let script = [
        &[Buttons::SELECT][..],
        &diagonal,
        &[Buttons::START],
        &diagonal,
    ]
    .concat();
    let mut at_60_fps = 0;
    play(&ROM, script, |_, shown, _| {
        at_60_fps += u32::from(shown.blanks == 1)
    });
    assert!(at_60_fps >= 260, "{at_60_fps}");
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn start_generates_the_hosts_land_and_the_packed_world_comes_round() {
    let planes = symbol(&ROM.program, "skyridge_planes").unwrap();
    let home = Firmware::read(ROM.bytes.clone()).unwrap().world().unwrap();
    let mut seeds = Vec::new();
    let script = [[Buttons::START, Buttons::NONE]; 4].concat();
    play(&ROM, script, |game, shown, console| {
        if shown.buttons != Buttons::START {
            return;
        }
        seeds.push(game.seed());
        let on_device = &console.emulator.memory(planes)[..1 << 16];
        let Some(seed) = game.seed() else {
            return assert!(on_device == home.open().heights());
        };
        let mut land = vec![0_u8; 1 << 16];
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
    });
    assert_eq!(seeds, [Some(4), Some(8), Some(12), None]);
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn both_modes_keep_their_rate_and_a_world_takes_under_0_7_s() {
    for (first, blanks, steps) in [(Buttons::NONE, 2, 128), (Buttons::R, 1, 48)] {
        let speed = measure(&ROM, first).unwrap();
        assert_eq!(speed.worst_blanks, blanks, "{speed:?}");
        assert!(speed.worst_cycles < blanks * CYCLES_PER_BLANK, "{speed:?}");
        assert!(
            speed.fewest_steps >= steps && speed.least_terrain >= 0.5,
            "{speed:?}"
        );
    }
    assert!(generation_time(&ROM).unwrap() <= 0.7);
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn a_users_world_flies_at_the_steepest_and_the_flattest_scale() {
    let samples =
        (0..300 * 200_u32).map(|cell| ((cell % 300).abs_diff(120) * (cell / 300 % 70) * 5) as u16);
    let map = Heightmap::new(300, 200, samples.collect()).unwrap();
    for exaggeration in [0.001, 1000.0] {
        let mut options = Options::default();
        options.exaggeration = Some(exaggeration);
        let mut firmware = Firmware::read(ROM.bytes.clone()).unwrap();
        firmware.set_world(&Packed::new(Device::Gba, &map, &options, &ART), &ART);
        let mut rom = ROM.clone();
        rom.bytes = firmware.bytes().to_vec();
        assert!(rom.bytes != ROM.bytes);
        play(&rom, flight(4), |_, _, _| ());
    }
}

#[test]
#[ignore = "needs rust-src and mGBA"]
fn a_damaged_pack_shows_a_message() {
    let mut rom = ROM.clone();
    rom.bytes[2 * Pack::words(Device::Gba)] ^= 0x10;
    let mut console = Console::new(&rom).unwrap();
    let shown = (0..120).map(|_| console.emulator.run(0)).last().unwrap();

    let mut overlay = Overlay::new(Device::Gba);
    overlay.explain(PackError::Damaged);
    let mut columns = vec![Device::Gba.pixel(Ink::OUTLINE); 240 * 160];
    Strip::new(Device::Gba, 0, &mut columns).write(ART.font(Device::Gba), overlay.glyphs());
    let expected = (0..240 * 160).map(|pixel| columns[pixel % 240 * 160 + pixel / 240]);
    assert!(shown.into_iter().map(device_pixel).eq(expected));
}

/// The stack grows down from here, below the interrupt stacks.
const STACK_TOP: u32 = 0x0300_7f00;
const IWRAM_MARGIN: usize = 1 << 10;
const EWRAM_MARGIN: u32 = 120 << 10;

#[test]
#[ignore = "needs rust-src and mGBA"]
fn ten_minutes_of_random_keys_keep_step_with_the_host_and_leave_memory_spare() {
    let world = Firmware::read(ROM.bytes.clone()).unwrap().world().unwrap();
    let (pack, mut planes) = (world.open(), Box::new(Planes::EMPTY));
    let (mut game, mut console) = (Game::new(&pack, &mut planes), Console::new(&ROM).unwrap());
    let (mut blanks, mut late, mut frames) = (0, 0, 0);
    let mut worst = [0; 3];
    for buttons in random_buttons() {
        let (shown, seed) = (console.next_frame(buttons).unwrap(), game.seed());
        game.update(shown.buttons);
        if frames % 16 == 0 {
            assert!(
                shown.screen == screen(&game, &ART),
                "frame {frames} differs"
            );
        }
        if frames > 0 && seed == game.seed() {
            late += u32::from(shown.blanks != game.ticks());
            let worst = &mut worst[game.ticks() as usize];
            *worst = shown.cycles.max(*worst);
        }
        (blanks, frames) = (blanks + shown.blanks, frames + 1);
        if blanks >= 10 * 60 * 60 {
            break;
        }
    }
    println!("{late} of {frames} frames were late; the worst cycles by ticks: {worst:?}");
    assert!(late * 1000 <= frames, "{late} of {frames} frames were late");

    // The emulator starts with memory cleared, so the stack never reached what is still zero.
    let statics_end = symbol(&ROM.program, "__bss_end").unwrap();
    let above = &console.emulator.memory(statics_end)[..(STACK_TOP - statics_end) as usize];
    let untouched = above.iter().take_while(|&&byte| byte == 0).count();
    println!("{untouched} bytes of IWRAM were never used");
    assert!(untouched >= IWRAM_MARGIN);
    assert!(symbol(&ROM.program, "__ewram_end").unwrap() + EWRAM_MARGIN <= 0x0204_0000);
}
