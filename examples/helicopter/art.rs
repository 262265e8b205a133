//! The game's sprites, drawn from strokes. Art from files comes in through `Sprite::decode`.

use std::f32::consts::TAU;

use skyridge::{
    glam::{Vec2, Vec4, vec2},
    renderer::{Scene, SpriteId},
    textures::Sprite,
};

use crate::game::BLAST_SECONDS;

/// A line with round ends, in a square from -1 to 1 with y upward.
struct Stroke {
    ends: [Vec2; 2],
    radius: f32,
    /// How far the edge is blurred.
    softness: f32,
    color: Vec4,
}

impl Stroke {
    fn reaches(&self, y: f32) -> bool {
        let ([from, to], reach) = (self.ends, self.radius + self.softness);
        (from.y.min(to.y) - reach..from.y.max(to.y) + reach).contains(&y)
    }
}

fn line(from: [f32; 2], to: [f32; 2], radius: f32, rgba: u32) -> Stroke {
    Stroke {
        ends: [from.into(), to.into()],
        radius,
        softness: 0.015,
        color: Vec4::from(rgba.to_be_bytes().map(f32::from)) / 255.0,
    }
}

fn puff(centre: Vec2, radius: f32, rgba: u32) -> Stroke {
    Stroke {
        softness: radius,
        ..line(centre.into(), centre.into(), radius, rgba)
    }
}

fn pixel(strokes: &[&Stroke], point: Vec2) -> [u8; 4] {
    let mut sum = Vec4::ZERO;
    for stroke in strokes {
        let [from, to] = stroke.ends;
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-9);
        let offset = point - from.lerp(to, along.clamp(0.0, 1.0));
        let cover = ((stroke.radius - offset.length()) / stroke.softness + 0.5).clamp(0.0, 1.0);
        // Lit from above, so that it looks round.
        let color = stroke.color.truncate() * (1.0 + 0.35 * offset.y / stroke.radius);
        sum = sum.lerp(color.extend(1.0), cover * stroke.color.w);
    }
    let straight = (sum.truncate() / sum.w.max(1e-6)).extend(sum.w);
    straight.to_array().map(|channel| (channel * 255.0) as u8)
}

