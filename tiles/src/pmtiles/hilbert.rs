//! Tile IDs, which count through the zooms, and along a Hilbert curve within each.

use std::ops::Range;

use crate::tile::{MAX_ZOOM, Tile};

/// One past the last ID.
pub const END: u64 = first_id(MAX_ZOOM + 1);

const fn first_id(zoom: u8) -> u64 {
    ((1u128 << (2 * zoom)) / 3) as u64
}

pub fn id(tile: Tile) -> u64 {
    let Tile { zoom, mut x, mut y } = tile;
    let mut distance = 0;
    for bit in (0..zoom).rev() {
        let quadrant;
        (quadrant, x, y) = match (x >> bit & 1, y >> bit & 1) {
            (0, 0) => (0, y, x),
            (0, _) => (1, x, y),
            (_, 1) => (2, x, y),
            _ => (3, !y, !x),
        };
        distance = distance * 4 + quadrant;
    }
    first_id(zoom) + distance
}

fn position(zoom: u8, distance: u64) -> (u32, u32) {
    (0..zoom).fold((0, 0), |(x, y), bit| {
        let half = 1 << bit;
        match distance >> (2 * bit) & 3 {
            0 => (y, x),
            1 => (x, y + half),
            2 => (x + half, y + half),
            _ => (2 * half - 1 - y, half - 1 - x),
        }
    })
}

/// A run of IDs below [`END`] as a few squares, each a north-west corner and a side.
/// A run of ocean can be millions of tiles, too many to visit.
pub fn squares(mut ids: Range<u64>) -> impl Iterator<Item = (Tile, u32)> {
    std::iter::from_fn(move || {
        let longest = (ids.end - ids.start).checked_ilog2()?;
        let zoom = ((3 * ids.start + 1).ilog2() / 2) as u8;
        let distance = ids.start - first_id(zoom);
        // The curve fills each aligned square before it leaves it.
        let order = (longest.min(distance.trailing_zeros()) / 2).min(zoom.into());
        let (x, y) = position(zoom, distance);
        ids.start += 1 << (2 * order);
        Some((
            Tile {
                zoom,
                x: x >> order << order,
                y: y >> order << order,
            },
            1 << order,
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_those_of_the_specification() {
        let tiles = [
            (0, 0, 0),
            (1, 0, 0),
            (1, 0, 1),
            (1, 1, 1),
            (1, 1, 0),
            (2, 0, 0),
        ];
        assert_eq!(
            tiles.map(|(zoom, x, y)| id(Tile { zoom, x, y })),
            [0, 1, 2, 3, 4, 5]
        );
        assert_eq!(
            id(Tile {
                zoom: 12,
                x: 3423,
                y: 1763
            }),
            19_078_479
        );
    }

    #[test]
    fn squares_cover_exactly_their_run() {
        for run in [0..1, 0..400, 7..90, 21..85, 1000..5000, END - 300..END] {
            let mut ids = Vec::new();
            for (Tile { zoom, x, y }, side) in squares(run.clone()) {
                let tile = |i| Tile {
                    zoom,
                    x: x + i % side,
                    y: y + i / side,
                };
                ids.extend((0..side * side).map(|i| id(tile(i))));
            }
            ids.sort();
            assert_eq!(ids, Vec::from_iter(run));
        }
    }
}
