//! The record of where the land has been changed.

use std::collections::VecDeque;

use glam::Vec2;

use super::ground::Ground;
use super::region::{Grid, Region};

/// The places of so many of the last edits are kept.
const REMEMBERED: usize = 256;

#[derive(Default)]
pub(super) struct Edits {
    pub count: u64,
    /// The corners of each, from the latest back.
    places: VecDeque<[Vec2; 2]>,
}

impl Edits {
    pub fn add(&mut self, region: Region, grid: Grid, ground: &Ground) {
        self.count += 1;
        self.places.truncate(REMEMBERED - 1);
        self.places.push_front(
            [region.start, region.end].map(|corner| {
                (corner.as_dvec2() / grid.size.as_dvec2() * ground.extent()).as_vec2()
            }),
        );
    }

    /// The box round those after the first `count`, or the whole `extent` if they are forgotten.
    pub fn since(&self, count: u64, extent: Vec2) -> Option<[Vec2; 2]> {
        match self.count.checked_sub(count) {
            Some(since) if since <= REMEMBERED as u64 => {
                (self.places.iter().take(since as usize).copied())
                    .reduce(|[low, high], [from, to]| [low.min(from), high.max(to)])
            }
            _ => Some([Vec2::ZERO, extent]),
        }
    }
}
