//! Models in every format. One that is read can be posed and drawn.

#![no_main]

use skyridge::glam::vec3;
use skyridge::renderer::ModelInstance;
use skyridge::{Camera, Frame, Renderer, Scene, terrain::Heightmap, textures::Model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::decode(bytes) else {
        return;
    };
    let mut scene = Scene::new(Heightmap::new(2, 2, vec![0; 4]).unwrap());
    let mut instance = ModelInstance::flying(scene.add_model(&model), vec3(1.0, 1.0, 0.0));
    (instance.height, instance.animation) = (Some(1.0), Some(0));
    scene.instances_mut().push(instance);
    let (camera, mut pixels) = (Camera::new(vec3(1.0, 2.0, 0.5)), [[0; 4]; 400]);
    let frame = Frame::new(&mut pixels, 20, 20);
    Renderer::new().render(&scene, &camera, 0.3, frame).unwrap();
});
