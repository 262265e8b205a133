//! Rays, spheres and normals, against known geometry and brute force.

use glam::{DVec3, Vec2, Vec3, vec2, vec3};
use proptest::prelude::*;
use skyridge_reference::triangles::{distance, first_hit};
use skyridge_renderer::{Ray, Scatter, Scene, Struck, Sun};
use skyridge_terrain::Heightmap;
use skyridge_textures::Mesh;

use crate::solids::{meadow, model_of, place, ring};
use crate::support::hills;

#[test]
fn a_ray_meets_the_first_of_land_water_and_models() {
    let mut scene = meadow(true);
    scene.set_water(Some(5.0));
    place(
        &mut scene,
        &Mesh::cuboid(vec3(-5.0, -5.0, 0.0), vec3(5.0, 5.0, 1.0), [99; 3]),
        vec3(100.0, 100.0, 10.0),
        [0.0; 3],
        1.0,
    );
    let down = |x: f32, z: f32| Ray::new(vec3(x, 100.0, z), Vec3::NEG_Z * 7.0);
    let cast = |ray: Ray| {
        scene
            .cast(&ray)
            .unwrap()
            .map(|hit| ((hit.distance * 10.0).round() / 10.0, hit.struck))
    };
    assert_eq!(
        cast(down(100.0, 30.0)),
        Some((19.0, Struck::Instance { index: 0, part: 0 }))
    );
    assert_eq!(
        cast(down(100.0, 30.0).ignoring(0)),
        Some((25.0, Struck::Water))
    );
    assert_eq!(
        cast(down(120.0, 30.0).with_radius(2.0)),
        Some((23.0, Struck::Water))
    );
    assert_eq!(cast(down(100.0, 4.0)), Some((4.0, Struck::Land)));
    assert_eq!(cast(down(40.5, 50.0)), Some((20.0, Struck::Land)));
    assert_eq!(cast(down(40.5, 20.0)), Some((0.0, Struck::Land)));
    assert_eq!(
        [
            cast(down(100.0, 30.0).within(18.0)),
            cast(down(300.0, 30.0)),
            cast(Ray::new(vec3(100.0, 100.0, 70.0), Vec3::X).with_radius(1.0))
        ],
        [None; 3]
    );
    assert!(
        scene
            .cast(&down(40.5, 50.0))
            .unwrap()
            .unwrap()
            .normal
            .distance(vec3(3.0, 0.0, 1.0).normalize())
            < 0.01
    );
    assert_eq!(
        [
            scene.water_at(vec2(100.0, 9.0)),
            scene.water_at(vec2(30.0, 9.0))
        ],
        [Some(5.0), None]
    );
    for bad in [
        Ray::new(Vec3::ZERO, Vec3::ZERO),
        down(f32::NAN, 0.0),
        down(0.0, 0.0).with_radius(-1.0),
        down(0.0, 0.0).within(f32::NAN),
    ] {
        assert!(scene.cast(&bad).is_err());
    }
    scene.set_sun(Sun::new(90.0, 30.0));
    assert!(scene.sun().direction().distance(vec3(0.866, 0.0, 0.5)) < 0.001);
}

