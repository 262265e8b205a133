//! Laying data over coarser data, and that over the sea, with no step at any border.
//!
//! Where a layer has heights they count as they are. Its difference from what lies under it goes on into its
//! voids and beyond its edge as a smooth membrane, which is solved from coarse cells to fine ones. Each step
//! reaches a fixed number of cells, so a cell's height does not depend on the area that it is asked for in.

use super::texel::Texel;
use super::{Area, SourceError};

/// Relaxation sweeps at each cell size.
const SWEEPS: u32 = 6;
/// What lies under the lowest layer, in metres.
const SEA_BED: f32 = -30.0;
/// Over the sea a void sinks by this share of its width, so that one beside a coast becomes sea.
const SAG: f32 = 0.05;
/// Voids are spanned with cells of up to so many of the layer's own. Beyond its edge it fades within a few
/// of the second, or of the next layer's cells.
const COARSEST_IN_VOIDS: f64 = 32.0;
const COARSEST_OUTSIDE: f64 = 3.0;

/// Layers of data, the finest first.
pub(super) trait Layers<T: Texel> {
    /// The width of a layer's cells, if there is such a layer.
    fn cell_size(&self, layer: usize) -> Option<f64>;
    fn resample(&self, layer: usize, area: &Area) -> Result<Option<Vec<T>>, SourceError>;
}

/// Writes the heights, with NaN where there is only sea.
pub(super) fn heights(
    layers: &dyn Layers<f32>,
    area: &Area,
    heights: &mut [f32],
) -> Result<(), SourceError> {
    match surface(layers, 0, area)? {
        Some(values) => heights.copy_from_slice(&values),
        None => heights.fill(f32::NAN),
    }
    Ok(())
}

/// The layers from one on.
fn surface(
    layers: &dyn Layers<f32>,
    layer: usize,
    area: &Area,
) -> Result<Option<Vec<f32>>, SourceError> {
    if layers.cell_size(layer).is_none() {
        return Ok(None);
    }
    let own = layers.resample(layer, area)?;
    if own
        .as_ref()
        .is_some_and(|own| own.iter().all(|height| height.is_finite()))
    {
        return Ok(own);
    }
    let under = surface(layers, layer + 1, area)?;
    let Some(mut heights) = difference(layers, layer, area)? else {
        return Ok(under);
    };
    for (cell, height) in heights.iter_mut().enumerate() {
        let [own, under] = [&own, &under].map(|values| values.as_ref().map(|values| values[cell]));
        let (own, under) = (own.unwrap_or(f32::OUTSIDE), under.unwrap_or(f32::NAN));
        *height = match (own.is_finite(), under.is_nan()) {
            (true, _) => own,
            (false, false) => under + *height,
            (false, true) => Some(SEA_BED + *height)
                // A hole in land that lies lower than any shore is not sea.
                .filter(|&height| height > 0.0 || own.is_nan() && height < 2.0 * SEA_BED)
                .unwrap_or(f32::NAN),
        };
    }
    Ok(Some(heights))
}

/// The first height that the layers from one on have for each cell. Differences count from this and not from the
/// blend, whose cost would multiply with each layer.
fn unblended(layers: &dyn Layers<f32>, first: usize, area: &Area) -> Result<Vec<f32>, SourceError> {
    let mut heights = vec![f32::OUTSIDE; area.cells()];
    for layer in (first..).take_while(|&layer| layers.cell_size(layer).is_some()) {
        for (height, own) in heights
            .iter_mut()
            .zip(layers.resample(layer, area)?.unwrap_or_default())
        {
            *height = if height.is_finite() || own == f32::OUTSIDE {
                *height
            } else {
                own
            };
        }
        if heights.iter().all(|height| height.is_finite()) {
            break;
        }
    }
    Ok(heights)
}

