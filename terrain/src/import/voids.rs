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

/// The same for a picture, in which 0 is a height like any other. One that is all void is left as it is.
pub(super) fn fill_marked(
    samples: &mut [u16],
    width: usize,
    is_void: &[bool],
    treatment: Voids,
) -> u64 {
    let land = samples.iter().zip(is_void).filter(|cell| !*cell.1);
    let Some(lowest) = land.map(|cell| *cell.0).min() else {
        return 0;
    };
    let marked = samples
        .iter()
        .zip(is_void)
        .map(|(&sample, &is_void)| if is_void { VOID } else { sample.max(1) });
    let mut filled: Vec<u16> = marked.collect();
    let count = fill_or_flatten(&mut filled, width, treatment, lowest.max(1));
    for cell in (0..samples.len()).filter(|&cell| is_void[cell]) {
        samples[cell] = if filled[cell] == 1 {
            lowest
        } else {
            filled[cell]
        };
    }
    count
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
    // The voids, as each row's runs of columns.
    let mut runs: Vec<(u32, Range<u16>)> = Vec::new();
    for (y, row) in (0..).zip(samples.chunks(width)) {
        let mut x = 0;
        for run in row.chunk_by(|&left, &right| (left == VOID) == (right == VOID)) {
            let end = x + run.len() as u16;
            runs.extend((run[0] == VOID).then_some((y, x..end)));
            x = end;
        }
    }
    if runs.is_empty() {
        return;
    }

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
    for (y, run) in &runs {
        let (row, coarse) = (
            &mut samples[*y as usize * width..],
            &coarse[*y as usize / 2 * coarse_width..],
        );
        run.clone()
            .map(usize::from)
            .for_each(|x| row[x] = coarse[x / 2]);
    }

    for sweep in 0..SWEEPS {
        // Halves round up and down in turn.
        let rounding = 1 + sweep as u32 / 2 % 2;
        let relax = |(y, run): &(u32, Range<u16>)| {
            // Beyond an edge, the cell itself stands in.
            let row = *y as usize * width;
            let (above, below) = (
                row.saturating_sub(width),
                (row + width).min(samples.len() - width),
            );
            let relax = |x: usize| {
                let beside = [
                    row + x.saturating_sub(1),
                    row + (x + 1).min(width - 1),
                    above + x,
                    below + x,
                ];
                let sum: u32 = beside.iter().map(|&cell| u32::from(samples[cell])).sum();
                samples[row + x] = ((sum + rounding) / 4) as u16;
            };
            let columns = run.clone().map(usize::from);
            if sweep % 2 == 0 {
                columns.for_each(relax)
            } else {
                columns.rev().for_each(relax)
            }
        };
        if sweep % 2 == 0 {
            runs.iter().for_each(relax)
        } else {
            runs.iter().rev().for_each(relax)
        }
    }
}
