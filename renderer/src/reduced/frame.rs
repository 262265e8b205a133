//! One picture, column by column.

use super::billboard::Projected;
use super::kernel::{Kernel, Ray};
use super::plan::Plan;
use super::{Billboard, Camera, Detail, Fixed, Land, Sky};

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

    fn at(self, ray: usize) -> i32 {
        self.first
            .wrapping_add(self.per_ray.wrapping_mul(ray as i32))
    }
}

/// All that the columns of one picture share.
pub struct Frame<'a> {
    land: Land<'a>,
    sky: Sky<'a>,
    rows: usize,
    plan: Plan<'a>,
    /// The nearest first.
    billboards: [Option<Projected<'a>>; Frame::MAX_BILLBOARDS],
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

impl<'a> Frame<'a> {
    /// How many billboards one picture shows; those in view after so many are left out.
    pub const MAX_BILLBOARDS: usize = 6;

    /// Plans a picture.
    pub fn new(
        land: Land<'a>,
        sky: Sky<'a>,
        billboards: impl IntoIterator<Item = Billboard<'a>>,
        camera: &Camera,
        detail: &Detail,
    ) -> Self {
        let forward = camera.heading.forward();
        let mut visible = [None::<Projected>; Frame::MAX_BILLBOARDS];
        let in_view = billboards
            .into_iter()
            .filter_map(|billboard| billboard.project(camera, forward, detail));
        for (mut slot, billboard) in (0..visible.len()).zip(in_view) {
            while slot > 0 && visible[slot - 1].is_some_and(|other| other.depth > billboard.depth) {
                visible[slot] = visible[slot - 1];
                slot -= 1;
            }
            visible[slot] = Some(billboard);
        }
        let stops = visible.iter_mut().flatten();
        let stops = stops.map(|billboard| (billboard.depth, &mut billboard.leg));
        let plan = Plan::new(detail, land.ramps, camera.odometer, stops);

        let [focal_rays, focal_rows] = detail.focal().map(i32::from);
        let (start, step) = (Fixed::from_bits(plan.start), i32::from(detail.first_step));
        let sweep =
            |center: Fixed, per_ray: Fixed| Sweep::new(center.to_bits(), per_ray.to_bits(), detail);
        // Times 256, which puts the cell in the top byte.
        let ahead = forward.map(|part| part * 256);
        let across = [-ahead[1] / focal_rays, ahead[0] / focal_rays];
        let eye = [camera.x * 256, camera.y * 256];

        let middle = Fixed::from_int(detail.rows.into()) >> 1;
        let horizon = middle + camera.pitch * focal_rows;
        let tilt = -camera.bank * focal_rows / focal_rays;
        // Levels for each cell ahead: between two rows, and along the ray through the lowest row.
        let bend = land.levels_per_cell / focal_rows;
        let slope = bend * (horizon - middle * 2 + Fixed::ratio(1, 2));
        let height = camera.altitude * land.levels_per_cell + slope * start;
        Self {
            land,
            sky,
            rows: detail.rows(),
            plan,
            billboards: visible,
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

    /// How many samples a ray takes if nothing ends it early.
    pub fn steps(&self) -> usize {
        self.plan.steps()
    }

    /// Draws one column, top row first.
    ///
    /// # Panics
    /// If the column is shorter than the picture.
    #[inline]
    pub fn draw_column<K: Kernel>(&mut self, ray: usize, column: &mut [u16]) {
        let column = &mut column[..self.rows];
        let start = Ray {
            position: self.position.map(|part| part.at(ray) as u32),
            stride: self.stride.map(|part| part.at(ray)),
            height: self.height.at(ray),
            slope: self.slope.at(ray),
            rise: self.rise,
            bend: self.bend,
        };
        let end = K::march(&self.land, &start, self.plan.legs(), column);
        self.draw_sky::<K>(ray, &mut column[..end.rows_left]);
        for billboard in self.billboards.iter().rev().flatten() {
            if billboard.covers(ray) {
                let begun = self.plan.legs()[..end.legs_begun].get(billboard.leg);
                let rows = begun.map_or(end.rows_left, |leg| leg.rows_left.into());
                billboard.draw(ray, &mut column[..rows]);
            }
        }
    }

    #[inline]
    fn draw_sky<K: Kernel>(&self, ray: usize, mut column: &mut [u16]) {
        let Sky {
            pixels,
            columns,
            rows,
            horizon,
        } = self.sky;
        let bearing = (self.bearing.at(ray) as u32 >> 16) as usize;
        let mut sky = &pixels[((bearing * columns) >> 16) * rows..][..rows];
        let first = horizon as i32 - (self.horizon.at(ray) >> 16);
        if let Ok(first) = usize::try_from(first) {
            sky = &sky[first.min(rows - 1)..];
        } else {
            let zenith;
            (zenith, column) = column.split_at_mut(column.len().min(-first as usize));
            zenith.fill(sky[0]);
        }
        let (shown, below) = column.split_at_mut(column.len().min(sky.len()));
        K::copy(&sky[..shown.len()], shown);
        if !below.is_empty() {
            below.fill(sky[sky.len() - 1]);
        }
    }
}

/// The angle between two rays in the middle of the picture. It is a whole number of 65,536ths of
/// a turn, so that a sky can have exactly one column for each ray.
fn bearing_per_ray(focal_rays: i32) -> i32 {
    const RADIAN: i32 = 10_430;
    (RADIAN / focal_rays) << 16
}
