//! The shadows of billboards. Each is its art as the sun sees it, looked up from the points that the pixels show.
//!
//! A pixel's alpha keeps how deep in shadow it is, so that shadows that overlap are no darker than one.

use glam::Vec3;

use super::Shading;
use super::canvas::Canvas;
use super::march_buffer::Marched;
use super::screen::{Candidate, Kind};
use super::tile::BAND;
use crate::scene::horizon::SunAxes;
use crate::scene::sprites::{Art, SpriteId};
use crate::simd::*;

/// In heights of its billboard: how long the shadow of one that stands is at most, and how far one that flies casts it.
const LONGEST: f32 = 4.0;
const FARTHEST: f32 = 40.0;
/// Art is taken from a level no wider than this, which softens it.
const WIDEST_ART: u32 = 40;

pub(super) struct Shadow {
    sprite: SpriteId,
    frame: u32,
    level: u32,
    columns: [u16; 2],
    pub rows: [u16; 2],
    /// For across the art, down it, and away from the sun, each from 0 to 1: the factors of a pixel's column and
    /// row, and a constant, whose sum is multiplied by its depth; and what is added then.
    axes: [[f32; 4]; 3],
    strength: f32,
}

impl Shadow {
    /// `strength` is asked only for one that falls in the picture.
    pub fn new(
        shading: &Shading,
        candidate: &Candidate,
        art: &Art,
        strength: impl FnOnce() -> f32,
    ) -> Option<Self> {
        let (view, sun, Candidate { offset, height, .. }) =
            (shading.view, shading.air.toward_sun, *candidate);
        let (width, projection) = (height * art.aspect, &view.projection);
        let SunAxes { aside, upward, .. } = SunAxes::new(sun);
        // Under a high sun it is as deep as it is wide.
        let length = height * upward.z + width.min(height) * sun.z * sun.z;
        let middle = offset + Vec3::Z * (height / 2.0);
        let landing = |from: Vec3, farthest: f32, steps: u32| {
            (0..steps).fold(0.0, |along: f32, _| {
                let point = view.eye + (from - sun * along).as_dvec3();
                let ground = view
                    .data_at(point.truncate())
                    .unwrap_or(f32::MIN)
                    .max(view.water.unwrap_or(f32::MIN));
                (along + (point.z as f32 - ground) / (sun.z + 0.3)).clamp(0.0, farthest)
            })
        };
        let (farthest, steps) = if candidate.kind == Kind::Flying {
            (FARTHEST * height, 8)
        } else {
            (LONGEST * height, 2)
        };
        let (top, bottom) = (
            middle + upward * (length / 2.0),
            middle - upward * (length / 2.0),
        );
        let near = if candidate.kind == Kind::Flying {
            landing(bottom, farthest, steps) - height
        } else {
            -height / 2.0
        };
        let reach = (landing(top, farthest, steps) * 1.3 + height / 2.0).min(farthest + height);
        let far = (reach.max(near) - near).min(2.0 * LONGEST * height) + near;
        let drop = Vec3::Z * (view.curvature * offset.truncate().length_squared());
        // On land the top of a shadow lies far off, but a wall may catch it sooner.
        let soonest = if view.scene.has_models() {
            near
        } else {
            near.max(far * 0.4)
        };
        let ends = [
            bottom - sun * near,
            bottom - sun * (near + height),
            top - sun * far,
            top - sun * soonest,
        ];
        let corners: [Vec3; 8] = std::array::from_fn(|corner| {
            ends[corner / 2] - drop + aside * (width * (corner % 2) as f32 - width / 2.0)
        });
        let [first, end] = projection
            .bounds(&corners)
            .filter(|_| near < farthest - height)?;

        let (start, focal) = (
            projection.ray(glam::DVec2::splat(0.5)).as_vec3(),
            projection.focal as f32,
        );
        let axis = |direction: Vec3, at_middle: f32| {
            let [right, down] = [projection.right, projection.down]
                .map(|axis| axis.as_vec3().dot(direction) / focal);
            [
                right,
                down,
                start.dot(direction),
                at_middle - (middle - drop).dot(direction),
            ]
        };
        let levels = &art.frames[0].levels;
        let widest = ((width * focal / middle.length()) as u32).clamp(4, WIDEST_ART);
        let clearness = 1.0 / (1.0 + middle.length() * view.haze_density);
        Some(Self {
            sprite: candidate.sprite,
            frame: art.frame_at(candidate.seconds) as u32,
            level: levels
                .iter()
                .position(|level| level.grid.size.x <= widest)
                .unwrap_or(0) as u32,
            columns: [first.x as u16, end.x.ceil() as u16],
            rows: [first.y as u16, end.y.ceil() as u16],
            axes: [
                axis(aside / width, 0.5),
                axis(-upward / length, 0.5),
                axis(-sun / (far - near), -near / (far - near)),
            ],
            strength: strength()
                * clearness
                * ((farthest - height - near) / (10.0 * height).min(farthest / 2.0)).min(1.0),
        })
        .filter(|shadow| shadow.strength > 0.02 && shadow.rows[0] < shadow.rows[1])
    }

