//! A part of the screen that is stored by columns, and the overlay that goes on it.

use skyridge_renderer::hud::{Canvas, Point, Rect, Target, TextStyle};
use skyridge_textures::{Font, Texture};

use crate::{Device, Figure, Glyph, Ink, Object, Overlay, Tint};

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

    /// Draws the panel and the objects of an overlay, from their sheet.
    pub fn lay(&mut self, sheet: &Texture, overlay: &Overlay) {
        let device = self.device;
        if let Some(panel) = overlay.panel {
            for (_, column) in self
                .columns()
                .filter(|&(x, _)| (panel.left..panel.right).contains(&(x as i32)))
            {
                darken(
                    device,
                    &mut column[panel.top as usize..panel.bottom as usize],
                );
            }
        }
        overlay
            .objects()
            .iter()
            .rev()
            .for_each(|object| self.draw_object(sheet, object));
    }

    fn draw_object(&mut self, sheet: &Texture, object: &Object) {
        let (device, bounds) = (self.device, self.bounds);
        let ([x, y], [across, down]) = (object.centre.map(i32::from), object.reach.map(i32::from));
        let columns = (x - across).max(bounds.left)..(x + across).min(bounds.right);
        let rows = (y - down).max(0)..(y + down).min(bounds.bottom);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let colors: [u16; 16] = core::array::from_fn(|index| {
            device.pixel(object.tint.apply(sheet.palette().rgb(index as u8)))
        });
        let ([left, top], size) = (
            object.figure.corner.map(usize::from),
            object.figure.size.map(u32::from),
        );
        let texels = &sheet.level(0).indices()[top * Figure::SHEET_WIDTH + left..];
        let [u, v] = object.matrix.map(|steps| steps.map(i32::from));
        for column in columns {
            let first = |steps: [i32; 2], side: u32| {
                steps[0] * (column - x) + steps[1] * (rows.start - y) + (side << 7) as i32
            };
            let (place, start) = (
                [first(u, size[0]), first(v, size[1])],
                self.offset(Point::new(column, rows.start)),
            );
            let pixels = &mut self.pixels[start..][..rows.len()];
            if object.tint == Tint::Shadow {
                sample(texels, size, place, [u[1], v[1]], pixels, |pixel, _| {
                    device.darkened(pixel.into()) as u16
                });
            } else {
                sample(texels, size, place, [u[1], v[1]], pixels, |_, index| {
                    colors[usize::from(index) % 16]
                });
            }
        }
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

#[inline(never)]
fn darken(device: Device, pixels: &mut [u16]) {
    let (first, pairs, last) = bytemuck::pod_align_to_mut::<_, u32>(pixels);
    first
        .iter_mut()
        .chain(last)
        .for_each(|pixel| *pixel = device.darkened((*pixel).into()) as u16);
    match device {
        Device::Gba => pairs
            .iter_mut()
            .for_each(|pair| *pair = Device::Gba.darkened(*pair)),
        Device::OdroidGo => pairs
            .iter_mut()
            .for_each(|pair| *pair = Device::OdroidGo.darkened(*pair)),
    }
}

/// Paints the pixels of a column whose texels are in the figure, and not transparent. Places are in 256ths.
#[inline(never)]
fn sample(
    texels: &[u8],
    [width, height]: [u32; 2],
    [mut u, mut v]: [i32; 2],
    step: [i32; 2],
    pixels: &mut [u16],
    paint: impl Fn(u16, u8) -> u16,
) {
    // An upright figure, as every gate is, keeps to one column of texels, and most of those are transparent.
    if step[0] == 0 && step[1] > 0 && u as u32 >> 8 < width {
        let column = texels
            .iter()
            .skip(u as usize >> 8)
            .step_by(Figure::SHEET_WIDTH);
        for (row, &index) in (0..height as i32)
            .zip(column)
            .filter(|(_, index)| **index != 0)
        {
            let first_pixel = |row: i32| {
                (((row << 8) - v).max(0) as usize)
                    .div_ceil(step[1] as usize)
                    .min(pixels.len())
            };
            let run = first_pixel(row)..first_pixel(row + 1);
            pixels[run]
                .iter_mut()
                .for_each(|pixel| *pixel = paint(*pixel, index));
        }
        return;
    }
    for pixel in pixels {
        let (column, row) = (u as u32 >> 8, v as u32 >> 8);
        if column < width
            && row < height
            && let Some(&index @ 1..) =
                texels.get(row as usize * Figure::SHEET_WIDTH + column as usize)
        {
            *pixel = paint(*pixel, index);
        }
        (u, v) = (u + step[0], v + step[1]);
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
