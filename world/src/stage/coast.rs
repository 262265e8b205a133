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
