//! Build tasks: `cargo xtask --help` lists them.

mod hud_art;
mod world_art;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Redraw the art in assets/
    Art,
}

/// The top of the checkout.
fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Art => {
            hud_art::draw(&root().join("assets"))?;
            world_art::draw(&root().join("assets"))
        }
    }
}
