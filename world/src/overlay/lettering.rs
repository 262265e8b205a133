//! Lines of text in an outline font.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ab_glyph::{Font, FontArc, FontVec, GlyphId, Outline, OutlinedGlyph, PxScaleFactor, point};
use glam::{IVec2, Vec2};

use super::paint::{Drawing, Mask, Shape};
use crate::{Error, table};

/// A letter is drawn at so many positions within a pixel each way, so that it glides in a film.
const PHASES: i32 = 4;
const MOST_MASKS: usize = 20_000;

/// In ems.
struct Letter {
    advance: f32,
    outline: Option<Outline>,
    /// A font's units.
    unit: f32,
}

#[derive(Default)]
struct Cache {
    letters: HashMap<char, Letter>,
    /// By the letter, the bits of its size, and its phase.
    masks: HashMap<(char, u32, IVec2), Option<Arc<Mask>>>,
}

pub struct Lettering {
    /// The first that has a letter draws it.
    fonts: Vec<FontArc>,
    cache: Mutex<Cache>,
}

impl Lettering {
    /// The built-in font stands in for letters that a file lacks.
    pub fn new(file: Option<&Path>) -> Result<Self, Error> {
        let open = |path: &Path| {
            let bytes =
                table::read(path, 256, "a font").map_err(|cause| Error::overlay(path, cause))?;
            FontVec::try_from_vec(bytes).map(FontArc::new).map_err(|_| {
                Error::overlay(
                    path,
                    "it is not a TrueType or OpenType font; name a .ttf, .otf or .ttc file",
                )
            })
        };
        let own = FontArc::try_from_slice(dejavu::sans_condensed::regular())
            .expect("the built-in font is whole");
        Ok(Self {
            fonts: file
                .map(open)
                .transpose()?
                .into_iter()
                .chain([own])
                .collect(),
            cache: Mutex::default(),
        })
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn font_with(&self, letter: char) -> Option<&FontArc> {
        self.fonts
            .iter()
            .find(|font| font.glyph_id(letter) != GlyphId(0))
    }

    pub fn lacks(&self, letter: char) -> bool {
        !letter.is_ascii() && !letter.is_control() && self.font_with(letter).is_none()
    }

    fn letter<'a>(&self, letters: &'a mut HashMap<char, Letter>, letter: char) -> &'a Letter {
        letters.entry(letter).or_insert_with(|| {
            let letter = if letter.is_control() { ' ' } else { letter };
            let font = self.font_with(letter).unwrap_or(&self.fonts[0]);
            let (id, unit) = (
                font.glyph_id(letter),
                font.units_per_em().unwrap_or(1000.0).recip(),
            );
            // A damaged font must not ask for all the memory there is.
            let is_sane = |outline: &Outline| {
                [outline.bounds.min, outline.bounds.max]
                    .iter()
                    .all(|corner| corner.x.abs().max(corner.y.abs()) * unit < 4.0)
            };
            Letter {
                advance: (font.h_advance_unscaled(id) * unit).min(4.0),
                outline: font.outline(id).filter(is_sane),
                unit,
            }
        })
    }

    /// In pixels, for an em of this size.
    pub fn width(&self, text: &str, size: f32) -> f32 {
        let letters = &mut self.cache().letters;
        size * text
            .chars()
            .map(|letter| self.letter(letters, letter).advance)
            .sum::<f32>()
    }

    /// `pen` is where the baseline begins.
    pub fn write(
        &self,
        drawing: &mut Drawing,
        (text, size): (&str, f32),
        mut pen: Vec2,
        color: [u8; 3],
        opacity: f32,
    ) {
        let Cache { letters, masks } = &mut *self.cache();
        if masks.len() > MOST_MASKS {
            masks.clear();
        }
        for character in text.chars() {
            let (letter, fine) = (
                self.letter(letters, character),
                (pen * PHASES as f32).round().as_ivec2(),
            );
            let phase = fine.rem_euclid(IVec2::splat(PHASES));
            if let Some(mask) = masks
                .entry((character, size.to_bits(), phase))
                .or_insert_with(|| {
                    letter
                        .mask(size, phase.as_vec2() / PHASES as f32)
                        .map(Arc::new)
                })
            {
                drawing.add(
                    Shape::Letter(mask.clone(), (fine - phase) / PHASES),
                    color,
                    opacity,
                );
            }
            pen.x += letter.advance * size;
        }
    }
}

impl Letter {
    fn mask(&self, size: f32, at: Vec2) -> Option<Mask> {
        let scale = PxScaleFactor {
            horizontal: size * self.unit,
            vertical: size * self.unit,
        };
        let glyph = OutlinedGlyph::new(
            GlyphId(0).with_scale_and_position(size, point(at.x, at.y)),
            self.outline.clone()?,
            scale,
        );
        let bounds = glyph.px_bounds();
        let size = Vec2::new(bounds.width(), bounds.height())
            .as_ivec2()
            .max(IVec2::ZERO);
        let mut coverage = vec![0; size.element_product() as usize];
        // Light letters on a dark ground look too thin when blended in sRGB.
        glyph.draw(|x, y, covered| {
            coverage[(y * size.x as u32 + x) as usize] = (covered.min(1.0).powf(0.75) * 255.0) as u8
        });
        Some(Mask {
            corner: Vec2::new(bounds.min.x, bounds.min.y).as_ivec2(),
            size,
            coverage,
        })
    }
}
