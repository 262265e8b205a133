//! How one frame, or one question, gets at a stream's blocks.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, I64Vec2, UVec2};
use rayon::prelude::*;
use skyridge_terrain::source::{MapPlane, SourceError};

use super::Stream;
use super::blocks::{self, Block, Channel, Key, Kind, Setting};
use crate::scene::light::PLANE_EXPOSURE;
use crate::scene::{colors::BACKDROP, shadows::SUN_BITS, texels::bilinear};

/// Without waiting, a block may be stood in for from up to so many levels above it.
const FALLBACKS: i32 = 12;
/// The one that is asked for with it, since that comes sooner; unless its cells are wider than this, in metres.
const QUICK_FALLBACK: i32 = 3;
const WIDEST_QUICK_CELL: f64 = 500.0;

pub(crate) struct Access<'a> {
    pub stream: &'a Arc<Stream>,
    pub setting: Setting,
    pub plane: MapPlane,
    pub waits: bool,
    failure: OnceLock<SourceError>,
    has_missed: AtomicBool,
}

impl<'a> Access<'a> {
    pub fn new(stream: &'a Arc<Stream>, setting: Setting, waits: bool) -> Self {
        let plane = stream.plane(setting.origin);
        Self {
            stream,
            setting,
            plane,
            waits,
            failure: OnceLock::new(),
            has_missed: false.into(),
        }
    }

    /// The first error of the source. Nothing more is asked of it after that.
    pub fn check(&self) -> Result<(), SourceError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Whether anything was stood in for.
    pub fn has_missed(&self) -> bool {
        self.has_missed.load(Relaxed)
    }

    pub fn note_a_miss(&self) {
        self.has_missed.store(true, Relaxed);
    }

    /// Where a world position lies on the plane of these blocks.
    pub fn local(&self, position: DVec2) -> DVec2 {
        self.stream.home.position_on(self.plane, position)
    }

    /// In radians: what a heading in the world has to be turned by on that plane.
    pub fn turn_at(&self, position: DVec2) -> f64 {
        let home = self.stream.home;
        if home == self.plane || home.planet().is_none() {
            return 0.0;
        }
        let step = DVec2::X * home.scale_at(position);
        (self.local(position + step) - self.local(position - step)).to_angle()
    }

    pub fn block(&self, kind: Kind, level: i32, place: I64Vec2) -> Option<Block> {
        let key = Key::new(kind, self.setting, level, place);
        let block = match self.waits && self.failure.get().is_none() {
            true => self
                .stream
                .block(key)
                .map_err(|error| self.failure.set(error))
                .ok(),
            false => self.stream.cache.get(key),
        };
        if block.is_none() {
            self.note_a_miss();
            if !self.waits {
                self.stream.request(key);
                if self.stream.cell_size_at(level + QUICK_FALLBACK) < WIDEST_QUICK_CELL {
                    let coarse = Key::new(
                        kind,
                        self.setting,
                        level + QUICK_FALLBACK,
                        place >> QUICK_FALLBACK,
                    );
                    self.stream
                        .cache
                        .get(coarse)
                        .is_none()
                        .then(|| self.stream.request(coarse));
                }
            }
        }
        block
    }

    /// Makes a rectangle's blocks on every thread, or asks for them.
    pub fn fetch(&self, channel: Channel, level: i32, (corner, size): (I64Vec2, UVec2)) {
        let places: Vec<_> = blocks::places(corner, size).collect();
        places
            .into_par_iter()
            .with_max_len(2)
            .for_each(|place| drop(self.block(channel.place().0, level, place)));
    }

    /// Fills a rectangle whose rows are `stride` apart, and tells whether it is what it should be.
    pub fn read(
        &self,
        channel: Channel,
        level: i32,
        (corner, size): (I64Vec2, UVec2),
        words: &mut [u32],
        stride: usize,
    ) -> bool {
        let ((kind, index), mut is_exact) = (channel.place(), true);
        for place in blocks::places(corner, size) {
            let block = self
                .block(kind, level, place)
                .map(|block| block.channels[index].clone());
            is_exact &= block.is_some();
            let block = block.unwrap_or_else(|| self.stand_in(channel, level, place).0);
            blocks::copy(&block, place, (corner, size), words, stride);
        }
        is_exact
    }

