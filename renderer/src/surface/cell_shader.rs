//! The classic style's colour for a cell: the mean of its materials, under the scene's light and water.

use glam::DVec2;

use super::material_weights::{MaterialRules, Site};
use super::{ground::overpaint, lighting};
use crate::air::Daylight;
use crate::scene::cell_colors::{CellColors, LitCells};
use crate::scene::{light::shelter, region::Region, texels::TexelMap};
use crate::simd::{self, *};
use crate::view::View;

pub(crate) struct CellShader<'a> {
    view: &'a View<'a>,
    rules: MaterialRules,
    /// Each material's encoded colour, from 0 to 1.
    colors: [[f32; 3]; 5],
    air: Daylight,
}

impl<'a> CellShader<'a> {
    pub fn new(view: &'a View<'a>) -> Option<Self> {
        let materials = view.scene.materials().filter(|_| view.shows_materials())?;
        Some(Self {
            view,
            rules: MaterialRules::new(&view.scene.ground, materials),
            colors: (materials.tilings.each_ref())
                .map(|tiling| each!(c => f32::from(tiling.mean()[c]) / 255.0)),
            air: Daylight::new(view.scene),
        })
    }

    /// Turns texels of the light map into colours.
    pub fn shade(&self, altitudes: &[f32], texels: &mut [u32]) {
        self.shade_painted(altitudes, [None; 3], texels);
    }

    fn shade_painted(&self, altitudes: &[f32], paint: [Option<&[u32]>; 3], texels: &mut [u32]) {
        simd::run(
            self.view.simd,
            Job {
                shader: self,
                altitudes,
                paint,
                texels,
            },
        );
    }

    /// Brings a whole map's colours up to date.
    pub fn refresh(&self, kept: &mut Option<LitCells>) {
        let (scene, revision) = (self.view.scene, &self.view.scene.revision);
        let (ground, light, source) = (
            &scene.ground,
            scene.light(),
            (revision.number, self.view.water.is_some()),
        );
        let (grid, heights) = (
            light.grid(),
            &ground.heights.rows(ground.relief_filter.level).samples,
        );
        let paint = |colors: &mut TexelMap, region: Region| {
            colors.refresh(region, |patch, mut rows| {
                let (mut altitudes, light) = (vec![0.0; patch.columns.len()], &light.levels[0]);
                for row in patch.rows {
                    heights.read(row as i64, patch.columns.start as i64, &mut altitudes);
                    altitudes.iter_mut().for_each(|sample| {
                        *sample = ground.map.offset() + ground.map.scale() * *sample
                    });
                    let texels = rows.row(row);
                    texels.copy_from_slice(
                        &light.texels[light.first() + row * light.stride..][patch.columns.clone()],
                    );
                    let paint = [0, 1, 2].map(|map| {
                        ground.paint.on(map, grid).map(|level| {
                            &level.texels
                                [level.first() + row * level.stride + patch.columns.start..]
                        })
                    });
                    self.shade_painted(&altitudes, paint, texels);
                }
            });
        };
        if let Some(lit) = kept.as_mut().filter(|lit| lit.source == source) {
            for change in &revision.changes[lit.changes_seen..] {
                let [start, end] = change
                    .map(|corner: DVec2| (corner * grid.size.as_dvec2()).round().as_i64vec2());
                paint(&mut lit.colors, Region { start, end });
                lit.cells.refresh(&lit.colors, Region { start, end });
            }
            lit.changes_seen = revision.changes.len();
            return;
        }
        *kept = None;
        let mut colors = TexelMap::new(grid);
        paint(&mut colors, grid.all());
        *kept = Some(LitCells {
            source,
            changes_seen: revision.changes.len(),
            cells: CellColors::new(&ground.heights, &colors),
            colors,
        });
    }
}

struct Job<'a> {
    shader: &'a CellShader<'a>,
    altitudes: &'a [f32],
    /// The paint's maps, from the first texel on.
    paint: [Option<&'a [u32]>; 3],
    texels: &'a mut [u32],
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let CellShader {
            view,
            rules,
            colors,
            air,
        } = self.shader;
        let (surface, has_lakes, zero) = (
            view.water.unwrap_or(f32::MIN),
            view.scene.has_lakes(),
            splat(simd, 0.0),
        );
        for (vector, (altitudes, texels)) in self
            .altitudes
            .chunks(LANES)
            .zip(self.texels.chunks_mut(LANES))
            .enumerate()
        {
            let (mut lanes, mut words) = ([0.0; LANES], [0; LANES]);
            lanes[..altitudes.len()].copy_from_slice(altitudes);
            words[..texels.len()].copy_from_slice(texels);
            let (altitude, light) = (
                Floats::load_array(simd, lanes),
                Words::load_array(simd, words),
            );
            let ([east, south, sunlit], exposure) =
                (unpack_rgb(light), to_float(light >> 24) * (1.0 / 255.0));
            let (normal, sunlit) = (lighting::normal(east, south), sunlit * (1.0 / 255.0));
            let mut weights = rules.weights(Site {
                altitude: altitude.max(surface),
                up: normal[2],
                bump: zero,
                shelter: shelter(exposure),
                noise: zero,
            });
            if let [_, Some(first), Some(fifth)] = self.paint {
                let (first, fifth) = (
                    Words::load_slice(simd, &first[vector * LANES..]),
                    Words::load_slice(simd, &fifth[vector * LANES..]),
                );
                let mut painted = [zero; 5];
                for (weight, bytes) in
                    painted
                        .iter_mut()
                        .zip([first, first >> 8, first >> 16, first >> 24, fifth])
                {
                    *weight = to_float(bytes & 255) * (1.0 / 255.0);
                }
                overpaint(&mut weights, painted, zero);
            }
            let mut color = [zero; 3];
            for (weight, own) in weights.into_iter().zip(colors) {
                color = each!(c => weight.mul_add(own[c], color[c]));
            }
            if let Some(paint) = self.paint[0] {
                let paint = Words::load_slice(simd, &paint[vector * LANES..]);
                let (own, left) = (unpack_rgb(paint), 255.0 - to_float(paint >> 24));
                color = each!(c => color[c].mul_add(left, own[c]) * (1.0 / 255.0));
            }
            let mut depth = (surface - altitude) * (1.0 / view.half_opaque_depth);
            if has_lakes {
                depth = depth.max(lighting::lake_depth(exposure));
            }
            let dry = lighting::lit(air, color, normal, sunlit, exposure, altitude);
            let (wet, is_wet) = (
                lighting::through_water(air, dry, depth.max(0.0), sunlit),
                depth.simd_gt(0.0),
            );
            // Water has no mirror here, so it takes a share of the sky.
            let color = each!(c => is_wet.select(wet[c] + air.skylight[c] * 0.22, dry[c]).saturate().sqrt().mul_add(255.0, 0.5));
            store_some((pack_rgb(color) | OPAQUE).to_array(), texels);
        }
    }
}
