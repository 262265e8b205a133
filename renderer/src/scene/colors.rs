//! The stored colours of the land: a picture, or else colours by height.

use glam::{DVec2, I64Vec2, UVec2, Vec2, Vec3};
use skyridge_terrain::{Edges, hypsometric_tint};
use skyridge_textures::{Picture, Pixels};

use super::ground::Ground;
use super::paint::{COLORS, covered};
use super::region::{Grid, Region};
use super::relief::NORMAL_REACH;
use super::texels::{TexelMap, packed};

/// The grey that a transparent colour map has where no materials show through it.
pub(crate) const BACKDROP: u8 = 128;

fn texels_of(picture: &Picture, edges: Edges, texel: impl Fn([u8; 4]) -> u32 + Sync) -> TexelMap {
    let grid = Grid {
        size: UVec2::new(picture.width(), picture.height()),
        edges,
    };
    let mut map = TexelMap::new(grid);
    map.refresh(grid.all(), |patch, mut rows| {
        for row in patch.rows {
            for (stored, pixel) in rows.row(row).iter_mut().zip(picture.row(row as u32)) {
                *stored = texel(pixel);
            }
        }
    });
    map
}

pub(crate) fn over_backdrop([color @ .., alpha]: [u8; 4]) -> u32 {
    match u32::from(alpha) {
        255 => packed(color),
        alpha => packed(color.map(|channel| {
            ((u32::from(channel) * alpha + u32::from(BACKDROP) * (255 - alpha) + 127) / 255) as u8
        })),
    }
}

pub(crate) fn from_picture(picture: &Picture, edges: Edges) -> TexelMap {
    texels_of(picture, edges, over_backdrop)
}

pub(crate) fn is_opaque(picture: &Picture) -> bool {
    match picture.pixels() {
        Pixels::Indexed(indices, palette) => !palette
            .transparent()
            .is_some_and(|index| indices.contains(&index)),
        Pixels::Rgba(pixels) => pixels.iter().all(|pixel| pixel[3] == u8::MAX),
        _ => true,
    }
}

/// Its alpha in the lowest byte, unless it is opaque.
pub(crate) fn alpha_of(picture: &Picture, edges: Edges) -> Option<TexelMap> {
    (!is_opaque(picture)).then(|| texels_of(picture, edges, |pixel| pixel[3].into()))
}

/// The texels of a map over the land whose centres lie between two positions.
pub(crate) fn texels_between(grid: Grid, extent: DVec2, [from, to]: [Vec2; 2]) -> Region {
    let place = |position: Vec2| {
        (position.as_dvec2() / (extent / grid.size.as_dvec2()) - 0.5)
            .clamp(DVec2::splat(-1e12), DVec2::splat(1e12))
    };
    Region {
        start: place(from.min(to)).ceil().as_i64vec2(),
        end: place(from.max(to)).floor().as_i64vec2() + 1,
    }
}

/// `change` gets each texel's centre, and what it holds.
pub(crate) fn repaint(
    map: &mut TexelMap,
    extent: DVec2,
    region: Region,
    change: impl Fn(Vec2, u32) -> u32 + Sync,
) {
    let size = map.grid().size.as_i64vec2();
    let texel_size = extent / size.as_dvec2();
    // The caller's positions go on across a seam.
    let start = if map.grid().edges == Edges::Wrap {
        region.start
    } else {
        I64Vec2::ZERO
    };
    map.refresh(region, |patch, mut rows| {
        for row in patch.rows {
            for (column, texel) in patch.columns.clone().zip(rows.row(row)) {
                let cell =
                    start + (I64Vec2::new(column as i64, row as i64) - start).rem_euclid(size);
                *texel = change(((cell.as_dvec2() + 0.5) * texel_size).as_vec2(), *texel);
            }
        }
    });
}

/// Colours a region blue, green and white by height, shaded by slope as on a map, and tells what changed.
pub(crate) fn refresh_by_height(colors: &mut TexelMap, ground: &Ground, region: Region) -> Region {
    let (low, high) = ground.initial_range;
    let shore = ground.water.unwrap_or(low + (high - low) * 0.12);
    let depth = (shore - low).max(f32::MIN_POSITIVE);
    let rise = (high - shore).max(f32::MIN_POSITIVE);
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
                let height = if high == low && above == 0.0 {
                    0.1
                } else {
                    above / if above < 0.0 { depth } else { rise }
                };
                *texel = by_height(height, normal);
            }
            if let Some(paint) = ground.paint.on(COLORS, ground.light_grid()) {
                let paint =
                    &paint.texels[paint.first() + row * paint.stride + patch.columns.start..];
                (rows.row(row).iter_mut().zip(paint))
                    .for_each(|(texel, &paint)| *texel = covered(*texel, paint));
            }
        }
    });
    region
}

/// As on a map.
#[inline]
pub(crate) fn relief_shade(normal: Vec3) -> f32 {
    const LIGHT: Vec3 = Vec3::new(-0.55, -0.4, 0.733);
    0.42 + 0.72 * normal.dot(LIGHT).max(0.0)
}

/// The tint for a height from -1 to 1, shaded.
#[inline]
fn by_height(height: f32, normal: Vec3) -> u32 {
    packed(
        (hypsometric_tint(height) * relief_shade(normal))
            .to_array()
            .map(|channel| channel as u8),
    )
}
