//! Thins a mesh where it is smooth, by collapsing edges.
//!
//! Each point in turn draws in those round it. One may move as far as the planes of its own triangles stay near, as in
//! Ronfard and Rossignac's measure, and as those triangles foretell the normal, colour and texture of the place it goes to.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use glam::Vec3;
use skyridge_textures::Mesh;

/// A point with more triangles stays where it is.
const MOST_TRIANGLES: usize = 24;
/// The least cosine of the angle by which a triangle turns: with its vertices' normals, and shaded by its own.
const LEAST_COSINES: [f32; 2] = [0.3, 0.999];
/// The triangles round a point keep this share of their area, or leaves and wires would wither.
const LEAST_AREA: f32 = 0.85;
/// Differences that do not show: of normals, colours, and coordinates in the two textures.
const UNSEEN: [f32; 4] = [0.02, 0.008, 1e-5, 1e-5];

/// A mesh's triangles, and which of them meet.
pub(super) struct Collapser<'a> {
    mesh: &'a Mesh,
    /// With one vertex for all that are alike.
    triangles: Vec<[u32; 3]>,
    /// For each vertex, the first at its position, which stands for that point.
    points: Vec<u32>,
    /// For each point, its triangles and which corner of them it is.
    fans: Vec<Vec<(usize, usize)>>,
    /// For each corner: whether the edge to the next lies on a border or a seam.
    is_open: Vec<[bool; 3]>,
}

/// A mesh with fewer points. Some triangles have no area left.
pub(super) struct Collapsed {
    pub triangles: Vec<[u32; 3]>,
    pub positions: Vec<Vec3>,
    /// For each point, the one that it has gone to.
    seeds: Vec<Option<u32>>,
}

/// For each key, the index of the first that equals it.
fn firsts<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<u32> {
    let mut known = HashMap::new();
    keys.zip(0..)
        .map(|(key, index)| *known.entry(key).or_insert(index))
        .collect()
}

fn bits(vector: Vec3) -> [u32; 3] {
    // The sum makes one of the two zeros.
    (vector + 0.0).to_array().map(f32::to_bits)
}

/// In the order of [`UNSEEN`].
fn attributes(mesh: &Mesh, vertex: u32) -> [Vec3; 4] {
    let vertex = vertex as usize;
    let [texture, glow] = [&mesh.texture, &mesh.glow_texture].map(|texture| {
        texture.as_ref().map_or(Vec3::ZERO, |texture| {
            texture.coordinates[vertex].extend(0.0)
        })
    });
    [
        mesh.normals
            .get(vertex)
            .map_or(Vec3::ZERO, |normal| normal.normalize_or_zero()),
        mesh.colors
            .get(vertex)
            .map_or(Vec3::ZERO, |color| Vec3::from(color.map(f32::from)) / 255.0),
        texture,
        glow,
    ]
}

/// Twice the area, along the normal.
fn area_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

fn from_corner<T: Copy>(corners: [T; 3], first: usize) -> [T; 3] {
    [0, 1, 2].map(|corner| corners[(first + corner) % 3])
}

