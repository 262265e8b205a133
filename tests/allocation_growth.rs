//! Work grows no faster than the world does. The count is for the whole process, so this test has one to itself.

use std::alloc::System;

use skyridge::glam::{Vec3, vec3};
use skyridge::renderer::{ModelInstance, Sun};
use skyridge::terrain::{Edges, Heightmap};
use skyridge::textures::{Mesh, Model};
use skyridge::{Camera, Frame, Renderer, Scene, Stage, world::Description};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn allocated(work: impl FnOnce()) -> usize {
    let region = Region::new(ALLOCATOR);
    work();
    region.change().bytes_allocated
}

fn draw(scene: &Scene) {
    let (camera, mut pixels) = (Camera::new(vec3(9.0, 9.0, 30_000.0)), [[0; 4]; 16]);
    let frame = Frame::new(&mut pixels, 4, 4);
    Renderer::new().render(scene, &camera, 0.0, frame).unwrap();
}

fn a_thin_map_costs_the_same_under_any_sun() {
    for (columns, rows) in [(16_384, 32), (31, 16_000)] {
        for edges in [Edges::Clip, Edges::Wrap] {
            let map = Heightmap::from_fn(columns, rows, |x, y| ((x ^ y) % 999) as f32).unwrap();
            let costs = [0.0, 40.0, 50.0, 90.0, 230.0, 320.0].map(|azimuth| {
                let mut scene = Scene::new(map.clone().with_edges(edges));
                scene.set_materials(Some(skyridge::world::built_in::materials(&map)));
                scene.set_sun(Sun::new(azimuth, 3.0));
                allocated(|| draw(&scene))
            });
            let (least, most) = (costs.iter().min().unwrap(), costs.iter().max().unwrap());
            assert!(
                most - least < least / 4,
                "{columns}x{rows}, {edges:?}: {costs:?}"
            );
        }
    }
}

fn each_sprite_table_costs_the_same_few_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    image::GrayImage::new(256, 256).save(path("a.png")).unwrap();
    let [few, more, most] = [1000, 2000, 4000].map(|count| {
        let tables = "[[sprites]]\nfile = 'a.png'\nheight = 9\nat = [1, 1]\n".repeat(count);
        let text = format!("version = 1\n[terrain]\nfile = 'a.png'\n{tables}");
        std::fs::write(path("a.toml"), text).unwrap();
        allocated(|| {
            let description = Description::open(path("a.toml")).unwrap();
            assert!(description.inputs().contains(&path("a.png")));
            draw(&Stage::new(&description).unwrap().scene);
        })
    });
    let each = [(more - few) / 1000, (most - more) / 2000];
    assert!(each[0] < 16_000 && each[1] < each[0] * 5 / 4, "{each:?}");
}

fn each_model_in_a_crowd_costs_a_few_bytes() {
    // A large triangle that fills half of its box, and so many small ones that it is painted whole.
    let mut positions = vec![
        vec3(-1.0, 0.0, 0.0),
        vec3(0.0, 0.0, 2.0),
        vec3(1.0, 0.0, 0.0),
    ];
    positions.extend((0..900).map(|index| {
        vec3(
            (index % 3 / 2) as f32 * 0.1,
            -0.001 * (index / 3) as f32,
            (index % 3 % 2) as f32 * 0.1,
        )
    }));
    let mut mesh = Mesh::new(
        positions,
        (0..301)
            .map(|index| [0, 1, 2].map(|corner| 3 * index + corner))
            .collect(),
        [99; 3],
    );
    mesh.is_two_sided = true;
    let mut model = Model::default();
    model.add_part("all", None, Vec3::ZERO, [mesh]).unwrap();
    let [few, more] = [200, 400].map(|count| {
        let mut scene = Scene::new(
            Heightmap::from_fn(64, 64, |x, _| x as f32 / 64.0)
                .unwrap()
                .with_edges(Edges::Clip),
        );
        let model = scene.add_model(&model);
        scene
            .instances_mut()
            .resize(count, ModelInstance::flying(model, vec3(32.0, 30.0, 9.0)));
        let (camera, mut pixels) = (
            Camera::new(vec3(32.0, 33.0, 10.0)).with_fov(90.0),
            vec![[0; 4]; 240 * 240],
        );
        let frame = Frame::new(&mut pixels, 240, 240);
        allocated(|| Renderer::new().render(&scene, &camera, 0.0, frame).unwrap())
    });
    assert!(more.saturating_sub(few) < 200 * 5000, "{few}, {more}");
}

#[test]
fn work_is_in_proportion_to_the_world() {
    skyridge::renderer::prepare_noise();
    Stage::built_in();
    a_thin_map_costs_the_same_under_any_sun();
    each_sprite_table_costs_the_same_few_bytes();
    each_model_in_a_crowd_costs_a_few_bytes();
}
