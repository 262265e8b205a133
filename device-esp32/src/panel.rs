//! The ILI9341 screen.

use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;
use embedded_hal_bus::spi::ExclusiveDevice;
use mipidsi::Builder;
use mipidsi::interface::{Interface, SpiInterface};
use mipidsi::models::ILI9341Rgb565;
use mipidsi::options::{ColorOrder, Orientation};

use crate::{Error, StripBus};

const WRITE_MEMORY: u8 = 0x2c;

/// What `mipidsi` leaves at the chip's defaults, with the values of Hardkernel's loader for this glass.
const SETTINGS: [(u8, &[u8]); 9] = [
    // Power and common voltage.
    (0xc0, &[0x1b]),
    (0xc1, &[0x12]),
    (0xc5, &[0x32, 0x3c]),
    (0xc7, &[0x91]),
    // The source lines run backward. Without this the picture is upside down.
    (0xb6, &[0x0a, 0xa2]),
    // Gamma.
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
];

pub struct Panel<Bus, Output> {
    pub bus: Bus,
    pub chip_select: Output,
    pub data_command: Output,
}

impl<Bus: StripBus, Output: OutputPin> Panel<Bus, Output> {
    /// The glass lies on its side. Hardkernel turns the picture with MADCTL 0xA8; this is 0x88, the
    /// same without exchanging rows and columns, so that the chip takes a column at a time.
    pub fn start_up(&mut self, delay: &mut impl DelayNs) -> Result<(), Error> {
        let device = ExclusiveDevice::new_no_delay(self.bus.wait(), &mut self.chip_select)
            .map_err(|_| Error::Pin)?;
        let interface = SpiInterface::new(device, &mut self.data_command, &mut []);
        let display = Builder::new(ILI9341Rgb565, interface)
            .color_order(ColorOrder::Bgr)
            .orientation(Orientation::new().flip_vertical())
            .init(delay);
        let (mut interface, ..) = display.map_err(|_| Error::Bus)?.release();
        for (command, parameters) in SETTINGS {
            interface
                .send_command(command, parameters)
                .map_err(|_| Error::Bus)?;
        }
        Ok(())
    }

    /// Sends the strip that has been drawn, after the one before it. `first` begins a frame.
    pub fn send(&mut self, first: bool) -> Result<(), Error> {
        let spi = self.bus.wait();
        if first {
            // Raising the chip select lets the screen recover from a lost clock.
            self.chip_select.set_high().map_err(|_| Error::Pin)?;
            self.data_command.set_low().map_err(|_| Error::Pin)?;
            self.chip_select.set_low().map_err(|_| Error::Pin)?;
            spi.write(&[WRITE_MEMORY])
                .and_then(|()| spi.flush())
                .map_err(|_| Error::Bus)?;
            self.data_command.set_high().map_err(|_| Error::Pin)?;
        }
        self.bus.start()
    }
}
