//! Each operation at each level against the scalar one, bit for bit.

#![allow(unsafe_code)]

use super::{scalar::Scalar, *};

const FLOATS: [f32; 24] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    2.5,
    -7.75,
    0.1,
    1e-40,
    1e30,
    -1e30,
    16_777_217.0,
    2_147_483_520.0,
    2_147_483_648.0,
    -2_147_483_648.0,
    -2_147_483_904.0,
    f32::MAX,
    f32::MIN,
    f32::MIN_POSITIVE,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
    -f32::NAN,
];

/// Every pair of the special values, and then words at random.
fn operands<const N: usize>() -> impl Iterator<Item = [[u32; N]; 3]> {
    let random = |index: usize| {
        (index as u32 + 1)
            .wrapping_mul(0x9E37_79B9)
            .rotate_left(13)
            .wrapping_mul(0x85EB_CA6B)
    };
    let word = move |case: usize, operand: usize| match case / FLOATS.len().pow(3) {
        0 => FLOATS[case / FLOATS.len().pow(operand as u32) % FLOATS.len()].to_bits(),
        _ => random(case * 3 + operand),
    };
    (0..20_000).step_by(N).map(move |first| {
        [0, 1, 2].map(|operand| std::array::from_fn(|lane| word(first + lane, operand)))
    })
}

/// Processors make NaNs with different signs and payloads.
fn canonical(word: u32) -> u32 {
    if f32::from_bits(word).is_nan() {
        u32::MAX
    } else {
        word
    }
}

struct Comparison(SimdLevel);

impl Kernel for Comparison {
    fn run<S: Simd>(self, simd: S) {
        self.compare::<LANES>(simd, Scalar);
        self.compare::<WIDE>(simd.wide(), Scalar.wide());

        let numbers: [u32; WIDE] = std::array::from_fn(|lane| lane as u32);
        let halves = Words::halves(simd, Words::load_array(simd.wide(), numbers));
        assert_eq!(halves.map(Words::to_array).as_flattened(), numbers);
        let mut joined = [0; WIDE];
        Words::join(halves).store_slice(&mut joined);
        assert_eq!(joined, numbers);
    }
}

fn array_of<S: Simd>(_: S, words: &[u32]) -> S::Array {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(words))
}

fn load<S: Simd, const N: usize>(simd: S, words: [u32; N]) -> S::Raw {
    simd.load(array_of(simd, &words))
}

fn store<S: Simd, const N: usize>(simd: S, raw: S::Raw) -> [u32; N] {
    bytemuck::cast_slice(&[simd.store(raw)]).try_into().unwrap()
}

