//! One image of a TIFF: how its samples are stored, and reading a rectangle of them.

use std::io::{self, Read, Seek, SeekFrom};

use glam::{U64Vec2, UVec2};
use tiff::{decoder::IfdDecoder, tags::Tag};

use super::codec::{self, Chunk, Compression};
use crate::import::error::{Fault, refuse};
use crate::import::{input::Input, samples::SampleType};

pub const WHITE_IS_ZERO: u32 = 0;
pub const BLACK_IS_ZERO: u32 = 1;
pub const RGB: u32 = 2;
pub const PALETTE: u32 = 3;
pub const YCBCR: u32 = 6;

const LERC_PARAMETERS: Tag = Tag::Unknown(50_674);
const MOST_BANDS: usize = 1024;
/// Bytes by which the tiles may overhang the picture, beyond what rounding its size up explains.
const MOST_OVERHANG: f64 = (1 << 26) as f64;

/// Takes part of a row: the band's place among those asked for, the first cell's index in the rectangle, and the values.
pub type Put<'a> = dyn FnMut(usize, usize, &[f32]) + 'a;

#[derive(Debug)]
pub(crate) struct Image {
    pub size: UVec2,
    /// Of a tile or a strip.
    pub chunk: UVec2,
    pub bands: usize,
    pub sample_type: SampleType,
    pub photometric: u32,
    pub alpha: Option<usize>,
    /// All reds, then all greens, then all blues.
    pub palette: Vec<u16>,
    pub is_overview: bool,
    pub is_mask: bool,
    /// What a chunk holds that the file leaves out.
    pub fill: f32,
    /// What doubles are counted from.
    pub origin: f64,
    compression: Compression,
    jpeg_tables: Vec<u8>,
    /// Each band has chunks of its own.
    is_planar: bool,
    predictor: u32,
    big_endian: bool,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
}

impl Image {
    pub fn from_tags(tags: &mut IfdDecoder, big_endian: bool) -> Result<Self, Fault> {
        let mut list =
            |tag: Tag| Ok::<_, Fault>(tags.find_tag_unsigned_vec::<u64>(tag)?.unwrap_or_default());
        let (offsets, lengths) = match list(Tag::TileOffsets)? {
            tiles if tiles.is_empty() => (list(Tag::StripOffsets)?, list(Tag::StripByteCounts)?),
            tiles => (tiles, list(Tag::TileByteCounts)?),
        };
        let (extra, palette, tables) = (
            list(Tag::ExtraSamples)?,
            list(Tag::ColorMap)?,
            list(Tag::JPEGTables)?,
        );
        let lerc_wrapper = list(LERC_PARAMETERS)?.get(1).map_or(0, |&code| code as u32);
        let mut first = |tag: Tag, default: u32| {
            Ok::<_, Fault>(
                list(tag)?
                    .first()
                    .map_or(default, |&value| value.min(u32::MAX.into()) as u32),
            )
        };
        let size = UVec2::new(first(Tag::ImageWidth, 0)?, first(Tag::ImageLength, 0)?);
        let strip_rows = first(Tag::RowsPerStrip, size.y)?.min(size.y);
        let chunk = UVec2::new(
            first(Tag::TileWidth, size.x)?,
            first(Tag::TileLength, strip_rows)?,
        );
        let (bands, bits) = (
            first(Tag::SamplesPerPixel, 1)? as usize,
            first(Tag::BitsPerSample, 1)?.min(255) as u8,
        );
        let sample_type = match first(Tag::SampleFormat, 1)? {
            1 | 4 => SampleType::Unsigned(bits),
            2 => SampleType::Signed(bits),
            3 => SampleType::Float(bits),
            _ => SampleType::Float(0),
        };
        let compression = match Compression::from_tags(first(Tag::Compression, 1)?, lerc_wrapper) {
            Ok(compression) => compression,
            Err(name) => refuse!(
                "TIFF compression by {name} is not supported; convert it with `gdal_translate -co COMPRESS=DEFLATE INPUT converted.tif`"
            ),
        };
        let photometric = first(Tag::PhotometricInterpretation, 1)?;
        let is_known_color =
            photometric <= 4 || photometric == YCBCR && compression == Compression::Jpeg;
        if !sample_type.is_supported() || !is_known_color || !(1..=MOST_BANDS).contains(&bands) {
            refuse!(
                "a TIFF of {bands} such {bits}-bit bands is not supported; convert it with `gdal_translate -b 1 -ot Float32 INPUT terrain.tif` for heights, \
                 or `gdal_translate -b 1 -b 2 -b 3 -ot Byte INPUT colors.tif` for colours"
            );
        }
        let kind = first(Tag::NewSubfileType, 0)?;
        let alpha = extra.iter().position(|meaning| matches!(meaning, 1 | 2));
        let image = Self {
            size,
            chunk,
            bands,
            sample_type,
            photometric,
            alpha: alpha
                .and_then(|place| (bands + place).checked_sub(extra.len()))
                .filter(|&band| band > 0),
            palette: palette.into_iter().map(|level| level as u16).collect(),
            is_overview: kind & 1 != 0,
            is_mask: kind & 4 != 0,
            fill: 0.0,
            origin: 0.0,
            compression,
            jpeg_tables: tables.into_iter().map(|byte| byte as u8).collect(),
            is_planar: first(Tag::PlanarConfiguration, 1)? == 2,
            predictor: if compression.has_predictor() {
                first(Tag::Predictor, 1)?
            } else {
                1
            },
            big_endian,
            offsets,
            lengths,
        };
        image.check().map(|()| image)
    }

