//! Shades the pixels of a band that show one mesh: its colour, the light on it, and the air before it.
//!
//! Each step is a short loop over a batch of [`Fragments`], which keeps its values in registers.

use glam::{Mat3, Vec3};

use super::blocks::*;
use super::draw::{Draw, Shadow};
use super::fragments::{Fragments, Planes, STRIDE};
use super::raster::{KEY, WEIGHTS};
use crate::Style;
use crate::air::{hazed, shoulder};
use crate::scene::lamps::Lamp;
use crate::scene::models::{mesh::COORDINATE_WORDS, shape::CORNER_WORDS, shape::stretch_of};
use crate::shade::viewport::{Viewport, transformed};
use crate::shade::{Shading, canvas::Canvas};
use crate::simd::*;

/// The share of its light that the land gives back to what faces down.
const GROUND_ALBEDO: Vec3 = Vec3::new(0.2, 0.2, 0.15);
/// Added to the logarithm of a pixel's footprint, to choose a texture's level. A slant counts by this power.
const SOFTNESS: f32 = 0.4;
const SLANT_EXPONENT: f32 = 0.6;
/// In texels: how far toward the sun a point is moved, so that a model does not streak itself with its shadow.
const BIAS: f32 = 0.8;
/// The air is the same all over a mesh whose radius is less than this share of its distance.
const SMALL: f32 = 0.04;

pub(super) struct Painter<'a> {
    pub shading: &'a Shading<'a>,
    pub viewport: Viewport,
    pub draw: &'a Draw,
    /// Those that may fall on it.
    pub shadows: Vec<&'a Shadow>,
    pub lamps: Vec<(&'a Lamp, Vec3)>,
}

pub(super) struct Job<'a> {
    pub painter: Painter<'a>,
    pub vectors: &'a [Planes],
    pub fragments: &'a mut Fragments,
    /// The band's, in rows of `stride`.
    pub keys: &'a mut [f32],
    pub stride: usize,
    pub canvas: &'a mut Canvas,
}

/// The air before some points: linear light becomes `light * gain + lift`, and covers so much of what lies behind.
#[derive(Clone, Copy)]
struct Haze<S: Simd> {
    gain: Triple<S>,
    lift: Triple<S>,
    cover: Floats<S>,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            painter,
            vectors,
            fragments,
            keys,
            stride,
            canvas,
        } = self;
        let pairs = pairs_of(rows_in_band(painter.draw.rows, canvas.first_row));
        for (number, vector) in vectors_of(painter.draw.columns).enumerate() {
            for pair in pairs.clone() {
                let (index, column) = (number * STRIDE + pair, vector * LANES);
                let shows = fragments.add(simd.wide(), &vectors[index], index, [column, 2 * pair]);
                // A model's key is negative, so its bits are greater than those of any that it hides.
                let (room, solid) = (
                    &mut keys[2 * pair * stride + column..],
                    shows.keep(-vectors[index][KEY].get(simd.wide(), 0)),
                );
                let nearest = load_block(simd, room, stride)
                    .bitcast::<u32>()
                    .max(solid.bitcast::<u32>());
                store_block(simd, nearest.bitcast(), room, stride);
                if fragments.is_full() {
                    painter.shade(simd, vectors, fragments, canvas);
                }
            }
        }
        painter.shade(simd, vectors, fragments, canvas);
    }
}

fn linear(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(|channel| (f32::from(channel) / 255.0).powi(2)))
}

/// The indices of some fragments' triangles. Spare lanes have any.
#[inline(always)]
fn triangles<S: Simd>(simd: S, fragments: &Fragments, vector: usize) -> Words<S> {
    (fragments.numbers.get(simd, vector).bitcast::<u32>() >> 1) - 1
}

