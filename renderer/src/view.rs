//! Everything that holds for one whole frame.

use glam::{DVec2, DVec3, Vec3};
use skyridge_terrain::Edges;

use crate::profile::{Clock, Stage, Timer};
use crate::scene::heights::Level;
use crate::scene::sprites::Plants;
use crate::scene::stream::{Access, CloseWindows, Window, Windows};
use crate::scene::texels::TexelMap;
use crate::scene::{Scene, queries};
use crate::scene::{
    cell_colors::{CellColors, LitCells},
    crags::Crags,
    lakes::Lake,
    lamps::Lamp,
};
use crate::simd::SimdLevel;
use crate::{camera::Camera, pinhole::Pinhole};

/// No view is longer than this many of the longest side that a map can have.
const FARTHEST: f64 = 1024.0 * skyridge_terrain::MAX_SIDE as f64;

/// A source is asked for no cells that are wider than this share of the view, since a block of those reaches
/// far beyond it; or than these metres.
const COARSEST_CELL: (f64, f64) = (1.0 / 400.0, 150.0);

/// A level of made-up heights gives way to the next when its cells are this many pixels wide, or so many cells off.
const SMALLEST_CLOSE_CELL: f64 = 6.0;
const MOST_CLOSE_CELLS: f64 = 530.0;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub scene: &'a Scene,
    pub projection: Pinhole,
    /// For land from a source: its blocks, and once they are filled, the windows on them.
    pub access: Option<&'a Access<'a>>,
    pub windows: Option<&'a Windows>,
    /// Made-up heights, and the windows on them; only in the smooth style.
    pub crags: Option<Crags<'a>>,
    pub close: Option<&'a CloseWindows>,
    /// What the classic style shows of a whole map in place of its stored colours.
    pub lit_cells: Option<&'a LitCells>,
    /// On a wrapping map, brought round into the map; and on the plane of a source's blocks.
    pub eye: DVec3,
    /// In radians: what a heading in the world is turned by on that plane.
    pub turn: f64,
    /// With parallel rays, a depth beyond all that shows.
    pub parallel: Option<f32>,
    pub lamps: &'a [Lamp],
    pub far: f64,
    /// The land sinks by this much for each square unit of its distance.
    pub curvature: f32,
    /// Seconds, for all that moves.
    pub time: f64,
    pub simd: SimdLevel,
    pub plain: bool,
    /// The water, if it is drawn: it is not from below.
    pub water: Option<f32>,
    /// Of haze per world unit, in the thickest air.
    pub haze_density: f32,
    /// Water this deep hides half of its bed.
    pub half_opaque_depth: f32,
    /// Added to every level of detail of the shading.
    pub detail_bias: f32,
    /// The march has this many rows for each row of pixels, and `sub_row` of them is the pixel's own.
    pub sub_rows: usize,
    pub sub_row: usize,
    /// Only while the frame is profiled.
    pub clock: Option<&'a Clock>,
}

impl<'a> View<'a> {
    pub fn new(
        scene: &'a Scene,
        access: Option<&'a Access<'a>>,
        camera: &Camera,
        mut projection: Pinhole,
        time: f64,
        simd: SimdLevel,
        plain: bool,
    ) -> Self {
        let map = scene.heightmap();
        let (mut eye, mut farthest) = (
            camera.exact_position(),
            FARTHEST * f64::from(map.cell_size().min_element()),
        );
        let turn = access.map_or(0.0, |access| access.turn_at(eye.truncate()));
        if let Some(access) = access {
            projection = if turn == 0.0 {
                projection
            } else {
                projection.turned(turn)
            };
            (eye, farthest) = (
                access.local(eye.truncate()).extend(eye.z),
                queries::FARTHEST_STREAMED,
            );
        } else if map.edges() == Edges::Wrap {
            eye = eye
                .truncate()
                .rem_euclid(scene.ground.extent())
                .extend(eye.z);
        }

        Self {
            scene,
            projection,
            access,
            windows: None,
            crags: None,
            close: None,
            lit_cells: None,
            eye,
            turn,
            parallel: None,
            lamps: &[],
            far: f64::from(camera.far).min(farthest),
            curvature: scene.curvature_for(camera) as f32,
            time,
            simd,
            plain,
            water: scene
                .water()
                .filter(|&level| !plain && (level < camera.position.z || scene.has_sea)),
            haze_density: scene.haze_profile().density,
            half_opaque_depth: scene.ground.height_scale() * 0.004,
            detail_bias: 0.0,
            sub_rows: 1,
            sub_row: 0,
            clock: None,
        }
    }

