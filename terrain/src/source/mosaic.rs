//! Many files as one source, in any mix of formats, coordinate systems and cell sizes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::blend::{self, Layers};
use super::files::{FileTexel, Files, Kept};
use super::{Area, ColorSource, HeightSource, Planet, SourceError};
use super::{raster, texel::Texel};
use crate::import::part::{self, Part};
use crate::planet::longitude_near;
use crate::{Diagnostic, Georeference, ImportOptions};

/// Grids whose cells differ by less than this factor are one layer.
const SAME_LAYER: f64 = 1.5;
/// Gaps are looked for in at most so many stripes each way.
const MOST_STRIPES: usize = 400;

/// Where a source has data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coverage {
    /// South, north, west and east, in degrees; `None` without a planet.
    pub bounds: Option<[f64; 4]>,
    /// Rectangles within those that have none, in the same form.
    pub gaps: Vec<[f64; 4]>,
    /// A line for people about each zoom, or each size of cell.
    pub parts: Vec<String>,
    /// The finest data's own grid, over all of the coverage.
    pub grid: Georeference,
}

struct Layer<T> {
    cell_size: f64,
    grids: Vec<Files<T>>,
}

struct Stack<T> {
    layers: Vec<Layer<T>>,
    diagnostics: Vec<Diagnostic>,
}

fn cell_size_of(grid: &Georeference) -> f64 {
    grid.ground_cell_size().max_element().into()
}

impl<T: FileTexel> Stack<T> {
    fn open(
        paths: &[PathBuf],
        options: Option<&ImportOptions>,
        memory: u64,
    ) -> Result<Self, SourceError> {
        let files = part::list(paths, options.is_none())?;
        let parts: Vec<_> = files
            .par_iter()
            .map(|path| Part::open(path, options))
            .collect();
        let (kept, mut grids, mut diagnostics) = (
            Arc::new(Kept::new(memory)),
            Vec::<Files<T>>::new(),
            Vec::new(),
        );
        for (part, path) in parts.into_iter().zip(&files) {
            let Some(mut part) = part? else {
                let message = format!("{}: it has no coordinates", path.display());
                if paths.contains(path) {
                    return Err(SourceError::new(
                        message + ", so it has no place in a mosaic",
                    ));
                }
                diagnostics.push(Diagnostic::warning(message + ", so it is left out", None));
                continue;
            };
            // The rest mostly say the same.
            if diagnostics.len() < 3 {
                diagnostics.append(&mut part.notes);
            }
            if let Some(first) = grids.first().map(|grid| &grid.parts[0].0)
                && planet_of(&first.grid).map(|planet| (planet.radius / 1e5).round())
                    != planet_of(&part.grid).map(|planet| (planet.radius / 1e5).round())
            {
                return Err(SourceError::new(format_args!(
                    "{}: its coordinates, {}, cannot be compared with those of {}, {}; give each file its coordinate system",
                    path.display(),
                    part.grid,
                    first.path.display(),
                    first.grid
                )));
            }
            match grids
                .iter()
                .enumerate()
                .find_map(|(number, grid)| Some((number, grid.place_of(&part)?)))
            {
                Some((number, corner)) => grids[number].add(part, corner),
                None => grids.push(Files::new(grids.len(), part, kept.clone())),
            }
        }
        grids.sort_by(|a, b| cell_size_of(&a.grid).total_cmp(&cell_size_of(&b.grid)));
        let mut layers: Vec<Layer<T>> = Vec::new();
        for grid in grids {
            match (layers.last_mut(), cell_size_of(&grid.grid)) {
                (Some(layer), cell_size) if cell_size < layer.cell_size * SAME_LAYER => {
                    layer.grids.push(grid)
                }
                (_, cell_size @ 1e-3..1e7) => layers.push(Layer {
                    cell_size,
                    grids: vec![grid],
                }),
                (_, cell_size) => {
                    return Err(SourceError::new(format_args!(
                        "{}: its coordinates give cells of {cell_size} m",
                        grid.parts[0].0.path.display()
                    )));
                }
            }
        }
        if layers.is_empty() {
            let name = paths
                .first()
                .map_or(Path::new("a mosaic"), PathBuf::as_path);
            return Err(SourceError::new(format_args!(
                "{}: the folder has no file of a known format with coordinates",
                name.display()
            )));
        }
        Ok(Self {
            layers,
            diagnostics,
        })
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        let grids = self.layers.iter().flat_map(|layer| &layer.grids);
        grids.flat_map(|grid| &grid.parts).map(|part| &part.0)
    }
}

