//! Heightmaps out, as 16-bit PNG, R16 and float TIFF; and pictures that have a place, as GeoTIFF.

use std::{
    io::{self, Seek, Write},
    ops::RangeInclusive,
};

use glam::{DAffine2, DVec2};
use tiff::{
    TiffError, TiffResult,
    encoder::{
        Compression, DeflateLevel, DirectoryEncoder, Predictor, TiffEncoder, TiffKindStandard,
        TiffValue,
        colortype::{ColorType, Gray32Float, Gray64Float, RGBA8},
    },
    tags::Tag,
};

use crate::crs::geo_keys::{self as key, GeoKeys, Value};
use crate::import::tiff::{GDAL_METADATA, Saved};
use crate::{Georeference, Heightmap, crs::Kind, georeference::north_up};

impl Heightmap {
    /// The altitudes that black and white stand for in [`write_png`](Self::write_png) and
    /// [`write_r16`](Self::write_r16): 0 and 255 for a map that is a picture already, else its
    /// lowest and highest point.
    pub fn picture_range(&self) -> RangeInclusive<f32> {
        let (black, white) = self.black_and_white();
        self.altitude_of(black)..=self.offset() + self.scale() * white as f32
    }

    fn black_and_white(&self) -> (u16, u32) {
        if self.offset() == 0.0 && self.scale() == 1.0 / 257.0 {
            return (0, u16::MAX.into());
        }
        let (low, high) = self.sample_range().into_inner();
        (low, u32::from(high).max(u32::from(low) + 1))
    }

    fn write_picture_rows(
        &self,
        mut writer: impl Write,
        to_bytes: impl Fn(u16) -> [u8; 2],
    ) -> io::Result<()> {
        let (black, white) = self.black_and_white();
        let gain = 65_535.0 / f64::from(white - u32::from(black));
        let mut bytes = Vec::new();
        for row in self.samples().chunks(self.width() as usize) {
            bytes.clear();
            bytes.extend(
                row.iter()
                    .map(|&sample| to_bytes((f64::from(sample - black) * gain + 0.5) as u16)),
            );
            writer.write_all(bytes.as_flattened())?;
        }
        Ok(())
    }

    /// Writes a 16-bit grey PNG, which holds neither the [range](Self::picture_range) nor the cell size.
    pub fn write_png(&self, writer: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(writer, self.width(), self.rows());
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_compression(png::Compression::Fast);
        let mut picture = encoder.write_header()?;
        let mut rows = picture.stream_writer_with_size(1 << 16)?;
        self.write_picture_rows(&mut rows, u16::to_be_bytes)?;
        rows.finish()?;
        Ok(picture.finish()?)
    }

    /// Writes bare little-endian 16-bit samples, as [`write_png`](Self::write_png) scales them.
    pub fn write_r16(&self, writer: impl Write) -> io::Result<()> {
        self.write_picture_rows(writer, u16::to_le_bytes)
    }

    /// Writes a one-channel GeoTIFF of altitudes, from which [`import`](crate::import) gives back this very map.
    /// It has the map's place too, if `place` has this cell size.
    ///
    /// The altitudes are float32, or float64 where that could not tell the samples apart.
    pub fn write_tiff(
        &self,
        writer: impl Write + Seek,
        place: Option<&Georeference>,
    ) -> io::Result<()> {
        let saved = Saved::of(self);
        let is_kept = |sample: u16| saved.sample_of(self.altitude_of(sample), 0.0) == Some(sample);
        let exact =
            |sample: u16| f64::from(self.offset()) + f64::from(self.scale() * f32::from(sample));
        let written = match self.sample_range().all(is_kept) {
            true => {
                self.encode_tiff::<Gray32Float>(writer, place, |sample| self.altitude_of(sample))
            }
            false => self.encode_tiff::<Gray64Float>(writer, place, exact),
        };
        written.map_err(as_io_error)
    }

