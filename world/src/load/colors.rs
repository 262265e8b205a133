//! Fitting a colour map to the terrain.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::Path,
};

use glam::{DVec2, Vec2, Vec4};
use image::ImageReader;
use rayon::prelude::*;
use skyridge_terrain::{
    ColorTiff, Georeference, HeightKind, Heightmap, MAX_CELLS, MAX_SIDE, check_size,
};
use skyridge_textures::Picture;

use super::world::World;
use crate::{Cause, Description, Diagnostic, Error};

/// Where a satellite picture does not reach.
const UNCOVERED: [u8; 4] = [128, 128, 128, 255];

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
    let mut warnings = Vec::new();
    let mut placed = false;
    let picture = match ColorTiff::read(path)? {
        None => Picture::decode(&read_picture(path).map_err(|error| fault(error.to_string()))?),
        Some(mut tiff) => {
            if tiff
                .pixels
                .iter()
                .all(|pixel| pixel[..3].iter().all(|&channel| channel < 64))
            {
                warnings.push("the picture is nearly black; if it holds raw reflectances, brighten it with `gdal_translate -ot Byte -scale`".into());
            }
            match (&tiff.georeference, &world.georeference, description.terrain_name()) {
                (Some(ours), Some(terrain), Some(terrain_file)) => {
                    let corners = ours.corners_on(terrain).ok_or_else(|| fault(other_system(path, ours, terrain_file, terrain)))?;
                    warnings.extend(place(&mut tiff, corners, &world.heightmap).map_err(fault)?);
                    placed = true;
                }
                (Some(_), ..) => warnings.push("the terrain has no coordinates to place this picture by, so it is stretched over all of it".into()),
                _ => {}
            }
            Picture::from_rgba(tiff.width, tiff.height, tiff.pixels)
        }
    };
    let picture = picture.map_err(|error| fault(error.to_string()))?;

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
    world.color_map = Some(picture);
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

fn other_system(
    path: &Path,
    ours: &Georeference,
    terrain_file: &Path,
    terrain: &Georeference,
) -> String {
    let (picture, terrain_file) = (quoted(path), quoted(terrain_file));
    // Degrees that no file names are WGS 84's for all practical purposes.
    let in_degrees = terrain.lat_lon_at(DVec2::ZERO).map(|_| 4326);
    let command = match terrain.epsg().or(in_degrees) {
        Some(code) => format!("gdalwarp -t_srs EPSG:{code} {picture} warped.tif"),
        None => format!(
            "gdalsrsinfo -o wkt {terrain_file} > terrain.wkt && gdalwarp -t_srs terrain.wkt {picture} warped.tif"
        ),
    };
    format!(
        "it is in another coordinate system, {ours}, than the terrain, {terrain}; convert it with\n  {command}"
    )
}

/// The path as one word of a shell command.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    if text
        .chars()
        .all(|letter| letter.is_alphanumeric() || "./_-".contains(letter))
    {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// Crops or pads the picture to the terrain's area, given its corners from 0 to 1 across the terrain.
/// Returns a warning if some of the terrain is left uncovered.
fn place(
    tiff: &mut ColorTiff,
    [first, last]: [DVec2; 2],
    map: &Heightmap,
) -> Result<Option<String>, String> {
    let covered = (last.min(DVec2::ONE) - first.max(DVec2::ZERO))
        .max(DVec2::ZERO)
        .element_product();
    if covered.is_nan() || covered == 0.0 {
        return Err("by its coordinates it lies wholly beside the terrain; choose a picture of the same area".into());
    }
    let pixels = DVec2::new(tiff.width.into(), tiff.height.into());
    let same_area = (first * pixels)
        .abs()
        .max(((last - 1.0) * pixels).abs())
        .max_element()
        < 0.01;
    if !same_area {
        // Its own resolution, unless that would blow a small patch up to an enormous picture.
        let wanted = pixels / (last - first);
        let most = (4.0 * pixels.element_product())
            .max(map.samples().len() as f64)
            .max(4096.0 * 4096.0)
            .min(MAX_CELLS as f64 * 0.99);
        let shrink = (most / wanted.element_product()).sqrt().min(1.0);
        let size = (wanted * shrink)
            .round()
            .clamp(DVec2::ONE, DVec2::splat(MAX_SIDE.into()));
        let mut placed = vec![UNCOVERED; size.element_product() as usize];
        placed
            .par_chunks_mut(size.x as usize)
            .enumerate()
            .for_each(|(y, row)| {
                for (x, pixel) in row.iter_mut().enumerate() {
                    let share =
                        ((DVec2::new(x as f64, y as f64) + 0.5) / size - first) / (last - first);
                    // A pixel's worth of grace hides the sliver that two grids' rounding leaves at the rim.
                    if ((share - 0.5).abs() * pixels)
                        .cmple(pixels / 2.0 + 1.0)
                        .all()
                    {
                        *pixel = sample(
                            tiff,
                            (share * pixels - 0.5).clamp(DVec2::ZERO, pixels - 1.0),
                        );
                    }
                }
            });
        (tiff.width, tiff.height, tiff.pixels) = (size.x as u32, size.y as u32, placed);
    }
    tiff.pixels
        .iter_mut()
        .filter(|pixel| pixel[3] == 0)
        .for_each(|pixel| *pixel = UNCOVERED);
    Ok((covered < 0.98).then(|| {
        format!(
            "it covers {:.0}% of the terrain, and the rest is grey",
            covered * 100.0
        )
    }))
}

/// The bilinear colour at a place, in pixels from the first one's centre.
fn sample(tiff: &ColorTiff, at: DVec2) -> [u8; 4] {
    let (corner, within) = (at.as_uvec2(), at.fract().as_vec2());
    let pixel = |right: u32, down: u32| {
        let x = (corner.x + right).min(tiff.width - 1);
        let y = (corner.y + down).min(tiff.height - 1);
        let pixel = tiff.pixels[y as usize * tiff.width as usize + x as usize];
        Vec4::from_array(if pixel[3] == 0 { UNCOVERED } else { pixel }.map(f32::from))
    };
    let along = |down| pixel(0, down).lerp(pixel(1, down), within.x);
    (along(0).lerp(along(1), within.y) + 0.5)
        .to_array()
        .map(|channel| channel as u8)
}
