//! Cells without data: the sea lies flat, and holes are spanned by a smooth membrane.

use std::{cell::Cell, ops::Range};

use super::Voids;

/// The sample that marks a cell without data.
pub(super) const VOID: u16 = 0;

/// Relaxation sweeps on each grid. The coarser grid's solution leaves only local errors.
const SWEEPS: usize = 16;

/// Gives every void a height and returns how many there were. At least one cell must have data.
pub(super) fn fill_or_flatten(
    samples: &mut [u16],
    width: usize,
    treatment: Voids,
    lowest: u16,
) -> u64 {
    let count = samples.iter().filter(|&&sample| sample == VOID).count();
    if count > 0 {
        match treatment {
            Voids::Flat => samples
                .iter_mut()
                .for_each(|sample| *sample = lowest.max(*sample)),
            Voids::Auto if count * 100 > samples.len() => flatten_sea(samples, width, lowest),
            Voids::Auto | Voids::Fill => {}
        }
        fill(samples, width);
    }
    count as u64
}

/// The same for a picture, in which 0 is a height like any other. One that is all void is left as it is.
pub(super) fn fill_marked(
    samples: &mut [u16],
    width: usize,
    is_void: impl Fn(usize, u16) -> bool,
    treatment: Voids,
) -> u64 {
    let (mut lowest, mut count) = (u16::MAX, 0);
    for (cell, &sample) in samples.iter().enumerate() {
        match is_void(cell, sample) {
            true => count += 1,
            false => lowest = lowest.min(sample),
        }
    }
    if count == 0 || count == samples.len() {
        return 0;
    }
    // Black land is raised to 1 meanwhile, so the land that is 1 already is remembered.
    let mut ones = Vec::new();
    for (cell, sample) in samples.iter_mut().enumerate() {
        if is_void(cell, *sample) {
            *sample = VOID;
        } else {
            ones.extend((lowest == 0 && *sample == 1).then_some(cell as u32));
            *sample = (*sample).max(1);
        }
    }
    fill_or_flatten(samples, width, treatment, lowest.max(1));
    if lowest == 0 {
        samples
            .iter_mut()
            .filter(|sample| **sample == 1)
            .for_each(|sample| *sample = 0);
        ones.into_iter().for_each(|cell| samples[cell as usize] = 1);
    }
    count as u64
}

/// Lays flat each void that touches the edge and covers over 1% of the map.
fn flatten_sea(samples: &mut [u16], width: usize, lowest: u16) {
    let cells = samples.len();
    let mut unseen: Vec<bool> = samples.iter().map(|&sample| sample == VOID).collect();
    let sides = (0..cells)
        .step_by(width)
        .flat_map(|start| [start, start + width - 1]);
    for start in (0..width).chain(cells - width..cells).chain(sides) {
        let runs = take_region(&mut unseen, width, start);
        if runs.iter().map(Range::len).sum::<usize>() > cells / 100 {
            for run in runs {
                samples[run.start as usize..run.end as usize].fill(lowest);
            }
        }
    }
}

/// Clears the set cells that are connected to `start`, and returns them as runs along rows.
fn take_region(set: &mut [bool], width: usize, start: usize) -> Vec<Range<u32>> {
    let take_run = |set: &mut [bool], cell: usize| {
        let row = cell - cell % width;
        let first = cell - set[row..cell].iter().rev().take_while(|&&set| set).count();
        let end = cell
            + set[cell..row + width]
                .iter()
                .take_while(|&&set| set)
                .count();
        set[first..end].fill(false);
        first as u32..end as u32
    };
    let mut runs: Vec<_> = set[start]
        .then(|| take_run(set, start))
        .into_iter()
        .collect();
    let mut done = 0;
    while let Some(run) = runs.get(done) {
        let (first, end) = (run.start as usize, run.end as usize);
        let above = first.saturating_sub(width)..end.saturating_sub(width);
        for cell in above.chain(first + width..(end + width).min(set.len())) {
            if set[cell] {
                runs.push(take_run(set, cell));
            }
        }
        done += 1;
    }
    runs
}

