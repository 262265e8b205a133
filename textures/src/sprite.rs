//! RGBA sprites with timed frames.

use crate::data::{Data, borrowed, slice};

/// One or more frames of R, G, B, A pixels. Alpha is not premultiplied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sprite<'a> {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Data<'a, [u8; 4]>,
    pub(crate) durations_ms: Data<'a, u32>,
}

impl<'a> Sprite<'a> {
    /// A sprite over borrowed pixels, frame after frame in rows from the top, with each frame's
    /// duration in milliseconds.
    ///
    /// # Panics
    /// If there are no pixels, or not one frame of them for each duration.
    pub const fn new(
        width: u32,
        height: u32,
        pixels: &'a [[u8; 4]],
        durations_ms: &'a [u32],
    ) -> Self {
        assert!(
            !pixels.is_empty()
                && pixels.len() == width as usize * height as usize * durations_ms.len(),
            "a sprite has one frame of pixels for each duration"
        );
        Self {
            width,
            height,
            pixels: borrowed(pixels),
            durations_ms: borrowed(durations_ms),
        }
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// How many frames there are: at least one.
    pub fn frame_count(&self) -> usize {
        self.durations_ms.len()
    }

    /// How long each frame shows, in milliseconds.
    pub fn durations_ms(&self) -> &[u32] {
        slice(&self.durations_ms)
    }

    /// A frame's pixels, in rows from the top.
    ///
    /// # Panics
    /// Past the last frame.
    pub fn frame(&self, index: usize) -> &[[u8; 4]] {
        let size = self.width as usize * self.height as usize;
        &self.pixels[index * size..][..size]
    }

    /// The index of the frame that shows at a time. The animation repeats.
    pub fn frame_at(&self, time_ms: u32) -> usize {
        let cycle = self
            .durations_ms
            .iter()
            .fold(0u32, |sum, &ms| sum.saturating_add(ms));
        if self.frame_count() == 1 || cycle == 0 {
            return 0;
        }
        let mut left = time_ms % cycle;
        let is_over = |duration: &&u32| {
            left.checked_sub(**duration)
                .map(|rest| left = rest)
                .is_some()
        };
        self.durations_ms.iter().take_while(is_over).count()
    }
}
