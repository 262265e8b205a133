//! A block's lakes. Their beds are made up, so as to tell [`Lakes::counts`](crate::scene::lakes::Lakes::counts).

use std::cell::OnceCell;

use glam::{DVec2, UVec2};
use skyridge_terrain::source::SourceError;

use super::blocks::{Block, Channel, SIDE};
use super::site::Site;
use crate::scene::lakes::{self, Lake};

/// So many cells round the block help to judge them.
const MARGIN: usize = 24;
/// In metres: the depth that stands for one of the count, and the lowest lake, whose bed is then still above the sea.
const DEPTH_PER_COUNT: f32 = 0.25;
const LOWEST: f32 = 3.0;
/// In metres: cells this wide take in the largest lakes.
const COARSEST: f64 = 8000.0;

pub(super) fn count(surface: f32, bed: f32) -> u8 {
    if surface > LOWEST {
        ((surface - bed) / DEPTH_PER_COUNT + 0.5) as u8
    } else {
        0
    }
}

/// Whether any coarser level shows a lake at this altitude round a block.
fn has_lake_round(site: &Site, altitude: f32) -> Result<bool, SourceError> {
    for levels in [1, 2, 4, 6, 8, 10] {
        let (mut key, stream) = (site.key, site.stream);
        (key.level, key.place) = (key.level + levels, key.place >> levels);
        let coarser = Site { stream, key };
        if coarser.cell_size() > COARSEST {
            break;
        }
        let area = coarser.area(MARGIN);
        let heights = coarser.read(Channel::Raw, &area)?;
        let found = lakes::find(
            area.size(),
            DVec2::splat(coarser.cell_size()),
            LOWEST,
            None,
            |cell| heights[cell].max(0.0),
        );
        if found.is_some_and(|found| {
            found
                .list
                .iter()
                .any(|lake| (lake.altitude - altitude).abs() < lakes::LEVEL)
        }) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Gives a block of the surface its lakes.
pub(super) fn add(site: &Site, mut block: Block) -> Result<Block, SourceError> {
    const WIDE: usize = SIDE + 2 * MARGIN;
    let own = |cell: usize| f32::from_bits(block.channels[0][cell]);
    if block.highest <= LOWEST
        || !lakes::level_cells(UVec2::splat(SIDE as u32), own).any(|cell| own(cell) > LOWEST)
    {
        return Ok(block);
    }
    let (area, cell_size) = (site.area(MARGIN), site.cell_size());
    let heights = site.read(Channel::Raw, &area)?;
    let altitude = |cell: usize| heights[cell].max(0.0);
    let failure = OnceCell::new();
    let surroundings = |altitude: f32| {
        has_lake_round(site, altitude).unwrap_or_else(|error| failure.set(error).is_err())
    };
    let found = lakes::find(
        area.size(),
        DVec2::splat(cell_size),
        LOWEST,
        Some(&surroundings),
        altitude,
    );
    let Some(found) = failure.into_inner().map_or(Ok(found), Err)? else {
        return Ok(block);
    };
    let bed = |(cell, &bed): (usize, &u32)| {
        let count = found.counts[(cell / SIDE + MARGIN) * WIDE + cell % SIDE + MARGIN];
        (f32::from_bits(bed) - f32::from(count) * DEPTH_PER_COUNT).to_bits()
    };
    block.channels[1] = block.channels[1].iter().enumerate().map(bed).collect();
    let on_plane = |corner: DVec2| {
        (corner.clamp(
            DVec2::splat(MARGIN as f64),
            DVec2::splat((MARGIN + SIDE) as f64),
        ) + area.corner().as_dvec2())
            * cell_size
    };
    let lakes = found.list.iter().map(|&lake| Lake {
        corners: lake.corners.map(on_plane),
        ..lake
    });
    block.lakes = lakes
        .filter(|lake| lake.corners[0].cmplt(lake.corners[1]).all())
        .collect();
    Ok(block)
}
