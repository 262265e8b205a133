//! One file of a mosaic: its header now, and its cells when they are wanted.

use std::collections::HashSet;
use std::io::{BufRead, Cursor};
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::ImageReader;
use skyridge_system as system;

use super::dataset::{Content, Dataset};
use super::detect::ELEVATION_EXTENSIONS;
use super::error::{Fault, check_claim, refuse, tidy};
use super::input::{self, Location};
use super::picture::checked_reader;
use super::tiff::{self, Tiff};
use super::{
    Diagnostic, ImportError, ImportOptions, elevation, metadata::Metadata, samples::SampleType,
};
use crate::{Georeference, check_size};

const DEEPEST_FOLDER: usize = 4;
const PICTURES: [&str; 6] = ["tif", "tiff", "png", "jpg", "jpeg", "webp"];
/// ASTER, ALOS and Copernicus put these layers of quality beside their heights.
const NOT_HEIGHTS: [&str; 7] = ["_num", "_msk", "_stk", "_edm", "_flm", "_hem", "_wbm"];
/// A TIFF in strips is read in part only if it has more cells than this.
const LARGEST_WHOLE: f64 = 16e6;
const LARGEST_TILE: u32 = 2048;

pub(crate) struct OpenTiff(Box<Tiff<'static>>, Option<Box<Tiff<'static>>>);

pub(crate) struct Part {
    pub path: PathBuf,
    /// In the file's own order of rows.
    pub grid: Georeference,
    pub notes: Vec<Diagnostic>,
    options: ImportOptions,
    nodata: Option<f64>,
    /// The gain and the bias.
    to_metres: (f64, f64),
    /// Of a TIFF that is read in part: the number and the size of the image for each level that has one.
    images: Vec<Option<(usize, UVec2)>>,
}

/// The files, with folders and `.vrt` files replaced by what they hold.
pub(crate) fn list(paths: &[PathBuf], are_pictures: bool) -> Result<Vec<PathBuf>, ImportError> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting: Vec<_> = paths.iter().rev().map(|path| (path.clone(), 0)).collect();
    while let Some((path, depth)) = waiting.pop() {
        let mut inside = Vec::new();
        if !seen.insert(system::canonicalize(&path).unwrap_or(path.clone()))
            || depth > DEEPEST_FOLDER
        {
            continue;
        } else if system::is_dir(&path) {
            let entries =
                system::read_dir(&path).map_err(|error| Fault::from(error).about(&path))?;
            inside.extend(
                entries
                    .flatten()
                    .map(|entry| entry.path())
                    .filter(|path| belongs(path, are_pictures)),
            );
            inside.sort();
        } else if input::extension(&path) == "vrt" {
            #[cfg(feature = "grids")]
            inside.extend(super::vrt::files(&path));
        } else {
            files.push(path);
        }
        waiting.extend(inside.into_iter().rev().map(|path| (path, depth + 1)));
    }
    Ok(files)
}

fn belongs(path: &Path, are_pictures: bool) -> bool {
    let (stem, extension) = (
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase(),
        input::extension(path),
    );
    let is_heights = (ELEVATION_EXTENSIONS.contains(&extension.as_str()) || extension == "zip")
        && !NOT_HEIGHTS.iter().any(|ending| stem.ends_with(ending));
    let is_placed_picture = || {
        PICTURES.contains(&extension.as_str())
            && (are_pictures || !super::sidecars(path).is_empty())
    };
    !stem.starts_with('.')
        && (system::is_dir(path)
            || if are_pictures {
                is_placed_picture()
            } else {
                is_heights || extension == "png" && is_placed_picture()
            })
}

/// The grid of a file that need not be read whole.
pub(crate) fn grid_of(path: &Path) -> Option<Georeference> {
    let dataset = matches!(input::extension(path).as_str(), "tif" | "tiff" | "vrt")
        .then(|| dataset(path, &ImportOptions::default()));
    dataset?.ok()?.georeference().ok()?
}

fn dataset(path: &Path, options: &ImportOptions) -> Result<Dataset<'static>, Fault> {
    super::open_on_disk(input::open(path)?, path, options)
}

/// The same, but an SRTM tile is not unpacked for what its name and length tell.
fn header(path: &Path, options: &ImportOptions) -> Result<Dataset<'static>, Fault> {
    #[cfg(feature = "archives")]
    if let Some(length) = super::archive::length_of_hgt(path) {
        return super::raw::open_hgt(input::buffered(Cursor::new(vec![0; length]))?, path);
    }
    dataset(path, options)
}

