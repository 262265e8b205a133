//! The land and sky that calm water would mirror, at low resolution. Ripples then shift the lookup.

use glam::Vec2;
use rayon::prelude::*;

use super::Shading;
use super::clouds::CloudStage;
use super::march_buffer::{MarchBuffer, Marched};
use super::mirror_rays::MirrorRays;
use super::tile::*;
use super::water_plane::Water;
use crate::air::hazed;
use crate::scene::light;
use crate::simd::{self, *};
use crate::surface::{Located, PageTable, Pages};

/// About this many rows are traced, whatever the frame's size.
const ROWS: usize = 240;
/// Added to the logarithm of a traced point's footprint, to choose its level of pages.
const SOFTNESS: f32 = -0.3;
/// Ripples shift a lookup by at most this many traced points.
const MAX_RIPPLE_SHIFT: usize = 3;

/// The open sea's waves mirror sky that is so much higher, and blur away these shares of clouds and of land.
const ROUGH_TILT: f32 = 0.16;
const ROUGH_LOSS: [f32; 2] = [0.85, 0.55];
/// In world units: levels that differ by less are the same lake's.
const LEAST_STEP: f32 = 0.2;
/// Sprites and models show in waters of up to so many levels.
pub(super) const MOST_LEVELS: usize = 4;

#[derive(Default)]
pub(super) struct Mirror {
    /// Encoded colour. Alpha is how much of the sun would glint there.
    texels: Vec<u32>,
    /// For each texel, the inverse depth of the land that it mirrors, as if that lay under the water.
    pub inverse_depth: MarchBuffer,
    /// For each tile that was traced, its water's level above the eye.
    levels: Vec<Option<f32>>,
    /// Pixels per traced point.
    pub spacing: usize,
    pub stride: usize,
    pub rows: usize,
}

/// A row of tiles of the mirror: its number, its texels, their inverse depths, and its levels.
pub(super) type Rows<'a> = (
    usize,
    ((&'a mut [u32], &'a mut [u32]), &'a mut [Option<f32>]),
);

impl Mirror {
    pub fn set_up<'a>(
        &mut self,
        shading: &'a Shading<'a>,
        water: &'a Water,
        inverse_depth: Marched<'a>,
    ) -> Tracer<'a> {
        let projection = &shading.view.projection;
        self.spacing = ((projection.height.min(projection.width) + ROWS / 2) / ROWS).max(1);
        self.stride = (projection.width.div_ceil(self.spacing) + 1).next_multiple_of(TILE_WIDTH);
        self.rows = projection.height.div_ceil(self.spacing);
        let (spacing, stride) = (self.spacing, self.stride);
        self.texels
            .resize(stride * (self.rows + 1).next_multiple_of(BAND), 0);
        self.levels
            .resize(self.texels.len() / (TILE_WIDTH * TILE_HEIGHT), None);
        let rays = MirrorRays::new(
            shading.view,
            water.level.unwrap_or(0.0),
            spacing as f32 * 1.5 / projection.focal as f32,
        );
        Tracer {
            shading,
            water,
            inverse_depth,
            rays,
            spacing,
            stride,
        }
    }

    pub fn rows(&mut self) -> impl IndexedParallelIterator<Item = Rows<'_>> {
        let (length, depths) = (
            self.stride * TILE_HEIGHT,
            self.inverse_depth.of_length(self.texels.len()),
        );
        let levels = self.levels.par_chunks_mut(self.stride / TILE_WIDTH);
        self.texels
            .par_chunks_mut(length)
            .zip(depths.par_chunks_mut(length))
            .zip(levels)
            .enumerate()
    }

    /// Its bands of texels, and their inverse depths.
    pub fn bands(&mut self) -> (impl IndexedParallelIterator<Item = &mut [u32]>, Marched<'_>) {
        (
            self.texels.par_chunks_mut(self.stride * BAND),
            self.inverse_depth.of_size(self.stride, self.rows),
        )
    }

    /// The different levels that were traced, as far as there is room for them.
    pub fn levels(&self) -> [Option<f32>; MOST_LEVELS] {
        let mut found = [None; MOST_LEVELS];
        for &level in self.levels.iter().rev().filter(|level| level.is_some()) {
            if let Some(room) = found
                .iter_mut()
                .find(|room| room.is_none() || **room == level)
            {
                *room = level;
            }
        }
        found
    }

    /// Whether water of this level was traced anywhere between two of its points.
    #[inline]
    pub fn has_level(&self, level: f32, [from, to]: [Vec2; 2]) -> bool {
        let (tile, last) = (
            Vec2::new(TILE_WIDTH as f32, TILE_HEIGHT as f32),
            Vec2::new(self.stride as f32, self.rows as f32) - 1.0,
        );
        let [from, to] = [from, to].map(|point| (point.min(last) / tile).as_usizevec2());
        (from.y..=to.y).any(|row| {
            self.levels[row * self.stride / TILE_WIDTH..][from.x..=to.x].contains(&Some(level))
        })
    }

    #[inline(always)]
    pub fn lookups<'a, S: Simd>(
        &'a self,
        places: &'a mut Places<S, TILE_HEIGHT>,
    ) -> Lookups<'a, S, TILE_HEIGHT> {
        Lookups::new(&self.texels, self.stride, places)
    }

    #[inline(always)]
    pub fn finder<S: Simd>(&self, shading: &Shading, tile: &Tile<S>) -> Finder {
        let (projection, steps) = (&shading.view.projection, (1 << FRACTION_BITS) as f32);
        let per_pixel = steps / self.spacing as f32;
        Finder {
            first: (Vec2::new(tile.left as i32 as f32, tile.top as i32 as f32) + 0.5) * per_pixel
                - steps / 2.0,
            last: Vec2::new(self.stride as f32 - 1.0, self.rows as f32 - 1.0) * steps,
            per_pixel,
            per_lane: per_pixel * tile.column_step as i32 as f32,
            per_slope: projection.focal as f32 * per_pixel,
            up: glam::dvec2(projection.right.z, projection.down.z)
                .as_vec2()
                .normalize_or_zero(),
            stride: self.stride,
        }
    }
}

