//! Shades the pixels that show one mesh: its colour, the light on it, and the air before it.
//!
//! Each step is a loop over a batch of [`Fragment`]s that is short enough to keep its values in registers.

mod finish;
mod surface;

use glam::{Mat3, Vec3};

use super::blocks::BATCH;
use super::draw::{Draw, Shadow};
use super::fragments::{Drawn, Fragment};
use super::lighting::{Haze, Lighting, Looks};
use super::painted::{PaintedBlock, Place};
use super::shadow_map::ShadowLookups;
use crate::scene::lamps::Lamp;
use crate::scene::models::{mapping::Mapping, shape::Shape, texture::Mipmaps};
use crate::shade::viewport::{Viewport, transformed};
use crate::shade::{Shading, binned::Binned};
use crate::simd::*;

/// In texels: how far toward the sun a point is moved, so that a model does not streak itself with its shadow.
const BIAS: f32 = 0.8;
/// The air is the same all over a mesh whose radius is less than this share of its distance.
const SMALL: f32 = 0.04;

pub(super) struct Painter<'a> {
    shading: &'a Shading<'a>,
    viewport: &'a Viewport,
    draw: &'a Draw,
    /// Unless the texture's mapping tells all that its corners would.
    shape: Option<&'a Shape>,
    /// That of its colour, and that of its glow.
    textures: [Option<(&'a Mipmaps, &'a Mapping)>; 2],
    lamps: Vec<(&'a Lamp, Vec3)>,
    lighting: &'a Lighting,
}

/// A thread's memory.
#[derive(Default)]
pub(super) struct PainterBuffer {
    fragments: [Fragment; BATCH],
    pub lookups: ShadowLookups,
}

/// From a place in the picture's axes to an offset from the true eye.
#[inline]
fn to_world(viewport: &Viewport, draw: &Draw) -> (Mat3, Vec3) {
    (
        viewport.to_camera.transpose(),
        Vec3::Z * (2.0 * draw.water.unwrap_or(0.0)),
    )
}

impl<'a> Painter<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        shading: &'a Shading<'a>,
        viewport: &'a Viewport,
        (draw, shape): (&'a Draw, &'a Shape),
    ) -> Self {
        let art = &shading.view.scene.models.art[draw.model.0 as usize];
        let (mesh, own) = (&art.model.meshes()[draw.mesh], &art.meshes[draw.mesh]);
        let (middle, has_colors) = (
            draw.middle + to_world(viewport, draw).1,
            mesh.texture.is_none() || !mesh.colors.is_empty() || draw.bent.is_some(),
        );
        let lighting = draw.lighting.get_or_init(|| {
            let is_small =
                draw.radius < SMALL * draw.middle.length() || viewport.parallel.is_some();
            let haze = is_small.then(|| {
                outlined!(
                    simd,
                    Haze::at(shading, each!(c => splat(simd, middle[c]))).first()
                )
            });
            let looks = Looks {
                mesh,
                tint: draw.tint,
                glow: draw.glow,
                projecting: &draw.projecting,
                transform: draw.transform,
                to_camera: viewport.to_camera,
                has_colors,
            };
            Lighting::new(shading, looks, (middle, draw.sunlight.share), haze)
        });
        Self {
            shading,
            viewport,
            draw,
            shape: Some(shape).filter(|_| has_colors),
            textures: [0, 1].map(|which| {
                own.textures[which]
                    .as_deref()
                    .zip(Some(&own.levels[draw.level].mappings[which]))
            }),
            lamps: shading.view.lamps_near(middle, draw.radius),
            lighting,
        }
    }

    /// Takes the blocks in some places. Those `shadows` may fall on them.
    #[inline(always)]
    pub fn shade<S: Simd>(
        &self,
        half: S,
        (drawn, places): (&mut Drawn, &[Place]),
        shadows: (&Binned<Shadow>, &[u64]),
        buffer: &mut PainterBuffer,
        blocks: &mut [PaintedBlock],
    ) {
        let simd = half.wide();
        let mut room = Places::new(simd);
        // Of one length, since a short batch costs much more for each block.
        let length = places.len().div_ceil(places.len().div_ceil(BATCH));
        for (places, blocks) in places.chunks(length).zip(blocks.chunks_mut(length)) {
            let fragments = &mut buffer.fragments[..places.len()];
            self.take(simd, drawn, places, fragments);
            if let Some(shape) = self.shape {
                self.read_corners(simd, shape, fragments);
            }
            if let Some((_, mapping)) = self.textures[0] {
                self.read_mapping(simd, mapping, fragments);
            }
            self.face(simd, fragments, blocks);
            if let Some((texture, _)) = self.textures[0] {
                self.read_texels(simd, (0, texture), fragments, &mut room);
            }
            if let Some((texture, mapping)) = self.textures[1] {
                self.read_mapping(simd, mapping, fragments);
                self.read_texels(simd, (1, texture), fragments, &mut room);
            }
            for &entry in shadows.1 {
                self.add_shadow(simd, shadows.0.get(entry), &mut buffer.lookups, fragments);
            }
            self.finish(half, (fragments, places), blocks);
        }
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
            let (fragments, (matrix, shift), shaded) =
                (fragments, shadow.to_map(BIAS), shadow.shaded);
            let (mut waiting, mut queue) = ([0; BATCH], shadow.map.queue(simd, lookups));
            for (number, fragment) in fragments.iter().enumerate() {
                let point = transformed(matrix, shift, fragment.places.all(simd));
                let inside = shaded.holds(point) & fragment.sun.get(simd, 0).simd_gt(0.0);
                waiting[queue.len()] = number as u8;
                queue.push_if(inside.any_true(), point, inside);
            }
            for (lookup, &number) in waiting[..queue.len()].iter().enumerate() {
                let texels = queue.load(lookup);
                // Few of a model's blocks lie in a shadow.
                if texels.may_shade() {
                    let sun = &mut fragments[usize::from(number)].sun;
                    sun.set(0, sun.get(simd, 0) * (1.0 - texels.shade()));
                }
            }
        })
    }
}
