//! All of the Odroid Go's firmware that does not name the ESP32.
//!
//! A board fills in [`Hardware`] and calls [`run`]. The screen is drawn in strips of whole columns,
//! and each is sent while the next is drawn, so there is no frame buffer.

#![no_std]

mod battery;
mod console;
mod controls;
mod panel;
mod test_screen;

use embedded_hal::delay::DelayNs;
use embedded_hal::spi::SpiBus;
use skyridge_handheld::Planes;
use skyridge_renderer::reduced::FogRamps;
use skyridge_textures::{Font, Tileset};

pub use console::run;

/// Pixels in a strip: 16 columns of 240.
pub const STRIP_PIXELS: usize = 16 * 240;

/// The SPI bus to the screen, with two strips in memory that DMA can read.
pub trait StripBus {
    /// The bus while it is idle.
    type Spi: SpiBus;

    /// The strip that is not being sent.
    fn strip(&mut self) -> &mut [u16; STRIP_PIXELS];

    /// Begins to send that strip's bytes and returns at once. The other strip takes its place.
    fn start(&mut self) -> Result<(), Error>;

    /// Returns when nothing is being sent.
    fn wait(&mut self) -> &mut Self::Spi;
}

/// What the ADC measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The D-pad's left and right.
    PadX,
    /// The D-pad's up and down.
    PadY,
    /// Half the battery's voltage.
    Battery,
}

/// ADC1, at 12 bits and 11 dB.
pub trait Adc {
    /// One reading, from 0 to 4,095.
    fn read(&mut self, channel: Channel) -> u16;
}

/// Time.
pub trait Clock: DelayNs {
    /// Microseconds since any moment, wrapping.
    fn micros(&mut self) -> u32;
}

/// The Odroid Go's parts.
pub struct Hardware<Bus, Output, Input, Analog, Time> {
    /// The bus to the screen.
    pub bus: Bus,
    /// The screen's chip select.
    pub chip_select: Output,
    /// Low for a command to the screen, high for data.
    pub data_command: Output,
    /// High for light.
    pub backlight: Output,
    /// A, B, Select, Start, Volume and Menu, each low while it is pressed.
    pub buttons: [Input; 6],
    /// The D-pad and the battery.
    pub adc: Analog,
    /// Paces the frames.
    pub clock: Time,
}

/// What stays in flash.
pub struct Art<'a> {
    /// A pack for this device, not yet checked.
    pub pack: &'a [u32],
    /// Of 16x16.
    pub font: &'a Font<'a>,
    /// The dashboard's.
    pub tiles: &'a Tileset<'a>,
}

/// What is too large for the stack.
pub struct Memory {
    planes: Planes,
    /// Every pixel is looked up here, which would wear out the flash's small cache.
    ramps: FogRamps,
}

impl Memory {
    /// All zeros, so that a `static` takes no room in flash.
    pub const EMPTY: Self = Self {
        planes: Planes::EMPTY,
        ramps: [[0; _]; _],
    };
}

/// A part of the hardware reported a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The SPI bus or its DMA.
    Bus,
    /// A pin.
    Pin,
}
