//! Finds which triangle each pixel shows, and where in it.
//!
//! Packets that lie aside or face away are culled. The rest are [set up](super::setup) and [filled](super::fill) a few at a
//! time, each step in a short loop of its own, so that the processor overlaps their long chains of arithmetic.

use glam::{Affine3A, Mat3, Vec3};

use super::blocks::List;
use super::setup::{Projected, Setups};
use crate::scene::models::shape::{GROUP, Shape, stretch_of};
use crate::scene::models::{ModelArt, texture::Mipmaps};
use crate::shade::viewport::Viewport;
use crate::simd::*;

/// The planes of a block of eight pixels by two rows. A shadow map has only the first.
pub(super) const KEY: usize = 0;
/// Twice the triangle's number from 1, and 1 more if it is seen from behind; or 0 for none.
pub(super) const TRIANGLE: usize = 1;
/// The weights of its second and third corner; in perspective, times the key.
pub(super) const WEIGHTS: [usize; 2] = [2, 3];

/// So many pairs of rows are filled at once, whether or not a triangle has them, which saves the processor many wrong guesses.
pub(super) const PAIRS_AT_ONCE: usize = 2;

/// So many packets take each step together.
const BATCH: usize = 8;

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
    pub viewport: Viewport,
    pub shape: &'a Shape,
    /// To offsets from the eye.
    pub transform: Affine3A,
    pub is_two_sided: bool,
    /// Nothing is drawn with a key above this plane's: the factors of a pixel's column and row, and a constant.
    pub limit: Option<Vec3>,
    pub cutout: Option<Cutout<'a>>,
}

/// From a mesh's axes to pixels from the viewport's centre, times the depth in perspective; and to the depth.
#[derive(Clone, Copy)]
pub(super) struct Projecting {
    pub matrix: Mat3,
    pub shift: Vec3,
    /// Where that centre lies in the target, whose pixels have their centres at whole numbers.
    pub centre: [f32; 2],
    /// The sign of the area of a triangle that shows its front.
    pub front: f32,
}

/// In a mesh's axes.
struct Frustum {
    /// The four planes round the target.
    sides: [(Vec3, f32); 4],
    /// If backs do not show: the way from the eye to a point is that point times the first, plus the second.
    sight: Option<(f32, Vec3)>,
}

impl Frustum {
    /// Which of sixteen packets may show.
    #[inline(always)]
    fn holds<S: Simd>(&self, simd: S, spheres: &[[f32; WIDE]; 4], cones: &[[f32; WIDE]; 4]) -> u32 {
        let (centres, radii) = (each!(c => Floats::load_array(simd, spheres[c])), Floats::load_array(simd, spheres[3]));
        let mut least = splat(simd, f32::MAX);
        for side in self.sides {
            least = least.min(dot(centres, side.0) + side.1);
        }
        let inside = (least + radii).simd_ge(0.0).bits();
        let Some((factor, shift)) = self.sight else {
            return inside;
        };
        let way = each!(c => centres[c].mul_add(factor, shift[c]));
        let along = each!(c => way[c] * Floats::load_array(simd, cones[c]));
        let sines = Floats::load_array(simd, cones[3]);
        let margin = length(way).mul_add(sines, radii * factor);
        inside & !(along[0] + along[1] + along[2]).simd_gt(margin).bits()
    }
}

/// Draws a mesh.
pub(super) struct Job<'a, const PLANES: usize>(pub Raster<'a, PLANES>, pub &'a mut RasterBuffer);

impl<const PLANES: usize> Kernel for Job<'_, PLANES> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (Self(mut raster, buffer), simd) = (self, simd.wide());
        let (shape, (projecting, frustum)) = (raster.shape, raster.projecting());
        let (mut batch, mut count) = ([0; BATCH], 0);
        buffer.touched = [usize::MAX, 0];
        for (group, sphere) in shape.groups.iter().enumerate() {
            if (frustum.sides.iter()).any(|side| side.0.dot(sphere.truncate()) + side.1 < -sphere.w) {
                continue;
            }
            let (first, mut inside) = (group * GROUP, 0);
            let bounds = shape.spheres[first / WIDE..].iter().zip(&shape.cones[first / WIDE..]);
            for (vector, (spheres, cones)) in bounds.take(GROUP / WIDE).enumerate() {
                inside |= u64::from(frustum.holds(simd, spheres, cones)) << (vector * WIDE);
            }
            for bit in set_bits(inside & u64::MAX >> GROUP.saturating_sub(shape.packets.len() - first)) {
                (batch[count], count) = (first + bit, count + 1);
                if count == BATCH {
                    raster.draw(simd, &projecting, &batch[..std::mem::take(&mut count)], buffer);
                }
            }
        }
        if count > 0 {
            raster.draw(simd, &projecting, &batch[..count], buffer);
        }
    }
}

impl<const PLANES: usize> Raster<'_, PLANES> {
    #[inline(always)]
    fn projecting(&self) -> (Projecting, Frustum) {
        let Viewport { to_camera, focal, centre, parallel, .. } = self.viewport;
        let scaled = Mat3::from_diagonal(Vec3::new(focal, focal, 1.0)) * to_camera;
        let matrix = scaled * Mat3::from(self.transform.matrix3);
        let projecting = Projecting {
            matrix,
            shift: scaled * Vec3::from(self.transform.translation),
            centre: [centre.x - 0.5, centre.y - 0.5 - self.target.first_row as f32],
            front: matrix.as_dmat3().determinant().signum() as f32,
        };
        let (stretch, mut sides) = (stretch_of(self.transform), [(Vec3::ZERO, 0.0); 4]);
        for (side, plane) in sides.iter_mut().enumerate() {
            let (axis, sign) = (side / 2, [1.0, -1.0][side % 2]);
            let edge = [self.target.columns, self.target.rows][axis][side % 2] as f32 - 0.5 - projecting.centre[axis];
            let (tilt, constant) = if parallel.is_some() { (0.0, edge) } else { (edge, 0.0) };
            let (normal, scale) = (
                Vec3::AXES[axis] - Vec3::Z * tilt,
                sign / (stretch * (focal * focal + tilt * tilt).sqrt()),
            );
            *plane = (matrix.transpose() * normal * scale, (projecting.shift.dot(normal) - constant) * scale);
        }
        // What is not a number culls nothing.
        let inverse = self.transform.matrix3.inverse();
        let sight = (!self.is_two_sided).then_some(match parallel {
            Some(_) => (0.0, inverse * to_camera.row(2)),
            None => (1.0, (inverse * self.transform.translation).into()),
        });
        (projecting, Frustum { sides, sight })
    }

    #[inline(never)]
    fn draw<S: Simd>(&mut self, simd: S, projecting: &Projecting, packets: &[usize], buffer: &mut RasterBuffer) {
        outlined!(simd, {
            let count = self.set_up(simd, projecting, packets, &mut buffer.projected, &mut buffer.setups);
            self.fill(simd, &mut buffer.setups[..count], &mut buffer.touched);
        })
    }
}
