//! The stored colours of the land: a picture, or else colours by height.

use glam::{DVec2, I64Vec2, UVec2, Vec2, Vec3};
use skyridge_terrain::Edges;
use skyridge_textures::Picture;

use super::Ground;
use super::region::{Grid, Region};
use super::relief::NORMAL_REACH;
use super::texels::TexelMap;

pub(crate) fn packed([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_le_bytes([red, green, blue, u8::MAX])
}

pub(crate) fn from_picture(picture: &Picture, edges: Edges) -> TexelMap {
    let grid = Grid {
        size: UVec2::new(picture.width(), picture.height()),
        edges,
    };
    let mut colors = TexelMap::new(grid);
    colors.refresh(grid.all(), |patch, mut rows| {
        for row in patch.rows {
            for (texel, [red, green, blue, _]) in
                rows.row(row).iter_mut().zip(picture.row(row as u32))
            {
                *texel = packed([red, green, blue]);
            }
        }
    });
    colors
}

pub(crate) fn paint(
    colors: &mut TexelMap,
    extent: DVec2,
    from: Vec2,
    to: Vec2,
    recolor: impl Fn(Vec2, [u8; 3]) -> [u8; 3] + Sync,
) -> Region {
    let size = colors.grid().size.as_i64vec2();
    let texel_size = extent / size.as_dvec2();
    let place = |position: Vec2| {
        (position.as_dvec2() / texel_size - 0.5).clamp(DVec2::splat(-1e12), DVec2::splat(1e12))
    };
    let region = Region {
        start: place(from).ceil().as_i64vec2(),
        end: place(to).floor().as_i64vec2() + 1,
    };
    colors.refresh(region, |patch, mut rows| {
        for row in patch.rows {
            for (column, texel) in patch.columns.clone().zip(rows.row(row)) {
                // The caller's positions go on across a seam.
                let cell = region.start
                    + (I64Vec2::new(column as i64, row as i64) - region.start).rem_euclid(size);
                let [red, green, blue, _] = texel.to_le_bytes();
                *texel = packed(recolor(
                    ((cell.as_dvec2() + 0.5) * texel_size).as_vec2(),
                    [red, green, blue],
                ));
            }
        }
    });
    region
}

/// Colours at shares of the way from the shore to the summit, and below zero down to the lowest point.
const RAMP: [(f32, [f32; 3]); 9] = [
    (-1.0, [20.0, 52.0, 120.0]),
    (-0.02, [52.0, 116.0, 176.0]),
    (0.0, [184.0, 176.0, 132.0]),
    (0.03, [96.0, 146.0, 66.0]),
    (0.3, [52.0, 106.0, 50.0]),
    (0.52, [98.0, 116.0, 76.0]),
    (0.68, [138.0, 132.0, 122.0]),
    (0.8, [236.0, 239.0, 244.0]),
    (1.0, [252.0, 252.0, 255.0]),
];

fn ramp(share: f32) -> Vec3 {
    let next = RAMP
        .iter()
        .position(|&(stop, _)| stop > share)
        .unwrap_or(RAMP.len() - 1)
        .max(1);
    let ((from, low), (to, high)) = (RAMP[next - 1], RAMP[next]);
    Vec3::from(low).lerp(high.into(), ((share - from) / (to - from)).clamp(0.0, 1.0))
}

/// Colours a region blue, green and white by height, shaded by slope as on a map, and tells what changed.
pub(crate) fn refresh_by_height(colors: &mut TexelMap, ground: &Ground, region: Region) -> Region {
    const LIGHT: Vec3 = Vec3::new(-0.55, -0.4, 0.733);
    let (low, high) = ground.first_range;
    let shore = ground.water.unwrap_or(low + (high - low) * 0.12);
    let (depth, rise) = (
        (shore - low).max(f32::MIN_POSITIVE),
        (high - shore).max(f32::MIN_POSITIVE),
    );
    let region = region.grown(NORMAL_REACH as i64);
    colors.refresh(region, |patch, mut rows| {
        let relief = ground.relief(&patch, NORMAL_REACH);
        for row in patch.rows {
            for ((texel, sample), normal) in rows
                .row(row)
                .iter_mut()
                .zip(relief.row(row, 0, 0))
                .zip(relief.normals(row))
            {
                let above = ground.map.offset() + ground.map.scale() * sample - shore;
                let color = ramp(if high == low && above == 0.0 {
                    0.1
                } else {
                    above / if above < 0.0 { depth } else { rise }
                });
                let shade = 0.42 + 0.72 * normal.dot(LIGHT).max(0.0);
                *texel = packed((color * shade).to_array().map(|channel| channel as u8));
            }
        }
    });
    region
}
