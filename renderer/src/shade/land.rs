//! The smooth style's land: for each pixel, one lookup in the surface cache, and the air in front of it.

use glam::DVec2;
use skyridge_terrain::Edges;

use super::Shading;
use super::canvas::Canvas;
use super::haze::Corners;
use super::locate::LocateStage;
use super::march_buffer::MarchBuffer;
use super::mirror::Mirror;
use super::sampling::{MOST_SUB_ROWS, decoded, mean};
use super::survey::Covers;
use super::tile::*;
use super::water::{WaterStage, has_water};
use crate::air::hazed;
use crate::profile::Stage;
use crate::simd::*;
use crate::surface::{PageTable, Pages};

#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub shading: &'a Shading<'a>,
    pub inverse_depth: &'a MarchBuffer,
    pub mirror: &'a Mirror,
    pub pages: &'a Pages<'a>,
    pub corners: &'a Corners,
    /// Where the band goes in the end.
    pub output: &'a [[u8; 4]],
}

/// Draws a band's land over its sky.
#[inline(never)]
pub(super) fn draw<S: Simd>(
    simd: S,
    inputs: Inputs,
    covers: &[Covers],
    table: &mut PageTable,
    canvas: &mut Canvas,
) {
    outlined!(simd, {
        let Inputs {
            shading,
            inverse_depth,
            pages,
            corners,
            ..
        } = inputs;
        let (view, projection, eye) = (
            shading.view,
            &shading.view.projection,
            shading.view.eye.truncate(),
        );
        let every_other =
            Rays::with_spacing(simd, projection, DVec2::splat(0.5), DVec2::new(2.0, 1.0));
        let mut rays = [every_other; MOST_SUB_ROWS as usize];
        for (sub_row, rays) in rays.iter_mut().enumerate().take(view.sub_rows) {
            let lower = (sub_row as f64 - view.sub_row as f64) / view.sub_rows as f64;
            *rays = Rays::with_spacing(simd, projection, DVec2::new(0.5, 0.5 + lower), DVec2::ONE);
        }
        let mut locator = LocateStage::new(simd, shading, pages, table);
        let mut stage = LandStage {
            simd,
            inputs,
            sees_sides: view.scene.heightmap().edges() == Edges::Clip
                && eye.clamp(DVec2::ZERO, view.scene.ground.extent()) != eye,
            colors: triples(simd),
            water: WaterStage::new(simd),
        };

        // A tile is shaded after the next has been located, while its texels come from memory.
        let (mut tile, mut waiting, mut is_waiting) =
            (&mut Tile::new(simd), &mut Tile::new(simd), false);
        let mut fetched = 0;
        for (left, strip, column_step, cover) in tiles(covers) {
            // Shading leaves memory idle, so the copy at the end need not wait for it.
            for line in 0..TILE_HEIGHT * column_step {
                prefetch_l2(
                    inputs.output.as_ptr(),
                    fetched + line * PIXELS_PER_CACHE_LINE,
                );
            }
            fetched += TILE_HEIGHT * column_step * PIXELS_PER_CACHE_LINE;
            (tile.left, tile.top) = (left, canvas.first_row + strip * TILE_HEIGHT);
            (tile.column_step, tile.cover) = (column_step, cover);
            if !cover.has_outline {
                let rays = if column_step == 1 {
                    &rays[view.sub_row]
                } else {
                    &every_other
                };
                locator.locate(tile, rays, corners, inverse_depth.rows(view, view.sub_row));
                if std::mem::replace(&mut is_waiting, true) {
                    stage.draw(waiting, canvas);
                }
                std::mem::swap(&mut tile, &mut waiting);
                continue;
            }
            let (mut sums, mut pixels) = (triples(simd), TilePixels::of(tile, canvas));
            for (sub_row, rays) in rays.iter().enumerate().take(view.sub_rows) {
                let mut samples = [[0; TILE_WIDTH]; TILE_HEIGHT];
                for (row, samples) in samples.iter_mut().enumerate() {
                    samples.copy_from_slice(pixels.row(row));
                }
                locator.locate(tile, rays, corners, inverse_depth.rows(view, sub_row));
                stage.shade(
                    tile,
                    TilePixels {
                        first: samples.as_flattened_mut(),
                        stride: TILE_WIDTH,
                    },
                );
                for (sum, samples) in sums.iter_mut().zip(samples) {
                    let light = decoded(Words::load_array(simd, samples));
                    *sum = each!(c => sum[c] + light[c]);
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                mean(sum, view.sub_rows).store_slice(pixels.row(row));
            }
        }
        if is_waiting {
            stage.draw(waiting, canvas);
        }
    })
}

/// The first column, the strip, the step between columns and the cover of each tile with land. They go
/// from the right, since a tile of every other column is interpolated toward the pixel after it.
#[inline(always)]
fn tiles(covers: &[Covers]) -> impl Iterator<Item = (usize, usize, usize, Cover)> {
    const STRIPS: usize = BAND / TILE_HEIGHT;
    (0..covers.len() * STRIPS).rev().filter_map(|index| {
        let (column, strip) = (index / STRIPS, index % STRIPS);
        let cover = covers[column][strip];
        match covers.get(column ^ 1).map(|partner| partner[strip]) {
            Some(partner) if cover.is_stretched & partner.is_stretched => {
                let cover = Cover {
                    is_compact: cover.is_compact & partner.is_compact,
                    ..cover
                };
                (column % 2 == 0).then_some((column * TILE_WIDTH, strip, 2, cover))
            }
            _ => cover
                .has_land
                .then_some((column * TILE_WIDTH, strip, 1, cover)),
        }
    })
}

struct TilePixels<'a> {
    /// From the first pixel on.
    first: &'a mut [u32],
    stride: usize,
}

