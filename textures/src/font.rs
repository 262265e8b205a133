//! 1-bit fonts of equal cells.

use crate::data::{Data, borrowed, slice};

const MISSING: u16 = u16::MAX;

/// Glyphs up to 16 pixels wide. A glyph is one word per row, top row first, with the leftmost pixel
/// in bit 15.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Font<'a> {
    pub(crate) glyph_width: u32,
    pub(crate) glyph_height: u32,
    pub(crate) characters: Data<'a, char>,
    pub(crate) rows: Data<'a, u16>,
    /// The glyph of each ASCII character, so that a handheld does not search.
    pub(crate) ascii: [u16; 128],
}

impl<'a> Font<'a> {
    /// A font over borrowed rows, with one glyph for each character.
    ///
    /// # Panics
    /// If a glyph is empty or over 16 wide, or the rows do not make one glyph for each character.
    pub const fn new(
        glyph_width: u32,
        glyph_height: u32,
        characters: &'a [char],
        rows: &'a [u16],
    ) -> Self {
        assert!(
            glyph_width >= 1 && glyph_width <= 16 && glyph_height >= 1,
            "a glyph is 1 to 16 wide"
        );
        assert!(
            characters.len() < MISSING as usize
                && rows.len() == characters.len() * glyph_height as usize,
            "a font has one glyph for each character"
        );
        let mut ascii = [MISSING; 128];
        let mut glyph = characters.len();
        while glyph > 0 {
            glyph -= 1;
            if characters[glyph].is_ascii() {
                ascii[characters[glyph] as usize] = glyph as u16;
            }
        }
        let mut upper = b'A' as usize;
        while upper <= b'Z' as usize {
            let lower = upper + (b'a' - b'A') as usize;
            if ascii[upper] == MISSING {
                ascii[upper] = ascii[lower];
            } else if ascii[lower] == MISSING {
                ascii[lower] = ascii[upper];
            }
            upper += 1;
        }
        Self {
            glyph_width,
            glyph_height,
            characters: borrowed(characters),
            rows: borrowed(rows),
            ascii,
        }
    }

    /// Pixels across a glyph.
    #[inline]
    pub fn glyph_width(&self) -> u32 {
        self.glyph_width
    }

    /// Pixels down a glyph.
    #[inline]
    pub fn glyph_height(&self) -> u32 {
        self.glyph_height
    }

    /// The characters, in the order of their glyphs.
    pub fn characters(&self) -> &[char] {
        slice(&self.characters)
    }

    /// Where a character's glyph is. A letter that the font has in one case only is found by both.
    #[inline]
    pub fn glyph_index(&self, character: char) -> Option<usize> {
        match self.ascii.get(character as usize) {
            Some(&MISSING) => None,
            Some(&glyph) => Some(usize::from(glyph)),
            None => self.search(character),
        }
    }

    #[cold]
    fn search(&self, character: char) -> Option<usize> {
        let find = |wanted: char| self.characters.iter().position(|&other| other == wanted);
        find(character).or_else(|| other_cases(character).find_map(find))
    }

    /// A character's rows, if the font has it.
    #[inline]
    pub fn glyph(&self, character: char) -> Option<&[u16]> {
        let height = self.glyph_height as usize;
        let start = self.glyph_index(character)? * height;
        self.rows.get(start..start + height)
    }
}

/// A letter's upper and lower case, where they are single characters: "ß" is no case of "S".
pub(crate) fn other_cases(character: char) -> impl Iterator<Item = char> {
    let (upper, lower) = (character.to_uppercase(), character.to_lowercase());
    let (upper_count, lower_count) = (usize::from(upper.len() == 1), usize::from(lower.len() == 1));
    upper.take(upper_count).chain(lower.take(lower_count))
}
