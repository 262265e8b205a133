//! Blends billboards into a band, in blocks of eight pixels by two rows.

use super::canvas::{Canvas, load_block, store_block};
use super::march_buffer::Marched;
use super::sprites::{ProjectedSprite, SIDE_SHADE};
use super::{tile::BAND, viewport::Viewport};
use crate::simd::*;
use crate::view::View;

/// Blocks that are found before they are blended.
const QUEUE: usize = 16;
const STEPS: f32 = (1 << FRACTION_BITS) as f32;
const _: () = assert!(
    BAND == 2 * LANES,
    "a vector has a lane for each pair of rows"
);

/// Where a block starts in the canvas, its opacity, which is 0 behind land, and what its shade leaves of that.
type Queued<S> = (usize, Shorts<<S as Simd>::Wide>, Shorts<<S as Simd>::Wide>);

pub(super) struct Painter<'a, S: Simd> {
    simd: S,
    view: &'a View<'a>,
    inverse_depths: [&'a [f32]; BAND],
    canvas: &'a mut Canvas,
    depth: Option<&'a mut [f32]>,
    places: Places<S::Wide, QUEUE>,
    queue: [Queued<S>; QUEUE],
}

impl<'a, S: Simd> Painter<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        view: &'a View<'a>,
        inverse_depth: Marched<'a>,
        canvas: &'a mut Canvas,
        depth: Option<&'a mut [f32]>,
    ) -> Self {
        Self {
            simd,
            view,
            inverse_depths: std::array::from_fn(|row| inverse_depth.row(canvas.first_row + row)),
            canvas,
            depth,
            places: Places::new(simd.wide()),
            queue: [(
                0,
                Shorts::splat(simd.wide(), 0),
                Shorts::splat(simd.wide(), 0),
            ); _],
        }
    }

    #[inline(always)]
    pub fn draw(&mut self, sprite: &ProjectedSprite) {
        let (simd, wide, layout) = (self.simd, self.simd.wide(), &sprite.layout);
        let art = &self.view.scene.sprites.art[sprite.sprite.0 as usize];
        let art = if sprite.is_crown { art.crown() } else { art };
        let level = &art.frames[sprite.frame as usize].levels[layout.level];
        let (texels, [right, down], first_row) = (
            level.grid.size.as_ivec2().as_vec2(),
            layout.steps,
            self.canvas.first_row,
        );

        // For each pair of rows: its columns, and the place of its first pixel from the centre of the border's corner.
        let below_foot =
            lane_numbers(simd).mul_add(2.0, first_row as i32 as f32 + 0.5 - layout.foot.y);
        let ([left_side, right_side], [left, end]) = (layout.sides, sprite.columns.map(f32::from));
        let starts = below_foot
            .mul_add(left_side.y, left_side.x + left_side.y.min(0.0))
            .max(left)
            .min(end)
            .to_int();
        let ends = below_foot
            .mul_add(right_side.y, right_side.x + right_side.y.max(0.0))
            .max(left)
            .min(end)
            .to_int();
        let beside_foot = to_float(starts) + (0.5 - layout.foot.x);
        let first_u = beside_foot
            .mul_add(
                right.x,
                below_foot.mul_add(down.x, (texels.x / 2.0 + 0.5) * STEPS),
            )
            .to_array();
        let first_v = beside_foot
            .mul_add(
                right.y,
                below_foot.mul_add(down.y, (texels.y + 0.5) * STEPS),
            )
            .to_array();
        let (starts, ends) = (starts.to_array(), ends.to_array());
        let (along_u, along_v) = (lane_numbers(simd) * right.x, lane_numbers(simd) * right.y);
        let (block_u, block_v) = (
            Floats::join([along_u, along_u + down.x]),
            Floats::join([along_v, along_v + down.y]),
        );

        let (last, opacity) = (
            (texels + 1.0) * STEPS,
            weight_of(splat(wide, sprite.opacity)),
        );
        // The shade comes over the middle half of the art.
        let (depth, middle) = (
            SIDE_SHADE * sprite.opacity * sprite.sidelight,
            (texels.x / 2.0 + 0.5) * STEPS,
        );
        let (slope, darkest) = (
            depth * 2.0 / (texels.x * STEPS),
            sprite.opacity - depth.abs(),
        );
        let shade = [slope, sprite.opacity - depth.abs() / 2.0 - slope * middle];
        let [top, bottom] = sprite
            .rows
            .map(|row| usize::from(row).saturating_sub(first_row));
        let mut lookups = Lookups::new(&level.texels, level.stride, &mut self.places);
        let (mut pair, end_pair, mut count) = (top / 2, bottom.div_ceil(2).min(LANES), 0);
        let mut column = starts[pair % LANES] as usize;
        let (mut u, mut v) = (
            block_u + first_u[pair % LANES],
            block_v + first_v[pair % LANES],
        );
        while pair < end_pair {
            while pair < end_pair && count < QUEUE {
                let mut place = [u, v];
                if let Some(sharpness) = layout.magnification {
                    place = [
                        bordered(u, texels.x, sharpness.x),
                        bordered(v, texels.y, sharpness.y),
                    ];
                }
                lookups.set_place(
                    count,
                    [place[0].max(0.0).min(last.x), place[1].max(0.0).min(last.y)],
                    level.stride,
                );
                let (upper, lower) = (
                    self.inverse_depths[2 * pair],
                    self.inverse_depths[2 * pair + 1],
                );
                let land = Floats::join([
                    Floats::load_slice(simd, &upper[column..]),
                    Floats::load_slice(simd, &lower[column..]),
                ]);
                // A model's is negative, and hides the billboard from its own depth on.
                let shows = land.simd_lt(sprite.occluding_inverse_depth)
                    & land.simd_gt(-sprite.inverse_depth);
                let mut lit = opacity;
                if sprite.sidelight != 0.0 {
                    lit = weight_of(
                        u.mul_add(shade[0], shade[1])
                            .max(darkest)
                            .min(sprite.opacity),
                    );
                }
                self.queue[count] = (
                    2 * pair * self.canvas.stride + column,
                    shows.keep(opacity),
                    shows.keep(lit),
                );
                count += usize::from(shows.any_true());
                (column, u, v) = (
                    column + LANES,
                    u + right.x * LANES as f32,
                    v + right.y * LANES as f32,
                );
                if column >= ends[pair] as usize {
                    pair += 1;
                    column = starts[pair % LANES] as usize;
                    (u, v) = (
                        block_u + first_u[pair % LANES],
                        block_v + first_v[pair % LANES],
                    );
                }
            }
            let queue = &self.queue[..std::mem::take(&mut count)];
            blend(simd, sprite, &lookups, queue, self.canvas);
            if let Some(depth) = self.depth.as_mut().filter(|_| sprite.has_depth) {
                write_depth(simd, sprite, self.view, &lookups, queue, self.canvas, depth);
            }
        }
    }
}

