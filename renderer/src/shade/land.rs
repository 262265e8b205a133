//! The smooth style's stages, in order, for each tile of one colour of the [checkerboard](super::checkerboard).

use glam::DVec2;
use skyridge_terrain::Edges;

use super::checkerboard::MARGIN;
use super::clouds::CloudStage;
use super::depth_buffer::unzipped;
use super::ground::GroundStage;
use super::sampler::MapUv;
use super::tile::*;
use super::water::WaterStage;
use super::{DepthBuffer, Reflections, Shading};
use crate::simd::*;

/// Shades some rows of squares.
pub(super) struct Job<'a> {
    pub shading: &'a Shading<'a>,
    pub inverse_depth: &'a DepthBuffer,
    pub reflections: &'a Reflections,
    /// 0 for the black squares, 1 for the white.
    pub color: usize,
    pub first_row: usize,
    pub stride: usize,
    pub squares: &'a mut [u32],
}

struct Stages<'a, S: Simd> {
    simd: S,
    shading: &'a Shading<'a>,
    inverse_depth: &'a DepthBuffer,
    /// For even and for odd columns.
    rays: [Rays<S>; 2],
    /// The logarithm of a pixel's footprint one unit ahead.
    footprint: f32,
    position: TilePosition,
    /// Unit directions, and the straight distances to the land.
    directions: [Triple<S>; VECTORS],
    distances: Block<S>,
    points: Points<S>,
    /// How much of each pixel is land rather than sky.
    coverage: Block<S>,
    /// The colour of the haze.
    skies: [Triple<S>; VECTORS],
    ground: GroundStage<'a, S>,
    clouds: CloudStage<S>,
    water: WaterStage<S>,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (shading, projection) = (self.shading, &self.shading.view.projection);
        let spacing = DVec2::new(2.0, 1.0);
        let mut stages = Stages {
            simd,
            shading,
            inverse_depth: self.inverse_depth,
            rays: [
                Rays::with_spacing(simd, projection, DVec2::splat(0.5), spacing),
                Rays::with_spacing(simd, projection, DVec2::new(1.5, 0.5), spacing),
            ],
            footprint: shading.view.detail_bias - projection.focal.log2() as f32,
            position: TilePosition {
                left: 0,
                top: 0,
                color: self.color,
            },
            directions: triples(simd),
            distances: block(simd),
            points: Points::new(simd),
            coverage: block(simd),
            skies: triples(simd),
            ground: GroundStage::new(simd, shading),
            clouds: CloudStage::new(simd),
            water: WaterStage::new(simd),
        };
        for left in (0..projection.width).step_by(2 * TILE_WIDTH) {
            for (top, squares) in (self.first_row..)
                .step_by(TILE_HEIGHT)
                .zip(self.squares.chunks_mut(self.stride * TILE_HEIGHT))
            {
                (stages.position.left, stages.position.top) = (left, top);
                let has_land = stages.locate();
                if has_land {
                    stages.shade(self.reflections);
                }
                for vector in 0..VECTORS {
                    let (column, row) = corner_of(vector);
                    let start = row * self.stride + MARGIN + left / 2 + column;
                    prefetch(squares.as_ptr(), start + 3 * TILE_WIDTH);
                    if has_land {
                        stages.encoded(vector)
                    } else {
                        Words::splat(simd, 0)
                    }
                    .store_slice(&mut squares[start..]);
                }
            }
        }
        // Beyond the picture, the square on the other side stands in.
        for (row, squares) in
            (self.first_row + self.color..).zip(self.squares.chunks_mut(self.stride))
        {
            let end = MARGIN + (projection.width + 1 - row % 2) / 2;
            (squares[MARGIN - 1], squares[end]) = (squares[MARGIN], squares[end - 1]);
        }
    }
}