#[test]
fn a_ray_meets_scattered_models_and_the_repeats_of_a_wrapping_map() {
    let mut scene = Scene::new(hills());
    let model = scene.add_model(&model_of([Mesh::cuboid(Vec3::ZERO, Vec3::ONE, [99; 3])]));
    scene.scatter(&Scatter::of_model(model, 20, 3.0));
    let centre = vec2(1000.0, -700.0);
    let all = scene.scattered_within(centre, 500.0);
    assert_eq!(all.len(), 20);
    for one in all {
        let hit = scene
            .cast(&Ray::new(one.position + Vec3::Z * 50.0, Vec3::NEG_Z))
            .unwrap()
            .unwrap();
        assert!(
            matches!(hit.struck, Struck::Scattered { .. })
                && (hit.distance + one.height - 50.0).abs() < 0.01,
            "{hit:?}"
        );
    }
    place(
        &mut scene,
        &Mesh::cuboid(-Vec3::ONE, Vec3::ONE, [99; 3]),
        vec3(10.0, 10.0, 90.0),
        [0.0; 3],
        1.0,
    );
    let hit = scene
        .cast(&Ray::new(vec3(200.0, 522.0, 90.0), Vec3::X))
        .unwrap()
        .unwrap();
    assert!((hit.distance - 65.0).abs() < 0.01 && hit.normal.distance(Vec3::NEG_X) < 1e-5);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_sphere_stops_where_it_first_touches_a_model(from in [-1_f32..1.0, -1_f32..1.0, -1_f32..1.0], to in [-9_f32..9.0, -9_f32..9.0, -9_f32..9.0], radius in 0.1_f32..3.0) {
        let (mut scene, centre) = (Scene::new(Heightmap::from_fn(4, 4, |_, _| 0.0)?), vec3(50.0, 50.0, 100.0));
        let triangles = place(&mut scene, &ring(9, [99; 3]), centre, [40.0, 20.0, 10.0], 7.0);
        let origin = centre + Vec3::from(from).normalize() * 20.0;
        let (way, ray) = ((centre + Vec3::from(to) - origin).normalize(), Ray::new(origin, centre + Vec3::from(to) - origin).within(40.0));
        let thin = scene.cast(&ray)?.map_or(1e9, |hit| hit.distance);
        prop_assert!((f64::from(thin) - first_hit(&triangles, origin.as_dvec3(), way.as_dvec3()).min(1e9)).abs() < 0.001);

        let (hit, gap) = (scene.cast(&ray.with_radius(radius))?, |along: f32| distance(&triangles, (origin + way * along).as_dvec3()) as f32 - radius);
        let end = hit.map_or(40.0, |hit| hit.distance);
        prop_assert!((0..100).all(|step| gap(end * step as f32 / 100.0) > -0.001));
        prop_assert!(hit.is_none_or(|hit| gap(end).abs() < 0.001 && (hit.position + hit.normal * radius).distance(origin + way * end) < 0.002));
    }

    #[test]
    fn a_sphere_stops_where_it_first_touches_the_land(from in [0_f32..256.0, 0_f32..256.0], way in [-1_f32..1.0, -1_f32..1.0, -1_f32..-0.15], radius in 0.2_f32..6.0) {
        let (scene, origin, way) = (Scene::new(hills()), Vec2::from(from).extend(70.0), Vec3::from(way).normalize());
        let hit = scene.cast(&Ray::new(origin, way).with_radius(radius))?.unwrap();
        let gap = |along: f32| {
            let centre = origin + way * along;
            let places = (0..41 * 41).map(|index| centre.truncate() + (vec2((index % 41) as f32, (index / 41) as f32) / 20.0 - 1.0) * radius);
            places.map(|place| place.extend(scene.heightmap().altitude_at(place).unwrap()).distance(centre)).fold(f32::MAX, f32::min) / radius - 1.0
        };
        prop_assert!(gap(hit.distance).abs() < 0.03 && (0..30).all(|step| gap(hit.distance - step as f32 * radius / 5.0) > -0.03));
    }
}

#[test]
fn the_normal_is_the_slopes_and_has_no_steps() {
    let altitude = |place: Vec2| 30.0 * (place.x / 20.0).sin() * (place.y / 30.0).cos();
    let map = Heightmap::from_fn(64, 64, |x, y| {
        altitude((vec2(x as f32, y as f32) + 0.5) * 4.0)
    })
    .unwrap();
    let scene = Scene::new(map.with_cell_size(Vec2::splat(4.0)));
    let places: Vec<_> = (0..4000)
        .map(|step| vec2(20.0, 30.0) + vec2(0.05, 0.03) * step as f32)
        .collect();
    for &[place, next] in places.array_windows() {
        let slope = Vec2::AXES.map(|axis| {
            f64::from(altitude(place + axis * 0.05) - altitude(place - axis * 0.05)) * 10.0
        });
        let normal = scene.normal_at(place).unwrap();
        assert!(
            normal
                .as_dvec3()
                .distance(DVec3::new(-slope[0], -slope[1], 1.0).normalize())
                < 0.03
        );
        assert!(normal.distance(scene.normal_at(next).unwrap()) < 0.01);
    }
    assert_eq!(scene.normal_at(vec2(-1.0, 5.0)), None);
}
