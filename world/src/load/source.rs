//! Opening land that is read as it comes into view.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec2;
use skyridge_system as system;
use skyridge_terrain::source::*;
use skyridge_terrain::{Encoding, check_size};
use skyridge_tiles::Tiles;

use super::tiles::Store;
use crate::description::is_pyramid;
use crate::{Cause, Description, Diagnostic, Error, TerrainSource};

/// Above Zermatt, between the Matterhorn and Monte Rosa.
const WORTH_SEEING: (f64, f64) = (45.995, 7.73);
const DEFAULT_MEGABYTES: u32 = 1024;
/// In metres. A wider map is too distorted for a view from a latitude and longitude, and too wide to be curved.
pub(crate) const WIDEST_MAP: f32 = 600e3;
/// The files of a `.vrt` file that is narrower are joined into one map.
const WIDEST_JOINED: f32 = 30e3;
/// World positions count from the middle of a source that is narrower, and else from the start.
const WIDEST_CENTRED: f32 = 3000e3;

/// A mosaic, a tile pyramid or endless land, opened.
#[derive(Clone)]
#[non_exhaustive]
pub struct Source {
    /// Its heights, in metres.
    pub heights: Arc<dyn HeightSource>,
    /// Colours to drape over it.
    pub colors: Option<Arc<dyn ColorSource>>,
    /// What kind it is, for people.
    pub format: &'static str,
    /// Where it has data; `None` for everywhere.
    pub coverage: Option<Coverage>,
    /// Whose data it is. It is to be shown with pictures of it.
    pub attribution: Option<String>,
    /// What the user should be told, in order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Source {
    /// A program's own.
    pub fn new(heights: Arc<dyn HeightSource>) -> Self {
        Self {
            heights,
            colors: None,
            format: "source",
            coverage: None,
            attribution: None,
            diagnostics: Vec::new(),
        }
    }

    /// The plane of world positions.
    pub(crate) fn plane(&self, description: &Description) -> MapPlane {
        let grid = self.coverage.as_ref().map(|coverage| &coverage.grid);
        let Some(planet) = self.heights.planet() else {
            let middle =
                grid.map(|grid| Area::of_grid(grid, 1).position(grid.cells().as_dvec2() / 2.0));
            return MapPlane::FLAT.moved_to(middle.unwrap_or_default());
        };
        let middle = grid
            .filter(|grid| width_of(grid) < WIDEST_CENTRED)
            .and_then(|grid| grid.lat_lon_at(DVec2::splat(0.5)));
        let (latitude, longitude) = middle
            .or(description.focus())
            .unwrap_or_else(|| self.somewhere());
        MapPlane::touching(planet, latitude, longitude)
    }

    /// The position nearest to a plane's origin that has data all round it, or else any.
    pub(crate) fn middle_of_data(&self, plane: MapPlane) -> DVec2 {
        const STEPS: i32 = 24;
        let Some(Coverage {
            bounds: Some(bounds),
            gaps,
            grid,
            ..
        }) = self
            .coverage
            .as_ref()
            .filter(|coverage| !coverage.gaps.is_empty())
        else {
            return DVec2::ZERO;
        };
        let holds = |[south, north, west, east]: &[f64; 4], (latitude, longitude): (f64, f64)| {
            (*south..*north).contains(&latitude)
                && (longitude - west).rem_euclid(360.0) < east - west
        };
        let has_data = |position: DVec2| {
            plane.lat_lon_at(position).is_some_and(|place| {
                holds(bounds, place) && !gaps.iter().any(|gap| holds(gap, place))
            })
        };
        let step = f64::from(width_of(grid)) / f64::from(2 * STEPS);
        let places = (-STEPS..=STEPS)
            .flat_map(|y| (-STEPS..=STEPS).map(move |x| glam::ivec2(x, y).as_dvec2() * step));
        let bare_sides = |place: DVec2| {
            [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
                .iter()
                .filter(|&&side| !has_data(place + side * step.min(12e3) * 2.5))
                .count()
        };
        places
            .filter(|&place| has_data(place))
            .min_by_key(|&place| (bare_sides(place), place.length() as u64))
            .unwrap_or_default()
    }

    fn somewhere(&self) -> (f64, f64) {
        let grid = self.coverage.as_ref().map(|coverage| &coverage.grid);
        let lacks_it = |grid: &&skyridge_terrain::Georeference| {
            !grid
                .locate(WORTH_SEEING.0, WORTH_SEEING.1)
                .is_some_and(|share| (share - 0.5).abs().max_element() < 0.5)
        };
        grid.filter(lacks_it)
            .and_then(|grid| grid.lat_lon_at(DVec2::splat(0.5)))
            .unwrap_or(WORTH_SEEING)
    }

    fn credit(&mut self, attribution: Option<&str>) {
        let all = self.attribution.as_deref().into_iter().chain(attribution);
        self.attribution = all
            .map(String::from)
            .reduce(|first, second| format!("{first}; {second}"));
    }
}

/// The note that tells whose data a world has.
pub(crate) fn credit(attribution: &str) -> Diagnostic {
    Diagnostic::note(format!("data from {attribution}"), None)
}

fn reported(found: &[skyridge_terrain::Diagnostic]) -> Vec<Diagnostic> {
    let own = |found: &skyridge_terrain::Diagnostic| {
        let mut diagnostic = Diagnostic::note(&found.message, found.cause.map(Cause::Import));
        diagnostic.is_warning = found.is_warning;
        diagnostic
    };
    found.iter().map(own).collect()
}

pub(super) struct Colors {
    pub source: Arc<dyn ColorSource>,
    pub attribution: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Source")
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}

pub(crate) fn width_of(grid: &skyridge_terrain::Georeference) -> f32 {
    (grid.ground_cell_size() * grid.cells().as_vec2()).max_element()
}

/// A region whose first longitude is over half a turn above its second crosses the 180th meridian.
pub(super) fn unwrapped([first, second]: [[f64; 2]; 2]) -> [[f64; 2]; 2] {
    [
        first,
        [
            second[0],
            second[1]
                + if first[1] - second[1] > 180.0 {
                    360.0
                } else {
                    0.0
                },
        ],
    ]
}

/// Whether colours are to be read as a source's, and not as one picture.
pub(super) fn is_color_source(path: &Path) -> bool {
    is_pyramid(path)
        || system::is_dir(path)
        || path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("vrt"))
}

