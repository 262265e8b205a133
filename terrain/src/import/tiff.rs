//! TIFF and GeoTIFF, a strip or a row of tiles at a time.

use std::{io::BufRead, path::Path};

use tiff::{
    ColorType, TiffError, TiffUnsupportedError,
    decoder::{Decoder, DecodingBuffer, DecodingResult, Limits},
    tags::{PhotometricInterpretation, PlanarConfiguration, SampleFormat, Tag},
};

use super::{
    Import, ImportError, ImportOptions,
    elevation::Elevation,
    error::{Fault, refuse, reserve, zeros},
    geo_keys::{Placement, text},
    input::{Input, open},
    picture::{Pixels, refuse_encoding},
};
use crate::{Georeference, MAX_SIDE, check_size};

/// GDAL's XML, which holds a band's scale, offset and unit.
const GDAL_METADATA: Tag = Tag::Unknown(42_112);

/// TIFF or BigTIFF, in either byte order.
pub(super) fn has_signature(start: &[u8]) -> bool {
    matches!(
        start,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]
    )
}

pub(super) fn read(file: Input, options: &ImportOptions) -> Result<Import, Fault> {
    let mut raster = Raster::open(file)?;
    let place = raster.placement.georeference.take();
    let format = if place.is_some() { "GeoTIFF" } else { "TIFF" };
    let (size, channels) = (raster.size, raster.channels);
    if raster.unsigned && (place.is_none() || raster.in_color) {
        let used = if raster.in_color { channels.min(4) } else { 1 };
        let mut pixels = Pixels::new(format, size, used, raster.bits.min(16), options)?;
        raster.for_each_row_of_pixels(|row| pixels.push(row, used))?;
        return pixels.into_import(options, place);
    }
    refuse_encoding(options, "TIFF of elevations")?;
    if channels > 1 {
        refuse!(
            "elevation has one band, and this has {channels}; pick one with `gdal_translate -b 1 INPUT terrain.tif`"
        );
    }

    let metadata = raster.metadata.clone();
    let item = |role: &str| {
        Some(
            metadata
                .split_once(&format!("role=\"{role}\">"))?
                .1
                .split_once('<')?
                .0
                .trim(),
        )
    };
    let number = |role: &str| item(role)?.parse::<f64>().ok();
    let in_feet = item("unittype").is_some_and(|unit| {
        ["ft", "foot", "feet"]
            .iter()
            .any(|name| unit.to_lowercase().contains(name))
    });
    let unit = raster
        .placement
        .vertical_unit
        .or(item("unittype").map(|_| if in_feet { 0.3048 } else { 1.0 }));
    let mut elevation = Elevation {
        nodata: raster.nodata,
        gain: number("scale").unwrap_or(1.0) * unit.unwrap_or(1.0),
        bias: number("offset").unwrap_or(0.0) * unit.unwrap_or(1.0),
        georeference: place,
        ..Elevation::new(format, size, raster.read_band()?)
    };
    if elevation.gain.is_nan() || elevation.gain <= 0.0 {
        refuse!(
            "a band whose scale is {} is not supported; apply it with `gdal_translate -unscale -ot Float32`",
            elevation.gain
        );
    }
    if unit.is_none() {
        elevation.assume_vertical_units();
    }
    elevation.into_import(options.voids)
}

/// A TIFF read for its colours, such as a satellite picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColorTiff {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// R, G, B and A, in rows from the north.
    pub pixels: Vec<[u8; 4]>,
    /// Where on Earth the picture lies, if the file says.
    pub georeference: Option<Georeference>,
}

impl ColorTiff {
    /// Reads a grey or RGB TIFF of 8 or 16 bits; `None` if the file is not a TIFF.
    pub fn read(path: impl AsRef<Path>) -> Result<Option<Self>, ImportError> {
        let path = path.as_ref();
        Self::decode(path).map_err(|fault| fault.about(path))
    }

    fn decode(path: &Path) -> Result<Option<Self>, Fault> {
        let mut file = open(path)?;
        if !has_signature(file.fill_buf()?) {
            return Ok(None);
        }
        let mut raster = Raster::open(file)?;
        if !raster.unsigned || raster.bits > 16 {
            refuse!(
                "colours are 8 or 16 unsigned bits, and these are not; convert them with `gdal_translate -ot Byte -scale INPUT colors.tif`"
            );
        }
        let (width, height) = raster.size;
        let used = if raster.in_color {
            raster.channels.min(4)
        } else {
            1
        };
        let mut pixels = reserve(width as usize * height as usize)?;
        raster.for_each_row_of_pixels(|row| {
            pixels.extend(row.chunks_exact(used).map(|pixel| {
                let alpha = pixel.get(3).copied().unwrap_or(u16::MAX);
                [pixel[0], pixel[1 % used], pixel[2 % used], alpha]
                    .map(|channel| (channel >> 8) as u8)
            }));
        })?;
        Ok(Some(Self {
            width,
            height,
            pixels,
            georeference: raster.placement.georeference,
        }))
    }
}

