//! Lays the models' shadows on a band's land. They are soft, so every other column is looked up, and often every other row.

use glam::{Mat3, Vec3};

use super::blocks::{BATCH, List, rows_in_band};
use super::shadow_map::ShadowLookups;
use super::{Sample, draw::Shadow};
use crate::shade::{Shading, canvas::Canvas, tile::BAND, viewport::transformed};
use crate::simd::*;

/// In texels: the land is not in the map, so it is moved away from the sun, which closes the gap under a wheel.
const BIAS: f32 = -1.5;
/// The columns that a vector stands for.
const BLOCK: usize = 2 * WIDE;
/// The band's rows, and after them its even ones again for coarse shadows, with the one under it.
const ROWS: usize = BAND + BAND / 2 + 1;

/// A thread's memory.
#[derive(Default)]
pub(super) struct Shades {
    darkness: Darkness,
    /// For the lookups that wait: room in the map, and the share of the light that each takes.
    places: Box<[List; 3]>,
    shares: Box<List>,
}

/// Between bands it is all 0.
#[derive(Default)]
struct Darkness {
    /// For each [`BLOCK`] of columns and each of the [`ROWS`], how deep in shadow the even columns are.
    depths: Vec<List<ROWS>>,
    /// For each block, a bit for each row that has any.
    rows: Vec<u32>,
}

pub(super) struct Casting<'a, I> {
    pub shading: &'a Shading<'a>,
    pub sample: Sample<'a>,
    pub shadows: I,
    pub shades: &'a mut Shades,
    pub canvas: &'a mut Canvas,
}

impl<'a, I: Iterator<Item = &'a Shadow>> Kernel for Casting<'_, I> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            shading,
            sample: Sample { viewport, land },
            shadows,
            shades:
                Shades {
                    darkness,
                    places: room,
                    shares,
                },
            canvas,
        } = self;
        let (to_world, simd, air) = (viewport.to_camera.transpose(), simd.wide(), &shading.air);
        let count = (viewport.size.x as usize).div_ceil(BLOCK);
        let rows: [_; BAND + 1] = std::array::from_fn(|row| {
            &land.row(canvas.first_row + row).as_chunks::<BLOCK>().0[..count]
        });
        darkness.depths.resize(count + 1, List::default());
        darkness.rows.resize(count, 0);
        let daylight = air.skylight.y + air.sunlight.y * air.toward_sun.z;
        for shadow in shadows {
            let (matrix, shift) = (
                Mat3::from(shadow.lookup.matrix3) * to_world,
                Vec3::from(shadow.lookup.translation) + Vec3::Z * BIAS,
            );
            let landing = each!(c => splat(simd, shadow.landing[c]));
            let strength = air
                .along(splat(simd, shadow.landing.length()), landing[2])
                .clearness(1.0)
                * air.far_fade_at(landing[0], landing[1])
                * shadow.on_land;
            let lamps = shading.view.lamps_near(shadow.landing, shadow.reach);
            let [top, bottom] = rows_in_band(shadow.rows, canvas.first_row);
            let (step, is_plain) = (
                1 + usize::from(shadow.is_coarse),
                !shadow.sunlight.has_edge() && lamps.is_empty(),
            );
            let (mut lookups, mut waiting, mut queued) =
                (shadow.map.lookups(simd, room), [(0, 0); BATCH], 0);
            let [left, right] = shadow.columns.map(usize::from);
            for block in (left / BLOCK..count).take_while(|block| block * BLOCK < right) {
                let columns = lane_numbers(simd).mul_add(2.0, (block * BLOCK) as i32 as f32);
                let is_reached = columns.simd_ge(left as i32 as f32 - 1.0)
                    & columns.simd_le(right as i32 as f32);
                for row in (top / step * step..bottom + step - 1).step_by(step) {
                    let keys = Floats::load_slice(simd, &rows[row][block])
                        .even_lanes(Floats::load_slice(simd, &rows[row][block][WIDE..]));
                    let places = viewport.places(
                        [columns, splat(simd, (canvas.first_row + row) as i32 as f32)],
                        viewport.depths(keys),
                    );
                    let point = transformed(matrix, shift, places);
                    let inside = shadow.map.holds(point) & keys.simd_gt(0.0) & is_reached;
                    // Land that is in shadow already gets no darker, and a lamp's light is not taken away.
                    let mut share = strength * shadow.sunlight.share;
                    if !is_plain && inside.any_true() {
                        let (offset, mut light) = (
                            transformed(to_world, Vec3::ZERO, places),
                            [splat(simd, daylight); 3],
                        );
                        for (lamp, place) in &lamps {
                            lamp.shine(each!(c => place[c] - offset[c]), None, &mut light);
                        }
                        share =
                            shadow.sunlight.at(offset) * (strength * daylight) / light[1].max(1e-9);
                    }
                    lookups.set(queued, point);
                    shares.set(queued, inside.keep(share));
                    waiting[queued] = (
                        block,
                        if shadow.is_coarse {
                            BAND + row / 2
                        } else {
                            row
                        },
                    );
                    queued += usize::from(inside.any_true());
                    if queued == BATCH {
                        darkness.deepen(
                            simd,
                            &lookups,
                            shares,
                            &waiting[..std::mem::take(&mut queued)],
                        );
                    }
                }
            }
            darkness.deepen(simd, &lookups, shares, &waiting[..queued]);
        }
        darkness.lay(simd, air.shadow_darkening(), canvas);
    }
}