    #[inline(always)]
    pub fn draw<S: Simd>(
        &self,
        simd: S,
        shading: &Shading,
        inverse_depth: Marched,
        places: &mut Places<S, 1>,
        canvas: &mut Canvas,
    ) {
        let (air, steps) = (&shading.air, (1 << FRACTION_BITS) as f32);
        let level = &shading.view.scene.sprites.art[self.sprite.0 as usize].frames
            [self.frame as usize]
            .levels[self.level as usize];
        let texels = level.grid.size.as_vec2() * steps;
        let darkening = air.shadow_darkening();
        let mut lookups = Lookups::new(&level.texels, level.stride, places);
        let [top, bottom] = self.rows.map(usize::from);
        for row in top.max(canvas.first_row)..bottom.min(canvas.first_row + BAND) {
            let (depths, pixels) = (
                inverse_depth.row(row),
                &mut canvas.pixels[(row - canvas.first_row) * canvas.stride..],
            );
            let starts = each!(axis => lane_numbers(simd).mul_add(self.axes[axis][0], self.axes[axis][1] * row as i32 as f32 + self.axes[axis][2]));
            for column in (usize::from(self.columns[0])..self.columns[1].into()).step_by(S::LANES) {
                let (ahead, across) = (
                    1.0 / Floats::load_slice(simd, &depths[column..]).abs(),
                    splat(simd, column as i32 as f32),
                );
                let [u, v, along] = each!(axis => across.mul_add(self.axes[axis][0], starts[axis]).mul_add(ahead, self.axes[axis][3]));
                let inside = (u - 0.5).abs().simd_lt(0.5)
                    & (v - 0.5).abs().simd_lt(0.5)
                    & (along - 0.5).abs().simd_lt(0.5);
                if !inside.any_true() {
                    continue;
                }
                lookups.set_place(
                    0,
                    [
                        inside.keep(u.mul_add(texels.x, steps / 2.0)),
                        inside.keep(v.mul_add(texels.y, steps / 2.0)),
                    ],
                    level.stride,
                );
                let depth = inside.keep(
                    lookups.filtered(0).channel(3) * along.linear_step(1.0, 0.8) * self.strength,
                );
                darkened(Words::load_slice(simd, &pixels[column..]), depth, darkening)
                    .store_slice(&mut pixels[column..]);
            }
        }
    }
}

/// Pixels that are at least so deep in shadow. `darkening` is what full shadow takes.
#[inline(always)]
fn darkened<S: Simd>(old: Words<S>, depth: Floats<S>, darkening: Vec3) -> Words<S> {
    let (before, color) = (to_float(old >> 24) * (1.0 / 255.0), unpack_rgb(old));
    let more = (depth - before).max(0.0) * before.mul_add(0.7, 1.0);
    pack_rgb(each!(c => color[c].mul_add(more.mul_add(-darkening[c], 1.0), 0.5)))
        | (depth.max(before).mul_add(255.0, 0.5).to_int() << 24)
}
