//! All of the Odroid Go's firmware that does not name the ESP32.
//!
//! A board fills in [`Hardware`] and calls [`run`]. The screen is drawn in strips of whole columns,
//! and each is sent while the next is drawn, so there is no frame buffer.

#![no_std]

mod battery;
mod card;
mod console;
mod controls;
mod panel;
mod test_screen;

use embedded_hal::delay::DelayNs;
use embedded_hal::spi::SpiBus;
use skyridge_handheld::{Hertz, SaveMemory};
use skyridge_renderer::reduced::FogRamps;
use skyridge_textures::{Font, Texture, Tileset};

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

    /// Sets the clock's rate, while nothing is being sent.
    fn set_kilohertz(&mut self, kilohertz: u32) -> Result<(), Error>;
}

/// The speaker, which holds one square wave by itself.
pub trait Speaker {
    /// A pitch from 40 Hz up, and the percentage of each period for which the wave is high; or silence.
    fn play(&mut self, tone: Option<(Hertz, u8)>);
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
pub struct Hardware<'a, Bus, Output, Input, Analog, Time> {
    /// The bus to the screen.
    pub bus: Bus,
    /// The screen's chip select.
    pub chip_select: Output,
    /// That of the SD card, which is on the same bus.
    pub card_select: Output,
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
    /// For the engine and the chimes.
    pub speaker: &'a mut dyn Speaker,
    /// For best runs.
    pub saves: &'a mut dyn SaveMemory,
}

/// What stays in flash.
pub struct Art<'a> {
    /// Packs for this device, not yet checked.
    pub packs: &'a [u32],
    /// Of 16x16.
    pub font: &'a Font<'a>,
    /// The dashboard's.
    pub tiles: &'a Tileset<'a>,
    /// The sheet of the game's objects.
    pub objects: &'a Texture<'a>,
}

/// What is too large for the stack.
pub struct Memory {
    game: skyridge_handheld::Memory,
    /// Every pixel is looked up here, which would wear out the flash's small cache.
    ramps: FogRamps,
}

impl Memory {
    /// All zeros, so that a `static` takes no room in flash.
    pub const EMPTY: Self = Self {
        game: skyridge_handheld::Memory::EMPTY,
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
