//! Bakes the font, the dashboard's tiles, the objects' sheet, and any world that the firmware starts with.

use std::error::Error;

use skyridge_textures::bake::{Kind, Recipe};

fn main() -> Result<(), Box<dyn Error>> {
    let art = [
        (Kind::Font, "hud/font-16x16.bmp", "font"),
        (Kind::Tiles, "handheld/dashboard.gif", "tiles"),
        (Kind::Texture, "handheld/objects.gif", "objects"),
    ];
    for (kind, file, name) in art {
        Recipe::new(kind, format!("../../assets/{file}"))
            .with_name(name)
            .build(&format!("{name}.rs"))?;
    }
    #[cfg(feature = "world")]
    {
        use skyridge_handheld::{
            Device,
            host::{Art, Packed},
        };
        let world = Packed::home(Device::OdroidGo, &Art::built_in());
        std::fs::write(
            std::path::Path::new(&std::env::var("OUT_DIR")?).join("home.pack"),
            world.bytes(),
        )?;
    }
    Ok(())
}
