//! Files whose cells lie on one grid, as one raster.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, I64Vec2, UVec2};

use super::raster::{Block, Raster};
use super::texel::{Texel, premultiplied};
use super::{Area, Cache, SourceError};
use crate::import::part::{OpenTiff, Part};
use crate::planet::longitude_near;
use crate::{Georeference, ImportError, crs::Kind};

/// Blocks are as large as a TIFF's usual tiles where they are read from those. Otherwise they are small, since a
/// coarse one takes reading every file under it.
const TILED_SIDE: usize = 512;
const WHOLE_SIDE: usize = 64;
/// An open file counts as this share of the memory, which keeps their number within what a system allows.
const MOST_OPEN: u64 = 64;
/// Room for the four SRTM tiles that meet in a corner.
const LEAST_MEMORY: u64 = 56 << 20;
/// Blocks from this level on are coarse.
const COARSE: u32 = 3;

pub(crate) trait FileTexel: Texel {
    fn read_whole(part: &Part) -> Result<Vec<Self>, ImportError>;
    fn read_window(
        part: &Part,
        tiff: &mut OpenTiff,
        level: u32,
        window: [UVec2; 2],
    ) -> Result<Vec<Self>, ImportError>;
}

impl FileTexel for f32 {
    fn read_whole(part: &Part) -> Result<Vec<Self>, ImportError> {
        part.heights()
    }

    fn read_window(
        part: &Part,
        tiff: &mut OpenTiff,
        level: u32,
        window: [UVec2; 2],
    ) -> Result<Vec<Self>, ImportError> {
        part.heights_in(tiff, level, window)
    }
}

impl FileTexel for [u8; 4] {
    fn read_whole(part: &Part) -> Result<Vec<Self>, ImportError> {
        Ok(part.colors()?.into_iter().map(premultiplied).collect())
    }

    fn read_window(
        part: &Part,
        tiff: &mut OpenTiff,
        level: u32,
        window: [UVec2; 2],
    ) -> Result<Vec<Self>, ImportError> {
        Ok(part
            .colors_in(tiff, level, window)?
            .into_iter()
            .map(premultiplied)
            .collect())
    }
}

#[derive(Clone)]
enum File<T> {
    Whole(Arc<Vec<T>>),
    Open(Arc<Mutex<OpenTiff>>),
}

/// What is kept of all of a mosaic's files. Each kind has its own room, or reading one file would push out the
/// coarse blocks that took dozens.
pub(super) struct Kept<T> {
    /// By the grid's number and the file's.
    files: Cache<(usize, usize), File<T>>,
    /// Fine and coarse ones, by the grid's number, the level and the place.
    blocks: [Cache<(usize, u32, I64Vec2), Block<T>>; 2],
    bytes_of_an_open_file: u64,
}

impl<T: Clone> Kept<T> {
    pub fn new(memory: u64) -> Self {
        let eighth = memory.max(LEAST_MEMORY) / 8;
        Self {
            files: Cache::new(4 * eighth),
            blocks: [2, 2].map(|eighths| Cache::new(eighths * eighth)),
            bytes_of_an_open_file: 4 * eighth / MOST_OPEN,
        }
    }
}

pub(super) struct Files<T> {
    number: usize,
    /// The first file's. The others lie on its cells.
    pub grid: Georeference,
    /// Each with its first cell.
    pub parts: Vec<(Part, I64Vec2)>,
    /// The columns in 360 degrees, if those are whole.
    period: Option<i64>,
    /// The first cell of all, and the one after the last.
    pub bounds: [I64Vec2; 2],
    kept: Arc<Kept<T>>,
}

impl<T: FileTexel> Files<T> {
    pub fn new(number: usize, part: Part, kept: Arc<Kept<T>>) -> Self {
        let grid = part.grid.clone();
        let turn = 360.0 / (grid.transform.x_axis.x * grid.crs.unit).abs();
        let is_whole = grid.crs.kind == Kind::Geographic
            && grid.transform.x_axis.y == 0.0
            && (turn - turn.round()).abs() < 0.01;
        Self {
            number,
            period: is_whole
                .then_some(turn.round() as i64)
                .filter(|period| (1..1 << 40).contains(period)),
            bounds: [I64Vec2::ZERO, part.size().as_i64vec2()],
            parts: vec![(part, I64Vec2::ZERO)],
            grid,
            kept,
        }
    }

    /// Where a file's first cell lies, if its cells are this grid's.
    pub fn place_of(&self, part: &Part) -> Option<I64Vec2> {
        let to_cells = self.grid.transform.inverse() * part.grid.transform;
        let (corner, size) = (to_cells.translation.round(), part.grid.cells);
        let is_on_grid = [DVec2::ZERO, size * DVec2::X, size * DVec2::Y]
            .iter()
            .all(|&cell| {
                to_cells
                    .transform_point2(cell)
                    .abs_diff_eq(corner + cell, 0.02)
            });
        let mut corner = corner.as_i64vec2();
        if let Some(period) = self.period {
            corner.x = (corner.x + period / 2).rem_euclid(period) - period / 2;
        }
        (is_on_grid && self.grid.crs == part.grid.crs && corner.abs().max_element() < 1 << 40)
            .then_some(corner)
    }

    pub fn add(&mut self, part: Part, corner: I64Vec2) {
        self.bounds = [
            self.bounds[0].min(corner),
            self.bounds[1].max(corner + part.size().as_i64vec2()),
        ];
        self.parts.push((part, corner));
    }

