//! From a billboard beside the eye to its place in a picture, if it has one.

use glam::{Vec2, Vec3};

use super::march_buffer::Marched;
use super::sprites::{Layout, ProjectedSprite};
use super::viewport::Viewport;
use crate::scene::sprites::{Art, SpriteId};
use crate::simd::prefetch;

/// Seen from above, a billboard leans back so as to keep this fraction of its height.
const LEAST_HEIGHT: f32 = 0.6;
/// None is drawn nearer than this share of its height.
const NEAREST: f32 = 0.002;
/// What is scattered, and narrow like a tree, turns into its crown as it is foreshortened between these fractions.
/// That lies so far up.
const WIDEST_TREE: f32 = 0.9;
const FROM_ABOVE: [f32; 2] = [0.62, 0.45];
const CROWN_HEIGHT: f32 = 0.6;
/// A scattered one is shaded on its far side from the sun as it grows between so many pixels wide, or
/// with a single sample, more.
const ROUNDED: [f32; 2] = [4.0, 10.0];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Flying,
    Standing,
    Scattered,
    /// One of the scene's plants, which knows its share of the sun.
    Plant(f32),
}

/// What is known of a billboard before it is projected.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub sprite: SpriteId,
    /// From the eye to its foot.
    pub offset: Vec3,
    pub height: f32,
    pub seconds: f64,
    pub opacity: f32,
    pub tint: Vec3,
    pub kind: Kind,
    pub is_flipped: bool,
    pub casts_shadow: bool,
    /// In radians.
    pub roll: f32,
    pub glow: f32,
    /// How far the ground under it lies above the data.
    pub relief: f32,
}

impl Candidate {
    #[inline]
    pub fn new(sprite: SpriteId, kind: Kind, offset: Vec3, height: f32, seconds: f64) -> Self {
        Self {
            sprite,
            offset,
            height,
            seconds,
            opacity: 1.0,
            tint: Vec3::ONE,
            kind,
            is_flipped: false,
            casts_shadow: true,
            roll: 0.0,
            glow: 0.0,
            relief: 0.0,
        }
    }
}

/// The picture, or the mirror.
pub(super) struct Screen<'a> {
    pub inverse_depth: Marched<'a>,
    pub viewport: Viewport,
    /// As the scene has it.
    pub near_fade: Option<f32>,
    pub toward_sun: Vec3,
    pub is_lit: bool,
    pub is_mirror: bool,
    pub is_supersampled: bool,
    pub has_fine_detail: bool,
    pub visible: &'a mut Vec<ProjectedSprite>,
}

