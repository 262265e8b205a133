//! The ILI9341 screen.

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;

use crate::{Error, StripBus};

const KILOHERTZ: u32 = 40_000;

const RESET: u8 = 0x01;
const WAKE: u8 = 0x11;
const DISPLAY_ON: u8 = 0x29;
const WRITE_MEMORY: u8 = 0x2c;
/// After a reset, the chip cannot be woken for so long; and after that, it takes so long to wake.
const SETTLING_MS: u32 = 120;

/// The values are those of Hardkernel's loader for this glass. The chip's supplies are set before it wakes.
const START_UP: [(u8, &[u8]); 24] = [
    (RESET, &[]),
    // The order and timing of the supplies and the drivers, and the charge pump's ratio.
    (0xcf, &[0x00, 0xc3, 0x30]),
    (0xed, &[0x64, 0x03, 0x12, 0x81]),
    (0xe8, &[0x85, 0x00, 0x78]),
    (0xcb, &[0x39, 0x2c, 0x00, 0x34, 0x02]),
    (0xf7, &[0x20]),
    (0xea, &[0x00, 0x00]),
    // Power and common voltage.
    (0xc0, &[0x1b]),
    (0xc1, &[0x12]),
    (0xc5, &[0x32, 0x3c]),
    (0xc7, &[0x91]),
    // The glass lies on its side. Hardkernel turns the picture with 0xA8; this is the same without
    // exchanging rows and columns, so that the chip takes a column at a time.
    (0x36, &[0x88]),
    // 16 bits a pixel, refreshed at 70 Hz.
    (0x3a, &[0x55]),
    (0xb1, &[0x00, 0x1b]),
    // The source lines run backward. Without this the picture is upside down.
    (0xb6, &[0x0a, 0xa2]),
    // How five bits of a colour become six.
    (0xf6, &[0x01, 0x30]),
    // Gamma.
    (0xf2, &[0x00]),
    (0x26, &[0x01]),
    (
        0xe0,
        b"\x0f\x31\x2b\x0c\x0e\x08\x4e\xf1\x37\x07\x10\x03\x0e\x09\x00",
    ),
    (
        0xe1,
        b"\x00\x0e\x14\x03\x11\x07\x31\xc1\x48\x08\x0f\x0c\x31\x36\x0f",
    ),
    // The window is the whole screen: 240 of the chip's columns, and 320 of its pages.
    (0x2a, &[0, 0, 0, 239]),
    (0x2b, &[0, 0, 1, 63]),
    (WAKE, &[]),
    (DISPLAY_ON, &[]),
];

pub struct Panel<Bus, Output> {
    pub bus: Bus,
    pub chip_select: Output,
    pub data_command: Output,
}

impl<Bus: StripBus, Output: OutputPin> Panel<Bus, Output> {
    pub fn start_up(&mut self, delay: &mut impl DelayNs) -> Result<(), Error> {
        self.bus.set_kilohertz(KILOHERTZ)?;
        for (command, parameters) in START_UP {
            self.command(command)?;
            if !parameters.is_empty() {
                self.write(parameters)?;
            }
            if matches!(command, RESET | WAKE) {
                delay.delay_ms(SETTLING_MS);
            }
        }
        Ok(())
    }

    /// Sends the strip that has been drawn, after the one before it. `first` begins a frame.
    pub fn send(&mut self, first: bool) -> Result<(), Error> {
        self.bus.wait();
        if first {
            self.command(WRITE_MEMORY)?;
        }
        self.bus.start()
    }

    /// What is sent after it is its data.
    fn command(&mut self, command: u8) -> Result<(), Error> {
        // Raising the chip select lets the screen recover from a lost clock.
        self.chip_select.set_high().map_err(|_| Error::Pin)?;
        self.data_command.set_low().map_err(|_| Error::Pin)?;
        self.chip_select.set_low().map_err(|_| Error::Pin)?;
        self.write(&[command])?;
        self.data_command.set_high().map_err(|_| Error::Pin)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let spi = self.bus.wait();
        spi.write(bytes)
            .and_then(|()| spi.flush())
            .map_err(|_| Error::Bus)
    }
}