impl Painter<'_> {
    #[inline(never)]
    fn shade<S: Simd>(
        &self,
        simd: S,
        planes: &[Planes],
        fragments: &mut Fragments,
        canvas: &mut Canvas,
    ) {
        if fragments.vectors().is_empty() {
            return;
        }
        outlined!(simd, {
            self.interpolate(simd.wide(), planes, canvas.first_row, fragments);
            self.light(simd.wide(), fragments);
            self.add_textures(simd.wide(), fragments);
            self.encode(simd, fragments, canvas);
            fragments.clear();
        })
    }

    /// From a place in the picture's axes to an offset from the true eye.
    fn to_world(&self) -> (Mat3, Vec3) {
        (
            self.viewport.to_camera.transpose(),
            Vec3::Z * (2.0 * self.draw.water.unwrap_or(0.0)),
        )
    }

    /// Finds the places, the weights, the normals and the colours of the vertices.
    #[inline(always)]
    fn interpolate<S: Simd>(
        &self,
        simd: S,
        planes: &[Planes],
        first_row: usize,
        fragments: &mut Fragments,
    ) {
        let (viewport, shape) = (self.viewport, &*self.draw.shape);
        for vector in fragments.vectors() {
            let ([column, row], index) = fragments.sources[vector];
            let (planes, corner) = (
                &planes[index as usize],
                [column.into(), first_row + usize::from(row)],
            );
            let depths = viewport.depths(planes[KEY].get(simd, 0));
            let places = viewport.places(pixels_of(simd, corner), depths);
            let scale = if viewport.parallel.is_some() {
                splat(simd, 1.0)
            } else {
                depths
            };
            let second = (planes[WEIGHTS[0]].get(simd, 0) * scale).saturate();
            let third = (planes[WEIGHTS[1]].get(simd, 0) * scale)
                .max(0.0)
                .min(1.0 - second);
            fragments.weights[0].set(vector, second);
            fragments.weights[1].set(vector, third);
            let _ = each!(c => fragments.places[c].set(vector, places[c]));
        }
        for vector in fragments.vectors() {
            let first = triangles(simd, fragments, vector) * CORNER_WORDS;
            let [normal, color] = gather_pairs(&shape.corners, first);
            let own = [Texels::from_pixels(normal), Texels::from_pixels(color)];
            let mut blended = own;
            if !shape.is_flat {
                let others = gather_quads(&shape.corners, first + 2);
                for (weights, words) in fragments.weights.iter().zip(others.as_chunks::<2>().0) {
                    let weight = weight_of(weights.get(simd, vector));
                    for part in 0..2 {
                        let change = Texels::from_pixels(words[part]).minus(own[part]);
                        blended[part] = blended[part].plus(change.times(weight));
                    }
                }
            }
            // Rounding may leave a channel just below 0.
            let least = Texels([Shorts::splat(simd, 2); 2]);
            let _ = each!(c => fragments.normals[c].set(vector, blended[0].plus(least).fixed(c)));
            let _ = each!(c => fragments.albedo[c].set(vector, blended[1].plus(least).fixed(c)));
        }
    }

    /// Makes the normals unit ones in the world, and the colours linear; and finds the light on them.
    #[inline(always)]
    fn light<S: Simd>(&self, simd: S, fragments: &mut Fragments) {
        let (draw, view, air, (to_world, eye)) = (
            self.draw,
            self.shading.view,
            &self.shading.air,
            self.to_world(),
        );
        let for_normals = (Mat3::from(draw.transform.matrix3) / stretch_of(draw.transform))
            .inverse()
            .transpose()
            * (2.0 / FULL_CHANNEL);
        let (unbiased, toward_sun) = (
            for_normals * Vec3::splat(-FULL_CHANNEL / 2.0),
            air.toward_sun,
        );
        for vector in fragments.vectors() {
            let normal = transformed(
                for_normals,
                unbiased,
                each!(c => fragments.normals[c].get(simd, vector)),
            );
            let unit = (1.0 / length(normal).max(1e-6)).with_sign_of(
                (fragments.numbers.get(simd, vector).bitcast::<u32>() << 31).bitcast(),
            );
            let _ = each!(c => fragments.normals[c].set(vector, normal[c] * unit));
            fragments.sun.set(
                vector,
                fragments
                    .shows(simd, vector)
                    .keep((dot(normal, toward_sun) * unit).max(0.0)),
            );
        }
        for shadow in &self.shadows {
            let (matrix, shift) = (
                Mat3::from(shadow.lookup.matrix3) * to_world,
                Vec3::from(shadow.lookup.translation) + Vec3::Z * BIAS,
            );
            let vectors = fragments.vectors();
            // Nothing has been lit yet, so those lists are free.
            let (mut lookups, mut inside, mut count) = (
                shadow.map.lookups(simd, &mut fragments.light),
                [(0, 0); BATCH],
                0,
            );
            for vector in vectors {
                let point = transformed(
                    matrix,
                    shift,
                    each!(c => fragments.places[c].get(simd, vector)),
                );
                let lanes =
                    (shadow.map.holds(point) & fragments.sun.get(simd, vector).simd_gt(0.0)).bits();
                lookups.set(count, point);
                inside[count] = (vector, lanes);
                count += usize::from(lanes != 0);
            }
            for (number, &(vector, lanes)) in inside[..count].iter().enumerate() {
                let (sun, shade) = (
                    fragments.sun.get(simd, vector),
                    Mask::from_bitmask(simd, lanes).keep(lookups.shade(number)),
                );
                fragments.sun.set(vector, sun * (1.0 - shade));
            }
        }

        let high = ((view.eye.z as f32 + draw.middle.z + eye.z - air.light.altitude)
            / air.light.rise)
            .clamp(0.0, 1.0);
        let sunlight = air.light.sunlight + air.light.gain_upward * high;
        let bounce =
            (sunlight * (toward_sun.z * draw.sunlight.share) + air.skylight) * GROUND_ALBEDO;
        let (ambient, ambient_upward) =
            (air.skylight.midpoint(bounce), (air.skylight - bounce) / 2.0);
        let color =
            linear(view.scene.models.art[draw.model.0 as usize].model.meshes()[draw.mesh].color)
                * linear(draw.tint)
                / (FULL_CHANNEL * FULL_CHANNEL);
        let needs_offsets = !self.lamps.is_empty() || draw.sunlight.has_edge();
        for vector in fragments.vectors() {
            let (normal, mut sunlit) = (
                each!(c => fragments.normals[c].get(simd, vector)),
                splat(simd, draw.sunlight.share),
            );
            let mut light = each!(c => normal[2].mul_add(ambient_upward[c], ambient[c]));
            if needs_offsets {
                let offset = transformed(
                    to_world,
                    eye,
                    each!(c => fragments.places[c].get(simd, vector)),
                );
                sunlit = draw.sunlight.at(offset);
                for (lamp, place) in &self.lamps {
                    lamp.shine(each!(c => place[c] - offset[c]), Some(normal), &mut light);
                }
            }
            let (sun, albedo) = (
                fragments.sun.get(simd, vector) * sunlit,
                each!(c => fragments.albedo[c].get(simd, vector)),
            );
            let _ = each!(c => fragments.light[c].set(vector, sun.mul_add(sunlight[c], light[c]) * (albedo[c] * albedo[c] * color[c])));
        }
    }

    /// Multiplies the light by the texture, and adds the glow.
    #[inline(always)]
    fn add_textures<S: Simd>(&self, simd: S, fragments: &mut Fragments) {
        let (draw, viewport, view) = (self.draw, self.viewport, self.shading.view);
        let art = &view.scene.models.art[draw.model.0 as usize];
        let (mesh, glow) = (
            &art.meshes[draw.mesh],
            linear(art.model.meshes()[draw.mesh].glow) * draw.glow,
        );
        for (is_glow, (texture, table)) in [false, true].into_iter().zip(
            mesh.textures
                .iter()
                .zip(&mesh.levels[draw.level].coordinates),
        ) {
            let Some(texture) = texture else {
                for vector in fragments
                    .vectors()
                    .filter(|_| is_glow && glow != Vec3::ZERO)
                {
                    let _ = each!(c => fragments.light[c].set(vector, fragments.light[c].get(simd, vector) + glow[c]));
                }
                continue;
            };
            let footprint =
                SOFTNESS + view.detail_bias - (viewport.focal * stretch_of(draw.transform)).log2();
            // The colours have served, so their lists take the coordinates and the footprints.
            for vector in fragments.vectors() {
                let first = triangles(simd, fragments, vector) * COORDINATE_WORDS;
                let (words, more) = (gather_quads(table, first), gather_quads(table, first + 4));
                let corners = [
                    [words[0], words[1]],
                    [words[2], words[3]],
                    [more[0], more[1]],
                ];
                for (axis, list) in fragments.albedo[..2].iter_mut().enumerate() {
                    let [own, second, third] =
                        each!(corner => corners[corner][axis].bitcast::<f32>());
                    list.set(
                        vector,
                        (second - own).mul_add(
                            fragments.weights[0].get(simd, vector),
                            (third - own).mul_add(fragments.weights[1].get(simd, vector), own),
                        ),
                    );
                }
                fragments.albedo[2].set(vector, more[2].bitcast::<f32>());
            }
            let mut places = Places::<_, BATCH>::new(simd);
            let mut lookups = texture.lookups(&mut places);
            for vector in fragments.vectors() {
                let (normal, place) = (
                    transformed(
                        viewport.to_camera,
                        Vec3::ZERO,
                        each!(c => fragments.normals[c].get(simd, vector)),
                    ),
                    each!(c => fragments.places[c].get(simd, vector)),
                );
                let (facing, distance) = match viewport.parallel {
                    Some(_) => (normal[2], splat(simd, 1.0)),
                    None => (
                        normal[0]
                            .mul_add(place[0], normal[1].mul_add(place[1], normal[2] * place[2]))
                            / place[2],
                        place[2],
                    ),
                };
                let [across, down, density] =
                    each!(part => fragments.albedo[part].get(simd, vector));
                let footprint = facing
                    .abs()
                    .max(0.1)
                    .min(1.0)
                    .rough_log2()
                    .mul_add(-SLANT_EXPONENT, distance.rough_log2() + density + footprint);
                texture.set(&mut lookups, vector, [across, down], footprint);
            }
            for vector in fragments.vectors() {
                let texels = lookups.filtered(vector);
                let _ = each!(c => {
                    let (color, light) = (texels.channel(c) * texels.channel(c), fragments.light[c].get(simd, vector));
                    fragments.light[c].set(vector, if is_glow { color.mul_add(glow[c], light) } else { color * light });
                });
            }
        }
    }

    /// Lays the air over the light, and the result on the canvas.
    #[inline(always)]
    fn encode<S: Simd>(&self, half: S, fragments: &Fragments, canvas: &mut Canvas) {
        let simd = half.wide();
        let (draw, (to_world, eye), is_classic) = (
            self.draw,
            self.to_world(),
            self.shading.style == Style::Classic,
        );
        let is_small =
            draw.radius < SMALL * draw.middle.length() || self.viewport.parallel.is_some();
        let mut haze = self.haze(each!(c => splat(simd, draw.middle[c] + eye[c])));
        for vector in fragments.vectors() {
            if !is_small {
                haze = self.haze(transformed(
                    to_world,
                    eye,
                    each!(c => fragments.places[c].get(simd, vector)),
                ));
            }
            let light = each!(c => shoulder(fragments.light[c].get(simd, vector)));
            let drawn = Texels::from_rgb(match is_classic {
                true => {
                    each!(c => light[c].sqrt().mul_add(haze.gain[c], haze.lift[c]) * FULL_CHANNEL)
                }
                false => {
                    each!(c => light[c].mul_add(haze.gain[c], haze.lift[c]).sqrt() * FULL_CHANNEL)
                }
            });
            let fades = (fragments.shows(simd, vector) & haze.cover.simd_lt(1.0)).any_true();
            fragments.write(half, vector, (drawn, fades.then_some(haze.cover)), canvas);
        }
    }

    /// At offsets from the eye. The classic style mixes its fog into encoded colours, so there it goes for those.
    #[inline(never)]
    fn haze<S: Simd>(&self, offset: Triple<S>) -> Haze<S> {
        outlined!(offset[0].simd, {
            let (air, distance, zero) = (
                &self.shading.air,
                length(offset).max(1e-9),
                splat(offset[0].simd, 0.0),
            );
            let (sky, clearness) = (
                air.sky(each!(c => offset[c] / distance)),
                air.along(distance, offset[2]).clearness(1.0),
            );
            let (gain, lift) = match self.shading.style {
                Style::Classic => (
                    [clearness; 3],
                    each!(c => sky[c].sqrt() * (1.0 - clearness)),
                ),
                _ => (
                    each!(c => hazed(c, zero + 1.0, zero, clearness)),
                    each!(c => hazed(c, zero, sky[c], clearness)),
                ),
            };
            Haze {
                gain,
                lift,
                cover: air.far_fade_at(offset[0], offset[1]),
            }
        })
    }
}
