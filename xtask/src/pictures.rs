//! The manual's pictures of the desktop renderer, made by the command itself.

const PICTURES: [(&str, &str); 2] = [
    ("skyridge.jpg", "--size 1600x800 --samples 16 --sun 225,22"),
    (
        "instruments.jpg",
        "--size 1280x720 --samples 8 --hud --at 4100,10900,260 --look 20,-3,8",
    ),
];

pub fn draw() -> anyhow::Result<()> {
    PICTURES.iter().try_for_each(|(name, flags)| {
        crate::ci::cargo(&format!(
            "run --release --no-default-features -- render -o docs/pictures/{name} {flags}"
        ))
    })
}
