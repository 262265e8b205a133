//! Heights and colours as pixels: their means, and filters between them.

use glam::{Mat4, Vec2, Vec4};

/// So many places along a line are filtered at once.
pub(super) const RUN: usize = 16;

/// The places' pixels, each as the index of the first that the filter reaches; and how far into them they lie,
/// across and down.
#[inline(always)]
fn places([start, end]: [Vec2; 2], stride: usize) -> ([usize; RUN], [[f32; RUN]; 2]) {
    // Adding this rounds, in vectors of any processor. A place on a border may go to either side.
    const WHOLE: f32 = 12_582_912.0;
    let (mut whole, mut within) = ([[0; RUN]; 2], [[0.0; RUN]; 2]);
    for axis in 0..2 {
        for place in 0..RUN {
            let at = start[axis] + (end[axis] - start[axis]) * ((place as f32 + 0.5) / RUN as f32);
            let rounded = (at - 0.5) + WHOLE;
            (whole[axis][place], within[axis][place]) =
                (rounded.to_bits() - WHOLE.to_bits(), at - (rounded - WHOLE));
        }
    }
    (
        std::array::from_fn(|place| whole[1][place] as usize * stride + whole[0][place] as usize),
        within,
    )
}

/// Those of Catmull and Rom's cubic for four places, one in each column.
#[inline(always)]
fn cubic_weights(t: Vec4) -> Mat4 {
    let weight = |a: f32, b: f32, c: f32, d: f32| ((t * a + b) * t + c) * t + d;
    Mat4::from_cols(
        weight(-0.5, 1.0, -0.5, 0.0),
        weight(1.5, -2.5, 0.0, 1.0),
        weight(-1.5, 2.0, 0.5, 0.0),
        weight(0.5, -0.5, 0.0, 0.0),
    )
    .transpose()
}

pub(crate) trait Texel: Copy + PartialEq + Send + Sync + 'static {
    /// Where there is no file or tile.
    const OUTSIDE: Self;
    /// How far a filter reaches before and after a place's own pixel.
    const REACH: [i64; 2];
    fn mean(four: [Self; 4]) -> Self;
    /// Where two files overlap.
    fn merged(self, other: Self) -> Self;
    /// The value between pixels. `first` is the index of the first that the filter reaches.
    fn filter(pixels: &[Self], first: usize, stride: usize, within: Vec2) -> Self;

    /// The same at the middles of equal parts of a line, which is in pixels from the first that has its reach.
    fn filter_run(pixels: &[Self], stride: usize, line: [Vec2; 2]) -> [Self; RUN] {
        let (firsts, [across, down]) = places(line, stride);
        std::array::from_fn(|place| {
            Self::filter(
                pixels,
                firsts[place],
                stride,
                Vec2::new(across[place], down[place]),
            )
        })
    }
}

/// Altitudes. NaN is a void in a file.
impl Texel for f32 {
    const OUTSIDE: Self = f32::INFINITY;
    const REACH: [i64; 2] = [1, 2];

    #[inline]
    fn mean(four: [Self; 4]) -> Self {
        let sum = (four[0] + four[1]) + (four[2] + four[3]);
        if sum.is_finite() {
            return sum / 4.0;
        }
        let known = || four.iter().filter(|value| value.is_finite());
        match known().count() {
            0 => sum,
            count => known().sum::<f32>() / count as f32,
        }
    }

    #[inline]
    fn merged(self, other: Self) -> Self {
        if self == Self::OUTSIDE {
            other
        } else {
            Self::mean([self, self, other, other])
        }
    }

