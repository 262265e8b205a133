//! Heightmaps out: 16-bit PNG, R16 and float TIFF.

use std::{
    io::{self, Seek, Write},
    ops::RangeInclusive,
};

use glam::DVec2;
use tiff::{
    TiffError, TiffResult,
    encoder::{TiffEncoder, colortype::Gray32Float},
    tags::Tag,
};

use crate::{Georeference, Heightmap, georeference::Units, import::geo_keys as key};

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

    /// Writes a one-channel float32 GeoTIFF of altitudes that holds the cell size, and also the map's
    /// place on Earth if `place` has an EPSG code and this cell size.
    pub fn write_tiff(
        &self,
        writer: impl Write + Seek,
        place: Option<&Georeference>,
    ) -> io::Result<()> {
        self.encode_tiff(writer, place)
            .map_err(|error| match error {
                TiffError::IoError(error) => error,
                error => io::Error::other(error),
            })
    }

    fn encode_tiff(
        &self,
        writer: impl Write + Seek,
        place: Option<&Georeference>,
    ) -> TiffResult<()> {
        let place = place.filter(|place| place.ground_cell_size() == self.cell_size());
        let mut keys = vec![
            (key::RASTER_TYPE, key::PIXEL_IS_AREA),
            (key::VERTICAL_UNITS, key::METRE),
        ];
        let (corner, step) = match place.and_then(|place| Some((place, place.epsg?))) {
            Some((place, code)) => {
                keys.extend(match place.units {
                    Units::Degrees => vec![
                        (key::MODEL_TYPE, key::GEOGRAPHIC),
                        (key::GEOGRAPHIC_SYSTEM, code),
                    ],
                    units => vec![
                        (key::MODEL_TYPE, key::PROJECTED),
                        (key::PROJECTED_SYSTEM, code),
                        (key::LINEAR_UNITS, key::code_of(units)),
                    ],
                });
                (place.north_west, place.step)
            }
            None => {
                keys.push((key::LINEAR_UNITS, key::METRE));
                (DVec2::ZERO, self.cell_size().as_dvec2())
            }
        };
        keys.sort_unstable();
        let mut directory = vec![1, 1, 0, keys.len() as u16];
        directory.extend(keys.into_iter().flat_map(|(key, value)| [key, 0, 1, value]));

        let mut encoder = TiffEncoder::new(writer)?;
        let mut image = encoder.new_image::<Gray32Float>(self.width(), self.rows())?;
        let tags = image.encoder();
        tags.write_tag(Tag::ModelPixelScaleTag, &[step.x, step.y, 0.0][..])?;
        tags.write_tag(
            Tag::ModelTiepointTag,
            &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..],
        )?;
        tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..])?;
        for strip in self
            .samples()
            .chunks(image.next_strip_sample_count() as usize)
        {
            let altitudes: Vec<f32> = strip
                .iter()
                .map(|&sample| self.altitude_of(sample))
                .collect();
            image.write_strip(&altitudes)?;
        }
        image.finish()
    }
}