fn picture_header(path: &Path) -> Result<Dataset<'static>, Fault> {
    let mut file = input::open(path)?;
    let dataset = if tiff::has_signature(file.fill_buf()?) {
        let tiff = Tiff::open(file)?;
        if !matches!(tiff.images[0].sample_type, SampleType::Unsigned(..=16)) {
            refuse!(
                "colours are 8 or 16 unsigned bits, and these are not; convert them with `gdal_translate -ot Byte -scale INPUT colors.tif`"
            );
        }
        Dataset::of_tiff(tiff)
    } else {
        let size = ImageReader::new(file)
            .with_guessed_format()?
            .into_dimensions();
        Dataset::new(
            "picture",
            size.map_err(|cause| Fault::damaged("picture", cause))?,
            |_| refuse!("only its place is read"),
        )
    };
    dataset.with_sidecars(&mut Location::on_disk(path))
}

impl Part {
    /// Without `options` it is a picture. `None` if it has no coordinates.
    pub fn open(path: &Path, options: Option<&ImportOptions>) -> Result<Option<Self>, ImportError> {
        let open = || {
            let dataset =
                options.map_or_else(|| picture_header(path), |options| header(path, options))?;
            let Some(grid) = dataset.georeference()? else {
                return Ok(None);
            };
            let (Metadata { nodata, .. }, mut notes) = (dataset.metadata.clone(), dataset.notes);
            let to_metres =
                elevation::to_metres(&dataset.metadata, options.and(Some(&grid)), &mut notes);
            let mut images = Vec::new();
            if let Content::Tiff(tiff) = &dataset.content
                && (tiff.images[0].chunk.x < dataset.size.x
                    || tiff.images.len() > 1
                    || grid.cells.element_product() > LARGEST_WHOLE)
                && options.is_none_or(|options| options.encoding.is_none() && !options.signed)
                && input::extension(path).starts_with("tif")
            {
                let of_level = |level: u32| {
                    let fits = |size: UVec2| {
                        (size.as_dvec2() - grid.cells / f64::from(1 << level))
                            .abs()
                            .max_element()
                            < 1.0
                    };
                    let number = tiff
                        .images
                        .iter()
                        .position(|image| !image.is_mask && fits(image.size));
                    number
                        .filter(|_| level == 0 || dataset.mask.is_none())
                        .map(|number| (number, tiff.images[number].size))
                };
                images.extend((0..24).map(of_level));
            } else {
                check_size(dataset.size.x.into(), dataset.size.y.into())?;
            }
            notes
                .iter_mut()
                .for_each(|note| note.message = format!("{}: {}", path.display(), note.message));
            let options = options.copied().unwrap_or_default();
            Ok(Some(Self {
                path: path.into(),
                grid,
                notes,
                options,
                nodata,
                to_metres,
                images,
            }))
        };
        open().map_err(|fault: Fault| fault.about(path))
    }

    pub fn size(&self) -> UVec2 {
        self.grid.cells.as_uvec2()
    }

    pub fn is_tiled(&self) -> bool {
        !self.images.is_empty()
    }

    /// The size of a level, if the file has it.
    pub fn size_at(&self, level: u32) -> Option<UVec2> {
        let overview = self.images.get(level as usize).copied().flatten();
        overview
            .map(|image| image.1)
            .or((level == 0).then(|| self.size()))
    }

    fn reading<T>(&self, read: impl FnOnce() -> Result<T, Fault>) -> Result<T, ImportError> {
        read().map_err(|fault| fault.about(&self.path))
    }

    fn check_unchanged(&self, size: UVec2) -> Result<(), Fault> {
        if size != self.size() {
            refuse!("it has changed since it was opened");
        }
        Ok(())
    }

    pub fn open_tiff(&self) -> Result<OpenTiff, ImportError> {
        self.reading(|| match dataset(&self.path, &self.options)? {
            Dataset {
                content: Content::Tiff(tiff),
                mask,
                size,
                ..
            } => {
                let has_its_images = self.images.iter().flatten().all(|&(number, size)| {
                    tiff.images
                        .get(number)
                        .is_some_and(|image| image.size == size)
                });
                self.check_unchanged(size * u32::from(has_its_images))
                    .map(|()| OpenTiff(tiff, mask))
            }
            _ => refuse!("it has changed since it was opened"),
        })
    }

