//! What every grid of heights shares, with or without an allocator.

/// The most cells along one side of a heightmap or colour map.
pub const MAX_SIDE: u32 = 32_768;

/// The most cells in a heightmap or colour map.
pub const MAX_CELLS: u64 = 1 << 29;

/// What lies beyond a map's edges. There will be no third kind, so a `match` needs no other arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    /// The map repeats for ever.
    Wrap,
    /// Nothing: the land ends.
    Clip,
}

/// A stored height: `u8` on a handheld, `u16` on the desktop.
pub trait Sample: Copy + sealed::Level {}

impl Sample for u8 {}
impl Sample for u16 {}

pub(crate) mod sealed {
    pub trait Level {
        const TOP: i32;
        fn level(self) -> i32;
        fn from_level(level: i32) -> Self;
    }

    macro_rules! level {
        ($sample:ty) => {
            impl Level for $sample {
                const TOP: i32 = <$sample>::MAX as i32;

                #[inline(always)]
                fn level(self) -> i32 {
                    self as i32
                }

                #[inline(always)]
                fn from_level(level: i32) -> Self {
                    level as Self
                }
            }
        };
    }
    level!(u8);
    level!(u16);
}
