//! Shades the pixels of a band that show one mesh: its colour, the light on it, and the air before it.
//!
//! Each step is a short loop over a batch of [`Fragments`], which keeps its values in registers.

mod textures;

use std::ops::Range;

use glam::{Mat3, Vec3};

use super::blocks::*;
use super::draw::{Draw, Shadow};
use super::fragments::{Fragment, Fragments, Planes, STRIDE, dithers};
use super::lighting::{Haze, Lighting, Looks};
use super::shadow_map::ShadowLookups;
use super::target::{KEY, TRIANGLE, WEIGHTS};
use crate::Style;
use crate::air::shoulder;
use crate::scene::lamps::Lamp;
use crate::scene::models::shape::Shape;
use crate::shade::Shading;
use crate::shade::canvas::{Canvas, load_block, store_block};
use crate::shade::viewport::{Viewport, transformed};
use crate::simd::*;

/// In texels: how far toward the sun a point is moved, so that a model does not streak itself with its shadow.
const BIAS: f32 = 0.8;
/// The air is the same all over a mesh whose radius is less than this share of its distance.
const SMALL: f32 = 0.04;

pub(super) struct Painter<'a> {
    pub shading: &'a Shading<'a>,
    pub viewport: &'a Viewport,
    pub draw: &'a Draw,
    pub shape: &'a Shape,
    /// Those that may fall on it.
    pub shadows: &'a [&'a Shadow],
    pub lamps: Vec<(&'a Lamp, Vec3)>,
}

pub(super) struct Job<'a> {
    pub painter: &'a Painter<'a>,
    /// The mesh's, from its first column of blocks on. Their keys are left as 0.
    pub vectors: &'a mut [Planes],
    /// The columns of blocks that it was drawn in.
    pub touched: Range<usize>,
    pub fragments: &'a mut Fragments,
    pub lookups: &'a mut ShadowLookups,
    /// The band's, in rows of `stride`.
    pub keys: &'a mut [f32],
    pub stride: usize,
    pub canvas: &'a mut Canvas,
}

impl Kernel for Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, half: S) {
        let Self {
            painter,
            vectors,
            touched,
            fragments,
            lookups,
            keys,
            stride,
            canvas,
        } = self;
        let (simd, pairs) = (
            half.wide(),
            pairs_of(rows_in_band(painter.draw.rows, canvas.first_row)),
        );
        let (first, mut count) = (vectors_of(painter.draw.columns).start, 0);
        for vector in touched.clone() {
            let start = (vector - first) * STRIDE;
            let column = &mut vectors[start..][..STRIDE];
            for pair in pairs.clone() {
                let (planes, room) = (
                    &mut column[pair],
                    &mut keys[2 * pair * stride + vector * LANES..],
                );
                let (key, old) = (planes[KEY].get(simd, 0), load_block(half, room, stride));
                let shows = key.simd_gt(old.abs());
                store_block(half, shows.select(-key, old), room, stride);
                planes[KEY] = List::default();
                let fragment = &mut fragments[count];
                (fragment.corner, fragment.planes) = (
                    [(vector * LANES) as u16, 2 * pair as u16],
                    (start + pair) as u32,
                );
                fragment
                    .numbers
                    .set(0, shows.keep(planes[TRIANGLE].get(simd, 0)));
                fragment.places.set(2, key);
                count += usize::from(shows.any_true());
            }
            // Filling goes on under the last row.
            column[pairs.end][KEY] = List::default();
            if count > 0 && (count + pairs.len() > BATCH || vector + 1 == touched.end) {
                painter.shade(
                    half,
                    vectors,
                    &mut fragments[..std::mem::take(&mut count)],
                    lookups,
                    canvas,
                );
            }
        }
    }
}

