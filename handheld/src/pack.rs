//! A world and its art, in one device's pixels.
//!
//! Numbers are little-endian. A pack is its header's words, then the parts in the order in which
//! [`Pack::open`] takes them. All packs for one device have one length, so that one can replace
//! another inside finished firmware.

use bytemuck::{Pod, cast_slice, from_bytes};
use skyridge_renderer::reduced::{Fixed, FogRamps, Plane, Sky};
use skyridge_textures::{Palette, Texture};

use crate::Device;
use crate::scale::Scale;

pub(crate) const VERSION: u32 = 1;

/// Where each word of the header is. The four before these are the signature, which no device
/// compares, so that it stands only once in a firmware.
pub(crate) mod word {
    pub const VERSION: usize = 4;
    pub const DEVICE: usize = 5;
    pub const CHECKSUM: usize = 6;
    pub const LEVELS_PER_CELL: usize = 7;
    pub const BASE_ALTITUDE: usize = 8;
    pub const UNITS_PER_LEVEL: usize = 9;
    pub const MARGINS: usize = 10;
    pub const COUNT: usize = 12;
}

pub(crate) const SPRITES: usize = 4;
pub(crate) const SPRITE_SIDE: u32 = 64;
/// From 64x64 down to 2x2.
pub(crate) const SPRITE_LEVELS: u32 = 6;
const SPRITE_BYTES: usize = ((1 << (2 * SPRITE_LEVELS + 2)) - 4) / 3;

/// Why a device cannot use a pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// It is of another version, or for another device.
    #[error("the world pack was made for other firmware")]
    Foreign,
    /// Its length or its checksum is wrong.
    #[error("the world pack is damaged")]
    Damaged,
}

/// A pack that has been checked.
pub struct Pack<'a> {
    pub(crate) device: Device,
    pub(crate) scale: Scale,
    /// Cells of filling to the west and east of the map, and to its north and south.
    pub(crate) margins: [u8; 2],
    pub(crate) heights: &'a Plane,
    pub(crate) colors: &'a Plane,
    /// The overhead map, in the indices of generated worlds.
    pub(crate) chart: &'a Plane,
    pub(crate) ramps: &'a FogRamps,
    pub(crate) generated_ramps: &'a FogRamps,
    pub(crate) sprite_ramps: &'a FogRamps,
    pub(crate) chart_palette: &'a [u16; 256],
    pub(crate) sprites: [Texture<'a>; SPRITES],
    skies: &'a [u16],
}

/// Every word but the checksum's own counts, and any change to one word shows.
#[inline(never)]
pub(crate) fn checksum(words: &[u32]) -> u32 {
    let mix = |sum: u32, word: &u32| (sum ^ word).rotate_left(5).wrapping_mul(129);
    let header = words[..word::CHECKSUM].iter().fold(1, mix);
    words[word::CHECKSUM + 1..].iter().fold(header, mix)
}

fn take<'a, T: Pod>(rest: &mut &'a [u8]) -> &'a T {
    let part;
    (part, *rest) = rest.split_at(size_of::<T>());
    from_bytes(part)
}

impl<'a> Pack<'a> {
    /// How many 32-bit words a device's packs have.
    pub const fn words(device: Device) -> usize {
        let mut bytes = 3 * size_of::<Plane>() + 3 * size_of::<FogRamps>() + 512;
        let mut modes = device.modes();
        while let [mode, rest @ ..] = modes {
            bytes += 2 * mode.sky[0] * mode.sky[1];
            modes = rest;
        }
        word::COUNT + (bytes + SPRITES * SPRITE_BYTES) / 4
    }

    /// Checks a pack's version, device, length and checksum.
    pub fn open(device: Device, words: &'a [u32]) -> Result<Self, PackError> {
        let (header, body) = words
            .split_first_chunk::<{ word::COUNT }>()
            .ok_or(PackError::Damaged)?;
        if checksum(words) != header[word::CHECKSUM] {
            return Err(PackError::Damaged);
        }
        if header[word::VERSION] != VERSION || header[word::DEVICE] != device as u32 {
            return Err(PackError::Foreign);
        }
        if words.len() != Self::words(device) {
            return Err(PackError::Damaged);
        }
        let rest = &mut cast_slice(body);
        let fixed = |word: usize| Fixed::from_bits(header[word] as i32);
        Ok(Self {
            device,
            scale: Scale::new(
                fixed(word::LEVELS_PER_CELL),
                header[word::BASE_ALTITUDE] as i32,
                fixed(word::UNITS_PER_LEVEL),
            ),
            margins: [0, 1].map(|axis| header[word::MARGINS + axis] as u8),
            heights: take(rest),
            colors: take(rest),
            chart: take(rest),
            ramps: take(rest),
            generated_ramps: take(rest),
            sprite_ramps: take(rest),
            chart_palette: take(rest),
            sprites: core::array::from_fn(|_| {
                let indices: &[u8; SPRITE_BYTES] = take(rest);
                Texture::new(
                    SPRITE_SIDE,
                    SPRITE_SIDE,
                    indices,
                    Palette::new(&[], Some(0)),
                )
            }),
            skies: cast_slice(rest),
        })
    }

    /// The packed world's heights.
    pub fn heights(&self) -> &'a Plane {
        self.heights
    }

    /// How many steps of height are as long as a cell is wide.
    pub fn levels_per_cell(&self) -> Fixed {
        self.scale.levels_per_cell
    }

    /// The pixels that a [`Chart`](crate::Chart)'s indices stand for.
    pub fn chart_palette(&self) -> &'a [u16; 256] {
        self.chart_palette
    }

    pub(crate) fn sky(&self, mode: usize) -> Sky<'a> {
        let modes = self.device.modes();
        let start = modes[..mode].iter().map(|mode| mode.sky[0] * mode.sky[1]);
        let [columns, rows] = modes[mode].sky;
        let pixels = &self.skies[start.sum()..][..columns * rows];
        Sky::new(pixels, rows, modes[mode].sky_horizon())
    }
}
