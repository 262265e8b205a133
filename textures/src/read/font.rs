//! Fonts from a sheet and its layout.

use std::collections::HashSet;

use super::{Gaps, decode_art, file::numbered_lines};
use crate::error::refuse;
use crate::{Cause, Error, Font, Palette, Picture};

/// The characters of a sheet, row by row, each row with its line number.
pub(crate) struct Layout(Vec<(usize, Vec<char>)>);

/// A font, and where its glyphs were on the sheet.
pub(crate) struct FontSheet {
    pub(crate) font: Font<'static>,
    pub(crate) size: [u32; 2],
    /// Each glyph's column and row.
    pub(crate) places: Vec<[u32; 2]>,
}

impl Layout {
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let lines = numbered_lines(bytes).into_iter();
        let rows: Vec<(usize, Vec<char>)> = lines
            .map(|(number, line)| (number, line.chars().collect()))
            .collect();
        let mut seen = HashSet::new();
        for (number, row) in &rows {
            for (column, &character) in (1..).zip(row) {
                let place = || format!("line {number}, column {column}");
                if character == char::REPLACEMENT_CHARACTER {
                    refuse!("{}: the layout is not UTF-8; save it as UTF-8", place());
                }
                if character.is_control() {
                    refuse!(
                        "{}: {character:?} cannot be drawn; list the characters with nothing between them",
                        place()
                    );
                }
                // Spaces also stand for cells that are not used.
                if !seen.insert(character) && character != ' ' {
                    refuse!(
                        "{}: {character:?} is listed twice; put a space for a cell that is not used",
                        place()
                    );
                }
            }
        }
        if !(1..usize::from(u16::MAX)).contains(&seen.len()) {
            refuse!(
                "the layout lists {} characters, and a font has 1 to 65,534",
                seen.len()
            );
        }
        Ok(Self(rows))
    }

    /// The layout with its empty lines left out, from this row on.
    fn without_empty_lines(&self, from: usize) -> Self {
        let rows = self.0.iter().enumerate();
        let kept = rows.filter(|(index, (_, row))| *index < from || !row.is_empty());
        Self(kept.map(|(_, row)| row.clone()).collect())
    }

    /// The columns that hold a character, and the rows up to the last that is not all spaces.
    fn extent(&self) -> [u32; 2] {
        let length = |row: &[char]| {
            row.iter()
                .rposition(|&character| character != ' ')
                .map_or(0, |last| last + 1)
        };
        let columns = self.0.iter().map(|(_, row)| length(row)).max();
        let rows = self
            .0
            .iter()
            .rposition(|(_, row)| row.is_empty() || length(row) > 0);
        [
            columns.unwrap_or(0).max(1) as u32,
            rows.unwrap_or(0) as u32 + 1,
        ]
    }
}

pub(crate) fn decode_font_sheet(bytes: &[u8]) -> Result<Picture, Error> {
    // `bmp_monochrome` takes any colour but black for white, so it gets only sheets that have those two.
    let is_black_and_white = matches!(
        bytes.get(54..62),
        Some([0, 0, 0, 0, 255, 255, 255, 0] | [255, 255, 255, 0, 0, 0, 0, 0])
    );
    let sheet = is_black_and_white
        .then(|| bmp_monochrome::Bmp::read(bytes).ok())
        .flatten();
    let Some(sheet) = sheet.filter(|sheet| sheet.width().max(sheet.height()) <= 4096) else {
        return decode_art(bytes);
    };
    let is_black = (0..sheet.height())
        .flat_map(|y| (0..sheet.width()).map(move |x| (y, x)))
        .map(|(y, x)| sheet.get(y, x));
    let palette = Palette::new(&[[255; 3], [0; 3]], None);
    Picture::from_indices(
        sheet.width().into(),
        sheet.height().into(),
        is_black.map(u8::from).collect(),
        palette,
    )
}

