//! What generated C and Rust share. Users' text gets into code only through here.

use std::fmt::{Display, Write};

use super::Recipe;

/// A byte becomes up to six characters, in text that is copied four times into strings with room to double.
pub(super) const MEMORY_PER_BYTE: usize = 48;

/// Letters, digits and underscores, not starting with a digit or an underscore.
pub(super) fn identifier(text: &str) -> String {
    let name: String = text
        .chars()
        .map(|character| {
            if character.is_ascii_alphanumeric() {
                character
            } else {
                '_'
            }
        })
        .collect();
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name
    } else {
        format!("art_{name}")
    }
}

/// The input's name, with nothing that could end or continue a comment.
pub(super) fn source_name(recipe: &Recipe) -> String {
    let name = recipe
        .input
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let is_safe =
        |character: char| character.is_ascii_alphanumeric() || " .,+-()".contains(character);
    name.chars()
        .map(|character| if is_safe(character) { character } else { '_' })
        .collect()
}

/// Items separated by commas, `per_line` on each indented line.
pub(super) fn lines(
    items: impl IntoIterator<Item = impl Display>,
    per_line: usize,
    indent: usize,
) -> String {
    let mut text = String::new();
    for (count, item) in items.into_iter().enumerate() {
        let written = match count % per_line {
            0 => write!(text, "\n{:indent$}{item},", ""),
            _ => write!(text, " {item},"),
        };
        written.expect("a string takes any text");
    }
    text + "\n" + &" ".repeat(indent.saturating_sub(4))
}

pub(super) fn hex_words(words: &[u16]) -> impl Iterator<Item = String> {
    words.iter().map(|word| format!("0x{word:04X}"))
}
