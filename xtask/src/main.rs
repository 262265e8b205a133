//! Build tasks: `cargo xtask --help` lists them.

mod ci;
mod firmware;
mod gba;
mod handheld_art;
mod handheld_pictures;
mod hud_art;
mod odroid_go;
mod pictures;
mod script;
mod toolchain;
mod web;
mod world_art;

use clap::Parser;

use skyridge_handheld::host::Firmware;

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
    OdroidGo {
        /// Use Espressif's toolchain. Without this, it is used if rustup has it, and Debian's compiler if not
        #[arg(long)]
        espup: bool,
    },
    /// Lint the Odroid Go's board with Debian's compiler
    OdroidGoLint,
    /// Build both programs into handheld/firmware/, for `skyridge pack`
    Firmware,
    /// Count the Odroid Go's instructions in an emulator
    OdroidGoSpeed,
    /// Build the web site in target/web/
    Web {
        /// Then serve it on 127.0.0.1
        #[arg(long)]
        serve: bool,
        /// The port for that; 0 takes any that is free
        #[arg(long, default_value_t = 8000, requires = "serve")]
        port: u16,
    },
    /// Build what the web site's tests need beside the site
    WebChecks,
    /// Lint the web site's Rust
    WebLint,
    /// Remake the pictures in docs/pictures/, but for the page's; the GBA's needs mGBA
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
        Task::Gba => firmware::write(&Firmware::read(&gba::build()?.bytes)?, "skyridge.gba"),
        Task::GbaSpeed => gba::speed::report(),
        Task::OdroidGo { espup } if espup || odroid_go::espup::is_installed() => {
            firmware::write(&odroid_go::espup::build()?, "skyridge.fw")
        }
        Task::OdroidGo { .. } => firmware::write(&odroid_go::build()?.firmware, "skyridge.fw"),
        Task::OdroidGoLint => odroid_go::lint(),
        Task::Firmware => firmware::keep(),
        Task::OdroidGoSpeed => odroid_go::speed::report(),
        Task::Web { serve: false, .. } => web::build(),
        Task::Web { port, .. } => web::build().and_then(|()| web::serve::serve(&web::site(), port)),
        Task::WebChecks => web::build_checks(),
        Task::WebLint => web::lint(),
        Task::Pictures => {
            pictures::draw()?;
            handheld_pictures::draw(&root().join("docs/pictures"))
        }
    }
}
