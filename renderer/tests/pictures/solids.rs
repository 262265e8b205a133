//! Models for tests, and their triangles in the world, worked out apart from the renderer.

use std::f32::consts::TAU;

use glam::{DQuat, DVec3, Vec3, vec3};
use skyridge_renderer::{Camera, ModelInstance, Scene, Style};
use skyridge_terrain::Heightmap;
use skyridge_textures::{Mesh, Model};

use crate::support::{Shot, covered, renderer};

pub fn model_of(meshes: impl IntoIterator<Item = Mesh>) -> Model {
    let mut model = Model::default();
    model.add_part("all", None, Vec3::ZERO, meshes).unwrap();
    model
}

/// Upright, 2.6 high, with twice `steps` squared triangles.
pub fn ring(steps: u32, color: [u8; 3]) -> Mesh {
    let vertex = |index: u32| {
        let [round, across] =
            [index % steps, index / steps].map(|step| step as f32 / steps as f32 * TAU);
        vec3(round.cos(), 0.0, round.sin()) * (1.0 + 0.3 * across.cos())
            + Vec3::Y * 0.3 * across.sin()
    };
    let quad = |index: u32| {
        let at = |x: u32, y: u32| (index % steps + x) % steps + (index / steps + y) % steps * steps;
        [
            [at(0, 0), at(1, 0), at(1, 1)],
            [at(0, 0), at(1, 1), at(0, 1)],
        ]
    };
    Mesh::new(
        (0..steps * steps).map(vertex).collect(),
        (0..steps * steps).flat_map(quad).collect(),
        color,
    )
}

/// Adds an instance whose origin is the mesh's own, and tells its triangles.
pub fn place(
    scene: &mut Scene,
    mesh: &Mesh,
    position: Vec3,
    look: [f32; 3],
    scale: f32,
) -> Vec<[DVec3; 3]> {
    let model = model_of([mesh.clone()]);
    let mut instance = ModelInstance::flying(scene.add_model(&model), position);
    [instance.heading, instance.pitch, instance.roll] = look;
    (instance.origin, instance.height) = (
        Some(Vec3::ZERO),
        Some(scale * (model.bounds()[1] - model.bounds()[0]).z),
    );
    scene.instances_mut().push(instance);
    // Its right side dips by the roll, its front, which is -y, rises by the pitch, and north turns toward east.
    let [heading, pitch, roll] = look.map(|angle| f64::from(angle).to_radians());
    let rotation = DQuat::from_rotation_z(heading)
        * DQuat::from_rotation_x(-pitch)
        * DQuat::from_rotation_y(roll);
    let in_world = |vertex: u32| {
        position.as_dvec3() + rotation * (mesh.positions[vertex as usize] * scale).as_dvec3()
    };
    mesh.triangles
        .iter()
        .map(|triangle| triangle.map(in_world))
        .collect()
}

/// Of grass at altitude 0, under a clear sky with no haze. A ridge 60 high may run along its western side.
pub fn meadow(has_ridge: bool) -> Scene {
    let altitude = |x: u32, y: u32| {
        if has_ridge {
            (60.0 - 3.0 * (x as f32 - 30.0).abs()).max(0.0)
        } else {
            f32::from(x + y == 0)
        }
    };
    let mut scene = covered(Heightmap::from_fn(256, 256, altitude).unwrap());
    let mut materials = scene.materials().unwrap().clone();
    (materials.tree_line, materials.snow_line) = (-100.0, 1000.0);
    scene.set_materials(Some(materials));
    scene.set_clouds(0.0);
    scene.set_haze(0.0);
    scene
}

/// The pixel that shows a position, in a picture of 160x120.
pub fn seen(scene: &Scene, camera: &Camera, style: Style, time: f64, position: Vec3) -> [u8; 4] {
    let shot = Shot::take(&mut renderer(style, false), scene, camera, time, [160, 120]);
    shot.pixels[shot.index(camera.project(position, shot.size).unwrap())]
}

pub fn brightness([red, green, blue, _]: [u8; 4]) -> f32 {
    (f32::from(red) + f32::from(green) + f32::from(blue)) / 3.0
}
