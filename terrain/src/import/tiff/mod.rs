//! TIFF and GeoTIFF. The `tiff` crate reads the tags, and these modules the samples.

mod codec;
mod image;
mod saved;
mod tags;

use glam::{UVec2, Vec2};
use tiff::{TiffError, decoder::Decoder, tags::ByteOrder};

pub(crate) use self::image::Image;
pub(crate) use saved::Saved;
pub(crate) use tags::GDAL_METADATA;

use self::image::{BLACK_IS_ZERO, PALETTE, WHITE_IS_ZERO};
use super::cells::Cells;
use super::error::{Fault, check_claim, first_band_note, zeros};
use super::input::{self, Input};
use super::levels::{Levels, Pixels, refuse_encoding};
use super::{Diagnostic, ImportOptions, metadata::Metadata, samples::SampleType};
use crate::{Georeference, check_size};

/// Overviews and their masks.
const MOST_IMAGES: usize = 64;

/// TIFF or BigTIFF, in either byte order.
pub(super) fn has_signature(start: &[u8]) -> bool {
    matches!(
        start,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]
    )
}

pub(crate) struct Tiff<'a> {
    file: Input<'a>,
    length: u64,
    /// The full-size one first.
    pub images: Vec<Image>,
    pub metadata: Metadata,
    saved: Option<Saved>,
}

impl<'a> Tiff<'a> {
    pub fn open(mut file: Input<'a>) -> Result<Self, Fault> {
        let length = input::length(&mut file)?;
        let mut decoder = Decoder::new(&mut file)?;
        let big_endian = decoder.byte_order() == ByteOrder::BigEndian;
        let (mut next, mut images, mut found) = (decoder.ifd_pointer(), Vec::new(), None);
        for _ in 0..MOST_IMAGES {
            let Some(Ok(directory)) = next.map(|pointer| decoder.read_directory(pointer)) else {
                break;
            };
            next = directory.next();
            let mut tags = decoder.read_directory_tags(&directory);
            match Image::from_tags(&mut tags, big_endian) {
                Ok(image) if image.is_overview || image.is_mask => images.push(image),
                Ok(image) if found.is_none() => {
                    images.insert(0, image);
                    found = Some(tags::read(&mut tags)?);
                }
                Err(fault) if found.is_none() => return Err(fault),
                // Another page.
                _ => break,
            }
        }
        if images.is_empty() {
            return Err(Fault::damaged("TIFF", "it has no image"));
        }
        let (metadata, saved) = found.unwrap_or_default();
        for image in images.iter_mut().filter(|image| !image.is_mask) {
            image.fill = metadata.nodata.unwrap_or(0.0) as f32;
        }
        let saved = saved.as_deref().and_then(Saved::parse);
        Ok(Self {
            file,
            length,
            images,
            metadata,
            saved,
        })
    }

    pub fn size(&self) -> UVec2 {
        self.images[0].size
    }

    /// All cells, if that many may be read at once.
    pub fn whole(&self) -> Result<[UVec2; 2], Fault> {
        let size = self.size();
        let cells = check_size(size.x.into(), size.y.into())?;
        check_claim(
            cells.saturating_mul(self.images[0].interleaved().div_ceil(4)),
            self.length,
        )?;
        Ok([UVec2::ZERO, size])
    }

    /// For a `.msk` file: calls `hide` for each cell that is 0.
    pub fn read_as_mask(&mut self, hide: &mut dyn FnMut(usize)) -> Result<(), Fault> {
        self.find_zeros(0, 0, [UVec2::ZERO, self.size()], hide)
    }

    fn find_zeros(
        &mut self,
        image: usize,
        band: usize,
        window: [UVec2; 2],
        found: &mut dyn FnMut(usize),
    ) -> Result<(), Fault> {
        self.images[image].read(&mut self.file, &[band], window, &mut |_, first, values| {
            (first..)
                .zip(values)
                .filter(|(_, value)| **value == 0.0)
                .for_each(|(cell, _)| found(cell));
        })
    }

    /// Calls `hide` for each cell that an image's own mask hides.
    fn apply_mask(
        &mut self,
        image: usize,
        window: [UVec2; 2],
        hide: &mut dyn FnMut(usize),
    ) -> Result<(), Fault> {
        let fits = |mask: &Image| mask.is_mask && mask.size == self.images[image].size;
        match self.images.iter().position(fits) {
            Some(mask) if mask != image => self.find_zeros(mask, 0, window, hide),
            _ => Ok(()),
        }
    }

    /// The first band as it is stored, with NaN where alpha or a mask hides it.
    pub fn read_values(&mut self, image: usize, window: [UVec2; 2]) -> Result<Vec<f32>, Fault> {
        let mut values = zeros((window[1] - window[0]).element_product() as usize)?;
        self.images[image].read(&mut self.file, &[0], window, &mut |_, first, row| {
            values[first..][..row.len()].copy_from_slice(row);
        })?;
        if let Some(alpha) = self.images[image].alpha {
            self.find_zeros(image, alpha, window, &mut |cell| values[cell] = f32::NAN)?;
        }
        self.apply_mask(image, window, &mut |cell| values[cell] = f32::NAN)?;
        Ok(values)
    }

