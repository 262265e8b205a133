//! Pixels in blocks at several levels of detail, and resampling them onto an area.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2};

use super::texel::{RUN, Texel};
use super::{Area, SourceError};

/// Places are projected exactly at the corners of squares of so many cells, and interpolated inside.
const SQUARE: i64 = RUN as i64;
/// A square that covers more pixels than this lies at a pole or a seam, and each of its cells is projected.
const MOST_PIXELS: f64 = 20_000.0;

/// A square of pixels in rows from the top; `None` where the raster does not reach.
pub(super) type Block<T> = Option<Arc<[T]>>;

/// Level 0 is the finest, and each next one has pixels twice as wide.
pub(super) trait Raster<T: Texel>: Send + Sync {
    fn block_side(&self) -> usize;
    /// Where a place of an area lies, in pixels of level 0.
    fn pixel_at(&self, area: &Area, cell: DVec2) -> Option<DVec2>;
    fn block(&self, level: u32, place: I64Vec2) -> Result<Block<T>, SourceError>;

    /// A block from the four finer ones under it.
    fn halved(&self, level: u32, place: I64Vec2) -> Result<Block<T>, SourceError> {
        let (side, mut block) = (self.block_side(), Vec::new());
        for quarter in [[0, 0], [1, 0], [0, 1], [1, 1]].map(I64Vec2::from) {
            let Some(finer) = self.block(level - 1, place * 2 + quarter)? else {
                continue;
            };
            block.resize(side * side, T::OUTSIDE);
            let rows = block[(quarter.y as usize * side + quarter.x as usize) * side / 2..]
                .chunks_mut(side);
            for (row, pair) in rows.zip(finer.chunks(2 * side)) {
                let [upper, lower] = [&pair[..side], &pair[side..]].map(|row| row.as_chunks().0);
                for ((pixel, &[a, b]), &[c, d]) in row.iter_mut().zip(upper).zip(lower) {
                    *pixel = T::mean([a, b, c, d]);
                }
            }
        }
        Ok((!block.is_empty()).then(|| block.into()))
    }
}

/// The level whose pixels are nearest in size to an area's cells.
pub(super) fn level_for(area: &Area, pixel_size: f64) -> u32 {
    ((area.cell_size() / pixel_size).log2().round() as u32).min(30)
}

/// Copies rectangles of pixels, and keeps the blocks that it has used.
struct Reader<'a, T: Texel> {
    raster: &'a dyn Raster<T>,
    level: u32,
    blocks: Vec<(I64Vec2, Block<T>)>,
    pixels: Vec<T>,
}

impl<T: Texel> Reader<'_, T> {
    /// Reads what filtering needs for places between two, and tells the corner and width of that; `None` if it is all outside.
    fn read(&mut self, low: DVec2, high: DVec2) -> Result<Option<(I64Vec2, usize)>, SourceError> {
        let (first, last) = (
            low.floor().as_i64vec2() - T::REACH[0],
            high.floor().as_i64vec2() + T::REACH[1],
        );
        let (side, size) = (self.raster.block_side() as i64, last - first + 1);
        self.pixels.clear();
        let [from, to] = [first, last].map(|pixel| pixel.div_euclid(I64Vec2::splat(side)));
        for place in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| I64Vec2::new(x, y)))
        {
            if !self.blocks.iter().any(|held| held.0 == place) {
                self.blocks
                    .truncate(if self.blocks.len() < 16 { 16 } else { 0 });
                self.blocks
                    .push((place, self.raster.block(self.level, place)?));
            }
            let Some((_, Some(block))) = self.blocks.iter().find(|held| held.0 == place) else {
                continue;
            };
            self.pixels
                .resize(size.element_product() as usize, T::OUTSIDE);
            let (start, end) = (
                (place * side).max(first),
                (place * side + side).min(last + 1),
            );
            for y in start.y..end.y {
                let row = &block
                    [((y - place.y * side) * side + start.x - place.x * side) as usize..]
                    [..(end.x - start.x) as usize];
                self.pixels[((y - first.y) * size.x + start.x - first.x) as usize..][..row.len()]
                    .copy_from_slice(row);
            }
        }
        Ok((!self.pixels.is_empty()).then_some((first, size.x as usize)))
    }
}

