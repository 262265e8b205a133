use proptest::prelude::*;
use skyridge_terrain::{
    Algorithm, Edges, Generator, Heightmap, alpine, diamond_square, smooth, testing,
};

const FRACTALS: [Algorithm; 3] = [Algorithm::DiamondSquare, Algorithm::Fbm, Algorithm::Ridged];

/// FNV-1a.
fn checksum<T: Copy + Into<u64>>(samples: &[T]) -> u64 {
    samples.iter().fold(0xcbf2_9ce4_8422_2325, |sum, &sample| {
        (sum ^ sample.into()).wrapping_mul(0x100_0000_01b3)
    })
}

fn on_threads(count: usize, generate: impl Fn() -> Heightmap + Send) -> Heightmap {
    rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .build()
        .unwrap()
        .install(generate)
}

#[test]
fn a_seed_names_one_terrain_for_good() {
    let mut bytes = vec![0_u8; 256 * 256];
    diamond_square(&mut bytes, 7, 128);
    smooth(&mut bytes, &mut [0; 256], Edges::Wrap, 2);
    let mut sums = vec![checksum(&bytes), checksum(alpine(1).samples())];
    for algorithm in FRACTALS {
        let plain = Generator::new(algorithm, 7).with_size(256);
        let eroded = plain.with_size(330).with_roughness(0.8).with_erosion(0.6);
        sums.extend([plain, eroded].map(|recipe| checksum(recipe.generate().unwrap().samples())));
    }
    assert_eq!(
        sums,
        [
            15273625995983303882,
            15931239545867781048,
            13152825360885389955,
            4875390998080546099,
            7494968647843093035,
            2338817547036805744,
            666060750618431122,
            4594012207293402899
        ]
    );
}

#[test]
fn the_thread_count_changes_nothing() {
    for algorithm in FRACTALS.into_iter().chain([Algorithm::Alpine]) {
        let generate = || {
            Generator::new(algorithm, 3)
                .with_size(310)
                .with_erosion(0.7)
                .generate()
                .unwrap()
        };
        assert!(
            on_threads(1, generate) == on_threads(5, generate),
            "{algorithm:?}"
        );
    }
}

#[test]
fn no_place_is_biased() {
    for algorithm in FRACTALS {
        testing::is_unbiased(400, |seed| {
            Generator::new(algorithm, seed)
                .with_size(32)
                .generate()
                .unwrap()
        })
        .unwrap();
    }
}

#[test]
fn the_bias_check_sees_a_dent_and_a_seam() {
    let spoilt = |change: fn(usize, u16) -> u16| {
        testing::is_unbiased(400, |seed| {
            let map = Generator::new(Algorithm::Fbm, seed)
                .with_size(32)
                .generate()
                .unwrap();
            let samples = map
                .samples()
                .iter()
                .enumerate()
                .map(|(cell, &sample)| change(cell, sample));
            Heightmap::new(32, 32, samples.collect()).unwrap()
        })
    };
    assert!(
        spoilt(|cell, sample| if cell == 16 * 32 + 16 {
            sample / 2
        } else {
            sample
        })
        .is_err()
    );
    assert!(spoilt(|cell, sample| sample / 2 + 300 * (cell % 32) as u16).is_err());
}

/// A low sun shows curvature. Plain diamond-square gathers it on its first lattice's points and lines.
#[test]
fn diamond_square_has_no_creases_or_spikes() {
    const SIDE: usize = 256;
    for (roughness, most) in [(0, 2.5), (128, 1.3), (255, 1.3)] {
        // Sums and counts on the first lattice's points, on its lines, and elsewhere.
        let mut bends = [(0.0, 0.0); 3];
        for seed in 0..8 {
            let mut map = vec![0_u16; SIDE * SIDE];
            diamond_square(&mut map, seed, roughness);
            let at = |x: usize, y: usize| f64::from(map[y % SIDE * SIDE + x % SIDE]);
            for (x, y) in (SIDE..2 * SIDE)
                .step_by(2)
                .flat_map(|x| (SIDE..2 * SIDE).step_by(2).map(move |y| (x, y)))
            {
                let class = &mut bends[usize::from(x % 16 != 0) + usize::from(y % 16 != 0)];
                class.0 += (at(x - 2, y) + at(x + 2, y) + at(x, y - 2) + at(x, y + 2)
                    - 4.0 * at(x, y))
                .abs();
                class.1 += 1.0;
            }
        }
        let [points, lines, elsewhere] = bends.map(|(sum, count)| sum / count);
        assert!(
            points < most * elsewhere && lines < 1.2 * elsewhere,
            "{roughness}: {points} {lines} {elsewhere}"
        );
    }
}

