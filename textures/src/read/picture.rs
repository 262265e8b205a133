//! PNG, BMP and JPEG, and telling pictures apart by their content.

use std::io::Cursor;

use image::codecs::{bmp::BmpDecoder, jpeg::JpegDecoder};
use image::{DynamicImage, ImageDecoder, ImageFormat};

use super::limits::{ART_PIXELS, Limit, allocate, check_claim, check_memory};
use super::quantize::palette_of;
use super::samples::from_samples;
use crate::error::refuse;
use crate::{Error, Palette, Picture, Sprite};

impl Picture {
    /// Decodes a GIF, PNG, JPEG, BMP or (with the feature `webp`) WebP of up to 32,768 a side and 2^29 pixels. A paletted file keeps
    /// its indices and palette; an animation gives its first frame.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        decode(bytes, Limit::ColorMap)
    }
}

pub(crate) fn decode(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Gif) => super::gif::first_frame(bytes, limit),
        Ok(ImageFormat::Png) => png(bytes, limit),
        Ok(ImageFormat::Bmp) => bmp(bytes, limit),
        Ok(ImageFormat::Jpeg) => jpeg(bytes, limit),
        #[cfg(feature = "webp")]
        Ok(ImageFormat::WebP) => super::webp::first_frame(bytes, limit),
        #[cfg(not(feature = "webp"))]
        Ok(ImageFormat::WebP) => refuse!("WebP needs the feature `webp` of skyridge-textures"),
        _ if bytes.is_empty() => refuse!("the file is empty"),
        _ => refuse!(
            "this is not a GIF, PNG, JPEG or BMP picture, nor a WebP; save it as one of those"
        ),
    }
}

/// Whether a picture has more frames than the one that [`decode`] gives.
pub(crate) fn is_animation(bytes: &[u8]) -> bool {
    let count = match image::guess_format(bytes) {
        Ok(ImageFormat::Gif) => return super::gif::has_second_frame(bytes),
        Ok(ImageFormat::Png) => super::apng::frame_count(bytes),
        #[cfg(feature = "webp")]
        Ok(ImageFormat::WebP) => super::webp::frame_count(bytes),
        _ => None,
    };
    count > Some(1)
}

fn png(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    let damaged = |cause| Error::damaged("PNG", cause);
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height, depth) = (header.width, header.height, header.bit_depth as usize);
    let is_indexed = header.color_type == png::ColorType::Indexed;
    limit.check(width, height)?;
    // Deflate packs at most 1,032 bytes into one.
    let bits = 8 * 1032 * bytes.len() as u64;
    check_claim(
        "PNG",
        [width, height],
        bits / header.bits_per_pixel() as u64,
    )?;
    if !is_indexed {
        decoder.set_transformations(png::Transformations::normalize_to_color8());
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut samples = allocate(reader.output_buffer_size().unwrap_or(usize::MAX))?;
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    if !is_indexed {
        return from_samples(width, height, &samples, frame.color_type.samples());
    }

    if depth < 8 {
        let index = |row: &[u8], x: usize| row[x * depth / 8] << (x * depth % 8) >> (8 - depth);
        let rows = samples.chunks_exact(frame.line_size);
        samples = rows
            .flat_map(|row| (0..width as usize).map(move |x| index(row, x)))
            .collect();
    }
    let Some(colors) = reader.info().palette.as_deref() else {
        return Err(Error::damaged("PNG", "it has no palette"));
    };
    let alphas = reader.info().trns.as_deref().unwrap_or_default();
    let alpha = |index: u8| alphas.get(usize::from(index)).copied().unwrap_or(255);
    let transparent = (0..=255).find(|&index| alpha(index) == 0);
    let palette = palette_of(colors, transparent);
    if alphas.is_empty()
        || samples
            .iter()
            .all(|&index| alpha(index) == 255 || transparent == Some(index))
    {
        return Picture::from_indices(width, height, samples, palette);
    }
    // A palette holds one transparent index and no partial alpha.
    let pixel = |&index: &u8| {
        let [red, green, blue] = palette.rgb(index);
        [red, green, blue, alpha(index)]
    };
    Picture::from_rgba(width, height, samples.iter().map(pixel).collect())
}

fn read_samples(decoder: impl ImageDecoder, format: &str) -> Result<Vec<u8>, Error> {
    let mut samples = allocate(decoder.total_bytes() as usize)?;
    decoder
        .read_image(&mut samples)
        .map_err(|cause| Error::damaged(format, cause))?;
    Ok(samples)
}

