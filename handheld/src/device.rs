//! What differs between the two handhelds.

use skyridge_renderer::reduced::{Detail, Fixed};
use skyridge_textures::{bgr555, rgb565_swapped};

/// A handheld that runs the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// Nintendo's Game Boy Advance.
    Gba = 1,
    /// Hardkernel's Odroid Go.
    OdroidGo = 2,
}

/// A way to draw the flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mode {
    /// What the screen calls it.
    pub name: &'static str,
    /// The picture's size and steps.
    pub detail: Detail,
    /// Sixtieths of a second from frame to frame.
    pub ticks: u32,
    /// The panorama's columns and rows.
    pub(crate) sky: [usize; 2],
    /// A billboard stops growing at this part of its distance, which bounds what it costs.
    pub(crate) largest_billboard: Fixed,
    /// And it is seen so many cells ahead.
    pub(crate) billboard_range: i32,
}

impl Mode {
    /// The panorama's rows above the horizon.
    pub(crate) const fn sky_horizon(&self) -> usize {
        self.sky[1] * 3 / 4
    }
}

const GBA_MODES: [Mode; 2] = [
    Mode {
        name: "SHARP 30 FPS",
        detail: Detail::new([120, 160], [81, 163]).with_steps(6, 1, &[32, 96, 192, 320], 1024),
        ticks: 2,
        sky: [512, 128],
        largest_billboard: Fixed::ratio(1, 5),
        billboard_range: 170,
    },
    Mode {
        name: "FAST 60 FPS",
        detail: Detail::new([120, 112], [81, 114])
            .with_steps(8, 2, &[32, 96], 256)
            .with_coarse_fog(),
        ticks: 1,
        sky: [512, 88],
        largest_billboard: Fixed::ratio(1, 8),
        billboard_range: 120,
    },
];

const ODROID_GO_MODES: [Mode; 1] = [Mode {
    name: "SHARP 30 FPS",
    detail: Detail::new([320, 240], [217, 217]).with_steps(6, 1, &[16, 128, 192, 384], 512),
    ticks: 2,
    sky: [683, 176],
    largest_billboard: Fixed::ratio(1, 4),
    billboard_range: 230,
}];

impl Device {
    /// The screen's width and height in pixels.
    pub const fn screen(self) -> [usize; 2] {
        match self {
            Self::Gba => [240, 160],
            Self::OdroidGo => [320, 240],
        }
    }

    /// The side of a glyph and of a tile.
    pub const fn cell(self) -> i32 {
        match self {
            Self::Gba => 8,
            Self::OdroidGo => 16,
        }
    }

    /// The focal length in pixels of the screen.
    pub(crate) const fn focal(self) -> i32 {
        match self {
            Self::Gba => 163,
            Self::OdroidGo => 217,
        }
    }

    /// One over that, in 65,536ths.
    pub(crate) const fn per_focal(self) -> i32 {
        match self {
            Self::Gba => const { 65_536 / Self::Gba.focal() },
            Self::OdroidGo => const { 65_536 / Self::OdroidGo.focal() },
        }
    }

    /// Two pixels, or one, at half their brightness.
    #[inline(always)]
    pub(crate) const fn darkened(self, pixels: u32) -> u32 {
        match self {
            Self::Gba => pixels >> 1 & 0x3def_3def,
            // With the bytes exchanged, green's upper bits lie at the bottom, and its lower ones at the top.
            Self::OdroidGo => pixels >> 1 & 0x6f7b_6f7b | pixels << 15 & 0x8000_8000,
        }
    }

    /// Pixels along the side of a cell on the overhead map.
    pub const fn chart_zoom(self) -> usize {
        match self {
            Self::Gba => 1,
            Self::OdroidGo => 2,
        }
    }

    /// Its modes; it starts in the first.
    pub const fn modes(self) -> &'static [Mode] {
        match self {
            Self::Gba => &GBA_MODES,
            Self::OdroidGo => &ODROID_GO_MODES,
        }
    }

    /// A colour as the screen takes it.
    pub const fn pixel(self, color: [u8; 3]) -> u16 {
        match self {
            Self::Gba => bgr555(color),
            Self::OdroidGo => rgb565_swapped(color),
        }
    }

    /// The colour that a pixel shows.
    pub const fn color(self, pixel: u16) -> [u8; 3] {
        const fn widen(channel: u16, bits: u32) -> u8 {
            let top = (channel << (8 - bits)) as u8;
            top | top >> bits
        }
        let swapped = pixel.swap_bytes();
        match self {
            Self::Gba => [widen(pixel, 5), widen(pixel >> 5, 5), widen(pixel >> 10, 5)],
            Self::OdroidGo => [
                widen(swapped >> 11, 5),
                widen(swapped >> 5, 6),
                widen(swapped, 5),
            ],
        }
    }
}

impl core::fmt::Display for Device {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        out.write_str(match self {
            Self::Gba => "Game Boy Advance",
            Self::OdroidGo => "Odroid Go",
        })
    }
}
