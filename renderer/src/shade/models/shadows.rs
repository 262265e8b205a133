//! Lays the models' shadows on a band's land. They are soft, so every other column is looked up, and often every other row.

use glam::{Mat3, Vec3};

use super::blocks::{BATCH, List, pixels_of, rows_in_band};
use super::shadow_map::{Shaded, ShadowLookups};
use super::{Sample, draw::Shadow};
use crate::scene::lamps::Lamp;
use crate::shade::{
    Shading, canvas::Canvas, tile::BAND, viewport::Viewport, viewport::transformed,
};
use crate::simd::*;

/// In texels: the land is not in the map, so it is moved away from the sun, which closes the gap under a wheel.
const BIAS: f32 = -1.5;
/// A block has the even ones of so many columns, in two rows.
const COLUMNS: usize = WIDE;
/// The blocks of a column: the band's pairs of rows; and after them, for coarse shadows, pairs of its even rows and the one
/// under it.
const PAIRS: usize = BAND / 2;
const BLOCKS: usize = PAIRS + PAIRS / 2 + 1;

/// A thread's memory.
#[derive(Default)]
pub(super) struct Shades {
    /// For each column of blocks: how deep in shadow those are, and a bit for each that has any. Between bands they are 0.
    depths: Vec<List<BLOCKS>>,
    used: Vec<u16>,
    /// The columns and blocks that one shadow may fall on.
    found: Vec<[u16; 2]>,
}

pub(super) struct Casting<'a, I> {
    pub shading: &'a Shading<'a>,
    pub sample: Sample<'a>,
    pub shadows: I,
    pub shades: &'a mut Shades,
    pub lookups: &'a mut ShadowLookups,
    pub canvas: &'a mut Canvas,
}

/// One shadow on a band.
struct BandShadow<'a> {
    shadow: &'a Shadow,
    viewport: Viewport,
    first_row: usize,
    /// The keys of the band's rows, and of those under it.
    rows: &'a [&'a [[f32; COLUMNS]]; BAND + 4],
    strength: f32,
    daylight: f32,
    lamps: Vec<(&'a Lamp, Vec3)>,
}

impl<'a, I: Iterator<Item = &'a Shadow>> Kernel for Casting<'_, I> {
    #[inline(always)]
    fn run<S: Simd>(self, half: S) {
        let Self {
            shading,
            sample: Sample { viewport, land },
            shadows,
            shades,
            lookups,
            canvas,
        } = self;
        let (simd, air, first_row) = (half.wide(), &shading.air, canvas.first_row);
        let count = (viewport.size.x as usize).div_ceil(COLUMNS);
        let rows =
            std::array::from_fn(|row| &land.row(first_row + row.min(BAND)).as_chunks().0[..count]);
        shades.depths.resize(count + 1, List::default());
        shades.used.resize(count + 1, 0);
        shades.found.resize(count * PAIRS, [0; 2]);
        let mut shadows = shadows.peekable();
        while let Some(shadow) = shadows.next() {
            shadows.peek().inspect(|next| next.map.prefetch());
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
                viewport,
                first_row,
                rows: &rows,
                strength,
                daylight: air.skylight.y + air.sunlight.y * air.toward_sun.z,
                lamps: shading.view.lamps_near(shadow.landing, shadow.reach),
            };
            in_band.cast(simd, lookups, shades);
        }
        shades.refine(half);
        shades.lay(simd, air.shadow_darkening(), canvas);
    }
}

