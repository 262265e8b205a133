//! The steps of composing one page, a batch of texels at a time.

use super::Composer;
use crate::simd::{self, *};
use crate::surface::draped::Channel;
use crate::surface::grid::*;
use crate::surface::lighting::{self, OPAQUE_DEPTH};
use crate::surface::{erosion::Erosion, ground::Ground, maps::Workspace, materials::MaterialStage};
use crate::{Material, air::shoulder};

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

impl Composer<'_> {
    /// For each texel: a material's share of it, its share of the sun, and a noise round 128. Without a material: its
    /// unlit colour, and the number of its main one.
    pub(in crate::surface) fn survey(
        &self,
        page: PageKey,
        material: Option<Material>,
        workspace: &mut Workspace,
    ) -> [[u8; 4]; PAGE_TEXELS] {
        let mut texels = [0; PAGE_TEXELS];
        simd::run(
            self.view.simd,
            Job {
                composer: self,
                page,
                layer: material.map_or(Layer::Albedo, Layer::Survey),
                workspace,
                texels: &mut texels,
            },
        );
        texels.map(u32::to_le_bytes)
    }

    pub(in crate::surface) fn compose(
        &self,
        page: PageKey,
        workspace: &mut Workspace,
        texels: &mut [u32],
    ) {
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
    Albedo,
}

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
        let has_colors = composer.has_colors && matches!(layer, Layer::Top | Layer::Albedo);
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
            .filter(|&(_, detail)| detail > 0.0 || layer == Layer::Albedo);
        let has_lamps = view
            .lamps
            .iter()
            .any(|lamp| composer.way_to(lamp, page).is_some());

        prefetch_pixels(texels.as_ptr().cast(), 0, PAGE_TEXELS - 1);
        if has_colors {
            apart!(
                simd,
                composer
                    .maps
                    .colors(simd, page, composer.has_alpha, workspace)
            );
            if composer.has_alpha {
                workspace.remove_backdrop();
            }
        }
        if lit || materials.is_some() {
            apart!(simd, composer.maps.light(simd, page, workspace));
        } else if view.water.is_none() && composer.unlit == glam::Vec3::ONE && !has_lamps {
            for first in (0..PAGE_TEXELS).step_by(LANES) {
                let color =
                    each!(c => Floats::load_slice(simd, &workspace.colors[c].0[first..]) + 0.5);
                pack_rgb(color).store_slice(&mut texels[first..]);
            }
            return;
        }
        let (scale, offset) = apart!(simd, composer.maps.heights(simd, page, false, workspace));
        let glaciers = materials
            .and_then(|(set, _)| set.glaciers)
            .filter(|_| !has_colors);
        let has_ice = glaciers.is_some_and(|glaciers| {
            glaciers.reach(workspace.heights[0].highest(simd) * scale + offset)
        });
        if has_ice {
            apart!(simd, composer.maps.heights(simd, page, true, workspace));
        }
        let has_lakes = lit && !has_colors && view.scene.has_lakes();

        let [has_paint, has_painted_materials] = if materials.is_some() {
            apart!(simd, composer.maps.paint(simd, page, workspace))
        } else {
            [false; 2]
        };

        let simd = simd.wide();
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
            if has_painted_materials {
                apart!(simd, {
                    let painted = ground.painted.insert([[shallowest; 5]; BATCH]);
                    for (material, channel) in workspace.paint[4..].iter().enumerate() {
                        for (weights, &values) in painted.iter_mut().zip(part(channel)) {
                            weights[material] = Floats::load_array(simd, values) * (1.0 / 255.0);
                        }
                    }
                });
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
                apart!(simd, {
                    let mut shares = [[shallowest; 2]; BATCH];
                    stage.survey(&ground, material as usize, &mut shares);
                    for (vector, texels) in texels.as_chunks_mut::<WIDE>().0.iter_mut().enumerate()
                    {
                        let (share, noise) = (
                            depths[vector].simd_lt(0.0).keep(shares[vector][0]),
                            shares[vector][1].linear_step(-3.0, 3.0),
                        );
                        // On a slope that faces away, trees shade each other.
                        let sun = sunlit[vector]
                            * dot(ground.normals[vector], air.toward_sun).linear_step(-0.1, 0.5);
                        pack_rgb([share * 255.0, sun * 255.0, noise * 255.0]).store_slice(texels);
                    }
                });
                continue;
            }
            if has_colors {
                let stored = workspace.colors.each_ref().map(part);
                for (vector, color) in colors.iter_mut().enumerate() {
                    *color =
                        each!(c => Floats::load_array(simd, stored[c][vector]) * (1.0 / 255.0));
                }
            }
            let shows = layer == Layer::Albedo
                || shallowest
                    .simd_lt(OPAQUE_DEPTH.max(1.0 / shore_gain))
                    .any_true();
            match (stage.as_mut().filter(|_| shows), has_colors) {
                (Some((stage, _)), false) => stage.shade(&mut ground, &mut colors),
                (Some((stage, detail)), true) => {
                    let toward_sun = (!lit).then_some(air.toward_sun);
                    apart!(
                        simd,
                        stage.add_detail(*detail, toward_sun, &mut ground, &mut colors)
                    );
                }
                (None, _) => {}
            }

            if let Some((stage, _)) = stage.as_ref().filter(|_| has_paint && shows && !has_colors) {
                apart!(simd, {
                    for (vector, color) in colors.iter_mut().enumerate() {
                        let (grain, alpha) = (
                            stage.grain(vector, *color) * (1.0 / 255.0),
                            Floats::load_array(simd, part(&workspace.paint[3])[vector]),
                        );
                        *color = each!(c => Floats::load_array(simd, part(&workspace.paint[c])[vector]).mul_add(grain, color[c] * alpha.mul_add(-1.0 / 255.0, 1.0)));
                    }
                });
            }
            if layer == Layer::Albedo {
                apart!(simd, {
                    for (vector, texels) in texels.as_chunks_mut::<WIDE>().0.iter_mut().enumerate()
                    {
                        let color =
                            pack_rgb(each!(c => colors[vector][c].saturate().mul_add(255.0, 0.5)));
                        match &stage {
                            Some((stage, _)) => color | (stage.main_material(vector) << 24),
                            None => color,
                        }
                        .store_slice(texels);
                    }
                });
                continue;
            }

            let lamplight =
                has_lamps.then(|| lamplight(composer, page, altitude, &ground, (&colors, lit)));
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
                if let Some(lamplight) = &lamplight {
                    *color = each!(c => color[c] + lamplight[vector][c]);
                }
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

/// What the lamps add to a batch of unlit colours, on a page whose origin has this altitude. Only ground that is lit has normals.
#[inline(never)]
fn lamplight<S: Simd>(
    composer: &Composer,
    page: PageKey,
    altitude: f32,
    ground: &Ground<S>,
    (colors, lit): (&[Triple<S>; BATCH], bool),
) -> [Triple<S>; BATCH] {
    let zero = splat(colors[0][0].simd, 0.0);
    outlined!(zero.simd, {
        let mut lights = [[zero; 3]; BATCH];
        for lamp in composer.view.lamps {
            let Some(way) = composer.way_to(lamp, page) else {
                continue;
            };
            let way = way.with_z(way.z - f64::from(altitude)).as_vec3();
            for (vector, light) in lights.iter_mut().enumerate() {
                lamp.shine(
                    each!(c => way[c] - ground.offsets[c][vector]),
                    lit.then_some(ground.normals[vector]),
                    light,
                );
            }
        }
        for (light, color) in lights.iter_mut().zip(colors) {
            *light = each!(c => shoulder(light[c] * color[c] * color[c]));
        }
        lights
    })
}
