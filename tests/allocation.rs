//! A warm frame allocates nothing. The count is for the whole process, so this test has one to itself.

use std::alloc::System;

use skyridge::{Frame, Renderer, Stage, renderer::Style};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn a_renderer_allocates_only_until_it_is_warm() {
    // One thread, since another may get its first job, and its memory, in any frame.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.unwrap().install(|| {
        let stage = Stage::built_in();
        let (width, height) = (1100, 600);
        let mut pixels = vec![[0; 4]; (width * height) as usize];
        let mut depths = vec![0.0; pixels.len()];
        for (style, samples) in [(Style::Smooth, 1), (Style::Smooth, 2), (Style::Classic, 1)] {
            let mut renderer = Renderer::new();
            (renderer.style, renderer.samples) = (style, samples);
            let mut allocations_in_a_lap = || {
                let region = Region::new(ALLOCATOR);
                for quarter in 0..4 {
                    let time = stage.tour().lap() * f64::from(quarter) / 4.0;
                    let frame = Frame::new(&mut pixels, width, height).with_depth(&mut depths);
                    let camera = stage.tour().camera(time);
                    renderer.render(&stage.scene, &camera, time, frame).unwrap();
                }
                region.change().allocations + region.change().reallocations
            };
            assert!(allocations_in_a_lap() > 0);
            assert_eq!(allocations_in_a_lap(), 0, "{style:?}, {samples} samples");
        }
    });
}
