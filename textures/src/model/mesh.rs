//! Triangles that share a colour or a texture.

use std::sync::Arc;

use glam::{BVec3, Vec2, Vec3};

use crate::error::refuse;
use crate::{Error, Picture};

/// What a texture shows beyond its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The same again.
    #[default]
    Repeat,
    /// The same, mirrored each time.
    Mirror,
    /// Its edge.
    Clamp,
}

/// A picture on a mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshTexture {
    /// Meshes that share it share its memory.
    pub picture: Arc<Picture>,
    /// For each vertex: from 0, 0 at the picture's top left to 1, 1 at its bottom right.
    pub coordinates: Vec<Vec2>,
    /// Across, and down.
    pub wrap: [Wrap; 2],
    /// Whether its texels show as squares from close by.
    pub is_pixelated: bool,
    /// The mesh has holes where alpha is below this. It is 0 by default.
    pub alpha_cutoff: u8,
}

impl MeshTexture {
    /// One that repeats, and is filtered and opaque.
    pub fn new(picture: Arc<Picture>, coordinates: Vec<Vec2>) -> Self {
        Self {
            picture,
            coordinates,
            wrap: [Wrap::Repeat; 2],
            is_pixelated: false,
            alpha_cutoff: 0,
        }
    }
}

/// Triangles. The axes are the world's for a model that faces north: x to its right, y to its back and z up.
///
/// Lists for each vertex may be empty. The mesh's colour, its vertices' and its texture's are multiplied.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mesh {
    /// Its vertices.
    pub positions: Vec<Vec3>,
    /// The corners of each run counter-clockwise as seen from its front.
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex. Without them, triangles are shaded flat.
    pub normals: Vec<Vec3>,
    /// For each vertex.
    pub colors: Vec<[u8; 3]>,
    /// Red, green and blue.
    pub color: [u8; 3],
    /// A picture on it.
    pub texture: Option<MeshTexture>,
    /// The light that it gives off, whatever falls on it.
    pub glow: [u8; 3],
    /// A picture by which that is multiplied.
    pub glow_texture: Option<MeshTexture>,
    /// Whether triangles show from behind too.
    pub is_two_sided: bool,
    /// For each vertex: joints of its part's skin, and their weights.
    pub(crate) joints: Vec<[(u16, f32); 4]>,
}

impl Mesh {
    /// Flat-shaded triangles of one colour.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>, color: [u8; 3]) -> Self {
        Self {
            positions,
            triangles,
            normals: Vec::new(),
            colors: Vec::new(),
            color,
            texture: None,
            glow: [0; 3],
            glow_texture: None,
            is_two_sided: false,
            joints: Vec::new(),
        }
    }

    /// A box between two corners.
    pub fn cuboid(from: Vec3, to: Vec3, color: [u8; 3]) -> Self {
        const SIDES: [[u32; 4]; 6] = [
            [0, 2, 6, 4],
            [1, 5, 7, 3],
            [0, 4, 5, 1],
            [2, 3, 7, 6],
            [0, 1, 3, 2],
            [4, 6, 7, 5],
        ];
        let corner = |bits: u32| {
            Vec3::select(
                BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0),
                from.max(to),
                from.min(to),
            )
        };
        let triangles = SIDES
            .into_iter()
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self::new((0..8).map(corner).collect(), triangles.collect(), color)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        /// Squares of larger numbers would not be finite.
        const FARTHEST: f32 = 1e15;
        let (count, textures) = (
            self.positions.len(),
            self.texture.iter().chain(&self.glow_texture),
        );
        let lists = [self.normals.len(), self.colors.len(), self.joints.len()];
        if let Some(vertex) = self
            .triangles
            .as_flattened()
            .iter()
            .find(|&&vertex| vertex as usize >= count)
        {
            refuse!("a triangle names vertex {vertex}, and its mesh has {count}");
        }
        let mut lengths = (lists.into_iter().filter(|&length| length > 0))
            .chain(textures.clone().map(|texture| texture.coordinates.len()));
        if let Some(length) = lengths.find(|&length| length != count) {
            refuse!(
                "a mesh has {count} vertices, but a list of their normals, colours or coordinates has {length}"
            );
        }
        if !self
            .positions
            .iter()
            .all(|position| position.abs().cmplt(Vec3::splat(FARTHEST)).all())
        {
            refuse!("a vertex's position is not a finite number, or is beyond 1e15");
        }
        Ok(())
    }
}
