//! The one description of a world, which world files, flags and programs fill.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use skyridge_renderer::{Projection, Sun};
use skyridge_terrain::source::{ColorMosaic, Mosaic};
use skyridge_terrain::{Edges, Encoding, Generator, Heightmap, ImportOptions, sidecars};
use skyridge_tiles::Tiles;

use crate::scenery::{HudMap, MaterialSettings, Placement, SpriteRule};
use crate::{Art, Error, Landscape, Moment};

/// The seed of the built-in world.
pub(crate) const BUILT_IN_SEED: u32 = 1;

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
    /// A picture or an elevation file; a folder of them; or a tile pyramid, in a folder, a file or at an address.
    File(PathBuf),
    /// The same in memory: a name, since `.hgt` and `.r16` files are known by theirs, and the content.
    Bytes(PathBuf, Arc<[u8]>),
    /// Heights that are in world units already.
    Heightmap(Heightmap),
    /// Elevation files and folders of them, as one.
    Mosaic(Vec<PathBuf>),
    /// The public Terrain Tiles, or those at the address in `SKYRIDGE_EARTH_URL`.
    Earth,
    /// Generated land that never repeats.
    Endless {
        /// Names the land.
        seed: u32,
    },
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
/// ```
/// use skyridge_world::{Art, Description, Placement, SpriteRule, Stage, TerrainSource};
/// let hill = skyridge_terrain::Heightmap::from_fn(64, 64, |x, y| x.min(y) as f32)?;
/// let mut description = Description::new(TerrainSource::Heightmap(hill));
/// description.materials.snow_line = Some(40.0);
/// let (spruce, place) = (Art::BuiltIn("spruce.bmp".into()), glam::vec2(9.0, 9.0));
/// description.sprites.push(SpriteRule::new(spruce, 3.0, Placement::Standing(place)));
/// assert_eq!(Stage::new(&description)?.scene.billboards().len(), 1);
/// # Ok::<(), skyridge_world::Error>(())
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
    /// The land's textures, and where each goes.
    pub materials: MaterialSettings,
    /// What stands on the land, or flies over it.
    pub sprites: Vec<SpriteRule>,
    /// The solid things among those.
    pub models: Vec<crate::ModelRule>,
    /// Lamps and fires.
    pub lights: Vec<skyridge_renderer::PointLight>,
    /// Whether land that has a place on a planet is drawn as a plane.
    pub flat: bool,
    /// The share of the planet's curve that the air takes back, below 1; in place of 0.13 on Earth and 0 elsewhere.
    pub refraction: Option<f32>,
    /// The most megabytes to keep of a source's data, in place of 1024.
    pub memory: Option<u32>,
    /// Where fetched tiles are kept, in place of the system's cache folder.
    pub cache: Option<PathBuf>,
    /// Whether nothing is fetched.
    pub offline: bool,
    /// Two opposite corners, each a latitude and longitude, or x and y without a planet. The land between them is
    /// cut out as one map.
    pub region: Option<[[f64; 2]; 2]>,
    /// Whether a single file is drawn whole and on its own grid, so that x and y count from its corner. Otherwise
    /// a large one may be read in part, and one in degrees is made true to scale for a view from a latitude.
    pub keeps_grid: bool,
    /// Materials and air as a set. What else the description gives counts before it.
    pub landscape: Option<Landscape>,
    /// Whether, without one, elevation data gets the landscape that suits it.
    pub chooses_landscape: bool,
    /// The moment whose sun and moon are seen from the camera's place. It counts before `sun`.
    pub date: Option<Moment>,
    /// The distance at which land is all but lost. It counts before `haze`.
    pub visibility: Option<f32>,
    /// The altitude up to which mist fills the valleys.
    pub mist: Option<f32>,
    /// Stops above the automatic exposure.
    pub exposure: Option<f32>,
    /// How much relief and texture is made up below the size of the cells, in place of 1.
    pub detail: Option<f32>,
    /// Files of named places, for [`Places::open`](crate::Places::open).
    pub labels: Vec<PathBuf>,
    /// A TrueType or OpenType file to letter them in.
    pub font: Option<PathBuf>,
    /// Files for [`Track::open`](crate::Track::open). Unless the view is posed, it shows them whole.
    pub tracks: Vec<PathBuf>,
    /// Whether they show faintly where the land hides them.
    pub shows_hidden_tracks: bool,
    /// The latitude and longitude of the first one's middle.
    pub(crate) track_middle: Option<(f64, f64)>,
    /// The latitude and longitude at which a path begins.
    pub(crate) path_start: Option<(f64, f64)>,
    pub(crate) hud: Option<HudMap>,
    /// The world file, if there is one.
    pub(crate) file: Option<PathBuf>,
    /// Its settings that can prove wrong only on loading, each with its line.
    pub(crate) lines: Vec<(Setting, usize)>,
}

/// A setting with its value, so that the world file is not blamed for one that was overridden.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Setting {
    File(PathBuf),
    Encoding(Option<Encoding>),
    /// The height range and the exaggeration.
    Heights(Option<RangeInclusive<f32>>, Option<f32>),
    AtLatLon(Option<[f64; 3]>),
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
    /// Whether the altitude of `at` or `at_lat_lon` counts from the ground or the water.
    pub above_ground: bool,
    /// What to look at. It counts before `look`.
    pub toward: Option<Target>,
    /// By default a panorama is level and goes all round, and an orthographic view looks straight down. A span of 0
    /// takes in all the tracks, or else the whole map.
    pub projection: Projection,
}

