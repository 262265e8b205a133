//! The clear sky, the light that it and the sun give, and the haze that melts the land into it.

mod daylight;
mod scattering;
mod sky_view;

use glam::Vec3;

use crate::scene::sky::Haze;
use crate::simd::*;
use crate::view::View;
pub(crate) use daylight::Daylight;
use sky_view::SkyView;

/// The flat sky of a plain picture.
pub(crate) const PLAIN_SKY: u32 = u32::from_le_bytes([144, 184, 224, 255]);

/// The alpha that marks sky in the classic march. It is not 0, since a span's first word must not be.
pub(crate) const SKY_ALPHA: u32 = 1;

/// The sine of the horizon's dip from where half of the sky's blue is below the eye: 18 km over the Earth.
pub(crate) const THIN_AIR_DIP: f32 = 0.07;

/// A tenth of the land's rise under its top, mist half hides what is a tenth of that away.
const MIST_DENSITY: f32 = 100.0;

/// Colours are linear light.
#[derive(Clone, Copy)]
pub(crate) struct Air {
    pub light: Daylight,
    /// As in `light`, halfway up the land.
    pub toward_sun: Vec3,
    pub sunlight: Vec3,
    pub skylight: Vec3,
    pub horizon: Vec3,
    sky: SkyView,
    /// The direction of the sun itself, and the colour of its disc.
    sun: [Vec3; 2],
    /// The air between the eye and a point `up` above it is `1 / (thinning + up * thinning_per_unit)` as thick as the thickest.
    thinning: f32,
    thinning_per_unit: f32,
    density: f32,
    far: f32,
    /// As [`View::dip`].
    dip: f32,
    pub mist: Option<Mist>,
}

/// It thickens evenly with the depth under its top.
#[derive(Clone, Copy)]
pub(crate) struct Mist {
    /// That depth at the eye, and what a unit of `AirRay::thinning_change` takes from it.
    pub depth: f32,
    per_thinning: f32,
    /// Its haze for each unit of length and of depth.
    density: f32,
}

impl Mist {
    /// The fraction of light that comes so far through it, from a point that lies `fall` deeper than the eye.
    #[inline(always)]
    pub fn clearness<S: Simd>(
        self,
        distance: Floats<S>,
        fall: Floats<S>,
        eye_depth: Floats<S>,
    ) -> Floats<S> {
        let (near, far) = (eye_depth.max(0.0), (fall + eye_depth).max(0.0));
        let share = (near.mul_add(1e-3, (far - near).abs())
            / near.max(1e-6).mul_add(1e-3, fall.abs()))
        .min(1.0);
        transmittance((far + near) * share * distance * (self.density / 2.0))
    }
}

/// The fraction of light that comes through so much haze: half at 1.
#[inline(always)]
pub(crate) fn transmittance<S: Simd>(haze: Floats<S>) -> Floats<S> {
    1.0 / haze.mul_add(haze.mul_add(0.3, 0.7), 1.0)
}

/// Land begins to fade at this fraction of the far distance.
pub(crate) const FADE_START: f32 = 2.0 / 3.0;

/// Falls from 1 to 0 over the last of the way to the far distance.
#[inline(always)]
pub(crate) fn far_fade<S: Simd>(range: Floats<S>, far: f32) -> Floats<S> {
    range.linear_step(far, far * FADE_START).smoothstep()
}

/// The air for each length of a ray from the eye.
#[derive(Clone, Copy)]
pub(crate) struct AirRay<S: Simd> {
    haze: Floats<S>,
    thinning: f32,
    pub thinning_change: Floats<S>,
    /// With the ray's length.
    mist: Option<(Mist, Floats<S>)>,
}

impl<S: Simd> AirRay<S> {
    /// The fraction of its light that reaches the eye from so many lengths of the ray away.
    #[inline(always)]
    pub fn clearness(&self, lengths: impl Operand<S, f32>) -> Floats<S> {
        // As `transmittance` of `haze / thinning`, with one division.
        let lengths = lengths.vector(self.haze.simd);
        let (haze, thinning) = (
            lengths * self.haze,
            lengths
                .mul_add(self.thinning_change, self.thinning)
                .max(1.0),
        );
        let square = thinning * thinning;
        let clearness = square / haze.mul_add(haze.mul_add(0.3 / (0.7 * 0.7), thinning), square);
        let Some((mist, length)) = self.mist else {
            return clearness;
        };
        let fall = lengths * self.thinning_change * -mist.per_thinning;
        clearness * mist.clearness(lengths * length, fall, splat(fall.simd, mist.depth))
    }

    /// For land, which gets its mist from a stage of its own.
    #[inline(always)]
    pub fn without_mist(self) -> Self {
        Self { mist: None, ..self }
    }
}

