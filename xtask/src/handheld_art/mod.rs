//! Draws the handhelds' balloons and objects, and the Odroid Go's dashboard tiles.

mod objects;

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use glam::{Vec2, Vec3};

/// Index 0, which is transparent.
const KEY: [u8; 3] = [255, 0, 255];

/// The colours of each balloon's alternating panels.
const LIVERIES: [[[u8; 3]; 2]; 4] = [
    [[232, 48, 40], [255, 244, 224]],
    [[255, 204, 40], [236, 96, 24]],
    [[32, 104, 224], [255, 220, 72]],
    [[196, 48, 148], [255, 236, 240]],
];

/// `at` is in pixels from the middle of the top edge of a square of 64.
fn balloon(at: Vec2, livery: [[u8; 3]; 2]) -> Option<[u8; 3]> {
    const RADIUS: f32 = 22.0;
    const EQUATOR: f32 = 23.0;
    let shaded = |color: [u8; 3], light: f32| {
        let light = Vec3::new(0.42, 0.44, 0.56).lerp(Vec3::ONE, (light * 9.0).round() / 9.0);
        (Vec3::from(color.map(f32::from)) * light)
            .to_array()
            .map(|channel| channel as u8)
    };
    // A ball on a cone.
    let below = (at.y - EQUATOR) / RADIUS;
    let half_width = RADIUS
        * if below < 0.6 {
            (1.0 - below * below).sqrt()
        } else {
            0.8 - (below - 0.6) * 0.86
        };
    match at.y {
        ..51.0 if at.x.abs() < half_width => {
            let across = at.x / half_width;
            let normal = Vec3::new(
                at.x / RADIUS,
                below.min(0.6),
                (1.0 - across * across).sqrt() * half_width / RADIUS,
            );
            let light = normal.normalize().dot(Vec3::new(-0.55, -0.4, 0.73)) * 0.8 + 0.25;
            let panel = (across.asin() * 2.3 + 8.5) as usize;
            let color = if at.y > 47.0 {
                [72, 56, 64]
            } else {
                livery[panel % 2]
            };
            Some(shaded(color, light.clamp(0.0, 1.0)))
        }
        51.0..54.0 if at.x.abs() < 1.0 => Some([255, 208, 96]),
        51.0..57.0 if (3.0..4.0).contains(&at.x.abs()) => Some([64, 52, 48]),
        57.0..63.0 if at.x.abs() < 4.0 => {
            Some(shaded([168, 116, 60], if at.x < 1.0 { 1.0 } else { 0.3 }))
        }
        _ => None,
    }
}

const PANEL: [u8; 3] = [24, 36, 64];
const RIM: [u8; 3] = [88, 112, 160];
const AMBER: [u8; 3] = [255, 200, 80];
const WHITE: [u8; 3] = [255, 255, 255];

/// The panel, a divider, a compass, a mountain, a speedometer, and a battery with 0 to 4 bars.
fn tile(tile: u32, x: u32, y: u32) -> [u8; 3] {
    let at = Vec2::new(x as f32 - 7.0, y as f32 - 8.0);
    let ring = (at.length() - 5.8).abs() < 0.7;
    match (tile, x, y) {
        (_, _, 0) | (1, 7, 3..14) => RIM,
        (2, ..) if at.x.abs() * 2.0 + at.y.abs() <= 4.0 => {
            if at.y <= 0.0 {
                WHITE
            } else {
                RIM
            }
        }
        (2, ..) if ring => AMBER,
        (3, 1..15, ..14) if at.y + 5.0 >= (at.x + 1.0).abs() * 1.7 => {
            if at.y < -1.0 {
                WHITE
            } else {
                AMBER
            }
        }
        (3, 1..15, ..14) if at.y >= (at.x - 4.0).abs() * 1.5 => AMBER,
        (4, 6..11, _) if (at.x + at.y - 0.5).abs() < 1.0 && at.y < 2.0 => WHITE,
        (4, _, ..13) if ring => AMBER,
        (5.., 0..14, 4 | 12) | (5.., 0 | 13, 4..13) | (5.., 14, 7..10) => {
            if tile == 5 {
                [255, 80, 64]
            } else {
                WHITE
            }
        }
        (6.., 2..=11, 6..=10) if (x - 2) * 4 < (tile - 5) * 10 => {
            if tile == 6 {
                AMBER
            } else {
                [104, 216, 104]
            }
        }
        _ => PANEL,
    }
}

fn save(path: &Path, size: [u32; 2], color: impl Fn(u32, u32) -> Option<[u8; 3]>) -> Result<()> {
    let mut palette = vec![KEY];
    let index = |pixel: u32| {
        let color = color(pixel % size[0], pixel / size[0]).unwrap_or(KEY);
        if !palette.contains(&color) {
            palette.push(color);
        }
        palette.iter().take_while(|&&known| known != color).count() as u8
    };
    let indices: Vec<u8> = (0..size[0] * size[1]).map(index).collect();
    let (width, height) = (size[0] as u16, size[1] as u16);
    let transparent = indices.contains(&0).then_some(0);
    let frame = gif::Frame::from_indexed_pixels(width, height, indices, transparent);
    let mut file = gif::Encoder::new(File::create(path)?, width, height, palette.as_flattened())?;
    Ok(file.write_frame(&frame)?)
}

pub fn draw(assets: &Path) -> Result<()> {
    let folder = assets.join("handheld");
    fs::create_dir_all(&folder)?;
    save(&folder.join("balloons.gif"), [256, 64], |x, y| {
        let at = Vec2::new((x % 64) as f32 - 31.5, y as f32 + 0.5);
        balloon(at, LIVERIES[x as usize / 64])
    })?;
    save(&folder.join("objects.gif"), [128, 128], objects::color)?;
    save(&folder.join("dashboard.gif"), [160, 16], |x, y| {
        Some(tile(x / 16, x % 16, y))
    })
}
