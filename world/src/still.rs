//! One picture in memory, and as a file.

use std::{fs, io, io::Write, path::Path};

use glam::UVec2;
use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder};
use image::{ExtendedColorType, ImageEncoder};
use skyridge_renderer::{Camera, Frame, Projection, Renderer};
use skyridge_terrain::Georeference;
use skyridge_textures::Picture;

use crate::memory::{self, buffer};
use crate::{Error, Shot, Stage, photo_sphere};

/// What a [`Still`] is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum PictureFormat {
    Png,
    Jpeg,
    Bmp,
    /// Only for a map that [`Still::of`] has given its place.
    GeoTiff,
}

impl PictureFormat {
    /// The format that a file's name asks for. Without an ending, as for a pipe or a device, it is PNG.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str() {
            Some("png" | "") => Ok(Self::Png),
            Some("jpg" | "jpeg") => Ok(Self::Jpeg),
            Some("bmp") => Ok(Self::Bmp),
            Some("tif" | "tiff") => Ok(Self::GeoTiff),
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
    /// What tells a photo viewer that it is a panorama.
    xmp: Option<String>,
    place: Option<Georeference>,
}

impl Stage {
    /// The starting view, as an anti-aliased picture of this size.
    pub fn still(&self, width: u32, height: u32) -> Result<Still, Error> {
        let renderer = &mut Renderer::new();
        renderer.samples = Still::SAMPLES;
        let size = UVec2::new(width, height);
        let camera = self.camera_for(size);
        let mut still = Still::of(self, &camera, size, renderer)?;
        self.draw(renderer, &Shot::new(camera, 0.0), still.frame())?;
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
            xmp: None,
            place: None,
        }
    }
}

impl Still {
    /// The samples per pixel that suit a picture which is kept.
    pub const SAMPLES: u32 = 8;

    /// An empty picture, if there is also the memory for this renderer to draw it, and to encode it.
    pub fn new(size: UVec2, renderer: &Renderer) -> Result<Self, Error> {
        Self::at_most(Frame::MAX_SIDE, size, renderer)
    }

    /// The same for what a camera sees of a stage. A panorama may be wider, and its PNG or JPEG tells photo viewers
    /// what it is. A map from straight above can be a GeoTIFF.
    pub fn of(
        stage: &Stage,
        camera: &Camera,
        size: UVec2,
        renderer: &Renderer,
    ) -> Result<Self, Error> {
        let is_panorama = camera.projection == Projection::Panorama;
        let still = Self::at_most(
            if is_panorama {
                Frame::MAX_PANORAMA_WIDTH
            } else {
                Frame::MAX_SIDE
            },
            size,
            renderer,
        )?;
        let xmp = is_panorama.then(|| {
            photo_sphere::xmp(
                camera,
                stage.north_at(camera.exact_position().truncate()),
                size,
            )
        });
        Ok(Self {
            xmp,
            place: stage.georeference_of(camera, size).ok(),
            ..still
        })
    }

    fn at_most(widest: u32, size: UVec2, renderer: &Renderer) -> Result<Self, Error> {
        if size.min_element() == 0 || size.x > widest || size.y > Frame::MAX_SIDE {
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
            xmp: None,
            place: None,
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

    /// Writes a `.png`, `.jpg` or `.bmp` file, or a map as `.tif`.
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
        let UVec2 { x, y } = self.size;
        if format == PictureFormat::GeoTiff {
            let place = self.place.as_ref().ok_or_else(|| Error::Setting("only an orthographic picture from straight above, of terrain that has coordinates, can be a GeoTIFF; write a .png, .jpg or .bmp".into()))?;
            let mut file = io::Cursor::new(Vec::new());
            place.write_picture(&self.pixels, &mut file)?;
            return Ok(sink.write_all(file.get_ref())?);
        }
        if format == PictureFormat::Png
            && self.depth.is_some()
            && self.pixels.iter().any(|pixel| pixel[3] == 0)
        {
            return Ok(self.encode_png(self.pixels.as_flattened(), png::ColorType::Rgba, sink)?);
        }
        let mut colors = buffer(self.size, [0; 3])?;
        for (color, &[rgb @ .., _]) in colors.iter_mut().zip(&self.pixels) {
            *color = rgb;
        }
        let (bytes, rgb) = (colors.as_flattened(), ExtendedColorType::Rgb8);
        match format {
            PictureFormat::Jpeg if x > u16::MAX.into() => Err(Error::Setting(
                "a JPEG is at most 65535 pixels wide; write a .png".into(),
            )),
            PictureFormat::Jpeg => {
                let mut file = Vec::new();
                JpegEncoder::new_with_quality(&mut file, 92)
                    .encode(bytes, x, y, rgb)
                    .map_err(io::Error::other)?;
                self.xmp
                    .iter()
                    .for_each(|xmp| photo_sphere::add_to_jpeg(&mut file, xmp));
                Ok(sink.write_all(&file)?)
            }
            PictureFormat::Bmp => Ok(BmpEncoder::new(&mut sink)
                .write_image(bytes, x, y, rgb)
                .map_err(io::Error::other)?),
            _ => Ok(self.encode_png(bytes, png::ColorType::Rgb, sink)?),
        }
    }

    fn encode_png(&self, bytes: &[u8], color: png::ColorType, sink: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(sink, self.size.x, self.size.y);
        encoder.set_color(color);
        encoder.set_compression(png::Compression::Fast);
        if let Some(xmp) = &self.xmp {
            encoder.add_itxt_chunk(photo_sphere::PNG_KEYWORD.into(), xmp.clone())?;
        }
        let mut picture = encoder.write_header()?;
        picture.write_image_data(bytes)?;
        Ok(picture.finish()?)
    }

    /// Writes the depths as a float32 TIFF. It never seeks, so it may go to a pipe.
    pub fn encode_depth(&self, mut sink: impl Write) -> Result<(), Error> {
        let (Some(depth), size) = (&self.depth, self.size) else {
            return Err(Error::Setting("this picture was made without depth".into()));
        };
        let bytes = u32::try_from(4 * depth.len())
            .ok()
            .filter(|&bytes| bytes < u32::MAX - 256)
            .ok_or_else(|| {
                Error::Setting(
                    "a TIFF holds at most 4 GB of depths; make the picture smaller".into(),
                )
            })?;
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
            (279, LONG, bytes),                       // bytes per strip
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
