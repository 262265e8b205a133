//! The land that calm water would mirror, traced at low resolution. Ripples then shift the lookup.
//!
//! The rays are traced through the world, so they also find land that is outside the picture.

use rayon::prelude::*;

use super::ground::GroundStage;
use super::sampler::{TexelPosition, Texels};
use super::tile::*;
use super::water_plane::Water;
use super::{DepthBuffer, Shading};
use crate::simd::{self, *};
use crate::view::View;
use crate::workers::in_parallel;

/// About this many rows are traced, whatever the frame's size.
const ROWS: usize = 270;
/// Each sample of a ray is this many times as far from the water as the last, and one cell more.
const GROWTH: f32 = 1.16;
/// Ripples shift a lookup by at most this many traced points.
const MAX_RIPPLE_SHIFT: usize = 2;

#[derive(Default)]
pub(crate) struct Reflections {
    /// Encoded colour, multiplied by the alpha that says how much of the ray meets land.
    texels: Vec<u32>,
    /// Pixels per traced point.
    spacing: usize,
    stride: usize,
    rows: usize,
}

impl Reflections {
    pub fn trace(&mut self, shading: &Shading, inverse_depth: &DepthBuffer) {
        let Some(water) = &shading.water else { return };
        let projection = &shading.view.projection;
        self.spacing = projection.height.min(projection.width).div_ceil(ROWS);
        self.stride = (projection.width.div_ceil(self.spacing) + 1).next_multiple_of(TILE_WIDTH);
        self.rows = projection.height.div_ceil(self.spacing);
        self.texels.resize(
            self.stride * (self.rows.next_multiple_of(TILE_HEIGHT) + 2),
            0,
        );
        let (spacing, stride) = (self.spacing, self.stride);
        let bands = self.texels.par_chunks_mut(stride * TILE_HEIGHT).enumerate();
        in_parallel(bands, |(index, texels)| {
            texels.fill(0);
            if texels.len() == stride * TILE_HEIGHT {
                simd::run(
                    shading.view.simd,
                    Job {
                        shading,
                        water,
                        inverse_depth,
                        spacing,
                        stride,
                        first_row: index * TILE_HEIGHT,
                        texels,
                    },
                );
            }
        });
    }

    /// For every second pixel from a column on, as the checkerboard shades them, under ripples with these slopes along the view and across it.
    #[inline(always)]
    pub fn at<S: Simd>(
        &self,
        view: &View,
        (column, row): (usize, usize),
        [along, across]: [Floats<S>; 2],
    ) -> Texels<S> {
        let (simd, projection, scale) = (along.simd, &view.projection, 1.0 / self.spacing as f32);
        let (limit, gain) = (MAX_RIPPLE_SHIFT as f32, projection.focal as f32 * scale);
        let rise = (along * gain).max(-limit).min(limit);
        let aside = (across * gain * 0.6).max(-limit).min(limit);
        // The world's up, in the picture.
        let up = glam::dvec2(projection.right.z, projection.down.z)
            .normalize_or_zero()
            .as_vec2();
        let column = lane_numbers(simd)
            .mul_add(2.0, column as i32 as f32 + 0.5)
            .mul_add(scale, rise.mul_add(-up.x, aside.mul_add(up.y, -0.5)));
        let row = rise.mul_add(
            -up.y,
            aside.mul_add(-up.x, (row as f32 + 0.5) * scale - 0.5),
        );
        let place = TexelPosition::new(
            column.max(0.0).min(self.stride as f32 - 1.0),
            row.max(0.0).min(self.rows as f32 - 1.0),
            self.stride,
        );
        let mut land = Texels::zero(simd);
        land.add_filtered(
            &mut QuadGather::new(&self.texels, self.stride),
            place,
            Shorts::splat(simd, u16::MAX),
        );
        land
    }
}

struct Job<'a> {
    shading: &'a Shading<'a>,
    water: &'a Water,
    inverse_depth: &'a DepthBuffer,
    spacing: usize,
    stride: usize,
    first_row: usize,
    texels: &'a mut [u32],
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (view, air) = (self.shading.view, &self.shading.air);
        let rays = Rays::new(simd, &view.projection, self.spacing as f64);
        let pixel_rays = Rays::new(simd, &view.projection, 1.0);
        let (mut points, mut ground) = (Points::new(simd), GroundStage::new(simd, self.shading));
        let (mut directions, mut distances, mut coverage) =
            (triples(simd), block(simd), block(simd));
        let footprint = (self.spacing as f32 / view.projection.focal as f32).log2() + 0.5;
        for left in (0..self.stride).step_by(TILE_WIDTH) {
            let wet_rows = self.wet_rows(&pixel_rays, left);
            if wet_rows == 0 {
                continue;
            }
            for vector in 0..VECTORS {
                let (column, row) = corner_of(vector);
                (points.active[vector], coverage[vector]) = (splat(simd, 0.0), splat(simd, 0.0));
                if (wet_rows >> row) & ((1 << (2 * MAX_RIPPLE_SHIFT + 3)) - 1) == 0 {
                    continue;
                }
                let ray = rays.at(left + column, self.first_row + row);
                let scale = 1.0 / length(ray);
                let direction = [ray[0] * scale, ray[1] * scale, (-ray[2] * scale).max(1e-4)];
                let to_water = -self.water.level / direction[2];
                let (beyond, covered) = self.first_land(direction, to_water);
                let distance = to_water + beyond;
                let offset = [
                    direction[0] * distance,
                    direction[1] * distance,
                    direction[2].mul_add(beyond, self.water.level),
                ];
                for (offsets, part) in points.offsets.iter_mut().zip(offset) {
                    offsets[vector] = part;
                }
                coverage[vector] = covered * air.far_fade_at(offset[0], offset[1]);
                points.active[vector] = coverage[vector]
                    .simd_gt(0.0)
                    .select(splat(simd, 1.0), splat(simd, 0.0));
                points.footprints.log2[vector] = distance.rough_log2() + footprint;
                (directions[vector], distances[vector]) = (direction, beyond);
            }
            if !points.footprints.measure(&points.active) {
                continue;
            }
            ground.sample_light_map(&points);
            ground.shade(&points);
            for vector in 0..VECTORS {
                // The haze up to the water is added with the water's own.
                let sky = air.sky(directions[vector]);
                let haze = air.haze(distances[vector], points.offsets[2][vector]);
                let covered = coverage[vector];
                // Squared, since encoding takes the root.
                let color =
                    each!(c => ground.colors[vector][c].mix(sky[c], haze[c]) * covered * covered);
                let alpha: Words<S> = covered.mul_add(255.0, 0.5).to_int() << 24;
                let texels = covered.simd_gt(0.0).select(
                    encode(color, splat(simd, 0.5)) | alpha,
                    Words::splat(simd, 0),
                );
                let (column, row) = corner_of(vector);
                texels.store_slice(&mut self.texels[row * self.stride + left + column..][..LANES]);
            }
        }
    }
}

