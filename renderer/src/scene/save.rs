//! Saving all that a game can change in a scene, and loading it again.
//!
//! A save is [`MAGIC`] and then little-endian words: the version, a [`State`], and a checksum of those.

use glam::Vec2;
use skyridge_terrain::{Heightmap, noise::hash};

use super::clearing::is_circle;
use super::heights::Heights;
use super::paint::Paint;
use super::region::Grid;
use super::saved::{Saved, saved_fields};
use super::sky::Thickness;
use super::sprites::{Instance, ScatterGrid};
use super::texels::TexelMap;
use super::{Scene, revision::Revision};
use crate::{Billboard, Error, ModelId, ModelInstance, Moon, PointLight, SpriteId, Sun};

const MAGIC: &[u8] = b"SKYRSAVE";
const VERSION: u32 = 1;

/// The runs of a map's texels that are not 0, each after the column and the row of its first.
type Runs = Vec<([usize; 2], Vec<u32>)>;
/// What is scattered, and where.
type Rule = ((SpriteId, Option<ModelId>), Vec<Instance>);

struct State {
    /// What a scene must share with it: see [`Scene::foundation`].
    foundation: Vec<u32>,
    /// How many sprites and models had been taken in.
    art: [usize; 2],
    offset_and_scale: [f32; 2],
    /// Two to a word.
    samples: Vec<u32>,
    /// The cells that are lake, with their counts.
    lakes: Vec<(usize, u8)>,
    /// The colour map and its alpha, and then the paint's.
    maps: [Option<Runs>; 5],
    scattered: Vec<Rule>,
    clearings: Vec<(Vec2, f32)>,
    billboards: Vec<Billboard>,
    instances: Vec<ModelInstance>,
    lights: Vec<PointLight>,
    water: Option<f32>,
    has_sea: bool,
    sun: Sun,
    moon: Option<Moon>,
    thickness: Thickness,
    mist: Option<f32>,
    clouds: f32,
    exposure: f32,
    near_fade: Option<f32>,
}

saved_fields! {
    State {
        foundation, art, offset_and_scale, samples, lakes, maps, scattered, clearings, billboards, instances, lights,
        water, has_sea, sun, moon, thickness, mist, clouds, exposure, near_fade
    }
}

fn checksum(words: &[u32]) -> u32 {
    words
        .iter()
        .fold(0, |sum, &word| hash(sum ^ word).wrapping_add(1))
}

fn runs_of(map: &TexelMap) -> Runs {
    let (level, mut runs) = (&map.levels[0], Vec::new());
    for row in 0..level.grid.height() {
        let mut column = 0;
        for run in level.texels[level.first() + row * level.stride..][..level.grid.width()]
            .chunk_by(|a, b| (*a == 0) == (*b == 0))
        {
            runs.extend((run[0] != 0).then(|| ([column, row], run.to_vec())));
            column += run.len();
        }
    }
    runs
}

fn map_of(runs: &Runs, grid: Grid) -> Option<TexelMap> {
    let mut map = TexelMap::new(grid);
    let level = &mut map.levels[0];
    for &([column, row], ref run) in runs {
        let first = (row < grid.height() && column.saturating_add(run.len()) <= grid.width())
            .then(|| level.first() + row * level.stride + column)?;
        level.texels[first..][..run.len()].copy_from_slice(run);
    }
    map.refresh(grid.all(), |_, _| {});
    Some(map)
}

impl Scene {
    /// What tells its world from others, whatever has been edited.
    fn foundation(&self) -> Vec<u32> {
        let (map, (low, high)) = (self.heightmap(), self.ground.initial_range);
        let colors = [&self.color_map, &self.color_map_alpha]
            .map(|map| map.as_ref().map_or([0; 2], |map| map.grid().size.into()));
        let measures = [map.cell_size().x, map.cell_size().y, low, high].map(f32::to_bits);
        [
            &[map.columns(), map.rows(), map.edges() as u32][..],
            &measures,
            colors.as_flattened(),
        ]
        .concat()
    }

    /// All that a game can change in it: heights, paint, what is scattered and cleared, billboards, instances, lights,
    /// water, sun, moon and weather. The art is not in it, nor the materials, the plants and the kind of air.
    pub fn save(&self) -> Vec<u8> {
        let (map, sprites, [colors, first, fifth]) =
            (self.heightmap(), &self.sprites, &self.ground.paint.0);
        let standing = |grid: &ScatterGrid| {
            grid.buckets
                .iter()
                .flat_map(|bucket| &grid.instances[bucket.instances.clone()])
                .copied()
                .collect()
        };
        let state = State {
            foundation: self.foundation(),
            art: [sprites.art.len(), self.models.art.len()],
            offset_and_scale: [map.offset(), map.scale()],
            samples: map
                .samples()
                .chunks(2)
                .map(|pair| {
                    pair.iter()
                        .rfold(0, |word, &sample| word << 16 | u32::from(sample))
                })
                .collect(),
            lakes: self
                .ground
                .lakes
                .iter()
                .flat_map(|lakes| {
                    lakes
                        .counts
                        .iter()
                        .copied()
                        .enumerate()
                        .filter(|cell| cell.1 > 0)
                })
                .collect(),
            maps: [&self.color_map, &self.color_map_alpha, colors, first, fifth]
                .map(|map| map.as_ref().map(runs_of)),
            scattered: sprites
                .scattered
                .iter()
                .map(|grid| ((grid.sprite, grid.model), standing(grid)))
                .collect(),
            clearings: sprites.clearings.clone(),
            billboards: sprites.placed.clone(),
            instances: self.models.placed.clone(),
            lights: self.lights.clone(),
            water: self.water(),
            has_sea: self.has_sea,
            sun: self.sun,
            moon: self.moon,
            thickness: self.thickness,
            mist: self.mist,
            clouds: self.clouds,
            exposure: self.exposure,
            near_fade: sprites.near_fade,
        };
        let mut words = vec![VERSION];
        state.put(&mut words);
        words.push(checksum(&words));
        MAGIC
            .iter()
            .copied()
            .chain(words.into_iter().flat_map(u32::to_le_bytes))
            .collect()
    }

