//! Sprites from pictures and sheets.

use crate::{Cause, Error, Picture, Sprite};

/// For frames whose file gives no time.
pub(crate) const DEFAULT_FRAME_MS: u32 = 100;

impl Sprite<'static> {
    /// A sprite of one frame.
    pub fn from_picture(picture: &Picture) -> Self {
        Self {
            width: picture.width(),
            height: picture.height(),
            pixels: picture.to_rgba().into(),
            durations_ms: vec![DEFAULT_FRAME_MS].into(),
        }
    }

    /// Cuts a sheet into frames of `[width, height]`, in reading order, each shown for `frame_ms`.
    pub fn from_sheet(sheet: &Picture, frame: [u32; 2], frame_ms: u32) -> Result<Self, Error> {
        let pixels: Vec<_> = sheet
            .cell_pixels(&sheet.to_rgba(), frame, "frame", Cause::FrameSize)?
            .flatten()
            .copied()
            .collect();
        let [width, height] = frame;
        let durations_ms = vec![frame_ms; pixels.len() / (width * height) as usize];
        Ok(Self {
            width,
            height,
            pixels: pixels.into(),
            durations_ms: durations_ms.into(),
        })
    }

    /// The same sprite with one colour made transparent, for art that has no alpha.
    #[must_use]
    pub fn with_color_key(mut self, key: [u8; 3]) -> Self {
        for pixel in self
            .pixels
            .to_mut()
            .iter_mut()
            .filter(|pixel| pixel[..3] == key)
        {
            *pixel = [0; 4];
        }
        self
    }
}
