//! The land, prepared for drawing.

mod cast;
mod cast_at_models;
pub(crate) mod cell_colors;
pub(crate) mod clearing;
pub(crate) mod colors;
pub(crate) mod crags;
mod editing;
mod edits;
pub(crate) mod ground;
pub(crate) mod heights;
pub(crate) mod horizon;
pub(crate) mod lakes;
pub(crate) mod lamps;
pub(crate) mod light;
pub(crate) mod materials;
pub(crate) mod models;
pub(crate) mod noise;
pub(crate) mod paint;
mod placed_lights;
mod placed_models;
pub(crate) mod playback;
pub(crate) mod probe;
pub(crate) mod queries;
pub(crate) mod ray;
pub(crate) mod region;
pub(crate) mod relief;
mod revision;
mod save;
mod saved;
pub(crate) mod shadows;
pub(crate) mod sight;
pub(crate) mod sky;
mod source;
pub(crate) mod sprites;
pub(crate) mod stream;
pub(crate) mod strips;
mod sweep;
pub(crate) mod texels;
pub(crate) mod tiling;
mod water;
mod weather;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::UVec2;
use skyridge_terrain::Heightmap;
use skyridge_textures::{Picture, Sprite};

use cell_colors::CellColors;
use ground::Ground;
use heights::Heights;
use light::Sun;
use materials::Materials;
use region::Grid;
use relief::ReliefFilter;
use revision::Revision;
use sky::{Atmosphere, Moon, Thickness};
use sprites::{Billboard, Placer, Plants, Scatter, ScatterGrid, SpriteId, Sprites};
use stream::Stream;
use texels::TexelMap;

/// Land with its colours, light, water, sprites and models, ready to be drawn.
///
/// Without a colour map or materials, it is coloured by height. Light and those colours are worked
/// out by the first frame that needs them. Setters ignore numbers that are not finite.
pub struct Scene {
    pub(crate) ground: Ground,
    pub(crate) sprites: Sprites,
    pub(crate) models: models::Models,
    lights: Vec<lamps::PointLight>,
    edits: edits::Edits,
    pub(crate) revision: Revision,
    pub(crate) stream: Option<Arc<Stream>>,
    /// No other stream has it.
    stream_number: u64,
    pub(crate) has_sea: bool,
    has_lakes: bool,
    /// Of the planet as it looks.
    radius: Option<f64>,
    pub(crate) color_map: Option<TexelMap>,
    pub(crate) color_map_alpha: Option<TexelMap>,
    color_map_lit: bool,
    materials: Option<Materials>,
    sun: Sun,
    moon: Option<Moon>,
    atmosphere: Atmosphere,
    thickness: Thickness,
    mist: Option<f32>,
    exposure: f32,
    detail: f32,
    clouds: f32,
    height_colors: OnceLock<TexelMap>,
    cell_colors: OnceLock<CellColors>,
    light: OnceLock<TexelMap>,
}

/// Like `get_or_init`, but holds no lock while it builds. With one, a rayon thread that waits inside `build`
/// could steal another frame of the same scene, and deadlock.
fn built<T>(cell: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = build();
        cell.get_or_init(|| value)
    })
}

impl Scene {
    /// Prepares a heightmap for drawing.
    pub fn new(heightmap: Heightmap) -> Self {
        Self {
            ground: Ground {
                heights: Heights::new(&heightmap),
                water: None,
                lakes: None,
                initial_range: heightmap.altitude_range().into_inner(),
                relief_filter: ReliefFilter::new(&heightmap),
                map: heightmap,
                is_stand_in: false,
                paint: Default::default(),
            },
            sprites: Sprites::default(),
            models: Default::default(),
            lights: Vec::new(),
            edits: Default::default(),
            revision: Revision::new(),
            stream: None,
            stream_number: 0,
            has_sea: false,
            has_lakes: false,
            radius: None,
            color_map: None,
            color_map_alpha: None,
            color_map_lit: false,
            materials: None,
            sun: Sun::default(),
            moon: None,
            atmosphere: Atmosphere::default(),
            thickness: Thickness::Usual,
            mist: None,
            exposure: 0.0,
            detail: 1.0,
            clouds: 0.4,
            height_colors: OnceLock::new(),
            cell_colors: OnceLock::new(),
            light: OnceLock::new(),
        }
    }