impl Description {
    /// The bytes for each of a scene, its heights' source and its colours' source.
    pub(crate) fn memory_share(&self) -> u64 {
        (u64::from(self.memory.unwrap_or(DEFAULT_MEGABYTES)) << 20)
            / if self.color_map.is_some() { 3 } else { 2 }
    }

    /// The latitude and longitude that the camera starts from, if they are given.
    pub(crate) fn start(&self) -> Option<(f64, f64)> {
        self.path_start
            .or(self
                .view
                .at_lat_lon
                .map(|[latitude, longitude, _]| (latitude, longitude)))
            .or(self.track_middle.filter(|_| self.view.at.is_none()))
    }

    /// The same, or else the region's middle.
    fn focus(&self) -> Option<(f64, f64)> {
        let middle = |[first, second]: [[f64; 2]; 2]| {
            (first[0].midpoint(second[0]), first[1].midpoint(second[1]))
        };
        self.region.map(unwrapped).map(middle).or(self.start())
    }

    pub(crate) fn reshapes_a_map(&self) -> bool {
        self.cell_size.is_some() || self.height_range.is_some() || self.edges.is_some()
    }

    /// Whether the terrain is a source, and not one map in a file.
    pub(super) fn names_a_source(&self) -> bool {
        let path = match &self.terrain {
            TerrainSource::File(path) => path,
            TerrainSource::Mosaic(_) | TerrainSource::Earth | TerrainSource::Endless { .. } => {
                return true;
            }
            _ => return false,
        };
        let is_too_large = |grid: skyridge_terrain::Georeference| {
            let (cells, width) = (grid.cells(), width_of(&grid));
            let is_joined = path
                .extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("vrt"));
            // A scene takes about 16 bytes for each cell.
            let is_large = cells.element_product().saturating_mul(16) > 2 * self.memory_share()
                && (self.memory.is_some() || !self.keeps_grid && Mosaic::is_tiled(path));
            let is_wide = is_joined && width > WIDEST_JOINED
                || !self.keeps_grid && self.start().is_some() && width > WIDEST_MAP;
            check_size(cells.x, cells.y).is_err()
                || !self.reshapes_a_map() && (is_large || is_wide && grid.planet().is_some())
        };
        is_pyramid(path)
            || system::is_dir(path)
            || self.region.is_some()
            || Mosaic::grid_of(path).is_some_and(is_too_large)
    }

    /// Whether a [`Stage`](crate::Stage) reads this land as it comes into view, and not all at once.
    pub fn is_streamed(&self) -> bool {
        self.region.is_none() && self.names_a_source()
    }

    /// Opens the terrain and its colours, if it is a source. Only headers are read, and one tile of a pyramid.
    pub fn open_source(&self) -> Result<Option<Source>, Error> {
        if !self.names_a_source() {
            return Ok(None);
        }
        super::settings::check(self)?;
        let mut source = match &self.terrain {
            TerrainSource::Endless { seed } => Source {
                format: "endless",
                ..Source::new(Arc::new(Endless::new(*seed)))
            },
            TerrainSource::Earth => {
                let address = system::var("SKYRIDGE_EARTH_URL")
                    .unwrap_or(skyridge_tiles::EARTH_ADDRESS.into());
                if !Tiles::is_address(&address) {
                    return Err(Error::Setting(
                        "SKYRIDGE_EARTH_URL must begin with http:// or https://".into(),
                    ));
                }
                let mut earth = self.pyramid(
                    Path::new(&address),
                    self.import.encoding.or(Some(Encoding::Terrarium)),
                )?;
                earth.credit(Some(skyridge_tiles::EARTH_ATTRIBUTION));
                earth
            }
            TerrainSource::File(path) if is_pyramid(path) => {
                self.pyramid(path, self.import.encoding)?
            }
            TerrainSource::File(path) => self.mosaic(std::slice::from_ref(path))?,
            TerrainSource::Mosaic(paths) if paths.iter().any(|path| is_pyramid(path)) => {
                return Err(Error::Setting("a tile pyramid is a whole world, and cannot be part of a mosaic; name it alone".into()));
            }
            TerrainSource::Mosaic(paths) => self.mosaic(paths)?,
            _ => return Ok(None),
        };
        if let Some(path) = &self.color_map {
            let near = source.plane(self).lat_lon_at(DVec2::ZERO);
            let mut colors = self.open_colors(
                path,
                self.focus().or(near),
                source
                    .coverage
                    .as_ref()
                    .and_then(|coverage| coverage.bounds),
            )?;
            source.colors = Some(colors.source);
            source.credit(colors.attribution.as_deref());
            source.diagnostics.append(&mut colors.diagnostics);
        }
        Ok(Some(source))
    }

    fn pyramid(&self, path: &Path, encoding: Option<Encoding>) -> Result<Source, Error> {
        let store = Store::open(path, self)?;
        let (format, attribution, is_listed) = (
            store.0.format(),
            store.0.attribution().map(String::from),
            !store.0.zooms().is_empty(),
        );
        let named = store.0.encoding().and_then(|name| match name {
            "terrarium" => Some(Encoding::Terrarium),
            "mapbox" | "terrain-rgb" | "terrainrgb" => Some(Encoding::TerrainRgb),
            _ => None,
        });
        let pyramid = Pyramid::new(
            Box::new(store),
            encoding.or(named),
            self.focus().unwrap_or(WORTH_SEEING),
            self.memory_share(),
        )?;
        // A server's grid is wanted only to cut a region from.
        let coverage = (is_listed || self.region.is_some()).then(|| pyramid.coverage());
        Ok(Source {
            format,
            coverage,
            attribution,
            ..Source::new(Arc::new(pyramid))
        })
    }

    fn mosaic(&self, paths: &[PathBuf]) -> Result<Source, Error> {
        let mosaic = Arc::new(Mosaic::open(paths, &self.import, self.memory_share())?);
        let (coverage, diagnostics) = (Some(mosaic.coverage()), reported(mosaic.diagnostics()));
        Ok(Source {
            format: "mosaic",
            coverage,
            diagnostics,
            ..Source::new(mosaic)
        })
    }

    /// `near` is a latitude and longitude on the terrain, and `bounds` are the terrain's, if it has any.
    pub(super) fn open_colors(
        &self,
        path: &Path,
        near: Option<(f64, f64)>,
        bounds: Option<[f64; 4]>,
    ) -> Result<Colors, Error> {
        if !is_pyramid(path) {
            let mosaic = ColorMosaic::open(&[path.into()], self.memory_share())?;
            let is_apart = |([south, north, west, east], other): ([f64; 4], [f64; 4])| {
                let turn = ((west + east - other[2] - other[3]) / 720.0).round() * 360.0;
                south > other[1]
                    || north < other[0]
                    || west > other[3] + turn
                    || east < other[2] + turn
            };
            if bounds.zip(mosaic.coverage().bounds).is_some_and(is_apart) {
                let cause = "by its coordinates it lies wholly beside the terrain; choose a picture of the same area";
                return Err(Error::ColorMap {
                    path: path.into(),
                    cause: cause.into(),
                });
            }
            return Ok(Colors {
                diagnostics: reported(mosaic.diagnostics()),
                source: Arc::new(mosaic),
                attribution: None,
            });
        }
        let Some(near) = near else {
            return Err(Error::Setting(
                "tiles of colours need terrain with latitudes and longitudes".into(),
            ));
        };
        let store = Store::open(path, self)?;
        let attribution = store.0.attribution().map(String::from);
        let source = Arc::new(ColorPyramid::new(
            Box::new(store),
            near,
            self.memory_share(),
        )?);
        Ok(Colors {
            source,
            attribution,
            diagnostics: Vec::new(),
        })
    }
}
