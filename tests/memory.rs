//! A scene takes the memory that it says. The count is for the whole process, so this test has one to itself.

use std::alloc::System;

use skyridge::renderer::Style;
use skyridge::terrain::Heightmap;
use skyridge::{Camera, Frame, Renderer, Scene, glam::vec3, textures::Picture};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn a_scene_s_estimate_of_its_memory_is_enough_and_not_far_over() {
    let colors = Picture::from_rgba(1500, 700, vec![[9; 4]; 1500 * 700]).unwrap();
    skyridge::renderer::prepare_noise();
    for (side, colors) in [(1024, None), (1201, None), (700, Some(&colors))] {
        let map = Heightmap::from_fn(side, side, |x, y| (x ^ y) as f32).unwrap();
        let (estimate, region) = (Scene::bytes_needed(&map, colors), Region::new(ALLOCATOR));
        let mut scene = Scene::new(map);
        scene.set_color_map(colors);
        scene.set_color_map_lit(true);
        for style in [Style::Smooth, Style::Classic] {
            let (mut renderer, mut pixels) = (Renderer::new(), [[0; 4]; 16]);
            renderer.style = style;
            let (camera, frame) = (
                Camera::new(vec3(9.0, 9.0, 3000.0)),
                Frame::new(&mut pixels, 4, 4),
            );
            renderer.render(&scene, &camera, 0.0, frame).unwrap();
        }
        let kept = region.change().bytes_allocated - region.change().bytes_deallocated;
        let share = kept as f64 / estimate as f64;
        assert!(
            (0.8..=1.0).contains(&share),
            "{side}: {kept} bytes, of {estimate}"
        );
    }
}
