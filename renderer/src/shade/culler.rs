//! What a billboard adds to a frame: itself, its shadow, and its image in water.

use glam::Vec3;

use super::Shading;
use super::mirror::Mirror;
use super::screen::{Candidate, Kind, Screen};
use super::sprite_shadows::Shadow;
use crate::scene::horizon::{ShadowEdge, SunAxes};
use crate::scene::{light, probe::Probe};
use crate::view::View;

/// A scattered one's shadow fades in between these shares of the focal length that it is high; any other's
/// at a fifth of that.
const SHADOWS: [f32; 2] = [0.015, 0.022];
/// Its image fades in between so many of the mirror's points.
const IMAGES: [f32; 2] = [1.5, 2.5];
/// Without fine detail, one of many must be so many times as large for either.
const LIVE: f32 = 3.5;

pub(super) struct Culler<'a> {
    pub shading: &'a Shading<'a>,
    pub view: &'a View<'a>,
    pub job: usize,
    pub screen: Screen<'a>,
    /// With the levels that it has water at.
    pub mirror: Option<(Screen<'a>, &'a Mirror, [Option<f32>; 4])>,
    /// Only the smooth style has them.
    pub shadows: Option<&'a mut Vec<Shadow>>,
}

fn fade_in(value: f32, [none, all]: [f32; 2]) -> f32 {
    ((value - none) / (all - none)).min(1.0)
}

impl Culler<'_> {
    /// The share of the focal length below which one of many has neither shadow nor image.
    #[inline]
    fn least_size(&self) -> f32 {
        (self.mirror.as_ref()).map_or(SHADOWS[0], |mirror| {
            SHADOWS[0].min(IMAGES[0] / mirror.0.viewport.focal)
        })
    }

    #[inline]
    pub fn consider(&mut self, standing: Candidate) {
        let Some(art) = self.view.scene.sprites.art.get(standing.sprite.0 as usize) else {
            return;
        };
        let (shading, offset) = (self.shading, self.view.lowered(standing.offset));
        let (candidate, sunlit) = (Candidate { offset, ..standing }, || {
            sun_at(shading, &standing)
        });
        let side_view = self.screen.place(candidate, art, sunlit);

        let is_alone = matches!(standing.kind, Kind::Flying | Kind::Standing);
        let height = standing.height
            * if is_alone || self.screen.has_fine_detail {
                1.0
            } else {
                LIVE.recip()
            };
        if !is_alone && height * height < self.least_size().powi(2) * offset.length_squared() {
            return;
        }
        let size = height / offset.length();
        // A crown has a shadow of its own.
        let strength = fade_in(size * if is_alone { 5.0 } else { 1.0 }, SHADOWS)
            * side_view
            * standing.opacity
            * (1.0 - standing.glow);
        if let Some(shadows) = self
            .shadows
            .as_mut()
            .filter(|_| strength > 0.0 && standing.casts_shadow)
        {
            shadows.extend(Shadow::new(shading, &standing, art, || strength * sunlit()));
        }

        let Some((screen, mirror, levels)) = &mut self.mirror else {
            return;
        };
        let opacity = standing.opacity * fade_in(size * screen.viewport.focal, IMAGES);
        for level in levels
            .iter()
            .flatten()
            .filter(|&&level| opacity > 0.0 && standing.offset.z + standing.height > level)
        {
            let image = offset.with_z(offset.z - 2.0 * (level + offset.z - standing.offset.z));
            let [foot, top] =
                [0.0, standing.height].map(|up| screen.viewport.to_camera * (image + Vec3::Z * up));
            let [foot, top] = [foot, top].map(|place| {
                screen.viewport.centre
                    + place.truncate() * (screen.viewport.focal / place.z.max(1e-6))
            });
            let margin = foot.distance(top) * art.aspect / 2.0;
            let [from, to] = [foot.min(top) - margin, foot.max(top) + margin];
            if to.min_element() > 0.0
                && from.cmplt(screen.viewport.size).all()
                && mirror.has_level(*level, [from, to])
            {
                screen.place(
                    Candidate {
                        offset: image,
                        opacity,
                        ..standing
                    },
                    art,
                    sunlit,
                );
            }
        }
    }
}

/// The share of the sun that a billboard sees.
fn sun_at(shading: &Shading, candidate: &Candidate) -> f32 {
    if let Kind::Plant(sunlit) = candidate.kind {
        return sunlit;
    }
    let (view, foot) = (shading.view, shading.view.eye + candidate.offset.as_dvec3());
    let clouds = || (shading.cloud_shadows).map_or(1.0, |shadows| shadows.at(foot.truncate()));
    if !shading.is_lit {
        return 1.0;
    } else if matches!(candidate.kind, Kind::Flying | Kind::Standing) {
        let (sun, radius) = (SunAxes::new(shading.air.toward_sun), candidate.height / 2.0);
        let middle = foot.with_z(foot.z + f64::from(radius - candidate.relief));
        return ShadowEdge::near(
            &mut Probe::new(view.scene, view.access),
            &sun,
            middle,
            radius,
        )
        .sunlit(radius * sun.upward.z)
            * clouds();
    }
    let Some(map) = shading.light else { return 1.0 };
    light::sunlight(map.nearest(foot.truncate() / view.scene.ground.extent())) * clouds()
}
