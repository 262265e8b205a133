//! A mesh's shaded pixels, which wait to be laid on a band.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::blocks::{List, pairs_of, vectors_of};
use crate::shade::canvas::{Canvas, load_block, store_block};
use crate::shade::tile::BAND;
use crate::simd::*;

/// So many blocks are on their way from memory while one is laid.
const LOOK_AHEAD: usize = 12;
/// A thread keeps the memory of so many meshes to itself.
const MOST_SPARE: usize = 64;

#[derive(Clone, Copy, Default)]
pub(super) struct PaintedBlock {
    /// 0 where the mesh is not.
    pub keys: List<1>,
    /// Alpha is how much of what lies behind shows through.
    pub pixels: List<1>,
}

impl PaintedBlock {
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_pixels(std::ptr::from_ref(self).cast(), 0, WIDE);
    }
}

/// A block's column among the picture's, and its pair of rows.
pub(super) type Place = [u16; 2];

/// The blocks that a mesh shows in, from the top down.
#[derive(Default)]
pub(super) struct Painted {
    pub places: Vec<Place>,
    /// It may have more, which are left from an earlier mesh.
    pub blocks: Vec<PaintedBlock>,
}

/// Painted meshes that are done with, for their memory.
pub(super) struct Spare<'a> {
    pub own: &'a mut Vec<Painted>,
    pub shared: &'a Mutex<Vec<Painted>>,
}

impl Spare<'_> {
    pub fn take(&mut self) -> Painted {
        let shared = || {
            self.shared
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .pop()
        };
        self.own.pop().or_else(shared).unwrap_or_default()
    }

    pub fn give(&mut self, painted: Painted) {
        self.own.push(painted);
        if self.own.len() > MOST_SPARE {
            let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
            shared.extend(self.own.drain(..MOST_SPARE / 2));
            shared.truncate(4 * MOST_SPARE);
        }
    }
}

/// A band's keys: the land's, or negated, a model's.
pub(super) struct BandKeys<'a> {
    pub keys: &'a mut [f32],
    pub stride: usize,
    pub first_row: usize,
}

impl BandKeys<'_> {
    #[inline(always)]
    fn start_of(&self, [vector, pair]: Place, stride: usize) -> usize {
        (2 * usize::from(pair) - self.first_row) * stride + usize::from(vector) * LANES
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, half: S, place: Place) -> Floats<S::Wide> {
        load_block(
            half,
            &self.keys[self.start_of(place, self.stride)..],
            self.stride,
        )
    }

    /// Whether all in some of its columns and rows is nearer than a key.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, half: S, columns: [u16; 2], rows: [usize; 2], key: f32) -> bool {
        for pair in pairs_of(rows) {
            for vector in vectors_of(columns) {
                let keys = self.get(half, [vector as u16, pair as u16]);
                if keys.abs().simd_lt(key).any_true() {
                    return false;
                }
            }
        }
        true
    }
}

impl Painted {
    /// How many blocks lie in a band or over it.
    pub fn end_of_band(&self, first_row: usize) -> usize {
        self.places
            .partition_point(|place| 2 * usize::from(place[1]) < first_row + BAND)
    }

    /// Starts loading what [`Self::lay`] needs at first.
    pub fn prefetch(&self, range: Range<usize>) {
        prefetch_whole(&self.places[range.clone()]);
        prefetch_whole(&self.blocks[range.start..range.end.min(range.start + LOOK_AHEAD)]);
    }

    /// Draws some blocks of a band where they are the nearest.
    #[inline(never)]
    pub fn lay<S: Simd>(
        &self,
        half: S,
        range: Range<usize>,
        keys: &mut BandKeys,
        canvas: &mut Canvas,
    ) {
        outlined!(half, {
            let (simd, stride, pixels) = (half.wide(), canvas.stride, &mut canvas.pixels[..]);
            let keys = BandKeys {
                keys: &mut *keys.keys,
                ..*keys
            };
            for (&place, block) in self.places[range.clone()].iter().zip(&self.blocks[range]) {
                prefetch_pixels(
                    std::ptr::from_ref(block).wrapping_add(LOOK_AHEAD).cast(),
                    0,
                    WIDE,
                );
                let (start, pixels) = (
                    keys.start_of(place, keys.stride),
                    &mut pixels[keys.start_of(place, stride)..],
                );
                let room = &mut keys.keys[start..];
                let (key, old) = (block.keys.get(simd, 0), load_block(half, room, keys.stride));
                let shows = key.simd_gt(old.abs());
                store_block(half, shows.select(-key, old), room, keys.stride);
                let (mut drawn, behind) = (
                    block.pixels.get(simd, 0).bitcast::<u32>(),
                    load_block(half, pixels, stride),
                );
                if (drawn & OPAQUE).simd_eq(0).not().any_true() {
                    let clearness = weight_of(to_float(drawn >> 24) * (1.0 / 255.0));
                    let mixed =
                        Texels::from_pixels(drawn).mix(Texels::from_pixels(behind), clearness);
                    drawn = mixed.to_pixels(32) & !OPAQUE;
                }
                store_block(half, shows.select(drawn, behind), pixels, stride);
            }
        })
    }
}
