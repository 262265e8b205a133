//! One drifting layer of clouds, always above the eye. Their depth is slices, each higher and smaller than the last.

use glam::{DVec2, Vec2};

use super::tile::*;
use crate::air::{Air, THIN_AIR_DIP};
use crate::planar::{Footprints, PlanarMapping, PlanarPoints};
use crate::scene::noise::{CLOUDS, cloud_threshold};
use crate::scene::tiling::repeat_transform;
use crate::simd::*;
use crate::view::View;

/// Bends the layer down to the horizon, as the earth's curve would.
const CURVE: f32 = 0.07;

/// For each slice from the top: its height as a multiple of the base's, and how much denser cloud has to be to reach it.
const SLICES: [[f32; 2]; 3] = [[1.2, 0.7], [1.09, 0.25], [1.0, 0.0]];

pub(super) struct Clouds {
    cumulus: PlanarMapping<'static>,
    wisps: PlanarMapping<'static>,
    /// The eye's place under each.
    origins: [DVec2; 2],
    height: f32,
    /// The logarithm of a pixel's footprint straight above.
    footprint: f32,
    /// The density, in deviations, at which cloud begins.
    threshold: f32,
}

impl Clouds {
    pub fn new(view: &View) -> Self {
        let ground = &view.scene.ground;
        let (rise, extent) = (ground.height_scale(), ground.extent());
        // The layer is a backdrop: it is drawn small and low, and slides by more slowly than the land.
        let size = (extent.min_element() as f32).min(ground.distance_scale());
        let climbed = ((view.eye.z as f32 - ground.initial_range.0) / rise).clamp(0.0, 4.0);
        let height = size * 0.17 / (1.0 + 0.15 * climbed);
        let eye = |speed: DVec2| view.eye.truncate() + speed * f64::from(size) * view.time;
        Self {
            cumulus: PlanarMapping::new(&CLOUDS, repeat_transform(extent, size, DVec2::X)),
            wisps: PlanarMapping::new(
                &CLOUDS,
                repeat_transform(extent, size / 3.6, DVec2::new(0.83, 0.55)),
            ),
            origins: [DVec2::new(-0.0016, 0.0006), DVec2::new(-0.0021, 0.0004)].map(eye),
            height,
            footprint: (height / view.projection.focal as f32).log2() + 0.6 + view.detail_bias,
            // High over a planet there are none left above the eye.
            threshold: cloud_threshold(view.scene.clouds())
                + 8.0 * (view.dip() / THIN_AIR_DIP - 0.6).max(0.0),
        }
    }
}

pub(super) struct CloudStage<S: Simd> {
    /// On the base, and on a slice.
    offsets: [[Block<S>; 2]; 2],
    footprints: Footprints<S, TILE_HEIGHT>,
    places: Places<S, TILE_HEIGHT>,
    weights: Block<S>,
    cumulus: [Texels<S>; TILE_HEIGHT],
    wisps: [Texels<S>; TILE_HEIGHT],
}

impl<S: Simd> CloudStage<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let texels = [Texels::zero(simd); TILE_HEIGHT];
        Self {
            offsets: [[block(simd); 2]; 2],
            footprints: Footprints::new(simd),
            places: Places::new(simd),
            weights: block(simd),
            cumulus: texels,
            wisps: texels,
        }
    }

    /// Puts clouds over the skies that are `wanted`, which lie in unit `directions`. Without `is_sharp`, as
    /// for ripples, they are flat and not frayed.
    #[inline(never)]
    pub fn composite(
        &mut self,
        clouds: &Clouds,
        air: &Air,
        directions: &[Triple<S>; TILE_HEIGHT],
        active: &Block<S>,
        is_sharp: bool,
        skies: &mut [Triple<S>; TILE_HEIGHT],
    ) {
        let simd = active[0].simd;
        outlined!(simd, {
            let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
            for (vector, [east, south, up]) in directions.iter().enumerate() {
                let reach = 1.0 / (up.max(0.0) + CURVE);
                self.offsets[0][0][vector] = *east * reach * clouds.height;
                self.offsets[0][1][vector] = *south * reach * clouds.height;
                self.footprints.log2[vector] = reach.rough_log2().mul_add(1.6, clouds.footprint);
                self.weights[vector] =
                    (active[vector].simd_gt(0.0) & up.simd_gt(0.0)).select(one, zero);
            }
            if !self.footprints.measure(&self.weights) {
                return;
            }
            let rotation = clouds.cumulus.rotation;
            let sun = air.toward_sun.truncate().normalize_or(Vec2::X);
            let sunlight = air.sunlight + air.light.gain_upward / 2.0;
            let shaded = air.horizon * 0.33 + air.skylight * 0.42 + sunlight * 0.035;
            let lit = shaded + air.horizon * 0.15 + sunlight * 0.45;
            let lit = lit / lit.max_element().max(0.97) * 0.97;
            let mut has_wisps = false;
            for &[height, raise] in &SLICES[if is_sharp { 0 } else { SLICES.len() - 1 }..] {
                let ([base, slice], threshold) = (&mut self.offsets, clouds.threshold + raise);
                for (vector, direction) in directions.iter().enumerate() {
                    // Toward the horizon the slices would come apart.
                    let height = direction[2]
                        .mul_add(2.0, 0.08)
                        .min(1.0)
                        .mul_add(height - 1.0, 1.0);
                    (slice[0][vector], slice[1][vector]) =
                        (base[0][vector] * height, base[1][vector] * height);
                }
                let heaps = PlanarPoints {
                    origin: clouds.origins[0],
                    offsets: slice.each_ref(),
                };
                (clouds.cumulus).sample(
                    heaps,
                    &self.footprints,
                    &self.weights,
                    &mut self.cumulus,
                    &mut self.places,
                );
                for vector in 0..TILE_HEIGHT {
                    let (cumulus, direction) = (self.cumulus[vector], directions[vector]);
                    let mut density = cumulus.noise(2) - threshold;
                    // Wisps only fray the heaps, and reach no further from them than this.
                    if !(density.simd_gt(-0.6) & self.weights[vector].simd_gt(0.0)).any_true() {
                        continue;
                    }
                    if is_sharp && !std::mem::replace(&mut has_wisps, true) {
                        let points = PlanarPoints {
                            origin: clouds.origins[1],
                            offsets: base.each_ref(),
                        };
                        (clouds.wisps).sample(
                            points,
                            &self.footprints,
                            &self.weights,
                            &mut self.wisps,
                            &mut self.places,
                        );
                    }
                    if is_sharp {
                        density = self.wisps[vector].noise(3).min(2.5).mul_add(0.17, density);
                    }
                    let opacity = density.linear_step(-0.1, 0.75).smoothstep()
                        * direction[2].linear_step(0.0, 0.16)
                        * self.weights[vector];
                    // The side toward the sun is bright, and so are the tops. A thick base is dark.
                    let [east, south] = cumulus.slope(rotation);
                    let facing = east.mul_add(
                        direction[0].mul_add(0.3, -sun.x),
                        south * direction[1].mul_add(0.3, -sun.y),
                    );
                    let glow = if is_sharp { 0.8 + 0.25 * raise } else { 0.95 };
                    let light = facing
                        .mul_add(
                            0.13,
                            density
                                .max(0.0)
                                .sqrt()
                                .mul_add(-0.36 / height.powi(9), glow),
                        )
                        .saturate();
                    let sky = skies[vector];
                    skies[vector] = each!(c => sky[c].mix(light.mul_add(lit[c] - shaded[c], shaded[c]), opacity));
                }
            }
        })
    }
}
