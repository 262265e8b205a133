//! Lays the clouds of a [`CloudTable`] over the sky, with their colours and their frayed edges.

use std::f32::consts::LN_2;

use super::cloud_table::{CURVE, CloudTable, HIGHEST, STEP};
use super::tile::*;
use crate::air::Air;
use crate::planar::{Footprints, PlanarPoints};
use crate::simd::*;
use crate::view::View;

/// The fringes' noise goes on from the base up the flank that faces the eye, by so much for each unit of height.
const FLANK: f32 = 1.2;

pub(super) struct Clouds<'a> {
    table: &'a CloudTable,
    /// The logarithm of a pixel's width at a distance of 1.
    footprint: f32,
    /// With a single sample, fringes would only shimmer.
    are_frayed: bool,
}

impl<'a> Clouds<'a> {
    pub fn new(view: &View, table: &'a CloudTable) -> Option<Self> {
        let footprint =
            (table.layer?.height / view.projection.focal as f32).log2() + 1.8 + view.detail_bias;
        Some(Self {
            table,
            footprint,
            are_frayed: view.has_fine_detail(),
        })
    }
}

pub(super) struct CloudStage<S: Simd> {
    offsets: [Block<S>; 2],
    /// As in the table.
    distances: Block<S>,
    footprints: Footprints<S, TILE_HEIGHT>,
    places: Places<S, TILE_HEIGHT>,
    weights: Block<S>,
    shapes: [Texels<S>; TILE_HEIGHT],
    wisps: [Texels<S>; TILE_HEIGHT],
}

/// The angle of a unit direction, within 0.0005 radians.
#[inline(always)]
fn angle<S: Simd>(cosine: Floats<S>, sine: Floats<S>) -> Floats<S> {
    let twice_half = (cosine + 1.0).max(1e-9);
    let quarter = (sine / (twice_half + (twice_half * 2.0).sqrt()))
        .max(-1.0)
        .min(1.0);
    let square = quarter * quarter;
    quarter
        * square.mul_add(
            square.mul_add(square.mul_add(-0.155_97, 0.585_08), -1.284_7),
            3.996_86,
        )
}

/// The base-2 logarithm, within 0.01.
#[inline(always)]
fn log2<S: Simd>(value: Floats<S>) -> Floats<S> {
    let rough = value.rough_log2();
    let fraction = rough - rough.floor();
    (fraction * (1.0 - fraction)).mul_add(0.346, rough)
}

impl<S: Simd> CloudStage<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let texels = [Texels::zero(simd); TILE_HEIGHT];
        Self {
            offsets: [block(simd); 2],
            distances: block(simd),
            footprints: Footprints::new(simd),
            places: Places::new(simd),
            weights: block(simd),
            shapes: texels,
            wisps: texels,
        }
    }

    /// Puts clouds over skies, as strongly as those are `active`, which lie in unit `directions`. Without `is_sharp`, as
    /// for ripples, they are not frayed.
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
        let (simd, table, is_sharp) = (active[0].simd, clouds.table, is_sharp && clouds.are_frayed);
        let Some(layer) = &table.layer else { return };
        outlined!(simd, {
            let (steps, ahead, mut shown) = ((1 << FRACTION_BITS) as f32, table.ahead, 0_u32);
            let last = [table.stride, table.texels.len() / table.stride]
                .map(|count| (count as f32 - 1.02) * steps);
            let mut lookups = Lookups::new(&table.texels, table.stride, &mut self.places);
            for (vector, &[east, south, up]) in directions.iter().enumerate() {
                self.weights[vector] =
                    (active[vector].simd_gt(0.0) & up.simd_gt(0.0)).keep(splat(simd, 1.0));
                if !self.weights[vector].simd_gt(0.0).any_true() {
                    continue;
                }
                let per_level = 1.0 / east.mul_add(east, south.mul_add(south, 1e-12)).sqrt();
                let (east, south, distance) = (
                    east * per_level,
                    south * per_level,
                    1.0 / up.max(0.0).mul_add(per_level, CURVE),
                );
                let bearing = angle(
                    east.mul_add(ahead.x, south * ahead.y),
                    south.mul_add(ahead.x, east * -ahead.y),
                );
                let column =
                    log2(distance * CURVE).mul_add(LN_2 / STEP * steps, -table.first_step * steps);
                let row = bearing.mul_add(steps / table.spacing, table.middle_row * steps);
                lookups.set_place(
                    vector,
                    [column.max(0.0).min(last[0]), row.max(0.0).min(last[1])],
                    table.stride,
                );
                (
                    self.offsets[0][vector],
                    self.offsets[1][vector],
                    self.distances[vector],
                ) = (east, south, distance);
                shown |= 1 << vector;
            }
            for vector in set_bits(shown.into()) {
                let (shape, distance) = (lookups.filtered(vector), self.distances[vector]);
                (self.shapes[vector], self.weights[vector]) = (
                    shape,
                    shape.fixed(0).simd_gt(0.0).keep(self.weights[vector]),
                );
                let height = shape.channel(2) * HIGHEST;
                let reach = (distance - FLANK).mul_add(height, distance) * layer.height;
                for offsets in &mut self.offsets {
                    offsets[vector] = offsets[vector] * reach;
                }
                self.footprints.log2[vector] =
                    (distance + 1.0).rough_log2().mul_add(1.2, clouds.footprint);
            }
            if !self.footprints.measure(&self.weights) {
                return;
            }
            if is_sharp {
                let points = PlanarPoints {
                    origin: layer.origins[1],
                    offsets: self.offsets.each_ref(),
                };
                (layer.fringes).sample(
                    points,
                    &self.footprints,
                    &self.weights,
                    &mut self.wisps,
                    &mut self.places,
                );
            }
            let sunlight = air.sunlight + air.light.gain_upward / 2.0;
            let shaded = air.horizon * 0.33 + air.skylight * 0.42 + sunlight * 0.04;
            let lit = shaded + air.horizon * 0.15 + sunlight * 0.5;
            let lit = lit / lit.max_element().max(0.98) * 0.98;
            for vector in set_bits(shown.into()) {
                if !self.weights[vector].simd_gt(0.0).any_true() {
                    continue;
                }
                let (shape, direction, distance) = (
                    self.shapes[vector],
                    directions[vector],
                    self.distances[vector],
                );
                let (mut opacity, mut light) = (shape.channel(0), shape.channel(1));
                if is_sharp {
                    let wisps = self.wisps[vector].noise(3) * (7.0 / distance).min(1.0);
                    opacity = ((opacity * 3.0).min(1.0) * opacity.mul_add(-0.3, 0.36))
                        .mul_add(wisps, opacity);
                    light = (light + 0.35).mul_add(wisps * 0.08, light);
                }
                // Thin cloud near the sun shines.
                let lining = dot(direction, air.toward_sun).linear_step(0.7, 1.0)
                    * light.mul_add(0.8, 1.0 - opacity).saturate();
                let light = (lining * lining).mul_add(1.5, light.saturate());
                let opacity = opacity.saturate().smoothstep()
                    * direction[2].linear_step(0.0, 0.03)
                    * (self.weights[vector] * active[vector])
                    / (distance * distance).mul_add(1.0 / 330.0, 1.0);
                let sky = skies[vector];
                skies[vector] =
                    each!(c => sky[c].mix(light.mul_add(lit[c] - shaded[c], shaded[c]), opacity));
            }
        })
    }
}
