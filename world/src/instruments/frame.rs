//! The caller's pixels, as a target on which text and tiles can be translucent too.

use skyridge_renderer::hud::{Canvas, PixelFormat, Point, Rect, Rgba, Target};

/// R, G, B and how much of them.
pub(super) type Color = [u8; 4];

/// R, G, B and A from the lowest byte up. Loops over these become vector code.
pub(super) type Texel = u32;

pub(super) type Screen<'c, 'f> = Canvas<'c, Frame<'f>>;

pub(super) struct Frame<'a> {
    pub(super) pixels: &'a mut [[u8; 4]],
    area: Rect,
}

impl<'a> Frame<'a> {
    /// None if there is not one whole row.
    pub(super) fn new(pixels: &'a mut [[u8; 4]], width: u32) -> Option<Self> {
        let height = pixels.len().checked_div(width as usize)?;
        let area = Rect::new(0, 0, width.try_into().ok()?, height.try_into().ok()?);
        (height > 0).then(|| Self {
            pixels: &mut pixels[..width as usize * height],
            area,
        })
    }

    /// The rows above one, and the rest.
    pub(super) fn split(&mut self, row: i32) -> [Frame<'_>; 2] {
        let row = row.clamp(self.area.top, self.area.bottom);
        let (upper, lower) = self
            .pixels
            .split_at_mut((row - self.area.top) as usize * self.area.right as usize);
        [
            Frame {
                pixels: upper,
                area: Rect {
                    bottom: row,
                    ..self.area
                },
            },
            Frame {
                pixels: lower,
                area: Rect {
                    top: row,
                    ..self.area
                },
            },
        ]
    }

    pub(super) fn area(&self) -> Rect {
        self.area
    }

    #[inline]
    pub(super) fn run(&mut self, at: Point, length: i32) -> &mut [[u8; 4]] {
        &mut self.pixels
            [(at.y - self.area.top) as usize * self.area.right as usize + at.x as usize..]
            [..length as usize]
    }
}

impl Target for Frame<'_> {
    type Pixel = Color;

    fn bounds(&self) -> Rect {
        self.area
    }

    #[inline]
    fn set(&mut self, at: Point, color: Color) {
        let pixel = &mut self.run(at, 1)[0];
        *pixel = if color[3] == 255 {
            color
        } else {
            Rgba.blend(*pixel, color)
        };
    }

    #[inline]
    fn blend(&mut self, at: Point, color: Color) {
        self.set(at, color);
    }

    #[inline]
    fn fill(&mut self, area: Rect, color: Color) {
        for y in area.top..area.bottom {
            let run = self.run(Point::new(area.left, y), area.width());
            if color[3] == 255 {
                run.fill(color)
            } else {
                Rgba.blend_run(run, color)
            }
        }
    }

    #[inline]
    fn blend_fill(&mut self, area: Rect, color: Color) {
        self.fill(area, color);
    }
}
