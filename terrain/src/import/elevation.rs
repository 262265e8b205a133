//! From a file's altitudes to a heightmap: find the voids, round to 16 bits, fill the voids.

use glam::Vec2;
use rayon::prelude::*;

use super::error::{Fault, refuse, zeros};
use super::{Cause, Diagnostic, HeightKind, Import, Voids, voids};
use crate::{Georeference, Heightmap, georeference::Units, parallel};

/// Values that mark voids in files that forget to say so. Zero is not among them.
const CUSTOMARY_NODATA: [f32; 7] = [
    -999_999.0, -99_999.0, -32_768.0, -32_767.0, -9999.0, 32_767.0, 65_535.0,
];

/// No altitude is this large, while the ends of float32, however they were rounded, mark voids.
const ABSURD: f32 = 1e30;

/// The samples that the land spans at most. The rest are room to dig and to build.
const LAND_STEPS: f64 = 49_152.0;

/// A grid as a file holds it, in rows from the north.
pub(super) struct Elevation {
    pub format: &'static str,
    pub size: (u32, u32),
    pub values: Vec<f32>,
    /// The value that the file declares to mark voids.
    pub nodata: Option<f32>,
    /// A value v is `gain * v + bias` metres high. The gain is positive.
    pub gain: f64,
    pub bias: f64,
    pub georeference: Option<Georeference>,
    pub notes: Vec<Diagnostic>,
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

impl Elevation {
    pub fn new(format: &'static str, size: (u32, u32), values: Vec<f32>) -> Self {
        Self {
            format,
            size,
            values,
            nodata: None,
            gain: 1.0,
            bias: 0.0,
            georeference: None,
            notes: Vec::new(),
        }
    }

    pub fn note(&mut self, message: impl Into<String>, cause: Option<Cause>) {
        self.notes.push(Diagnostic::note(message, cause));
    }

    /// For a file that does not say what its heights are in: the units of its ground, if it has any.
    pub fn assume_vertical_units(&mut self) {
        if let Some(Georeference {
            units: Units::Ground(metres),
            ..
        }) = self.georeference
            && (metres - 0.3048).abs() < 1e-5
        {
            (self.gain, self.bias) = (self.gain * metres, self.bias * metres);
            let message = "the ground is in feet, so the heights are taken for feet too";
            self.note(message, Some(Cause::FeetAssumed));
        }
    }

    pub fn into_import(mut self, treatment: Voids) -> Result<Import, Fault> {
        let nodata = self.nodata.unwrap_or(f32::NAN);
        let parts = self
            .values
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
                self.note(message, None);
            }
        }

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
        let voids =
            voids::fill_or_flatten(&mut samples, self.size.0 as usize, treatment, lowest as u16);

        let metres = |value: f64| (self.gain * value + self.bias) as f32;
        let offset = metres(f64::from(low) - lowest * step);
        let scale = (step * self.gain) as f32;
        if !(offset.abs() < ABSURD && scale.is_normal() && scale < ABSURD) {
            refuse!(
                "its heights, from {low:e} to {high:e} times {:e}, are not usable; rescale them with `gdal_translate -scale`",
                self.gain
            );
        }
        let cell_size = self
            .georeference
            .as_ref()
            .map_or(Vec2::ONE, Georeference::ground_cell_size);
        if !cell_size
            .to_array()
            .iter()
            .all(|side| (1e-9..1e9).contains(side))
        {
            refuse!(
                "its coordinates give cells of {} x {} m; correct them with `gdal_translate -a_ullr`",
                cell_size.x,
                cell_size.y
            );
        }
        let map = Heightmap::new(self.size.0, self.size.1, samples)?
            .with_offset_and_scale(offset, scale)
            .with_cell_size(cell_size);
        let range = metres(low.into())..=metres(high.into());
        let mut import = Import::new(map, self.format, HeightKind::Elevation, range);
        (import.voids, import.georeference) = (voids, self.georeference);
        self.notes.into_iter().for_each(|note| import.report(note));
        Ok(import)
    }
}
