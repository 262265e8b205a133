//! Heights from a picture's brightness, or packed into its colours.

use std::io::{Cursor, Read};

use image::codecs::{bmp::BmpDecoder, gif::GifDecoder, jpeg::JpegDecoder};
use image::{ImageDecoder, ImageError, ImageFormat};

use super::error::{Fault, refuse, reserve, zeros};
use super::{Cause, Encoding, Import, ImportOptions, elevation::Elevation, input::Input};
use crate::check_size;

/// Turns rows of pixels into heights.
pub(super) struct Pixels {
    format: &'static str,
    size: (u32, u32),
    bits: u8,
    heights: Heights,
}

enum Heights {
    Brightness { samples: Vec<u16>, colorful: usize },
    Packed(Encoding, Vec<f32>),
}

impl Pixels {
    pub fn new(
        format: &'static str,
        size: (u32, u32),
        channels: usize,
        bits: u8,
        options: &ImportOptions,
    ) -> Result<Self, Fault> {
        let cells = check_size(size.0.into(), size.1.into())?;
        if channels < 3 || bits != 8 {
            refuse_encoding(
                options,
                &format!(
                    "{bits}-bit {} {format}",
                    if channels < 3 { "grey" } else { "colour" }
                ),
            )?;
        }
        let heights = match options.encoding {
            Some(encoding) => Heights::Packed(encoding, reserve(cells)?),
            None => Heights::Brightness {
                samples: reserve(cells)?,
                colorful: 0,
            },
        };
        Ok(Self {
            format,
            size,
            bits,
            heights,
        })
    }

    /// Takes the next pixels, with 16 bits to a channel: grey or R, G, B, then perhaps alpha.
    pub fn push(&mut self, values: &[u16], channels: usize) {
        let pixels = values.chunks_exact(channels);
        match &mut self.heights {
            Heights::Brightness { samples, .. } if channels == 1 => samples.extend(values),
            Heights::Brightness { samples, .. } if channels == 2 => {
                samples.extend(pixels.map(|pixel| pixel[0]))
            }
            Heights::Brightness { samples, colorful } => samples.extend(pixels.map(|pixel| {
                let [red, green, blue] = [pixel[0], pixel[1], pixel[2]].map(u32::from);
                *colorful += usize::from(red.abs_diff(green).max(green.abs_diff(blue)) > 12 * 257);
                ((299 * red + 587 * green + 114 * blue + 500) / 1000) as u16
            })),
            Heights::Packed(_, packed) => packed.extend(pixels.map(|pixel| match pixel {
                [_, _, _, 0] => f32::NAN,
                _ => pixel[..3].iter().fold(0.0, |packed, &channel| {
                    packed * 256.0 + f32::from(channel >> 8)
                }),
            })),
        }
    }

    /// Takes the next pixels as bytes; 16-bit ones have the high byte first.
    fn push_bytes(&mut self, bytes: &[u8], channels: usize) {
        let values: Vec<u16> = match self.bits {
            16 => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_be_bytes(pair))
                .collect(),
            _ => bytes.iter().map(|&byte| u16::from(byte) * 257).collect(),
        };
        self.push(&values, channels);
    }

    pub fn into_import(
        self,
        options: &ImportOptions,
        place: Option<crate::Georeference>,
    ) -> Result<Import, Fault> {
        match self.heights {
            Heights::Brightness { samples, colorful } => {
                let in_color = colorful > samples.len() / 20;
                let mut import = Import::of_picture(self.format, self.bits, self.size, samples)?;
                if in_color {
                    let message =
                        "this is a colour picture, and its brightness is taken for height";
                    import.warn(Cause::EncodingMissing, message);
                }
                Ok(import)
            }
            Heights::Packed(encoding, mut values) => {
                let (gain, bias) = match encoding {
                    Encoding::TerrainRgb => (0.1, -10_000.0),
                    Encoding::Terrarium => (1.0 / 256.0, -32_768.0),
                };
                // Black, the lowest value of both, is what tile makers write where they have no data.
                for value in &mut values {
                    *value = if *value == 0.0 {
                        f32::NAN
                    } else {
                        (f64::from(*value) * gain + bias) as f32
                    };
                }
                let elevation = Elevation {
                    georeference: place,
                    ..Elevation::new(self.format, self.size, values)
                };
                let mut import = elevation.into_import(options.voids)?;
                let (low, high) = import.range.clone().into_inner();
                if low < -12_000.0 || high > 22_000.0 {
                    let message = format!("heights from {low:.0} to {high:.0} m are not plausible");
                    import.warn(Cause::EncodingWrong, message);
                }
                Ok(import)
            }
        }
    }
}

