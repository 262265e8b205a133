//! One picture in memory, and as a file.

use std::{fs, io, io::Write, path::Path};

use glam::UVec2;
use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use skyridge_renderer::{Frame, Renderer};
use skyridge_textures::Picture;

use crate::memory::{self, buffer};
use crate::{Error, Shot, Stage};

/// What a [`Still`] is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum PictureFormat {
    Png,
    Jpeg,
    Bmp,
}

impl PictureFormat {
    /// The format that a file's name asks for. Without an ending, as for a pipe or a device, it is PNG.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str() {
            Some("png" | "") => Ok(Self::Png),
            Some("jpg" | "jpeg") => Ok(Self::Jpeg),
            Some("bmp") => Ok(Self::Bmp),
            _ => Err(Error::Setting(format!(
                "{}: a picture is written as .png, .jpg or .bmp; end the name with one of those",
                path.display()
            ))),
        }
    }
}

/// A picture that owns its pixels, and perhaps their depths.
#[derive(Clone, Debug)]
pub struct Still {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
    depth: Option<Vec<f32>>,
}

impl Stage {
    /// The starting view, as an anti-aliased picture of this size.
    pub fn still(&self, width: u32, height: u32) -> Result<Still, Error> {
        let renderer = &mut Renderer::new();
        renderer.samples = Still::SAMPLES;
        let mut still = Still::new(UVec2::new(width, height), renderer)?;
        self.draw(renderer, &Shot::new(self.camera(), 0.0), still.frame())?;
        Ok(still)
    }
}

impl From<&Picture> for Still {
    fn from(picture: &Picture) -> Self {
        let size = UVec2::new(picture.width(), picture.height());
        let (pixels, depth) = (picture.to_rgba(), None);
        Self {
            size,
            pixels,
            depth,
        }
    }
}

impl Still {
    /// The samples per pixel that suit a picture which is kept.
    pub const SAMPLES: u32 = 8;

    /// An empty picture, if there is also the memory for this renderer to draw it, and to encode it.
    pub fn new(size: UVec2, renderer: &Renderer) -> Result<Self, Error> {
        if size.min_element() == 0 || size.max_element() > Frame::MAX_SIDE {
            let message = format!("a picture must have sides from 1 to {}", Frame::MAX_SIDE);
            return Err(Error::Setting(message));
        }
        let (pixels, depth) = (buffer(size, [0; 4])?, None);
        // For the depths and the encoder.
        const BYTES_PER_PIXEL: u64 = 8;
        memory::check(pixels.len() as u64 * BYTES_PER_PIXEL + renderer.bytes_needed(size))
            .or(Err(Error::FrameMemory(size)))?;
        Ok(Self {
            size,
            pixels,
            depth,
        })
    }

    /// The same with room for each pixel's distance.
    pub fn with_depth(mut self) -> Result<Self, Error> {
        self.depth = Some(buffer(self.size, 0.0)?);
        Ok(self)
    }

    /// The picture as a frame to draw into.
    pub fn frame(&mut self) -> Frame<'_> {
        let frame = Frame::new(&mut self.pixels, self.size.x, self.size.y);
        (self.depth.as_deref_mut().into_iter()).fold(frame, Frame::with_depth)
    }

    /// Red, green, blue and alpha, in rows from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Makes the sky transparent, which a PNG then keeps. It goes by the depths.
    pub fn clear_sky(&mut self) -> Result<(), Error> {
        let depth = self
            .depth
            .as_ref()
            .ok_or_else(|| Error::Setting("this picture was made without depth".into()))?;
        self.pixels
            .iter_mut()
            .zip(depth)
            .filter(|(_, depth)| depth.is_infinite())
            .for_each(|(pixel, _)| *pixel = [0; 4]);
        Ok(())
    }

    /// Writes a `.png`, `.jpg` or `.bmp` file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        self.encode(PictureFormat::of(path)?, &mut bytes)?;
        let named = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot write {}: {error}", path.display()),
            )
        };
        Ok(fs::write(path, bytes).map_err(named)?)
    }

    /// Writes the content of such a file.
    pub fn encode(&self, format: PictureFormat, mut sink: impl Write) -> Result<(), Error> {
        if format == PictureFormat::Png
            && self.depth.is_some()
            && self.pixels.iter().any(|pixel| pixel[3] == 0)
        {
            let (bytes, UVec2 { x, y }) = (self.pixels.as_flattened(), self.size);
            return Ok(PngEncoder::new(sink)
                .write_image(bytes, x, y, ExtendedColorType::Rgba8)
                .map_err(io::Error::other)?);
        }
        let mut colors = buffer(self.size, [0; 3])?;
        for (color, &[rgb @ .., _]) in colors.iter_mut().zip(&self.pixels) {
            *color = rgb;
        }
        let (bytes, UVec2 { x, y }, rgb) =
            (colors.as_flattened(), self.size, ExtendedColorType::Rgb8);
        let written = match format {
            PictureFormat::Png => PngEncoder::new(sink).write_image(bytes, x, y, rgb),
            PictureFormat::Jpeg => JpegEncoder::new_with_quality(sink, 92).encode(bytes, x, y, rgb),
            PictureFormat::Bmp => BmpEncoder::new(&mut sink).write_image(bytes, x, y, rgb),
        };
        Ok(written.map_err(io::Error::other)?)
    }

    /// Writes the depths as a float32 TIFF. It never seeks, so it may go to a pipe.
    pub fn encode_depth(&self, mut sink: impl Write) -> Result<(), Error> {
        let (Some(depth), size) = (&self.depth, self.size) else {
            return Err(Error::Setting("this picture was made without depth".into()));
        };
        const SHORT: u16 = 3;
        const LONG: u16 = 4;
        const FIELDS: u16 = 10;
        let fields: [(u16, u16, u32); FIELDS as usize] = [
            (256, LONG, size.x),
            (257, LONG, size.y),
            (258, SHORT, 32),                         // bits per sample
            (259, SHORT, 1),                          // not compressed
            (262, SHORT, 1),                          // zero is black
            (273, LONG, 14 + 12 * u32::from(FIELDS)), // where the strip starts
            (277, SHORT, 1),                          // samples per pixel
            (278, LONG, size.y),                      // rows per strip
            (279, LONG, 4 * size.element_product()),  // bytes per strip
            (339, SHORT, 3),                          // floating point
        ];
        sink.write_all(b"II*\0\x08\0\0\0")?;
        sink.write_all(&FIELDS.to_le_bytes())?;
        for (tag, kind, value) in fields {
            sink.write_all([tag, kind].map(u16::to_le_bytes).as_flattened())?;
            sink.write_all([1, value].map(u32::to_le_bytes).as_flattened())?;
        }
        sink.write_all(&[0; 4])?;
        for distance in depth {
            sink.write_all(&distance.to_le_bytes())?;
        }
        Ok(())
    }
}
