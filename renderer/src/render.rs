//! One frame, from the march to the sprites.

use std::fmt;

use glam::{UVec2, Vec2};
use rayon::prelude::*;
use skyridge_system::Instant;

use crate::air::Daylight;
use crate::pinhole::Pinhole;
use crate::profile::{Clock, Profile};
use crate::scene::{
    cell_colors::LitCells,
    stream::{CloseWindows, Windows},
};
use crate::shade::{self, Pass, Pipeline};
use crate::surface::CellShader;
use crate::view::View;
use crate::{Camera, Error, Frame, Projection, Scene, SimdLevel, Style};
use crate::{camera::Lens, panorama, resample::Piece};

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
    /// Whether each frame keeps what [`distance_at`](Self::distance_at) tells. That is free in the smooth style's
    /// perspective.
    pub keeps_distances: bool,
    is_loading: bool,
    distances: Distances,
    piece: Piece,
    pipeline: Pipeline,
    land: Land,
}

/// Where the last frame's are.
enum Distances {
    None,
    /// In the pipeline.
    Marched(Pinhole),
    Stored(UVec2, Vec<f32>),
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
            keeps_distances: false,
            is_loading: false,
            distances: Distances::None,
            piece: Piece::default(),
            pipeline: Pipeline::default(),
            land: Land::default(),
        }
    }

    /// Whether the last frame showed coarser land than it would have, had it waited.
    pub fn is_loading(&self) -> bool {
        self.is_loading
    }

    /// The straight distance to the land or water in a pixel of the last frame, to within about a pixel; infinity
    /// for sky. It is `None` outside the frame, and without [`keeps_distances`](Self::keeps_distances).
    pub fn distance_at(&self, pixel: UVec2) -> Option<f32> {
        match &self.distances {
            Distances::Marched(pinhole)
                if (pixel.x as usize) < pinhole.width && (pixel.y as usize) < pinhole.height =>
            {
                let inverse_depth = self
                    .pipeline
                    .inverse_depth_at(pixel.as_usizevec2(), pinhole.width);
                Some(pinhole.ray(pixel.as_dvec2() + 0.5).length() as f32 / inverse_depth.abs())
            }
            Distances::Stored(size, distances) if pixel.cmplt(*size).all() => {
                Some(distances[pixel.y as usize * size.x as usize + pixel.x as usize])
            }
            _ => None,
        }
    }

    /// About the most bytes that it keeps for frames of this size.
    pub fn bytes_needed(&self, size: UVec2) -> u64 {
        let passes = Pass::all(self.samples.clamp(1, Self::MAX_SAMPLES));
        passes
            .map(|pass| pass.bytes(size.as_usizevec2().element_product(), self.style))
            .max()
            .unwrap_or(0)
    }

    /// Draws what the camera sees `time` seconds after clouds, ripples, sprites and models began to move.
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
        let size = frame.size();
        if size.x > Frame::MAX_SIDE && camera.projection != Projection::Panorama {
            return Err(Error(format!(
                "a {}x{} frame must have sides from 1 to {}",
                size.x,
                size.y,
                Frame::MAX_SIDE
            )));
        }
        let access = scene.access(camera.exact_position().truncate(), self.waits);
        let (simd, plain) = (self.simd, self.plain);
        let eye = camera.exact_position().truncate();
        let reach = if matches!(camera.projection, Projection::Orthographic(_)) {
            f64::INFINITY
        } else {
            camera.far.into()
        };
        let lamps = match plain {
            true => Vec::new(),
            false => scene.lamps(
                access.as_ref(),
                access.as_ref().map_or(eye, |access| access.local(eye)),
                reach,
                || Daylight::new(scene).unlit.y,
            ),
        };
        let view = |pinhole: Pinhole| View {
            lamps: &lamps,
            ..View::new(scene, access.as_ref(), camera, pinhole, time, simd, plain)
        };
        let (mut land, mut profile) = (std::mem::take(&mut self.land), self.profile.take());
        let mut stored = match std::mem::replace(&mut self.distances, Distances::None) {
            Distances::Stored(_, distances) if self.keeps_distances => distances,
            _ => Vec::new(),
        };
        let draw = |pixels: &mut [[u8; 4]], mut depth: Option<&mut [f32]>| {
            let (clock, is_stored) = (
                profile.is_some().then(Clock::start),
                self.keeps_distances && camera.projection != Projection::Perspective,
            );
            let view = |pinhole: Pinhole| View {
                clock: clock.as_ref(),
                ..view(pinhole)
            };
            stored.resize(if is_stored { pixels.len() } else { 0 }, 0.0);
            let own = if is_stored {
                Some(&mut stored[..])
            } else {
                depth.as_deref_mut()
            };
            self.pipeline.keeps_depth = self.keeps_distances && !is_stored;
            match camera.projection {
                Projection::Perspective => {
                    let pinhole = Pinhole::new(camera, size);
                    let is_marched = self.draw(&mut land, view(pinhole), pixels, own)?;
                    if is_marched && self.keeps_distances {
                        self.distances = Distances::Marched(pinhole);
                    }
                }
                Projection::Panorama => {
                    self.draw_panorama(&mut land, Lens::new(camera, size), view, pixels, own)?
                }
                Projection::Orthographic(_) => {
                    self.draw_orthographic(camera, size, view, pixels, own)
                }
            }
            if is_stored {
                depth
                    .into_iter()
                    .for_each(|depth| depth.copy_from_slice(&stored));
                self.distances = Distances::Stored(size, stored);
            }
            profile
                .iter_mut()
                .zip(&clock)
                .for_each(|(profile, clock)| profile.add_frame(clock));
            Ok::<_, Error>(())
        };
        // From a thread of the pool, a stage begins without waking any other.
        let drawn = rayon::scope(|_| frame.draw_rgba(draw));
        (self.land, self.profile) = (land, profile);
        self.is_loading = access.as_ref().is_some_and(|access| access.has_missed());
        drawn.and(access.map_or(Ok(()), |access| Ok(access.check()?)))
    }

    fn draw_panorama<'a>(
        &mut self,
        land: &mut Land,
        lens: Lens,
        view: impl Fn(Pinhole) -> View<'a>,
        pixels: &mut [[u8; 4]],
        mut depth: Option<&mut [f32]>,
    ) -> Result<(), Error> {
        let (mut piece, rows, width) = (
            std::mem::take(&mut self.piece),
            panorama::rows_on_the_sphere(&lens),
            (2.0 * lens.centre.x) as usize,
        );
        for beyond in [0..rows.start * width, rows.end * width..pixels.len()] {
            pixels[beyond.clone()].fill([0, 0, 0, 255]);
            depth
                .iter_mut()
                .for_each(|depth| depth[beyond.clone()].fill(f32::INFINITY));
        }
        for tile in panorama::tiles(lens) {
            piece.resize(tile.size(), depth.is_some());
            self.draw(
                land,
                view(tile.pinhole),
                &mut piece.pixels,
                depth.is_some().then_some(&mut piece.depths),
            )?;
            tile.fill(&lens, pixels, &piece, Piece::color);
            depth
                .iter_mut()
                .for_each(|depth| tile.fill(&lens, depth, &piece, Piece::depth));
        }
        self.piece = piece;
        Ok(())
    }

    fn draw_orthographic<'a>(
        &mut self,
        camera: &Camera,
        size: UVec2,
        view: impl Fn(Pinhole) -> View<'a>,
        pixels: &mut [[u8; 4]],
        depth: Option<&mut [f32]>,
    ) {
        let (lens, [forward, right, down]) = (Lens::new(camera, size), camera.axes());
        // The same rays, as a camera without roll has them.
        let level = if forward.z.abs() > 1.0 - 1e-12 {
            right
        } else {
            glam::DVec3::Z.cross(forward).normalize()
        };
        let mut pinhole = Pinhole {
            right: level,
            down: level.cross(forward),
            focal: lens.pixel.recip(),
            ..Pinhole::new(camera, size)
        };
        let turn = Vec2::new(
            right.dot(pinhole.right) as f32,
            right.dot(pinhole.down) as f32,
        );
        let (style, pitch) = (self.style, (lens.pixel, self.samples));
        if down.dot(pinhole.down) > 1.0 - 1e-12 {
            return self
                .pipeline
                .draw_parallel(&view(pinhole), style, pitch, pixels, depth);
        }
        let (piece, extent) = (&mut self.piece, size.as_vec2());
        piece.resize(
            (turn.abs() * extent.x + turn.perp().abs() * extent.y + 3.0).as_uvec2(),
            depth.is_some(),
        );
        (pinhole.width, pinhole.height, pinhole.centre) = (
            piece.size.x as usize,
            piece.size.y as usize,
            piece.size.as_dvec2() / 2.0,
        );
        self.pipeline.draw_parallel(
            &view(pinhole),
            style,
            pitch,
            &mut piece.pixels,
            depth.is_some().then_some(&mut piece.depths),
        );
        let point = |index: usize| {
            let pixel = Vec2::new(
                (index % size.x as usize) as f32,
                (index / size.x as usize) as f32,
            );
            pinhole.centre.as_vec2() + turn.rotate(pixel + 0.5 - extent / 2.0)
        };
        pixels
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, pixel)| *pixel = piece.color(point(index)));
        (depth.unwrap_or_default().par_iter_mut().enumerate())
            .for_each(|(index, depth)| *depth = piece.depth(point(index)));
    }

    /// Draws a pinhole's picture, and tells whether it was marched.
    fn draw(
        &mut self,
        land: &mut Land,
        view: View,
        pixels: &mut [[u8; 4]],
        mut depth: Option<&mut [f32]>,
    ) -> Result<bool, Error> {
        let finest = Pass::all(self.samples).fold(0.0, |_, pass| pass.detail_bias(pixels.len()));
        let start = view.clock.map(|clock| (clock, Instant::now()));
        let view = &land.seen(view, self.style, finest)?;
        if let Some((clock, start)) = start {
            Pipeline::prepare(view, self.style);
            clock.add_preparing(start.elapsed());
        }
        if view.is_buried(self.style == Style::Smooth) {
            pixels.fill(shade::EARTH);
            depth.unwrap_or_default().fill(0.0);
            return Ok(false);
        }
        // A depth is that of the pixel's centre, which several samples miss.
        let for_depth = Pass::all(1).find(|_| self.samples > 1 && depth.is_some());
        for pass in for_depth.into_iter().chain(Pass::all(self.samples)) {
            (self.pipeline).draw(view, self.style, (pass, finest), pixels, depth.take());
        }
        Ok(true)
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
