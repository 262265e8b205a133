//! Plants and stones near the eye, wherever their material lies. They are planted a square at a time, as a function
//! of the place alone, and kept while they are near.

use std::collections::HashMap;

use glam::{DVec2, IVec2, Vec2, Vec3};
use rayon::prelude::*;
use skyridge_terrain::noise::{Rng, hash};

use super::compose::Composer;
use super::grid::{LEVELS, PAGE_SIDE, PAGE_STRIDE, PageKey, SurfaceGrid};
use super::maps::Workspace;
use crate::scene::stream::Setting;
use crate::scene::{crags::Crags, sprites::Plants};
use crate::{SpriteId, view::View};

/// In their own height: how close they may stand, the widest texels that tell where, and how far off the last show.
/// Several samples show them up to twice as far, and a single one only so far.
const CLOSEST: f32 = 0.3;
const WIDEST_TEXEL: f32 = 2.0;
const FARTHEST: f32 = 110.0;
const LIVE: f32 = 0.6;
/// None is taller than this share of their usual height.
pub(super) const TALLEST: f32 = 1.2;
/// All show while they are so many pixels high. Beyond that close ones thin out, down to so many.
const PIXELS: [f32; 2] = [26.0, 9.0];

pub(crate) struct Plant {
    /// From its square's corner.
    pub foot: Vec3,
    pub height: f32,
    /// It shows up to this share of the longest range.
    pub range: f32,
    /// From 0 to 1.
    pub variation: f32,
    pub sunlit: f32,
    /// Its shadow would be lost among those of others.
    pub is_in_thicket: bool,
}

pub(crate) struct Square {
    pub corner: DVec2,
    /// Those that show from farthest come first.
    pub plants: Vec<Plant>,
    /// The middle of their feet, from its corner, and how far from that they lie at most.
    pub bounds: (Vec3, f32),
    is_provisional: bool,
}

/// Of one of the scene's [`Plants`].
#[derive(Default)]
pub(crate) struct Planting {
    /// The scene's revision, and the setting of a stream; and how many changes and clearings it had.
    source: Option<(u64, Option<Setting>)>,
    seen: [usize; 2],
    squares: HashMap<IVec2, Square>,
    /// Those in sight, in an order that depends on nothing but the view.
    wanted: Vec<IVec2>,
    pub longest_range: f32,
}

impl Plant {
    /// Its art, and whether that is mirrored.
    pub fn sprite(&self, plants: &Plants) -> (SpriteId, bool) {
        let bits = (self.variation * 4096.0) as usize;
        (
            plants.sprites[bits / 2 % plants.sprites.len()],
            bits % 2 == 1,
        )
    }
}

/// Of the pages that are their squares.
pub(super) fn level_of(plants: &Plants, grid: SurfaceGrid) -> u32 {
    (((spacing(plants) * 0.7)
        .min(WIDEST_TEXEL * plants.height)
        .log2()
        - grid.finest_footprint()) as u32)
        .min(LEVELS - 2)
}

/// The offsets from a square's corner, and the radii, of some clearings that reach it.
fn clearings_at(
    view: &View,
    clearings: &[(Vec2, f32)],
    corner: DVec2,
    width: DVec2,
) -> Vec<(Vec2, f32)> {
    let near = |&(centre, radius): &(Vec2, f32)| {
        let centre = view
            .access
            .map_or(centre.as_dvec2(), |access| access.local(centre.as_dvec2()));
        let way = view.scene.ground.way(corner + width / 2.0, centre);
        (way.length() < f64::from(radius) + width.length())
            .then(|| ((way + width / 2.0).as_vec2(), radius))
    };
    clearings.iter().filter_map(near).collect()
}

fn spacing(plants: &Plants) -> f32 {
    plants.spacing.max(CLOSEST * plants.height)
}

