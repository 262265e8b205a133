//! The one description of a world, which flags and world files fill, and loading it.

mod colors;
mod heights;

use std::{
    fmt,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use glam::{DVec2, Vec2};
use skyridge_terrain::{
    Edges, Generator, Georeference, Heightmap, ImportError, ImportOptions, Reading, SizeError,
};
use skyridge_textures::Picture;

/// The seed of the built-in world.
pub const BUILT_IN_SEED: u32 = 1;

/// Where the heights come from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TerrainSource {
    /// The mountains of [`alpine`](skyridge_terrain::alpine), in metres.
    Alpine {
        /// Names the mountains.
        seed: u32,
    },
    /// A generator's map.
    Generated(Generator),
    /// A picture or an elevation file.
    File(PathBuf),
}

impl Default for TerrainSource {
    fn default() -> Self {
        Self::Alpine {
            seed: BUILT_IN_SEED,
        }
    }
}

/// A world before it is loaded. The default is the built-in one.
///
/// ```no_run
/// use skyridge::world::{Description, TerrainSource};
/// let mut description = Description::default();
/// description.terrain = TerrainSource::File("height.png".into());
/// description.colormap = Some("color.gif".into());
/// let world = description.load()?;
/// # Ok::<(), skyridge::world::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Where the heights come from.
    pub terrain: TerrainSource,
    /// How to read the terrain's file.
    pub import: ImportOptions,
    /// Colours to drape over the terrain.
    pub colormap: Option<PathBuf>,
    /// A cell's size to the east and to the south, in place of the file's own.
    pub cell_size: Option<Vec2>,
    /// The altitudes of black and white; for elevation data, of its lowest and highest point.
    pub height_range: Option<(f32, f32)>,
    /// Multiplies heights.
    pub exaggerate: Option<f32>,
    /// What lies beyond the map, in place of what its edges suggest.
    pub edges: Option<Edges>,
}

/// A loaded world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct World {
    /// The terrain, in world units.
    pub heightmap: Heightmap,
    /// Colours at their own resolution, to be stretched over the whole heightmap.
    pub colormap: Option<Picture>,
    /// The name of the terrain's format, for people; `None` for generated terrain.
    pub format: Option<&'static str>,
    /// What the terrain's numbers were taken to mean.
    pub reading: Reading,
    /// The lowest and highest altitude, voids left out, before any rounding to 16 bits.
    pub range: RangeInclusive<f32>,
    /// How many cells of the file had no data.
    pub voids: u64,
    /// Where on Earth the terrain lies, if its file says.
    pub georeference: Option<Georeference>,
    /// What the user should be told, in order.
    pub remarks: Vec<Remark>,
}

/// Something that the user should know about a world that did load.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remark {
    /// A guess or a default was applied.
    Note(String),
    /// The world is probably not what was meant.
    Warning(String),
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(text) => write!(formatter, "note: {text}"),
            Self::Warning(text) => write!(formatter, "warning: {text}"),
        }
    }
}

/// A world cannot be loaded. The message names the file, the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is missing, or is not a usable number.
    #[error("{0}")]
    Setting(String),
    /// A file cannot be read.
    #[error(transparent)]
    Import(#[from] ImportError),
    /// The generator's size is past the limits.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// The colour map cannot be read, or does not belong on this terrain.
    #[error("{}: {cause}", path.display())]
    Colormap {
        /// The colour map's file.
        path: PathBuf,
        /// What is wrong, and what to do.
        cause: String,
    },
}

impl Description {
    /// The files that loading reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.terrain_file()
            .into_iter()
            .chain(self.colormap.as_deref())
    }

    /// Reads or generates the terrain, and fits the colour map to it.
    pub fn load(&self) -> Result<World, Error> {
        heights::check_settings(self)?;
        let mut world = heights::load(self)?;
        if let Some(path) = &self.colormap {
            colors::drape(path, self, &mut world)?;
        }
        heights::check_slopes(self, &mut world);
        Ok(world)
    }

    fn terrain_file(&self) -> Option<&Path> {
        match &self.terrain {
            TerrainSource::File(path) => Some(path),
            _ => None,
        }
    }
}

impl World {
    /// The world's x and y at a latitude and longitude, on terrain in degrees or Web Mercator.
    ///
    /// The place may lie beside the map, but one that is farther from it than the map is wide is
    /// taken for a mistake.
    pub fn position_at(&self, latitude: f64, longitude: f64) -> Result<Vec2, Error> {
        let located = self.georeference.as_ref().and_then(|place| {
            Some((
                place.locate(latitude, longitude)?,
                place.lat_lon_at(DVec2::ZERO)?,
                place.lat_lon_at(DVec2::ONE)?,
            ))
        });
        let Some((share, (north, west), (south, east))) = located else {
            return Err(Error::Setting(
                "latitude and longitude need terrain in degrees or Web Mercator; give x and y instead, \
                 or convert it with `gdalwarp -t_srs EPSG:4326 INPUT degrees.tif`".into(),
            ));
        };
        if !(latitude.abs() <= 90.0
            && share
                .to_array()
                .iter()
                .all(|share| (-1.0..=2.0).contains(share)))
        {
            return Err(Error::Setting(format!(
                "latitude {latitude}, longitude {longitude} is far from the terrain, which spans latitudes \
                 {south:.4} to {north:.4} and longitudes {west:.4} to {east:.4}; give the latitude first"
            )));
        }
        Ok((share * self.heightmap.extent().as_dvec2()).as_vec2())
    }

    /// The latitude and longitude at a world position, on terrain in degrees or Web Mercator.
    pub fn lat_lon_at(&self, position: Vec2) -> Option<(f64, f64)> {
        self.georeference
            .as_ref()?
            .lat_lon_at(position.as_dvec2() / self.heightmap.extent().as_dvec2())
    }
}
