//! The pictures of docs/handhelds.md.

use std::path::Path;

use anyhow::Result;
use image::{Rgb, RgbImage};
use skyridge_handheld::host::Art;
use skyridge_handheld::host::{Packed, screen};
use skyridge_handheld::{Buttons, Device, Game, Planes};

use crate::gba::{self, Console};

/// The buttons that lead from one picture to the next, and for how many frames they are held.
type Scene = &'static [(Buttons, u32)];

const GBA_SCENES: [Scene; 4] = [
    &[(Buttons::NONE, 10)],
    &[(Buttons::R, 2), (Buttons::LEFT, 70)],
    &[(Buttons::R, 2), (Buttons::NONE, 50), (Buttons::SELECT, 3)],
    &[
        (Buttons::NONE, 2),
        (Buttons::SELECT, 2),
        (Buttons::START, 2),
        (Buttons::NONE, 10),
    ],
];

const ODROID_GO_SCENES: [Scene; 2] = [
    &[(Buttons::NONE, 10)],
    &[(Buttons::NONE, 50), (Buttons::LEFT, 50)],
];

const GAP: usize = 4;

/// Saves screens two abreast.
fn save(path: &Path, device: Device, screens: &[Vec<u16>]) -> Result<()> {
    let [width, height] = device.screen();
    let size =
        [2 * (width + GAP), screens.len() / 2 * (height + GAP)].map(|side| (side - GAP) as u32);
    let sheet = RgbImage::from_fn(size[0], size[1], |x, y| {
        let (x, y) = (x as usize, y as usize);
        let screen = &screens[y / (height + GAP) * 2 + x / (width + GAP)];
        let (x, y) = (x % (width + GAP), y % (height + GAP));
        let inside = x < width && y < height;
        Rgb(if inside {
            device.color(screen[y * width + x])
        } else {
            [0; 3]
        })
    });
    Ok(sheet.save(path)?)
}

fn play(
    scenes: &[Scene],
    mut frame: impl FnMut(Buttons) -> Result<Vec<u16>>,
) -> Result<Vec<Vec<u16>>> {
    let scene = |scene: &Scene| {
        let mut buttons = scene
            .iter()
            .flat_map(|&(buttons, frames)| (0..frames).map(move |_| buttons));
        buttons.try_fold(Vec::new(), |_, buttons| frame(buttons))
    };
    scenes.iter().map(scene).collect()
}

pub fn draw(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut console = Console::new(&gba::build()?)?;
    let screens = play(&GBA_SCENES, |buttons| {
        Ok(console.next_frame(buttons)?.screen)
    })?;
    save(&folder.join("gba.png"), Device::Gba, &screens)?;

    let art = Art::built_in();
    let world = Packed::home(Device::OdroidGo, &art);
    let (pack, mut planes) = (world.open(), Box::new(Planes::EMPTY));
    let mut game = Game::new(&pack, &mut planes);
    let screens = play(&ODROID_GO_SCENES, |buttons| {
        game.update(buttons);
        Ok(screen(&game, &art))
    })?;
    save(&folder.join("odroid-go.png"), Device::OdroidGo, &screens)
}