/// Which pixels are ink, in rows from the top.
#[inline(never)]
fn find_ink(sheet: &Picture, ink: Option<[u8; 3]>) -> Result<Vec<bool>, Error> {
    let pixels = sheet.to_rgba();
    let is_opaque = |pixel: &[u8; 4]| pixel[3] >= 128;
    if let Some(ink) = ink {
        let found: Vec<bool> = pixels
            .iter()
            .map(|pixel| is_opaque(pixel) && pixel[..3] == ink)
            .collect();
        if !found.contains(&true) {
            refuse!(
                "no pixel has the ink's colour, {:02X}{:02X}{:02X}",
                ink[0],
                ink[1],
                ink[2]
            );
        }
        return Ok(found);
    }
    if !pixels.iter().all(is_opaque) {
        return Ok(pixels.iter().map(is_opaque).collect());
    }
    if let Some(offset) = pixels
        .iter()
        .position(|pixel| pixel[0] != pixel[1] || pixel[1] != pixel[2])
    {
        let ([red, green, blue, _], width) = (pixels[offset], sheet.width() as usize);
        refuse!(
            InkMissing: "the sheet is in colour ({red:02X}{green:02X}{blue:02X} at {}, {}) and has no alpha; name the glyphs' colour",
            offset % width,
            offset / width
        );
    }
    let (darkest, lightest) = pixels.iter().fold((255, 0), |(low, high), pixel| {
        (pixel[0].min(low), pixel[0].max(high))
    });
    let middle = if darkest == lightest {
        127
    } else {
        darkest.midpoint(lightest)
    };
    Ok(pixels.iter().map(|pixel| pixel[0] > middle).collect())
}

fn glyph_size(
    sheet: &Picture,
    layout: &Layout,
    given: Option<[u32; 2]>,
    gaps: Gaps,
) -> Result<[u32; 2], Error> {
    let ([columns, rows], width, height) = (layout.extent(), sheet.width(), sheet.height());
    let found = gaps
        .cell_side(width, columns)
        .zip(gaps.cell_side(height, rows));
    let Some(size) = given.or(found.map(Into::into)) else {
        refuse!(
            GlyphSize: "the sheet is {width}x{height}, which does not divide into the layout's {columns} columns and {rows} rows; give the size of a glyph"
        );
    };
    if size[0] > 16 {
        refuse!(
            "the glyphs are {}x{}, and a glyph is at most 16 wide",
            size[0],
            size[1]
        );
    }
    Ok(size)
}

impl FontSheet {
    /// An empty line in the layout is an empty row if the sheet has one there. Otherwise it is skipped.
    pub(crate) fn cut(
        sheet: &Picture,
        layout: &Layout,
        glyph: Option<[u32; 2]>,
        gaps: Gaps,
        ink: Option<[u8; 3]>,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let cut = |layout: &Layout| Cut::new(sheet, layout, glyph, gaps, ink);
        let mut chosen = cut(&layout.without_empty_lines(0));
        if let Some((line, _)) = layout.0.iter().find(|(_, row)| row.is_empty()) {
            let last = layout
                .0
                .iter()
                .rposition(|(_, row)| !row.is_empty())
                .unwrap_or(0);
            let readings = [cut(&layout.without_empty_lines(last)), cut(layout)];
            let kept = readings
                .into_iter()
                .flatten()
                .max_by_key(|cut| cut.rows_agree);
            chosen = match (chosen, kept) {
                (Ok(skipped), Some(kept)) if skipped.sheet.font != kept.sheet.font => {
                    let is_row = kept.rows_agree;
                    let (cut, reading) = if is_row {
                        (kept, "taken for an empty row")
                    } else {
                        (skipped, "skipped")
                    };
                    if glyph.is_none() || is_row {
                        let (width, height) =
                            (cut.sheet.font.glyph_width, cut.sheet.font.glyph_height);
                        notes.push(format!("line {line} of the layout is empty and was {reading}, so the glyphs are {width}x{height}"));
                    }
                    Ok(cut)
                }
                (Err(_), Some(kept)) => Ok(kept),
                (chosen, _) => chosen,
            };
        }
        let Cut {
            sheet, unlisted, ..
        } = chosen?;
        if unlisted > 0 {
            notes.push(format!("the layout has no character for {unlisted} of the sheet's glyphs, which were left out"));
        }
        Ok(sheet)
    }
}

