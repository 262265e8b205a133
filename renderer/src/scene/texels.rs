//! Four bytes for each cell of a grid over the land, at every level of detail.

use glam::{DVec2, I64Vec2, UVec2};

use super::region::{Grid, Patch, Region, stride_for};
use crate::simd::autovectorized;

pub(crate) struct TexelMap {
    pub levels: Vec<TexelLevel>,
}

/// Rows inside a border one texel wide, so that filtering never has to wrap.
pub(crate) struct TexelLevel {
    pub grid: Grid,
    pub stride: usize,
    pub texels: Vec<u32>,
}

impl TexelLevel {
    pub fn new(grid: Grid) -> Self {
        let (stride, length) = Self::layout(grid);
        Self {
            grid,
            stride,
            texels: vec![0; length],
        }
    }

    /// The stride, and the texels in all. Filtering reads a row and a little past the border.
    fn layout(grid: Grid) -> (usize, usize) {
        let stride = stride_for::<u32>(grid.width() + 6);
        (stride, stride * (grid.height() + 3))
    }

    /// The index of the north-western cell.
    pub fn first(&self) -> usize {
        self.stride + 1
    }

    #[inline]
    fn index(&self, column: i64, row: i64) -> usize {
        self.first() + self.grid.row(row) * self.stride + self.grid.column(column)
    }

    #[inline]
    pub fn at(&self, column: i64, row: i64) -> u32 {
        self.texels[self.index(column, row)]
    }

    /// Refills a region from a function of row and column.
    pub fn refresh(&mut self, region: Region, texel: impl Fn(usize, usize) -> u32 + Sync) {
        for patch in self.grid.patches(region) {
            self.write(&patch, 64, |patch, mut rows| {
                for row in patch.rows {
                    patch
                        .columns
                        .clone()
                        .zip(rows.row(row))
                        .for_each(|(column, stored)| *stored = texel(row, column));
                }
            });
        }
    }

    fn write(&mut self, patch: &Patch, band: usize, fill: impl Fn(Patch, Rows) + Sync) {
        let (grid, stride) = (self.grid, self.stride);
        patch.for_bands(&mut self.texels[stride..], stride, band, |first, texels| {
            let part = Patch {
                columns: patch.columns.clone(),
                rows: first..first + texels.len() / stride,
            };
            fill(
                part.clone(),
                Rows {
                    texels: &mut *texels,
                    stride,
                    patch: part,
                },
            );
            for row in texels.chunks_mut(stride) {
                row[0] = row[1 + grid.column(-1)];
                row[1 + grid.width()] = row[1 + grid.column(grid.size.x.into())];
            }
        });
        for row in [-1, grid.size.y.into()] {
            let source = (1 + grid.row(row)) * stride;
            self.texels
                .copy_within(source..source + stride, (row + 1) as usize * stride);
        }
    }

    fn refresh_from_finer(&mut self, finer: &Self, region: Region) {
        for patch in self.grid.patches(region) {
            self.write(&patch, 1, |patch, mut rows| {
                let (top, down) = finer.grid.source(1, patch.rows.start);
                let [upper, lower] =
                    [top, top + 1].map(|row| &finer.texels[finer.first() + row * finer.stride..]);
                let texels = rows.row(patch.rows.start);
                if finer.grid.size % 2 == UVec2::ZERO {
                    let [upper, lower] =
                        [upper, lower].map(|row| row[2 * patch.columns.start..].as_chunks().0);
                    return autovectorized(
                        #[inline(always)]
                        || {
                            for ((texel, &[a, b]), &[c, d]) in
                                texels.iter_mut().zip(upper).zip(lower)
                            {
                                *texel = in_sixteenths([a, b, c, d], 8, 8);
                            }
                        },
                    );
                }
                for (column, texel) in patch.columns.zip(texels) {
                    let (left, across) = finer.grid.source(0, column);
                    *texel = bilinear(
                        [upper[left], upper[left + 1], lower[left], lower[left + 1]],
                        across,
                        down,
                    );
                }
            });
        }
    }
}

/// Some rows of a patch, to be filled.
pub(crate) struct Rows<'a> {
    texels: &'a mut [u32],
    stride: usize,
    patch: Patch,
}

impl Rows<'_> {
    /// The patch's columns of a row of the grid.
    pub fn row(&mut self, row: usize) -> &mut [u32] {
        &mut self.texels[(row - self.patch.rows.start) * self.stride + 1..]
            [self.patch.columns.clone()]
    }
}

