//! The SD card, which the game does not use, but which shares the screen's bus.

use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;

use crate::{Error, StripBus};

/// A card that has just been given power takes no faster clock.
const KILOHERTZ: u32 = 400;
/// CMD0 with its CRC.
const GO_IDLE_STATE: [u8; 6] = [0x40, 0, 0, 0, 0, 0x95];
/// At least 74 clocks before the command; and after it, enough for the answer.
const IDLE: [u8; 10] = [0xff; _];

/// Puts a card in SPI mode. Until then it ignores its chip select, and takes pixels for commands.
pub fn silence(bus: &mut impl StripBus, select: &mut impl OutputPin) -> Result<(), Error> {
    bus.set_kilohertz(KILOHERTZ)?;
    for (is_selected, bytes) in [
        (false, &IDLE[..]),
        (true, &GO_IDLE_STATE),
        (true, &IDLE),
        (false, &IDLE[..1]),
    ] {
        select
            .set_state((!is_selected).into())
            .map_err(|_| Error::Pin)?;
        let spi = bus.wait();
        spi.write(bytes)
            .and_then(|()| spi.flush())
            .map_err(|_| Error::Bus)?;
    }
    Ok(())
}
