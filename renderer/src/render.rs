//! One frame, from the march to the sprites.

use std::{fmt, time::Instant};

use crate::camera::Projection;
use crate::profile::{Clock, Profile};
use crate::scene::{
    cell_colors::LitCells,
    stream::{CloseWindows, Windows},
};
use crate::shade::{self, Pass, Pipeline};
use crate::surface::CellShader;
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
    /// Whether a frame waits for land that comes from a source. A live view turns this off: it then shows
    /// coarser land until the rest has been loaded, so its pictures do depend on what came before.
    pub waits: bool,
    is_loading: bool,
    pipeline: Pipeline,
    land: Land,
}

/// What is kept of the land round the eye.
#[derive(Default)]
struct Land {
    windows: Windows,
    close: CloseWindows,
    lit_cells: Option<LitCells>,
}

impl Land {
    /// Brings it up to date for a view whose finest pass has this [`View::detail_bias`], and gives it to that.
    fn seen<'a>(
        &'a mut self,
        mut view: View<'a>,
        style: Style,
        detail_bias: f32,
    ) -> Result<View<'a>, Error> {
        if let Some(access) = view.access {
            self.windows.update(&view, access, style);
            access.check()?;
            view.windows = Some(&self.windows);
        }
        if style == Style::Smooth {
            view = view.with_crags();
            if let Some(crags) = view.crags {
                self.close.update(&view, crags, detail_bias);
                view.close = Some(&self.close);
            }
        } else if let Some(shader) = CellShader::new(&view).filter(|_| view.access.is_none()) {
            shader.refresh(&mut self.lit_cells);
            view.lit_cells = self.lit_cells.as_ref();
        }
        Ok(view)
    }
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
            waits: true,
            is_loading: false,
            pipeline: Pipeline::default(),
            land: Land::default(),
        }
    }

    /// Whether the last frame showed coarser land than it would have, had it waited.
    pub fn is_loading(&self) -> bool {
        self.is_loading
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
    /// If a number is not finite or out of its range, if a buffer does not have the frame's size, or if a
    /// source fails while the frame waits for it.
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
        let access = scene.access(camera.exact_position().truncate(), self.waits);
        let view = View::new(
            scene,
            access.as_ref(),
            camera,
            projection,
            time,
            self.simd,
            self.plain,
        );
        let (mut land, mut profile) = (std::mem::take(&mut self.land), self.profile.take());
        // From a thread of the pool, a stage begins without waking any other.
        let drawn = rayon::scope(|_| {
            frame.draw_rgba(|pixels, depth| {
                let start = profile.is_some().then(Instant::now);
                let finest =
                    Pass::all(self.samples).fold(0.0, |_, pass| pass.detail_bias(pixels.len()));
                let view = land.seen(view, self.style, finest)?;
                let Some((profile, start)) = profile.as_mut().zip(start) else {
                    self.draw(&view, pixels, depth);
                    return Ok::<_, Error>(());
                };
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
                Ok(())
            })
        });
        (self.land, self.profile) = (land, profile);
        self.is_loading = access.as_ref().is_some_and(|access| access.has_missed());
        drawn.and(access.map_or(Ok(()), |access| Ok(access.check()?)))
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