/// Finds a tile's pixels in the mirror, in 64ths of a texel.
pub(super) struct Finder {
    first: Vec2,
    last: Vec2,
    per_pixel: f32,
    per_lane: f32,
    per_slope: f32,
    /// The world's up, in the picture.
    up: Vec2,
    stride: usize,
}

impl Finder {
    /// Under ripples with these slopes along the view and across it.
    #[inline(always)]
    pub fn set<S: Simd>(
        &self,
        lookups: &mut Lookups<S, TILE_HEIGHT>,
        number: usize,
        [along, across]: [Floats<S>; 2],
    ) {
        let (limit, up) = ((MAX_RIPPLE_SHIFT << FRACTION_BITS) as f32, self.up);
        let rise = (along * self.per_slope).max(-limit).min(limit);
        let aside = (across * (self.per_slope * 0.6)).max(-limit).min(limit);
        let calm = self.first + Vec2::Y * (row_number(number) * self.per_pixel);
        let column = lane_numbers(along.simd).mul_add(
            self.per_lane,
            rise.mul_add(-up.x, aside.mul_add(up.y, calm.x)),
        );
        let row = rise.mul_add(-up.y, aside.mul_add(-up.x, calm.y));
        lookups.set_place(
            number,
            [
                column.max(0.0).min(self.last.x),
                row.max(0.0).min(self.last.y),
            ],
            self.stride,
        );
    }
}

pub(super) struct Tracer<'a> {
    shading: &'a Shading<'a>,
    water: &'a Water,
    inverse_depth: Marched<'a>,
    rays: MirrorRays<'a>,
    spacing: usize,
    stride: usize,
}

struct Job<'a> {
    tracer: &'a Tracer<'a>,
    pages: &'a Pages<'a>,
    table: &'a mut PageTable,
    first_row: usize,
    texels: &'a mut [u32],
    depths: &'a mut [u32],
    levels: &'a mut [Option<f32>],
}

