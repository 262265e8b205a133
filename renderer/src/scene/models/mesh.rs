//! A mesh, ready for drawing at several levels of detail.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use skyridge_textures::{Mesh, MeshTexture};

use super::collapse::Collapser;
use super::mapping::{self, Mapping};
use super::shape::{self, Shape, Vertex, box_of};
use super::texture::Mipmaps;
use crate::simd::each;

/// A coarser level is kept if it has at most this share of the last one's triangles. Fewer than so many need none.
const SAVING: f32 = 0.75;
const FEWEST_TRIANGLES: usize = 48;
/// Collapsing the edges of a larger mesh would take too long.
const MOST_COLLAPSED: usize = 1 << 15;
/// In cells: how far that may move the surface, which is as far as a side of a cell lies from its middle.
const TOLERANCE: f32 = 0.5;

pub(crate) struct Level {
    /// Vertices within a cell this wide have become one.
    cell: f32,
    pub shape: Arc<Shape>,
    /// For the texture and the glow's.
    pub mappings: [Mapping; 2],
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
        let mapped = |&vertices: &[u32; 3]| {
            let corners = vertices.map(corner);
            let positions = corners.map(|corner| corner.position);
            let channels =
                shape::channels_of(corners, shape::normal_of(positions), mesh.is_two_sided);
            mapping::Triangle {
                vertices,
                positions,
                normals: channels.map(|[x, y, z, ..]| [x, y, z]),
            }
        };
        Self {
            cell,
            shape: Shape::new(
                triangles.iter().map(|triangle| triangle.map(corner)),
                mesh.is_two_sided,
            )
            .into(),
            mappings: [&mesh.texture, &mesh.glow_texture].map(|texture| {
                texture.as_ref().map_or_else(Mapping::default, |texture| {
                    Mapping::new(texture, &Vec::from_iter(triangles.iter().map(mapped)))
                })
            }),
            triangles,
        }
    }
}

/// Rossignac and Borrel's vertex clustering: the triangles that are left, and the new positions.
fn clustered(triangles: &[[u32; 3]], positions: &[Vec3], cell: f32) -> (Vec<[u32; 3]>, Vec<Vec3>) {
    let (mut numbers, mut sums, mut clusters) =
        (HashMap::new(), Vec::new(), vec![None; positions.len()]);
    let mut cluster = |vertex: u32| {
        *clusters[vertex as usize].get_or_insert_with(|| {
            let position = positions[vertex as usize];
            let number = *numbers
                .entry((position / cell).floor().as_ivec3())
                .or_insert(sums.len());
            sums.resize(sums.len().max(number + 1), glam::DVec4::ZERO);
            sums[number] += position.as_dvec3().extend(1.0);
            number
        })
    };
    let mut seen = HashSet::new();
    let is_kept = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(&mut cluster);
        a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b]))
    };
    let triangles = triangles.iter().copied().filter(is_kept).collect();
    let mean = |number: usize| (sums[number].truncate() / sums[number].w).as_vec3();
    (
        triangles,
        clusters
            .into_iter()
            .map(|number| number.map_or(Vec3::ZERO, mean))
            .collect(),
    )
}

impl MeshArt {
    pub fn new(mesh: &Mesh, mut mipmaps: impl FnMut(&MeshTexture) -> Arc<Mipmaps>) -> Self {
        let mut levels = vec![Level::new(mesh, 0.0, &mesh.triangles, &mesh.positions)];
        let [low, high] = box_of(mesh.positions.iter().copied());
        let size = (high - low).max_element();
        let collapser = (FEWEST_TRIANGLES + 1..=MOST_COLLAPSED)
            .contains(&mesh.triangles.len())
            .then(|| Collapser::new(mesh));
        // Powers of two, so that the meshes of a model share their cells.
        let mut power = (size / (mesh.triangles.len() as f32).sqrt()).log2().ceil();
        while let (Some(last), cell) = (levels.last(), power.exp2())
            && last.triangles.len() > FEWEST_TRIANGLES
            && cell.is_normal()
            && cell < size / 2.0
        {
            let (triangles, positions) = match collapser
                .as_ref()
                .map(|collapser| collapser.collapse(TOLERANCE * cell))
            {
                Some(collapsed) => clustered(&collapsed.triangles, &collapsed.positions, cell),
                None => clustered(&mesh.triangles, &mesh.positions, cell),
            };
            if !triangles.is_empty()
                && (triangles.len() as f32) < SAVING * last.triangles.len() as f32
            {
                levels.push(Level::new(mesh, cell, &triangles, &positions));
            }
            power += 1.0;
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
                .map(|triangle| each!(corner => vertices[triangle[corner] as usize])),
            mesh.is_two_sided,
        )
    }
}
