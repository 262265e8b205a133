//! Where pixels go.

use super::{Point, Rect};

/// A screen, or a part of one.
///
/// A [`Canvas`](super::Canvas) clips first, so every pixel that these methods are asked to draw is within
/// [`bounds`](Target::bounds). Those with a body are fast paths: override the ones that the
/// hardware does better.
pub trait Target {
    /// A colour as the screen stores it.
    type Pixel: Copy;

    /// The part of the screen that is here: all of it, or the strip that is being drawn.
    fn bounds(&self) -> Rect;

    /// Replaces one pixel.
    fn set(&mut self, at: Point, pixel: Self::Pixel);

    /// Lays R, G, B with alpha A over one pixel. A screen that cannot be read may draw it from alpha 128 up.
    fn blend(&mut self, at: Point, color: [u8; 4]);

    /// Replaces a rectangle, which is not empty.
    #[inline]
    fn fill(&mut self, area: Rect, pixel: Self::Pixel) {
        for y in area.top..area.bottom {
            for x in area.left..area.right {
                self.set(Point::new(x, y), pixel);
            }
        }
    }

    /// Lays one colour over a rectangle, which is not empty.
    #[inline]
    fn blend_fill(&mut self, area: Rect, color: [u8; 4]) {
        for y in area.top..area.bottom {
            for x in area.left..area.right {
                self.blend(Point::new(x, y), color);
            }
        }
    }

    /// Lays colours over a run of pixels, from `at` to the right.
    #[inline]
    fn blend_row(&mut self, at: Point, colors: &[[u8; 4]]) {
        for (&color, x) in colors.iter().zip(at.x..) {
            if color[3] != 0 {
                self.blend(Point::new(x, at.y), color);
            }
        }
    }

    /// Replaces a run of pixels, from `at` to the right, by `colors[index]`, except where `masked[index]`.
    #[inline]
    fn indexed_row(
        &mut self,
        at: Point,
        indices: &[u8],
        colors: &[Self::Pixel; 256],
        masked: Option<&[bool; 256]>,
    ) {
        for (&index, x) in indices.iter().zip(at.x..) {
            if !masked.is_some_and(|masked| masked[usize::from(index)]) {
                self.set(Point::new(x, at.y), colors[usize::from(index)]);
            }
        }
    }

    /// Replaces the pixels whose bits are set in both a row and `visible`. Bit 15 of the first row is
    /// at `at`, which lies left of the bounds when that bit is not visible.
    #[inline]
    fn glyph(&mut self, at: Point, rows: &[u16], visible: u16, pixel: Self::Pixel) {
        for (&row, y) in rows.iter().zip(at.y..) {
            let (mut bits, mut x) = (u32::from(row & visible) << 16, at.x);
            while bits != 0 {
                if bits >> 31 != 0 {
                    self.set(Point::new(x, y), pixel);
                }
                bits <<= 1;
                x += 1;
            }
        }
    }
}
