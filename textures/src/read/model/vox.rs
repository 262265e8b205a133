//! MagicaVoxel's files: models, a palette, and a graph of nodes that places them.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{Affine3A, Mat3, Vec3};

use super::voxels::surface;
use crate::{Error, Mesh, Model, Part};

/// Its axes are right-handed.
const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

fn damaged(cause: &str) -> Error {
    Error::damaged("MagicaVoxel file", cause)
}

type Dictionary<'a> = HashMap<&'a [u8], &'a [u8]>;

fn text<'a>(dictionary: &Dictionary<'a>, key: &str) -> Option<&'a str> {
    str::from_utf8(dictionary.get(key.as_bytes())?).ok()
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn word(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(*self.0.split_off(..4)?.first_chunk()?))
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.word()? as usize;
        self.0.split_off(..length)
    }

    fn dictionary(&mut self) -> Option<Dictionary<'a>> {
        (0..self.word()?)
            .map(|_| Some((self.string()?, self.string()?)))
            .collect()
    }

    /// A chunk's name, its content and its children.
    fn chunk(&mut self) -> Option<(&'a [u8], Self, Self)> {
        let (name, content, children) = (
            self.0.split_off(..4)?,
            self.word()? as usize,
            self.word()? as usize,
        );
        Some((
            name,
            Self(self.0.split_off(..content)?),
            Self(self.0.split_off(..children)?),
        ))
    }
}

enum Node<'a> {
    Transform {
        name: &'a str,
        is_hidden: bool,
        child: u32,
        layer: u32,
        transform: Affine3A,
    },
    Group(Vec<u32>),
    Shape(u32),
}

#[derive(Default)]
struct Document<'a> {
    sizes: Vec<Vec3>,
    voxels: Vec<&'a [[u8; 4]]>,
    /// For the indices from 1 on.
    palette: Option<&'a [[u8; 4]; 255]>,
    glowing: HashSet<u32>,
    hidden_layers: HashSet<u32>,
    nodes: HashMap<u32, Node<'a>>,
    has_frames: bool,
}

/// The transform of a frame.
fn placing(frame: &Dictionary) -> Option<Affine3A> {
    let translation: Vec<f32> = text(frame, "_t")
        .unwrap_or("0 0 0")
        .split_whitespace()
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    // The column of the first and the second row's one entry, and each row's sign.
    let bits = usize::from(text(frame, "_r").unwrap_or("4").parse::<u8>().ok()?);
    let (first, second) = (bits & 3, bits >> 2 & 3);
    if first == second || first.max(second) > 2 {
        return None;
    }
    let row = |row: usize, column: usize| {
        Vec3::AXES[column]
            * if bits >> (4 + row) & 1 == 1 {
                -1.0
            } else {
                1.0
            }
    };
    let rotation =
        Mat3::from_cols(row(0, first), row(1, second), row(2, 3 - first - second)).transpose();
    let mirror = Affine3A::from_scale(MIRROR);
    Some(
        mirror
            * Affine3A::from_mat3_translation(
                rotation,
                Vec3::from(*translation.first_chunk::<3>()?),
            )
            * mirror,
    )
}

/// The palette of a file without one: six levels of each channel, and then ramps of red, green, blue and grey.
fn usual_color(entry: u8) -> [u8; 3] {
    const RAMP: [u8; 10] = [0xEE, 0xDD, 0xBB, 0xAA, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11];
    match entry.checked_sub(215) {
        None => [entry / 36, entry / 6 % 6, entry % 6].map(|step| 255 - 51 * step),
        Some(step) => [0, 1, 2].map(|channel| {
            if [channel, 3].contains(&(step / 10)) {
                RAMP[usize::from(step % 10)]
            } else {
                0
            }
        }),
    }
}

