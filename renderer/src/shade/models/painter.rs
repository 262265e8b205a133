//! Shades the pixels that show one mesh: its colour, the light on it, and the air before it.
//!
//! Each step is a loop over a batch of [`Fragments`] that is short enough to keep its values in registers.

mod air;
mod finish;
mod surface;

use glam::{Mat3, Vec3};

use super::blocks::{BATCH, blocks_across};
use super::draw::{Draw, Shadow};
use super::fragments::{Drawn, Fragments};
use super::lighting::{Haze, Lighting, Looks};
use super::painted::{Painted, Place};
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
    fragments: Fragments,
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
        let lamps = shading.view.lamps_near(middle, draw.radius);
        let lighting = draw.lighting.get_or_init(|| {
            let is_small =
                draw.radius < SMALL * draw.middle.length() || viewport.parallel.is_some();
            let haze = is_small.then(|| {
                outlined!(
                    simd,
                    Haze::at(shading, each!(c => splat(simd, middle[c])))
                        .lanes()
                        .lane(0)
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
                sight: (is_small && lamps.is_empty()).then(|| {
                    let ahead = viewport.to_camera.row(2);
                    viewport
                        .parallel
                        .map_or(draw.middle / draw.middle.dot(ahead), |_| ahead)
                }),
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
            lamps,
            lighting,
        }
    }

    /// Takes the blocks in the places that are listed. Those `shadows` may fall on them.
    #[inline(always)]
    pub fn shade<S: Simd>(
        &self,
        (half, simd): (S, impl Simd),
        drawn: &mut Drawn,
        shadows: (&Binned<Shadow>, &[u64]),
        buffer: &mut PainterBuffer,
        painted: &mut Painted,
    ) {
        let (fragments, count) = (&mut buffer.fragments, painted.places.len());
        // Of one length, since a short batch costs much more for each block.
        let length = count.div_ceil(count.div_ceil(BATCH)).next_multiple_of(2);
        let mut room = Places::new(simd);
        if let Some(haze) = self.lighting.haze {
            fragments.haze.set(0, Haze::splat(simd, haze));
        }
        for (places, painted) in painted.batches(length) {
            self.take(half, drawn, places, fragments);
            if let Some(shape) = self.shape {
                self.read_corners(simd, shape, fragments);
            }
            if let Some((_, mapping)) = self.textures[0] {
                self.read_mapping(simd, mapping, fragments);
            }
            painted.iter().for_each(|words| prefetch_whole(&**words));
            match self.lighting.for_normals {
                Some(for_normals) => self.face(simd, for_normals, fragments),
                None => self.face_in_mesh(simd, fragments),
            }
            if let Some((texture, _)) = self.textures[0] {
                self.read_texels(simd, (0, texture), fragments, &mut room);
            }
            if let Some((texture, mapping)) = self.textures[1] {
                self.read_mapping(simd, mapping, fragments);
                self.read_texels(simd, (1, texture), fragments, &mut room);
            }
            for &entry in shadows.1 {
                self.add_shadow(
                    simd,
                    shadows.0.get(entry),
                    &mut buffer.lookups,
                    (places, fragments),
                );
            }
            let is_opaque = match self.lighting.haze {
                Some(haze) => haze.cover >= 1.0,
                None => self.find_haze(half, places, fragments),
            };
            self.finish(simd, (fragments, is_opaque), painted);
        }
    }

    #[inline(never)]
    fn add_shadow<S: Simd>(
        &self,
        simd: S,
        shadow: &Shadow,
        lookups: &mut ShadowLookups,
        (places, fragments): (&[Place], &mut Fragments),
    ) {
        outlined!(simd, {
            let (fragments, (matrix, shift), shaded) =
                (fragments, shadow.to_map(BIAS), shadow.shaded);
            let (mut vectors, mut inside, mut queue) =
                ([0; BATCH], 0, shadow.map.queue(simd, lookups));
            let mut sunlit = fragments.sunlit(simd);
            if self.lighting.haze.is_none() {
                // A large mesh mostly reaches beyond a shadow's columns.
                let columns = blocks_across(shadow.columns.map(usize::from));
                let mut reached = 0;
                for (block, &[column, _]) in places.iter().enumerate() {
                    reached |=
                        u64::from(columns.contains(&column.into())) << (block * LANES / S::LANES);
                }
                sunlit &= reached;
            }
            // Bits tell which to load. Stores to places that depend on a long chain would hold up the loads after them.
            for (lookup, vector) in set_bits(sunlit).enumerate() {
                let point = transformed(matrix, shift, fragments.places.get(simd, vector));
                let holds = shaded.holds(point) & fragments.sun.get(simd, vector).simd_gt(0.0);
                vectors[lookup] = vector as u8;
                inside |= u64::from(holds.any_true()) << lookup;
                queue.push(point, holds);
            }
            for (lookup, vector) in
                set_bits(inside).map(|lookup| (lookup, usize::from(vectors[lookup])))
            {
                let texels = queue.load(lookup);
                // Few of a model's blocks lie in a shadow.
                if texels.may_shade() {
                    let sun = fragments.sun.get(simd, vector) * (1.0 - texels.shade());
                    fragments.sun.set(vector, sun);
                }
            }
        })
    }
}
