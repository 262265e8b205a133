//! Strategies and checks for `proptest`, to hold a generator, filter or source of your own to what this
//! crate's own are held to.
//!
//! ```
//! use skyridge_terrain::testing;
//! testing::runner(16).run(&testing::generators(), |generator| {
//!     let map = generator.generate().unwrap();
//!     testing::heights_within(&map, 0.0..=255.0)?;
//!     testing::wraps_without_seam(&map)
//! })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ops::RangeInclusive;

use glam::{DVec2, I64Vec2, UVec2, Vec2, Vec3};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestCaseResult, TestRunner},
};

use crate::source::{Area, HeightSource, MapPlane};
use crate::{Algorithm, Edges, Generator, Heightmap};

/// Settings for `proptest!` that try the same cases on every run, and write no files.
pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A runner with those settings.
pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(config(cases))
}

/// Sides of maps that are large enough for every check, and small enough to be quick.
pub fn sides() -> impl Strategy<Value = u32> {
    16_u32..=72
}

/// Roughness from 0 to 1, both ends included.
pub fn roughnesses() -> impl Strategy<Value = f32> {
    (0_u8..=10).prop_map(|tenths| f32::from(tenths) / 10.0)
}

/// Small recipes with every setting varied, for diamond-square, fbm and ridged.
pub fn generators() -> impl Strategy<Value = Generator> {
    let algorithms = select(&[Algorithm::DiamondSquare, Algorithm::Fbm, Algorithm::Ridged][..]);
    let sizes = prop_oneof![select(&[16_u32, 32, 64][..]), sides()];
    let erosions = prop_oneof![Just(0.0), 0.0_f32..=1.0];
    (
        algorithms,
        any::<u32>(),
        sizes,
        roughnesses(),
        erosions,
        0_u32..4,
    )
        .prop_map(
            |(algorithm, seed, size, roughness, erosion, smoothing)| Generator {
                algorithm,
                seed,
                size,
                roughness,
                erosion,
                smoothing,
            },
        )
}

/// Maps of random samples from 1x1 to 24x24, with any offset, scale, cells and edges.
pub fn heightmaps() -> impl Strategy<Value = Heightmap> {
    let grids = (1_u32..=24, 1_u32..=24).prop_flat_map(|(width, height)| {
        prop::collection::vec(any::<u16>(), (width * height) as usize).prop_map(move |samples| {
            Heightmap::new(width, height, samples).expect("the size is small")
        })
    });
    let edges = select(&[Edges::Clip, Edges::Wrap][..]);
    (
        grids,
        -500_f32..500.0,
        0.001_f32..0.05,
        [0.5_f32..100.0, 0.5..100.0],
        edges,
    )
        .prop_map(|(map, offset, scale, cell_size, edges)| {
            map.with_offset_and_scale(offset, scale)
                .with_cell_size(Vec2::from(cell_size))
                .with_edges(edges)
        })
}

/// One of [`heightmaps`], the origin of a ray above it, and the ray's direction, which is downward.
pub fn rays_onto_maps() -> impl Strategy<Value = (Heightmap, Vec3, Vec3)> {
    let share = || prop_oneof![4 => 0.0_f32..1.0, 1 => Just(0.5)];
    (
        heightmaps(),
        [share(), share(), share()],
        [share(), share()],
    )
        .prop_map(|(map, [x, y, lift], target)| {
            let (low, high) = map.altitude_range().into_inner();
            let origin = (Vec2::new(x, y) * map.extent()).extend(high + 1.0 + lift * 500.0);
            let direction = (Vec2::from(target) * map.extent()).extend(low - 1.0) - origin;
            (map, origin, direction)
        })
}

/// Two runs give the same map.
pub fn is_repeatable(generate: impl Fn() -> Heightmap) -> TestCaseResult {
    prop_assert!(generate() == generate(), "two runs gave different maps");
    Ok(())
}

/// Every altitude lies in the range.
pub fn heights_within(map: &Heightmap, range: RangeInclusive<f32>) -> TestCaseResult {
    let (low, high) = map.altitude_range().into_inner();
    let rounding = map.scale() / 2.0;
    prop_assert!(
        low >= range.start() - rounding && high <= range.end() + rounding,
        "heights run from {low} to {high}, outside {range:?}"
    );
    Ok(())
}

/// The step across each seam is no larger than those inside. A seam is one line among many and may
/// be the steepest by chance, so its mean step may pass the steepest inner line's by half.
pub fn wraps_without_seam(map: &Heightmap) -> TestCaseResult {
    for (name, steps) in ["east", "south"].into_iter().zip(steps_by_line(map)) {
        let (seam, inside) = steps.split_last().expect("a map has a line");
        let steepest = inside.iter().copied().fold(0.0, f64::max);
        prop_assert!(
            *seam <= 1.5 * steepest + 1.0,
            "the mean step across the {name} seam is {seam:.0} samples, and inside at most {steepest:.0}"
        );
    }
    Ok(())
}

