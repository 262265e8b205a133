//! Tests the pixels in the boxes of triangles that have been set up, and keeps the nearest.
//!
//! Triangles are taken class by class, so that the processor foresees where the loops over their boxes end.

use super::blocks::{ACROSS, Block, Triples, pixels_of};
use super::setups::{CLASSES, LAST_CLASS, Setups, TRIANGLES};
use super::target::{Cutout, KEY, Raster};
use crate::scene::models::mapping::{WORDS, coordinates, density};
use crate::simd::*;

/// What tells the holes in a mesh.
struct Holes<'a> {
    cutout: Cutout<'a>,
    is_parallel: bool,
    /// The logarithm of the mesh's units in a pixel at depth 1.
    footprint: f32,
}

/// A linked list of triangles for each class.
struct Order {
    heads: [u16; (LAST_CLASS + 1).next_power_of_two()],
    next: [u16; TRIANGLES],
}

impl Order {
    #[inline(always)]
    fn new(setups: &Setups) -> Self {
        let (mut heads, mut next) = ([u16::MAX; _], [0; _]);
        setups.shown.for_each(|triangle| {
            let class = setups.classes.lane(triangle).to_bits() as usize % heads.len();
            next[triangle] = std::mem::replace(&mut heads[class], triangle as u16);
        });
        Self { heads, next }
    }
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, setups: &Setups) {
        let (has_limit, stride) = (self.has_limit(), self.target.stride);
        let target = &mut *self.target.blocks;
        if let Some(cutout) = self.cutout {
            let holes = Holes {
                cutout,
                is_parallel: self.viewport.parallel.is_some(),
                footprint: -self.projecting.scale.log2(),
            };
            fill::<S, PLANES, 5, true>(simd, setups, target, stride, Some(&holes));
        } else if PLANES > 1 && has_limit {
            fill::<S, PLANES, 5, false>(simd, setups, target, stride, None);
        } else {
            fill::<S, PLANES, 4, false>(simd, setups, target, stride, None);
        }
    }
}

#[inline(never)]
fn fill<S: Simd, const PLANES: usize, const VALUES: usize, const HAS_HOLES: bool>(
    simd: S,
    setups: &Setups,
    target: &mut [[Block; PLANES]],
    stride: usize,
    holes: Option<&Holes>,
) {
    outlined!(simd, {
        let order = Order::new(setups);
        let mut filler = Filler::<S, PLANES, VALUES> {
            setups,
            next: &order.next,
            target,
            stride,
            holes: if HAS_HOLES { holes } else { None },
            zero: Words::splat(
                simd,
                if S::Wide::IS_AVX512 {
                    0
                } else {
                    std::hint::black_box(0)
                },
            ),
        };
        // Only there do unrolled loops have registers enough.
        if S::Wide::IS_AVX512 && VALUES == 4 {
            const { assert!(CLASSES[0] == 3) };
            let heads = order.heads.as_chunks().0;
            filler.fill_unrolled(heads[0], Some(0));
            filler.fill_unrolled(heads[1], Some(1));
            filler.fill_unrolled(heads[2], None);
        } else {
            for head in order.heads {
                filler.fill(head, [None; 2]);
            }
        }
    })
}

/// So many of the triangles' planes count as their `VALUES`.
struct Filler<'a, S: Simd, const PLANES: usize, const VALUES: usize> {
    setups: &'a Setups,
    next: &'a [u16; TRIANGLES],
    target: &'a mut [[Block; PLANES]],
    stride: usize,
    holes: Option<&'a Holes<'a>>,
    /// Without it the compiler would make masked stores of the blends, which in AVX2 are many times as slow on AMD's processors.
    zero: Words<S>,
}

