//! What each set of vector instructions has to provide.

/// The 32-bit values in a vector.
pub(crate) const LANES: usize = 8;
/// A window is so many neighbouring table entries, loaded at once for each lane to choose from.
pub(crate) const WINDOW: usize = 8;

/// Work that can be compiled for each level.
pub(crate) trait Kernel {
    fn run<S: Simd>(self, simd: S);
}

/// Compiles a body with the level's instructions, as a function of its own.
macro_rules! outlined {
    ($simd:expr, $body:expr) => {
        $simd.enter(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use outlined;

macro_rules! declare {
    ($($name:ident($($argument:ident),*);)*) => {
        $(fn $name(self, $($argument: Self::Raw),*) -> Self::Raw;)*
    };
}

/// A set of instructions. A value proves that the processor has it.
///
/// All give the same bits, but that `mul_add_f32` may round once or twice. `min_f32` and `max_f32` give
/// their second argument if either is not a number, and `f32_to_i32` gives `i32::MIN` for what does not fit.
pub(crate) trait Simd: Copy {
    /// 256 bits.
    type Raw: Copy;

    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;
    fn load(self, words: [u32; LANES]) -> Self::Raw;
    fn store(self, a: Self::Raw) -> [u32; LANES];
    fn splat(self, word: u32) -> Self::Raw;

    declare! {
        add_f32(a, b); sub_f32(a, b); mul_f32(a, b); div_f32(a, b); min_f32(a, b); max_f32(a, b);
        mul_add_f32(a, b, c); sqrt_f32(a); floor_f32(a); less_f32(a, b); less_or_equal_f32(a, b);
        f32_to_i32(a); i32_to_f32(a);
        add_u32(a, b); sub_u32(a, b); mul_u32(a, b); min_u32(a, b); max_u32(a, b); equal_u32(a, b);
        sub_u16(a, b); saturating_add_u16(a, b); mul_high_u16(a, b); low_u16_twice(a); shift_left_8_u16(a); shift_right_8_u16(a);
        min_u8(a, b); max_u8(a, b); average_u8(a, b);
        permute(a, indices); even_lanes(a, b); odd_lanes(a, b); zip_low(a, b); zip_high(a, b);
        and(a, b); or(a, b); xor(a, b); select(mask, a, b);
    }

    fn shift_left_u32(self, a: Self::Raw, bits: u32) -> Self::Raw;
    fn shift_right_u32(self, a: Self::Raw, bits: u32) -> Self::Raw;
    fn bits(self, mask: Self::Raw) -> u32;

    /// `window[index]` in the low half of each lane, and `window[index + 1]` in the high half.
    fn window_pairs(self, window: &[u16; WINDOW], indices: Self::Raw) -> Self::Raw;

    fn widen(self, shorts: &[u16; LANES]) -> Self::Raw;

    /// The two words at each address.
    ///
    /// # Safety
    /// They can be read.
    #[allow(unsafe_code)]
    unsafe fn load_pairs(self, starts: [*const u32; LANES]) -> [Self::Raw; 2];

    /// The word at each index times `SCALE` bytes from `base`.
    ///
    /// # Safety
    /// Each of them can be read, and no index is above `i32::MAX`.
    #[allow(unsafe_code)]
    #[inline(always)]
    unsafe fn gather<const SCALE: i32>(self, base: *const u8, indices: Self::Raw) -> Self::Raw {
        // SAFETY: the caller's promise.
        self.load(self.store(indices).map(|index| unsafe {
            base.add(index as usize * SCALE as usize)
                .cast::<u32>()
                .read_unaligned()
        }))
    }
}
