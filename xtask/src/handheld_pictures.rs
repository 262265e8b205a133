//! The pictures of docs/handhelds.md.

use std::path::Path;

use anyhow::Result;
use image::{Rgb, RgbImage};
use skyridge_handheld::{Buttons, Device};

use crate::gba::{self, Console};

/// The buttons that lead to each of four pictures, and for how many frames they are held.
const SCENES: [&[(Buttons, u32)]; 4] = [
    &[(Buttons::NONE, 20)],
    &[(Buttons::R, 2), (Buttons::NONE, 150), (Buttons::LEFT, 110)],
    &[(Buttons::R, 2), (Buttons::START, 2), (Buttons::NONE, 30)],
    &[(Buttons::NONE, 30), (Buttons::SELECT, 3)],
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
    scenes: &[&[(Buttons, u32)]],
    mut frame: impl FnMut(Buttons) -> Result<Vec<u16>>,
) -> Result<Vec<Vec<u16>>> {
    let scene = |scene: &&[(Buttons, u32)]| {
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
    let screens = play(&SCENES, |buttons| Ok(console.next_frame(buttons)?.screen))?;
    save(&folder.join("gba.png"), Device::Gba, &screens)
}
