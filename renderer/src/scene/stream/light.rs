//! A block's light, as in a scene's light map. What lies too far off for its own cells, it takes from the next
//! coarser level.

use glam::{DVec2, I64Vec2, Vec3};
use skyridge_terrain::source::SourceError;

use super::blocks::{Block, Channel, SIDE};
use super::site::Site;
use crate::scene::light::{self, NOISE_ROTATION, Sun};
use crate::scene::noise::{BUMPS, DEVIATION};
use crate::scene::texels::byte;
use crate::scene::{lakes, relief, shadows::SUN_SHIFT};

/// Shadows are followed for this many steps on each level.
const STEPS: usize = 16;
/// Each doubling of that interpolates one cell further.
const MARGIN: usize = STEPS + 5;
const WIDE: usize = SIDE + 2 * MARGIN;
/// Shadows are followed until they have sunk this far, or to cells this wide; in metres.
const HIGHEST_CASTER: f64 = 2500.0;
const COARSEST_CASTER: f64 = 800.0;
/// The sun is gone this many cells under a shadow's top.
const PENUMBRA: f32 = 0.3;

/// Exposure is measured at these distances in metres on every level, so that forest and snow keep their places.
const HORIZONS: [f64; 3] = [100.0, 250.0, 600.0];
/// Finer cells than this take it from the next level, and add so much of their own.
const FINEST_EXPOSURE: f64 = 35.0;
const OWN_SHARE: f32 = 0.3;
/// In metres: after how far its noise repeats, and the width of cells that begin to average that out.
const NOISE_REPEAT: f64 = 21_000.0;
const NOISE_GRAIN: f64 = 250.0;

/// A row of the block, moved by some cells.
fn row(wide: &[f32], y: usize, [east, south]: [isize; 2]) -> &[f32; SIDE] {
    let first = (y + MARGIN).wrapping_add_signed(south) * WIDE + MARGIN.wrapping_add_signed(east);
    wide[first..]
        .first_chunk()
        .expect("the margin is wide enough")
}

pub(super) fn bake(site: &Site) -> Result<Block, SourceError> {
    let heights = site.read(Channel::Surface, &site.area(MARGIN))?;
    let [azimuth, elevation] = site.key.setting.sun.map(f32::from_bits);
    let tops = shadow_tops(site, &heights, Sun::new(azimuth, elevation))?;
    let mut exposures = exposures(site, &heights)?;
    if site.key.setting.has_lakes {
        let surface = (0..SIDE).flat_map(|y| row(&heights, y, [0, 0]));
        for ((exposure, &surface), bed) in exposures
            .iter_mut()
            .zip(surface)
            .zip(site.read(Channel::Bed, &site.area(0))?)
        {
            *exposure = lakes::marked(*exposure, super::lakes::count(surface, bed));
        }
    }
    let per_cell = site.cell_size().recip() as f32;
    let mut texels = [0; SIDE * SIDE];
    for (y, texels) in texels.as_chunks_mut::<SIDE>().0.iter_mut().enumerate() {
        let [[nw, n, ne], [w, here, e], [sw, s, se]] =
            [-1, 0, 1].map(|south| [-1, 0, 1].map(|east| row(&heights, y, [east, south])));
        let (tops, exposures) = (&tops[y * SIDE..][..SIDE], &exposures[y * SIDE..][..SIDE]);
        for x in 0..SIDE {
            let east = (e[x] - w[x]) * 0.375 + (ne[x] - nw[x] + se[x] - sw[x]) * 0.0625;
            let south = (s[x] - n[x]) * 0.375 + (sw[x] - nw[x] + se[x] - ne[x]) * 0.0625;
            let normal = Vec3::new(-east * per_cell, -south * per_cell, 1.0);
            let normal = normal * (0.5 * normal.length_recip()) + 0.5;
            let sunlit = 1.0 + (here[x] - tops[x]) * (per_cell / PENUMBRA);
            texels[x] = byte(normal.x)
                | byte(normal.y) << 8
                | byte(sunlit) << SUN_SHIFT
                | byte(exposures[x]) << 24;
        }
    }
    Ok(Block::new([
        texels.into(),
        bytemuck::cast_slice(&tops).into(),
    ]))
}

