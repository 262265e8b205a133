//! The flight instruments, the help page and the overhead map, drawn over a finished frame.
//!
//! A frame is R, G, B, A pixels in rows from the top, of any size.
//!
//! ```
//! use skyridge_world::instruments::{Instruments, Page, FlightData};
//! use skyridge_terrain::Heightmap;
//!
//! let terrain = Heightmap::new(2, 2, vec![0, 9000, 20000, 65535])?;
//! let instruments = Instruments::new(&terrain, None, None);
//! let mut data = FlightData::default();
//! data.heading = 90.0;
//!
//! let mut frame = vec![[90, 140, 220, 255]; 320 * 240];
//! instruments.draw(&mut frame, 320, Page::Flight, &data);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod banner;
mod captions;
mod chart;
mod compass;
mod flight_data;
mod frame;
mod gauges;
mod help;
mod minimap;
mod overhead;
mod relief;
mod shapes;
#[cfg(test)]
mod tests;
mod theme;

use std::sync::Arc;

use glam::Vec2;
use skyridge_renderer::Scene;
use skyridge_renderer::hud::{Canvas, Point, Rect, TileArt, TileWindow};
use skyridge_terrain::Heightmap;
use skyridge_textures::{Picture, TileMap, Tileset};

use chart::Chart;
use frame::Frame;
use theme::Theme;

pub use flight_data::FlightData;

/// [`FlightData`] under its first name.
#[deprecated = "use `FlightData`"]
pub type Readings = FlightData;

/// What to draw over the frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Page<'a> {
    /// Compass, attitude, speed, altitude, height above ground, frame time and minimap.
    Flight,
    /// A table of keys and what they do.
    Help(&'a [(&'a str, &'a str)]),
    /// The whole terrain from above. It covers every pixel, so nothing need be rendered under it.
    Map {
        /// How far it is scrolled to the east and the south, in world units: from the camera on a map
        /// that wraps, and from the middle of one that does not.
        offset: Vec2,
    },
}

/// The instruments for one terrain.
#[derive(Clone, Debug)]
pub struct Instruments {
    chart: Arc<Chart>,
    /// The water that the chart shows, and how many of a scene's edits.
    charted: (Option<f32>, u64),
}

impl Instruments {
    /// Charts a terrain, in the colours of a picture that is stretched over it or else by height, with
    /// water up to an altitude. The time that this takes hardly depends on the terrain's size.
    pub fn new(terrain: &Heightmap, color_map: Option<&Picture>, water: Option<f32>) -> Self {
        Self {
            chart: Chart::new(terrain, color_map, water, chart::SIDE).into(),
            charted: (water, 0),
        }
    }

    /// For a piece of a source's land, which is charted anew as the camera moves.
    pub(crate) fn following(terrain: &Heightmap, water: Option<f32>) -> Self {
        Self {
            chart: Chart::new(terrain, None, water, chart::SIDE / 2.0).into(),
            charted: (water, 0),
        }
    }

    pub(crate) fn lags_behind(&self, scene: &Scene) -> bool {
        self.charted != (scene.water(), scene.edit_count())
    }

    /// Charts the edits, the paint and the water that a scene of the same terrain has had since the last call.
    pub fn follow(&mut self, scene: &Scene) {
        if self.lags_behind(scene) {
            let edited = scene
                .edited_since(self.charted.1)
                .filter(|_| self.charted.0 == scene.water());
            Arc::make_mut(&mut self.chart).refresh(scene, edited);
            self.charted = (scene.water(), scene.edit_count());
        }
    }

    /// Draws a page over a frame that is `width` pixels across.
    pub fn draw(&self, frame: &mut [[u8; 4]], width: u32, page: Page, data: &FlightData) {
        self.draw_from(Vec2::ZERO, (frame, width), page, data);
    }

    /// The same for a chart whose corner lies at a world position, from which `data` counts.
    pub(crate) fn draw_from(
        &self,
        corner: Vec2,
        (frame, width): (&mut [[u8; 4]], u32),
        page: Page,
        data: &FlightData,
    ) {
        let Some(mut frame) = Frame::new(frame, width) else {
            return;
        };
        let theme = Theme::for_screen(frame.area());
        match page {
            Page::Flight => {
                let draw = |frame: &mut Frame| {
                    minimap::draw(frame, &theme, &self.chart, data);
                    let mut canvas = Canvas::new(frame);
                    compass::draw(&mut canvas, &theme, data.heading - data.north);
                    data.lat_lon
                        .into_iter()
                        .for_each(|place| captions::place(&mut canvas, &theme, place));
                    gauges::draw(&mut canvas, &theme, data);
                };
                // The gauges lie in the lower part, which is about half of the work.
                let [mut upper, mut lower] =
                    frame.split(theme.screen.bottom - theme.margin - 38 * theme.unit);
                rayon::join(|| draw(&mut upper), || draw(&mut lower));
            }
            Page::Help(keys) => help::draw(&mut Canvas::new(&mut frame), theme, keys),
            Page::Map { offset } => {
                overhead::draw(&mut frame, &theme, &self.chart, [corner, offset], data)
            }
        }
    }
}

/// Draws a notice or an error over a frame that is `width` pixels across. Long lines are wrapped.
pub fn draw_message(frame: &mut [[u8; 4]], width: u32, message: &str) {
    if let Some(mut frame) = Frame::new(frame, width) {
        let theme = Theme::for_screen(frame.area());
        banner::draw(&mut Canvas::new(&mut frame), &theme, message);
    }
}

/// Draws whose data a frame shows, in small letters along its lower edge.
pub fn draw_attribution(frame: &mut [[u8; 4]], width: u32, attribution: &str) {
    if let Some(mut frame) = Frame::new(frame, width) {
        let theme = Theme::for_screen(frame.area());
        captions::attribution(&mut Canvas::new(&mut frame), &theme, attribution);
    }
}

/// Draws a tile map over a frame that is `width` pixels across: centred, at the largest whole-number scale
/// that fits. The frame shows through its empty cells.
pub(crate) fn draw_tile_map(frame: &mut [[u8; 4]], width: u32, map: &TileMap, tileset: &Tileset) {
    let Some(mut frame) = Frame::new(frame, width) else {
        return;
    };
    let screen = frame.area();
    let area = Rect::new(
        0,
        0,
        (map.width() * tileset.tile_width()) as i32,
        (map.height() * tileset.tile_height()) as i32,
    );
    let scale = (screen.width() / area.width())
        .min(screen.height() / area.height())
        .max(1);
    let corner = Point::new(
        (screen.width() - scale * area.width()) / 2,
        (screen.height() - scale * area.height()) / 2,
    );
    let art = TileArt::new(tileset, |_, [red, green, blue]| [red, green, blue, 255]);
    Canvas::new(&mut frame)
        .moved(corner)
        .scaled(scale as u32)
        .tiles(&art, map, TileWindow::new(area, Point::ZERO));
}
