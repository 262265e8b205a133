//! What a mesh is drawn into, and how it lies there.

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::blocks::Block;
use crate::scene::models::shape::{Shape, stretch_of};
use crate::scene::models::{ModelArt, mapping::Mapping, texture::Mipmaps};
use crate::shade::viewport::Viewport;

/// The planes of a block. A shadow map has only the first.
pub(super) const KEY: usize = 0;
/// Twice the triangle's number from 1, and 1 more if it is seen from behind. Where the key is 0, this and the
/// weights are those of an earlier mesh.
pub(super) const TRIANGLE: usize = 1;
/// The weights of its second and third corner; in perspective, times the key.
pub(super) const WEIGHTS: [usize; 2] = [2, 3];

/// Pixels to draw into: columns of blocks, from the one that holds the first of `columns`.
pub(super) struct Target<'a, const PLANES: usize> {
    pub blocks: &'a mut [[Block; PLANES]],
    /// The blocks of a column.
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
    pub mapping: &'a Mapping,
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
        mapping: &own.levels[level].mappings[0],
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

impl<const PLANES: usize> Raster<'_, PLANES> {
    /// Whether filling tests keys against [`Self::limit_plane`].
    pub fn has_limit(&self) -> bool {
        PLANES > 1 && self.limit.is_some() || self.cutout.is_some()
    }

    /// For the target's own rows.
    pub fn limit_plane(&self) -> Vec3 {
        self.limit.map_or(Vec3::Z * 1e38, |limit| {
            limit.with_z(limit.y * self.target.first_row as i32 as f32 + limit.z)
        })
    }

    /// Where the viewport's centre lies in the target, whose pixels have their centres at whole numbers.
    #[inline(always)]
    pub fn centre(&self) -> Vec2 {
        self.viewport.centre - Vec2::new(0.5, 0.5 + self.target.first_row as i32 as f32)
    }
}