fn bmp(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    let damaged = |cause| Error::damaged("BMP", cause);
    let decoder = BmpDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    limit.check(width, height)?;
    let field = |start: usize, size: usize| {
        let field = bytes.iter().skip(start).take(size);
        field.rfold(0, |value, &byte| value << 8 | usize::from(byte))
    };
    // A run is two bytes for up to 255 pixels, and a file of runs may also skip pixels.
    let has_runs = field(14, 4) > 12 && matches!(field(30, 4), 1 | 2);
    let length = bytes.len() as u64;
    let most = if has_runs {
        ART_PIXELS.max(128 * length)
    } else {
        8 * length
    };
    check_claim("BMP", [width, height], most)?;
    let Some(colors) = decoder.get_palette() else {
        let channels = usize::from(decoder.color_type().channel_count());
        return from_samples(width, height, &read_samples(decoder, "BMP")?, channels);
    };

    // The decoder gives indices for uncompressed 8-bit files only. With each colour replaced by its
    // own index it gives them for every kind.
    let (entry_size, depth, declared) = match field(14, 4) {
        12 => (3, field(24, 2), 0),
        _ => (4, field(28, 2), field(46, 4)),
    };
    let count = if declared == 0 { 1 << depth } else { declared };
    let palette = Palette::from_colors(colors.iter().copied().take(count).collect(), None);
    let mut renumbered = bytes.to_vec();
    let table = renumbered.get_mut(14 + field(14, 4)..).unwrap_or_default();
    for (entry, index) in table.chunks_exact_mut(entry_size).take(count).zip(0..=255) {
        entry.fill(index);
    }
    let decoder = BmpDecoder::new(Cursor::new(renumbered)).map_err(damaged)?;
    let indices = read_samples(decoder, "BMP")?
        .into_iter()
        .step_by(3)
        .collect();
    Picture::from_indices(width, height, indices, palette)
}

fn jpeg(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    let damaged = |cause| Error::damaged("JPEG", cause);
    let mut decoder = JpegDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    limit.check(width, height)?;
    // The decoder paints the missing part of a cut-off JPEG grey and reports nothing.
    let scans = jpeg_scans(bytes);
    if !scans.windows(2).rev().any(|pair| pair == [0xFF, 0xD9]) {
        return Err(Error::damaged("JPEG", "it has no end marker"));
    }
    // Each block of 8x8 takes at least a bit, and subsampling can at most halve the blocks.
    check_claim("JPEG", [width, height], 2 * 8 * 64 * scans.len() as u64)?;
    let orientation = decoder.orientation().map_err(damaged)?;
    allocate(decoder.total_bytes() as usize)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    let channels = usize::from(image.color().channel_count());
    from_samples(image.width(), image.height(), image.as_bytes(), channels)
}

/// A JPEG from its first scan on.
fn jpeg_scans(bytes: &[u8]) -> &[u8] {
    const START_OF_SCAN: u8 = 0xDA;
    // Step over the headers, where a thumbnail has an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xFF, marker @ ..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest
            .get(2 + usize::from(u16::from_be_bytes([high, low]))..)
            .unwrap_or_default();
    }
    rest
}

/// Decodes a texture, a sprite or a sheet.
pub(crate) fn decode_art(bytes: &[u8]) -> Result<Picture, Error> {
    /// For the copies that keying, cutting, resampling and quantising make.
    const WORKING_BYTES_PER_PIXEL: usize = 16;
    let art = decode(bytes, Limit::Art)?;
    check_memory(art.width() as usize * art.height() as usize * WORKING_BYTES_PER_PIXEL)?;
    Ok(art)
}

impl Sprite<'static> {
    /// Decodes a GIF, an APNG or a WebP with all its frames, or any other picture as one frame, up to 4,096 a side.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.starts_with(b"GIF8") {
            return super::gif::animation(bytes);
        }
        if let Some(count @ 1..) = super::apng::frame_count(bytes) {
            return super::apng::animation(bytes, count);
        }
        #[cfg(feature = "webp")]
        if let Some(count) = super::webp::frame_count(bytes) {
            return super::webp::animation(bytes, count);
        }
        Ok(Self::from_picture(&decode_art(bytes)?))
    }
}
