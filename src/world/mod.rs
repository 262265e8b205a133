//! The one description of a world, which flags and world files fill, and loading it.

mod colors;
mod file;
mod heights;
pub(crate) mod memory;
pub(crate) mod scenery;

use std::{
    fmt,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use glam::{DVec2, Vec2, Vec3};
use skyridge_renderer::Sun;
use skyridge_terrain::{
    Edges, Encoding, Generator, Georeference, Heightmap, ImportError, ImportOptions, Reading,
    SizeError,
};
use skyridge_textures::Picture;

#[doc(hidden)]
pub use scenery::BUILT_IN_FILES;
use scenery::Scenery;

/// The seed of the built-in world.
const BUILT_IN_SEED: u32 = 1;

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

/// A world before it is loaded. The default is the built-in one, with its water and sprites.
///
/// ```no_run
/// use skyridge::world::{Description, TerrainSource};
/// let mut description = Description::new(TerrainSource::File("height.png".into()));
/// description.color_map = Some("color.gif".into());
/// let world = description.load()?;
/// # Ok::<(), skyridge::world::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Where the heights come from.
    pub terrain: TerrainSource,
    /// How to read the terrain's file.
    pub import: ImportOptions,
    /// Colours to drape over the terrain.
    pub color_map: Option<PathBuf>,
    /// A cell's size to the east and to the south, in place of the file's own.
    pub cell_size: Option<Vec2>,
    /// The altitudes of black and white; for elevation data, of its lowest and highest point.
    pub height_range: Option<RangeInclusive<f32>>,
    /// Multiplies heights.
    pub exaggeration: Option<f32>,
    /// What lies beyond the map, in place of what its edges suggest.
    pub edges: Option<Edges>,
    /// Whether light and shadows fall on the colour map. Many are shaded already.
    pub color_map_lit: bool,
    /// Where the sun stands, in place of the afternoon.
    pub sun: Option<Sun>,
    /// How thick the air is: 0 is clear, and 1 half hides land one map away.
    pub haze: Option<f32>,
    /// The share of the sky that clouds cover.
    pub clouds: Option<f32>,
    /// The altitude of the water, if there is any.
    pub water: Option<f32>,
    /// Whether, without `water` or a colour map, elevation data that lies flat at altitude 0 gets a sea.
    pub find_sea: bool,
    /// The view to start from.
    pub view: StartingView,
    pub(crate) scenery: Scenery,
    file: Option<PathBuf>,
    /// What the world file gives that can prove wrong only on loading, each with its line.
    given_on_line: Vec<(Given, usize)>,
}

/// A setting with its value, so that one that has been overridden is not laid at the world file's door.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Given {
    File(PathBuf),
    Encoding(Option<Encoding>),
    /// The height range and the exaggeration.
    Heights(Option<RangeInclusive<f32>>, Option<f32>),
    AtLatLon(Option<[f64; 3]>),
}

impl Default for Description {
    fn default() -> Self {
        file::built_in()
    }
}

/// The view that a world starts from. What is not given is chosen to show the land well.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StartingView {
    /// East, south and altitude.
    pub at: Option<Vec3>,
    /// Latitude, longitude and altitude. It counts before `at`.
    pub at_lat_lon: Option<[f64; 3]>,
    /// Heading, pitch and roll, in degrees.
    pub look: Option<[f32; 3]>,
    /// The horizontal field of view, in degrees.
    pub fov: Option<f32>,
    /// How far the eye sees, horizontally.
    pub far: Option<f32>,
}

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
#[derive(Clone, Debug, thiserror::Error)]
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
    #[non_exhaustive]
    ColorMap {
        /// The colour map's file.
        path: PathBuf,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// The world needs more memory than there is.
    #[error(
        "there is not enough memory for this world ({megabytes} MB more); use a smaller terrain or colour map"
    )]
    #[non_exhaustive]
    Memory {
        /// About how much more it needs.
        megabytes: u64,
    },
    /// A world file has a mistake, or names a file that cannot be used.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(": line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    WorldFile {
        /// The world file.
        path: PathBuf,
        /// Counted from 1.
        line: Option<usize>,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// A texture, a sprite or a HUD map cannot be read.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Art {
        /// Its file.
        path: PathBuf,
        /// What is wrong, and what to do.
        cause: String,
    },
}

impl Description {
    /// Bare land, with the default materials and light.
    pub fn new(terrain: TerrainSource) -> Self {
        Self {
            terrain,
            import: ImportOptions::default(),
            color_map: None,
            cell_size: None,
            height_range: None,
            exaggeration: None,
            edges: None,
            color_map_lit: false,
            sun: None,
            haze: None,
            clouds: None,
            water: None,
            find_sea: true,
            view: StartingView::default(),
            scenery: Scenery::default(),
            file: None,
            given_on_line: Vec::new(),
        }
    }

    /// Reads a `.toml` world file. Any other file is taken for the terrain of a world.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        {
            file::read(path)
        } else {
            Ok(Self::new(TerrainSource::File(path.to_owned())))
        }
    }

    /// Every file that the world is made of, its world file included.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let own = [
            self.file.as_deref(),
            self.terrain_file(),
            self.color_map.as_deref(),
        ];
        let own = own.into_iter().flatten().map(Path::to_owned);
        own.chain(self.scenery.files()).collect()
    }

    /// Reads or generates the terrain, and fits the colour map to it.
    pub fn load(&self) -> Result<World, Error> {
        heights::check_settings(self)?;
        let mut world = heights::load(self)?;
        if let Some(path) = &self.color_map {
            colors::drape(path, self, &mut world)
                .map_err(|error| self.located(error, Given::File(path.clone())))?;
        }
        heights::check_slopes(self, &mut world);
        Ok(world)
    }

    /// Adds the line of the world file that gives the setting at fault, if one does.
    pub(crate) fn located(&self, error: Error, at_fault: Given) -> Error {
        let given = self.given_on_line.iter().find(|given| given.0 == at_fault);
        match self.file.as_ref().zip(given) {
            Some((path, &(_, line))) => Error::WorldFile {
                path: path.clone(),
                line: Some(line),
                cause: error.to_string(),
            },
            None => error,
        }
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
        position_at(
            self.georeference.as_ref(),
            self.heightmap.extent(),
            latitude,
            longitude,
        )
    }

    /// The latitude and longitude at a world position, on terrain in degrees or Web Mercator.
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
    let located = georeference.and_then(|place| {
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
    Ok((share * extent.as_dvec2()).as_vec2())
}
