//! Copies by DMA channel 3, which is also how video memory gets no byte writes.

use core::arch::asm;

use gba::prelude::{DMA3_SRC, DmaControl};

/// Copies as much as both slices hold, up to 65,535 halfwords.
#[inline(always)]
pub fn copy(from: &[u16], to: &mut [u16]) {
    const START: u32 = (DmaControl::new().with_enabled(true).to_u16() as u32) << 16;
    let count = from.len().min(to.len()) as u16;
    // To the hardware, a count of 0 is the largest.
    if count > 0 {
        // SAFETY: the source, destination and control registers adjoin, and both slices hold
        // `count` halfwords. The processor stops until the copy is done, two cycles from its start.
        unsafe {
            asm!(
                "stmia {registers}, {{r0, r1, r2}}",
                "nop",
                "nop",
                registers = in(reg) DMA3_SRC.as_usize(),
                in("r0") from.as_ptr(),
                in("r1") to.as_mut_ptr(),
                in("r2") START | u32::from(count),
                options(nostack, preserves_flags),
            );
        }
    }
}
