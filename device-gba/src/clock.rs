//! Vertical blanks and processor cycles.

use gba::prelude::*;

static BLANKS: GbaCell<u32> = GbaCell::new(0);

extern "C" fn count_blank(_: IrqBits) {
    BLANKS.write(BLANKS.read().wrapping_add(1));
}

pub fn start() {
    TIMER1_CONTROL.write(TimerControl::new().with_cascade(true).with_enabled(true));
    TIMER0_CONTROL.write(TimerControl::new().with_enabled(true));
    RUST_IRQ_HANDLER.write(Some(count_blank));
    DISPSTAT.write(DisplayStatus::new().with_irq_vblank(true));
    IE.write(IrqBits::VBLANK);
    IME.write(true);
}

pub fn blanks() -> u32 {
    BLANKS.read()
}

/// Sleeps until a vertical blank begins, no sooner than the one with this number, and returns its number.
pub fn wait_for_blank(earliest: u32) -> u32 {
    loop {
        VBlankIntrWait();
        if blanks().wrapping_sub(earliest) as i32 >= 0 {
            return blanks();
        }
    }
}

pub fn cycles() -> u32 {
    loop {
        let (high, low) = (TIMER1_COUNT.read(), TIMER0_COUNT.read());
        if high == TIMER1_COUNT.read() {
            return u32::from(high) << 16 | u32::from(low);
        }
    }
}
