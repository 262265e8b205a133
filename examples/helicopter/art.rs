//! The game's sprites, drawn from puffs. Art from files comes in through `Sprite::decode`.

use skyridge::{
    glam::{Vec2, Vec4, vec2},
    renderer::{Scene, SpriteId},
    textures::Sprite,
};

pub const BLAST_SECONDS: f32 = 1.1;

/// A soft ball, in a square from -1 to 1 with y upward.
struct Puff {
    centre: Vec2,
    radius: f32,
    color: Vec4,
}

fn puff(centre: Vec2, radius: f32, rgba: u32) -> Puff {
    Puff {
        centre,
        radius,
        color: Vec4::from(rgba.to_be_bytes().map(f32::from)) / 255.0,
    }
}

fn pixel(puffs: &[Puff], point: Vec2) -> [u8; 4] {
    let mut sum = Vec4::ZERO;
    for puff in puffs {
        let offset = point - puff.centre;
        let cover = (1.5 - offset.length() / puff.radius).clamp(0.0, 1.0);
        // Lit from above, so that it looks round.
        let color = puff.color.truncate() * (1.0 + 0.35 * offset.y / puff.radius);
        sum = sum.lerp(color.extend(1.0), cover * puff.color.w);
    }
    let straight = (sum.truncate() / sum.w.max(1e-6)).extend(sum.w);
    straight.to_array().map(|channel| (channel * 255.0) as u8)
}

/// `puffs` draws a frame, given how far through the animation it is.
fn animate(scene: &mut Scene, seconds: f32, puffs: fn(f32) -> Vec<Puff>) -> SpriteId {
    const SIDE: u32 = 128;
    const FRAMES: usize = 16;
    let mut pixels = Vec::new();
    for frame in 0..FRAMES {
        let puffs = puffs(frame as f32 / FRAMES as f32);
        let places = || (0..SIDE).map(|index| (index as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0);
        for y in places().rev() {
            pixels.extend(places().map(|x| pixel(&puffs, vec2(x, y))));
        }
    }
    let durations = [(seconds * 1000.0 / FRAMES as f32).ceil() as u32; FRAMES];
    scene.add_sprite(&Sprite::new(SIDE, SIDE, &pixels, &durations))
}

fn blast(phase: f32) -> Vec<Puff> {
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

fn flame(_: f32) -> Vec<Puff> {
    vec![
        puff(Vec2::ZERO, 0.65, 0xff8020c0),
        puff(Vec2::ZERO, 0.35, 0xfff8d0ff),
    ]
}

fn fire(phase: f32) -> Vec<Puff> {
    let tongue = |index: u32| {
        let rise = (index as f32 * 0.618 + phase).fract();
        let centre = vec2(
            (index as f32 * 2.4).sin() * 0.3 * (1.0 - rise),
            1.3 * rise - 0.65,
        );
        let rgb = if rise < 0.3 { 0xffd860 } else { 0xff6a14 };
        puff(
            centre,
            0.24 - 0.16 * rise,
            rgb << 8 | (220.0 * (1.0 - rise).min(6.0 * rise)) as u32,
        )
    };
    (0..24).map(tongue).collect()
}

fn smoke(_: f32) -> Vec<Puff> {
    (0..7)
        .map(|index| {
            puff(
                Vec2::from_angle(index as f32 * 2.4) * (0.055 * index as f32),
                0.4,
                0xe0dcd880,
            )
        })
        .collect()
}

pub struct Art {
    pub blast: SpriteId,
    pub flame: SpriteId,
    pub fire: SpriteId,
    pub smoke: SpriteId,
}

impl Art {
    pub fn new(scene: &mut Scene) -> Self {
        Self {
            blast: animate(scene, BLAST_SECONDS, blast),
            flame: animate(scene, 1.0, flame),
            fire: animate(scene, 0.8, fire),
            smoke: animate(scene, 1.0, smoke),
        }
    }
}