#[inline(always)]
fn blend<S: Simd>(
    simd: S,
    sprite: &ProjectedSprite,
    lookups: &Lookups<S::Wide, QUEUE>,
    queue: &[Queued<S>],
    canvas: &mut Canvas,
) {
    if queue.is_empty() {
        return;
    }
    let (gain, lift, stride) = (
        channels(simd.wide(), sprite.gain),
        Texels(channels(simd.wide(), sprite.lift)),
        canvas.stride,
    );
    for (number, &(start, opacity, lit)) in queue.iter().enumerate() {
        let art = lookups.filtered(number);
        let pixels = &mut canvas.pixels[start..];
        let behind = Texels::from_pixels(load_block(simd, pixels, stride));
        let lit = Texels([art.0[0].scaled(gain[0]), art.0[1].scaled(gain[1])]).times(lit);
        let blended = behind
            .mix(lift, coverage(art).low_half_twice().scaled(opacity))
            .plus(lit)
            .to_pixels(32);
        store_block(simd, blended, pixels, stride);
    }
}

#[inline(never)]
fn write_depth<S: Simd>(
    simd: S,
    sprite: &ProjectedSprite,
    view: &View,
    lookups: &Lookups<S::Wide, QUEUE>,
    queue: &[Queued<S>],
    canvas: &Canvas,
    depth: &mut [f32],
) {
    for (number, &(start, opacity, _)) in queue.iter().enumerate() {
        outlined!(simd, {
            let (viewport, width) = (Viewport::new(view), view.projection.width);
            let (column, top) = (start % canvas.stride, start / canvas.stride);
            let coverages = Words::halves(simd, coverage(lookups.filtered(number).times(opacity)));
            for ((row, depth), coverage) in
                depth.chunks_mut(width).enumerate().skip(top).zip(coverages)
            {
                let distances = viewport.distances(
                    column,
                    canvas.first_row + row,
                    splat(simd, sprite.inverse_depth),
                );
                for ((depth, distance), coverage) in depth[column..]
                    .iter_mut()
                    .zip(distances.to_array())
                    .zip(coverage.to_array())
                {
                    if coverage > i16::MAX as u32 / 2 {
                        *depth = distance;
                    }
                }
            }
        })
    }
}

/// Red, green and blue, laid out as [`Texels`] are.
#[inline(always)]
fn channels<S: Simd>(simd: S, [red, green, blue]: [u16; 3]) -> [Shorts<S>; 2] {
    [
        Words::splat(simd, u32::from(red) | u32::from(blue) << 16).bitcast(),
        Words::splat(simd, green.into()).bitcast(),
    ]
}

/// Alpha as a weight.
#[inline(always)]
fn coverage<S: Simd>(texels: Texels<S>) -> Words<S> {
    let halves = texels.0[1].bitcast::<u32>();
    (halves >> 15) + (halves >> 23)
}

/// Moves a place so that the clear border is reached `sharpness` times as fast. Both are in 64ths of a texel.
#[inline(always)]
fn bordered<S: Simd>(place: Floats<S>, texels: f32, sharpness: f32) -> Floats<S> {
    let half = texels / 2.0;
    let off_middle = place.mul_add(1.0 / STEPS, -half - 0.5);
    let beyond = (off_middle.abs() - half).mul_add(sharpness, 0.5).saturate();
    ((off_middle.abs().min(half - 0.5) + beyond).with_sign_of(off_middle) + (half + 0.5)) * STEPS
}