    /// Each file that reaches between two cells, with its number and its first cell in that turn of the planet.
    fn parts_in(&self, [from, to]: [I64Vec2; 2]) -> Vec<(usize, &Part, I64Vec2)> {
        let overlaps = |[first, end]: [I64Vec2; 2]| first.cmplt(to).all() && end.cmpgt(from).all();
        let turns = self.period.map_or(0..=0, |period| {
            (from.x - self.bounds[1].x).div_euclid(period)
                ..=(to.x - self.bounds[0].x).div_euclid(period)
        });
        let shifts = turns
            .take(8)
            .map(|turn| I64Vec2::X * turn * self.period.unwrap_or(0));
        let shifts = shifts.filter(|&shift| overlaps(self.bounds.map(|corner| corner + shift)));
        let all = shifts.flat_map(|shift| {
            self.parts
                .iter()
                .enumerate()
                .map(move |(number, (part, corner))| (number, part, corner + shift))
        });
        all.filter(|&(_, part, corner)| overlaps([corner, corner + part.size().as_i64vec2()]))
            .collect()
    }

    fn file(&self, number: usize, part: &Part) -> Result<File<T>, ImportError> {
        self.kept
            .files
            .get_or_make((self.number, number), || match part.is_tiled() {
                true => Ok((
                    File::Open(Mutex::new(part.open_tiff()?).into()),
                    self.kept.bytes_of_an_open_file,
                )),
                false => Ok((
                    File::Whole(T::read_whole(part)?.into()),
                    4 * part.grid.cells.element_product() as u64,
                )),
            })
    }

    fn load(
        &self,
        level: u32,
        place: I64Vec2,
        parts: &[(usize, &Part, I64Vec2)],
    ) -> Result<Block<T>, SourceError> {
        if parts
            .iter()
            .any(|(_, part, _)| part.size_at(level).is_none())
        {
            return self.halved(level, place);
        }
        let side = self.block_side();
        let mut block = vec![T::OUTSIDE; side * side];
        for &(number, part, corner) in parts {
            let (size, full) = (
                part.size_at(level).unwrap_or(UVec2::ONE),
                part.size().as_i64vec2(),
            );
            // For each column and each row of the block that the file has, its own nearest one.
            let [columns, rows] = [0, 1].map(|axis| -> Vec<(usize, u32)> {
                let middles = (0..side).map(|cell| {
                    (
                        cell,
                        ((place[axis] * side as i64 + cell as i64) << level) + (1 << level >> 1)
                            - corner[axis],
                    )
                });
                let inside = middles.filter(|(_, middle)| (0..full[axis]).contains(middle));
                inside
                    .map(|(cell, middle)| {
                        (cell, (middle * i64::from(size[axis]) / full[axis]) as u32)
                    })
                    .collect()
            });
            let (Some((left, top)), Some((right, bottom))) = (
                columns.first().zip(rows.first()),
                columns.last().zip(rows.last()),
            ) else {
                continue;
            };
            let window = [UVec2::new(left.1, top.1), UVec2::new(right.1, bottom.1) + 1];
            let (pixels, first, stride) = match self.file(number, part)? {
                File::Whole(pixels) => (pixels, UVec2::ZERO, size.x),
                File::Open(tiff) => {
                    let tiff = &mut tiff.lock().unwrap_or_else(PoisonError::into_inner);
                    (
                        T::read_window(part, tiff, level, window)?.into(),
                        window[0],
                        (window[1] - window[0]).x,
                    )
                }
            };
            for &(y, row) in &rows {
                let (to, from) = (
                    &mut block[y * side..][..side],
                    &pixels[(row - first.y) as usize * stride as usize..],
                );
                for &(x, column) in &columns {
                    to[x] = to[x].merged(from[(column - first.x) as usize]);
                }
            }
        }
        Ok(Some(block.into()))
    }
}

impl<T: FileTexel> Raster<T> for Files<T> {
    fn block_side(&self) -> usize {
        if self.parts[0].0.is_tiled() {
            TILED_SIDE
        } else {
            WHOLE_SIDE
        }
    }

    fn pixel_at(&self, area: &Area, cell: DVec2) -> Option<DVec2> {
        let (Georeference { crs, transform, .. }, Some((latitude, longitude))) = (
            &self.grid,
            area.lat_lon(cell).filter(|_| self.grid.crs.is_placed()),
        ) else {
            let coordinates = area.position(cell) * DVec2::new(1.0, -1.0) / self.grid.crs.unit;
            return (!self.grid.crs.is_placed())
                .then(|| self.grid.transform.inverse().transform_point2(coordinates));
        };
        let Some(period) = self.period else {
            return Some(self.grid.locate(latitude, longitude)? * self.grid.cells);
        };
        // The columns go on round the planet, so that there is no seam near the area.
        let mut coordinates = crs.coordinates(DVec2::new(longitude, latitude))?;
        coordinates.x = longitude_near(coordinates.x * crs.unit, longitude) / crs.unit;
        let pixel = transform.inverse().transform_point2(coordinates);
        Some(pixel).filter(|pixel| pixel.x.abs() < 4.0 * period as f64)
    }

    fn block(&self, level: u32, place: I64Vec2) -> Result<Block<T>, SourceError> {
        let (key, cache) = (
            (self.number, level, place),
            &self.kept.blocks[usize::from(level >= COARSE)],
        );
        if let Some(block) = cache.get(key) {
            return Ok(block);
        }
        let parts = self.parts_in(
            [place, place + 1].map(|corner| (corner * self.block_side() as i64) << level),
        );
        if parts.is_empty() {
            return Ok(None);
        }
        cache.get_or_make(key, || {
            let block = self.load(level, place, &parts)?;
            let bytes = block.as_deref().map_or(0, size_of_val);
            Ok((block, bytes as u64))
        })
    }
}