impl BandShadow<'_> {
    /// The rows from one of a block's to the other, and the place in a column of the first block that has that step.
    fn spacing(&self) -> (usize, usize) {
        if self.shadow.is_coarse {
            (2, PAIRS)
        } else {
            (1, 0)
        }
    }

    /// The keys of a block, which counts from the first of its spacing.
    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, column: usize, block: usize, step: usize) -> Floats<S> {
        let row = 2 * step * block;
        Floats::load_array(simd, self.rows[row][column])
            .even_lanes(Floats::load_array(simd, self.rows[row + step][column]))
    }

    #[inline(always)]
    fn pixels<S: Simd>(&self, simd: S, column: usize, block: usize, step: usize) -> [Floats<S>; 2] {
        let [columns, rows] = pixels_of(simd, [column * LANES, 2 * block]);
        [
            columns + columns,
            rows.mul_add(step as i32 as f32, self.first_row as i32 as f32),
        ]
    }

    /// From right, down and ahead to the map.
    #[inline]
    fn to_map(&self) -> (Mat3, Vec3) {
        let lookup = self.shadow.lookup;
        (
            Mat3::from(lookup.matrix3) * self.viewport.to_camera.transpose(),
            Vec3::from(lookup.translation) + Vec3::Z * BIAS,
        )
    }

    /// Lists the columns and blocks whose land lies behind the shaded part of the map, and counts them.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, found: &mut [[u16; 2]]) -> usize {
        let (shadow, viewport, (step, _), (matrix, shift)) =
            (self.shadow, self.viewport, self.spacing(), self.to_map());
        let ([top, bottom], [left, right]) = (
            rows_in_band(shadow.rows, self.first_row),
            shadow.columns.map(usize::from),
        );
        let (columns, Shaded { middle, half, .. }) =
            (left / COLUMNS..right.div_ceil(COLUMNS), shadow.shaded);
        // From the middle of that part, in halves of its size; in perspective, times the key, which spares a division.
        let [across, down, ahead] = each!(axis => matrix.col(axis).truncate() / half);
        let (shift, per_column) = (
            (shift.truncate() - middle) / half,
            across * COLUMNS as f32 / viewport.focal,
        );
        let (constant, per_key) = match viewport.parallel {
            Some(base) => (shift + ahead * base, -ahead),
            None => (ahead, shift),
        };
        let (mut count, is_parallel) = (0, viewport.parallel.is_some());
        for block in top / (2 * step)..(bottom + step - 1).div_ceil(2 * step) {
            let [x, y, _] = viewport.places(
                self.pixels(simd, columns.start, block, step),
                splat(simd, 1.0),
            );
            let mut parts = [
                x.mul_add(across.x, y.mul_add(down.x, constant.x)),
                x.mul_add(across.y, y.mul_add(down.y, constant.y)),
            ];
            let [upper, lower] =
                [0, step].map(|below| &self.rows[2 * step * block + below][columns.clone()]);
            for (column, (upper, lower)) in (columns.start as u16..).zip(upper.iter().zip(lower)) {
                let keys =
                    Floats::load_slice(simd, upper).even_lanes(Floats::load_slice(simd, lower));
                let apart = keys
                    .mul_add(per_key.x, parts[0])
                    .abs()
                    .max(keys.mul_add(per_key.y, parts[1]).abs());
                parts = [parts[0] + per_column.x, parts[1] + per_column.y];
                found[count] = [column, block as u16];
                count += usize::from(
                    apart
                        .simd_lt(if is_parallel { splat(simd, 1.0) } else { keys })
                        .any_true(),
                );
            }
        }
        count
    }

    #[inline(never)]
    fn cast<S: Simd>(&self, simd: S, lookups: &mut ShadowLookups, shades: &mut Shades) {
        outlined!(simd, {
            let (lookups, shadow, viewport, (step, first)) =
                (lookups, self.shadow, self.viewport, self.spacing());
            let (depths, used, found) = (
                &mut shades.depths[..],
                &mut shades.used[..],
                &mut shades.found[..],
            );
            let (count, (matrix, shift), shaded) =
                (self.find(simd, found), self.to_map(), shadow.shaded);
            let [left, right] = shadow.columns.map(f32::from);
            let is_plain = !shadow.sunlight.has_edge() && self.lamps.is_empty();
            for batch in found[..count].chunks(BATCH) {
                for (number, place) in batch.iter().enumerate() {
                    let [column, block] = place.map(usize::from);
                    let (keys, pixels) = (
                        self.keys(simd, column, block, step),
                        self.pixels(simd, column, block, step),
                    );
                    let is_reached = keys.simd_gt(0.0)
                        & pixels[0].simd_ge(left - 1.0)
                        & pixels[0].simd_le(right);
                    let point = transformed(
                        matrix,
                        shift,
                        viewport.places(pixels, viewport.depths(keys)),
                    );
                    lookups.set(number, point, shaded.holds(point) & is_reached);
                }
                shadow.map.look_up(simd, lookups, batch.len());
                let mut share = splat(simd, self.strength * shadow.sunlight.share);
                for (number, place) in batch.iter().enumerate() {
                    let [column, block] = place.map(usize::from);
                    if !is_plain {
                        share = self.share(simd, column, block, step);
                    }
                    let (depth, depths) =
                        (lookups.shade(simd, number) * share, &mut depths[column]);
                    // Lanes of sky are not numbers, which `max` drops if they come first.
                    depths.set(first + block, depth.max(depths.get(simd, first + block)));
                    used[column] |= u16::from(depth.simd_gt(0.0).any_true()) << (first + block);
                }
            }
        })
    }

    /// Land that is in shadow already gets no darker, and a lamp's light is not taken away.
    #[inline(always)]
    fn share<S: Simd>(&self, simd: S, column: usize, block: usize, step: usize) -> Floats<S> {
        let (viewport, mut light) = (&self.viewport, [splat(simd, self.daylight); 3]);
        let places = viewport.places(
            self.pixels(simd, column, block, step),
            viewport.depths(self.keys(simd, column, block, step)),
        );
        let offset = transformed(viewport.to_camera.transpose(), Vec3::ZERO, places);
        for (lamp, place) in &self.lamps {
            lamp.shine(each!(c => place[c] - offset[c]), None, &mut light);
        }
        self.shadow.sunlight.at(offset) * (self.strength * self.daylight) / light[1].max(1e-9)
    }
}

