use glam::{UVec2, Vec2, Vec3, vec2, vec3};
use proptest::prelude::*;
use skyridge_terrain::{Edges, Heightmap, testing};

use crate::files::{altitudes, assert_near};

/// A ridge 10 high in the third of five columns, on cells of 10 x 20.
fn ridge() -> Heightmap {
    Heightmap::new(5, 2, [0, 0, 10, 0, 0].repeat(2))
        .unwrap()
        .with_offset_and_scale(100.0, 1.0)
        .with_cell_size(vec2(10.0, 20.0))
}

#[test]
fn heights_and_normals_are_bilinear_between_cell_centres() {
    let map = ridge();
    assert_eq!(map.altitude_at(vec2(25.0, 10.0)), Some(110.0));
    assert_eq!(map.altitude_at(vec2(17.5, 39.0)), Some(102.5));
    assert!(
        map.normal_at(vec2(20.0, 20.0))
            .unwrap()
            .abs_diff_eq(vec3(-1.0, 0.0, 1.0).normalize(), 1e-6)
    );
    assert_eq!(map.altitude_at(vec2(-0.1, 10.0)), None);
    assert_eq!(map.altitude_at(Vec2::NAN), None);
    assert_eq!(
        map.with_edges(Edges::Wrap).altitude_at(vec2(-25.0, 1010.0)),
        Some(110.0)
    );
}

#[test]
fn a_clipped_map_is_level_in_its_outer_half_cell() {
    let map = Heightmap::new(2, 1, vec![257, 3 * 257]).unwrap();
    assert_near(map.altitude_at(vec2(0.1, 0.5)).unwrap(), 1.0, 1e-6);
    assert_eq!(map.normal_at(vec2(1.9, 0.5)), Some(Vec3::Z));
    assert_near(
        map.with_edges(Edges::Wrap)
            .altitude_at(vec2(0.0, 0.5))
            .unwrap(),
        2.0,
        1e-6,
    );
}

#[test]
fn rays_stop_at_the_ridge_and_end_where_there_is_none() {
    let map = ridge();
    let hit = map
        .first_hit(vec3(-100.0, 5.0, 105.0), Vec3::X * 3.0, f32::INFINITY)
        .unwrap();
    assert_eq!(
        (hit.position, hit.distance),
        (vec3(20.0, 5.0, 105.0), 120.0)
    );
    assert_eq!(
        map.first_hit(vec3(-100.0, 5.0, 105.0), Vec3::X, 119.0),
        None
    );
    assert_eq!(
        map.first_hit(vec3(5.0, 5.0, 50.0), Vec3::Z, 1.0)
            .unwrap()
            .distance,
        0.0
    );
    assert_eq!(map.first_hit(vec3(5.0, 5.0, 105.0), Vec3::ZERO, 1.0), None);
    assert!(!map.line_of_sight(vec3(5.0, 5.0, 109.0), vec3(45.0, 35.0, 109.0)));
    assert!(map.line_of_sight(vec3(5.0, 5.0, 100.0), vec3(25.0, 35.0, 110.0)));

    let endless = map.with_edges(Edges::Wrap);
    assert_eq!(
        endless.first_hit(vec3(5.0, 5.0, 105.0), Vec3::Y, f32::INFINITY),
        None
    );
    assert_eq!(
        endless
            .first_hit(vec3(35.0, 5.0, 105.0), Vec3::X, f32::INFINITY)
            .unwrap()
            .position
            .x,
        70.0
    );
}

#[test]
fn an_edit_crosses_the_seam_and_stops_at_a_clipped_edge() {
    let mut map = ridge().with_edges(Edges::Wrap);
    let edit = map.edit(vec2(-8.0, 0.0), vec2(8.0, 15.0), |at, old| {
        old + 20.0 + at.x
    });
    assert_eq!(
        (edit.corner, edit.size, edit.rescaled),
        (UVec2::new(4, 0), UVec2::new(2, 1), false)
    );
    assert_eq!(map.samples(), [25, 0, 10, 0, 15, 0, 0, 10, 0, 0]);
    assert_eq!(map.altitude_range(), 100.0..=125.0);

    let mut map = ridge();
    assert_eq!(
        map.edit(Vec2::NEG_INFINITY, vec2(8.0, 15.0), |_, _| f32::NAN)
            .size,
        UVec2::ONE
    );
    assert_eq!(
        map.edit(vec2(500.0, 0.0), vec2(600.0, 15.0), |_, _| 0.0)
            .size
            .x,
        0
    );
    assert_eq!(map, ridge());
}

#[test]
fn what_a_ray_hits_on_a_mountain_is_in_sight() {
    let (map, eye) = (skyridge_terrain::alpine(1), vec3(4000.0, 4000.0, 2500.0));
    for step in 0..500 {
        let direction = Vec2::from_angle(step as f32).extend(-0.5);
        let hit = map.first_hit(eye, direction, f32::INFINITY).unwrap();
        assert!(map.line_of_sight(eye, hit.position) && map.line_of_sight(hit.position, eye));
    }
}

proptest! {
    #![proptest_config(testing::config(256))]

    #[test]
    fn a_hit_lies_on_the_surface_and_is_the_first((map, origin, direction) in testing::rays_onto_maps()) {
        let hit = map.first_hit(origin, direction, f32::INFINITY).unwrap();
        testing::lies_on_surface(&map, hit.position)?;
        for step in 0..200 {
            let point = origin.lerp(hit.position, step as f32 / 200.0);
            prop_assert!(point.z > map.altitude_at(point.truncate()).unwrap() - 0.01);
        }
        prop_assert!(map.line_of_sight(origin, origin.lerp(hit.position, 0.999)));
        prop_assert!(!map.line_of_sight(origin, origin + direction));
    }

    #[test]
    fn there_is_always_room_to_dig(map in testing::heightmaps(), depth in 0.0_f32..3000.0) {
        let (mut dug, mut expected) = (map.clone(), altitudes(&map));
        expected[0] -= depth;
        let edit = dug.edit(Vec2::ZERO, map.cell_size(), |_, old| old - depth);
        prop_assert_eq!(edit.rescaled, dug.offset() != map.offset());
        for (actual, expected) in altitudes(&dug).into_iter().zip(expected) {
            prop_assert!((actual - expected).abs() <= 0.5 * dug.scale() + 1e-3);
        }
    }
}

#[test]
fn digging_a_little_each_frame_adds_up_at_any_rate() {
    for (rate, lowest) in [
        (20, 30_000),
        (30, 30_000),
        (60, 30_000),
        (240, 30_000),
        (60, 3),
    ] {
        let mut map = Heightmap::new(2, 1, vec![lowest, 65_535])
            .unwrap()
            .with_offset_and_scale(0.0, 0.056);
        let (place, start) = (Vec2::splat(0.5), map.altitude_of(lowest));
        for _ in 0..10 * rate {
            map.edit(place, place, |_, altitude| altitude - 1.0 / rate as f32);
        }
        let dug = start - map.altitude_at(place).unwrap();
        assert!((dug - 10.0).abs() < 0.15, "{dug} at {rate} frames a second");
    }
}
