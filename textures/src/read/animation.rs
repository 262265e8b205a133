//! What the animated formats share: collecting frames within a limit, and blending.

use crate::error::refuse;
use crate::sheet::DEFAULT_FRAME_MS;
use crate::{Error, Sprite};

/// Of all frames together: 256 MB.
const MAX_PIXELS: u64 = 1 << 26;

pub(super) struct Frames {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
    durations_ms: Vec<u32>,
}

impl Frames {
    /// `count` is how many frames are known to come.
    pub fn new(size: [u32; 2], count: u32) -> Result<Self, Error> {
        let mut frames = Self {
            size,
            pixels: Vec::new(),
            durations_ms: Vec::new(),
        };
        frames.reserve(u64::from(size[0] * size[1]) * u64::from(count))?;
        Ok(frames)
    }

    fn reserve(&mut self, more: u64) -> Result<(), Error> {
        if self.pixels.len() as u64 + more > MAX_PIXELS
            || self.pixels.try_reserve(more as usize).is_err()
        {
            refuse!(
                "the animation is too large: its frames may have 2^26 pixels together; shorten it or scale it down"
            );
        }
        Ok(())
    }

    /// Adds a frame, and returns it to be drawn on. A duration of 0 stands for the default.
    pub fn push(&mut self, screen: &[[u8; 4]], duration_ms: u32) -> Result<&mut [[u8; 4]], Error> {
        self.reserve(screen.len() as u64)?;
        let start = self.pixels.len();
        self.pixels.extend_from_slice(screen);
        self.durations_ms.push(if duration_ms == 0 {
            DEFAULT_FRAME_MS
        } else {
            duration_ms
        });
        Ok(&mut self.pixels[start..])
    }

    pub fn finish(self, format: &str) -> Result<Sprite<'static>, Error> {
        if self.durations_ms.is_empty() {
            return Err(Error::damaged(format, "it has no frame"));
        }
        Ok(Sprite {
            width: self.size[0],
            height: self.size[1],
            pixels: self.pixels.into(),
            durations_ms: self.durations_ms.into(),
        })
    }
}

/// One pixel laid over another. Neither is premultiplied.
pub(super) fn over(top: [u8; 4], bottom: [u8; 4]) -> [u8; 4] {
    if top[3] == 255 || bottom[3] == 0 {
        return top;
    }
    let upper = 255 * u32::from(top[3]);
    let lower = u32::from(255 - top[3]) * u32::from(bottom[3]);
    let total = upper + lower;
    let mix = |channel: usize| {
        let sum = u32::from(top[channel]) * upper + u32::from(bottom[channel]) * lower;
        ((sum + total / 2) / total) as u8
    };
    [mix(0), mix(1), mix(2), ((total + 127) / 255) as u8]
}
