//! Adobe colour tables and RIFF palettes.

use super::limits::check_color_count;
use super::quantize::palette_of;
use crate::error::refuse;
use crate::{Error, Palette};

pub(super) fn is_riff(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"PAL ")
}

pub(super) fn riff(bytes: &[u8]) -> Result<Palette<'static>, Error> {
    let mut chunks = &bytes[12..];
    while let Some((&[a, b, c, d, length @ ..], body)) = chunks.split_first_chunk::<8>() {
        if let (b"data", [_, _, low, high, entries @ ..]) = (&[a, b, c, d], body) {
            let (count, entries) = (
                usize::from(u16::from_le_bytes([*low, *high])),
                entries.as_chunks::<4>().0,
            );
            check_color_count(count)?;
            if entries.len() < count {
                refuse!(
                    "the palette is cut off: its header says {count} colours, and {} follow",
                    entries.len()
                );
            }
            // The fourth byte holds flags, not alpha.
            let colors = entries[..count].iter().map(|&[color @ .., _]| color);
            return Ok(Palette::from_colors(colors.collect(), None));
        }
        let padded = u32::from_le_bytes(length).saturating_add(1) & !1;
        chunks = body.get(padded as usize..).unwrap_or_default();
    }
    Err(Error::damaged("RIFF palette", "it has no colours"))
}

/// A colour table has no signature: it is 256 colours, and perhaps a count and a transparent index.
pub(super) fn act(bytes: &[u8]) -> Option<Palette<'static>> {
    let (table, rest) = bytes.split_at_checked(768)?;
    let [count, transparent] = match rest.as_chunks() {
        ([], []) => [256, u16::MAX],
        (&[count, transparent], []) => [count, transparent].map(u16::from_be_bytes),
        _ => return None,
    };
    let count = if count == 0 { 256 } else { count };
    let colors = table.get(..3 * usize::from(count))?;
    Some(palette_of(
        colors,
        (transparent < count).then_some(transparent as u8),
    ))
}
