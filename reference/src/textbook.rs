//! The published Voxel Space algorithm, which speeds are ratios against.
//!
//! It has every advantage that leaves it that algorithm: fixed point and no division in the inner
//! loop, byte heights, ready 32-bit colours, and no depth output while it is timed.

use crate::View;

/// A square, wrapping map whose side is a power of two.
pub struct Map {
    shift: u32,
    heights: Vec<u8>,
    colors: Vec<u32>,
}

impl Map {
    /// # Panics
    /// Unless both grids hold `side * side` cells and the side is a power of two.
    pub fn new(side: usize, heights: Vec<u8>, colors: Vec<u32>) -> Self {
        assert!(
            side.is_power_of_two() && heights.len() == side * side && colors.len() == side * side
        );
        Self {
            shift: side.trailing_zeros(),
            heights,
            colors,
        }
    }

    /// Draws a level view into `frame`, in rows from the top.
    pub fn render(&self, view: &View, sky: u32, frame: &mut [u32]) {
        self.cast(view, sky, frame, |cell, _| {
            self.colors[cell & (self.colors.len() - 1)]
        });
    }

    /// The straight distance to what each pixel of that view shows; infinity for sky.
    pub fn depths(&self, view: &View) -> Vec<f32> {
        let mut depths = vec![0.0; view.width * view.height];
        self.cast(view, f32::INFINITY, &mut depths, |_, z| z);
        let ahead = view.ray(view.width as f64 / 2.0, view.height as f64 / 2.0);
        for (pixel, depth) in depths.iter_mut().enumerate() {
            let ray = view.ray(
                (pixel % view.width) as f64 + 0.5,
                (pixel / view.width) as f64 + 0.5,
            );
            *depth /= ray.dot(ahead) as f32;
        }
        depths
    }

    fn cast<T: Copy>(&self, view: &View, sky: T, frame: &mut [T], paint: impl Fn(usize, f32) -> T) {
        let (width, height) = (view.width, view.height);
        assert_eq!(frame.len(), width * height);
        frame.fill(sky);
        let mut highest_rows = vec![height as i32; width];
        let side = 1_usize << self.shift;
        let heights = &self.heights[..side * side];
        let (eye, far) = (view.eye.as_vec3(), view.far as f32);
        let focal = (width as f64 / 2.0 / (view.fov.to_radians() / 2.0).tan()) as f32;
        let (sin, cos) = (view.heading.to_radians() as f32).sin_cos();
        // Rows are rounded, so that a pixel is filled when the ground covers its centre.
        let horizon = height as f32 / 2.0 + 0.5;
        let fixed = |cells: f32| (f64::from(cells) * 2_f64.powi(32)) as i64;

        let (mut z, mut step) = (1.0_f32, 1.0_f32);
        while z < far {
            let spacing = z / focal;
            let within_far = (far * far - z * z).sqrt() / spacing;
            let first = (width as f32 / 2.0 - within_far).max(0.0) as usize;
            let aside = (first as f32 + 0.5 - width as f32 / 2.0) * spacing;
            let mut x = fixed(eye.x + z * sin + aside * cos);
            let mut y = fixed(eye.y - z * cos + aside * sin);
            let (dx, dy) = (fixed(spacing * cos), fixed(spacing * sin));
            let rows_per_unit = ((focal / z * 4096.0) as i64).max(1);
            let ground_row = ((eye.z * focal / z + horizon) * 4096.0) as i64;
            for (column, highest) in highest_rows
                .iter_mut()
                .enumerate()
                .take(width - first)
                .skip(first)
            {
                let cell = ((((y >> 32) as usize) << self.shift)
                    + ((x >> 32) as usize & (side - 1)))
                    & (heights.len() - 1);
                let row = ((ground_row - i64::from(heights[cell]) * rows_per_unit) >> 12) as i32;
                if row < *highest {
                    let (row, color) = (row.max(0), paint(cell, z));
                    for line in row..*highest {
                        frame[line as usize * width + column] = color;
                    }
                    *highest = row;
                }
                (x, y) = (x + dx, y + dy);
            }
            z += step;
            step += 0.005;
        }
    }
}