impl<T: FileTexel> Stack<T> {
    fn coverage(&self) -> Coverage {
        let finest = &self.layers[0].grids[0].grid;
        let corners = self.parts().flat_map(|part| {
            let rim = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].into_iter();
            rim.filter_map(|share| Some(part.grid.locate_on(finest, share.into())? * finest.cells))
        });
        let (low, high) = corners.fold((DVec2::ZERO, finest.cells), |(low, high), cell| {
            (low.min(cell), high.max(cell))
        });
        let (low, high) = ((low + 0.02).floor(), (high - 0.02).ceil());
        let grid = Georeference {
            transform: finest.transform * DAffine2::from_translation(low),
            cells: high - low,
            ..finest.clone()
        };

        let middle = grid
            .lat_lon_at(DVec2::splat(0.5))
            .map_or(0.0, |middle| middle.1);
        let turned = |[south, north, west, east]: [f64; 4]| {
            let turn = longitude_near(west.midpoint(east), middle) - west.midpoint(east);
            [south, north, west + turn, east + turn]
        };
        let boxes: Vec<_> = self
            .parts()
            .filter_map(|part| part.grid.bounds())
            .map(turned)
            .collect();
        let bounds = boxes.iter().copied().reduce(|a, b| {
            [
                a[0].min(b[0]),
                a[1].max(b[1]),
                a[2].min(b[2]),
                a[3].max(b[3]),
            ]
        });
        let parts = self.layers.iter().map(|layer| {
            let files: usize = layer.grids.iter().map(|grid| grid.parts.len()).sum();
            let plural = if files == 1 { "" } else { "s" };
            format!(
                "{files} file{plural} with cells of {:.1} m, in {}",
                layer.cell_size, layer.grids[0].grid
            )
        });
        Coverage {
            gaps: gaps(&boxes),
            bounds,
            parts: parts.collect(),
            grid,
        }
    }
}

/// The rectangles that none of these covers, between the outermost.
fn gaps(boxes: &[[f64; 4]]) -> Vec<[f64; 4]> {
    let [rows, columns] = [0, 2].map(|first| {
        let mut edges: Vec<f64> = boxes
            .iter()
            .flat_map(|sides| [sides[first], sides[first + 1]])
            .collect();
        edges.sort_by(f64::total_cmp);
        // Neighbours overlap by a cell, or miss each other by a rounding.
        let narrowest =
            (edges.last().unwrap_or(&0.0) - edges.first().unwrap_or(&0.0)) / MOST_STRIPES as f64;
        edges.dedup_by(|next, kept| *next - *kept < narrowest);
        edges
    });
    let mut gaps: Vec<[f64; 4]> = Vec::new();
    for row in rows.windows(2).rev() {
        let crossing: Vec<_> = boxes
            .iter()
            .filter(|sides| (sides[0]..sides[1]).contains(&row[0].midpoint(row[1])))
            .collect();
        for column in columns.windows(2) {
            match gaps.last_mut() {
                _ if crossing
                    .iter()
                    .any(|sides| (sides[2]..sides[3]).contains(&column[0].midpoint(column[1]))) => {
                }
                Some(last) if (last[0], last[3]) == (row[0], column[0]) => last[3] = column[1],
                _ => gaps.push([row[0], row[1], column[0], column[1]]),
            }
        }
    }
    gaps
}

fn planet_of(grid: &Georeference) -> Option<Planet> {
    grid.planet().map(|planet| {
        if planet.is_earth() {
            Planet::EARTH
        } else {
            planet
        }
    })
}

