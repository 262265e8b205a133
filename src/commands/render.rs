//! `skyridge render`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use skyridge::world::{PictureFormat, Shot, Still};
use skyridge::{glam::UVec2, instruments::Page, renderer::Profile};
use skyridge_handheld::Device;

use super::device;
use crate::flags::{self, Source, values};
use crate::messages::{WrongCall, show_profile, tell};
use crate::output::{Claims, Sink};

const SIZE: UVec2 = UVec2::new(1920, 1080);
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
  skyridge render height.png --colormap color.gif --style classic --depth depth.tif -o shot.png")]
pub struct Render {
    /// The picture to write: .png, .jpg or .bmp, 1920x1080 unless --size says otherwise; - is PNG to standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write each pixel's distance as a float32 TIFF; sky is infinity
    #[arg(long, value_name = "FILE")]
    depth: Option<PathBuf>,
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
    #[arg(long, ignore_case = true, conflicts_with_all = ["depth", "samples", "time", "profile"], value_parser = values::choice(DEVICES))]
    device: Option<Device>,
    #[command(flatten)]
    source: Source,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let view = &self.source.view;
        let format = PictureFormat::of(&self.output)?;
        if self.transparent && format != PictureFormat::Png {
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
        view.start_threads()?;
        if let Some(device) = self.device {
            let screen = device::preview(device, &description, view)?;
            return output.write(|sink| Ok(Still::from(&screen).encode(format, sink)?));
        }

        let (stage, mut renderer) = (flags::stage(&description)?, view.renderer());
        renderer.samples = self
            .samples
            .unwrap_or(if view.plain { 1 } else { Still::SAMPLES });
        renderer.profile = self.profile.then(Profile::default);
        let mut still = Still::new(view.size.unwrap_or(SIZE), &renderer)?;
        if depth_output.is_some() || self.transparent {
            still = still.with_depth()?;
        }
        let mut shot = Shot::new(stage.camera(), self.time);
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
        if self.transparent {
            still.clear_sky()?;
        }

        let picture = |sink: &mut Sink| Ok(still.encode(format, sink)?);
        let depth = |sink: &mut Sink| Ok(still.encode_depth(sink)?);
        match depth_output {
            None => output.write(picture),
            // What went into a stream cannot be taken back, so a file is drafted before it.
            Some(second) if output.is_stream() => {
                second.write_after(|| output.write(picture), depth)
            }
            Some(second) => output.write_after(|| second.write(depth), picture),
        }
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