impl Darkness {
    /// Adds the lookups that wait, each for a block and one of the [`ROWS`].
    #[inline(never)]
    fn deepen<S: Simd>(
        &mut self,
        simd: S,
        lookups: &ShadowLookups<S>,
        shares: &List,
        waiting: &[(usize, usize)],
    ) {
        outlined!(simd, {
            for (number, &(block, row)) in waiting.iter().enumerate() {
                let (depth, depths) = (
                    lookups.shade(number) * shares.get(simd, number),
                    &mut self.depths[block],
                );
                // Lanes of sky are not numbers, which `max` drops if they come first.
                depths.set(row, depth.max(depths.get(simd, row)));
                let lanes = depth.simd_gt(0.0).bits();
                self.rows[block] |= u32::from(lanes != 0) << row;
                // The first column also shades the one before it.
                self.rows[block.saturating_sub(1)] |= (lanes & 1) << row;
            }
        })
    }

    /// A row of a block, with the coarse shadows' rows on either side.
    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, block: usize, row: usize) -> Floats<S> {
        let depths = &self.depths[block];
        let coarse = depths.get(simd, BAND + row / 2) + depths.get(simd, BAND + row.div_ceil(2));
        depths.get(simd, row).max(coarse * 0.5)
    }

    /// `darkening` is what full shadow takes.
    #[inline(always)]
    fn lay<S: Simd>(&mut self, simd: S, darkening: Vec3, canvas: &mut Canvas) {
        let [red, green, blue] = (darkening * f32::from(i16::MAX)).as_uvec3().to_array();
        let darkening = Texels([
            Words::splat(simd, red | blue << 16).bitcast(),
            Words::splat(simd, green).bitcast(),
        ]);
        for block in 0..self.rows.len() {
            let used = std::mem::take(&mut self.rows[block]);
            let near_coarse =
                set_bits((used >> BAND).into()).fold(0, |rows, pair| rows | 7 << (2 * pair) >> 1);
            for row in set_bits(u64::from(used | near_coarse) & ((1 << BAND) - 1)) {
                let (even, next) = (self.row(simd, block, row), self.row(simd, block + 1, row));
                let halves =
                    even.zip((even + even.pick(next, lane_numbers(simd).to_int() + 1)) * 0.5);
                let pixels = &mut canvas.pixels[row * canvas.stride + block * BLOCK..][..BLOCK];
                for (pixels, depth) in pixels.chunks_exact_mut(WIDE).zip(halves) {
                    let (old, weight) = (
                        Texels::from_pixels(Words::load_slice(simd, pixels)),
                        weight_of(depth),
                    );
                    let taken = darkening.times(weight);
                    let new = old.minus(Texels([
                        old.0[0].scaled(taken.0[0]),
                        old.0[1].scaled(taken.0[1]),
                    ]));
                    // Alpha keeps the depth, as under the shadows of billboards.
                    (new.to_pixels(32) | ((weight.bitcast::<u32>() << 1) & OPAQUE))
                        .store_slice(pixels);
                }
            }
            for row in set_bits(used.into()) {
                self.depths[block].0[row].fill(0.0);
            }
        }
    }
}
