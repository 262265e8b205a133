//! Tests the pixels in the boxes of triangles that have been set up, and keeps the nearest.

use super::blocks::{List, pixels_of};
use super::setup::Setups;
use super::target::{Cutout, KEY, PAIRS_AT_ONCE, Raster};
use crate::scene::models::mesh::COORDINATE_WORDS;
use crate::simd::*;

/// What tells the holes in a mesh.
struct Holes<'a> {
    cutout: Cutout<'a>,
    is_parallel: bool,
    /// The logarithm of the mesh's units in a pixel at depth 1.
    footprint: f32,
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    /// Fills the packets with a bit in `kept`, and widens the range of the `touched` columns of blocks.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        (packets, kept): (&mut [Setups], u64),
        touched: &mut [usize; 2],
    ) {
        let (stride, first_vector) = (
            self.target.stride,
            (self.target.columns[0] / LANES) as i32 as f32,
        );
        let (mut least, mut most) = (splat(simd, 1e9), splat(simd, 0.0));
        for number in set_bits(kept) {
            let setups = &mut packets[number];
            let [left, right, top] = each!(side => Floats::load_array(simd, setups.boxes[side]));
            let (width, height) = (
                right - left,
                Floats::load_array(simd, setups.boxes[3]) - top,
            );
            let first = (left - first_vector)
                .mul_add(stride as i32 as f32, top)
                .to_int();
            for (step, firsts) in setups.steps.firsts.iter_mut().enumerate() {
                *firsts =
                    (first + (step / 2 * stride + step % 2 * PAIRS_AT_ONCE) as u32).to_wide_array();
            }
            let many = (width.simd_gt(1.0) | height.simd_ge((2 * PAIRS_AT_ONCE) as f32)).bits();
            let (few, wider) = (setups.lanes & !many, u64::from(width.simd_gt(0.0).bits()));
            let column =
                u64::from(few | (few & height.simd_ge(PAIRS_AT_ONCE as f32).bits()) << WIDE);
            setups.steps.few = column | (column & (wider | wider << WIDE)) << (2 * WIDE);
            setups.steps.many = setups.lanes & many;
            let shows = Mask::from_bitmask(simd, setups.lanes);
            (least, most) = (
                shows.select(left, least).min(least),
                shows.keep(right + 1.0).max(most),
            );
        }
        *touched = [
            touched[0].min(least.reduce_min() as i32 as usize),
            touched[1].max(most.reduce_max() as i32 as usize),
        ];

        if self.limit.is_some() || self.cutout.is_some() {
            let limit = self.limit.unwrap_or(glam::Vec3::Z * f32::MAX);
            for number in set_bits(kept) {
                let setups = &mut packets[number];
                let column = Floats::load_array(simd, setups.boxes[0]) * LANES as f32;
                let row = Floats::load_array(simd, setups.boxes[2])
                    .mul_add(2.0, self.target.first_row as i32 as f32);
                let limit = [
                    splat(simd, limit.x),
                    splat(simd, limit.y),
                    column.mul_add(limit.x, row.mul_add(limit.y, limit.z)),
                ];
                setups.planes[4] = each!(part => (limit[part] - Floats::load_array(simd, setups.planes[3][part])).to_wide_array());
            }
        }
        let target = &mut *self.target.vectors;
        if let Some(cutout) = self.cutout {
            let holes = Holes {
                cutout,
                is_parallel: self.viewport.parallel.is_some(),
                footprint: -self.projecting.scale.log2(),
            };
            fill::<S, PLANES, 5, true>(simd, (packets, kept), target, stride, Some(&holes));
        } else if PLANES > 1 && self.limit.is_some() {
            fill::<S, PLANES, 5, false>(simd, (packets, kept), target, stride, None);
        } else {
            fill::<S, PLANES, 4, false>(simd, (packets, kept), target, stride, None);
        }
    }
}

