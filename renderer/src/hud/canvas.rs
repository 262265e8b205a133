//! Clipping and scaling, and the plain shapes.

use skyridge_textures::Sprite;

use super::geometry::divide;
use super::{Point, Rect, Target};

/// Draws on a [`Target`], within a clip rectangle and at a whole-number scale.
///
/// Positions and sizes are in the canvas's own pixels, which start out as the screen's.
#[derive(Debug)]
pub struct Canvas<'t, T: Target> {
    pub(super) target: &'t mut T,
    /// On the screen, and within the target's bounds.
    clip: Rect,
    origin: Point,
    pub(super) scale: i32,
    /// The canvas's pixels that are at least partly inside the clip.
    pub(super) visible: Rect,
}

impl<'t, T: Target> Canvas<'t, T> {
    /// A canvas over the whole of a target.
    #[inline]
    pub fn new(target: &'t mut T) -> Self {
        let clip = target.bounds();
        Self {
            target,
            clip,
            origin: Point::ZERO,
            scale: 1,
            visible: clip,
        }
    }

    /// A canvas that draws only inside `area`, and inside this one's clip.
    #[inline]
    pub fn clipped(&mut self, area: Rect) -> Canvas<'_, T> {
        let (clip, visible) = (self.on_screen(area), self.visible.intersection(area));
        Canvas {
            target: self.target,
            clip,
            origin: self.origin,
            scale: self.scale,
            visible,
        }
    }

    /// A canvas whose top-left pixel is this one's `origin`.
    #[inline]
    pub fn moved(&mut self, origin: Point) -> Canvas<'_, T> {
        self.placed(self.screen_point(origin), self.scale)
    }

    /// A canvas whose pixels are `factor` of this one's a side, from 1 up to 4,096 of the screen's.
    #[inline]
    pub fn scaled(&mut self, factor: u32) -> Canvas<'_, T> {
        self.placed(
            self.origin,
            (self.scale * factor.clamp(1, 4096) as i32).min(4096),
        )
    }

    fn placed(&mut self, origin: Point, scale: i32) -> Canvas<'_, T> {
        let clip = self.clip;
        let pixel = |edge: i32, origin: i32| divide(edge.saturating_sub(origin), scale).0;
        let mut visible = Rect::default();
        if !clip.is_empty() {
            visible = Rect {
                left: pixel(clip.left, origin.x),
                top: pixel(clip.top, origin.y),
                right: pixel(clip.right - 1, origin.x).saturating_add(1),
                bottom: pixel(clip.bottom - 1, origin.y).saturating_add(1),
            };
        }
        Canvas {
            target: self.target,
            clip,
            origin,
            scale,
            visible,
        }
    }

    /// The pixels that drawing can reach. What lies outside need not be worked out.
    #[inline]
    pub fn visible(&self) -> Rect {
        self.visible
    }

    #[inline]
    pub(super) fn screen_point(&self, point: Point) -> Point {
        if self.scale == 1 {
            return self.origin.offset(point.x, point.y);
        }
        self.origin.offset(
            point.x.saturating_mul(self.scale),
            point.y.saturating_mul(self.scale),
        )
    }

    #[inline]
    fn on_screen(&self, area: Rect) -> Rect {
        let Point { x: left, y: top } = self.screen_point(area.corner());
        let Point {
            x: right,
            y: bottom,
        } = self.screen_point(Point::new(area.right, area.bottom));
        self.clip.intersection(Rect {
            left,
            top,
            right,
            bottom,
        })
    }

    /// Fills a rectangle.
    #[inline]
    pub fn fill(&mut self, area: Rect, pixel: T::Pixel) {
        let area = self.on_screen(area);
        if !area.is_empty() {
            self.target.fill(area, pixel);
        }
    }

    /// Lays R, G, B with alpha A over a rectangle.
    #[inline]
    pub fn blend(&mut self, area: Rect, color: [u8; 4]) {
        let area = self.on_screen(area);
        if !area.is_empty() && color[3] != 0 {
            self.target.blend_fill(area, color);
        }
    }

    /// Lays R, G, B with alpha A over one pixel.
    #[inline]
    pub fn plot(&mut self, at: Point, color: [u8; 4]) {
        if self.scale != 1 {
            self.blend(Rect::new(at.x, at.y, 1, 1), color);
        } else if color[3] != 0 && self.visible.contains(at) {
            self.target.blend(self.screen_point(at), color);
        }
    }

    /// Draws the frame that a sprite shows at a time, with its top-left corner at `at`.
    pub fn sprite(&mut self, sprite: &Sprite, at: Point, time_ms: u32) {
        let width = sprite.width() as i32;
        let area = self
            .visible
            .intersection(Rect::new(at.x, at.y, width, sprite.height() as i32));
        if area.is_empty() {
            return;
        }
        let pixels = sprite.frame(sprite.frame_at(time_ms));
        for y in area.top..area.bottom {
            let start = (y - at.y) as usize * width as usize + (area.left - at.x) as usize;
            let colors = &pixels[start..][..area.width() as usize];
            if self.scale == 1 {
                self.target
                    .blend_row(self.screen_point(Point::new(area.left, y)), colors);
            } else {
                for (&color, x) in colors.iter().zip(area.left..) {
                    self.plot(Point::new(x, y), color);
                }
            }
        }
    }
}
