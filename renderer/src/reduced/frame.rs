//! One picture, column by column.

use super::billboard::Projected;
use super::fan::Fan;
use super::kernel::{End, Kernel};
use super::plan::{Plan, Stop};
use super::{Billboard, Camera, Detail, Land, MAX_RAYS, Sky};

/// All that the columns of one picture share.
pub struct Frame<'a> {
    land: Land<'a>,
    sky: Sky<'a>,
    rows: usize,
    /// For rays that show no billboard, and for those that do.
    plans: [Plan<'a>; 2],
    /// A bit for each ray, set if it shows one.
    billboard_rays: [u32; MAX_RAYS / 32],
    stops: [Stop; Frame::MAX_BILLBOARDS],
    /// The nearest first.
    billboards: [Option<Projected<'a>>; Frame::MAX_BILLBOARDS],
    fan: Fan,
}

impl core::fmt::Debug for Frame<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("Frame")
            .field("rows", &self.rows)
            .field("steps", &self.steps())
            .finish_non_exhaustive()
    }
}

impl<'a> Frame<'a> {
    /// How many billboards one picture shows; those in view after so many are left out.
    pub const MAX_BILLBOARDS: usize = 6;

    /// Plans a picture.
    #[inline(always)]
    pub fn new(
        land: Land<'a>,
        sky: Sky<'a>,
        billboards: impl IntoIterator<Item = Billboard<'a>>,
        camera: &Camera,
        detail: &Detail,
    ) -> Self {
        // Filled in place, since a handheld is slow to move this much.
        let mut frame = Self {
            land,
            sky,
            rows: detail.rows(),
            plans: [Plan::EMPTY; 2],
            billboard_rays: [0; _],
            stops: [Stop::default(); _],
            billboards: [None; _],
            fan: Fan::new(
                land.levels_per_cell,
                Plan::start(detail, camera.odometer),
                camera,
                detail,
            ),
        };
        let shown = frame.place(billboards, camera, detail);
        frame.plans[0].lay_out(detail, land.ramps, camera.odometer, &mut []);
        frame.plans[1].lay_out(
            detail,
            land.ramps,
            camera.odometer,
            &mut frame.stops[..shown],
        );
        frame
    }

    /// Returns how many of them are in view.
    fn place(
        &mut self,
        billboards: impl IntoIterator<Item = Billboard<'a>>,
        camera: &Camera,
        detail: &Detail,
    ) -> usize {
        let forward = camera.heading.forward();
        let in_view = billboards
            .into_iter()
            .filter_map(|billboard| billboard.project(camera, forward, detail));
        let mut shown = 0;
        for billboard in in_view.take(Self::MAX_BILLBOARDS) {
            let mut slot = shown;
            while slot > 0 && self.stops[slot - 1].depth > billboard.depth {
                self.billboards[slot] = self.billboards[slot - 1];
                self.stops[slot] = self.stops[slot - 1];
                slot -= 1;
            }
            (self.billboards[slot], self.stops[slot].depth) = (Some(billboard), billboard.depth);
            shown += 1;
            for ray in billboard.rays[0]..billboard.rays[1] {
                self.billboard_rays[ray % MAX_RAYS / 32] |= 1 << (ray % 32);
            }
        }
        shown
    }

    /// Leaves so many rows at the bottom undrawn, for a panel to cover. One row always remains.
    pub fn cover_bottom(&mut self, rows: usize) {
        let rows = rows.min(self.rows - 1);
        self.rows -= rows;
        self.fan.raise(rows as i32);
    }

    /// How many samples a ray takes if nothing ends it early.
    pub fn steps(&self) -> usize {
        self.plans[0].steps()
    }

    /// Draws one column, top row first. `ray` counts from the left, and is below [`Detail::rays`].
    ///
    /// # Panics
    /// If the column is shorter than the picture.
    #[inline]
    pub fn draw_column<K: Kernel>(&mut self, ray: usize, column: &mut [u16]) {
        let column = &mut column[..self.rows];
        let start = self.fan.ray(ray);
        let has_billboard = self.billboard_rays[ray % MAX_RAYS / 32] >> (ray % 32) & 1 == 1;
        let legs = self.plans[usize::from(has_billboard)].legs();
        let end = K::march(&self.land, &start, legs, column);
        self.draw_sky::<K>(ray, &mut column[..end.rows_left]);
        if has_billboard {
            self.draw_billboards(ray, end, column);
        }
    }

    #[inline(never)]
    fn draw_billboards(&mut self, ray: usize, end: End, column: &mut [u16]) {
        let legs = &self.plans[1].legs()[..end.legs_begun];
        for (billboard, stop) in self.billboards.iter().zip(&self.stops).rev() {
            if let Some(billboard) = billboard.as_ref().filter(|billboard| billboard.covers(ray)) {
                let rows = legs
                    .get(stop.leg)
                    .map_or(end.rows_left, |leg| leg.rows_left.into());
                billboard.draw(ray, &mut column[..rows]);
            }
        }
    }

    #[inline(always)]
    fn draw_sky<K: Kernel>(&self, ray: usize, column: &mut [u16]) {
        let sky = &self.sky;
        let start = ((usize::from(self.fan.bearing(ray).0) * sky.columns) >> 16) * sky.rows;
        let first = sky.horizon as i32 - self.fan.horizon(ray);
        if first >= 0 && first as usize + column.len() <= sky.rows {
            K::copy(
                &sky.pixels[start + first as usize..][..column.len()],
                column,
            );
        } else {
            draw_past_the_sky(&sky.pixels[start..][..sky.rows], first, column);
        }
    }
}

/// For a column that shows more rows than the panorama has.
#[inline(never)]
fn draw_past_the_sky(sky: &[u16], first: i32, column: &mut [u16]) {
    for (row, pixel) in (first..).zip(column) {
        *pixel = sky[(row.max(0) as usize).min(sky.len() - 1)];
    }
}
