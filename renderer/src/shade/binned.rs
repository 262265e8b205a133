//! Sorting what a frame shows into its bands.

use std::ops::Range;

use super::tile::BAND;

/// Billboards and models are dealt out to this many jobs, whatever the threads, so that their order is always the same.
pub(super) const JOBS: usize = 16;

/// The bands that hold some rows.
pub(super) fn bands_of([top, bottom]: [u16; 2]) -> Range<usize> {
    usize::from(top) / BAND..usize::from(bottom).div_ceil(BAND)
}

/// Things that each lie in some rows of a picture.
pub(super) struct Binned<T> {
    pub by_job: [Vec<T>; JOBS],
    /// For each band, those that touch it: a key to sort or sift by, and below it the index times [`JOBS`] plus the job.
    bands: Vec<Vec<u64>>,
}

impl<T> Default for Binned<T> {
    fn default() -> Self {
        Self {
            by_job: Default::default(),
            bands: Vec::new(),
        }
    }
}

impl<T> Binned<T> {
    pub fn bin(&mut self, height: usize, rows_and_key: impl Fn(&T) -> ([u16; 2], u32)) {
        self.bands
            .resize_with(height.div_ceil(BAND).max(self.bands.len()), Vec::new);
        self.bands.iter_mut().for_each(Vec::clear);
        for (job, things) in self.by_job.iter().enumerate() {
            for (index, (rows, key)) in things.iter().map(&rows_and_key).enumerate() {
                let entry = u64::from(key) << 32 | (index * JOBS + job) as u64;
                for band in &mut self.bands[bands_of(rows)] {
                    band.push(entry);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_job.iter().all(Vec::is_empty)
    }

    pub fn in_band(&self, first_row: usize) -> &[u64] {
        self.bands.get(first_row / BAND).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub fn get(&self, entry: u64) -> &T {
        &self.by_job[entry as usize % JOBS][entry as u32 as usize / JOBS]
    }
}