/// A field as it is so many cells further on, less a drop.
fn shifted(field: &[f32], by: DVec2, drop: f32) -> Vec<f32> {
    let (whole, within) = (by.floor(), (by - by.floor()).as_vec2());
    // One of the two is whole.
    let (next, share) = if within.x > within.y {
        (1, within.x)
    } else {
        (WIDE, within.y)
    };
    let offset = whole.y as isize * WIDE as isize + whole.x as isize;
    let (mut moved, from) = (
        vec![f32::MIN; field.len()],
        &field[offset.max(0) as usize..],
    );
    for ((moved, first), second) in moved[(-offset).max(0) as usize..]
        .iter_mut()
        .zip(from)
        .zip(&from[next..])
    {
        *moved = first + (second - first) * share - drop;
    }
    moved
}

/// Each pass doubles the number of steps toward the sun that a cell's top takes in.
fn shadow_tops(site: &Site, heights: &[f32], sun: Sun) -> Result<Vec<f32>, SourceError> {
    let step = sun.bearing() / sun.bearing().abs().max_element();
    let drop = step.length()
        * site.cell_size()
        * f64::from(sun.elevation.clamp(0.5, 89.9)).to_radians().tan();
    let mut tops = shifted(heights, step, drop as f32);
    for steps in (0..STEPS.ilog2()).map(|pass| f64::from(1 << pass)) {
        for (further, top) in shifted(&tops, step * steps, (drop * steps) as f32)
            .into_iter()
            .zip(&mut tops)
        {
            *top = if further > *top { further } else { *top };
        }
    }
    let mut tops = (0..SIDE)
        .map(|y| *row(&tops, y, [0, 0]))
        .collect::<Vec<_>>()
        .into_flattened();
    let (area, sunk) = (site.area(0), drop * STEPS as f64);
    if 2.0 * sunk < HIGHEST_CASTER && site.cell_size() < COARSEST_CASTER {
        let further = area.at(
            area.corner() + (step * STEPS as f64).round().as_i64vec2(),
            area.size(),
        );
        for (top, further) in
            tops.iter_mut()
                .zip(site.inherit(Channel::ShadowTop, &further, f32::from_bits)?)
        {
            *top = top.max(further - sunk as f32);
        }
    }
    Ok(tops)
}

fn exposures(site: &Site, heights: &[f32]) -> Result<Vec<f32>, SourceError> {
    let (cell_size, area) = (site.cell_size(), site.area(0));
    let openness = |distances: &[isize]| -> Vec<f32> {
        let of_row = |y: usize| {
            relief::openness(
                |east, south| &row(heights, y, [east, south])[..],
                distances,
                glam::Vec2::splat(cell_size as f32),
            )
        };
        (0..SIDE).map(of_row).collect::<Vec<_>>().concat()
    };
    if cell_size < FINEST_EXPOSURE {
        let mut exposures = site.inherit(Channel::Light, &area, light::exposure)?;
        for (exposure, own) in exposures.iter_mut().zip(openness(&[1])) {
            *exposure += OWN_SHARE * light::OPENNESS_GAIN * own;
        }
        return Ok(exposures);
    }
    let mut distances = HORIZONS
        .map(|metres| ((metres / cell_size).round() as isize).max(1))
        .to_vec();
    distances.dedup();
    let (bumps, strength) = (
        &*BUMPS,
        (NOISE_GRAIN / cell_size).min(1.0) as f32 / DEVIATION,
    );
    let per_column = (NOISE_ROTATION * (cell_size / NOISE_REPEAT * 2_f64.powi(32))).as_i64vec2();
    let mut exposures = openness(&distances);
    for (cell, exposure) in (0..).zip(&mut exposures) {
        let cell = area.corner() + I64Vec2::new(cell % SIDE as i64, cell / SIDE as i64);
        let place = per_column
            .wrapping_mul(I64Vec2::splat(cell.x))
            .wrapping_add(per_column.perp().wrapping_mul(I64Vec2::splat(cell.y)));
        *exposure = light::exposure_of(
            *exposure,
            (f32::from(bumps.at(place.as_uvec2())[2]) - 128.0) * strength,
        );
    }
    Ok(exposures)
}
