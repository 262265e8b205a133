//! From a file's altitudes to a heightmap: find the voids, round to 16 bits, fill the voids.

use std::ops::RangeInclusive;

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use super::error::{Fault, quoted, refuse, without_coordinates, zeros};
use super::metadata::{Metadata, metres_in};
use super::{Cause, Diagnostic, HeightKind, Import, Voids, samples::SampleType, voids};
use crate::{Georeference, Heightmap, parallel};

/// Values that mark voids in files that forget to say so. Zero is not among them.
const CUSTOMARY_NODATA: [f32; 7] = [
    -999_999.0, -99_999.0, -32_768.0, -32_767.0, -9999.0, 32_767.0, 65_535.0,
];

/// No altitude is this large, while the ends of float32, however they were rounded, mark voids.
const ABSURD: f32 = 1e30;

/// The samples that the land spans at most. The rest are room to dig and to build.
const LAND_STEPS: f64 = 49_152.0;

pub(super) fn marks_a_void(value: f32) -> bool {
    value.abs() >= ABSURD || CUSTOMARY_NODATA.contains(&value)
}

/// A grid as a file holds it, in rows from the north.
pub(super) struct Elevation {
    values: Vec<f32>,
    /// The value that the file declares to mark voids, or NaN.
    nodata: f32,
    /// Of the values that are not voids.
    statistics: Statistics,
    /// A value v is `gain * v + bias` metres high. The gain is positive.
    gain: f64,
    bias: f64,
}

/// The values that are not voids, as far as they have been seen.
#[derive(Clone, Copy)]
struct Statistics {
    low: f32,
    high: f32,
    whole_numbers: bool,
    /// Which of the customary marks occur. They are not yet in `low` and `high`.
    marks: [bool; CUSTOMARY_NODATA.len()],
}

impl Statistics {
    const EMPTY: Self = Self {
        low: f32::INFINITY,
        high: f32::NEG_INFINITY,
        whole_numbers: true,
        marks: [false; _],
    };

    fn of(values: &[f32], nodata: f32) -> Self {
        let mut statistics = Self::EMPTY;
        for &value in values
            .iter()
            .filter(|&&value| value.abs() < ABSURD && value != nodata)
        {
            if value.abs() >= 9999.0
                && let Some(mark) = CUSTOMARY_NODATA.iter().position(|&mark| mark == value)
            {
                statistics.marks[mark] = true;
            } else {
                statistics.include(value);
            }
        }
        statistics
    }

    fn include(&mut self, value: f32) {
        self.low = if value < self.low { value } else { self.low };
        self.high = if value > self.high { value } else { self.high };
        self.whole_numbers &= value == value as i32 as f32;
    }

    fn merge(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            whole_numbers: self.whole_numbers && other.whole_numbers,
            marks: std::array::from_fn(|mark| self.marks[mark] || other.marks[mark]),
        }
    }
}

/// The gain and the bias that turn a file's values into metres.
pub(super) fn to_metres(
    metadata: &Metadata,
    place: Option<&Georeference>,
    notes: &mut Vec<Diagnostic>,
) -> (f64, f64) {
    let of_system = metadata.crs.as_ref().and_then(|crs| crs.vertical_unit);
    let of_band = metadata
        .unit
        .as_deref()
        .filter(|name| !name.is_empty())
        .map(|name| metres_in(name).ok_or(name));
    let ground = place.map(|place| &place.crs).filter(|crs| crs.is_in_feet());
    let unit = match (of_band, of_system, ground) {
        (Some(Ok(metres)), sign, _) => metres.copysign(sign.unwrap_or(1.0)),
        (_, Some(metres), _) => metres,
        (Some(Err(name)), ..) => {
            let message = format!(
                "the unit {} is unknown, so the heights are taken for metres",
                quoted(name.as_bytes())
            );
            notes.push(Diagnostic::warning(message, Some(Cause::UnitUnknown)));
            1.0
        }
        (None, None, Some(feet)) => {
            let message = "the ground is in feet, so the heights are taken for feet too";
            notes.push(Diagnostic::note(message, Some(Cause::FeetAssumed)));
            feet.unit
        }
        (None, None, None) => 1.0,
    };
    (
        metadata.scale.unwrap_or(1.0) * unit,
        metadata.offset.unwrap_or(0.0) * unit,
    )
}

