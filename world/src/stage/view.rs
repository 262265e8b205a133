//! Where a stage's camera starts, and how places on it are named.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};
use skyridge_renderer::{Camera, Projection};

use super::{Land, Stage};
use crate::tour::{FOV, facing_the_land, far_for, viewpoint};
use crate::{Error, StartingView, Target, load};

impl Stage {
    pub(super) fn starting_camera(&self) -> Result<Camera, Error> {
        let view = self.view;
        let given = match (view.at_lat_lon, view.at) {
            (Some([latitude, longitude, altitude]), _) => {
                self.check_near(latitude, longitude)?;
                Some(self.locate(latitude, longitude)?.extend(altitude))
            }
            (None, at) => at.map(|at| at.as_dvec3()),
        };
        let is_map = matches!(view.projection, Projection::Orthographic(_));
        let mut camera = match (&self.land, given) {
            _ if is_map && view.toward.is_none() || self.has_track() && !view.poses_camera() => {
                Camera::new(Vec3::ZERO).with_fov(FOV)
            }
            (Land::Whole(_), _) => {
                viewpoint(self.scene.heightmap(), &self.scene, Some(self.tour()))
            }
            (Land::Streamed(land), None) => land.viewpoint(&self.scene)?,
            (Land::Streamed(_), Some(_)) => Camera::new(Vec3::ZERO).with_fov(FOV),
        };
        let own_position = camera.position;
        if let Some(mut position) = given {
            if view.above_ground {
                position.z += self.ground_for(position.truncate(), "the camera's altitude")?;
            } else {
                position = self
                    .scene
                    .above_crags(position, StartingView::EYE_HEIGHT as f32);
            }
            camera = self.placed(camera, position);
        }
        let north = view
            .at_lat_lon
            .map_or(0.0, |_| self.north_at(camera.exact_position().truncate()));
        let is_panorama = view.projection == Projection::Panorama;
        let camera = match (view.toward, view.look, &self.land) {
            (Some(target), ..) => {
                let (place, altitude) = match target {
                    Target::Position(place, altitude) => (place.into(), altitude),
                    Target::LatLon([latitude, longitude], altitude) => {
                        (self.locate(latitude, longitude)?, altitude)
                    }
                };
                let altitude = altitude
                    .map_or_else(|| self.ground_for(place, "the place to look toward"), Ok)?;
                let way = self.scene.sight_line(&camera, place.extend(altitude));
                let turned = Camera::new(Vec3::ZERO)
                    .with_look(camera.heading, camera.pitch, 0.0)
                    .looking_at(way.as_vec3());
                camera.with_look(turned.heading, turned.pitch, 0.0)
            }
            (None, Some([heading, pitch, roll]), _) => {
                camera.with_look(heading + north, pitch, roll)
            }
            _ if is_map => camera.with_look(0.0, -90.0, 0.0),
            _ if is_panorama && view.fov.is_none_or(|fov| fov >= 360.0) => {
                camera.with_look(self.open_side(&camera).unwrap_or(north), 0.0, 0.0)
            }
            (None, None, Land::Streamed(land)) if given.is_some() => {
                land.facing_the_land(&self.scene, camera)?
            }
            _ if camera.position == own_position => camera,
            _ => facing_the_land(self.scene.heightmap(), self.scene.water(), camera),
        };
        Ok(match is_panorama {
            true => camera
                .with_look(
                    camera.heading,
                    if view.look.is_some() || view.toward.is_some() {
                        camera.pitch
                    } else {
                        0.0
                    },
                    0.0,
                )
                .with_fov(360.0),
            false => camera,
        })
    }

    /// The heading downhill, for an eye that stands on a slope. A panorama's seam is then on the slope.
    fn open_side(&self, camera: &Camera) -> Option<f32> {
        const REACH: f64 = 100.0;
        let eye = camera.exact_position();
        let rise = |way: DVec2| {
            Some(
                way * (f64::from(self.surface_under(eye + (way * REACH).extend(0.0))?) - eye.z)
                    .max(0.0),
            )
        };
        let uphill: DVec2 = (0..8)
            .filter_map(|eighth| rise(DVec2::from_angle(f64::from(45 * eighth).to_radians())))
            .sum();
        (uphill.length() > 0.1 * REACH).then(|| {
            (-uphill.x)
                .atan2(uphill.y)
                .to_degrees()
                .round()
                .rem_euclid(360.0) as f32
        })
    }

    /// Only a source needs more than single precision.
    pub(crate) fn placed(&self, mut camera: Camera, position: DVec3) -> Camera {
        camera.position = position.as_vec3();
        if self.scene.plane().is_some() {
            camera.with_exact_position(position)
        } else {
            camera
        }
    }

    /// The altitude of the ground or the water, which `what` is to count from.
    pub(crate) fn ground_for(&self, position: DVec2, what: &str) -> Result<f64, Error> {
        match self.scene.altitude_at(position)? {
            Some(ground) => Ok(self.flooded(ground).into()),
            None => Err(Error::Setting(format!(
                "there is no ground beside the map for {what} to count from; give an altitude of its own"
            ))),
        }
    }

    /// The altitude of the ground, or of the water over it. A source's sea is in its heights already.
    pub(crate) fn flooded(&self, ground: f32) -> f32 {
        self.scene
            .water()
            .filter(|_| !self.scene.has_sea())
            .map_or(ground, |water| ground.max(water))
    }