impl Tracer<'_> {
    pub fn trace(
        &self,
        (number, ((texels, depths), levels)): Rows,
        pages: &Pages,
        table: &mut PageTable,
    ) {
        // It stands in where a pool is too small to be found.
        let [red, green, blue] = self
            .shading
            .air
            .horizon
            .to_array()
            .map(|light| (light.sqrt() * 255.0) as u8);
        texels.fill(u32::from_le_bytes([red, green, blue, 0]));
        simd::run(
            self.shading.view.simd,
            Job {
                tracer: self,
                pages,
                table,
                first_row: number * TILE_HEIGHT,
                texels,
                depths,
                levels,
            },
        );
    }

    /// A bit for each row that shows water, in a tile and as far around it as ripples shift a lookup.
    #[inline(always)]
    fn wet_rows<S: Simd>(&self, rays: &Rays<S>, level: f32, left: usize, top: usize) -> u32 {
        let (projection, spacing) = (&self.shading.view.projection, self.spacing);
        let (margin, curvature) = (MAX_RIPPLE_SHIFT + 1, self.shading.view.curvature);
        let columns = left.saturating_sub(margin) * spacing
            ..((left + TILE_WIDTH + margin) * spacing).min(projection.width);
        let mut wet = 0;
        for bit in 0..TILE_HEIGHT + 2 * margin {
            let Some(row) = (top + bit).checked_sub(margin) else {
                continue;
            };
            let row = (row * spacing + spacing / 2).min(projection.height - 1);
            let (mut up, last) = (rays.at(columns.start, row)[2], rays.at(columns.end, row)[2]);
            if !up.min(last).simd_lt(0.0).any_true() {
                continue;
            }
            let step = (projection.right.z / projection.focal) as f32 * LANES as f32;
            let mut lowest = splat(up.simd, f32::MAX);
            let values = self.inverse_depth.row(row)[columns.start..]
                .as_chunks::<LANES>()
                .0;
            for &values in &values[..columns.len().div_ceil(LANES)] {
                let inverse_depth = Floats::load_array(up.simd, values);
                let mut rise = inverse_depth.mul_add(-level, up);
                if curvature > 0.0 {
                    // A point is at least this far off over the ground.
                    rise = rise + (1.0 - up * up).max(0.0) * curvature / inverse_depth;
                }
                (lowest, up) = (
                    inverse_depth.simd_gt(0.0).select(rise, lowest).min(lowest),
                    up + step,
                );
            }
            // Within a few pixels of the water's plane, so that a lake thinner than a traced row is found.
            wet |= u32::from(
                lowest
                    .simd_lt(spacing as f32 / projection.focal as f32)
                    .any_true(),
            ) << bit;
        }
        wet
    }

    /// The fraction of the sun that the water sees, so far east and south of the eye.
    #[inline(always)]
    fn sunlit<S: Simd>(&self, east: Floats<S>, south: Floats<S>) -> Floats<S> {
        let Some(light) = self.shading.light else {
            return splat(east.simd, 1.0);
        };
        light::sunlight_at(
            light,
            [self.rays.in_map(0, east), self.rays.in_map(1, south)],
        )
    }
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            tracer,
            pages,
            table,
            first_row,
            texels,
            depths,
            levels,
        } = self;
        let (shading, water) = (tracer.shading, tracer.water);
        let (projection, air) = (&shading.centred, &shading.air);
        let (pixel_rays, simd) = (Rays::new(simd, projection, 1.0), simd.wide());
        let (rays, locator) = (
            Rays::new(simd, projection, tracer.spacing as f64),
            table.locator(pages),
        );
        let (mut clouds, mut located) = (CloudStage::new(simd), Located::new(simd));
        let (mut directions, mut skies, mut lands) = (triples(simd), triples(simd), triples(simd));
        let (mut open, mut coverage, mut glints, mut clearness) =
            (block(simd), block(simd), block(simd), block(simd));
        let (mut points, mut is_land) = ([block(simd); 3], [open[0].bitcast(); _]);
        let mut samples = [Texels::zero(simd); _];
        // Then a ray lies nearly over the one in the row above.
        let is_upright = projection.right.z.abs() < -projection.down.z * 0.6;
        let level_bias = (tracer.spacing as f32 / projection.focal as f32).log2()
            + SOFTNESS
            + locator.level_bias;
        // Texels are looked up one further on, so that a steep shore does not mirror the water at its foot.
        let inland = 1.0 + tracer.spacing as f32 / projection.focal as f32;
        for left in (0..tracer.stride).step_by(TILE_WIDTH) {
            let corner = Vec2::new(left as f32, first_row as f32) - MAX_RIPPLE_SHIFT as f32;
            let size =
                Vec2::new(TILE_WIDTH as f32, TILE_HEIGHT as f32) + 2.0 * MAX_RIPPLE_SHIFT as f32;
            let lakes = water
                .lakes_within([corner, corner + size].map(|corner| corner * tracer.spacing as f32));
            // Ground counts as wet for any level above it, so the lowest that finds some is the one.
            let (mut tried, mut found) = (f32::MIN, None);
            while let Some(level) = water
                .level
                .into_iter()
                .chain(lakes.clone())
                .filter(|&level| level > tried)
                .reduce(f32::min)
            {
                let wet_rows = tracer.wet_rows(&pixel_rays, level, left, first_row);
                (tried, found) = if wet_rows == 0 {
                    (level + LEAST_STEP, None)
                } else {
                    (f32::MAX, Some((level, wet_rows)))
                };
            }
            levels[left / TILE_WIDTH] = found.map(|found| found.0);
            let Some((level, wet_rows)) = found else {
                continue;
            };
            let roughness = f32::from(Some(level) == water.level && shading.view.scene.has_sea);
            let raised;
            let mirror_rays = if Some(level) == water.level {
                &tracer.rays
            } else {
                raised = tracer
                    .rays
                    .raised(level + LEAST_STEP - water.level.unwrap_or(0.0));
                &raised
            };
            let mut last_ray = None;
            for row in 0..TILE_HEIGHT {
                let ray = rays.at(left, first_row + row);
                let scale = 1.0 / length(ray);
                let mut direction = [ray[0] * scale, ray[1] * scale, (-ray[2] * scale).max(1e-4)];
                let mut to_water = -level / direction[2];
                if shading.view.curvature > 0.0 {
                    // Round water is met further off, and at a lower angle.
                    let bend = (1.0 - direction[2] * direction[2])
                        * (4.0 * level * shading.view.curvature);
                    let angle = direction[2].mul_add(direction[2], bend).max(1e-8).sqrt();
                    (to_water, direction[2]) = (-2.0 * level / (direction[2] + angle), angle);
                }
                let (mut beyond, mut covered) = (splat(simd, 0.0), splat(simd, 0.0));
                if (wet_rows >> row) & ((1 << (2 * MAX_RIPPLE_SHIFT + 3)) - 1) != 0 {
                    let trace =
                        mirror_rays.trace(direction, to_water, last_ray.filter(|_| is_upright));
                    (beyond, covered, last_ray) =
                        (trace.beyond_water, trace.covered, Some(trace.clear));
                }
                let distance = (to_water + beyond) * inland;
                let hiding = covered.simd_gt(0.5).keep(1.0 / (distance * scale));
                hiding
                    .bitcast::<u32>()
                    .store_slice(&mut depths[row * tracer.stride + left..]);
                let [east, south] = [direction[0] * distance, direction[1] * distance];
                (points[0][row], points[1][row], points[2][row]) =
                    (east, south, distance.rough_log2() + level_bias);
                // The haze up to the water is added with the water's own.
                clearness[row] = air
                    .along(beyond, direction[2].mul_add(beyond, level))
                    .clearness(1.0);
                coverage[row] = covered * air.far_fade_at(east, south);
                is_land[row] = coverage[row].simd_gt(0.0);
                let tilted = direction[2].mix(1.0, splat(simd, ROUGH_TILT * roughness));
                (directions[row], skies[row]) =
                    (direction, air.sky([direction[0], direction[1], tilted]));
                glints[row] = 1.0 - coverage[row];
                open[row] = glints[row] * (1.0 - ROUGH_LOSS[0] * roughness);
                coverage[row] = coverage[row] * (1.0 - ROUGH_LOSS[1] * roughness);
                if dot(direction, air.toward_sun).simd_gt(0.85).any_true() {
                    glints[row] = glints[row]
                        * tracer.sunlit(direction[0] * to_water, direction[1] * to_water);
                }
            }
            table.locate(pages, &points, &is_land, &mut located);
            located.filter(pages, &mut samples);
            for (row, color) in lands.iter_mut().enumerate() {
                let land = samples[row];
                *color = each!(c => hazed(c, land.channel(c) * land.channel(c), skies[row][c], clearness[row]));
            }
            if let Some(layer) = &shading.clouds {
                clouds.composite(layer, air, &directions, &open, false, &mut skies);
            }
            for (row, land) in lands.iter().enumerate() {
                let color =
                    encode(each!(c => skies[row][c].mix(land[c], coverage[row]))).to_pixels(32);
                (color | ((glints[row] * 255.0).to_int() << 24))
                    .store_slice(&mut texels[row * tracer.stride + left..]);
            }
        }
    }
}
