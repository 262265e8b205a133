//! The firmware, from the voltages on its inputs to the picture on the glass.

mod bench;

use std::sync::LazyLock;

use skyridge_handheld::host::{Art, Handheld, Options, Packed, TO_FREE_FLIGHT, screen};
use skyridge_handheld::{Buttons, Device, Hertz, Ink, Overlay, PackError, Strip};
use skyridge_terrain::Heightmap;

use bench::{AT_REST, Inputs, fly, play};

const DEVICE: Device = Device::OdroidGo;
const MENU: usize = 5;

static ART: LazyLock<Art> = LazyLock::new(Art::built_in);
static WORLD: LazyLock<Packed> = LazyLock::new(|| {
    let map = Heightmap::new(16, 16, (0..256).map(|cell| cell * cell % 251 * 4).collect());
    Packed::new(DEVICE, &map.unwrap(), &Options::default(), &ART)
});

/// The host's screens, for the buttons of each frame of free flight, of which the first has Start.
fn reference(script: &[Buttons]) -> Vec<Vec<u16>> {
    let mut handheld = Handheld::default();
    let mut game = handheld.switch_on(WORLD.cartridge());
    [Buttons::NONE]
        .iter()
        .chain(&TO_FREE_FLIGHT[..2])
        .for_each(|&buttons| game.update(buttons));
    let script = [&TO_FREE_FLIGHT[2..], &script[1..]].concat();
    let frame = |&buttons: &Buttons| {
        game.update(buttons);
        screen(&game, &ART)
    };
    script.iter().map(frame).collect()
}

fn pressing(button: usize) -> Inputs {
    let mut inputs = AT_REST;
    inputs.pressed[button] = true;
    inputs
}

fn pad(x: u16, y: u16) -> Inputs {
    Inputs {
        pad: [x, y],
        ..AT_REST
    }
}

fn count(screen: &[u16], color: [u8; 3]) -> usize {
    screen
        .iter()
        .filter(|&&pixel| pixel == DEVICE.pixel(color))
        .count()
}

#[test]
fn the_glass_shows_the_reference_picture_and_each_button_does_its_job() {
    let cases = [
        (pad(1024, 1024), Buttons::NONE),
        (pad(1025, 0), Buttons::RIGHT),
        (pad(3073, 0), Buttons::LEFT),
        (pad(0, 3072), Buttons::DOWN),
        (pad(0, 4095), Buttons::UP),
        (pressing(0), Buttons::A),
        (pressing(1), Buttons::B),
        (pressing(2), Buttons::SELECT),
        (pressing(4), Buttons::MUTE),
    ];
    let mut seen = Vec::new();
    for (inputs, buttons) in cases {
        let screens = fly(WORLD.bytes(), 4, |_, _| inputs).screens;
        assert!(
            screens == reference(&[Buttons::NONE, buttons, buttons, buttons]),
            "{buttons:?}"
        );
        assert!(
            !seen.contains(&screens),
            "{buttons:?} does nothing of its own"
        );
        seen.push(screens);
    }
}

#[test]
fn each_strip_is_drawn_while_the_last_is_sent_and_frames_come_at_30_a_second() {
    let record = play(WORLD.bytes(), 8, |_, _| AT_REST);
    assert_eq!(record.strips_sent, 8 * 20);
    // All but the very first, and the one after the backlight has waited for a whole picture.
    assert_eq!(record.strips_overlapped, 8 * 20 - 2);
    for pair in record.frame_starts.windows(2) {
        assert_eq!((pair[1] - pair[0]) / 1000, 33_333);
    }
}

#[test]
fn a_glitch_is_ignored_and_a_bouncing_tap_counts_once() {
    let none = Buttons::NONE;
    // The buttons are sampled at strips 3, 7, 11, 15 and 19.
    let glitch = |frame, strip| {
        if (frame, strip) == (0, 7) {
            pressing(2)
        } else {
            AT_REST
        }
    };
    assert!(fly(WORLD.bytes(), 2, glitch).screens == reference(&[none; 2]));

    let tap = |frame, strip| match (frame, strip) {
        (0, 3 | 7) | (1, 3 | 11) => pressing(2),
        _ => AT_REST,
    };
    assert!(fly(WORLD.bytes(), 4, tap).screens == reference(&[none, Buttons::SELECT, none, none]));

    let rising = |frame, strip| {
        if (frame, strip) < (0, 7) {
            pad(2000, 0)
        } else {
            pad(4000, 0)
        }
    };
    assert!(fly(WORLD.bytes(), 2, rising).screens == reference(&[none, Buttons::LEFT]));
}

