//! The march for parallel rays. Without roll, each column is a vertical plane, and is filled from its foot as the
//! ground under it is walked.

use glam::{DVec2, DVec3};

use crate::scene::probe::Probe;
use crate::view::View;

/// No column takes more steps.
const MOST_STEPS: f64 = 30_000.0;

/// A picture of parallel rays, on the plane of the view.
#[derive(Clone, Copy)]
pub(crate) struct Parallel<'a> {
    pub view: &'a View<'a>,
    /// In world units.
    pub pixel: f64,
    /// Cells are flat on top.
    pub is_classic: bool,
}

/// How far a ray goes from its start to the ground.
#[derive(Clone, Copy)]
pub(crate) enum Hit {
    Sky,
    Ground(f32),
    /// It starts in the ground, or meets the side of the map.
    Earth(f32),
}

impl Parallel<'_> {
    /// From the eye to where a pixel's ray starts.
    pub fn origin(&self, column: usize, row: usize) -> DVec3 {
        let projection = &self.view.projection;
        let aside = (DVec2::new(column as f64, row as f64) + 0.5 - projection.centre) * self.pixel;
        projection.right * aside.x + projection.down * aside.y
    }

    /// The middle of the cell that a position lies in, if cells are flat.
    #[inline]
    pub fn snapped(&self, position: DVec2) -> DVec2 {
        let cell = self.view.scene.heightmap().cell_size().as_dvec2();
        if self.is_classic && self.pixel < cell.x {
            ((position / cell).floor() + 0.5) * cell
        } else {
            position
        }
    }

    /// Fills a column, whose rows run from the top.
    pub fn march(&self, column: usize, probe: &mut Probe, hits: &mut [Hit]) {
        let (view, projection, pixel) = (self.view, &self.view.projection, self.pixel);
        let ahead = -projection.right.truncate().perp();
        // In the column's plane: along the ground, and up.
        let [forward, down] = [projection.forward, projection.down]
            .map(|axis| DVec2::new(axis.truncate().dot(ahead), axis.z));
        let start = view.eye.truncate()
            + projection.right.truncate() * ((column as f64 + 0.5 - projection.centre.x) * pixel);
        let ([lowest, highest], (level, cell)) = (probe.range(), probe.level_for(pixel));
        let water = view.flood().map_or(f64::MIN, f64::from);
        let [lowest, highest] = [lowest, highest].map(|altitude| altitude.max(water) - view.eye.z);

        // Where the outer rays come down to the highest and the lowest land.
        let [top, bottom] = [0, hits.len() - 1]
            .map(|row| down * ((row as f64 + 0.5 - projection.centre.y) * pixel));
        let landing = |origin: DVec2, altitude: f64| {
            origin.x + ((altitude - origin.y) / forward.y.min(-1e-12)).max(0.0) * forward.x
        };
        let first = if forward.y < 0.0 {
            landing(bottom, highest)
        } else {
            top.x.min(bottom.x)
        };
        let last = landing(top, lowest)
            .max(bottom.x)
            .min(top.x.max(bottom.x) + view.far);
        // Looking straight down, the steps fall on the rows.
        let fine = if forward.x < 1e-6 {
            pixel
        } else {
            pixel.min(cell / 2.0).max(pixel / 2.0)
        };
        let step = fine.max((last - first) / MOST_STEPS);

        hits.fill(Hit::Sky);
        let (mut open, mut before) = (hits.len(), None::<DVec2>);
        let row_of = |point: DVec2| point.dot(down) / pixel + projection.centre.y - 0.5;
        let mut span = |from: DVec2, to: DVec2, hit: fn(f32) -> Hit| {
            let (rows, depths) = (
                [from, to].map(row_of),
                [from, to].map(|point| point.dot(forward)),
            );
            while open > 0 && rows[1] <= (open - 1) as f64 + 1e-4 {
                open -= 1;
                let depth = depths[0]
                    + (depths[1] - depths[0])
                        * ((rows[0] - open as f64) / (rows[0] - rows[1]).max(1e-12))
                            .clamp(0.0, 1.0);
                hits[open] = if depth < 0.0 {
                    Hit::Earth(0.0)
                } else {
                    hit(depth as f32)
                };
            }
            open
        };
        for along in (-1..)
            .map(|number| first + f64::from(number) * step)
            .take_while(|&along| along < last + 2.0 * step)
        {
            let Some(ground) = probe.altitude(level, self.snapped(start + ahead * along)) else {
                before = None;
                continue;
            };
            let here = DVec2::new(along, f64::from(ground).max(water) - view.eye.z);
            let left = match before.replace(here) {
                // What lies behind the picture hides nothing.
                Some(_) if here.dot(forward) < 0.0 && forward.y > -0.7 => continue,
                Some(before) => span(before, here, Hit::Ground),
                None if along > first => {
                    let foot = DVec2::new(along, probe.range()[0] - view.eye.z);
                    span(foot, foot + down * 2e-4 * pixel, |_| Hit::Sky);
                    span(
                        foot,
                        here,
                        if forward.x < 1e-6 {
                            Hit::Ground
                        } else {
                            Hit::Earth
                        },
                    )
                }
                None => continue,
            };
            if left == 0 {
                break;
            }
        }
    }
}
