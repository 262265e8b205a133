//! A region of a source, as one map.

use glam::{DVec2, I64Vec2, UVec2};
use rayon::prelude::*;
use skyridge_terrain::source::{Area, ColorSource, Endless, SourceError};
use skyridge_terrain::{Georeference, HeightKind, Heightmap};
use skyridge_textures::Picture;

use super::{source::Source, source::unwrapped, world::World};
use crate::{Description, Diagnostic, Error, error::REGION_MISSING, memory};

/// Along a side, of a region and of its colours.
const MOST_CELLS: u32 = 8192;
const ROWS_AT_ONCE: u32 = 64;

/// Reads an area in bands of rows, on every thread.
fn read<T: Send>(
    area: &Area,
    read: impl Fn(&Area) -> Result<Vec<T>, SourceError> + Sync,
) -> Result<Vec<T>, Error> {
    let size = area.size();
    memory::check(12 * size.as_u64vec2().element_product())?;
    let band = |band: u32| {
        let top = band * ROWS_AT_ONCE;
        read(&area.at(
            I64Vec2::new(0, top.into()),
            UVec2::new(size.x, ROWS_AT_ONCE.min(size.y - top)),
        ))
    };
    let bands: Result<Vec<_>, _> = (0..size.y.div_ceil(ROWS_AT_ONCE))
        .into_par_iter()
        .map(band)
        .collect();
    Ok(bands?.into_iter().flatten().collect())
}

pub(super) fn load(description: &Description, source: &Source) -> Result<World, Error> {
    let whole = match (&source.coverage, source.heights.planet()) {
        (Some(coverage), _) => coverage.grid.clone(),
        (None, None) => Endless::grid(),
        (None, Some(_)) => {
            return Err(Error::Setting(format!(
                "the whole Earth is too much for one map; {REGION_MISSING}"
            )));
        }
    };
    let share = |[first, second]: [f64; 2]| match whole.planet() {
        Some(_) => whole.locate(first, second).filter(|_| first.abs() <= 90.0),
        None => Some(
            DVec2::new(first, second)
                / (whole.ground_cell_size().as_dvec2() * whole.cells().as_dvec2())
                + 0.5,
        ),
    };
    let mut corners = vec![Some(DVec2::ZERO), Some(DVec2::ONE)];
    if let Some([a, b]) = description.region {
        corners = [a, b, [a[0], b[1]], [b[0], a[1]]].map(share).into();
        // A grid that goes round the planet goes on beyond its own edge.
        if let (Some([.., west, east]), Some(first)) = (whole.bounds(), corners[0])
            && east - west > 359.0
        {
            let turns = (unwrapped([a, b])[1][1] - a[1]) / 360.0;
            corners = vec![
                Some(first),
                corners[1].map(|second| second.with_x(first.x + turns)),
            ];
        }
    }
    let bounds = corners
        .into_iter()
        .try_fold((DVec2::MAX, DVec2::MIN), |(low, high), corner| {
            Some((low.min(corner?), high.max(corner?)))
        });
    let is_covered = |&(low, high): &(DVec2, DVec2)| {
        source.coverage.is_none() || low.max_element() < 1.0 && high.min_element() > 0.0
    };
    let Some((low, high)) = bounds.filter(is_covered) else {
        let half = (whole.ground_cell_size() * whole.cells().as_vec2() / 2.0).round();
        return Err(Error::Setting(match whole.planet() {
            Some(_) => {
                "the region lies beside the terrain; give each corner's latitude first".into()
            }
            None => format!(
                "the region lies beside the terrain, whose x and y count from its middle and reach {} and {}",
                half.x, half.y
            ),
        }));
    };

    let grid = whole.region(low, high, MOST_CELLS);
    let size = grid.cells().as_uvec2();
    let heights = read(&Area::of_grid(&grid, 1), |band| band.read(&*source.heights))?;
    let height = |column: u32, row: u32| {
        Some(heights[(row * size.x + column) as usize]).filter(|height| !height.is_nan())
    };
    let has_sea = source
        .heights
        .planet()
        .is_some_and(|planet| planet.is_earth());
    let map = Heightmap::from_fn(size.x, size.y, |column, row| {
        height(column, row).unwrap_or(if has_sea { 0.0 } else { f32::NAN })
    })?;
    let cell_size = grid.ground_cell_size();
    if !(cell_size.is_finite() && cell_size.min_element() > 0.0) {
        return Err(Error::Setting(
            "the region is too large, or too near a pole, for one map".into(),
        ));
    }
    let mut world = World::new(map.with_cell_size(cell_size), HeightKind::Elevation);
    (world.format, world.diagnostics) = (Some(source.format), source.diagnostics.clone());
    world.attribution = source.attribution.clone();
    world.voids = heights.iter().filter(|height| height.is_nan()).count() as u64;
    if ((high - low) * whole.cells().as_dvec2()).max_element() > f64::from(MOST_CELLS) {
        let message = format!(
            "a region has at most {MOST_CELLS} cells a side, so its cells are {:.0} m wide",
            cell_size.max_element()
        );
        world.diagnostics.push(Diagnostic::note(message, None));
    }
    world.color_map = source
        .colors
        .as_deref()
        .map(|colors| self::colors(colors, &grid))
        .transpose()?;
    world.georeference = source.coverage.is_some().then_some(grid);
    Ok(world)
}

/// A source's colours over a grid, up to four times as fine.
pub(super) fn colors(source: &dyn ColorSource, grid: &Georeference) -> Result<Picture, Error> {
    let latitude = grid
        .lat_lon_at(DVec2::splat(0.5))
        .map_or(0.0, |middle| middle.0);
    let wanted = f64::from(grid.ground_cell_size().max_element()) / source.cell_size(latitude);
    let divisions = (wanted.ceil() as u32)
        .min(4)
        .min(MOST_CELLS / grid.cells().max_element().max(1) as u32);
    let area = Area::of_grid(grid, divisions);
    let picture = Picture::from_rgba(
        area.size().x,
        area.size().y,
        read(&area, |band| band.read_colors(source))?,
    );
    picture.map_err(|error| Error::Setting(error.to_string()))
}
