//! Land from a source, which has no edge and is never all in memory.
//!
//! It is cut into square [`blocks`] at levels of detail that are each twice as coarse as the last. A block is a
//! function of its place alone, and is made when it is first needed. The march reads [`windows`] of them that
//! follow the view, and the surface cache reads them as it composes its pages. A frame gets at them through an
//! [`access`], which either waits for them or leaves them to the [`loader`] and takes coarser ones.

mod access;
mod blocks;
mod colors;
mod lakes;
mod light;
mod loader;
mod make;
mod queue;
mod sea;
mod site;
mod windows;

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use skyridge_terrain::source::{Cache, ColorSource, HeightSource, MapPlane};

pub(crate) use access::Access;
pub(crate) use blocks::{Channel, Kind, SIDE, Setting};
pub(crate) use windows::{CloseContents, CloseWindows, Contents, Slot, Window, Windows};

use blocks::{Block, Key};
use queue::Loader;

/// A frame is drawn on a plane that touches the planet at the nearest of points this many metres apart. Cells
/// whose width is a power of two metres lie alike on all of them.
const ORIGIN_SPACING: f64 = 393_216.0;
/// In metres. The surface cache cannot address finer texels over that distance.
const FINEST_CELL: f64 = 1.0 / 16.0;
/// With less, blocks would be made again within one frame.
const LEAST_MEMORY: u64 = 48 << 20;

pub(crate) struct Stream {
    pub heights: Arc<dyn HeightSource>,
    pub colors: Option<Arc<dyn ColorSource>>,
    /// World positions lie on it.
    pub home: MapPlane,
    /// Of level 0, in metres.
    pub cell_size: f64,
    /// The finest level of the colours, which may be below 0.
    pub color_level: i32,
    pub memory: u64,
    cache: Cache<Key, Block>,
    loader: Loader,
}

impl Stream {
    pub fn new(
        heights: Arc<dyn HeightSource>,
        colors: Option<Arc<dyn ColorSource>>,
        home: MapPlane,
        memory: u64,
    ) -> Arc<Self> {
        let latitude = home.lat_lon_at(DVec2::ZERO).map_or(0.0, |origin| origin.0);
        let usable = |cell_size: f64| {
            if cell_size >= FINEST_CELL {
                cell_size.min(1e5)
            } else {
                FINEST_CELL
            }
        };
        let cell_size = usable(heights.cell_size(latitude));
        let finest_color = colors
            .as_ref()
            .map_or(cell_size, |colors| usable(colors.cell_size(latitude)));
        Arc::new(Self {
            heights,
            colors,
            home,
            cell_size,
            color_level: ((finest_color / cell_size).log2().round() as i32).min(0),
            memory,
            cache: Cache::new(memory.max(LEAST_MEMORY)),
            loader: Loader::default(),
        })
    }

    pub fn cell_size_at(&self, level: i32) -> f64 {
        self.cell_size * 2_f64.powi(level)
    }

    /// The first level whose cells are at least this wide.
    pub fn level_for(&self, cell_size: f64) -> i32 {
        ((cell_size / self.cell_size).log2().ceil() as i32).clamp(0, 30)
    }

    /// Which origin is nearest to a world position.
    pub fn origin_near(position: DVec2) -> I64Vec2 {
        (position / ORIGIN_SPACING).round().as_i64vec2()
    }

    pub fn plane(&self, origin: I64Vec2) -> MapPlane {
        self.home.moved_to(origin.as_dvec2() * ORIGIN_SPACING)
    }
}
