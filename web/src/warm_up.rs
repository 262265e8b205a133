//! Has the browser compile the renderer while another thread shapes the land.

use anyhow::Result;
use skyridge::glam::{UVec2, Vec2, Vec3};
use skyridge::renderer::{Billboard, MaterialTextures, Materials, prepare_noise};
use skyridge::textures::{Picture, Sprite, Texture};
use skyridge::{Camera, Frame, Renderer, Scene, terrain::Heightmap, world::built_in};

/// Enough for the browser to optimise the composing of pages and the mirror, which take most of a first frame.
const SIZE: UVec2 = UVec2::new(128, 72);

/// Draws a tiny world with materials, water and a sprite.
pub fn warm_up() -> Result<()> {
    built_in::small_font();
    prepare_noise();
    // The world's art is waiting by now. After it, the land keeps the compiler less busy.
    rayon::yield_now();
    let ridge = (0..16 * 16).map(|cell: u16| (cell / 16).abs_diff(8) * 200);
    let land = Heightmap::new(16, 16, ridge.collect())?;
    let art = Picture::from_rgba(8, 8, vec![[255; 4]; 64])?;
    let texture = &Texture::from_picture(&art, &mut Vec::new())?;
    let textures = MaterialTextures {
        sand: texture,
        grass: texture,
        forest: texture,
        rock: texture,
        snow: texture,
    };
    let (materials, mut scene) = (Materials::new(textures, &land), Scene::new(land));
    scene.set_materials(Some(materials));
    scene.set_clouds(0.0);
    scene.set_water(Some(1.5));
    let sprite = scene.add_sprite(&Sprite::from_picture(&art));
    scene
        .billboards_mut()
        .push(Billboard::standing(sprite, Vec2::new(8.0, 4.0), 3.0));
    let camera = Camera::new(Vec3::new(8.0, 11.0, 5.0)).with_look(0.0, -15.0, 0.0);
    let mut pixels = vec![[0; 4]; SIZE.element_product() as usize];
    Ok(Renderer::new().render(
        &scene,
        &camera,
        0.0,
        Frame::new(&mut pixels, SIZE.x, SIZE.y),
    )?)
}
