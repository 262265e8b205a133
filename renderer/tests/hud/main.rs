//! The HUD layer, against ASCII art and properties.

mod properties;
mod shapes;
mod sprites;
mod support;
mod text;
mod tiles;
