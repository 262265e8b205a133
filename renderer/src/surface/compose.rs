//! Composes a page: colours or materials, then light, then water. A texel's colour is encoded by a square root.

use super::cloud_shadows::CloudShadows;
use super::draped::Channel;
use super::erosion::Erosion;
use super::grid::*;
use super::lighting::{self, OPAQUE_DEPTH};
use super::maps::{Maps, Workspace};
use super::material_set::MaterialSet;
use super::materials::{Ground, MaterialStage};
use crate::scene::region::Grid;
use crate::simd::{self, *};
use crate::view::View;
use crate::{Material, air::Daylight};

/// The finest texels are this many times as fine as a colour map's, which hides the steps of filtering;
/// and as the cells, where there is light or a shore.
const PER_COLOR_TEXEL: f64 = 4.0;
const PER_CELL: f64 = 16.0;

/// What pages are made from.
pub(crate) struct Composer<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) grid: SurfaceGrid,
    finest_footprint: f32,
    air: Daylight,
    /// What unlit colours are multiplied by.
    unlit: glam::Vec3,
    pub(super) maps: Maps<'a>,
    /// Whether there are colours, under any materials; and whether the materials may show through them.
    has_colors: bool,
    has_alpha: bool,
    lit: bool,
    materials: Option<MaterialSet<'a>>,
    cloud_shadows: Option<CloudShadows>,
}