    fn check(&self) -> Result<(), Fault> {
        let (size, chunk) = (self.size.as_u64vec2(), self.chunk.as_u64vec2());
        let planes = (self.bands / self.interleaved()) as u64;
        let bytes = |size: U64Vec2| {
            size.as_dvec2().element_product() * (self.bands * self.sample_type.bits()) as f64 / 8.0
        };
        let cause = if size.min(chunk).min_element() == 0 {
            "a size is 0"
        } else if (size.x.div_ceil(chunk.x) * size.y.div_ceil(chunk.y)).saturating_mul(planes)
            > self.offsets.len().min(self.lengths.len()) as u64
        {
            "it lists too few strips or tiles"
        } else if bytes(((size - 1) / chunk + 1) * chunk) > 4.0 * bytes(size) + MOST_OVERHANG
            || self.row_bytes() as f64 > MOST_OVERHANG
        {
            "its tiles are far larger than the picture"
        } else if self.predictor != 1
            && !(self.predictor <= 3 && matches!(self.sample_type.bits(), 8 | 16 | 32 | 64))
        {
            "its predictor is unknown"
        } else {
            return Ok(());
        };
        Err(Fault::damaged("TIFF", cause))
    }

    pub fn is_in_color(&self) -> bool {
        matches!(self.sample_type, SampleType::Unsigned(_))
            && (self.bands - usize::from(self.alpha.is_some()) >= 3
                || self.photometric == RGB && self.bands >= 3)
    }

    /// Their count, for a satellite's many bands. Four are mostly RGB and infrared.
    pub fn unnamed_bands(&self) -> Option<usize> {
        Some(self.bands).filter(|&bands| bands > 4 && self.photometric != RGB)
    }

    /// How many bands share a chunk.
    pub fn interleaved(&self) -> usize {
        if self.is_planar { 1 } else { self.bands }
    }

    /// Of a chunk.
    pub fn row_bytes(&self) -> usize {
        (self.chunk.x as usize * self.interleaved() * self.sample_type.bits()).div_ceil(8)
    }

