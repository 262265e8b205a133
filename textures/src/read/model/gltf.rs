//! A glTF's container, its nodes and its skins.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::{Affine3A, Vec4};
use gltf_json::{Index, Node, Root};

use super::accessor::{Buffers, Uri, damaged, item, turned_matrix};
use super::gltf_animation::{self, turned_property};
use super::{folder::Folder, gltf_mesh::Meshes};
use crate::error::{quoted, refuse};
use crate::model::animation::transform_of;
use crate::{Error, Model, Part};

/// Those that are read. Of the others, only ones that change nothing but the lighting may be required.
const EXTENSIONS: [&str; 3] = [
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_lights_punctual",
];

/// The document, and a GLB's buffer.
fn parse(bytes: &[u8]) -> Result<(Root, &[u8]), Error> {
    let (mut text, mut binary) = (bytes, &[][..]);
    if let Some(mut rest) = bytes.strip_prefix(b"glTF") {
        let word = |rest: &mut &[u8]| {
            Some(u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?) as usize)
        };
        let (version, length) = (word(&mut rest), word(&mut rest));
        if version == Some(1) {
            refuse!("this is glTF 1.0; export it as glTF 2.0");
        }
        rest = length
            .and_then(|length| bytes.get(12..length))
            .ok_or_else(|| damaged("it ends early"))?;
        let mut chunk = || {
            let (length, _) = (word(&mut rest)?, word(&mut rest)?);
            rest.split_off(..length)
        };
        (text, binary) = (
            chunk().ok_or_else(|| damaged("it ends early"))?,
            chunk().unwrap_or_default(),
        );
    }
    let root = Root::from_str(encoding_rs::UTF_8.decode(text).0.trim_end_matches('\0'))
        .map_err(damaged)?;
    Ok((root, binary))
}

pub(super) fn files(bytes: &[u8], folder: &Folder) -> Vec<PathBuf> {
    let Ok((root, _)) = parse(bytes) else {
        return Vec::new();
    };
    let uris = (root.buffers.iter().map(|buffer| &buffer.uri))
        .chain(root.images.iter().map(|image| &image.uri));
    let file = |uri: &String| match Uri::new(uri, folder) {
        Ok(Uri::File(path)) => Some(path),
        _ => None,
    };
    uris.flatten().filter_map(file).collect()
}

fn part_of(node: &Node, parent: Option<usize>) -> Part {
    let name = node.name.as_deref().unwrap_or_default();
    if let Some(matrix) = &node.matrix {
        return Part::new(name, parent, turned_matrix(matrix));
    }
    let padded = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
    let values = [
        padded(node.translation.unwrap_or_default()),
        node.rotation.unwrap_or_default().0,
        padded(node.scale.unwrap_or([1.0; 3])),
    ];
    let properties: [Vec4; 3] =
        std::array::from_fn(|property| turned_property(property, values[property]));
    Part {
        properties,
        ..Part::new(name, parent, transform_of(properties))
    }
}

/// The nodes at the top of the scene that is shown.
fn top_nodes(root: &Root) -> Result<Vec<Index<Node>>, Error> {
    if !root.scenes.is_empty() {
        return Ok(
            item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?
                .nodes
                .clone(),
        );
    }
    let children: std::collections::HashSet<_> = root
        .nodes
        .iter()
        .flat_map(|node| node.children.iter().flatten())
        .collect();
    Ok((0..root.nodes.len() as u32)
        .map(Index::new)
        .filter(|node| !children.contains(node))
        .collect())
}

pub(super) fn decode(bytes: &[u8], folder: &mut Folder) -> Result<Model, Error> {
    let (root, binary) = parse(bytes)?;
    let is_unread = |name: &&String| {
        !EXTENSIONS.contains(&name.as_str()) && !name.starts_with("KHR_materials_")
    };
    if let Some(name) = root.extensions_required.iter().find(is_unread) {
        refuse!(
            "it needs the glTF extension {}, which is not read; export it without compression, with PNG or JPEG textures",
            quoted(name)
        );
    }
    for uri in root.images.iter().filter_map(|image| image.uri.as_deref()) {
        Uri::new(uri, folder)?;
    }
    let (mut buffers, mut meshes, mut model) = (
        Buffers::new(&root, binary, folder)?,
        Meshes::default(),
        Model::default(),
    );
    // For each node that is shown, its part.
    let (mut parts, mut skins) = (HashMap::new(), Vec::new());
    let mut waiting: Vec<_> = top_nodes(&root)?
        .into_iter()
        .rev()
        .map(|node| (node, None))
        .collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = item(&root.nodes, index, "node")?;
        let mut part = part_of(node, parent);
        if let Some(mesh) = node.mesh {
            part.meshes = meshes.add(mesh, &mut buffers, folder, &mut model)?;
        }
        if let Some(skin) = node.skin {
            let count = item(&root.skins, skin, "skin")?.joints.len();
            let mut joints = part
                .meshes
                .iter()
                .flat_map(|&mesh| model.meshes()[mesh].joints.as_flattened());
            if joints.any(|&(joint, weight)| weight != 0.0 && usize::from(joint) >= count) {
                return Err(damaged("a vertex names a joint that its skin lacks"));
            }
            part.skin = Some(
                skins
                    .iter()
                    .position(|&other| other == skin)
                    .unwrap_or_else(|| {
                        skins.push(skin);
                        skins.len() - 1
                    }),
            );
        }
        let part = model.push_part(part)?;
        if parts.insert(index.value(), part).is_some() {
            return Err(damaged(format_args!(
                "node {} has two parents, or lies inside itself",
                index.value()
            )));
        }
        waiting.extend(
            node.children
                .iter()
                .flatten()
                .rev()
                .map(|&child| (child, Some(part))),
        );
    }
    for skin in skins.into_iter().map(|skin| &root.skins[skin.value()]) {
        let matrices = skin
            .inverse_bind_matrices
            .map(|matrices| buffers.elements(matrices))
            .transpose()?;
        let joint = |(number, node): (usize, &Index<Node>)| {
            let part = parts
                .get(&node.value())
                .ok_or_else(|| damaged("a joint is not in the scene"))?;
            let unbind = matrices
                .as_ref()
                .map(|matrices| matrices.get(number))
                .transpose()?;
            let unbind = unbind.as_ref().map_or(Affine3A::IDENTITY, turned_matrix);
            if unbind.is_finite() {
                Ok((*part, unbind))
            } else {
                Err(damaged("a joint's matrix is not finite"))
            }
        };
        model.skins.push(
            skin.joints
                .iter()
                .enumerate()
                .map(joint)
                .collect::<Result<_, _>>()?,
        );
    }
    for animation in &root.animations {
        model
            .animations
            .push(gltf_animation::decode(animation, &parts, &mut buffers)?);
    }
    Ok(model)
}
