//! True colour to a palette.

use std::collections::HashMap;

use color_quant::NeuQuant;

use crate::Palette;

/// A palette has no partial alpha: a pixel is there or it is not.
fn opaque([red, green, blue, alpha]: [u8; 4]) -> Option<[u8; 3]> {
    (alpha >= 128).then_some([red, green, blue])
}

/// The pixels' own colours in order of appearance, where there are at most 256 with transparency.
pub(crate) fn exact_palette(pixels: &[[u8; 4]]) -> Option<(Vec<u8>, Palette<'static>)> {
    let mut known = HashMap::new();
    let (mut colors, mut indices) = (Vec::new(), Vec::with_capacity(pixels.len()));
    for run in pixels.chunk_by(PartialEq::eq) {
        let color = opaque(run[0]);
        let index = *known.entry(color).or_insert_with(|| {
            colors.push(color.unwrap_or_default());
            colors.len() - 1
        });
        indices.resize(indices.len() + run.len(), u8::try_from(index).ok()?);
    }
    let transparent = known.get(&None).map(|&index| index as u8);
    Some((indices, Palette::from_colors(colors, transparent)))
}

/// Indices and a palette for pixels, with a note where colours or alpha had to change.
pub(crate) fn quantize(pixels: &[[u8; 4]], notes: &mut Vec<String>) -> (Vec<u8>, Palette<'static>) {
    if pixels.iter().any(|pixel| !matches!(pixel[3], 0 | 255)) {
        notes.push(
            "a palette has no partial alpha, so each pixel was made opaque or transparent".into(),
        );
    }
    if let Some(exact) = exact_palette(pixels) {
        return exact;
    }
    notes.push("the picture has more than 256 colours, so it was quantised".into());

    let colors: Vec<[u8; 3]> = pixels.iter().copied().filter_map(opaque).collect();
    let transparent = (colors.len() < pixels.len()).then_some(255);
    let count = 256 - usize::from(transparent.is_some());
    let mut table = Palette::quantized(&colors, count).colors().to_vec();
    table.resize(256, [0; 3]);
    let palette = Palette::from_colors(table, transparent);
    (nearest_indices(pixels, &palette), palette)
}

impl Palette<'static> {
    /// From 64 to 256 colours that stand well for many, chosen by Dekker's NeuQuant.
    pub fn quantized(colors: &[[u8; 3]], count: usize) -> Self {
        // The network needs many samples however few the colours are, and gains nothing from millions.
        const SAMPLES: u64 = 1 << 17;
        let sample = |number: u64| {
            let index = number * 2_654_435_761 % colors.len().max(1) as u64;
            let [red, green, blue] = colors.get(index as usize).copied().unwrap_or_default();
            [red, green, blue, 255]
        };
        let samples: Vec<u8> = (0..SAMPLES).flat_map(sample).collect();
        let network = NeuQuant::new(1, count.clamp(64, 256), &samples);
        palette_of(&network.color_map_rgb(), None)
    }
}

/// The closest index for each pixel.
pub(crate) fn nearest_indices(pixels: &[[u8; 4]], palette: &Palette) -> Vec<u8> {
    let mut known = HashMap::new();
    let index = |&pixel: &[u8; 4]| match (opaque(pixel), palette.transparent()) {
        (None, Some(transparent)) => transparent,
        _ => {
            let color = [pixel[0], pixel[1], pixel[2]];
            *known.entry(color).or_insert_with(|| palette.nearest(color))
        }
    };
    pixels.iter().map(index).collect()
}

/// A palette from R, G, B bytes.
pub(super) fn palette_of(bytes: &[u8], transparent: Option<u8>) -> Palette<'static> {
    Palette::from_colors(
        bytes.as_chunks().0.iter().copied().take(256).collect(),
        transparent,
    )
}