    fn chunk_format(&self) -> Chunk<'_> {
        Chunk {
            compression: self.compression,
            size: self.chunk,
            bands: self.interleaved(),
            #[cfg(feature = "lerc")]
            row_bytes: self.row_bytes(),
            is_ycbcr: self.photometric == YCBCR,
            jpeg_tables: &self.jpeg_tables,
        }
    }

    /// Reads some bands of the rectangle from `corner` to before `end`.
    pub fn read(
        &self,
        file: &mut Input,
        bands: &[usize],
        [corner, end]: [UVec2; 2],
        put: &mut Put,
    ) -> Result<(), Fault> {
        let chunks = (self.size - 1) / self.chunk + 1;
        let (first, last) = (corner / self.chunk, (end - 1) / self.chunk);
        let places = (first.y..=last.y)
            .flat_map(|down| (first.x..=last.x).map(move |across| UVec2::new(across, down)));
        let mut planes: Vec<_> = bands.iter().map(|band| band / self.interleaved()).collect();
        planes.dedup();
        let (mut bytes, mut values, mut band_values) =
            (vec![0; self.row_bytes()], Vec::new(), Vec::new());
        for (place, &plane) in
            places.flat_map(|place| planes.iter().map(move |plane| (place, plane)))
        {
            let index = (plane * chunks.y as usize + place.y as usize) * chunks.x as usize
                + place.x as usize;
            let origin = place * self.chunk;
            let (from, to) = (
                origin.max(corner),
                origin.saturating_add(self.chunk).min(end),
            );
            let mut rows = None;
            if self.lengths[index] > 0 {
                file.seek(SeekFrom::Start(self.offsets[index]))
                    .map_err(damaged)?;
                let packed = file.take(self.lengths[index]);
                rows = Some(codec::unpack(&self.chunk_format(), packed).map_err(damaged)?);
            }
            for y in origin.y..to.y {
                values.clear();
                match &mut rows {
                    Some(rows) => rows.read_exact(&mut bytes).map_err(damaged)?,
                    None => values.resize(self.chunk.x as usize * self.interleaved(), self.fill),
                }
                if y < from.y {
                    continue;
                }
                if rows.is_some() {
                    self.restore(&mut bytes);
                    self.sample_type.decode(&bytes, self.origin, &mut values);
                }
                let cell = (y - corner.y) as usize * (end.x - corner.x) as usize
                    + (from.x - corner.x) as usize;
                let [left, right] =
                    [from.x, to.x].map(|x| (x - origin.x) as usize * self.interleaved());
                for (slot, band) in bands
                    .iter()
                    .enumerate()
                    .filter(|(_, band)| *band / self.interleaved() == plane)
                {
                    if self.interleaved() == 1 {
                        put(slot, cell, &values[left..right]);
                    } else {
                        band_values.clear();
                        band_values.extend(values[left + band..right].iter().step_by(self.bands));
                        put(slot, cell, &band_values);
                    }
                }
            }
        }
        Ok(())
    }

    /// Undoes the predictor, and leaves little-endian samples.
    fn restore(&self, row: &mut [u8]) {
        let (size, stride) = (self.sample_type.bits() / 8, self.interleaved());
        macro_rules! accumulate {
            ($number:ty) => {{
                let samples = row.as_chunks_mut().0;
                for at in stride..samples.len() {
                    let sum = <$number>::from_le_bytes(samples[at])
                        .wrapping_add(<$number>::from_le_bytes(samples[at - stride]));
                    samples[at] = sum.to_le_bytes();
                }
            }};
        }
        if self.predictor == 3 {
            // The row has all the highest bytes first, and so on down.
            accumulate!(u8);
            let planes = row.to_vec();
            for (byte, plane) in planes.chunks_exact(row.len() / size).rev().enumerate() {
                row[byte..]
                    .iter_mut()
                    .step_by(size)
                    .zip(plane)
                    .for_each(|(to, from)| *to = *from);
            }
            return;
        }
        if self.big_endian {
            self.sample_type.swap(row);
        }
        match (self.predictor, size) {
            (2, 1) => accumulate!(u8),
            (2, 2) => accumulate!(u16),
            (2, 4) => accumulate!(u32),
            (2, _) => accumulate!(u64),
            _ => {}
        }
    }
}

fn damaged(cause: io::Error) -> Fault {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Fault::damaged("TIFF", "a strip or a tile ends early"),
        _ => Fault::damaged("TIFF", cause),
    }
}
