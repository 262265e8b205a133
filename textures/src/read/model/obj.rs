//! Wavefront OBJ. Each object or group is a part, which turns about its middle.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use glam::{Vec2, Vec3};
use skyridge_system as system;

use super::mtl::{self, Map, Material, numbers, statements};
use super::{accessor::turned, folder::Folder};
use crate::error::{quoted, refuse};
use crate::{Error, Mesh, MeshTexture, Model};

const UNPAINTED: [u8; 3] = [200; 3];
/// A larger face is taken to be convex, since cutting ears off it would take too long.
const MOST_CONCAVE_CORNERS: usize = 256;

/// The indices of a position, and of texture coordinates and a normal if it has them.
type Corner = [Option<u32>; 3];
type Triangle = [Corner; 3];

#[derive(Default)]
struct Document {
    positions: Vec<Vec3>,
    colors: Vec<Option<[u8; 3]>>,
    coordinates: Vec<Vec2>,
    normals: Vec<Vec3>,
    libraries: Vec<String>,
    /// Each part's name, and its triangles by the name of their material.
    parts: Vec<(String, BTreeMap<String, Vec<Triangle>>)>,
    part_numbers: HashMap<String, usize>,
    part: String,
    material: String,
    triangles: usize,
    has_lines: bool,
}