/// A sheet, cut by one reading of its layout.
struct Cut {
    sheet: FontSheet,
    /// Glyphs with ink but no character.
    unlisted: usize,
    /// Whether just those rows have ink that have characters.
    rows_agree: bool,
}

impl Cut {
    fn new(
        sheet: &Picture,
        layout: &Layout,
        glyph: Option<[u32; 2]>,
        gaps: Gaps,
        ink: Option<[u8; 3]>,
    ) -> Result<Self, Error> {
        let [width, height] = glyph_size(sheet, layout, glyph, gaps)?;
        let sheet = &gaps.close(sheet.clone(), [width, height], "glyph", Cause::GlyphSize)?;
        let ink = find_ink(sheet, ink)?;
        let word = |row: &[bool]| {
            row.iter()
                .zip((0..16).rev())
                .map(|(&is_ink, bit)| u16::from(is_ink) << bit)
                .sum()
        };
        let words: Vec<u16> = sheet
            .cell_pixels(&ink, [width, height], "glyph", Cause::GlyphSize)?
            .map(word)
            .collect();
        let (columns, rows) = (sheet.width() / width, sheet.height() / height);
        for (row, (line, characters)) in (0..).zip(&layout.0) {
            let is_outside = |&(column, &character): &(u32, &char)| {
                character != ' ' && (column >= columns || row >= rows)
            };
            if let Some((column, character)) = (0..).zip(characters).find(is_outside) {
                refuse!(
                    "{character:?}, at line {line}, column {} of the layout, is outside the sheet, which has {columns} columns and {rows} rows of {width}x{height} glyphs",
                    column + 1
                );
            }
        }

        let (mut characters, mut glyphs, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let [listed_columns, listed_rows] = layout.extent();
        let mut unlisted = 0;
        for (cell, glyph) in (0..).zip(words.chunks(height as usize)) {
            let (column, row) = (cell % columns, cell / columns);
            let has_ink = glyph.iter().any(|&word| word != 0);
            match layout
                .0
                .get(row as usize)
                .and_then(|(_, line)| line.get(column as usize))
            {
                Some(&character) if character != ' ' || !characters.contains(&' ') => {
                    characters.push(character);
                    glyphs.extend_from_slice(glyph);
                    places.push([column, row]);
                }
                None if has_ink && (column >= listed_columns || row >= listed_rows) => refuse!(
                    GlyphSize: "the sheet has a glyph in row {}, column {}, but the layout has {listed_rows} rows of up to {listed_columns}; check the layout, or give the size of a glyph",
                    row + 1,
                    column + 1
                ),
                _ => unlisted += usize::from(has_ink),
            }
        }
        let rows_agree = words
            .chunks((columns * height) as usize)
            .zip(&layout.0)
            .all(|(words, (_, line))| {
                words.iter().any(|&word| word != 0)
                    == line.iter().any(|&character| character != ' ')
            });
        let ascii = Font::new(width, height, &characters, &glyphs).ascii;
        let font = Font {
            glyph_width: width,
            glyph_height: height,
            characters: characters.into(),
            rows: glyphs.into(),
            ascii,
        };
        let size = [sheet.width(), sheet.height()];
        Ok(Self {
            sheet: FontSheet { font, size, places },
            unlisted,
            rows_agree,
        })
    }
}

impl Font<'static> {
    /// Decodes a sheet of equal cells and the layout that lists its characters row by row. On a sheet with
    /// alpha what is opaque is ink, and on a grey one what is light. [`Recipe`](crate::bake::Recipe) has
    /// more choices.
    pub fn decode(sheet: &[u8], layout: &[u8]) -> Result<Self, Error> {
        Ok(FontSheet::cut(
            &decode_font_sheet(sheet)?,
            &Layout::decode(layout)?,
            None,
            Gaps::default(),
            None,
            &mut Vec::new(),
        )?
        .font)
    }
}