    /// The most bytes that a scene adds to its heightmap once both styles have drawn it, without its sprites.
    pub fn bytes_needed(heightmap: &Heightmap, color_map: Option<&Picture>) -> u64 {
        let cells = Grid::of(heightmap);
        let light = (cells.levels().nth(ReliefFilter::level_for(heightmap))).unwrap_or(cells);
        let colors = color_map.map_or(light, |picture| Grid {
            size: UVec2::new(picture.width(), picture.height()),
            ..cells
        });
        // Casting shadows takes a byte for each cell.
        let copies = 1 + usize::from(!color_map.is_none_or(colors::is_opaque));
        let maps = TexelMap::bytes(light)
            + copies * TexelMap::bytes(colors)
            + light.width() * light.height();
        (Heights::bytes(cells) + CellColors::bytes(cells, colors) + maps) as u64
    }

    /// The heights, with every edit so far. For land from a source it is a stand-in of two cells, as wide as the
    /// finest; ask [`altitude_at`](Self::altitude_at) instead.
    pub fn heightmap(&self) -> &Heightmap {
        &self.ground.map
    }

    /// Stretches a picture of any size over the land. Where it is transparent, the materials show, or else grey.
    pub fn set_color_map(&mut self, picture: Option<&Picture>) {
        self.color_map =
            picture.map(|picture| colors::from_picture(picture, self.ground.map.edges()));
        self.color_map_alpha =
            picture.and_then(|picture| colors::alpha_of(picture, self.ground.map.edges()));
        self.cell_colors.take();
        self.revision = Revision::new();
    }

    /// Whether the smooth style puts light and shadows on a colour map. Many are shaded already, so by default it does not.
    pub fn set_color_map_lit(&mut self, lit: bool) {
        if std::mem::replace(&mut self.color_map_lit, lit) != lit {
            self.revision = Revision::new();
        }
    }

    /// Covers the land with textures in the smooth style. Over a colour map they add only close detail.
    pub fn set_materials(&mut self, materials: Option<Materials>) {
        self.materials = materials.map(Materials::usable);
        self.revision = Revision::new();
    }

    /// The materials, if there are any.
    pub fn materials(&self) -> Option<&Materials> {
        self.materials.as_ref()
    }

    /// How much relief and texture is made up below the size of the cells.
    pub fn detail(&self) -> f32 {
        self.detail
    }

    /// Sets that, from 0 for none to 4. It is 1 by default. It needs materials, and scales their
    /// [`gullies`](Materials::gullies) and [`crags`](Materials::crags).
    pub fn set_detail(&mut self, amount: f32) {
        if amount.is_finite() && amount != self.detail {
            (self.detail, self.revision) = (amount.clamp(0.0, 4.0), Revision::new());
        }
    }

    /// Takes in art for billboards.
    pub fn add_sprite(&mut self, sprite: &Sprite) -> SpriteId {
        self.sprites.add_art(sprite)
    }

    /// Takes in the same art again, with each frame shown for so many milliseconds. The two share their pixels.
    pub fn add_retimed_sprite(&mut self, sprite: SpriteId, frame_ms: u32) -> SpriteId {
        self.sprites.add_retimed_art(sprite, frame_ms)
    }

    /// Makes one sprite of several that show a thing from all round: from its front, and then at even steps toward
    /// its right. A billboard's [`heading`](Billboard::heading) chooses among them. It is `None` if there are none.
    pub fn add_sprite_views(&mut self, views: &[SpriteId]) -> Option<SpriteId> {
        self.sprites.add_views(views)
    }

    /// Sets the distance within which sprites and plants turn see-through as the eye comes close, or 0 for never.
    /// Without one it goes by each one's height.
    pub fn set_near_fade(&mut self, distance: Option<f32>) {
        if distance.is_none_or(f32::is_finite) {
            self.sprites.near_fade = distance.map(|distance| distance.max(0.0));
        }
    }

    /// The billboards that are placed one by one.
    pub fn billboards(&self) -> &[Billboard] {
        &self.sprites.placed
    }

    /// The same, to add to, move or remove between frames.
    pub fn billboards_mut(&mut self) -> &mut Vec<Billboard> {
        &mut self.sprites.placed
    }

