//! A world and its art, in one device's pixels.
//!
//! Numbers are little-endian. A pack is its header's words, then the parts in the order in which
//! [`Pack::new`] takes them. All packs for one device have one length.

use bytemuck::{Pod, Zeroable, cast_slice, from_bytes};
use skyridge_renderer::reduced::{Angle, Billboard, Fixed, FogRamps, Plane, Sky};
use skyridge_textures::{Palette, Texture};

use crate::scale::Scale;
use crate::{Device, Mode};

pub(crate) const VERSION: u32 = 2;

/// Where each word of the header is. The four before these are the signature.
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
pub(crate) const SPRITE_BYTES: usize = ((1 << (2 * SPRITE_LEVELS + 2)) - 4) / 3;

/// The most billboards in a world.
pub(crate) const SCENERY: usize = 8;
/// The most characters in a world's name.
pub(crate) const NAME_LENGTH: usize = 14;

/// A billboard of the world.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placed {
    /// East, south and up, and its width: all in 65,536ths of a cell.
    centre: [i32; 3],
    size: i32,
    sprite: u16,
    /// 1 if it floats up and down.
    bobs: u16,
}

impl Placed {
    pub fn new(centre: [Fixed; 3], size: Fixed, sprite: usize, bobs: bool) -> Self {
        Self {
            centre: centre.map(Fixed::to_bits),
            size: size.to_bits(),
            sprite: sprite as u16,
            bobs: bobs.into(),
        }
    }

    pub fn place(&self) -> [Fixed; 2] {
        [self.centre[0], self.centre[1]].map(Fixed::from_bits)
    }

    #[inline(always)]
    pub fn billboard<'a>(
        &self,
        sprites: &'a Sprites<'a>,
        clock: u32,
        largest: Fixed,
    ) -> Billboard<'a> {
        let [x, y, mut altitude] = self.centre.map(Fixed::from_bits);
        let size = Fixed::from_bits(self.size).min(largest);
        if self.bobs == 1 {
            altitude += Angle((clock as u16).wrapping_mul(128))
                .turned(self.centre[0])
                .sin();
        } else {
            // Its foot stays where it is.
            altitude -= (Fixed::from_bits(self.size) - size) >> 1;
        }
        let texture = &sprites.textures[usize::from(self.sprite) % SPRITES];
        Billboard::new([x, y, altitude], size, texture, sprites.ramps)
    }
}

/// Four sprites with their mipmaps, in one palette.
pub(crate) struct Sprites<'a> {
    ramps: &'a FogRamps,
    textures: [Texture<'a>; SPRITES],
}

/// What a pack says of its world.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Label {
    /// ASCII, filled up with spaces.
    pub name: [u8; NAME_LENGTH],
    pub scenery_count: u16,
    /// The same for all packs of the same land, so that best times outlast a new sun or name. Its top
    /// bit is set, as that of no seed is.
    pub key: u32,
    pub scenery: [Placed; SCENERY],
}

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
    /// The firmware has none.
    #[error("the firmware has no world pack")]
    Missing,
}

/// A pack that has been checked.
pub struct Pack<'a> {
    device: Device,
    pub(crate) scale: Scale,
    /// Cells of filling to the west and east of the map, and to its north and south.
    pub(crate) margins: [u8; 2],
    /// The heights, and then the colours.
    pub(crate) planes: &'a [u32],
    /// The overhead map, in the indices of generated worlds.
    pub(crate) chart: &'a Plane,
    pub(crate) ramps: &'a FogRamps,
    pub(crate) generated_ramps: &'a FogRamps,
    pub(crate) chart_palette: &'a [u16; 256],
    /// The game's balloons, and the world's own.
    pub(crate) sprites: [Sprites<'a>; 2],
    label: &'a Label,
    skies: &'a [u16],
}

/// Any change to one word changes the result.
#[inline(never)]
pub(crate) fn mixed(sum: u32, words: &[u32]) -> u32 {
    words.iter().fold(sum, |sum, word| {
        (sum ^ word).rotate_left(5).wrapping_mul(129)
    })
}

/// Every word but the checksum's own counts.
pub(crate) fn checksum(words: &[u32]) -> u32 {
    mixed(
        mixed(1, &words[..word::CHECKSUM]),
        &words[word::CHECKSUM + 1..],
    )
}

