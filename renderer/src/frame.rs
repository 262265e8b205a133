//! The caller's buffers.

use std::cell::Cell;

use glam::UVec2;
use rayon::prelude::*;

use crate::Error;

/// Pixels to draw into, in rows from the top. The call that draws checks the sizes.
#[derive(Debug)]
pub struct Frame<'a> {
    pixels: &'a mut [[u8; 4]],
    depth: Option<&'a mut [f32]>,
    size: UVec2,
    stride: Option<u32>,
    format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Rgba,
    Bgra,
    ZeroRgb,
}

impl<'a> Frame<'a> {
    /// The longest side that a frame may have.
    pub const MAX_SIDE: u32 = 16_384;

    /// A panorama may be this wide.
    pub const MAX_PANORAMA_WIDTH: u32 = 65_536;

    /// A size of frame, in pixels, that no longer has any effect: every pixel is shaded for itself.
    pub const CHECKERED_FROM: usize = 600_000;

    /// A frame over `width * height` pixels of red, green, blue and an alpha of 255.
    pub fn new(pixels: &'a mut [[u8; 4]], width: u32, height: u32) -> Self {
        Self {
            pixels,
            depth: None,
            size: UVec2::new(width, height),
            stride: None,
            format: Format::Rgba,
        }
    }

    /// The same with blue first, as Windows, Cairo and SDL have it.
    pub fn new_bgra(pixels: &'a mut [[u8; 4]], width: u32, height: u32) -> Self {
        Self {
            format: Format::Bgra,
            ..Self::new(pixels, width, height)
        }
    }

    /// The same with a word of `0x00RRGGBB` for each pixel, as `softbuffer` and `minifb` have it.
    pub fn new_0rgb(pixels: &'a mut [u32], width: u32, height: u32) -> Self {
        Self {
            format: Format::ZeroRgb,
            ..Self::new(bytemuck::cast_slice_mut(pixels), width, height)
        }
    }

    /// Puts the rows so many pixels apart. What lies between them, or after the last, is left as it is.
    #[must_use]
    pub fn with_stride(mut self, pixels: u32) -> Self {
        self.stride = Some(pixels);
        self
    }

    /// Also asks for the straight distance to what each pixel shows, which is infinity for sky.
    /// There are `width * height` of them, whatever the stride.
    #[must_use]
    pub fn with_depth(mut self, depth: &'a mut [f32]) -> Self {
        self.depth = Some(depth);
        self
    }

    /// The width and the height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Has `draw` write every pixel as RGBA without a stride, and the depths if they are asked for, and
    /// then puts the pixels into this frame's layout. So several things can be drawn, one over the other.
    pub fn draw_rgba<E: From<Error>>(
        self,
        draw: impl FnOnce(&mut [[u8; 4]], Option<&mut [f32]>) -> Result<(), E>,
    ) -> Result<(), E> {
        thread_local!(static PACKED: Cell<Vec<[u8; 4]>> = Cell::default());
        const PIXELS_PER_JOB: usize = 1 << 16;
        self.check()?;
        let (width, count) = (self.size.x as usize, self.size.element_product() as usize);
        let (stride, format) = (self.stride.unwrap_or(self.size.x) as usize, self.format);
        if stride == width {
            draw(&mut self.pixels[..count], self.depth)?;
            if format != Format::Rgba {
                let jobs = self.pixels[..count].par_chunks_mut(PIXELS_PER_JOB);
                jobs.for_each(|pixels| format.convert(pixels));
            }
            return Ok(());
        }
        let mut packed = PACKED.take();
        packed.resize(count, [0; 4]);
        draw(&mut packed, self.depth)?;
        let rows = (self.pixels.par_chunks_mut(stride)).zip(packed.par_chunks(width));
        rows.for_each(|(row, drawn)| {
            row[..width].copy_from_slice(drawn);
            format.convert(&mut row[..width]);
        });
        PACKED.set(packed);
        Ok(())
    }

    fn check(&self) -> Result<(), Error> {
        let ([width, height], limit) = (self.size.as_u64vec2().to_array(), Self::MAX_SIDE);
        let (count, length) = (width * height, self.pixels.len() as u64);
        let depths = self
            .depth
            .as_ref()
            .map_or(count, |depth| depth.len() as u64);
        let fault = match self.stride.map(u64::from) {
            _ if count == 0 || self.size.y > limit || self.size.x > Self::MAX_PANORAMA_WIDTH => {
                format!("must have sides from 1 to {limit}")
            }
            Some(stride) if stride < width => format!("cannot have a stride of {stride}"),
            Some(stride) if length < stride * (height - 1) + width => {
                format!("with a stride of {stride} does not fit in {length} pixels")
            }
            None if length != count => format!("has {count} pixels, but its buffer has {length}"),
            _ if depths != count => {
                format!("has {count} pixels, but its buffer has {depths} depths")
            }
            _ => return Ok(()),
        };
        Err(Error(format!("a {width}x{height} frame {fault}")))
    }
}

impl Format {
    fn convert(self, pixels: &mut [[u8; 4]]) {
        let word = |rgba: [u8; 4]| u32::from_be_bytes(rgba) >> 8;
        match self {
            Self::Rgba => {}
            Self::Bgra => pixels
                .iter_mut()
                .for_each(|pixel| *pixel = (word(*pixel) | 0xFF << 24).to_le_bytes()),
            Self::ZeroRgb => pixels
                .iter_mut()
                .for_each(|pixel| *pixel = word(*pixel).to_ne_bytes()),
        }
    }
}