impl Shades {
    /// Moves the coarse shadows to the pairs of rows.
    #[inline(always)]
    fn refine<S: Simd>(&mut self, half: S) {
        for (depths, used) in self
            .depths
            .iter_mut()
            .zip(&mut self.used)
            .filter(|column| *column.1 >> PAIRS != 0)
        {
            let (fine, coarse) = depths.0.split_at_mut(PAIRS);
            let (coarse, mut found) = (coarse.as_flattened_mut(), 0);
            for (pair, fine) in fine.iter_mut().enumerate() {
                let (own, next) = (
                    Floats::load_slice(half, &coarse[pair * LANES..]),
                    Floats::load_slice(half, &coarse[(pair + 1) * LANES..]),
                );
                let depth = Floats::join([own, (own + next) * 0.5])
                    .max(Floats::load_array(half.wide(), *fine));
                *fine = depth.to_wide_array();
                found |= u16::from(depth.simd_gt(0.0).any_true()) << pair;
            }
            coarse.fill(0.0);
            *used = found;
        }
    }

    /// `darkening` is what full shadow takes.
    #[inline(never)]
    fn lay<S: Simd>(&mut self, simd: S, darkening: Vec3, canvas: &mut Canvas) {
        outlined!(simd, {
            let [red, green, blue] = (darkening * f32::from(i16::MAX)).as_uvec3().to_array();
            let darkening: [Shorts<S>; 2] = [
                Words::splat(simd, red | blue << 16).bitcast(),
                Words::splat(simd, green).bitcast(),
            ];
            let (following, is_last) = (lane_words(simd) + 1, (lane_words(simd) & 7).simd_eq(7));
            let (stride, pixels, depths, used) = (
                canvas.stride,
                &mut canvas.pixels[..],
                &mut self.depths[..],
                &mut self.used[..],
            );
            for column in 0..used.len() - 1 {
                // A block's first column also shades the one before it.
                let pairs = std::mem::take(&mut used[column]) | used[column + 1];
                let (own, next) = depths[column..]
                    .split_first_mut()
                    .expect("there is a spare column");
                for pair in set_bits(pairs.into()) {
                    let (even, next) =
                        (own.get(simd, pair % PAIRS), next[0].get(simd, pair % PAIRS));
                    own.0[pair % PAIRS].fill(0.0);
                    let odd = (even
                        + is_last.select(next.permute(following), even.permute(following)))
                        * 0.5;
                    let pixels =
                        &mut pixels[2 * pair * stride + column * COLUMNS..][..stride + COLUMNS];
                    for (start, depth) in [0, stride].into_iter().zip(even.zip(odd)) {
                        let (old, weight) =
                            (Words::load_slice(simd, &pixels[start..]), weight_of(depth));
                        let taken = [
                            (old & 0x00FF_00FF)
                                .bitcast::<u16>()
                                .scaled(darkening[0].scaled(weight)),
                            ((old >> 8) & 0xFF)
                                .bitcast::<u16>()
                                .scaled(darkening[1].scaled(weight)),
                        ];
                        let new =
                            old - (taken[0].bitcast::<u32>() | taken[1].bitcast::<u32>() << 8);
                        // Alpha keeps the depth, as under the shadows of billboards.
                        (new | ((weight.bitcast::<u32>() << 1) & OPAQUE))
                            .store_slice(&mut pixels[start..]);
                    }
                }
            }
        })
    }
}
