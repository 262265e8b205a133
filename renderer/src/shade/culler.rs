//! From a billboard in the world to its place in the picture, if it has one.

use glam::{Mat3, Vec2, Vec3};

use super::Shading;
use super::march_buffer::Marched;
use super::sprites::{Layout, ProjectedSprite};
use crate::scene::light;
use crate::scene::sprites::{Art, SpriteId};
use crate::view::View;

/// Seen from above, a billboard leans back so as to keep this fraction of its height.
const LEAST_HEIGHT: f32 = 0.6;
/// What is scattered, and narrow like a tree, turns into its crown as it is foreshortened between these fractions.
/// That lies so far up.
const WIDEST_TREE: f32 = 0.9;
const FROM_ABOVE: [f32; 2] = [0.62, 0.45];
const CROWN_HEIGHT: f32 = 0.6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Flying,
    Standing,
    Scattered,
    /// A tree of the woods, which knows its share of the sun.
    Tree(f32),
}

/// What is known of a billboard before it is projected.
pub(super) struct Candidate {
    pub sprite: SpriteId,
    /// From the eye to its foot.
    pub offset: Vec3,
    pub height: f32,
    pub seconds: f64,
    pub opacity: f32,
    pub tint: Vec3,
    pub kind: Kind,
}

pub(super) struct Culler<'a> {
    pub shading: &'a Shading<'a>,
    pub view: &'a View<'a>,
    pub inverse_depth: Marched<'a>,
    pub job: usize,
    /// From the world to right, down and ahead.
    pub to_camera: Mat3,
    pub focal: f32,
    pub centre: Vec2,
    pub size: Vec2,
    pub visible: &'a mut Vec<ProjectedSprite>,
}

