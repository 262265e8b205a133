//! The first 8 KiB of IWRAM. In flight they hold the world's fog ramps, in which every pixel is looked up.
//! While a world or a course is made, they hold the code that does it.

use core::{ptr, slice};

use skyridge_renderer::reduced::FogRamps;

use crate::dma;

const START: *mut FogRamps = 0x0300_0000 as _;

// SAFETY: gba.ld defines these.
unsafe extern "C" {
    safe static __builder_in_rom: u16;
    safe static __builder_end_in_rom: u16;
}

/// Make only one.
pub struct Shared {
    /// What has been copied, or null for the code.
    ramps: *const FogRamps,
}

impl Shared {
    pub const fn new() -> Self {
        Self { ramps: ptr::null() }
    }

    fn memory(&mut self) -> &mut FogRamps {
        // SAFETY: gba.ld keeps this memory free of all but the code, which does not run while it is borrowed.
        unsafe { &mut *START }
    }

    /// Call it before the game starts, and before any press outside of a flight.
    #[cold]
    #[inline(never)]
    pub fn load_builder(&mut self) {
        let (start, end) = (&raw const __builder_in_rom, &raw const __builder_end_in_rom);
        // SAFETY: the ROM holds the code between the two.
        let code = unsafe { slice::from_raw_parts(start, (end.addr() - start.addr()) / 2) };
        dma::copy(code, self.memory().as_flattened_mut());
        self.ramps = ptr::null();
    }

    pub fn ramps(&mut self, ramps: &FogRamps) -> &FogRamps {
        if !ptr::eq(self.ramps, ramps) {
            self.ramps = ramps;
            dma::copy(ramps.as_flattened(), self.memory().as_flattened_mut());
        }
        self.memory()
    }
}