impl Painter<'_> {
    #[inline(never)]
    fn shade<S: Simd>(
        &self,
        half: S,
        planes: &[Planes],
        fragments: &mut [Fragment],
        lookups: &mut ShadowLookups,
        canvas: &mut Canvas,
    ) {
        let simd = half.wide();
        let lighting = self
            .draw
            .lighting
            .get_or_init(|| outlined!(simd, self.lighting(simd)));
        self.interpolate(simd, lighting, (planes, canvas.first_row), fragments);
        for shadow in self.shadows {
            self.add_shadow(simd, shadow, lookups, fragments);
        }
        self.light(simd, lighting, fragments);
        if lighting.has_textures || lighting.glow != Vec3::ZERO {
            self.add_textures(simd, lighting, fragments);
        }
        self.encode(half, lighting, fragments, canvas);
    }

    #[inline(always)]
    fn lighting<S: Simd>(&self, simd: S) -> Lighting {
        let (shading, draw) = (self.shading, self.draw);
        let (middle, mut haze) = (draw.middle + self.to_world().1, None);
        if draw.radius < SMALL * draw.middle.length() || self.viewport.parallel.is_some() {
            haze = Some(Haze::at(shading, each!(c => splat(simd, middle[c]))).first());
        }
        let mesh = &shading.view.scene.models.art[draw.model.0 as usize]
            .model
            .meshes()[draw.mesh];
        let looks = Looks {
            mesh,
            tint: draw.tint,
            glow: draw.glow,
            projecting: &draw.projecting,
            transform: draw.transform,
        };
        Lighting::new(shading, looks, (middle, draw.sunlight.share), haze)
    }

    /// From a place in the picture's axes to an offset from the true eye.
    #[inline]
    fn to_world(&self) -> (Mat3, Vec3) {
        (
            self.viewport.to_camera.transpose(),
            Vec3::Z * (2.0 * self.draw.water.unwrap_or(0.0)),
        )
    }

    /// Finds the places, the weights, the colours of the vertices, the unit normals in the world, and how those face the sun.
    #[inline(never)]
    fn interpolate<S: Simd>(
        &self,
        simd: S,
        lighting: &Lighting,
        (planes, first_row): (&[Planes], usize),
        fragments: &mut [Fragment],
    ) {
        outlined!(simd, {
            let (fragments, viewport, shape) = (fragments, *self.viewport, self.shape);
            for fragment in &mut *fragments {
                let ([column, row], planes) = (
                    fragment.corner.map(usize::from),
                    &planes[fragment.planes as usize],
                );
                let depths = viewport.depths(fragment.places.get(simd, 2));
                let scale = if viewport.parallel.is_some() {
                    splat(simd, 1.0)
                } else {
                    depths
                };
                let second = (planes[WEIGHTS[0]].get(simd, 0) * scale).saturate();
                let third = (planes[WEIGHTS[1]].get(simd, 0) * scale)
                    .max(0.0)
                    .min(1.0 - second);
                fragment.weights.set(0, second);
                fragment.weights.set(1, third);
                fragment
                    .places
                    .set_all(viewport.places(pixels_of(simd, [column, first_row + row]), depths));
            }
            if shape.is_flat {
                let mut corners = Gathers::<S, BATCH, 2>::new(simd, &shape.corners);
                for fragment in &*fragments {
                    corners.push(fragment.indices(simd) * 2);
                }
                for (number, fragment) in fragments.iter_mut().enumerate() {
                    set_channels(channels_of(corners.pairs(number)), fragment);
                }
            } else {
                let mut corners = Gathers::<S, BATCH, 8>::new(simd, &shape.corners);
                for fragment in &*fragments {
                    corners.push(fragment.indices(simd) * 8);
                }
                for (number, fragment) in fragments.iter_mut().enumerate() {
                    let words = corners.eights(number);
                    let (own, second, third) = (
                        channels_of([words[0], words[1]]),
                        weight_of(fragment.weights.get(simd, 0)),
                        weight_of(fragment.weights.get(simd, 1)),
                    );
                    let changes = each!(part => words[2 + part].bitcast::<u16>().scaled(second) + words[5 + part].bitcast::<u16>().scaled(third));
                    set_channels(each!(part => own[part] + changes[part]), fragment);
                }
            }
            let ((matrix, shift), toward_sun) = (lighting.for_normals, self.shading.air.toward_sun);
            for fragment in fragments {
                let normal = transformed(matrix, shift, fragment.normals.all(simd));
                let side = fragment.numbers.get(simd, 0).bitcast::<u32>() << 31;
                let unit = (1.0 / length(normal).max(1e-6)).with_sign_of(side.bitcast());
                let sun = fragment
                    .shows(simd)
                    .keep((dot(normal, toward_sun) * unit).max(0.0));
                fragment.normals.set_all(each!(c => normal[c] * unit));
                fragment.sun.set(0, sun);
            }
        })
    }

    #[inline(never)]
    fn add_shadow<S: Simd>(
        &self,
        simd: S,
        shadow: &Shadow,
        lookups: &mut ShadowLookups,
        fragments: &mut [Fragment],
    ) {
        outlined!(simd, {
            let (fragments, lookups, map) = (fragments, lookups, &*shadow.map);
            let (matrix, shift) = (
                Mat3::from(shadow.lookup.matrix3) * self.to_world().0,
                Vec3::from(shadow.lookup.translation) + Vec3::Z * BIAS,
            );
            let (mut waiting, mut count, shaded) = ([0; BATCH], 0, shadow.shaded);
            for (number, fragment) in fragments.iter().enumerate() {
                let point = transformed(matrix, shift, fragment.places.all(simd));
                let inside = shaded.holds(point) & fragment.sun.get(simd, 0).simd_gt(0.0);
                lookups.set(count, point, inside);
                waiting[count] = number as u8;
                count += usize::from(inside.any_true());
            }
            if count == 0 {
                return;
            }
            map.look_up(simd, lookups, count);
            for (lookup, &number) in waiting[..count].iter().enumerate() {
                let sun = &mut fragments[usize::from(number)].sun;
                sun.set(0, sun.get(simd, 0) * (1.0 - lookups.shade(simd, lookup)));
            }
        })
    }

    /// Makes the colours linear, and multiplies them by the light on them.
    #[inline(never)]
    fn light<S: Simd>(&self, simd: S, lighting: &Lighting, fragments: &mut [Fragment]) {
        outlined!(simd, {
            let (fragments, draw, (to_world, eye)) = (fragments, self.draw, self.to_world());
            let Lighting {
                sunlight,
                ambient,
                ambient_upward,
                color,
                ..
            } = *lighting;
            if self.lamps.is_empty() && !draw.sunlight.has_edge() {
                let sunlight = sunlight * draw.sunlight.share;
                for fragment in fragments {
                    let (up, sun, albedo) = (
                        fragment.normals.get(simd, 2),
                        fragment.sun.get(simd, 0),
                        fragment.colors.all(simd),
                    );
                    fragment.colors.set_all(each!(c => sun.mul_add(sunlight[c], up.mul_add(ambient_upward[c], ambient[c])) * (albedo[c] * albedo[c])));
                }
                return;
            }
            for fragment in fragments {
                let (normal, offset) = (
                    fragment.normals.all(simd),
                    transformed(to_world, eye, fragment.places.all(simd)),
                );
                let (sun, mut lamplight) = (
                    fragment.sun.get(simd, 0) * draw.sunlight.at(offset),
                    [splat(simd, 0.0); 3],
                );
                for (lamp, place) in &self.lamps {
                    lamp.shine(
                        each!(c => place[c] - offset[c]),
                        Some(normal),
                        &mut lamplight,
                    );
                }
                let light = each!(c => lamplight[c].mul_add(color[c], normal[2].mul_add(ambient_upward[c], ambient[c])));
                let albedo = fragment.colors.all(simd);
                fragment.colors.set_all(
                    each!(c => sun.mul_add(sunlight[c], light[c]) * (albedo[c] * albedo[c])),
                );
            }
        })
    }

    /// Lays the air over the light, and the result on the canvas.
    #[inline(never)]
    fn encode<S: Simd>(
        &self,
        half: S,
        lighting: &Lighting,
        fragments: &[Fragment],
        canvas: &mut Canvas,
    ) {
        outlined!(half, {
            let (simd, (to_world, eye), dithers) = (half.wide(), self.to_world(), dithers(half));
            let (is_classic, stride, pixels) = (
                self.shading.style == Style::Classic,
                canvas.stride,
                &mut canvas.pixels[..],
            );
            if let Some(haze) = lighting
                .haze
                .filter(|haze| haze.cover >= 1.0 && !is_classic)
            {
                let haze = Haze::splat(simd, haze);
                for fragment in fragments {
                    fragment.write(
                        half,
                        (encoded(simd, fragment, haze, false), None),
                        (pixels, stride),
                        &dithers,
                    );
                }
                return;
            }
            for fragment in fragments {
                let haze = match lighting.haze {
                    Some(haze) => Haze::splat(simd, haze),
                    None => Haze::at(
                        self.shading,
                        transformed(to_world, eye, fragment.places.all(simd)),
                    ),
                };
                let fades = (fragment.shows(simd) & haze.cover.simd_lt(1.0)).any_true();
                let drawn = encoded(simd, fragment, haze, is_classic);
                fragment.write(
                    half,
                    (drawn, fades.then_some(haze.cover)),
                    (pixels, stride),
                    &dithers,
                );
            }
        })
    }
}

/// Those of a triangle's first corner, as [`Shape::corners`] has them.
#[inline(always)]
fn channels_of<S: Simd>([bytes, halves]: [Words<S>; 2]) -> [Shorts<S>; 3] {
    let Texels([even, odd]) = Texels::from_pixels(bytes);
    [even, odd, halves.bitcast()]
}

#[inline(always)]
fn set_channels<S: Simd>([even, odd, rest]: [Shorts<S>; 3], fragment: &mut Fragment) {
    let (first, last) = (Texels([even, odd]), Texels([rest; 2]));
    fragment.normals.set_all(each!(c => first.fixed(c)));
    fragment
        .colors
        .set_all([first.fixed(3), last.fixed(0), last.fixed(2)]);
}

#[inline(always)]
fn encoded<S: Simd>(
    simd: S,
    fragment: &Fragment,
    haze: Haze<Floats<S>>,
    is_classic: bool,
) -> Texels<S> {
    let light = each!(c => shoulder(fragment.colors.get(simd, c)));
    Texels::from_rgb(match is_classic {
        true => each!(c => light[c].sqrt().mul_add(haze.gain[c], haze.lift[c])),
        false => each!(c => light[c].mul_add(haze.gain[c], haze.lift[c]).sqrt()),
    })
}
