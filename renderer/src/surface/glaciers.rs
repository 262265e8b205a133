//! Ice in the high valleys, with moraines along it.
//!
//! A valley's floor lies below the land round it as that looks when blurred. Lines of equal depth under that
//! run along the valley, as moraines do.

use super::material_weights::{ROCK, SNOW};
use crate::Materials;
use crate::simd::*;

/// In metres: the width of the cells that blur the land, and between what depths under those ice begins.
pub(super) const BLUR: f64 = 1500.0;
const HOLLOW: [f32; 2] = [25.0, 60.0];
/// It ends between these upward parts of the normal: slopes of 17 and 12 degrees.
const GENTLE: [f32; 2] = [0.956, 0.978];
/// In metres of that depth: from one moraine or streak to the next, each with its strength.
const STRIPES: [[f32; 2]; 3] = [[173.0, 0.55], [59.0, 0.3], [17.0, 0.12]];
/// What old ice makes of the snow's red, green and blue.
const ICE_TINT: [f32; 3] = [-0.24, -0.19, -0.15];

#[derive(Clone, Copy)]
pub(super) struct Glaciers {
    /// Where their tongues end, and how far above that the snow line lies.
    lowest: f32,
    reach: f32,
}

/// The sine of so many turns, as two parabolas.
#[inline(always)]
pub(super) fn wave<S: Simd>(turns: Floats<S>) -> Floats<S> {
    let within = turns - (turns + 0.5).floor();
    within * within.abs().mul_add(-16.0, 8.0)
}

impl Glaciers {
    pub fn new(materials: &Materials) -> Option<Self> {
        let reach = materials.glaciers;
        (reach > 0.0).then_some(Self {
            lowest: materials.snow_line - reach,
            reach,
        })
    }

    /// Whether any lie as low as this.
    pub fn reach(self, altitude: f32) -> bool {
        altitude > self.lowest
    }

    /// Turns a point's materials into ice and the rock on it, and tells its share of bare ice. `texel` is its width.
    #[inline(always)]
    pub fn cover<S: Simd>(
        self,
        [altitude, hollow, up, noise]: [Floats<S>; 4],
        texel: f32,
        weights: &mut [Floats<S>; 5],
    ) -> Floats<S> {
        let height = (altitude - self.lowest) * (1.0 / self.reach);
        let glacier = (height * 8.0).saturate()
            * noise.mul_add(8.0, hollow).linear_step(HOLLOW[0], HOLLOW[1])
            * noise.mul_add(0.004, up).linear_step(GENTLE[0], GENTLE[1]);
        if !glacier.simd_gt(0.0).any_true() {
            return glacier;
        }
        let mut stripes = noise * 0.1;
        for [width, strength] in STRIPES {
            let shown = (2.0 - texel / (2.0 * width)).clamp(0.0, 1.0);
            stripes = wave(hollow.mul_add(width.recip(), stripes * 0.45))
                .mul_add(strength * shown, stripes);
        }
        // Rock gathers on a glacier as it melts, and snow hides all of its upper part.
        let glacier = glacier * (1.0 - weights[SNOW] * height.linear_step(0.9, 1.3));
        let ice = glacier * height.mul_add(2.0, stripes).linear_step(0.55, 1.45);
        for weight in &mut *weights {
            *weight = *weight * (1.0 - glacier);
        }
        (weights[SNOW], weights[ROCK]) = (weights[SNOW] + ice, weights[ROCK] + (glacier - ice));
        ice * noise.mul_add(0.15, 1.0) * height.linear_step(1.5, 0.6)
    }
}

#[inline(always)]
pub(super) fn tinted<S: Simd>(color: Triple<S>, ice: Floats<S>) -> Triple<S> {
    each!(c => color[c] * ice.mul_add(ICE_TINT[c], 1.0))
}
