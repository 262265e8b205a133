//! Heights from a picture's brightness, or packed into its colours.

use glam::UVec2;

use super::error::{Fault, refuse, reserve};
use super::{Cause, Diagnostic, Encoding, Import, ImportOptions, Voids, voids};

/// A picture's brightness, from 0 to 65,535.
#[derive(Default)]
pub(crate) struct Levels {
    /// As it was stored: 8 or 16.
    pub bits: u8,
    /// The 1, 2 or 4 bits that were widened to those 8.
    pub narrow_bits: Option<u8>,
    pub samples: Vec<u16>,
    /// Of the samples up to the last that is not opaque.
    alpha: Vec<u16>,
    /// How many pixels are far from grey.
    colorful: usize,
}

impl Levels {
    pub fn new(bits: u8, samples: Vec<u16>) -> Self {
        Self {
            bits,
            samples,
            ..Self::default()
        }
    }

    pub fn is_grey(&self) -> bool {
        self.colorful <= self.samples.len() / 20
    }

    fn set_alpha(&mut self, cell: usize, alpha: u16) {
        if self.alpha.len() <= cell {
            self.alpha.resize(cell + 1, u16::MAX);
        }
        self.alpha[cell] = alpha;
    }

    pub fn make_void(&mut self, cell: usize) {
        self.set_alpha(cell, 0);
    }

    /// The sample for a stored value of 1.
    fn stored(&self) -> f32 {
        65_535.0 / ((1_u32 << self.narrow_bits.unwrap_or(self.bits)) - 1) as f32
    }

    pub fn into_values(self) -> Vec<f32> {
        let mut values: Vec<f32> = self
            .samples
            .iter()
            .map(|&sample| (f32::from(sample) / self.stored()).round())
            .collect();
        for (value, _) in values
            .iter_mut()
            .zip(&self.alpha)
            .filter(|pair| *pair.1 == 0)
        {
            *value = f32::NAN;
        }
        values
    }

    /// Whether the picture is of one colour, and its alpha is more than a mask.
    fn has_relief_in_alpha(&self) -> bool {
        let is_shown = |cell: &usize| self.alpha.get(*cell) != Some(&0);
        let mut shown = (0..self.samples.len())
            .filter(is_shown)
            .map(|cell| self.samples[cell]);
        let mut partial = self
            .alpha
            .iter()
            .filter(|alpha| (1..u16::MAX).contains(*alpha));
        partial
            .next()
            .is_some_and(|first| partial.any(|alpha| alpha != first))
            && shown
                .next()
                .is_some_and(|first| shown.all(|sample| sample == first))
    }

    pub fn into_import(
        mut self,
        format: &'static str,
        size: UVec2,
        nodata: Option<f64>,
        treatment: Voids,
    ) -> Result<Import, Fault> {
        let mut notes = Vec::new();
        if !self.is_grey() {
            let message = "this is a colour picture, and its brightness is taken for height";
            notes.push(Diagnostic::warning(message, Some(Cause::EncodingMissing)));
        }
        if self.has_relief_in_alpha() {
            self.alpha.resize(self.samples.len(), u16::MAX);
            self.samples = std::mem::take(&mut self.alpha);
            notes.push(Diagnostic::note(
                "only the alpha channel varies, so that is taken for height",
                None,
            ));
        }
        let nodata = nodata.map(|nodata| nodata as f32 * self.stored());
        let mut count = 0;
        if nodata.is_some() || !self.alpha.is_empty() {
            let is_void = |cell: usize, sample: u16| {
                self.alpha.get(cell) == Some(&0) || nodata == Some(sample.into())
            };
            count = voids::fill_marked(&mut self.samples, size.x as usize, is_void, treatment);
        }
        let mut import = Import::of_picture(format, self.bits, size.into(), self.samples)?;
        import.voids = count;
        notes.into_iter().for_each(|note| import.report(note));
        Ok(import)
    }
}

/// Turns rows of pixels into heights.
pub(crate) enum Pixels {
    Brightness(Levels),
    Packed(Encoding, Vec<f32>),
}

impl Pixels {
    pub fn new(
        format: &str,
        size: UVec2,
        channels: usize,
        bits: u8,
        options: &ImportOptions,
    ) -> Result<Self, Fault> {
        if channels < 3 || bits != 8 {
            let kind = if channels < 3 { "grey" } else { "colour" };
            refuse_encoding(options, &format!("{bits}-bit {kind} {format}"))?;
        }
        let cells = size.element_product() as usize;
        Ok(match options.encoding {
            Some(encoding) => Self::Packed(encoding, reserve(cells)?),
            None => Self::Brightness(Levels::new(bits, reserve(cells)?)),
        })
    }

    /// Takes the next pixels, with 16 bits to a channel: grey or R, G, B, then perhaps alpha.
    pub fn push(&mut self, values: &[u16], channels: usize) {
        let pixels = values.chunks_exact(channels);
        match self {
            Self::Brightness(levels) if channels == 1 => levels.samples.extend(values),
            Self::Brightness(levels) => {
                for pixel in pixels {
                    if let [_, alpha] | [_, _, _, alpha] = *pixel
                        && alpha < u16::MAX
                    {
                        levels.set_alpha(levels.samples.len(), alpha);
                    }
                    let [red, green, blue] =
                        pixel.first_chunk().unwrap_or(&[pixel[0]; 3]).map(u32::from);
                    levels.colorful +=
                        usize::from(red.abs_diff(green).max(green.abs_diff(blue)) > 12 * 257);
                    levels
                        .samples
                        .push(((299 * red + 587 * green + 114 * blue + 500) / 1000) as u16);
                }
            }
            Self::Packed(encoding, values) => {
                let byte =
                    |channel: Option<&u16>| channel.map_or(u8::MAX, |channel| (channel >> 8) as u8);
                values.extend(pixels.map(|pixel| {
                    encoding.decode([0, 1, 2, 3].map(|channel| byte(pixel.get(channel))))
                }));
            }
        }
    }

    /// Takes the next pixels as bytes; 16-bit ones have the high byte first.
    pub fn push_bytes(&mut self, bytes: &[u8], channels: usize, bits: u8) {
        let values: Vec<u16> = match bits {
            16 => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_be_bytes(pair))
                .collect(),
            _ => bytes.iter().map(|&byte| u16::from(byte) * 257).collect(),
        };
        self.push(&values, channels);
    }
}

/// Only 8-bit colour can hold packed heights.
pub(super) fn refuse_encoding(options: &ImportOptions, what: &str) -> Result<(), Fault> {
    if options.encoding.is_some() {
        refuse!(EncodingUnused: "an encoding is for 8-bit colour pictures, and this is a {what}");
    }
    Ok(())
}