/// The mean step from each column to the next, and from each row to the next, the seams last.
fn steps_by_line(map: &Heightmap) -> [Vec<f64>; 2] {
    let (width, height) = (map.width() as usize, map.rows() as usize);
    let at = |x: usize, y: usize| f64::from(map.samples()[y % height * width + x % width]);
    [
        (0..width)
            .map(|x| mean((0..height).map(|y| (at(x + 1, y) - at(x, y)).abs())))
            .collect(),
        (0..height)
            .map(|y| mean((0..width).map(|x| (at(x, y + 1) - at(x, y)).abs())))
            .collect(),
    ]
}

/// Averaged over the seeds below `seeds`, the edges, corners and centre lines are as high as the
/// rest of the map, and the seams and centre lines as steep, within five standard errors.
pub fn is_unbiased(seeds: u32, generate: impl Fn(u32) -> Heightmap) -> TestCaseResult {
    const MEASURES: [&str; 6] = [
        "height of the edges",
        "height of the corners",
        "height of the centre lines",
        "height of the centre",
        "step across the seams",
        "step across the centre lines",
    ];
    let excesses = |map: Heightmap| {
        let (right, bottom) = (i64::from(map.width()) - 1, i64::from(map.rows()) - 1);
        let (middle_x, middle_y) = ((right + 1) / 2, (bottom + 1) / 2);
        let height = |region: &dyn Fn(i64, i64) -> bool| {
            let cells = (0..=bottom).flat_map(|y| (0..=right).map(move |x| (x, y)));
            mean(
                cells
                    .filter(|&(x, y)| region(x, y))
                    .map(|(x, y)| map.sample(x, y).into()),
            )
        };
        let level = height(&|_, _| true);
        let [east, south] = steps_by_line(&map);
        let step = |x: i64, y: i64| {
            east[x as usize] + south[y as usize]
                - mean(east.iter().copied())
                - mean(south.iter().copied())
        };
        [
            height(&|x, y| x == 0 || x == right || y == 0 || y == bottom) - level,
            height(&|x, y| (x == 0 || x == right) && (y == 0 || y == bottom)) - level,
            height(&|x, y| x == middle_x || y == middle_y) - level,
            height(&|x, y| x == middle_x && y == middle_y) - level,
            step(right, bottom),
            step(middle_x, middle_y),
        ]
    };
    let all: Vec<[f64; 6]> = (0..seeds).map(generate).map(excesses).collect();
    for (index, measure) in MEASURES.iter().enumerate() {
        let bias = mean(all.iter().map(|one| one[index]));
        let error =
            (mean(all.iter().map(|one| (one[index] - bias).powi(2))) / f64::from(seeds)).sqrt();
        prop_assert!(
            bias.abs() <= 5.0 * error + 1.0,
            "the {measure} is off by {bias:.0} samples, give or take {error:.0}"
        );
    }
    Ok(())
}

/// The mean bend from cell to cell, as a share of the heights' mean distance from their mean.
pub fn measured_roughness(map: &Heightmap) -> f64 {
    let samples = || map.samples().iter().map(|&sample| f64::from(sample));
    let level = mean(samples());
    let triples = map
        .samples()
        .chunks(map.width() as usize)
        .flat_map(|row| row.windows(3));
    let bend = mean(triples.map(|three| {
        (f64::from(three[0]) + f64::from(three[2]) - 2.0 * f64::from(three[1])).abs()
    }));
    bend / mean(samples().map(|sample| (sample - level).abs())).max(1.0)
}

/// The [`measured_roughness`] rises as `generate` is given 0, 0.5 and 1.
pub fn roughness_is_ordered(generate: impl Fn(f32) -> Heightmap) -> TestCaseResult {
    let measured = [0.0, 0.5, 1.0].map(|roughness| measured_roughness(&generate(roughness)));
    prop_assert!(
        measured[0] < measured[1] && measured[1] < measured[2],
        "roughness 0, 0.5 and 1 measure {measured:?}"
    );
    Ok(())
}

/// A filter has moved the mean altitude by no more than rounding so many times can.
pub fn keeps_the_mean(before: &Heightmap, after: &Heightmap, roundings: u32) -> TestCaseResult {
    let level = |map: &Heightmap| {
        f64::from(map.offset())
            + f64::from(map.scale()) * mean(map.samples().iter().map(|&sample| sample.into()))
    };
    let drift = (level(after) - level(before)) / f64::from(after.scale());
    prop_assert!(
        drift.abs() <= 0.5 * f64::from(roundings) + 0.1,
        "the mean moved by {drift:.2} samples"
    );
    Ok(())
}

