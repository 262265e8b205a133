//! Putting a world's models in their places.

use std::collections::HashMap;
use std::sync::Arc;

use skyridge_renderer::{ModelInstance, Scatter};
use skyridge_textures::Model;

use super::{Stage, sprites};
use crate::models::Loaded;
use crate::{Diagnostic, Error, ModelRule, Placement, memory};

/// About what a scene keeps for a triangle at all levels of detail, and for a pixel of a texture.
const TRIANGLE_BYTES: u64 = 300;
const PIXEL_BYTES: u64 = 14;

fn height(rule: &ModelRule, model: &Model) -> f32 {
    rule.height.unwrap_or_else(|| {
        let [low, high] = model.bounds();
        let size = high - low;
        if size.z > 1e-5 * size.max_element() {
            size.z
        } else {
            size.max_element()
        }
    })
}

/// The height of the tallest that stands on the ground.
pub(super) fn tallest(rules: &[ModelRule], models: &[Loaded]) -> f32 {
    let standing = rules
        .iter()
        .zip(models)
        .filter(|(rule, _)| !matches!(rule.placement, Placement::Flying(_)));
    standing
        .map(|(rule, model)| height(rule, &model.0) * 4.0 / 3.0)
        .fold(0.0, f32::max)
}

impl Stage {
    pub(super) fn place_models(
        &mut self,
        rules: &[ModelRule],
        models: &[Loaded],
    ) -> Result<(), Error> {
        let mut added = HashMap::new();
        for (rule, (model, animation)) in rules.iter().zip(models) {
            let (name, key) = (rule.art.name().display(), Arc::as_ptr(model).addr());
            if !added.contains_key(&key) {
                let pictures = model
                    .meshes()
                    .iter()
                    .flat_map(|mesh| mesh.texture.iter().chain(&mesh.glow_texture));
                let pixels = pictures
                    .map(|texture| {
                        u64::from(texture.picture.width()) * u64::from(texture.picture.height())
                    })
                    .max();
                memory::check(
                    TRIANGLE_BYTES * model.triangle_count() as u64
                        + PIXEL_BYTES * pixels.unwrap_or(0)
                        + memory::SPARE_BYTES,
                )?;
                self.diagnostics.extend(
                    model
                        .warnings()
                        .iter()
                        .map(|warning| Diagnostic::warning(format!("{name}: {warning}"), None)),
                );
            }
            let id = *added
                .entry(key)
                .or_insert_with(|| self.scene.add_model(model));
            let mut instance = match rule.placement {
                Placement::Standing(place) => ModelInstance::standing(id, place),
                Placement::Flying(position) => ModelInstance::flying(id, position),
                _ => {
                    if !sprites::scatter(
                        &mut self.scene,
                        Scatter::of_model(id, 0, height(rule, model)),
                        &rule.placement,
                        rule.seed,
                    ) {
                        self.diagnostics.push(Diagnostic::warning(
                            format!("{name}: {}", self.why_not_scattered("models")),
                            None,
                        ));
                    }
                    continue;
                }
            };
            [instance.heading, instance.pitch, instance.roll] = rule.look;
            (instance.height, instance.animation) = (rule.height, *animation);
            self.scene.instances_mut().push(instance);
        }
        Ok(())
    }

    pub(super) fn why_not_scattered(&self, things: &str) -> String {
        match self.scene.plane() {
            None => "no dry land fits the rule that scatters it; widen `altitudes` or `max_slope`"
                .into(),
            Some(_) => {
                format!("{things} are scattered only on one map; cut that out with `region`")
            }
        }
    }
}
