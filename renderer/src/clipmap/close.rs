//! Keeping windows of [`Crags`] on the view, for the march to read before the data's own levels.

use glam::{I64Vec2, UVec2};
use rayon::prelude::*;

use super::fill::{copy_blocks, slot_of};
use super::{level, sector::Sector};
use crate::scene::crags::Crags;
use crate::scene::stream::{CloseContents, CloseWindows, SIDE, Window};
use crate::view::View;

/// Of a window, in cells; and how many of those its reach must leave spare.
const SIDES: [usize; 3] = [512, 768, 1280];
const SPARE: f64 = 104.0;
/// Samples are this share of a cell apart, and a window's span of them moves by so many.
const STEP: f64 = 1.0 / 32.0;
const SPAN_MOVES_BY: f64 = 8192.0;
/// A change reaches so many of the data's cells.
const CHANGE_REACH: f64 = 8.0;

impl CloseWindows {
    /// Gets ready for a view whose finest pass has this [`View::detail_bias`].
    pub fn update(&mut self, view: &View, crags: Crags, detail_bias: f32) {
        let cells_ahead = view.close_cells(detail_bias);
        let side = (SIDES.into_iter())
            .find(|&side| side as f64 >= 2.0 * (cells_ahead + SPARE))
            .unwrap_or(SIDES[2]);
        let summit = (view.windows)
            .map_or(*view.scene.heightmap().altitude_range().end(), |windows| {
                windows.summit
            });
        let (sector, revision) = (Sector::new(view, 3.0), &view.scene.revision);
        let source = (
            revision.number,
            view.access.map(|access| access.setting.origin),
        );
        self.levels.resize_with(crags.levels, || level(1, 1.0));
        self.contents
            .resize_with(crags.levels, CloseContents::default);
        self.windows.clear();
        self.windows.resize(crags.levels, Window::default());

        // The least distance over the ground to each block of the last level, and its highest altitude.
        let mut blocks = vec![(0.0, summit)];
        for number in (0..crags.levels).rev() {
            let (halvings, contents) = (crags.levels - number, &mut self.contents[number]);
            let cell_size = crags.cell_size(halvings);
            let cell = cell_size.min_element();
            let needs = blocks.iter().filter_map(|&(nearest, highest)| {
                let above = (view.eye.z - f64::from(highest) - cell).max(0.0);
                Some(((cells_ahead * cell).powi(2) - above * above).sqrt())
                    .filter(|&reach| reach > nearest)
            });
            let reach = needs.fold(0.0, f64::max);
            if reach == 0.0 {
                break;
            }
            let scale = (cell * STEP) as f32;
            let first =
                (view.eye.z / f64::from(scale) / SPAN_MOVES_BY).round() * SPAN_MOVES_BY - 32_768.0;
            let (offset, own) = (first * f64::from(scale), &mut self.levels[number]);
            if own.planes[0].grid.width() != side {
                (*own, contents.source) = (level(side, cell), None);
            }
            own.cell_size = cell_size;
            if contents.source.replace((source, offset)) != Some((source, offset)) {
                contents.slots = vec![None; (side / SIDE).pow(2)];
            } else {
                let (ground, half) = (&view.scene.ground, cell_size * SIDE as f64 / 2.0);
                for [from, to] in revision.changes[contents.changes_seen..]
                    .iter()
                    .map(|change| change.map(|corner| corner * ground.extent()))
                {
                    let reach = (to - from) / 2.0 + half + crags.cell_size(0) * CHANGE_REACH;
                    let is_touched = |held: &mut (I64Vec2, f32)| {
                        ground
                            .way((2.0 * held.0.as_dvec2() + 1.0) * half, from.midpoint(to))
                            .abs()
                            .cmple(reach)
                            .all()
                    };
                    contents
                        .slots
                        .iter_mut()
                        .for_each(|slot| _ = slot.take_if(is_touched));
                }
            }
            contents.changes_seen = revision.changes.len();

            let (places, slots) = (sector.blocks(cell_size, reach), &mut contents.slots);
            let is_missing =
                |place: &I64Vec2| slots[slot_of(*place, slots)].is_none_or(|held| held.0 != *place);
            let missing: Vec<_> = places
                .iter()
                .map(|place| place.0)
                .filter(is_missing)
                .collect();
            let make = |place: I64Vec2| {
                let cells = crags.cells(halvings, place * SIDE as i64, UVec2::splat(SIDE as u32));
                // Rounded before the span is taken off, so that a sample does not depend on that.
                let sample = |&altitude: &f32| {
                    ((f64::from(altitude) / f64::from(scale) + 0.5 + 1e9) as i64
                        - (first + 1e9) as i64)
                        .clamp(0, 65_535) as u16
                };
                cells.is_exact.then(|| {
                    (
                        place,
                        cells.altitudes.iter().map(sample).collect::<Vec<_>>(),
                    )
                })
            };
            let count = missing.len();
            let made: Vec<_> = missing.into_par_iter().filter_map(make).collect();
            for (place, samples) in &made {
                let (slot, highest) = (
                    slot_of(*place, slots),
                    samples.iter().fold(0, |most, &sample| sample.max(most)),
                );
                slots[slot] = Some((
                    *place,
                    ((first + f64::from(highest)) * f64::from(scale)) as f32,
                ));
            }
            copy_blocks(&mut own.planes, &made);
            if made.len() < count {
                break;
            }
            self.windows[number] = Window {
                reach,
                scale,
                offset,
            };
            blocks = (places.iter())
                .filter_map(|&(place, nearest)| Some((nearest, slots[slot_of(place, slots)]?.1)))
                .collect();
        }
    }
}