impl Screen<'_> {
    /// Prefetches the depths that tell whether one is hidden.
    #[inline]
    pub fn prefetch_top(&self, offset: Vec3, height: f32) {
        let place = self.viewport.to_camera * (offset + Vec3::Z * height);
        let top = self.viewport.centre + place.truncate() * self.viewport.scale(place.z);
        let [column, row] = top.as_u16vec2().to_array().map(usize::from);
        for above in [1, 2] {
            prefetch(
                self.inverse_depth.row(row.saturating_sub(above)).as_ptr(),
                column,
            );
        }
    }

    /// `sunlit` is asked only for one that shows. Tells how far it is seen from its side, from 0 to 1.
    #[inline(always)]
    pub fn place(
        &mut self,
        mut candidate: Candidate,
        art: &Art,
        sunlit: impl Fn() -> f32 + Copy,
    ) -> f32 {
        let place = self.viewport.to_camera * candidate.offset;
        // One that the eye is about to pass through fades away.
        let passing = match self.near_fade {
            _ if self.viewport.parallel.is_some() => place.z.signum(),
            Some(distance) => {
                (2.0 * place.z / distance.max(candidate.height * NEAREST) - 1.0).min(1.0)
            }
            None => (place.z / candidate.height * 4.0 - 1.0).min(1.0),
        };
        if passing <= 0.0 {
            return 1.0;
        }
        let (per_unit, up) = (self.viewport.scale(place.z), self.viewport.to_camera.z_axis);
        let (scale, mut foot) = (
            candidate.height * per_unit,
            self.viewport.centre + place.truncate() * per_unit,
        );
        let rising = up.truncate()
            - if self.viewport.parallel.is_some() {
                Vec2::ZERO
            } else {
                place.truncate() * (per_unit / self.viewport.focal * up.z)
            };
        let length = rising.length();
        let mut upward = if length > 1e-6 {
            rising / length
        } else {
            Vec2::NEG_Y
        };
        let size = Vec2::new(art.aspect, length.clamp(LEAST_HEIGHT, 1.5)) * scale;
        if candidate.roll != 0.0 {
            let rolled = Vec2::from_angle(if self.is_mirror {
                -candidate.roll
            } else {
                candidate.roll
            })
            .rotate(upward);
            (foot, upward) = (foot + (upward - rolled) * (size.y / 2.0), rolled);
        }
        let mut side_view = 1.0;
        let is_tree =
            art.aspect < WIDEST_TREE && matches!(candidate.kind, Kind::Scattered | Kind::Plant(_));
        if length < FROM_ABOVE[0] && is_tree && !self.is_mirror {
            side_view = ((length - FROM_ABOVE[1]) / (FROM_ABOVE[0] - FROM_ABOVE[1])).max(0.0);
            let (crown, middle) = (art.crown(), place + up * (CROWN_HEIGHT * candidate.height));
            let sunward = (self.viewport.to_camera * self.toward_sun.with_z(0.0))
                .truncate()
                .normalize_or(Vec2::NEG_Y);
            let depth = middle.z.max(place.z / 4.0);
            let size = Vec2::new(1.0, crown.aspect.recip())
                * (art.aspect * candidate.height * self.viewport.scale(depth));
            let foot = self.viewport.centre + middle.truncate() * self.viewport.scale(depth)
                - sunward * (size.y - size.x / 2.0);
            let opacity = candidate.opacity * passing * (2.0 - 2.0 * side_view).min(1.0);
            self.add(
                &Candidate {
                    opacity,
                    ..candidate
                },
                (crown, true),
                depth,
                [foot, sunward, size],
                sunlit,
            );
        }
        if side_view > 0.0 {
            candidate.opacity *= passing * (2.0 * side_view).min(1.0);
            self.add(
                &candidate,
                (art, false),
                place.z,
                [foot, upward, size],
                sunlit,
            );
        }
        side_view
    }

    #[inline(always)]
    fn add(
        &mut self,
        candidate: &Candidate,
        (art, is_crown): (&Art, bool),
        depth: f32,
        [foot, upward, size]: [Vec2; 3],
        sunlit: impl Fn() -> f32,
    ) {
        let (top, half_width) = (foot + upward * size.y, upward.perp() * (size.x / 2.0));
        let first = foot.min(top) - half_width.abs() - 0.5;
        let end = foot.max(top) + half_width.abs() + 1.5;
        let [first, end] =
            [first, end].map(|corner| corner.max(Vec2::ZERO).min(self.viewport.size).as_u16vec2());
        if first.x >= end.x || first.y >= end.y || size.max_element() < 0.5 {
            return;
        }
        let lead = if candidate.kind != Kind::Flying {
            candidate.height * art.aspect.min(1.0) * 0.5
        } else {
            0.0
        };
        let occluding_inverse_depth = self.viewport.key((depth - lead).max(depth / 2.0));
        // Land has no holes, so what it hides of a billboard's top edge, it hides below that too.
        let hidden = |point: Vec2| {
            let inside = point.cmpge(Vec2::ZERO).all() && point.cmplt(self.viewport.size).all();
            inside
                && self.inverse_depth.row(point.y as usize)[point.x as usize]
                    > occluding_inverse_depth
        };
        if size.x < 16.0
            && !is_crown
            && candidate.roll == 0.0
            && !self.is_mirror
            && [top, top - half_width, top + half_width]
                .into_iter()
                .all(|point| hidden(point + upward * 1.5))
        {
            return;
        }
        let (sunlit, is_flipped) = (
            sunlit(),
            !is_crown && candidate.is_flipped != self.is_mirror,
        );
        let mut layout = Layout::new(art, foot, upward, size, self.is_supersampled);
        let mut sidelight = 0.0;
        let rounded = size.x * if self.is_supersampled { 1.0 } else { 0.4 };
        if rounded > ROUNDED[0]
            && self.is_lit
            && !is_crown
            && matches!(candidate.kind, Kind::Scattered | Kind::Plant(_))
        {
            let rightward = (self.viewport.to_camera * self.toward_sun)
                .truncate()
                .dot(upward.perp());
            sidelight =
                rightward * sunlit * ((rounded - ROUNDED[0]) / (ROUNDED[1] - ROUNDED[0])).min(1.0);
        }
        if is_flipped {
            (layout.steps, sidelight) = (layout.steps.map(|step| step.with_x(-step.x)), -sidelight);
        }
        self.visible.push(ProjectedSprite {
            sprite: candidate.sprite,
            frame: art.frame_at(candidate.seconds) as u32,
            layout,
            columns: [first.x, end.x],
            rows: [first.y, end.y],
            inverse_depth: self.viewport.key(depth),
            glow: candidate.glow,
            is_crown,
            has_depth: !matches!(candidate.kind, Kind::Plant(_)),
            occluding_inverse_depth,
            offset: candidate.offset + Vec3::Z * (candidate.height / 2.0),
            opacity: candidate.opacity * (size.max_element() * 2.0 - 1.0).min(1.0),
            tint: candidate.tint,
            sunlit,
            sidelight,
            gain: [0; 3],
            lift: [0; 3],
        });
    }
}
