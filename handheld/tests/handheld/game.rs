use std::sync::LazyLock;

use skyridge_handheld::host::{Handheld, Options, Packed, TO_FREE_FLIGHT, screen};
use skyridge_handheld::{Buttons, Cartridge, Device, Game, Sound, View};
use skyridge_terrain::Edges;

use crate::{ART, hold, map, press, text};

/// Low ground with sheer towers on it, 1,000 units up.
static TOWERS: LazyLock<Packed> = LazyLock::new(|| {
    let towers = map(256, 256, |x, y| {
        if x % 32 < 9 && y % 64 < 20 {
            1060
        } else {
            1000
        }
    });
    Packed::new(
        Device::Gba,
        &towers.with_edges(Edges::Wrap),
        &Options::default(),
        &ART,
    )
});

fn with_game<T>(play: impl FnOnce(&mut Game) -> T) -> T {
    let mut handheld = Handheld::default();
    let mut game = handheld.switch_on(TOWERS.cartridge());
    TO_FREE_FLIGHT
        .into_iter()
        .for_each(|buttons| game.update(buttons));
    play(&mut game)
}

#[test]
fn the_pad_turns_and_banks() {
    for (button, sign) in [(Buttons::RIGHT, 1), (Buttons::LEFT, -1)] {
        with_game(|game| {
            let before = game.camera().heading;
            hold(game, button, 30);
            let degrees =
                i32::from(game.camera().heading.0.wrapping_sub(before.0) as i16) * 360 / 65_536;
            assert!((60..75).contains(&(degrees * sign)), "{degrees}");
            assert_eq!(game.camera().bank.to_bits().signum(), sign);
            hold(game, Buttons::NONE, 90);
            assert_eq!(game.camera().bank.to_bits(), 0);
        });
    }
}

#[test]
fn the_pad_climbs_to_a_ceiling_and_sinks_again() {
    with_game(|game| {
        hold(game, Buttons::B | Buttons::DOWN, 60);
        let before = game.altitude();
        hold(game, Buttons::UP, 300);
        assert!(
            before < 1070 && (1069..=1070).contains(&game.altitude()),
            "{}",
            game.altitude()
        );
        hold(game, Buttons::DOWN, 30);
        assert!(game.altitude() < 1069);
    });
}

#[test]
fn a_and_b_set_the_speed_at_which_it_flies() {
    with_game(|game| {
        for (button, speed) in [(Buttons::NONE, 15), (Buttons::A, 60), (Buttons::B, 0)] {
            hold(game, button, 70);
            assert_eq!(game.speed(), speed);
            let before = *game.camera();
            hold(game, Buttons::NONE, 30);
            let [east, south] = [game.camera().x - before.x, game.camera().y - before.y];
            let flown = f64::from(east.to_bits()).hypot(south.to_bits().into()) / 65_536.0;
            assert!((flown - f64::from(speed)).abs() < 0.1, "{flown}");
        }
    });
}

#[test]
fn the_ground_cannot_be_entered() {
    let levels_per_cell = TOWERS.open().levels_per_cell();
    with_game(|game| {
        for frame in 0..20_000 {
            let turn =
                [Buttons::NONE, Buttons::LEFT, Buttons::NONE, Buttons::RIGHT][frame / 37 % 4];
            game.update(Buttons::A | Buttons::DOWN | turn);
            let [x, y] = game
                .aircraft()
                .place
                .map(|part| usize::from(part.floor() as u8));
            let cell = y * 256 + x;
            assert!(
                (game.aircraft().altitude * levels_per_cell).floor() > game.heights()[cell].into()
            );
        }
    });
}

#[test]
fn r_changes_the_picture_and_not_the_pace() {
    let after_a_second = |buttons: Buttons, rows: usize, frames: u32| {
        with_game(|game| {
            hold(game, buttons | Buttons::LEFT, frames);
            assert_eq!(game.mode().detail.rows(), rows);
            *game.camera()
        })
    };
    assert_eq!(
        after_a_second(Buttons::R, 112, 60),
        after_a_second(Buttons::NONE, 160, 30)
    );
}

#[test]
fn the_instruments_give_heading_and_altitude_until_l_hides_them() {
    with_game(|game| {
        hold(game, Buttons::RIGHT, 17);
        let expected = format!(
            "HDG{:03}ALT{}",
            game.camera().heading.degrees(),
            game.altitude()
        );
        assert!(text(game).ends_with(&expected), "{}", text(game));
        press(game, Buttons::L);
        assert_eq!(text(game), "");
    });
}