#[test]
fn the_battery_gauge_follows_the_voltage_without_flicker() {
    let gauge = |screen: &Vec<u16>| -> Vec<u16> {
        screen
            .chunks(320)
            .skip(224)
            .flat_map(|row| row[288..304].to_vec())
            .collect()
    };
    let gauges = |frames: usize, battery: &dyn Fn(usize) -> u16| -> Vec<_> {
        let record = fly(WORLD.bytes(), frames, |frame, _| Inputs {
            battery: battery(frame),
            ..AT_REST
        });
        record.screens.iter().map(gauge).collect()
    };
    // 3.4, 3.6, 3.75, 3.9 and 4.15 V.
    let levels = [1934, 2058, 2151, 2244, 2400].map(|reading| gauges(1, &|_| reading).remove(0));
    assert!(count(&levels[0], [255, 80, 64]) > 0 && count(&levels[1], Ink::Amber.color()) > 0);
    assert_eq!(
        levels
            .each_ref()
            .map(|gauge| count(gauge, [104, 216, 104]) / 5),
        [0, 0, 5, 8, 10]
    );

    // Around 3.8 V, where a bar goes out.
    let noisy = gauges(
        20,
        &|frame| if frame % 2 == 1 { 2140 } else { 2185 } + frame as u16,
    );
    assert!(noisy.iter().all(|gauge| *gauge == levels[3]));
    assert!(gauges(50, &|frame| if frame == 0 { 2244 } else { 2130 })[49] == levels[2]);
}

#[test]
fn menu_opens_a_test_screen_with_colour_bars_a_border_and_live_buttons() {
    let script = [
        pressing(MENU),
        AT_REST,
        AT_REST,
        pressing(0),
        AT_REST,
        pressing(MENU),
        AT_REST,
    ];
    let screens = fly(WORLD.bytes(), 7, |frame, _| script[frame]).screens;
    let (idle, with_a) = (&screens[3], &screens[4]);
    let at = |x: usize, y: usize| DEVICE.color(idle[y * 320 + x]);
    assert_eq!(
        [40, 100, 160].map(|x| at(x, 28)),
        [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
    );
    assert_eq!(
        [at(0, 120), at(319, 120), at(160, 0), at(160, 239)],
        [[255; 3]; 4]
    );
    assert!(count(idle, Ink::Amber.color()) == 0 && count(with_a, Ink::Amber.color()) > 0);
    assert!(
        screens[6] == reference(&[Buttons::NONE; 2])[1],
        "the flight goes on where it was"
    );
}

#[test]
fn the_speaker_chimes_then_plays_the_engine_until_volume_mutes_it() {
    let tones = fly(WORLD.bytes(), 9, |frame, _| {
        if frame == 6 { pressing(4) } else { AT_REST }
    })
    .tones;
    assert!(
        tones[0] > Some(Hertz(500)) && (Some(Hertz(64))..Some(Hertz(200))).contains(&tones[6]),
        "{tones:?}"
    );
    assert_eq!(tones[7..], [None; 2]);
}

#[test]
fn a_damaged_pack_shows_a_message() {
    let mut pack = WORLD.bytes().to_vec();
    pack[70_000] ^= 4;
    let mut message = Overlay::new(DEVICE);
    message.explain(PackError::Damaged);
    let mut columns = vec![DEVICE.pixel(Ink::OUTLINE); 320 * 240];
    Strip::new(DEVICE, 0, &mut columns).write(ART.font(DEVICE), message.glyphs());
    let expected: Vec<_> = (0..320 * 240)
        .map(|pixel| columns[pixel % 320 * 240 + pixel / 320])
        .collect();
    assert!(count(&expected, Ink::White.color()) > 500);
    assert!(play(&pack, 1, |_, _| AT_REST).screens == [expected]);
}
