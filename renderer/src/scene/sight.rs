//! What one camera sees of a scene, for many positions in a row.

use std::fmt;

use glam::{DVec2, DVec3, UVec2, Vec2};

use super::{Scene, probe::Probe, stream::Access};
use crate::camera::{Camera, Lens, Projection};

/// A source's cells are taken about this share of their distance wide.
const CELL_PER_DISTANCE: f64 = 1.0 / 700.0;
/// A first look takes cells so many times as wide, and at least so many metres.
const ROUGHER: f64 = 8.0;
const LEAST_ROUGH_CELL: f64 = 120.0;
/// Land is taken to be no steeper than this, so that a line of sight high above it can take long steps.
const STEEPEST: f64 = 2.5;
/// A summit is looked for within so many cells, or so many metres of land that has a known scale.
const SUMMIT_REACH: (f64, f64) = (2.3, 60.0);

/// A camera over a picture of a scene. It answers without drawing, in any projection, on flat land and on round.
pub struct Sight<'a> {
    scene: &'a Scene,
    access: Option<Access<'a>>,
    lens: Lens,
    far: f64,
    curvature: f64,
    /// On the plane of a source's blocks, and how that is turned.
    eye: DVec3,
    turn: DVec2,
}

impl fmt::Debug for Sight<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Sight")
            .field("eye", &self.eye)
            .finish_non_exhaustive()
    }
}

impl Scene {
    /// The sight from a camera, over a picture of this size. Unless it `waits` for a source, it takes land that has
    /// not been loaded to hide nothing.
    pub fn sight(&self, camera: &Camera, size: UVec2, waits: bool) -> Sight<'_> {
        let eye = camera.exact_position();
        let access = self.access(eye.truncate(), waits);
        Sight {
            scene: self,
            lens: Lens::new(camera, size),
            far: camera.far.into(),
            curvature: self.curvature_for(camera),
            eye: (access.as_ref()).map_or(eye, |access| access.local(eye.truncate()).extend(eye.z)),
            turn: DVec2::from_angle(
                access
                    .as_ref()
                    .map_or(0.0, |access| access.turn_at(eye.truncate())),
            ),
            access,
        }
    }
}

