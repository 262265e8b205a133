//! An SD card that has just been given power.

/// The least clocks before its first command, and the fastest that it then takes.
const WAKING_CLOCKS: u32 = 74;
const MOST_KILOHERTZ: u32 = 400;
const GO_IDLE_STATE: [u8; 6] = [0x40, 0, 0, 0, 0, 0x95];

#[derive(Default)]
pub struct SdCard {
    clocks: u32,
    command: Vec<u8>,
    is_in_spi_mode: bool,
}

impl SdCard {
    /// It hears every byte on the bus. Only in SPI mode does its chip select keep it out.
    pub fn hear(&mut self, bytes: &[u8], is_selected: bool, kilohertz: u32) {
        if self.is_in_spi_mode && !is_selected {
            return;
        }
        assert!(
            kilohertz <= MOST_KILOHERTZ,
            "the SD card hears {kilohertz} kHz before it is set up"
        );
        for &byte in bytes {
            if byte == 0xff && self.command.is_empty() {
                self.clocks += 8;
                continue;
            }
            assert!(
                is_selected,
                "the SD card is not in SPI mode, and takes {byte:#x} for a command"
            );
            assert!(
                self.clocks >= WAKING_CLOCKS,
                "the SD card has had only {} clocks",
                self.clocks
            );
            self.command.push(byte);
            if self.command.len() == GO_IDLE_STATE.len() {
                assert_eq!(std::mem::take(&mut self.command), GO_IDLE_STATE);
                self.is_in_spi_mode = true;
            }
        }
    }
}
