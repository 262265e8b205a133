//! What is the same for all of a mesh's pixels: the light that falls on it, and often the air before it.

use glam::{Affine3A, Mat3, Vec3};
use skyridge_textures::Mesh;

use super::blocks::List;
use super::target::Projecting;
use crate::Style;
use crate::air::hazed;
use crate::scene::models::shape::stretch_of;
use crate::shade::{Shading, tile::WHITE};
use crate::simd::*;

/// The share of its light that the land gives back to what faces down.
const GROUND_ALBEDO: Vec3 = Vec3::new(0.2, 0.2, 0.15);

/// The axes of a mesh count as square and of one length if their products are off by less.
const SKEW: f32 = 0.004;

/// From the square of a channel of [`Texels`] to linear light.
pub(super) const PER_WHITE: f32 = 1.0 / WHITE;

#[derive(Clone, Copy)]
pub(super) struct Lighting {
    /// From a normal's channels to right, down and ahead: a matrix, and a shift. A small mesh that is not skewed needs none.
    pub for_normals: Option<(Mat3, Vec3)>,
    /// In those axes, or else in the mesh's own: the ways to the sun, up, and from the eye to its middle.
    pub toward_sun: Vec3,
    pub up: Vec3,
    pub sight: Vec3,
    /// Each times the mesh's colour, and for channels that are squared: the sun's light, that on an upright side, and what
    /// facing up adds.
    pub sunlight: Vec3,
    pub ambient: Vec3,
    pub ambient_upward: Vec3,
    pub color: Vec3,
    pub glow: Vec3,
    /// The logarithm of the mesh's units in a pixel at depth 1.
    pub footprint: f32,
    /// If the air is the same all over it.
    pub haze: Option<Haze<f32>>,
}

/// The air before some points: light becomes `light * gain + lift`, and covers so much of what lies behind.
///
/// The classic style mixes its fog into encoded colours, so there it goes for those. Either way, the encoded result is in
/// the units of [`Texels`].
#[derive(Clone, Copy, Default)]
pub(super) struct Haze<T> {
    pub gain: [T; 3],
    pub lift: [T; 3],
    pub cover: T,
}

/// A mesh as an instance has it.
pub(super) struct Looks<'a> {
    pub mesh: &'a Mesh,
    pub tint: [u8; 3],
    pub glow: f32,
    pub transform: Affine3A,
    pub projecting: &'a Projecting,
    pub to_camera: Mat3,
    /// Shading multiplies by the colours of its vertices.
    pub has_colors: bool,
    /// The way from the eye, if that is the same all over it and nothing else needs its normals in the picture's axes.
    pub sight: Option<Vec3>,
}

fn linear(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(|channel| (f32::from(channel) / 255.0).powi(2)))
}

impl Lighting {
    /// For a mesh whose middle is at an offset from the eye and gets a share of the sun.
    pub fn new(
        shading: &Shading,
        looks: Looks,
        (middle, share): (Vec3, f32),
        haze: Option<Haze<f32>>,
    ) -> Self {
        let Looks {
            mesh,
            tint,
            glow,
            transform,
            projecting,
            to_camera,
            has_colors,
            sight,
        } = looks;
        let (air, stretch) = (&shading.air, stretch_of(transform));
        let turn = Mat3::from(transform.matrix3) / stretch;
        let (for_normals, to_axes) =
            match sight.is_some() && (turn.transpose() * turn).abs_diff_eq(Mat3::IDENTITY, SKEW) {
                true => (None, turn.transpose()),
                false => (
                    Some(to_camera * turn.inverse().transpose() * (2.0 / FULL_CHANNEL)),
                    to_camera,
                ),
            };
        let high = ((shading.view.eye.z as f32 + middle.z - air.light.altitude) / air.light.rise)
            .clamp(0.0, 1.0);
        let sunlight = air.light.sunlight + air.light.gain_upward * high;
        let bounce = (sunlight * (air.toward_sun.z * share) + air.skylight) * GROUND_ALBEDO;
        let color = linear(mesh.color)
            * linear(tint)
            * PER_WHITE.powi(i32::from(has_colors) + i32::from(mesh.texture.is_some()));
        Self {
            for_normals: for_normals
                .map(|matrix| (matrix, matrix * Vec3::splat(-FULL_CHANNEL / 2.0))),
            toward_sun: to_axes * air.toward_sun,
            up: to_axes.z_axis,
            sight: to_axes * sight.unwrap_or_default(),
            sunlight: sunlight * color,
            ambient: air.skylight.midpoint(bounce) * color,
            ambient_upward: (air.skylight - bounce) / 2.0 * color,
            color,
            glow: linear(mesh.glow) * glow,
            footprint: -projecting.scale.log2(),
            haze,
        }
    }
}

impl<S: Simd> Haze<Floats<S>> {
    /// At offsets from the eye.
    #[inline(never)]
    pub fn at(shading: &Shading, offset: Triple<S>) -> Self {
        outlined!(offset[0].simd, {
            let (air, distance, zero) = (
                &shading.air,
                length(offset).max(1e-9),
                splat(offset[0].simd, 0.0),
            );
            let (sky, clearness) = (
                air.sky(each!(c => offset[c] / distance)),
                air.along(distance, offset[2]).clearness(1.0),
            );
            let (gain, lift) = match shading.style {
                Style::Classic => (
                    [clearness * FULL_CHANNEL; 3],
                    each!(c => sky[c].sqrt() * (1.0 - clearness) * FULL_CHANNEL),
                ),
                _ => (
                    each!(c => hazed(c, zero + WHITE, zero, clearness)),
                    each!(c => hazed(c, zero, sky[c] * WHITE, clearness)),
                ),
            };
            Self {
                gain,
                lift,
                cover: air.far_fade_at(offset[0], offset[1]),
            }
        })
    }

    #[inline(always)]
    pub fn lanes(self) -> Haze<[f32; LANES]> {
        Haze {
            gain: each!(c => self.gain[c].to_array()),
            lift: each!(c => self.lift[c].to_array()),
            cover: self.cover.to_array(),
        }
    }

    #[inline(always)]
    pub fn splat(simd: S, haze: Haze<f32>) -> Self {
        Self {
            gain: each!(c => splat(simd, haze.gain[c])),
            lift: each!(c => splat(simd, haze.lift[c])),
            cover: splat(simd, haze.cover),
        }
    }
}

impl Haze<[f32; LANES]> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Haze<f32> {
        Haze {
            gain: each!(c => self.gain[c][lane]),
            lift: each!(c => self.lift[c][lane]),
            cover: self.cover[lane],
        }
    }
}

impl Haze<List> {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, vector: usize) -> Haze<Floats<S>> {
        Haze {
            gain: each!(c => self.gain[c].get(simd, vector)),
            lift: each!(c => self.lift[c].get(simd, vector)),
            cover: self.cover.get(simd, vector),
        }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, vector: usize, haze: Haze<Floats<S>>) {
        let _ = each!(c => self.gain[c].set(vector, haze.gain[c]));
        let _ = each!(c => self.lift[c].set(vector, haze.lift[c]));
        self.cover.set(vector, haze.cover);
    }
}
