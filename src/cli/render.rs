//! `skyridge render`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use clap::Args;
use skyridge::{glam::UVec2, instruments::Page};

use super::{
    WrongCall,
    device::{self, DeviceFlag},
    output::Output,
    picture_file::{PictureFormat, buffer, encode_depth},
    tell, values,
    viewer::{Shot, Source, Viewer},
};

const SIZE: UVec2 = UVec2::new(1920, 1080);

#[derive(Args)]
#[command(after_help = "Examples:
  skyridge render -o shot.png
  skyridge render baltoro_k2.tif -o k2.png --samples 8
  skyridge render N42E001.hgt --at-latlon 42.5,1.5,3500 --look 320,-12,0 --sun 250,12 -o andorra.png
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
    /// Samples per pixel, against jagged edges
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::samples)]
    samples: u32,
    /// Show the packed world as a handheld's screen does
    #[arg(long, ignore_case = true, conflicts_with_all = ["depth", "samples", "time"])]
    device: Option<DeviceFlag>,
    #[command(flatten)]
    source: Source,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let view = &self.source.view;
        let format = PictureFormat::of(&self.output)?;
        let description = self.source.describe()?;
        let output = Output::new(&self.output, description.inputs())?.not_a_terminal()?;
        let depth_output = self.depth.as_ref().map(|path| {
            check_depth_name(path)?;
            Output::new(path, description.inputs())
        });
        let depth_output = depth_output.transpose()?;
        view.start_threads()?;
        if let Some(device) = self.device {
            let screen = device::preview(device, &description, view)?;
            let size = UVec2::new(screen.width(), screen.height());
            return output.write(|sink| format.encode(&screen.to_rgba(), size, sink));
        }

        let size = view.size.unwrap_or(SIZE);
        let mut pixels = buffer(size, [0; 4])?;
        let mut depth = depth_output
            .as_ref()
            .map(|_| buffer(size, 0.0))
            .transpose()?;
        let mut viewer = Viewer::load(&description, view)?;
        viewer.renderer.samples = self.samples;
        viewer.check_memory(size)?;
        let mut shot = Shot::new(viewer.stage.camera(), self.time);
        shot.page = view.hud(false).then_some(Page::Flight);
        let eye = shot.camera.position;
        if let Some(ground) = viewer.stage.scene.heightmap().altitude_at(eye.truncate())
            && eye.z <= ground
        {
            tell(
                "warning",
                format_args!(
                    "the camera is under the ground, which is at altitude {ground:.1} there; raise it"
                ),
            );
        }
        viewer.draw(&shot, size, &mut pixels, depth.as_deref_mut())?;

        // One inside the other, so that if either cannot be made, neither is replaced.
        output.write(|sink| {
            format.encode(&pixels, size, &mut *sink)?;
            sink.flush()?;
            match depth_output.zip(depth) {
                Some((output, depth)) => output.write(|sink| encode_depth(&depth, size, sink)),
                None => Ok(()),
            }
        })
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