    /// Stands many billboards or models on dry land by a rule, and tells how many found a place.
    ///
    /// Set the water and the materials first. Far away, scattered billboards thin out.
    pub fn scatter(&mut self, rule: &Scatter) -> usize {
        if self.stream.is_some() {
            return 0;
        }
        let materials = self.materials().filter(|_| rule.in_forest);
        let forest = materials.map(|materials| (materials.forest_rule(&self.ground), self.light()));
        let instances = Placer::new(rule, &self.ground, forest).place();
        let mut grid = ScatterGrid::new((rule.sprite, rule.model), instances, &self.ground);
        let cleared: usize = self
            .sprites
            .clearings
            .iter()
            .map(|&(centre, radius)| grid.remove(&self.ground, centre, radius))
            .sum();
        self.sprites.add_scattered(grid) - cleared
    }

    /// Covers the land near the eye with plants and stones. They are part of the made-up
    /// [detail](Self::set_detail) of the smooth style, and are left out of depths.
    pub fn set_plants(&mut self, plants: &[Plants]) {
        let is_usable = |plants: &&Plants| {
            let has_art = |sprite: &SpriteId| (sprite.0 as usize) < self.sprites.art.len();
            !plants.sprites.is_empty()
                && plants.sprites.iter().all(has_art)
                && (1e-6..1e9).contains(&plants.height)
                && plants.spacing >= 0.0
        };
        self.sprites.plants = plants.iter().filter(is_usable).cloned().collect();
        self.revision = Revision::new();
    }

    fn refresh_shadows(&mut self) {
        self.revision = Revision::new();
        let sun = self.key_light();
        if let Some(light) = self.light.get_mut() {
            light::refresh_shadows(light, &self.ground, sun);
        }
    }

    pub(crate) fn has_color_map(&self) -> bool {
        match &self.stream {
            Some(stream) => stream.colors.is_some(),
            None => self.color_map.is_some(),
        }
    }

    /// Whether the smooth style lights the land. Colours by height are shaded already.
    pub(crate) fn is_lit(&self) -> bool {
        if self.has_color_map() {
            self.color_map_lit
        } else {
            self.materials.is_some()
        }
    }

    pub(crate) fn colors(&self) -> &TexelMap {
        self.color_map.as_ref().unwrap_or_else(|| {
            built(&self.height_colors, || {
                let grid = self.ground.light_grid();
                let mut colors = TexelMap::new(grid);
                colors::refresh_by_height(&mut colors, &self.ground, grid.all());
                colors
            })
        })
    }

    pub(crate) fn cell_colors(&self) -> &CellColors {
        built(&self.cell_colors, || {
            CellColors::new(&self.ground.heights, self.colors())
        })
    }

    pub(crate) fn light(&self) -> &TexelMap {
        built(&self.light, || light::bake(&self.ground, self.key_light()))
    }
}

/// A derived `Debug` would print megabytes.
impl fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let map = self.heightmap();
        formatter
            .debug_struct("Scene")
            .field("cells", &[map.width(), map.rows()])
            .field("materials", &self.materials())
            .field("sun", &self.sun())
            .field("water", &self.water())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use proptest::prelude::*;
    use skyridge_terrain::Edges;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// A picture shows only some levels of detail, and hides a maximum that is too high.
        #[test]
        fn an_edit_leaves_every_level_as_a_full_build_does(
            size in [1_u32..200, 1_u32..200],
            wraps: bool,
            corner in [-40_f32..200.0, -40_f32..200.0],
            extent in [1_f32..70.0, 1_f32..70.0],
            rise in -40_f32..40.0,
        ) {
            let rough = (0..size[0] * size[1]).map(|cell| 24_000 + (cell.wrapping_mul(0x9E37_79B9) >> 18) as u16);
            let edges = if wraps { Edges::Wrap } else { Edges::Clip };
            let mut scene = Scene::new(Heightmap::new(size[0], size[1], rough.collect())?.with_edges(edges));
            scene.cell_colors();
            let corner = Vec2::from(corner);
            scene.edit(corner, corner + Vec2::from(extent), |_, old| old + rise);

            let ground = &scene.ground;
            prop_assert!(ground.heights == Heights::new(&ground.map));
            let mut colors = TexelMap::new(ground.light_grid());
            colors::refresh_by_height(&mut colors, ground, ground.light_grid().all());
            prop_assert!(*scene.cell_colors() == CellColors::new(&ground.heights, &colors));
        }
    }
}
