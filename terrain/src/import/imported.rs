//! A heightmap from a file, and what was learnt on the way.

#![allow(deprecated, reason = "`Reading` is kept up")]

use std::ops::RangeInclusive;

use super::{Diagnostic, error::Fault};
use crate::{Edges, Georeference, Heightmap, parallel};

/// What a file's numbers mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightKind {
    /// Brightness, from 0 units high for black to 255 for white.
    Picture {
        /// 8 or 16.
        bits: u8,
    },
    /// Altitudes, in metres.
    Elevation,
}

/// [`HeightKind`] under its first name. An alias would break `use Reading::*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[deprecated = "use `HeightKind`"]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Reading {
    Picture { bits: u8 },
    Elevation,
}

impl From<HeightKind> for Reading {
    fn from(kind: HeightKind) -> Self {
        match kind {
            HeightKind::Picture { bits } => Self::Picture { bits },
            HeightKind::Elevation => Self::Elevation,
        }
    }
}

/// A heightmap from a file, and what was learnt on the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// The terrain, without voids. A picture wraps if its opposite edges match.
    pub heightmap: Heightmap,
    /// The format's name, for people.
    pub format: &'static str,
    /// What the file's numbers were taken to mean.
    pub height_kind: HeightKind,
    /// The same.
    #[deprecated = "use `height_kind`"]
    pub reading: Reading,
    /// The lowest and highest altitude in the file, voids left out, before any rounding to 16 bits.
    pub range: RangeInclusive<f32>,
    /// The altitudes of black and white, for a picture that a file beside it makes elevation.
    pub black_and_white: Option<RangeInclusive<f32>>,
    /// How many cells had no data.
    pub voids: u64,
    /// Where on Earth the map lies, if the file says.
    pub georeference: Option<Georeference>,
    /// Guesses that were made, and signs that the file was misread.
    pub diagnostics: Vec<Diagnostic>,
    /// The messages of the guesses alone.
    pub notes: Vec<String>,
    /// The messages of the warnings alone.
    pub warnings: Vec<String>,
}

impl Import {
    pub(super) fn new(
        heightmap: Heightmap,
        format: &'static str,
        height_kind: HeightKind,
        range: RangeInclusive<f32>,
    ) -> Self {
        Self {
            heightmap,
            format,
            height_kind,
            reading: height_kind.into(),
            range,
            black_and_white: None,
            voids: 0,
            georeference: None,
            diagnostics: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn of_heightmap(map: Heightmap, format: &'static str) -> Self {
        let (low, high) = crate::heightmap::range_of(map.samples());
        let range = map.altitude_of(low)..=map.altitude_of(high);
        Self::new(map, format, HeightKind::Elevation, range)
    }

    /// A picture, whose samples are stored as they are.
    pub(super) fn of_picture(
        format: &'static str,
        bits: u8,
        size: (u32, u32),
        samples: Vec<u16>,
    ) -> Result<Self, Fault> {
        let mut map = Heightmap::new(size.0, size.1, samples)?;
        let (low, high) = map.sample_range().into_inner();
        if meets_itself(&map) {
            map = map.with_edges(Edges::Wrap);
        }
        let range = f32::from(low) / 257.0..=f32::from(high) / 257.0;
        Ok(Self::new(map, format, HeightKind::Picture { bits }, range))
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        match diagnostic.is_warning {
            true => self.warnings.push(diagnostic.message.clone()),
            false => self.notes.push(diagnostic.message.clone()),
        }
        self.diagnostics.push(diagnostic);
    }

    pub(super) fn warn(&mut self, cause: super::Cause, message: impl Into<String>) {
        self.report(Diagnostic::warning(message, Some(cause)));
    }
}

/// Whether the mean step across the seams is at most three times that inside.
fn meets_itself(map: &Heightmap) -> bool {
    let (samples, width) = (map.samples(), map.width() as usize);
    let steps = |a: &[u16], b: &[u16]| {
        u64::from(
            a.iter()
                .zip(b)
                .map(|(a, b)| u32::from(a.abs_diff(*b)))
                .sum::<u32>(),
        )
    };
    let mut by_row = vec![0; map.rows() as usize];
    parallel::in_runs(&mut by_row, 64, &|first, sums| {
        for (y, sum) in (first..).zip(sums) {
            let (row, below) = samples[y * width..].split_at(width);
            *sum = steps(row, &row[1..]) + steps(row, below);
        }
    });
    let inside: u64 = by_row.iter().sum();
    let across = samples
        .chunks(width)
        .map(|row| steps(&row[..1], &row[width - 1..]))
        .sum::<u64>()
        + steps(&samples[..width], &samples[samples.len() - width..]);
    let seam = u128::from(map.width() + map.rows());
    u128::from(across) * (2 * samples.len() as u128 - seam) <= 3 * u128::from(inside) * seam
}