impl StartingView {
    /// The height of the eye above the ground, in metres, where a place is given without an altitude.
    pub const EYE_HEIGHT: f64 = 2.0;

    /// Whether it places or turns the camera.
    pub fn poses_camera(&self) -> bool {
        self.at.is_some()
            || self.at_lat_lon.is_some()
            || self.look.is_some()
            || self.toward.is_some()
            || matches!(self.projection, Projection::Orthographic(_))
    }
}

/// A place to look at, with its altitude if it is not on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// East and south.
    Position([f64; 2], Option<f64>),
    /// Latitude and longitude.
    LatLon([f64; 2], Option<f64>),
}

/// The address that a description gives in place of a file's name, if it does.
pub(crate) fn address_in(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| Tiles::is_address(text))
}

pub(crate) fn is_pyramid(path: &Path) -> bool {
    address_in(path).is_some() || Tiles::is_pyramid(path)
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
            materials: MaterialSettings::default(),
            sprites: Vec::new(),
            models: Vec::new(),
            lights: Vec::new(),
            flat: false,
            refraction: None,
            memory: None,
            cache: None,
            offline: false,
            region: None,
            keeps_grid: true,
            landscape: None,
            chooses_landscape: true,
            date: None,
            visibility: None,
            mist: None,
            exposure: None,
            detail: None,
            labels: Vec::new(),
            font: None,
            tracks: Vec::new(),
            shows_hidden_tracks: false,
            track_middle: None,
            path_start: None,
            hud: None,
            file: None,
            lines: Vec::new(),
        }
    }

    /// Every file that the world is made of, its world file included.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let terrain = match &self.terrain {
            TerrainSource::File(path) => std::slice::from_ref(path),
            TerrainSource::Mosaic(paths) => paths,
            _ => &[],
        };
        let with_members = |named: &[PathBuf], members: fn(&[PathBuf]) -> Vec<PathBuf>| {
            let named: Vec<_> = named
                .iter()
                .filter(|path| address_in(path).is_none())
                .cloned()
                .collect();
            let mosaics: Vec<_> = named
                .iter()
                .filter(|path| !is_pyramid(path))
                .cloned()
                .collect();
            let members = members(&mosaics)
                .into_iter()
                .filter(|path| !mosaics.contains(path));
            named.into_iter().chain(members).collect::<Vec<_>>()
        };
        let rasters = [
            with_members(terrain, Mosaic::files),
            with_members(self.color_map.as_slice(), ColorMosaic::files),
        ]
        .concat();
        let sprites = (self.sprites.iter().map(|rule| &rule.art))
            .chain(self.models.iter().map(|rule| &rule.art));
        let mut models = std::collections::HashSet::new();
        let models = self
            .models
            .iter()
            .filter(|rule| models.insert(rule.art.name()));
        let landscape = self.landscape.iter();
        let art = self
            .materials
            .textures
            .iter()
            .chain(sprites)
            .chain(landscape.clone().flat_map(Landscape::art));
        let files = self
            .file
            .iter()
            .chain(landscape.flat_map(|landscape| &landscape.file))
            .chain(&rasters)
            .chain(&self.labels)
            .chain(&self.font)
            .chain(&self.tracks)
            .chain(art.filter_map(Art::file));
        let hud = self.hud.iter().flat_map(HudMap::files);
        files
            .cloned()
            .chain(rasters.iter().flat_map(sidecars))
            .chain(hud)
            .chain(models.flat_map(crate::ModelRule::other_files))
            .collect()
    }

    /// Whether anything in it is placed by x and y.
    pub fn names_positions(&self) -> bool {
        let is_placed = |placement: &Placement| {
            matches!(placement, Placement::Standing(_) | Placement::Flying(_))
        };
        self.view.at.is_some() && self.view.at_lat_lon.is_none()
            || matches!(self.view.toward, Some(Target::Position(..)))
            || self.placements().any(is_placed)
            || !self.lights.is_empty()
    }

    /// Those of its sprites and its models.
    pub(crate) fn placements(&self) -> impl Iterator<Item = &Placement> {
        (self.sprites.iter().map(|rule| &rule.placement))
            .chain(self.models.iter().map(|rule| &rule.placement))
    }

    /// Adds the line of the world file that gives the setting at fault, if one does.
    pub(crate) fn located(&self, error: Error, at_fault: Setting) -> Error {
        let given = self.lines.iter().find(|given| given.0 == at_fault);
        match self.file.as_ref().zip(given) {
            Some((path, &(_, line))) => Error::WorldFile {
                path: path.clone(),
                line: Some(line),
                cause: error.to_string(),
                kind: error.kind(),
            },
            None => error,
        }
    }

    pub(crate) fn terrain_name(&self) -> Option<&Path> {
        match &self.terrain {
            TerrainSource::File(name) | TerrainSource::Bytes(name, _) => Some(name),
            _ => None,
        }
    }
}
