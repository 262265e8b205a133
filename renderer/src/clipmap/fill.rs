//! Copying blocks into a window.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use rayon::prelude::*;

use crate::Style;
use crate::scene::stream::{Access, Channel, Contents, SIDE, Slot, Window, Windows};
use crate::scene::{heights::Plane, region::Region, texels::TexelLevel};
use crate::{surface::CellShader, view::View};

fn region(place: I64Vec2) -> Region {
    Region {
        start: place * SIDE as i64,
        end: (place + 1) * SIDE as i64,
    }
}

pub(super) fn slot_of<T>(place: I64Vec2, slots: &[T]) -> usize {
    let across = slots.len().isqrt() as i64;
    (place.y.rem_euclid(across) * across + place.x.rem_euclid(across)) as usize
}

/// Writes blocks of samples into a window.
pub(super) fn copy_blocks([columns, rows]: &mut [Plane; 2], blocks: &[(I64Vec2, Vec<u16>)]) {
    let copy = |plane: &mut Plane, is_transposed: bool| {
        for (place, samples) in blocks {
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
    if !blocks.is_empty() {
        rayon::join(|| copy(columns, true), || copy(rows, false));
    }
}

/// The blocks that are better than what their slots hold, with what is made of their words. A true one that is
/// there already is not asked for, so a steady view needs none of them kept.
fn arrivals<T: Send>(
    access: &Access,
    (channel, level): (Channel, i32),
    places: &[(I64Vec2, f64)],
    slots: &mut [Option<Slot>],
    make: impl Fn(I64Vec2, Arc<[u32]>) -> T + Sync,
) -> Vec<(I64Vec2, T)> {
    let kind = channel.place().0;
    let held = |place: I64Vec2| {
        slots[slot_of(place, slots)]
            .as_ref()
            .filter(|slot| slot.place == place)
            .map(|slot| slot.up)
    };
    let wanted: Vec<_> = places
        .iter()
        .map(|place| place.0)
        .filter(|&place| held(place) != Some(0))
        .collect();
    let arrival = |place: I64Vec2| {
        if let Some(block) = access.block(kind, level, place) {
            return Some((
                Slot {
                    place,
                    up: 0,
                    highest: block.highest,
                    lowest_bed: block.lowest_bed,
                    lakes: block.lakes,
                },
                make(place, block.channels[0].clone()),
            ));
        }
        let up = access
            .ancestor(channel, level, place)
            .map_or(i32::MAX, |found| found.1);
        let slot = Slot {
            place,
            up,
            highest: f32::MIN,
            lowest_bed: 0.0,
            lakes: Arc::default(),
        };
        held(place)
            .is_none_or(|held| up < held)
            .then(|| (slot, make(place, access.stand_in(channel, level, place).0)))
    };
    let arrivals: Vec<_> = wanted
        .into_par_iter()
        .with_max_len(2)
        .filter_map(arrival)
        .collect();
    arrivals
        .iter()
        .for_each(|(slot, _)| slots[slot_of(slot.place, slots)] = Some(slot.clone()));
    arrivals
        .into_iter()
        .map(|(slot, made)| (slot.place, made))
        .collect()
}

impl Windows {
    /// Copies in the blocks that are not there, and tells the highest altitude of each.
    pub(super) fn fill(
        &mut self,
        number: usize,
        view: &View,
        access: &Access,
        places: &[(I64Vec2, f64)],
        style: Style,
    ) -> Vec<f32> {
        let (Window { scale, offset, .. }, level) = (self.windows[number], number as i32);
        let (
            Contents {
                slots: [slots, color_slots],
                colors,
                lit_for,
                ..
            },
            planes,
        ) = (&mut self.contents[number], &mut self.levels[number].planes);
        let (gain, shift, grid) = (
            scale.recip(),
            (0.5 - offset / f64::from(scale)) as f32,
            planes[1].grid,
        );
        let quantised = |_, heights: Arc<[u32]>| -> Vec<u16> {
            heights
                .iter()
                .map(|&bits| (f32::from_bits(bits) * gain + shift) as u16)
                .collect()
        };
        let heights = arrivals(access, (Channel::Surface, level), places, slots, quantised);
        copy_blocks(planes, &heights);
        if style == Style::Classic {
            let (colors, shader) = (
                colors.get_or_insert_with(|| TexelLevel::new(grid)),
                CellShader::new(view),
            );
            let revision = shader.as_ref().map(|_| view.scene.revision.number);
            if std::mem::replace(lit_for, revision) != revision {
                color_slots.fill(None);
            }
            let channel = if shader.is_some() {
                Channel::Light
            } else {
                Channel::Colors
            };
            let color = |place: I64Vec2, texels: Arc<[u32]>| {
                let mut texels = texels.to_vec();
                if let Some(shader) = &shader {
                    let (mut bed, cells) = (
                        vec![0; SIDE * SIDE],
                        (place * SIDE as i64, glam::UVec2::splat(SIDE as u32)),
                    );
                    access.read(Channel::Bed, level, cells, &mut bed, SIDE);
                    shader.shade(bytemuck::cast_slice(&bed), &mut texels);
                }
                texels
            };
            for (place, texels) in arrivals(access, (channel, level), places, color_slots, color) {
                colors.refresh(region(place), |row, column| {
                    texels[row % SIDE * SIDE + column % SIDE] | 0xFF << 24
                });
            }
        }
        // What is missing may be as high as anything, but until it has come, finer land is not asked for.
        let unknown = *access.stream.heights.altitude_range().end();
        let held = places.iter().map(|place| {
            slots[slot_of(place.0, slots)]
                .as_ref()
                .expect("it has been filled")
        });
        for slot in held.clone() {
            self.summit = self
                .summit
                .max(if slot.up == 0 { slot.highest } else { unknown });
            self.lowest_bed = self.lowest_bed.min(slot.lowest_bed);
            self.lakes.extend(&*slot.lakes);
        }
        held.map(|slot| slot.highest).collect()
    }

    /// Fills a level that is coarser than any blocks with samples of the coarsest that are.
    pub(super) fn fill_from(&mut self, top: usize, number: usize, eye: DVec2, style: Style) {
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
