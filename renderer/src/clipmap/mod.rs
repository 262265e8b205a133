//! Keeping a stream's windows on the view. Before a frame, the blocks that it can see are copied in, unless they
//! are there already.

mod sector;

use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2};
use rayon::prelude::*;
use skyridge_terrain::Edges;

use crate::Style;
use crate::march::SMALLEST_CELL;
use crate::scene::heights::{Level, Plane};
use crate::scene::region::{Grid, Region};
use crate::scene::stream::{
    Access, Block, Channel, Contents, Kind, SIDE, Setting, Window, Windows,
};
use crate::scene::texels::TexelLevel;
use crate::view::View;
use sector::Sector;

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

fn region(place: I64Vec2) -> Region {
    Region {
        start: place * SIDE as i64,
        end: (place + 1) * SIDE as i64,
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

        let mut reach = self.far;
        for number in (0..=top).rev() {
            let cell_size = stream.cell_size_at(number as i32);
            let mut places = sector.blocks(cell_size, reach.min(side as f64 * cell_size));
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
                places = sector.blocks(cell_size, reach);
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
            let blocks: Vec<_> = places
                .par_iter()
                .with_max_len(2)
                .map(|place| access.block(Kind::Surface, number as i32, place.0))
                .collect();
            let highest = self.fill(number, access, &places, &blocks, style);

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

    /// Copies in the blocks that are not there, and tells the highest altitude of each.
    fn fill(
        &mut self,
        number: usize,
        access: &Access,
        places: &[(I64Vec2, f64)],
        blocks: &[Option<Block>],
        style: Style,
    ) -> Vec<f32> {
        let (Window { scale, offset, .. }, level) = (self.windows[number], number as i32);
        let (Contents { slots, colors, .. }, [columns, rows]) =
            (&mut self.contents[number], &mut self.levels[number].planes);
        let across = (rows.grid.width() / SIDE) as i64;
        let mut fresh =
            |channel: Channel, place: I64Vec2, block: Option<&Block>| -> Option<Arc<[u32]>> {
                let slot = place.rem_euclid(I64Vec2::splat(across));
                let slot = &mut slots[usize::from(channel == Channel::Colors)]
                    [(slot.y * across + slot.x) as usize];
                let up = block.map_or_else(
                    || {
                        access
                            .ancestor(channel, level, place)
                            .map_or(i32::MAX, |found| found.1)
                    },
                    |_| 0,
                );
                let is_there = slot.is_some_and(|(held, held_up)| held == place && held_up <= up);
                (!is_there).then(|| {
                    *slot = Some((place, up));
                    block.map_or_else(
                        || access.stand_in(channel, level, place).0,
                        |block| block.channels[0].clone(),
                    )
                })
            };
        let arrivals = places
            .iter()
            .zip(blocks)
            .filter_map(|(&(place, _), block)| {
                Some((place, fresh(Channel::Surface, place, block.as_ref())?))
            });
        let quantised = |(place, heights): (I64Vec2, Arc<[u32]>)| -> (I64Vec2, Vec<u16>) {
            let (gain, shift) = (scale.recip(), (0.5 - offset / f64::from(scale)) as f32);
            (
                place,
                heights
                    .iter()
                    .map(|&bits| (f32::from_bits(bits) * gain + shift) as u16)
                    .collect(),
            )
        };
        let arrivals: Vec<_> = arrivals
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(quantised)
            .collect();
        let copy = |plane: &mut Plane, is_transposed: bool| {
            for (place, samples) in &arrivals {
                match is_transposed {
                    true => plane.refresh(region(*place).transposed(), |row, column| {
                        samples[column % SIDE * SIDE + row % SIDE]
                    }),
                    false => plane.refresh(region(*place), |row, column| {
                        samples[row % SIDE * SIDE + column % SIDE]
                    }),
                }
            }
        };
        let size = rows.grid;
        rayon::join(|| copy(columns, true), || copy(rows, false));

        if style == Style::Classic {
            let colors = colors.get_or_insert_with(|| TexelLevel::new(size));
            let blocks: Vec<_> = places
                .par_iter()
                .with_max_len(2)
                .map(|place| access.block(Kind::Colors, level, place.0))
                .collect();
            for (&(place, _), block) in places.iter().zip(blocks) {
                if let Some(texels) = fresh(Channel::Colors, place, block.as_ref()) {
                    colors.refresh(region(place), |row, column| {
                        texels[row % SIDE * SIDE + column % SIDE] | 0xFF << 24
                    });
                }
            }
        }
        // What is missing may be as high as anything, but until it has come, finer land is not asked for.
        let highest = blocks
            .iter()
            .map(|block| block.as_ref().map_or(f32::MIN, |block| block.highest));
        for block in blocks {
            let unknown = *access.stream.heights.altitude_range().end();
            self.summit = self
                .summit
                .max(block.as_ref().map_or(unknown, |block| block.highest));
            self.lowest_bed = self
                .lowest_bed
                .min(block.as_ref().map_or(0.0, |block| block.lowest_bed));
        }
        highest.collect()
    }

    /// Fills a level that is coarser than any blocks with samples of the coarsest that are.
    fn fill_from(&mut self, top: usize, number: usize, eye: DVec2, style: Style) {
        let [fine, coarse] = self
            .levels
            .get_disjoint_mut([top, number])
            .expect("two levels");
        let [held, own] = self
            .contents
            .get_disjoint_mut([top, number])
            .expect("two levels");
        let (cell_size, window) = (coarse.cell_size.x, self.windows[top]);
        self.windows[number] = Window {
            reach: self.far,
            ..window
        };
        own.setting = None;
        let cells = (self.far / cell_size).min(200.0) as i64 + 24;
        let middle = (eye / cell_size).floor().as_i64vec2();
        let (area, own_grid, fine) = (
            Region {
                start: middle - cells,
                end: middle + cells + 1,
            },
            coarse.planes[1].grid,
            &fine.planes[1],
        );
        // What other frames have left beside the view must not count.
        let source = |row: usize, column: usize| {
            let cell = area.start
                + (I64Vec2::new(column as i64, row as i64) - area.start)
                    .rem_euclid(own_grid.size.as_i64vec2());
            let cell = (cell << (number - top) as u32) + (1 << (number - top - 1));
            self.in_view
                .contains(&(cell >> SIDE.ilog2()))
                .then_some(cell)
        };
        let sample = |row: usize, column: usize| {
            source(row, column).map_or(0, |cell| {
                fine.samples
                    .at(fine.grid.row(cell.y), fine.grid.column(cell.x))
            })
        };
        coarse.planes[1].refresh(area, sample);
        coarse.planes[0].refresh(area.transposed(), |row, column| sample(column, row));
        if let (Style::Classic, Some(colors)) = (style, &held.colors) {
            let texel = |row: usize, column: usize| {
                source(row, column).map_or(0xFF80_8080, |cell| colors.at(cell.x, cell.y))
            };
            own.colors
                .get_or_insert_with(|| TexelLevel::new(own_grid))
                .refresh(area, texel);
        }
    }
}
