//! From a heightmap to pixels: `cargo run --release --example first_picture [HEIGHTMAP]`.

use skyridge::Stage;
use skyridge::renderer::{Frame, Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stage = match std::env::args_os().nth(1) {
        Some(heightmap) => Stage::open(heightmap)?,
        None => Stage::built_in(),
    };
    let mut pixels = vec![[0; 4]; 1280 * 720];
    let frame = Frame::new(&mut pixels, 1280, 720);
    Renderer::new().render(&stage.scene, &stage.camera(), 0.0, frame)?;
    let (name, rgba) = ("skyridge-first.png", image::ColorType::Rgba8);
    image::save_buffer(name, pixels.as_flattened(), 1280, 720, rgba)?;
    println!("{name}");
    Ok(())
}