impl Culler<'_> {
    /// Whether a sphere reaches into the picture.
    pub fn may_see(&self, offset: Vec3, radius: f32) -> bool {
        let place = self.to_camera * offset;
        let spread = (self.size / 2.0 + 1.0) / self.focal;
        let outside = place.truncate().abs() - spread * place.z;
        (outside * outside.abs())
            .cmple((spread * spread + 1.0) * radius * radius)
            .all()
    }

    /// By the planet's curve.
    #[inline]
    pub fn lowered(&self, offset: Vec3) -> Vec3 {
        offset.with_z(offset.z - self.view.curvature * offset.truncate().length_squared())
    }

    #[inline]
    pub fn consider(&mut self, mut candidate: Candidate) {
        if self.view.curvature > 0.0 {
            candidate.offset = self.lowered(candidate.offset);
        }
        let Some(art) = self.view.scene.sprites.art.get(candidate.sprite.0 as usize) else {
            return;
        };
        let place = self.to_camera * candidate.offset;
        // One that the eye is about to pass through fades away.
        let passing = (place.z / candidate.height * 4.0 - 1.0).min(1.0);
        if passing <= 0.0 {
            return;
        }
        let (inverse_depth, up) = (1.0 / place.z, self.to_camera.z_axis);
        let aside = place.truncate() * inverse_depth;
        let scale = candidate.height * self.focal * inverse_depth;
        let foot = self.centre + aside * self.focal;
        let rising = up.truncate() - aside * up.z;
        let length = rising.length();
        let upward = if length > 1e-6 {
            rising / length
        } else {
            Vec2::NEG_Y
        };
        let size = Vec2::new(art.aspect, length.clamp(LEAST_HEIGHT, 1.5)) * scale;
        let mut side_view = 1.0;
        if length < FROM_ABOVE[0]
            && art.aspect < WIDEST_TREE
            && matches!(candidate.kind, Kind::Scattered | Kind::Tree(_))
        {
            side_view = ((length - FROM_ABOVE[1]) / (FROM_ABOVE[0] - FROM_ABOVE[1])).max(0.0);
            let (crown, middle) = (art.crown(), place + up * (CROWN_HEIGHT * candidate.height));
            let sunward = (self.to_camera * self.shading.air.toward_sun.with_z(0.0))
                .truncate()
                .normalize_or(Vec2::NEG_Y);
            let size = Vec2::new(1.0, crown.aspect.recip())
                * (art.aspect * candidate.height * self.focal / middle.z.max(place.z / 4.0));
            let foot = self.centre + middle.truncate() * (self.focal / middle.z.max(place.z / 4.0))
                - sunward * (size.y - size.x / 2.0);
            let opacity = candidate.opacity * passing * (2.0 - 2.0 * side_view).min(1.0);
            self.add(
                &Candidate {
                    opacity,
                    ..candidate
                },
                (crown, true),
                middle.z.max(place.z / 4.0),
                [foot, sunward, size],
            );
        }
        if side_view > 0.0 {
            candidate.opacity *= passing * (2.0 * side_view).min(1.0);
            self.add(&candidate, (art, false), place.z, [foot, upward, size]);
        }
    }

    #[inline]
    fn add(
        &mut self,
        candidate: &Candidate,
        (art, is_crown): (&Art, bool),
        depth: f32,
        [foot, upward, size]: [Vec2; 3],
    ) {
        let (top, half_width) = (foot + upward * size.y, upward.perp() * (size.x / 2.0));
        let first = foot.min(top) - half_width.abs() - 0.5;
        let end = foot.max(top) + half_width.abs() + 1.5;
        let [first, end] =
            [first, end].map(|corner| corner.max(Vec2::ZERO).min(self.size).as_u16vec2());
        if first.x >= end.x || first.y >= end.y || size.max_element() < 0.5 {
            return;
        }
        let lead = if candidate.kind != Kind::Flying {
            candidate.height * art.aspect.min(1.0) * 0.5
        } else {
            0.0
        };
        let occluding_inverse_depth = 1.0 / (depth - lead).max(depth / 2.0);
        // Land has no holes, so what it hides of a billboard's top edge, it hides below that too.
        let hidden = |point: Vec2| {
            let inside = point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size).all();
            inside
                && self.inverse_depth.row(point.y as usize)[point.x as usize]
                    > occluding_inverse_depth
        };
        if size.x < 16.0
            && !is_crown
            && [top, top - half_width, top + half_width]
                .into_iter()
                .all(|point| hidden(point + upward * 1.5))
        {
            return;
        }
        self.visible.push(ProjectedSprite {
            sprite: candidate.sprite,
            frame: art.frame_at(candidate.seconds) as u32,
            layout: Layout::new(art, foot, upward, size, self.view.detail_bias < 0.0),
            columns: [first.x, end.x],
            rows: [first.y, end.y],
            inverse_depth: 1.0 / depth,
            is_crown,
            has_depth: !matches!(candidate.kind, Kind::Tree(_)),
            occluding_inverse_depth,
            offset: candidate.offset + Vec3::Z * (candidate.height / 2.0),
            opacity: candidate.opacity * (size.max_element() * 2.0 - 1.0).min(1.0),
            tint: candidate.tint,
            sunlit: self.sun_at(candidate),
            gain: [0; 3],
            lift: [0; 3],
        });
    }

    fn sun_at(&self, candidate: &Candidate) -> f32 {
        let (view, position) = (self.view, self.view.eye + candidate.offset.as_dvec3());
        let ground = match (candidate.kind, self.shading.light) {
            (Kind::Tree(sunlit), _) => return sunlit,
            (_, None) => return 1.0,
            (_, Some(map)) => {
                light::sunlight(map.nearest(position.truncate() / view.scene.ground.extent()))
            }
        };
        if candidate.kind != Kind::Flying {
            return ground
                * self
                    .shading
                    .cloud_shadows
                    .map_or(1.0, |shadows| shadows.at(position.truncate()));
        }
        // What flies can be in shadow only over ground that is.
        let (map, toward_sun) = (view.scene.heightmap(), self.shading.air.toward_sun);
        let is_shaded = || {
            map.first_hit(
                position.as_vec3() + Vec3::Z * (candidate.height / 2.0),
                toward_sun,
                map.extent().max_element() / 2.0,
            )
            .is_some()
        };
        if ground < 0.5 && is_shaded() {
            ground
        } else {
            1.0
        }
    }
}
