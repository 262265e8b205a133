//! The SPI bus, with the screen and an SD card on it.

use super::Ili9341;
use super::sd_card::SdCard;

/// Whether each is high.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Lines {
    pub screen_select: bool,
    pub card_select: bool,
    pub data_command: bool,
}

/// The SPI bus, with the screen and an SD card on it.
#[derive(Default)]
pub struct SpiBus {
    /// What the player sees.
    pub screen: Ili9341,
    card: SdCard,
}

impl SpiBus {
    /// Sends bytes at a rate, at a moment in nanoseconds.
    pub fn send(&mut self, bytes: &[u8], lines: Lines, kilohertz: u32, now: u64) {
        self.card.hear(bytes, !lines.card_select, kilohertz);
        if lines.screen_select {
            return;
        }
        assert!(
            kilohertz <= 40_000,
            "the screen cannot follow {kilohertz} kHz"
        );
        for &byte in bytes {
            if lines.data_command {
                self.screen.data(byte);
            } else {
                self.screen.command(byte, now);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "SD card is not in SPI mode")]
    fn a_card_that_was_only_deselected_hears_the_screens_commands() {
        let lines = Lines {
            screen_select: false,
            card_select: true,
            data_command: false,
        };
        SpiBus::default().send(&[0x01], lines, 400, 0);
    }
}
