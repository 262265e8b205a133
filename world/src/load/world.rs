//! A world's terrain and colours, loaded.

use std::ops::RangeInclusive;

use glam::{DVec2, Vec2};
use skyridge_terrain::{Georeference, HeightKind, Heightmap};
use skyridge_textures::Picture;

use crate::{Diagnostic, Error, Remark};

/// A loaded world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct World {
    /// The terrain, in world units.
    pub heightmap: Heightmap,
    /// Colours at their own resolution, to be stretched over the whole heightmap.
    pub color_map: Option<Picture>,
    /// The name of the terrain's format, for people; `None` for generated terrain.
    pub format: Option<&'static str>,
    /// What the terrain's numbers were taken to mean.
    pub height_kind: HeightKind,
    /// The same.
    #[deprecated = "use `height_kind`"]
    #[allow(deprecated)]
    pub reading: skyridge_terrain::Reading,
    /// The lowest and highest altitude, voids left out, before any rounding to 16 bits.
    pub range: RangeInclusive<f32>,
    /// How many cells of the file had no data.
    pub voids: u64,
    /// Where on Earth the terrain lies, if its file says.
    pub georeference: Option<Georeference>,
    /// Whose data it is, if its source says.
    pub attribution: Option<String>,
    /// What the user should be told, in order.
    pub diagnostics: Vec<Diagnostic>,
    /// The same without their causes.
    pub remarks: Vec<Remark>,
}

impl World {
    #[allow(deprecated)]
    pub(super) fn new(heightmap: Heightmap, height_kind: HeightKind) -> Self {
        Self {
            range: heightmap.altitude_range(),
            heightmap,
            color_map: None,
            format: None,
            height_kind,
            reading: height_kind.into(),
            voids: 0,
            georeference: None,
            attribution: None,
            diagnostics: Vec::new(),
            remarks: Vec::new(),
        }
    }

    /// The world's x and y at a latitude and longitude, on terrain that has a place on its planet.
    ///
    /// The place may lie beside the map, but one that is farther from it than the map is wide is
    /// taken for a mistake.
    pub fn position_at(&self, latitude: f64, longitude: f64) -> Result<Vec2, Error> {
        position_at(
            self.georeference.as_ref(),
            self.heightmap.extent(),
            latitude,
            longitude,
        )
    }

    /// The latitude and longitude at a world position, on terrain that has a place on its planet.
    pub fn lat_lon_at(&self, position: Vec2) -> Option<(f64, f64)> {
        self.georeference
            .as_ref()?
            .lat_lon_at(position.as_dvec2() / self.heightmap.extent().as_dvec2())
    }
}

pub(crate) fn position_at(
    georeference: Option<&Georeference>,
    extent: Vec2,
    latitude: f64,
    longitude: f64,
) -> Result<Vec2, Error> {
    let Some((place, [south, north, west, east])) =
        georeference.and_then(|place| Some((place, place.bounds()?)))
    else {
        return Err(Error::Setting(
            "latitude and longitude need terrain whose file names a known coordinate system; give x and y instead".into(),
        ));
    };
    let share = place.locate(latitude, longitude).unwrap_or(DVec2::NAN);
    if !(latitude.abs() <= 90.0 && (share - 0.5).abs().cmple(DVec2::splat(1.5)).all()) {
        return Err(Error::Setting(format!(
            "latitude {latitude}, longitude {longitude} is far from the terrain, which spans latitudes \
                 {south:.4} to {north:.4} and longitudes {west:.4} to {east:.4}; give the latitude first"
        )));
    }
    Ok((share * extent.as_dvec2()).as_vec2())
}
