//! Work on all of rayon's threads.

use rayon::prelude::*;

/// Values that are worth a job of their own.
pub(crate) const RUN: usize = 1 << 14;

/// Hands out runs of `length` values, each with its first index.
///
/// `work` is not generic, so that rayon is not compiled anew for each caller.
pub(crate) fn in_runs<T: Send>(
    values: &mut [T],
    length: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let runs = values.par_chunks_mut(length).enumerate();
    runs.for_each(|(run, values)| work(run * length, values));
}

/// Replaces each value, given its index.
pub(crate) fn update<T: Copy + Send>(values: &mut [T], new: impl Fn(usize, T) -> T + Sync) {
    in_runs(values, RUN, &|first, values| {
        for (index, value) in values.iter_mut().enumerate() {
            *value = new(first + index, *value);
        }
    });
}

/// Does a few large jobs.
pub(crate) fn each<T: Send>(jobs: impl Iterator<Item = T>, work: impl Fn(&mut T) + Sync) {
    in_runs(&mut Vec::from_iter(jobs), 1, &|_, job| work(&mut job[0]));
}
