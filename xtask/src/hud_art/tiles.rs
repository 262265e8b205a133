//! The palette, and tiles for panels and icons.

use std::fs::{self, File};
use std::path::Path;

use super::sheet::{Pen, Sheet};

/// Black, which masks; panel, edge, dim and bright text, accent and alert; then the map's water and
/// land from the lowest to the highest.
const PALETTE: [[u8; 3]; 10] = [
    [0, 0, 0],
    [10, 18, 30],
    [64, 84, 108],
    [176, 198, 216],
    [246, 250, 255],
    [255, 196, 80],
    [255, 104, 88],
    [120, 224, 168],
    [58, 122, 160],
    [104, 92, 78],
];
const PANEL: u8 = 1;
const EDGE: u8 = 2;
const DIM: u8 = 3;
const BRIGHT: u8 = 4;
const ACCENT: u8 = 5;
const ALERT: u8 = 6;
const GOOD: u8 = 7;

const RING: &str = "5191d5d99d5d191551";
const BATTERY: &str = "04c4cb0b04 d6d9e9e6";

/// Tiles 9 and on, each as strokes of a one-pixel pen.
const ICONS: [&[(u8, &str)]; 15] = [
    &[(ACCENT, "20c0 31b1 42a2 5393 6484 75")], // pointer
    &[
        (DIM, RING),
        (ACCENT, "7377 6567 8587"),
        (DIM, "787b 6869 8889"),
    ], // heading
    &[(DIM, "7d72 367236 72b6 2dcd")],          // altitude
    &[(DIM, "0c487ba8ec"), (DIM, "41a1 7177 557795")], // height above ground
    &[(DIM, "23672b 73b77b"), (DIM, "33773b 83c78b")], // speed
    &[(DIM, RING), (DIM, "747797")],            // time
    &[(BRIGHT, "7074 7a7e 0747 a7e7"), (ACCENT, "77")], // crosshair
    &[(ALERT, BATTERY)],                        // battery: empty,
    &[(DIM, BATTERY), (ALERT, "2629 3639")],    // low,
    &[(DIM, BATTERY), (ACCENT, "2629 3639 4649 5659 6669")], // half,
    &[(DIM, BATTERY), (GOOD, "2629 3639 4649 5659 6669 7679 8689")], // most,
    &[
        (DIM, BATTERY),
        (GOOD, "2629 3639 4649 5659 6669 7679 8689 9699 a6a9"),
    ], // full
    &[(DIM, "135193d1db9d5b1d13 515b 939d")],   // map
    &[(ALERT, "711ddd71"), (BRIGHT, "7679 7b")], // warning
    &[(ACCENT, "712d7acd71 7279 6569 8589 585a 989a 4a4b aaab")], // camera
];

pub fn save(folder: &Path) -> anyhow::Result<()> {
    let colors: String = PALETTE
        .iter()
        .map(|[red, green, blue]| format!("{red} {green} {blue}\n"))
        .collect();
    fs::write(
        folder.join("hud.pal"),
        format!("JASC-PAL\n0100\n{}\n{colors}", PALETTE.len()),
    )?;

    let mut sheet = Sheet::new([16, 16], 8, 9 + ICONS.len());
    draw_panel(&mut sheet);
    for (cell, icon) in (9..).zip(ICONS) {
        for &(index, strokes) in icon {
            sheet.stroke(
                cell,
                Pen {
                    size: 1,
                    origin: [0, 0],
                    index,
                },
                strokes,
            );
        }
    }
    let (width, height) = (sheet.width as u16, sheet.height as u16);
    let mut encoder = gif::Encoder::new(
        File::create(folder.join("tiles-16x16.gif"))?,
        width,
        height,
        PALETTE.as_flattened(),
    )?;
    Ok(encoder.write_frame(&gif::Frame::from_indexed_pixels(
        width,
        height,
        sheet.indices,
        None,
    ))?)
}

/// Tiles 0 to 8: a panel with cut corners, in three rows of three.
fn draw_panel(sheet: &mut Sheet) {
    const SIDE: u32 = 3 * 16;
    for (x, y) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))) {
        let (across, down) = (x.min(SIDE - 1 - x), y.min(SIDE - 1 - y));
        let index = match (across + down)
            .checked_sub(3)
            .map(|corner| corner.min(across).min(down))
        {
            None => 0,
            Some(0) => EDGE,
            Some(_) => PANEL,
        };
        sheet.set(y / 16 * 3 + x / 16, x % 16, y % 16, index);
    }
}
