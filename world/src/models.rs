//! The models of a world, and where they go.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use skyridge_system as system;
use skyridge_textures::Model;

use crate::{Art, Error, Placement};

/// A model, and the index of the animation that its rule names.
pub(crate) type Loaded = (Arc<Model>, Option<usize>);

/// A model, and where it goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelRule {
    /// A `.gltf`, `.glb`, `.obj` or `.vox` file.
    pub art: Art,
    /// In world units. Without one, it has the file's own size.
    pub height: Option<f32>,
    /// Where the middle of its base goes. Models do not go along the tour.
    pub placement: Placement,
    /// Heading, pitch and roll, in degrees. Scattered ones stand upright, and each faces its own way.
    pub look: [f32; 3],
    /// The name of the animation that it plays in a loop, or its number from 1.
    pub animation: Option<String>,
    /// Chooses the places of many.
    pub seed: u32,
}

impl ModelRule {
    /// A rule for a model at its own size, which faces north.
    pub fn new(art: Art, placement: Placement) -> Self {
        Self {
            art,
            height: None,
            placement,
            look: [0.0; 3],
            animation: None,
            seed: 1,
        }
    }

    /// Those that its file names.
    pub(crate) fn other_files(&self) -> Vec<PathBuf> {
        self.art
            .file()
            .map_or(Vec::new(), |path| Model::files_of(path))
    }

    fn load(&self) -> Result<Model, Error> {
        let Art::File(path) = &self.art else {
            return self.art.decode(Model::decode);
        };
        Model::open(path).map_err(|error| {
            let (message, name) = (error.to_string(), format!("{}: ", path.display()));
            self.art
                .fault(message.strip_prefix(&name).unwrap_or(&message))
        })
    }

    /// Reads each rule's model, and each file once; and finds its animation.
    pub(crate) fn load_all(rules: &[Self]) -> Result<Vec<Loaded>, Error> {
        let mut files: HashMap<PathBuf, Arc<Model>> = HashMap::new();
        let load = |rule: &Self| {
            let file = rule
                .art
                .file()
                .and_then(|path| system::canonicalize(path).ok());
            let model = match file.as_ref().and_then(|file| files.get(file)) {
                Some(model) => model.clone(),
                None => Arc::new(rule.load()?),
            };
            files.extend(file.map(|file| (file, model.clone())));
            let animation = rule
                .animation
                .as_deref()
                .map(|name| rule.animation_in(&model, name))
                .transpose()?;
            Ok((model, animation))
        };
        rules.iter().map(load).collect()
    }

    fn animation_in(&self, model: &Model, name: &str) -> Result<usize, Error> {
        let names = || model.animations().iter().map(|animation| animation.name());
        let by_number = || {
            name.parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&index| index < model.animations().len())
        };
        let found = model
            .animation(name)
            .or_else(|| names().position(|other| other.eq_ignore_ascii_case(name)))
            .or_else(by_number);
        found.ok_or_else(|| {
            let names: Vec<_> = (1..)
                .zip(names())
                .take(20)
                .map(|(number, name)| {
                    if name.is_empty() {
                        format!("\"{number}\"")
                    } else {
                        format!("{name:?}")
                    }
                })
                .collect();
            self.art.fault(format_args!(
                "it has no animation {name:?}; it has {}",
                if names.is_empty() {
                    "none".into()
                } else {
                    names.join(", ")
                }
            ))
        })
    }
}