impl<'a> Composer<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        let (scene, extent) = (view.scene, view.scene.ground.extent());
        let materials = scene.materials().filter(|_| !view.plain);
        let materials =
            materials.map(|materials| MaterialSet::new(&scene.ground, materials, scene.detail()));
        let has_colors = scene.has_color_map() || materials.is_none();
        let lit = !view.plain && scene.is_lit();

        let finest = |color_texel: f64, cell: f64| {
            let widths = [
                Some(color_texel / PER_COLOR_TEXEL),
                (lit || view.water.is_some()).then_some(cell / PER_CELL),
                materials.as_ref().map(MaterialSet::finest_texel),
            ];
            widths.into_iter().flatten().fold(f64::MAX, f64::min)
        };
        let grid = if let Some(stream) = &scene.stream {
            SurfaceGrid::without_edges(
                stream.cell_size,
                finest(stream.cell_size_at(stream.color_level), stream.cell_size),
            )
        } else {
            let cells = scene.ground.light_grid();
            let aligned = if has_colors {
                scene.colors().grid()
            } else {
                cells
            };
            let width_of = |grid: Grid| (extent / grid.size.as_dvec2()).min_element();
            SurfaceGrid::new(aligned, extent, finest(width_of(aligned), width_of(cells)))
        };
        let air = Daylight::new(scene);
        Self {
            view,
            grid,
            finest_footprint: grid.finest_footprint(),
            air,
            unlit: if view.plain {
                glam::Vec3::ONE
            } else {
                air.unlit
            },
            maps: Maps::new(
                scene,
                view.access,
                grid,
                [has_colors, lit || materials.is_some()],
            ),
            has_colors,
            has_alpha: has_colors
                && materials.is_some()
                && (view.access.is_some() || scene.color_map_alpha.is_some()),
            lit,
            materials,
            cloud_shadows: CloudShadows::new(scene).filter(|_| !view.plain),
        }
    }

    /// For each texel: a material's share of it, its share of the sun, and a noise round 128.
    pub(super) fn survey(
        &self,
        page: PageKey,
        material: Material,
        workspace: &mut Workspace,
    ) -> [[u8; 4]; PAGE_TEXELS] {
        let mut texels = [0; PAGE_TEXELS];
        simd::run(
            self.view.simd,
            Job {
                composer: self,
                page,
                layer: Layer::Survey(material),
                workspace,
                texels: &mut texels,
            },
        );
        texels.map(u32::to_le_bytes)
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
        if self.has_alpha
            && workspace.colors[3].0[..PAGE_STRIDE.pow(2)]
                .iter()
                .any(|&alpha| alpha < 254.5)
        {
            let mut beneath = [0; PAGE_TEXELS];
            draw(Layer::Materials, workspace, &mut beneath);
            for ((texel, beneath), alpha) in
                texels.iter_mut().zip(beneath).zip(workspace.colors[3].0)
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
    /// In place of a colour, what [`Composer::survey`] tells.
    Survey(Material),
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
        let has_colors = composer.has_colors && layer == Layer::Top;
        let lit = composer.lit || layer == Layer::Materials;
        let (origin, texel_size) = (grid.origin(page), grid.texel_size(page.level));
        let footprint = composer.finest_footprint + page.level as f32;
        // Over a colour map, materials add only close detail.
        let materials = (composer.materials.as_ref())
            .map(|set| {
                (
                    set,
                    if has_colors {
                        set.detail(footprint) * view.scene.detail().min(1.0)
                    } else {
                        1.0
                    },
                )
            })
            .filter(|&(_, detail)| detail > 0.0);

        prefetch_pixels(texels.as_ptr().cast(), 0, PAGE_TEXELS - 1);
        if has_colors {
            composer
                .maps
                .colors(simd, page, composer.has_alpha, workspace);
            if composer.has_alpha {
                workspace.remove_backdrop();
            }
        }
        if lit || materials.is_some() {
            composer.maps.light(simd, page, workspace);
        } else if view.water.is_none() && composer.unlit == glam::Vec3::ONE {
            for first in (0..PAGE_TEXELS).step_by(LANES) {
                let color =
                    each!(c => Floats::load_slice(simd, &workspace.colors[c].0[first..]) + 0.5);
                pack_rgb(color).store_slice(&mut texels[first..]);
            }
            return;
        }
        let (scale, offset) = composer.maps.heights(simd, page, false, workspace);
        let glaciers = materials
            .and_then(|(set, _)| set.glaciers)
            .filter(|_| !has_colors);
        let has_ice = glaciers.is_some_and(|glaciers| {
            glaciers.reach(workspace.heights[0].highest(simd) * scale + offset)
        });
        if has_ice {
            composer.maps.heights(simd, page, true, workspace);
        }
        let has_lakes = lit && !has_colors && view.scene.has_lakes();

        let simd = Twice(simd);
        let altitude = workspace.heights[0].0[0] * scale + offset;
        let mut ground = Ground::new(simd);
        let amount = materials.map_or(0.0, |(set, strength)| strength * set.gullies);
        let erosion = Erosion::new(
            &view.scene.ground,
            amount,
            origin,
            texel_size.max_element() as f32,
        );
        let (mut stage, mut shadow_places) = (None, Places::new(simd));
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
        // Water fades in over a texel of a steep shore; but a shallow sea is wider than any texel.
        let shore_gain =
            (view.half_opaque_depth / (0.15 * texel_size.min_element() as f32)).max(1.0);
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
            let mut shallowest = splat(
                simd,
                if view.water.is_some() || has_lakes {
                    f32::MAX
                } else {
                    0.0
                },
            );
            let places = PLACES.each_ref().map(part);
            for vector in 0..BATCH {
                let rows = Floats::load_array(simd, places[1][vector]);
                let up =
                    Floats::load_array(simd, heights[vector]).mul_add(scale, offset - altitude);
                ground.offsets[0][vector] =
                    Floats::load_array(simd, places[0][vector]) * texel_size.x as f32;
                ground.offsets[1][vector] = rows * texel_size.y as f32;
                ground.offsets[2][vector] = up.max(surface);

                ground.normals[vector] = lighting::normal(
                    Floats::load_array(simd, light_map[0][vector]),
                    Floats::load_array(simd, light_map[1][vector]),
                );
                ground.exposure[vector] =
                    Floats::load_array(simd, light_map[3][vector]) * (1.0 / 255.0);
                if view.water.is_some() {
                    depths[vector] = (surface - up) * (1.0 / view.half_opaque_depth);
                    shallowest = shallowest.min(depths[vector]);
                }
                if has_lakes {
                    let depth = lighting::lake_depth(ground.exposure[vector]);
                    depths[vector] = if view.water.is_some() {
                        depths[vector].max(depth)
                    } else {
                        depth
                    };
                    shallowest = shallowest.min(depth);
                }
                if lit {
                    sunlit[vector] = (Floats::load_array(simd, light_map[2][vector])
                        * (1.0 / 255.0))
                        .smoothstep();
                }
            }

            if has_ice {
                let (blurred, hollows) = (
                    part(&workspace.blurred[0]),
                    ground.hollows.insert(ground.exposure),
                );
                for (vector, hollow) in hollows.iter_mut().enumerate() {
                    *hollow = (Floats::load_array(simd, blurred[vector])
                        - Floats::load_array(simd, heights[vector]))
                        * scale;
                }
            }
            if erosion.shows() {
                erosion.carve(&mut ground);
            }
            if let Some(shadows) = composer.cloud_shadows.as_ref().filter(|_| lit) {
                shadows.cast(
                    (origin, footprint),
                    [&ground.offsets[0], &ground.offsets[1]],
                    &mut sunlit,
                    &mut shadow_places,
                );
            }
            if let (Layer::Survey(material), Some((stage, _))) = (layer, &mut stage) {
                let mut shares = [[shallowest; 2]; BATCH];
                stage.survey(&ground, material as usize, &mut shares);
                for (vector, texels) in texels.as_chunks_mut::<WIDE>().0.iter_mut().enumerate() {
                    let (share, noise) = (
                        depths[vector].simd_lt(0.0).keep(shares[vector][0]),
                        shares[vector][1].linear_step(-3.0, 3.0),
                    );
                    // On a slope that faces away, trees shade each other.
                    let sun = sunlit[vector]
                        * dot(ground.normals[vector], air.toward_sun).linear_step(-0.1, 0.5);
                    pack_rgb([share * 255.0, sun * 255.0, noise * 255.0]).store_slice(texels);
                }
                continue;
            }
            if has_colors {
                let stored = workspace.colors.each_ref().map(part);
                for (vector, color) in colors.iter_mut().enumerate() {
                    *color =
                        each!(c => Floats::load_array(simd, stored[c][vector]) * (1.0 / 255.0));
                }
            }
            let shows = shallowest
                .simd_lt(OPAQUE_DEPTH.max(1.0 / shore_gain))
                .any_true();
            match (stage.as_mut().filter(|_| shows), has_colors) {
                (Some((stage, _)), false) => stage.shade(&mut ground, &mut colors),
                (Some((stage, detail)), true) => stage.add_detail(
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
                        ground.offsets[2][vector] + altitude,
                    )
                } else {
                    each!(c => color[c] * color[c] * composer.unlit[c])
                };
            }
            for (vector, texels) in texels.as_chunks_mut::<WIDE>().0.iter_mut().enumerate() {
                let (mut color, depth) = (colors[vector], depths[vector]);
                if depth.simd_gt(0.0).any_true() {
                    let below =
                        lighting::through_water(&air, color, depth.max(0.0), sunlit[vector]);
                    let surf = stage
                        .as_ref()
                        .filter(|_| shows && view.scene.has_sea && view.scene.detail() > 0.0);
                    let below = match surf {
                        Some((stage, _)) => {
                            let at_sea = ground.offsets[2][vector].simd_le(surface);
                            lighting::with_surf(
                                &air,
                                below,
                                [
                                    at_sea.select(depth, splat(simd, OPAQUE_DEPTH)),
                                    stage.noise(vector),
                                    sunlit[vector],
                                ],
                            )
                        }
                        None => below,
                    };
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