impl Sight<'_> {
    fn local(&self, position: DVec2) -> DVec2 {
        self.access
            .as_ref()
            .map_or(position, |access| access.local(position))
    }

    /// As [`Scene::sight_line`].
    pub fn line_to(&self, position: DVec3) -> DVec3 {
        let way = self.local(position.truncate()) - self.eye.truncate();
        self.turn
            .with_y(-self.turn.y)
            .rotate(way)
            .extend(position.z - self.eye.z - self.curvature * way.length_squared())
    }

    /// Where a world position falls in the picture, which may be outside it, and its straight distance; `None` behind the camera.
    pub fn project(&self, position: DVec3) -> Option<(Vec2, f32)> {
        let line = self.line_to(position);
        Some((self.lens.project(line)?.as_vec2(), line.length() as f32))
            .filter(|found| found.0.is_finite())
    }

    /// The width of a pixel at a distance, in world units.
    pub fn pixel_width(&self, distance: f32) -> f32 {
        self.lens.footprint(distance.into()) as f32
    }

    /// A probe, and the level and the width of the cells that are drawn at a place.
    fn probe(&self, place: DVec3) -> (Probe<'_>, (i32, f64)) {
        let probe = Probe::new(self.scene, self.access.as_ref());
        let level = probe.level_for(self.cell_width(place));
        (probe, level)
    }

    fn cell_width(&self, place: DVec3) -> f64 {
        match self.lens.projection {
            Projection::Orthographic(_) => self.lens.pixel,
            _ => place.distance(self.eye) * CELL_PER_DISTANCE,
        }
    }

    /// The altitude at a place from coarse cells, and their width.
    fn rough_ground(&self, place: DVec2) -> Option<(f64, f64)> {
        let (mut probe, (level, cell)) = self.probe(place.extend(self.eye.z));
        let (level, cell) = if self.access.is_some() {
            probe.level_for((ROUGHER * cell).max(LEAST_ROUGH_CELL))
        } else {
            (level, cell)
        };
        Some((probe.altitude(level, place)?.into(), cell))
    }

    /// Whether the ground at a position can be in the picture. It reads only coarse land, and none that is far aside.
    pub fn may_show(&self, position: DVec2) -> bool {
        let (size, place) = (2.0 * self.lens.centre, self.local(position));
        let is_within = |altitudes: [f64; 2], margin: DVec2| match altitudes
            .map(|altitude| self.lens.project(self.line_to(position.extend(altitude))))
        {
            [Some(low), Some(high)] => {
                low.max(high).cmpge(-margin).all() && low.min(high).cmple(size + margin).all()
            }
            [None, None] => false,
            _ => true,
        };
        let reach = place.distance(self.eye.truncate());
        let by_rough_ground = |(ground, cell): (f64, f64)| {
            let slack = 4.0 * cell + SUMMIT_REACH.1;
            is_within(
                [ground - slack, ground + slack],
                DVec2::splat(slack / self.lens.footprint(reach.hypot(ground - self.eye.z))),
            )
        };
        reach <= self.far
            && is_within(
                Probe::new(self.scene, self.access.as_ref()).range(),
                0.05 * size,
            )
            && self.rough_ground(place).is_some_and(by_rough_ground)
    }

    /// The summit within two or three cells of a place, or else the ground there; `None` where there is no land.
    /// Lists of summits and elevation data seldom agree more closely.
    pub fn summit_near(&self, position: DVec2) -> Option<DVec3> {
        let place = self.local(position);
        let (mut probe, (level, cell)) = self.probe(place.extend(self.rough_ground(place)?.0));
        let cells = self
            .access
            .as_ref()
            .map_or(self.scene.heightmap().cell_size().as_dvec2(), |_| {
                DVec2::splat(cell)
            });
        let (ground, reach) = (probe.altitude(level, place)?, self.summit_reach(cell));
        let (middle, count) = (
            ((place / cells).floor() + 0.5) * cells,
            ((reach / cell).ceil() as i32).min(6) + 1,
        );
        let step = cells * (reach / cell / 6.0).ceil().max(1.0);
        let mut highest = (ground, place);
        for offset in
            (-count..=count).flat_map(|y| (-count..=count).map(move |x| glam::ivec2(x, y)))
        {
            let other = middle + offset.as_dvec2() * step;
            let is_near = other.distance(place) <= reach + 1.5 * step.max_element();
            match is_near.then(|| probe.altitude(level, other)).flatten() {
                Some(altitude) if altitude > highest.0 => highest = (altitude, other),
                _ => {}
            }
        }
        // Where the land goes on rising, the place is on a slope.
        let (altitude, summit) = Some(highest)
            .filter(|highest| highest.1.distance(place) <= reach + 0.5 * cell)
            .unwrap_or((ground, place));
        let summit = (self.access.as_ref()).map_or(summit, |access| {
            access.plane.position_on(access.stream.home, summit)
        });
        Some(summit.extend(altitude.into()))
    }

    fn summit_reach(&self, cell: f64) -> f64 {
        let cell = cell.max(self.scene.heightmap().cell_size().max_element().into());
        (SUMMIT_REACH.0 * cell).max(if self.scene.atmosphere().is_in_metres {
            SUMMIT_REACH.1
        } else {
            0.0
        })
    }

    /// Whether a world position is within the far distance, and no land hides it. The last two or three cells before
    /// it do not count, so that a summit is not hidden by its own slope.
    pub fn sees(&self, position: DVec3) -> bool {
        let target = self.local(position.truncate()).extend(position.z);
        let start = match self.lens.projection {
            Projection::Orthographic(_) => {
                let forward = self
                    .turn
                    .rotate(self.lens.axes[0].truncate())
                    .extend(self.lens.axes[0].z);
                target - forward * (target - self.eye).dot(forward)
            }
            _ => self.eye,
        };
        let (mut probe, (_, cell)) = self.probe(target);
        let (way, ceiling) = (target - start, probe.range()[1]);
        let length = way.truncate().length();
        // The land bulges under the line by this much times the distances to both ends.
        let (climb, bulge) = (
            way.z.abs() / length + self.curvature * length,
            self.curvature,
        );
        let (mut along, end) = (
            length - self.summit_reach(cell).min(length / 2.0),
            cell.min(length / 100.0) / 2.0,
        );
        while along > end && length <= self.far {
            let point = start + way * (along / length);
            let (line, (level, cell)) = (
                point.z - bulge * along * (length - along),
                probe.level_for(self.cell_width(point)),
            );
            let ground = if line > ceiling {
                Some(ceiling as f32)
            } else {
                probe.altitude(level, point.truncate())
            };
            let clearance = ground.map_or(cell, |ground| line - f64::from(ground));
            if clearance < 0.0 {
                return false;
            }
            along -= (clearance / (STEEPEST + climb))
                .max(cell.min(along) / 2.0)
                .max(length * 1e-5);
        }
        length <= self.far
    }
}
