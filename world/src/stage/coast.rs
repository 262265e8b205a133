//! The sea of a single map. Elevation data has it flat at altitude 0, so it is given a bed.

use glam::Vec2;
use skyridge_terrain::Heightmap;

/// Heights this near to 0 are 0.
const LEVEL: f32 = 0.25;
/// The bed falls away over so many cells from the shore, to this share of the land's height.
const SHELF: usize = 3;
const DEPTH: f32 = 0.03;

/// The share of a map whose altitudes pass a test.
pub(super) fn share_of(map: &Heightmap, test: impl Fn(f32) -> bool) -> f32 {
    const SIDE: u32 = 64;
    let places = (0..SIDE * SIDE)
        .map(|index| (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32);
    places
        .filter_map(|place| map.altitude_at(place * map.extent()))
        .filter(|&altitude| test(altitude))
        .count() as f32
        / (SIDE * SIDE) as f32
}

pub(super) fn is_level(altitude: f32) -> bool {
    altitude.abs() < LEVEL
}

/// The mean of each value and its neighbours along a line of a grid.
fn blur(values: &mut [u8], first: usize, stride: usize, count: usize, line: &mut Vec<u16>) {
    line.clear();
    line.extend((0..count + 2 * SHELF).map(|place| {
        u16::from(values[first + place.saturating_sub(SHELF).min(count - 1) * stride])
    }));
    for (place, around) in line.windows(2 * SHELF + 1).enumerate() {
        values[first + place * stride] = (around.iter().sum::<u16>() / around.len() as u16) as u8;
    }
}

/// The same map with a bed under all that lies flat at 0. It is shallow where land is near, which rounds the shore.
pub(super) fn with_sea_bed(map: &Heightmap) -> Heightmap {
    let (width, height) = (map.columns() as usize, map.rows() as usize);
    let mut openness: Vec<u8> = map
        .samples()
        .iter()
        .map(|&sample| {
            if map.altitude_of(sample) < LEVEL {
                255
            } else {
                0
            }
        })
        .collect();
    let line = &mut Vec::new();
    (0..height).for_each(|row| blur(&mut openness, row * width, 1, width, line));
    (0..width).for_each(|column| blur(&mut openness, column, width, height, line));

    let (low, high) = map.altitude_range().into_inner();
    let depth = DEPTH * (high - low).max(map.extent().max_element() / 64.0);
    let offset = map.offset().min(-depth);
    let scale = (map.altitude_of(u16::MAX) - offset) / 65_535.0;
    let sample = |(&sample, &open): (&u16, &u8)| {
        let (altitude, open) = (
            map.altitude_of(sample),
            (f32::from(open) / 127.5 - 1.0).max(0.0),
        );
        let altitude = if altitude < LEVEL {
            altitude.min(-depth * (0.02 + 0.98 * open * open))
        } else {
            altitude
        };
        ((altitude - offset) / scale + 0.5) as u16
    };
    let deepened = Heightmap::new(
        map.columns(),
        map.rows(),
        map.samples().iter().zip(&openness).map(sample).collect(),
    );
    deepened
        .expect("its size is a map's")
        .with_offset_and_scale(offset, scale)
        .with_cell_size(map.cell_size())
        .with_edges(map.edges())
}

/// The same map as an island, and the level of its sea, if much of it lies flat at its lowest. Those cells then
/// slope down from the land's edge, where they would make a cliff.
pub(super) fn with_shores(map: &Heightmap) -> Option<(Heightmap, f32)> {
    /// The shore falls at least this steeply, and steeply enough to end within this share of the map.
    const SLOPE: f32 = 0.25;
    const WIDEST: f32 = 0.08;
    let (width, (low, high)) = (map.columns() as usize, map.altitude_range().into_inner());
    let is_void = |cell: usize| map.samples()[cell] == *map.sample_range().start();
    if share_of(map, |altitude| altitude <= low) < 0.01 || width < 2 {
        return None;
    }
    let depth = DEPTH * (high - low).max(map.extent().max_element() / 64.0);
    let fall = SLOPE
        .max((high - low) / 2.0 / (WIDEST * map.extent().max_element()))
        .min(0.7)
        * map.cell_size();
    let mut altitudes: Vec<f32> = (0..map.samples().len())
        .map(|cell| {
            if is_void(cell) {
                low - depth
            } else {
                map.altitude_of(map.samples()[cell])
            }
        })
        .collect();
    // A chamfer distance, forward and then backward.
    let steps = [
        (-1, 0),
        (-1, -1),
        (0, -1),
        (1, -1),
        (-2, -1),
        (2, -1),
        (-1, -2),
        (1, -2),
    ];
    let count = altitudes.len();
    for (cell, sign) in (0..count)
        .map(|cell| (cell, 1))
        .chain((0..count).rev().map(|cell| (cell, -1)))
        .filter(|&(cell, _)| is_void(cell))
    {
        for (east, south) in steps {
            let column = (cell % width)
                .checked_add_signed(east * sign)
                .filter(|&column| column < width);
            let other = column
                .zip((cell / width).checked_add_signed(south * sign))
                .and_then(|(column, row)| altitudes.get(row * width + column));
            let reached = other.map_or(f32::MIN, |other| {
                other - (Vec2::new(east as f32, south as f32) * fall).length()
            });
            altitudes[cell] = altitudes[cell].max(reached);
        }
    }
    let offset = map.offset().min(low - depth);
    let scale = (map.altitude_of(u16::MAX) - offset) / 65_535.0;
    let samples = altitudes
        .into_iter()
        .map(|altitude| ((altitude - offset) / scale + 0.5) as u16);
    let island = Heightmap::new(map.columns(), map.rows(), samples.collect()).ok()?;
    Some((
        island
            .with_offset_and_scale(offset, scale)
            .with_cell_size(map.cell_size())
            .with_edges(map.edges()),
        low - depth / 20.0,
    ))
}