/// A level of a raster at each of an area's cells; `None` if it reaches none of them.
pub(super) fn resample<T: Texel>(
    raster: &dyn Raster<T>,
    level: u32,
    area: &Area,
) -> Result<Option<Vec<T>>, SourceError> {
    let (corner, end) = (area.corner(), area.corner() + area.size().as_i64vec2());
    let [first, last] = [corner, end - 1].map(|cell| cell.div_euclid(I64Vec2::splat(SQUARE)));
    let pixel_at = |cell: DVec2| {
        let pixel = raster
            .pixel_at(area, cell)
            .filter(|pixel| pixel.abs().max_element() < 1e15)?;
        Some(pixel / (1_u64 << level) as f64 - 0.5)
    };
    let row_of_corners = |y: i64| -> Vec<_> {
        (first.x..=last.x + 1)
            .map(|x| pixel_at((I64Vec2::new(x, y) * SQUARE).as_dvec2()))
            .collect()
    };
    let (mut reader, mut values) = (
        Reader {
            raster,
            level,
            blocks: Vec::new(),
            pixels: Vec::new(),
        },
        Vec::new(),
    );
    let mut lower = row_of_corners(first.y);
    for y in first.y..=last.y {
        let upper = std::mem::replace(&mut lower, row_of_corners(y + 1));
        for (x, (upper, lower)) in (first.x..).zip(upper.windows(2).zip(lower.windows(2))) {
            let origin = I64Vec2::new(x, y) * SQUARE;
            let [from, to] = [origin.max(corner), (origin + SQUARE).min(end)]
                .map(|cell| (cell - origin).as_uvec2());
            let index = |cell: UVec2| {
                let cell = origin + cell.as_i64vec2() - corner;
                (cell.y * i64::from(area.size().x) + cell.x) as usize
            };
            let corners = upper[0]
                .zip(upper[1])
                .zip(lower[0].zip(lower[1]))
                .map(|((a, b), (c, d))| [a, b, c, d]);
            let bounds =
                |[a, b, c, d]: [DVec2; 4]| (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
            match corners.filter(|&corners| {
                (bounds(corners).1 - bounds(corners).0 + 4.0).element_product() < MOST_PIXELS
            }) {
                Some(corners) => {
                    let (low, high) = bounds(corners);
                    let Some((first_pixel, stride)) = reader.read(low - 0.01, high + 0.01)? else {
                        continue;
                    };
                    values.resize(area.cells(), T::OUTSIDE);
                    let [a, b, c, d] = corners
                        .map(|pixel| (pixel - (first_pixel + T::REACH[0]).as_dvec2()).as_vec2());
                    let is_even = reader.pixels.iter().all(|&pixel| pixel == reader.pixels[0]);
                    for row in from.y..to.y {
                        let share = (row as f32 + 0.5) / SQUARE as f32;
                        let run = match is_even {
                            true => [reader.pixels[0]; RUN],
                            false => T::filter_run(
                                &reader.pixels,
                                stride,
                                [a.lerp(c, share), b.lerp(d, share)],
                            ),
                        };
                        let run = &run[from.x as usize..to.x as usize];
                        values[index(from.with_y(row))..][..run.len()].copy_from_slice(run);
                    }
                }
                None if upper.iter().chain(lower).all(Option::is_none) => {}
                None => {
                    for cell in (from.y..to.y)
                        .flat_map(|row| (from.x..to.x).map(move |column| UVec2::new(column, row)))
                    {
                        if let Some(pixel) = pixel_at(origin.as_dvec2() + cell.as_dvec2() + 0.5)
                            && let Some((_, stride)) = reader.read(pixel, pixel)?
                        {
                            values.resize(area.cells(), T::OUTSIDE);
                            values[index(cell)] = T::filter(
                                &reader.pixels,
                                0,
                                stride,
                                (pixel - pixel.floor()).as_vec2(),
                            );
                        }
                    }
                }
            }
        }
    }
    Ok((!values.is_empty()).then_some(values))
}
