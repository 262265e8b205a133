//! A mesh, ready for drawing at several levels of detail.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use skyridge_textures::{Mesh, MeshTexture};

use super::shape::{self, Shape, Vertex, box_of};
use super::texture::Mipmaps;
use crate::simd::AlignedWords;

/// The words that a triangle has in [`Level::coordinates`].
pub(crate) const COORDINATE_WORDS: u32 = 8;
/// A coarser level is kept if it has at most this share of the last one's triangles. Fewer than so many need none.
const SAVING: f32 = 0.6;
const FEWEST_TRIANGLES: usize = 48;

pub(crate) struct Level {
    /// Vertices within a cell this wide have become one.
    cell: f32,
    pub shape: Arc<Shape>,
    /// For the texture and the glow's: the first corner's coordinates, the changes to the others', and the logarithm of
    /// the texels in a unit of length.
    pub coordinates: [AlignedWords; 2],
    triangles: Vec<[u32; 3]>,
}

pub(crate) struct MeshArt {
    /// From the finest on.
    pub levels: Vec<Level>,
    pub textures: [Option<Arc<Mipmaps>>; 2],
}

fn vertex(mesh: &Mesh, index: usize) -> Vertex {
    Vertex {
        position: mesh.positions[index],
        normal: mesh.normals.get(index).copied().unwrap_or_default(),
        color: mesh.colors.get(index).copied().unwrap_or([255; 3]),
    }
}

fn coordinates(mesh: &Mesh, texture: &MeshTexture, triangles: &[[u32; 3]]) -> AlignedWords {
    let texels = texture.picture.width() as f32 * texture.picture.height() as f32;
    let words = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        let [u, v, w] = triangle.map(|vertex| texture.coordinates[vertex as usize]);
        let density =
            (texels * (v - u).perp_dot(w - u).abs() / (b - a).cross(c - a).length()).log2() / 2.0;
        [
            u.x,
            u.y,
            v.x - u.x,
            v.y - u.y,
            w.x - u.x,
            w.y - u.y,
            density,
            0.0,
        ]
        .map(f32::to_bits)
    };
    triangles.iter().flat_map(words).collect()
}

impl Level {
    /// `positions` are in place of the mesh's.
    fn new(mesh: &Mesh, cell: f32, triangles: &[[u32; 3]], positions: &[Vec3]) -> Self {
        let middle = |triangle: &[u32; 3]| {
            triangle
                .iter()
                .map(|&vertex| positions[vertex as usize])
                .sum()
        };
        let mut sorted: Vec<_> = triangles
            .iter()
            .map(|triangle| (middle(triangle), *triangle))
            .collect();
        shape::sort(&mut sorted);
        let triangles: Vec<_> = sorted.into_iter().map(|triangle| triangle.1).collect();
        let corner = |index: u32| Vertex {
            position: positions[index as usize],
            ..vertex(mesh, index as usize)
        };
        Self {
            cell,
            shape: Shape::new(
                triangles.iter().map(|triangle| triangle.map(corner)),
                mesh.is_two_sided,
            )
            .into(),
            coordinates: [&mesh.texture, &mesh.glow_texture].map(|texture| {
                texture.as_ref().map_or(AlignedWords::default(), |texture| {
                    coordinates(mesh, texture, &triangles)
                })
            }),
            triangles,
        }
    }

    /// Rossignac and Borrel's vertex clustering, if it saves enough.
    fn coarser(&self, mesh: &Mesh, cell: f32) -> Option<Self> {
        let (mut numbers, mut sums) = (HashMap::new(), Vec::new());
        let mut cluster = |position: Vec3| {
            let number = *numbers
                .entry((position / cell).floor().as_ivec3())
                .or_insert(sums.len());
            sums.resize(sums.len().max(number + 1), glam::DVec4::ZERO);
            sums[number] += position.as_dvec3().extend(1.0);
            number
        };
        let (clusters, mut seen): (Vec<_>, _) = (
            mesh.positions
                .iter()
                .map(|&position| cluster(position))
                .collect(),
            HashSet::new(),
        );
        let is_kept = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| clusters[vertex as usize]);
            a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b]))
        };
        let triangles: Vec<_> = self.triangles.iter().copied().filter(is_kept).collect();
        (!triangles.is_empty() && (triangles.len() as f32) < SAVING * self.triangles.len() as f32)
            .then(|| {
                let positions: Vec<_> = clusters
                    .iter()
                    .map(|&number| (sums[number].truncate() / sums[number].w).as_vec3())
                    .collect();
                Self::new(mesh, cell, &triangles, &positions)
            })
    }
}

impl MeshArt {
    pub fn new(mesh: &Mesh, mut mipmaps: impl FnMut(&MeshTexture) -> Arc<Mipmaps>) -> Self {
        let mut levels = vec![Level::new(mesh, 0.0, &mesh.triangles, &mesh.positions)];
        let [low, high] = box_of(mesh.positions.iter().copied());
        let size = (high - low).max_element();
        // Powers of two, so that the meshes of a model share their cells.
        let mut cell = (size / (mesh.triangles.len() as f32).sqrt())
            .log2()
            .ceil()
            .exp2();
        while let Some(last) = levels.last().filter(|last| {
            last.triangles.len() > FEWEST_TRIANGLES && cell.is_normal() && cell < size / 2.0
        }) {
            levels.extend(last.coarser(mesh, cell));
            cell *= 2.0;
        }
        Self {
            levels,
            textures: [&mesh.texture, &mesh.glow_texture]
                .map(|texture| texture.as_ref().map(&mut mipmaps)),
        }
    }

    /// The coarsest level whose cells are no wider than this.
    pub fn level_for(&self, width: f32) -> usize {
        self.levels
            .iter()
            .rposition(|level| level.cell <= width)
            .unwrap_or(0)
    }

    /// The finest level, with each vertex moved by a transform of its own.
    pub fn bent(&self, mesh: &Mesh, transform: impl Fn(usize) -> Affine3A) -> Shape {
        let moved = |index: usize| {
            let (vertex, transform) = (vertex(mesh, index), transform(index));
            Vertex {
                position: transform.transform_point3(vertex.position),
                normal: transform.transform_vector3(vertex.normal),
                ..vertex
            }
        };
        let vertices: Vec<_> = (0..mesh.positions.len()).map(moved).collect();
        Shape::new(
            self.levels[0]
                .triangles
                .iter()
                .map(|triangle| triangle.map(|index| vertices[index as usize])),
            mesh.is_two_sided,
        )
    }
}