    /// A missing block, enlarged from the finest one above it that is there; and how many levels above that is.
    pub fn stand_in(&self, channel: Channel, level: i32, place: I64Vec2) -> (Arc<[u32]>, i32) {
        const SIDE: usize = blocks::SIDE;
        let Some((coarse, up)) = self.ancestor(channel, level, place) else {
            let level_ground =
                u32::from_le_bytes([128, 128, 0, (PLANE_EXPOSURE * 255.0) as u8]) | SUN_BITS;
            let blank = match channel {
                Channel::Light => level_ground,
                Channel::Colors => u32::from_le_bytes([BACKDROP, BACKDROP, BACKDROP, 0]),
                Channel::Bed => 10_f32.to_bits(),
                _ => 0,
            };
            return ([blank; SIDE * SIDE].into(), FALLBACKS + 1);
        };
        let first = (place - (place >> up << up)).as_vec2() * SIDE as f32;
        let [columns, rows] = [first.x, first.y].map(|first| -> [(usize, f32); SIDE] {
            std::array::from_fn(|cell| {
                let at = ((first + cell as f32 + 0.5) / (1 << up) as f32 - 0.5)
                    .clamp(0.0, SIDE as f32 - 1.001);
                (at as usize, at.fract())
            })
        });
        let word = |cell: usize| {
            let ((left, across), (top, down)) = (columns[cell % SIDE], rows[cell / SIDE]);
            let corners = [0, 1, SIDE, SIDE + 1].map(|offset| coarse[top * SIDE + left + offset]);
            let [a, b, c, d] = corners.map(f32::from_bits);
            let (upper, lower) = (a + (b - a) * across, c + (d - c) * across);
            match channel {
                Channel::Light | Channel::Colors => bilinear(corners, across, down),
                _ => (upper + (lower - upper) * down).to_bits(),
            }
        };
        ((0..SIDE * SIDE).map(word).collect(), up)
    }

    pub fn ancestor(
        &self,
        channel: Channel,
        level: i32,
        place: I64Vec2,
    ) -> Option<(Arc<[u32]>, i32)> {
        let (kind, index) = channel.place();
        let found = |up: i32| {
            self.stream
                .cache
                .get(Key::new(kind, self.setting, level + up, place >> up))
        };
        (1..=FALLBACKS).find_map(|up| Some((found(up)?.channels[index].clone(), up)))
    }

    /// The ground under a point on the blocks' plane, and the level that it is from, which is no finer than matters from that high.
    pub fn ground_under(&self, point: glam::DVec3) -> Option<(i32, f32)> {
        /// It is first looked for in cells of so many metres, and then in finer ones until the eye
        /// is this many cells above it.
        const FIRST_LOOK: f64 = 150.0;
        const CELLS_ABOVE: f64 = 16.0;

        for level in (0..=self.stream.level_for(FIRST_LOOK)).rev() {
            let ground = self.altitude(level, point.truncate())?;
            if level == 0
                || point.z - f64::from(ground) > CELLS_ABOVE * self.stream.cell_size_at(level)
            {
                return Some((level, ground));
            }
        }
        None
    }

    /// The surface's altitude at a position on the plane of these blocks, bilinear between a level's cells.
    pub fn altitude(&self, level: i32, position: DVec2) -> Option<f32> {
        let cell = position / self.stream.cell_size_at(level) - 0.5;
        let (mut corners, within) = ([0; 4], (cell - cell.floor()).as_vec2());
        let cells = (
            cell.floor()
                .clamp(DVec2::splat(-1e15), DVec2::splat(1e15))
                .as_i64vec2(),
            UVec2::splat(2),
        );
        for place in blocks::places(cells.0, cells.1) {
            blocks::copy(
                &self.block(Kind::Surface, level, place)?.channels[0],
                place,
                cells,
                &mut corners,
                2,
            );
        }
        let [a, b, c, d] = corners.map(f32::from_bits);
        let (upper, lower) = (a + (b - a) * within.x, c + (d - c) * within.x);
        Some(upper + (lower - upper) * within.y)
    }
}
