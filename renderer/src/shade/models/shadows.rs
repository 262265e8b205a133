//! Lays the models' shadows on a band's land. They are soft, so every other column is looked up, and often every other row.

use std::ops::Range;

use glam::Vec3;

use super::Sample;
use super::blocks::{BATCH, List, rows_in_band, widest};
use super::draw::{Shadow, columns_of};
use super::shades::{BLOCKS, COLUMNS, Column, PAIRS, Shades, TOPS};
use super::shadow_map::{Shaded, ShadowLookups};
use crate::scene::lamps::Lamp;
use crate::shade::{
    Shading, binned::Binned, canvas::Canvas, tile::BAND, viewport::Viewport, viewport::transformed,
};
use crate::simd::*;

/// In texels: the land is not in the map, so it is moved away from the sun, which closes the gap under a wheel.
const BIAS: f32 = -1.5;

/// A thread's memory.
#[derive(Default)]
pub(super) struct CastingBuffer {
    shades: Shades,
    found: Found,
    order: Vec<u64>,
}

/// The blocks that one shadow may fall on: their columns, their upper rows under their numbers there, and their keys.
#[derive(Default)]
struct Found {
    places: Vec<[u16; 2]>,
    keys: Vec<List<1>>,
}

pub(super) struct Casting<'a> {
    pub shading: &'a Shading<'a>,
    pub sample: Sample<'a>,
    pub shadows: &'a Binned<Shadow>,
    pub buffer: &'a mut CastingBuffer,
    pub lookups: &'a mut ShadowLookups,
    pub canvas: &'a mut Canvas,
}

/// One shadow on a band.
struct BandShadow<'a> {
    shadow: &'a Shadow,
    viewport: &'a Viewport,
    first_row: usize,
    /// The keys of the band's rows.
    rows: &'a [&'a [[f32; COLUMNS]]; BAND],
    strength: f32,
    daylight: f32,
    lamps: Vec<(&'a Lamp, Vec3)>,
}

impl Kernel for Casting<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, half: S) {
        let Self {
            shading,
            sample: Sample { viewport, land },
            shadows,
            buffer:
                CastingBuffer {
                    shades,
                    found,
                    order,
                },
            lookups,
            canvas,
        } = self;
        let (air, first_row) = (&shading.air, canvas.first_row);
        let count = (viewport.size.x as usize).div_ceil(COLUMNS);
        let rows = std::array::from_fn(|row| &land.row(first_row + row).as_chunks().0[..count]);
        shadows.in_band(first_row).clone_into(order);
        order.sort_unstable();
        let Some(widest) = order
            .iter()
            .map(|&entry| blocks_of(columns_of(entry)).len())
            .max()
        else {
            return;
        };
        shades.begin(widest, air.shadow_darkening());
        found
            .places
            .resize(found.places.len().max(widest * PAIRS), [0; 2]);
        found.keys.resize(found.places.len(), List::default());
        for (number, &entry) in order.iter().enumerate() {
            let (shadow, next) = (shadows.get(entry), order.get(number + 1));
            next.inspect(|&&next| shadows.get(next).map.prefetch());
            let strength = *shadow.strength.get_or_init(|| {
                outlined!(half, {
                    let landing = each!(c => splat(half, shadow.landing[c]));
                    let clearness = air
                        .along(splat(half, shadow.landing.length()), landing[2])
                        .clearness(1.0);
                    (clearness * air.far_fade_at(landing[0], landing[1])).to_array()[0]
                        * shadow.on_land
                })
            });
            let in_band = BandShadow {
                shadow,
                viewport: &viewport,
                first_row,
                rows: &rows,
                strength,
                daylight: air.skylight.y + air.sunlight.y * air.toward_sun.z,
                lamps: shading.view.lamps_near(shadow.landing, shadow.reach),
            };
            shades.open(blocks_of(shadow.columns));
            let count = in_band.find(half.wide(), found);
            widest!(half, simd => in_band.cast(simd, lookups, (found, count), shades));
            shades.lay(
                half,
                next.map(|&next| blocks_of(columns_of(next)).start),
                canvas,
            );
        }
    }
}

/// The columns of blocks that hold some columns of pixels.
fn blocks_of([first, end]: [u16; 2]) -> Range<usize> {
    usize::from(first) / COLUMNS..usize::from(end).div_ceil(COLUMNS)
}

