//! Unpacking a strip or a tile.

use std::io::{self, BufRead, Cursor, Read};

use glam::UVec2;
use weezl::{BitOrder, LzwStatus, decode::Decoder};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use crate::import::error::MOST_JPEG_PIXELS_PER_BYTE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
    Jpeg,
    #[cfg(feature = "zstd")]
    Zstd,
    #[cfg(feature = "webp")]
    WebP,
    /// With what it is packed once more.
    #[cfg(feature = "lerc")]
    Lerc(u32),
}

impl Compression {
    /// The error is its name.
    pub fn from_tags(code: u32, _lerc_wrapper: u32) -> Result<Self, String> {
        Ok(match code {
            1 => Self::None,
            5 => Self::Lzw,
            7 => Self::Jpeg,
            8 | 32_946 => Self::Deflate,
            32_773 => Self::PackBits,
            #[cfg(feature = "lerc")]
            34_887 => Self::Lerc(_lerc_wrapper),
            #[cfg(feature = "zstd")]
            50_000 => Self::Zstd,
            #[cfg(feature = "webp")]
            50_001 => Self::WebP,
            _ => {
                let names = [
                    (2, "fax"),
                    (3, "fax"),
                    (4, "fax"),
                    (6, "old JPEG"),
                    (34_887, "LERC"),
                    (34_925, "LZMA"),
                    (50_000, "ZSTD"),
                    (50_001, "WebP"),
                    (50_002, "JPEG XL"),
                    (52_546, "JPEG XL"),
                ];
                let name = names.iter().find(|name| name.0 == code);
                return Err(name.map_or(format!("method {code}"), |name| name.1.into()));
            }
        })
    }

    /// The others ignore the predictor's tag.
    pub fn has_predictor(self) -> bool {
        #[cfg(feature = "zstd")]
        if self == Self::Zstd {
            return true;
        }
        matches!(self, Self::Lzw | Self::Deflate)
    }
}

/// What a codec must know of a strip or a tile.
pub struct Chunk<'a> {
    pub compression: Compression,
    pub size: UVec2,
    /// Those that are interleaved in it.
    pub bands: usize,
    #[cfg(feature = "lerc")]
    pub row_bytes: usize,
    pub is_ycbcr: bool,
    pub jpeg_tables: &'a [u8],
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::other(cause.to_string())
}

fn read_all(mut packed: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    packed.read_to_end(&mut bytes).map(|_| bytes)
}

/// A chunk's rows. Where the method allows, they are unpacked as they are read.
pub fn unpack<'a>(chunk: &Chunk, packed: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match chunk.compression {
        Compression::None => Box::new(packed),
        Compression::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        Compression::Lzw => Box::new(Lzw(
            packed,
            Decoder::with_tiff_size_switch(BitOrder::Msb, 8),
        )),
        Compression::PackBits => Box::new(PackBits(packed, Cursor::default())),
        Compression::Jpeg => Box::new(Cursor::new(jpeg(chunk, &read_all(packed)?)?)),
        #[cfg(feature = "zstd")]
        Compression::Zstd => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(invalid)?)
        }
        #[cfg(feature = "webp")]
        Compression::WebP => Box::new(Cursor::new(webp(chunk, &read_all(packed)?)?)),
        #[cfg(feature = "lerc")]
        Compression::Lerc(wrapper) => {
            // A blob is never much larger than its samples.
            let most = (1 << 16) + 2 * (chunk.row_bytes * chunk.size.y as usize) as u64;
            let blob = match wrapper {
                0 => read_all(packed)?,
                1 => read_all(flate2::bufread::ZlibDecoder::new(packed).take(most))?,
                _ => read_all(
                    ruzstd::decoding::StreamingDecoder::new(packed)
                        .map_err(invalid)?
                        .take(most),
                )?,
            };
            Box::new(Cursor::new(lerc(chunk, &blob)?))
        }
    })
}

struct Lzw<R>(R, Decoder);

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.1.decode_bytes(self.0.fill_buf()?, bytes);
            self.0.consume(step.consumed_in);
            match step.status {
                _ if step.consumed_out > 0 => return Ok(step.consumed_out),
                Ok(LzwStatus::Ok) => {}
                Ok(_) => return Ok(0),
                Err(cause) => return Err(invalid(cause)),
            }
        }
    }
}

/// With the run that is being read.
struct PackBits<R>(R, Cursor<Vec<u8>>);

