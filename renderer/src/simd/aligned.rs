//! Words that start a cache line, so that no vector of sixteen lies in two.

#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};

use super::WIDE;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u32; WIDE]);

// SAFETY: it is words alone, with no padding.
unsafe impl bytemuck::Zeroable for Line {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Line {}

#[derive(Default)]
pub(crate) struct AlignedWords(Vec<Line>);

impl AlignedWords {
    /// To a whole number of lines. New words are 0.
    pub fn resize(&mut self, words: usize) {
        self.0.resize(words.div_ceil(WIDE), Line([0; _]));
    }
}

impl Deref for AlignedWords {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        bytemuck::must_cast_slice(&self.0)
    }
}

impl DerefMut for AlignedWords {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32] {
        bytemuck::must_cast_slice_mut(&mut self.0)
    }
}

/// A value that starts a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);

impl<T> Deref for Aligned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl FromIterator<u32> for AlignedWords {
    fn from_iter<I: IntoIterator<Item = u32>>(words: I) -> Self {
        let (words, mut aligned) = (Vec::from_iter(words), Self::default());
        aligned.resize(words.len());
        aligned[..words.len()].copy_from_slice(&words);
        aligned
    }
}
