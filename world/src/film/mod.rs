//! Drawing a film's frames, one at a time, and writing them in each format.

mod dither;
mod ffmpeg;
mod labels;
mod y4m;

use std::io::{self, Write};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use glam::UVec2;
use skyridge_renderer::{Camera, Frame, Renderer};

use crate::{Error, Follow, PictureFormat, Shot, Stage, Still, Trajectory};
use crate::{instruments::Page, memory::buffer, path};
use {dither::Dither, ffmpeg::Ffmpeg, labels::FilmLabels, y4m::Y4m};

/// What a [`Film`] is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FilmFormat {
    /// An animation that loops.
    Gif,
    /// Uncompressed video, which ffmpeg takes from a pipe.
    Y4m,
    /// One PNG after another.
    Png,
    /// Bare frames, top row first.
    Rgba,
    /// H.264, through the program ffmpeg. An odd side gets one more pixel.
    Mp4,
    /// VP9, through the same.
    WebM,
}

/// What moves a film's camera.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Motion {
    /// The stage's tour.
    Tour,
    /// Nothing: it stays at the starting view.
    Fixed,
    /// A path, from its first row.
    Path(Trajectory),
    /// A flight along the stage's first track.
    Follow(Follow),
}

/// A film of a stage. Everything about a frame follows from its number, so a film can be made in pieces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Film<'a> {
    stage: &'a Stage,
    motion: Motion,
    labels: Arc<FilmLabels>,
    /// Frames a second, from 0.01 to 1000.
    pub fps: f64,
    /// The numbers of the frames to draw.
    pub frames: Range<u32>,
    /// In pixels.
    pub size: UVec2,
    /// Whether the instruments are drawn.
    pub hud: bool,
}

impl<'a> Film<'a> {
    /// The highest rate at which a GIF plays. Players prolong a frame that is shorter.
    pub const FASTEST_GIF: f64 = 50.0;

    /// Ten seconds of 1920x1080 at 30 frames a second, without instruments.
    pub fn new(stage: &'a Stage, motion: Motion) -> Self {
        Self {
            stage,
            motion,
            labels: Arc::default(),
            fps: 30.0,
            frames: 0..300,
            size: UVec2::new(1920, 1080),
            hud: false,
        }
    }

    fn camera(&self, time: f64) -> Camera {
        match &self.motion {
            Motion::Tour => self.stage.fitted(self.stage.tour().camera(time)),
            Motion::Fixed => self.stage.camera_for(self.size),
            Motion::Follow(flight) => self.stage.following(flight, time),
            Motion::Path(path) => self
                .stage
                .fitted(self.stage.placed(path.camera(time), path.position(time))),
        }
    }

