//! Drawing a shot: the land, then tracks, labels and instruments.

use std::sync::PoisonError;

use glam::UVec2;
use skyridge_renderer::{Frame, Renderer};
use skyridge_system::Instant;

use super::{Land, Shot, Stage};
use crate::Error;
use crate::instruments::{FlightData, Page, draw_tile_map};
use crate::overlay::labels::Label;
use crate::overlay::{bearings, line, paint, travel};

impl Stage {
    /// Draws one shot: the land, and its tracks, labels and instruments over it.
    pub fn draw(&self, renderer: &mut Renderer, shot: &Shot, frame: Frame) -> Result<(), Error> {
        self.draw_with(renderer, shot, frame, None::<fn() -> (Vec<Label>, bool)>)
    }

    /// The same with a film's labels, and whether they move.
    pub(crate) fn draw_with(
        &self,
        renderer: &mut Renderer,
        shot: &Shot,
        frame: Frame,
        labels: Option<impl FnOnce() -> (Vec<Label>, bool) + Send>,
    ) -> Result<(), Error> {
        let size = frame.size();
        let draw = |pixels: &mut [[u8; 4]], depth: Option<&mut [f32]>| {
            let timed = |renderer: &mut Renderer, stage: &'static str, start: Instant| {
                renderer
                    .profile
                    .iter_mut()
                    .for_each(|profile| profile.add(stage, start.elapsed()))
            };
            if depth.is_some() || !matches!(shot.page, Some(Page::Map { .. })) {
                self.draw_land(renderer, shot, size, pixels, depth)?;
                let (start, shows_labels) = (
                    renderer.profile.is_some().then(Instant::now),
                    shot.shows_labels && self.landmarks().is_some(),
                );
                self.draw_tracks(renderer, shot, size, pixels);
                if shows_labels {
                    let layout = self.layout(&shot.camera, size);
                    let (labels, are_moving) =
                        labels.map_or_else(|| (layout.arranged(), false), |labels| labels());
                    layout.draw(&labels, are_moving, pixels);
                }
                start
                    .filter(|_| shows_labels || self.has_track())
                    .into_iter()
                    .for_each(|start| timed(renderer, "tracks and labels", start));
            }
            if let Some(page) = shot.page {
                let start = renderer.profile.is_some().then(Instant::now);
                self.draw_hud(pixels, size.x, page, &self.flight_data(shot));
                start
                    .into_iter()
                    .for_each(|start| timed(renderer, "instruments", start));
            }
            Ok(())
        };
        // On the thread pool, so that no stage of the frame waits for it to wake.
        rayon::scope(|_| frame.draw_rgba(draw))
    }

    fn draw_land(
        &self,
        renderer: &mut Renderer,
        shot: &Shot,
        size: UVec2,
        pixels: &mut [[u8; 4]],
        mut depth: Option<&mut [f32]>,
    ) -> Result<(), Error> {
        let frame = depth
            .as_deref_mut()
            .into_iter()
            .fold(Frame::new(pixels, size.x, size.y), Frame::with_depth);
        let own = renderer.keeps_distances;
        renderer.keeps_distances |= self.has_track();
        let drawn = renderer.render(&self.scene, &shot.camera, shot.time, frame);
        renderer.keeps_distances = own;
        let depths = depth.filter(|_| shot.clears_sky).unwrap_or_default();
        pixels
            .iter_mut()
            .zip(depths)
            .filter(|(_, depth)| depth.is_infinite())
            .for_each(|(pixel, _)| *pixel = [0; 4]);
        Ok(drawn?)
    }

    fn draw_tracks(&self, renderer: &Renderer, shot: &Shot, size: UVec2, pixels: &mut [[u8; 4]]) {
        // The first lies on top.
        for (number, route) in self.overlays.routes.iter().enumerate().rev() {
            let picture = line::Picture {
                sight: self.scene.sight(&shot.camera, size, self.waits),
                renderer,
                size,
                scale: paint::scale(size, shot.camera.projection),
                shows_hidden: self.overlays.shows_hidden_tracks,
            };
            picture.draw(
                route,
                line::COLORS[number % line::COLORS.len()],
                shot.progress.filter(|_| number == 0),
                pixels,
            );
        }
    }

    /// Draws a page of the instruments over a frame that is `width` pixels across. The world's HUD map lies
    /// under [`Page::Flight`]. The minimap and the overhead map follow the scene's edits.
    pub fn draw_hud(&self, frame: &mut [[u8; 4]], width: u32, page: Page, data: &FlightData) {
        if let (Page::Flight, Some((map, tileset))) = (page, &self.hud_map) {
            draw_tile_map(frame, width, map, tileset);
        }
        let size = UVec2::new(width, (frame.len() as u32).checked_div(width).unwrap_or(0));
        match (
            page,
            data.progress.zip(self.overlays.routes.first()),
            data.panorama,
        ) {
            (Page::Flight, Some((progress, route)), _) => {
                return travel::draw(self.overlays.lettering(), route, progress, size)
                    .paint(frame, width);
            }
            (Page::Flight, _, Some(fov @ 0.1..=360.0)) => {
                return bearings::draw(
                    self.overlays.lettering(),
                    data.heading - data.north,
                    fov,
                    size,
                )
                .paint(frame, width);
            }
            _ => {}
        }
        match &self.land {
            Land::Whole(instruments) => {
                let current = || instruments.read().unwrap_or_else(PoisonError::into_inner);
                if current().lags_behind(&self.scene) {
                    // Not under the lock, since a thread that waits for the pool may take up another frame.
                    let mut followed = current().clone();
                    followed.follow(&self.scene);
                    *instruments.write().unwrap_or_else(PoisonError::into_inner) = followed;
                }
                let instruments = current().clone();
                instruments.draw(frame, width, page, data);
            }
            Land::Streamed(land) => {
                land.draw_instruments(&self.scene, self.waits, (frame, width), page, data)
            }
        }
    }
}
