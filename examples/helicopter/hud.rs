//! The sight, the markers, the radar and the score.

use skyridge::glam::{UVec2, Vec2, Vec3};
use skyridge::renderer::Struck;
use skyridge::renderer::hud::{Buffer, Canvas, Point, Rect, Rgba, Target, TextStyle};
use skyridge::world::built_in;

use crate::game::{BASES, Game, Phase};
use crate::helicopter::FULL_LOAD;

type Color = [u8; 4];
const WHITE: Color = [255; 4];
const AMBER: Color = [255, 200, 60, 255];
const RED: Color = [255, 80, 60, 255];
const GREEN: Color = [120, 255, 160, 255];
const GLASS: Color = [8, 16, 24, 150];
/// In pixels of a screen 540 high, and in metres.
const RADAR: (i32, f32) = (56, 2200.0);

fn point(place: Vec2) -> Point {
    Point::new(place.x as i32, place.y as i32)
}

/// Round a middle, with a shadow.
fn write(
    canvas: &mut Canvas<impl Target<Pixel = Color>>,
    middle: Vec2,
    is_large: bool,
    color: Color,
    text: &str,
) {
    let font = if is_large {
        built_in::large_font()
    } else {
        built_in::small_font()
    };
    let style = TextStyle::new(font, color).proportional(1 + u8::from(is_large));
    let at = point(middle).offset(-style.width(text) / 2, -(font.glyph_height() as i32) / 2);
    canvas.text(&style.with_color([0, 0, 0, 255]), at.offset(1, 1), text);
    canvas.text(&style, at, text);
}

fn gauge(canvas: &mut Canvas<impl Target<Pixel = Color>>, top: i32, name: &str, share: f32) {
    canvas.blend(Rect::new(12, top, 190, 14), GLASS);
    canvas.text(
        &TextStyle::new(built_in::small_font(), WHITE).proportional(1),
        Point::new(16, top + 4),
        name,
    );
    canvas.fill(
        Rect::new(68, top + 3, (130.0 * share.max(0.0)) as i32, 8),
        if share < 0.3 { RED } else { GREEN },
    );
}

fn radar(canvas: &mut Canvas<impl Target<Pixel = Color>>, middle: Vec2, game: &Game) {
    let (radius, ahead) = (RADAR.0 as f32, game.player.ahead());
    canvas.disc(point(middle), RADAR.0 as u32, GLASS);
    canvas.circle(point(middle), RADAR.0 as u32, 1, GREEN);
    canvas.line(
        point(middle),
        point(middle + Vec2::from_angle((game.time * 2.5) as f32) * radius),
        1,
        [120, 255, 160, 110],
    );
    let enemies = game
        .enemies
        .iter()
        .filter(|enemy| !enemy.is_wrecked)
        .map(|enemy| (enemy.instance.position, RED));
    for (position, color) in enemies.chain([(game.pad, GREEN), (game.player.position, WHITE)]) {
        let way = (position - game.player.position).truncate();
        let way = Vec2::new(way.dot(ahead.perp()), -way.dot(ahead)) * (radius / RADAR.1);
        canvas.disc(point(middle + way.clamp_length_max(radius - 3.0)), 2, color);
    }
}

pub fn draw(pixels: &mut [Color], size: UVec2, game: &Game) {
    let mut buffer = Buffer::new(Rgba, pixels, Rect::new(0, 0, size.x as i32, size.y as i32));
    let (mut canvas, scale) = (Canvas::new(&mut buffer), (size.y / 500).max(1));
    canvas.blend(
        canvas.visible(),
        [
            255,
            30,
            10,
            (90.0 - 300.0 * (game.time - game.hit_at)) as u8,
        ],
    );
    let (canvas, size, camera) = (&mut canvas.scaled(scale), size / scale, game.camera());
    let (middle, corner) = (size.as_vec2() / 2.0, size.as_vec2());

    let is_enemy = |struck| matches!(struck, Struck::Instance { index: 2.., .. });
    let sight = if game.sighted().is_some_and(|hit| is_enemy(hit.struck)) {
        RED
    } else {
        WHITE
    };
    canvas.circle(point(middle), 12, 1, sight);
    for way in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        canvas.line(
            point(middle + way * 7.0),
            point(middle + way * 18.0),
            1,
            sight,
        );
    }
    let mut mark = |position: Vec3, color: Color, label: Option<&str>| {
        // One that is out of the picture waits at the nearer side.
        let side = game
            .player
            .ahead()
            .perp_dot((position - camera.position).truncate())
            .signum();
        let place = camera
            .project(position, size)
            .unwrap_or(middle + Vec2::X * side * corner.x)
            .min(corner - 40.0)
            .max(Vec2::splat(40.0));
        [-4.0, 4.0].into_iter().for_each(|side| {
            canvas.line(point(place), point(place + Vec2::new(side, -6.0)), 2, color)
        });
        label.into_iter().for_each(|label| {
            write(
                canvas,
                place - Vec2::Y * 14.0,
                false,
                color,
                &format!("{label} {:.0} m", position.distance(game.player.position)),
            )
        });
    };
    for (number, enemy) in game
        .enemies
        .iter()
        .filter(|enemy| !enemy.is_wrecked)
        .enumerate()
    {
        let top = enemy.middle(&game.stage.scene)
            + Vec3::Z * (enemy.instance.height.unwrap_or(0.0) * 0.7 + 6.0);
        if number == 0 || top.distance(game.player.position) < 1000.0 {
            mark(top, AMBER, (number == 0).then_some("BASE"));
        }
    }
    let is_in_need = game.player.armor < 0.4 || game.player.rockets < 5.0;
    if is_in_need {
        mark(game.pad + Vec3::Z * 10.0, GREEN, Some("PAD"));
    }

    radar(canvas, corner - (RADAR.0 + 12) as f32, game);
    gauge(canvas, size.y as i32 - 44, "ARMOUR", game.player.armor);
    gauge(
        canvas,
        size.y as i32 - 26,
        "ROCKETS",
        game.player.rockets / FULL_LOAD as f32,
    );
    write(
        canvas,
        middle.with_y(18.0),
        true,
        WHITE,
        &format!(
            "SCORE {:05}     BASE {} OF {BASES}",
            game.score,
            BASES.min(game.fallen + 1)
        ),
    );
    let best = format!("The best score is {}. Enter plays again.", game.best);
    let lines: &[&str] = match game.phase {
        Phase::Briefing => &[
            "DESTROY FIVE BASES",
            "W A S D fly    E Q climb, sink    Arrows aim    Space fires",
            "Keep changing course: tanks aim where you are going. The green pad repairs and reloads.",
        ],
        Phase::Won => &["THE VALLEY IS FREE", &best],
        Phase::Lost => &["SHOT DOWN", &best],
        Phase::Flying if game.fallen > 0 && game.time - game.found_at < 4.0 => {
            &["BASE DESTROYED", "The next is on the radar."]
        }
        Phase::Flying if is_in_need && !game.is_on_the_pad() => {
            &["", "Fly low over the green pad to repair and reload."]
        }
        Phase::Flying => &[],
    };
    for (row, line) in lines.iter().enumerate() {
        write(
            canvas,
            middle.with_y(80.0 + 20.0 * row as f32),
            row == 0,
            WHITE,
            line,
        );
    }
}
