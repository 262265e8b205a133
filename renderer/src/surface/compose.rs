//! Composes a page: colours or materials, then light, then water. A texel's colour is encoded by a square root.

use glam::DVec2;
use skyridge_terrain::Edges;

use super::draped::{Channel, resample};
use super::grid::*;
use super::lighting::{self, OPAQUE_DEPTH};
use super::materials::{Ground, MaterialSet, MaterialStage};
use crate::air::Air;
use crate::scene::colors::BACKDROP;
use crate::scene::heights::Plane;
use crate::scene::region::Grid;
use crate::scene::texels::{TexelLevel, TexelMap};
use crate::simd::{self, *};
use crate::view::View;

/// The finest texels are this many times as fine as a colour map's, which hides the steps of filtering;
/// and as the cells, where there is light or a shore.
const PER_COLOR_TEXEL: f64 = 4.0;
const PER_CELL: f64 = 16.0;
/// A change of height reaches this many texels of a coarser level, and a little less.
const CHANGE_REACH: f64 = 6.0;

/// What pages are made from.
pub(crate) struct Composer<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) grid: SurfaceGrid,
    finest_footprint: f32,
    air: Air,
    /// The colours under any materials.
    colors: Option<&'a TexelMap>,
    /// The light map, if light or materials need it.
    light: Option<&'a TexelMap>,
    lit: bool,
    materials: Option<MaterialSet<'a>>,
    /// The colour map's alpha, where there are materials to show through it.
    alpha: Option<&'a TexelMap>,
}

/// A thread's memory for one page.
pub(super) struct Workspace {
    /// As in the light map.
    light: [Channel; 4],
    colors: [Channel; 3],
    heights: [Channel; 1],
    alpha: [Channel; 1],
}

impl Default for Workspace {
    fn default() -> Self {
        let channel = Channel([0.0; _]);
        Self {
            light: [channel; _],
            colors: [channel; _],
            heights: [channel],
            alpha: [channel],
        }
    }
}

