//! A mesh's shaded pixels, which wait to be laid on a band.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::blocks::{ACROSS, load_block, store_block, vectors_of};
use crate::shade::canvas::Canvas;
use crate::shade::tile::BAND;
use crate::simd::*;

/// So many blocks are on their way from memory while one is laid.
const LOOK_AHEAD: usize = 24;
/// A thread keeps the memory of so many meshes to itself.
const MOST_SPARE: usize = 64;

/// A block's column among the picture's, and its pair of rows.
pub(super) type Place = [u16; 2];

/// The blocks that a mesh shows in, from the top down.
#[derive(Default)]
pub(super) struct Painted {
    pub places: Vec<Place>,
    /// For those blocks in turn; more may be left from an earlier mesh. A key is 0 where the mesh is not.
    keys: AlignedWords,
    /// Alpha is how much of what lies behind shows through.
    pixels: AlignedWords,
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
    fn start_of(&self, [column, pair]: Place, stride: usize) -> usize {
        (2 * usize::from(pair) - self.first_row) * stride + usize::from(column) * ACROSS
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, half: S, place: Place) -> Floats<S> {
        load_block(
            half,
            &self.keys[self.start_of(place, self.stride)..],
            self.stride,
        )
    }

    /// Whether all in some of its columns and rows is nearer than a key.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, half: S, columns: [u16; 2], rows: [usize; 2], key: f32) -> bool {
        let vectors = vectors_of(columns);
        for row in rows[0]..rows[1] {
            let keys = self.keys[(row - self.first_row) * self.stride..]
                .as_chunks::<LANES>()
                .0;
            let mut farthest = splat(half, key);
            for &keys in &keys[vectors.clone()] {
                farthest = farthest.min(Floats::load_array(half, keys).abs());
            }
            if farthest.simd_lt(key).any_true() {
                return false;
            }
        }
        true
    }
}

impl Painted {
    /// An even number of its places at a time, with room for their keys and their pixels.
    #[inline(always)]
    pub fn batches(&mut self, length: usize) -> impl Iterator<Item = (&[Place], [&mut [u32]; 2])> {
        let words = (self.places.len() * LANES).next_multiple_of(WIDE);
        let [keys, pixels] = [&mut self.keys, &mut self.pixels].map(|room| {
            room.resize(room.len().max(words));
            room[..words].chunks_mut(length * LANES)
        });
        self.places
            .chunks(length)
            .zip(keys.zip(pixels).map(Into::into))
    }

    /// How many blocks lie in a band or over it.
    pub fn end_of_band(&self, first_row: usize) -> usize {
        self.places
            .partition_point(|place| 2 * usize::from(place[1]) < first_row + BAND)
    }

    /// Starts loading what [`Self::lay`] needs at first.
    pub fn prefetch(&self, range: Range<usize>) {
        prefetch_whole(&self.places[range.clone()]);
        for words in [&self.keys, &self.pixels] {
            prefetch_whole(
                &words.as_chunks::<LANES>().0[range.start..range.end.min(range.start + LOOK_AHEAD)],
            );
        }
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
            let (stride, pixels) = (canvas.stride, &mut canvas.pixels[..]);
            let keys = BandKeys {
                keys: &mut *keys.keys,
                ..*keys
            };
            let blocks = [&self.keys, &self.pixels]
                .map(|words| &words.as_chunks::<LANES>().0[range.clone()]);
            for ((&place, key), drawn) in self.places[range].iter().zip(blocks[0]).zip(blocks[1]) {
                prefetch(key, LOOK_AHEAD);
                prefetch(drawn, LOOK_AHEAD);
                let (start, pixels) = (
                    keys.start_of(place, keys.stride),
                    &mut pixels[keys.start_of(place, stride)..],
                );
                let room = &mut keys.keys[start..];
                let (key, old) = (
                    Words::load_array(half, *key).bitcast::<f32>(),
                    load_block(half, room, keys.stride),
                );
                let shows = key.simd_gt(old.abs());
                store_block(shows.select(-key, old), room, keys.stride);
                let (mut drawn, behind) = (
                    Words::load_array(half, *drawn),
                    load_block(half, pixels, stride),
                );
                if (drawn & OPAQUE).simd_eq(0).not().any_true() {
                    let clearness = weight_of(to_float(drawn >> 24) * (1.0 / 255.0));
                    let mixed =
                        Texels::from_pixels(drawn).mix(Texels::from_pixels(behind), clearness);
                    drawn = mixed.to_pixels(32) & !OPAQUE;
                }
                store_block(shows.select(drawn, behind), pixels, stride);
            }
        })
    }
}
