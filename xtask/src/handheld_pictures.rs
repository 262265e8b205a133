//! The pictures of docs/handhelds.md.

use std::path::Path;

use anyhow::Result;
use image::{Rgb, RgbImage};
use skyridge_handheld::host::{Art, Handheld, Packed, screen};
use skyridge_handheld::{Buttons, Device};

use crate::gba::{self, Console};
use crate::script::runs;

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

/// The title, the menu, a run beside its ghost, and the map.
fn scenes(world: &Packed) -> [Vec<Buttons>; 4] {
    let (runs, wait) = (runs(world, Buttons::NONE), [Buttons::NONE; 6]);
    let racing = runs.len() * 71 / 100;
    [
        wait.to_vec(),
        [&[Buttons::START][..], &wait].concat(),
        runs[..racing].to_vec(),
        [&runs[..racing], &[Buttons::SELECT], &wait].concat(),
    ]
}

pub fn draw(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let art = Art::built_in();
    let world = Packed::home(Device::Gba, &art);
    let rom = gba::build()?.with_worlds(std::slice::from_ref(&world))?;
    let screens = scenes(&world).map(|script| {
        let mut console = Console::new(&rom)?;
        [Buttons::NONE]
            .into_iter()
            .chain(script)
            .try_fold(Vec::new(), |_, buttons| {
                Ok(console.next_frame(buttons)?.screen)
            })
    });
    save(
        &folder.join("gba.png"),
        Device::Gba,
        &screens.into_iter().collect::<Result<Vec<_>>>()?,
    )?;

    let world = Packed::home(Device::OdroidGo, &art);
    let [title, _, run, _] = scenes(&world).map(|script| {
        let mut handheld = Handheld::default();
        let mut game = handheld.switch_on(world.cartridge());
        script.into_iter().for_each(|buttons| game.update(buttons));
        screen(&game, &art)
    });
    save(
        &folder.join("odroid-go.png"),
        Device::OdroidGo,
        &[title, run],
    )
}