impl<S: Simd> Stages<'_, S> {
    #[inline(always)]
    fn shade(&mut self, reflections: &Reflections) {
        self.coverage = self.points.active;
        if self.shading.view.plain {
            self.ground.shade(&self.points);
        } else {
            self.find_view_rays();
            self.light_land(reflections);
            self.add_haze();
        }
    }

    #[inline(always)]
    fn encoded(&self, vector: usize) -> Words<S> {
        let rounding = if self.shading.view.plain {
            splat(self.simd, 0.5)
        } else {
            dither(self.simd, corner_of(vector).1)
        };
        let coverage = self.coverage[vector];
        let square = encode(self.ground.colors[vector], rounding)
            | (coverage.mul_add(255.0, 0.5).to_int() << 24);
        coverage
            .simd_gt(0.0)
            .select(square, Words::splat(self.simd, 0))
    }

    /// Finds each pixel's direction, distance and colour of haze.
    ///
    /// They change so slowly with the ray that only the tile's first and last row are worked out.
    #[inline(always)]
    fn find_view_rays(&mut self) {
        let air = self.shading.air;
        for half in 0..TILE_WIDTH / LANES {
            let mut ends = [(self.skies[0], self.skies[0], self.distances[0]); 2];
            for (end, row) in ends.iter_mut().zip([0, TILE_HEIGHT - 1]) {
                let ray = self.rays[0].at(
                    self.position.left / 2 + half * LANES,
                    self.position.top + row,
                );
                let length = length(ray);
                let direction = each!(c => ray[c] * (1.0 / length));
                *end = (direction, air.sky(direction), length);
            }
            let [(mut direction, mut sky, mut length), last] = ends;
            let fraction = 1.0 / (TILE_HEIGHT - 1) as f32;
            let steps = (
                each!(c => (last.0[c] - direction[c]) * fraction),
                each!(c => (last.1[c] - sky[c]) * fraction),
                (last.2 - length) * fraction,
            );
            for vector in (half..VECTORS).step_by(TILE_WIDTH / LANES) {
                (self.directions[vector], self.skies[vector]) = (direction, sky);
                self.distances[vector] = self.distances[vector] * length;
                (direction, sky, length) = (
                    each!(c => direction[c] + steps.0[c]),
                    each!(c => sky[c] + steps.1[c]),
                    length + steps.2,
                );
            }
        }
    }

    /// Finds the points that the pixels show, and tells whether there are any. Distances are left as distances ahead.
    #[inline(always)]
    fn locate(&mut self) -> bool {
        let (simd, view) = (self.simd, self.shading.view);
        let around = self
            .inverse_depth
            .around((self.position.left, self.position.top));
        let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
        let mut nearest = zero;
        for row in &around[1..=TILE_HEIGHT] {
            for &values in row[1..].as_chunks().0 {
                nearest = nearest.max(Floats::load_array(simd, values));
            }
        }
        if !nearest.simd_gt(0.0).any_true() {
            return false;
        }

        let focal = view.projection.focal as f32;
        for vector in 0..VECTORS {
            let (column, row) = self.position.within(vector);
            let [left, here] = unzipped(simd, &around[row + 1][column..]);
            let rays = self.rays[column % 2]
                .at((self.position.left + column) / 2, self.position.top + row);
            let is_land = here.simd_gt(0.0);
            let ahead = is_land.select(1.0 / here, zero);
            self.distances[vector] = ahead;
            for (offsets, ray) in self.points.offsets.iter_mut().zip(rays) {
                offsets[vector] = ray * ahead;
            }

            self.points.active[vector] = is_land.select(one, zero);

            // Of two neighbours, the one that differs less is on the same surface.
            let [_, right] = unzipped(simd, &around[row + 1][column + 1..]);
            let ([_, above], [_, below]) = (
                unzipped(simd, &around[row][column..]),
                unzipped(simd, &around[row + 2][column..]),
            );
            let across = (left - here).abs().min((right - here).abs());
            let along = (above - here).abs().min((below - here).abs());
            // Slanting ground is foreshortened one way only; the footprint takes a middle course.
            let slant = (across.max(along) * ahead)
                .mul_add(focal * 0.8, 0.5)
                .min(24.0)
                .max(1.0);
            self.points.footprints.log2[vector] = slant
                .rough_log2()
                .mul_add(0.55, ahead.rough_log2() + self.footprint);
        }
        self.points.footprints.measure(&self.points.active)
    }

    #[inline(always)]
    fn light_land(&mut self, reflections: &Reflections) {
        self.ground.sample_light_map(&self.points);
        let water = self
            .shading
            .water
            .as_ref()
            .filter(|water| self.water.find(self.shading, water, &mut self.points));
        if water.is_none() || self.points.footprints.measure(&self.points.active) {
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
            self.water.composite(
                self.shading,
                water,
                reflections,
                self.position,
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
        let map_uv = MapUv::new(view);
        for axis in 0..2 {
            // Only a side that the eye is beyond can be seen.
            let side = match eye[axis] {
                place if place < 0.0 => 0.0,
                place if place > extent[axis] => 1.0,
                _ => continue,
            };
            let margin = (1.2 / view.projection.focal / extent[axis]) as f32;
            let brightness =
                [3.4, 2.2][axis] * (self.shading.air.horizon.y / 0.68) / (255.0 * 255.0);
            for (vector, color) in self.ground.colors.iter_mut().enumerate() {
                let on_side = (map_uv.uv(axis, self.points.offsets[axis][vector]) - side)
                    .abs()
                    .simd_lt(self.distances[vector] * margin);
                *color = each!(c => on_side.select(splat(self.simd, f32::from(EARTH[c]).powi(2) * brightness), color[c]));
            }
        }
    }

    #[inline(always)]
    fn add_haze(&mut self) {
        let (air, [east, south, up]) = (self.shading.air, &self.points.offsets);
        for (vector, color) in self.ground.colors.iter_mut().enumerate() {
            let haze = air.haze(self.distances[vector], up[vector]);
            *color = each!(c => color[c].mix(self.skies[vector][c], haze[c]));
            self.coverage[vector] =
                self.coverage[vector] * air.far_fade_at(east[vector], south[vector]);
        }
    }
}
