//! What goes to standard error: notes, warnings, errors and, on a terminal, progress.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skyridge::{Renderer, world::Diagnostic};

use crate::advice::advised;

/// A mistake in the call that clap cannot see. It exits with 2, as clap's own do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

/// Writes a labelled line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn tell(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

/// Writes the table that `--profile` asks for, if it did.
pub fn show_profile(renderer: &Renderer) {
    if let Some(profile) = &renderer.profile {
        let _ = write!(io::stderr(), "{profile}");
    }
}

/// Tells a world's notes and warnings.
pub fn show(diagnostics: &[Diagnostic]) {
    for found in diagnostics {
        let label = if found.is_warning { "warning" } else { "note" };
        tell(label, advised(&found.message, found.cause));
    }
}

/// A bar of so many steps, which vanishes when it is dropped.
pub fn progress_bar(label: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {eta} left")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}
