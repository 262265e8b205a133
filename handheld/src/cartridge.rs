//! The packs in a firmware, one after another, and how its program finds them.

use crate::{Device, Pack, PackError};

/// Where the packs are. A firmware has one, which packing finds by its signature and fills in.
#[repr(C)]
pub struct Directory {
    signature: [u8; 16],
    version: u32,
    /// The first word.
    pub start: *const u32,
    /// How many there are.
    pub words: usize,
}

impl Directory {
    pub(crate) const SIGNATURE: [u8; 16] = *b"\x89SKYRIDGE CART\r\n";

    /// One that points at so many words.
    pub const fn new(start: *const u32, words: usize) -> Self {
        Self {
            signature: Self::SIGNATURE,
            version: crate::pack::VERSION,
            start,
            words,
        }
    }
}

/// Packs that have been checked.
#[derive(Clone, Copy)]
pub struct Cartridge<'a> {
    device: Device,
    words: &'a [u32],
    count: usize,
}

impl<'a> Cartridge<'a> {
    /// The most worlds in one.
    pub const MOST_WORLDS: usize = 8;

    /// Checks each pack's version, device, length and checksum.
    #[cold]
    #[inline(never)]
    pub fn open(device: Device, words: &'a [u32]) -> Result<Self, PackError> {
        if words.is_empty() {
            return Err(PackError::Missing);
        }
        let mut packs = words.chunks(Pack::words(device));
        let count = packs.len();
        packs.try_for_each(|words| Pack::check(device, words))?;
        Ok(Self {
            device,
            words,
            count,
        })
    }

    /// The device that it is for.
    pub fn device(self) -> Device {
        self.device
    }

    /// How many worlds it has.
    pub fn count(self) -> usize {
        self.count
    }

    /// One of them.
    ///
    /// # Panics
    /// If there are not so many.
    #[cold]
    pub fn pack(self, number: usize) -> Pack<'a> {
        let length = Pack::words(self.device);
        Pack::new(self.device, &self.words[number * length..][..length])
    }
}
