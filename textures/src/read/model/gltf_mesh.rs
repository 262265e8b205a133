//! A glTF's primitives and their materials.

use std::collections::{HashMap, hash_map::Entry};
use std::sync::Arc;

use glam::{Affine2, Vec2};
use gltf_json::material::AlphaMode;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Material};

use super::accessor::{Buffers, Uri, damaged, item, known, turned};
use super::folder::Folder;
use crate::{Error, Mesh, MeshTexture, Model, Picture, Wrap};

/// What has been added to the model so far.
#[derive(Default)]
pub(super) struct Meshes {
    meshes: HashMap<usize, Vec<usize>>,
    pictures: HashMap<usize, Arc<Picture>>,
    triangles: usize,
}

/// From linear light to sRGB.
fn encoded(light: [f32; 3]) -> [u8; 3] {
    light.map(|light| {
        let value = if light > 0.003_130_8 {
            1.055 * light.powf(1.0 / 2.4) - 0.055
        } else {
            12.92 * light
        };
        (value * 255.0).round() as u8
    })
}

/// The vertices of one primitive.
struct Vertices<'a, 'b> {
    primitive: &'a Primitive,
    buffers: &'a mut Buffers<'b>,
    /// Those of its accessors that it keeps.
    used: Vec<u32>,
}

impl Vertices<'_, '_> {
    /// It is empty if the primitive lacks the attribute.
    fn list<T, const N: usize>(
        &mut self,
        semantic: Semantic,
        convert: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>, Error> {
        let Some(&accessor) = self.primitive.attributes.get(&Valid(semantic)) else {
            return Ok(Vec::new());
        };
        let elements = self.buffers.elements(accessor)?;
        self.used
            .iter()
            .map(|&vertex| elements.get(vertex as usize).map(&convert))
            .collect()
    }
}

impl Meshes {
    /// Tells which of the model's meshes its primitives are.
    pub fn add(
        &mut self,
        index: Index<gltf_json::Mesh>,
        buffers: &mut Buffers,
        folder: &mut Folder,
        model: &mut Model,
    ) -> Result<Vec<usize>, Error> {
        if !self.meshes.contains_key(&index.value()) {
            let mut added = Vec::new();
            for primitive in &item(&buffers.root.meshes, index, "mesh")?.primitives {
                if let Some(mesh) =
                    self.primitive(primitive, buffers, folder, &mut model.warnings)?
                {
                    added.push(model.push_mesh(mesh)?);
                }
            }
            self.meshes.insert(index.value(), added);
        }
        Ok(self.meshes[&index.value()].clone())
    }

