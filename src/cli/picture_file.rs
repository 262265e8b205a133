//! Frames in memory, and as picture files.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, bail};
use image::{
    ExtendedColorType, ImageEncoder,
    codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, png::PngEncoder},
};
use skyridge::glam::UVec2;

use super::WrongCall;

/// An empty vector with room for a value for each pixel of a frame.
pub fn room<T>(size: UVec2) -> Result<Vec<T>> {
    let (mut room, UVec2 { x, y }) = (Vec::new(), size);
    let reserved = room.try_reserve_exact(size.element_product() as usize).ok();
    reserved
        .with_context(|| format!("there is not enough memory for a {x}x{y} frame; lower --size"))?;
    Ok(room)
}

/// One value for each pixel of a frame.
pub fn buffer<T: Clone>(size: UVec2, value: T) -> Result<Vec<T>> {
    let mut buffer = room(size)?;
    buffer.resize(size.element_product() as usize, value);
    Ok(buffer)
}

#[derive(Clone, Copy)]
pub enum PictureFormat {
    Png,
    Jpeg,
    Bmp,
}

impl PictureFormat {
    /// The format that a file's name asks for. Without an ending, as for a pipe or a device, it is PNG.
    pub fn of(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match ending.to_str() {
            Some("png" | "") => Self::Png,
            Some("jpg" | "jpeg") => Self::Jpeg,
            Some("bmp") => Self::Bmp,
            _ => bail!(WrongCall(format!(
                "{}: a picture is written as .png, .jpg or .bmp; end the name with one of those",
                path.display()
            ))),
        })
    }

    pub fn encode(self, pixels: &[[u8; 4]], size: UVec2, mut sink: impl Write) -> Result<()> {
        let mut colors = room(size)?;
        colors.extend(
            pixels
                .iter()
                .map(|&[red, green, blue, _]| [red, green, blue]),
        );
        let (bytes, kind) = (colors.as_flattened(), ExtendedColorType::Rgb8);
        Ok(match self {
            Self::Png => PngEncoder::new(sink).write_image(bytes, size.x, size.y, kind),
            Self::Jpeg => {
                JpegEncoder::new_with_quality(sink, 92).write_image(bytes, size.x, size.y, kind)
            }
            Self::Bmp => BmpEncoder::new(&mut sink).write_image(bytes, size.x, size.y, kind),
        }?)
    }
}

/// Writes a one-channel float32 TIFF of one strip. It never seeks, so it may go to a pipe.
pub fn encode_depth(depth: &[f32], size: UVec2, mut sink: impl Write) -> Result<()> {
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
    Ok(depth
        .iter()
        .try_for_each(|distance| sink.write_all(&distance.to_le_bytes()))?)
}
