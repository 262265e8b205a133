//! The materials. They have no large features, which would show where they repeat.

use std::{fs::File, path::Path};

use glam::{IVec2, Vec2, Vec3, ivec2, vec2, vec3};
use skyridge_textures::{Picture, Texture};

use super::brush::{nearest, noise, step};

const SIDE: u32 = 256;

type Painter = fn(Vec2) -> Vec3;

const PAINTERS: [(&str, Painter); 8] = [
    ("world/sand", sand),
    ("world/grass", grass),
    ("world/forest", forest),
    ("world/rock", rock),
    ("world/snow", snow),
    ("landscapes/scrub", scrub),
    ("landscapes/gravel", gravel),
    ("landscapes/regolith", regolith),
];

pub fn save(folder: &Path) -> anyhow::Result<()> {
    for (name, paint) in PAINTERS {
        let pixel = |index: u32| {
            let corner = vec2((index % SIDE) as f32, (index / SIDE) as f32);
            let samples = [
                vec2(0.25, 0.25),
                vec2(0.75, 0.25),
                vec2(0.25, 0.75),
                vec2(0.75, 0.75),
            ];
            let color = samples
                .into_iter()
                .map(|sample| paint((corner + sample) / SIDE as f32))
                .sum::<Vec3>()
                / 4.0;
            color.extend(255.0).to_array().map(|channel| channel as u8)
        };
        let picture = Picture::from_rgba(SIDE, SIDE, (0..SIDE * SIDE).map(pixel).collect())?;
        let texture = Texture::from_picture(&picture, &mut Vec::new())?;
        let file = File::create(folder.join(name).with_extension("gif"))?;
        let side = SIDE as u16;
        let mut encoder =
            gif::Encoder::new(file, side, side, texture.palette().colors().as_flattened())?;
        encoder.write_frame(&gif::Frame::from_indexed_pixels(
            side,
            side,
            texture.level(0).indices(),
            None,
        ))?;
    }
    Ok(())
}

fn grain(seed: u32, place: Vec2, cells: i32, octaves: u32) -> f32 {
    noise(seed, place, IVec2::splat(cells), octaves, 0.8)
}

fn bent(seed: u32, place: Vec2, cells: i32, amount: f32) -> Vec2 {
    place
        + Vec2::from_array(
            [0, 1].map(|axis| noise(seed + axis, place, IVec2::splat(cells), 3, 0.55)),
        ) * amount
}

/// Lays stones over a colour, on about this share of the cells.
fn with_stones(color: Vec3, seed: u32, place: Vec2, cells: i32, share: f32) -> Vec3 {
    let stone = nearest(seed, bent(seed, place, 64, 0.003), IVec2::splat(cells));
    let radius = if stone.variation < share {
        0.1 + 0.16 * stone.variation / share
    } else {
        return color;
    };
    let within = stone.offset.length() / radius;
    if within < 1.0 {
        vec3(142.0, 138.0, 128.0) * (1.0 - 0.25 * within * within)
    } else {
        color * (0.75 + 0.25 * step(within, 1.0, 1.5))
    }
}

fn sand(place: Vec2) -> Vec3 {
    let ripples = (bent(1, place, 6, 0.03).dot(vec2(9.0, 27.0)) * std::f32::consts::TAU).sin();
    let color = vec3(178.0, 164.0, 130.0) * (1.0 + 0.025 * ripples + 0.04 * grain(3, place, 16, 5));
    with_stones(color, 4, place, 40, 0.16)
}

fn grass(place: Vec2) -> Vec3 {
    let dryness = step(grain(11, place, 10, 4), -0.9, 1.1);
    let color = vec3(80.0, 114.0, 50.0).lerp(vec3(116.0, 130.0, 64.0), dryness);
    let tuft = nearest(12, bent(13, place, 32, 0.006), IVec2::splat(72));
    let color = color
        * (1.06 - 0.2 * tuft.offset.length()
            + 0.1 * (tuft.variation - 0.5)
            + 0.07 * grain(15, place, 64, 3));
    let shrub = nearest(16, bent(17, place, 48, 0.006), IVec2::splat(20));
    let leafy = step(
        shrub.offset.length(),
        0.3 - shrub.variation * 0.7,
        0.2 - shrub.variation * 0.7,
    );
    with_stones(
        color.lerp(color * vec3(0.62, 0.72, 0.7), leafy),
        19,
        place,
        26,
        0.05,
    )
}

