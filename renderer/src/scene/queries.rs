//! Questions about the land of any scene, whole or streamed, flat or round.

use glam::{DVec2, DVec3, UVec2, Vec2};
use skyridge_terrain::{Heightmap, source::MapPlane};

use super::{Scene, crags::Crags};
use crate::scene::stream::{Access, Channel, Setting, Stream};
use crate::{Camera, Error, Projection};

/// No view of land from a source is longer, in metres.
pub(crate) const FARTHEST_STREAMED: f64 = 3e6;
/// A ray over round land is followed in straight pieces that stray from it by at most this share of a cell.
const STRAY: f64 = 0.002;
/// Over a stream, it takes cells that are about this share of their distance wide.
pub(super) const CELL_PER_DISTANCE: f64 = 1.0 / 1200.0;

/// In world units: made-up relief comes no nearer than this to an eye that is above the data.
pub(crate) const LEAST_CLEARANCE: f64 = 0.3;

/// A part of a source's land, as a map.
#[derive(Clone, Debug)]
pub struct Overview {
    /// Under the sea it has the bed.
    pub heightmap: Heightmap,
    /// Whether none of it was still being loaded.
    pub is_complete: bool,
    /// The world's and its own.
    planes: [MapPlane; 2],
    corner: DVec2,
}

impl Overview {
    /// Where a world position lies on the map.
    pub fn locate(&self, position: DVec2) -> DVec2 {
        self.planes[0].position_on(self.planes[1], position) - self.corner
    }
}

