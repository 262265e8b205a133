//! A stage over a source: what stands in for the whole map that it does not have.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, Vec2};
use skyridge_renderer::{Camera, Overview, Scene};
use skyridge_terrain::source::Area;

use super::{adjusted::Adjusted, climate};
use crate::instruments::{FlightData, Instruments, Page};
use crate::load::{Source, width_of};
use crate::tour::{FOV, facing_the_land, viewpoint};
use crate::{Description, Error, Landscape, Tour, built_in};

/// A tour is planned on this many cells each way, of at most so many metres. A first look round takes a
/// quarter as many, four times as wide.
const TOUR_CELLS: u32 = 384;
const TOUR_CELL_SIZE: f64 = 80.0;
/// The same for the minimap, whose cells also grow by one for so many metres of altitude.
const CHART_CELLS: u32 = 256;
const CHART_CELL_SIZE: f64 = 140.0;
const ALTITUDE_PER_CELL: f64 = 40.0;
/// The minimap is drawn anew when the camera has gone this many of its cells.
const CHART_MOVES_BY: f64 = 16.0;
/// In metres: how far the eye sees at least, on a planet and on endless land.
const LEAST_FAR: [f64; 2] = [300e3, 110e3];

pub(super) struct Streamed {
    pub source: Source,
    /// The middle of the tour.
    pub centre: DVec2,
    /// The width of the tour's cells.
    cell_size: f64,
    /// The last one that was whole.
    chart: Mutex<Option<Arc<Chart>>>,
}

struct Chart {
    /// Its middle and the width of its cells.
    wanted: (DVec2, f64),
    land: Overview,
    instruments: Instruments,
}

impl Streamed {
    /// The start, or else the middle of the data.
    pub fn centre(source: &Source, description: &Description) -> DVec2 {
        let plane = source.plane(description);
        let start = description
            .start()
            .and_then(|(latitude, longitude)| plane.position_at(latitude, longitude));
        start
            .or(description.view.at.map(|at| at.truncate().as_dvec2()))
            .unwrap_or_else(|| source.middle_of_data(plane))
    }

    pub fn new(
        source: Source,
        description: &Description,
        textures: &[skyridge_textures::Texture],
        landscape: Option<&Landscape>,
    ) -> Result<(Self, Scene), Error> {
        if description.reshapes_a_map() {
            let message = format!(
                "a cell size, a height range and edges are for one map; leave them out, or {}",
                crate::error::REGION_MISSING
            );
            return Err(Error::Setting(message));
        }
        let (plane, factor) = (
            source.plane(description),
            description.exaggeration.unwrap_or(1.0),
        );
        let centre = Self::centre(&source, description);
        let width = source
            .coverage
            .as_ref()
            .map_or(f64::MAX, |coverage| width_of(&coverage.grid).into());
        let cell_size = (width / f64::from(2 * TOUR_CELLS)).min(TOUR_CELL_SIZE);
        // Where no sea lies round the data, a plain does, as low as the land round the start and the middle.
        let mut floor = f32::NAN;
        if source.coverage.is_some() && !plane.planet().is_some_and(|planet| planet.is_earth()) {
            for place in [centre, source.middle_of_data(plane)] {
                let round = Area::new(
                    plane,
                    16.0 * cell_size,
                    (place / (16.0 * cell_size)).as_i64vec2() - 48,
                    [96; 2].into(),
                );
                floor = round
                    .read(&*source.heights)?
                    .into_iter()
                    .fold(floor, f32::min);
            }
        }
        let heights = Arc::new(Adjusted {
            heights: source.heights.clone(),
            exaggeration: factor,
            floor,
        });
        let mut scene = Scene::from_source(heights, plane, description.memory_share());
        scene.set_color_source(source.colors.clone());
        match (description.water, plane.planet()) {
            (None, Some(planet)) if description.find_sea && planet.is_earth() => scene.set_sea(),
            (None, None) if description.find_sea && source.coverage.is_none() => {
                scene.set_water(Some(0.0))
            }
            (level, _) => scene.set_water(level),
        }

        let latitude = plane.lat_lon_at(centre).map(|place| place.0);
        scene.set_planet_radius(
            plane
                .planet()
                .and_then(|planet| climate::apparent_radius(planet, latitude?, description)),
        );
        let mut materials = built_in::materials_of(textures, scene.heightmap());
        climate::fit_to_source(
            &mut materials,
            latitude,
            scene.heightmap().cell_size().x,
            factor,
        );
        landscape
            .iter()
            .for_each(|landscape| landscape.adjust(&mut materials, 3000.0 * factor, None));
        scene.set_materials(Some(climate::with_given_lines(materials, description)));

        Ok((
            Self {
                source,
                centre,
                cell_size,
                chart: None.into(),
            },
            scene,
        ))
    }

