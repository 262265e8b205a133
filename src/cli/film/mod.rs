//! Drawing a film's frames, one at a time, and writing them in each format.

mod palette;
mod y4m;

use std::{
    io::Write,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::ValueEnum;
use skyridge::{glam::UVec2, instruments::Page, renderer::Camera};

use super::{
    output::{Output, Sink, make_folder},
    path::Flight,
    picture_file::{PictureFormat, buffer},
    progress, tell,
    viewer::{Shot, Viewer},
};
use palette::Palette;
use y4m::Y4m;

/// Players stretch a GIF's frame that is shorter than two hundredths of a second.
pub const FASTEST_GIF: f64 = 50.0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// An animation that loops
    Gif,
    /// Uncompressed video, which ffmpeg takes from a pipe
    Y4m,
    /// A numbered picture for each frame
    Png,
    /// Bare frames, top row first
    Rgba,
}

/// What moves the camera.
pub enum Motion {
    Tour,
    Still,
    Path(Flight),
}

pub struct Film {
    pub viewer: Viewer,
    pub motion: Motion,
    /// The time of frame 0.
    pub start: f64,
    pub fps: f64,
    pub frames: Range<u32>,
    pub size: UVec2,
    pub hud: bool,
}

impl Film {
    pub fn camera(&self, time: f64) -> Camera {
        match &self.motion {
            Motion::Tour => self.viewer.touring(time),
            Motion::Still => self.viewer.stage.camera(),
            Motion::Path(flight) => self.viewer.stage.fitted(flight.camera(time)),
        }
    }

    fn time(&self, frame: u32) -> f64 {
        self.start + f64::from(frame) / self.fps
    }

    /// Everything about a frame follows from its number.
    fn shot(&self, frame: u32) -> Shot<'static> {
        let time = self.time(frame);
        let mut shot = Shot::new(self.camera(time), time);
        if self.hud {
            shot.page = Some(Page::Flight);
            shot.speed = match &self.motion {
                Motion::Tour => self.viewer.stage.tour().speed(),
                Motion::Still => 0.0,
                Motion::Path(flight) => flight.speed(time),
            };
        }
        shot
    }

    /// Names the times at which the camera is in the ground.
    pub fn warn_of_the_ground(&self) {
        const MOST_WARNINGS: usize = 5;
        let land = self.viewer.stage.scene.heightmap();
        let is_buried = |&frame: &u32| {
            let eye = self.camera(self.time(frame)).position;
            land.altitude_at(eye.truncate())
                .is_some_and(|ground| eye.z <= ground)
        };
        let mut frames = self.frames.clone();
        for warning in 0.. {
            let Some(first) = frames.find(is_buried) else {
                return;
            };
            if warning == MOST_WARNINGS {
                return tell("warning", "the camera goes underground later, too");
            }
            let last = frames
                .by_ref()
                .take_while(is_buried)
                .last()
                .unwrap_or(first);
            let (from, to) = (self.time(first), self.time(last));
            tell(
                "warning",
                format_args!(
                    "the camera is underground from time {from:.2} to {to:.2} (frames {first} to {last}); raise it there"
                ),
            );
        }
    }

    fn for_each_frame(
        &mut self,
        mut take: impl FnMut(u32, &[[u8; 4]]) -> Result<()>,
    ) -> Result<()> {
        let mut pixels = buffer(self.size, [0; 4])?;
        let bar = progress::bar("recording", self.frames.len() as u64);
        for frame in self.frames.clone() {
            self.viewer
                .draw(&self.shot(frame), self.size, &mut pixels, None)?;
            take(frame, &pixels)?;
            bar.inc(1);
        }
        Ok(())
    }

    /// Writes each frame to a PNG that is named by its number.
    pub fn write_to_folder(&mut self, folder: &Path, inputs: &[PathBuf]) -> Result<()> {
        make_folder(folder)?;
        let size = self.size;
        self.for_each_frame(|frame, pixels| {
            Output::new(&folder.join(format!("{frame:06}.png")), inputs)?
                .write(|sink| PictureFormat::Png.encode(pixels, size, sink))
        })
    }

    pub fn write(&mut self, format: Format, sink: &mut Sink) -> Result<()> {
        let size = self.size;
        match format {
            Format::Gif => self.write_gif(sink),
            Format::Y4m => {
                let mut video = Y4m::begin(size, self.fps, &mut *sink)?;
                self.for_each_frame(|_, pixels| Ok(video.write(pixels, &mut *sink)?))
            }
            Format::Png => {
                self.for_each_frame(|_, pixels| PictureFormat::Png.encode(pixels, size, &mut *sink))
            }
            Format::Rgba => {
                self.for_each_frame(|_, pixels| Ok(sink.write_all(pixels.as_flattened())?))
            }
        }
    }

    fn write_gif(&mut self, sink: &mut Sink) -> Result<()> {
        let mut palette = Palette::for_pixels(&self.sample_of_pixels()?);
        let (width, height) = (self.size.x as u16, self.size.y as u16);
        let mut encoder = gif::Encoder::new(sink, width, height, palette.bytes())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        let (mut indices, fps) = (buffer(self.size, 0)?, self.fps.min(FASTEST_GIF));
        // Rounding each frame's start, and not its length, keeps the film to its time.
        let hundredths = |frame: u32| (f64::from(frame) * 100.0 / fps).round();
        self.for_each_frame(|frame, pixels| {
            palette.dither(pixels, width.into(), &mut indices);
            Ok(encoder.write_frame(&gif::Frame {
                width,
                height,
                delay: (hundredths(frame + 1) - hundredths(frame)) as u16,
                buffer: indices.as_slice().into(),
                ..gif::Frame::default()
            })?)
        })?;
        encoder.into_inner()?;
        Ok(())
    }

    /// Pixels from all through the film, for its palette.
    fn sample_of_pixels(&mut self) -> Result<Vec<[u8; 4]>> {
        const PIXELS: usize = 100_000;
        let frames = self.frames.clone().step_by(self.frames.len().div_ceil(12));
        let (mut pixels, mut sample) = (buffer(self.size, [0; 4])?, Vec::new());
        let each = PIXELS / frames.len();
        for frame in frames {
            self.viewer
                .draw(&self.shot(frame), self.size, &mut pixels, None)?;
            // A prime stride lines up with no row or column.
            let place =
                |draw: usize| (sample.len() + draw) as u64 * 1_000_003 % pixels.len() as u64;
            let drawn: Vec<_> = (0..each).map(|draw| pixels[place(draw) as usize]).collect();
            sample.extend(drawn);
        }
        Ok(sample)
    }
}