impl<'a> Collapser<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let points = firsts(mesh.positions.iter().copied().map(bits));
        let vertices = firsts(
            points
                .iter()
                .zip(0..)
                .map(|(point, vertex)| (point, attributes(mesh, vertex).map(bits))),
        );
        let triangles: Vec<_> = (mesh.triangles.iter())
            .map(|triangle| triangle.map(|vertex| vertices[vertex as usize]))
            .filter(|triangle| {
                area_of(triangle.map(|vertex| mesh.positions[vertex as usize])) != Vec3::ZERO
            })
            .collect();
        let mut fans = vec![Vec::new(); points.len()];
        for (index, triangle) in triangles.iter().enumerate() {
            (0..3).for_each(|corner| {
                fans[points[triangle[corner] as usize] as usize].push((index, corner))
            });
        }
        let is_open = |[from, to, _]: [u32; 3]| {
            let mut fan = fans[points[to as usize] as usize]
                .iter()
                .take(MOST_TRIANGLES);
            !fan.any(|&(index, corner)| from_corner(triangles[index], corner)[..2] == [to, from])
        };
        Self {
            is_open: triangles
                .iter()
                .map(|&triangle| [0, 1, 2].map(|corner| is_open(from_corner(triangle, corner))))
                .collect(),
            mesh,
            triangles,
            points,
            fans,
        }
    }

    /// `tolerance` is in the mesh's units.
    pub fn collapse(&self, tolerance: f32) -> Collapsed {
        let mut state = Collapsed {
            triangles: self.triangles.clone(),
            positions: self.mesh.positions.clone(),
            seeds: vec![None; self.points.len()],
        };
        let (mut waiting, mut vertices) = (VecDeque::new(), Vec::new());
        for seed in 0..self.points.len() as u32 {
            if state.seeds[seed as usize].is_some() {
                continue;
            }
            state.seeds[seed as usize] = Some(seed);
            waiting.extend(self.neighbours(seed));
            while let Some(point) = waiting.pop_front() {
                let fan = &self.fans[point as usize];
                if state.seeds[point as usize].is_some() || fan.len() > MOST_TRIANGLES {
                    continue;
                }
                vertices.clear();
                vertices.extend(fan.iter().map(|&(index, corner)| {
                    self.vertex_at(&state, seed, self.triangles[index][corner])
                }));
                let position = self.mesh.positions[seed as usize];
                if self.keeps_shape(&state, fan, position)
                    && fan.iter().zip(&vertices).all(|(&corner, &vertex)| {
                        self.foretells(corner, (position, vertex), tolerance)
                    })
                {
                    for (&(index, corner), &vertex) in fan.iter().zip(&vertices) {
                        (
                            state.triangles[index][corner],
                            state.positions[vertex as usize],
                        ) = (vertex, position);
                    }
                    state.seeds[point as usize] = Some(seed);
                    waiting.extend(self.neighbours(point));
                }
            }
        }
        state
    }

    fn neighbours(&self, point: u32) -> impl Iterator<Item = u32> {
        self.fans[point as usize]
            .iter()
            .flat_map(|&(index, corner)| {
                let is_open = self.is_open[index][(corner + 2) % 3];
                let [_, next, last] = from_corner(self.triangles[index], corner)
                    .map(|vertex| self.points[vertex as usize]);
                std::iter::once(next).chain(is_open.then_some(last))
            })
    }

    /// What a vertex becomes at a seed: the one there that it shares a triangle with, or else itself.
    fn vertex_at(&self, state: &Collapsed, seed: u32, vertex: u32) -> u32 {
        let fan = self.fans[self.points[vertex as usize] as usize].iter();
        fan.filter(|&&(index, corner)| self.triangles[index][corner] == vertex)
            .flat_map(|&(index, _)| state.triangles[index])
            .find(|&other| state.seeds[self.points[other as usize] as usize] == Some(seed))
            .unwrap_or(vertex)
    }

    /// Whether a point's triangles neither fold over nor wither as it goes to a position.
    fn keeps_shape(&self, state: &Collapsed, fan: &[(usize, usize)], position: Vec3) -> bool {
        let (mut before, mut after) = (0.0, 0.0);
        for &(index, corner) in fan {
            let [own, next, last] = from_corner(state.triangles[index], corner)
                .map(|vertex| state.positions[vertex as usize]);
            before += area_of([own, next, last]).length();
            if position == next || position == last || next == last {
                continue;
            }
            let vertices = self.triangles[index].map(|vertex| vertex as usize);
            let is_flat = vertices.iter().any(|&vertex| {
                self.mesh
                    .normals
                    .get(vertex)
                    .is_none_or(|&normal| normal == Vec3::ZERO)
            });
            let (normal, area) = (
                area_of(vertices.map(|vertex| self.mesh.positions[vertex])).normalize_or_zero(),
                area_of([position, next, last]),
            );
            after += area.length();
            if area.dot(normal) <= LEAST_COSINES[usize::from(is_flat)] * area.length() {
                return false;
            }
        }
        after >= LEAST_AREA * before
    }

    /// Whether a triangle, drawn out from a corner, would have a vertex at a position.
    fn foretells(
        &self,
        (index, corner): (usize, usize),
        (position, vertex): (Vec3, u32),
        tolerance: f32,
    ) -> bool {
        let corners = from_corner(self.triangles[index], corner);
        let [own, next, last] = corners.map(|vertex| self.mesh.positions[vertex as usize]);
        let (way, edges, area) = (
            position - own,
            [next - own, last - own],
            area_of([own, next, last]),
        );
        let (normal, [is_first_open, _, is_last_open]) =
            (area.normalize(), from_corner(self.is_open[index], corner));
        let stays_on = |edge: Vec3| way.dot(normal.cross(edge)).abs() <= tolerance * edge.length();
        if !(way.dot(normal).abs() <= tolerance
            && (!is_first_open || stays_on(edges[0]))
            && (!is_last_open || stays_on(edges[1])))
        {
            return false;
        }
        let weights =
            [way.cross(edges[1]), edges[0].cross(way)].map(|part| part.dot(normal) / area.length());
        let ([own, next, last], wanted) = (
            corners.map(|vertex| attributes(self.mesh, vertex)),
            attributes(self.mesh, vertex),
        );
        (0..UNSEEN.len()).all(|kind| {
            let changes = [next[kind] - own[kind], last[kind] - own[kind]];
            let slope = (changes[0].length() / edges[0].length())
                .max(changes[1].length() / edges[1].length());
            (own[kind] + changes[0] * weights[0] + changes[1] * weights[1]).distance(wanted[kind])
                <= tolerance * slope + UNSEEN[kind]
        })
    }
}

#[cfg(test)]
mod tests;