    /// Brings back what [`save`](Self::save) gave. The scene must have been made from the same world, edited or not, and
    /// have taken in the same sprites and models in the same order.
    ///
    /// # Errors
    /// If the save is damaged, from a later version or of another world. The scene is then as it was.
    pub fn load(&mut self, save: &[u8]) -> Result<(), Error> {
        let damaged = || Error("the save is cut off or damaged".into());
        let (words, rest) = save
            .strip_prefix(MAGIC)
            .ok_or_else(|| Error("this is not a Skyridge save".into()))?
            .as_chunks();
        let words: Vec<_> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (_, summed) = words
            .split_last()
            .filter(|(sum, summed)| rest.is_empty() && **sum == checksum(summed))
            .ok_or_else(damaged)?;
        let state = match summed {
            [VERSION, state @ ..] => State::take(&mut &state[..]).ok_or_else(damaged)?,
            _ => {
                return Err(Error(format!(
                    "the save's version is past {VERSION}, the latest that this Skyridge reads; update Skyridge"
                )));
            }
        };
        let ([sprites, models], own) = (state.art, [self.sprites.art.len(), self.models.art.len()]);
        if state.foundation != self.foundation() {
            return Err(Error("the save is of another world; load it into a scene of the land and the colour map that it began with".into()));
        } else if sprites > own[0] || models > own[1] {
            return Err(Error(format!(
                "the save needs {sprites} sprites and {models} models, and the scene has {} and {}; add them before loading it",
                own[0], own[1]
            )));
        }
        self.restore(state).ok_or_else(damaged)
    }

    /// It changes nothing unless it succeeds.
    fn restore(&mut self, state: State) -> Option<()> {
        let (old, [offset, scale]) = (self.heightmap(), state.offset_and_scale);
        let samples = state
            .samples
            .iter()
            .flat_map(|&word| [word as u16, (word >> 16) as u16])
            .take(old.samples().len())
            .collect();
        let map = Heightmap::new(old.columns(), old.rows(), samples)
            .ok()
            .filter(|_| scale > 0.0 && (offset + scale * f32::from(u16::MAX)).is_finite())?;
        let map = map
            .with_offset_and_scale(offset, scale)
            .with_cell_size(old.cell_size())
            .with_edges(old.edges());
        let (paint, colors) = (
            Some(Paint::grid(self.ground.light_grid())),
            self.color_map.as_ref().map(TexelMap::grid),
        );
        let mut maps = Vec::new();
        for (runs, grid) in state.maps.iter().zip([colors, colors, paint, paint, paint]) {
            maps.push(match runs {
                Some(runs) => Some(map_of(runs, grid?)?),
                None => None,
            });
        }
        let [colors, alpha, paint @ ..]: [_; 5] = maps.try_into().ok()?;
        let is_standing = |instance: &Instance| {
            instance.foot.is_finite()
                && instance.height.is_normal()
                && instance.range.is_normal()
                && (0.0..=1.0).contains(&instance.variation)
        };
        let is_clearing = |&(centre, radius): &(Vec2, f32)| is_circle(centre, radius);
        if !(state.lakes.iter().all(|cell| cell.0 < map.samples().len())
            && state
                .scattered
                .iter()
                .flat_map(|rule| &rule.1)
                .all(is_standing)
            && state.clearings.iter().all(is_clearing))
        {
            return None;
        }

        let ground = &mut self.ground;
        (ground.heights, ground.paint) = (Heights::new(&map), Paint(paint));
        (ground.map, self.color_map, self.color_map_alpha) = (map, colors, alpha);
        if let Some(lakes) = &mut ground.lakes {
            lakes.counts.fill(0);
            state
                .lakes
                .into_iter()
                .for_each(|(cell, count)| lakes.counts[cell] = count);
        }
        self.sprites.scattered = state
            .scattered
            .into_iter()
            .map(|(art, instances)| ScatterGrid::new(art, instances, ground))
            .collect();
        (
            self.sprites.clearings,
            self.sprites.placed,
            self.models.placed,
            self.lights,
        ) = (
            state.clearings,
            state.billboards,
            state.instances,
            state.lights,
        );
        self.edits
            .add(Grid::of(&ground.map).all(), Grid::of(&ground.map), ground);
        (
            self.height_colors,
            self.cell_colors,
            self.light,
            self.revision,
        ) = (
            Default::default(),
            Default::default(),
            Default::default(),
            Revision::new(),
        );
        if state.has_sea {
            self.set_sea()
        } else {
            self.set_water(state.water)
        }
        match state.thickness {
            Thickness::Usual => self.thickness = Thickness::Usual,
            Thickness::Haze(haze) => self.set_haze(haze),
            Thickness::Visibility(distance) => self.set_visibility(distance),
        }
        self.set_sun(state.sun);
        self.set_moon(state.moon);
        self.set_mist(state.mist);
        self.set_clouds(state.clouds);
        self.set_exposure(state.exposure);
        self.set_near_fade(state.near_fade);
        Some(())
    }
}
