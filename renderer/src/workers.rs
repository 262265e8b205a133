//! Sharing a frame's work among threads, each with memory that it keeps from frame to frame.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;
use skyridge_system::Instant;

use crate::profile::Stage;
use crate::view::View;

#[derive(Default)]
pub(crate) struct Workers<T> {
    scratch: Vec<Mutex<T>>,
}

impl<T: Default + Send> Workers<T> {
    /// The memory of every thread.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.scratch
            .iter_mut()
            .map(|memory| memory.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// Does the jobs on the current thread pool. `work` must not start parallel work itself.
    pub fn run<J: IndexedParallelIterator>(
        &mut self,
        view: &View,
        stage: Stage,
        jobs: J,
        work: impl Fn(&mut T, J::Item) + Sync,
    ) {
        // The last one serves a caller outside the pool, which does a lone job itself.
        let threads = rayon::current_num_threads();
        self.scratch
            .resize_with(self.scratch.len().max(threads + 1), Mutex::default);
        in_parallel(view, stage, jobs, |job| {
            let memory = &self.scratch[rayon::current_thread_index().unwrap_or(threads)];
            work(
                &mut memory.lock().unwrap_or_else(PoisonError::into_inner),
                job,
            );
        });
    }
}

/// Does one stage of a frame, a job at a time, on the current thread pool.
pub(crate) fn in_parallel<J: IndexedParallelIterator>(
    view: &View,
    stage: Stage,
    jobs: J,
    work: impl Fn(J::Item) + Sync,
) {
    let start = view.clock.map(|clock| (clock, Instant::now()));
    let (unstarted, unfinished) = (AtomicUsize::new(jobs.len()), AtomicUsize::new(jobs.len()));
    jobs.with_max_len(1).for_each(|job| {
        unstarted.fetch_sub(1, Relaxed);
        let timer = view.time(stage);
        work(job);
        drop(timer);
        unfinished.fetch_sub(1, Relaxed);
        if unstarted.load(Relaxed) == 0 {
            spin_until_done(&unfinished);
        }
    });
    if let Some((clock, start)) = start {
        clock.add_parallel(start.elapsed());
    }
}

/// Waits a moment for the last jobs. Left idle, the thread would sleep, and waking it for the next
/// stage can take a tenth of a quick frame.
fn spin_until_done(unfinished: &AtomicUsize) {
    const LONGEST_SPIN: Duration = Duration::from_micros(400);
    let start = Instant::now();
    while unfinished.load(Relaxed) > 0 && start.elapsed() < LONGEST_SPIN {
        std::thread::yield_now();
    }
}
