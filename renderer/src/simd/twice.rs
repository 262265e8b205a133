//! Sixteen lanes as two vectors of eight, for levels whose registers are no wider.
//!
//! Shading has long chains of arithmetic, of which a processor overlaps few. Two chains, side by side in the
//! code, keep its units far busier.

#![allow(unsafe_code)]

use super::{LANES, Simd, WINDOW};

/// The lanes of [`Twice`].
pub(crate) const WIDE: usize = 2 * LANES;

#[derive(Clone, Copy)]
pub(crate) struct Twice<S>(pub S);

macro_rules! by_halves {
    ($($name:ident($($argument:ident),*);)*) => {
        $(#[inline(always)]
        fn $name(self, $($argument: Self::Raw),*) -> Self::Raw {
            [self.0.$name($($argument[0]),*), self.0.$name($($argument[1]),*)]
        })*
    };
}

/// Makes [`Twice`] a level's [`Simd::Wide`].
macro_rules! as_wide {
    () => {
        type Wide = super::Twice<Self>;

        #[inline(always)]
        fn wide(self) -> Self::Wide {
            super::Twice(self)
        }

        #[inline(always)]
        fn join(self, halves: [Self::Raw; 2]) -> [Self::Raw; 2] {
            halves
        }

        #[inline(always)]
        fn split(self, halves: [Self::Raw; 2]) -> [Self::Raw; 2] {
            halves
        }
    };
}
pub(super) use as_wide;

impl<S: Simd> Simd for Twice<S> {
    const LANES: usize = 2 * S::LANES;
    type Raw = [S::Raw; 2];
    type Array = [S::Array; 2];

    as_wide!();

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.0.enter(kernel)
    }

    #[inline(always)]
    fn load(self, [low, high]: Self::Array) -> Self::Raw {
        [self.0.load(low), self.0.load(high)]
    }

    #[inline(always)]
    fn store(self, [low, high]: Self::Raw) -> Self::Array {
        [self.0.store(low), self.0.store(high)]
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Self::Raw {
        [self.0.splat(word); 2]
    }

    super::with_operations!(by_halves);

    #[inline(always)]
    fn even_lanes(self, a: Self::Raw, b: Self::Raw) -> Self::Raw {
        [self.0.even_lanes(a[0], a[1]), self.0.even_lanes(b[0], b[1])]
    }

    #[inline(always)]
    fn zip(self, a: Self::Raw, b: Self::Raw) -> [Self::Raw; 2] {
        [self.0.zip(a[0], b[0]), self.0.zip(a[1], b[1])]
    }

    #[inline(always)]
    fn least_f32(self, [low, high]: Self::Raw) -> f32 {
        self.0.least_f32(self.0.min_f32(low, high))
    }

    #[inline(always)]
    fn bits(self, [low, high]: Self::Raw) -> u32 {
        self.0.bits(low) | self.0.bits(high) << S::LANES
    }

    #[inline(always)]
    fn any(self, [low, high]: Self::Raw) -> bool {
        self.0.any(self.0.or(low, high))
    }

    #[inline(always)]
    fn window_pairs(self, window: &[u16; WINDOW], [low, high]: Self::Raw) -> Self::Raw {
        [
            self.0.window_pairs(window, low),
            self.0.window_pairs(window, high),
        ]
    }

    #[inline(always)]
    fn widen(self, shorts: &[u16; LANES]) -> Self::Raw {
        [self.0.widen(shorts); 2]
    }

    #[inline(always)]
    unsafe fn load_pairs(self, first: *const u32, [low, high]: &Self::Array) -> [Self::Raw; 2] {
        // SAFETY: the caller's promise.
        let ([a, b], [c, d]) = unsafe {
            (
                self.0.load_pairs(first, low),
                self.0.load_pairs(first, high),
            )
        };
        [[a, c], [b, d]]
    }

    #[inline(always)]
    unsafe fn load_eights(self, first: *const u32, [low, high]: &Self::Array) -> [Self::Raw; 8] {
        // SAFETY: the caller's promise.
        let (low, high) = unsafe {
            (
                self.0.load_eights(first, low),
                self.0.load_eights(first, high),
            )
        };
        let mut words = [self.splat(0); 8];
        for word in 0..8 {
            words[word] = [low[word], high[word]];
        }
        words
    }

    #[inline(always)]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &Self::Array,
        across: Self::Raw,
        down: Self::Raw,
    ) -> [Self::Raw; 2] {
        // SAFETY: the caller's promise.
        let ([a, b], [c, d]) = unsafe {
            (
                self.0.bilinear(rows, &indices[0], across[0], down[0]),
                self.0.bilinear(rows, &indices[1], across[1], down[1]),
            )
        };
        [[a, c], [b, d]]
    }

    #[inline(always)]
    unsafe fn gather<const SCALE: i32>(self, base: *const u8, [low, high]: Self::Raw) -> Self::Raw {
        // SAFETY: the caller's promise.
        unsafe {
            [
                self.0.gather::<SCALE>(base, low),
                self.0.gather::<SCALE>(base, high),
            ]
        }
    }
}
