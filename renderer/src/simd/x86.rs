//! Eight lanes of AVX2; or of AVX-512, which has twice the registers.

#![allow(unsafe_code)]

use std::arch::{asm, x86_64::*};
use std::mem::transmute;

use super::{LANES, Simd, Twice, WINDOW, memory::addresses};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct X86<const AVX512: bool>(());

pub(super) type Avx2 = X86<false>;
pub(super) type Avx512 = X86<true>;

impl<const AVX512: bool> X86<AVX512> {
    pub fn detect() -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        let avx512 = has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq");
        let bit_counts = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
        (has!("avx2") && has!("fma") && bit_counts && (avx512 || !AVX512)).then_some(Self(()))
    }
}

impl Avx512 {
    /// The first processors with AVX-512, Skylake and Cascade Lake, lower their clock for it. Later ones have VBMI2.
    pub fn beats_avx2(self) -> bool {
        std::arch::is_x86_feature_detected!("avx512vbmi2")
    }
}

#[inline]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[inline]
#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512bw,avx512dq")]
fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
    // Without an aligned local, the compiler spills registers across cache lines.
    let anchor = std::mem::MaybeUninit::<super::Aligned<u8>>::uninit();
    std::hint::black_box(&anchor);
    kernel()
}

/// One instruction. Given its intrinsic, the compiler rewrites it as several.
macro_rules! opaque {
    ($name:ident, $instruction:literal) => {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn $name(a: __m256i, b: __m256i) -> __m256i {
            let out;
            // SAFETY: it touches only these registers.
            unsafe {
                asm!(concat!($instruction, " {}, {}, {}"), lateout(ymm_reg) out, in(ymm_reg) a, in(ymm_reg) b, options(pure, nomem, nostack, preserves_flags))
            };
            out
        }
    };
}
opaque!(shuffle_bytes, "vpshufb");

macro_rules! intrinsics {
    ($($name:ident($($argument:ident),*) = $intrinsic:expr;)*) => {
        $(#[inline(always)]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name(self, $($argument: Self::Raw),*) -> Self::Raw {
            // SAFETY: `self` proves that the processor has it, and any bits are a vector of any kind.
            unsafe { transmute($intrinsic($(transmute($argument)),*)) }
        })*
    };
}
pub(super) use intrinsics;

/// How a level has sixteen lanes.
pub(crate) trait Widen: Copy {
    type Wide: Simd;

    fn widened(self) -> Self::Wide;
    fn joined(self, halves: [__m256i; 2]) -> <Self::Wide as Simd>::Raw;
    fn halves(self, a: <Self::Wide as Simd>::Raw) -> [__m256i; 2];
}

impl Widen for Avx2 {
    type Wide = Twice<Self>;

    #[inline(always)]
    fn widened(self) -> Twice<Self> {
        Twice(self)
    }

    #[inline(always)]
    fn joined(self, halves: [__m256i; 2]) -> [__m256i; 2] {
        halves
    }

    #[inline(always)]
    fn halves(self, halves: [__m256i; 2]) -> [__m256i; 2] {
        halves
    }
}

