//! Keeping a stream's windows on the view. Before a frame, the blocks that it can see are copied in, unless they
//! are there already.

mod close;
mod fill;
mod sector;

use glam::{DVec2, I64Vec2, UVec2};
use skyridge_terrain::Edges;

use crate::Style;
use crate::march::SMALLEST_CELL;
use crate::scene::heights::{Level, Plane};
use crate::scene::region::Grid;
use crate::scene::stream::{Access, Contents, SIDE, Setting, Window, Windows};
use crate::view::View;
pub(crate) use sector::Sector;

/// Of a window, in cells. A longer lens than the largest has room for gets coarser land.
const SIDES: [usize; 4] = [512, 1024, 1536, 2560];
/// Samples are at most this share of a cell apart, and a window's span of them moves by so many.
const FINEST_STEP: f64 = 1.0 / 16.0;
const SPAN_MOVES_BY: f64 = 4096.0;
/// No sea or dry land lies lower, in metres.
const LOWEST_SURFACE: f64 = -450.0;
/// Water mirrors land up to this high, in metres.
const HIGHEST_MIRRORED: f64 = 3000.0;

fn grid(side: usize) -> Grid {
    Grid {
        size: UVec2::splat(side as u32),
        edges: Edges::Wrap,
    }
}

fn level(side: usize, cell_size: f64) -> Level {
    Level {
        cell_size: DVec2::splat(cell_size),
        planes: [(); 2].map(|()| Plane::new(grid(side))),
    }
}

/// How far off the lowest that there can be may still show.
fn farthest(view: &View, access: &Access, sector: &Sector, has_mirror: bool) -> f64 {
    let (low, high) = access.stream.heights.altitude_range().into_inner();
    let low = f64::from(low).max(if access.setting.has_sea {
        LOWEST_SURFACE * f64::from(high / 22_000.0).max(1.0)
    } else {
        f64::MIN
    });
    let (above, curvature) = ((view.eye.z - low).max(0.0), f64::from(view.curvature));
    let over_the_horizon =
        (above / curvature).sqrt() + ((f64::from(high) - low).max(0.0) / curvature).sqrt();
    let (fall, sinking) = (
        above + if has_mirror { HIGHEST_MIRRORED } else { 0.0 },
        (-sector.top_slope).max(0.0),
    );
    let landed = 2.0 * fall / (sinking + (sinking * sinking - 4.0 * curvature * fall).sqrt());
    view.far
        .min(over_the_horizon)
        .min(landed)
        .max(access.stream.cell_size)
}

