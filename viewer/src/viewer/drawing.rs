//! A viewer's frames, and what they cost.

use std::time::Duration;

use glam::UVec2;
use skyridge_renderer::Frame;
use skyridge_world::Error;
use skyridge_world::instruments::{Page, draw_attribution, draw_message};

use super::{LONGEST_FRAME, Viewer};
use crate::resolution::Cost;
use crate::upscale::upscale;

/// Land that comes sooner than this, as it does in a steady flight, is not worth a message.
const NOTICEABLE_WAIT: Duration = Duration::from_millis(300);

/// Samples per pixel while the camera rests, and while time stands still too.
const RESTING_SAMPLES: u32 = 4;
const PAUSED_SAMPLES: u32 = 16;

impl Viewer {
    /// Fills a window's pixels, and tells at what size the land was drawn. `clock` gives the time since any moment.
    ///
    /// It never waits for a source: it shows coarser land, and says that it is loading.
    pub fn draw(&mut self, frame: Frame, clock: impl Fn() -> Duration) -> Result<UVec2, Error> {
        let waits = (self.stage.waits, self.renderer.waits);
        (self.stage.waits, self.renderer.waits) = (false, false);
        let drawn = self.draw_at_once(frame, clock);
        (self.stage.waits, self.renderer.waits) = waits;
        drawn
    }

    fn draw_at_once(&mut self, frame: Frame, clock: impl Fn() -> Duration) -> Result<UVec2, Error> {
        let (start, window, shot) = (clock(), frame.size(), self.shot());
        let (size, samples) = match (self.is_resting(), self.is_paused) {
            (false, _) => (self.resolution.size(window), 1),
            (true, false) => (self.resolution.full_size(window), RESTING_SAMPLES),
            (true, true) => (self.resolution.full_size(window), PAUSED_SAMPLES),
        };
        let mut land = Duration::ZERO;
        frame.draw_rgba(|pixels, _| -> Result<(), Error> {
            if !self.shows_map() {
                let count = size.element_product() as usize;
                self.land
                    .resize(if size == window { 0 } else { count }, [0; 4]);
                let target = if size == window {
                    &mut *pixels
                } else {
                    &mut self.land
                };
                let mut bare = shot;
                (bare.page, bare.shows_labels) = (None, false);
                let frame = Frame::new(target, size.x, size.y);
                let own = self.renderer.samples;
                self.renderer.samples = own.max(samples);
                let drawn = self.stage.draw(&mut self.renderer, &bare, frame);
                self.renderer.samples = own;
                drawn?;
                land = clock().saturating_sub(start);
                if size != window {
                    upscale(&self.land, size, pixels, window);
                }
                self.stage
                    .draw_labels(pixels, window.x, &shot.camera, &mut self.labels);
            }
            if let Some(page) = shot.page {
                let mut data = self.stage.flight_data(&shot);
                data.frame_time = self.frame_time;
                self.stage.draw_hud(pixels, window.x, page, &data);
            }
            let notice = self.notice.as_ref().map(|(notice, _)| notice.as_str());
            let paused = (self.is_paused && shot.page == Some(Page::Flight)).then_some("Paused");
            let loading = match self.stage.scene.loading_error() {
                Some(error) if self.is_loading() => Some(error.to_string()),
                _ => (self.is_loading() && self.loading_for >= NOTICEABLE_WAIT)
                    .then(|| "Loading terrain".into()),
            };
            if let Some(attribution) = self.stage.attribution() {
                draw_attribution(pixels, window.x, attribution);
            }
            let lines = [self.error.as_deref(), notice.or(paused), loading.as_deref()].into_iter();
            let message = lines.flatten().collect::<Vec<_>>().join("\n");
            draw_message(pixels, window.x, &message);
            Ok(())
        })?;
        let rest = clock().saturating_sub(start + land);
        self.drawn = (window, Cost { land, rest });
        if let Some(profile) = &mut self.renderer.profile {
            profile.add("instruments", rest);
        }
        Ok(size)
    }

    /// Takes note that the frame is on screen, and of the work that this took, without any wait for the display.
    pub fn presented(&mut self, work: Duration) {
        let (window, mut cost) = self.drawn;
        cost.rest += work.min(LONGEST_FRAME);
        if let Some(profile) = &mut self.renderer.profile {
            profile.add("presenting", work);
        }
        if !self.is_paused && !self.shows_map() {
            if !self.is_resting() {
                self.resolution.record(window, cost);
            }
            // Averaged, or the figure could not be read.
            let time = cost.land + cost.rest;
            self.frame_time = Some(self.frame_time.map_or(time, |old| (old * 15 + time) / 16));
        }
    }
}
