//! Tests the pixels in the boxes of triangles that have been set up, and keeps the nearest.

use glam::Vec3;

use super::blocks::pixels_of;
use super::raster::{KEY, PAIRS_AT_ONCE, Raster, Setups};
use crate::scene::models::{mesh::COORDINATE_WORDS, shape::stretch_of};
use crate::simd::*;

impl<const PLANES: usize> Raster<'_, PLANES> {
    #[inline(never)]
    pub fn fill_with_holes<S: Simd>(&mut self, simd: S, setups: &Setups, lanes: u32) {
        outlined!(simd, self.fill::<S, true>(simd, setups, lanes))
    }

    #[inline(always)]
    pub fn fill<S: Simd, const HAS_HOLES: bool>(&mut self, simd: S, setups: &Setups, lanes: u32) {
        let (stride, first_vector) = (self.target.stride, self.target.columns[0] / LANES);
        let (left, top) = (
            Words::load_array(simd, setups.boxes[0]),
            Words::load_array(simd, setups.boxes[2]),
        );
        let (width, height) = (
            to_float(Words::load_array(simd, setups.boxes[1]) - left),
            to_float(Words::load_array(simd, setups.boxes[3]) - top),
        );
        let mut firsts = [0; WIDE];
        ((left - first_vector as u32) * stride as u32 + top).store_slice(&mut firsts);
        // Or the compiler would make masked stores of the blends, which in AVX2 are many times as slow on AMD's processors.
        let zero = Words::splat(
            simd,
            if S::IS_AVX512 {
                0
            } else {
                std::hint::black_box(0)
            },
        );
        // First the top left corner of every triangle, and then the next part of those that have more.
        let (mut wide_enough, mut column) = (lanes, 0);
        while wide_enough != 0 {
            let (mut lanes, mut pair) = (wide_enough, 0);
            let wider = u64::from(width.simd_gt(column as i32 as f32).bits());
            while lanes != 0 {
                // Two steps across and two down in one loop, whose end is the processor's one wrong guess.
                let taller = lanes & height.simd_ge((pair + PAIRS_AT_ONCE) as i32 as f32).bits();
                let steps = u64::from(lanes | taller << WIDE);
                let corners = [
                    pixels_of(simd, [column * LANES, 2 * pair]),
                    pixels_of(simd, [(column + 1) * LANES, 2 * (pair + PAIRS_AT_ONCE)]),
                ];
                for step in set_bits(steps | (steps & (wider | wider << WIDE)) << (2 * WIDE)) {
                    let (across, down) = (
                        column + step / (2 * WIDE),
                        pair + step / WIDE % 2 * PAIRS_AT_ONCE,
                    );
                    let first = firsts[step % WIDE] as usize + across * stride + down;
                    let pixels = [
                        corners[step / (2 * WIDE) % 2][0],
                        corners[step / WIDE % 2][1],
                    ];
                    self.step::<S, HAS_HOLES>(
                        setups,
                        step % WIDE,
                        ([across, down], pixels),
                        first,
                        zero,
                    );
                }
                pair += 2 * PAIRS_AT_ONCE;
                lanes &= height.simd_ge(pair as i32 as f32).bits();
            }
            column += 2;
            wide_enough &= width.simd_ge(column as i32 as f32).bits();
        }
    }

    /// Fills a triangle's blocks from the target's `first` on, which is so many across and down its box.
    #[inline(always)]
    fn step<S: Simd, const HAS_HOLES: bool>(
        &mut self,
        setups: &Setups,
        lane: usize,
        ([across, down], [columns, rows]): ([usize; 2], [Floats<S>; 2]),
        first: usize,
        zero: Words<S>,
    ) {
        let (simd, planes) = (zero.simd, &setups.planes);
        let (mut values, number) = (
            [columns; 4],
            Words::splat(simd, setups.numbers[lane]).bitcast::<f32>(),
        );
        for (value, plane) in values.iter_mut().zip(planes) {
            *value = columns.mul_add(plane[0][lane], rows.mul_add(plane[1][lane], plane[2][lane]));
        }
        for below in 0..PAIRS_AT_ONCE {
            let (key, mut is_inside) = (
                values[3].min(setups.greatest_keys[lane]),
                values[0].min(values[1]).min(values[2]).simd_ge(0.0),
            );
            if HAS_HOLES && (self.cutout.is_none() || is_inside.any_true()) {
                let place = [
                    (setups.boxes[0][lane] as usize + across) * LANES,
                    2 * (setups.boxes[2][lane] as usize + down + below),
                ];
                is_inside =
                    is_inside & self.is_solid(setups, lane, place, [values[1], values[2], key]);
            }
            let stored = &mut self.target.vectors[first..first + PAIRS_AT_ONCE][below];
            let (key, old) = (is_inside.keep(key), stored[KEY].get(simd, 0));
            stored[KEY].set(0, key.max(old));
            for (stored, new) in stored[1..].iter_mut().zip([number, values[1], values[2]]) {
                let kept = (stored.get(simd, 0).bitcast::<u32>() | zero).bitcast();
                stored.set(0, key.simd_gt(old).select(new, kept));
            }
            for (value, plane) in values.iter_mut().zip(planes) {
                *value = splat(simd, 2.0).mul_add(plane[1][lane], *value);
            }
        }
    }

    /// Whether pixels of a triangle are within the limit, and not in a hole.
    #[inline(always)]
    fn is_solid<S: Simd>(
        &self,
        setups: &Setups,
        lane: usize,
        [column, row]: [usize; 2],
        [second, third, key]: Triple<S>,
    ) -> Mask<S> {
        let limit = self.limit.unwrap_or(Vec3::Z * f32::MAX);
        let [columns, rows] = pixels_of(key.simd, [column, self.target.first_row + row]);
        let is_within = key.simd_le(columns.mul_add(limit.x, rows.mul_add(limit.y, limit.z)));
        let Some(cutout) = self.cutout else {
            return is_within;
        };
        let triangle = setups.numbers[lane] / 2 - 1;
        let Some(words) =
            cutout.coordinates[(triangle * COORDINATE_WORDS) as usize..].first_chunk::<7>()
        else {
            return is_within;
        };
        let (values, scale) = (
            words.map(f32::from_bits),
            if self.viewport.parallel.is_some() {
                splat(key.simd, 1.0)
            } else {
                1.0 / key
            },
        );
        let mut coordinates = [key; 2];
        for (axis, coordinate) in coordinates.iter_mut().enumerate() {
            *coordinate = second
                .mul_add(
                    values[2 + axis] - values[axis],
                    third * (values[4 + axis] - values[axis]),
                )
                .mul_add(scale, values[axis]);
        }
        // Sharper than the colour, so that thin leaves do not wither with distance.
        let footprint = scale.rough_log2()
            + (values[6] - 0.5 - (self.viewport.focal * stretch_of(self.transform)).log2());
        let mut places = Places::<_, 1>::new(key.simd);
        let mut lookups = cutout.texture.lookups(&mut places);
        cutout.texture.set(&mut lookups, 0, coordinates, footprint);
        let alpha = lookups.filtered(0).channel(3);
        is_within & alpha.simd_ge((f32::from(cutout.cutoff) - 0.5) / 255.0)
    }
}