impl Windows {
    /// Gets ready for a view, from the coarsest level to the finest that is near enough to the eye.
    pub fn update(&mut self, view: &View, access: &Access, style: Style) {
        let (projection, stream) = (&view.projection, access.stream);
        let shorter = projection.width.min(projection.height) as f64;
        // The mirror is traced some way beyond the picture.
        let has_mirror = view.water.is_some() && style == Style::Smooth;
        let sector = Sector::new(
            view,
            if has_mirror {
                20.0 * (shorter / 240.0).max(1.0)
            } else {
                3.0
            },
        );
        self.far = farthest(view, access, &sector, has_mirror);
        let cells_ahead = projection.focal.max(8.0) / SMALLEST_CELL;
        let side = SIDES
            .into_iter()
            .find(|&side| side as f64 >= 1.4 * cells_ahead + 300.0)
            .unwrap_or(SIDES[3]);
        let room = (side / SIDE - 2) as i64;

        // Eight lines go on to coarser levels as they drift apart, however little a small picture needs those.
        let pitch = projection.forward.z.abs();
        let together = (0.3
            * (projection.focal * (1.0 - pitch * pitch).sqrt() + shorter / 2.0 * pitch))
            .clamp(2.0, cells_ahead);
        let top = stream
            .level_for(view.coarsest_cell())
            .min(stream.level_for(self.far / together)) as usize;
        let count = 1 + stream.level_for(self.far / together) as usize;
        self.resize(count.max(self.levels.len()));
        (self.summit, self.lowest_bed) = (f32::MIN, f32::MAX);
        self.lakes.clear();

        let mut reach = self.far;
        for number in (0..=top).rev() {
            let cell_size = stream.cell_size_at(number as i32);
            let mut places =
                sector.blocks(DVec2::splat(cell_size), reach.min(side as f64 * cell_size));
            let span = |places: &[(I64Vec2, f64)]| {
                let (low, high) = places
                    .iter()
                    .fold((I64Vec2::MAX, I64Vec2::MIN), |(low, high), place| {
                        (low.min(place.0), high.max(place.0))
                    });
                high.saturating_sub(low).max_element()
            };
            reach = reach.min(side as f64 * cell_size);
            while span(&places) > room && number < top {
                reach *= 0.9;
                places = sector.blocks(DVec2::splat(cell_size), reach);
            }
            self.place(
                number,
                view,
                access,
                if number == top {
                    side.max(SIDES[1])
                } else {
                    side
                },
                reach,
            );
            if number == top {
                self.in_view = places.iter().map(|place| place.0).collect();
            }
            if reach == 0.0 {
                continue;
            }
            let highest = self.fill(number, view, access, &places, style);

            // The next finer level reaches as far as any of this one's land is near enough for it.
            let range = cells_ahead * cell_size / 2.0;
            let needs = places
                .iter()
                .zip(highest)
                .filter_map(|(&(_, nearest), highest)| {
                    let above = (view.eye.z - f64::from(highest) - cell_size).max(0.0);
                    Some((range * range - above * above).sqrt())
                        .filter(|&level_end| level_end > nearest)
                });
            reach = needs.fold(0.0, f64::max).min(reach);
        }
        for number in top + 1..self.levels.len() {
            self.place(
                number,
                view,
                access,
                SIDES[0],
                if number < count { self.far } else { 0.0 },
            );
            if number < count {
                self.fill_from(top, number, sector.eye, style);
            }
        }
    }

    fn resize(&mut self, count: usize) {
        self.levels.resize_with(count, || level(1, 1.0));
        self.windows.resize_with(count, Window::default);
        self.contents.resize_with(count, Contents::default);
    }

    /// Sets a window's size and its span of altitudes, and empties it if either has changed.
    fn place(&mut self, number: usize, view: &View, access: &Access, side: usize, reach: f64) {
        let cell_size = access.stream.cell_size_at(number as i32);
        let (low, high) = access.stream.heights.altitude_range().into_inner();
        let scale = (f64::from(high - low) / 65_000.0)
            .min(cell_size * FINEST_STEP)
            .max(1e-4) as f32;
        let [low, high, eye] =
            [low.into(), high.into(), view.eye.z].map(|altitude: f64| altitude / f64::from(scale));
        let first = ((eye / SPAN_MOVES_BY).round() * SPAN_MOVES_BY - 32_768.0)
            .min((high - 65_000.0).floor())
            .max(low.floor());
        let offset = first * f64::from(scale);
        self.windows[number] = Window {
            reach,
            scale,
            offset,
        };

        // One that is not in use keeps its memory only while the next is in use.
        let is_kept = reach > 0.0
            || self
                .windows
                .get(number + 1)
                .is_some_and(|next| next.reach > 0.0);
        let (contents, own_side) = (
            &mut self.contents[number],
            self.levels[number].planes[0].grid.width(),
        );
        let side = if reach > 0.0 {
            side
        } else if is_kept {
            own_side
        } else {
            1
        };
        if side != own_side {
            (self.levels[number], *contents) = (level(side, cell_size), Contents::default());
        }
        self.levels[number].cell_size = DVec2::splat(cell_size);
        let setting = Some((
            Setting {
                sun: [0; 2],
                ..access.setting
            },
            view.scene.stream_number(),
            offset,
        ));
        if std::mem::replace(&mut contents.setting, setting) != setting {
            contents.slots = [(); 2].map(|()| vec![None; (side / SIDE).pow(2)]);
        }
    }
}
