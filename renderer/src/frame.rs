//! The caller's buffers.

use glam::UVec2;

use crate::Error;

/// Pixels to draw into: red, green, blue and an alpha of 255, in rows from the top.
#[derive(Debug)]
pub struct Frame<'a> {
    pub(crate) pixels: &'a mut [[u8; 4]],
    pub(crate) depth: Option<&'a mut [f32]>,
    pub(crate) size: UVec2,
}

impl<'a> Frame<'a> {
    /// The longest side that a frame may have.
    pub const MAX_SIDE: u32 = 16_384;

    /// From so many pixels up, the smooth style shades a checkerboard.
    #[doc(hidden)]
    pub const CHECKERED_FROM: usize = 600_000;

    /// A frame over `width * height` pixels. [`Renderer::render`](crate::Renderer::render) checks the sizes.
    pub fn new(pixels: &'a mut [[u8; 4]], width: u32, height: u32) -> Self {
        Self {
            pixels,
            depth: None,
            size: UVec2::new(width, height),
        }
    }

    /// Also asks for the straight distance to what each pixel shows, which is infinity for sky.
    #[must_use]
    pub fn with_depth(self, depth: &'a mut [f32]) -> Self {
        Self {
            depth: Some(depth),
            ..self
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let UVec2 {
            x: width,
            y: height,
        } = self.size;
        if self.size.min_element() == 0 || self.size.max_element() > Self::MAX_SIDE {
            return Err(Error(format!(
                "the frame is {width}x{height}; its sides must be from 1 to {}",
                Self::MAX_SIDE
            )));
        }
        let mut lengths = [
            Some(self.pixels.len()),
            self.depth.as_ref().map(|depth| depth.len()),
        ]
        .into_iter()
        .flatten();
        match lengths.find(|&length| length != (width * height) as usize) {
            Some(length) => Err(Error(format!(
                "a {width}x{height} frame has {} pixels, but its buffer has {length}",
                width * height
            ))),
            None => Ok(()),
        }
    }
}