/// Only 8-bit colour can hold packed heights.
pub(super) fn refuse_encoding(options: &ImportOptions, what: &str) -> Result<(), Fault> {
    if options.encoding.is_some() {
        refuse!(EncodingUnused: "an encoding is for 8-bit colour pictures, and this is a {what}");
    }
    Ok(())
}

/// Reads row by row, so that the picture itself is never in memory.
pub(super) fn read_png(file: Input, options: &ImportOptions) -> Result<Import, Fault> {
    let damaged = |cause| Fault::damaged("PNG", cause);
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let size = decoder.read_header_info().map_err(damaged)?.size();
    check_size(size.0.into(), size.1.into())?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (color, depth) = reader.output_color_type();
    let mut pixels = Pixels::new("PNG", size, color.samples(), depth as u8, options)?;
    if reader.info().interlaced {
        let mut bytes = zeros(reader.output_buffer_size().unwrap_or(usize::MAX))?;
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        bytes
            .chunks(frame.line_size)
            .for_each(|row| pixels.push_bytes(row, color.samples()));
    } else {
        while let Some(row) = reader.next_row().map_err(damaged)? {
            pixels.push_bytes(row.data(), color.samples());
        }
    }
    pixels.into_import(options, None)
}

pub(super) fn read_other(
    mut file: Input,
    format: ImageFormat,
    options: &ImportOptions,
) -> Result<Import, Fault> {
    let name = match format {
        ImageFormat::Gif => "GIF",
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Bmp => "BMP",
        _ => refuse!(
            "{format:?} pictures are not supported; save it as PNG, or run `gdal_translate INPUT terrain.tif`"
        ),
    };
    let damaged = |cause| match cause {
        ImageError::Unsupported(cause) => Fault::new(format!(
            "this kind of {name} is not supported ({cause}); save it as PNG"
        )),
        cause => Fault::damaged(name, cause),
    };
    let mut jpeg = Vec::new();
    let mut decoder: Box<dyn ImageDecoder> = if format == ImageFormat::Jpeg {
        // The decoder wants the whole file, of which no more is read than its header can account for.
        const HEAD: u64 = 16 << 20;
        const MOST_BYTES_PER_PIXEL: u64 = 10;
        (&mut file).take(HEAD).read_to_end(&mut jpeg)?;
        let header = JpegDecoder::new(Cursor::new(&jpeg));
        let (width, height) = header.map_err(damaged)?.dimensions();
        let cells = check_size(width.into(), height.into())? as u64;
        file.take(cells * MOST_BYTES_PER_PIXEL)
            .read_to_end(&mut jpeg)?;
        Box::new(JpegDecoder::new(Cursor::new(&jpeg)).map_err(damaged)?)
    } else if format == ImageFormat::Gif {
        Box::new(GifDecoder::new(file).map_err(damaged)?)
    } else {
        Box::new(BmpDecoder::new(file).map_err(damaged)?)
    };
    let size = decoder.dimensions();
    let channels = usize::from(decoder.color_type().channel_count());
    let mut pixels = Pixels::new(name, size, channels, 8, options)?;
    // The decoder makes up whatever a JPEG lacks, so see that its last scan has an end.
    if jpeg
        .windows(2)
        .rfind(|marker| matches!(marker, [0xff, 0xd9 | 0xda]))
        == Some(&[0xff, 0xda])
    {
        return Err(Fault::damaged(name, "it has no end marker"));
    }
    decoder
        .set_limits(image::Limits::no_limits())
        .map_err(damaged)?;
    let mut bytes = zeros(decoder.total_bytes() as usize)?;
    decoder.read_image_boxed(&mut bytes).map_err(damaged)?;
    bytes
        .chunks(size.0 as usize * channels)
        .for_each(|row| pixels.push_bytes(row, channels));
    drop(bytes);
    pixels.into_import(options, None)
}
