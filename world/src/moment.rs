//! A date and time, and where the sun and the moon then stand. The series are the short ones of the Astronomical
//! Almanac, which from 1950 to 2050 are good to 0.01 degrees for the sun and 0.3 for the moon.

use std::str::FromStr;

use glam::{DVec2, DVec3};
use skyridge_renderer::{Moon, Sun};
use toml::value::{Datetime, Offset};

use crate::Error;

/// An instant, such as `2026-06-21T19:30+02:00`.
///
/// ```
/// let noon: skyridge_world::Moment = "2026-03-20T12:07Z".parse()?;
/// assert!((noon.sun(51.48, 0.0).elevation - 38.5).abs() < 0.1);
/// # Ok::<(), skyridge_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Since noon of 1 January 2000, in universal time.
    days: f64,
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let Ok(Datetime {
            date: Some(date),
            time: Some(time),
            offset: Some(offset),
        }) = text.trim().parse()
        else {
            return Err(Error::Setting("a moment is a date, a time and its offset from UTC, such as 2026-06-21T19:30+02:00 or 2026-06-21T17:30Z".into()));
        };
        // Years begin in March here, so that a leap day is the last.
        let (year, month) = (
            i32::from(date.year) - i32::from(date.month < 3),
            (i32::from(date.month) + 9) % 12,
        );
        let day = 365 * year + year.div_euclid(4) - year.div_euclid(100)
            + year.div_euclid(400)
            + (153 * month + 2) / 5
            + i32::from(date.day);
        let ahead = if let Offset::Custom { minutes } = offset {
            minutes.into()
        } else {
            0.0
        };
        let minutes = f64::from(time.hour) * 60.0
            + f64::from(time.minute)
            + f64::from(time.second.unwrap_or(0)) / 60.0
            - ahead;
        Ok(Self {
            days: f64::from(day - 730_426) + minutes / 1440.0 - 0.5,
        })
    }
}

fn sin(degrees: f64) -> f64 {
    degrees.to_radians().sin()
}

/// A unit vector from a longitude and a latitude in degrees.
fn toward(longitude: f64, latitude: f64) -> DVec3 {
    (DVec2::from_angle(longitude.to_radians()) * sin(90.0 - latitude)).extend(sin(latitude))
}

impl Moment {
    /// Since a fixed moment.
    pub(crate) fn seconds(self) -> f64 {
        self.days * 86_400.0
    }

    /// On the ecliptic.
    fn toward_sun(self) -> DVec3 {
        let anomaly = 357.528 + 0.985_600_3 * self.days;
        toward(
            280.460 + 0.985_647_4 * self.days + 1.915 * sin(anomaly) + 0.020 * sin(2.0 * anomaly),
            0.0,
        )
    }

    fn toward_moon(self) -> DVec3 {
        const LONGITUDE: [[f64; 3]; 6] = [
            [6.29, 135.0, 477_198.87],
            [-1.27, 259.3, -413_335.36],
            [0.66, 235.7, 890_534.22],
            [0.21, 269.9, 954_397.74],
            [-0.19, 357.5, 35_999.05],
            [-0.11, 186.5, 966_404.03],
        ];
        const LATITUDE: [[f64; 3]; 4] = [
            [5.13, 93.3, 483_202.02],
            [0.28, 228.2, 960_400.89],
            [-0.28, 318.3, 6003.15],
            [-0.17, 217.6, -407_332.21],
        ];
        let centuries = self.days / 36_525.0;
        let sum = |terms: &[[f64; 3]]| {
            terms
                .iter()
                .map(|[size, phase, rate]| size * sin(phase + rate * centuries))
                .sum::<f64>()
        };
        toward(
            218.32 + 481_267.881 * centuries + sum(&LONGITUDE),
            sum(&LATITUDE),
        )
    }

    /// The azimuth and the elevation of a direction, with Saemundsson's refraction and a parallax in degrees.
    fn seen(self, direction: DVec3, parallax: f64, latitude: f64, longitude: f64) -> [f32; 2] {
        let sidereal = 280.460_618_37 + 360.985_647_366_29 * self.days + longitude;
        let local = direction
            .rotate_x((23.439 - 4e-7 * self.days).to_radians())
            .rotate_z(-sidereal.to_radians());
        let elevation = local
            .dot(toward(0.0, latitude))
            .clamp(-1.0, 1.0)
            .asin()
            .to_degrees();
        let (elevation, azimuth) = (
            elevation - parallax * sin(90.0 - elevation),
            local.y.atan2(local.dot(toward(0.0, latitude + 90.0))),
        );
        // Nothing is seen below the horizon, so there it fades out.
        let low = elevation.max(-1.0);
        let refraction = 0.017 / (low + 10.3 / (low + 5.11)).to_radians().tan()
            * (elevation + 2.0).clamp(0.0, 1.0);
        [
            azimuth.to_degrees().rem_euclid(360.0) as f32,
            (elevation + refraction) as f32,
        ]
    }

    /// Where the sun is seen from a latitude and longitude on Earth. Its azimuth counts from true north.
    pub fn sun(self, latitude: f64, longitude: f64) -> Sun {
        let [azimuth, elevation] = self.seen(self.toward_sun(), 0.0, latitude, longitude);
        Sun::new(azimuth, elevation)
    }

    /// The same for the moon.
    pub fn moon(self, latitude: f64, longitude: f64) -> Moon {
        let [azimuth, elevation] = self.seen(self.toward_moon(), 0.95, latitude, longitude);
        Moon::new(
            azimuth,
            elevation,
            (1.0 - self.toward_moon().dot(self.toward_sun()) as f32) / 2.0,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Moment {
        text.parse().unwrap()
    }

    /// The worked example of Reda and Andreas, "Solar Position Algorithm for Solar Radiation Applications" (NREL).
    #[test]
    fn the_sun_stands_where_it_is_published_to() {
        let sun = at("2003-10-17T12:30:30-07:00").sun(39.742_476, -105.178_6);
        assert!(
            (sun.azimuth - 194.340).abs() < 0.02 && (90.0 - sun.elevation - 50.112).abs() < 0.02,
            "{sun:?}"
        );
    }

    #[test]
    fn the_moon_covers_the_sun_in_an_eclipse_and_is_full_in_its_own() {
        let (moment, place) = (at("2017-08-21T18:25:32Z"), (36.967, -87.672));
        let (sun, moon) = (moment.sun(place.0, place.1), moment.moon(place.0, place.1));
        assert!((sun.elevation - 63.9).abs() < 0.1, "{sun:?}");
        assert!(
            (moon.elevation - sun.elevation).abs() < 0.3
                && (moon.azimuth - sun.azimuth).abs() < 0.7
                && moon.lit < 0.001,
            "{moon:?}"
        );
        assert!(at("2022-11-08T10:59Z").moon(0.0, 0.0).lit > 0.999);
    }

    #[test]
    fn a_moment_needs_its_offset() {
        assert_eq!(at("2000-01-01T12:00Z").days, 0.0);
        assert_eq!(at("2024-03-01 01:00+02:00"), at("2024-02-29t23:00:00z"));
        assert!(
            ["2026-06-21T19:30", "2026-06-21", "2026-02-30T10:00Z", ""]
                .iter()
                .all(|text| text.parse::<Moment>().is_err())
        );
    }
}