/// A channel of linear light as it looks through air of this [`AirRay::clearness`], with the sky behind.
#[inline(always)]
pub(crate) fn hazed<S: Simd>(
    channel: usize,
    light: Floats<S>,
    sky: Floats<S>,
    clearness: Floats<S>,
) -> Floats<S> {
    /// Air scatters blue the most.
    const TINT: [f32; 3] = [-0.5, -0.15, 0.4];
    sky.mix(
        light,
        clearness.mul_add(TINT[channel], 1.0 - TINT[channel]) * clearness,
    )
}

/// Presses bright light into white, so that sunlit snow keeps its shape.
#[inline(always)]
pub(crate) fn shoulder<S: Simd>(light: Floats<S>) -> Floats<S> {
    let light = light.min(1.4);
    let over = (light - 0.6).max(0.0);
    (over * over).mul_add(-0.625, light)
}

impl Air {
    pub fn new(view: &View) -> Self {
        let (scene, eye, dip) = (view.scene, view.eye.z as f32, view.dip());
        let (light, sun, air) = (
            Daylight::new(scene),
            scene.sun().direction(),
            scene.atmosphere(),
        );
        let Haze {
            density,
            floor,
            scale_height,
            dust,
        } = scene.haze_profile();
        let kilometres = match air.is_in_metres || scene.planet_radius().is_some() {
            true => (eye / 1e3).clamp(0.05, 1e3),
            false => ((eye - light.altitude) / light.rise * 1.5).clamp(0.3, 4.0),
        };
        let medium = daylight::medium(scene, scattering::USUAL_DUST * dust);
        let sky = SkyView::new(&medium, &light, sun, kilometres, dip);
        let disc = Vec3::from(
            scattering::Medium {
                ozone: scattering::OZONE_FOR_SUNLIGHT,
                ..medium
            }
            .transmittance(kilometres, sun.z.max(-dip)),
        );
        let has_air = view.parallel.is_none();
        Self {
            light,
            toward_sun: light.toward_sun,
            sunlight: light.middle_sunlight(),
            skylight: light.skylight,
            horizon: sky.horizon,
            sky,
            sun: [sun, disc / disc.max_element().max(1e-6).powf(0.8)],
            thinning: 1.0 + 1.3 * (eye - floor).max(0.0) / scale_height,
            thinning_per_unit: 0.65 / scale_height,
            density: if has_air { density * 1.5 } else { 0.0 },
            far: if has_air { view.far as f32 } else { 1e30 },
            dip,
            mist: scene.mist().filter(|_| has_air).map(|top| Mist {
                depth: top - eye,
                per_thinning: scale_height / 0.65,
                density: MIST_DENSITY / light.rise.powi(2),
            }),
        }
    }

    /// The share of its encoded colour that level ground loses in shadow. Encoded colours are square roots.
    pub fn shadow_darkening(&self) -> Vec3 {
        1.0 - (self.skylight / (self.skylight + self.sunlight * self.toward_sun.z + 1e-6))
            .max(Vec3::splat(0.16))
            .sqrt()
    }

    /// The sky without sun or clouds, in a unit direction. Below the horizon it is haze.
    #[inline(always)]
    pub fn sky<S: Simd>(&self, direction: Triple<S>) -> Triple<S> {
        let sky = self.sky.light(direction);
        if self.mist.is_none() {
            return sky;
        }
        // Drops of water scatter all colours alike.
        let (grey, share) = (
            sky[1].max(sky[2]),
            direction[2].linear_step(0.05, -0.05) * 0.8,
        );
        each!(c => sky[c].mix(grey, share))
    }

    /// Adds the sun's disc to the sky.
    #[inline(always)]
    pub fn with_sun<S: Simd>(&self, sky: Triple<S>, direction: Triple<S>) -> Triple<S> {
        let apart = 1.0 - dot(direction, self.sun[0]);
        if !apart.simd_lt(0.02).any_true() {
            return sky;
        }
        let disc = (0.000_12 / apart.max(0.000_01) - 0.006).max(0.0)
            * direction[2].linear_step(-0.01 - self.dip, 0.01 - self.dip);
        each!(c => disc.mul_add(self.sun[1][c], sky[c]))
    }

    /// The air along rays of this length, which climb so much.
    #[inline(always)]
    pub fn along<S: Simd>(&self, length: Floats<S>, up: Floats<S>) -> AirRay<S> {
        AirRay {
            haze: length * (self.density * 0.7),
            thinning: self.thinning,
            thinning_change: up * self.thinning_per_unit,
            mist: self.mist.map(|mist| (mist, length)),
        }
    }

    /// How much of a point, so far east and south of the eye, is left before the far distance.
    #[inline(always)]
    pub fn far_fade_at<S: Simd>(&self, east: Floats<S>, south: Floats<S>) -> Floats<S> {
        let (east, south) = (east * (1.0 / self.far), south * (1.0 / self.far));
        let square = east.mul_add(east, south * south);
        if square.simd_gt(FADE_START * FADE_START).any_true() {
            far_fade(square.sqrt(), 1.0)
        } else {
            splat(east.simd, 1.0)
        }
    }
}
