//! Generated land that never repeats.

use glam::{DVec2, I64Vec2, Vec2};

use super::{Area, HeightSource, SourceError};
use crate::noise::hash;

/// In metres.
const CELL: f64 = 8.0;
/// The widths of the noise that makes coasts, that makes ranges, and of the largest ridges.
const CONTINENTS: f64 = 110_000.0;
const RANGES: f64 = 37_000.0;
const RIDGES: f64 = 9000.0;
/// How high the largest ridges stand in the middle of a range.
const RELIEF: f32 = 2100.0;
/// Each octave is this much narrower, turned, and this much lower.
const NEXT_OCTAVE: DVec2 = DVec2::new(1.63, 1.21);
const GAIN: f32 = 0.47;

/// Seas, lowlands and mountain ranges without end, in metres, with the shore at 0.
///
/// It uses only integers, float arithmetic and square roots, so a seed names the same land on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endless {
    seed: u32,
}

impl Endless {
    /// The land that a seed names.
    pub fn new(seed: u32) -> Self {
        Self { seed }
    }

    /// Its own cells over 16 km round the origin, from which [`region`](crate::Georeference::region) cuts others.
    #[cfg(feature = "std")]
    pub fn grid() -> crate::Georeference {
        const HALF: f64 = 1024.0;
        let transform =
            crate::georeference::north_up(DVec2::new(-HALF, HALF) * CELL, DVec2::splat(CELL));
        crate::Georeference::new(Default::default(), transform, DVec2::splat(2.0 * HALF))
    }

    /// Gradient noise from about -0.7 to 0.7, and its slope.
    #[inline]
    fn noise(&self, layer: u32, at: DVec2) -> (f32, Vec2) {
        let whole = at.as_i64vec2();
        let corner = whole - I64Vec2::from(at.cmplt(whole.as_dvec2()));
        let (within, salt) = (
            (at - corner.as_dvec2()).as_vec2(),
            hash(self.seed ^ layer << 24),
        );
        let rows = [0, 1].map(|down| hash(salt ^ (corner.y + down) as u32));
        let plane = |across: i64, down: usize| {
            let bits = hash(rows[down].wrapping_add((corner.x + across) as u32));
            let slope = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16))
                * (1.0 / 26_000.0);
            (
                slope.dot(within - Vec2::new(across as f32, down as f32)),
                slope,
            )
        };
        let [(a, da), (b, db), (c, dc), (d, dd)] =
            [plane(0, 0), plane(1, 0), plane(0, 1), plane(1, 1)];
        let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let rate = within * within * (within * (within - 2.0) + 1.0) * 30.0;
        let (north, south) = (a + (b - a) * fade.x, c + (d - c) * fade.x);
        let slope = da.lerp(db, fade.x).lerp(dc.lerp(dd, fade.x), fade.y);
        let across = b - a + (d - c - b + a) * fade.y;
        (
            north + (south - north) * fade.y,
            slope + rate * Vec2::new(across, south - north),
        )
    }

    /// The altitude without what is too narrow for cells of this size.
    fn altitude(&self, position: DVec2, cell_size: f64) -> f32 {
        // There is a range at the origin, where a first view is looked for.
        let home = 1.0 / (1.0 + (position / 45_000.0).length_squared() as f32);
        let (continent, bend) = self.noise(1, position / CONTINENTS + 0.37);
        let (range, warp) = self.noise(2, position / RANGES + bend.as_dvec2() * 0.3);
        let inland = continent + range * 0.35 + 0.12 + home * (0.1 - continent);
        let mountains = (inland * 1.6 + range * 0.9 + 0.1 + home * 0.45).clamp(0.0, 1.0);
        let mountains = mountains * mountains * (3.0 - 2.0 * mountains) * 0.94 + 0.06;

        let (mut at, mut width) = (position / RIDGES + warp.as_dvec2() * 0.35, RIDGES);
        let (mut sum, mut height, mut weight) = (0.0, 1.0, 1.0);
        for octave in 3.. {
            let shown = (width / cell_size / 2.0 - 1.0).min(1.0) as f32;
            if shown <= 0.0 || width < 2.0 * CELL {
                break;
            }
            let (noise, slope) = self.noise(octave, at);
            // Crests are sharp and valleys round, and the valleys' floors are smoother than the crests.
            let ridge = 1.0 - (noise * noise * 4.0 + 0.001).sqrt().min(1.2);
            sum += (ridge * ridge - 0.42) * height * weight * shown;
            weight = (weight * 0.45 + (sum + 0.5) * 0.6).clamp(0.12, 1.0);
            at = NEXT_OCTAVE.rotate(at) + (slope * noise).as_dvec2() * 0.5 + 17.3;
            (width, height) = (width / NEXT_OCTAVE.length(), height * GAIN);
        }
        inland * 900.0 + mountains * (sum + 0.4) * RELIEF - 90.0
    }
}

impl HeightSource for Endless {
    fn cell_size(&self, _latitude: f64) -> f64 {
        CELL
    }

    fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError> {
        for (height, cell) in heights.iter_mut().zip(area.centres()) {
            *height = self.altitude(area.position(cell), area.cell_size());
        }
        Ok(())
    }
}
