//! The flags of the window.

use super::presenter;
use crate::flags::values;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Window")]
pub struct Options {
    /// How frames reach the screen
    #[arg(long, ignore_case = true, default_value = "auto")]
    pub(super) presenter: presenter::Choice,
    /// Fly for so long, then print the time to the first frame, the frame rate and the resolution
    #[arg(long, value_name = "SECONDS")]
    pub(super) measure: Option<u16>,
    /// Print each stage's milliseconds a frame to standard error
    #[arg(long, requires = "measure")]
    pub(super) profile: bool,
    /// Follow the first track from its start to its end, until a key takes the controls
    #[arg(long)]
    pub follow: bool,
    /// How long that takes [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "follow", value_parser = values::positive, allow_hyphen_values = true)]
    pub(super) duration: Option<f32>,
}
