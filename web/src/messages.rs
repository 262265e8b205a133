//! Notes, warnings and errors, which the command would write to standard error.

use std::fmt::Display;

use skyridge::world::Diagnostic;

use crate::advice::advised;

/// A mistake in the settings that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

pub fn tell(label: &str, message: impl Display) {
    crate::bindings::emit(label, message.to_string());
}

/// Tells a world's notes and warnings.
pub fn show(diagnostics: &[Diagnostic]) {
    for found in diagnostics {
        let label = if found.is_warning { "warning" } else { "note" };
        tell(label, advised(&found.message, found.cause));
    }
}
