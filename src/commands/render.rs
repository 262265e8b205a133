//! `skyridge render`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use skyridge::renderer::{Profile, Projection};
use skyridge::world::{PictureFormat, Shot, Still};
use skyridge::{Stage, glam::UVec2, instruments::Page};
use skyridge_handheld::Device;

use super::preview::preview;
use crate::flags::{self, Source, values};
use crate::messages::{WrongCall, show_profile, tell};
use crate::output::{Claims, Sink};

const SIZE: UVec2 = UVec2::new(1920, 1080);
/// 20 pixels to a degree, all round.
const PANORAMA_SIZE: UVec2 = UVec2::new(7200, 1440);
const DEVICES: &[(&str, Device, &str)] = &[
    ("gba", Device::Gba, "Game Boy Advance"),
    ("odroid-go", Device::OdroidGo, "Odroid Go"),
];

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge render -o shot.png
  skyridge render baltoro_k2.tif -o k2.png --date 2026-10-01T17:10+05:00
  skyridge render N42E001.hgt --at-latlon 42.5,1.5,3500 --look 320,-12,0 --sun 250,12 -o andorra.png
  skyridge render --earth --at-latlon 45.9837,7.7853 --toward-latlon 45.9764,7.6586 -o matterhorn.png
  skyridge render tirol/ --at-latlon 47.3122,11.3836 --projection panorama --labels peaks.csv -o view.png
  skyridge render height.png --colormap color.gif --style classic --depth depth.tif -o shot.png")]
pub struct Render {
    /// The picture to write: .png, .jpg, .bmp, or .tif for a map; 1920x1080 unless --size or --projection says otherwise; - is PNG to standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write each pixel's distance as a float32 TIFF; sky is infinity
    #[arg(long, value_name = "FILE")]
    depth: Option<PathBuf>,
    /// Also write name,column,row,distance for each place of --labels that is in sight
    #[arg(long, value_name = "FILE.csv")]
    labels_out: Option<PathBuf>,
    /// The time for clouds, ripples and sprites
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::number, allow_hyphen_values = true)]
    time: f64,
    /// Samples per pixel, against jagged edges; 1 is the window's picture in flight [default: 8, and 1 with --plain]
    #[arg(long, value_name = "N", value_parser = values::samples)]
    samples: Option<u32>,
    /// Leave the sky transparent, in a PNG
    #[arg(long, conflicts_with_all = ["hud", "device"])]
    transparent: bool,
    /// Print each stage's milliseconds a frame to standard error
    #[arg(long)]
    profile: bool,
    /// Show the packed world as a handheld's screen does
    #[arg(long, ignore_case = true, conflicts_with_all = ["depth", "samples", "time", "profile", "labels_out", "labels", "track", "projection"], value_parser = values::choice(DEVICES))]
    device: Option<Device>,
    #[command(flatten)]
    source: Source,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let view = &self.source.view;
        let format = PictureFormat::of(&self.output)?;
        if self.transparent && !matches!(format, PictureFormat::Png | PictureFormat::GeoTiff) {
            bail!(WrongCall(
                "only a PNG can be transparent; end the name with .png".into()
            ));
        }
        let description = self.source.describe()?;
        let mut claims = Claims::new(description.inputs());
        let output = claims.output("-o", &self.output)?.not_a_terminal()?;
        let depth_output = self.depth.as_ref().map(|path| {
            check_depth_name(path)?;
            claims.output("--depth", path)
        });
        let depth_output = depth_output.transpose()?;
        let is_map = matches!(description.view.projection, Projection::Orthographic(_));
        if format == PictureFormat::GeoTiff && !is_map {
            bail!(WrongCall(format!(
                "{}: a picture is written as .png, .jpg or .bmp; a .tif needs --projection orthographic",
                self.output.display()
            )));
        } else if self.labels_out.is_some() && description.labels.is_empty() {
            bail!(WrongCall(
                "--labels-out lists the places of --labels; give that too".into()
            ));
        }
        let list = self
            .labels_out
            .as_ref()
            .map(|path| claims.output("--labels-out", path))
            .transpose()?;
        view.start_threads()?;
        if let Some(device) = self.device {
            let screen = preview(device, &description, view)?;
            return output.write(|sink| Ok(Still::from(&screen).encode(format, sink)?));
        }

        let (stage, mut renderer) = (flags::stage(&description)?, view.renderer());
        renderer.samples = self
            .samples
            .unwrap_or(if view.plain { 1 } else { Still::SAMPLES });
        renderer.profile = self.profile.then(Profile::default);
        let size = view.size.unwrap_or_else(|| usual_size(&stage));
        let mut shot = Shot::new(stage.camera_for(size), self.time);
        if format == PictureFormat::GeoTiff {
            stage.georeference_of(&shot.camera, size)?;
        }
        // Beside its land, a map is transparent.
        shot.clears_sky = self.transparent || format == PictureFormat::GeoTiff;
        let mut still = Still::of(&stage, &shot.camera, size, &renderer)?;
        if depth_output.is_some() || shot.clears_sky {
            still = still.with_depth()?;
        }
        shot.page = view.hud(false).then_some(Page::Flight);
        let eye = shot.camera.exact_position();
        if let Some(ground) = stage.scene.ground_under(eye, true)?
            && eye.z <= ground.into()
        {
            let warning = format!(
                "the camera is under the ground, which is at altitude {ground:.1} there; raise it"
            );
            tell("warning", warning);
        }
        stage.draw(&mut renderer, &shot, still.frame())?;
        show_profile(&renderer);

        let picture = |sink: &mut Sink| Ok(still.encode(format, sink)?);
        let depth = |sink: &mut Sink| Ok(still.encode_depth(sink)?);
        let write_pictures = || match &depth_output {
            None => output.write(picture),
            // What went into a stream cannot be taken back, so a file is drafted before it.
            Some(second) if output.is_stream() => {
                second.write_after(|| output.write(picture), depth)
            }
            Some(second) => output.write_after(|| second.write(depth), picture),
        };
        match list {
            Some(list) => list.write_after(write_pictures, |sink| {
                Ok(stage.write_sightings(&shot.camera, size, sink)?)
            }),
            None => write_pictures(),
        }
    }
}

/// A picture of a whole map has the map's own shape.
fn usual_size(stage: &Stage) -> UVec2 {
    let (view, extent) = (stage.starting_view(), stage.scene.heightmap().extent());
    match view.projection {
        Projection::Panorama => PANORAMA_SIZE,
        Projection::Orthographic(0.0)
            if view.look.is_none() && !stage.has_track() && stage.scene.plane().is_none() =>
        {
            (extent / extent.max_element() * SIZE.x as f32)
                .round()
                .as_uvec2()
                .max(UVec2::ONE)
        }
        _ => SIZE,
    }
}

fn check_depth_name(path: &Path) -> Result<()> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ending != "tif" && ending != "tiff" {
        bail!(WrongCall(format!(
            "{}: depth is written as TIFF; end the name with .tif",
            path.display()
        )));
    }
    Ok(())
}
