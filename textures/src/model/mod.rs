//! Solid things: meshes, on parts that move.

pub(crate) mod animation;
mod mesh;

use std::fmt;

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use crate::Error;
use crate::error::refuse;
pub use animation::Animation;
use animation::{Properties, transform_of};
pub use mesh::{Mesh, MeshTexture, Wrap};

/// A piece of a model that moves as one, and takes its children along.
#[derive(Clone, Debug)]
pub struct Part {
    pub(crate) name: String,
    /// It comes before its children.
    pub(crate) parent: Option<usize>,
    /// At rest, to its parent's axes; and the same for animations to change.
    pub(crate) transform: Affine3A,
    pub(crate) properties: Properties,
    pub(crate) meshes: Vec<usize>,
    pub(crate) skin: Option<usize>,
}

impl Part {
    pub(crate) fn new(name: &str, parent: Option<usize>, transform: Affine3A) -> Self {
        let properties = [transform.translation.extend(0.0), Vec4::W, Vec4::ONE];
        Self {
            name: name.into(),
            parent,
            transform,
            properties,
            meshes: Vec::new(),
            skin: None,
        }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The indices of its meshes in [`Model::meshes`].
    pub fn meshes(&self) -> &[usize] {
        &self.meshes
    }
}

/// Meshes on named parts, with their animations. Its axes are a [`Mesh`]'s.
///
/// ```
/// use glam::vec3;
/// use skyridge_textures::{Mesh, Model};
///
/// let mut tank = Model::default();
/// let hull = Mesh::cuboid(vec3(-1.5, -3.0, 0.0), vec3(1.5, 3.0, 1.5), [90, 110, 60]);
/// let hull = tank.add_part("hull", None, vec3(0.0, 0.0, 0.0), [hull])?;
/// let turret = Mesh::cuboid(vec3(-1.0, -1.0, 1.5), vec3(1.0, 1.0, 2.5), [70, 90, 50]);
/// tank.add_part("turret", Some(hull), vec3(0.0, 0.0, 1.5), [turret])?;
/// assert_eq!((tank.triangle_count(), tank.bounds()[1].z), (24, 2.5));
/// # Ok::<(), skyridge_textures::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Model {
    parts: Vec<Part>,
    /// For each part, to the model's axes.
    rest: Vec<Affine3A>,
    meshes: Vec<Mesh>,
    triangles: usize,
    /// Each joint's part, and its inverse bind matrix.
    pub(crate) skins: Vec<Vec<(usize, Affine3A)>>,
    pub(crate) animations: Vec<Animation>,
    pub(crate) warnings: Vec<String>,
}

impl Model {
    /// The most triangles that it may have. A mesh counts once for each part that has it.
    pub const MAX_TRIANGLES: usize = 2_000_000;
    const MAX_PARTS: usize = 100_000;

    /// Adds a part that turns about a pivot, and tells its index. Pivot and meshes are in the whole model's axes.
    ///
    /// # Errors
    /// If the parent is not there, a number is not finite, a mesh's lists do not fit each other, or there are too many triangles.
    pub fn add_part(
        &mut self,
        name: &str,
        parent: Option<usize>,
        pivot: Vec3,
        meshes: impl IntoIterator<Item = Mesh>,
    ) -> Result<usize, Error> {
        let Some(&above) = parent.map_or(Some(&Affine3A::IDENTITY), |parent| self.rest.get(parent))
        else {
            refuse!("the parent of the part {name:?} is not in the model");
        };
        let mut part = Part::new(
            name,
            parent,
            above.inverse() * Affine3A::from_translation(pivot),
        );
        for mut mesh in meshes {
            mesh.positions
                .iter_mut()
                .for_each(|position| *position -= pivot);
            part.meshes.push(self.push_mesh(mesh)?);
        }
        self.push_part(part)
    }

    pub(crate) fn push_mesh(&mut self, mesh: Mesh) -> Result<usize, Error> {
        mesh.check()?;
        self.meshes.push(mesh);
        Ok(self.meshes.len() - 1)
    }

    /// Its parent and its meshes are there already.
    pub(crate) fn push_part(&mut self, part: Part) -> Result<usize, Error> {
        let rest = part
            .parent
            .map_or(part.transform, |parent| self.rest[parent] * part.transform);
        let triangles = self.triangles
            + part
                .meshes
                .iter()
                .map(|&mesh| self.meshes[mesh].triangles.len().max(1))
                .sum::<usize>();
        Self::check_triangles(triangles)?;
        if !rest.is_finite() {
            refuse!("the position, rotation or scale of a part is not a finite number");
        } else if self.parts.len() == Self::MAX_PARTS {
            refuse!("the model has over 100,000 parts, which is the limit; join some");
        }
        self.triangles = triangles;
        self.parts.push(part);
        self.rest.push(rest);
        Ok(self.parts.len() - 1)
    }

