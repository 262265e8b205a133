//! The renderer for handhelds: fixed point, no allocator, no floats.
//!
//! The land is a wrapping square of 256 by 256 bytes. A [`Frame`] plans one picture, and then draws
//! its columns in any order, each into a slice of 16-bit pixels, so that a device can draw straight
//! into video memory or into a strip on its way to the screen. Pixels are looked up in tables that
//! hold every colour at every depth of fog, so their format is the caller's.
//!
//! Pitch and bank shear the picture: they move each column up or down.
//!
//! ```
//! use skyridge_renderer::reduced::{kernel::Blocks, *};
//!
//! const DETAIL: Detail = Detail::new([120, 80], [60, 60]);
//! const GREEN: u16 = 0x07E0;
//! const BLUE: u16 = 0x001F;
//! static HEIGHTS: Plane = [0; _];
//! static COLORS: Plane = [0; _];
//! static RAMPS: FogRamps = [[GREEN; _]; _];
//!
//! let land = Land::new(&HEIGHTS, &COLORS, &RAMPS, Fixed::from_int(4));
//! let mut camera = Camera::default();
//! camera.altitude = Fixed::from_int(10);
//! let mut frame = Frame::new(land, Sky::new(&[BLUE], 1, 0), [], &camera, &DETAIL);
//! let mut column = [0; DETAIL.rows()];
//! for ray in 0..DETAIL.rays() {
//!     frame.draw_column::<Blocks>(ray, &mut column);
//!     assert_eq!((column[0], column[79]), (BLUE, GREEN));
//! }
//! ```

mod billboard;
mod fan;
mod fixed;
mod frame;
pub mod kernel;
mod plan;
mod smooth;

pub use billboard::Billboard;
pub use fixed::{Angle, Fixed};
pub use frame::Frame;

/// Cells along each side of the land.
pub const SIDE: usize = 256;

/// How many depths of fog there are. They divide the far distance evenly.
pub const FOG_LEVELS: usize = 16;

/// The most columns in a picture, and the most rows.
const MAX_RAYS: usize = 512;

/// One byte for each cell, in rows from the north.
pub type Plane = [u8; SIDE * SIDE];

/// The pixel for each colour index, at each depth of fog.
pub type FogRamps = [[u16; 256]; FOG_LEVELS];

/// The ground.
#[derive(Clone, Copy, Debug)]
pub struct Land<'a> {
    heights: &'a Plane,
    colors: &'a Plane,
    ramps: &'a FogRamps,
    levels_per_cell: Fixed,
}

impl<'a> Land<'a> {
    /// The steepest scale: the land is then as high as it is wide.
    pub const MIN_LEVELS_PER_CELL: Fixed = Fixed::from_int(1);

    /// The flattest scale, past which heights along a ray would overflow.
    pub const MAX_LEVELS_PER_CELL: Fixed = Fixed::from_int(64);

    /// Land on which `levels_per_cell` steps of height are as long as a cell is wide. That is held
    /// between the two scales above.
    pub fn new(
        heights: &'a Plane,
        colors: &'a Plane,
        ramps: &'a FogRamps,
        levels_per_cell: Fixed,
    ) -> Self {
        Self {
            heights,
            colors,
            ramps,
            levels_per_cell: levels_per_cell
                .clamp(Self::MIN_LEVELS_PER_CELL, Self::MAX_LEVELS_PER_CELL),
        }
    }

    /// Each cell's height.
    pub fn heights(&self) -> &'a Plane {
        self.heights
    }

    /// Each cell's colour index.
    pub fn colors(&self) -> &'a Plane {
        self.colors
    }
}

/// A panorama of finished pixels, stored by columns, clockwise from north.
#[derive(Clone, Copy, Debug)]
pub struct Sky<'a> {
    pixels: &'a [u16],
    columns: usize,
    rows: usize,
    horizon: usize,
}

