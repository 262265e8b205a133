//! A brute-force caster along geodesics. It shares no code with the renderer, its projections or its readers.

use std::collections::HashMap;

use geographiclib_rs::{DirectGeodesic, Geodesic};

use super::land::SIDE;

/// In metres: between samples, and between the points of a geodesic that are worked out exactly.
const STEP: f64 = 25.0;
const LEG: f64 = 500.0;

/// SRTM tiles, by their south-western corners. Beside them is the sea.
#[derive(Default)]
pub struct Tiles(HashMap<(i32, i32), Vec<f32>>);

impl Tiles {
    pub fn add(&mut self, south: i32, west: i32, bytes: &[u8]) {
        let sample = |&pair: &[u8; 2]| {
            Some(i16::from_be_bytes(pair))
                .filter(|&height| height != i16::MIN)
                .map_or(f32::NAN, f32::from)
        };
        self.0.insert(
            (south, west.rem_euclid(360)),
            bytes.as_chunks().0.iter().map(sample).collect(),
        );
    }

    /// Bilinear; NaN beside a void.
    pub fn height(&self, latitude: f64, longitude: f64) -> f64 {
        let Some(tile) = self.0.get(&(
            latitude.floor() as i32,
            (longitude.floor() as i32).rem_euclid(360),
        )) else {
            return 0.0;
        };
        let [x, y] = [
            longitude - longitude.floor(),
            1.0 + latitude.floor() - latitude,
        ]
        .map(|share| (share * 1200.0).min(1199.999));
        let at = |right: usize, down: usize| {
            f64::from(tile[(y as usize + down) * SIDE + x as usize + right])
        };
        let row = |down| at(0, down) + (at(1, down) - at(0, down)) * x.fract();
        row(0) + (row(1) - row(0)) * y.fract()
    }

    /// The skyline's angle above the level in degrees, and its distance, from a latitude, longitude and altitude.
    pub fn skyline(
        &self,
        [latitude, longitude, altitude]: [f64; 3],
        azimuth: f64,
        far: f64,
        refraction: f64,
    ) -> (f64, f64) {
        // Euler's radius of the ellipsoid in this direction.
        let (earth, squeeze) = (Geodesic::wgs84(), 0.006_694_38);
        let w = 1.0 - squeeze * latitude.to_radians().sin().powi(2);
        let (across, along) = (
            6_378_137.0 / w.sqrt(),
            6_378_137.0 * (1.0 - squeeze) / w.powf(1.5),
        );
        let (sin, cos) = azimuth.to_radians().sin_cos();
        let radius = 1.0 / (cos * cos / along + sin * sin / across);

        let (mut highest, mut from) = ((f64::MIN, 0.0), (latitude, longitude));
        for leg in 0..(far / LEG) as u32 {
            let mut to: (f64, f64) =
                earth.direct(latitude, longitude, azimuth, f64::from(leg + 1) * LEG);
            to.1 -= ((to.1 - from.1) / 360.0).round() * 360.0;
            for step in 1..=(LEG / STEP) as u32 {
                let share = f64::from(step) * STEP / LEG;
                let (distance, height) = (
                    (f64::from(leg) + share) * LEG,
                    self.height(
                        from.0 + (to.0 - from.0) * share,
                        from.1 + (to.1 - from.1) * share,
                    ),
                );
                let (sin, cos) = (distance / radius).sin_cos();
                // The air bends a ray along an arc whose radius is the Earth's over the coefficient.
                let angle = ((radius + height) * cos - radius - altitude)
                    .atan2((radius + height) * sin)
                    + refraction * distance / (2.0 * radius);
                if angle > highest.0 {
                    highest = (angle, distance);
                }
            }
            from = to;
        }
        (highest.0.to_degrees(), highest.1)
    }
}
