//! Lakes in the data: ground that is exactly level, with land that rises all round it.
//!
//! The light map marks them by an exposure lower than any land has, so that a page needs no other map for them.

use glam::{DVec2, UVec2};

/// In square metres, and in cells.
const LEAST_AREA: f64 = 60_000.0;
const FEWEST_CELLS: usize = 14;
/// This share of the shore lies higher. A terrace of heights in whole metres has about half.
const HIGHER_SHORE: f32 = 0.85;
/// The shore's mean rise is this many metres, or this share of a cell if that is less.
const LEAST_RISE: (f32, f64) = (1.5, 0.06);
/// In cells: the most that a filter's ditch is wide.
const DITCH: i32 = 3;
/// Metres within which resampled heights are the same.
pub(crate) const LEVEL: f32 = 0.01;

/// The exposure at the water's edge, and the least of dry land.
pub(crate) const SHORE_EXPOSURE: f32 = 0.3;
const LEAST_DRY_EXPOSURE: f32 = 0.36;

/// A lake, or the part of one in a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lake {
    pub altitude: f32,
    /// North-western and south-eastern.
    pub corners: [DVec2; 2],
}

/// For each cell of a grid, how many of the nine round it are lake, or 0 if it is not.
pub(crate) struct Lakes {
    pub counts: Vec<u8>,
    /// Their corners count in cells.
    pub list: Vec<Lake>,
}

/// A cell's exposure, by its count in [`Lakes`].
#[inline]
pub(crate) fn marked(exposure: f32, count: u8) -> f32 {
    match count {
        0 => exposure.max(LEAST_DRY_EXPOSURE),
        _ => SHORE_EXPOSURE * f32::from(9 - count.min(9)) / 5.5,
    }
}

/// The cells in the middle of three by three that are level.
pub(crate) fn level_cells(
    size: UVec2,
    altitude: impl Fn(usize) -> f32 + Copy,
) -> impl Iterator<Item = usize> {
    let (width, height) = (size.x as usize, size.y as usize);
    let is_level = move |&cell: &usize| {
        let is_alike = |other: usize| (altitude(other) - altitude(cell)).abs() < LEVEL;
        is_alike(cell + 1)
            && [cell - width, cell, cell + width]
                .into_iter()
                .all(|middle| (middle - 1..=middle + 1).all(is_alike))
    };
    (1..height.max(1) - 1)
        .flat_map(move |row| row * width + 1..(row + 1) * width - 1)
        .filter(is_level)
}

/// The lakes of a grid that lie above `lowest`. Level ground that has more of the grid's edge round it than shore
/// may be a plain. Where the grid is part of larger land, `surroundings` tells whether that has a lake at an altitude.
pub(crate) fn find(
    size: UVec2,
    cell_size: DVec2,
    lowest: f32,
    surroundings: Option<&dyn Fn(f32) -> bool>,
    altitude: impl Fn(usize) -> f32 + Copy,
) -> Option<Lakes> {
    const UNSEEN: u8 = 0;
    const DRY: u8 = 1;
    const WET: u8 = 2;
    let width = size.x as usize;
    let place = |cell: usize| glam::ivec2((cell % width) as i32, (cell / width) as i32);
    let index = |place: glam::IVec2| {
        place
            .as_uvec2()
            .cmplt(size)
            .all()
            .then(|| place.y as usize * width + place.x as usize)
    };
    let (mut states, mut list, mut cells) = (
        vec![UNSEEN; size.element_product() as usize],
        Vec::new(),
        Vec::new(),
    );
    let mut wet = Vec::new();
    for seed in level_cells(size, altitude).filter(|&seed| altitude(seed) > lowest) {
        if states[seed] != UNSEEN {
            continue;
        }
        let (level, mut done, mut shore, mut higher, mut rise) =
            (altitude(seed), 0, 0_f32, 0_f32, 0.0);
        let mut edge = 0.0;
        cells.clear();
        cells.push(seed as u32);
        states[seed] = DRY;
        while let Some(&cell) = cells.get(done) {
            for step in [[1, 0], [-1, 0], [0, 1], [0, -1]].map(glam::IVec2::from) {
                let Some(next) = index(place(cell as usize) + step) else {
                    edge += 1.0;
                    continue;
                };
                if (altitude(next) - level).abs() >= LEVEL {
                    // A cubic filter digs a ditch along the shore.
                    let beyond = (1..=DITCH)
                        .rev()
                        .find_map(|far| index(place(next) + step * far))
                        .unwrap_or(next);
                    let above = altitude(next).max(altitude(beyond)) - level;
                    (shore, higher, rise) = (
                        shore + 1.0,
                        higher + f32::from(above > -LEVEL),
                        rise + above,
                    );
                } else if states[next] == UNSEEN {
                    states[next] = DRY;
                    cells.push(next as u32);
                }
            }
            done += 1;
        }
        let least_rise = LEAST_RISE
            .0
            .min((LEAST_RISE.1 * cell_size.min_element()) as f32);
        let is_hollow = higher >= HIGHER_SHORE * shore && rise >= least_rise * shore;
        let is_large = cells.len() >= FEWEST_CELLS
            && cells.len() as f64 * cell_size.element_product() >= LEAST_AREA;
        let is_lake = match surroundings {
            _ if edge <= shore => is_hollow && is_large,
            Some(has_lake_at) => is_hollow && cells.len() >= FEWEST_CELLS && has_lake_at(level),
            None => false,
        };
        if is_lake {
            let places = cells.iter().map(|&cell| place(cell as usize).as_dvec2());
            let corners = places.fold([DVec2::MAX, DVec2::MIN], |[low, high], place| {
                [low.min(place), high.max(place + 1.0)]
            });
            cells.iter().for_each(|&cell| states[cell as usize] = WET);
            wet.append(&mut cells);
            list.push(Lake {
                altitude: level,
                corners,
            });
        }
    }
    if list.is_empty() {
        return None;
    }
    let mut counts = vec![0; states.len()];
    for cell in wet.into_iter().map(|cell| cell as usize) {
        let around = (0..9).map(|near| index(place(cell) + glam::ivec2(near % 3, near / 3) - 1));
        counts[cell] = around
            .filter(|near| near.is_none_or(|near| states[near] == WET))
            .count() as u8;
    }
    Some(Lakes { counts, list })
}