/// The column of a place that was found, and its row or one `lower`.
#[inline(always)]
fn corner_of<S: Simd>(simd: S, [column, row]: [u16; 2], lower: usize) -> (Floats<S>, Floats<S>) {
    let word = Words::splat(
        simd,
        (u32::from(column) | u32::from(row) << 16) + (lower << 16) as u32,
    );
    (to_float(word & 0xFFFF), to_float((word >> 16) & 0xFF))
}

/// From a block's pixels and their keys to a map's column, row and key; in perspective, times the pixels' keys.
#[derive(Clone, Copy)]
struct Mapping<S: Simd> {
    /// For the lanes of the band's first block.
    first: Triple<S>,
    /// For a column of blocks, and for a row of pixels.
    per_column: Vec3,
    per_row: Vec3,
    per_key: Vec3,
}

impl<S: Simd> Mapping<S> {
    #[inline(always)]
    fn at(&self, column: Floats<S>, row: Floats<S>) -> Triple<S> {
        each!(c => column.mul_add(self.per_column[c], row.mul_add(self.per_row[c], self.first[c])))
    }
}

impl BandShadow<'_> {
    /// The rows from one of a block's to the other, and the blocks that have that step.
    fn spacing(&self) -> (usize, Range<usize>) {
        match self.shadow.is_coarse {
            true => (2, PAIRS..BLOCKS),
            false => (1, 0..PAIRS),
        }
    }

    /// Those of a vector whose first lies in a column of blocks and a row of the band.
    #[inline(always)]
    fn pixels<S: Simd>(&self, column: Floats<S>, row: Floats<S>) -> [Floats<S>; 2] {
        let lanes = lane_words(column.simd);
        let (across, down) = (
            to_float(lanes & (LANES as u32 - 1)),
            to_float(lanes >> LANES.ilog2()),
        );
        [
            column.mul_add(COLUMNS as f32, across + across),
            down.mul_add(
                self.spacing().0 as i32 as f32,
                row + self.first_row as i32 as f32,
            ),
        ]
    }

    /// Its columns and rows count from the middle of the shaded part, in halves of its size.
    #[inline(always)]
    fn mapping<S: Simd>(&self, simd: S) -> Mapping<S> {
        let (Shaded { middle, half, .. }, viewport, (matrix, shift)) =
            (self.shadow.shaded, self.viewport, self.shadow.to_map(BIAS));
        let scale = half.recip().extend(1.0);
        let ([across, down, ahead], shift) = (
            each!(axis => matrix.col(axis) * scale),
            (shift - middle.extend(0.0)) * scale,
        );
        let (constant, per_key) = match viewport.parallel {
            Some(base) => (shift + ahead * base, -ahead),
            None => (ahead, shift),
        };
        let [x, y, _] = viewport.places(
            self.pixels(splat(simd, 0.0), splat(simd, 0.0)),
            splat(simd, 1.0),
        );
        Mapping {
            first: each!(c => x.mul_add(across[c], y.mul_add(down[c], constant[c]))),
            per_column: across * (COLUMNS as f32 / viewport.focal),
            per_row: down / viewport.focal,
            per_key,
        }
    }

    /// Lists the blocks whose land lies behind the shaded part of the map, and counts them.
    #[inline(never)]
    fn find<S: Simd>(&self, simd: S, found: &mut Found) -> usize {
        outlined!(simd, {
            let mapping = self.mapping(simd);
            let ((step, blocks), [top, bottom]) = (
                self.spacing(),
                rows_in_band(self.shadow.rows, self.first_row),
            );
            let (columns, is_parallel) = (
                blocks_of(self.shadow.columns),
                self.viewport.parallel.is_some(),
            );
            let (places, mut count) = (&mut found.places[..], 0);
            let all_keys = &mut found.keys[..places.len()];
            for block in blocks {
                let row = usize::from(TOPS[block]);
                if row + step < top || row >= bottom {
                    continue;
                }
                let [mut x, mut y, _] = mapping.at(
                    splat(simd, columns.start as i32 as f32),
                    splat(simd, row as i32 as f32),
                );
                let [upper, lower] = [row, row + step].map(|row| &self.rows[row][columns.clone()]);
                for (column, (upper, lower)) in
                    (columns.start as u16..).zip(upper.iter().zip(lower))
                {
                    let keys =
                        Floats::load_slice(simd, upper).even_lanes(Floats::load_slice(simd, lower));
                    let apart = keys
                        .mul_add(mapping.per_key.x, x)
                        .abs()
                        .max(keys.mul_add(mapping.per_key.y, y).abs());
                    (x, y) = (x + mapping.per_column.x, y + mapping.per_column.y);
                    places[count] = [column, row as u16 | (block as u16) << 8];
                    all_keys[count].set(0, keys);
                    count += usize::from(
                        apart
                            .simd_lt(if is_parallel { splat(simd, 1.0) } else { keys })
                            .any_true(),
                    );
                }
            }
            count
        })
    }

    #[inline(never)]
    fn cast<S: Simd>(
        &self,
        simd: S,
        lookups: &mut ShadowLookups,
        (found, count): (&Found, usize),
        shades: &mut Shades,
    ) {
        outlined!(simd, {
            let (lookups, shadow, mapping, ring) =
                (lookups, self.shadow, self.mapping(simd), shades.ring());
            let (Shaded { middle, half, .. }, [left, right]) =
                (shadow.shaded, shadow.columns.map(f32::from));
            // From the middle of the shadow's columns.
            let (columns, reach) = (
                self.pixels(splat(simd, 0.0), splat(simd, 0.0))[0] - (left + right - 1.0) / 2.0,
                (right - left + 1.5) / 2.0,
            );
            let (is_plain, is_parallel) = (
                !shadow.sunlight.has_edge() && self.lamps.is_empty(),
                self.viewport.parallel.is_some(),
            );
            let (parts, step) = (WIDE / S::LANES, self.spacing().0);
            for (places, keys) in found.places[..count]
                .chunks(BATCH / 2)
                .zip(found.keys.chunks(BATCH / 2))
            {
                let (mut queue, keys) = (shadow.map.queue(simd, lookups), &keys[..places.len()]);
                let vectors = 0..places.len().min(BATCH / 2) * parts;
                for vector in vectors.clone() {
                    let (keys, (column, row)) = (
                        keys[vector / parts].get(simd, vector % parts),
                        corner_of(simd, places[vector / parts], vector % parts * step),
                    );
                    let parts = mapping.at(column, row);
                    let scale = if is_parallel {
                        splat(simd, 1.0)
                    } else {
                        1.0 / keys
                    };
                    let [x, y, key] =
                        each!(c => keys.mul_add(mapping.per_key[c], parts[c]) * scale);
                    let inside = keys.simd_gt(0.0)
                        & x.abs().simd_lt(1.0)
                        & y.abs().simd_lt(1.0)
                        & column.mul_add(COLUMNS as f32, columns).abs().simd_lt(reach);
                    queue.push(
                        [
                            x.mul_add(half.x, middle.x),
                            y.mul_add(half.y, middle.y),
                            key,
                        ],
                        inside,
                    );
                }
                let mut share = splat(simd, self.strength * shadow.sunlight.share);
                for vector in vectors {
                    let [column, block] = places[vector / parts].map(usize::from);
                    if !is_plain {
                        let (column, row) =
                            corner_of(simd, places[vector / parts], vector % parts * step);
                        share = self.share(
                            self.pixels(column, row),
                            keys[vector / parts].get(simd, vector % parts),
                        );
                    }
                    // Lanes of sky are not numbers, which `max` drops if they come first.
                    Column::of(ring, column).deepen(
                        block >> 8,
                        vector % parts,
                        (queue.load(vector).shade() * share).max(0.0),
                    );
                }
            }
        })
    }

    /// Land that is in shadow already gets no darker, and a lamp's light is not taken away.
    #[inline(always)]
    fn share<S: Simd>(&self, pixels: [Floats<S>; 2], keys: Floats<S>) -> Floats<S> {
        let (viewport, mut light) = (self.viewport, [splat(keys.simd, self.daylight); 3]);
        let places = viewport.places(pixels, viewport.depths(keys));
        let offset = transformed(viewport.to_camera.transpose(), Vec3::ZERO, places);
        for (lamp, place) in &self.lamps {
            lamp.shine(each!(c => place[c] - offset[c]), None, &mut light);
        }
        self.shadow.sunlight.at(offset) * (self.strength * self.daylight) / light[1].max(1e-9)
    }
}
