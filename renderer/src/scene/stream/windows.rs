//! The heights that the march reads of a stream: at each level, a wrapping grid in which a block lies at its
//! place modulo the grid's size.

use std::{collections::HashSet, sync::Arc};

use glam::{DVec2, I64Vec2};

use super::blocks::Setting;
use crate::scene::{heights::Level, lakes::Lake, texels::TexelLevel};

/// A level in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Window {
    /// It holds the land up to this distance from the eye, or none if that is 0.
    pub reach: f64,
    /// A sample's altitude is `offset + scale * sample`.
    pub scale: f32,
    pub offset: f64,
}

/// The block that lies in a square of a window.
#[derive(Clone)]
pub(crate) struct Slot {
    pub place: I64Vec2,
    /// From how many levels above it was enlarged.
    pub up: i32,
    /// As the block has them, if it is the true one.
    pub highest: f32,
    pub lowest_bed: f32,
    pub lakes: Arc<[Lake]>,
}

/// What a window holds.
#[derive(Default)]
pub(crate) struct Contents {
    /// With the scene's number and the window's offset.
    pub setting: Option<(Setting, u64, f64)>,
    /// For heights and for colours.
    pub slots: [Vec<Option<Slot>>; 2],
    pub colors: Option<TexelLevel>,
    /// The scene's revision, if those are lit.
    pub lit_for: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Windows {
    pub levels: Vec<Level>,
    pub windows: Vec<Window>,
    pub contents: Vec<Contents>,
    /// The coarsest level's blocks in this frame.
    pub in_view: HashSet<I64Vec2>,
    /// Nothing shows beyond this distance.
    pub far: f64,
    /// The highest altitude in any window, and the lowest of the ground or the sea bed.
    pub summit: f32,
    pub lowest_bed: f32,
    /// Those of the blocks in this frame.
    pub lakes: Vec<Lake>,
}

impl Windows {
    pub fn colors(&self, level: usize) -> Option<&TexelLevel> {
        self.contents[level].colors.as_ref()
    }

    /// The altitude under the eye, unless that is too far above it to tell.
    pub fn ground_under(&self, eye: DVec2, is_bilinear: bool) -> Option<f64> {
        let (window, level) = (
            self.windows.first().filter(|window| window.reach > 0.0)?,
            &self.levels[0],
        );
        let cell = eye / level.cell_size - 0.5;
        let (cell, plane) = (
            if is_bilinear {
                cell
            } else {
                (cell + 0.5).floor()
            },
            &level.planes[1],
        );
        let at = |east: i64, south: i64| {
            let cell = cell.floor().as_i64vec2() + I64Vec2::new(east, south);
            f64::from(
                plane
                    .samples
                    .at(plane.grid.row(cell.y), plane.grid.column(cell.x)),
            )
        };
        let within = cell - cell.floor();
        let [upper, lower] =
            [0, 1].map(|south| at(0, south) + (at(1, south) - at(0, south)) * within.x);
        Some(window.offset + f64::from(window.scale) * (upper + (lower - upper) * within.y))
    }
}

/// What a window of made-up heights holds.
#[derive(Default)]
pub(crate) struct CloseContents {
    /// What they were made from, and the window's offset.
    pub source: Option<(CloseSource, f64)>,
    /// How many of the scene's changes they have followed.
    pub changes_seen: usize,
    /// Each block's place, and its highest altitude.
    pub slots: Vec<Option<(I64Vec2, f32)>>,
}

/// The scene's revision, and the origin of a stream's plane.
type CloseSource = (u64, Option<I64Vec2>);

/// The same as [`Windows`] for the levels of any scene that are finer than its data, from the finest on.
#[derive(Default)]
pub(crate) struct CloseWindows {
    pub levels: Vec<Level>,
    pub windows: Vec<Window>,
    pub contents: Vec<CloseContents>,
}
