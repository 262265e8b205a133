//! Models of the Odroid Go, written from its chips' manuals and its stock firmware.
//!
//! [`Board`] runs real firmware from its entry point, on a Xtensa interpreter. The ESP32's ROM and its
//! peripherals are stood in for, as far as Skyridge uses them; caches, interrupts and timing are not modelled.

mod bus;
mod chip;
mod ili9341;
mod processor;
mod rom;
mod sd_card;

pub use bus::{Lines, SpiBus};
pub use chip::{Chip, Inputs};
pub use ili9341::Ili9341;

use processor::Processor;

/// An Odroid Go, whose loader has just started a program. What would go wrong on the device is a panic here.
pub struct Board {
    processor: Processor,
    /// All but the processor.
    pub chip: Chip,
}

impl Board {
    /// `segments` are addresses and bytes, and `flash` is what the program finds when it reads that.
    pub fn new<'a>(
        entry: u32,
        segments: impl IntoIterator<Item = (u32, &'a [u8])>,
        flash: Vec<u8>,
    ) -> Self {
        let mut chip = Chip::new(flash);
        // Address 0 is for padding.
        segments
            .into_iter()
            .filter(|&(address, _)| address != 0)
            .for_each(|(address, bytes)| chip.load(address, bytes));
        Self {
            processor: Processor::new(entry),
            chip,
        }
    }

    /// Runs until the screen has had another whole picture, and tells how many instructions that took.
    pub fn next_frame(&mut self) -> u64 {
        const PATIENCE: u64 = 200_000_000;
        let (frames, began) = (self.chip.bus.screen.frames, self.chip.instructions);
        while self.chip.bus.screen.frames == frames {
            self.processor.step(&mut self.chip);
            assert!(self.chip.instructions - began < PATIENCE, "it hangs");
        }
        self.chip.instructions - began
    }

    /// The lowest that the stack pointer has been.
    pub fn deepest_stack(&self) -> u32 {
        self.processor.deepest_stack
    }

    /// How often the program's own vectors have spilled registers to the stack.
    pub fn window_overflows(&self) -> u64 {
        self.processor.window_overflows
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "the processor is at {:#x}, and has printed: {}",
                self.processor.pc,
                String::from_utf8_lossy(&self.chip.serial)
            );
        }
    }
}
