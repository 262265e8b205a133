//! A tile of pixels, held as one array for each quantity, with a vector for each row.

use glam::{DVec2, DVec3, Vec3};

use crate::pinhole::Pinhole;
use crate::simd::*;
use crate::surface::Located;

pub(super) const TILE_WIDTH: usize = WIDE;
pub(super) const TILE_HEIGHT: usize = 8;
/// Rows that one job draws.
pub(super) const BAND: usize = 2 * TILE_HEIGHT;

/// The inside of the ground.
pub(crate) const EARTH: [u8; 4] = [46, 38, 32, 255];
/// White in a tile's linear light, whose square root is a channel of [`Texels`].
pub(super) const WHITE: f32 = FULL_CHANNEL * FULL_CHANNEL;

/// One value for each pixel of a tile.
pub(super) type Block<S> = [Floats<S>; TILE_HEIGHT];

#[inline(always)]
pub(super) fn block<S: Simd>(simd: S) -> Block<S> {
    [splat(simd, 0.0); TILE_HEIGHT]
}

#[inline(always)]
pub(super) fn triples<S: Simd>(simd: S) -> [Triple<S>; TILE_HEIGHT] {
    [[splat(simd, 0.0); 3]; TILE_HEIGHT]
}

/// From linear light between 0 and 1.
#[inline(always)]
pub(super) fn encode<S: Simd>(light: Triple<S>) -> Texels<S> {
    Texels::from_rgb(each!(c => light[c].saturate().sqrt() * FULL_CHANNEL))
}

/// Bayer's ordered dither, in 64ths.
const DITHER: [[[u32; 4]; WIDE / 4]; 4] = [
    [[2, 34, 10, 42]; _],
    [[50, 18, 58, 26]; _],
    [[14, 46, 6, 38]; _],
    [[62, 30, 54, 22]; _],
];

/// Roundings that break up the bands of a slow gradient.
#[inline(always)]
pub(super) fn dither<S: Simd>(simd: S, row: usize) -> Shorts<S> {
    Words::load_slice(simd, DITHER[row % 4].as_flattened()).low_half_twice()
}

/// The rays of a grid of points.
#[derive(Clone, Copy)]
pub(super) struct Rays<S: Simd> {
    first: Triple<S>,
    per_column: Vec3,
    pub per_row: Vec3,
}

impl<S: Simd> Rays<S> {
    /// Through the middle of squares that are `spacing` pixels wide.
    #[inline(always)]
    pub fn new(simd: S, projection: &Pinhole, spacing: f64) -> Self {
        Self::with_spacing(
            simd,
            projection,
            DVec2::splat(spacing / 2.0),
            DVec2::splat(spacing),
        )
    }

    #[inline(always)]
    pub fn with_spacing(simd: S, projection: &Pinhole, first: DVec2, spacing: DVec2) -> Self {
        let step = |axis: DVec3, spacing: f64| (axis * (spacing / projection.focal)).as_vec3();
        let first = projection.ray(first).as_vec3();
        let per_column = step(projection.right, spacing.x);
        Self {
            first: each!(c => lane_numbers(simd).mul_add(per_column[c], first[c])),
            per_column,
            per_row: step(projection.down, spacing.y),
        }
    }

    /// The rays from a column on.
    #[inline(always)]
    pub fn at(&self, column: usize, row: usize) -> Triple<S> {
        let simd = self.first[0].simd;
        let column = splat(simd, column as i32 as f32);
        let row = splat(simd, row as i32 as f32);
        each!(c => column.mul_add(self.per_column[c], row.mul_add(self.per_row[c], self.first[c])))
    }
}

/// What kind of tile it is.
#[derive(Clone, Copy, Default)]
pub(super) struct Cover {
    pub has_land: bool,
    /// Also through land that fades into it.
    pub has_sky: bool,
    /// Between its sub-rows.
    pub has_outline: bool,
    /// It is ground at a low angle, with no outline along its rows, so every other column holds all its detail.
    pub is_stretched: bool,
    /// Its pixels all show land, and probably lie within a few pages.
    pub is_compact: bool,
}

/// What a tile's pixels show.
pub(super) struct Tile<S: Simd> {
    pub left: usize,
    pub top: usize,
    /// Pixels from one lane to the next: 1 or 2.
    pub column_step: usize,
    pub cover: Cover,
    /// The top row's rays and their lengths, each with its change per row.
    pub rays: (Triple<S>, Vec3),
    pub lengths: [Floats<S>; 2],
    pub is_land: [Mask<S>; TILE_HEIGHT],
    /// The depth: the distance along the camera's axis. It is 0 for sky.
    pub ahead: Block<S>,
    /// As [`AirRay::clearness`](crate::air::AirRay::clearness).
    pub clearness: Block<S>,
    /// From the surface cache, and the places in it.
    pub texels: [Texels<S>; TILE_HEIGHT],
    pub located: Located<S, TILE_HEIGHT>,
}

impl<S: Simd> Tile<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            left: 0,
            top: 0,
            column_step: 1,
            cover: Cover::default(),
            rays: ([zero; 3], Vec3::ZERO),
            lengths: [zero; 2],
            is_land: [zero.bitcast(); _],
            ahead: block(simd),
            clearness: block(simd),
            texels: [Texels::zero(simd); _],
            located: Located::new(simd),
        }
    }

    /// A part of a row's rays: east, south or up.
    #[inline(always)]
    pub fn ray(&self, axis: usize, row: usize) -> Floats<S> {
        splat(self.ahead[0].simd, row_number(row)).mul_add(self.rays.1[axis], self.rays.0[axis])
    }

    #[inline(always)]
    pub fn length(&self, row: usize) -> Floats<S> {
        self.lengths[1].mul_add(row_number(row), self.lengths[0])
    }

    /// From the eye to what a row shows.
    #[inline(always)]
    pub fn offset(&self, axis: usize, row: usize) -> Floats<S> {
        self.ray(axis, row) * self.ahead[row]
    }
}

/// A table is quicker than converting.
#[inline(always)]
pub(super) fn row_number(row: usize) -> f32 {
    static NUMBERS: [f32; TILE_HEIGHT] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    NUMBERS[row]
}