impl<const AVX512: bool> Simd for X86<AVX512>
where
    Self: Widen,
{
    type Raw = __m256i;
    type Array = [u32; LANES];
    type Wide = <Self as Widen>::Wide;

    #[inline(always)]
    fn wide(self) -> <Self as Widen>::Wide {
        self.widened()
    }

    #[inline(always)]
    fn join(self, halves: [__m256i; 2]) -> <<Self as Widen>::Wide as Simd>::Raw {
        self.joined(halves)
    }

    #[inline(always)]
    fn split(self, a: <<Self as Widen>::Wide as Simd>::Raw) -> [__m256i; 2] {
        self.halves(a)
    }

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves that the processor has these features.
        unsafe {
            if AVX512 {
                with_avx512(kernel)
            } else {
                with_avx2(kernel)
            }
        }
    }

    #[inline(always)]
    fn load(self, words: [u32; LANES]) -> __m256i {
        // SAFETY: any 256 bits are a vector.
        unsafe { transmute(words) }
    }

    #[inline(always)]
    fn store(self, a: __m256i) -> [u32; LANES] {
        // SAFETY: any 256 bits are eight words.
        unsafe { transmute(a) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m256i {
        // SAFETY: `self` proves that the processor has AVX2.
        unsafe { _mm256_set1_epi32(word as i32) }
    }

    intrinsics! {
        add_f32(a, b) = _mm256_add_ps;
        sub_f32(a, b) = _mm256_sub_ps;
        mul_f32(a, b) = _mm256_mul_ps;
        div_f32(a, b) = _mm256_div_ps;
        min_f32(a, b) = _mm256_min_ps;
        max_f32(a, b) = _mm256_max_ps;
        mul_add_f32(a, b, c) = _mm256_fmadd_ps;
        sqrt_f32(a) = _mm256_sqrt_ps;
        floor_f32(a) = _mm256_floor_ps;
        less_f32(a, b) = _mm256_cmp_ps::<_CMP_LT_OQ>;
        less_or_equal_f32(a, b) = _mm256_cmp_ps::<_CMP_LE_OQ>;
        f32_to_i32(a) = _mm256_cvttps_epi32;
        i32_to_f32(a) = _mm256_cvtepi32_ps;
        add_u32(a, b) = _mm256_add_epi32;
        sub_u32(a, b) = _mm256_sub_epi32;
        mul_u32(a, b) = _mm256_mullo_epi32;
        min_u32(a, b) = _mm256_min_epu32;
        max_u32(a, b) = _mm256_max_epu32;
        equal_u32(a, b) = _mm256_cmpeq_epi32;
        shift_left_u32(a, bits) = _mm256_sllv_epi32;
        shift_right_u32(a, bits) = _mm256_srlv_epi32;
        add_u16(a, b) = _mm256_add_epi16;
        sub_u16(a, b) = _mm256_sub_epi16;
        mul_round_i16(a, b) = _mm256_mulhrs_epi16;
        pack_channels(a, b) = pack_channels;
        average_u8(a, b) = _mm256_avg_epu8;
        even_lanes(a, b) = even_lanes;
        permute(a, indices) = _mm256_permutevar8x32_epi32;
        and(a, b) = _mm256_and_si256;
        or(a, b) = _mm256_or_si256;
        xor(a, b) = _mm256_xor_si256;
    }

    #[inline(always)]
    fn low_u16_twice(self, a: __m256i) -> __m256i {
        // SAFETY: `self` proves that the processor has AVX2.
        unsafe { shuffled(a, [0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13]) }
    }

    #[inline(always)]
    fn zip(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves that the processor has AVX2.
        unsafe {
            let (low, high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            [
                _mm256_permute2x128_si256::<0x20>(low, high),
                _mm256_permute2x128_si256::<0x31>(low, high),
            ]
        }
    }

    #[inline(always)]
    fn select(self, mask: __m256i, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves that the processor has AVX2.
        unsafe { select(mask, a, b) }
    }

    #[inline(always)]
    fn least_f32(self, a: __m256i) -> f32 {
        // SAFETY: as above.
        unsafe {
            let a = _mm256_castsi256_ps(a);
            let four = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps::<1>(a));
            let two = _mm_min_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)))
        }
    }

    #[inline(always)]
    fn bits(self, mask: __m256i) -> u32 {
        // SAFETY: as above.
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(mask)) as u32 }
    }

    #[inline(always)]
    fn window_pairs(self, window: &[u16; WINDOW], indices: __m256i) -> __m256i {
        // SAFETY: as above.
        unsafe { window_pairs(window, indices) }
    }

    #[inline(always)]
    fn widen(self, shorts: &[u16; LANES]) -> __m256i {
        // SAFETY: as above.
        unsafe { _mm256_cvtepu16_epi32(bytemuck::cast(*shorts)) }
    }

    #[inline(always)]
    unsafe fn load_pairs(self, first: *const u32, indices: &[u32; LANES]) -> [__m256i; 2] {
        let [starts] = addresses([first], indices);
        // SAFETY: as above, and the caller's promise.
        unsafe { transposed(four_pairs(starts, 0), four_pairs(starts, 2)) }
    }

    #[inline(always)]
    unsafe fn load_eights(self, first: *const u32, indices: &[u32; LANES]) -> [__m256i; 8] {
        let [starts] = addresses([first], indices);
        // SAFETY: as above, and the caller's promise.
        let ([a, b, c, d], [e, f, g, h]) =
            unsafe { (four_words(starts, 0), four_words(starts, 4)) };
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &[u32; LANES],
        across: __m256i,
        down: __m256i,
    ) -> [__m256i; 2] {
        const LANES_0_1: [u8; 16] = [0, 1, 0, 1, 0, 1, 0, 1, 4, 5, 4, 5, 4, 5, 4, 5];
        const LANES_2_3: [u8; 16] = [8, 9, 8, 9, 8, 9, 8, 9, 12, 13, 12, 13, 12, 13, 12, 13];
        let [upper, lower] = addresses(rows, indices);
        // SAFETY: as above, and the caller's promise.
        unsafe {
            // The bytes `64 - across` and `across`.
            let across = _mm256_mullo_epi16(self.and(across, self.splat(63)), self.splat(255));
            let across = self.add_u16(across, self.splat(64));
            let down = _mm256_srli_epi16::<1>(_mm256_slli_epi16::<10>(down));
            transposed(
                four_filtered(
                    [four_pairs(upper, 0), four_pairs(lower, 0)],
                    [shuffled(across, LANES_0_1), shuffled(down, LANES_0_1)],
                ),
                four_filtered(
                    [four_pairs(upper, 2), four_pairs(lower, 2)],
                    [shuffled(across, LANES_2_3), shuffled(down, LANES_2_3)],
                ),
            )
        }
    }

    #[inline(always)]
    unsafe fn gather<const SCALE: i32>(self, base: *const u8, indices: __m256i) -> __m256i {
        // SAFETY: as above, and the caller's promise.
        unsafe { gather::<SCALE>(base, self.store(indices)) }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn select(mask: __m256i, a: __m256i, b: __m256i) -> __m256i {
    _mm256_castps_si256(_mm256_blendv_ps(
        _mm256_castsi256_ps(b),
        _mm256_castsi256_ps(a),
        _mm256_castsi256_ps(mask),
    ))
}

#[inline]
#[target_feature(enable = "avx2")]
fn window_pairs(window: &[u16; WINDOW], indices: __m256i) -> __m256i {
    let window = _mm256_broadcastsi128_si256(bytemuck::cast(*window));
    _mm256_shuffle_epi8(
        window,
        _mm256_add_epi32(
            _mm256_mullo_epi32(indices, _mm256_set1_epi32(0x0202_0202)),
            _mm256_set1_epi32(0x0302_0100),
        ),
    )
}

#[inline]
#[target_feature(enable = "avx2")]
fn even_lanes(a: __m256, b: __m256) -> __m256i {
    _mm256_permute4x64_epi64::<0xD8>(_mm256_castps_si256(_mm256_shuffle_ps::<0x88>(a, b)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn shuffled(a: __m256i, order: [u8; 16]) -> __m256i {
    shuffle_bytes(a, bytemuck::cast([order; 2]))
}

#[inline]
#[target_feature(enable = "avx2")]
fn pack_channels(a: __m256i, b: __m256i) -> __m256i {
    shuffled(
        _mm256_packus_epi16(_mm256_srai_epi16::<6>(a), _mm256_srai_epi16::<6>(b)),
        [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15],
    )
}

/// The pairs of two lanes from `first` on, in each half. Plain loads take half the time of gathers.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn four_pairs(starts: [*const u32; LANES], first: usize) -> __m256i {
    // SAFETY: the caller promises that the pairs can be read.
    let pair =
        |lane: usize| _mm256_set1_epi64x(unsafe { starts[lane].cast::<i64>().read_unaligned() });
    let low = _mm256_blend_epi32::<0x0C>(pair(first), pair(first + 1));
    let high = _mm256_blend_epi32::<0xC0>(pair(first + 4), pair(first + 5));
    _mm256_blend_epi32::<0xF0>(low, high)
}

/// Each lane's four words from `first` on.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn four_words(starts: [*const u32; LANES], first: usize) -> [__m256i; 4] {
    // SAFETY: the caller promises that the words can be read.
    let two = |lane: usize| unsafe {
        _mm256_loadu2_m128i(
            starts[lane + 4].add(first).cast(),
            starts[lane].add(first).cast(),
        )
    };
    let (a, b, c, d) = (two(0), two(1), two(2), two(3));
    let [first, second] = transposed(_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d));
    let [third, fourth] = transposed(_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
    [first, second, third, fourth]
}

/// From two results of `four_pairs` to each lane's first word, and its second.
#[inline]
#[target_feature(enable = "avx2")]
fn transposed(a: __m256i, b: __m256i) -> [__m256i; 2] {
    let (a, b) = (_mm256_castsi256_ps(a), _mm256_castsi256_ps(b));
    [
        _mm256_castps_si256(_mm256_shuffle_ps::<0x88>(a, b)),
        _mm256_castps_si256(_mm256_shuffle_ps::<0xDD>(a, b)),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn four_filtered([upper, lower]: [__m256i; 2], [across, down]: [__m256i; 2]) -> __m256i {
    const BY_CHANNEL: [u8; 16] = [0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15];
    let upper = _mm256_maddubs_epi16(shuffled(upper, BY_CHANNEL), across);
    let lower = _mm256_maddubs_epi16(shuffled(lower, BY_CHANNEL), across);
    _mm256_add_epi16(
        upper,
        _mm256_mulhrs_epi16(_mm256_sub_epi16(lower, upper), down),
    )
}

/// Plain loads are as quick as the gather instruction, which some microcode makes far slower.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn gather<const SCALE: i32>(base: *const u8, indices: [u32; LANES]) -> __m256i {
    let word = |lane: usize| {
        let offset = super::memory::load_lane(&indices[lane]) as usize * SCALE as usize;
        // SAFETY: the caller of `Simd::gather` promises that the words can be read.
        _mm256_set1_epi32(unsafe { base.add(offset).cast::<i32>().read_unaligned() })
    };
    let two = |first: usize| _mm256_blend_epi32::<0xAA>(word(first), word(first + 1));
    let four = |first: usize| _mm256_blend_epi32::<0xCC>(two(first), two(first + 2));
    _mm256_blend_epi32::<0xF0>(four(0), four(4))
}
