//! Colour tables, and the 16-bit colours of handheld screens.

use crate::data::{Data, borrowed, slice};

/// Red in the top five bits, then six of green and five of blue. Channels are cut by shifting.
#[inline]
pub const fn rgb565([red, green, blue]: [u8; 3]) -> u16 {
    (red as u16 >> 3) << 11 | (green as u16 >> 2) << 5 | blue as u16 >> 3
}

/// [`rgb565`] with its bytes exchanged: what a little-endian processor sends to an SPI screen.
#[inline]
pub const fn rgb565_swapped(color: [u8; 3]) -> u16 {
    rgb565(color).swap_bytes()
}

/// Five bits a channel with red lowest: the Game Boy Advance's colour.
#[inline]
pub const fn bgr555([red, green, blue]: [u8; 3]) -> u16 {
    (blue as u16 >> 3) << 10 | (green as u16 >> 3) << 5 | red as u16 >> 3
}

/// Up to 256 RGB colours, of which one may stand for transparency.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Palette<'a> {
    pub(crate) colors: Data<'a, [u8; 3]>,
    pub(crate) transparent: Option<u8>,
}

impl<'a> Palette<'a> {
    /// A palette over borrowed colours.
    ///
    /// # Panics
    /// With more than 256 colours.
    pub const fn new(colors: &'a [[u8; 3]], transparent: Option<u8>) -> Self {
        assert!(colors.len() <= 256, "a palette has at most 256 colours");
        Self {
            colors: borrowed(colors),
            transparent,
        }
    }

    /// The colours as they were given, without padding.
    #[inline]
    pub fn colors(&self) -> &[[u8; 3]] {
        slice(&self.colors)
    }

    /// The index that is not drawn.
    #[inline]
    pub fn transparent(&self) -> Option<u8> {
        self.transparent
    }

    /// The colour at an index; black past the last one.
    #[inline]
    pub fn rgb(&self, index: u8) -> [u8; 3] {
        self.colors
            .get(usize::from(index))
            .copied()
            .unwrap_or_default()
    }

    /// The colour at an index, with alpha 0 at the transparent one and 255 elsewhere.
    #[inline]
    pub fn rgba(&self, index: u8) -> [u8; 4] {
        let [red, green, blue] = self.rgb(index);
        let alpha = if self.transparent == Some(index) {
            0
        } else {
            255
        };
        [red, green, blue, alpha]
    }

    /// All 256 entries in a screen's format, such as `palette.table(rgb565)`.
    pub fn table<T>(&self, convert: impl Fn([u8; 3]) -> T) -> [T; 256] {
        core::array::from_fn(|index| convert(self.rgb(index as u8)))
    }

    /// The index of the closest colour that is not transparent.
    pub fn nearest(&self, color: [u8; 3]) -> u8 {
        let distance = |other: [u8; 3]| {
            let square = |channel: usize| u32::from(color[channel].abs_diff(other[channel])).pow(2);
            // The eye is most sensitive to green.
            2 * square(0) + 4 * square(1) + square(2)
        };
        let opaque = (0..=255)
            .zip(self.colors())
            .filter(|(index, _)| self.transparent != Some(*index));
        opaque
            .map(|(index, other)| distance(*other) << 8 | u32::from(index))
            .min()
            .unwrap_or(0) as u8
    }
}

#[cfg(feature = "in-memory")]
impl Palette<'static> {
    /// A palette that owns its colours.
    ///
    /// # Panics
    /// With more than 256 colours.
    pub fn from_colors(colors: Vec<[u8; 3]>, transparent: Option<u8>) -> Self {
        Palette::new(&colors, transparent);
        Self {
            colors: colors.into(),
            transparent,
        }
    }
}

/// Red, green and blue from `RRGGBB` or `#RRGGBB`.
pub fn parse_hex_color(text: &str) -> Option<[u8; 3]> {
    let digits = text.trim_start_matches('#');
    let [_, color @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    (digits.len() == 6 && !digits.starts_with('+')).then_some(color)
}
