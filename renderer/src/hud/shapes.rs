//! Lines, circles and turned sprites, with smooth edges. Colours are R, G, B with alpha A.

use skyridge_textures::Sprite;

use super::{Canvas, Point, Rect, Target};
use crate::reduced::Angle;

/// Places between pixels count in so many parts of one.
const PARTS: i64 = 256;
/// No line is wider, and no radius is longer, so that their squares fit.
const LARGEST: u32 = 1 << 20;

fn faded([red, green, blue, alpha]: [u8; 4], parts: i64) -> [u8; 4] {
    [
        red,
        green,
        blue,
        (i64::from(alpha) * parts.clamp(0, PARTS) / PARTS) as u8,
    ]
}

impl<T: Target> Canvas<'_, T> {
    /// The visible pixels that lie no further than this from one, each way.
    fn around(&self, center: Point, reach: u32) -> Rect {
        let reach = reach.min(LARGEST) as i32;
        let (first, end) = (
            center.offset(-reach, -reach),
            center.offset(reach + 1, reach + 1),
        );
        self.visible.intersection(Rect {
            left: first.x,
            top: first.y,
            right: end.x,
            bottom: end.y,
        })
    }

    /// Draws a line, so many pixels wide, from the middle of one pixel to that of another. Both are part of it.
    pub fn line(&mut self, from: Point, to: Point, width: u32, color: [u8; 4]) {
        // It goes pixel by pixel along its longer side, which is called x here.
        let is_steep = from.y.abs_diff(to.y) > from.x.abs_diff(to.x);
        let swapped = |point: Point| {
            if is_steep {
                Point::new(point.y, point.x)
            } else {
                point
            }
        };
        let (first, end) = (
            swapped(self.visible.corner()),
            swapped(Point::new(self.visible.right, self.visible.bottom)),
        );
        let (from, to) = if swapped(from).x <= swapped(to).x {
            (swapped(from), swapped(to))
        } else {
            (swapped(to), swapped(from))
        };
        let slope = ((i64::from(to.y) - i64::from(from.y)) << 30)
            / (i64::from(to.x) - i64::from(from.x)).max(1);
        let half =
            (i64::from(width.min(LARGEST)) * ((1 << 60) + slope * slope).isqrt() * (PARTS / 2))
                >> 30;
        for x in from.x.max(first.x)..to.x.saturating_add(1).min(end.x) {
            let middle = i64::from(from.y) * PARTS
                + PARTS / 2
                + (i64::from(x) - i64::from(from.x)) * slope / ((1 << 30) / PARTS);
            let (top, bottom) = (middle - half, middle + half);
            for y in top.div_euclid(PARTS).max(first.y.into())
                ..(bottom.div_euclid(PARTS) + 1).min(end.y.into())
            {
                self.plot(
                    swapped(Point::new(x, y as i32)),
                    faded(color, bottom.min((y + 1) * PARTS) - top.max(y * PARTS)),
                );
            }
        }
    }

    /// Draws a ring, so many pixels wide, round the middle of a pixel. Its outer pixels are `radius` from that one.
    pub fn circle(&mut self, center: Point, radius: u32, width: u32, color: [u8; 4]) {
        let (area, outer) = (self.around(center, radius), i64::from(radius.min(LARGEST)));
        let inner = outer - i64::from(width);
        for y in area.top..area.bottom {
            for x in area.left..area.right {
                let square = i64::from(x - center.x).pow(2) + i64::from(y - center.y).pow(2);
                if square < (outer + 1).pow(2) && (inner < 0 || square > inner * inner) {
                    let distance = (square * PARTS * PARTS).isqrt();
                    self.plot(
                        Point::new(x, y),
                        faded(
                            color,
                            ((outer + 1) * PARTS - distance).min(distance - inner * PARTS),
                        ),
                    );
                }
            }
        }
    }

    /// Fills a circle.
    pub fn disc(&mut self, center: Point, radius: u32, color: [u8; 4]) {
        self.circle(center, radius, u32::MAX, color);
    }

    /// Draws the frame that a sprite shows at a time, at so many percent of its size and turned so many degrees clockwise.
    /// Its middle is at the top-left corner of `center`, or within that pixel along a side of odd length.
    pub fn turned_sprite(
        &mut self,
        sprite: &Sprite,
        center: Point,
        degrees: i32,
        percent: u32,
        time_ms: u32,
    ) {
        let (pixels, size) = (
            sprite.frame(sprite.frame_at(time_ms)),
            [sprite.width(), sprite.height()].map(i64::from),
        );
        let (angle, percent) = (
            Angle((degrees.rem_euclid(360) * 65_536 / 360) as u16),
            i64::from(percent.min(LARGEST)),
        );
        let [sine, cosine] =
            [angle, angle.turned(16_384)].map(|angle| i64::from(angle.sin().to_bits()) * 100);
        let (area, texel) = (
            self.around(
                center,
                (size[0].max(size[1]) * percent / 141 + 1).min(LARGEST.into()) as u32,
            ),
            (4 * percent) << 16,
        );
        for y in (area.top..area.bottom).filter(|_| percent > 0) {
            for x in area.left..area.right {
                // Four samples, in quarters of a pixel from its middle. Colours count by their alpha.
                let mut sums = [0; 4];
                for [right, down] in [[1, 1], [3, 1], [1, 3], [3, 3]] {
                    let (right, down) = (
                        4 * i64::from(x - center.x) + right - size[0] % 2 * 2,
                        4 * i64::from(y - center.y) + down - size[1] % 2 * 2,
                    );
                    let column =
                        (right * cosine + down * sine + size[0] * texel / 2).div_euclid(texel);
                    let row =
                        (down * cosine - right * sine + size[1] * texel / 2).div_euclid(texel);
                    if (0..size[0]).contains(&column) && (0..size[1]).contains(&row) {
                        let [red, green, blue, alpha] =
                            pixels[(row * size[0] + column) as usize].map(u32::from);
                        sums.iter_mut()
                            .zip([red, green, blue, 1])
                            .for_each(|(sum, channel)| *sum += channel * alpha);
                    }
                }
                let [red, green, blue, _] =
                    sums.map(|sum| sum.checked_div(sums[3]).unwrap_or(0) as u8);
                self.plot(Point::new(x, y), [red, green, blue, (sums[3] / 4) as u8]);
            }
        }
    }
}
