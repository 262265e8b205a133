//! A world that is ready to be drawn.

mod adjusted;
mod build;
mod climate;
mod coast;
mod drawing;
mod dressing;
mod framing;
mod models;
mod overlays;
mod saves;
mod sightings;
mod sprites;
mod start;
mod streamed;
mod view;

use std::{fmt, path::Path, sync::OnceLock};

use glam::DVec2;
use skyridge_renderer::{Camera, Scene};
use skyridge_terrain::{Georeference, Heightmap, source::MapPlane};
use skyridge_textures::{TileMap, Tileset};

use crate::instruments::{FlightData, Instruments, Page};
use crate::overlay::Overlays;
use crate::{Description, Diagnostic, Error, Remark, StartingView, TerrainSource, Tour};
pub use sightings::Sighting;
use streamed::Streamed;

/// All that changes from one frame to the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shot<'a> {
    /// The eye.
    pub camera: Camera,
    /// Seconds, for clouds, ripples and sprites.
    pub time: f64,
    /// The instruments, if any.
    pub page: Option<Page<'a>>,
    /// For their gauge, in world units a second.
    pub speed: f32,
    /// The share of the first track that a marker has gone. The instruments then show that journey.
    pub progress: Option<f64>,
    /// Whether the places in sight are lettered.
    pub shows_labels: bool,
    /// Whether the sky is left transparent, in a frame that has depth.
    pub clears_sky: bool,
}

impl Shot<'_> {
    /// From a camera at rest, without instruments.
    pub fn new(camera: Camera, time: f64) -> Self {
        Self {
            camera,
            time,
            page: None,
            speed: 0.0,
            progress: None,
            shows_labels: true,
            clears_sky: false,
        }
    }
}

/// A world that is ready to be drawn: its scene, a view to start from, a tour and instruments.
pub struct Stage {
    /// What a [`Renderer`](skyridge_renderer::Renderer) draws. It may be edited between frames.
    pub scene: Scene,
    /// Whether its instruments and picking wait for land that comes from a source, as [`Renderer::waits`](skyridge_renderer::Renderer::waits) has it for pictures.
    pub waits: bool,
    land: Land,
    camera: Camera,
    /// The same before it is fitted to a picture.
    unframed: Camera,
    overlays: Overlays,
    /// Over a source it is planned when it is first wanted.
    tour: OnceLock<Tour>,
    view: StartingView,
    /// Where x and y are not a file's own: their plane, and the place of their origin on it.
    plane: Option<(MapPlane, DVec2)>,
    attribution: Option<String>,
    hud_map: Option<(TileMap<'static>, Tileset<'static>)>,
    georeference: Option<Georeference>,
    diagnostics: Vec<Diagnostic>,
    remarks: Vec<Remark>,
}

enum Land {
    Whole(std::sync::RwLock<Instruments>),
    Streamed(Box<Streamed>),
}

impl fmt::Debug for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Stage")
            .field("scene", &self.scene)
            .field("camera", &self.camera)
            .field("remarks", &self.remarks)
            .finish_non_exhaustive()
    }
}

impl Stage {
    /// The built-in world: mountains, lakes, forests, balloons and birds.
    pub fn built_in() -> Self {
        Self::new(&Description::default()).expect("the built-in world needs no files")
    }

    /// Opens a heightmap, an elevation file, a folder of them, a tile pyramid or a `.toml` world file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(&Description::open(path)?)
    }

    /// Bare land from heights in memory, with the built-in materials.
    pub fn from_heightmap(heightmap: Heightmap) -> Result<Self, Error> {
        Self::new(&Description::new(TerrainSource::Heightmap(heightmap)))
    }

    /// The same from the content of a heightmap's or an elevation file. `.hgt` and `.r16` are known by their `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Error> {
        let source = TerrainSource::Bytes(name.as_ref().into(), bytes.into());
        Self::new(&Description::new(source))
    }

    /// The view to start from: the world's own, or else one that shows the land well.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// What the description gave of that view.
    pub fn starting_view(&self) -> StartingView {
        self.view
    }

    /// The tour of this world. Over a source the first call reads the land round the start.
    pub fn tour(&self) -> &Tour {
        self.tour_with(true)
            .expect("one that waits always gets a tour")
    }

    /// The same without waiting: `None` while that land is being loaded.
    pub fn tour_if_loaded(&self) -> Option<&Tour> {
        self.tour_with(false)
    }

    fn tour_with(&self, waits: bool) -> Option<&Tour> {
        if let (None, Land::Streamed(land)) = (self.tour.get(), &self.land) {
            _ = self.tour.set(land.tour(&self.scene, waits)?);
        }
        self.tour.get()
    }

    /// Whose data the land is, if its source says. It is to be shown with pictures of it.
    pub fn attribution(&self) -> Option<&str> {
        self.attribution.as_deref()
    }

    /// What the user should be told about the world's files, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The same without their causes.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// What the instruments show for a shot.
    pub fn flight_data(&self, shot: &Shot) -> FlightData {
        let camera = shot.camera;
        let (surface, place) = (
            self.surface_under(camera.exact_position()),
            camera.exact_position().truncate(),
        );
        FlightData {
            position: camera.position,
            heading: camera.heading,
            pitch: camera.pitch,
            roll: camera.roll,
            height_above_ground: surface.map(|surface| camera.position.z - surface),
            speed: shot.speed,
            frame_time: None,
            time: shot.time,
            lat_lon: self.lat_lon_at(place),
            north: self.north_at(place),
            is_in_metres: self.georeference.is_some() || self.plane.is_some(),
            progress: shot.progress,
            panorama: (camera.projection == skyridge_renderer::Projection::Panorama)
                .then_some(camera.fov),
        }
    }

    /// The same for a camera at rest.
    #[deprecated = "use `flight_data`"]
    pub fn readings(&self, camera: &Camera, time: f64) -> FlightData {
        self.flight_data(&Shot::new(*camera, time))
    }
}