    fn primitive(
        &mut self,
        primitive: &Primitive,
        buffers: &mut Buffers,
        folder: &mut Folder,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Mesh>, Error> {
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else {
            return Ok(None);
        };
        let count = buffers.elements(positions)?.len();
        let indices = primitive
            .indices
            .map(|indices| buffers.elements(indices))
            .transpose()?;
        let length = indices.as_ref().map_or(count, |indices| indices.len());
        Model::check_triangles((self.triangles + length / 3).max(count / 8))?;
        let indices: Vec<u32> = indices.map_or_else(
            || (0..count as u32).collect(),
            |indices| indices.all().map(|[index]| index as u32).collect(),
        );
        let mut triangles: Vec<[u32; 3]> = match known(primitive.mode, "a primitive's mode")? {
            Mode::Triangles => indices.as_chunks().0.to_vec(),
            Mode::TriangleStrip => (indices.array_windows().enumerate())
                .map(|(number, &[a, b, c])| {
                    if number % 2 == 0 {
                        [a, b, c]
                    } else {
                        [a, c, b]
                    }
                })
                .collect(),
            Mode::TriangleFan => indices
                .array_windows()
                .skip(1)
                .map(|&[b, c]| [indices[0], b, c])
                .collect(),
            _ => {
                warnings.push("its points and lines are not drawn".into());
                return Ok(None);
            }
        };
        self.triangles += triangles.len();
        if primitive.targets.is_some() {
            warnings.push("its morph targets (shape keys) are not shown".into());
        }
        // Many primitives may each use a little of one long list.
        let used = if count > 3 * triangles.len() {
            let own = (0..triangles.len() as u32)
                .map(|number| [0, 1, 2].map(|corner| 3 * number + corner))
                .collect();
            std::mem::replace(&mut triangles, own).into_flattened()
        } else {
            (0..count as u32).collect()
        };
        let usual = Material::default();
        let material = primitive.material.map_or(Ok(&usual), |material| {
            item(&buffers.root.materials, material, "material")
        })?;
        let mut vertices = Vertices {
            primitive,
            buffers,
            used,
        };
        let mut mesh = Mesh::new(
            vertices.list(Semantic::Positions, turned)?,
            triangles,
            [255; 3],
        );
        mesh.normals = vertices.list(Semantic::Normals, turned)?;
        mesh.colors = vertices.list(Semantic::Colors(0), encoded)?;
        let joints = vertices.list(Semantic::Joints(0), |joints: [f32; 4]| joints)?;
        for (joints, weights) in joints
            .into_iter()
            .zip(vertices.list(Semantic::Weights(0), |weights: [f32; 4]| weights)?)
        {
            let sum: f32 = weights.iter().sum();
            let weights = if sum.is_normal() {
                weights.map(|weight| weight / sum)
            } else {
                [1.0, 0.0, 0.0, 0.0]
            };
            mesh.joints.push(std::array::from_fn(|joint| {
                (joints[joint] as u16, weights[joint])
            }));
        }
        if primitive
            .attributes
            .contains_key(&Valid(Semantic::Joints(1)))
        {
            warnings.push("only the first four joints of each vertex move it".into());
        }
        let shows = self.dress(&mut mesh, material, &mut vertices, folder, warnings)?;
        Ok(Some(mesh).filter(|mesh| shows && !mesh.triangles.is_empty()))
    }

    /// Tells whether any of it is opaque.
    fn dress(
        &mut self,
        mesh: &mut Mesh,
        material: &Material,
        vertices: &mut Vertices,
        folder: &mut Folder,
        warnings: &mut Vec<String>,
    ) -> Result<bool, Error> {
        let (extensions, base) = (
            material.extensions.clone().unwrap_or_default(),
            &material.pbr_metallic_roughness,
        );
        let ([color @ .., alpha], texture) = match &extensions.pbr_specular_glossiness {
            Some(older) => (older.diffuse_factor.0, &older.diffuse_texture),
            None => (base.base_color_factor.0, &base.base_color_texture),
        };
        let strength = extensions
            .emissive_strength
            .map_or(1.0, |strength| strength.emissive_strength.0);
        (mesh.color, mesh.glow) = (
            encoded(color),
            encoded(material.emissive_factor.0.map(|light| light * strength)),
        );
        mesh.is_two_sided = material.double_sided;
        mesh.texture = self.texture(texture.as_ref(), vertices, folder)?;
        mesh.glow_texture = self.texture(material.emissive_texture.as_ref(), vertices, folder)?;
        let cutoff = match known(material.alpha_mode, "an alpha mode")? {
            AlphaMode::Opaque => return Ok(true),
            AlphaMode::Mask => material.alpha_cutoff.unwrap_or_default().0,
            AlphaMode::Blend => {
                warnings.push("its translucent materials are drawn opaque, with holes where a texture is mostly clear".into());
                alpha.max(1e-3) / 2.0
            }
        };
        mesh.texture
            .iter_mut()
            .for_each(|texture| texture.alpha_cutoff = (cutoff / alpha * 255.0).ceil() as u8);
        Ok(alpha >= cutoff)
    }

    fn texture(
        &mut self,
        info: Option<&Info>,
        vertices: &mut Vertices,
        folder: &mut Folder,
    ) -> Result<Option<MeshTexture>, Error> {
        let (Some(info), root) = (info, vertices.buffers.root) else {
            return Ok(None);
        };
        let transform = info
            .extensions
            .as_ref()
            .and_then(|extensions| extensions.texture_transform.clone())
            .unwrap_or_default();
        let matrix = Affine2::from_scale_angle_translation(
            transform.scale.0.into(),
            -transform.rotation.0,
            transform.offset.0.into(),
        );
        let set = Semantic::TexCoords(transform.tex_coord.unwrap_or(info.tex_coord));
        let coordinates = vertices.list(set, |place: [f32; 2]| {
            matrix.transform_point2(Vec2::from(place))
        })?;
        if coordinates.is_empty() {
            return Ok(None);
        }
        let texture = item(&root.textures, info.index, "texture")?;
        let (image, number) = (
            item(&root.images, texture.source, "image")?,
            texture.source.value(),
        );
        if let Entry::Vacant(new) = self.pictures.entry(number) {
            let inside = |error: Error| Error::new(format_args!("its image {number}: {error}"));
            let picture = match (
                image
                    .uri
                    .as_deref()
                    .map(|uri| Uri::new(uri, folder))
                    .transpose()?,
                image.buffer_view,
            ) {
                (Some(Uri::File(path)), _) => folder.picture(&path)?,
                (Some(Uri::Data(bytes)), _) => folder.decode(&bytes).map_err(inside)?,
                (None, Some(view)) => folder
                    .decode(vertices.buffers.view(view)?)
                    .map_err(inside)?,
                (None, None) => return Err(damaged("an image has no data")),
            };
            new.insert(picture);
        }
        let mut made = MeshTexture::new(self.pictures[&number].clone(), coordinates);
        if let Some(sampler) = texture.sampler {
            let sampler = item(&root.samplers, sampler, "sampler")?;
            made.is_pixelated = sampler.mag_filter == Some(Valid(MagFilter::Nearest));
            made.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        Ok(Some(made))
    }
}