impl Document {
    fn take(&mut self, keyword: &str, text: &str) -> Result<(), Error> {
        match keyword {
            "v" => {
                let ([x, y, z, color @ ..], count) = numbers::<6>(text, 3)?;
                self.positions.push(turned([x, y, z]));
                let full = if color.iter().any(|&channel| channel > 1.5) {
                    1.0
                } else {
                    255.0
                };
                self.colors.push(
                    (count == 6).then(|| color.map(|channel| (channel * full).round() as u8)),
                );
            }
            "vt" => self.coordinates.push(numbers(text, 1)?.0.into()),
            "vn" => self.normals.push(turned(numbers(text, 3)?.0)),
            "f" => self.add_face(text)?,
            "o" | "g" => self.part = text.into(),
            "usemtl" => self.material = text.into(),
            "mtllib" => self.libraries.push(text.into()),
            "l" | "p" | "curv" | "surf" => self.has_lines = true,
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Corner, Error> {
        let (mut corner, counts) = (
            [None; 3],
            [
                self.positions.len(),
                self.coordinates.len(),
                self.normals.len(),
            ],
        );
        for (list, number) in word
            .split('/')
            .take(3)
            .enumerate()
            .filter(|(list, number)| *list == 0 || !number.is_empty())
        {
            let count = counts[list] as i64;
            match number.parse::<i64>().map(|number| {
                if number < 0 {
                    count + number
                } else {
                    number - 1
                }
            }) {
                Ok(index) if (0..count).contains(&index) => corner[list] = Some(index as u32),
                // Some programs name coordinates or normals and write none.
                Ok(_) if list > 0 && count == 0 => {}
                _ => refuse!(
                    "the corner {} names none of the {count} {} before it",
                    quoted(word),
                    ["vertices", "texture coordinates", "normals"][list]
                ),
            }
        }
        Ok(corner)
    }

    fn add_face(&mut self, text: &str) -> Result<(), Error> {
        let corners: Vec<_> = text
            .split_whitespace()
            .map(|word| self.corner(word))
            .collect::<Result<_, _>>()?;
        if corners.len() < 3 {
            refuse!(
                "a face has {} corners, and needs three; the file may be cut off",
                corners.len()
            );
        }
        self.triangles += corners.len() - 2;
        Model::check_triangles(self.triangles)?;
        let part = *self
            .part_numbers
            .entry(self.part.clone())
            .or_insert(self.parts.len());
        if part == self.parts.len() {
            self.parts.push((self.part.clone(), BTreeMap::new()));
        }
        let triangles = self.parts[part].1.entry(self.material.clone()).or_default();
        triangulate(
            corners,
            |corner| self.positions[corner[0].unwrap_or(0) as usize],
            triangles,
        );
        Ok(())
    }

    fn mesh(
        &self,
        triangles: &[Triangle],
        material: &Material,
        folder: &mut Folder,
        warnings: &mut Vec<String>,
    ) -> Result<Mesh, Error> {
        let (mut numbers, mut corners) = (HashMap::new(), Vec::new());
        let mut number = |corner: Corner| {
            *numbers.entry(corner).or_insert_with(|| {
                corners.push(corner.map(|index| index.map(|index| index as usize)));
                corners.len() as u32 - 1
            })
        };
        let triangles = triangles
            .iter()
            .map(|triangle| triangle.map(&mut number))
            .collect();
        let vertices = corners.iter().filter_map(|corner| corner[0]);
        let mut mesh = Mesh::new(
            vertices
                .clone()
                .map(|vertex| self.positions[vertex])
                .collect(),
            triangles,
            UNPAINTED,
        );
        if vertices.clone().any(|vertex| self.colors[vertex].is_some()) {
            mesh.colors = vertices
                .map(|vertex| self.colors[vertex].unwrap_or(UNPAINTED))
                .collect();
        }
        // A normal of zero stands for its triangle's.
        mesh.normals = corners
            .iter()
            .map(|corner| corner[2].map_or(Vec3::ZERO, |normal| self.normals[normal]))
            .collect();
        let mut texture = |map: &Option<Map>| {
            let Some(map) = map else { return Ok(None) };
            let path = folder.find(&map.name)?;
            if !system::exists(&path) {
                warnings.push(format!("its texture {} is missing", quoted(&map.name)));
                return Ok(None);
            }
            let places = corners.iter().map(|corner| {
                map.transform
                    .transform_point2(corner[1].map_or(Vec2::ZERO, |place| self.coordinates[place]))
            });
            let texture = MeshTexture::new(
                folder.picture(&path)?,
                places.map(|place| place.with_y(1.0 - place.y)).collect(),
            );
            Ok::<_, Error>(Some(MeshTexture {
                wrap: [map.wrap; 2],
                alpha_cutoff: 128,
                ..texture
            }))
        };
        (mesh.texture, mesh.glow_texture) = (texture(&material.map)?, texture(&material.glow_map)?);
        // Programs write a grey or black beside a texture, and do not mean it.
        mesh.color = match material.color {
            _ if mesh.texture.is_some() || !mesh.colors.is_empty() => [255; 3],
            color => color.unwrap_or(UNPAINTED),
        };
        (mesh.glow, mesh.is_two_sided) = (
            if mesh.glow_texture.is_some() {
                [255; 3]
            } else {
                material.glow
            },
            true,
        );
        if material.is_translucent {
            warnings.push("its translucent materials are drawn opaque".into());
        }
        Ok(mesh)
    }
}

/// Cuts ears off a polygon, which may be concave.
fn triangulate<T: Copy>(
    mut corners: Vec<T>,
    position: impl Fn(T) -> Vec3,
    triangles: &mut Vec<[T; 3]>,
) {
    let origin = position(corners[0]);
    let normal: Vec3 = corners
        .array_windows()
        .map(|&[a, b]| (position(a) - origin).cross(position(b) - origin))
        .sum();
    let turn = |a: Vec3, b: Vec3, c: Vec3| (b - a).cross(c - a).dot(normal);
    while (4..=MOST_CONCAVE_CORNERS).contains(&corners.len()) {
        let ear = |first: usize| [0, 1, 2].map(|step| corners[(first + step) % corners.len()]);
        let is_ear = |&first: &usize| {
            let [a, b, c] = ear(first).map(&position);
            let is_inside = |point: Vec3| {
                ![a, b, c].contains(&point)
                    && turn(a, b, point) >= 0.0
                    && turn(b, c, point) >= 0.0
                    && turn(c, a, point) >= 0.0
            };
            turn(a, b, c) > 0.0 && !corners.iter().any(|&corner| is_inside(position(corner)))
        };
        let Some(first) = (0..corners.len()).find(is_ear) else {
            break;
        };
        triangles.push(ear(first));
        corners.remove((first + 1) % corners.len());
    }
    triangles.extend(
        corners[1..]
            .array_windows()
            .map(|&[b, c]| [corners[0], b, c]),
    );
}

/// The files of a `mtllib` statement, which names several, or one with spaces in its name.
fn libraries(text: &str, folder: &Folder) -> Result<Vec<PathBuf>, Error> {
    if text
        .split_whitespace()
        .all(|word| word.to_ascii_lowercase().ends_with(".mtl"))
    {
        return text
            .split_whitespace()
            .map(|name| folder.find(name))
            .collect();
    }
    Ok(vec![folder.find(text.trim_matches('"'))?])
}

pub(super) fn files(bytes: &[u8], folder: &Folder) -> Vec<PathBuf> {
    let (mut files, mut materials) = (Vec::new(), HashMap::new());
    _ = statements(bytes, |keyword, text| {
        if keyword == "mtllib" {
            files.extend(libraries(text, folder)?);
        }
        Ok(())
    });
    files
        .iter()
        .for_each(|file| _ = mtl::read(file, &mut materials));
    let maps = materials
        .into_values()
        .flat_map(|material| [material.map, material.glow_map])
        .flatten();
    files.extend(maps.filter_map(|map| folder.find(&map.name).ok()));
    files.sort();
    files
}

pub(super) fn decode(bytes: &[u8], folder: &mut Folder) -> Result<Model, Error> {
    let (mut document, mut materials, mut model) =
        (Document::default(), HashMap::new(), Model::default());
    statements(bytes, |keyword, text| document.take(keyword, text))?;
    document.libraries.dedup();
    for text in &document.libraries {
        for path in libraries(text, folder)? {
            if system::exists(&path) {
                mtl::read(&path, &mut materials)?;
            } else {
                model.warnings.push(format!(
                    "its materials {} are missing, so it is grey",
                    quoted(text)
                ));
            }
        }
    }
    let is_complete = model.warnings.is_empty();
    if document.has_lines {
        model
            .warnings
            .push("its points, lines and curves are not drawn".into());
    }
    for (name, groups) in &document.parts {
        let mut meshes = Vec::new();
        for (name, triangles) in groups {
            if is_complete && !name.is_empty() && !materials.contains_key(name) {
                model.warnings.push(format!(
                    "its material {} is not defined, so that is grey",
                    quoted(name)
                ));
            }
            let material = materials.get(name).cloned().unwrap_or_default();
            meshes.push(document.mesh(triangles, &material, folder, &mut model.warnings)?);
        }
        let positions = meshes.iter().flat_map(|mesh| &mesh.positions);
        let [low, high] = positions.fold([Vec3::MAX, Vec3::MIN], |[low, high], &position| {
            [low.min(position), high.max(position)]
        });
        // On a grid of 256ths, so that vertices which parts share stay the same.
        let step = ((high - low).max_element().max(1e-20).log2().floor() - 8.0).exp2();
        model.add_part(
            name,
            None,
            (low.midpoint(high) / step).round() * step,
            meshes,
        )?;
    }
    Ok(model)
}