impl<'a> TilePixels<'a> {
    #[inline(always)]
    fn of<S: Simd>(tile: &Tile<S>, canvas: &'a mut Canvas) -> Self {
        Self {
            first: &mut canvas.pixels[(tile.top - canvas.first_row) * canvas.stride + tile.left..],
            stride: canvas.stride,
        }
    }

    #[inline(always)]
    fn row(&mut self, row: usize) -> &mut [u32] {
        &mut self.first[row * self.stride..][..TILE_WIDTH]
    }
}

struct LandStage<'a, S: Simd> {
    simd: S,
    inputs: Inputs<'a>,
    /// The eye is outside a clipped map.
    sees_sides: bool,
    /// In linear light, up to [`WHITE`].
    colors: [Triple<S>; TILE_HEIGHT],
    water: WaterStage<S>,
}

impl<S: Simd> LandStage<'_, S> {
    /// Where only the even columns are shaded, each odd one is the mean of its neighbours.
    #[inline(always)]
    fn draw(&mut self, tile: &mut Tile<S>, canvas: &mut Canvas) {
        let pixels = TilePixels::of(tile, canvas);
        if tile.column_step == 1 {
            return self.shade(tile, pixels);
        }
        let mut evens = [[0; TILE_WIDTH + LANES]; TILE_HEIGHT];
        for (row, evens) in evens.iter_mut().enumerate() {
            evens[TILE_WIDTH] = pixels.first[row * pixels.stride + 2 * TILE_WIDTH];
        }
        self.shade(
            tile,
            TilePixels {
                first: evens.as_flattened_mut(),
                stride: TILE_WIDTH + LANES,
            },
        );
        for (row, evens) in evens.iter().enumerate() {
            let (even, next) = (
                Words::load_slice(self.simd, evens),
                Words::load_slice(self.simd, &evens[1..]),
            );
            let [left, right] = even.zip(even.average_bytes(next));
            let pixels = &mut pixels.first[row * pixels.stride..][..2 * TILE_WIDTH];
            left.store_slice(pixels);
            right.store_slice(&mut pixels[TILE_WIDTH..]);
        }
    }

    #[inline(never)]
    fn shade(&mut self, tile: &mut Tile<S>, mut pixels: TilePixels) {
        outlined!(self.simd, {
            let Inputs {
                shading,
                mirror,
                pages,
                ..
            } = self.inputs;
            tile.located.filter(pages, &mut tile.texels);
            if shading.view.plain {
                for row in 0..TILE_HEIGHT {
                    let pixels = pixels.row(row);
                    let sky = Words::load_slice(self.simd, pixels);
                    tile.is_land[row]
                        .select(tile.texels[row].to_pixels(32), sky)
                        .store_slice(pixels);
                }
                return;
            }

            let water = shading.water.as_ref().filter(|_| has_water(tile));
            if water.is_none()
                && shading.air.mist.is_none()
                && !self.sees_sides
                && !tile.cover.has_sky
            {
                return self.add_haze::<true>(tile, pixels);
            }
            for (color, texels) in self.colors.iter_mut().zip(&tile.texels) {
                *color = each!(c => texels.fixed(c) * texels.fixed(c));
            }
            if let Some(water) = water {
                let _timer = shading.view.time(Stage::Water);
                self.water
                    .cover(shading, water, mirror, tile, &mut self.colors);
            }
            if self.sees_sides {
                self.cut_sides(tile);
            }
            if let Some(mist) = shading.air.mist {
                super::mist::cover(shading, mist, tile, &mut self.colors);
            }
            self.add_haze::<false>(tile, pixels);
        })
    }

    /// Shows the sides of a clipped map as bare earth.
    #[inline(always)]
    fn cut_sides(&mut self, tile: &Tile<S>) {
        let view = self.inputs.shading.view;
        let (extent, eye) = (view.scene.ground.extent(), view.eye.truncate());
        for axis in 0..2 {
            // Only a side that the eye is beyond can be seen.
            let side = (eye[axis].max(0.0).min(extent[axis]) - eye[axis]) as f32;
            if side == 0.0 {
                continue;
            }
            let margin = (1.2 / view.projection.focal) as f32;
            let brightness = [3.4, 2.2][axis] * (self.inputs.shading.air.horizon.y / 0.68) * WHITE
                / (255.0 * 255.0);
            for (row, color) in self.colors.iter_mut().enumerate() {
                let on_side = (tile.offset(axis, row) - side)
                    .abs()
                    .simd_lt(tile.ahead[row] * tile.length(row) * margin);
                *color = each!(c => on_side.select(splat(self.simd, f32::from(EARTH[c]).powi(2) * brightness), color[c]));
            }
        }
    }

    /// Also encodes the colours, and lays them over the sky. If the tile is `BARE`, they are its texels'.
    #[inline(always)]
    fn add_haze<const BARE: bool>(&self, tile: &Tile<S>, mut pixels: TilePixels) {
        let (simd, has_sky) = (self.simd, !BARE && tile.cover.has_sky);
        let mut skies = each!(c => self.inputs.corners.down_tile(c, tile));
        for (row, texels) in tile.texels.iter().enumerate() {
            let mut land = Texels::from_rgb(each!(c => {
                let color = if BARE { texels.fixed(c) * texels.fixed(c) } else { self.colors[row][c] };
                hazed(c, color, skies[c][0], tile.clearness[row]).sqrt()
            }));
            skies = each!(c => [skies[c][0] + skies[c][1], skies[c][1]]);
            let pixels = pixels.row(row);
            if has_sky {
                let coverage =
                    (self.inputs.shading.air).far_fade_at(tile.offset(0, row), tile.offset(1, row));
                let sky = Texels::from_pixels(Words::load_slice(simd, pixels));
                land = sky.mix(land, weight_of(tile.is_land[row].keep(coverage)));
            }
            land.to_pixels(dither(simd, row)).store_slice(pixels);
        }
    }
}
