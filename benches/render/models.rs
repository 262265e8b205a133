//! What models add to a frame.

use std::f32::consts::TAU;
use std::{env, path::Path, sync::Arc};

use anyhow::Result;
use skyridge::glam::{UVec2, Vec2, Vec3, vec2};
use skyridge::renderer::{ModelInstance, Profile};
use skyridge::textures::{Mesh, MeshTexture, Model, Picture};
use skyridge::{Camera, Frame, Renderer, Scene, Stage};

use crate::course::Course;
use crate::race::{self, HEIGHT, Race, WIDTH};

const COUNT: u32 = 200;
/// In pixels: how high each looks, so that together they cover a fifth of the picture.
const SIZE: f32 = 57.0;
const FPS: f32 = 30.0;

/// An upright ring of 1,000 triangles with a lumpy skin, which shades itself.
fn ring(is_textured: bool) -> Result<Model> {
    const STEPS: UVec2 = UVec2::new(25, 20);
    let places = (0..(STEPS + 1).element_product()).map(|index| {
        UVec2::new(index % (STEPS.x + 1), index / (STEPS.x + 1)).as_vec2() / STEPS.as_vec2()
    });
    let spoke = |place: Vec2| Vec3::new((place.x * TAU).cos(), 0.0, (place.x * TAU).sin());
    let normal =
        |place: Vec2| spoke(place) * (place.y * TAU).cos() + Vec3::Y * (place.y * TAU).sin();
    let position =
        |place: Vec2| spoke(place) + normal(place) * (0.7 + 0.1 * (5.0 * TAU * place.x).sin());
    let quads = (0..STEPS.element_product()).map(|quad| quad + quad / STEPS.x);
    let triangles = quads.flat_map(|first| {
        [
            [first, first + 1, first + STEPS.x + 2],
            [first, first + STEPS.x + 2, first + STEPS.x + 1],
        ]
    });
    let mut mesh = Mesh::new(
        places.clone().map(position).collect(),
        triangles.collect(),
        [255; 3],
    );
    mesh.normals = places.clone().map(normal).collect();
    if is_textured {
        let pixels = (0..256 * 256)
            .map(|index: u32| [index as u8, (index >> 8) as u8, (index * 32) as u8, 255]);
        mesh.texture = Some(MeshTexture::new(
            Arc::new(Picture::from_rgba(256, 256, pixels.collect())?),
            places.collect(),
        ));
    } else {
        mesh.colors = places
            .map(|place| (place * 255.0).extend(128.0).as_u8vec3().into())
            .collect();
    }
    let mut model = Model::default();
    model.add_part("ring", None, Vec3::ZERO, [mesh])?;
    Ok(model)
}

/// The built-in world, with the models standing on a grid over the picture.
fn scene(camera: &Camera, model: Option<&Model>) -> Result<Scene> {
    let (mut scene, size) = (Stage::built_in().scene, UVec2::new(WIDTH, HEIGHT));
    let Some(model) = model.map(|model| scene.add_model(model)) else {
        return Ok(scene);
    };
    for number in 0..COUNT {
        let point = vec2((number % 20) as f32 + 0.5, (number / 20) as f32 + 0.9) / vec2(20.0, 10.0)
            * size.as_vec2();
        let ground = scene
            .pick(camera, point, size, true)?
            .expect("the camera looks down")
            .as_vec3();
        let foot = ground.with_z(ground.z.max(scene.water().unwrap_or(f32::MIN)));
        let mut instance = ModelInstance::flying(model, foot);
        instance.height = Some(
            SIZE * (foot - camera.position).dot(camera.ray(size.as_vec2() / 2.0, size))
                * 2.0
                * (camera.fov / 2.0).to_radians().tan()
                / WIDTH as f32,
        );
        instance.heading = number as f32 * 37.0;
        scene.instances_mut().push(instance);
    }
    Ok(scene)
}

fn depths(scene: &Scene, camera: &Camera, renderer: &mut Renderer) -> Result<Vec<f32>> {
    let mut depths = vec![0.0; (WIDTH * HEIGHT) as usize];
    renderer.render(
        scene,
        camera,
        0.0,
        Frame::new(&mut race::frame(), WIDTH, HEIGHT).with_depth(&mut depths),
    )?;
    Ok(depths)
}

pub fn table() -> Result<()> {
    let course = match env::var_os("SKYRIDGE_TEST_DATA") {
        Some(data) => Course::standard(&Path::new(&data).join("bench"))?,
        None => Course::generated()?,
    };
    let start = Stage::built_in().camera();
    let camera = Camera::new(start.position + Vec3::Z * 900.0)
        .with_look(start.heading, -40.0, 0.0)
        .with_fov(70.0)
        .with_far(start.far);
    let (colored, textured) = (ring(false)?, ring(true)?);
    let mut race = Race::new(course.poses.len());
    race.enter("textbook", 1, course.textbook());
    let bare = depths(&scene(&camera, None)?, &camera, &mut Renderer::new())?;
    // Each turns by so many degrees a second.
    for (name, model, turning) in [
        ("no models", None, 0.0),
        ("coloured by vertex", Some(&colored), 0.0),
        ("textured", Some(&textured), 0.0),
        ("coloured, all turning", Some(&colored), 30.0),
        ("textured, all turning", Some(&textured), 30.0),
    ] {
        let (mut scene, mut renderer) = (scene(&camera, model)?, Renderer::new());
        let covered = depths(&scene, &camera, &mut renderer)?
            .iter()
            .zip(&bare)
            .filter(|(own, bare)| own != bare)
            .count();
        let mut draw = move |renderer: &mut Renderer, pixels: &mut [[u8; 4]]| {
            scene
                .instances_mut()
                .iter_mut()
                .for_each(|instance| instance.heading += turning / FPS);
            renderer
                .render(&scene, &camera, 0.0, Frame::new(pixels, WIDTH, HEIGHT))
                .expect("the view is valid");
        };
        renderer.profile = Some(Profile::default());
        let mut pixels = race::frame();
        (0..30).for_each(|_| draw(&mut renderer, &mut pixels));
        renderer
            .profile
            .take()
            .inspect(|profile| println!("{name}:\n{profile}"));
        race.enter(
            format!(
                "{name} | {:.0}%",
                100.0 * covered as f64 / bare.len() as f64
            ),
            2,
            move |_, pixels| draw(&mut renderer, pixels),
        );
    }
    let results = race.run(4);
    println!(
        "| {COUNT} models of 1,000 triangles | covered | ms a frame | added, in textbook frames |\n|---|---|---|---|"
    );
    for (name, _, milliseconds) in &results[1..] {
        println!(
            "| {name} | {milliseconds:.2} | {:.2} |",
            (milliseconds - results[1].2) / results[0].2
        );
    }
    Ok(())
}
