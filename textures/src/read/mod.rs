//! Artists' files in.

mod gif;
mod picture;
mod quantize;
mod sprite;
mod texture;
