//! What any of the formats may hold.

use anyhow::{Context, Result, ensure};

use crate::Moment;

const MOST_POINTS: usize = 1_000_000;
/// In metres: the Earth's mean radius, and what no height on any planet passes.
const RADIUS: f64 = 6_371_008.8;
const HIGHEST: f32 = 1e6;

/// A point of a track.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fix {
    pub latitude: f64,
    pub longitude: f64,
    pub height: Option<f32>,
    /// In seconds.
    pub time: Option<f64>,
}

impl Fix {
    pub fn new(latitude: f64, longitude: f64) -> Result<Self> {
        ensure!(
            latitude.abs() <= 90.0 && longitude.abs() <= 360.0,
            "latitude {latitude}, longitude {longitude} is no place on a planet; give degrees, each in its own column or position"
        );
        Ok(Self {
            latitude,
            longitude,
            ..Self::default()
        })
    }

    pub fn with(self, height: Option<f64>, time: Option<f64>) -> Self {
        Self {
            height: height
                .map(|height| height as f32)
                .filter(|height| height.abs() < HIGHEST),
            time,
            ..self
        }
    }

    /// In metres, along a great circle.
    pub fn distance_to(&self, other: &Self) -> f64 {
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let across = self.latitude.to_radians().cos() * other.latitude.to_radians().cos();
        2.0 * RADIUS
            * (haversine(other.latitude - self.latitude)
                + across * haversine(other.longitude - self.longitude))
            .sqrt()
            .min(1.0)
            .asin()
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub name: String,
    /// Latitude and longitude, or x and y.
    pub at: [f64; 2],
    pub height: Option<f32>,
    pub prominence: Option<f32>,
}

#[derive(Default)]
pub struct Contents {
    pub lines: Vec<Vec<Fix>>,
    pub is_flight: bool,
    pub places: Vec<Place>,
    pub are_on_grid: bool,
    pub unclear_heights: Vec<String>,
    pub warnings: Vec<String>,
    points: usize,
}

impl Contents {
    pub fn begin_line(&mut self) {
        if self.lines.last().is_none_or(|line| !line.is_empty()) {
            self.lines.push(Vec::new());
        }
    }

    pub fn add_fix(&mut self, fix: Fix) -> Result<()> {
        self.points += 1;
        ensure!(
            self.points <= MOST_POINTS,
            "it has over {MOST_POINTS} points, which is the limit; simplify it"
        );
        if self.lines.is_empty() {
            self.begin_line();
        }
        self.lines
            .last_mut()
            .into_iter()
            .for_each(|line| line.push(fix));
        Ok(())
    }

    /// The height and the prominence are text, and may be empty.
    pub fn add_place(
        &mut self,
        name: &str,
        at: [f64; 2],
        [height, prominence]: [&str; 2],
    ) -> Result<()> {
        ensure!(
            self.places.len() < MOST_POINTS,
            "it has over {MOST_POINTS} places, which is the limit"
        );
        if !height.trim().is_empty() && metres(height).is_none() {
            self.unclear_heights.push(height.chars().take(30).collect());
        }
        self.places.push(Place {
            name: name.trim().into(),
            at,
            height: metres(height),
            prominence: metres(prominence),
        });
        Ok(())
    }
}

/// With either decimal mark.
pub fn number(text: &str) -> Result<f64> {
    let number = text
        .trim()
        .replace(',', ".")
        .replace('−', "-")
        .parse::<f64>()
        .ok();
    number
        .filter(|number| number.abs() <= 1e12)
        .with_context(|| {
            format!(
                "{:?} is not a plain number",
                text.chars().take(30).collect::<String>()
            )
        })
}

/// A height as mappers write it. In `2,317` the comma may mean either thing, so that is refused.
fn metres(text: &str) -> Option<f32> {
    let text = text.trim().to_lowercase();
    let (digits, unit) = match text.strip_suffix("ft") {
        Some(digits) => (digits.trim(), 0.3048),
        None => (text.trim_end_matches('m').trim(), 1.0),
    };
    let is_unclear = digits
        .split_once(',')
        .is_some_and(|(whole, rest)| whole.len() < 3 && rest.len() == 3);
    Some((number(digits).ok()? * unit) as f32)
        .filter(|height| !is_unclear && height.abs() < HIGHEST)
}

/// A time without an offset is taken as universal.
pub fn seconds(text: &str) -> Option<f64> {
    Some(
        text.parse::<Moment>()
            .or_else(|_| format!("{}Z", text.trim()).parse())
            .ok()?
            .seconds(),
    )
}
