//! Cameras that depend on the picture's shape: of whole tracks, of maps, and the one that follows a track.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2, DVec3, UVec2};
use skyridge_renderer::{Camera, Projection};
use skyridge_terrain::Georeference;

use super::{Land, Stage};
use crate::overlay::follow::{OVERVIEW_ELEVATION, Orbit, fov_for, half_picture};
use crate::overlay::route::{Ground, Route};
use crate::{Error, Follow, StartingView};

/// In metres: the span of a map of land that has no edge.
const USUAL_SPAN: f64 = 40e3;
const HIGHEST_ON_EARTH: f32 = 9000.0;

impl Stage {
    /// The view to start from, for a picture of this size. Only views of a whole track or map depend on that.
    pub fn camera_for(&self, size: UVec2) -> Camera {
        self.framed(self.unframed, size).unwrap_or(self.camera)
    }

    /// Whether the description has a track.
    pub fn has_track(&self) -> bool {
        !self.overlays.routes.is_empty()
    }

    /// A flight of so many seconds along the first track, for pictures of this size.
    pub fn follow(&self, seconds: f64, size: UVec2) -> Result<Follow, Error> {
        match self.overlays.routes.first() {
            Some(_) if !(seconds > 0.0 && seconds.is_finite()) => Err(Error::Setting(
                "a flight along a track must last longer than 0 seconds".into(),
            )),
            Some(route) => Follow::new(
                route,
                self,
                seconds,
                (self.view.fov.unwrap_or(fov_for(size)), size),
            ),
            None => Err(Error::Setting("there is no track to follow".into())),
        }
    }

    /// The camera so many seconds into such a flight.
    pub fn following(&self, flight: &Follow, time: f64) -> Camera {
        let (mut orbit, fov) = flight.orbit(time);
        let Projection::Orthographic(_) = self.view.projection else {
            return self.with_own_fov(
                self.fitted(self.placed(orbit.camera(fov), orbit.eye())),
                fov,
            );
        };
        // Parallel rays show as much, from so far back that their plane is clear of the land.
        let span = 2.0 * orbit.distance * half_picture(fov, UVec2::ONE).x;
        (orbit.distance, orbit.tilt) = (4.0 * orbit.distance, 0.0);
        self.placed(orbit.camera(fov), orbit.eye())
            .with_projection(Projection::Orthographic(span as f32))
            .with_far(2.0 * orbit.distance as f32)
    }

    fn with_own_fov(&self, camera: Camera, fov: f32) -> Camera {
        if camera.projection == Projection::Perspective {
            camera.with_fov(fov)
        } else {
            camera
        }
    }

    pub(super) fn framed(&self, camera: Camera, size: UVec2) -> Result<Camera, Error> {
        let outline: Vec<DVec3> = self
            .overlays
            .routes
            .iter()
            .flat_map(Route::outline)
            .collect();
        match self.view.projection {
            Projection::Orthographic(span) => self.orthographic(
                camera,
                span.into(),
                outline,
                size.max(UVec2::ONE).as_dvec2(),
            ),
            _ if outline.is_empty() || self.view.poses_camera() => Ok(self.fitted(camera)),
            _ => {
                let fov = self.view.fov.unwrap_or(fov_for(size));
                let from = |step: u32| {
                    Orbit::showing(
                        &outline,
                        f64::from(step) * TAU / 24.0,
                        OVERVIEW_ELEVATION.to_radians(),
                        half_picture(fov, size),
                    )
                };
                // As on a map, north is up unless another side shows the track much larger.
                let cost = |orbit: &Orbit| orbit.distance * (1.0 - 0.15 * orbit.heading.cos());
                let best = (0..24)
                    .map(from)
                    .min_by(|first, second| cost(first).total_cmp(&cost(second)))
                    .expect("there are 24");
                let orbit = best.clear_of(self, outline[outline.len() / 2])?;
                Ok(self.with_own_fov(
                    self.fitted(self.placed(orbit.camera(fov), orbit.eye())),
                    fov,
                ))
            }
        }
    }

    /// The corners of the land, or of as much as a map of it shows.
    fn corners(&self) -> Vec<DVec3> {
        let shares = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let (middle, extent) = match &self.land {
            Land::Whole(_) => (
                self.scene.heightmap().extent().as_dvec2() / 2.0,
                self.scene.heightmap().extent().as_dvec2(),
            ),
            Land::Streamed(land) => {
                let extent = land.source.coverage.as_ref().map(|coverage| {
                    coverage.grid.cells().as_dvec2() * coverage.grid.ground_cell_size().as_dvec2()
                });
                extent
                    .filter(|extent| extent.max_element() < 1000e3)
                    .map_or((land.centre, DVec2::splat(USUAL_SPAN)), |extent| {
                        (DVec2::ZERO, extent)
                    })
            }
        };
        shares
            .map(|share| (middle + (share - 0.5) * extent).extend(0.0))
            .into()
    }

