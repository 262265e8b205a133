//! The files that are built into Skyridge, as bytes. `skyridge::world::built_in` has them decoded.

#![no_std]

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../", $folder, "/", $name)))),*]
    };
}

/// A file's name and its content.
pub type File = (&'static str, &'static [u8]);

/// The built-in world: its world file first, and then the art that this names.
pub static WORLD: &[File] = &files!("world": "world.toml", "sand.gif", "grass.gif", "forest.gif", "rock.gif",
    "snow.gif", "spruce.bmp", "beech.bmp", "balloon.bmp", "bird.gif");

/// The landscapes, and the art that only they name.
pub static LANDSCAPES: &[File] = &files!("landscapes": "alpine.toml", "summer.toml", "winter.toml", "desert.toml",
    "tropical.toml", "arctic.toml", "mars.toml", "moon.toml", "scrub.gif", "gravel.gif", "regolith.gif", "fir.png",
    "old-fir.png", "young-fir.png", "oak.png", "birch.png", "bush.png", "tuft.png", "tall-tuft.png", "stone.png", "boulder.png");

/// The sheet and the layout of a font of 8x8.
pub static SMALL_FONT: [File; 2] = files!("hud": "font-8x8.bmp", "font-8x8.txt");
/// The sheet and the layout of a font of 16x16.
pub static LARGE_FONT: [File; 2] = files!("hud": "font-16x16.bmp", "font-16x16.txt");
/// The sheet and the layout of digits of 16x24.
pub static FIGURES: [File; 2] = files!("hud": "figures-16x24.bmp", "figures-16x24.txt");
/// The instruments' icons, in tiles of 16x16, and their palette.
pub static HUD: [File; 2] = files!("hud": "tiles-16x16.gif", "hud.pal");
/// The handhelds' dashboard, in tiles of 16x16, and their four balloons.
pub static HANDHELD: [File; 2] = files!("handheld": "dashboard.gif", "balloons.gif");
/// The aircraft, the gates and the title of the handhelds' game.
pub static HANDHELD_OBJECTS: File = ("objects.gif", include_bytes!("../handheld/objects.gif"));
