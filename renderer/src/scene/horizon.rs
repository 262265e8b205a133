//! The land's shadow on what stands or flies over it.

use glam::{DVec3, Vec2, Vec3};

use super::probe::Probe;

/// Land is taken to be no steeper than this, so that steps high above it can be long.
const STEEPEST: f32 = 4.0;
/// The shortest step, in cells, in radii of the body and as a share of the way so far; and the share of that which a source's cells are wide.
const LEAST_STEP: [f32; 3] = [0.6, 0.4, 0.02];
const CELL_PER_DISTANCE: f64 = 1.0 / 40.0;
/// No shadow is followed for more steps, or for more of the finest cells.
const MOST_STEPS: usize = 400;
const MOST_CELLS: f32 = 3000.0;
/// A penumbra is this share of its distance from the ridge wide.
const PENUMBRA: f32 = 0.012;

/// Unit axes as the sun sees the world.
#[derive(Clone, Copy)]
pub(crate) struct SunAxes {
    pub aside: Vec3,
    pub upward: Vec3,
    pub toward: Vec3,
}

impl SunAxes {
    pub fn new(toward: Vec3) -> Self {
        let bearing = toward.truncate().normalize_or(Vec2::X);
        Self {
            aside: bearing.perp().extend(0.0),
            upward: (-bearing * toward.z).extend(toward.truncate().length()),
            toward,
        }
    }
}

/// The edge of the land's shadow near a point, along [`SunAxes::upward`].
#[derive(Clone, Copy)]
pub(crate) struct ShadowEdge {
    /// Above the point.
    pub height: f32,
    /// Of its penumbra.
    pub width: f32,
}

impl ShadowEdge {
    /// For a body of this radius round a point, which is above the probe's own surface. An edge below the body is not looked for.
    pub fn near(probe: &mut Probe, sun: &SunAxes, point: DVec3, radius: f32) -> Self {
        let (bearing, sine, cosine) = (-sun.aside.truncate().perp(), sun.toward.z, sun.upward.z);
        let (cell, summit) = (
            probe.level_for(0.0).1 as f32,
            (probe.range()[1] - point.z) as f32,
        );
        let width = |along: f32| PENUMBRA * along + cell * sine / 2.0;
        let (mut edge, mut along) = (
            Self {
                height: f32::MIN,
                width: 1.0,
            },
            radius.max(cell),
        );
        for _ in 0..MOST_STEPS {
            let least = edge.height.max(-radius - width(along));
            if summit * cosine - along * sine < least || along > MOST_CELLS * cell {
                break;
            }
            let (level, place) = (
                probe.level_for(f64::from(along) * CELL_PER_DISTANCE).0,
                point.truncate() + (bearing * along).as_dvec2(),
            );
            let Some(ground) = probe.altitude(level, place) else {
                along += cell.max(along / 20.0);
                continue;
            };
            let height = (f64::from(ground) - point.z) as f32 * cosine - along * sine;
            if height > least {
                edge = Self {
                    height,
                    width: width(along),
                };
            }
            along += ((least - height) / (STEEPEST * cosine).max(1e-3))
                .max(LEAST_STEP[0] * cell)
                .max(LEAST_STEP[1] * radius)
                .max(LEAST_STEP[2] * along);
        }
        edge
    }

    /// The share of the sun that the point sees; or if a body of this radius is round it, that.
    pub fn sunlit(self, radius: f32) -> f32 {
        (0.5 - self.height / (self.width + 2.0 * radius)).clamp(0.0, 1.0)
    }
}
