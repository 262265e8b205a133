use skyridge_renderer::glam::{Vec2, Vec3, uvec2, vec2, vec3};
use skyridge_renderer::{
    Billboard, Camera, Error, Frame, MaterialTextures, Materials, Renderer, Scatter, Scene,
    SimdLevel, SpriteId, Style, Sun,
};
use skyridge_terrain::Heightmap;
use skyridge_textures::{Picture, Sprite, Texture};

/// 64 cells wide, at altitude 100.
fn plain() -> Scene {
    Scene::new(Heightmap::new(64, 64, vec![25_700; 64 * 64]).unwrap())
}

#[test]
fn a_camera_projects_and_casts_rays() {
    let mut camera = Camera::new(Vec3::ZERO)
        .with_look(90.0, 1.0, 2.0)
        .with_fov(90.0)
        .with_far(50.0);
    let Camera {
        position,
        heading,
        pitch,
        roll,
        fov,
        far,
        ..
    } = camera;
    assert_eq!(
        (position, [heading, pitch, roll, fov, far]),
        (Vec3::ZERO, [90.0_f32, 1.0, 2.0, 90.0, 50.0])
    );
    (camera.pitch, camera.roll) = (0.0, 0.0);
    let point: Vec2 = camera
        .project(vec3(10.0, 5.0, 0.0), uvec2(200, 100))
        .unwrap();
    assert!(point.abs_diff_eq(vec2(150.0, 50.0), 0.01));
    assert!(
        camera
            .ray(vec2(100.0, 50.0), uvec2(200, 100))
            .abs_diff_eq(Vec3::X, 1e-6)
    );
}

#[test]
fn a_renderer_draws_colours_and_depth() {
    let mut scene = plain();
    scene.set_color_map(Some(
        &Picture::from_rgba(1, 1, vec![[9, 9, 9, 255]]).unwrap(),
    ));
    scene.set_color_map_lit(false);
    scene.paint(
        Vec2::ZERO,
        Vec2::splat(64.0),
        |_: Vec2, [red, ..]: [u8; 3]| [red, 50, 70],
    );
    scene.edit(Vec2::ZERO, Vec2::splat(64.0), |_: Vec2, old: f32| {
        old + 10.0
    });
    assert!((scene.heightmap().altitude_at(Vec2::ONE).unwrap() - 110.0).abs() < 0.01);

    let camera = Camera::new(vec3(32.5, 32.5, 120.0)).with_look(0.0, -90.0, 0.0);
    let mut renderer = Renderer::new();
    for (simd, style) in SimdLevel::available().zip([Style::Classic, Style::Smooth]) {
        (
            renderer.style,
            renderer.plain,
            renderer.samples,
            renderer.simd,
        ) = (style, true, 1, simd);
        let (mut pixels, mut depth) = ([[0_u8; 4]; 9], [0.0_f32; 9]);
        renderer
            .render(
                &scene,
                &camera,
                0.0_f64,
                Frame::new(&mut pixels, 3, 3).with_depth(&mut depth),
            )
            .unwrap();
        assert!(pixels[4] == [9, 50, 70, 255] && (depth[4] - 10.0).abs() < 0.01);
        assert_eq!(simd.to_string().parse::<SimdLevel>().unwrap(), simd);
    }
    let refused: Result<(), Error> =
        renderer.render(&scene, &camera, 0.0, Frame::new(&mut [], 3, 3));
    assert!(refused.is_err());
    const { assert!(Renderer::MAX_SAMPLES >= 256_u32 && Frame::MAX_SIDE >= 16_384_u32) };
}

#[test]
fn a_scene_keeps_its_settings_and_sprites() {
    const SUN: Sun = Sun::new(100.0, 30.0);
    let mut scene = plain();
    scene.set_sun(SUN);
    scene.set_water(Some(3.0));
    scene.set_haze(2.0);
    scene.set_clouds(0.5);
    scene.set_haze(f32::NAN);
    assert_eq!(
        (scene.sun().azimuth, scene.sun().elevation),
        (100.0_f32, 30.0_f32)
    );
    assert_eq!(
        (scene.water(), scene.haze(), scene.clouds()),
        (Some(3.0), 2.0, 0.5)
    );

    let texture = &Texture::decode(&crate::bytes("tiles.png")).unwrap();
    let textures = MaterialTextures {
        sand: texture,
        grass: texture,
        forest: texture,
        rock: texture,
        snow: texture,
    };
    let mut materials = Materials::new(textures, scene.heightmap());
    (materials.tree_line, materials.snow_line) = (200.0_f32, 300.0_f32);
    (materials.rock_slope, materials.texture_size) = (40.0_f32, 8.0_f32);
    scene.set_materials(Some(materials));
    assert_eq!(scene.materials().unwrap().snow_line, 300.0);

    let sprite: SpriteId = scene.add_sprite(&Sprite::new(1, 1, &[[255; 4]], &[0]));
    let mut kite = Billboard::flying(sprite, vec3(1.0, 2.0, 3.0), 4.0);
    kite.start_time = 5.0_f64;
    let placed: &mut Vec<Billboard> = scene.billboards_mut();
    placed.extend([kite, Billboard::standing(sprite, Vec2::ONE, 2.0)]);
    let Billboard {
        sprite,
        position,
        on_ground,
        height,
        ..
    } = scene.billboards()[1];
    assert_eq!(
        (position, on_ground, height),
        (vec3(1.0, 1.0, 0.0), true, 2.0_f32)
    );

    let mut rule = Scatter::new(sprite, 5, 2.0);
    (rule.sprite, rule.count, rule.height, rule.seed) = (sprite, 10_usize, 3.0_f32, 4_u32);
    (rule.altitudes, rule.max_slope, rule.in_forest) = (0.0_f32..=200.0, 20.0_f32, false);
    assert_eq!(scene.scatter(&rule), 10);
    const { assert!(Scatter::MAX_COUNT >= 1_000_000_usize) };
}
