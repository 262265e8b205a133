//! `skyridge record`.

use std::ops::Range;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, bail};
use clap::Args;
use skyridge::world::{
    CameraPath, Film, FilmFormat as Format, Follow, Motion, PictureFormat, Still,
};
use skyridge::{Renderer, Stage, glam::uvec2, renderer::Profile, renderer::Projection};

use crate::flags::{self, Source, values};
use crate::messages::{WrongCall, progress_bar, show_profile, tell};
use crate::output::{Claims, Output, fill_folder, print, unused_name};

const MOST_FRAMES: u32 = 1_000_000;
/// Keeps a saved path, with its row a second, small enough to be read again.
const LONGEST_SAVED_PATH: f64 = 100_000.0;
const TOUR_SECONDS: f64 = 10.0;
const FORMATS: &[(&str, Format, &str)] = &[
    ("gif", Format::Gif, "An animation that loops"),
    (
        "y4m",
        Format::Y4m,
        "Uncompressed video, which ffmpeg takes from a pipe",
    ),
    ("mp4", Format::Mp4, "H.264, through ffmpeg"),
    ("webm", Format::WebM, "VP9, through ffmpeg"),
    ("png", Format::Png, "A numbered picture for each frame"),
    ("rgba", Format::Rgba, "Bare frames, top row first"),
];

#[derive(Args, Default)]
#[command(after_help = "Examples:
  skyridge record -o tour.gif
  skyridge record N42E001.hgt --duration 30 -o andorra.mp4
  skyridge record --earth --track ride.gpx --follow --hud -o ride.mp4
  skyridge record baltoro_k2.tif --duration 60 --save-path path.csv
  skyridge record baltoro_k2.tif --path path.csv --samples 4 --frames 0..300 -o frames/")]
pub struct Record {
    /// A .mp4, .webm, .gif, .y4m or .rgba file, FOLDER/ for numbered PNGs, or - for standard output
    #[arg(
        short,
        long,
        value_name = "OUTPUT",
        required_unless_present = "save_path"
    )]
    output: Option<PathBuf>,
    /// The format [default: by the output's name; y4m for -]
    #[arg(long, ignore_case = true, value_parser = values::choice(FORMATS))]
    format: Option<Format>,
    /// CSV with the header time,x,y,altitude,heading,pitch,roll; it may have lat,lon for x,y and above_ground for altitude [default: a tour]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["at", "at_latlon", "above_ground", "look", "toward", "toward_latlon"])]
    path: Option<PathBuf>,
    /// Follow the first track from its start to its end
    #[arg(long, conflicts_with_all = ["path", "at", "at_latlon", "above_ground", "look", "toward", "toward_latlon"])]
    follow: bool,
    /// Frames a second [default: 30, and 25 for a GIF]
    #[arg(long, value_name = "N", value_parser = fps, allow_hyphen_values = true)]
    fps: Option<f64>,
    /// The film's length [default: the whole path, 30 with --follow, or 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    duration: Option<f64>,
    /// Only these frames, counted from 0 and without END
    #[arg(long, value_name = "FIRST..END", value_parser = frames, allow_hyphen_values = true)]
    frames: Option<Frames>,
    /// Samples per pixel, against jagged edges [default: 8, and 1 with --plain]
    #[arg(long, value_name = "N", value_parser = values::samples)]
    samples: Option<u32>,
    /// Write the tour as a path, to edit
    #[arg(long, value_name = "FILE", conflicts_with = "path")]
    save_path: Option<PathBuf>,
    /// Print each stage's milliseconds a frame to standard error
    #[arg(long, requires = "output")]
    profile: bool,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, Default)]
struct Frames {
    first: u32,
    end: Option<u32>,
}

fn fps(text: &str) -> Result<f64, String> {
    match values::number(text)? {
        fps @ 0.01..=1000.0 => Ok(fps),
        _ => Err("expected a number from 0.01 to 1000".into()),
    }
}

fn seconds(text: &str) -> Result<f64, String> {
    values::positive(text).and_then(|_| values::number(text))
}

fn frames(text: &str) -> Result<Frames, String> {
    let number = |text: &str| {
        Some(text.trim())
            .filter(|text| !text.is_empty())
            .map(str::parse::<u32>)
            .transpose()
    };
    let Some((Ok(first), Ok(end))) = text
        .split_once("..")
        .map(|(first, end)| (number(first), number(end)))
    else {
        return Err("expected whole numbers such as 0..10, which is frames 0 to 9".into());
    };
    match (first.unwrap_or(0), end) {
        (first, Some(end)) if end <= first => {
            Err("END is left out, so it must be above FIRST".into())
        }
        (first, end) => Ok(Frames { first, end }),
    }
}

