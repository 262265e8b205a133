//! The overlay as hardware sprites, which stay sharp over a stretched picture and cost no drawing.

use gba::prelude::*;
use skyridge_handheld::{Device, Glyph, Ink, Overlay, draw_glyph};
use skyridge_renderer::hud::{Canvas, Point, Rect, Target};
use skyridge_textures::Font;

/// The bitmap modes take the tiles before this one.
const FIRST_TILE: usize = 512;

/// A glyph and its outline lie this far inside an object of 16x16.
const INSET: i16 = 1;

const INK: u32 = 1;
const OUTLINE: u32 = 2;

const HIDDEN: [u16; 4] = [1 << 9, 0, 0, 0];
const SIZE_16: u16 = 1 << 14;

/// The four tiles of one object, at four bits a pixel.
struct Tiles([Tile4; 4]);

impl Target for Tiles {
    type Pixel = u32;

    fn bounds(&self) -> Rect {
        Rect::new(0, 0, 16, 16)
    }

    fn set(&mut self, at: Point, index: u32) {
        let (x, y) = (at.x as usize % 16, at.y as usize % 16);
        let (row, shift) = (&mut self.0[y / 8 * 2 + x / 8][y % 8], x % 8 * 4);
        *row = *row & !(15 << shift) | index << shift;
    }

    fn blend(&mut self, at: Point, color: [u8; 4]) {
        if color[3] >= 128 {
            self.set(at, INK);
        }
    }
}

pub struct Objects {
    attributes: [[u16; 4]; Overlay::CAPACITY],
    used: usize,
}

impl Objects {
    /// Draws every character that an overlay can have into the objects' memory.
    #[cold]
    #[inline(never)]
    pub fn new(font: &Font) -> Self {
        for (number, character) in (b' '..=b'_').enumerate() {
            let (mut tiles, at) = (Tiles([[0; 8]; 4]), Point::new(INSET.into(), INSET.into()));
            draw_glyph(
                &mut Canvas::new(&mut tiles),
                font,
                at,
                character,
                [INK, OUTLINE],
            );
            for (part, tile) in tiles.0.into_iter().enumerate() {
                OBJ_TILES.index(FIRST_TILE + 4 * number + part).write(tile);
            }
        }
        for ink in [Ink::White, Ink::Amber] {
            for (index, color) in [(INK, ink.color()), (OUTLINE, Ink::OUTLINE)] {
                let slot = obj_palbank(ink as usize).index(index as usize);
                slot.write(Color(Device::Gba.pixel(color)));
            }
        }
        let hidden = ObjAttr0::new().with_style(ObjDisplayStyle::NotDisplayed);
        OBJ_ATTR0.iter().for_each(|slot| slot.write(hidden));
        Self {
            attributes: [HIDDEN; _],
            used: 0,
        }
    }

    pub fn prepare(&mut self, glyphs: &[Glyph]) {
        for (object, glyph) in self.attributes.iter_mut().zip(glyphs) {
            let tile = FIRST_TILE as u16 + 4 * u16::from(glyph.character - b' ');
            object[0] = (glyph.y - INSET) as u16 & 0xff;
            object[1] = (glyph.x - INSET) as u16 & 0x1ff | SIZE_16;
            object[2] = tile | (glyph.ink as u16) << 12;
        }
        for object in self
            .attributes
            .get_mut(glyphs.len()..self.used)
            .unwrap_or_default()
        {
            object[0] = HIDDEN[0];
        }
        self.used = glyphs.len();
    }

    /// Call it in the vertical blank.
    pub fn show(&self) {
        // SAFETY: the attribute memory holds 128 objects of four halfwords, and nothing else borrows it.
        let memory = unsafe { &mut *(OBJ_ATTR_ALL.index(0).as_usize() as *mut [u16; 512]) };
        crate::dma::copy(self.attributes.as_flattened(), memory);
    }
}
