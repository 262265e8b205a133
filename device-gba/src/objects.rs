//! The overlay as hardware sprites, which stay sharp over a stretched picture and cost no drawing.

use gba::prelude::*;
use skyridge_handheld::{Device, Figure, Ink, Object, Overlay, Tint, draw_glyph};
use skyridge_renderer::hud::{Canvas, Point, Rect, Target};
use skyridge_textures::{Font, Texture};

/// The bitmap modes take the tiles before this one.
const FIRST_TILE: usize = 512;
/// The objects' sheet follows the glyphs, a figure at a time.
const FIRST_FIGURE_TILE: usize = FIRST_TILE + 4 * 64;
/// The palettes of the tints follow those of the inks.
const FIRST_TINT: usize = 2;

/// A glyph and its outline lie this far inside an object of 16x16.
const INSET: i16 = 1;

const INK: u32 = 1;
const OUTLINE: u32 = 2;

/// Bits of an object's first attribute, and of its second.
const AFFINE: u16 = 1 << 8;
const DOUBLED: u16 = 1 << 9;
const HIDDEN: u16 = 1 << 9;
const BLENDED: u16 = 1 << 10;
const WIDE: u16 = 1 << 14;
const SIZE_16: u16 = 1 << 14;
const SIZE_32: u16 = 2 << 14;
const SIZE_64: u16 = 3 << 14;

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

/// A figure's tiles lie together, from where its corner comes in the sheet's blocks of 32x32.
fn first_tile(figure: Figure) -> usize {
    const FIRST_BLOCKS: [[u8; 4]; 4] = [[0, 0, 4, 0], [0, 0, 6, 7], [8, 0, 10, 0], [12, 0, 0, 0]];
    FIRST_FIGURE_TILE
        + 16 * usize::from(
            FIRST_BLOCKS[usize::from(figure.corner[1]) / 32 % 4]
                [usize::from(figure.corner[0]) / 32 % 4],
        )
}

/// Draws every character and figure that an overlay can have into the objects' memory.
#[cold]
#[inline(never)]
pub fn load(font: &Font, sheet: &Texture) {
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
    for figure in Figure::ALL {
        let ([left, top], [across, down]) = (
            figure.corner.map(usize::from),
            figure.size.map(|side| usize::from(side) / 8),
        );
        for tile in 0..across * down {
            let corner = (top + tile / across * 8) * Figure::SHEET_WIDTH + left + tile % across * 8;
            let row =
                |row: usize| &sheet.level(0).indices()[corner + row * Figure::SHEET_WIDTH..][..8];
            let rows = core::array::from_fn(|number| {
                row(number)
                    .iter()
                    .rfold(0, |word, &index| word << 4 | u32::from(index))
            });
            OBJ_TILES.index(first_tile(figure) + tile).write(rows);
        }
    }
    let set_color = |palette: usize, index: usize, color: [u8; 3]| {
        obj_palbank(palette)
            .index(index)
            .write(Color(Device::Gba.pixel(color)))
    };
    for ink in [Ink::White, Ink::Amber] {
        set_color(ink as usize, INK as usize, ink.color());
        set_color(ink as usize, OUTLINE as usize, Ink::OUTLINE);
    }
    for tint in Tint::ALL {
        (1..16).for_each(|index| {
            set_color(
                FIRST_TINT + tint as usize,
                index.into(),
                tint.apply(sheet.palette().rgb(index)),
            )
        });
    }
    let hidden = ObjAttr0::new().with_style(ObjDisplayStyle::NotDisplayed);
    OBJ_ATTR0.iter().for_each(|slot| slot.write(hidden));
}

pub struct Objects {
    /// The fourth halfwords of each four hold a matrix.
    attributes: [[u16; 4]; Overlay::GLYPHS + Overlay::OBJECTS],
    used: usize,
    /// How many of them have changed.
    changed: usize,
}

impl Objects {
    pub const NONE: Self = Self {
        attributes: [[HIDDEN, 0, 0, 0]; _],
        used: 0,
        changed: 0,
    };

    #[inline(never)]
    pub fn prepare(&mut self, overlay: &Overlay) {
        let (glyphs, objects) = (overlay.glyphs(), overlay.objects());
        for (attributes, glyph) in self.attributes.iter_mut().zip(glyphs) {
            let tile = FIRST_TILE as u16 + 4 * u16::from(glyph.character - b' ');
            attributes[0] = (glyph.y - INSET) as u16 & 0xff;
            attributes[1] = (glyph.x - INSET) as u16 & 0x1ff | SIZE_16;
            attributes[2] = tile | (glyph.ink as u16) << 12;
        }
        for (number, object) in objects.iter().enumerate() {
            self.place(glyphs.len() + number, number, object);
        }
        let used = glyphs.len() + objects.len();
        for attributes in self.attributes.get_mut(used..self.used).unwrap_or_default() {
            attributes[0] = HIDDEN;
        }
        (self.changed, self.used) = (self.used.max(used).max(4 * objects.len()), used);
    }

    fn place(&mut self, slot: usize, matrix: usize, object: &Object) {
        for (attributes, &value) in self.attributes[4 * matrix..]
            .iter_mut()
            .zip(object.matrix.as_flattened())
        {
            attributes[3] = value as u16;
        }
        let ([x, y], [width, height]) = (object.centre, object.figure.size.map(i16::from));
        let is_doubled = object.reach[0] > width / 2 || object.reach[1] > height / 2;
        let flag = |bit: u16, is_set: bool| if is_set { bit } else { 0 };
        let (attributes, halving) = (&mut self.attributes[slot], u32::from(!is_doubled));
        attributes[0] = (y - (height >> halving)) as u16 & 0xff
            | AFFINE
            | flag(DOUBLED, is_doubled)
            | flag(BLENDED, object.tint == Tint::Shadow)
            | flag(WIDE, width > height);
        attributes[1] = (x - (width >> halving)) as u16 & 0x1ff
            | (matrix as u16) << 9
            | if width == 64 { SIZE_64 } else { SIZE_32 };
        attributes[2] =
            (first_tile(object.figure) | (FIRST_TINT + object.tint as usize) << 12) as u16;
    }

    /// Call it in the vertical blank.
    pub fn show(&self) {
        // SAFETY: the attribute memory holds 128 objects of four halfwords, and nothing else borrows it.
        let memory = unsafe { &mut *(OBJ_ATTR_ALL.index(0).as_usize() as *mut [u16; 512]) };
        crate::dma::copy(self.attributes[..self.changed].as_flattened(), memory);
    }
}