enum Destination<'a> {
    Stream(Output),
    Folder(&'a Path),
}

impl Record {
    pub fn run(self) -> Result<()> {
        self.source.view.start_threads()?;
        rayon::scope(|_| self.record())
    }

    fn record(&self) -> Result<()> {
        let (view, format) = (&self.source.view, self.format()?);
        let is_gif = format == Format::Gif;
        let mut description = self.source.describe()?;
        flags::check_track(self.follow, &description)?;
        let mut claims = Claims::new(description.inputs().iter().chain(&self.path));
        let saved_path = (self.save_path.as_ref())
            .map(|path| claims.output("--save-path", path))
            .transpose()?;
        let destination = self.destination(format, &mut claims)?;
        let path = self.path.as_deref().map(CameraPath::open).transpose()?;
        path.iter().for_each(|path| path.prepare(&mut description));
        description.keeps_grid |= saved_path.is_some();
        let fps = self.fps.unwrap_or(if is_gif { 25.0 } else { 30.0 });
        if is_gif && fps > Film::FASTEST_GIF {
            let limit = format!("a GIF plays at most {} frames a second", Film::FASTEST_GIF);
            tell("warning", limit + ", so this one will be slow; lower --fps");
        }
        let frames = self.frame_range(path.as_ref(), fps)?;
        if let Some(Destination::Folder(folder)) = destination {
            claims.files_in("-o", folder, frames.clone().map(frame_name))?;
        }
        let end = self
            .duration()
            .unwrap_or(TOUR_SECONDS)
            .max(f64::from(frames.end - 1) / fps);
        if saved_path.is_some() && end > LONGEST_SAVED_PATH {
            bail!(WrongCall(format!(
                "--save-path writes at most {LONGEST_SAVED_PATH} seconds; shorten the film"
            )));
        }

        let (stage, mut renderer) = (flags::stage(&description)?, view.renderer());
        renderer.samples = (self.samples).unwrap_or(if view.plain { 1 } else { Still::SAMPLES });
        renderer.profile = self.profile.then(Profile::default);
        let width = if is_gif { 640 } else { 1920 };
        let size = view.size.unwrap_or(uvec2(
            width,
            if description.view.projection == Projection::Panorama {
                width / 2
            } else {
                width * 9 / 16
            },
        ));
        let motion = match (&path, self.duration().filter(|_| self.follow)) {
            (Some(path), _) => Motion::Path(path.over(&stage)?),
            (None, Some(seconds)) => Motion::Follow(stage.follow(seconds, size)?),
            _ if view.poses_camera()
                || stage.has_track()
                || matches!(description.view.projection, Projection::Orthographic(_)) =>
            {
                Motion::Fixed
            }
            _ => Motion::Tour,
        };
        if format == Format::Mp4 && size % 2 != uvec2(0, 0) {
            tell(
                "note",
                "an MP4's sides are even, so its last row or column is repeated; WebM takes any size",
            );
        }
        let mut film = Film::new(&stage, motion);
        (film.fps, film.frames, film.hud) = (fps, frames, view.hud(false));
        film.size = size;
        warn_of_the_ground(&film);
        if self.follow && saved_path.is_some() {
            tell(
                "note",
                format_args!(
                    "a path keeps the camera and no marker; --fov {:.1} shows the same from it",
                    film.shot(0).camera.fov
                ),
            );
        }
        let write_film = || {
            if let Some(destination) = destination {
                destination.write(&stage, &film, &mut renderer, format)?;
            }
            show_profile(&renderer);
            Ok(())
        };
        match saved_path {
            Some(output) => output.write_after(write_film, |sink| Ok(film.write_path(end, sink)?)),
            None => write_film(),
        }
    }

    fn duration(&self) -> Option<f64> {
        self.duration.or(self.follow.then_some(Follow::DURATION))
    }

    fn format(&self) -> Result<Format> {
        let Some(output) = self.output.as_deref().filter(|&output| output != "-") else {
            return Ok(self.format.unwrap_or(Format::Y4m));
        };
        let name = output.display().to_string();
        let is_folder = name.ends_with(is_separator) || output.is_dir();
        let ending = output.extension().unwrap_or_default().to_string_lossy();
        let named = (FORMATS.iter()).find(|format| format.0.eq_ignore_ascii_case(&ending));
        bail!(WrongCall(
            match (is_folder, self.format, named.map(|format| format.1)) {
                (true, None | Some(Format::Png), _) => return Ok(Format::Png),
                (true, ..) =>
                    format!("{name} is a folder, which takes only --format png; name a file in it"),
                (_, None | Some(Format::Png), Some(Format::Png)) => {
                    format!(
                        "{name}: PNG frames go to a folder, such as -o frames/; `skyridge render` draws a single picture"
                    )
                }
                (_, Some(asked), Some(named)) if asked != named => {
                    format!("{name}: its name says another format than --format does; change one")
                }
                (_, Some(format), _) | (_, None, Some(format)) => return Ok(format),
                (_, None, None) => format!(
                    "{name}: a film is written as .mp4, .webm, .gif, .y4m, .rgba or FOLDER/; for other video, use\n  skyridge record -o - | ffmpeg -i - tour.mkv"
                ),
            }
        ))
    }

