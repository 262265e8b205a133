//! Sixteen lanes in one register of AVX-512.

#![allow(unsafe_code)]

use std::arch::{asm, x86_64::*};
use std::mem::transmute;

use super::x86::{Avx512, Widen, intrinsics};
use super::{LANES, Simd, WIDE, WINDOW, memory::load_lane, twice};

#[derive(Clone, Copy)]
pub(crate) struct Zmm(Avx512);

impl Widen for Avx512 {
    type Wide = Zmm;

    #[inline(always)]
    fn widened(self) -> Zmm {
        Zmm(self)
    }

    #[inline(always)]
    fn joined(self, halves: [__m256i; 2]) -> __m512i {
        // SAFETY: `self` proves that the processor has AVX-512.
        unsafe { join(halves) }
    }

    #[inline(always)]
    fn halves(self, a: __m512i) -> [__m256i; 2] {
        // SAFETY: as above.
        unsafe { split(a) }
    }
}

impl Simd for Zmm {
    const LANES: usize = WIDE;
    const IS_AVX512: bool = true;
    type Raw = __m512i;
    type Array = [u32; WIDE];

    twice::as_wide!();

    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.0.enter(kernel)
    }

    #[inline(always)]
    fn load(self, words: [u32; WIDE]) -> __m512i {
        // SAFETY: any 512 bits are a vector.
        unsafe { transmute(words) }
    }

    #[inline(always)]
    fn store(self, a: __m512i) -> [u32; WIDE] {
        // SAFETY: any 512 bits are sixteen words.
        unsafe { transmute(a) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m512i {
        // SAFETY: `self` proves that the processor has AVX-512.
        unsafe { _mm512_set1_epi32(word as i32) }
    }

    intrinsics! {
        add_f32(a, b) = _mm512_add_ps;
        sub_f32(a, b) = _mm512_sub_ps;
        mul_f32(a, b) = _mm512_mul_ps;
        div_f32(a, b) = _mm512_div_ps;
        min_f32(a, b) = _mm512_min_ps;
        max_f32(a, b) = _mm512_max_ps;
        mul_add_f32(a, b, c) = _mm512_fmadd_ps;
        sqrt_f32(a) = _mm512_sqrt_ps;
        floor_f32(a) = _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>;
        less_f32(a, b) = compare::<_CMP_LT_OQ>;
        less_or_equal_f32(a, b) = compare::<_CMP_LE_OQ>;
        f32_to_i32(a) = _mm512_cvttps_epi32;
        i32_to_f32(a) = _mm512_cvtepi32_ps;
        add_u32(a, b) = _mm512_add_epi32;
        sub_u32(a, b) = _mm512_sub_epi32;
        mul_u32(a, b) = _mm512_mullo_epi32;
        min_u32(a, b) = _mm512_min_epu32;
        max_u32(a, b) = _mm512_max_epu32;
        equal_u32(a, b) = equal;
        shift_left_u32(a, bits) = _mm512_sllv_epi32;
        shift_right_u32(a, bits) = _mm512_srlv_epi32;
        add_u16(a, b) = _mm512_add_epi16;
        sub_u16(a, b) = _mm512_sub_epi16;
        mul_round_i16(a, b) = _mm512_mulhrs_epi16;
        low_u16_twice(a) = low_u16_twice;
        pack_channels(a, b) = pack_channels;
        average_u8(a, b) = _mm512_avg_epu8;
        even_lanes(a, b) = even_lanes;
        permute(a, indices) = permute;
        and(a, b) = _mm512_and_si512;
        or(a, b) = _mm512_or_si512;
        xor(a, b) = _mm512_xor_si512;
        select(mask, a, b) = select;
    }

    #[inline(always)]
    fn zip(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        let first = self.load([0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23]);
        let second = self.add_u32(first, self.splat(LANES as u32));
        [self.pick([a, b], first), self.pick([a, b], second)]
    }

    #[inline(always)]
    fn pick(self, [a, b]: [__m512i; 2], indices: __m512i) -> __m512i {
        // SAFETY: `self` proves that the processor has AVX-512.
        unsafe { _mm512_permutex2var_epi32(a, indices, b) }
    }

    #[inline(always)]
    fn least_f32(self, a: __m512i) -> f32 {
        let [low, high] = self.0.split(a);
        self.0.least_f32(self.0.min_f32(low, high))
    }

    #[inline(always)]
    fn bits(self, mask: __m512i) -> u32 {
        // SAFETY: as above.
        unsafe { _mm512_movepi32_mask(mask).into() }
    }

    #[inline(always)]
    fn window_pairs(self, window: &[u16; WINDOW], indices: __m512i) -> __m512i {
        let [low, high] = self.0.split(indices);
        self.0.join([
            self.0.window_pairs(window, low),
            self.0.window_pairs(window, high),
        ])
    }

    #[inline(always)]
    fn widen(self, shorts: &[u16; LANES]) -> __m512i {
        self.0.join([self.0.widen(shorts); 2])
    }

    #[inline(always)]
    unsafe fn load_pairs(self, first: *const u32, indices: &[u32; WIDE]) -> [__m512i; 2] {
        // SAFETY: as above, and the caller's promise.
        unsafe {
            let ([a], [b]) = (
                eight_pairs([first], indices, 0),
                eight_pairs([first], indices, 2),
            );
            transposed(a, b)
        }
    }

    #[inline(always)]
    unsafe fn load_eights(self, first: *const u32, indices: &[u32; WIDE]) -> [__m512i; 8] {
        // SAFETY: as above, and the caller's promise.
        unsafe { load_eights(first, indices) }
    }

    #[inline(always)]
    unsafe fn bilinear(
        self,
        rows: [*const u32; 2],
        indices: &[u32; WIDE],
        across: __m512i,
        down: __m512i,
    ) -> [__m512i; 2] {
        const LANES_0_1: [u8; 16] = [0, 1, 0, 1, 0, 1, 0, 1, 4, 5, 4, 5, 4, 5, 4, 5];
        const LANES_2_3: [u8; 16] = [8, 9, 8, 9, 8, 9, 8, 9, 12, 13, 12, 13, 12, 13, 12, 13];
        // SAFETY: as above, and the caller's promise.
        unsafe {
            // The bytes `64 - across` and `across`.
            let across = _mm512_mullo_epi16(self.and(across, self.splat(63)), self.splat(255));
            let across = self.add_u16(across, self.splat(64));
            let down = _mm512_srli_epi16::<1>(_mm512_slli_epi16::<10>(down));
            transposed(
                eight_filtered(
                    eight_pairs(rows, indices, 0),
                    [shuffled(across, LANES_0_1), shuffled(down, LANES_0_1)],
                ),
                eight_filtered(
                    eight_pairs(rows, indices, 2),
                    [shuffled(across, LANES_2_3), shuffled(down, LANES_2_3)],
                ),
            )
        }
    }

    #[inline(always)]
    unsafe fn gather<const SCALE: i32>(self, base: *const u8, indices: __m512i) -> __m512i {
        let [low, high] = self.0.split(indices);
        // SAFETY: the caller's promise.
        self.0.join(unsafe {
            [
                self.0.gather::<SCALE>(base, low),
                self.0.gather::<SCALE>(base, high),
            ]
        })
    }
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn join([low, high]: [__m256i; 2]) -> __m512i {
    _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn split(a: __m512i) -> [__m256i; 2] {
    [_mm512_castsi512_si256(a), _mm512_extracti64x4_epi64::<1>(a)]
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn compare<const PREDICATE: i32>(a: __m512, b: __m512) -> __m512i {
    _mm512_movm_epi32(_mm512_cmp_ps_mask::<PREDICATE>(a, b))
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn equal(a: __m512i, b: __m512i) -> __m512i {
    _mm512_movm_epi32(_mm512_cmpeq_epi32_mask(a, b))
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn select(mask: __m512i, a: __m512i, b: __m512i) -> __m512i {
    _mm512_mask_blend_epi32(_mm512_movepi32_mask(mask), b, a)
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn permute(a: __m512i, indices: __m512i) -> __m512i {
    let halves = join([_mm256_setzero_si256(), _mm256_set1_epi32(LANES as i32)]);
    let within = _mm512_and_si512(indices, _mm512_set1_epi32(LANES as i32 - 1));
    _mm512_permutexvar_epi32(_mm512_or_si512(within, halves), a)
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn even_lanes(a: __m512i, b: __m512i) -> __m512i {
    let evens = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    _mm512_permutex2var_epi32(a, evens, b)
}

/// One instruction. Given its intrinsic, the compiler rewrites it as several.
#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn shuffled(a: __m512i, bytes: [u8; 16]) -> __m512i {
    let order = _mm512_broadcast_i32x4(bytemuck::cast(bytes));
    let out;
    // SAFETY: it touches only these registers.
    unsafe {
        asm!("vpshufb {}, {}, {}", lateout(zmm_reg) out, in(zmm_reg) a, in(zmm_reg) order, options(pure, nomem, nostack, preserves_flags))
    };
    out
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn low_u16_twice(a: __m512i) -> __m512i {
    shuffled(a, [0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13])
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn pack_channels(a: __m512i, b: __m512i) -> __m512i {
    shuffled(
        _mm512_packus_epi16(_mm512_srai_epi16::<6>(a), _mm512_srai_epi16::<6>(b)),
        [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15],
    )
}

/// For each row, the pairs of two lanes from `first` on, in each quarter.
#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
unsafe fn eight_pairs<const ROWS: usize>(
    rows: [*const u32; ROWS],
    indices: &[u32; WIDE],
    first: usize,
) -> [__m512i; ROWS] {
    let mut quarters = [[_mm512_setzero_si512(); 4]; ROWS];
    for quarter in 0..4 {
        let lanes = &indices[first + 4 * quarter..];
        let (even, odd) = (load_lane(&lanes[0]) as usize, load_lane(&lanes[1]) as usize);
        for (quarters, row) in quarters.iter_mut().zip(rows) {
            // SAFETY: the caller promises that the pairs can be read. Given intrinsics, the compiler would use shuffles.
            unsafe {
                asm!(
                    "vpbroadcastq {0}, qword ptr [{2} + 4 * {3}]",
                    "vpbroadcastq {0}{{{1}}}, qword ptr [{2} + 4 * {4}]",
                    lateout(zmm_reg) quarters[quarter], in(kreg) 0xAA_u8, in(reg) row, in(reg) even, in(reg) odd,
                    options(pure, readonly, nostack, preserves_flags)
                );
            }
        }
    }
    let mut pairs = [_mm512_setzero_si512(); ROWS];
    for (pairs, [a, b, c, d]) in pairs.iter_mut().zip(quarters) {
        *pairs = _mm512_shuffle_i64x2::<0x88>(
            _mm512_shuffle_i64x2::<0>(a, b),
            _mm512_shuffle_i64x2::<0>(c, d),
        );
    }
    pairs
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
unsafe fn load_eights(first: *const u32, indices: &[u32; WIDE]) -> [__m512i; 8] {
    // SAFETY: the caller promises that the words can be read.
    let words = |lane: usize| unsafe {
        _mm256_loadu_si256(first.add(load_lane(&indices[lane]) as usize).cast())
    };
    let two = |lane: usize| join([words(lane), words(lane + 4)]);
    // Their quarters are the first four words of four lanes, their last four, and the same of the next four lanes.
    let eight = |lane: usize| {
        let (a, b, c, d) = (two(lane), two(lane + 1), two(lane + 2), two(lane + 3));
        let [first, second] = transposed(_mm512_unpacklo_epi64(a, b), _mm512_unpacklo_epi64(c, d));
        let [third, fourth] = transposed(_mm512_unpackhi_epi64(a, b), _mm512_unpackhi_epi64(c, d));
        [first, second, third, fourth]
    };
    let (low, high, mut all) = (eight(0), eight(LANES), [_mm512_setzero_si512(); 8]);
    for word in 0..4 {
        all[word] = _mm512_shuffle_i32x4::<0x88>(low[word], high[word]);
        all[word + 4] = _mm512_shuffle_i32x4::<0xDD>(low[word], high[word]);
    }
    all
}

/// From two results of `eight_pairs` to each lane's first word, and its second.
#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn transposed(a: __m512i, b: __m512i) -> [__m512i; 2] {
    let (a, b) = (_mm512_castsi512_ps(a), _mm512_castsi512_ps(b));
    [
        _mm512_castps_si512(_mm512_shuffle_ps::<0x88>(a, b)),
        _mm512_castps_si512(_mm512_shuffle_ps::<0xDD>(a, b)),
    ]
}

#[inline]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]
fn eight_filtered([upper, lower]: [__m512i; 2], [across, down]: [__m512i; 2]) -> __m512i {
    const BY_CHANNEL: [u8; 16] = [0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15];
    let upper = _mm512_maddubs_epi16(shuffled(upper, BY_CHANNEL), across);
    let lower = _mm512_maddubs_epi16(shuffled(lower, BY_CHANNEL), across);
    _mm512_add_epi16(
        upper,
        _mm512_mulhrs_epi16(_mm512_sub_epi16(lower, upper), down),
    )
}
