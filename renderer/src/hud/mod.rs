//! Tiles, text, shapes and sprites drawn over the picture, without `std`, allocation or floats.
//!
//! A [`Canvas`] draws on a [`Target`]. It clips and scales, so a target only stores pixels: use a
//! [`Buffer`] for a slice of rows, or implement the trait for a screen that is laid out otherwise.
//!
//! ```
//! use skyridge_renderer::hud::{Buffer, Canvas, Point, Rect, Rgba, TextStyle};
//! use skyridge_textures::Font;
//!
//! static FONT: Font = Font::new(2, 2, &['7'], &[0xC000, 0x4000]);
//!
//! let mut pixels = vec![[0, 0, 0, 255]; 8 * 4];
//! let mut frame = Buffer::new(Rgba, &mut pixels, Rect::new(0, 0, 8, 4));
//! let white = TextStyle::new(&FONT, [255; 4]);
//! Canvas::new(&mut frame).scaled(2).print(&white, Point::new(1, 0), 3 + 4);
//! assert_eq!(pixels[2], [255; 4]);
//! ```

mod buffer;
mod canvas;
mod geometry;
mod order;
mod shapes;
mod target;
mod text;
mod tiles;

pub use buffer::{Buffer, Indexed, PixelFormat, Rgb565, Rgb565Swapped, Rgba};
pub use canvas::Canvas;
pub use geometry::{Point, Rect};
pub use order::Item;
pub use target::Target;
pub use text::TextStyle;
pub use tiles::{TileArt, TileBuffer, TileWindow};