/// From afar, where trees are too small to draw, it stands for their crowns.
fn forest(place: Vec2) -> Vec3 {
    let crown = nearest(21, bent(22, place, 32, 0.008), IVec2::splat(17));
    let moss = vec3(46.0, 76.0, 40.0).lerp(vec3(68.0, 92.0, 44.0), crown.variation)
        * (1.15 - 0.42 * crown.offset.length());
    let litter = step(grain(24, place, 14, 4), 0.35, 0.9);
    moss.lerp(vec3(72.0, 66.0, 44.0), litter * 0.7) * (1.0 + 0.13 * grain(25, place, 48, 3))
}

fn rock(place: Vec2) -> Vec3 {
    let strata = noise(31, bent(32, place, 4, 0.02), ivec2(3, 22), 4, 0.75);
    let mut shade = 1.0 + 0.075 * strata + 0.055 * grain(34, place, 32, 4);
    for (seed, cells, strength) in [
        (35, ivec2(7, 11), 1.0),
        (38, ivec2(19, 31), 0.75),
        (41, ivec2(47, 61), 0.5),
    ] {
        let block = nearest(
            seed,
            bent(seed + 1, place, cells.x, 0.2 / cells.x as f32),
            cells,
        );
        let crack = step(block.margin, 0.012 * cells.x as f32 / 2.0, 0.0)
            * step(grain(seed + 2, place, cells.x, 2), -0.3, 0.5);
        shade *= 1.0
            + strength * (0.15 * (block.variation - 0.5) - 0.13 * block.offset.y - 0.34 * crack);
    }
    let rust = step(noise(45, place, ivec2(5, 12), 4, 0.6), -0.4, 0.9);
    vec3(122.0, 120.0, 120.0).lerp(vec3(136.0, 122.0, 106.0), rust) * shade
}

fn snow(place: Vec2) -> Vec3 {
    let drifts = noise(51, bent(52, place, 6, 0.02), ivec2(8, 20), 4, 0.6).abs();
    vec3(208.0, 216.0, 230.0) - vec3(18.0, 15.0, 10.0) * step(drifts, 0.5, 0.0) * 0.6
        + 2.5 * grain(54, place, 64, 3)
}

/// Stones of three sizes, each with a rim of shade.
fn stony(mut color: Vec3, seed: u32, place: Vec2, share: f32) -> Vec3 {
    for (seed, cells) in [(seed, 110), (seed + 3, 56), (seed + 6, 23)] {
        let stone = nearest(
            seed,
            bent(seed + 1, place, cells, 0.15 / cells as f32),
            IVec2::splat(cells),
        );
        let size = stone.variation / (share * cells as f32 / 110.0);
        let within = stone.offset.length() / (0.18 + 0.22 * size);
        if size < 1.0 {
            color *= if within < 1.0 {
                0.72 + 0.5 * (size * 7.0).fract()
            } else {
                0.8 + 0.2 * step(within, 1.0, 1.4)
            };
        }
    }
    color
}

fn scrub(place: Vec2) -> Vec3 {
    let soil = vec3(168.0, 146.0, 112.0) * (1.0 + 0.05 * grain(61, place, 12, 5));
    let bush = nearest(62, bent(63, place, 64, 0.004), IVec2::splat(44));
    let radius = 0.34 - 0.5 * bush.variation + 0.1 * grain(65, place, 8, 2);
    stony(soil, 66, place, 0.25).lerp(
        vec3(96.0, 98.0, 70.0),
        step(bush.offset.length(), radius + 0.08, radius - 0.08),
    )
}

fn gravel(place: Vec2) -> Vec3 {
    stony(
        Vec3::splat(140.0 * (1.0 + 0.06 * grain(81, place, 10, 5))),
        82,
        place,
        0.7,
    )
}

/// Craters have dark floors and bright rims, which suits any sun.
fn regolith(place: Vec2) -> Vec3 {
    let mut shade = 1.0 + 0.045 * grain(101, place, 12, 5);
    for (seed, cells) in [(102, 9), (103, 21), (104, 47)] {
        let crater = nearest(seed, place, IVec2::splat(cells));
        let within = crater.offset.length() / (0.08 + 0.3 * crater.variation.powi(2));
        shade *=
            1.0 - 0.13 * step(within, 0.95, 0.5) + 0.08 * step((within - 1.05).abs(), 0.3, 0.0);
    }
    stony(Vec3::splat(128.0 * shade), 105, place, 0.1)
}