    fn in_metres(&self, mut values: Vec<f32>) -> Vec<f32> {
        let (nodata, (gain, bias)) = (
            self.nodata.map_or(f32::NAN, |nodata| nodata as f32),
            self.to_metres,
        );
        let is_usual = |value: f32| (value.abs() < 9999.0) & (value != nodata);
        for run in values.chunks_mut(64) {
            // Most runs have no void, and are told by a test that has no branch.
            if !run.iter().fold(true, |all, &value| all & is_usual(value)) {
                let is_void = |value: &&mut f32| {
                    **value == nodata || !is_usual(**value) && elevation::marks_a_void(**value)
                };
                run.iter_mut()
                    .filter(is_void)
                    .for_each(|value| *value = f32::NAN);
            }
            run.iter_mut()
                .for_each(|value| *value = (f64::from(*value) * gain + bias) as f32);
        }
        values
    }

    /// In metres, with NaN for voids.
    pub fn heights(&self) -> Result<Vec<f32>, ImportError> {
        self.reading(|| {
            let dataset = dataset(&self.path, &self.options)?;
            self.check_unchanged(dataset.size)?;
            Ok(self.in_metres(dataset.into_values(&self.options)?))
        })
    }

    fn image(&self, level: u32) -> usize {
        self.images[level as usize].map_or(0, |image| image.0)
    }

    pub fn heights_in(
        &self,
        OpenTiff(tiff, mask): &mut OpenTiff,
        level: u32,
        window: [UVec2; 2],
    ) -> Result<Vec<f32>, ImportError> {
        self.reading(|| {
            let mut values = tiff.read_values(self.image(level), window)?;
            if let Some(mask) = mask {
                values
                    .iter_mut()
                    .zip(mask.read_values(0, window)?)
                    .filter(|cell| cell.1 == 0.0)
                    .for_each(|cell| *cell.0 = f32::NAN);
            }
            Ok(self.in_metres(values))
        })
    }

    pub fn colors(&self) -> Result<Vec<[u8; 4]>, ImportError> {
        if input::extension(&self.path).starts_with("tif") {
            return self.colors_in(&mut self.open_tiff()?, 0, [UVec2::ZERO, self.size()]);
        }
        self.reading(|| {
            let mut file = input::open(&self.path)?;
            check_claim(
                self.grid.cells.element_product() as usize,
                input::length(&mut file)?,
            )?;
            let picture = checked_reader(file)
                .map_err(|cause| Fault::damaged("picture", cause))?
                .decode()
                .map_err(|cause| Fault::damaged("picture", cause))?;
            self.check_unchanged(UVec2::new(picture.width(), picture.height()))?;
            Ok(picture.into_rgba8().as_chunks().0.to_vec())
        })
    }

    pub fn colors_in(
        &self,
        OpenTiff(tiff, mask): &mut OpenTiff,
        level: u32,
        window: [UVec2; 2],
    ) -> Result<Vec<[u8; 4]>, ImportError> {
        self.reading(|| {
            let colors = tiff.read_colors(
                if level == 0 { 0 } else { self.image(level) },
                window,
                self.nodata,
            )?;
            let mut colors: Vec<_> = colors
                .iter()
                .map(|color| color.map(|channel| (channel >> 8) as u8))
                .collect();
            if let Some(mask) = mask {
                colors
                    .iter_mut()
                    .zip(mask.read_values(0, window)?)
                    .filter(|cell| cell.1 == 0.0)
                    .for_each(|cell| cell.0[3] = 0);
            }
            Ok(colors)
        })
    }
}

/// A square tile's pixels, and their side.
pub(crate) fn decode_tile(bytes: &[u8]) -> Result<(Vec<[u8; 4]>, usize), String> {
    let decode = || {
        let mut reader = checked_reader(Cursor::new(bytes))?;
        let mut limits = image::Limits::default();
        (limits.max_image_width, limits.max_image_height) =
            (Some(LARGEST_TILE), Some(LARGEST_TILE));
        reader.limits(limits);
        reader.decode()
    };
    let tile = decode().map_err(|cause| {
        format!(
            "it is not a whole PNG, WebP or JPEG picture ({})",
            tidy(cause)
        )
    })?;
    let (side, height) = (tile.width() as usize, tile.height() as usize);
    if side != height || side % 2 == 1 {
        return Err(format!(
            "it has {side}x{height} pixels, and a tile is a square with an even side"
        ));
    }
    let pixels = match tile.as_rgb8() {
        Some(rgb) => rgb
            .as_chunks()
            .0
            .iter()
            .map(|&[red, green, blue]| [red, green, blue, u8::MAX])
            .collect(),
        None => tile.into_rgba8().as_chunks().0.to_vec(),
    };
    Ok((pixels, side))
}