    /// What a frame shows.
    pub fn shot(&self, frame: u32) -> Shot<'static> {
        let seconds = f64::from(frame) / self.fps;
        let (time, speed) = match &self.motion {
            Motion::Tour => (seconds, self.stage.tour().speed()),
            Motion::Fixed | Motion::Follow(_) => (seconds, 0.0),
            Motion::Path(path) => (
                path.keys[0].0 + seconds,
                path.speed(path.keys[0].0 + seconds),
            ),
        };
        let (camera, page) = (self.camera(time), self.hud.then_some(Page::Flight));
        let progress = if let Motion::Follow(flight) = &self.motion {
            Some(flight.progress(time))
        } else {
            None
        };
        Shot {
            page,
            speed,
            progress,
            ..Shot::new(camera, time)
        }
    }

    /// Draws a frame. Unlike [`Stage::draw`], it has labels that fade in and out with the frames round it.
    pub fn draw(&self, renderer: &mut Renderer, number: u32, frame: Frame) -> Result<(), Error> {
        let (shot, seconds, size) = (
            self.shot(number),
            f64::from(number) / self.fps,
            frame.size(),
        );
        let labels = || match &self.motion {
            Motion::Fixed => (self.labels.at_rest(self.stage, size, &shot.camera), false),
            Motion::Path(path) => (
                self.labels.at(self.stage, size, seconds, |seconds| {
                    self.camera(path.keys[0].0 + seconds)
                }),
                true,
            ),
            _ => (
                self.labels
                    .at(self.stage, size, seconds, |seconds| self.camera(seconds)),
                true,
            ),
        };
        self.stage.draw_with(renderer, &shot, frame, Some(labels))
    }

    /// Each run of frames in which the camera is in the ground.
    pub fn underground(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        let is_buried = |&frame: &u32| {
            let eye = self.shot(frame).camera.exact_position();
            let ground = self.stage.scene.ground_under(eye, true);
            ground.is_ok_and(|ground| ground.is_some_and(|ground| eye.z <= ground.into()))
        };
        let mut frames = self.frames.clone();
        std::iter::from_fn(move || {
            let first = frames.find(is_buried)?;
            Some(
                first
                    ..=frames
                        .by_ref()
                        .take_while(is_buried)
                        .last()
                        .unwrap_or(first),
            )
        })
    }

    /// Writes the camera's first seconds, up to 100,000, as a [`CameraPath`](crate::CameraPath) with a row for each.
    pub fn write_path(&self, seconds: f64, sink: impl Write) -> Result<(), Error> {
        // A longer one would be too large to read again.
        if !(0.0..=100_000.0).contains(&seconds) {
            let message = "a saved path has at most 100000 seconds; shorten the film";
            return Err(Error::Setting(message.into()));
        }
        let times = (0_u32..).map(f64::from);
        let times = times.take_while(|&time| time < seconds - 1e-6);
        let rows = times.chain([seconds]).map(|time| (time, self.camera(time)));
        Ok(path::write(rows, self.stage, sink)?)
    }

    fn blank(&self, renderer: &Renderer) -> Result<Still, Error> {
        if !(0.01..=1000.0).contains(&self.fps) || self.frames.is_empty() {
            let message = "a film has at least one frame, and from 0.01 to 1000 a second";
            return Err(Error::Setting(message.into()));
        }
        Still::of(self.stage, &self.camera(0.0), self.size, renderer)
    }

    /// Writes the film, and calls `progress` after each frame.
    pub fn write(
        &self,
        renderer: &mut Renderer,
        format: FilmFormat,
        mut sink: impl Write,
        mut progress: impl FnMut(),
    ) -> Result<(), Error> {
        let mut still = self.blank(renderer)?;
        let sample = (format == FilmFormat::Gif).then(|| self.sample(renderer, &mut still));
        let mut each_frame = |write: &mut dyn FnMut(u32, &Still) -> Result<(), Error>| {
            self.frames.clone().try_for_each(|frame| {
                self.draw(renderer, frame, still.frame())?;
                write(frame, &still).inspect(|()| progress())
            })
        };
        match format {
            FilmFormat::Png => {
                each_frame(&mut |_, still| still.encode(PictureFormat::Png, &mut sink))
            }
            FilmFormat::Rgba => {
                each_frame(&mut |_, still| Ok(sink.write_all(still.pixels().as_flattened())?))
            }
            FilmFormat::Y4m => {
                let mut video = Y4m::begin(self.size, self.fps, &mut sink)?;
                each_frame(&mut |_, still| Ok(video.write(still.pixels(), &mut sink)?))
            }
            FilmFormat::Mp4 | FilmFormat::WebM => {
                let mut video =
                    Ffmpeg::start(self.size, y4m::rate(self.fps), format == FilmFormat::Mp4)?;
                each_frame(&mut |_, still| Ok(video.write(still.pixels())?))?;
                Ok(video.finish(sink)?)
            }
            FilmFormat::Gif if self.size.x > u16::MAX.into() => {
                Err(Error::Setting("a GIF is at most 65535 pixels wide".into()))
            }
            FilmFormat::Gif => {
                let mut dither = Dither::for_pixels(&sample.transpose()?.unwrap_or_default());
                let [width, height] = self.size.as_u16vec2().to_array();
                let encoder = gif::Encoder::new(sink, width, height, dither.palette());
                let mut encoder = encoder.map_err(io::Error::other)?;
                (encoder.set_repeat(gif::Repeat::Infinite)).map_err(io::Error::other)?;
                let (mut image, fps) = (gif::Frame::default(), self.fps.min(Self::FASTEST_GIF));
                (image.width, image.height) = (width, height);
                image.buffer = buffer(self.size, 0)?.into();
                // Rounding each frame's start, and not its length, keeps the film to its time.
                let hundredths = |frame: u32| (f64::from(frame) * 100.0 / fps).round();
                each_frame(&mut |frame, still| {
                    dither.apply(still.pixels(), width.into(), image.buffer.to_mut());
                    image.delay = (hundredths(frame + 1) - hundredths(frame)) as u16;
                    Ok(encoder.write_frame(&image).map_err(io::Error::other)?)
                })?;
                Ok(encoder.into_inner().map(drop).map_err(io::Error::other)?)
            }
        }
    }

    /// Pixels from all through the film, for its palette.
    fn sample(&self, renderer: &mut Renderer, still: &mut Still) -> Result<Vec<[u8; 3]>, Error> {
        const PIXELS: usize = 100_000;
        let frames = self.frames.clone().step_by(self.frames.len().div_ceil(12));
        let (each, mut sample) = (PIXELS / frames.len(), Vec::new());
        for frame in frames {
            self.draw(renderer, frame, still.frame())?;
            for _ in 0..each {
                // A prime stride lines up with no row or column.
                let place = sample.len() as u64 * 1_000_003 % still.pixels().len() as u64;
                let [color @ .., _] = still.pixels()[place as usize];
                sample.push(color);
            }
        }
        Ok(sample)
    }
}