impl<S: Simd, const PLANES: usize, const VALUES: usize> Filler<'_, S, PLANES, VALUES> {
    /// For the classes of one width.
    #[inline(always)]
    fn fill_unrolled(&mut self, heads: [u16; CLASSES[1]], across: Option<usize>) {
        let [first, second, third, fourth, rest] = heads;
        self.fill(first, [across, Some(0)]);
        self.fill(second, [across, Some(1)]);
        self.fill(third, [across, Some(2)]);
        self.fill(fourth, [across, Some(3)]);
        self.fill(rest, [across, None]);
    }

    /// Fills a list of triangles, whose [sizes](Setups::sizes) across and down may be `known`.
    #[inline(always)]
    fn fill(&mut self, head: u16, known: [Option<usize>; 2]) {
        let (simd, setups, mut triangle) = (self.zero.simd, self.setups, usize::from(head));
        let [first_columns, rows] = pixels_of(simd);
        let box_of = |triangle: usize| {
            [&setups.firsts, &setups.sizes].map(|words| words.lane(triangle % TRIANGLES).to_bits())
        };
        let mut coming = box_of(triangle);
        while triangle < TRIANGLES {
            // Loads wait for the addresses of the stores before them, so the next box is loaded first.
            let next = usize::from(self.next[triangle]);
            let [first, size] = std::mem::replace(&mut coming, box_of(next));
            let across = known[0].unwrap_or((size & 0xFFFF) as usize);
            let down = known[1].unwrap_or((size >> 16) as usize);
            let (number, greatest) = (
                setups.numbers.lane(triangle),
                splat(simd, setups.greatest_keys.lane(triangle)),
            );
            let (mut first, mut columns) = (first as usize, first_columns);
            for _ in 0..across + 1 {
                const { assert!(TRIANGLES <= 1 << u8::BITS) };
                // With few registers it is opaque, since loading the planes anew costs less than the compiler's spilling them.
                let own = match S::Wide::IS_AVX512 {
                    true => triangle,
                    false => std::hint::black_box(triangle as u8).into(),
                };
                let (mut values, mut per_row) = ([rows; VALUES], [rows; VALUES]);
                for (value, Triples(plane)) in setups.planes.iter().enumerate().take(VALUES) {
                    per_row[value] = splat(simd, plane[1].lane(own));
                    values[value] = columns.mul_add(
                        plane[0].lane(own),
                        per_row[value].mul_add(rows, plane[2].lane(own)),
                    );
                }
                for stored in &mut self.target[first..][..down + 1] {
                    fill_block(stored, values, (number, greatest), self.holes, self.zero);
                    for (value, per_row) in values.iter_mut().zip(per_row) {
                        *value = per_row.mul_add(2.0, *value);
                    }
                }
                (first, columns) = (first + self.stride, columns + ACROSS as f32);
            }
            triangle = next;
        }
    }
}

/// With the bits of a triangle's number, and its greatest key.
#[inline(always)]
fn fill_block<S: Simd, const PLANES: usize, const VALUES: usize>(
    stored: &mut [Block; PLANES],
    values: [Floats<S>; VALUES],
    (number, greatest): (f32, Floats<S>),
    holes: Option<&Holes>,
    zero: Words<S>,
) {
    let simd = zero.simd;
    // The sign of any edge makes the key negative, and so hidden.
    let mut outside =
        values[0].bitcast::<u32>() | values[1].bitcast::<u32>() | values[2].bitcast::<u32>();
    for value in &values[4..] {
        outside = outside | value.bitcast::<u32>();
    }
    let (mut key, old) = (
        values[3].min(greatest).with_sign_of(outside.bitcast()),
        Floats::load_array(simd, stored[KEY]),
    );
    if let Some(holes) = holes
        && key.simd_gt(old).any_true()
    {
        key = holes
            .is_solid(number.to_bits() / 2 - 1, [values[1], values[2], key])
            .keep(key);
    }
    stored[KEY] = key.max(old).to_array();
    for (stored, new) in stored[1..]
        .iter_mut()
        .zip([splat(simd, number), values[1], values[2]])
    {
        let kept = (Floats::load_array(simd, *stored).bitcast::<u32>() | zero).bitcast();
        *stored = key.simd_gt(old).select::<f32>(new, kept).to_array();
    }
}

impl Holes<'_> {
    #[inline(always)]
    fn is_solid<S: Simd>(&self, triangle: u32, [second, third, key]: Triple<S>) -> Mask<S> {
        let Cutout {
            texture,
            mapping,
            cutoff,
        } = self.cutout;
        let mut words = [second.bitcast(); WORDS];
        for (words, &word) in words
            .iter_mut()
            .zip(&mapping.words[triangle as usize * WORDS..])
        {
            *words = Words::splat(key.simd, word);
        }
        let scale = if self.is_parallel {
            splat(key.simd, 1.0)
        } else {
            1.0 / key.abs()
        };
        let coordinates = coordinates(&words, [second * scale, third * scale]);
        // Sharper than the colour, so that thin leaves do not wither with distance.
        let footprint =
            scale.rough_log2() + density(&words, mapping.least_density + self.footprint - 0.5);
        let mut places = Places::<_, 1>::new(key.simd);
        let mut lookups = texture.lookups(&mut places);
        texture
            .sampler()
            .set(&mut lookups, 0, coordinates, footprint);
        lookups
            .filtered(0)
            .channel(3)
            .simd_ge((f32::from(cutoff) - 0.5) / 255.0)
    }
}
