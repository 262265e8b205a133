//! The clear sky, the light that it and the sun give, and the haze that melts the land into it.

use glam::Vec3;

use crate::simd::*;
use crate::view::View;

/// The flat sky of a plain picture.
pub(crate) const PLAIN_SKY: u32 = u32::from_le_bytes([144, 184, 224, 255]);

/// The alpha that marks sky in the classic march. It is not 0, since a span's first word must not be.
pub(crate) const SKY_ALPHA: u32 = 1;

/// The sine of the horizon's dip from where half of the sky's blue is below the eye: 18 km over the Earth.
pub(crate) const THIN_AIR_DIP: f32 = 0.07;

/// Colours are linear light.
#[derive(Clone, Copy)]
pub(crate) struct Air {
    pub toward_sun: Vec3,
    /// What the sun, and the whole sky, add to a white surface that faces them.
    pub sunlight: Vec3,
    pub skylight: Vec3,
    pub horizon: Vec3,
    zenith: Vec3,
    glow: Vec3,
    /// The air between the eye and a point `up` above it is `1 / (thinning + up * thinning_per_unit)` as thick as the thickest.
    thinning: f32,
    thinning_per_unit: f32,
    density: f32,
    far: f32,
    /// As [`View::dip`], and how many times as narrow the band of haze over the horizon is from that high.
    dip: f32,
    narrowing: f32,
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
        square / haze.mul_add(haze.mul_add(0.3 / (0.7 * 0.7), thinning), square)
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

impl Air {
    pub fn new(view: &View) -> Self {
        let toward_sun = view.scene.sun().direction();
        let linear_step =
            |from: f32, to: f32| ((toward_sun.z - from) / (to - from)).clamp(0.0, 1.0);
        let dusk = 1.0 - linear_step(0.0, 0.42);
        let dusk = dusk * dusk;
        let daylight = 0.03 + 0.97 * linear_step(-0.18, 0.16).powi(2);
        let by_hour =
            |noon: [f32; 3], evening: [f32; 3]| Vec3::from(noon).lerp(evening.into(), dusk);
        let (ground, rise) = (&view.scene.ground, view.scene.ground.height_scale());
        let floor = view.water.unwrap_or(ground.initial_range.0);
        let (dip, narrowing) = (
            view.dip(),
            1.0 + (view.dip() / THIN_AIR_DIP).powi(4).min(24.0),
        );
        Self {
            toward_sun,
            // The eye adapts: a high sun lights more of the land, and is shown weaker.
            sunlight: by_hour([1.62, 1.44, 1.16], [2.0, 0.98, 0.42])
                * linear_step(-0.02, 0.05)
                * (1.0 - 0.42 * linear_step(0.35, 0.95)),
            skylight: by_hour([0.2, 0.28, 0.44], [0.24, 0.26, 0.42]) * daylight,
            horizon: by_hour([0.54, 0.69, 0.85], [0.62, 0.52, 0.52]) * daylight,
            zenith: by_hour([0.03, 0.17, 0.52], [0.06, 0.12, 0.33]) * (daylight / narrowing),
            glow: by_hour([0.5, 0.42, 0.26], [0.95, 0.42, 0.08]) * linear_step(-0.2, 0.0),
            thinning: 1.0 + 1.3 * (view.eye.z as f32 - floor).max(0.0) / rise,
            thinning_per_unit: 0.65 / rise,
            density: view.haze_density * 1.5,
            far: view.far as f32,
            dip,
            narrowing,
        }
    }

    /// The sky without sun or clouds, in a unit direction. Below the horizon it is haze.
    #[inline(always)]
    pub fn sky<S: Simd>(&self, direction: Triple<S>) -> Triple<S> {
        let up = direction[2] + self.dip;
        let up = (up * self.narrowing).max(up * -0.12);
        let height = (up * 1.22 / (up + 0.22)).min(1.0);
        let near_sun = dot(direction, self.toward_sun).mul_add(0.5, 0.5);
        let wide = (near_sun * near_sun) * (near_sun * near_sun);
        let wide = wide * wide;
        let narrow = (wide * wide) * (wide * wide);
        let glow = wide.mul_add(height.mul_add(-0.4, 0.5), narrow * narrow * 0.5);
        each!(c => glow.mul_add(self.glow[c], height.mul_add(self.zenith[c] - self.horizon[c], self.horizon[c])))
    }

    /// Adds the sun's disc to the sky.
    #[inline(always)]
    pub fn with_sun<S: Simd>(&self, sky: Triple<S>, direction: Triple<S>) -> Triple<S> {
        let apart = 1.0 - dot(direction, self.toward_sun);
        if !apart.simd_lt(0.02).any_true() {
            return sky;
        }
        let disc = (0.000_12 / apart.max(0.000_01) - 0.006).max(0.0)
            * direction[2].linear_step(-0.01 - self.dip, 0.01 - self.dip);
        each!(c => disc.mul_add(self.sunlight[c] * 0.7, sky[c]))
    }

    /// The air along rays of this length, which climb so much.
    #[inline(always)]
    pub fn along<S: Simd>(&self, length: Floats<S>, up: Floats<S>) -> AirRay<S> {
        AirRay {
            haze: length * (self.density * 0.7),
            thinning: self.thinning,
            thinning_change: up * self.thinning_per_unit,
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