    fn check_near(&self, latitude: f64, longitude: f64) -> Result<(), Error> {
        let Land::Streamed(land) = &self.land else {
            return Ok(());
        };
        let grid = land
            .source
            .coverage
            .as_ref()
            .map(|coverage| &coverage.grid)
            .filter(|grid| grid.planet().is_some());
        // The land may be seen from far out at sea.
        let is_in_sight = self
            .locate(latitude, longitude)
            .is_ok_and(|at| at.length() < 1000e3);
        match grid.filter(|_| !is_in_sight) {
            Some(grid)
                if land.source.format == "tile folder"
                    && load::position_at(Some(grid), Vec2::ONE, -latitude, longitude).is_ok() =>
            {
                Err(Error::Setting(format!(
                    "the tiles lie round latitude {}, not {latitude}; if their rows count from the south, put {{\"scheme\": \"tms\"}} in a tiles.json beside them",
                    -latitude
                )))
            }
            Some(grid) => load::position_at(Some(grid), Vec2::ONE, latitude, longitude).map(drop),
            None => Ok(()),
        }
    }

    /// The same camera with this world's projection and field of view, and a far distance that suits its position.
    pub fn fitted(&self, camera: Camera) -> Camera {
        let far = match &self.land {
            Land::Whole(_) => far_for(self.scene.heightmap(), camera.position.truncate()),
            Land::Streamed(land) => land.far(&self.scene, camera.position.z),
        };
        // An orthographic span and its far distance may have been worked out.
        let (projection, far) = match self.camera.projection {
            Projection::Orthographic(_) => (self.camera.projection, self.camera.far),
            _ => (self.view.projection, far),
        };
        camera
            .with_projection(projection)
            .with_fov(self.view.fov.unwrap_or(self.camera.fov))
            .with_far(self.view.far.unwrap_or(far.min(f32::MAX)))
    }

    /// The ground under a point of a picture of this size, or `None` for sky. Pixel centres are at halves.
    ///
    /// It is the smooth surface, behind any sprite and any water but a source's sea.
    /// [`Scene::project`](skyridge_renderer::Scene::project) goes the other way, and on flat land so does [`Camera::project`].
    ///
    /// ```
    /// use {glam::{uvec2, vec2}, skyridge_world::Stage};
    /// let stage = Stage::built_in();
    /// let (camera, size, pixel) = (stage.camera(), uvec2(640, 360), vec2(100.5, 300.5));
    /// let ground = stage.pick(&camera, pixel, size).unwrap();
    /// assert!(camera.project(ground, size).unwrap().distance(pixel) < 0.01);
    /// ```
    pub fn pick(&self, camera: &Camera, point: Vec2, size: UVec2) -> Option<Vec3> {
        Some(
            self.scene
                .pick(camera, point, size, self.waits)
                .ok()??
                .as_vec3(),
        )
    }

    /// The world's x and y at a latitude and longitude, as [`World::position_at`](crate::World::position_at) gives them.
    pub fn position_at(&self, latitude: f64, longitude: f64) -> Result<Vec2, Error> {
        Ok(self.locate(latitude, longitude)?.as_vec2())
    }

    pub(crate) fn locate(&self, latitude: f64, longitude: f64) -> Result<DVec2, Error> {
        let on_grid = || {
            load::position_at(
                self.georeference.as_ref(),
                self.scene.heightmap().extent(),
                latitude,
                longitude,
            )
        };
        let Some((plane, origin)) = self.plane.filter(|(plane, _)| plane.planet().is_some()) else {
            return Ok(on_grid()?.as_dvec2());
        };
        if self.georeference.is_some() {
            on_grid()?;
        }
        let position = plane.position_at(latitude, longitude).ok_or_else(|| {
            Error::Setting(format!("latitude {latitude}, longitude {longitude} is no place on this terrain; give the latitude first"))
        });
        Ok(position? - origin)
    }

    /// The latitude and longitude at a world position, on terrain that has a place on its planet.
    pub fn lat_lon_at(&self, position: DVec2) -> Option<(f64, f64)> {
        let (latitude, longitude) = match self.plane {
            Some((plane, origin)) => plane.lat_lon_at(origin + position)?,
            None => self
                .georeference
                .as_ref()?
                .lat_lon_at(position / self.scene.heightmap().extent().as_dvec2())?,
        };
        Some((latitude, (longitude + 180.0).rem_euclid(360.0) - 180.0))
    }

    /// A camera's heading when it looks to true north from a world position.
    pub fn north_at(&self, position: DVec2) -> f32 {
        let on_map = || {
            self.georeference
                .as_ref()?
                .north_at(position / self.scene.heightmap().extent().as_dvec2())
        };
        self.plane
            .map(|(plane, origin)| plane.north_at(origin + position))
            .or_else(on_map)
            .unwrap_or(0.0)
    }

    /// A camera's latitude, longitude and heading from true north, if a view is to be kept by those: where x and y
    /// depend on how the world was opened.
    pub fn geographic_pose(&self, camera: &Camera) -> Option<(f64, f64, f32)> {
        let position = camera.exact_position().truncate();
        let (latitude, longitude) = self.plane.and_then(|_| self.lat_lon_at(position))?;
        Some((
            latitude,
            longitude,
            (camera.heading - self.north_at(position)).rem_euclid(360.0),
        ))
    }

    /// The altitude of the ground, or of the water over it; `None` beyond a clipped map.
    pub fn surface_at(&self, position: Vec2) -> Option<f32> {
        Some(self.flooded(self.scene.altitude_at(position.as_dvec2()).ok()??))
    }

    /// The same under an eye, as [`Scene::ground_under`](skyridge_renderer::Scene::ground_under) finds it.
    pub fn surface_under(&self, eye: DVec3) -> Option<f32> {
        Some(self.flooded(self.scene.ground_under(eye, self.waits).ok()??))
    }
}