/// So many of the triangles' planes count as their `VALUES`.
#[inline(never)]
fn fill<S: Simd, const PLANES: usize, const VALUES: usize, const HAS_HOLES: bool>(
    simd: S,
    (packets, kept): (&[Setups], u64),
    target: &mut [[List<1>; PLANES]],
    stride: usize,
    holes: Option<&Holes>,
) {
    outlined!(simd, {
        // Moved in, since a closure would reach it through a second pointer.
        let target = target;
        let holes = if HAS_HOLES { holes } else { None };
        // Or the compiler would make masked stores of the blends, which in AVX2 are many times as slow on AMD's processors.
        let zero = Words::splat(
            simd,
            if S::IS_AVX512 {
                0
            } else {
                std::hint::black_box(0)
            },
        );
        let mut corners = [[zero.bitcast(); 2]; 4];
        for (step, corner) in corners.iter_mut().enumerate() {
            *corner = pixels_of(simd, [step / 2 * LANES, step % 2 * 2 * PAIRS_AT_ONCE]);
        }
        for number in set_bits(kept) {
            let setups = &packets[number];
            let firsts = setups.steps.firsts.as_flattened();
            for bit in set_bits(setups.steps.few) {
                let blocks =
                    &mut target[firsts[bit] as usize..firsts[bit] as usize + PAIRS_AT_ONCE];
                step::<S, PLANES, VALUES>(
                    (setups, bit % WIDE),
                    corners[bit / WIDE],
                    blocks,
                    holes,
                    zero,
                );
            }
            for lane in set_bits(setups.steps.many.into()) {
                let [left, right, top, bottom] =
                    [0, 1, 2, 3].map(|side| setups.boxes[side][lane % WIDE] as u16);
                for across in 0..usize::from(right - left) + 1 {
                    for down in (0..usize::from(bottom - top) + 1).step_by(PAIRS_AT_ONCE) {
                        let blocks = &mut target[firsts[lane] as usize + across * stride + down..]
                            [..PAIRS_AT_ONCE];
                        let pixels = pixels_of(simd, [across * LANES, 2 * down]);
                        step::<S, PLANES, VALUES>(
                            (setups, lane % WIDE),
                            pixels,
                            blocks,
                            holes,
                            zero,
                        );
                    }
                }
            }
        }
    })
}

/// Fills a triangle's blocks from the one with these pixels of its box on.
#[inline(always)]
fn step<S: Simd, const PLANES: usize, const VALUES: usize>(
    (setups, lane): (&Setups, usize),
    [columns, rows]: [Floats<S>; 2],
    blocks: &mut [[List<1>; PLANES]],
    holes: Option<&Holes>,
    zero: Words<S>,
) {
    let simd = zero.simd;
    let (mut values, mut per_row) = ([columns; VALUES], [columns; VALUES]);
    for (number, plane) in setups.planes.iter().enumerate().take(VALUES) {
        per_row[number] = splat(simd, plane[1][lane]);
        values[number] = rows.mul_add(
            per_row[number],
            columns.mul_add(plane[0][lane], plane[2][lane]),
        );
    }
    let (number, greatest) = (
        Words::splat(simd, setups.numbers[lane]),
        splat(simd, setups.greatest_keys[lane]),
    );
    for stored in blocks {
        // The sign of any edge makes the key negative, and so hidden.
        let mut outside =
            values[0].bitcast::<u32>() | values[1].bitcast::<u32>() | values[2].bitcast::<u32>();
        for value in &values[4..] {
            outside = outside | value.bitcast::<u32>();
        }
        let (mut key, old) = (
            values[3].min(greatest).with_sign_of(outside.bitcast()),
            stored[KEY].get(simd, 0),
        );
        if let Some(holes) = holes
            && key.simd_gt(old).any_true()
        {
            key = holes
                .is_solid(setups.numbers[lane] / 2 - 1, [values[1], values[2], key])
                .keep(key);
        }
        stored[KEY].set(0, key.max(old));
        for (stored, new) in stored[1..]
            .iter_mut()
            .zip([number.bitcast(), values[1], values[2]])
        {
            let kept = (stored.get(simd, 0).bitcast::<u32>() | zero).bitcast();
            stored.set(0, key.simd_gt(old).select(new, kept));
        }
        for (value, per_row) in values.iter_mut().zip(per_row) {
            *value = per_row.mul_add(2.0, *value);
        }
    }
}

impl Holes<'_> {
    #[inline(always)]
    fn is_solid<S: Simd>(&self, triangle: u32, [second, third, key]: Triple<S>) -> Mask<S> {
        let Cutout {
            texture,
            coordinates,
            cutoff,
        } = self.cutout;
        let words = &coordinates[(triangle * COORDINATE_WORDS) as usize..];
        let values = words
            .first_chunk::<7>()
            .unwrap_or(&[0; _])
            .map(f32::from_bits);
        let scale = if self.is_parallel {
            splat(key.simd, 1.0)
        } else {
            1.0 / key.abs()
        };
        let mut coordinates = [key; 2];
        for (axis, coordinate) in coordinates.iter_mut().enumerate() {
            *coordinate = second
                .mul_add(values[2 + axis], third * values[4 + axis])
                .mul_add(scale, values[axis]);
        }
        // Sharper than the colour, so that thin leaves do not wither with distance.
        let footprint = scale.rough_log2() + (values[6] - 0.5 + self.footprint);
        let mut places = Places::<_, 1>::new(key.simd);
        let mut lookups = texture.lookups(&mut places);
        texture.set(&mut lookups, 0, coordinates, footprint);
        lookups
            .filtered(0)
            .channel(3)
            .simd_ge((f32::from(cutoff) - 0.5) / 255.0)
    }
}