impl Job<'_> {
    /// A bit for each row that shows water, in a tile and as far around it as ripples shift a lookup.
    #[inline(always)]
    fn wet_rows<S: Simd>(&self, rays: &Rays<S>, left: usize) -> u32 {
        let projection = &self.shading.view.projection;
        let spacing = self.spacing;
        let margin = MAX_RIPPLE_SHIFT + 1;
        let columns = left.saturating_sub(margin) * spacing
            ..((left + TILE_WIDTH + margin) * spacing).min(projection.width);
        let mut wet = 0;
        for bit in 0..TILE_HEIGHT + 2 * margin {
            let Some(row) = (self.first_row + bit).checked_sub(margin) else {
                continue;
            };
            let row = (row * spacing + spacing / 2).min(projection.height - 1);
            let (first, last) = (rays.at(columns.start, row)[2], rays.at(columns.end, row)[2]);
            if first.min(last).reduce_min() >= 0.0 {
                continue;
            }
            for column in columns.clone().step_by(LANES) {
                let inverse_depth =
                    self.inverse_depth
                        .load(first.simd, column as isize, row as isize);
                // Within a few pixels of the water's plane, so that a lake thinner than a traced row is found.
                let rise = inverse_depth.mul_add(-self.water.level, rays.at(column, row)[2]);
                if (rise.simd_lt(spacing as f32 / projection.focal as f32)
                    & inverse_depth.simd_gt(0.0))
                .any_true()
                {
                    wet |= 1 << bit;
                    break;
                }
            }
        }
        wet
    }

    /// How far beyond the water mirrored rays meet land, and how much of each does: near misses count in part.
    #[inline(always)]
    fn first_land<S: Simd>(
        &self,
        direction: Triple<S>,
        to_water: Floats<S>,
    ) -> (Floats<S>, Floats<S>) {
        let (simd, view, water) = (to_water.simd, self.shading.view, self.water);
        let map = view.scene.heightmap();
        let cell = map.cell_size().min_element();
        let relief = *map.altitude_range().end() - (view.eye.z as f32 + water.level);
        let reach = (relief / direction[2]).min(view.far as f32 - to_water);
        let ray_width = self.spacing as f32 * 1.5 / view.projection.focal as f32;

        // Every lane takes the same steps, so that neighbouring rays agree on what they pass.
        let (mut last_beyond, mut beyond) = (0.0, cell * 0.5);
        let (mut last_gap, mut found, mut covered) =
            (splat(simd, 0.0), splat(simd, 0.0), splat(simd, 0.0));
        let mut searching = reach.simd_gt(0.0);
        while searching.any_true() {
            let distance = to_water + beyond;
            let (east, south) = (direction[0] * distance, direction[1] * distance);
            // A mip level whose cells are about half a step wide.
            let mip = (((beyond - last_beyond) / cell * 0.5) as u32)
                .max(1)
                .ilog2() as usize;
            let land = water.bed.height(view, mip, east, south);
            let off_centre = (water.bed.map_uv.uv(0, east) - 0.5)
                .abs()
                .max((water.bed.map_uv.uv(1, south) - 0.5).abs());
            let gap = direction[2].mul_add(beyond, water.level) - land;
            let fraction = (0.5 - gap / (distance * ray_width)).saturate();
            let better = searching
                & fraction.simd_gt(covered)
                & off_centre.simd_le(0.5)
                & land.simd_gt(water.level);
            let between = gap
                .simd_lt(0.0)
                .select((last_gap / (last_gap - gap)).saturate(), splat(simd, 1.0));
            found = better.select(between.mul_add(beyond - last_beyond, last_beyond), found);
            covered = better.select(fraction, covered);
            searching = searching & covered.simd_lt(1.0) & reach.simd_gt(beyond);
            (last_gap, last_beyond, beyond) = (gap.max(0.0), beyond, beyond * GROWTH + cell);
        }
        (found, covered)
    }
}
