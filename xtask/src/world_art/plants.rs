//! The landscapes' trees, shrubs, grass and stones. They are lit from above, since the renderer shades their sides.

use std::{f32::consts::TAU, path::Path};

use glam::{IVec2, Vec2, Vec3, vec2, vec3};
use skyridge_terrain::noise::Rng;

use super::brush::{Canvas, in_disc, nearest, noise, step};

const BARK: Vec3 = vec3(62.0, 66.0, 62.0);

pub fn save(folder: &Path) -> anyhow::Result<()> {
    for (name, canvas) in [
        ("fir", conifer(1, 0.17, 0.9, 0.55)),
        ("old-fir", conifer(2, 0.13, 0.78, 0.8)),
        ("young-fir", conifer(3, 0.23, 0.96, 0.3)),
        ("oak", broadleaf(4, [176, 200], 0.93, 11)),
        ("birch", broadleaf(5, [120, 208], 0.92, 9)),
        ("bush", broadleaf(6, [144, 96], 1.0, 6)),
        ("tuft", tuft(7, 0)),
        ("tall-tuft", tuft(8, 9)),
        ("stone", stone(9, [112, 64])),
        ("boulder", stone(10, [96, 80])),
    ] {
        let (size, file) = (
            canvas.size.as_uvec2(),
            folder.join(name).with_extension("png"),
        );
        image::save_buffer(
            file,
            canvas.pixels().as_flattened(),
            size.x,
            size.y,
            image::ColorType::Rgba8,
        )?;
    }
    Ok(())
}

/// `spread` and `crown` are shares of its height, and `droop` is the slope of its lowest boughs.
fn conifer(seed: u32, spread: f32, crown: f32, droop: f32) -> Canvas {
    const HEIGHT: f32 = 288.0;
    let width = (HEIGHT * spread * 2.3) as i32 / 8 * 8 + 8;
    let (mut canvas, mut rng) = (Canvas::new(width, HEIGHT as i32), Rng::new(seed));
    let lean = rng.between(-5.0, 5.0);
    let trunk = |down: f32| {
        vec2(
            width as f32 / 2.0 + lean * (1.0 - down).powi(2),
            2.0 + down * HEIGHT,
        )
    };
    let mut boughs: Vec<_> = (0..260)
        .map(|_| (rng.between(0.0, 1.0).powf(0.8), rng.between(0.0, TAU)))
        .collect();
    boughs.sort_by(|a, b| (a.1.sin() - a.0).total_cmp(&(b.1.sin() - b.0)));
    for part in 0..16 {
        let [top, foot] = [part, part + 1].map(|end| end as f32 / 16.0);
        canvas.stroke(
            trunk(top),
            trunk(foot),
            [top, foot].map(|down| 0.4 + 2.4 * down),
            BARK * 0.7,
        );
    }
    for (down, turn) in boughs {
        // Whorls, and gaps where boughs were lost.
        let vigour = 0.82 + 0.3 * noise(seed, vec2(turn / TAU, down), IVec2::new(3, 9), 2, 0.7);
        let length = (2.0 + HEIGHT * spread * down.powf(0.8) * step(down, 1.25, 0.85))
            * vigour
            * rng.between(0.7, 1.0);
        let (root, tone) = (
            trunk(down * crown * 0.92),
            rng.between(0.85, 1.12) * (0.85 + 0.17 * turn.sin()),
        );
        for twig in 0..(length * 3.5) as u32 {
            let out = twig as f32 / (length * 3.5);
            let sag =
                (droop * down - 0.25 * (1.0 - down) + 0.25 * turn.sin()) * (out - 0.4 * out * out);
            let at = root
                + vec2(turn.cos() * out, sag) * length
                + in_disc(&mut rng) * vec2(4.5, 1.0) * out * (0.3 + down);
            let hanging = rng.between(0.0, 1.0);
            let color = vec3(30.0, 46.0, 36.0)
                .lerp(vec3(122.0, 150.0, 96.0), out * out * (1.0 - 0.7 * hanging))
                * tone
                * (1.15 - 0.3 * down);
            let tip = at
                + vec2(rng.between(-3.0, 3.0) + turn.cos() * 2.0, hanging * 7.0)
                    * (0.4 + 0.6 * down);
            canvas.stroke(at, tip, [0.9, 0.25], color);
        }
    }
    canvas
}