/// Mixes the north-western, north-eastern, south-western and south-eastern texel, byte by byte.
#[inline]
pub(crate) fn bilinear(corners: [u32; 4], across: f32, down: f32) -> u32 {
    in_sixteenths(corners, (across * 16.0) as u32, (down * 16.0) as u32)
}

/// The same, with fractions from 0 to 16.
#[inline(always)]
pub(crate) fn in_sixteenths(corners: [u32; 4], across: u32, down: u32) -> u32 {
    let weights = [
        (16 - across) * (16 - down),
        across * (16 - down),
        (16 - across) * down,
        across * down,
    ];
    let pairs = |shift: u32| {
        let sum: u32 = corners
            .iter()
            .zip(weights)
            .map(|(texel, weight)| ((texel >> shift) & 0x00FF_00FF) * weight)
            .sum();
        (((sum + 0x0080_0080) >> 8) & 0x00FF_00FF) << shift
    };
    pairs(0) | pairs(8)
}

impl TexelMap {
    /// A map of zeros.
    pub fn new(grid: Grid) -> Self {
        Self {
            levels: grid.levels().map(TexelLevel::new).collect(),
        }
    }

    pub fn bytes(grid: Grid) -> usize {
        grid.levels()
            .map(|grid| 4 * TexelLevel::layout(grid).1)
            .sum()
    }

    pub fn grid(&self) -> Grid {
        self.levels[0].grid
    }

    /// The full-size texel at fractions of the map's width and height.
    #[inline]
    pub fn nearest(&self, place: DVec2) -> u32 {
        self.levels[0].texels[self.nearest_index(place)]
    }

    #[inline]
    pub fn prefetch_nearest(&self, place: DVec2) {
        crate::simd::prefetch(self.levels[0].texels.as_ptr(), self.nearest_index(place));
    }

    #[inline]
    fn nearest_index(&self, place: DVec2) -> usize {
        let place = (place * self.grid().size.as_dvec2()).max(DVec2::splat(-1e15));
        let whole = place.as_i64vec2() - I64Vec2::from(place.cmplt(DVec2::ZERO));
        self.levels[0].index(whole.x, whole.y)
    }

    /// The level that colours a level of the heights. The nearest land gets the stored colours.
    pub fn level_for(&self, cells: Grid, height_level: usize) -> &TexelLevel {
        let fine_enough =
            |level: &&TexelLevel| height_level > 0 && level.grid.size.cmpge(cells.size).all();
        self.levels
            .iter()
            .rfind(fine_enough)
            .unwrap_or(&self.levels[0])
    }

    /// Lets `fill` rewrite a patch of the full size, in bands of rows. `refresh_levels` must follow.
    pub fn write(&mut self, patch: &Patch, fill: impl Fn(Patch, Rows) + Sync) {
        self.levels[0].write(patch, 64, fill);
    }

    /// Carries a change of the full size to the other levels.
    pub fn refresh_levels(&mut self, mut region: Region) {
        for level in 1..self.levels.len() {
            let [finer, coarser] = self
                .levels
                .get_disjoint_mut([level - 1, level])
                .expect("two levels");
            region = region.grown(1).regridded(finer.grid, coarser.grid);
            coarser.refresh_from_finer(finer, region);
        }
    }

    /// Makes filtering fade to zero at the edges.
    pub fn clear_borders(&mut self) {
        for TexelLevel {
            grid,
            stride,
            texels,
        } in &mut self.levels
        {
            for (number, row) in texels.chunks_mut(*stride).enumerate() {
                let kept = if (1..=grid.height()).contains(&number) {
                    grid.width()
                } else {
                    0
                };
                row[0] = 0;
                row[1 + kept..].fill(0);
            }
        }
    }

    /// Rewrites a region at every level.
    pub fn refresh(&mut self, region: Region, fill: impl Fn(Patch, Rows) + Sync) {
        for patch in self.grid().patches(region) {
            self.write(&patch, &fill);
        }
        self.refresh_levels(region);
    }
}

pub(crate) fn packed([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_le_bytes([red, green, blue, u8::MAX])
}

/// From 0 to 1, as the nearest byte.
#[inline]
pub(crate) fn byte(unit: f32) -> u32 {
    // Adding 2^23 leaves the rounded value in the low bits, which vectorises where a cast does not.
    (unit.clamp(0.0, 1.0) * 255.0 + 8_388_608.0).to_bits() & 0xFF
}