/// The full-size image of a TIFF.
struct Raster<'a> {
    decoder: Decoder<Input<'a>>,
    placement: Placement,
    metadata: String,
    nodata: Option<f32>,
    size: (u32, u32),
    color: ColorType,
    channels: usize,
    bits: u8,
    unsigned: bool,
    in_color: bool,
    /// Each channel has chunks of its own.
    planar: bool,
    /// Each strip's or tile's bytes in the file. GDAL leaves out those that are all nodata.
    chunk_lengths: Vec<u64>,
}

impl<'a> Raster<'a> {
    fn open(file: Input<'a>) -> Result<Self, Fault> {
        let mut decoder = Decoder::new(file)?;
        while decoder
            .find_tag_unsigned::<u32>(Tag::NewSubfileType)?
            .unwrap_or(0)
            & 1
            == 1
            && decoder.more_images()
        {
            decoder.next_image()?;
        }
        let size = decoder.dimensions()?;
        check_size(size.0.into(), size.1.into())?;
        let color = decoder.colortype()?;
        let (channels, bits) = (usize::from(color.num_samples()), color.bit_depth());
        let first = |decoder: &mut Decoder<_>, tag| {
            Ok::<_, Fault>(
                decoder
                    .find_tag_unsigned_vec::<u16>(tag)?
                    .and_then(|values| values.first().copied()),
            )
        };
        let bands = usize::from(first(&mut decoder, Tag::SamplesPerPixel)?.unwrap_or(1));
        let supported = matches!(
            color,
            ColorType::Gray(_)
                | ColorType::RGB(_)
                | ColorType::RGBA(_)
                | ColorType::YCbCr(8)
                | ColorType::Multiband {
                    num_samples: 2..=4,
                    ..
                }
        );
        if !supported || ![8, 16, 32, 64].contains(&bits) || bands > 8 {
            refuse!(
                "a TIFF of {bands} {bits}-bit bands ({color:?}) is not supported; convert it with `gdal_translate -b 1 -ot Float32` for heights, \
                 or `gdal_translate -b 1 -b 2 -b 3 -ot Byte` for colours"
            );
        }
        let planar = first(&mut decoder, Tag::PlanarConfiguration)?
            == Some(PlanarConfiguration::Planar.to_u16());
        // `tiff` 0.11 drops the spare bands before it undoes the predictor, which scrambles the rest.
        if !planar && bands > channels && first(&mut decoder, Tag::Predictor)?.unwrap_or(1) != 1 {
            refuse!(
                "a predictor over more bands than R, G and B is not supported; keep those with `gdal_translate -b 1 -b 2 -b 3 INPUT rgb.tif`"
            );
        }
        if decoder.chunk_dimensions().0 > MAX_SIDE {
            refuse!(
                "its tiles are wider than the limit of 32,768; save it again with `gdal_translate -co TILED=YES`"
            );
        }
        let lengths = match decoder.find_tag_unsigned_vec(Tag::TileByteCounts)? {
            None => decoder.find_tag_unsigned_vec(Tag::StripByteCounts)?,
            tiles => tiles,
        };
        let nodata = text(&mut decoder, Tag::GdalNodata)
            .trim()
            .replace(',', ".")
            .parse::<f64>();
        Ok(Self {
            metadata: text(&mut decoder, GDAL_METADATA),
            nodata: nodata.ok().map(|nodata| nodata as f32),
            placement: Placement::read(&mut decoder)?,
            size,
            color,
            channels,
            bits,
            unsigned: first(&mut decoder, Tag::SampleFormat)?
                .is_none_or(|format| format == SampleFormat::Uint.to_u16()),
            in_color: channels >= 3,
            planar,
            chunk_lengths: lengths.unwrap_or_default(),
            // The size has been checked, and one strip may hold all of it.
            decoder: decoder.with_limits(Limits::unlimited()),
        })
    }

    /// The only band, in rows from the north.
    fn read_band(mut self) -> Result<Vec<f32>, Fault> {
        let width = self.size.0 as usize;
        let cells = self.size.0 as usize * self.size.1 as usize;
        let float32 = self.bits == 32
            && self.decoder.image_buffer_layout()?.sample_format == SampleFormat::IEEEFP;
        if float32
            && matches!(self.chunk_lengths[..], [length] if length > 0)
            && !self.placement.south_first
        {
            // One huge strip goes straight to its place, and is not held twice.
            let mut values = zeros(cells)?;
            self.decoder
                .read_chunk_bytes(0, DecodingBuffer::F32(&mut values).as_bytes_mut())?;
            return Ok(values);
        }
        let mut values = reserve(cells)?;
        self.for_each_row(|row| values.extend_from_slice(&row[..width]))?;
        Ok(values)
    }

