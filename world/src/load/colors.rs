//! Fitting a colour map to the terrain.

use std::{
    io::{self, Cursor, Read},
    path::Path,
};

use glam::Vec2;
use image::ImageReader;
use skyridge_system::File;
use skyridge_terrain::{ColorTiff, Georeference, HeightKind, check_size};
use skyridge_textures::Picture;

use super::{
    region,
    source::is_color_source,
    warp::{UNCOVERED, warp},
    world::World,
};
use crate::{Cause, Description, Diagnostic, Error, description::address_in};

/// Proportions that differ by less than this look the same.
const PROPORTION_TOLERANCE: f32 = 0.02;

pub(super) fn drape(
    path: &Path,
    description: &Description,
    world: &mut World,
) -> Result<(), Error> {
    let fault = |cause: String| Error::ColorMap {
        path: path.to_owned(),
        cause,
    };
    if is_color_source(path) {
        let Some(grid) = &world.georeference else {
            const CAUSE: &str = "colours from a folder or from tiles need terrain with coordinates";
            // An address may hold a key.
            return Err(address_in(path)
                .map_or_else(|| fault(CAUSE.into()), |_| Error::Setting(CAUSE.into())));
        };
        let mut colors = description.open_colors(
            path,
            grid.lat_lon_at(glam::DVec2::splat(0.5)),
            grid.bounds(),
        )?;
        world.color_map = Some(with_grey_holes(region::colors(&*colors.source, grid)?));
        world.diagnostics.append(&mut colors.diagnostics);
        world.attribution = colors.attribution;
        return Ok(());
    }
    let mut warnings = Vec::new();
    let (picture, place) = match ColorTiff::read(path)? {
        None => {
            let bytes = read_picture(path).map_err(|error| fault(error.to_string()))?;
            let picture = Picture::decode(&bytes).map_err(|error| fault(error.to_string()))?;
            let place = Georeference::beside(path, picture.width(), picture.height())?;
            (picture, place)
        }
        Some(tiff) => {
            if tiff
                .pixels
                .iter()
                .all(|pixel| pixel[..3].iter().all(|&channel| channel < 64))
            {
                warnings.push("the picture is nearly black; if it holds raw reflectances, brighten it with `gdal_translate -ot Byte -scale INPUT colors.tif`".into());
            }
            warnings.extend(tiff.unnamed_bands.map(|bands| format!(
                "it has {bands} bands, and the first three are taken for red, green and blue; pick others with `gdal_translate -b 3 -b 2 -b 1 INPUT colors.tif`"
            )));
            let picture = Picture::from_rgba(tiff.width, tiff.height, tiff.pixels);
            (
                picture.map_err(|error| fault(error.to_string()))?,
                tiff.georeference,
            )
        }
    };
    let placed = place.is_some() && world.georeference.is_some();
    let picture = match (&place, &world.georeference) {
        (Some(ours), Some(terrain)) => {
            let (picture, covered) =
                warp(picture, ours, terrain, world.heightmap.samples().len()).map_err(fault)?;
            if covered < 0.98 {
                warnings.push(format!(
                    "it covers {:.0}% of the terrain, and the rest has the materials",
                    covered * 100.0
                ));
            }
            picture
        }
        (Some(_), None) => {
            warnings.push("the terrain has no coordinates to place this picture by, so it is stretched over all of it".into());
            picture
        }
        (None, _) => picture,
    };

    let map = &world.heightmap;
    let size = Vec2::new(picture.width() as f32, picture.height() as f32);
    let alike =
        |other: Vec2| (size.x * other.y / (size.y * other.x) - 1.0).abs() < PROPORTION_TOLERANCE;
    // A picture with the grid's own proportions is right even where the cells are not square.
    if !placed && !alike(map.extent()) && !alike(map.extent() / map.cell_size()) {
        warnings.push(format!(
            "stretching {}x{} pixels over terrain of {:.0} x {:.0} changes their proportions; crop the picture to the same area",
            size.x, size.y, map.extent().x, map.extent().y
        ));
    }
    let classic_pair = world.format.is_some()
        && matches!(world.height_kind, HeightKind::Picture { .. })
        && (map.columns(), map.rows(), picture.width(), picture.height()) == (512, 512, 1024, 1024)
        && picture.palette().is_some();
    if classic_pair && description.cell_size.is_none() {
        world.heightmap = map.clone().with_cell_size(Vec2::splat(2.0));
        let message = "512x512 heights under a 1024x1024 paletted colour map are a classic pair, so the cell size is 2";
        world
            .diagnostics
            .push(Diagnostic::note(message, Some(Cause::ClassicPair)));
    }
    let about_file = |warning| Diagnostic::warning(format!("{}: {warning}", path.display()), None);
    (world.diagnostics).extend(warnings.into_iter().map(about_file));
    world.color_map = Some(with_grey_holes(picture));
    Ok(())
}

/// No more of a file than the picture in its header can fill, so that a huge or endless one is refused quickly.
fn read_picture(path: &Path) -> io::Result<Vec<u8>> {
    const HEAD: u64 = 16 << 20;
    const MOST_BYTES_PER_PIXEL: u64 = 10;
    let (mut file, mut bytes) = (File::open(path)?.take(HEAD), Vec::new());
    file.read_to_end(&mut bytes)?;
    if file.limit() == 0 {
        let mut header = ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
        header.no_limits();
        let (width, height) = header.into_dimensions().unwrap_or_default();
        let pixels = check_size(width.into(), height.into()).unwrap_or(0);
        file.set_limit(pixels as u64 * MOST_BYTES_PER_PIXEL);
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The minimap and the handhelds take no notice of alpha, and what editors leave under it is mostly black.
fn with_grey_holes(picture: Picture) -> Picture {
    if (0..picture.height()).all(|y| picture.row(y).all(|pixel| pixel[3] > 0)) {
        return picture;
    }
    let mut pixels = picture.to_rgba();
    pixels
        .iter_mut()
        .filter(|pixel| pixel[3] == 0)
        .for_each(|pixel| *pixel = UNCOVERED);
    Picture::from_rgba(picture.width(), picture.height(), pixels).unwrap_or(picture)
}
