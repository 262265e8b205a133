//! The manual's pictures of the desktop renderer, made by the command itself.

use anyhow::{Context, Result};

const INSTRUMENTS: &str = "--size 1280x720 --samples 8 --hud --at 4100,10900,260 --look 20,-3,8";
const PANORAMA: &str = "--at-latlon 47.3122,11.3836 --projection panorama --fov 80 --look 185,0,0 --size 1600x560 --clouds 0.2";
const RIDE: &str = "--follow --frames 230..231 --size 1280x720";

fn render(name: &str, arguments: &str) -> Result<()> {
    crate::ci::cargo(&format!(
        "run --release --no-default-features -- render -o docs/pictures/{name} {arguments}"
    ))
}

pub fn draw() -> Result<()> {
    render("instruments.jpg", INSTRUMENTS)?;
    let Ok(data) = std::env::var("SKYRIDGE_TEST_DATA") else {
        eprintln!(
            "the pictures of real land are left as they are, since SKYRIDGE_TEST_DATA is not set"
        );
        return Ok(());
    };
    let tirol = format!("{data}/earth/tirol --labels {data}/earth/peaks/tirol.csv --hud");
    render("panorama.jpg", &format!("{tirol} {PANORAMA}"))?;
    let track = format!("{data}/earth/tracks/tirol_07_scharnitz_achensee.gpx");
    crate::ci::cargo(&format!(
        "run --release --no-default-features -- record {tirol} --track {track} {RIDE} -o target/ride/"
    ))?;
    let (root, mut ride) = (crate::toolchain::root(), Vec::new());
    let frame = image::open(root.join("target/ride/000230.png"))?;
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut ride, 88).encode_image(&frame)?;
    std::fs::write(root.join("docs/pictures/ride.jpg"), ride)?;
    let gallery = std::fs::read_to_string(root.join("docs/gallery.md"))?;
    for command in gallery
        .lines()
        .filter_map(|line| line.strip_prefix("skyridge render "))
    {
        let (arguments, name) = command
            .split_once(" -o ")
            .context("a command of the gallery has no `-o`")?;
        render(name, &format!("{data}/{arguments} --size 1200x675"))?;
    }
    Ok(())
}
