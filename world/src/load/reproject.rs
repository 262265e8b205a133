//! Making a map true to scale. On a grid of degrees, or in Web Mercator, a straight line is not a line of sight.

use glam::{DVec2, I64Vec2, UVec2, Vec2, Vec4};
use rayon::prelude::*;
use skyridge_terrain::source::MapPlane;
use skyridge_terrain::{Georeference, Heightmap};
use skyridge_textures::Picture;

use super::warp::sample;
use crate::{Error, World, memory};

/// A grid is left as it is if none of its corners lies further from its true place than this share of its width.
const NEGLIGIBLE: f64 = 3e-4;
/// Places are projected exactly at every so many cells of a row, and interpolated between.
const EXACT_EVERY: usize = 32;
/// The rim goes on for so many cells into the new map's corners. Beyond those they lie as low as any land.
const RIM: f64 = 8.0;

/// From a share of the new map to one of the old.
struct Mapping<'a> {
    grid: &'a Georeference,
    plane: MapPlane,
    /// The new map's, on the plane.
    corner: DVec2,
    extent: DVec2,
}

impl Mapping<'_> {
    fn fill<T: Copy + Default + Send>(
        &self,
        size: UVec2,
        value: impl Fn(DVec2) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let count = size.as_usizevec2().element_product();
        memory::check((count * size_of::<T>()) as u64)?;
        let mut values = vec![T::default(); count];
        values
            .par_chunks_mut(size.x as usize)
            .enumerate()
            .for_each(|(y, row)| {
                let exact = |x: usize| {
                    let position = self.corner
                        + (DVec2::new(x as f64, y as f64) + 0.5) / size.as_dvec2() * self.extent;
                    let place = self.plane.lat_lon_at(position);
                    place
                        .and_then(|(latitude, longitude)| self.grid.locate(latitude, longitude))
                        .unwrap_or(DVec2::NEG_ONE)
                };
                let mut next = exact(0);
                for (first, run) in (0..).step_by(EXACT_EVERY).zip(row.chunks_mut(EXACT_EVERY)) {
                    let start = std::mem::replace(&mut next, exact(first + EXACT_EVERY));
                    for (x, cell) in run.iter_mut().enumerate() {
                        *cell = value(start.lerp(next, x as f64 / EXACT_EVERY as f64));
                    }
                }
            });
        Ok(values)
    }
}

/// Catmull and Rom's cubic, held between the four nearest samples so that level water stays level.
fn height_at(map: &Heightmap, cell: DVec2) -> u16 {
    let weights = |t: f32| {
        let cubic = Vec4::new(-0.5, 1.5, -1.5, 0.5) * t + Vec4::new(1.0, -2.5, 2.0, -0.5);
        (cubic * t + Vec4::new(-0.5, 0.0, 0.5, 0.0)) * t + Vec4::Y
    };
    let (whole, last) = (
        cell.as_i64vec2(),
        I64Vec2::new(map.columns().into(), map.rows().into()) - 1,
    );
    let within = (cell - whole.as_dvec2()).as_vec2();
    let [columns, rows] = [0, 1]
        .map(|axis| [-1, 0, 1, 2].map(|step| (whole[axis] + step).clamp(0, last[axis]) as usize));
    let rows = rows.map(|row| {
        let row = &map.samples()[row * map.columns() as usize..];
        Vec4::from_array(columns.map(|column| row[column].into()))
    });
    let (down, nearest) = (
        weights(within.y),
        Vec4::new(rows[1].y, rows[1].z, rows[2].y, rows[2].z),
    );
    let cubic = (rows[0] * down.x + rows[1] * down.y + rows[2] * down.z + rows[3] * down.w)
        .dot(weights(within.x));
    (cubic.max(nearest.min_element()).min(nearest.max_element()) + 0.5) as u16
}

/// Resamples a world's heights and colours onto the plane that touches its middle, unless its grid is as good.
/// Tells that plane, and where the new map's corner lies on it.
pub(crate) fn reproject(world: &mut World) -> Result<Option<(MapPlane, DVec2)>, Error> {
    let Some((mapping, cell_size)) = world
        .georeference
        .as_ref()
        .and_then(|grid| plan(grid, &world.heightmap))
    else {
        return Ok(None);
    };
    let (map, size) = (
        &world.heightmap,
        (mapping.extent / cell_size.as_dvec2()).round().as_uvec2(),
    );
    if skyridge_terrain::check_size(size.x.into(), size.y.into()).is_err() {
        return Ok(None);
    }
    let (cells, lowest) = (mapping.grid.cells().as_dvec2(), *map.sample_range().start());
    let heights = mapping.fill(size, |share| {
        let cell = share * cells - 0.5;
        let inside = cell.clamp(DVec2::ZERO, cells - 1.0);
        if cell.abs_diff_eq(inside, RIM) {
            height_at(map, inside)
        } else {
            // Not quite level, or it would be taken for a lake.
            lowest.saturating_add((cell.x.floor() + cell.y.floor()).rem_euclid(2.0) as u16)
        }
    })?;
    let new = Heightmap::new(size.x, size.y, heights)?
        .with_offset_and_scale(map.offset(), map.scale())
        .with_cell_size(cell_size)
        .with_edges(map.edges());
    if let Some(picture) = &world.color_map {
        let pixels = DVec2::new(picture.width().into(), picture.height().into());
        let size = (pixels * size.as_dvec2() / cells)
            .ceil()
            .as_uvec2()
            .min(UVec2::splat(skyridge_terrain::MAX_SIDE));
        let colors = mapping.fill(size, |share| {
            sample(
                picture,
                (share * pixels - 0.5).clamp(DVec2::ZERO, pixels - 1.0),
            )
        })?;
        world.color_map = Some(
            Picture::from_rgba(size.x, size.y, colors)
                .map_err(|error| Error::Setting(error.to_string()))?,
        );
    }
    world.heightmap = new;
    Ok(Some((mapping.plane, mapping.corner)))
}

fn plan<'a>(grid: &'a Georeference, map: &Heightmap) -> Option<(Mapping<'a>, Vec2)> {
    let (latitude, longitude) = grid.lat_lon_at(DVec2::splat(0.5))?;
    let plane = MapPlane::touching(grid.planet()?, latitude, longitude);
    let (own_extent, turn) = (
        map.extent().as_dvec2(),
        DVec2::from_angle(f64::from(grid.north_at(DVec2::splat(0.5))?).to_radians()),
    );
    let (mut low, mut high, mut error) = (DVec2::ZERO, DVec2::ZERO, 0_f64);
    for share in (0..9).map(|index| UVec2::new(index % 3, index / 3).as_dvec2() / 2.0) {
        let (latitude, longitude) = grid.lat_lon_at(share)?;
        let position = plane.position_at(latitude, longitude)?;
        (low, high) = (low.min(position), high.max(position));
        error = error.max(turn.rotate(position).distance((share - 0.5) * own_extent));
    }
    // The cells in the middle stay where they are.
    let cell_size = map.cell_size().as_dvec2();
    let [before, after] = [-low, high].map(|reach| {
        ((reach - own_extent / 2.0) / cell_size).round() * cell_size + own_extent / 2.0
    });
    let mapping = Mapping {
        grid,
        plane,
        corner: -before,
        extent: (before + after).max(cell_size),
    };
    (error > NEGLIGIBLE * own_extent.max_element()).then_some((mapping, map.cell_size()))
}
