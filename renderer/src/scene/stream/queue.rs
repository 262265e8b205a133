//! The blocks that a live view has asked for.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use skyridge_system::Instant;
use skyridge_terrain::source::SourceError;

use super::blocks::Key;

#[derive(Default)]
pub(super) struct Loader(Mutex<Queue>);

#[derive(Default)]
pub(super) struct Queue {
    /// With when each was last asked for.
    pub wanted: HashMap<Key, Instant>,
    pub begun: HashSet<Key>,
    pub threads: usize,
    /// Counts the blocks that are no longer wanted, for whatever reason.
    pub settled: u64,
    pub failure: Option<(SourceError, Instant)>,
}

impl Loader {
    pub fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
