//! Tracks and named places, from the files of GPS devices, maps and spreadsheets.

mod contents;
mod fit;
mod geojson;
mod igc;
mod spreadsheet;
mod wild_points;
mod xml;

use std::{ops::RangeInclusive, path::Path};

use anyhow::{Result, bail, ensure};

use crate::{Error, table};
use contents::Contents;
pub(crate) use contents::{Fix, Place};

/// The format is known by the content, since downloads often lose their names.
fn read(path: &Path) -> Result<Contents> {
    let bytes = table::read(path, 512, "tracks and places")?;
    if bytes.get(8..12) == Some(b".FIT") {
        return fit::read(&bytes);
    }
    ensure!(
        !bytes.starts_with(b"PK\x03\x04") && !bytes.starts_with(b"\x1f\x8b"),
        "it is compressed; unpack it, and name the file inside"
    );
    let (text, _, is_damaged) = xml::encoding_of(&bytes).decode(&bytes);
    if igc::is_igc(&text) {
        return igc::read(&text);
    }
    ensure!(
        !is_damaged && !text.contains('\0'),
        "it is not UTF-8 text; save it as UTF-8"
    );
    match text.trim_start().as_bytes() {
        [] => bail!("it is empty"),
        [b'<', ..] => xml::read(&text),
        [b'{' | b'[', ..] => geojson::read(&text),
        _ => spreadsheet::read(&table::tidied(&text)),
    }
}

/// A recorded or a planned way.
#[derive(Clone, Debug)]
pub struct Track {
    /// Each has at least two points.
    pub(crate) segments: Vec<Vec<Fix>>,
    pub(crate) is_flight: bool,
    pub(crate) warnings: Vec<String>,
    pub(crate) wild_points: usize,
}

impl Track {
    /// Reads GPX, FIT, TCX, IGC, KML or GeoJSON. Points that lie far off their neighbours are left out.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let Contents {
            lines: mut segments,
            is_flight,
            warnings,
            ..
        } = read(path).map_err(|cause| Error::overlay(path, cause))?;
        let wild_points = segments.iter_mut().map(wild_points::remove).sum::<usize>()
            + segments.iter().filter(|segment| segment.len() == 1).count();
        segments.retain(|segment| segment.len() > 1);
        let mut track = Self {
            segments,
            is_flight,
            warnings,
            wild_points,
        };
        if track.length() <= 0.0 {
            return Err(Error::overlay(
                path,
                "it holds no line of two different points; a track is GPX, FIT, TCX, IGC, KML or GeoJSON",
            ));
        }
        // Many programs write 0 for "on the ground".
        if track.heights() == Some(0.0..=0.0) {
            track
                .segments
                .iter_mut()
                .flatten()
                .for_each(|fix| fix.height = None);
        }
        Ok(track)
    }

    pub(crate) fn fixes(&self) -> impl DoubleEndedIterator<Item = &Fix> {
        self.segments.iter().flatten()
    }

    /// How many points it has.
    pub fn points(&self) -> usize {
        self.segments.iter().map(Vec::len).sum()
    }

    /// In metres on the level, without the gaps between its segments.
    pub fn length(&self) -> f64 {
        (self
            .segments
            .iter()
            .flat_map(|segment| segment.array_windows()))
        .map(|[from, to]| from.distance_to(to))
        .sum()
    }

    /// Its own lowest and highest, if it has any.
    pub fn heights(&self) -> Option<RangeInclusive<f32>> {
        let heights = || self.fixes().filter_map(|fix| fix.height);
        Some(heights().reduce(f32::min)?..=heights().reduce(f32::max)?)
    }

    /// The seconds from its first time to its last, if it has any.
    pub fn duration(&self) -> Option<f64> {
        Some(self.fixes().rev().find_map(|fix| fix.time)? - self.fixes().find_map(|fix| fix.time)?)
    }

    /// South, north, west and east, in degrees. Across the 180th meridian, one of the last two lies beyond it.
    pub fn bounds(&self) -> [f64; 4] {
        let (mut bounds, mut longitude) = (
            [f64::MAX, f64::MIN, f64::MAX, f64::MIN],
            self.segments[0][0].longitude,
        );
        for fix in self.fixes() {
            longitude = fix.longitude + ((longitude - fix.longitude) / 360.0).round() * 360.0;
            let [south, north, west, east] = bounds;
            bounds = [
                south.min(fix.latitude),
                north.max(fix.latitude),
                west.min(longitude),
                east.max(longitude),
            ];
        }
        bounds
    }
}

/// Named places, such as summits.
#[derive(Clone, Debug)]
pub struct Places {
    pub(crate) all: Vec<Place>,
    /// They are given by x and y, not by latitude and longitude.
    pub(crate) are_on_grid: bool,
    pub(crate) nameless: usize,
    pub(crate) warnings: Vec<String>,
}

impl Places {
    /// Reads CSV, GeoJSON, KML or GPX waypoints. Places without a name are left out.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let Contents {
            places: mut all,
            are_on_grid,
            mut warnings,
            unclear_heights,
            ..
        } = read(path).map_err(|cause| Error::overlay(path, cause))?;
        let count = all.len();
        all.retain(|place| !place.name.is_empty());
        if all.is_empty() {
            return Err(Error::overlay(
                path,
                "it holds no named place; labels are CSV with the header name,lat,lon, or the points of GeoJSON, KML or GPX",
            ));
        }
        if let [first, ..] = &unclear_heights[..] {
            warnings.push(format!("{} heights are not plain numbers of metres, such as {first:?}; the terrain's are shown for them", unclear_heights.len()));
        }
        Ok(Self {
            nameless: count - all.len(),
            all,
            are_on_grid,
            warnings,
        })
    }

    /// Each one's name, and its height if the file gives one.
    pub fn names(&self) -> impl Iterator<Item = (&str, Option<f32>)> {
        self.all.iter().map(|place| (&*place.name, place.height))
    }
}
