//! What a device shows, drawn on the computer.

use skyridge_renderer::reduced::kernel::Blocks;

use super::Art;
use crate::{BATTERY_BARS, Dashboard, Device, Game, Overlay, Strip, View};

/// The screen in the device's own pixels, in rows from the top. A battery is full.
pub fn screen(game: &Game, art: &Art) -> Vec<u16> {
    let device = game.device();
    let [width, height] = device.screen();
    let mut pixels = vec![0; width * height];
    let mut strip = Strip::new(device, 0, &mut pixels);
    match device {
        Device::Gba => draw_gba(game, art, &mut strip),
        Device::OdroidGo => {
            let mut dashboard = Dashboard::new(art.font(device), art.tiles(), art.objects());
            let mut frame = dashboard.begin(game, game.ramps(), BATTERY_BARS);
            dashboard.draw(game, &mut frame, &mut strip);
        }
    }
    (0..width * height)
        .map(|pixel| pixels[pixel % width * height + pixel / width])
        .collect()
}

/// Does what the hardware does: it stretches the picture over the screen, under the overlay.
fn draw_gba(game: &Game, art: &Art, strip: &mut Strip) {
    let ([width, height], detail) = (Device::Gba.screen(), game.mode().detail);
    let (mut frame, mut ray) = (game.frame(game.ramps()), vec![0; detail.rows()]);
    for (x, column) in strip.columns() {
        if matches!(game.view(), View::Flight) {
            frame.draw_column::<Blocks>(x * detail.rays() / width, &mut ray);
        }
        for (y, pixel) in column.iter_mut().enumerate() {
            *pixel = match game.view() {
                View::Flight => ray[y * (256 * detail.rows()).div_ceil(height) / 256],
                View::Chart(chart) => chart.pixel(x, y),
            };
        }
    }
    let mut overlay = Overlay::new(Device::Gba);
    game.write_overlay(&mut overlay);
    strip.lay(art.objects(), &overlay);
    strip.write(art.font(Device::Gba), overlay.glyphs());
}
