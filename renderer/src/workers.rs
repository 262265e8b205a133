//! Working memory for each thread, kept from frame to frame.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

#[derive(Default)]
pub(crate) struct Workers<T> {
    memories: Vec<Mutex<T>>,
}

impl<T: Default + Send> Workers<T> {
    /// Does the jobs on the current thread pool. `work` must not start parallel work itself.
    pub fn run<J: IndexedParallelIterator>(
        &mut self,
        jobs: J,
        work: impl Fn(&mut T, J::Item) + Sync,
    ) {
        // The last one serves a caller outside the pool, which does a lone job itself.
        let threads = rayon::current_num_threads();
        self.memories
            .resize_with(self.memories.len().max(threads + 1), Mutex::default);
        jobs.with_max_len(1).for_each(|job| {
            let memory = &self.memories[rayon::current_thread_index().unwrap_or(threads)];
            work(
                &mut memory.lock().unwrap_or_else(PoisonError::into_inner),
                job,
            );
        });
    }
}