impl<'a> Document<'a> {
    fn take(&mut self, name: &[u8], mut content: Bytes<'a>) -> Option<()> {
        match name {
            b"SIZE" => self
                .sizes
                .push(glam::uvec3(content.word()?, content.word()?, content.word()?).as_vec3()),
            b"XYZI" => {
                let count = content.word()? as usize;
                self.voxels.push(content.0.as_chunks().0.get(..count)?);
            }
            b"RGBA" => self.palette = Some(content.0.as_chunks().0.first_chunk()?),
            b"MATL" | b"LAYR" | b"nTRN" | b"nGRP" | b"nSHP" => {
                let (number, attributes) = (content.word()?, content.dictionary()?);
                let is_hidden = text(&attributes, "_hidden") == Some("1");
                match name {
                    b"MATL" if text(&attributes, "_type") == Some("_emit") => {
                        _ = self.glowing.insert(number)
                    }
                    b"LAYR" if is_hidden => _ = self.hidden_layers.insert(number),
                    b"nTRN" => {
                        let (child, _, layer, frames) = (
                            content.word()?,
                            content.word()?,
                            content.word()?,
                            content.word()?,
                        );
                        let (name, transform) = (
                            text(&attributes, "_name").unwrap_or_default(),
                            placing(&content.dictionary()?)?,
                        );
                        self.has_frames |= frames > 1;
                        self.nodes.insert(
                            number,
                            Node::Transform {
                                name,
                                is_hidden,
                                child,
                                layer,
                                transform,
                            },
                        );
                    }
                    b"nGRP" => {
                        _ = self.nodes.insert(
                            number,
                            Node::Group(
                                (0..content.word()?)
                                    .map(|_| content.word())
                                    .collect::<Option<_>>()?,
                            ),
                        )
                    }
                    b"nSHP" => {
                        self.has_frames |= content.word()? > 1;
                        self.nodes.insert(number, Node::Shape(content.word()?));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Some(())
    }

    /// One of its models, round its middle: a mesh for what does not glow, and one for each colour that does.
    fn meshes(
        &self,
        number: usize,
        room: &mut Vec<u64>,
    ) -> Result<impl Iterator<Item = Mesh>, Error> {
        let (voxels, size) = self
            .voxels
            .get(number)
            .zip(self.sizes.get(number))
            .ok_or_else(|| damaged("a shape's voxels are not there"))?;
        let (rectangles, mut meshes) = (surface(voxels, room), BTreeMap::new());
        Model::check_triangles(2 * rectangles.len())?;
        for rectangle in rectangles {
            let entry = rectangle.color.saturating_sub(1);
            let color = self.palette.map_or(usual_color(entry), |palette| {
                [0, 1, 2].map(|channel| palette[usize::from(entry)][channel])
            });
            let glow = if self.glowing.contains(&rectangle.color.into()) {
                color
            } else {
                [0; 3]
            };
            let mesh = meshes.entry(glow).or_insert_with(|| Mesh {
                glow,
                ..Mesh::new(Vec::new(), Vec::new(), [255; 3])
            });
            let first = mesh.positions.len() as u32;
            mesh.positions.extend(
                rectangle
                    .corners()
                    .map(|corner| (corner - (size / 2.0).floor()) * MIRROR),
            );
            mesh.colors.extend([color; 4]);
            mesh.triangles
                .extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
        Ok(meshes.into_values())
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Model, Error> {
    let (mut document, mut model) = (Document::default(), Model::default());
    let (_, _, mut chunks) = Bytes(bytes.get(8..).unwrap_or_default())
        .chunk()
        .ok_or_else(|| damaged("it ends early"))?;
    while !chunks.0.is_empty() {
        let (name, content, _) = chunks.chunk().ok_or_else(|| damaged("it ends early"))?;
        document
            .take(name, content)
            .ok_or_else(|| damaged(&format!("its {} chunk cannot be read", name.escape_ascii())))?;
    }
    // Without a graph, several models are the frames of an animation.
    if document.has_frames || document.nodes.is_empty() && document.voxels.len() > 1 {
        model
            .warnings
            .push("only the first frame of its animation is shown".into());
    }
    if document.nodes.is_empty() {
        document.nodes.insert(0, Node::Shape(0));
    }
    let (mut waiting, mut seen, mut meshes, mut room) =
        (vec![(0, None)], HashSet::new(), HashMap::new(), Vec::new());
    while let Some((number, parent)) = waiting.pop() {
        let node = document
            .nodes
            .get(&number)
            .ok_or_else(|| damaged("a node is not there"))?;
        if !seen.insert(number) && !matches!(node, Node::Shape(_)) {
            return Err(damaged("a node has two parents, or lies inside itself"));
        }
        match *node {
            Node::Transform {
                is_hidden, layer, ..
            } if is_hidden || document.hidden_layers.contains(&layer) => {}
            Node::Transform {
                name,
                child,
                transform,
                ..
            } => waiting.push((
                child,
                Some(model.push_part(Part::new(name, parent, transform))?),
            )),
            Node::Group(ref children) => {
                waiting.extend(children.iter().rev().map(|&child| (child, parent)))
            }
            Node::Shape(shape) => {
                if let std::collections::hash_map::Entry::Vacant(new) = meshes.entry(shape) {
                    new.insert(
                        document
                            .meshes(shape as usize, &mut room)?
                            .map(|mesh| model.push_mesh(mesh))
                            .collect::<Result<Vec<_>, _>>()?,
                    );
                }
                model.push_part(Part {
                    meshes: meshes[&shape].clone(),
                    ..Part::new("", parent, Affine3A::IDENTITY)
                })?;
            }
        }
    }
    Ok(model)
}