    fn encode_tiff<Float: ColorType>(
        &self,
        writer: impl Write + Seek,
        place: Option<&Georeference>,
        altitude: impl Fn(u16) -> Float::Inner,
    ) -> TiffResult<()>
    where
        [Float::Inner]: TiffValue,
    {
        let place = place.filter(|place| place.ground_cell_size() == self.cell_size());
        let transform = place.map_or(
            north_up(DVec2::ZERO, self.cell_size().as_dvec2()),
            |place| place.transform,
        );
        let mut keys = match place {
            Some(place) if place.crs.kind != Kind::Unknown => place.crs.keys.clone(),
            _ => GeoKeys::of_codes(&[(key::LINEAR_UNITS, key::METRE)]),
        };
        keys.0.insert(key::VERTICAL_UNITS, Value::Code(key::METRE));

        let mut encoder = TiffEncoder::new(writer)?;
        let mut image = encoder.new_image::<Float>(self.width(), self.rows())?;
        let tags = image.encoder();
        write_place(tags, transform, keys)?;
        tags.write_tag::<&str>(GDAL_METADATA, &Saved::of(self).to_xml())?;
        for strip in self
            .samples()
            .chunks(image.next_strip_sample_count() as usize)
        {
            let altitudes: Vec<_> = strip.iter().map(|&sample| altitude(sample)).collect();
            image.write_strip(&altitudes)?;
        }
        image.finish()
    }
}

impl Georeference {
    /// Writes a GeoTIFF that has a pixel of red, green, blue and alpha for each cell.
    pub fn write_picture(&self, pixels: &[[u8; 4]], writer: impl Write + Seek) -> io::Result<()> {
        const UNASSOCIATED_ALPHA: u16 = 2;
        let encode = || {
            let mut encoder = TiffEncoder::new(writer)?
                .with_compression(Compression::Deflate(DeflateLevel::Fast))
                .with_predictor(Predictor::Horizontal);
            let mut image = encoder.new_image::<RGBA8>(self.cells.x as u32, self.cells.y as u32)?;
            image
                .encoder()
                .write_tag(Tag::ExtraSamples, UNASSOCIATED_ALPHA)?;
            write_place(image.encoder(), self.transform, self.crs.keys.clone())?;
            image.write_data(pixels.as_flattened())
        };
        encode().map_err(as_io_error)
    }
}

fn as_io_error(error: TiffError) -> io::Error {
    match error {
        TiffError::IoError(error) => error,
        error => io::Error::other(error),
    }
}

fn write_place(
    tags: &mut DirectoryEncoder<impl Write + Seek, TiffKindStandard>,
    transform: DAffine2,
    mut keys: GeoKeys,
) -> TiffResult<()> {
    keys.0
        .insert(key::RASTER_TYPE, Value::Code(key::PIXEL_IS_AREA));
    let (directory, numbers, text) = keys.to_tags();
    let mut doubles = |tag: Tag, values: &[f64]| tags.write_tag::<&[f64]>(tag, values);
    match transform.to_cols_array() {
        [east, 0.0, 0.0, north, x, y] if east > 0.0 && north < 0.0 => {
            doubles(Tag::ModelPixelScaleTag, &[east, -north, 0.0])?;
            doubles(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0])?;
        }
        [a, b, c, d, x, y] => {
            let rows = [
                [a, c, 0.0, x],
                [b, d, 0.0, y],
                [0.0; 4],
                [0.0, 0.0, 0.0, 1.0],
            ];
            doubles(Tag::ModelTransformationTag, rows.as_flattened())?;
        }
    }
    if !numbers.is_empty() {
        doubles(Tag::GeoDoubleParamsTag, &numbers)?;
    }
    if !text.is_empty() {
        tags.write_tag::<&str>(Tag::GeoAsciiParamsTag, &text)?;
    }
    tags.write_tag::<&[u16]>(Tag::GeoKeyDirectoryTag, &directory)?;
    Ok(())
}
