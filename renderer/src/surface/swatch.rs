//! The surface without a picture: unlit colours, materials and plants, as pages would have them.

use std::collections::HashMap;

use glam::{DVec2, IVec2, UVec2};
use skyridge_terrain::Edges;

use super::grid::{PAGE_SIDE, PAGE_STRIDE, PAGE_TEXELS, PageKey, SurfaceGrid};
use super::{Composer, maps::Workspace, planting};
use crate::scene::paint::Paint;
use crate::{Camera, Scattered, Scene, SimdLevel, pinhole::Pinhole, view::View};

/// Over a source, a swatch has so many texels to a cell each way.
const PER_CELL: f64 = 8.0;
/// In their own height: how far plants are looked for.
const FARTHEST_PLANTS: f32 = 100.0;

/// Runs `work` with a composer for the land round a position, and the way from world positions there to its own.
fn composing<T>(scene: &Scene, near: DVec2, work: impl FnOnce(&Composer, DVec2) -> T) -> T {
    let (access, camera) = (
        scene.access(near, true),
        Camera::new(glam::Vec3::ZERO).with_exact_position(near.extend(1e30)),
    );
    let view = View::new(
        scene,
        access.as_ref(),
        &camera,
        Pinhole::new(&camera, UVec2::ONE),
        0.0,
        SimdLevel::default(),
        false,
    );
    work(
        &Composer::new(&view),
        access
            .as_ref()
            .map_or(DVec2::ZERO, |access| access.local(near) - near),
    )
}

/// The pages of a level that hold the land between two positions.
fn pages_between(
    grid: SurfaceGrid,
    level: u32,
    corners: [DVec2; 2],
) -> impl Iterator<Item = PageKey> {
    let width = grid.texel_size(level) * PAGE_SIDE as f64;
    let [first, last] =
        corners.map(|corner| ((corner + grid.false_origin) / width).floor().as_ivec2());
    (first.y..=last.y).flat_map(move |y| {
        (first.x..=last.x).map(move |x| PageKey {
            level,
            place: IVec2::new(x, y),
        })
    })
}

/// A rectangle of the land, in texels as wide as the paint's.
pub(crate) struct Swatch {
    grid: SurfaceGrid,
    level: u32,
    shift: DVec2,
    pages: HashMap<PageKey, Box<[[u8; 4]; PAGE_TEXELS]>>,
}

impl Swatch {
    pub fn new(scene: &Scene, [from, to]: [DVec2; 2]) -> Self {
        let (ground, extent) = (&scene.ground, scene.ground.extent());
        let width = scene.stream.as_ref().map_or(
            (extent / Paint::grid(ground.light_grid()).size.as_dvec2()).min_element(),
            |stream| stream.cell_size / PER_CELL,
        );
        let corners = match ground.map.edges() {
            Edges::Wrap if scene.stream.is_some() || (to - from).cmplt(extent).all() => [from, to],
            Edges::Wrap => [DVec2::ZERO, extent],
            Edges::Clip => [from, to].map(|corner| corner.clamp(DVec2::ZERO, extent)),
        };
        composing(scene, corners[0], |composer, shift| {
            let (grid, mut workspace) = (composer.grid, Workspace::default());
            let level = ((width.log2() as f32 - grid.finest_footprint()).round() as u32)
                .min(super::grid::LEVELS - 1);
            let margin = grid.texel_size(level) / 100.0;
            let pages = pages_between(
                grid,
                level,
                [corners[0] + shift - margin, corners[1] + shift + margin],
            )
            .map(|page| grid.key(level, page.place));
            Self {
                grid,
                level,
                shift,
                pages: pages
                    .map(|page| (page, composer.survey(page, None, &mut workspace).into()))
                    .collect(),
            }
        })
    }

    fn at(&self, position: DVec2) -> [u8; 4] {
        let find = |position: DVec2| {
            let texel = ((position + self.shift + self.grid.false_origin)
                / self.grid.texel_size(self.level))
            .floor()
            .as_i64vec2();
            let (page, inside) = (
                (texel >> PAGE_SIDE.ilog2()).as_ivec2(),
                (texel & (PAGE_SIDE as i64 - 1)).as_usizevec2(),
            );
            Some(
                self.pages.get(&self.grid.key(self.level, page))?
                    [inside.y * PAGE_STRIDE + inside.x],
            )
        };
        find(position)
            .or_else(|| find(position.rem_euclid(self.grid.extent)))
            .unwrap_or_default()
    }

    pub fn color_at(&self, position: DVec2) -> [u8; 3] {
        let [color @ .., _] = self.at(position);
        color
    }

    /// The main one's number.
    pub fn material_at(&self, position: DVec2) -> usize {
        self.at(position)[3].into()
    }
}

pub(crate) fn plants_within(
    scene: &Scene,
    centre: DVec2,
    radius: f32,
    least_height: f32,
) -> Vec<Scattered> {
    composing(scene, centre, |composer, shift| {
        let (mut workspace, mut found) = (Workspace::default(), Vec::new());
        for (number, plants) in (0..)
            .zip(composer.view.plants())
            .filter(|(_, plants)| planting::TALLEST * plants.height >= least_height)
        {
            let (level, radius) = (
                planting::level_of(plants, composer.grid),
                f64::from(radius.min(FARTHEST_PLANTS * plants.height)),
            );
            let reach = composer.grid.texel_size(level) + radius;
            for page in pages_between(
                composer.grid,
                level,
                [centre + shift - reach, centre + shift + reach],
            ) {
                let square = planting::plant(composer, (number, plants), page, &mut workspace);
                for plant in square
                    .plants
                    .iter()
                    .filter(|plant| plant.height >= least_height)
                {
                    let position = (square.corner - shift).extend(0.0) + plant.foot.as_dvec3();
                    if position.truncate().distance(centre) <= radius {
                        found.push(Scattered {
                            position: position.as_vec3(),
                            height: plant.height,
                            sprite: Some(plant.sprite(plants).0),
                            model: None,
                        });
                    }
                }
            }
        }
        found
    })
}
