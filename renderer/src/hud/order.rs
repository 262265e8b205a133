//! A list of things to draw, in an order that the caller sets.

use core::fmt::Display;
use core::ops::RangeBounds;

use skyridge_textures::{Sprite, TileMap};

use super::{Canvas, Point, Target, TextStyle, TileArt, TileWindow};

/// One thing to draw, and its place in the order. Lower orders are drawn first, and equal ones as
/// they are listed. By default terrain is at 0, tile maps at 100, sprites at 200 and text at 300.
#[derive(Clone, Copy)]
pub struct Item<'a, P> {
    order: i16,
    content: Content<'a, P>,
}

#[derive(Clone, Copy)]
enum Content<'a, P> {
    Tiles(&'a TileArt<'a, P>, &'a TileMap<'a>, TileWindow),
    Sprite(&'a Sprite<'a>, Point),
    Text(TextStyle<'a, P>, Point, &'a dyn Display),
}

impl<P> core::fmt::Debug for Item<'_, P> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("Item")
            .field("order", &self.order)
            .finish_non_exhaustive()
    }
}

impl<'a, P> Item<'a, P> {
    /// A map's layers, as [`Canvas::tiles`] draws them.
    pub fn tiles(art: &'a TileArt<'a, P>, map: &'a TileMap<'a>, window: TileWindow) -> Self {
        Self {
            order: 100,
            content: Content::Tiles(art, map, window),
        }
    }

    /// A sprite, as [`Canvas::sprite`] draws it.
    pub fn sprite(sprite: &'a Sprite<'a>, at: Point) -> Self {
        Self {
            order: 200,
            content: Content::Sprite(sprite, at),
        }
    }

    /// Text, as [`Canvas::print`] draws it.
    pub fn text(style: TextStyle<'a, P>, at: Point, text: &'a dyn Display) -> Self {
        Self {
            order: 300,
            content: Content::Text(style, at, text),
        }
    }

    /// The same thing at another place in the order.
    #[must_use]
    pub fn with_order(self, order: i16) -> Self {
        Self { order, ..self }
    }
}

impl<T: Target> Canvas<'_, T> {
    /// Draws the items whose order is within `orders`: `..` for all of them over a finished picture,
    /// or `..0` before the terrain and `0..` after it.
    pub fn draw(&mut self, items: &[Item<T::Pixel>], orders: impl RangeBounds<i16>, time_ms: u32) {
        // A pass for each order needs no memory to sort in, and there are few orders.
        let listed = || {
            items
                .iter()
                .map(|item| item.order)
                .filter(|order| orders.contains(order))
        };
        let mut next = listed().min();
        while let Some(order) = next {
            for item in items.iter().filter(|item| item.order == order) {
                match item.content {
                    Content::Tiles(art, map, window) => self.tiles(art, map, window),
                    Content::Sprite(sprite, at) => self.sprite(sprite, at, time_ms),
                    Content::Text(style, at, text) => _ = self.print(&style, at, text),
                }
            }
            next = listed().filter(|&other| other > order).min();
        }
    }
}
