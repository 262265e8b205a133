use std::sync::LazyLock;

use skyridge_handheld::host::{Options, Packed, screen};
use skyridge_handheld::{Buttons, Device, Game, Overlay, Planes, View};
use skyridge_terrain::Edges;

use crate::{ART, map};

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
    play(&mut Game::new(&TOWERS.open(), &mut Box::new(Planes::EMPTY)))
}

fn hold(game: &mut Game, buttons: Buttons, frames: u32) {
    (0..frames).for_each(|_| game.update(buttons));
}

fn press(game: &mut Game, buttons: Buttons) {
    game.update(buttons);
    game.update(Buttons::NONE);
}

fn text(game: &Game) -> String {
    let mut overlay = Overlay::new(game.device());
    game.write_overlay(&mut overlay);
    overlay
        .glyphs()
        .iter()
        .map(|glyph| char::from(glyph.character))
        .collect()
}

#[test]
fn the_pad_turns_and_banks() {
    for (button, sign) in [(Buttons::RIGHT, 1), (Buttons::LEFT, -1)] {
        with_game(|game| {
            let before = game.camera().heading;
            hold(game, button, 30);
            let degrees =
                i32::from(game.camera().heading.0.wrapping_sub(before.0) as i16) * 360 / 65_536;
            assert!((45..60).contains(&(degrees * sign)), "{degrees}");
            assert_eq!(game.camera().bank.to_bits().signum(), sign);
            hold(game, Buttons::NONE, 90);
            assert_eq!(game.camera().bank.to_bits(), 0);
        });
    }
}

#[test]
fn the_pad_climbs_to_a_ceiling_and_sinks_again() {
    with_game(|game| {
        hold(game, Buttons::B, 30);
        let before = game.altitude();
        hold(game, Buttons::UP, 300);
        assert!(
            before < 1070 && (1075..=1076).contains(&game.altitude()),
            "{}",
            game.altitude()
        );
        hold(game, Buttons::DOWN, 30);
        assert!(game.altitude() < 1072);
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
            let camera = game.camera();
            let cell =
                usize::from(camera.y.floor() as u8) * 256 + usize::from(camera.x.floor() as u8);
            assert!((camera.altitude * levels_per_cell).floor() > game.heights()[cell].into());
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
        after_a_second(Buttons::R, 80, 60),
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
        press(game, Buttons::START | Buttons::SELECT | Buttons::L);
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
fn start_makes_one_world_for_each_press_and_the_packed_one_comes_round() {
    with_game(|game| {
        let mut worlds = vec![game.heights().to_vec()];
        for _ in 0..3 {
            hold(game, Buttons::START, 5);
            game.update(Buttons::NONE);
            assert!(text(game).starts_with(&format!("SEED{}", game.seed().unwrap())));
            assert!(!worlds.iter().any(|world| world == game.heights()));
            worlds.push(game.heights().to_vec());
        }
        press(game, Buttons::START);
        assert!(game.seed().is_none() && worlds[0] == game.heights());
    });
}
