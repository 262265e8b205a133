//! A mesh's texture and its glow.

use glam::Vec3;

use super::Painter;
use crate::scene::models::mesh::COORDINATE_WORDS;
use crate::shade::models::blocks::BATCH;
use crate::shade::models::fragments::Fragment;
use crate::shade::models::lighting::{Lighting, PER_WHITE};
use crate::shade::viewport::transformed;
use crate::simd::*;

/// Added to the logarithm of a pixel's footprint, to choose a texture's level. A slant counts by this power.
const SOFTNESS: f32 = 0.4;
const SLANT_EXPONENT: f32 = 0.6;

impl Painter<'_> {
    /// Multiplies the light by the texture, and adds the glow.
    #[inline(never)]
    pub(super) fn add_textures<S: Simd>(
        &self,
        simd: S,
        lighting: &Lighting,
        fragments: &mut [Fragment],
    ) {
        outlined!(simd, {
            let (fragments, draw, viewport, view) =
                (fragments, self.draw, *self.viewport, self.shading.view);
            let art = &view.scene.models.art[draw.model.0 as usize];
            let (mesh, glow) = (&art.meshes[draw.mesh], lighting.glow);
            let textures = mesh
                .textures
                .iter()
                .zip(&mesh.levels[draw.level].coordinates);
            for (is_glow, (texture, table)) in [false, true].into_iter().zip(textures) {
                let Some(texture) = texture else {
                    if is_glow && glow != Vec3::ZERO {
                        for fragment in &mut *fragments {
                            fragment
                                .colors
                                .set_all(each!(c => fragment.colors.get(simd, c) + glow[c]));
                        }
                    }
                    continue;
                };
                let footprint = SOFTNESS + view.detail_bias + lighting.footprint;
                let mut corners = Gathers::<S, BATCH, 8>::new(simd, table);
                for fragment in &mut *fragments {
                    corners.push(fragment.indices(simd) * COORDINATE_WORDS);
                    let (normal, place) = (
                        transformed(viewport.to_camera, Vec3::ZERO, fragment.normals.all(simd)),
                        fragment.places.all(simd),
                    );
                    let (facing, distance) = match viewport.parallel {
                        Some(_) => (normal[2], splat(simd, 1.0)),
                        None => (
                            normal[0].mul_add(place[0], normal[1] * place[1]) / place[2]
                                + normal[2],
                            place[2],
                        ),
                    };
                    let slant = facing.abs().max(0.1).min(1.0).rough_log2();
                    fragment.footprints.set(
                        0,
                        slant.mul_add(-SLANT_EXPONENT, distance.rough_log2() + footprint),
                    );
                }
                for (number, fragment) in fragments.iter_mut().enumerate() {
                    let words = corners.eights(number);
                    let (second, third) =
                        (fragment.weights.get(simd, 0), fragment.weights.get(simd, 1));
                    for axis in 0..2 {
                        let [own, to_second, to_third] =
                            each!(corner => words[2 * corner + axis].bitcast::<f32>());
                        fragment.coordinates.set(
                            axis,
                            to_second.mul_add(second, to_third.mul_add(third, own)),
                        );
                    }
                    fragment.footprints.set(
                        0,
                        fragment.footprints.get(simd, 0) + words[6].bitcast::<f32>(),
                    );
                }
                let mut places = Places::<_, BATCH>::new(simd);
                let mut lookups = texture.lookups(&mut places);
                for (number, fragment) in fragments.iter().enumerate() {
                    let coordinates = [
                        fragment.coordinates.get(simd, 0),
                        fragment.coordinates.get(simd, 1),
                    ];
                    texture.set(
                        &mut lookups,
                        number,
                        coordinates,
                        fragment.footprints.get(simd, 0),
                    );
                }
                for (number, fragment) in fragments.iter_mut().enumerate() {
                    let Texels([even, odd]) = lookups.filtered(number);
                    fragment.coordinates.set(0, even.bitcast());
                    fragment.coordinates.set(1, odd.bitcast());
                }
                for fragment in &mut *fragments {
                    let texels = Texels([
                        fragment.coordinates.get(simd, 0).bitcast(),
                        fragment.coordinates.get(simd, 1).bitcast(),
                    ]);
                    fragment.colors.set_all(each!(c => {
                        let (color, light) = (texels.fixed(c) * texels.fixed(c), fragment.colors.get(simd, c));
                        if is_glow { color.mul_add(glow[c] * PER_WHITE, light) } else { color * light }
                    }));
                }
            }
        })
    }
}
