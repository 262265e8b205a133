//! Finds which triangle each pixel shows, and where in it.
//!
//! Packets that lie aside or face away are culled. The rest are [set up](super::setup) and [filled](super::fill) a few at a
//! time, each step in a short loop of its own, so that the processor overlaps their long chains of arithmetic.

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};

use super::blocks::List;
use super::setup::{Projected, Setups};
use crate::scene::models::shape::{GROUP, Shape, stretch_of};
use crate::scene::models::{ModelArt, texture::Mipmaps};
use crate::shade::viewport::{Viewport, transformed};
use crate::simd::*;

/// The planes of a block of eight pixels by two rows. A shadow map has only the first.
pub(super) const KEY: usize = 0;
/// Twice the triangle's number from 1, and 1 more if it is seen from behind. Where the key is 0, this and the
/// weights are those of an earlier mesh.
pub(super) const TRIANGLE: usize = 1;
/// The weights of its second and third corner; in perspective, times the key.
pub(super) const WEIGHTS: [usize; 2] = [2, 3];

/// So many pairs of rows are filled at once, whether or not a triangle has them, which saves the processor many wrong guesses.
pub(super) const PAIRS_AT_ONCE: usize = 2;

/// So many packets take each step together.
const BATCH: usize = 20;

/// A thread's memory.
#[derive(Default)]
pub(super) struct RasterBuffer {
    projected: [Projected; BATCH],
    setups: [Setups; BATCH],
    /// The first column of blocks that the last mesh may have been drawn in, and the one after the last.
    pub touched: [usize; 2],
}

/// Pixels to draw into: columns of blocks, from the one that holds the first of `columns`.
pub(super) struct Target<'a, const PLANES: usize> {
    pub vectors: &'a mut [[List<1>; PLANES]],
    /// The blocks of a column, with room for [`PAIRS_AT_ONCE`] from the last on.
    pub stride: usize,
    pub first_row: usize,
    /// Each from the first to the one after the last. Rows count from `first_row`.
    pub columns: [usize; 2],
    pub rows: [usize; 2],
}

/// The holes in a mesh.
#[derive(Clone, Copy)]
pub(super) struct Cutout<'a> {
    pub texture: &'a Mipmaps,
    pub coordinates: &'a [u32],
    pub cutoff: u8,
}

pub(super) fn cutout_of(art: &ModelArt, mesh: usize, level: usize) -> Option<Cutout<'_>> {
    let (cutoff, own) = (
        art.model.meshes()[mesh].texture.as_ref()?.alpha_cutoff,
        &art.meshes[mesh],
    );
    let texture = own.textures[0]
        .as_deref()
        .filter(|texture| texture.least_alpha < cutoff)?;
    Some(Cutout {
        texture,
        coordinates: &own.levels[level].coordinates[0],
        cutoff,
    })
}

pub(super) struct Raster<'a, const PLANES: usize> {
    pub target: Target<'a, PLANES>,
    pub viewport: &'a Viewport,
    pub shape: &'a Shape,
    pub projecting: &'a Projecting,
    /// Nothing is drawn with a key above this plane's: the factors of a pixel's column and row, and a constant.
    pub limit: Option<Vec3>,
    pub cutout: Option<Cutout<'a>>,
}

/// From a mesh's axes to pixels from the viewport's centre, times the depth in perspective; and to the depth.
#[derive(Clone, Copy)]
pub(super) struct Projecting {
    pub matrix: Mat3,
    pub shift: Vec3,
    /// At most so many pixels at depth 1 are one of the mesh's units.
    pub scale: f32,
    /// The sign of the area of a triangle that shows its front.
    pub front: f32,
    /// If backs do not show: in the mesh's axes, the way from the eye to a point is that point times the first, plus the second.
    pub sight: Option<(f32, Vec3)>,
}

impl Projecting {
    /// For a transform to offsets from the eye.
    pub fn new(viewport: &Viewport, transform: Affine3A, is_two_sided: bool) -> Self {
        let scaled = Mat3::from_diagonal(Vec3::new(viewport.focal, viewport.focal, 1.0))
            * viewport.to_camera;
        let (matrix, stretch) = (
            scaled * Mat3::from(transform.matrix3),
            stretch_of(transform),
        );
        // Scaled first, or the determinant might overflow. What is not a number culls nothing.
        let inverse = (transform.matrix3 / stretch).inverse() / stretch;
        Self {
            matrix,
            shift: scaled * Vec3::from(transform.translation),
            scale: viewport.focal * stretch,
            front: matrix.as_dmat3().determinant().signum() as f32,
            sight: (!is_two_sided).then_some(match viewport.parallel {
                Some(_) => (0.0, inverse * viewport.to_camera.row(2)),
                None => (1.0, (inverse * transform.translation).into()),
            }),
        }
    }
}