impl<R: Read> Read for PackBits<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while self.1.fill_buf()?.is_empty() {
            let mut header = [0];
            self.0.read_exact(&mut header)?;
            let (stored, length) = match header[0] {
                count @ ..128 => (usize::from(count) + 1, usize::from(count) + 1),
                128 => continue,
                count => (1, 257 - usize::from(count)),
            };
            self.1.set_position(0);
            let run = self.1.get_mut();
            run.resize(stored, 0);
            self.0.read_exact(run)?;
            run.resize(length, run[0]);
        }
        self.1.read(bytes)
    }
}

fn check_size(chunk: &Chunk, width: u32, height: u32) -> io::Result<()> {
    match width == chunk.size.x && height <= chunk.size.y.saturating_add(16) {
        true => Ok(()),
        false => Err(invalid(format!("a tile has {width}x{height} pixels"))),
    }
}

fn jpeg(chunk: &Chunk, data: &[u8]) -> io::Result<Vec<u8>> {
    // The shared tables lose their end marker, and the data its start marker.
    let whole = match (chunk.jpeg_tables.split_last_chunk::<2>(), data.get(2..)) {
        (Some((tables, _)), Some(data)) => [tables, data].concat(),
        _ => data.to_vec(),
    };
    let options = DecoderOptions::default()
        .set_max_width(1 << 16)
        .set_max_height(1 << 16);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&whole), options);
    decoder.decode_headers().map_err(invalid)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    check_size(chunk, width as u32, height as u32)?;
    let stored = decoder.input_colorspace().unwrap_or(ColorSpace::Unknown);
    if stored.num_components() != chunk.bands
        || (width * height) as u64 > whole.len() as u64 * MOST_JPEG_PIXELS_PER_BYTE
    {
        return Err(invalid("a tile does not match the header"));
    }
    let wanted = if chunk.is_ycbcr && chunk.bands == 3 {
        ColorSpace::RGB
    } else {
        stored
    };
    decoder.set_options(options.jpeg_set_out_colorspace(wanted));
    decoder.decode().map_err(invalid)
}

#[cfg(feature = "webp")]
fn webp(chunk: &Chunk, data: &[u8]) -> io::Result<Vec<u8>> {
    use image::{DynamicImage, ImageDecoder, codecs::webp::WebPDecoder};
    let decoder = WebPDecoder::new(Cursor::new(data)).map_err(invalid)?;
    check_size(chunk, decoder.dimensions().0, decoder.dimensions().1)?;
    let tile = DynamicImage::from_decoder(decoder).map_err(invalid)?;
    // A tile that is all opaque is stored without alpha.
    Ok(match chunk.bands {
        4 => tile.into_rgba8().into_raw(),
        _ => tile.into_rgb8().into_raw(),
    })
}

/// Its mask stands for NaN among floats, and for a last band of alpha among bytes.
#[cfg(feature = "lerc")]
fn lerc(chunk: &Chunk, blob: &[u8]) -> io::Result<Vec<u8>> {
    use lerc::SampleData::*;
    let info = lerc::decode_info(blob).map_err(invalid)?;
    check_size(chunk, info.width, info.height)?;
    let (depth, bands, wanted) = (info.depth as usize, info.bands as usize, chunk.bands);
    let has_alpha = bands == 1 && depth + 1 == wanted;
    if depth.saturating_mul(bands) != wanted && !has_alpha {
        return Err(invalid("a tile has other bands than the header"));
    }
    let tile = lerc::decode(blob).map_err(invalid)?;
    let (pixels, mut bytes) = (tile.num_pixels(), Vec::new());
    let is_valid = |band: usize, pixel: usize| {
        let mask = tile.valid_masks.get(band).or(tile.mask());
        mask.is_none_or(|mask| mask.is_valid(pixel))
    };
    macro_rules! gather {
        ($($kind:ident $void:expr),*) => {
            match &tile.data {
                $($kind(values) if values.len() == pixels * depth * bands => for pixel in 0..pixels {
                    for band in 0..bands {
                        for &value in &values[(band * pixels + pixel) * depth..][..depth] {
                            bytes.extend(if is_valid(band, pixel) { value } else { $void }.to_le_bytes());
                        }
                    }
                    bytes.extend(has_alpha.then(|| 255 * u8::from(is_valid(0, pixel))));
                },)*
                _ => {}
            }
        };
    }
    gather!(I8 0, U8 0, I16 0, U16 0, I32 0, U32 0, F32 f32::NAN, F64 f64::NAN);
    match bytes.len() == chunk.row_bytes * info.height as usize {
        true => Ok(bytes),
        false => Err(invalid("a tile has another type of sample than the header")),
    }
}
