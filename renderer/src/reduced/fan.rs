//! Where each column's ray starts and points.

use super::kernel::Ray;
use super::{Angle, Camera, Detail, Fixed};

/// A value that changes evenly from the first column to the last.
#[derive(Clone, Copy)]
struct Sweep {
    first: i32,
    per_ray: i32,
}

impl Sweep {
    /// `center` is the value in the middle of the picture.
    fn new(center: i32, per_ray: i32, detail: &Detail) -> Self {
        let to_center = (i64::from(per_ray) * i64::from(detail.rays - 1) / 2) as i32;
        Self {
            first: center.wrapping_sub(to_center),
            per_ray,
        }
    }

    #[inline(always)]
    fn skipping(self, rays: usize) -> Self {
        Self {
            first: self
                .first
                .wrapping_add(self.per_ray.wrapping_mul(rays as i32)),
            ..self
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fan {
    position: [Sweep; 2],
    stride: [Sweep; 2],
    height: Sweep,
    slope: Sweep,
    rise: i32,
    bend: i32,
    /// In 65,536ths of a row.
    horizon: Sweep,
    /// In 2^32nds of a turn.
    bearing: Sweep,
}

impl Fan {
    /// The rays begin `start` cells ahead of the eye.
    pub fn new(levels_per_cell: Fixed, start: Fixed, camera: &Camera, detail: &Detail) -> Self {
        let [focal_rays, focal_rows] = detail.focal().map(i32::from);
        let step = i32::from(detail.first_step);
        let sweep =
            |center: Fixed, per_ray: Fixed| Sweep::new(center.to_bits(), per_ray.to_bits(), detail);
        // Times 256, which puts the cell in the top byte.
        let ahead = camera.heading.forward().map(|part| part * 256);
        let across = [-ahead[1] / focal_rays, ahead[0] / focal_rays];
        let eye = [camera.x * 256, camera.y * 256];

        let middle = Fixed::from_int(detail.rows.into()) >> 1;
        let horizon = middle + camera.pitch * focal_rows;
        let tilt = -camera.bank * focal_rows / focal_rays;
        // Levels for each cell ahead: between two rows, and along the ray through the lowest row.
        let bend = levels_per_cell / focal_rows;
        let slope = bend * (horizon - middle * 2 + Fixed::ratio(1, 2));
        let height = camera.altitude * levels_per_cell + slope * start;
        Self {
            position: [0, 1]
                .map(|axis| sweep(eye[axis] + ahead[axis] * start, across[axis] * start)),
            stride: [0, 1].map(|axis| sweep(ahead[axis] * step, across[axis] * step)),
            height: sweep(height, bend * tilt * start),
            slope: sweep(slope * step, bend * step * tilt),
            rise: (bend * start).to_bits(),
            bend: (bend * step).to_bits(),
            horizon: sweep(horizon + Fixed::ratio(1, 2), tilt),
            bearing: Sweep::new(
                (u32::from(camera.heading.0) << 16) as i32,
                bearing_per_ray(focal_rays),
                detail,
            ),
        }
    }

    /// Begins each ray so many rows higher.
    pub fn raise(&mut self, rows: i32) {
        self.height.first += self.rise * rows;
        self.slope.first += self.bend * rows;
    }

    /// The same without its first rays.
    #[inline(always)]
    pub fn skipping(&self, rays: usize) -> Self {
        Self {
            position: self.position.map(|part| part.skipping(rays)),
            stride: self.stride.map(|part| part.skipping(rays)),
            height: self.height.skipping(rays),
            slope: self.slope.skipping(rays),
            horizon: self.horizon.skipping(rays),
            bearing: self.bearing.skipping(rays),
            ..*self
        }
    }

    /// The first.
    #[inline(always)]
    pub fn ray(&self) -> Ray {
        Ray {
            position: self.position.map(|part| part.first as u32),
            stride: self.stride.map(|part| part.first),
            height: self.height.first,
            slope: self.slope.first,
            rise: self.rise,
            bend: self.bend,
        }
    }

    /// The rows above the horizon.
    #[inline(always)]
    pub fn horizon(&self) -> i32 {
        self.horizon.first >> 16
    }

    #[inline(always)]
    pub fn bearing(&self) -> Angle {
        Angle((self.bearing.first >> 16) as u16)
    }
}

/// The angle between two rays in the middle of the picture. It is a whole number of 65,536ths of
/// a turn, so that a sky can have exactly one column for each ray.
fn bearing_per_ray(focal_rays: i32) -> i32 {
    const RADIAN: i32 = 10_430;
    (RADIAN / focal_rays) << 16
}
