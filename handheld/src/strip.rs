//! A part of the screen that is stored by columns, and the glyphs that go on it.

use skyridge_renderer::hud::{Canvas, Point, Rect, Target, TextStyle};
use skyridge_textures::Font;

use crate::{Device, Glyph, Ink};

/// Whole columns of a device's screen, from the left, each with its top row first.
pub struct Strip<'a> {
    device: Device,
    bounds: Rect,
    pixels: &'a mut [u16],
}

impl<'a> Strip<'a> {
    /// As many columns as `pixels` holds, from the screen's column `left`.
    pub fn new(device: Device, left: usize, pixels: &'a mut [u16]) -> Self {
        let rows = device.screen()[1];
        Self {
            device,
            bounds: Rect::new(left as i32, 0, (pixels.len() / rows) as i32, rows as i32),
            pixels,
        }
    }

    /// Each column, with its place on the screen.
    pub fn columns(&mut self) -> impl Iterator<Item = (usize, &mut [u16])> {
        let columns = self.pixels.chunks_exact_mut(self.bounds.bottom as usize);
        (self.bounds.left as usize..).zip(columns)
    }

    /// Draws glyphs so that the first lies on top.
    pub fn write(&mut self, font: &Font, glyphs: &[Glyph]) {
        let (device, bounds) = (self.device, self.bounds);
        let reach = bounds.left - device.cell() - 1..=bounds.right;
        for glyph in glyphs.iter().rev() {
            let at = Point::new(glyph.x.into(), glyph.y.into());
            if reach.contains(&at.x) {
                let pixels = [glyph.ink.color(), Ink::OUTLINE].map(|color| device.pixel(color));
                draw_glyph(&mut Canvas::new(self), font, at, glyph.character, pixels);
            }
        }
    }

    fn offset(&self, at: Point) -> usize {
        ((at.x - self.bounds.left) * self.bounds.bottom + at.y) as usize
    }
}

impl Target for Strip<'_> {
    type Pixel = u16;

    fn bounds(&self) -> Rect {
        self.bounds
    }

    #[inline]
    fn set(&mut self, at: Point, pixel: u16) {
        self.pixels[self.offset(at)] = pixel;
    }

    fn blend(&mut self, at: Point, [color @ .., alpha]: [u8; 4]) {
        if alpha >= 128 {
            self.set(at, self.device.pixel(color));
        }
    }

    fn indexed_row(
        &mut self,
        at: Point,
        indices: &[u8],
        colors: &[u16; 256],
        masked: Option<&[bool; 256]>,
    ) {
        let (first, rows) = (self.offset(at), self.bounds.bottom as usize);
        let row = &mut self.pixels[first..];
        let mut put = |column: usize, index: u8| row[column * rows] = colors[usize::from(index)];
        let indices = indices.iter().copied().enumerate();
        match masked {
            None => indices.for_each(|(column, index)| put(column, index)),
            Some(masked) => indices
                .filter(|&(_, index)| !masked[usize::from(index)])
                .for_each(|(column, index)| put(column, index)),
        }
    }

    fn fill(&mut self, area: Rect, pixel: u16) {
        for x in area.left..area.right {
            let top = self.offset(Point::new(x, area.top));
            self.pixels[top..][..area.height() as usize].fill(pixel);
        }
    }
}

/// Draws a character that can be read over snow: a small one with an outline, a large one with a shadow.
pub fn draw_glyph<T: Target>(
    canvas: &mut Canvas<T>,
    font: &Font,
    at: Point,
    character: u8,
    [ink, outline]: [T::Pixel; 2],
) {
    let offsets: &[[i32; 2]] = if font.glyph_width() <= 8 {
        &[[-1, 0], [1, 0], [0, -1], [0, 1], [1, 1]]
    } else {
        &[[1, 1]]
    };
    let mut bytes = [0; 4];
    let text = char::from(character).encode_utf8(&mut bytes);
    let style = TextStyle::new(font, outline);
    for &[x, y] in offsets {
        canvas.text(&style, at.offset(x, y), text);
    }
    canvas.text(&style.with_color(ink), at, text);
}
