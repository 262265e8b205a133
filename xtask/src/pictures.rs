//! The manual's pictures of the desktop renderer, made by the command itself.

use anyhow::{Context, Result};

const PICTURES: [(&str, &str); 2] = [
    ("skyridge.jpg", "--size 1600x800 --samples 16 --sun 225,22"),
    (
        "instruments.jpg",
        "--size 1280x720 --samples 8 --hud --at 4100,10900,260 --look 20,-3,8",
    ),
];

fn render(name: &str, arguments: &str) -> Result<()> {
    crate::ci::cargo(&format!(
        "run --release --no-default-features -- render -o docs/pictures/{name} {arguments}"
    ))
}

pub fn draw() -> Result<()> {
    PICTURES
        .iter()
        .try_for_each(|(name, flags)| render(name, flags))?;
    let Ok(data) = std::env::var("SKYRIDGE_TEST_DATA") else {
        eprintln!("the gallery is left as it is, since SKYRIDGE_TEST_DATA is not set");
        return Ok(());
    };
    let gallery = std::fs::read_to_string(crate::toolchain::root().join("docs/gallery.md"))?;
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
