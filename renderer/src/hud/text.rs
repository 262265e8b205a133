//! Text and numbers in a 1-bit font.

use core::fmt::{self, Display, Write};

use skyridge_textures::Font;

use super::{Canvas, Point, Rect, Target};

/// A font, a colour, and how far apart characters stand.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle<'a, P> {
    font: &'a Font<'a>,
    color: P,
    spacing: Spacing,
}

#[derive(Clone, Copy, Debug)]
enum Spacing {
    Advance(i32),
    Gap(i32),
}

impl<'a, P: Copy> TextStyle<'a, P> {
    /// Each character takes one of the font's cells.
    #[inline]
    pub fn new(font: &'a Font<'a>, color: P) -> Self {
        Self {
            font,
            color,
            spacing: Spacing::Advance(font.glyph_width() as i32),
        }
    }

    /// Each character takes this many pixels, for a font whose ink is narrower than its cells.
    #[inline]
    #[must_use]
    pub fn with_advance(self, pixels: u8) -> Self {
        Self {
            spacing: Spacing::Advance(pixels.into()),
            ..self
        }
    }

    /// Each character takes the width of its ink and this gap. Digits all take the width of 0, so that a
    /// changing number stands still.
    #[must_use]
    pub fn proportional(self, gap: u8) -> Self {
        Self {
            spacing: Spacing::Gap(gap.into()),
            ..self
        }
    }

    /// The same in another colour.
    #[inline]
    #[must_use]
    pub fn with_color(self, color: P) -> Self {
        Self { color, ..self }
    }

    /// The top-left pixel of a cell, in a grid of the font's cells.
    #[inline]
    pub fn cell(&self, column: i32, row: i32) -> Point {
        let width = self.font.glyph_width() as i32;
        let height = self.font.glyph_height() as i32;
        Point::new(column.saturating_mul(width), row.saturating_mul(height))
    }

    /// How far the pen moves over the longest line of a text.
    pub fn width(&self, text: impl Display) -> i32 {
        let (mut line, mut longest) = (0i32, 0);
        for_each_piece(text, |piece| {
            for character in piece.chars() {
                line = if character == '\n' {
                    0
                } else {
                    line.saturating_add(self.metrics(character).1)
                };
                longest = longest.max(line);
            }
        });
        longest
    }

    /// The empty columns to leave out at a glyph's left, and how far the pen moves.
    #[inline]
    fn metrics(&self, character: char) -> (i32, i32) {
        match self.spacing {
            Spacing::Advance(advance) => (0, advance),
            Spacing::Gap(gap) => self.ink_metrics(character, gap),
        }
    }

    fn ink_metrics(&self, character: char, gap: i32) -> (i32, i32) {
        let cell = self.font.glyph_width() as i32;
        let zero = character
            .is_ascii_digit()
            .then(|| self.font.glyph('0'))
            .flatten();
        let rows = zero.or_else(|| self.font.glyph(character));
        match rows.map(|rows| rows.iter().fold(0, |ink, row| ink | row)) {
            None if !character.is_whitespace() => (0, cell + gap),
            None | Some(0) => (0, cell / 4 + gap),
            Some(ink) => {
                let (left, right) = (ink.leading_zeros() as i32, ink.trailing_zeros() as i32);
                (left, 16 - left - right + gap)
            }
        }
    }
}

fn for_each_piece(text: impl Display, take: impl FnMut(&str)) {
    struct Pieces<F>(F);
    impl<F: FnMut(&str)> Write for Pieces<F> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0(piece);
            Ok(())
        }
    }
    // A text that fails to format has been drawn as far as it got.
    let _ = write!(Pieces(take), "{text}");
}