#[test]
fn select_opens_a_wrapping_map_in_blue_green_and_white_and_pauses_the_flight() {
    with_game(|game| {
        for buttons in [
            Buttons::NONE,
            Buttons::START,
            Buttons::DOWN,
            Buttons::A,
            Buttons::SELECT | Buttons::L,
        ] {
            press(game, buttons);
        }
        hold(game, Buttons::NONE, 100);
        let (camera, first) = (*game.camera(), screen(game, &ART));
        let mut kinds = [0; 3];
        for pixel in &first {
            let [red, green, blue] = Device::Gba.color(*pixel).map(i32::from);
            let kind = [
                blue > red + 50,
                green > red.max(blue),
                (red - blue).abs() < 50 && red > 120,
            ];
            kind.iter()
                .zip(&mut kinds)
                .for_each(|(&is, count)| *count += usize::from(is));
        }
        assert!(
            kinds.iter().all(|&count| count > 50)
                && kinds.iter().sum::<usize>() * 100 > 98 * first.len(),
            "{kinds:?}"
        );

        game.update(Buttons::RIGHT | Buttons::DOWN);
        assert_eq!(screen(game, &ART)[..238], first[2 * 240 + 2..3 * 240]);
        hold(game, Buttons::RIGHT | Buttons::DOWN, 127);
        assert!(screen(game, &ART) == first && *game.camera() == camera);
        press(game, Buttons::SELECT);
        assert!(matches!(game.view(), View::Flight));
    });
}

#[test]
fn the_title_has_a_flight_behind_it_and_start_start_begins_free_flight_in_the_first_world() {
    let mut handheld = Handheld::default();
    let mut game = handheld.switch_on(TOWERS.cartridge());
    let start = *game.aircraft();
    hold(&mut game, Buttons::NONE, 10);
    assert!(text(&game) == "PRESSSTART" && game.aircraft().place != start.place);
    press(&mut game, Buttons::START);
    game.update(Buttons::START);
    assert!(game.is_flying() && game.run().is_none() && game.heights() == TOWERS.open().heights());
    with_game(|fresh| assert_eq!(fresh.aircraft(), game.aircraft()));
}

#[test]
fn left_and_right_go_round_the_cartridges_worlds_by_name() {
    let worlds = ["Écrins", "k2_north (2024)", "山", ""].map(|name| {
        let mut options = Options::default();
        options.name = name;
        Packed::new(
            Device::Gba,
            &map(8, 8, |x, y| x * y % (name.len() as u32 + 2)),
            &options,
            &ART,
        )
    });
    let words: Vec<u32> =
        bytemuck::pod_collect_to_vec(&worlds.each_ref().map(Packed::bytes).concat());
    let mut handheld = Handheld::default();
    let mut game = handheld.switch_on(Cartridge::open(Device::Gba, &words).unwrap());
    press(&mut game, Buttons::START);
    for (number, name) in [
        (1, "<K2NORTH(2024>"),
        (2, "<SHAN>"),
        (3, "<MYWORLD>"),
        (0, "<ECRINS>"),
    ] {
        press(&mut game, Buttons::RIGHT);
        assert!(
            text(&game).starts_with(name) && game.heights() == worlds[number].open().heights(),
            "{}",
            text(&game)
        );
    }
    press(&mut game, Buttons::LEFT);
    assert!(game.heights() == worlds[3].open().heights());
}

#[test]
fn a_typed_seed_makes_its_world_and_the_packed_one_is_a_step_away() {
    let mut handheld = Handheld::default();
    let mut game = handheld.switch_on(TOWERS.cartridge());
    for buttons in [Buttons::START, Buttons::DOWN, Buttons::DOWN, Buttons::A] {
        press(&mut game, buttons);
    }
    for (place, digit) in "40917".chars().enumerate() {
        let shown = |game: &Game| text(game).chars().filter(char::is_ascii_digit).nth(place);
        for _ in 0..10 {
            if shown(&game) != Some(digit) {
                press(&mut game, Buttons::DOWN);
            }
        }
        press(&mut game, Buttons::RIGHT);
    }
    press(&mut game, Buttons::A);
    assert!(
        game.seed() == Some(40_917)
            && text(&game).starts_with("<SEED40917>")
            && game.heights() != TOWERS.open().heights()
    );
    press(&mut game, Buttons::LEFT);
    assert!(game.seed().is_none() && game.heights() == TOWERS.open().heights());
}

#[test]
fn a_pause_stops_the_aircraft_and_its_engine_and_choosing_with_a_does_not_open_the_throttle() {
    with_game(|game| {
        game.update(Buttons::NONE);
        game.update(Buttons::START);
        let paused = *game.aircraft();
        hold(game, Buttons::LEFT, 30);
        assert!(
            *game.aircraft() == paused
                && game.sound() == Sound::default()
                && text(game).starts_with("PAUSED")
        );
        hold(game, Buttons::A, 10);
        assert!(
            game.is_flying()
                && game.aircraft().speed == paused.speed
                && game.aircraft().place != paused.place
        );
    });
}

#[test]
fn the_engines_note_rises_with_speed_and_a_button_or_the_menu_mutes_it() {
    with_game(|game| {
        let cruising = game.sound().engine.unwrap();
        hold(game, Buttons::A, 40);
        assert!(game.sound().engine.unwrap() > cruising);
        press(game, Buttons::MUTE);
        assert_eq!(game.sound(), Sound::default());
        for buttons in [
            Buttons::START,
            Buttons::DOWN,
            Buttons::DOWN,
            Buttons::A,
            Buttons::B,
        ] {
            press(game, buttons);
        }
        assert!(game.sound().engine.is_some());
    });
}
