//! Cells without data: the sea lies flat, and holes are spanned by a smooth membrane.

use std::ops::Range;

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

/// The four cells beside a cell; beyond an edge, the cell itself stands in.
fn beside(cell: usize, width: usize, cells: usize) -> [usize; 4] {
    let x = cell % width;
    [
        cell - usize::from(x > 0),
        cell + usize::from(x + 1 < width),
        cell.checked_sub(width).unwrap_or(cell),
        if cell + width < cells {
            cell + width
        } else {
            cell
        },
    ]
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
    let mut runs: Vec<Range<u32>> = Vec::new();
    for cell in (0..samples.len() as u32).filter(|&cell| samples[cell as usize] == VOID) {
        match runs.last_mut() {
            Some(run) if run.end == cell => run.end += 1,
            _ => runs.push(cell..cell + 1),
        }
    }
    if runs.is_empty() {
        return;
    }
    let voids = || {
        runs.iter()
            .flat_map(|run| run.start as usize..run.end as usize)
    };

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
    for cell in voids() {
        samples[cell] = coarse[cell / width / 2 * coarse_width + cell % width / 2];
    }

    for sweep in 0..SWEEPS {
        // Halves round up and down in turn.
        let rounding = 1 + sweep as u32 / 2 % 2;
        let relax = |cell: usize| {
            let sum: u32 = beside(cell, width, samples.len())
                .iter()
                .map(|&next| u32::from(samples[next]))
                .sum();
            samples[cell] = ((sum + rounding) / 4) as u16;
        };
        if sweep % 2 == 0 {
            voids().for_each(relax)
        } else {
            voids().rev().for_each(relax)
        }
    }
}
