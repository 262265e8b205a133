//! What the reader of any format gives.

use super::levels::{Levels, Pixels};
use crate::Heightmap;

/// A file's cells, in its own order of rows.
pub(crate) enum Cells {
    Levels(Levels),
    /// As they are stored, with NaN for a void.
    Values(Vec<f32>),
    /// One that Skyridge saved.
    Heightmap(Heightmap),
}

impl Cells {
    /// For floats that all lie between black and white, as terrain editors write them.
    pub fn of_shares(values: Vec<f32>) -> Self {
        if !values.iter().all(|value| (0.0..=1.0).contains(value)) {
            return Self::Values(values);
        }
        Self::Levels(Levels::new(
            16,
            values
                .iter()
                .map(|value| (value * 65_535.0 + 0.5) as u16)
                .collect(),
        ))
    }

    pub fn make_void(&mut self, cell: usize) {
        match self {
            Self::Levels(levels) => levels.make_void(cell),
            Self::Values(values) => values[cell] = f32::NAN,
            Self::Heightmap(_) => {
                *self =
                    Self::Values(std::mem::replace(self, Self::Values(Vec::new())).into_values());
                self.make_void(cell);
            }
        }
    }

    pub fn into_values(self) -> Vec<f32> {
        match self {
            Self::Levels(levels) => levels.into_values(),
            Self::Values(values) => values,
            Self::Heightmap(map) => map
                .samples()
                .iter()
                .map(|&sample| map.altitude_of(sample))
                .collect(),
        }
    }
}

impl From<Pixels> for Cells {
    fn from(pixels: Pixels) -> Self {
        match pixels {
            Pixels::Brightness(levels) => Self::Levels(levels),
            Pixels::Packed(_, values) => Self::Values(values),
        }
    }
}