/// The planes left of the target, over it, right of it and under it. A projected sphere is outside one if its own column or
/// row, less its depth times the tilt and the constant, is further out than its radius times the margin.
struct Frustum {
    tilts: Vec4,
    constants: Vec4,
    margins: Vec4,
}

impl Frustum {
    const OUTWARD: Vec4 = Vec4::new(-1.0, -1.0, 1.0, 1.0);

    #[inline(always)]
    fn holds(&self, projecting: &Projecting, sphere: Vec4) -> bool {
        let Vec3 { x, y, z } = projecting.matrix * sphere.truncate() + projecting.shift;
        let beyond = (Vec4::new(x, y, x, y) - self.tilts * z - self.constants) * Self::OUTWARD;
        !beyond.cmpgt(self.margins * sphere.w).any()
    }

    /// Which of sixteen packets may show.
    #[inline(always)]
    fn sift<S: Simd>(
        &self,
        simd: S,
        projecting: &Projecting,
        spheres: &[[f32; WIDE]; 4],
        cones: &[[f32; WIDE]; 4],
    ) -> u32 {
        let (centres, radii) = (
            each!(c => Floats::load_array(simd, spheres[c])),
            Floats::load_array(simd, spheres[3]),
        );
        let (place, mut hidden) = (transformed(projecting.matrix, projecting.shift, centres), 0);
        for side in 0..4 {
            let beyond = place[2]
                .mul_add(-self.tilts[side], place[side % 2] - self.constants[side])
                * Self::OUTWARD[side];
            hidden |= beyond.simd_gt(radii * self.margins[side]).bits();
        }
        if let Some((factor, shift)) = projecting.sight {
            let way = each!(c => centres[c].mul_add(factor, shift[c]));
            let along = each!(c => way[c] * Floats::load_array(simd, cones[c]));
            let margin = length(way).mul_add(Floats::load_array(simd, cones[3]), radii * factor);
            hidden |= (along[0] + along[1] + along[2]).simd_gt(margin).bits();
        }
        (!hidden as u16).into()
    }
}

/// Draws a mesh.
pub(super) struct Job<'a, 'b, const PLANES: usize>(
    pub &'b mut Raster<'a, PLANES>,
    pub &'b mut RasterBuffer,
);

impl<const PLANES: usize> Kernel for Job<'_, '_, PLANES> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (Self(raster, buffer), simd) = (self, simd.wide());
        let (shape, projecting, frustum) = (raster.shape, raster.projecting, raster.frustum());
        let (mut batch, mut count) = ([0; BATCH], 0);
        buffer.touched = [usize::MAX, 0];
        for (group, &sphere) in shape.groups.iter().enumerate() {
            if !frustum.holds(projecting, sphere) {
                continue;
            }
            let (first, mut inside) = (group * GROUP, 0);
            let bounds = shape.spheres[first / WIDE..]
                .iter()
                .zip(&shape.cones[first / WIDE..]);
            for (vector, (spheres, cones)) in bounds.take(GROUP / WIDE).enumerate() {
                inside |=
                    u64::from(frustum.sift(simd, projecting, spheres, cones)) << (vector * WIDE);
            }
            for bit in
                set_bits(inside & u64::MAX >> GROUP.saturating_sub(shape.packets.len() - first))
            {
                if count == BATCH {
                    raster.draw(simd, &batch[..std::mem::take(&mut count)], buffer);
                }
                (batch[count], count) = (first + bit, count + 1);
            }
        }
        if count > 0 {
            raster.draw(simd, &batch[..count], buffer);
        }
    }
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    /// Where the viewport's centre lies in the target, whose pixels have their centres at whole numbers.
    #[inline(always)]
    pub fn centre(&self) -> Vec2 {
        self.viewport.centre - Vec2::new(0.5, 0.5 + self.target.first_row as i32 as f32)
    }

    #[inline(always)]
    fn frustum(&self) -> Frustum {
        let (Target { columns, rows, .. }, Vec2 { x, y }) = (&self.target, self.centre());
        let edges =
            Vec4::from([columns[0], rows[0], columns[1], rows[1]].map(|edge| edge as i32 as f32))
                - 0.5
                - Vec4::new(x, y, x, y);
        let (tilts, constants) = match self.viewport.parallel {
            Some(_) => (Vec4::ZERO, edges),
            None => (edges, Vec4::ZERO),
        };
        let slopes = tilts / self.viewport.focal;
        Frustum {
            tilts,
            constants,
            margins: (slopes * slopes + 1.0).sqrt() * self.projecting.scale,
        }
    }

    #[inline(never)]
    fn draw<S: Simd>(&mut self, simd: S, packets: &[usize], buffer: &mut RasterBuffer) {
        outlined!(simd, {
            let kept = self.set_up(simd, packets, &mut buffer.projected, &mut buffer.setups);
            if kept != 0 {
                self.fill(simd, (&mut buffer.setups, kept), &mut buffer.touched);
            }
        })
    }
}