    /// Rows from the north, with 16 bits to a channel: grey alone, or R, G, B and perhaps alpha.
    fn for_each_row_of_pixels(&mut self, mut take: impl FnMut(&[u16])) -> Result<(), Fault> {
        let (color, channels, in_color) = (self.color, self.channels, self.in_color);
        let gain = (65_535.0 / (2_f64.powi(self.bits.into()) - 1.0)) as f32;
        let mut levels = Vec::new();
        self.for_each_row(|row| {
            let level = |value: f32| (value * gain + 0.5) as u16;
            levels.clear();
            match color {
                ColorType::YCbCr(_) => levels.extend(
                    row.as_chunks()
                        .0
                        .iter()
                        .flat_map(|&pixel| rgb_of(pixel).map(level)),
                ),
                _ if in_color || channels == 1 => {
                    levels.extend(row.iter().map(|&value| level(value)))
                }
                _ => levels.extend(row.iter().step_by(channels).map(|&value| level(value))),
            }
            take(&levels);
        })
    }

    /// Rows from the north, with each pixel's channels together.
    fn for_each_row(&mut self, mut take: impl FnMut(&[f32])) -> Result<(), Fault> {
        let (width, height) = self.size;
        let (chunk_width, chunk_height) = self.decoder.chunk_dimensions();
        let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
        let (planes, interleaved) = if self.planar {
            (self.channels, 1)
        } else {
            (1, self.channels)
        };
        let in_order = |index: u32, count: u32| {
            if self.placement.south_first {
                count - 1 - index
            } else {
                index
            }
        };
        let stride = chunk_width as usize * interleaved;
        let row_bytes = stride * usize::from(self.bits / 8);
        let mut row = vec![0.0; width as usize * self.channels];
        for band in (0..down).map(|band| in_order(band, down)) {
            let rows = chunk_height.min(height - band * chunk_height);
            let mut chunks = Vec::new();
            for (plane, column) in
                (0..planes).flat_map(|plane| (0..across).map(move |column| (plane, column)))
            {
                let index = (plane as u32 * down + band) * across + column;
                let start = (column * chunk_width) as usize * self.channels + plane;
                let chunk = match self.chunk_lengths.get(index as usize) {
                    Some(0) => None,
                    _ => {
                        drop(reserve::<u8>(
                            row_bytes * self.decoder.chunk_data_dimensions(index).1 as usize,
                        )?);
                        // With their padding, tiles are decoded in one go. Row by row, as they are
                        // without it, `tiff` 0.11 takes some good LZW tiles for damaged.
                        let mut chunk = DecodingResult::U8(Vec::new());
                        self.decoder
                            .read_chunk_to_buffer(&mut chunk, index, row_bytes)?;
                        Some(chunk)
                    }
                };
                chunks.push((start, chunk));
            }
            for y in (0..rows).map(|y| in_order(y, rows) as usize) {
                for (start, chunk) in &chunks {
                    widen(
                        chunk.as_ref(),
                        y * stride..(y + 1) * stride,
                        &mut row[*start..],
                        planes,
                    );
                }
                take(&row);
            }
        }
        Ok(())
    }
}

/// Copies some of a chunk's values to every `spacing`-th place of a row; a missing chunk is NaN.
fn widen(
    chunk: Option<&DecodingResult>,
    from: std::ops::Range<usize>,
    row: &mut [f32],
    spacing: usize,
) {
    macro_rules! copy {
        ($($kind:ident),*) => {
            match chunk {
                $(Some(DecodingResult::$kind(values)) => put(values[from].iter().map(|&value| value as f32), row, spacing),)*
                Some(DecodingResult::F32(values)) => put(values[from].iter().copied(), row, spacing),
                Some(DecodingResult::F16(values)) => put(values[from].iter().map(|value| value.to_f32()), row, spacing),
                None => put(from.map(|_| f32::NAN), row, spacing),
            }
        };
    }
    copy!(U8, U16, U32, U64, I8, I16, I32, I64, F64);
}

fn put(values: impl Iterator<Item = f32>, row: &mut [f32], spacing: usize) {
    if spacing == 1 {
        row.iter_mut()
            .zip(values)
            .for_each(|(place, value)| *place = value);
    } else {
        row.iter_mut()
            .step_by(spacing)
            .zip(values)
            .for_each(|(place, value)| *place = value);
    }
}

/// JPEG's conversion, for satellite pictures that are compressed with it.
fn rgb_of([luma, blue, red]: [f32; 3]) -> [f32; 3] {
    let (blue, red) = (blue - 128.0, red - 128.0);
    [
        luma + 1.402 * red,
        luma - 0.344_136 * blue - 0.714_136 * red,
        luma + 1.772 * blue,
    ]
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(TiffUnsupportedError::InterpretationWithBits(PhotometricInterpretation::RGBPalette, _)) => {
                Self::new("a paletted TIFF is not supported; convert it with `gdal_translate -expand rgb INPUT rgb.tif`".into())
            }
            TiffError::UnsupportedError(cause) => Self::new(format!(
                "this TIFF is not supported ({cause}); convert it with `gdal_translate -co COMPRESS=DEFLATE INPUT converted.tif`"
            )),
            cause => Self::damaged("TIFF", cause),
        }
    }
}