impl<'a> Composer<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        let (scene, extent) = (view.scene, view.scene.ground.extent());
        let materials = scene.materials().filter(|_| !view.plain);
        let materials = materials.map(|materials| MaterialSet::new(&scene.ground, materials));
        let colors = (scene.has_color_map() || materials.is_none()).then(|| scene.colors());
        let lit = !view.plain && scene.is_lit();

        let cells = scene.ground.light_grid();
        let aligned = colors.map_or(cells, TexelMap::grid);
        let width_of = |grid: Grid| (extent / grid.size.as_dvec2()).min_element();
        let finest = [
            Some(width_of(aligned) / PER_COLOR_TEXEL),
            (lit || view.water.is_some()).then(|| width_of(cells) / PER_CELL),
            materials.as_ref().map(MaterialSet::finest_texel),
        ];
        let grid = SurfaceGrid::new(
            aligned,
            extent,
            finest.into_iter().flatten().fold(f64::MAX, f64::min),
        );
        Self {
            view,
            grid,
            finest_footprint: grid.finest_footprint(),
            air: Air::new(view),
            colors,
            light: (lit || materials.is_some()).then(|| scene.light()),
            lit,
            alpha: scene
                .color_map_alpha
                .as_ref()
                .filter(|_| materials.is_some()),
            materials,
        }
    }

    /// The level of a map whose texels are nearest in size to those of a level of pages.
    fn mip(&self, map: Grid, level: u32) -> usize {
        let cells = self.grid.texel_size(level) / self.grid.extent * map.size.as_dvec2();
        ((cells.element_product() * 2.0) as u64).max(1).ilog2() as usize / 2
    }

    fn texels_for<'m>(&self, map: &'m TexelMap, level: u32) -> &'m TexelLevel {
        &map.levels[self.mip(map.grid(), level).min(map.levels.len() - 1)]
    }

    fn heights_for(&self, level: u32) -> &Plane {
        let heights = &self.view.scene.ground.heights;
        // A coarser level lifts the peaks, and would move the shore.
        heights.rows(self.mip(heights.rows(0).grid, level).saturating_sub(1))
    }

    /// Tells whether a page may depend on any of these rectangles, which are in fractions of the map.
    pub(super) fn touched_by(&self, changes: &[[DVec2; 2]]) -> impl Fn(PageKey) -> bool {
        let reaches: [DVec2; LEVELS as usize] = std::array::from_fn(|level| {
            let maps = [self.colors, self.light].into_iter().flatten();
            let sizes = maps.map(|map| self.texels_for(map, level as u32).grid.size);
            let coarsest = sizes.fold(self.heights_for(level as u32).grid.size, glam::UVec2::min);
            CHANGE_REACH / coarsest.as_dvec2()
        });
        move |page| {
            let (grid, reach) = (&self.grid, reaches[page.level as usize]);
            let start = grid.origin(page) / grid.extent;
            let end = start + grid.texel_size(page.level) / grid.extent * PAGE_SIDE as f64;
            changes.iter().any(|&[from, to]| match grid.edges {
                Edges::Wrap => {
                    let length = end - start + to - from + 2.0 * reach;
                    let past = end + reach - from;
                    (past - past.floor()).cmple(length).all()
                }
                Edges::Clip => {
                    let reaches_to = (start.min(DVec2::ONE) - reach).cmple(to);
                    (reaches_to & (end.max(DVec2::ZERO) + reach).cmpge(from)).all()
                }
            })
        }
    }

    pub(super) fn compose(&self, page: PageKey, workspace: &mut Workspace, texels: &mut [u32]) {
        let draw = |layer: Layer, workspace: &mut Workspace, texels: &mut [u32]| {
            simd::run(
                self.view.simd,
                Job {
                    composer: self,
                    page,
                    layer,
                    workspace,
                    texels,
                },
            );
        };
        draw(Layer::Top, workspace, texels);
        if self.alpha.is_some() && workspace.alpha[0].0.iter().any(|&alpha| alpha < 254.5) {
            let mut beneath = [0; PAGE_TEXELS];
            draw(Layer::Materials, workspace, &mut beneath);
            for ((texel, beneath), alpha) in
                texels.iter_mut().zip(beneath).zip(workspace.alpha[0].0)
            {
                let (top, beneath) = (texel.to_le_bytes(), beneath.to_le_bytes().map(f32::from));
                let mix =
                    |c: usize| beneath[c] + (f32::from(top[c]) - beneath[c]) * (alpha / 255.0);
                *texel = u32::from_le_bytes(std::array::from_fn(|c| (mix(c) + 0.5) as u8));
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Top,
    /// What shows through a colour map.
    Materials,
}

/// Gives a transparent colour map its own colours back.
fn remove_backdrop(colors: &mut [Channel; 3], alpha: &Channel) {
    for channel in colors {
        for (color, alpha) in channel.0.iter_mut().zip(alpha.0) {
            let backdrop = f32::from(BACKDROP);
            *color = (backdrop + (*color - backdrop) * 255.0 / alpha.max(1.0)).clamp(0.0, 255.0);
        }
    }
}

/// The column and the row of each texel of a page.
static PLACES: [Channel; 2] = {
    let (mut places, mut texel) = ([Channel([0.0; _]); 2], 0);
    while texel < PAGE_TEXELS {
        (places[0].0[texel], places[1].0[texel]) =
            ((texel % PAGE_STRIDE) as f32, (texel / PAGE_STRIDE) as f32);
        texel += 1;
    }
    places
};

struct Job<'a> {
    composer: &'a Composer<'a>,
    page: PageKey,
    layer: Layer,
    workspace: &'a mut Workspace,
    texels: &'a mut [u32],
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            composer,
            page,
            layer,
            workspace,
            texels,
        } = self;
        let Composer {
            view, grid, air, ..
        } = *composer;
        let color_map = composer.colors.filter(|_| layer == Layer::Top);
        let lit = composer.lit || layer == Layer::Materials;
        let (origin, texel_size) = (grid.origin(page), grid.texel_size(page.level));
        let footprint = composer.finest_footprint + page.level as f32;
        // Over a colour map, materials add only close detail.
        let materials = (composer.materials.as_ref())
            .map(|set| {
                (
                    set,
                    if color_map.is_some() {
                        set.detail(footprint)
                    } else {
                        1.0
                    },
                )
            })
            .filter(|&(_, detail)| detail > 0.0);

        prefetch_pixels(texels.as_ptr().cast(), 0, PAGE_TEXELS - 1);
        let place = [origin / grid.extent, texel_size / grid.extent];
        if let Some(colors) = color_map {
            resample(
                simd,
                composer.texels_for(colors, page.level),
                place,
                &mut workspace.colors,
            );
            if let Some(alpha) = composer.alpha {
                resample(
                    simd,
                    composer.texels_for(alpha, page.level),
                    place,
                    &mut workspace.alpha,
                );
                remove_backdrop(&mut workspace.colors, &workspace.alpha[0]);
            }
        }
        let light = composer.light.filter(|_| lit || materials.is_some());
        if let Some(light) = light {
            resample(
                simd,
                composer.texels_for(light, page.level),
                place,
                &mut workspace.light,
            );
        } else if view.water.is_none() {
            for first in (0..PAGE_TEXELS).step_by(LANES) {
                let color =
                    each!(c => Floats::load_slice(simd, &workspace.colors[c].0[first..]) + 0.5);
                pack_rgb(color).store_slice(&mut texels[first..]);
            }
            return;
        }
        resample(
            simd,
            composer.heights_for(page.level),
            place,
            &mut workspace.heights,
        );

        let (simd, map) = (Twice(simd), view.scene.heightmap());
        let altitude = workspace.heights[0].0[0] * map.scale() + map.offset();
        let mut ground = Ground::new(simd);
        let mut stage = None;
        if let Some((set, detail)) = materials {
            stage = Some((
                MaterialStage::new(simd, set, origin.extend(altitude.into()), footprint),
                detail,
            ));
        }
        let (mut sunlit, mut depths) = ([splat(simd, 1.0); BATCH], [splat(simd, f32::MIN); BATCH]);
        let mut colors = [[splat(simd, 0.0); 3]; BATCH];
        // A bed has the materials of its shore.
        let surface = view.water.map_or(f32::MIN, |level| level - altitude);
        let shore_gain = view.half_opaque_depth / (0.15 * texel_size.min_element() as f32);
        for (batch, texels) in texels
            .as_chunks_mut::<{ BATCH * WIDE }>()
            .0
            .iter_mut()
            .enumerate()
        {
            let range = batch * BATCH * WIDE..(batch + 1) * BATCH * WIDE;
            let part = |channel| in_batch(channel, range.clone());
            let (heights, light_map) = (
                part(&workspace.heights[0]),
                workspace.light.each_ref().map(part),
            );
            let mut shallowest = splat(simd, if view.water.is_some() { f32::MAX } else { 0.0 });
            let places = PLACES.each_ref().map(part);
            for vector in 0..BATCH {
                let rows = Floats::load_array(simd, places[1][vector]);
                let up = Floats::load_array(simd, heights[vector])
                    .mul_add(map.scale(), map.offset() - altitude);
                ground.offsets[0][vector] =
                    Floats::load_array(simd, places[0][vector]) * texel_size.x as f32;
                ground.offsets[1][vector] = rows * texel_size.y as f32;
                ground.offsets[2][vector] = up.max(surface);

                if view.water.is_some() {
                    depths[vector] = (surface - up) * (1.0 / view.half_opaque_depth);
                    shallowest = shallowest.min(depths[vector]);
                }

                let east =
                    Floats::load_array(simd, light_map[0][vector]).mul_add(2.0 / 255.0, -1.0);
                let south =
                    Floats::load_array(simd, light_map[1][vector]).mul_add(2.0 / 255.0, -1.0);
                ground.normals[vector] = [
                    east,
                    south,
                    (1.0 - east.mul_add(east, south * south)).max(0.001).sqrt(),
                ];
                ground.exposure[vector] =
                    Floats::load_array(simd, light_map[3][vector]) * (1.0 / 255.0);
                if lit {
                    sunlit[vector] = (Floats::load_array(simd, light_map[2][vector])
                        * (1.0 / 255.0))
                        .smoothstep();
                }
            }

            if color_map.is_some() {
                let stored = workspace.colors.each_ref().map(part);
                for (vector, color) in colors.iter_mut().enumerate() {
                    *color =
                        each!(c => Floats::load_array(simd, stored[c][vector]) * (1.0 / 255.0));
                }
            }
            let shows = shallowest
                .simd_lt(OPAQUE_DEPTH.max(1.0 / shore_gain))
                .any_true();
            match (stage.as_mut().filter(|_| shows), color_map) {
                (Some((stage, _)), None) => stage.shade(&mut ground, &mut colors),
                (Some((stage, detail)), Some(_)) => stage.add_detail(
                    *detail,
                    (!lit).then_some(air.toward_sun),
                    &mut ground,
                    &mut colors,
                ),
                (None, _) => {}
            }

            for (vector, color) in colors.iter_mut().enumerate() {
                *color = if lit {
                    lighting::lit(
                        &air,
                        *color,
                        ground.normals[vector],
                        sunlit[vector],
                        ground.exposure[vector],
                    )
                } else {
                    each!(c => color[c] * color[c])
                };
            }
            for (vector, texels) in texels.as_chunks_mut::<WIDE>().0.iter_mut().enumerate() {
                let (mut color, depth) = (colors[vector], depths[vector]);
                if depth.simd_gt(0.0).any_true() {
                    let below =
                        lighting::through_water(&air, color, depth.max(0.0), sunlit[vector]);
                    let wet = (depth * shore_gain).saturate();
                    color = each!(c => below[c].mul_add(wet, wet.simd_lt(1.0).keep(color[c] * (1.0 - wet))));
                }
                let color = pack_rgb(each!(c => color[c].saturate().sqrt().mul_add(255.0, 0.5)));
                (color | lighting::depth_alpha(depth)).store_slice(texels);
            }
        }
    }
}

#[inline(always)]
fn in_batch(channel: &Channel, texels: std::ops::Range<usize>) -> &[[f32; WIDE]; BATCH] {
    (channel.0[texels].as_chunks().0.first_chunk()).expect("a page is whole batches")
}
