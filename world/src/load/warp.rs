//! Laying a picture on the terrain by the coordinates of both.

use glam::{DVec2, UVec2, Vec4};
use rayon::prelude::*;
use skyridge_terrain::{Georeference, MAX_CELLS, MAX_SIDE};
use skyridge_textures::Picture;

use crate::memory;

/// Where a picture does not reach.
pub(super) const UNCOVERED: [u8; 4] = [128, 128, 128, 0];

/// Places are projected exactly at every so many pixels of a row, and interpolated between.
const EXACT_EVERY: usize = 16;

/// The picture over just the terrain's area, and the share of that which it covers.
pub(super) fn warp(
    picture: Picture,
    ours: &Georeference,
    terrain: &Georeference,
    cells: usize,
) -> Result<(Picture, f64), String> {
    let pixels = DVec2::new(picture.width().into(), picture.height().into());
    let source = |share: DVec2| Some(terrain.locate_on(ours, share)? * pixels);
    let Some(middle) = source(DVec2::splat(0.5)) else {
        return Err(format!(
            "its coordinates, {ours}, cannot be compared with the terrain's, {terrain}; to stretch it over the terrain, take them out with \
             `gdal_translate -co PROFILE=BASELINE --config GDAL_PAM_ENABLED NO INPUT plain.tif`"
        ));
    };
    let probes = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.5, 0.5]].map(DVec2::from);
    if probes
        .iter()
        .all(|&share| source(share).is_some_and(|at| at.abs_diff_eq(share * pixels, 0.01)))
    {
        return Ok((picture, 1.0));
    }

    // Its own resolution, unless that would blow a small patch up to an enormous picture.
    const STEP: f64 = 1e-4;
    let along = |axis: DVec2| {
        let ends = [STEP, -STEP]
            .map(|step| source(axis * step + 0.5).map_or(f64::MAX, |at| at.distance(middle)));
        ends[0].min(ends[1]) / STEP
    };
    let wanted = DVec2::new(along(DVec2::X), along(DVec2::Y)).min(DVec2::splat(1e12));
    let most = (4.0 * pixels.element_product())
        .max(cells as f64)
        .max(4096.0 * 4096.0)
        .min(MAX_CELLS as f64 * 0.99);
    let shrink = (most / wanted.element_product()).sqrt().min(1.0);
    let size = (wanted * shrink)
        .round()
        .max(DVec2::ONE)
        .min(DVec2::splat(MAX_SIDE.into()));
    memory::check(4 * size.element_product() as u64).map_err(|error| error.to_string())?;

    let mut placed = vec![UNCOVERED; size.element_product() as usize];
    let rows = placed.par_chunks_mut(size.x as usize).enumerate();
    let covered = rows.map(|(y, row)| {
        let exact = |x: usize| source((DVec2::new(x as f64, y as f64) + 0.5) / size);
        let (mut covered, mut next) = (0, exact(0));
        for (first, run) in (0..).step_by(EXACT_EVERY).zip(row.chunks_mut(EXACT_EVERY)) {
            let start = std::mem::replace(&mut next, exact(first + EXACT_EVERY));
            // Not across a map's seam, or where the projection bends fast.
            let is_straight = |&(start, end): &(DVec2, DVec2)| {
                exact(first + EXACT_EVERY / 2)
                    .is_some_and(|at| at.abs_diff_eq(start.midpoint(end), 0.1))
            };
            let line = start.zip(next).filter(is_straight);
            for (x, pixel) in run.iter_mut().enumerate() {
                let between =
                    line.map(|(start, end)| start.lerp(end, x as f64 / EXACT_EVERY as f64));
                // A pixel's worth of grace hides the sliver that two grids' rounding leaves at the rim.
                let beyond = |at: DVec2| ((at - pixels / 2.0).abs() - pixels / 2.0).max_element();
                if let Some(at) = between
                    .or_else(|| exact(first + x))
                    .filter(|&at| beyond(at) <= 1.0)
                {
                    *pixel = sample(&picture, (at - 0.5).clamp(DVec2::ZERO, pixels - 1.0));
                    covered += usize::from(beyond(at) <= 0.0);
                }
            }
        }
        covered
    });
    let covered = covered.sum::<usize>() as f64 / size.element_product();
    if covered == 0.0 {
        return Err("by its coordinates it lies wholly beside the terrain; choose a picture of the same area".into());
    }
    let placed = Picture::from_rgba(size.x as u32, size.y as u32, placed);
    Ok((placed.map_err(|error| error.to_string())?, covered))
}

/// The bilinear colour at a place, in pixels from the first one's centre.
pub(super) fn sample(picture: &Picture, at: DVec2) -> [u8; 4] {
    let (corner, within) = (at.as_uvec2(), at.fract().as_vec2());
    let last = UVec2::new(picture.width(), picture.height()) - 1;
    let premultiplied = |right: u32, down: u32| {
        let at = (corner + UVec2::new(right, down)).min(last);
        let pixel = Vec4::from_array(picture.rgba(at.x, at.y).map(f32::from));
        pixel.with_w(1.0) * pixel.w
    };
    let along = |down| premultiplied(0, down).lerp(premultiplied(1, down), within.x);
    let sum = along(0).lerp(along(1), within.y);
    ((sum / sum.w).with_w(sum.w) + 0.5)
        .to_array()
        .map(|channel| channel as u8)
}
