//! Where the sea is. Land below its level stays dry unless the data connects it to open water.
//!
//! The sea is found among coarse cells first. On each finer level it spreads a few cells further through
//! whatever lies no higher than 0, and so runs up fjords and into harbours.

use std::sync::Arc;

use skyridge_terrain::source::SourceError;

use super::blocks::{Block, Channel, Key, Kind, SIDE};
use super::site::Site;

/// The width of the coarsest cells in metres: where coarse ones are cheap, and where they are not.
const COARSEST: [f64; 2] = [6000.0, 400.0];
/// How many cells the sea spreads on the coarsest level, and on each other.
const SPREAD: [usize; 2] = [24, 8];
/// No dry land is lower, nor the bed of the Dead Sea.
const SURELY_SEA: f32 = -800.0;
/// Heights this near to 0 are 0, as most files have the sea.
const LEVEL: f32 = 1e-3;
/// Coarsest cells that lie below 0 for this many on every side are open water.
const REACH: usize = 3;
/// Where the data has no sea bed, it falls away from the shore by this slope, to this depth. Cells that are
/// wider than the last reach that by themselves.
const MADE_UP_SLOPE: f32 = 0.15;
const MADE_UP_DEPTH: f32 = 120.0;
const WIDE_CELL: f64 = 150.0;
/// Dry land counts as at least this high for its materials.
const LOWEST_DRY: f32 = 0.3;

fn words(values: impl Iterator<Item = f32>) -> Arc<[u32]> {
    // Nested rows are gone through far faster from within.
    let mut words = Vec::with_capacity(SIDE * SIDE);
    values.for_each(|value| words.push(value.to_bits()));
    words.into()
}

fn measured(surface: Arc<[u32]>, bed: Arc<[u32]>) -> Block {
    let highest = surface.iter().fold(f32::MIN, |most, &bits| {
        if f32::from_bits(bits) > most {
            f32::from_bits(bits)
        } else {
            most
        }
    });
    let lowest_bed = bed.iter().fold(f32::MAX, |least, &bits| {
        if f32::from_bits(bits) < least {
            f32::from_bits(bits)
        } else {
            least
        }
    });
    Block {
        highest,
        lowest_bed,
        ..Block::new([surface, bed])
    }
}

pub(super) fn surface(site: &Site) -> Result<Block, SourceError> {
    let Key {
        setting,
        level,
        place,
        ..
    } = site.key;
    let [raw, _] = site
        .stream
        .block(Key::new(Kind::Raw, setting, level, place))?
        .channels;
    if raw.iter().fold(true, |is_dry, &bits| {
        is_dry & (f32::from_bits(bits) > LOWEST_DRY)
    }) {
        return Ok(measured(raw.clone(), raw));
    }
    if !setting.has_sea {
        let known = words(
            raw.iter()
                .map(|&bits| f32::from_bits(bits))
                .map(|height| if height.is_nan() { 0.0 } else { height }),
        );
        return Ok(measured(known.clone(), known));
    }

    let has_overviews = site.stream.heights.has_overviews();
    let is_coarsest = site.cell_size() >= COARSEST[usize::from(!has_overviews)];
    let spread = SPREAD[usize::from(!is_coarsest)];
    let margin = spread + 2 * REACH;
    let (area, side) = (site.area(margin), SIDE + 2 * margin);
    let heights = site.read(Channel::Raw, &area)?;
    let is_bare_sea =
        |is_bare: bool, height: &f32| is_bare & (height.is_nan() | (height.abs() < LEVEL));
    if site.cell_size() > WIDE_CELL && heights.iter().fold(true, is_bare_sea) {
        let depth = (REACH as f32 * site.cell_size() as f32 * MADE_UP_SLOPE).min(MADE_UP_DEPTH);
        return Ok(measured(
            [0; SIDE * SIDE].into(),
            [(-depth).to_bits(); SIDE * SIDE].into(),
        ));
    }
    let is_low = |cell: usize| heights[cell].is_nan() || heights[cell] < LEVEL;
    let inner = |inset: usize| {
        (inset..side - inset).flat_map(move |y| (inset..side - inset).map(move |x| y * side + x))
    };
    let around = |cell: usize| {
        (0..=2 * REACH)
            .map(move |row| cell + row * side - REACH * (side + 1))
            .map(|first| first..=first + 2 * REACH)
    };
    let beside = |cell: usize| [cell - 1, cell + 1, cell - side, cell + side];

    let inherited = match is_coarsest {
        true => Vec::new(),
        false => site.inherit(Channel::Bed, &area, |bits| {
            f32::from(f32::from_bits(bits) < 0.0)
        })?,
    };
    let is_open = |&cell: &usize| {
        heights[cell].is_nan()
            || heights[cell] < SURELY_SEA
            || match inherited.get(cell) {
                Some(&share) => share > 0.4 && is_low(cell),
                None => has_overviews && around(cell).flatten().all(is_low),
            }
    };
    let mut front = Vec::new();
    inner(REACH)
        .filter(is_open)
        .for_each(|cell| front.push(cell));
    let mut is_wet = vec![false; heights.len()];
    front.iter().for_each(|&cell| is_wet[cell] = true);
    for _ in 0..spread {
        let next = front
            .iter()
            .filter(|&&cell| (side..heights.len() - side).contains(&cell))
            .flat_map(|&cell| beside(cell));
        front = next
            .filter(|&cell| is_low(cell) && !std::mem::replace(&mut is_wet[cell], true))
            .collect();
    }
    // Level water does not spread, since that would flood the polders behind its dykes.
    let is_level = |cell: usize| heights[cell].abs() < LEVEL;
    for cell in inner(margin - REACH).filter(|&cell| is_level(cell)) {
        is_wet[cell] |= beside(cell)
            .into_iter()
            .filter(|&next| is_level(next))
            .count()
            >= 3;
    }

    let coarse_bed = match is_coarsest || site.cell_size() > WIDE_CELL {
        true => vec![0.0; SIDE * SIDE],
        false => site.inherit(Channel::Bed, &site.area(0), |bits| {
            f32::from_bits(bits).min(0.0)
        })?,
    };
    let cell_size = site.cell_size() as f32;
    let bed = inner(margin)
        .zip(coarse_bed)
        .map(|(cell, coarse)| match heights[cell] {
            height if !is_wet[cell] => height.max(LOWEST_DRY),
            height if height < -0.5 => height,
            _ => {
                let wet: usize = around(cell)
                    .map(|row| is_wet[row].iter().filter(|&&is_wet| is_wet).count())
                    .sum();
                let open = (2.0 * wet as f32 / (2 * REACH + 1).pow(2) as f32 - 1.0).max(0.1);
                let depth = open * open * REACH as f32 * cell_size * MADE_UP_SLOPE;
                -depth
                    .max(-coarse * open.powi(4))
                    .clamp(LOWEST_DRY, MADE_UP_DEPTH)
            }
        });
    let surface = inner(margin).map(|cell| if is_wet[cell] { 0.0 } else { heights[cell] });
    Ok(measured(words(surface), words(bed)))
}
