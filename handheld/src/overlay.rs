//! All that lies over the land, as lists that a device draws or hands to its sprite hardware.

use skyridge_renderer::hud::Rect;

use crate::{Device, Object, PackError};

/// The colour of a glyph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// For values.
    White,
    /// For their names, and for what should catch the eye.
    Amber,
}

impl Ink {
    /// What sets every glyph off from the picture, and lies behind messages.
    pub const OUTLINE: [u8; 3] = [16, 24, 48];

    /// Its red, green and blue.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Self::White => [255, 255, 255],
            Self::Amber => [255, 200, 80],
        }
    }
}

/// One character on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glyph {
    /// The pixel at its left.
    pub x: i16,
    /// The pixel at its top.
    pub y: i16,
    /// ASCII from `!` to `_`, which has the digits and the capitals.
    pub character: u8,
    /// Its colour.
    pub ink: Ink,
}

/// Glyphs over objects over a darkened panel. In each list the first lies on top.
pub struct Overlay {
    pub(crate) device: Device,
    glyphs: [Glyph; Self::GLYPHS],
    glyph_count: usize,
    objects: [Object; Self::OBJECTS],
    object_count: usize,
    /// Where the land is shown at half its brightness, behind a menu.
    pub panel: Option<Rect>,
}

impl Overlay {
    /// The most glyphs that there ever are.
    pub const GLYPHS: usize = 96;
    /// The most objects.
    pub const OBJECTS: usize = 6;

    /// Nothing yet.
    #[cold]
    pub const fn new(device: Device) -> Self {
        Self {
            device,
            glyphs: [Glyph {
                x: 0,
                y: 0,
                character: 0,
                ink: Ink::White,
            }; _],
            glyph_count: 0,
            objects: [Object::NONE; _],
            object_count: 0,
            panel: None,
        }
    }

    /// What the screen says in place of the game when the packs cannot be used.
    #[cold]
    pub fn explain(&mut self, error: PackError) {
        let cause: &[u8] = match error {
            PackError::Damaged => b"IS DAMAGED",
            PackError::Foreign => b"DOES NOT FIT",
            PackError::Missing => b"IS MISSING",
        };
        self.clear();
        let middle = self.device.screen()[1] as i32 / 2;
        let lines: [(i32, &[u8], Ink); 4] = [
            (-7, b"THE WORLD PACK", Ink::Amber),
            (-4, cause, Ink::Amber),
            (2, b"RUN SKYRIDGE PACK", Ink::White),
            (5, b"AND COPY IT AGAIN", Ink::White),
        ];
        for (half_rows, text, ink) in lines {
            self.write_centred(middle + half_rows * self.device.cell() / 2, text, ink);
        }
    }

    /// The glyphs, topmost first.
    pub fn glyphs(&self) -> &[Glyph] {
        &self.glyphs[..self.glyph_count]
    }

    /// The objects, topmost first.
    pub fn objects(&self) -> &[Object] {
        &self.objects[..self.object_count]
    }

    pub(crate) fn clear(&mut self) {
        (self.glyph_count, self.object_count, self.panel) = (0, 0, None);
    }

    /// Returns where the text ends.
    #[inline(never)]
    pub(crate) fn write(&mut self, mut x: i32, y: i32, text: &[u8], ink: Ink) -> i32 {
        let (mut count, cell) = (self.glyph_count, self.device.cell());
        for &character in text {
            if let (Some(slot), b'!'..=b'_') = (self.glyphs.get_mut(count), character) {
                *slot = Glyph {
                    x: x as i16,
                    y: y as i16,
                    character,
                    ink,
                };
                count += 1;
            }
            x += cell;
        }
        self.glyph_count = count;
        x
    }

    /// Where so many characters start, if they are in the middle.
    pub(crate) fn centred(&self, characters: usize) -> i32 {
        (self.device.screen()[0] as i32 - characters as i32 * self.device.cell()) >> 1
    }

    #[inline(never)]
    pub(crate) fn write_centred(&mut self, y: i32, text: &[u8], ink: Ink) {
        self.write(self.centred(text.len()), y, text, ink);
    }

    /// Adds an object under the others, if it reaches the screen.
    #[inline(never)]
    pub(crate) fn add(&mut self, mut object: Object) {
        let mut shows = true;
        for axis in 0..2 {
            if self.device == Device::Gba {
                // A hardware sprite covers at most twice its figure's size.
                object.reach[axis] = object.reach[axis].min(object.figure.size[axis].into());
            }
            let (centre, reach) = (object.centre[axis], object.reach[axis]);
            // Further below the screen, a large hardware sprite would wrap round to its top.
            shows &=
                centre + reach > 0 && centre - reach.min(32) < self.device.screen()[axis] as i16;
        }
        if let (Some(slot), true) = (self.objects.get_mut(self.object_count), shows) {
            *slot = object;
            self.object_count += 1;
        }
    }
}