/// Solves Laplace's equation over the voids, starting from its solution on a grid half as fine.
fn fill(samples: &mut [u16], width: usize) {
    // The voids, as runs of columns, and which of those each row has.
    let (mut runs, mut rows) = (Vec::<Range<u16>>::new(), Vec::new());
    for (y, row) in samples.chunks(width).enumerate() {
        let (mut x, first) = (0, runs.len());
        for run in row.chunk_by(|&left, &right| (left == VOID) == (right == VOID)) {
            let end = x + run.len() as u16;
            runs.extend((run[0] == VOID).then_some(x..end));
            x = end;
        }
        rows.extend((runs.len() > first).then_some((y, first..runs.len())));
    }
    if runs.is_empty() {
        return;
    }
    let rows = rows.iter().map(|(y, own)| (*y, &runs[own.clone()]));

    let coarse_width = width.div_ceil(2);
    let mut coarse = Vec::with_capacity(coarse_width * (samples.len() / width).div_ceil(2));
    for rows in samples.chunks(2 * width) {
        let (upper, lower) = (&rows[..width], &rows[rows.len() - width..]);
        coarse.extend((0..width).step_by(2).map(|x| {
            let next = (x + 1).min(width - 1);
            let block = [upper[x], upper[next], lower[x], lower[next]];
            let known = block.iter().filter(|&&sample| sample != VOID).count() as u32;
            ((block.map(u32::from).iter().sum::<u32>() + known / 2) / known.max(1)) as u16
        }));
    }
    fill(&mut coarse, coarse_width);
    for (y, runs) in rows.clone() {
        let (row, coarse) = (&mut samples[y * width..], &coarse[y / 2 * coarse_width..]);
        for x in runs.iter().cloned().flatten().map(usize::from) {
            row[x] = coarse[x / 2];
        }
    }

    let samples = Cell::from_mut(samples).as_slice_of_cells();
    // Beyond an edge, the cell itself stands in.
    let around = |y: usize| {
        let last = samples.len() / width - 1;
        [y.saturating_sub(1), y, (y + 1).min(last)].map(|y| &samples[y * width..][..width])
    };
    for sweep in 0..SWEEPS {
        // Halves round up and down in turn.
        let rounding = 1 + sweep as u32 / 2 % 2;
        if sweep % 2 == 0 {
            (rows.clone()).for_each(|(y, runs)| relax::<true>(around(y), runs, rounding));
        } else {
            (rows.clone().rev()).for_each(|(y, runs)| relax::<false>(around(y), runs, rounding));
        }
    }
}

/// Sets each void of the middle row, in turn, to the mean of its neighbours.
fn relax<const EASTWARD: bool>(
    [above, row, below]: [&[Cell<u16>]; 3],
    runs: &[Range<u16>],
    rounding: u32,
) {
    let (above, below) = (&above[..row.len()], &below[..row.len()]);
    let at = |cells: &[Cell<u16>], x: usize| u32::from(cells[x].get());
    let beside = |x: usize, is_east: bool| match is_east {
        true => at(row, (x + 1).min(row.len() - 1)),
        false => at(row, x.saturating_sub(1)),
    };
    let nth = |step: usize, first: usize, end: usize| {
        if EASTWARD {
            first + step
        } else {
            end - 1 - step
        }
    };
    for step in 0..runs.len() {
        let run = &runs[nth(step, 0, runs.len())];
        let (first, end) = (usize::from(run.start), usize::from(run.end));
        // The cell just set is kept at hand, since waiting for memory would take most of the time.
        let mut behind = beside(nth(0, first, end), !EASTWARD);
        for x in (0..end - first).map(|step| nth(step, first, end)) {
            behind = (at(above, x) + at(below, x) + beside(x, EASTWARD) + rounding + behind) / 4;
            row[x].set(behind as u16);
        }
    }
}
