//! The light that the ground gives off, dry or through water. Colours are linear light.

use glam::Vec3;

use crate::air::{Daylight, shoulder};
use crate::scene::{lakes::SHORE_EXPOSURE, light::PLANE_EXPOSURE};
use crate::simd::*;

/// At this many half-opaque depths, the bed cannot be seen.
pub(super) const OPAQUE_DEPTH: f32 = 3.5;
/// A texel's alpha tells how far under or over the water it lies, up to this many half-opaque depths.
const SHORE_DEPTH: f32 = 0.4;

/// How far under water a texel lies, in half-opaque depths. It tells only the shore from deep water.
#[inline(always)]
pub(crate) fn water_depth<S: Simd>(texels: Texels<S>) -> Floats<S> {
    (texels.fixed(3)).mul_add(2.0 * SHORE_DEPTH / FULL_CHANNEL, -SHORE_DEPTH)
}

/// The alpha that [`water_depth`] reads.
#[inline(always)]
pub(super) fn depth_alpha<S: Simd>(depth: Floats<S>) -> Words<S> {
    depth
        .linear_step(-SHORE_DEPTH, SHORE_DEPTH)
        .mul_add(255.0, 0.5)
        .to_int()
        << 24
}

/// How deep in a lake a point with this exposure lies, in half-opaque depths.
#[inline(always)]
pub(super) fn lake_depth<S: Simd>(exposure: Floats<S>) -> Floats<S> {
    const DEEPEST: f32 = 4.5;
    exposure.mul_add(-DEEPEST / SHORE_EXPOSURE, DEEPEST)
}

/// The unit normal for two bytes of the light map.
#[inline(always)]
pub(super) fn normal<S: Simd>(east: Floats<S>, south: Floats<S>) -> Triple<S> {
    let (east, south) = (
        east.mul_add(2.0 / 255.0, -1.0),
        south.mul_add(2.0 / 255.0, -1.0),
    );
    [
        east,
        south,
        (1.0 - east.mul_add(east, south * south)).max(0.001).sqrt(),
    ]
}

/// Lights an encoded colour. `sunlit` is the fraction of the sun that it sees.
#[inline(always)]
pub(super) fn lit<S: Simd>(
    air: &Daylight,
    color: Triple<S>,
    normal: Triple<S>,
    sunlit: Floats<S>,
    exposure: Floats<S>,
    altitude: Floats<S>,
) -> Triple<S> {
    // Sunlit land around lights what the sky does not.
    let bounce = air.middle_sunlight() * glam::vec3(0.15, 0.15, 0.11) * air.toward_sun.z.max(0.1);
    // One Newton step toward 1 / length is enough for a normal that bumps have barely stretched.
    let square = normal[0].mul_add(
        normal[0],
        normal[1].mul_add(normal[1], normal[2] * normal[2]),
    );
    let scale = square.mul_add(-0.42, 1.42).max(0.6);
    let sun = (dot(normal, air.toward_sun) * scale).max(0.0) * sunlit;
    let open = (exposure * (1.0 / PLANE_EXPOSURE)).min(1.1);
    let sky = (normal[2] * scale).mul_add(0.6, 0.4) * open;
    let (around, high) = (
        open - sky,
        altitude.linear_step(air.altitude, air.altitude + air.rise),
    );
    each!(c => {
        shoulder(color[c] * color[c] * sun.mul_add(high.mul_add(air.gain_upward[c], air.sunlight[c]), sky.mul_add(air.skylight[c], around * bounce[c])))})
}

/// Lays surf over what comes up through the sea at this depth. `noise` breaks it up.
#[inline(always)]
pub(super) fn with_surf<S: Simd>(
    air: &Daylight,
    color: Triple<S>,
    [depth, noise, sunlit]: [Floats<S>; 3],
) -> Triple<S> {
    const WIDTH: f32 = 0.3;
    let foam = depth.linear_step(WIDTH, 0.05) * noise.mul_add(0.3, 0.45).saturate();
    let sunlight = air.sunlight * air.toward_sun.z.max(0.0);
    each!(c => color[c].mix(sunlit.mul_add(sunlight[c], air.skylight[c]) * 0.8, foam))
}

/// What comes up through water from a bed at so many half-opaque depths.
#[inline(always)]
pub(super) fn through_water<S: Simd>(
    air: &Daylight,
    bed: Triple<S>,
    depth: Floats<S>,
    sunlit: Floats<S>,
) -> Triple<S> {
    /// How fast each channel of the bed is lost, and the colour that the water has of itself.
    const ABSORPTION: [f32; 3] = [3.2, 0.55, 0.4];
    const SHALLOW: Vec3 = Vec3::new(0.03, 0.17, 0.18);
    const DEEP: Vec3 = Vec3::new(0.006, 0.04, 0.085);
    let sunlight = air.sunlight * air.toward_sun.z.max(0.0);
    let (seen, deep) = (
        depth.linear_step(OPAQUE_DEPTH, 0.0),
        depth.linear_step(0.5, 6.0),
    );
    each!(c => {
        let bed = seen.simd_gt(0.0).keep(bed[c] * seen / depth.mul_add(ABSORPTION[c], 1.25));
        let own = deep.mul_add(DEEP[c] - SHALLOW[c], SHALLOW[c]) * sunlit.mul_add(sunlight[c], air.skylight[c]);
        own.mul_add(1.0 - seen, bed)
    })
}