impl<T: Target> Canvas<'_, T> {
    /// Draws text with its top-left corner at `at`, and returns where more would follow. `\n` starts a
    /// line, and a character that the font lacks draws a box.
    #[inline]
    pub fn text(&mut self, style: &TextStyle<T::Pixel>, at: Point, text: &str) -> Point {
        text.chars().fold(at, |pen, character| {
            self.character(style, at.x, pen, character)
        })
    }

    /// [`text`](Self::text) for anything that can be formatted, such as `format_args!("{speed:.1}")`.
    pub fn print(&mut self, style: &TextStyle<T::Pixel>, at: Point, text: impl Display) -> Point {
        let mut pen = at;
        for_each_piece(text, |piece| {
            pen = piece.chars().fold(pen, |pen, character| {
                self.character(style, at.x, pen, character)
            });
        });
        pen
    }

    /// A whole number, padded with zeros to `digits`. It neither divides nor uses `core::fmt`, so on a
    /// handheld it is much cheaper than [`print`](Self::print).
    pub fn number(
        &mut self,
        style: &TextStyle<T::Pixel>,
        at: Point,
        value: i32,
        digits: u32,
    ) -> Point {
        const POWERS: [u32; 10] = [
            1,
            10,
            100,
            1_000,
            10_000,
            100_000,
            1_000_000,
            10_000_000,
            100_000_000,
            1_000_000_000,
        ];
        let mut pen = if value < 0 {
            self.character(style, at.x, at, '-')
        } else {
            at
        };
        let mut rest = value.unsigned_abs();
        let needed = POWERS.iter().take_while(|&&power| power <= rest).count();
        for &power in POWERS[..needed.max(digits.clamp(1, 10) as usize)]
            .iter()
            .rev()
        {
            let mut digit = b'0';
            for bit in [3, 2, 1, 0] {
                if rest >> bit >= power {
                    rest -= power << bit;
                    digit += 1 << bit;
                }
            }
            pen = self.character(style, at.x, pen, digit.into());
        }
        pen
    }

    fn character(
        &mut self,
        style: &TextStyle<T::Pixel>,
        line_start: i32,
        pen: Point,
        character: char,
    ) -> Point {
        let width = style.font.glyph_width() as i32;
        let height = style.font.glyph_height() as i32;
        if character == '\n' {
            return Point::new(line_start, pen.y.saturating_add(height));
        }
        let (inset, advance) = style.metrics(character);
        let cell = Rect::new(pen.x.saturating_sub(inset), pen.y, width, height);
        let area = self.visible.intersection(cell);
        if !area.is_empty() {
            match style.font.glyph(character) {
                Some(rows) => self.glyph(rows, cell.corner(), area, style.color),
                None if character.is_whitespace() => {}
                None => self.fallback_glyph(cell, style.color),
            }
        }
        pen.offset(advance, 0)
    }

    #[inline]
    fn glyph(&mut self, rows: &[u16], at: Point, area: Rect, color: T::Pixel) {
        let rows = &rows[(area.top - at.y) as usize..(area.bottom - at.y) as usize];
        let visible = (0xFFFF_u32 >> (area.left - at.x) & !(0xFFFF >> (area.right - at.x))) as u16;
        let at = Point::new(at.x, area.top);
        if self.scale == 1 {
            self.target
                .glyph(self.screen_point(at), rows, visible, color);
        } else {
            self.scaled_glyph(rows, at, visible, color);
        }
    }

    #[inline(never)]
    fn scaled_glyph(&mut self, rows: &[u16], at: Point, visible: u16, color: T::Pixel) {
        let mut y = at.y;
        for equal in rows.chunk_by(PartialEq::eq) {
            let (mut bits, mut x) = (u32::from(equal[0] & visible) << 16, at.x);
            while bits != 0 {
                let gap = bits.leading_zeros();
                let run = (bits << gap).leading_ones();
                self.fill(
                    Rect::new(x + gap as i32, y, run as i32, equal.len() as i32),
                    color,
                );
                x += (gap + run) as i32;
                bits <<= gap + run;
            }
            y += equal.len() as i32;
        }
    }

    /// A hollow box, which leaves the cell's last column and row free as glyphs do.
    #[cold]
    fn fallback_glyph(&mut self, cell: Rect, color: T::Pixel) {
        let Rect { left, top, .. } = cell;
        let (width, height) = ((cell.width() - 1).max(1), (cell.height() - 1).max(1));
        self.fill(Rect::new(left, top, width, 1), color);
        self.fill(Rect::new(left, top + height - 1, width, 1), color);
        self.fill(Rect::new(left, top, 1, height), color);
        self.fill(Rect::new(left + width - 1, top, 1, height), color);
    }
}
