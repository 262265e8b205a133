//! Tests a generator of one's own, and shrinks its fault to a small case.
//!
//! `cargo run -p skyridge-terrain --features proptest --example test_your_generator`

use std::f32::consts::TAU;

use proptest::test_runner::TestError;
use skyridge_terrain::{Edges, Heightmap, testing};

/// Dunes that run north to south and are meant to wrap.
fn dunes(seed: u32, side: u32, crests: impl Fn(u32) -> f32) -> Heightmap {
    let phase = (seed % 16) as f32 / 16.0;
    let height = |cell: u32| {
        let across = (cell % side) as f32 / side as f32;
        (32_000.0 * (1.0 + (TAU * (crests(side) * across + phase)).cos())) as u16
    };
    Heightmap::new(side, side, (0..side * side).map(height).collect())
        .expect("the side is small")
        .with_edges(Edges::Wrap)
}

/// The fault: a dune every 24 cells meets itself at the seam only on some sizes of map.
fn a_crest_every_24_cells(side: u32) -> f32 {
    side as f32 / 24.0
}

/// The cure: a whole number of dunes.
fn whole_crests(side: u32) -> f32 {
    a_crest_every_24_cells(side).round()
}

fn check(crests: fn(u32) -> f32) -> Result<(), TestError<(u32, u32)>> {
    testing::runner(64).run(&(0_u32..1000, testing::sides()), |(seed, side)| {
        testing::is_repeatable(|| dunes(seed, side, crests))?;
        let map = dunes(seed, side, crests);
        testing::heights_within(&map, 0.0..=255.0)?;
        testing::wraps_without_seam(&map)
    })
}

fn main() {
    for (name, crests) in [
        ("faulty", a_crest_every_24_cells as fn(u32) -> f32),
        ("cured", whole_crests),
    ] {
        match check(crests) {
            Ok(()) => println!("{name}: every case passes"),
            Err(TestError::Fail(why, (seed, side))) => {
                println!("{name}: fails with seed {seed} at {side}x{side}: {why}")
            }
            Err(TestError::Abort(why)) => println!("{name}: gave up: {why}"),
        }
    }
}

#[test]
fn the_planted_fault_shrinks_to_a_small_case_and_the_cure_passes() {
    assert!(matches!(
        check(a_crest_every_24_cells),
        Err(TestError::Fail(_, (0..16, 16..20)))
    ));
    check(whole_crests).unwrap();
}