impl<'a> Sky<'a> {
    /// A panorama whose columns have `rows` pixels, of which `horizon` lie above the horizon. Its
    /// first and last rows continue for ever.
    ///
    /// # Panics
    /// If there is not one whole column.
    pub fn new(pixels: &'a [u16], rows: usize, horizon: usize) -> Self {
        assert!(rows > 0 && pixels.len() >= rows, "a sky has a column");
        Self {
            pixels,
            columns: pixels.len() / rows,
            rows,
            horizon,
        }
    }
}

/// Where the eye is and where it looks. Lengths are in cells. Start from [`Camera::default`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Camera {
    /// East of the land's corner. It wraps.
    pub x: Fixed,
    /// South of the land's corner. It wraps.
    pub y: Fixed,
    /// Above height 0; at most 16,000 levels.
    pub altitude: Fixed,
    /// Clockwise from north.
    pub heading: Angle,
    /// The tangent of the pitch, from -1 to 1, positive upward.
    pub pitch: Fixed,
    /// The tangent of the roll, from -1/2 to 1/2, positive with the right wing down.
    pub bank: Fixed,
    /// How far the camera has flown forward. Samples move back by as much, so that they stay on
    /// the same ground and far ridges do not tremble.
    pub odometer: Fixed,
}

/// The picture's size, and how finely its rays are sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail {
    rays: u16,
    rows: u16,
    focal_rays: u16,
    focal_rows: u16,
    near: u16,
    first_step: u16,
    doublings: &'static [u16],
    far: u16,
    fog_stride: u16,
}

impl Detail {
    /// A picture of `[rays, rows]` whose focal length is `focal`, counted in rays and in rows. It
    /// sees 256 cells far, in steps of one cell.
    ///
    /// # Panics
    /// If the picture is empty or over 512 a side, or is more than 90 degrees wide or high.
    pub const fn new([rays, rows]: [u16; 2], focal: [u16; 2]) -> Self {
        assert!(rays > 0 && rows > 0 && rays as usize <= MAX_RAYS && rows as usize <= MAX_RAYS);
        assert!(focal[0] >= rays.div_ceil(2) && focal[1] >= rows.div_ceil(2));
        Self {
            rays,
            rows,
            focal_rays: focal[0],
            focal_rows: focal[1],
            near: 1,
            first_step: 1,
            doublings: &[],
            far: 256,
            fog_stride: 1,
        }
    }

    /// Samples from `near` to `far` cells ahead, with a step that starts at `first_step` cells and
    /// doubles at each distance in `doublings`.
    ///
    /// # Panics
    /// Unless the step is a power of two that stays within 16, `near` is at least the first step,
    /// and `far` is a power of two from 16 to 1,024.
    #[must_use]
    pub const fn with_steps(
        self,
        near: u16,
        first_step: u16,
        doublings: &'static [u16],
        far: u16,
    ) -> Self {
        assert!(first_step.is_power_of_two() && first_step.ilog2() as usize + doublings.len() <= 4);
        assert!(near >= first_step && near < far);
        assert!(far.is_power_of_two() && far >= 16 && far <= 1024);
        Self {
            near,
            first_step,
            doublings,
            far,
            ..self
        }
    }

    /// Uses every second depth of fog, which halves what a ray spends between its steps.
    #[must_use]
    pub const fn with_coarse_fog(self) -> Self {
        Self {
            fog_stride: 2,
            ..self
        }
    }

    /// Columns in the picture.
    pub const fn rays(&self) -> usize {
        self.rays as usize
    }

    /// Pixels in a column.
    pub const fn rows(&self) -> usize {
        self.rows as usize
    }

    /// The focal length, counted in rays and in rows.
    pub const fn focal(&self) -> [u16; 2] {
        [self.focal_rays, self.focal_rows]
    }

    /// How far ahead the eye sees, in cells.
    pub const fn far(&self) -> u16 {
        self.far
    }
}
