//! Tests the pixels in the boxes of triangles that have been set up, and keeps the nearest.

use glam::Vec3;

use super::raster::{KEY, ROWS_AT_ONCE, Raster, Setups};
use crate::scene::models::{mesh::COORDINATE_WORDS, shape::stretch_of};
use crate::simd::*;

impl<const PLANES: usize> Raster<'_, PLANES> {
    #[inline(never)]
    pub fn fill_with_holes<S: Simd>(&mut self, simd: S, setups: &Setups, lanes: u32) {
        outlined!(simd, self.fill::<S, true>(simd, setups, lanes))
    }

    #[inline(always)]
    pub fn fill<S: Simd, const HAS_HOLES: bool>(&mut self, simd: S, setups: &Setups, lanes: u32) {
        let (planes, stride, first_vector) = (
            &setups.planes,
            self.target.stride,
            self.target.columns[0] / LANES,
        );
        let (left, top) = (
            Words::load_array(simd, setups.boxes[0]),
            Words::load_array(simd, setups.boxes[2]),
        );
        let (width, height) = (
            to_float(Words::load_array(simd, setups.boxes[1]) - left),
            to_float(Words::load_array(simd, setups.boxes[3]) - top),
        );
        let firsts = ((left - first_vector as u32) * stride as u32 + top).to_array();
        // Or the compiler would make masked stores of the blends, which are many times as slow on AMD's processors.
        let zero = Words::splat(simd, std::hint::black_box(0));
        // First the top left block of every triangle, and then the next of those that have more.
        let (mut wide_enough, mut column) = (lanes, 0);
        while wide_enough != 0 {
            let (mut lanes, mut row, columns) = (
                wide_enough,
                0,
                lane_numbers(simd) + (column * LANES) as i32 as f32,
            );
            while lanes != 0 {
                let down = splat(simd, row as i32 as f32);
                for lane in set_bits(lanes.into()).map(|lane| lane % LANES) {
                    let (mut values, number) = (
                        [columns; 4],
                        Words::splat(simd, setups.numbers[lane]).bitcast::<f32>(),
                    );
                    for (value, plane) in values.iter_mut().zip(planes) {
                        *value = columns
                            .mul_add(plane[0][lane], down.mul_add(plane[1][lane], plane[2][lane]));
                    }
                    let first = firsts[lane] as usize + column * stride + row;
                    for below in 0..ROWS_AT_ONCE {
                        let (key, mut is_inside) = (
                            values[3].min(setups.greatest_keys[lane]),
                            values[0].min(values[1]).min(values[2]).simd_ge(0.0),
                        );
                        if HAS_HOLES && is_inside.any_true() {
                            let place = [
                                (setups.boxes[0][lane] as usize + column) * LANES,
                                setups.boxes[2][lane] as usize + row + below,
                            ];
                            is_inside = is_inside
                                & self.is_solid(setups, lane, place, [values[1], values[2], key]);
                        }
                        let stored = &mut self.target.vectors[first..first + ROWS_AT_ONCE][below];
                        let (key, old) =
                            (is_inside.keep(key), Floats::load_array(simd, stored[KEY]));
                        stored[KEY] = key.max(old).to_array();
                        for (stored, new) in
                            stored[1..].iter_mut().zip([number, values[1], values[2]])
                        {
                            *stored = key
                                .simd_gt(old)
                                .select(
                                    new,
                                    (Floats::load_array(simd, *stored).bitcast::<u32>() | zero)
                                        .bitcast(),
                                )
                                .to_array();
                        }
                        for (value, plane) in values.iter_mut().zip(planes) {
                            *value = *value + plane[1][lane];
                        }
                    }
                }
                row += ROWS_AT_ONCE;
                lanes &= height.simd_ge(row as i32 as f32).bits();
            }
            column += 1;
            wide_enough &= width.simd_ge(column as i32 as f32).bits();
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
        let corner = Vec3::new(column as f32, (self.target.first_row + row) as f32, 1.0);
        let is_within = key.simd_le(lane_numbers(key.simd).mul_add(limit.x, limit.dot(corner)));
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
        let alpha = cutout
            .texture
            .sample(coordinates, footprint, &mut Places::new(key.simd))
            .channel(3);
        is_within & alpha.simd_ge((f32::from(cutout.cutoff) - 0.5) / 255.0)
    }
}