    fn destination(&self, format: Format, claims: &mut Claims) -> Result<Option<Destination<'_>>> {
        let Some(path) = self.output.as_deref() else {
            return Ok(None);
        };
        let is_device = path
            .metadata()
            .is_ok_and(|file| !file.is_file() && !file.is_dir());
        Ok(Some(
            if format == Format::Png && path != "-" && !is_device {
                Destination::Folder(path)
            } else {
                Destination::Stream(claims.output("-o", path)?.not_a_terminal()?)
            },
        ))
    }

    fn frame_range(&self, path: Option<&CameraPath>, fps: f64) -> Result<Range<u32>> {
        // Keeps 0.3 seconds at 10 frames a second from rounding to the wrong side of 3.
        const SLACK: f64 = 1e-4;
        let Frames { first, end } = self.frames.unwrap_or_default();
        let lasting = |seconds: f64| (seconds * fps - SLACK).ceil().max(1.0);
        let on_path = path.map(|path| (path.duration() * fps + SLACK).floor() + 1.0);
        let count = match (on_path, self.duration().map(lasting)) {
            (Some(on_path), Some(asked)) => {
                if asked > on_path {
                    tell(
                        "warning",
                        "the path ends before --duration does, and the film ends with it",
                    );
                }
                on_path.min(asked)
            }
            (Some(count), None) | (None, Some(count)) => count,
            (None, None) => end.map_or(lasting(TOUR_SECONDS), f64::from),
        };
        let end = end.map_or(count, |end| count.min(end.into()));
        if end > f64::from(MOST_FRAMES) {
            bail!(WrongCall(format!(
                "the film would have over {MOST_FRAMES} frames, which is the limit; shorten it, or lower --fps"
            )));
        }
        if f64::from(first) >= end {
            bail!(WrongCall(format!(
                "--frames starts at {first}, but the film's frames are 0..{count}"
            )));
        }
        Ok(first..end as u32)
    }
}

impl Destination<'_> {
    fn write(
        self,
        stage: &Stage,
        film: &Film,
        renderer: &mut Renderer,
        format: Format,
    ) -> Result<()> {
        // Before the output is opened, so that a lack of memory is not put down to it.
        let mut still = Still::of(
            stage,
            &film.shot(film.frames.start).camera,
            film.size,
            renderer,
        )?;
        let bar = progress_bar("recording", film.frames.len() as u64);
        match self {
            Self::Stream(output) => {
                drop(still);
                output.write(|sink| Ok(film.write(renderer, format, sink, || bar.inc(1))?))
            }
            Self::Folder(folder) => fill_folder(folder, || {
                bar.wrap_iter(film.frames.clone()).try_for_each(|frame| {
                    film.draw(renderer, frame, still.frame())?;
                    Output::writable(&folder.join(frame_name(frame)))?
                        .write(|sink| Ok(still.encode(PictureFormat::Png, sink)?))
                })
            }),
        }
    }
}

fn frame_name(frame: u32) -> PathBuf {
    format!("{frame:06}.png").into()
}

fn warn_of_the_ground(film: &Film) {
    const MOST_WARNINGS: usize = 5;
    let mut runs = film.underground();
    for (first, last) in (runs.by_ref().take(MOST_WARNINGS)).map(|run| run.into_inner()) {
        let [from, to] = [first, last].map(|frame| film.shot(frame).time);
        let warning = format!(
            "the camera is underground from time {from:.2} to {to:.2} (frames {first} to {last}); raise it there"
        );
        tell("warning", warning);
    }
    if runs.next().is_some() {
        tell("warning", "the camera goes underground later, too");
    }
}

/// Says why there is no window, films the built-in world's tour in a new file, and names that.
pub fn instead_of_window(reason: &str) -> Result<()> {
    let path = unused_name("skyridge-tour", "gif");
    tell(
        "note",
        format_args!(
            "{reason}, so the tour goes to {} as a short film; `skyridge --help` shows what else there is",
            path.display()
        ),
    );
    let short_film = Record {
        output: Some(path.clone()),
        fps: Some(20.0),
        duration: Some(4.0),
        samples: Some(2),
        ..Record::default()
    };
    rayon::scope(|_| short_film.record())?;
    print(&format!("{}\n", path.display()))
}
