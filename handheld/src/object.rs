//! The aircraft, the gates and the title: small pictures that lie over the land, scaled and turned.
//!
//! They follow the rules of the Game Boy Advance's hardware sprites, which draw them there.

use skyridge_renderer::reduced::{Angle, Fixed};

/// A rectangle of the objects' sheet, whose 16 colours start with the transparent one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figure {
    /// Its top left texel.
    pub corner: [u8; 2],
    /// Its width and height: 32 or 64, and no taller than wide.
    pub size: [u8; 2],
}

impl Figure {
    /// Texels in a row of the sheet.
    pub const SHEET_WIDTH: usize = 128;
    pub(crate) const GATE: Self = Self::new([0, 0], [64, 64]);
    pub(crate) const AIRCRAFT: Self = Self::new([64, 0], [64, 32]);
    pub(crate) const FAR_GATE: Self = Self::new([64, 32], [32, 32]);
    pub(crate) const FIRE: Self = Self::new([96, 32], [32, 32]);
    pub(crate) const TITLE: [Self; 3] = [
        Self::new([0, 64], [64, 32]),
        Self::new([64, 64], [64, 32]),
        Self::new([0, 96], [64, 32]),
    ];

    /// All that the sheet has.
    pub const ALL: [Self; 7] = [
        Self::GATE,
        Self::AIRCRAFT,
        Self::FAR_GATE,
        Self::FIRE,
        Self::TITLE[0],
        Self::TITLE[1],
        Self::TITLE[2],
    ];

    const fn new(corner: [u8; 2], size: [u8; 2]) -> Self {
        Self { corner, size }
    }
}

/// How an object's colours are changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tint {
    /// Not at all.
    None,
    /// For the ghost, and for gates that are not next.
    Pale,
    /// It has none, and halves the brightness of the land behind it.
    Shadow,
}

impl Tint {
    /// All of them, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::None, Self::Pale, Self::Shadow];

    /// What becomes of a colour.
    pub fn apply(self, [red, green, blue]: [u8; 3]) -> [u8; 3] {
        let grey = red / 8 + green / 4 + blue / 16;
        match self {
            Self::None => [red, green, blue],
            Self::Pale => [104 + grey, 124 + grey, 144 + grey],
            Self::Shadow => [0; 3],
        }
    }
}

/// A figure on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// What it shows.
    pub figure: Figure,
    /// In what colours.
    pub tint: Tint,
    /// The pixel that shows the middle of the figure.
    pub centre: [i16; 2],
    /// The texel's column and row move by so many 256ths for a pixel to the right and for one down.
    pub matrix: [[i16; 2]; 2],
    /// No pixel is further from the centre than this, across and down.
    pub reach: [i16; 2],
}

impl Object {
    pub(crate) const NONE: Self = Self {
        figure: Figure::FIRE,
        tint: Tint::None,
        centre: [0; 2],
        matrix: [[0; 2]; 2],
        reach: [0; 2],
    };

    /// `texels` is how many lie in a pixel's width, and `roll` turns it clockwise.
    #[inline(never)]
    pub(crate) fn new(
        figure: Figure,
        tint: Tint,
        centre: [i32; 2],
        texels: Fixed,
        roll: Angle,
    ) -> Self {
        let [sine, cosine] = if roll.0 == 0 {
            [Fixed::ZERO, Fixed::from_int(1)]
        } else {
            [roll.sin(), roll.turned(0x4000).sin()]
        };
        let [along, across] = [cosine, sine].map(|part| ((part * texels).to_bits() >> 8) as i16);
        let per_texel = Fixed::from_bits((1 << 24) / (texels.to_bits() >> 8));
        let ([width, height], lean) = (figure.size.map(i32::from), sine.max(-sine));
        let reach = |side: i32, other: i32| {
            ((((cosine * side + lean * other) * per_texel) >> 1).floor() + 2) as i16
        };
        Self {
            figure,
            tint,
            centre: centre.map(|part| part as i16),
            matrix: [[along, across], [-across, along]],
            reach: [reach(width, height), reach(height, width)],
        }
    }
}
