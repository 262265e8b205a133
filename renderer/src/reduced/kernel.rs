//! The inner loop, which a device may replace with its own.
//!
//! It has no multiplication and no division. It follows the ray through the lowest pixel not yet
//! drawn. While that ray is under the ground, it draws the pixel and bends the ray up by one row.

use super::Land;
pub use super::smooth::Smooth;

/// The most steps that a [`Leg`] has, so that a kernel can unroll them.
pub const MAX_STEPS: u8 = 16;

/// A ray that has reached this height and does not fall can meet no more ground.
pub const CEILING: i32 = 255 << 16;

/// A ray, one step before its first sample. Heights are in 65,536ths of a level.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Ray {
    /// East and south, with the cell in the top byte.
    pub position: [u32; 2],
    /// What a step adds to the position.
    pub stride: [i32; 2],
    /// How high the ray is.
    pub height: i32,
    /// What a step adds to the height.
    pub slope: i32,
    /// How much higher the ray through the next row is.
    pub rise: i32,
    /// What a step adds to the rise, and a row to the slope.
    pub bend: i32,
}

impl Ray {
    /// The position and the stride in one word each: east in the high half and south in the low,
    /// with eight bits of fraction.
    #[inline(always)]
    pub fn packed(&self) -> [u32; 2] {
        let [x, y] = self.position;
        let [east, south] = self.stride.map(|part| (part + 0x8000) >> 16);
        [(x & 0xffff_0000) | y >> 16, ((east << 16) + south) as u32]
    }
}

/// A run of equal steps through one depth of fog. All the rays of a frame share their legs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[non_exhaustive]
pub struct Leg<'a> {
    /// The pixel for each colour index.
    pub ramp: &'a [u16; 256],
    /// How many samples to take. The last leg, and no other, has none.
    pub steps: u8,
    /// The stride, slope and bend double as this leg begins.
    pub doubles: bool,
    /// Written by the kernel as this leg begins: the rows at the top that are not yet drawn.
    pub rows_left: u16,
}

/// Where a ray ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct End {
    /// How many legs have had their `rows_left` written.
    pub legs_begun: usize,
    /// The rows at the top that show no ground.
    pub rows_left: usize,
}

/// Draws one column's ground.
pub trait Kernel {
    /// Fills a column, which is not empty, from its end.
    fn march(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End;

    /// Copies sky into a column of the same length.
    #[inline]
    fn copy(sky: &[u16], column: &mut [u16]) {
        column.copy_from_slice(sky);
    }
}

/// Flat-topped cells, each of one colour.
#[derive(Clone, Copy, Debug)]
pub struct Blocks;

impl Kernel for Blocks {
    fn march(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End {
        march_unfiltered(land, ray, legs, column, |position, _| {
            i32::from(land.heights[cell(position)]) << 16
        })
    }
}

/// Gives each span one cell's colour. `ground` is given a packed position and the ray's height there.
#[inline(always)]
pub(super) fn march_unfiltered(
    land: &Land,
    ray: &Ray,
    legs: &mut [Leg],
    column: &mut [u16],
    ground: impl Fn(u32, i32) -> i32,
) -> End {
    let [mut position, mut stride] = ray.packed();
    let (mut height, mut slope, mut rise, mut bend) = (ray.height, ray.slope, ray.rise, ray.bend);
    let (mut legs_begun, mut pixels) = (0, column.iter_mut());
    'ray: for leg in legs {
        leg.rows_left = pixels.len() as u16;
        legs_begun += 1;
        if height >= CEILING && slope >= 0 {
            break;
        }
        if leg.doubles {
            (stride, slope, bend) = (stride << 1, slope * 2, bend * 2);
        }
        for _ in 0..u32::from(leg.steps) {
            position = position.wrapping_add(stride);
            height += slope;
            rise += bend;
            let ground = ground(position, height);
            if height >= ground {
                continue;
            }
            let color = leg.ramp[usize::from(land.colors[cell(position)])];
            while height < ground {
                let Some(pixel) = pixels.next_back() else {
                    break 'ray;
                };
                *pixel = color;
                height += rise;
                slope += bend;
            }
        }
    }
    End {
        legs_begun,
        rows_left: pixels.len(),
    }
}

/// The cell under a packed position.
#[inline(always)]
pub(super) fn cell(position: u32) -> usize {
    (position & 0xff00 | position >> 24) as usize
}
