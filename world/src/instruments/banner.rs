//! Notices and errors.

use skyridge_renderer::hud::Rect;

use super::frame::Screen;
use super::shapes::rounded;
use super::theme::{Face, Ink, Theme};

pub(super) fn draw(screen: &mut Screen, theme: &Theme, message: &str) {
    let Theme {
        screen: area,
        unit,
        margin,
        text,
        ..
    } = *theme;
    let (padding, line_height) = (7 * unit, text.height() + 5 * unit);
    let top = margin + 46 * unit;
    let room = (area.width() - 2 * margin).min(480 * unit) - 3 * padding;
    let most_lines = ((area.height() - top - margin - padding) / line_height).max(1) as usize;
    let mut lines: Vec<&str> = message
        .trim_end()
        .lines()
        .flat_map(|line| wrap(line, text, room))
        .take(most_lines + 1)
        .collect();
    if lines.len() > most_lines.max(2) {
        lines.truncate(most_lines - 1);
        lines.push("...");
    }
    let Some(widest) = lines.iter().map(|line| text.width(line)).max() else {
        return;
    };
    let width = widest + 3 * padding;
    let height = (lines.len() as i32 - 1) * line_height + text.height() + 2 * padding;
    let pane = Rect::new((area.width() - width) / 2, top, width, height);
    rounded(screen, pane, 5 * unit, Ink::Panel.alpha(222));
    let bar = Rect::new(
        pane.left + padding - unit,
        top + padding - unit,
        unit + unit / 2,
        height - 2 * (padding - unit),
    );
    screen.fill(bar, Ink::Accent.solid());
    for (row, line) in (0..).zip(lines) {
        text.write(
            screen,
            pane.corner()
                .offset(2 * padding, padding + row * line_height),
            Ink::Bright.solid(),
            line,
        );
    }
}

/// Breaks at spaces, and within a word, such as a path, that is wider than the room.
fn wrap(line: &str, face: Face, room: i32) -> impl Iterator<Item = &str> {
    let mut rest = Some(line.trim_end());
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let mut width = 0;
        let is_over = |&(offset, character): &(usize, char)| {
            width += face.advance(character);
            width > room && offset > 0
        };
        let Some((over, character)) = text.char_indices().find(is_over) else {
            return Some(text);
        };
        let space = text[..over + character.len_utf8()].rfind(' ');
        let (first, others) = text.split_at(
            space
                .filter(|&space| !text[..space].trim().is_empty())
                .unwrap_or(over),
        );
        rest = Some(others.trim_start());
        Some(first.trim_end())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces_and_within_long_words() {
        let face = Theme::for_screen(Rect::new(0, 0, 320, 240)).text;
        let wrapped = |line| wrap(line, face, face.advance("00000")).collect::<Vec<_>>();
        assert_eq!(wrapped("12 34 56789 0"), ["12 34", "56789", "0"]);
        assert_eq!(wrapped("123456789012 3"), ["12345", "67890", "12 3"]);
        assert_eq!(wrapped(""), [""]);
    }
}
