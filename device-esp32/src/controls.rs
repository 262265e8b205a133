//! The D-pad and the buttons.

use embedded_hal::digital::InputPin;
use skyridge_handheld::Buttons;

use crate::{Adc, Channel, Error};

/// The game has no use for it, so it opens the test screen.
pub const MENU: Buttons = Buttons(1 << 10);

pub const VOLUME: Buttons = Buttons::MUTE;

/// In the order of `Hardware::buttons`.
const PINS: [Buttons; 6] = [
    Buttons::A,
    Buttons::B,
    Buttons::SELECT,
    Buttons::START,
    VOLUME,
    MENU,
];

#[derive(Default)]
pub struct Controls {
    last_sample: u16,
    steady: u16,
    /// All that have been steadily down since the last frame, so that a short tap is not lost.
    gathered: u16,
    /// The D-pad's last readings.
    pub pad: [u16; 2],
}

/// Each axis is one voltage: none, half or full.
fn band(reading: u16, full: Buttons, half: Buttons) -> Buttons {
    match reading {
        ..=1024 => Buttons::NONE,
        1025..=3072 => half,
        3073.. => full,
    }
}

impl Controls {
    /// A button changes when two samples in a row agree. That also passes over the half voltage on
    /// an axis's way to the full one.
    pub fn sample(
        &mut self,
        pins: &mut [impl InputPin; 6],
        adc: &mut impl Adc,
    ) -> Result<(), Error> {
        self.pad = [adc.read(Channel::PadX), adc.read(Channel::PadY)];
        let mut down = band(self.pad[0], Buttons::LEFT, Buttons::RIGHT)
            | band(self.pad[1], Buttons::UP, Buttons::DOWN);
        for (pin, button) in pins.iter_mut().zip(PINS) {
            if pin.is_low().map_err(|_| Error::Pin)? {
                down = down | button;
            }
        }
        let changing = down.0 ^ self.last_sample;
        self.steady = self.steady & changing | down.0 & !changing;
        self.last_sample = down.0;
        self.gathered |= self.steady & !changing;
        Ok(())
    }

    /// The buttons of one frame.
    pub fn take(&mut self) -> Buttons {
        Buttons(core::mem::take(&mut self.gathered) | self.steady)
    }
}