#[test]
fn alpine_has_lakes_gentle_ground_and_steep_summits() {
    let map = alpine(5);
    testing::wraps_without_seam(&map).unwrap();
    let share = |test: &dyn Fn(glam::Vec2) -> bool| {
        (0..10_000)
            .filter(|index| {
                test(glam::Vec2::new((index % 100) as f32, (index / 100) as f32) * 163.0)
            })
            .count() as f32
            / 1e4
    };
    assert!((0.07..0.11).contains(&share(&|at| map.altitude_at(at).unwrap() < 0.0)));
    assert!(share(&|at| map.normal_at(at).unwrap().z > 20_f32.to_radians().cos()) > 0.2);
    assert!((0.05..0.35).contains(&share(
        &|at| map.normal_at(at).unwrap().z < 45_f32.to_radians().cos()
    )));
    assert!((map.altitude_range().end() - 1800.0).abs() < 0.1);
}

#[test]
fn odd_settings_give_a_map_or_an_error() {
    for algorithm in FRACTALS {
        for (size, number) in [
            (1, 1.0),
            (2, f32::NAN),
            (3, f32::INFINITY),
            (5, -1.0),
            (4, 1e-30),
        ] {
            let map = Generator::new(algorithm, u32::MAX)
                .with_size(size)
                .with_roughness(number)
                .with_erosion(number)
                .generate()
                .unwrap();
            assert_eq!(map.width(), size);
            testing::heights_within(&map, 0.0..=255.0).unwrap();
        }
        for size in [0, 23_171, u32::MAX] {
            assert!(
                Generator::new(algorithm, 0)
                    .with_size(size)
                    .generate()
                    .is_err()
            );
        }
    }
}

#[test]
fn progress_rises_to_one() {
    let shares = std::cell::RefCell::new(Vec::new());
    Generator::new(Algorithm::Fbm, 1)
        .with_size(200)
        .with_erosion(0.5)
        .generate_with_progress(|share| shares.borrow_mut().push(share))
        .unwrap();
    let shares = shares.into_inner();
    assert!(shares.len() > 10 && shares.is_sorted() && shares.last() == Some(&1.0));
}

proptest! {
    #![proptest_config(testing::config(96))]

    #[test]
    fn maps_are_repeatable_in_range_and_seamless(generator in testing::generators()) {
        testing::is_repeatable(|| generator.generate().unwrap())?;
        let map = generator.generate().unwrap();
        testing::heights_within(&map, 0.0..=255.0)?;
        testing::wraps_without_seam(&map)?;
        let mut other = generator;
        other.seed ^= 1;
        prop_assert!(other.generate().unwrap() != map);
    }

    #[test]
    fn roughness_orders_measured_roughness(generator in testing::generators()) {
        let plain = generator.with_size(64).with_erosion(0.0);
        testing::roughness_is_ordered(|roughness| plain.with_roughness(roughness).generate().unwrap())?;
    }

    #[test]
    fn eight_bits_give_the_same_land_as_sixteen_and_seldom_clip(seed: u32, roughness: u8, shift in 0_usize..8) {
        let (mut bytes, mut words) = (vec![0_u8; 1 << (2 * shift)], vec![0_u16; 1 << (2 * shift)]);
        diamond_square(&mut bytes, seed, roughness);
        diamond_square(&mut words, seed, roughness);
        for (&byte, &word) in bytes.iter().zip(&words) {
            prop_assert!((f32::from(byte) - f32::from(word) / 257.0).abs() < 4.0);
        }
        prop_assert!(words.iter().filter(|&&word| word == 0 || word == u16::MAX).count() <= words.len() / 500);
    }
}

#[test]
fn the_memory_estimate_counts_the_power_of_two_that_is_resampled() {
    let bytes = |algorithm, size| {
        Generator::new(algorithm, 1)
            .with_size(size)
            .bytes_needed()
            .unwrap()
    };
    let whole = bytes(Algorithm::DiamondSquare, 8192);
    assert!((2 * whole..3 * whole).contains(&bytes(Algorithm::DiamondSquare, 8193)));
    assert_eq!(
        bytes(Algorithm::Alpine, 1025),
        bytes(Algorithm::Alpine, 2048)
    );
}