    pub(crate) fn check_triangles(count: usize) -> Result<(), Error> {
        if count > Self::MAX_TRIANGLES {
            refuse!("the model has over 2,000,000 triangles, which is the limit; simplify it");
        }
        Ok(())
    }

    /// Parents come before their children.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The index of the first part of this name.
    pub fn part(&self, name: &str) -> Option<usize> {
        self.parts.iter().position(|part| part.name == name)
    }

    /// Each in the axes of the parts that have it.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// Those of its file.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }

    /// The index of the first animation of this name.
    pub fn animation(&self, name: &str) -> Option<usize> {
        self.animations
            .iter()
            .position(|animation| animation.name == name)
    }

    /// What its file has that is not shown.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// As [`MAX_TRIANGLES`](Self::MAX_TRIANGLES) counts them.
    pub fn triangle_count(&self) -> usize {
        self.triangles
    }

    /// The least and the greatest corner of the box round it at rest.
    pub fn bounds(&self) -> [Vec3; 2] {
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        for (number, part) in self.parts.iter().enumerate() {
            for &index in &part.meshes {
                let (mesh, skin) = (
                    &self.meshes[index],
                    self.skinning(number, index, &self.rest),
                );
                for &vertex in mesh.triangles.as_flattened() {
                    let transform = skin
                        .as_ref()
                        .map_or(self.rest[number], |skin| skin(vertex as usize));
                    let position = transform.transform_point3(mesh.positions[vertex as usize]);
                    (low, high) = (low.min(position), high.max(position));
                }
            }
        }
        if low.x <= high.x {
            [low, high]
        } else {
            [Vec3::ZERO; 2]
        }
    }

    /// Fills in the way from each part's axes to the model's: so many seconds into an animation, and with some parts moved
    /// besides. Such a motion is about the part's pivot, along the axes that the model has at rest.
    pub fn pose(
        &self,
        animation: Option<(usize, f32)>,
        motions: &[(usize, Affine3A)],
        pose: &mut Vec<Affine3A>,
    ) {
        let (mut channels, seconds) = animation
            .and_then(|(index, seconds)| Some((&self.animations.get(index)?.channels[..], seconds)))
            .unwrap_or_default();
        pose.clear();
        for (index, part) in self.parts.iter().enumerate() {
            let (own, mut transform, mut properties);
            (transform, properties) = (part.transform, part.properties);
            (own, channels) = channels.split_at(
                channels
                    .iter()
                    .take_while(|channel| channel.part == index)
                    .count(),
            );
            if !own.is_empty() {
                own.iter()
                    .for_each(|channel| properties[channel.property] = channel.at(seconds));
                transform = transform_of(properties);
            }
            for (_, motion) in motions.iter().filter(|motion| motion.0 == index) {
                let axes = Affine3A::from_mat3(self.rest[index].matrix3.into());
                transform = Some(transform * axes.inverse() * *motion * axes)
                    .filter(Affine3A::is_finite)
                    .unwrap_or(transform);
            }
            pose.push(
                part.parent
                    .map_or(transform, |parent| pose[parent] * transform),
            );
        }
    }

    /// If a part's mesh bends with joints: the way from each of its vertices to the model's axes, in a [`pose`](Self::pose).
    pub fn skinning(
        &self,
        part: usize,
        mesh: usize,
        pose: &[Affine3A],
    ) -> Option<impl Fn(usize) -> Affine3A + use<'_>> {
        let (skin, joints) = (
            &self.skins[self.parts.get(part)?.skin?],
            &self.meshes.get(mesh)?.joints,
        );
        let transforms: Vec<_> = skin
            .iter()
            .map(|&(part, unbind)| Some(*pose.get(part)? * unbind))
            .collect::<Option<_>>()?;
        let blend = move |vertex: usize| {
            joints[vertex].iter().filter(|joint| joint.1 != 0.0).fold(
                Affine3A {
                    matrix3: Mat3A::ZERO,
                    ..Affine3A::IDENTITY
                },
                |sum, &(joint, weight)| {
                    let Affine3A {
                        matrix3,
                        translation,
                    } = transforms[usize::from(joint)];
                    Affine3A {
                        matrix3: sum.matrix3 + matrix3 * weight,
                        translation: sum.translation + translation * weight,
                    }
                },
            )
        };
        (!joints.is_empty()).then_some(blend)
    }
}

/// A derived `Debug` would print megabytes.
impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Model")
            .field("parts", &self.parts.len())
            .field("triangles", &self.triangles)
            .finish_non_exhaustive()
    }
}