    /// Catmull and Rom's cubic, since a linear filter would show the data's cells as facets.
    #[inline(always)]
    fn filter(pixels: &[Self], first: usize, stride: usize, within: Vec2) -> Self {
        let rows = [0, 1, 2, 3].map(|row| Vec4::from_slice(&pixels[first + row * stride..][..4]));
        let weights = cubic_weights(Vec4::new(within.x, within.y, 0.0, 0.0));
        let down = weights.y_axis;
        let column = rows[0] * down.x + rows[1] * down.y + rows[2] * down.z + rows[3] * down.w;
        let (cubic, nearest) = (
            column.dot(weights.x_axis),
            Vec4::new(rows[1].y, rows[1].z, rows[2].y, rows[2].z),
        );
        let (low, high) = (nearest.min_element(), nearest.max_element());
        if cubic.is_finite() {
            // Ringing would put ripples on a lake, and islands in the sea.
            return if low == high || low <= 0.0 {
                cubic.max(low).min(high)
            } else {
                cubic
            };
        }
        // Beside a void, a place has a height if its own pixel has one.
        let own = nearest[usize::from(within.x >= 0.5) + 2 * usize::from(within.y >= 0.5)];
        let shares = Vec4::new(1.0 - within.x, within.x, 1.0 - within.x, within.x)
            * Vec4::new(1.0 - within.y, 1.0 - within.y, within.y, within.y);
        if own.is_finite() {
            Vec4::select(nearest.is_finite_mask(), nearest, Vec4::splat(own)).dot(shares)
        } else {
            own
        }
    }

    /// Four at a time, since one by itself mostly waits for its own sums.
    fn filter_run(pixels: &[Self], stride: usize, line: [Vec2; 2]) -> [Self; RUN] {
        let ((firsts, within), mut run) = (places(line, stride), [0.0; RUN]);
        for start in (0..RUN).step_by(4) {
            let [across, down] =
                [0, 1].map(|axis| cubic_weights(Vec4::from_slice(&within[axis][start..])));
            let [mut terms, mut upper, mut lower] = [Mat4::ZERO; 3];
            for place in 0..4 {
                let square = &pixels[firsts[start + place]..][..3 * stride + 4];
                let row = |row: usize| Vec4::from_slice(&square[row * stride..]);
                let rows = Mat4::from_cols(row(0), row(1), row(2), row(3));
                *terms.col_mut(place) = rows * down.col(place) * across.col(place);
                (*upper.col_mut(place), *lower.col_mut(place)) = (rows.y_axis, rows.z_axis);
            }
            let (cubic, upper, lower) = (
                terms.transpose() * Vec4::ONE,
                upper.transpose(),
                lower.transpose(),
            );
            let low = upper
                .y_axis
                .min(upper.z_axis)
                .min(lower.y_axis.min(lower.z_axis));
            let high = upper
                .y_axis
                .max(upper.z_axis)
                .max(lower.y_axis.max(lower.z_axis));
            Vec4::select(
                low.cmpeq(high) | low.cmple(Vec4::ZERO),
                cubic.max(low).min(high),
                cubic,
            )
            .write_to_slice(&mut run[start..]);
            if !cubic.is_finite() {
                for place in start..start + 4 {
                    run[place] = Self::filter(
                        pixels,
                        firsts[place],
                        stride,
                        Vec2::new(within[0][place], within[1][place]),
                    );
                }
            }
        }
        run
    }
}

/// R, G and B times alpha, and alpha.
impl Texel for [u8; 4] {
    const OUTSIDE: Self = [0; 4];
    const REACH: [i64; 2] = [0, 1];

    #[inline]
    fn mean(four: [Self; 4]) -> Self {
        [0, 1, 2, 3].map(|channel| {
            ((four
                .iter()
                .map(|pixel| u16::from(pixel[channel]))
                .sum::<u16>()
                + 2)
                / 4) as u8
        })
    }

    #[inline]
    fn merged(self, other: Self) -> Self {
        let showing = u16::from(255 - self[3]);
        [0, 1, 2, 3].map(|channel| {
            self[channel].saturating_add(((u16::from(other[channel]) * showing + 127) / 255) as u8)
        })
    }

    #[inline(always)]
    fn filter(pixels: &[Self], first: usize, stride: usize, within: Vec2) -> Self {
        let [a, b, c, d] = [0, 1, stride, stride + 1]
            .map(|offset| Vec4::from_array(pixels[first + offset].map(f32::from)));
        (a.lerp(b, within.x).lerp(c.lerp(d, within.x), within.y) + 0.5)
            .to_array()
            .map(|channel| channel as u8)
    }
}

pub(super) fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let scaled = |channel: u8| ((u16::from(channel) * u16::from(alpha) + 127) / 255) as u8;
    [scaled(red), scaled(green), scaled(blue), alpha]
}