impl Comparison {
    fn compare<const N: usize>(&self, simd: impl Simd, scalar: impl Simd) {
        let table: Vec<u32> = (0..80_u32)
            .map(|index| index.wrapping_mul(0x8193_F507))
            .collect();
        for [a, b, c] in operands::<N>() {
            macro_rules! agree {
                ($view:expr; $($operation:ident($($vector:expr),*))*) => {$(
                    let ours: [u32; N] = store(simd, simd.$operation($(load(simd, $vector)),*));
                    let theirs: [u32; N] = store(scalar, scalar.$operation($(load(scalar, $vector)),*));
                    assert_eq!(ours.map($view), theirs.map($view), "{} at {} of {a:x?}, {b:x?}", stringify!($operation), self.0);
                )*};
            }
            let (ours, theirs) = (
                |raw| -> [u32; N] { store(simd, raw) },
                |raw| -> [u32; N] { store(scalar, raw) },
            );
            let mask = c.map(|word| (word as i32 >> 31) as u32);
            let (bits, weights) = (b.map(|word| word % 32), b.map(|word| word & 0x7FFF_7FFF));
            let may_convert =
                |word| !cfg!(target_family = "wasm") || f32::from_bits(word).abs() < 2_f32.powi(31);
            let convertible = a.map(|word| if may_convert(word) { word } else { 0 });
            agree!(canonical; add_f32(a, b) sub_f32(a, b) mul_f32(a, b) div_f32(a, b) sqrt_f32(a) floor_f32(a));
            agree!(|word| word; min_f32(a, b) max_f32(a, b) less_f32(a, b) less_or_equal_f32(a, b) f32_to_i32(convertible) i32_to_f32(a)
                add_u32(a, b) sub_u32(a, b) mul_u32(a, b) min_u32(a, b) max_u32(a, b) equal_u32(a, b)
                add_u16(a, b) sub_u16(a, b) mul_round_i16(a, weights) low_u16_twice(a) pack_channels(a, b) average_u8(a, b)
                even_lanes(a, b) permute(a, b) and(a, b) or(a, b) xor(a, b) select(mask, a, b)
                shift_left_u32(a, bits) shift_right_u32(a, bits));

            let [first, second, third] = [a, b, c].map(|words| load(simd, words));
            for (lane, sum) in ours(simd.mul_add_f32(first, second, third))
                .into_iter()
                .enumerate()
            {
                let [a, b, c] = [a, b, c].map(|vector| f32::from_bits(vector[lane]));
                let roundings = [a * b + c, a.mul_add(b, c)].map(|sum| canonical(sum.to_bits()));
                assert!(
                    roundings.contains(&canonical(sum)),
                    "{a} * {b} + {c} at {}",
                    self.0
                );
            }

            let numbers = a.map(|word| word as i32 as f32);
            assert_eq!(simd.bits(load(simd, mask)), scalar.bits(load(scalar, mask)));
            assert_eq!(
                simd.least_f32(load(simd, numbers.map(f32::to_bits))),
                numbers.into_iter().fold(f32::MAX, f32::min)
            );
            assert_eq!(
                simd.zip(first, second).map(ours),
                scalar.zip(load(scalar, a), load(scalar, b)).map(theirs)
            );
            assert_eq!(
                ours(simd.pick([first, second], third)),
                c.map(|index| [a, b].as_flattened()[index as usize % (2 * N)])
            );
            assert_eq!(ours(simd.splat(a[1])), [a[1]; N]);

            let shorts: [u16; WINDOW] = std::array::from_fn(|lane| (a[lane] >> 9) as u16);
            let short = |index: u32| u32::from(shorts[index as usize]);
            let (pairs, within) = (b.map(|word| word % 7), b.map(|word| word % 8));
            assert_eq!(
                ours(simd.widen(&shorts)),
                std::array::from_fn(|lane| short(lane as u32 % 8))
            );
            assert_eq!(
                ours(simd.window_pairs(&shorts, load(simd, pairs))),
                pairs.map(|index| short(index) | short(index + 1) << 16)
            );
            assert_eq!(
                ours(simd.window_shorts(&shorts, load(simd, within))),
                within.map(short)
            );

            let (indices, rows) = (
                b.map(|word| word % 63),
                [table.as_ptr(), table[9..].as_ptr()],
            );
            let (array, base) = (&array_of(simd, &indices), rows[0].cast());
            let words = [0, 1, 2, 3, 4, 5, 6, 7]
                .map(|next| indices.map(|index| table[index as usize + next]));
            // SAFETY: eight words from every index lie in the table, in either row.
            unsafe {
                assert_eq!(simd.load_pairs(rows[0], array).map(ours), words[..2]);
                assert_eq!(simd.load_eights(rows[0], array).map(ours), words);
                assert_eq!(
                    simd.bilinear(rows, array, first, third).map(ours),
                    scalar
                        .bilinear(
                            rows,
                            &array_of(scalar, &indices),
                            load(scalar, a),
                            load(scalar, c)
                        )
                        .map(theirs)
                );
                assert_eq!(ours(simd.gather::<4>(base, load(simd, indices))), words[0]);
                assert_eq!(
                    ours(simd.gather::<2>(base, load(simd, indices))),
                    theirs(scalar.gather::<2>(base, load(scalar, indices)))
                );
            }
        }
    }
}

#[test]
fn filtering_sixteen_lanes_is_bilinear() {
    let texels = [
        [0, 255, 10, 200],
        [255, 255, 90, 0],
        [64, 0, 255, 7],
        [255, 3, 0, 100],
    ];
    let (simd, words) = (Twice(Scalar), texels.map(u32::from_le_bytes));
    let mut places = Places::<_, 1>::new(simd);
    let mut lookups = Lookups::new(&words, 2, &mut places);
    lookups.set_place(0, [lane_numbers(simd) * 4.0, splat(simd, 48.0)], 2);
    let mut pixels = [0; WIDE];
    lookups.filtered(0).to_pixels(32).store_slice(&mut pixels);
    for (lane, pixel) in pixels.into_iter().enumerate() {
        for (channel, value) in pixel.to_le_bytes().into_iter().enumerate() {
            let [a, b, c, d] = texels.map(|texel| f32::from(texel[channel]));
            let across = lane as f32 / 16.0;
            let exact = 0.25 * (a + (b - a) * across) + 0.75 * (c + (d - c) * across);
            assert!(
                (f32::from(value) - exact).abs() <= 0.52,
                "lane {lane}, channel {channel}"
            );
        }
    }
}

#[test]
fn every_operation_agrees_with_the_scalar_one() {
    compare_every_level();
}

/// `web/tests/checks.rs` calls it too.
pub(crate) fn compare_every_level() {
    SimdLevel::available().for_each(|level| run(level, Comparison(level)));
}

#[test]
fn a_write_whose_end_wraps_round_is_refused() {
    let refuses = |write: fn(SharedPixels)| {
        let panic = std::panic::catch_unwind(|| write(SharedPixels::new(&mut [[0; 4]; 16])));
        // Overflow checks would panic too, but a release build has none.
        assert!(
            panic
                .unwrap_err()
                .downcast_ref::<&str>()
                .unwrap()
                .starts_with("assertion")
        );
    };
    // SAFETY: there is one thread.
    unsafe {
        refuses(|pixels| pixels.write(usize::MAX, 1, &[0; 2]));
        refuses(|pixels| pixels.write(0, 1 << (usize::BITS - 1), &[0; 3]));
        refuses(|pixels| pixels.write_vector(usize::MAX - 3, Words::splat(Scalar, 0)));
    }
}
