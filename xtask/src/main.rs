//! Build tasks: `cargo xtask --help` lists them.

mod ci;
mod gba;
mod handheld_art;
mod handheld_pictures;
mod hud_art;
mod odroid_go;
mod pictures;
mod script;
mod toolchain;
mod world_art;

use clap::Parser;

use toolchain::root;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the formatter, the lints and the tests that need only Rust
    Ci,
    /// Run the formatter and the lints
    Lint,
    /// Redraw the art in assets/
    Art,
    /// Build target/firmware/skyridge.gba
    Gba,
    /// Measure the ROM in mGBA
    GbaSpeed,
    /// Build target/firmware/skyridge.fw for the Odroid Go's SD card
    OdroidGo,
    /// Count the Odroid Go's instructions in QEMU
    OdroidGoSpeed,
    /// Remake every picture in docs/pictures/; the GBA's needs mGBA
    Pictures,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ci => ci::all(),
        Task::Lint => ci::lint(),
        Task::Art => {
            handheld_art::draw(&root().join("assets"))?;
            hud_art::draw(&root().join("assets"))?;
            world_art::draw(&root().join("assets"))
        }
        Task::Gba => gba::write(),
        Task::GbaSpeed => gba::speed::report(),
        Task::OdroidGo => odroid_go::write(),
        Task::OdroidGoSpeed => odroid_go::qemu::report(),
        Task::Pictures => {
            pictures::draw()?;
            handheld_pictures::draw(&root().join("docs/pictures"))
        }
    }
}
