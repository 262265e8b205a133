//! Reference pictures, at every vector level and thread count. `SKYRIDGE_BLESS=1` rewrites them.

use std::path::Path;

use glam::vec2;
use skyridge_renderer::{SimdLevel, Style};
use skyridge_terrain::Edges;

use crate::reference_views::{agrees, for_each_view};
use crate::support::*;

#[test]
fn pictures_match_their_references_everywhere() {
    for_each_view(|name, scene, style, camera, size| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/pictures/references")
            .join(name)
            .with_extension("png");
        if std::env::var_os("SKYRIDGE_BLESS").is_some() {
            let shot = Shot::take(&mut renderer(style, false), scene, &camera, 3.0, size);
            image::save_buffer(
                &path,
                shot.pixels.as_flattened(),
                size[0],
                size[1],
                image::ColorType::Rgba8,
            )
            .unwrap();
        }
        let reference = image::open(&path).unwrap().into_rgba8();
        for level in SimdLevel::available() {
            let shots = [1, 2, 3].map(|threads| {
                let mut renderer = renderer(style, false);
                renderer.simd = level;
                let pool = rayon::ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .unwrap();
                pool.install(|| Shot::take(&mut renderer, scene, &camera, 3.0, size))
            });
            assert!(
                agrees(&shots[0], reference.as_chunks().0),
                "{name} differs at {level}"
            );
            assert!(
                shots
                    .iter()
                    .all(|shot| shot.pixels == shots[0].pixels && shot.depths == shots[0].depths),
                "{name} depends on the threads"
            );
        }
    });
}

#[test]
fn a_large_frame_is_the_same_at_every_level_and_after_any_other_frame() {
    let scene = lakeland(Edges::Wrap);
    let camera = above(scene.heightmap(), vec2(110.0, 140.0), 24.0).with_look(320.0, -12.0, -25.0);
    let fresh = Shot::take(
        &mut renderer(Style::Smooth, false),
        &scene,
        &camera,
        1.0,
        [1101, 601],
    );
    let mut used = renderer(Style::Smooth, false);
    Shot::take(
        &mut used,
        &scene,
        &camera.with_look(0.0, -80.0, 0.0),
        9.0,
        [1300, 700],
    );
    assert!(Shot::take(&mut used, &scene, &camera, 1.0, [1101, 601]).pixels == fresh.pixels);
    for level in SimdLevel::available() {
        used.simd = level;
        assert!(
            agrees(
                &Shot::take(&mut used, &scene, &camera, 1.0, [1101, 601]),
                &fresh.pixels
            ),
            "at {level}"
        );
    }
}
