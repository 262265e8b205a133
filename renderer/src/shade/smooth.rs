//! The smooth style's stages, in order, for each tile of a band.

use skyridge_terrain::Edges;

use super::air::PLAIN_SKY;
use super::clouds::CloudStage;
use super::ground::GroundStage;
use super::sampler::OnMap;
use super::tile::*;
use super::water::WaterStage;
use super::{Band, EARTH, Nearness, Reflections, Shading};
use crate::simd::*;

/// Thresholds that break up the bands of a slow gradient, for even and odd rows.
const DITHER: [[f32; LANES]; 2] = [
    [
        0.0625, 0.5625, 0.1875, 0.6875, 0.0625, 0.5625, 0.1875, 0.6875,
    ],
    [
        0.8125, 0.3125, 0.9375, 0.4375, 0.8125, 0.3125, 0.9375, 0.4375,
    ],
];

struct Stages<'a, S: Simd> {
    simd: S,
    shading: &'a Shading<'a>,
    nearness: &'a Nearness,
    rays: Rays<S>,
    /// The logarithm of a pixel's footprint one unit ahead.
    footprint: f32,
    /// The tile's first column and row.
    corner: (usize, usize),
    /// Unit directions, and the straight distances to the land.
    directions: [Triple<S>; VECTORS],
    distances: Block<S>,
    points: Points<S>,
    /// How much of each pixel is land rather than sky, and the rest.
    presence: Block<S>,
    absence: Block<S>,
    skies: [Triple<S>; VECTORS],
    ground: GroundStage<'a, S>,
    clouds: CloudStage<S>,
    water: WaterStage<S>,
    pixels: [Words<S>; VECTORS],
}

#[inline(always)]
pub(super) fn band<S: Simd>(
    simd: S,
    shading: &Shading,
    nearness: &Nearness,
    reflections: &Reflections,
    band: &mut Band,
) {
    let lens = &shading.view.lens;
    let mut stages = Stages {
        simd,
        shading,
        nearness,
        rays: Rays::new(simd, lens, 1.0),
        footprint: shading.view.detail_bias - lens.focal.log2() as f32,
        corner: (0, 0),
        directions: triples(simd),
        distances: block(simd),
        points: Points::new(simd),
        presence: block(simd),
        absence: block(simd),
        skies: triples(simd),
        ground: GroundStage::new(simd, shading),
        clouds: CloudStage::new(simd),
        water: WaterStage::new(simd),
        pixels: [Words::splat(simd, 0); VECTORS],
    };
    let rows = band.pixels.len() / lens.width;
    for left in (0..lens.width).step_by(TILE_WIDTH) {
        for top in (0..rows).step_by(TILE_HEIGHT) {
            stages.corner = (left, band.first_row + top);
            stages.shade(reflections);
            let pixel_rows = band.pixels[top * lens.width..].chunks_mut(lens.width);
            for (row, vectors) in pixel_rows.zip(stages.pixels.as_chunks::<2>().0) {
                prefetch(row.as_ptr(), left + 3 * TILE_WIDTH);
                if let Some(room) = row[left..].first_chunk_mut::<TILE_WIDTH>() {
                    *room = bytemuck::must_cast([vectors[0].to_array(), vectors[1].to_array()]);
                } else {
                    for (room, &pixels) in row[left..].chunks_mut(LANES).zip(vectors) {
                        store_pixels(pixels, room);
                    }
                }
            }
        }
    }
}

