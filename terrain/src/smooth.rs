//! Bilinear smoothing in place, written like diamond-square so that it inlines into ARM code.

use crate::grid::{Edges, Sample};

/// Replaces each sample, `passes` times over, by the mean of a 2x2 block of the old map.
///
/// The block lies to the south-east on the first pass, to the north-west on the second, and so on,
/// so that the land does not drift. `spare_row` is scratch space, and its length is the map's width.
///
/// ```
/// use skyridge_terrain::{Edges, smooth};
/// let mut heights = [0_u8, 40, 80, 120];
/// smooth(&mut heights, &mut [0; 2], Edges::Wrap, 1);
/// assert_eq!(heights, [60; 4]);
/// ```
///
/// # Panics
///
/// If the samples are not a whole number of rows.
#[inline(always)]
pub fn smooth<T: Sample>(samples: &mut [T], spare_row: &mut [T], edges: Edges, passes: u32) {
    assert!(
        !samples.is_empty() && samples.len().is_multiple_of(spare_row.len()),
        "smoothing needs whole rows as long as the spare one"
    );
    let wraps = matches!(edges, Edges::Wrap);
    let mut pass = 0;
    while pass < passes {
        if pass & 1 == 0 {
            sweep::<T, false>(samples, spare_row, wraps);
        } else {
            sweep::<T, true>(samples, spare_row, wraps);
        }
        pass += 1;
    }
}

/// One pass. It walks toward the block's side, so each mean reads samples not yet replaced.
#[inline(always)]
fn sweep<T: Sample, const BACK: bool>(map: &mut [T], beyond: &mut [T], wraps: bool) {
    let (width, cells) = (beyond.len(), map.len());
    let (first, last) = if BACK {
        (cells - width, 0)
    } else {
        (0, cells - width)
    };
    let source = if wraps { first } else { last };
    beyond.copy_from_slice(&map[source..source + width]);

    let (mut start, mut rounding) = (first, 1);
    while start != last {
        let (row, next) = if BACK {
            let (before, rest) = map.split_at_mut(start);
            start -= width;
            (&mut rest[..width], &before[start..])
        } else {
            let (row, after) = map[start..].split_at_mut(width);
            start += width;
            (row, &*after)
        };
        blend::<T, BACK>(row, &next[..width], wraps, rounding);
        rounding ^= 3;
    }
    blend::<T, BACK>(&mut map[last..last + width], beyond, wraps, rounding);
}

/// Halves round up and down in a chequerboard: `rounding` alternates between 1 and 2 quarters.
#[inline(always)]
fn blend<T: Sample, const BACK: bool>(row: &mut [T], next: &[T], wraps: bool, mut rounding: i32) {
    let (first, last) = if BACK {
        (row.len() - 1, 0)
    } else {
        (0, row.len() - 1)
    };
    let first_pair = row[first].level() + next[first].level();
    let (mut x, mut pair) = (first, first_pair);
    while if BACK { x > last } else { x < last } {
        let ahead = if BACK { x - 1 } else { x + 1 };
        let pair_ahead = row[ahead].level() + next[ahead].level();
        row[x] = T::from_level((pair + pair_ahead + rounding) >> 2);
        (x, pair) = (ahead, pair_ahead);
        rounding ^= 3;
    }
    let pair_ahead = if wraps { first_pair } else { pair };
    row[last] = T::from_level((pair + pair_ahead + rounding) >> 2);
}
