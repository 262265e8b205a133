use skyridge::glam::{Vec2, Vec3, uvec2};
use skyridge::{Frame, Stage};

use crate::game::{BASES, Game, Phase};
use crate::{helicopter::Stick, view::View};

const STEP: f32 = 1.0 / 30.0;

/// Flies to the pad when it has to, and else to the nearest enemy, which it circles if it `dodges`.
fn pilot(game: &Game, is_going_home: &mut bool, dodges: bool) -> Stick {
    let (player, scene) = (&game.player, &game.stage.scene);
    *is_going_home = dodges
        && (player.rockets < 1.0
            || player.armor < 0.45
            || *is_going_home && (player.armor < 1.0 || player.rockets < 23.0));
    let enemies = game
        .enemies
        .iter()
        .filter(|enemy| !enemy.is_wrecked)
        .map(|enemy| enemy.middle(scene));
    let nearest = enemies
        .min_by_key(|middle| middle.distance(player.position) as u32)
        .filter(|_| !*is_going_home);
    let (target, [stand_off, height]) =
        nearest.map_or((game.pad, [30.0, 20.0]), |enemy| (enemy, [450.0, 170.0]));
    let (camera, distance) = (
        game.camera(),
        (target - player.position).truncate().length(),
    );
    let aim = camera.looking_at(target);
    let off = Vec2::new(
        (aim.heading - camera.heading + 180.0).rem_euclid(360.0) - 180.0,
        aim.pitch - camera.pitch,
    );
    let is_sighted = game
        .sighted()
        .is_some_and(|hit| hit.position.distance(target) < 28.0);
    Stick {
        forward: if off.x.abs() < 30.0 {
            ((distance - stand_off) / 200.0).clamp(-1.0, 1.0)
        } else {
            0.0
        },
        right: if dodges && nearest.is_some() && distance < 1100.0 {
            0.5 * (game.time * 1.3).sin() as f32
        } else {
            0.0
        },
        climb: ((target + Vec3::Z * height - player.position).z / 50.0).clamp(-1.0, 1.0),
        turn: (off.x / 12.0).clamp(-1.0, 1.0),
        aim: (off.y / 12.0).clamp(-1.0, 1.0),
        fire: dodges
            && nearest.is_some()
            && is_sighted
            && distance < 850.0
            && game.shots.iter().all(|shot| shot.owner != 0),
    }
}

fn brightness(view: &mut View, game: &mut Game) -> u32 {
    let size = uvec2(320, 180);
    let mut pixels = vec![[0; 4]; size.element_product() as usize];
    view.draw(game, Frame::new(&mut pixels, size.x, size.y))
        .unwrap();
    pixels.iter().map(|pixel| u32::from(pixel[1])).sum::<u32>() / size.element_product()
}

#[test]
fn a_pilot_who_dodges_wins_after_dark_in_some_minutes_and_leaves_craters() {
    let mut game = Game::new(Stage::built_in()).unwrap();
    let (mut view, mut is_going_home) = (View::new(&mut game), false);
    let (by_day, first) = (
        brightness(&mut view, &mut game),
        game.enemies[1].middle(&game.stage.scene).truncate(),
    );
    let ground = |game: &Game| game.stage.scene.heightmap().altitude_at(first).unwrap();
    let level = ground(&game);
    while !game.is_over() {
        assert!(game.time < 600.0, "only {} bases fell", game.fallen);
        game.advance(pilot(&game, &mut is_going_home, true), STEP);
    }
    assert_eq!((game.phase, game.fallen), (Phase::Won, BASES));
    assert!(
        game.time > 150.0 && game.score >= 3750,
        "{} s, {}",
        game.time,
        game.score
    );
    assert!(ground(&game) < level - 8.0);
    assert!(brightness(&mut view, &mut game) < by_day * 2 / 3);

    game.restart().unwrap();
    assert_eq!((game.score, game.fallen), (0, 0));
    assert!(game.best >= 3750);
}

#[test]
fn one_who_hovers_over_a_base_is_shot_down() {
    let mut game = Game::new(Stage::built_in()).unwrap();
    while !game.is_over() {
        assert!(
            game.time < 90.0,
            "the armour is still {}",
            game.player.armor
        );
        game.advance(pilot(&game, &mut false, false), STEP);
    }
    assert_eq!((game.phase, game.score), (Phase::Lost, 0));
}