/// Its crown takes this share of its height, and has so many limbs.
fn broadleaf(seed: u32, [width, height]: [i32; 2], crown: f32, limbs: u32) -> Canvas {
    let (mut canvas, mut rng) = (Canvas::new(width, height), Rng::new(seed));
    let radii = vec2(width as f32, height as f32 * crown) / 2.0;
    let (middle, foot) = (
        radii + Vec2::Y * (12.0 * step(crown, 0.95, 1.0)),
        vec2(radii.x, height as f32),
    );
    let (fork, mut clumps) = (foot.lerp(middle, 0.45), Vec::new());
    canvas.stroke(foot, fork, [3.6, 2.6], BARK * 0.8);
    for limb in 0..limbs {
        let angle = (limb as f32 + rng.between(0.0, 0.8)) / limbs as f32 * TAU;
        let end = Vec2::from_angle(angle)
            * if limb % 3 == 0 {
                rng.between(0.1, 0.4)
            } else {
                rng.between(0.42, 0.58)
            };
        canvas.stroke(fork, middle + end * radii, [2.2, 0.6], BARK * 0.7);
        for _ in 0..26 {
            let within = in_disc(&mut rng);
            clumps.push((
                end + within * 0.32,
                within,
                (1.0 - within.length_squared()).sqrt() - end.length(),
            ));
        }
    }
    clumps.sort_by(|a, b| (a.2 - 0.4 * a.1.y).total_cmp(&(b.2 - 0.4 * b.1.y)));
    for (place, on_limb, _) in clumps {
        let (size, tone) = (rng.between(6.0, 11.0), rng.between(-0.15, 0.15));
        for _ in 0..80 {
            let within = in_disc(&mut rng);
            let light = step(
                tone - 0.3 * place.y - 0.42 * on_limb.y - 0.3 * within.y + rng.between(-0.2, 0.2),
                -0.6,
                0.8,
            );
            let at = middle + place * radii + within * vec2(size, size * 0.7);
            canvas.stroke(
                at,
                at + in_disc(&mut rng) * 2.2,
                [1.0, 0.4],
                vec3(32.0, 48.0, 32.0).lerp(vec3(140.0, 166.0, 90.0), light * light.sqrt()),
            );
        }
    }
    canvas
}

/// Blades of grass, with so many stalks in seed among them.
fn tuft(seed: u32, stalks: u32) -> Canvas {
    let (mut canvas, mut rng) = (Canvas::new(144, 96), Rng::new(seed));
    for blade in 0..150 + stalks {
        let (across, is_stalk) = (rng.between(-1.0, 1.0) * rng.between(0.3, 1.0), blade >= 150);
        let length = if is_stalk {
            rng.between(66.0, 86.0)
        } else {
            rng.between(18.0, 68.0) * (1.0 - 0.4 * across.abs())
        };
        let (root, bend) = (
            vec2(
                72.0 + 46.0 * across,
                95.0 - 22.0 * (1.0 - blade as f32 / 150.0).max(0.0) - 6.0 * across.abs(),
            ),
            0.3 * across + rng.between(-0.4, 0.4) * if is_stalk { 0.4 } else { 1.0 },
        );
        let dryness = if is_stalk {
            0.9
        } else {
            rng.between(0.0, 1.0).powi(4)
        };
        let color = vec3(118.0, 150.0, 78.0).lerp(vec3(190.0, 182.0, 128.0), dryness)
            * rng.between(0.85, 1.15);
        let at = |along: f32| {
            root + vec2(
                bend * along * (0.5 + along),
                -along + bend.abs() * 0.5 * along.powi(3),
            ) * length
        };
        for part in 0..6 {
            let [from, to] = [part, part + 1].map(|end| end as f32 / 6.0);
            let radii = [from, to].map(|along| {
                if is_stalk && part == 5 {
                    1.2
                } else {
                    0.85 - 0.55 * along
                }
            });
            canvas.stroke(at(from), at(to), radii, color * (0.8 + 0.3 * to));
        }
    }
    canvas
}

/// A lump with flat faces, half sunk in the ground.
fn stone(seed: u32, [width, height]: [i32; 2]) -> Canvas {
    let (mut canvas, mut rng) = (Canvas::new(width, height), Rng::new(seed));
    let size = canvas.size.as_vec2();
    let sides: [(Vec2, f32); 9] = std::array::from_fn(|side| {
        (
            Vec2::from_angle((side as f32 + rng.between(-0.3, 0.3)) / 9.0 * TAU),
            rng.between(0.72, 0.92),
        )
    });
    canvas.fill(Vec2::ZERO, size, |point| {
        let place = point / size;
        let (within, grain) = (
            (place - vec2(0.5, 0.72)) / vec2(0.5, 0.72),
            noise(seed, place, IVec2::splat(10), 4, 0.8),
        );
        let face = nearest(seed, place + 0.012 * grain, IVec2::new(4, 3));
        let light = (1.05 - 0.5 * (place.y - face.offset.y / 3.0) + 0.3 * (face.variation - 0.5))
            * (1.0 + 0.09 * grain);
        let shade =
            (0.8 + 0.2 * step(face.margin, 0.0, 0.05)) * (0.6 + 0.4 * step(place.y, 1.0, 0.8));
        let lichen = step(noise(seed + 1, place, IVec2::splat(6), 4, 0.7), 0.35, 0.6);
        let is_above_ground = place.y + 0.5 * (place.x - 0.5).powi(2) + 0.03 * grain < 0.98;
        let is_inside = is_above_ground
            && sides
                .iter()
                .all(|&(normal, reach)| within.dot(normal) + 0.025 * grain < reach);
        is_inside.then(|| {
            vec3(186.0, 184.0, 182.0).lerp(vec3(176.0, 180.0, 146.0), lichen) * light * shade
        })
    });
    canvas
}
