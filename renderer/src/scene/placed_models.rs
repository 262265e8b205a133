//! A scene's models and their instances.

use glam::Vec3;
use skyridge_textures::Model;

use super::Scene;
use super::models::{ModelArt, ModelId, ModelInstance};

impl Scene {
    /// Takes in a model for instances.
    pub fn add_model(&mut self, model: &Model) -> ModelId {
        self.models.art.push(ModelArt::new(model));
        ModelId(self.models.art.len() as u32 - 1)
    }

    /// A model that it has taken in, with the names of its parts and animations.
    pub fn model(&self, model: ModelId) -> Option<&Model> {
        Some(&self.models.art.get(model.0 as usize)?.model)
    }

    /// The models that are placed one by one.
    pub fn instances(&self) -> &[ModelInstance] {
        &self.models.placed
    }

    /// The same, to add to, move or remove between frames.
    pub fn instances_mut(&mut self) -> &mut Vec<ModelInstance> {
        &mut self.models.placed
    }

    /// The world position at a time of a point on an instance's part, such as a gun's muzzle. The point is given as it
    /// lies in the model at rest.
    pub fn position_on(
        &self,
        instance: &ModelInstance,
        part: usize,
        point: Vec3,
        time: f64,
    ) -> Option<Vec3> {
        let (art, mut rest, mut pose) = (
            self.models.art.get(instance.model.0 as usize)?,
            Vec::new(),
            Vec::new(),
        );
        art.model.pose(None, &[], &mut rest);
        art.pose(instance, time, &mut pose);
        let transform = art.placing(instance)? * *pose.get(part)? * rest[part].inverse();
        Some(self.foot_of(instance) + transform.transform_point3(point))
            .filter(|position| position.is_finite())
    }

    /// An instance's position, with its altitude from 0.
    pub(crate) fn foot_of(&self, instance: &ModelInstance) -> Vec3 {
        let ground = || {
            (self
                .altitude_at(instance.position.truncate().as_dvec2())
                .ok()
                .flatten())
            .unwrap_or(*self.heightmap().altitude_range().start())
        };
        instance.position + Vec3::Z * if instance.on_ground { ground() } else { 0.0 }
    }

    pub(crate) fn has_models(&self) -> bool {
        !self.models.placed.is_empty()
            || self
                .sprites
                .scattered
                .iter()
                .any(|grid| grid.model.is_some())
    }
}