pub(super) fn plant(
    composer: &Composer,
    (number, plants): (u32, &Plants),
    page: PageKey,
    workspace: &mut Workspace,
) -> Square {
    let (view, corner, texel) = (
        composer.view,
        composer.grid.origin(page),
        composer.grid.texel_size(page.level).as_vec2(),
    );
    workspace.is_provisional = false;
    let survey = composer.survey(page, Some(plants.ground), workspace);
    let mut rng = Rng::new(hash(
        hash(hash(number) ^ page.place.x as u32) ^ page.place.y as u32,
    ));
    let (chance, width) = (
        texel.element_product() / spacing(plants).powi(2),
        texel * PAGE_SIDE as f32,
    );
    // Where they do not cover the ground, they come in clumps, and have no others to stand for them.
    let sparseness = (spacing(plants) / plants.height - 0.5).clamp(0.0, 1.0);
    let crags = Crags::new(view.scene, view.access)
        .filter(|_| survey.iter().any(|texel| texel[0] > 0))
        .map(|crags| {
            let level = crags.level_for(f64::from(plants.height) / 3.0);
            crags.between(
                level,
                [corner - texel.as_dvec2(), corner + width.as_dvec2()],
            )
        });
    let mut is_provisional =
        workspace.is_provisional || crags.as_ref().is_some_and(|cells| !cells.is_exact);
    let shadow = -view.scene.key_light().bearing().as_vec2() * plants.height / texel;
    let mut plant = |cell: usize| {
        let (column, row) = (cell % PAGE_SIDE, cell / PAGE_SIDE);
        let [share, sunlit, noise, _] =
            survey[row * PAGE_STRIDE + column].map(|byte| f32::from(byte) / 255.0);
        let clump = 1.0 + sparseness * ((noise - 0.5) * 7.0).clamp(-1.0, 2.0);
        if rng.between(0.0, 1.0) >= chance * share * share * clump {
            return None;
        }
        let [across, down, rank, variation, size] = [(); 5].map(|()| rng.between(0.0, 1.0));
        let place = Vec2::new(column as f32 + across, row as f32 + down) - 0.5;
        let position = corner + (place * texel).as_dvec2();
        let ground = match view.access {
            Some(access) if crags.is_none() => access.altitude(0, position),
            Some(_) => Some(0.0),
            None => view.scene.heightmap().altitude_at(position.as_vec2()),
        };
        is_provisional |= ground.is_none() && view.access.is_some();
        let ground = ground.map(|data| {
            crags
                .as_ref()
                .map_or(data, |cells| cells.altitude(position))
        })?;
        // The edge of a wood is younger, and of things that lie about most are small.
        let height = plants.height
            * (0.45 + (TALLEST - 0.45) * size.powf(0.6 + 1.4 * sparseness))
            * (0.6 + 0.4 * share);
        let tip = (place + shadow)
            .clamp(Vec2::ZERO, Vec2::splat(PAGE_SIDE as f32))
            .as_usizevec2();
        Some(Plant {
            // A trunk on a slope must not float.
            foot: (place * texel).extend(ground - (0.03 + 0.12 * sparseness) * height),
            height,
            range: (PIXELS[1] / PIXELS[0] / rank.sqrt())
                .max(sparseness * size)
                .min(1.0),
            variation,
            sunlit,
            is_in_thicket: sparseness < 1.0 && survey[tip.y * PAGE_STRIDE + tip.x][0] > 240,
        })
    };
    let mut plants: Vec<_> = (0..PAGE_SIDE * PAGE_SIDE).filter_map(&mut plant).collect();
    for (centre, radius) in clearings_at(
        view,
        &view.scene.sprites.clearings,
        corner,
        width.as_dvec2(),
    ) {
        plants.retain(|plant| plant.foot.truncate().distance(centre) > radius);
    }
    plants.sort_by(|a, b| b.range.total_cmp(&a.range));
    let [low, high] = plants
        .iter()
        .fold([Vec3::MAX, Vec3::MIN], |[low, high], plant| {
            [low.min(plant.foot), high.max(plant.foot)]
        });
    Square {
        corner,
        plants,
        bounds: (low.midpoint(high), low.distance(high) / 2.0),
        is_provisional,
    }
}

impl Planting {
    pub fn in_sight(&self) -> impl Iterator<Item = &Square> {
        self.wanted.iter().map(|place| &self.squares[place])
    }

    /// Plants the squares that have come near.
    pub fn update(&mut self, composer: &Composer, (number, plants): (u32, &Plants)) {
        self.wanted.clear();
        let (view, grid, revision) = (composer.view, composer.grid, &composer.view.scene.revision);
        let (level, clearings) = (level_of(plants, grid), &view.scene.sprites.clearings);
        let source = Some((revision.number, view.access.map(|access| access.setting)));
        let [changes_seen, clearings_seen] =
            std::mem::replace(&mut self.seen, [revision.changes.len(), clearings.len()]);
        if std::mem::replace(&mut self.source, source) != source {
            self.squares.clear();
        } else if self.seen != [changes_seen, clearings_seen] {
            let (is_touched, width) = (
                composer.maps.touched_by(&revision.changes[changes_seen..]),
                grid.texel_size(level) * PAGE_SIDE as f64,
            );
            self.squares.retain(|&place, square| {
                !is_touched(PageKey { level, place })
                    && clearings_at(view, &clearings[clearings_seen..], square.corner, width)
                        .is_empty()
            });
        }
        self.longest_range = plants.height
            * FARTHEST.min(view.projection.focal as f32 / PIXELS[1])
            * if view.detail_bias < 0.0 {
                (-view.detail_bias).min(1.0).exp2()
            } else {
                LIVE
            };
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

        let under = view.access.map_or_else(
            || view.scene.heightmap().altitude_at(eye.as_vec2()),
            |access| Some(access.ground_under(view.eye)?.1),
        );
        // Most of the time the eye is far above the small ones.
        if under.is_some_and(|ground| {
            view.eye.z - f64::from(ground)
                > 4.0 * range + 2.0 * view.scene.heightmap().cell_size().as_dvec2().max_element()
        }) {
            return;
        }
        let [first, last] = [-1.0, 1.0].map(|side| {
            ((eye + grid.false_origin + side * range.min(64.0 * width.x)) / width)
                .floor()
                .as_ivec2()
        });
        let (projection, extent) = (&view.projection, view.scene.ground.extent());
        let spread = projection.reach().length() / projection.focal;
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
            // Crags matter to squares that are smaller than the data's cells.
            let close = view
                .crags
                .filter(|crags| width.x < crags.cell_size(0).x)
                .and_then(|_| view.ground_at(middle));
            let (way, radius) = (
                middle.extend(close.or(ground).map_or(f64::NAN, f64::from)) - view.eye,
                width.length(),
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
                    plant(
                        composer,
                        (number, plants),
                        PageKey { level, place },
                        workspace,
                    ),
                )
            });
        self.squares.par_extend(planted);
    }
}
