//! Two trees and a balloon with soft edges, as BMP; and a bird that beats its wings, as GIF.

use std::{f32::consts::TAU, fs::File, path::Path};

use glam::{Vec2, Vec3, vec2, vec3};

use skyridge_terrain::noise::Rng;

use super::brush::{Canvas, in_disc, step};

const BARK: Vec3 = vec3(62.0, 54.0, 46.0);

pub fn save(folder: &Path) -> anyhow::Result<()> {
    for (name, canvas) in [
        ("spruce.bmp", spruce()),
        ("beech.bmp", beech()),
        ("balloon.bmp", balloon()),
    ] {
        let size = canvas.size.as_uvec2();
        image::save_buffer(
            folder.join(name),
            canvas.pixels().as_flattened(),
            size.x,
            size.y,
            image::ColorType::Rgba8,
        )?;
    }
    const BEATS: u16 = 8;
    const COLORS: [u8; 9] = [0, 0, 0, 66, 52, 44, 240, 238, 232];
    let mut encoder = gif::Encoder::new(File::create(folder.join("bird.gif"))?, 64, 40, &COLORS)?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for beat in 0..BEATS {
        let index = |[red, _, _, alpha]: [u8; 4]| {
            if alpha < 128 {
                0
            } else {
                1 + u8::from(red > 128)
            }
        };
        let indices: Vec<u8> = bird(f32::from(beat) / f32::from(BEATS))
            .pixels()
            .into_iter()
            .map(index)
            .collect();
        let frame = gif::Frame::from_indexed_pixels(64, 40, indices, Some(0));
        encoder.write_frame(&gif::Frame {
            delay: 9,
            dispose: gif::DisposalMethod::Background,
            ..frame
        })?;
    }
    Ok(())
}

fn spruce() -> Canvas {
    let (mut canvas, mut rng) = (Canvas::new(96, 192), Rng::new(1));
    canvas.stroke(vec2(48.0, 192.0), vec2(48.0, 3.0), [3.0, 0.4], BARK * 0.8);
    // Boughs that point away come first, and within each half the lower ones.
    for toward_eye in [false, true] {
        for bough in (0..130).rev() {
            let down = (bough as f32 + rng.between(0.0, 1.0)) / 130.0;
            let turn = rng.between(0.0, TAU / 2.0);
            let length = (2.0 + 42.0 * down.powf(0.9)) * rng.between(0.65, 1.0);
            let root = vec2(48.0, 5.0 + 156.0 * down);
            let tone = rng.between(0.82, 1.15) * if toward_eye { 1.0 } else { 0.72 };
            for twig in 0..(length * 2.5) as u32 {
                let out = twig as f32 / (length * 2.5);
                let at = root
                    + vec2(
                        turn.cos() * out,
                        (0.2 + 0.5 * down) * (out - 0.45 * out * out),
                    ) * length;
                let color = vec3(30.0, 54.0, 36.0)
                    .lerp(vec3(80.0, 118.0, 62.0), out * rng.between(0.5, 1.0))
                    * tone
                    * (1.12 - 0.25 * down);
                let tip = at
                    + vec2(
                        rng.between(-3.5, 3.5) + turn.cos() * 1.5,
                        rng.between(0.5, 6.0),
                    ) * (0.45 + 0.6 * down);
                canvas.stroke(at, tip, [1.1, 0.3], color);
            }
        }
    }
    canvas
}

fn beech() -> Canvas {
    let (mut canvas, mut rng) = (Canvas::new(128, 160), Rng::new(2));
    let (fork, middle, radii) = (vec2(64.0, 118.0), vec2(64.0, 70.0), vec2(47.0, 55.0));
    canvas.stroke(vec2(64.0, 160.0), fork, [4.5, 3.2], BARK);
    let mut clumps: Vec<Vec3> = (0..64)
        .map(|_| in_disc(&mut rng))
        .map(|at| at.extend((1.0 - at.length_squared()).sqrt()))
        .collect();
    clumps.sort_by(|a, b| (a.z - 0.3 * a.y).total_cmp(&(b.z - 0.3 * b.y)));
    for clump in clumps.iter().step_by(5) {
        canvas.stroke(
            fork,
            middle + clump.truncate() * radii,
            [2.4, 0.6],
            BARK * 0.8,
        );
    }
    for clump in clumps {
        let (centre, size) = (middle + clump.truncate() * radii, rng.between(9.0, 14.0));
        for _ in 0..170 {
            let within = in_disc(&mut rng);
            let light = step(
                -0.42 * clump.y - 0.45 * within.y + rng.between(-0.2, 0.2),
                -0.65,
                0.75,
            );
            let at = centre + within * vec2(size, size * 0.75);
            canvas.stroke(
                at,
                at + in_disc(&mut rng) * 2.4,
                [1.3, 0.5],
                vec3(32.0, 58.0, 32.0).lerp(vec3(118.0, 150.0, 62.0), light),
            );
        }
    }
    canvas
}

fn balloon() -> Canvas {
    let mut canvas = Canvas::new(96, 136);
    for side in [-1.0, 1.0] {
        canvas.stroke(
            vec2(48.0 + side * 9.0, 110.0),
            vec2(48.0 + side * 4.5, 126.0),
            [0.4, 0.4],
            BARK,
        );
    }
    canvas.fill(vec2(42.0, 124.0), vec2(53.0, 133.0), |point| {
        Some(vec3(150.0, 110.0, 66.0) * (1.0 - 0.03 * (point.y - 124.0)))
    });
    canvas.fill(Vec2::ZERO, vec2(96.0, 111.0), |point| {
        let down = (point.y - 47.0) / 45.0;
        let half_width = 45.0
            * if down < 0.6 {
                (1.0 - down * down).sqrt()
            } else {
                0.8 - (down - 0.6) * 0.74
            };
        let across = (point.x - 48.0) / half_width;
        (across.abs() < 1.0).then(|| {
            let gore = across.asin() / TAU * 18.0 + 0.5;
            let color = [vec3(226.0, 58.0, 44.0), vec3(252.0, 236.0, 206.0)]
                [gore.rem_euclid(2.0) as usize % 2];
            let color = if down > 0.95 {
                vec3(44.0, 84.0, 150.0)
            } else {
                color
            };
            let roundness =
                (1.0 - across * across).sqrt() + 0.25 * (gore.rem_euclid(1.0) * TAU / 2.0).sin();
            color * (0.66 + 0.24 * roundness - 0.1 * down).min(1.0)
        })
    });
    canvas
}

fn bird(beat: f32) -> Canvas {
    let mut canvas = Canvas::new(64, 40);
    let dark = vec3(66.0, 52.0, 44.0);
    let white = Vec3::splat(240.0);
    let body = vec2(32.0, 21.0 + (beat * TAU).sin() * 1.5);
    for side in [-1.0, 1.0] {
        // The wing's tip lags behind its wrist.
        let limb = |lag: f32, rest: f32| {
            Vec2::from_angle(rest - 0.6 * ((beat - lag) * TAU).sin()) * vec2(side, 1.0)
        };
        let wrist = body + limb(0.0, -0.25) * 14.0;
        canvas.stroke(body, wrist, [2.6, 2.4], dark);
        canvas.stroke(wrist, wrist + limb(0.14, 0.12) * 16.0, [2.4, 0.6], dark);
    }
    canvas.stroke(body, body + vec2(0.0, 3.0), [3.2, 2.0], dark);
    canvas.stroke(body, body - vec2(0.0, 1.5), [1.8, 1.5], white);
    canvas
}
