//! What each set of vector instructions has to provide.

/// The 32-bit values in a level's own vector.
pub(crate) const LANES: usize = 8;
/// A window is so many neighbouring table entries, loaded at once for each lane to choose from.
pub(crate) const WINDOW: usize = 8;

/// A place between texels has this many bits of fraction, and so has a filtered channel.
pub(crate) const FRACTION_BITS: u32 = 6;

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

/// The same for a part of a kernel, which is never inlined. A browser compiles a function only if it runs.
macro_rules! apart {
    ($simd:expr, $body:expr) => {
        $crate::simd::never_inlined(
            #[inline(always)]
            || outlined!($simd, $body),
        )
    };
}
pub(crate) use apart;

#[inline(never)]
pub(crate) fn never_inlined<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Gives a macro the operations that take vectors and give one.
macro_rules! with_operations {
    ($macro:ident) => {
        $macro! {
            add_f32(a, b); sub_f32(a, b); mul_f32(a, b); div_f32(a, b); min_f32(a, b); max_f32(a, b);
            mul_add_f32(a, b, c); sqrt_f32(a); floor_f32(a); less_f32(a, b); less_or_equal_f32(a, b);
            f32_to_i32(a); i32_to_f32(a);
            add_u32(a, b); sub_u32(a, b); mul_u32(a, b); min_u32(a, b); max_u32(a, b); equal_u32(a, b);
            shift_left_u32(a, bits); shift_right_u32(a, bits);
            add_u16(a, b); sub_u16(a, b); mul_round_i16(a, b); low_u16_twice(a); pack_channels(a, b); average_u8(a, b);
            permute(a, indices);
            and(a, b); or(a, b); xor(a, b); select(mask, a, b);
        }
    };
}
pub(super) use with_operations;

macro_rules! declare {
    ($($name:ident($($argument:ident),*);)*) => {
        $(fn $name(self, $($argument: Self::Raw),*) -> Self::Raw;)*
    };
}

/// A set of instructions. A value proves that the processor has it.
///
/// All give the same bits, but that `mul_add_f32` may round once or twice. `min_f32` and `max_f32` give
/// their second argument if either is not a number, and `f32_to_i32` gives `i32::MIN` for what does not fit,
/// but in WebAssembly any number.
/// `permute` stays within each eight lanes. Shifts are by less than 32. `mul_round_i16` is `a * b / 32768`, rounded, for `b` from 0 up. `pack_channels`
/// takes bytes 0 and 2 from `a` and bytes 1 and 3 from `b`, each signed and in 64ths, and limits them to a byte.
pub(crate) trait Simd: Copy {
    const LANES: usize = LANES;
    /// Whether `pick` is one instruction, and a masked store as quick as a plain one.
    const IS_AVX512: bool = false;
    type Raw: Copy;
    /// A word for each lane.
    type Array: bytemuck::Pod;
    /// The same instructions, on twice the lanes.
    type Wide: Simd;

    fn wide(self) -> Self::Wide;
    fn join(self, halves: [Self::Raw; 2]) -> <Self::Wide as Simd>::Raw;
    fn split(self, a: <Self::Wide as Simd>::Raw) -> [Self::Raw; 2];

    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R;
    fn load(self, words: Self::Array) -> Self::Raw;
    fn store(self, a: Self::Raw) -> Self::Array;
    fn splat(self, word: u32) -> Self::Raw;

    with_operations!(declare);

    /// The even ones of the lanes of both.
    fn even_lanes(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;

    /// Lanes from each in turn.
    fn zip(self, a: Self::Raw, b: Self::Raw) -> [Self::Raw; 2];

    /// Of the lanes of both, `index % (2 * LANES)` for each index.
    #[inline(always)]
    fn pick(self, both: [Self::Raw; 2], indices: Self::Raw) -> Self::Raw {
        let (both, mut words) = (
            [self.store(both[0]), self.store(both[1])],
            [self.store(indices)],
        );
        let both: &[u32] = bytemuck::must_cast_slice(&both);
        for word in bytemuck::must_cast_slice_mut::<_, u32>(&mut words) {
            *word = both[*word as usize % both.len()];
        }
        self.load(words[0])
    }

    /// The least lane, if all are numbers.
    fn least_f32(self, a: Self::Raw) -> f32;

    fn bits(self, mask: Self::Raw) -> u32;

    #[inline(always)]
    fn any(self, mask: Self::Raw) -> bool {
        self.bits(mask) != 0
    }

    /// `window[index]` in the low half of each lane, and `window[index + 1]` in the high half.
    fn window_pairs(self, window: &[u16; WINDOW], indices: Self::Raw) -> Self::Raw;

    /// `window[index]` in each lane, for indices within the window.
    #[inline(always)]
    fn window_shorts(self, window: &[u16; WINDOW], indices: Self::Raw) -> Self::Raw {
        self.permute(self.widen(window), indices)
    }

    /// For each eight lanes.
    fn widen(self, shorts: &[u16; LANES]) -> Self::Raw;

    /// The two words at each index from `first`.
    ///
    /// # Safety
    /// They can be read.
    #[allow(unsafe_code)]
    unsafe fn load_pairs(self, first: *const u32, indices: &Self::Array) -> [Self::Raw; 2];

    /// The eight words at each index from `first`.
    ///
    /// # Safety
    /// They can be read.
    #[allow(unsafe_code)]
    #[inline(always)]
    unsafe fn load_eights(self, first: *const u32, indices: &Self::Array) -> [Self::Raw; 8] {
        let mut words = [self.splat(0); 8];
        for (number, pair) in words.as_chunks_mut().0.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            *pair = unsafe { self.load_pairs(first.add(2 * number), indices) };
        }
        words
    }

    /// Filters each byte between the two words at an index in the first of the `rows` and the two in the second, by the low
    /// [`FRACTION_BITS`] of `across` and `down`. The result is laid out as `pack_channels` takes it.
    ///
    /// # Safety
    /// The words can be read.
    #[allow(unsafe_code)]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &Self::Array,
        across: Self::Raw,
        down: Self::Raw,
    ) -> [Self::Raw; 2];

    /// The word at each index times `SCALE` bytes from `base`.
    ///
    /// # Safety
    /// Each of them can be read, and no index is above `i32::MAX`.
    #[allow(unsafe_code)]
    #[inline(always)]
    unsafe fn gather<const SCALE: i32>(self, base: *const u8, indices: Self::Raw) -> Self::Raw {
        let mut words = self.store(indices);
        for word in bytemuck::must_cast_slice_mut::<_, u32>(std::slice::from_mut(&mut words)) {
            // SAFETY: the caller's promise.
            *word = unsafe {
                base.add(*word as usize * SCALE as usize)
                    .cast::<u32>()
                    .read_unaligned()
            };
        }
        self.load(words)
    }
}