/// `strokes` draws a frame, given how far through the animation it is.
fn animate(
    scene: &mut Scene,
    seconds: f32,
    tilt: f32,
    strokes: fn(f32) -> Vec<Stroke>,
) -> SpriteId {
    const SIDE: u32 = 160;
    const FRAMES: usize = 8;
    let mut pixels = Vec::new();
    for frame in 0..FRAMES {
        let mut strokes = strokes(frame as f32 / FRAMES as f32);
        for stroke in &mut strokes {
            stroke.ends = stroke.ends.map(|end| Vec2::from_angle(-tilt).rotate(end));
        }
        let places = || (0..SIDE).map(|index| (index as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0);
        for y in places().rev() {
            let near: Vec<_> = strokes.iter().filter(|stroke| stroke.reaches(y)).collect();
            pixels.extend(places().map(|x| pixel(&near, vec2(x, y))));
        }
    }
    let durations = [(seconds * 1000.0 / FRAMES as f32).ceil() as u32; FRAMES];
    scene.add_sprite(&Sprite::new(SIDE, SIDE, &pixels, &durations))
}

/// From behind and a little above.
fn helicopter(phase: f32) -> Vec<Stroke> {
    let mut strokes = Vec::new();
    for side in [-1.0, 1.0] {
        strokes.extend([
            line([0.1 * side, -0.1], [0.2 * side, -0.27], 0.012, 0x202428ff),
            line([0.18 * side, -0.2], [0.23 * side, -0.33], 0.016, 0x202428ff),
            line([0.0, -0.01], [0.33 * side, -0.05], 0.022, 0x8c2a1cff),
            line([0.3 * side, -0.07], [0.32 * side, -0.12], 0.05, 0x30363cff),
        ]);
    }
    strokes.extend([
        line([0.0, 0.1], [0.0, 0.08], 0.125, 0x58a0c8ff),
        line([0.0, 0.02], [0.0, -0.06], 0.155, 0xc83c24ff),
        line([-0.08, 0.08], [0.08, 0.08], 0.05, 0x484e54ff),
        line([0.0, 0.1], [0.0, 0.26], 0.02, 0x202428ff),
        line([0.0, -0.06], [0.0, -0.36], 0.052, 0xdc5030ff),
        line([-0.17, -0.36], [0.17, -0.36], 0.02, 0xe8e4dcff),
        line([0.0, -0.42], [0.0, -0.2], 0.02, 0xe8e4dcff),
    ]);
    // Four blades, each with a trail.
    for ghost in 0..16 {
        let turn = (phase + (ghost / 4) as f32 - (ghost % 4) as f32 * 0.06) * TAU / 4.0;
        let tip = [0.92 * turn.cos(), 0.26 + 0.17 * turn.sin()];
        strokes.push(line(
            [0.0, 0.26],
            tip,
            0.014,
            0x181c2000 | 0xc0 >> (ghost % 4),
        ));
    }
    strokes
}

fn mast(phase: f32) -> Vec<Stroke> {
    let mut strokes = vec![line([-0.35, -0.93], [0.35, -0.93], 0.12, 0x909498ff)];
    for storey in 0..5 {
        let corner =
            |up: i32, side: f32| [side * (0.3 - 0.05 * up as f32), 0.26 * up as f32 - 0.85];
        let paint = [0xe03020ff, 0xf4f4f0ff][storey as usize % 2];
        for [low, high] in [[-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0]] {
            strokes.push(line(
                corner(storey, low),
                corner(storey + 1, high),
                0.035,
                paint,
            ));
        }
    }
    let width = 0.4 * (phase * TAU / 2.0).cos();
    strokes.push(line([-width, 0.6], [width, 0.6], 0.16, 0xe8ecf0ff));
    strokes.push(puff(vec2(0.0, 0.86), 0.09, 0xff3020ff));
    strokes
}

fn blast(phase: f32) -> Vec<Stroke> {
    let (size, fade) = (0.45 + 0.55 * phase.sqrt(), 1.0 - phase * phase);
    let layer = |count: u32, spread: f32, radius: f32, rgb: u32, strength: f32| {
        (0..count).map(move |index| {
            let out = Vec2::from_angle(index as f32 * 2.4) * (index as f32 / count as f32).sqrt();
            let centre = out * spread * size + vec2(0.0, 0.5 * phase - 0.35);
            puff(centre, radius * size, rgb << 8 | (255.0 * strength) as u32)
        })
    };
    let smoke = layer(14, 0.5, 0.24, 0x38322e, 0.8 * fade);
    let fire = layer(9, 0.36, 0.2, 0xff7018, (1.0 - 1.2 * phase).max(0.0));
    let core = layer(5, 0.18, 0.17, 0xfff0a0, (1.0 - 2.0 * phase).max(0.0));
    smoke.chain(fire).chain(core).collect()
}

fn flame(_: f32) -> Vec<Stroke> {
    vec![
        puff(Vec2::ZERO, 0.65, 0xff8020c0),
        puff(Vec2::ZERO, 0.35, 0xfff8d0ff),
    ]
}

pub struct Art {
    /// From banking left to banking right.
    pub helicopter: [SpriteId; 9],
    pub mast: SpriteId,
    pub blast: SpriteId,
    pub flame: SpriteId,
}

impl Art {
    pub fn new(scene: &mut Scene) -> Self {
        let tilt = |step| (step as f32 - 4.0) * 0.07;
        Self {
            helicopter: std::array::from_fn(|step| animate(scene, 0.13, tilt(step), helicopter)),
            mast: animate(scene, 1.0, 0.0, mast),
            blast: animate(scene, BLAST_SECONDS, 0.0, blast),
            flame: animate(scene, 1.0, 0.0, flame),
        }
    }
}
