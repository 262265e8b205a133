//! From a heightmap to a picture: `cargo run --release --example first_picture [HEIGHTMAP]`.

use skyridge::Stage;

fn main() -> Result<(), skyridge::world::Error> {
    let stage = match std::env::args_os().nth(1) {
        Some(heightmap) => Stage::open(heightmap)?,
        None => Stage::built_in(),
    };
    stage.still(1280, 720)?.save("skyridge-first.png")?;
    println!("skyridge-first.png");
    Ok(())
}
