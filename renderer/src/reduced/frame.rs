//! One picture, column by column.

use super::billboard::Projected;
use super::fan::Fan;
use super::kernel::{End, Kernel, Leg};
use super::plan::{Plan, Stop};
use super::{Billboard, Camera, Detail, Fixed, Land, MAX_RAYS, Sky};

/// All that the columns of one picture share.
pub struct Frame<'a> {
    land: Land<'a>,
    sky: Sky<'a>,
    rows: usize,
    detail: Detail,
    odometer: Fixed,
    /// For rays that show no billboard, and for those that do. Each is laid out when a ray first needs
    /// it, and so in place: a handheld is slow to move this much.
    plans: [Plan<'a>; 2],
    /// A bit for each ray, set if it shows one.
    billboard_rays: [u32; MAX_RAYS / 32],
    stops: [Stop; Frame::MAX_BILLBOARDS],
    shown: usize,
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
        let (mut stops, mut projected, mut billboard_rays) =
            ([Stop::default(); _], [None; _], [0; _]);
        let shown = Self::place(
            billboards,
            camera,
            detail,
            &mut stops,
            &mut projected,
            &mut billboard_rays,
        );
        Self {
            land,
            sky,
            rows: detail.rows(),
            detail: *detail,
            odometer: camera.odometer,
            plans: const { [Plan::EMPTY; 2] },
            billboard_rays,
            stops,
            shown,
            billboards: projected,
            fan: Fan::new(
                land.levels_per_cell,
                Plan::start(detail, camera.odometer),
                camera,
                detail,
            ),
        }
    }

    /// Returns how many of them are in view.
    fn place(
        billboards: impl IntoIterator<Item = Billboard<'a>>,
        camera: &Camera,
        detail: &Detail,
        stops: &mut [Stop; Frame::MAX_BILLBOARDS],
        projected: &mut [Option<Projected<'a>>; Frame::MAX_BILLBOARDS],
        rays: &mut [u32; MAX_RAYS / 32],
    ) -> usize {
        let forward = camera.heading.forward();
        let in_view = billboards
            .into_iter()
            .filter_map(|billboard| billboard.project(camera, forward, detail));
        let mut shown = 0;
        for billboard in in_view.take(Self::MAX_BILLBOARDS) {
            let mut slot = shown;
            while slot > 0 && stops[slot - 1].depth > billboard.depth {
                projected[slot] = projected[slot - 1];
                stops[slot] = stops[slot - 1];
                slot -= 1;
            }
            (projected[slot], stops[slot].depth) = (Some(billboard), billboard.depth);
            shown += 1;
            for ray in billboard.rays[0]..billboard.rays[1] {
                rays[ray % MAX_RAYS / 32] |= 1 << (ray % 32);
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
        let mut plan = Plan::EMPTY;
        plan.lay_out(&self.detail, self.land.ramps, self.odometer, &mut []);
        plan.steps()
    }

    /// Draws one column, top row first. `ray` counts from the left, and is below [`Detail::rays`].
    ///
    /// # Panics
    /// If the column is shorter than the picture.
    #[inline]
    pub fn draw_column<K: Kernel>(&mut self, ray: usize, column: &mut [u16]) {
        let has_billboard = self.has_billboard(ray);
        self.lay_out(has_billboard);
        let (column, legs) = (
            &mut column[..self.rows],
            self.plans[usize::from(has_billboard)].legs(),
        );
        let end = draw::<K>(&self.land, &self.sky, &self.fan.skipping(ray), legs, column);
        if has_billboard {
            self.draw_billboards(ray, end, column);
        }
    }

    /// Draws a column for each ray from the first on, with less work than one at a time.
    ///
    /// # Panics
    /// If the columns are shorter than the picture.
    #[inline(always)]
    pub fn draw_columns<K: Kernel, const LENGTH: usize>(&mut self, columns: &mut [[u16; LENGTH]]) {
        let (land, sky, rows, mut fan) = (self.land, self.sky, self.rows, self.fan);
        assert!(0 < rows && rows <= LENGTH);
        self.lay_out(false);
        if self.shown > 0 {
            self.lay_out(true);
        }
        for (ray, column) in columns.iter_mut().enumerate() {
            let (column, has_billboard) = (&mut column[..rows], self.has_billboard(ray));
            let end = draw::<K>(
                &land,
                &sky,
                &fan,
                self.plans[usize::from(has_billboard)].legs(),
                column,
            );
            if has_billboard {
                self.draw_billboards(ray, end, column);
            }
            fan = fan.skipping(1);
        }
    }

    #[inline(always)]
    fn has_billboard(&self, ray: usize) -> bool {
        self.billboard_rays[ray % MAX_RAYS / 32] >> (ray % 32) & 1 == 1
    }

    #[inline(always)]
    fn lay_out(&mut self, has_billboard: bool) {
        let plan = &mut self.plans[usize::from(has_billboard)];
        if plan.is_empty() {
            let stops = self.stops.get_mut(..self.shown).filter(|_| has_billboard);
            plan.lay_out(
                &self.detail,
                self.land.ramps,
                self.odometer,
                stops.unwrap_or_default(),
            );
        }
    }

    #[inline(never)]
    fn draw_billboards(&mut self, ray: usize, end: End, column: &mut [u16]) {
        let legs = &self.plans[1].legs()[..end.legs_begun];
        for (billboard, stop) in self
            .billboards
            .iter()
            .zip(&self.stops)
            .take(self.shown)
            .rev()
        {
            if let Some(billboard) = billboard.as_ref().filter(|billboard| billboard.covers(ray)) {
                let rows = legs
                    .get(stop.leg)
                    .map_or(end.rows_left, |leg| leg.rows_left.into());
                billboard.draw(ray, &mut column[..rows]);
            }
        }
    }
}

/// The land and the sky of a fan's first ray.
#[inline(always)]
fn draw<K: Kernel>(land: &Land, sky: &Sky, fan: &Fan, legs: &mut [Leg], column: &mut [u16]) -> End {
    let end = K::march(land, &fan.ray(), legs, column);
    let column = &mut column[..end.rows_left];
    let start = ((usize::from(fan.bearing().0) * sky.columns) >> 16) * sky.rows;
    let first = sky.horizon as i32 - fan.horizon();
    if first >= 0 && first as usize + column.len() <= sky.rows {
        K::copy(
            &sky.pixels[start + first as usize..][..column.len()],
            column,
        );
    } else {
        draw_past_the_sky(&sky.pixels[start..][..sky.rows], first, column);
    }
    end
}

/// For a column that shows more rows than the panorama has.
#[inline(never)]
fn draw_past_the_sky(sky: &[u16], first: i32, column: &mut [u16]) {
    for (row, pixel) in (first..).zip(column) {
        *pixel = sky[(row.max(0) as usize).min(sky.len() - 1)];
    }
}
