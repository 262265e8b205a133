//! Trees near the eye, wherever the materials have forest. They are planted a square at a time, as a function of
//! the place alone, and kept while they are near.

use std::collections::HashMap;

use glam::{DVec2, IVec2, Vec2, Vec3};
use rayon::prelude::*;
use skyridge_terrain::noise::{Rng, hash};

use super::compose::Composer;
use super::grid::{LEVELS, PAGE_SIDE, PAGE_STRIDE, PageKey};
use super::maps::Workspace;
use crate::scene::sprites::Trees;
use crate::scene::stream::Setting;

/// In their own height: how far apart they stand, and how far off the last show.
const SPACING: f32 = 0.4;
const FARTHEST: f32 = 110.0;
/// All show while they are so many pixels high. Beyond that they thin out, down to so many.
const PIXELS: [f32; 2] = [26.0, 9.0];

pub(crate) struct Tree {
    /// From its square's corner.
    pub foot: Vec3,
    pub height: f32,
    /// It shows up to this share of the longest range.
    pub range: f32,
    /// From 0 to 1.
    pub variation: f32,
    pub sunlit: f32,
}

pub(crate) struct Square {
    pub corner: DVec2,
    /// Those that show from farthest come first.
    pub trees: Vec<Tree>,
    is_provisional: bool,
}

#[derive(Default)]
pub(crate) struct Woods {
    /// The scene's revision and its number of edits, and the setting of a stream.
    source: Option<(u64, usize, Option<Setting>)>,
    squares: HashMap<IVec2, Square>,
    /// Those in sight, in an order that depends on nothing but the view.
    wanted: Vec<IVec2>,
    pub longest_range: f32,
}

fn plant(composer: &Composer, trees: &Trees, page: PageKey, workspace: &mut Workspace) -> Square {
    let (view, corner, texel) = (
        composer.view,
        composer.grid.origin(page),
        composer.grid.texel_size(page.level).as_vec2(),
    );
    workspace.is_provisional = false;
    let forest = composer.survey_forest(page, workspace);
    let (mut rng, mut is_provisional) = (
        Rng::new(hash(hash(page.place.x as u32) ^ page.place.y as u32)),
        workspace.is_provisional,
    );
    let chance = texel.element_product() / (SPACING * trees.height).powi(2);
    let mut tree = |cell: usize| {
        let (column, row) = (cell % PAGE_SIDE, cell / PAGE_SIDE);
        let ([share, sunlit], [draw, across, down, rank, variation]) = (
            forest[row * PAGE_STRIDE + column],
            [(); 5].map(|()| rng.between(0.0, 1.0)),
        );
        let place = (Vec2::new(column as f32 + across, row as f32 + down) - 0.5) * texel;
        let position = Some(corner + place.as_dvec2())
            .filter(|_| draw < chance * (f32::from(share) / 255.0).powi(2))?;
        let ground = view.access.map_or_else(
            || view.scene.heightmap().altitude_at(position.as_vec2()),
            |access| access.altitude(0, position),
        );
        is_provisional |= ground.is_none() && view.access.is_some();
        let height = trees.height * (0.6 + 0.6 * variation);
        Some(Tree {
            // A trunk on a slope must not float.
            foot: place.extend(ground? - 0.03 * height),
            height,
            range: (PIXELS[1] / PIXELS[0] / rank.sqrt()).min(1.0),
            variation: (variation * 16.0).fract(),
            sunlit: f32::from(sunlit) / 255.0,
        })
    };
    let mut trees: Vec<_> = (0..PAGE_SIDE * PAGE_SIDE).filter_map(&mut tree).collect();
    trees.sort_by(|a, b| b.range.total_cmp(&a.range));
    Square {
        corner,
        trees,
        is_provisional,
    }
}

impl Woods {
    pub fn in_sight(&self) -> impl Iterator<Item = &Square> {
        self.wanted.iter().map(|place| &self.squares[place])
    }

    /// Plants the squares that have come near.
    pub fn update(&mut self, composer: Option<&Composer>) {
        self.wanted.clear();
        let Some((composer, trees)) =
            composer.and_then(|composer| Some((composer, composer.view.trees()?)))
        else {
            return;
        };
        let (view, grid, revision) = (composer.view, composer.grid, &composer.view.scene.revision);
        let source = Some((
            revision.number,
            revision.changes.len(),
            view.access.map(|access| access.setting),
        ));
        if std::mem::replace(&mut self.source, source) != source {
            self.squares.clear();
        }
        let level =
            (((trees.height * SPACING).log2() - grid.finest_footprint()) as u32).min(LEVELS - 2);
        self.longest_range = trees.height * FARTHEST.min(view.projection.focal as f32 / PIXELS[1]);
        let (width, eye, range) = (
            grid.texel_size(level) * PAGE_SIDE as f64,
            view.eye.truncate(),
            f64::from(self.longest_range).min(view.far),
        );
        let is_near = |corner: DVec2, reach: f64| {
            (corner + width / 2.0).distance(eye) < reach + width.length()
        };
        self.squares
            .retain(|_, square| !square.is_provisional && is_near(square.corner, 1.5 * range));

        let [first, last] = [-1.0, 1.0].map(|side| {
            ((eye + grid.false_origin + side * range.min(64.0 * width.x)) / width)
                .floor()
                .as_ivec2()
        });
        let (projection, extent) = (&view.projection, view.scene.ground.extent());
        let spread = DVec2::new(projection.width as f64, projection.height as f64).length()
            / 2.0
            / projection.focal;
        let may_show = |&place: &IVec2| {
            let middle = grid.origin(PageKey { level, place }) + width / 2.0;
            if !is_near(middle - width / 2.0, range) {
                return false;
            }
            let ground = match view.access {
                Some(access) => access.altitude(access.stream.level_for(width.x / 2.0), middle),
                None if grid.edges == skyridge_terrain::Edges::Clip => view
                    .scene
                    .heightmap()
                    .altitude_at(middle.clamp(extent * 1e-6, extent * (1.0 - 1e-6)).as_vec2()),
                None => view.scene.heightmap().altitude_at(middle.as_vec2()),
            };
            let (way, radius) = (
                middle.extend(ground.map_or(f64::NAN, f64::from)) - view.eye,
                1.2 * width.length(),
            );
            let ahead = way.dot(projection.forward);
            way.length() < range + radius
                && (way - projection.forward * ahead).length()
                    < ahead * spread + radius * spread.hypot(1.0)
        };
        self.wanted.extend(
            (first.y..=last.y)
                .flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
                .filter(may_show),
        );
        let missing: Vec<_> = self
            .wanted
            .iter()
            .copied()
            .filter(|place| !self.squares.contains_key(place))
            .collect();
        let planted = missing
            .into_par_iter()
            .map_init(Workspace::default, |workspace, place| {
                (
                    place,
                    plant(composer, trees, PageKey { level, place }, workspace),
                )
            });
        self.squares.par_extend(planted);
    }
}