    /// Counts this thread's time toward a stage until the result is dropped.
    #[inline]
    pub fn time(&self, stage: Stage) -> Option<Timer<'a>> {
        self.clock.map(|clock| clock.time(stage))
    }

    /// The same view with a row of the picture for each sub-row.
    pub fn for_march(&self) -> Self {
        let (mut projection, rows) = (self.projection, self.sub_rows as f64);
        projection.down /= rows;
        projection.centre.y = (projection.centre.y - 0.5) * rows + self.sub_row as f64 + 0.5;
        projection.height *= self.sub_rows;
        Self {
            projection,
            ..*self
        }
    }

    /// The same with the scene's made-up heights, and with the eye above them.
    pub fn with_crags(mut self) -> Self {
        self.crags = Crags::new(self.scene, self.access).filter(|_| !self.plain);
        // A source is not asked for its finest cells from high above them.
        let is_near = self
            .windows
            .is_none_or(|windows| windows.windows[0].reach > 0.0);
        self.crags = self.crags.filter(|_| is_near);
        if let Some(crags) = self.crags {
            self.eye.z = crags.lifted(self.eye, queries::LEAST_CLEARANCE);
        }
        self
    }

    /// Whether it gets the finer things that a single sample has no time for: frayed clouds, and far trees' shadows.
    pub fn has_fine_detail(&self) -> bool {
        self.detail_bias < 0.0 && self.scene.detail() > 0.0
    }

    /// How many of its own cells a level of made-up heights reaches, in a pass with this [`Self::detail_bias`].
    pub fn close_cells(&self, detail_bias: f32) -> f64 {
        (self.projection.focal / SMALLEST_CLOSE_CELL / f64::from(detail_bias.exp2()))
            .min(MOST_CLOSE_CELLS)
    }

    /// The levels of made-up heights that are in use, from the finest on.
    pub fn close_levels(&self) -> impl Iterator<Item = (&'a Level, Window)> + use<'a> {
        let levels = self
            .close
            .into_iter()
            .flat_map(|close| close.levels.iter().zip(close.windows.iter().copied()));
        levels.filter(|level| level.1.reach > 0.0)
    }

    /// The altitude of the data's own surface.
    pub fn data_at(&self, position: DVec2) -> Option<f32> {
        match self.access {
            Some(access) => access.altitude(0, position),
            None => self.scene.heightmap().altitude_at(position.as_vec2()),
        }
    }

    /// An offset from the eye, lowered by the planet's curve.
    #[inline]
    pub fn lowered(&self, offset: Vec3) -> Vec3 {
        offset.with_z(offset.z - self.curvature * offset.truncate().length_squared())
    }

    /// That of a lamp, or of its repeat that is nearest to another offset.
    pub fn offset_of(&self, lamp: &Lamp, near: Vec3) -> Vec3 {
        self.lowered(near + lamp.seen_from(self.eye + near.as_dvec3(), &self.scene.ground))
    }

    /// The lamps that reach a sphere at an offset, with their own offsets.
    pub fn lamps_near(&self, middle: Vec3, radius: f32) -> Vec<(&'a Lamp, Vec3)> {
        let all = self
            .lamps
            .iter()
            .map(|lamp| (lamp, self.offset_of(lamp, middle)));
        all.filter(|(lamp, offset)| offset.distance(middle) < lamp.range + radius)
            .collect()
    }

    /// The ground's altitude, as near as it is drawn from the eye.
    pub fn ground_at(&self, position: DVec2) -> Option<f32> {
        let data = self.data_at(position);
        let close = |crags: Crags| {
            let level = crags.level_for(position.distance(self.eye.truncate()) / MOST_CLOSE_CELLS);
            crags.altitude(level, position)
        };
        data.and(self.crags).and_then(close).or(data)
    }

    /// The plants, if they are drawn in the smooth style.
    pub fn plants(&self) -> &'a [Plants] {
        let scene = self.scene;
        if self.shows_materials() && scene.detail() > 0.0 {
            &scene.sprites.plants
        } else {
            &[]
        }
    }

    /// Whether the land has the materials' own colours.
    pub fn shows_materials(&self) -> bool {
        !self.plain && self.scene.materials().is_some() && !self.scene.has_color_map()
    }

    /// The lakes that may be in sight.
    pub fn lakes(&self) -> impl Iterator<Item = Lake> {
        let streamed = self
            .windows
            .into_iter()
            .flat_map(|windows| windows.lakes.iter().copied());
        self.scene
            .lakes()
            .chain(streamed)
            .filter(|lake| self.shows_materials() && f64::from(lake.altitude) < self.eye.z)
    }

    /// The levels of heights that the march reads.
    pub fn levels(&self) -> &'a [Level] {
        self.windows
            .map_or(&self.scene.ground.heights.levels, |windows| &windows.levels)
    }

    /// The water that the march lays over those. A source's sea is in them already.
    pub fn flood(&self) -> Option<f32> {
        self.water.filter(|_| !self.scene.has_sea)
    }

    /// The water, if its surface may show.
    pub fn open_water(&self) -> Option<f32> {
        let may_show = |&level: &f32| {
            f64::from(level) < self.eye.z
                && self
                    .windows
                    .is_none_or(|windows| windows.lowest_bed < level)
        };
        self.water.filter(may_show)
    }

    /// The width of the coarsest cells that a source is asked for.
    pub fn coarsest_cell(&self) -> f64 {
        (self.far.max(self.eye.z) * COARSEST_CELL.0).max(COARSEST_CELL.1)
    }

    /// The sine of the angle by which the horizon lies below the level.
    pub fn dip(&self) -> f32 {
        let floor = self.water.unwrap_or(self.scene.ground.initial_range.0);
        let slope = 2.0 * (self.curvature * (self.eye.z as f32 - floor).max(0.0)).sqrt();
        slope / slope.hypot(1.0)
    }

    /// The classic style's colours.
    pub fn colors(&self) -> &'a TexelMap {
        self.lit_cells
            .map_or_else(|| self.scene.colors(), |lit| &lit.colors)
    }

    pub fn cell_colors(&self) -> &'a CellColors {
        self.lit_cells
            .map_or_else(|| self.scene.cell_colors(), |lit| &lit.cells)
    }

    /// Whether the eye is in the ground: under the bilinear surface, or else under its cell's top.
    pub fn is_buried(&self, bilinear: bool) -> bool {
        if self.crags.is_some() && self.close_levels().next().is_some() {
            return self
                .ground_at(self.eye.truncate())
                .is_some_and(|ground| self.eye.z <= ground.into());
        } else if let Some(windows) = self.windows {
            let ground = windows.ground_under(self.eye.truncate(), bilinear);
            return ground.is_some_and(|ground| self.eye.z <= ground);
        }
        let map = self.scene.heightmap();
        let mut place = self.eye.truncate().as_vec2();
        if !bilinear && map.altitude_at(place).is_some() {
            place = ((place / map.cell_size()).floor() + 0.5) * map.cell_size();
        }
        map.altitude_at(place)
            .is_some_and(|ground| self.eye.z <= f64::from(ground))
    }
}