    /// The land that the tour goes over, and the world position of its corner.
    fn overview(&self, scene: &Scene, waits: bool) -> Result<(Overview, Vec2), Error> {
        let land = scene.overview(self.centre, self.cell_size, TOUR_CELLS, waits)?;
        let corner = self.centre - land.locate(self.centre);
        Ok((land, corner.as_vec2()))
    }

    /// Where the source fails, it goes over level land: the failure is told by the first frame.
    pub fn tour(&self, scene: &Scene, waits: bool) -> Option<Tour> {
        let (land, corner) = self
            .overview(scene, waits)
            .or_else(|_| self.overview(scene, false))
            .ok()?;
        (waits || land.is_complete)
            .then(|| Tour::over(&land.heightmap, scene.water(), 0.0).moved(corner))
    }

    /// A view that shows the land round the middle well.
    pub fn viewpoint(&self, scene: &Scene) -> Result<Camera, Error> {
        let (land, corner) = self.overview(scene, true)?;
        let mut camera = viewpoint(&land.heightmap, scene, None);
        camera.position += corner.extend(0.0);
        Ok(camera)
    }

    /// The same camera, turned to the highest land near it.
    pub fn facing_the_land(&self, scene: &Scene, camera: Camera) -> Result<Camera, Error> {
        let land = scene.overview(
            camera.exact_position().truncate(),
            4.0 * self.cell_size,
            TOUR_CELLS / 4,
            true,
        )?;
        let eye = land
            .locate(camera.exact_position().truncate())
            .extend(camera.position.z.into());
        let turned = facing_the_land(&land.heightmap, scene.water(), Camera::new(eye.as_vec3()));
        // From high up, the horizon stays in the picture.
        let dip = scene.planet_radius().map_or(0.0, |radius| {
            (radius / (radius + eye.z.max(0.0))).acos().to_degrees()
        });
        Ok(camera
            .with_look(turned.heading, turned.pitch.max(-16.0 - dip as f32), 0.0)
            .with_fov(FOV))
    }

    /// Far enough that the horizon has not begun to fade.
    pub fn far(&self, scene: &Scene, altitude: f32) -> f32 {
        let (altitude, least) = (
            f64::from(altitude.max(0.0)),
            LEAST_FAR[usize::from(self.source.heights.planet().is_none())],
        );
        let horizon = scene
            .planet_radius()
            .map_or(least / 1.5 + 8.0 * altitude, |radius| {
                (2.0 * radius * altitude).sqrt()
            });
        (1.5 * horizon).max(least).min(1e9) as f32
    }

    /// Draws a page of the instruments, with a chart of the land round the camera.
    pub fn draw_instruments(
        &self,
        scene: &Scene,
        waits: bool,
        frame: (&mut [[u8; 4]], u32),
        mut page: Page,
        data: &FlightData,
    ) {
        let mut middle = data.position.truncate().as_dvec2();
        let mut cell_size = (self.cell_size / TOUR_CELL_SIZE * CHART_CELL_SIZE)
            .max(f64::from(data.position.z) / ALTITUDE_PER_CELL);
        if let Page::Map { offset } = &page {
            (middle, cell_size) = (middle + offset.as_dvec2(), 2.0 * cell_size);
        }
        let cell_size = cell_size.log2().round().exp2();
        let wanted = (
            (middle / (CHART_MOVES_BY * cell_size)).round() * CHART_MOVES_BY * cell_size,
            cell_size,
        );
        let kept = || self.chart.lock().unwrap_or_else(PoisonError::into_inner);
        let found = kept().clone().filter(|chart| chart.wanted == wanted);
        let chart = found.or_else(|| {
            let land = scene
                .overview(wanted.0, cell_size, CHART_CELLS, waits)
                .ok()?;
            let chart = Arc::new(Chart {
                wanted,
                instruments: Instruments::following(&land.heightmap, scene.water()),
                land,
            });
            *kept() = chart.land.is_complete.then(|| chart.clone());
            Some(chart)
        });
        if let Some(Chart {
            land, instruments, ..
        }) = chart.as_deref()
        {
            // The chart lies on a plane that touches the planet nearby, so its top is close to north.
            let mut data = *data;
            (data.heading, data.north) = (data.heading - data.north, 0.0);
            let position = data.position.truncate();
            data.position = land
                .locate(position.as_dvec2())
                .as_vec2()
                .extend(data.position.z);
            if let Page::Map { offset } = &mut page {
                *offset = land.locate(middle).as_vec2() - land.heightmap.extent() / 2.0;
            }
            instruments.draw_from(position - data.position.truncate(), frame, page, &data);
        }
    }
}
