//! A TIFF for its colours, and the place of any other picture.

use std::{io::BufRead, path::Path};

use super::dataset::{Content, Dataset};
use super::error::{Fault, refuse, reserve};
use super::input::{self, Location};
use super::tiff::{self, Tiff};
use super::{ImportError, samples::SampleType};
use crate::Georeference;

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
    /// How many bands it has, if that is over four and it does not say which are red, green and blue.
    pub unnamed_bands: Option<usize>,
    /// Where on Earth the picture lies, if the file says.
    pub georeference: Option<Georeference>,
}

impl ColorTiff {
    /// Reads a grey, paletted or RGB TIFF of up to 16 bits; `None` if the file is not a TIFF.
    pub fn read(path: impl AsRef<Path>) -> Result<Option<Self>, ImportError> {
        let path = path.as_ref();
        Self::decode(path).map_err(|fault| fault.about(path))
    }

    fn decode(path: &Path) -> Result<Option<Self>, Fault> {
        let mut file = input::open(path)?;
        if !tiff::has_signature(file.fill_buf()?) {
            return Ok(None);
        }
        let dataset =
            Dataset::of_tiff(Tiff::open(file)?).with_sidecars(&mut Location::on_disk(path))?;
        let (mut georeference, size) = (dataset.georeference()?, dataset.size);
        let Content::Tiff(mut tiff) = dataset.content else {
            return Ok(None);
        };
        if !matches!(tiff.images[0].sample_type, SampleType::Unsigned(..=16)) {
            refuse!(
                "colours are 8 or 16 unsigned bits, and these are not; convert them with `gdal_translate -ot Byte -scale INPUT colors.tif`"
            );
        }
        let mut pixels = reserve(tiff.whole()?[1].element_product() as usize)?;
        tiff.for_all_colors(dataset.metadata.nodata, &mut |colors| {
            pixels.extend(
                colors
                    .iter()
                    .map(|pixel| pixel.map(|channel| (channel >> 8) as u8)),
            );
        })?;
        if let Some(mut mask) = dataset.mask {
            mask.read_as_mask(&mut |cell| pixels[cell][3] = 0)?;
        }
        if let Some(place) = &mut georeference {
            super::dataset::turn_north_up(&mut pixels, place);
        }
        Ok(Some(Self {
            width: size.x,
            height: size.y,
            pixels,
            unnamed_bands: tiff.images[0].unnamed_bands(),
            georeference,
        }))
    }
}

impl Georeference {
    /// The place that a world file, such as `.pgw`, or an `.aux.xml` gives the picture beside it.
    pub fn beside(
        path: impl AsRef<Path>,
        width: u32,
        height: u32,
    ) -> Result<Option<Self>, ImportError> {
        let path = path.as_ref();
        let picture = Dataset::new("picture", (width, height), |_| {
            refuse!("only its place is read")
        });
        let place = picture
            .with_sidecars(&mut Location::on_disk(path))
            .and_then(|picture| picture.georeference());
        place.map_err(|fault| fault.about(path))
    }
}
