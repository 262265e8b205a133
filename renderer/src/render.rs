//! One frame, from the march to the sprites.

use std::{fmt, time::Instant};

use crate::camera::Projection;
use crate::profile::{Clock, Profile};
use crate::shade::{self, Pass, Pipeline};
use crate::view::View;
use crate::{Camera, Error, Frame, Scene, SimdLevel, Style};

/// Draws frames, and keeps its working memory from one to the next.
///
/// It uses the current `rayon` thread pool. A picture depends only on the scene, the camera, the
/// time and the fields below: never on the threads, or on what was drawn before.
pub struct Renderer {
    /// What the land looks like.
    pub style: Style,
    /// Terrain alone, in its stored colours under a flat sky.
    pub plain: bool,
    /// Samples per pixel, from 1 to 256. Outlines get them all; beyond four, the rest of the picture gets a quarter.
    pub samples: u32,
    /// The vector instructions to use.
    pub simd: SimdLevel,
    /// If there is one, each frame adds its times to it.
    pub profile: Option<Profile>,
    pipeline: Pipeline,
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

impl Renderer {
    /// The most samples that a pixel may have.
    pub const MAX_SAMPLES: u32 = 256;

    /// A renderer of the smooth style, with one sample per pixel.
    pub fn new() -> Self {
        Self {
            style: Style::default(),
            plain: false,
            samples: 1,
            simd: SimdLevel::default(),
            profile: None,
            pipeline: Pipeline::default(),
        }
    }

    /// About the most bytes that it keeps for frames of this size.
    pub fn bytes_needed(&self, size: glam::UVec2) -> u64 {
        let passes = Pass::all(self.samples.clamp(1, Self::MAX_SAMPLES));
        passes
            .map(|pass| pass.bytes(size.as_usizevec2().element_product(), self.style))
            .max()
            .unwrap_or(0)
    }

    /// Draws what the camera sees `time` seconds after clouds, ripples and sprites began to move.
    ///
    /// From inside the ground, the picture is dark earth at depth 0. From under water, the water is left out.
    ///
    /// # Errors
    /// If a number is not finite or out of its range, or a buffer does not have the frame's size.
    pub fn render(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        time: f64,
        frame: Frame,
    ) -> Result<(), Error> {
        camera.check()?;
        if !time.is_finite() {
            return Err(Error("the time must be finite".into()));
        }
        if !(1..=Self::MAX_SAMPLES).contains(&self.samples) {
            return Err(Error(format!(
                "{} samples per pixel; there must be from 1 to {}",
                self.samples,
                Self::MAX_SAMPLES
            )));
        }
        let projection = Projection::new(camera, frame.size());
        let view = View::new(scene, camera, projection, time, self.simd, self.plain);
        // From a thread of the pool, a stage begins without waking any other.
        rayon::scope(|_| {
            frame.draw_rgba(|pixels, depth| {
                let Some(mut profile) = self.profile.take() else {
                    self.draw(&view, pixels, depth);
                    return Ok(());
                };
                let start = Instant::now();
                Pipeline::prepare(&view, self.style);
                profile.add("preparing", start.elapsed());
                let clock = &Clock::start();
                self.draw(
                    &View {
                        clock: Some(clock),
                        ..view
                    },
                    pixels,
                    depth,
                );
                profile.add_frame(clock);
                self.profile = Some(profile);
                Ok(())
            })
        })
    }

    fn draw(&mut self, view: &View, pixels: &mut [[u8; 4]], mut depth: Option<&mut [f32]>) {
        if view.is_buried(self.style == Style::Smooth) {
            pixels.fill(shade::EARTH);
            depth.unwrap_or_default().fill(0.0);
            return;
        }
        // A depth is that of the pixel's centre, which several samples miss.
        let for_depth = Pass::all(1).find(|_| self.samples > 1 && depth.is_some());
        for pass in for_depth.into_iter().chain(Pass::all(self.samples)) {
            (self.pipeline).draw(view, self.style, pass, pixels, depth.take());
        }
    }
}

/// A derived `Debug` would print megabytes.
impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Renderer")
            .field("style", &self.style)
            .field("plain", &self.plain)
            .field("samples", &self.samples)
            .field("simd", &format_args!("{}", self.simd))
            .finish_non_exhaustive()
    }
}