impl Elevation {
    pub fn new(
        mut values: Vec<f32>,
        metadata: &Metadata,
        place: Option<&Georeference>,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self, Fault> {
        let mut nodata = metadata.nodata.map_or(f32::NAN, |nodata| nodata as f32);
        let parts = values
            .par_chunks(1 << 16)
            .map(|values| Statistics::of(values, nodata));
        let mut statistics = parts.reduce(|| Statistics::EMPTY, Statistics::merge);
        let Statistics {
            low, high, marks, ..
        } = statistics;
        if low > high {
            refuse!("every cell is nodata, so there is no land; check the area that was exported");
        }
        // An ocean trench may really be 9999 m deep, but then other cells are nearly as deep.
        let near = ((high - low) / 10.0).max(100.0);
        for (mark, _) in CUSTOMARY_NODATA
            .into_iter()
            .zip(marks)
            .filter(|&(_, occurs)| occurs)
        {
            if (low - near..=high + near).contains(&mark) {
                statistics.include(mark);
            } else {
                let message =
                    format!("{mark} lies far from every other height, so it is taken for nodata");
                notes.push(Diagnostic::note(message, None));
            }
        }
        let (gain, bias) = to_metres(metadata, place, notes);
        // Depths, or a scale below 0.
        if gain < 0.0 {
            values.iter_mut().for_each(|value| *value = -*value);
            (statistics.low, statistics.high, nodata) =
                (-statistics.high, -statistics.low, -nodata);
        }
        Ok(Self {
            values,
            nodata,
            statistics,
            gain: gain.abs(),
            bias,
        })
    }

    /// The altitudes of the ends of an unsigned type.
    pub fn black_and_white(&self, stored: SampleType) -> Option<RangeInclusive<f32>> {
        let SampleType::Unsigned(bits) = stored else {
            return None;
        };
        let white = 2_f64.powi(bits.into()) - 1.0;
        Some(self.bias as f32..=(self.bias + self.gain * white) as f32)
    }

    pub fn into_import(
        self,
        format: &'static str,
        size: UVec2,
        place: Option<Georeference>,
        treatment: Voids,
    ) -> Result<Import, Fault> {
        let (statistics, nodata) = (self.statistics, self.nodata);
        let Statistics {
            low,
            high,
            whole_numbers,
            ..
        } = statistics;
        let span = f64::from(high) - f64::from(low);
        // Whole numbers fall exactly on samples that are a power of two apart.
        let step = match span {
            0.0 => 1.0 / 256.0,
            ..=65_534.0 if whole_numbers => {
                1.0 / f64::from(1_u32 << ((LAND_STEPS / span) as u32).max(1).ilog2())
            }
            _ => span / LAND_STEPS,
        };
        let lowest = ((65_536.0 - span / step) / 2.0).floor().max(1.0);
        let (per_step, shift) = (step.recip(), lowest + 0.5 - f64::from(low) / step);
        let mut samples = zeros(self.values.len())?;
        parallel::update(&mut samples, |cell, _| {
            let value = self.values[cell];
            if (low..=high).contains(&value) && value != nodata {
                ((f64::from(value) * per_step + shift) as u16).max(1)
            } else {
                voids::VOID
            }
        });
        drop(self.values);
        let voids = voids::fill_or_flatten(&mut samples, size.x as usize, treatment, lowest as u16);

        let metres = |value: f64| (self.gain * value + self.bias) as f32;
        let offset = metres(f64::from(low) - lowest * step);
        let scale = (step * self.gain) as f32;
        if !(offset.abs() < ABSURD && scale.is_normal() && scale < ABSURD) {
            refuse!(
                "its heights, from {low:e} to {high:e} times {:e}, are not usable; rescale them with `gdal_translate -scale {low:e} {high:e} 0 255 -ot Float32 -a_scale 1 -a_offset 0 INPUT terrain.tif`",
                self.gain
            );
        }
        let cell_size = place
            .as_ref()
            .map_or(Vec2::ONE, Georeference::ground_cell_size);
        if !cell_size
            .to_array()
            .iter()
            .all(|side| (1e-9..1e9).contains(side))
        {
            refuse!(
                "its coordinates give cells of {} x {} m; {}",
                cell_size.x,
                cell_size.y,
                without_coordinates(size)
            );
        }
        let map = Heightmap::new(size.x, size.y, samples)?
            .with_offset_and_scale(offset, scale)
            .with_cell_size(cell_size);
        let range = metres(low.into())..=metres(high.into());
        let mut import = Import::new(map, format, HeightKind::Elevation, range);
        (import.voids, import.georeference) = (voids, place);
        Ok(import)
    }
}
