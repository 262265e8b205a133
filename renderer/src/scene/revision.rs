//! What has changed in the look of the land, so that a renderer knows which of its cached pages still hold.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::DVec2;

use super::region::{Grid, Region};

/// After so many local changes, the list starts again.
const MOST_CHANGES: usize = 4096;

pub(crate) struct Revision {
    /// No other scene has it. It is replaced when all the land changes.
    pub number: u64,
    /// What has changed since: the north-western and the south-eastern corner, as fractions of the map.
    pub changes: Vec<[DVec2; 2]>,
}

impl Revision {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self {
            number: NEXT.fetch_add(1, Relaxed),
            changes: Vec::new(),
        }
    }

    pub fn change(&mut self, region: Region, grid: Grid) {
        if self.changes.len() == MOST_CHANGES {
            *self = Self::new();
        }
        let corners = [region.start, region.end];
        (self.changes).push(corners.map(|corner| corner.as_dvec2() / grid.size.as_dvec2()));
    }
}