/// How far a layer and its membrane lie above the next layers; `None` if that is 0 all over.
fn difference(
    layers: &dyn Layers<f32>,
    layer: usize,
    area: &Area,
) -> Result<Option<Vec<f32>>, SourceError> {
    let (wide, own_cell) = (area.grown(SWEEPS), layers.cell_size(layer).unwrap_or(0.0));
    let next_cell = layers.cell_size(layer + 1);
    let is_edge_fixed = area.cell_size() > next_cell.unwrap_or(own_cell * COARSEST_OUTSIDE);
    let mut values = layers.resample(layer, &wide)?;
    let mut under = None;
    if let Some(values) = &mut values {
        let under = under.insert(unblended(layers, layer + 1, &wide)?);
        for (value, &under) in values
            .iter_mut()
            .zip(&*under)
            .filter(|(value, _)| value.is_finite())
        {
            *value -= if under == f32::OUTSIDE {
                SEA_BED
            } else {
                under
            };
        }
    }
    let is_free = |value: &f32| value.is_nan() || value.is_infinite() && !is_edge_fixed;
    let has_free = values
        .as_ref()
        .map_or(!is_edge_fixed, |values| values.iter().any(is_free));
    let may_coarsen =
        !is_edge_fixed || next_cell.is_none() && area.cell_size() < own_cell * COARSEST_IN_VOIDS;
    let coarse = if has_free && may_coarsen {
        difference(layers, layer, &wide.coarser())?
    } else {
        None
    };
    if values.is_none() && coarse.is_none() {
        return Ok(None);
    }
    let mut values = values.unwrap_or_else(|| vec![f32::OUTSIDE; wide.cells()]);
    let (width, height) = (wide.size().x as usize, wide.size().y as usize);
    let is_inside = |cell: &usize| {
        (1..width - 1).contains(&(cell % width)) && (1..height - 1).contains(&(cell / width))
    };
    let free: Vec<usize> = (0..values.len())
        .filter(|&cell| is_free(&values[cell]))
        .filter(is_inside)
        .collect();
    let guess = coarse.map(|coarse| wide.upsample(&coarse));
    if under.is_none() && guess.iter().flatten().any(|&guess| guess > 0.0) {
        under = Some(unblended(layers, layer + 1, &wide)?);
    }
    let is_over_land = |cell: usize| {
        under
            .as_ref()
            .is_some_and(|under| under[cell] > 0.0 && under[cell].is_finite())
    };
    let sag = SAG * area.cell_size() as f32;
    for (cell, value) in values
        .iter_mut()
        .enumerate()
        .filter(|(_, value)| !value.is_finite())
    {
        *value = match guess.as_ref().filter(|_| is_free(value)) {
            Some(guess) if guess[cell] > 0.0 && !is_over_land(cell) => (guess[cell] - sag).max(0.0),
            Some(guess) => guess[cell],
            None => 0.0,
        };
    }
    for _ in 0..SWEEPS {
        // A fifth of its own value keeps a cell from swinging with its neighbours.
        let mean = |&cell: &usize| {
            (values[cell]
                + (values[cell - 1] + values[cell + 1])
                + (values[cell - width] + values[cell + width]))
                / 5.0
        };
        let means: Vec<f32> = free.iter().map(mean).collect();
        free.iter()
            .zip(means)
            .for_each(|(&cell, mean)| values[cell] = mean);
    }
    let margin = SWEEPS as usize;
    let rows = values.chunks(width).skip(margin).take(height - 2 * margin);
    Ok(Some(
        rows.flat_map(|row| &row[margin..width - margin])
            .copied()
            .collect(),
    ))
}

/// Writes the colours. Each layer shows through those before it.
pub(super) fn colors(
    layers: &dyn Layers<[u8; 4]>,
    area: &Area,
    colors: &mut [[u8; 4]],
) -> Result<(), SourceError> {
    colors.fill([0; 4]);
    for layer in (0..).take_while(|&layer| layers.cell_size(layer).is_some()) {
        if colors.iter().all(|color| color[3] == u8::MAX) {
            return Ok(());
        }
        for (color, under) in colors
            .iter_mut()
            .zip(layers.resample(layer, area)?.unwrap_or_default())
        {
            *color = color.merged(under);
        }
    }
    for [red, green, blue, alpha] in colors.iter_mut().filter(|color| color[3] > 0) {
        for channel in [red, green, blue] {
            *channel = (u16::from(*channel) * 255 / u16::from(*alpha)).min(255) as u8;
        }
    }
    Ok(())
}
