use proptest::prelude::*;
use skyridge_terrain::{Algorithm, Edges, Generator, Heightmap, smooth, testing};

use crate::files::altitudes;

#[test]
fn smoothing_rounds_without_bias() {
    let mut map = vec![0_u8; 128 * 128];
    skyridge_terrain::diamond_square(&mut map, 1, 255);
    let mean =
        |map: &[u8]| map.iter().map(|&sample| f64::from(sample)).sum::<f64>() / map.len() as f64;
    let before = mean(&map);
    smooth(&mut map, &mut [0; 128], Edges::Wrap, 20);
    // Always rounding halves up would add 2.5.
    assert!((mean(&map) - before).abs() < 0.1);
}

#[test]
fn two_passes_leave_a_peak_where_it_was() {
    let mut map = [0_u16; 25];
    map[12] = 1600;
    smooth(&mut map, &mut [0; 5], Edges::Wrap, 2);
    assert_eq!(
        [&map[6..9], &map[11..14], &map[16..19]],
        [[100, 200, 100], [200, 400, 200], [100, 200, 100]]
    );
}

#[test]
fn rockfall_wears_a_spike_down_to_the_talus() {
    let mut samples = vec![0; 31 * 31];
    samples[15 * 31 + 15] = u16::MAX;
    let map = Heightmap::new(31, 31, samples).unwrap().weathered(1.0, 400);
    assert!(
        altitudes(&map)
            .windows(2)
            .all(|pair| (pair[0] - pair[1]).abs() < 1.1)
    );
    assert!(*map.altitude_range().end() > 4.0);
}

/// Noise is full of closed hollows. In a worn landscape, water finds a way out.
#[test]
fn erosion_joins_hollows_into_valleys() {
    let pits = |map: &Heightmap| {
        let cells = (0..256).flat_map(|y| (0..256).map(move |x| (x, y)));
        cells
            .filter(|&(x, y)| {
                (0..9).all(|near| {
                    near == 4 || map.sample(x + near % 3 - 1, y + near / 3 - 1) > map.sample(x, y)
                })
            })
            .count()
    };
    let map = Generator::new(Algorithm::Fbm, 2)
        .with_size(256)
        .with_roughness(0.7)
        .generate()
        .unwrap();
    let (before, after) = (pits(&map), pits(&map.eroded(0.7)));
    assert!(after * 3 < before, "{before} pits became {after}");
    assert!(map.eroded(0.0) == map);
}

proptest! {
    #![proptest_config(testing::config(128))]

    #[test]
    fn a_pass_is_the_mean_of_a_block_of_the_old_map(map in testing::heightmaps(), passes in 1_u32..5) {
        let (old, new) = (map.clone().smoothed(passes - 1), map.smoothed(passes));
        let side = if passes % 2 == 1 { 1 } else { -1 };
        for (x, y) in (0..old.width().into()).flat_map(|x| (0..old.rows().into()).map(move |y| (x, y))) {
            let block = [(0, 0), (side, 0), (0, side), (side, side)].map(|(right, down)| f32::from(old.sample(x + right, y + down)));
            prop_assert!((f32::from(new.sample(x, y)) - block.iter().sum::<f32>() / 4.0).abs() <= 0.5);
        }
    }

    #[test]
    fn smoothing_keeps_the_mean_and_makes_no_new_extreme(map in testing::heightmaps(), passes in 0_u32..6) {
        testing::makes_no_new_extreme(&map, &map.clone().smoothed(passes))?;
        let map = map.with_edges(Edges::Wrap);
        testing::keeps_the_mean(&map, &map.clone().smoothed(passes), passes)?;
    }

    #[test]
    fn filters_leave_a_flat_map_alone(width in 1_u32..20, height in 1_u32..20, level: u16, passes in 1_u32..6) {
        let flat = Heightmap::new(width, height, vec![level; (width * height) as usize]).unwrap();
        prop_assert_eq!(&flat.clone().smoothed(passes), &flat);
        prop_assert_eq!(&flat.weathered(0.5, passes), &flat);
        prop_assert_eq!(&flat.eroded(1.0), &flat);
    }

    #[test]
    fn thermal_erosion_conserves_material(map in testing::heightmaps(), talus in 0.0_f32..2.0, passes in 0_u32..30) {
        let weathered = map.weathered(talus, passes);
        testing::keeps_the_mean(&map, &weathered, 1)?;
        testing::makes_no_new_extreme(&map, &weathered)?;
    }

    #[test]
    fn erosion_stays_in_range(map in testing::heightmaps(), amount in 0.0_f32..=1.0) {
        testing::makes_no_new_extreme(&map, &map.eroded(amount))?;
    }
}
