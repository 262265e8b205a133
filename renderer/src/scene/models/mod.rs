//! Models in the world: their art, where they stand, and their poses.

mod collapse;
mod instance;
pub(crate) mod mapping;
pub(crate) mod mesh;
pub(crate) mod shape;
pub(crate) mod texture;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use skyridge_textures::{MeshTexture, Model};

use super::revision::Revision;
pub use instance::{ModelId, ModelInstance};
use mesh::MeshArt;
use shape::{Shape, box_of, box_round};
use texture::Mipmaps;

#[derive(Default)]
pub(crate) struct Models {
    pub art: Vec<ModelArt>,
    pub placed: Vec<ModelInstance>,
}

pub(crate) struct ModelArt {
    pub model: Model,
    pub meshes: Vec<MeshArt>,
    /// At rest.
    pub bounds: [Vec3; 2],
    /// No other model of any scene has it.
    pub number: u64,
}

/// A mesh on a part, in a pose.
pub(crate) struct Piece {
    pub part: usize,
    pub mesh: usize,
    /// To the model's axes.
    pub transform: Affine3A,
    /// In place of the mesh's own, if it has a skin.
    pub bent: Option<Arc<Shape>>,
}

impl ModelArt {
    pub fn new(model: &Model) -> Self {
        let mut known = HashMap::new();
        let mut mipmaps = |texture: &MeshTexture| {
            let key = (
                Arc::as_ptr(&texture.picture),
                texture.wrap.map(|wrap| wrap as u8),
                texture.is_pixelated,
            );
            Arc::clone(
                known
                    .entry(key)
                    .or_insert_with(|| Arc::new(Mipmaps::new(texture))),
            )
        };
        Self {
            meshes: model
                .meshes()
                .iter()
                .map(|mesh| MeshArt::new(mesh, &mut mipmaps))
                .collect(),
            bounds: model.bounds(),
            model: model.clone(),
            number: Revision::new().number,
        }
    }

    /// World units for each of its own. A flat model is as long as it is asked to be high.
    pub fn scale(&self, height: Option<f32>) -> f32 {
        let size = self.bounds[1] - self.bounds[0];
        height.map_or(1.0, |height| {
            height
                / if size.z > 1e-5 * size.max_element() {
                    size.z
                } else {
                    size.max_element()
                }
        })
    }

    /// From its axes to the world's, round an instance's position; `None` if that cannot be drawn.
    pub fn placing(&self, instance: &ModelInstance) -> Option<Affine3A> {
        let ([low, high], scale) = (self.bounds, self.scale(instance.height));
        let origin = instance.origin.unwrap_or(low.midpoint(high).with_z(low.z));
        let placing =
            Affine3A::from_mat3(instance.rotation() * scale) * Affine3A::from_translation(-origin);
        (scale > 0.0 && placing.is_finite() && instance.position.is_finite()).then_some(placing)
    }

    /// Fills in an instance's pose at a time, and tells a box round it in the model's axes.
    pub fn pose(&self, instance: &ModelInstance, time: f64, pose: &mut Vec<Affine3A>) -> [Vec3; 2] {
        let animation = instance.animation.and_then(|index| {
            let duration = self.model.animations().get(index)?.duration();
            let since = (time - instance.start_time) * f64::from(instance.speed);
            Some((
                index,
                instance.playback.seconds(since, duration.into())? as f32,
            ))
        });
        self.model.pose(animation, &instance.motions, pose);
        if animation.is_none() && instance.motions.is_empty() {
            return self.bounds;
        }
        let mut bounds = box_of([]);
        for (part, mesh) in self.meshes_of_parts() {
            let own = if self.model.skinning(part, mesh, pose).is_some() {
                // A skin stays near its joints.
                let ([low, high], margin) = (
                    box_of(pose.iter().map(|part| part.translation.into())),
                    self.bounds[0].distance(self.bounds[1]),
                );
                [low - margin, high + margin]
            } else {
                box_round(self.meshes[mesh].levels[0].shape.bounds, pose[part])
            };
            bounds = box_of(
                bounds
                    .into_iter()
                    .filter(|_| bounds[0].x <= bounds[1].x)
                    .chain(own),
            );
        }
        bounds
    }

    fn meshes_of_parts(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = (self.model.parts().iter().enumerate())
            .flat_map(|(index, part)| part.meshes().iter().map(move |&mesh| (index, mesh)));
        all.filter(|&(_, mesh)| !self.model.meshes()[mesh].triangles.is_empty())
    }

    /// Those that are not scaled away.
    pub fn pieces(&self, pose: &[Affine3A]) -> impl Iterator<Item = Piece> {
        self.meshes_of_parts().filter_map(move |(part, mesh)| {
            let bent = (self.model.skinning(part, mesh, pose))
                .map(|skin| Arc::new(self.meshes[mesh].bent(&self.model.meshes()[mesh], skin)));
            let transform = if bent.is_some() {
                Affine3A::IDENTITY
            } else {
                pose[part]
            };
            transform
                .matrix3
                .determinant()
                .is_normal()
                .then_some(Piece {
                    part,
                    mesh,
                    transform,
                    bent,
                })
        })
    }

    /// A piece's level for cells of this width in its own units, and its triangles there.
    pub fn shape<'a>(&'a self, piece: &'a Piece, width: f32) -> (usize, &'a Arc<Shape>) {
        let mesh = &self.meshes[piece.mesh];
        let level = if piece.bent.is_some() {
            0
        } else {
            mesh.level_for(width)
        };
        (
            level,
            piece.bent.as_ref().unwrap_or(&mesh.levels[level].shape),
        )
    }
}