/// A filter has made no new highest or lowest point, so it also leaves a flat map alone.
pub fn makes_no_new_extreme(before: &Heightmap, after: &Heightmap) -> TestCaseResult {
    heights_within(after, before.altitude_range())
}

/// Two maps have one size, and altitudes that differ by no more than `tolerance`.
pub fn same_heights(first: &Heightmap, second: &Heightmap, tolerance: f32) -> TestCaseResult {
    prop_assert_eq!(
        (first.width(), first.rows()),
        (second.width(), second.rows())
    );
    for (cell, (&a, &b)) in first.samples().iter().zip(second.samples()).enumerate() {
        let (a, b) = (first.altitude_of(a), second.altitude_of(b));
        prop_assert!(
            (a - b).abs() <= tolerance,
            "cell {cell} is {a} high in one map and {b} in the other"
        );
    }
    Ok(())
}

/// A point lies on the map's surface, as nearly as single precision can place it.
pub fn lies_on_surface(map: &Heightmap, point: Vec3) -> TestCaseResult {
    let (low, high) = map.altitude_range().into_inner();
    let steepest = (high - low) / map.cell_size().min_element();
    let tolerance =
        8.0 * f32::EPSILON * (point.truncate().length() * steepest + low.abs() + high.abs());
    let ground = map.altitude_at(point.truncate());
    prop_assert!(
        ground.is_some_and(|ground| (ground - point.z).abs() <= tolerance),
        "the ground under {point} is at {ground:?}"
    );
    Ok(())
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// Rectangles of a source's cells within `reach` metres of a plane's origin, at six levels from the finest on.
pub fn areas(plane: MapPlane, finest_cell: f64, reach: f64) -> impl Strategy<Value = Area> {
    (0..6, [-1.0..1.0_f64, -1.0..1.0], [8_u32..40, 8..40]).prop_map(move |(level, place, size)| {
        let cell_size = finest_cell * f64::from(1 << level);
        Area::new(
            plane,
            cell_size,
            (DVec2::from(place) * reach / cell_size).as_i64vec2(),
            size.into(),
        )
    })
}

/// An area has the same heights when it is asked for again, in quarters, or inside a larger one.
pub fn is_same_however_asked(source: &dyn HeightSource, area: &Area) -> TestCaseResult {
    let (corner, size, heights) = (area.corner(), area.size(), area.read(source)?);
    let (first, rest) = (size / 3, size - size / 3);
    let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|is_last| {
        area.at(
            corner + (first * is_last).as_i64vec2(),
            first * (1 - is_last) + rest * is_last,
        )
    });
    let others = quarters.into_iter().chain([
        area.clone(),
        area.at(corner - I64Vec2::new(19, 5), size + 37),
    ]);
    for other in others.filter(|other| other.size().min_element() > 0) {
        for (height, centre) in other.read(source)?.into_iter().zip(other.centres()) {
            let cell = centre.floor().as_i64vec2() - corner;
            if cell.min_element() >= 0 && cell.cmplt(size.as_i64vec2()).all() {
                let own = heights[(cell.y * i64::from(size.x) + cell.x) as usize];
                prop_assert!(
                    own == height || own.is_nan() && height.is_nan(),
                    "the cell at {centre} is {own} in one rectangle and {height} in another"
                );
            }
        }
    }
    Ok(())
}

/// The cells of the next coarser level are near to the means of the four under them: on the whole, by less than
/// half the step from one of them to the next, and `slack` metres.
pub fn levels_agree(source: &dyn HeightSource, area: &Area, slack: f32) -> TestCaseResult {
    let coarser = area.coarser();
    let (coarse, fine) = (
        coarser.read(source)?,
        area.at(coarser.corner() * 2, coarser.size() * 2)
            .read(source)?,
    );
    let width = coarser.size().x as usize;
    let under = |cell: usize| {
        [0, 1, 2 * width, 2 * width + 1]
            .map(|offset| fine[cell / width * 4 * width + cell % width * 2 + offset])
    };
    let cells = (0..coarse.len() - width).filter(|cell| cell % width < width - 1);
    let pairs = cells.map(|cell| {
        let step = (coarse[cell + 1] - coarse[cell]).hypot(coarse[cell + width] - coarse[cell]);
        Vec2::new(
            (coarse[cell] - under(cell).iter().sum::<f32>() / 4.0).abs(),
            step,
        )
    });
    // Open sea has no heights to compare.
    let pairs: Vec<_> = pairs.filter(|pair| pair.is_finite()).collect();
    let Vec2 { x: gap, y: step } = pairs.iter().sum::<Vec2>() / pairs.len().max(1) as f32;
    prop_assert!(
        gap <= step / 2.0 + slack,
        "cells of {} m lie {gap} m from those under them, and {step} m from their neighbours",
        coarser.cell_size()
    );
    Ok(())
}
