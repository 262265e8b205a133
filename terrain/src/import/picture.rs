//! PNG, GIF, JPEG, BMP and WebP.

use std::io::{self, BufRead, Cursor, Read, Seek};

use glam::UVec2;
use image::codecs::{bmp::BmpDecoder, gif::GifDecoder, jpeg::JpegDecoder};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, metadata::Orientation,
};

use super::error::{Fault, MOST_JPEG_PIXELS_PER_BYTE, check_claim, refuse, reserve, zeros};
use super::input::{self, Input};
use super::{ImportOptions, dataset::Dataset, levels::Pixels, samples::SampleType};
use crate::check_size;

/// The PNG decoder panics as it expands a palette that ends within a colour.
fn check_palette(info: &png::Info) -> io::Result<()> {
    let length = info.palette.as_deref().map_or(0, <[u8]>::len);
    if info.color_type == png::ColorType::Indexed && !length.is_multiple_of(3) {
        return Err(io::Error::other("its palette has a wrong length"));
    }
    Ok(())
}

/// A reader for a picture of any format. A PNG's palette is checked first.
pub(super) fn checked_reader<R: BufRead + Seek>(mut file: R) -> io::Result<ImageReader<R>> {
    // No pixels are read here, and a limit would let a wide picture go unchecked.
    let mut decoder = png::Decoder::new_with_limits(&mut file, png::Limits { bytes: usize::MAX });
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    if let Ok(reader) = decoder.read_info() {
        check_palette(reader.info())?;
    }
    file.rewind()?;
    ImageReader::new(file).with_guessed_format()
}

/// Reads row by row, so that the picture itself is never in memory.
pub(super) fn open_png<'a>(
    mut file: Input<'a>,
    options: &ImportOptions,
) -> Result<Dataset<'a>, Fault> {
    let damaged = |cause| Fault::damaged("PNG", cause);
    let length = input::length(&mut file)?;
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let size = UVec2::from(decoder.read_header_info().map_err(damaged)?.size());
    check_claim(check_size(size.x.into(), size.y.into())?, length)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    check_palette(reader.info()).map_err(|cause| Fault::damaged("PNG", cause))?;
    let (color, depth) = reader.output_color_type();
    let (channels, bits, options) = (color.samples(), depth as u8, *options);
    let stored = (reader.info().color_type, reader.info().bit_depth as u8);
    let narrow_bits = (stored.0 == png::ColorType::Grayscale && stored.1 < 8).then_some(stored.1);
    let mut dataset = Dataset::new("PNG", size, move |_| {
        let mut pixels = Pixels::new("PNG", size, channels, bits, &options)?;
        if reader.info().interlaced {
            let mut bytes = zeros(reader.output_buffer_size().unwrap_or(usize::MAX))?;
            let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
            bytes
                .chunks(frame.line_size)
                .for_each(|row| pixels.push_bytes(row, channels, bits));
        } else {
            while let Some(row) = reader.next_row().map_err(damaged)? {
                pixels.push_bytes(row.data(), channels, bits);
            }
        }
        if let Pixels::Brightness(levels) = &mut pixels {
            levels.narrow_bits = narrow_bits;
        }
        Ok(pixels.into())
    });
    dataset.sample_type = options
        .encoding
        .is_none()
        .then_some(SampleType::Unsigned(narrow_bits.unwrap_or(bits)));
    Ok(dataset)
}

pub(super) fn open_other<'a>(
    mut file: Input<'a>,
    format: ImageFormat,
    options: &ImportOptions,
) -> Result<Dataset<'a>, Fault> {
    let name = match format {
        ImageFormat::Gif => "GIF",
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::Bmp => "BMP",
        ImageFormat::WebP if cfg!(feature = "webp") => "WebP",
        _ => refuse!("{format:?} pictures are not supported; save it as PNG"),
    };
    let damaged = move |cause| match cause {
        ImageError::Unsupported(cause) => Fault::new(format!(
            "this kind of {name} is not supported ({cause}); save it as PNG"
        )),
        cause => Fault::damaged(name, cause),
    };
    let length = input::length(&mut file)?;
    let mut decoder: Box<dyn ImageDecoder + Send> = match format {
        ImageFormat::Jpeg => {
            Box::new(JpegDecoder::new(Cursor::new(read_jpeg(file)?)).map_err(damaged)?)
        }
        ImageFormat::Gif => {
            // Its decoder takes a missing trailer for a missing frame.
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            bytes.push(b';');
            Box::new(GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?)
        }
        #[cfg(feature = "webp")]
        ImageFormat::WebP => {
            Box::new(image::codecs::webp::WebPDecoder::new(file).map_err(damaged)?)
        }
        _ => Box::new(BmpDecoder::new(file).map_err(damaged)?),
    };
    let (width, height) = decoder.dimensions();
    check_claim(check_size(width.into(), height.into())?, length)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let size = match orientation.to_exif() {
        5..=8 => UVec2::new(height, width),
        _ => UVec2::new(width, height),
    };
    let options = *options;
    let mut dataset = Dataset::new(name, size, move |_| {
        let channels = usize::from(decoder.color_type().channel_count());
        let mut pixels = Pixels::new(name, size, channels, 8, &options)?;
        decoder
            .set_limits(image::Limits::no_limits())
            .map_err(damaged)?;
        drop(reserve::<[u8; 2]>(decoder.total_bytes() as usize)?);
        let mut image =
            DynamicImage::from_decoder(decoder as Box<dyn ImageDecoder>).map_err(damaged)?;
        image.apply_orientation(orientation);
        for row in image.as_bytes().chunks(size.x as usize * channels) {
            pixels.push_bytes(row, channels, 8);
        }
        Ok(pixels.into())
    });
    dataset.sample_type = options
        .encoding
        .is_none()
        .then_some(SampleType::Unsigned(8));
    Ok(dataset)
}

/// The decoder wants the whole file, and makes up whatever that lacks.
fn read_jpeg(mut file: Input) -> Result<Vec<u8>, Fault> {
    const HEAD: u64 = 16 << 20;
    const MOST_BYTES_PER_PIXEL: u64 = 10;
    let mut jpeg = Vec::new();
    (&mut file).take(HEAD).read_to_end(&mut jpeg)?;
    let header = JpegDecoder::new(Cursor::new(&jpeg));
    let (width, height) = header
        .map_err(|cause| Fault::damaged("JPEG", cause))?
        .dimensions();
    let cells = check_size(width.into(), height.into())? as u64;
    file.take(cells * MOST_BYTES_PER_PIXEL)
        .read_to_end(&mut jpeg)?;
    if cells > jpeg.len() as u64 * MOST_JPEG_PIXELS_PER_BYTE {
        return Err(Fault::damaged(
            "JPEG",
            format!("{} bytes cannot hold {width}x{height} pixels", jpeg.len()),
        ));
    }
    match jpeg
        .windows(2)
        .rfind(|marker| matches!(marker, [0xff, 0xd9 | 0xda]))
    {
        Some([0xff, 0xda]) => Err(Fault::damaged("JPEG", "it has no end marker")),
        _ => Ok(jpeg),
    }
}