    /// R, G, B and A with 16 bits each, from unsigned samples.
    pub fn read_colors(
        &mut self,
        index: usize,
        window: [UVec2; 2],
        nodata: Option<f64>,
    ) -> Result<Vec<[u16; 4]>, Fault> {
        let image = &self.images[index];
        let colors = if image.is_in_color() { 3 } else { 1 };
        let bands: Vec<_> = (0..colors).chain(image.alpha).collect();
        let gain = (65_535.0 / (2_f64.powi(image.sample_type.bits() as i32) - 1.0)) as f32;
        let level = |value: f32| (value * gain + 0.5) as u16;
        let mut pixels = zeros::<[u16; 4]>((window[1] - window[0]).element_product() as usize)?;
        image.read(&mut self.file, &bands, window, &mut |slot, first, row| {
            let channel = if slot == colors { 3 } else { slot };
            pixels[first..]
                .iter_mut()
                .zip(row)
                .for_each(|(pixel, &value)| pixel[channel] = level(value));
        })?;
        let (entries, nodata) = (
            image.palette.len() / 3,
            nodata
                .filter(|&value| value >= 0.0)
                .map(|value| level(value as f32)),
        );
        for pixel in &mut pixels {
            let is_void =
                nodata.is_some_and(|nodata| pixel[..colors].iter().all(|&level| level == nodata));
            let alpha = if is_void {
                0
            } else {
                image.alpha.map_or(u16::MAX, |_| pixel[3])
            };
            let [red, green, blue] = match image.photometric {
                _ if colors == 3 => [pixel[0], pixel[1], pixel[2]],
                PALETTE if entries > 0 => {
                    let entry = ((f32::from(pixel[0]) / gain + 0.5) as usize).min(entries - 1);
                    [0, 1, 2].map(|channel| image.palette[channel * entries + entry])
                }
                WHITE_IS_ZERO => [!pixel[0]; 3],
                _ => [pixel[0]; 3],
            };
            *pixel = [red, green, blue, alpha];
        }
        self.apply_mask(index, window, &mut |cell| pixels[cell][3] = 0)?;
        Ok(pixels)
    }

    /// All of [`read_colors`](Self::read_colors), a few rows of tiles at a time.
    pub fn for_all_colors(
        &mut self,
        nodata: Option<f64>,
        take: &mut dyn FnMut(&[[u16; 4]]),
    ) -> Result<(), Fault> {
        let ([_, size], chunk) = (self.whole()?, self.images[0].chunk.y);
        let rows = chunk * 64_u32.div_ceil(chunk);
        for top in (0..size.y).step_by(rows as usize) {
            let window = [
                UVec2::new(0, top),
                size.with_y(top.saturating_add(rows).min(size.y)),
            ];
            take(&self.read_colors(0, window, nodata)?);
        }
        Ok(())
    }

    /// The usual picture of heights, without the detour through colours. Its nodata value is applied later.
    fn read_grey(&mut self, whole: [UVec2; 2], bits: u8) -> Result<Levels, Fault> {
        let gain = if bits == 8 { 257 } else { 1 };
        let mut samples = zeros::<u16>(whole[1].element_product() as usize)?;
        self.images[0].read(&mut self.file, &[0], whole, &mut |_, first, row| {
            for (sample, &value) in samples[first..].iter_mut().zip(row) {
                *sample = (value as u16).saturating_mul(gain);
            }
        })?;
        let mut levels = Levels::new(bits, samples);
        self.apply_mask(0, whole, &mut |cell| levels.make_void(cell))?;
        Ok(levels)
    }

    pub(super) fn read_heights(
        &mut self,
        metadata: &Metadata,
        options: &ImportOptions,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Cells, Fault> {
        let (whole, image) = (self.whole()?, &mut self.images[0]);
        let is_measured =
            metadata.transform.is_some() || metadata.scale.is_some() || options.signed;
        if let SampleType::Unsigned(bits) = image.sample_type
            && (image.is_in_color() || !is_measured)
        {
            if (image.bands, image.photometric) == (1, BLACK_IS_ZERO) && matches!(bits, 8 | 16) {
                refuse_encoding(options, &format!("{bits}-bit grey TIFF"))?;
                return self.read_grey(whole, bits).map(Cells::Levels);
            }
            let channels = if image.is_in_color() || image.photometric == PALETTE {
                4
            } else {
                2
            };
            let mut pixels = Pixels::new(
                "TIFF",
                image.size,
                channels,
                if bits == 8 || image.photometric == PALETTE {
                    8
                } else {
                    16
                },
                options,
            )?;
            self.for_all_colors(metadata.nodata, &mut |colors| {
                pixels.push(colors.as_flattened(), 4)
            })?;
            return Ok(pixels.into());
        }
        refuse_encoding(options, "TIFF of elevations")?;
        notes.extend(first_band_note(
            image.bands - usize::from(image.alpha.is_some()),
        ));
        let is_unchanged = metadata
            .nodata
            .or(metadata.scale)
            .or(metadata.offset)
            .is_none()
            && metadata.unit.is_none();
        let saved = self.saved.take().filter(|_| is_unchanged);
        if let (Some(saved), SampleType::Float(64)) = (&saved, image.sample_type) {
            image.origin = saved.offset.into();
        }
        let origin = image.origin;
        let mut values = self.read_values(0, whole)?;
        let place = metadata.transform.map(|transform| {
            Georeference::new(
                metadata.crs.clone().unwrap_or_default(),
                transform,
                whole[1].as_dvec2(),
            )
        });
        let cell_size = place
            .filter(|place| place.transform.matrix2.determinant() < 0.0)
            .map_or(Vec2::ZERO, |place| place.ground_cell_size());
        if let Some(map) =
            saved.and_then(|saved| saved.restore(&values, origin, whole[1], cell_size))
        {
            return Ok(Cells::Heightmap(map));
        }
        if origin != 0.0 {
            values.iter_mut().for_each(|value| *value += origin as f32);
        }
        Ok(Cells::Values(values))
    }
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(cause) => Self::new(format!(
                "this TIFF is not supported ({}); convert it with `gdal_translate -co COMPRESS=DEFLATE INPUT converted.tif`",
                super::error::tidy(cause)
            )),
            cause => Self::damaged("TIFF", cause),
        }
    }
}