impl<S: Simd> Stages<'_, S> {
    #[inline(always)]
    fn shade(&mut self, reflections: &Reflections) {
        let shading = self.shading;
        let has_sun = self.aim();
        let has_land = self.locate();
        if shading.view.plain {
            if has_land {
                self.ground.shade(&self.points);
            }
            for vector in 0..VECTORS {
                let land = encode(self.ground.colors[vector], splat(self.simd, 0.5)) | OPAQUE;
                let shows_land =
                    self.points.wanted[vector].simd_gt(if has_land { 0.0 } else { 1.0 });
                self.pixels[vector] = shows_land.select(land, Words::splat(self.simd, PLAIN_SKY));
            }
            return;
        }

        let mut has_sky = true;
        if has_land {
            self.light_land(reflections);
            has_sky = self.add_haze();
        } else {
            self.absence = [splat(self.simd, 1.0); VECTORS];
        }
        if has_sky {
            for (sky, &direction) in self
                .skies
                .iter_mut()
                .zip(&self.directions)
                .filter(|_| has_sun)
            {
                *sky = shading.air.with_sun(*sky, direction);
            }
            if let Some(clouds) = &shading.clouds {
                self.clouds.cover(
                    clouds,
                    &shading.air,
                    &self.directions,
                    &self.absence,
                    &mut self.skies,
                );
            }
        }
        if has_land && has_sky {
            for ((sky, land), &presence) in self
                .skies
                .iter_mut()
                .zip(&self.ground.colors)
                .zip(&self.presence)
            {
                *sky =
                    each!(c => presence.simd_gt(0.0).select(sky[c].mix(land[c], presence), sky[c]));
            }
        }
        let colors = if has_sky {
            &self.skies
        } else {
            &self.ground.colors
        };
        for (vector, pixels) in self.pixels.iter_mut().enumerate() {
            *pixels = encode(
                colors[vector],
                Floats::load_array(self.simd, DITHER[corner_of(vector).1 % 2]),
            ) | OPAQUE;
        }
    }

    /// Finds each pixel's direction and clear sky, and tells whether the sun is near.
    ///
    /// Both change so slowly that only the tile's first and last row are worked out.
    #[inline(always)]
    fn aim(&mut self) -> bool {
        let (air, mut has_sun) = (self.shading.air, false);
        for half in 0..TILE_WIDTH / LANES {
            let mut ends = [(self.skies[0], self.skies[0], self.distances[0]); 2];
            for (end, row) in ends.iter_mut().zip([0, TILE_HEIGHT - 1]) {
                let ray = self
                    .rays
                    .at(self.corner.0 + half * LANES, self.corner.1 + row);
                let length = length(ray);
                let direction = each!(c => ray[c] * (1.0 / length));
                has_sun |= air.sun_is_near(
                    direction,
                    TILE_HEIGHT as f32 / self.shading.view.lens.focal as f32,
                );
                *end = (direction, air.sky(direction), length);
            }
            let [(mut direction, mut sky, mut length), last] = ends;
            let share = 1.0 / (TILE_HEIGHT - 1) as f32;
            let steps = (
                each!(c => (last.0[c] - direction[c]) * share),
                each!(c => (last.1[c] - sky[c]) * share),
                (last.2 - length) * share,
            );
            for vector in (half..VECTORS).step_by(TILE_WIDTH / LANES) {
                (
                    self.directions[vector],
                    self.skies[vector],
                    self.distances[vector],
                ) = (direction, sky, length);
                (direction, sky, length) = (
                    each!(c => direction[c] + steps.0[c]),
                    each!(c => sky[c] + steps.1[c]),
                    length + steps.2,
                );
            }
        }
        has_sun
    }

    /// Finds the points that the pixels show, and tells whether there are any.
    #[inline(always)]
    fn locate(&mut self) -> bool {
        let (simd, view) = (self.simd, self.shading.view);
        let around = self.nearness.around(self.corner);
        macro_rules! nearness {
            ($column:expr, $row:expr) => {
                Floats::load_array(
                    simd,
                    *around[$row][$column..]
                        .first_chunk()
                        .expect("a vector lies within a tile"),
                )
            };
        }
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let mut nearest = zero;
        for row in 1..TILE_HEIGHT + 1 {
            nearest = nearest
                .max(nearness!(1, row))
                .max(nearness!(1 + LANES, row));
        }
        if !nearest.simd_gt(0.0).any_true() {
            return false;
        }

        let focal = view.lens.focal as f32;
        let (mut rays, steps) = self.rays.of_tile(self.corner);
        for vector in 0..VECTORS {
            let (column, row) = corner_of(vector);
            let here = nearness!(column + 1, row + 1);
            let is_land = here.simd_gt(0.0);
            let ahead = is_land.select(1.0 / here, zero);
            self.distances[vector] = self.distances[vector] * ahead;
            for axis in 0..3 {
                self.points.offsets[axis][vector] = rays[axis] * ahead;
            }
            rays = each!(c => rays[c] + steps[vector % 2][c]);
            self.points.wanted[vector] = is_land.select(one, zero);

            // Of two neighbours, the one that differs less is on the same hill.
            let across = (nearness!(column, row + 1) - here)
                .abs()
                .min((nearness!(column + 2, row + 1) - here).abs());
            let along = (nearness!(column + 1, row) - here)
                .abs()
                .min((nearness!(column + 1, row + 2) - here).abs());
            // Slanting ground is foreshortened one way only; the footprint takes a middle course.
            let slant = (across.max(along) * ahead)
                .mul_add(focal * 0.8, 0.5)
                .min(24.0)
                .max(1.0);
            self.points.footprints.log2[vector] = slant
                .rough_log2()
                .mul_add(0.55, ahead.rough_log2() + self.footprint);
        }
        self.points.footprints.measure(&self.points.wanted)
    }

    #[inline(always)]
    fn light_land(&mut self, reflections: &Reflections) {
        self.presence = self.points.wanted;
        self.ground.survey(&self.points);
        let water = self
            .shading
            .water
            .as_ref()
            .filter(|water| self.water.flood(self.shading, water, &mut self.points));
        if water.is_none() || self.points.footprints.measure(&self.points.wanted) {
            self.ground.shade(&self.points);
        }
        if let Some(water) = water {
            self.water.reflect(
                self.shading,
                water,
                &self.points,
                &self.directions,
                &mut self.clouds,
            );
            self.water.cover(
                self.shading,
                water,
                reflections,
                self.corner,
                &mut self.ground,
            );
        }
        if self.shading.view.scene.heightmap().edges() == Edges::Clip {
            self.cut_sides();
        }
    }

    /// Shows the sides of a clipped map as bare earth.
    #[inline(always)]
    fn cut_sides(&mut self) {
        let view = self.shading.view;
        let (extent, eye) = (view.scene.ground.extent(), view.eye.truncate());
        let on_map = OnMap::new(view);
        for axis in 0..2 {
            // Only a side that the eye is beyond can be seen.
            let side = match eye[axis] {
                place if place < 0.0 => 0.0,
                place if place > extent[axis] => 1.0,
                _ => continue,
            };
            let margin = (0.3 / view.lens.focal / extent[axis]) as f32;
            let brightness =
                [3.4, 2.2][axis] * (self.shading.air.horizon.y / 0.68) / (255.0 * 255.0);
            for (vector, color) in self.ground.colors.iter_mut().enumerate() {
                let on_side = (on_map.share(axis, self.points.offsets[axis][vector]) - side)
                    .abs()
                    .simd_lt(self.distances[vector] * margin);
                *color = each!(c => on_side.select(splat(self.simd, f32::from(EARTH[c]).powi(2) * brightness), color[c]));
            }
        }
    }

    /// Tells whether any sky shows, beside the land or through it near the far distance.
    #[inline(always)]
    fn add_haze(&mut self) -> bool {
        let (air, [east, south, up]) = (self.shading.air, &self.points.offsets);
        let mut most_absent = splat(self.simd, 0.0);
        for (vector, color) in self.ground.colors.iter_mut().enumerate() {
            let haze = air.haze(self.distances[vector], up[vector]);
            *color = each!(c => color[c].mix(self.skies[vector][c], haze[c]));
            self.presence[vector] =
                self.presence[vector] * air.presence(east[vector], south[vector]);
            self.absence[vector] = 1.0 - self.presence[vector];
            most_absent = most_absent.max(self.absence[vector]);
        }
        most_absent.simd_gt(0.0).any_true()
    }
}