impl Scene {
    /// For a stream's blocks round a world position.
    pub(crate) fn access(&self, position: DVec2, waits: bool) -> Option<Access<'_>> {
        let setting = Setting {
            origin: Stream::origin_near(position),
            has_sea: self.has_sea,
            has_lakes: self.has_lakes,
            shore: self.water().unwrap_or(0.0).to_bits(),
            sun: [self.key_light().azimuth, self.key_light().elevation].map(f32::to_bits),
        };
        Some(Access::new(self.stream.as_ref()?, setting, waits))
    }

    /// The altitude of the ground at a position, or of the sea that [`set_sea`](Self::set_sea) puts over it;
    /// `None` beyond a clipped map. It waits for a source.
    pub fn altitude_at(&self, position: DVec2) -> Result<Option<f32>, Error> {
        let Some(access) = self.access(position, true) else {
            let data = self.heightmap().altitude_at(position.as_vec2());
            return Ok(data
                .and_then(|_| self.finest_altitude(None, position))
                .or(data));
        };
        let position = access.local(position);
        let altitude = self
            .finest_altitude(Some(&access), position)
            .or_else(|| access.altitude(0, position));
        Ok(access.check().map(|()| altitude)?)
    }

    /// The altitude of the made-up relief, if there is any.
    pub(crate) fn finest_altitude(&self, access: Option<&Access>, position: DVec2) -> Option<f32> {
        Crags::new(self, access).and_then(|crags| crags.altitude(crags.levels, position))
    }

    /// A position, raised if it is above the data but made-up [crags](crate::Materials::crags) leave it less than
    /// this clearance. It waits for a source.
    pub fn above_crags(&self, position: DVec3, clearance: f32) -> DVec3 {
        let access = self.access(position.truncate(), true);
        let local = (access.as_ref()).map_or(position.truncate(), |access| {
            access.local(position.truncate())
        });
        let lifted = |crags: Crags| {
            position.with_z(crags.lifted(local.extend(position.z), clearance.into()))
        };
        Crags::new(self, access.as_ref()).map_or(position, lifted)
    }

    /// The same under an eye. Of a source it reads no finer cells than matter from that high. Unless it `waits`,
    /// it asks for those and gives `None` until they have come.
    pub fn ground_under(&self, eye: DVec3, waits: bool) -> Result<Option<f32>, Error> {
        let Some(access) = self.access(eye.truncate(), waits) else {
            return self.altitude_at(eye.truncate());
        };
        let position = access.local(eye.truncate());
        Ok(match access.ground_under(position.extend(eye.z)) {
            Some((0, ground)) => self
                .finest_altitude(Some(&access), position)
                .or(Some(ground)),
            Some((_, ground)) => Some(ground),
            None => access.check().map(|()| None)?,
        })
    }

    /// A source's land round a position, in `side` cells each way that are at least this wide. Unless it `waits`,
    /// it has what has been loaded so far, and asks for the rest.
    pub fn overview(
        &self,
        position: DVec2,
        cell_size: f64,
        side: u32,
        waits: bool,
    ) -> Result<Overview, Error> {
        let access = self
            .access(position, waits)
            .ok_or_else(|| Error("only land from a source has an overview".into()))?;
        let (level, side) = (access.stream.level_for(cell_size), side.clamp(1, 4096));
        let (cell_size, local) = (access.stream.cell_size_at(level), access.local(position));
        let corner = (local / cell_size - f64::from(side) / 2.0)
            .round()
            .clamp(DVec2::splat(-1e15), DVec2::splat(1e15));
        let (cells, mut words) = (
            (corner.as_i64vec2(), UVec2::splat(side)),
            vec![0; (side * side) as usize],
        );
        access.fetch(Channel::Bed, level, cells);
        access.read(Channel::Bed, level, cells, &mut words, side as usize);
        access.check()?;
        let map = Heightmap::from_fn(side, side, |x, y| {
            f32::from_bits(words[(y * side + x) as usize])
        });
        Ok(Overview {
            heightmap: map
                .map_err(|error| Error(error.to_string()))?
                .with_cell_size(Vec2::splat(cell_size as f32)),
            is_complete: !access.has_missed(),
            planes: [access.stream.home, access.plane],
            corner: corner * cell_size,
        })
    }

    /// Why land that a live view did not wait for has not come, if the source has failed lately.
    pub fn loading_error(&self) -> Option<Error> {
        self.stream.as_ref()?.failure().map(Into::into)
    }

    /// For a program that can start no threads, as in most web pages: loads land that a live view did not wait for,
    /// until about so much time has passed. Elsewhere threads do that, and this does nothing.
    pub fn load_for(&self, time: std::time::Duration) {
        if let Some(stream) = &self.stream {
            stream.load_for(time);
        }
    }

    /// The way from a camera's eye to a world position as the eye sees it: true to scale, and lowered by the
    /// planet's curve. It goes with the camera's own heading.
    pub fn sight_line(&self, camera: &Camera, position: DVec3) -> DVec3 {
        self.sight(camera, UVec2::ONE, true).line_to(position)
    }

    /// Where a world position falls in a picture of this size, as [`Camera::project`] has it on flat land.
    pub fn project(&self, camera: &Camera, position: DVec3, size: UVec2) -> Option<Vec2> {
        Some(self.sight(camera, size, true).project(position)?.0)
    }

    /// The world position of the ground under a point of a picture of this size, or `None` for sky.
    ///
    /// Unless it `waits`, it goes by as much of a source's land as has been loaded.
    pub fn pick(
        &self,
        camera: &Camera,
        point: Vec2,
        size: UVec2,
        waits: bool,
    ) -> Result<Option<DVec3>, Error> {
        let (mut eye, ray) = (
            camera.ray_origin(point, size),
            camera.ray(point, size).as_dvec3(),
        );
        let access = self.access(eye.truncate(), waits);
        let is_parallel = matches!(camera.projection, Projection::Orthographic(_));
        let crags = Crags::new(self, access.as_ref()).filter(|_| !is_parallel);
        let local = access
            .as_ref()
            .map_or(eye.truncate(), |access| access.local(eye.truncate()));
        eye.z = crags.map_or(eye.z, |crags| {
            crags.lifted(local.extend(eye.z), LEAST_CLEARANCE)
        });
        let farthest = (f64::from(camera.far) / ray.truncate().length()).min(f32::MAX.into());
        let level_at = |along: f64| {
            let width = match camera.projection {
                Projection::Orthographic(span) => f64::from(span) / f64::from(2 * size.x.max(1)),
                _ => along * CELL_PER_DISTANCE,
            };
            access
                .as_ref()
                .map_or(0, |access| access.stream.level_for(width))
        };
        let found = self.trace(
            (access.as_ref(), crags),
            [eye, ray],
            self.curvature_for(camera),
            farthest,
            level_at,
        )?;
        Ok(found.map(|found| found.1))
    }

    /// How far a unit ray goes to the ground, and where that is. The land sinks by `bend` for each square unit of distance.
    pub(super) fn trace(
        &self,
        (access, crags): (Option<&Access>, Option<Crags>),
        [eye, ray]: [DVec3; 2],
        bend: f64,
        farthest: f64,
        level_at: impl Fn(f64) -> i32,
    ) -> Result<Option<(f64, DVec3)>, Error> {
        let (start, way) = access.map_or((eye.truncate(), ray.truncate()), |access| {
            (
                access.local(eye.truncate()),
                DVec2::from_angle(access.turn_at(eye.truncate())).rotate(ray.truncate()),
            )
        });
        let level = ray.truncate().length();
        let altitude = |along: f64| eye.z + along * (ray.z + bend * level * level * along);
        let in_world = |along: f64| {
            let place = start + way * along;
            access
                .map_or(place, |access| {
                    access.plane.position_on(access.stream.home, place)
                })
                .extend(altitude(along))
        };
        let clear = match crags.map(|crags| {
            crags.first_hit(
                |along| (start + way * along).extend(altitude(along)),
                farthest,
            )
        }) {
            Some(Ok(along)) => return Ok(Some((along, in_world(along)))),
            Some(Err(clear)) => clear,
            None => 0.0,
        };
        let Some(access) = access else {
            let (map, mut along) = (self.heightmap(), clear);
            let at = |along: f64| (eye + ray * along).with_z(altitude(along));
            let piece = (4.0 * STRAY * f64::from(map.cell_size().min_element())
                / (bend * level * level))
                .sqrt();
            while (along < farthest || along == 0.0)
                && (along == clear
                    || altitude(along)
                        <= altitude(along - piece).max((*map.altitude_range().end()).into()))
            {
                let length = piece.min(farthest - along);
                let way = if bend == 0.0 {
                    ray
                } else {
                    at(along + length) - at(along)
                };
                let reach = if bend == 0.0 { length } else { way.length() };
                if let Some(hit) = map.first_hit(at(along).as_vec3(), way.as_vec3(), reach as f32) {
                    return Ok(Some((
                        along + f64::from(hit.distance),
                        hit.position.as_dvec3(),
                    )));
                }
                along += piece;
            }
            return Ok(None);
        };

        let stream = access.stream;
        let ground = |along: f64| {
            (0..6).find_map(|up| access.altitude(level_at(along) + up, start + way * along))
        };
        let clearance = |along: f64| altitude(along) - f64::from(ground(along).unwrap_or(0.0));
        let (mut near, mut far, ceiling) = (
            clear,
            clear,
            f64::from(*stream.heights.altitude_range().end()),
        );
        let farthest = farthest.min(FARTHEST_STREAMED + eye.z.abs());
        while altitude(far) > ceiling || clearance(far) > 0.0 {
            access.check()?;
            if far >= farthest || !far.is_finite() {
                return Ok(None);
            }
            (near, far) = (
                far,
                far + (stream.cell_size_at(level_at(far)) / 2.0)
                    .max((altitude(far) - ceiling) / 2.0),
            );
        }
        for _ in 0..24 {
            let middle = near.midpoint(far);
            *(if clearance(middle) > 0.0 {
                &mut near
            } else {
                &mut far
            }) = middle;
        }
        access.check()?;
        Ok(Some((far, in_world(far))))
    }

    /// How far the land sinks for each square unit of distance, for a camera.
    pub(crate) fn curvature_for(&self, camera: &Camera) -> f64 {
        let altitude = f64::from(camera.position.z);
        // With this term the parabola is exact for a sphere in stereographic distances.
        self.radius
            .filter(|_| !matches!(camera.projection, Projection::Orthographic(_)))
            .map_or(0.0, |radius| {
                (1.0 + altitude.max(0.0) / (2.0 * radius)) / (2.0 * radius)
            })
    }
}
