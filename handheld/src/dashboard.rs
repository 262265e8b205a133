//! The Odroid Go's screen: the view, a grid of 20x15 tiles, and the overlay.

use skyridge_renderer::hud::{Canvas, Point, Rect, TileArt, TileBuffer, TileWindow};
use skyridge_renderer::reduced::kernel::Smooth;
use skyridge_renderer::reduced::{FogRamps, Frame};
use skyridge_textures::{Cell, Font, Texture, Tileset};

use crate::{Device, Game, Overlay, Strip, View};

const DEVICE: Device = Device::OdroidGo;
const COLUMNS: usize = 20;
const ROWS: usize = 15;

/// The tiles, in the order of their sheet.
#[derive(Clone, Copy)]
enum Tile {
    Panel,
    Divider,
    Compass,
    Mountain,
    Speedometer,
    /// The first of five, from empty to full.
    Battery,
}

/// How many bars a full battery shows.
pub const BATTERY_BARS: u8 = 4;

/// Draws the Odroid Go's screen, a strip at a time.
pub struct Dashboard<'a> {
    font: &'a Font<'a>,
    objects: &'a Texture<'a>,
    art: TileArt<'a, u16>,
    grid: TileBuffer<COLUMNS, ROWS, 1>,
    overlay: Overlay,
}

impl<'a> Dashboard<'a> {
    /// A dashboard in a font and tiles of 16x16, with the objects' sheet.
    pub fn new(font: &'a Font<'a>, tiles: &'a Tileset<'a>, objects: &'a Texture<'a>) -> Self {
        let mut grid = TileBuffer::EMPTY;
        let row = &mut grid.cells[0][ROWS - 1];
        *row = [Cell::new(Tile::Panel as u16); COLUMNS];
        let symbols = [
            (0, Tile::Compass),
            (4, Tile::Divider),
            (5, Tile::Mountain),
            (12, Tile::Divider),
            (13, Tile::Speedometer),
            (17, Tile::Divider),
        ];
        for (column, tile) in symbols {
            row[column] = Cell::new(tile as u16);
        }
        Self {
            font,
            objects,
            art: TileArt::new(tiles, |_, color| DEVICE.pixel(color)),
            grid,
            overlay: Overlay::new(DEVICE),
        }
    }

    /// Reads the instruments and plans the picture, once for each frame. `ramps` is as for
    /// [`Game::frame`].
    pub fn begin<'g>(
        &mut self,
        game: &'g Game,
        ramps: &'g FogRamps,
        battery_bars: u8,
    ) -> Frame<'g> {
        let battery = Tile::Battery as u16 + u16::from(battery_bars.min(BATTERY_BARS));
        self.grid.cells[0][ROWS - 1][COLUMNS - 2] = Cell::new(battery);
        game.write_overlay(&mut self.overlay);
        let mut frame = game.frame(ramps);
        if game.shows_instruments() {
            frame.cover_bottom(DEVICE.cell() as usize);
        }
        frame
    }

    /// Draws one strip of the frame that was begun.
    pub fn draw(&self, game: &Game, frame: &mut Frame, strip: &mut Strip) {
        for (x, column) in strip.columns() {
            match game.view() {
                View::Flight => frame.draw_column::<Smooth>(x, column),
                View::Chart(chart) => {
                    const ZOOM: usize = DEVICE.chart_zoom();
                    for (row, pixels) in column.as_chunks_mut::<ZOOM>().0.iter_mut().enumerate() {
                        *pixels = [chart.pixel(x / ZOOM, row); ZOOM];
                    }
                }
            }
        }
        strip.lay(self.objects, &self.overlay);
        if game.shows_instruments() {
            let [width, height] = DEVICE.screen();
            let window = TileWindow::new(Rect::new(0, 0, width as i32, height as i32), Point::ZERO);
            Canvas::new(strip).tiles(&self.art, &self.grid.as_map(), window);
        }
        strip.write(self.font, self.overlay.glyphs());
    }
}
