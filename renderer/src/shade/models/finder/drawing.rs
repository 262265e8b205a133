//! Where an instance's meshes lie in the frame and in the water, and how fine they need to be.

use glam::{Affine3A, Vec2, Vec3};

use super::{Finder, Placed};
use crate::scene::models::Piece;
use crate::scene::models::shape::{Shape, corners_of, stretch_of};
use crate::shade::models::draw::{Draw, MOST_BANDS, area_of};
use crate::shade::models::{sunlight::Sunlight, target::Projecting};
use crate::shade::{binned::bands_of, mirror::MOST_LEVELS};

/// In pixels: the widest cells of the meshes that are drawn.
const WIDEST_CELL: f32 = 0.8;
/// A mesh is painted [whole](crate::shade::models::draw::Whole) if its box has at most so many pixels, in all and for each packet.
const LARGEST_WHOLE: [usize; 2] = [1 << 15, 1 << 10];

/// From offsets from the eye to those from its image under water of this level.
fn mirrored(water: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::Z * (-2.0 * water))
}

impl Finder<'_> {
    /// The levels of the waters that show it, as the planet's curve lowers them there.
    pub(super) fn waters(&self, placed: &Placed, bounds: [Vec3; 2]) -> [Option<f32>; MOST_LEVELS] {
        std::array::from_fn(|number| {
            let (images, &Placed { middle, radius, .. }) = (self.images.as_ref()?, placed);
            let level = *images.levels.get(number)?;
            let water = level - placed.drop;
            if middle.z + radius <= water
                || !images
                    .viewport
                    .may_see(mirrored(water).transform_point3(middle), radius)
            {
                return None;
            }
            let [columns, rows] = images
                .viewport
                .bounds(&corners_of(bounds, mirrored(water) * placed.transform))?;
            let ends = [0, 1].map(|end| Vec2::new(columns[end].into(), rows[end].into()));
            images.mirror.has_level(level, ends).then_some(water)
        })
    }

    /// With a `water`, its image there.
    pub(super) fn add_draw(
        &mut self,
        placed: &Placed,
        piece: &Piece,
        sunlight: Sunlight,
        water: Option<f32>,
    ) {
        let (viewport, detail_bias, draws) = match self.images.as_ref().zip(water) {
            Some((images, _)) => (&images.viewport, 0.0, &mut *self.found.images),
            None => (
                &self.viewport,
                self.view.detail_bias,
                &mut *self.found.draws,
            ),
        };
        let mut transform = placed.transform * piece.transform;
        transform.translation.z -= 2.0 * water.unwrap_or(0.0);
        let &Shape { bounds, radius, .. } = &**placed.art.shape(piece, 0.0).1;
        let Some([columns, rows]) = viewport.bounds(&corners_of(bounds, transform)) else {
            return;
        };
        let (stretch, middle) = (
            stretch_of(transform),
            transform.transform_point3(bounds[0].midpoint(bounds[1])),
        );
        let (radius, instance) = (stretch * radius, placed.instance);
        let pixels_per_unit = viewport.scale((middle.length() - radius).max(0.0)) * stretch;
        let (level, shape) = placed
            .art
            .shape(piece, WIDEST_CELL * detail_bias.exp2() / pixels_per_unit);
        let is_whole = (2..=MOST_BANDS).contains(&bands_of(rows).len())
            && area_of(columns, rows)
                <= LARGEST_WHOLE[0].min(LARGEST_WHOLE[1] * shape.packets.len());
        draws.push(Draw {
            model: instance.model,
            mesh: piece.mesh,
            level,
            bent: piece.bent.clone(),
            transform,
            middle,
            radius,
            projecting: Projecting::new(
                viewport,
                transform,
                placed.art.model.meshes()[piece.mesh].is_two_sided,
            ),
            columns,
            rows,
            sunlight,
            tint: instance.tint,
            glow: if instance.glow > 0.0 {
                instance.glow.min(1e6)
            } else {
                0.0
            },
            water,
            lighting: Default::default(),
            greatest_key: viewport.key(((viewport.to_camera * middle).z - radius).max(0.0)),
            whole: is_whole.then(Default::default),
        });
    }
}
