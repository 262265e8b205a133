//! A tile of pixels, held as one array of vectors for each quantity.

use glam::{DVec2, DVec3, Vec3};

use crate::camera::Projection;
use crate::simd::*;

pub(crate) const TILE_WIDTH: usize = 2 * LANES;
pub(crate) const TILE_HEIGHT: usize = 8;
pub(crate) const VECTORS: usize = TILE_WIDTH / LANES * TILE_HEIGHT;

/// One value for each pixel of a tile.
pub(crate) type Block<S> = [Floats<S>; VECTORS];

#[inline(always)]
pub(crate) fn block<S: Simd>(simd: S) -> Block<S> {
    [splat(simd, 0.0); VECTORS]
}

#[inline(always)]
pub(crate) fn triples<S: Simd>(simd: S) -> [Triple<S>; VECTORS] {
    [[splat(simd, 0.0); 3]; VECTORS]
}

/// The column and row, in its tile, of a vector's first pixel.
#[inline(always)]
pub(crate) fn corner_of(vector: usize) -> (usize, usize) {
    (vector * LANES % TILE_WIDTH, vector * LANES / TILE_WIDTH)
}

/// Linear light as a pixel. `rounding` is from 0 to 1.
#[inline(always)]
pub(crate) fn encode<S: Simd>(light: Triple<S>, rounding: Floats<S>) -> Words<S> {
    pack_rgb(each!(c => light[c].saturate().sqrt().mul_add(255.0, rounding)))
}

/// Roundings that break up the bands of a slow gradient.
#[inline(always)]
pub(crate) fn dither<S: Simd>(simd: S, row: usize) -> Floats<S> {
    const SIXTEENTHS: [[f32; LANES]; 2] = [
        [1.0, 9.0, 3.0, 11.0, 1.0, 9.0, 3.0, 11.0],
        [13.0, 5.0, 15.0, 7.0, 13.0, 5.0, 15.0, 7.0],
    ];
    Floats::load_array(simd, SIXTEENTHS[row % 2]) * (1.0 / 16.0)
}

/// The rays of a grid of points, `spacing` pixels apart.
pub(crate) struct Rays<S: Simd> {
    first: Triple<S>,
    per_column: Vec3,
    per_row: Vec3,
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn new(simd: S, projection: &Projection, spacing: f64) -> Self {
        Self::with_spacing(
            simd,
            projection,
            DVec2::splat(spacing / 2.0),
            DVec2::splat(spacing),
        )
    }

    #[inline(always)]
    pub fn with_spacing(simd: S, projection: &Projection, first: DVec2, spacing: DVec2) -> Self {
        let step = |axis: DVec3, spacing: f64| (axis * (spacing / projection.focal)).as_vec3();
        let first = projection.ray(first).as_vec3();
        let per_column = step(projection.right, spacing.x);
        Self {
            first: each!(c => lane_numbers(simd).mul_add(per_column[c], first[c])),
            per_column,
            per_row: step(projection.down, spacing.y),
        }
    }

    /// Eight rays from a column on.
    #[inline(always)]
    pub fn at(&self, column: usize, row: usize) -> Triple<S> {
        let simd = self.first[0].simd;
        let column = splat(simd, column as i32 as f32);
        let row = splat(simd, row as i32 as f32);
        each!(c => column.mul_add(self.per_column[c], row.mul_add(self.per_row[c], self.first[c])))
    }
}

/// How much land a pixel covers.
pub(crate) struct Footprints<S: Simd> {
    /// The base-2 logarithm of its width in world units.
    pub log2: Block<S>,
    /// The least and the most of those that count.
    pub range: (f32, f32),
}

impl<S: Simd> Footprints<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            log2: block(simd),
            range: (0.0, 0.0),
        }
    }

    /// Finds the range over the pixels that have any weight, and tells whether there are some.
    #[inline(always)]
    pub fn measure(&mut self, weights: &Block<S>) -> bool {
        let simd = weights[0].simd;
        let (mut least, mut most) = (splat(simd, f32::MAX), splat(simd, f32::MIN));
        for (&log2, weight) in self.log2.iter().zip(weights) {
            let counts = weight.simd_gt(0.0);
            (least, most) = (
                counts.select(least.min(log2), least),
                counts.select(most.max(log2), most),
            );
        }
        self.range = (least.reduce_min(), most.reduce_max());
        self.range.0 <= self.range.1
    }
}

/// Points on the land.
pub(crate) struct Points<S: Simd> {
    /// From the eye: east, south and up.
    pub offsets: [Block<S>; 3],
    pub footprints: Footprints<S>,
    /// 1 where there is a point to shade, else 0.
    pub active: Block<S>,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            offsets: [block(simd); 3],
            footprints: Footprints::new(simd),
            active: block(simd),
        }
    }
}

/// The inside of the ground.
pub(crate) const EARTH: [u8; 4] = [46, 38, 32, 255];

/// Rows that one job shades.
pub(crate) const BAND: usize = 16;

/// Whole rows of the frame.
pub(crate) struct Band<'a> {
    pub first_row: usize,
    pub pixels: &'a mut [[u8; 4]],
    pub depth: Option<&'a mut [f32]>,
}

/// Where a tile's squares lie in the picture.
#[derive(Clone, Copy)]
pub(super) struct TilePosition {
    pub left: usize,
    pub top: usize,
    /// 0 for the black squares, 1 for the white.
    pub color: usize,
}

impl TilePosition {
    /// The column and row of a vector's first pixel, in the tile. Its others follow in every second column.
    #[inline(always)]
    pub fn within(self, vector: usize) -> (usize, usize) {
        let (column, row) = corner_of(vector);
        (2 * column + (row + self.color) % 2, row)
    }

    /// The same, in the picture.
    #[inline(always)]
    pub fn pixel(self, vector: usize) -> (usize, usize) {
        let (column, row) = self.within(vector);
        (self.left + column, self.top + row)
    }
}