fn take<'a, T: Pod>(rest: &mut &'a [u8]) -> &'a T {
    let part;
    (part, *rest) = rest.split_at(size_of::<T>());
    from_bytes(part)
}

fn take_sprites<'a>(ramps: &'a FogRamps, rest: &mut &'a [u8]) -> Sprites<'a> {
    let texture = |_| {
        Texture::new(
            SPRITE_SIDE,
            SPRITE_SIDE,
            take::<[u8; SPRITE_BYTES]>(rest),
            Palette::new(&[], Some(0)),
        )
    };
    Sprites {
        ramps,
        textures: core::array::from_fn(texture),
    }
}

impl<'a> Pack<'a> {
    /// The words up to the end of the balloons, which are laid out alike in every version.
    pub(crate) const LAND_WORDS: usize = word::COUNT
        + (3 * size_of::<Plane>() + 3 * size_of::<FogRamps>() + 512 + SPRITES * SPRITE_BYTES) / 4;
    /// Those of the world's own sprites and its label, which follow.
    pub(crate) const SCENERY_WORDS: usize =
        (size_of::<FogRamps>() + SPRITES * SPRITE_BYTES + size_of::<Label>()) / 4;

    /// How many 32-bit words a device's packs have.
    pub const fn words(device: Device) -> usize {
        let (mut pixels, mut modes) = (0, device.modes());
        while let [mode, rest @ ..] = modes {
            pixels += mode.sky[0] * mode.sky[1];
            modes = rest;
        }
        Self::LAND_WORDS + Self::SCENERY_WORDS + pixels / 2
    }

    /// Checks the header of a pack of any version against its words.
    pub(crate) fn check_as(
        version: u32,
        length: usize,
        device: Device,
        words: &[u32],
    ) -> Result<(), PackError> {
        if words.len() < word::COUNT || checksum(words) != words[word::CHECKSUM] {
            Err(PackError::Damaged)
        } else if words[word::VERSION] != version || words[word::DEVICE] != device as u32 {
            Err(PackError::Foreign)
        } else if words.len() != length {
            Err(PackError::Damaged)
        } else {
            Ok(())
        }
    }

    pub(crate) fn check(device: Device, words: &[u32]) -> Result<(), PackError> {
        Self::check_as(VERSION, Self::words(device), device, words)
    }

    /// Takes apart one that has been checked.
    #[cold]
    #[inline(never)]
    pub(crate) fn new(device: Device, words: &'a [u32]) -> Self {
        let (header, body) = words.split_at(word::COUNT);
        let (planes, body) = body.split_at(2 * size_of::<Plane>() / 4);
        let rest = &mut cast_slice(body);
        let (chart, ramps, generated_ramps, balloon_ramps) =
            (take(rest), take(rest), take(rest), take(rest));
        Self {
            device,
            scale: Scale::from_header(header),
            margins: [0, 1].map(|axis| header[word::MARGINS + axis] as u8),
            planes,
            chart,
            ramps,
            generated_ramps,
            chart_palette: take(rest),
            sprites: [
                take_sprites(balloon_ramps, rest),
                take_sprites(take(rest), rest),
            ],
            label: take(rest),
            skies: cast_slice(rest),
        }
    }

    /// The packed world's heights.
    pub fn heights(&self) -> &'a Plane {
        take(&mut cast_slice(self.planes))
    }

    /// How many steps of height are as long as a cell is wide.
    pub fn levels_per_cell(&self) -> Fixed {
        self.scale.levels_per_cell
    }

    /// What the menu calls the world.
    pub fn name(&self) -> &'a [u8] {
        self.label.name.trim_ascii_end()
    }

    pub(crate) fn key(&self) -> u32 {
        self.label.key
    }

    pub(crate) fn scenery(&self) -> &'a [Placed] {
        &self.label.scenery[..SCENERY.min(self.label.scenery_count.into())]
    }

    #[inline(always)]
    pub(crate) fn sky(&self, mode: &Mode) -> Sky<'a> {
        let before = self
            .device
            .modes()
            .iter()
            .take_while(|other| other.ticks != mode.ticks);
        let [columns, rows] = mode.sky;
        let pixels =
            &self.skies[before.map(|mode| mode.sky[0] * mode.sky[1]).sum()..][..columns * rows];
        Sky::new(pixels, rows, mode.sky_horizon())
    }
}