    /// Without an altitude of its own, the eye stands back from the place in the middle until it is clear of the land.
    fn orthographic(
        &self,
        camera: Camera,
        span: f64,
        outline: Vec<DVec3>,
        size: DVec2,
    ) -> Result<Camera, Error> {
        let (view, margin) = (self.view, if outline.is_empty() { 1.0 } else { 1.15 });
        let shown = if outline.is_empty() {
            self.corners()
        } else {
            outline
        };
        let mut orbit = Orbit {
            target: shown[0],
            heading: f64::from(camera.heading).to_radians(),
            elevation: f64::from(-camera.pitch).to_radians(),
            distance: 0.0,
            tilt: 0.0,
        };
        let [_, right, down] = orbit.axes();
        let [across, along] = [right, down].map(|axis| {
            shown
                .iter()
                .map(|&position| (position - shown[0]).dot(axis))
                .fold([f64::MAX, f64::MIN], |[low, high], value| {
                    [low.min(value), high.max(value)]
                })
        });
        let whole = margin * (across[1] - across[0]).max((along[1] - along[0]) * size.x / size.y);
        let span = if span > 0.0 { span } else { whole.max(1e-3) };
        orbit.target += right * across[0].midpoint(across[1]) + down * along[0].midpoint(along[1]);
        if view.at.is_some() || view.at_lat_lon.is_some() {
            orbit.target = camera.exact_position();
        }
        let range = match &self.land {
            Land::Whole(_) => self.scene.heightmap().altitude_range(),
            Land::Streamed(land) => {
                let highest = if land
                    .source
                    .heights
                    .planet()
                    .is_some_and(|planet| planet.is_earth())
                {
                    HIGHEST_ON_EARTH
                } else {
                    f32::MAX
                };
                0.0..=land.source.heights.altitude_range().end().min(highest) * self.exaggeration()
            }
        };
        let is_given = view.at_lat_lon.map_or(view.at.is_some(), |[.., altitude]| {
            !view.above_ground || altitude != StartingView::EYE_HEIGHT
        });
        let (sine, cosine) = orbit.elevation.sin_cos();
        // A nearly level view would never be clear of the land, or come down to it.
        let (longest, top) = (
            2.0 * span.max(span * size.y / size.x),
            f64::from(self.flooded(*range.end())) + 1.0,
        );
        if !is_given {
            orbit.distance = ((top - orbit.target.z + span * size.y / size.x / 2.0 * cosine)
                .max(0.0)
                / sine.max(1e-3))
            .min(longest / cosine.abs());
        }
        let placed = self.fitted(self.placed(camera, orbit.eye()));
        let reach =
            (orbit.eye().z.abs() + top.abs()) * (cosine / sine).abs().min(1.0) + 2.0 * longest;
        let far = view.far.unwrap_or(match self.land {
            Land::Whole(_) => placed.far.max(reach as f32),
            Land::Streamed(_) => reach as f32,
        });
        Ok(placed
            .with_projection(Projection::Orthographic(span as f32))
            .with_far(far))
    }

    /// Where the pixels of a picture lie, if it is orthographic, from straight above, and of land that has a place.
    pub fn georeference_of(&self, camera: &Camera, size: UVec2) -> Result<Georeference, Error> {
        let (Projection::Orthographic(span), -90.0) = (camera.projection, camera.pitch) else {
            return Err(Error::Setting("only an orthographic picture from straight above can be a GeoTIFF; write a .png, .jpg or .bmp".into()));
        };
        let on_plane = self
            .plane
            .and_then(|(plane, origin)| Some((plane.grid()?, DAffine2::from_translation(origin))));
        let on_map = self.georeference.clone().map(|grid| {
            (
                grid,
                DAffine2::from_scale(self.scene.heightmap().extent().as_dvec2().recip()),
            )
        });
        let (grid, shares) = on_plane.or(on_map).ok_or_else(|| {
            Error::Setting(
                "this terrain has no coordinates for a GeoTIFF; write a .png, .jpg or .bmp".into(),
            )
        })?;
        let turn = f64::from(camera.heading + camera.roll).to_radians();
        let pixels = DAffine2::from_scale_angle_translation(
            DVec2::splat(f64::from(span) / f64::from(size.x)),
            turn,
            camera.exact_position().truncate(),
        ) * DAffine2::from_translation(-size.as_dvec2() / 2.0);
        Ok(grid.regridded(shares * pixels, size))
    }
}