impl<T: FileTexel> Layers<T> for Stack<T> {
    fn cell_size(&self, layer: usize) -> Option<f64> {
        Some(self.layers.get(layer)?.cell_size)
    }

    fn resample(&self, layer: usize, area: &Area) -> Result<Option<Vec<T>>, SourceError> {
        let Layer { cell_size, grids } = &self.layers[layer];
        let mut all: Option<Vec<T>> = None;
        for grid in grids {
            match (
                &mut all,
                raster::resample(grid, raster::level_for(area, *cell_size), area)?,
            ) {
                (Some(all), Some(more)) => all
                    .iter_mut()
                    .zip(more)
                    .for_each(|(value, more)| *value = Texel::merged(*value, more)),
                (None, first) => all = first,
                (_, None) => {}
            }
        }
        Ok(all)
    }
}

/// Elevation files, of which the finest counts where they overlap. Only what is asked for is read, and of a
/// tiled GeoTIFF only the tiles and overviews that are needed.
pub struct Mosaic(Stack<f32>);

impl Mosaic {
    /// Reads the headers of files, of those in folders, and of those that a `.vrt` file names. At most `memory`
    /// bytes of their data are kept.
    pub fn open(
        paths: &[PathBuf],
        options: &ImportOptions,
        memory: u64,
    ) -> Result<Self, SourceError> {
        Stack::open(paths, Some(options), memory).map(Self)
    }

    /// The files that [`open`](Self::open) would read.
    pub fn files(paths: &[PathBuf]) -> Vec<PathBuf> {
        part::list(paths, false).unwrap_or_default()
    }

    /// The grid of a single file that can be read in part: a tiled GeoTIFF or a `.vrt` file.
    pub fn grid_of(path: &Path) -> Option<Georeference> {
        part::grid_of(path)
    }

    /// Whether only those parts of a file are read that are needed.
    pub fn is_tiled(path: &Path) -> bool {
        Part::open(path, Some(&ImportOptions::default()))
            .is_ok_and(|part| part.is_some_and(|part| part.is_tiled()))
    }

    /// Guesses that were made, and files that were left out.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// Where it has files.
    pub fn coverage(&self) -> Coverage {
        self.0.coverage()
    }
}

impl HeightSource for Mosaic {
    /// Half the data's own, since a scene's cells do not lie on the files'.
    fn cell_size(&self, _latitude: f64) -> f64 {
        self.0.layers[0].cell_size / 2.0
    }

    fn planet(&self) -> Option<Planet> {
        planet_of(&self.0.layers[0].grids[0].grid)
    }

    fn has_overviews(&self) -> bool {
        self.0
            .parts()
            .all(|part| part.size_at(2).is_some() || cell_size_of(&part.grid) > 400.0)
    }

    fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError> {
        blend::heights(&self.0, area, heights)
    }
}

/// Pictures with coordinates, of which the finest lies on top.
pub struct ColorMosaic(Stack<[u8; 4]>);

impl ColorMosaic {
    /// As [`Mosaic::open`].
    pub fn open(paths: &[PathBuf], memory: u64) -> Result<Self, SourceError> {
        Stack::open(paths, None, memory).map(Self)
    }

    /// The files that [`open`](Self::open) would read.
    pub fn files(paths: &[PathBuf]) -> Vec<PathBuf> {
        part::list(paths, true).unwrap_or_default()
    }

    /// Where it has files.
    pub fn coverage(&self) -> Coverage {
        self.0.coverage()
    }

    /// Files that were left out.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }
}

impl ColorSource for ColorMosaic {
    fn cell_size(&self, _latitude: f64) -> f64 {
        self.0.layers[0].cell_size / 2.0
    }

    fn colors(&self, area: &Area, colors: &mut [[u8; 4]]) -> Result<(), SourceError> {
        blend::colors(&self.0, area, colors)
    }
}

impl fmt::Debug for Mosaic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Mosaic({} files)", self.0.parts().count())
    }
}

impl fmt::Debug for ColorMosaic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ColorMosaic({} files)", self.0.parts().count())
    }
}
