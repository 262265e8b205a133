//! The ESP32's memories and peripherals, wired as in the Odroid Go. Whatever is started is done at once.

use super::{Lines, SpiBus};

/// The start and length of each memory: data from flash, data RAM, code RAM, code from flash, and the RTC's.
const MEMORIES: [(u32, usize); 5] = [
    (0x3f40_0000, 4 << 20),
    (0x3ffa_e000, 328 << 10),
    (0x4008_0000, 128 << 10),
    (0x400d_0000, 3 << 20),
    (0x5000_0000, 8 << 10),
];
const PERIPHERALS: std::ops::Range<u32> = 0x3ff0_0000..0x3ff8_0000;

const UART0_FIFO: u32 = 0x3ff4_0000;
const SPI1_CMD: u32 = 0x3ff4_2000;
const GPIO_OUT: u32 = 0x3ff4_4004;
const GPIO_ENABLE: u32 = 0x3ff4_4020;
const GPIO_IN: u32 = 0x3ff4_403c;
const GPIO_IN1: u32 = 0x3ff4_4040;
const GPIO_FUNC0_OUT_SEL: u32 = 0x3ff4_4530;
const RTC_TIME_UPDATE: u32 = 0x3ff4_800c;
const SAR_MEAS_START1: u32 = 0x3ff4_8854;
const LEDC_HSCH0_DUTY: u32 = 0x3ff5_9008;
const LEDC_HSCH0_CONF1: u32 = 0x3ff5_900c;
const LEDC_HSTIMER0_CONF: u32 = 0x3ff5_9140;
const EFUSE_BLK0_RDATA3: u32 = 0x3ff5_a00c;
const TIMG0_RTCCALICFG: u32 = 0x3ff5_f068;
const TIMG0_LACTLO: u32 = 0x3ff5_f078;
const TIMG0_LACTUPDATE: u32 = 0x3ff5_f080;
const SPI3_CMD: u32 = 0x3ff6_5000;

/// Each button's pin, and for those without a resistor on the board, the register and bit of the chip's pull-up.
const BUTTONS: [(u32, Option<(u32, u32)>); 6] = [
    (32, Some((0x3ff4_848c, 22))),
    (33, Some((0x3ff4_848c, 27))),
    (27, Some((0x3ff4_84b0, 27))),
    (39, None),
    (0, None),
    (13, Some((0x3ff4_84a4, 27))),
];

/// Each look at the clock finds it so many nanoseconds on, so that waiting takes next to no instructions.
const GLANCE: u64 = 200_000;

/// The voltages at one moment.
#[derive(Clone, Copy, Default)]
pub struct Inputs {
    /// A, B, Select, Start, Volume and Menu.
    pub pressed: [bool; 6],
    /// The ADC's readings for the D-pad's two axes.
    pub pad: [u16; 2],
    /// And for the battery.
    pub battery: u16,
}

/// An ESP32 of revision 1, and what is wired to it.
pub struct Chip {
    memories: [Vec<u8>; MEMORIES.len()],
    registers: Vec<u32>,
    pub(super) instructions: u64,
    /// In nanoseconds, besides the time of the instructions.
    pub(super) waited: u64,
    /// The flash, as the ROM's functions read and write it.
    pub flash: Vec<u8>,
    /// The screen and the SD card.
    pub bus: SpiBus,
    /// The player's part.
    pub inputs: Inputs,
    /// What the program has printed.
    pub serial: Vec<u8>,
}

impl Chip {
    pub(super) fn new(flash: Vec<u8>) -> Self {
        let mut chip = Self {
            // Memory does not start out clear.
            memories: MEMORIES.map(|(_, length)| vec![0xa5; length]),
            registers: vec![0; PERIPHERALS.len() / 4],
            instructions: 0,
            waited: 0,
            flash,
            bus: SpiBus::default(),
            inputs: Inputs::default(),
            serial: Vec::new(),
        };
        *chip.register(EFUSE_BLK0_RDATA3) = 1 << 15;
        // What the ROM knows of the flash: its maker, its size, and those of a block, a sector and a page; and no extra cycles.
        let flash = [
            0xc8_4018,
            16 << 20,
            64 << 10,
            4096,
            256,
            0xffff,
            0,
            0,
            0_u32,
        ];
        chip.load(0x3ffa_e270, flash.map(u32::to_le_bytes).as_flattened());
        chip
    }

    pub(super) fn load(&mut self, address: u32, bytes: &[u8]) {
        self.bytes(address, bytes.len()).copy_from_slice(bytes);
    }

    #[inline(always)]
    pub(super) fn bytes(&mut self, address: u32, length: usize) -> &mut [u8] {
        let memory = MEMORIES[1..]
            .iter()
            .filter(|&&(start, _)| address >= start)
            .count();
        let offset = address.wrapping_sub(MEMORIES[memory].0) as usize;
        match self.memories[memory].get_mut(offset..offset + length) {
            Some(bytes) => bytes,
            None if length == 0 => &mut [],
            None => panic!("there is no memory at {address:#x}"),
        }
    }

    fn register(&mut self, address: u32) -> &mut u32 {
        &mut self.registers[(address - PERIPHERALS.start) as usize / 4]
    }

    fn get(&self, address: u32) -> u32 {
        self.registers[(address - PERIPHERALS.start) as usize / 4]
    }

    fn now(&self) -> u64 {
        self.waited + self.instructions * 1000 / 240
    }

    #[inline(always)]
    pub(super) fn read<const BYTES: usize>(&mut self, address: u32) -> u32 {
        // Code memory gives whole words only.
        assert!(
            address.is_multiple_of(BYTES as u32) && (BYTES == 4 || address >> 28 != 4),
            "a read of {BYTES} at {address:#x}"
        );
        if PERIPHERALS.contains(&address) {
            return self.read_register(address);
        }
        let mut word = [0; 4];
        word[..BYTES].copy_from_slice(self.bytes(address, BYTES));
        u32::from_le_bytes(word)
    }

    #[inline(always)]
    pub(super) fn write<const BYTES: usize>(&mut self, address: u32, value: u32) {
        assert!(
            address.is_multiple_of(BYTES as u32) && address >= PERIPHERALS.start,
            "a write of {BYTES} at {address:#x}"
        );
        if PERIPHERALS.contains(&address) {
            self.write_register(address, value);
        } else {
            self.bytes(address, BYTES)
                .copy_from_slice(&value.to_le_bytes()[..BYTES]);
        }
    }

    #[cold]
    fn read_register(&mut self, address: u32) -> u32 {
        if address != GPIO_IN && address != GPIO_IN1 {
            return self.get(address);
        }
        let is_pulled_up = |pull_up: Option<(u32, u32)>| {
            pull_up.is_none_or(|(register, bit)| self.get(register) >> bit & 1 == 1)
        };
        let high = BUTTONS
            .into_iter()
            .zip(self.inputs.pressed)
            .filter(|&((_, pull_up), is_pressed)| !is_pressed && is_pulled_up(pull_up));
        (high.map(|((pin, _), _)| 1_u64 << pin).sum::<u64>() >> (8 * (address - GPIO_IN))) as u32
    }

    #[cold]
    fn write_register(&mut self, address: u32, value: u32) {
        *self.register(address) = value;
        match address {
            UART0_FIFO => self.serial.push(value as u8),
            // Each of the two is followed by a register that sets bits, and by one that clears them.
            _ if [GPIO_OUT, GPIO_ENABLE].contains(&(address - 4)) => {
                *self.register(address - 4) |= value
            }
            _ if [GPIO_OUT, GPIO_ENABLE].contains(&(address - 8)) => {
                *self.register(address - 8) &= !value
            }
            SPI1_CMD => *self.register(address) = 0,
            LEDC_HSCH0_CONF1 => *self.register(address) &= !(1 << 31),
            RTC_TIME_UPDATE => *self.register(address) = 1 << 30,
            TIMG0_RTCCALICFG => {
                // Cycles of the 40 MHz crystal, in so many of a slow clock.
                let hertz = [150_000, 8_000_000 / 256, 32_768, 32_768][value as usize >> 13 & 3];
                *self.register(address + 4) =
                    ((u64::from(value >> 16 & 0x7fff) * 40_000_000 / hertz) as u32) << 7;
                *self.register(address) |= 1 << 15;
            }
            TIMG0_LACTUPDATE => {
                self.waited += GLANCE;
                let count = self.now() * 16 / 1000;
                (
                    *self.register(TIMG0_LACTLO),
                    *self.register(TIMG0_LACTLO + 4),
                ) = (count as u32, (count >> 32) as u32);
            }
            SAR_MEAS_START1 if value >> 17 & 1 == 1 => {
                let reading = match value >> 19 & 0xfff {
                    1 => self.inputs.battery,
                    0x40 => self.inputs.pad[0],
                    0x80 => self.inputs.pad[1],
                    channels => panic!("nothing is wired to the ADC's channels {channels:#b}"),
                };
                *self.register(address) = value & !0xffff | 1 << 16 | u32::from(reading);
            }
            SPI3_CMD if value >> 18 & 1 == 1 => self.transfer(),
            _ => {}
        }
    }

    /// An output that is not driven counts as low.
    pub fn is_high(&self, pin: u32) -> bool {
        (self.get(GPIO_OUT) & self.get(GPIO_ENABLE)) >> pin & 1 == 1
    }

    /// Whether a pin gives out a peripheral's signal, through the GPIO matrix or by its own function 1.
    fn carries(&self, pin: u32, signal: u32, mux: u32) -> bool {
        match self.get(mux) >> 12 & 7 {
            2 => self.get(GPIO_FUNC0_OUT_SEL + 4 * pin) & 0x1ff == signal,
            function => function == 1 && pin != 26,
        }
    }

    fn transfer(&mut self) {
        const START: u32 = 1 << 29;
        assert!(
            self.carries(18, 63, 0x3ff4_9070) && self.carries(23, 65, 0x3ff4_908c),
            "the clock and the data are not on their pins"
        );
        let (clock, length, link) = (
            self.get(SPI3_CMD + 0x18),
            (self.get(SPI3_CMD + 0x28) as usize + 1) / 8,
            self.get(SPI3_CMD + 0x104),
        );
        let mut bytes: Vec<u8> = Vec::new();
        if link & START == 0 {
            bytes.extend(
                (0..16).flat_map(|word| self.get(SPI3_CMD + 0x80 + 4 * word).to_le_bytes()),
            );
        }
        let mut descriptor = if link & START == 0 {
            0
        } else {
            0x3ff0_0000 | link & 0xf_ffff
        };
        while descriptor != 0 && bytes.len() < length {
            let [flags, buffer, next] = [0, 4, 8].map(|offset| self.read::<4>(descriptor + offset));
            assert!(
                buffer >= MEMORIES[1].0 && buffer.is_multiple_of(4),
                "DMA cannot read {buffer:#x}"
            );
            bytes.extend_from_slice(self.bytes(buffer, flags as usize >> 12 & 0xfff));
            descriptor = next;
        }
        let divider = if clock >> 31 == 1 {
            1
        } else {
            ((clock >> 18 & 0x1fff) + 1) * ((clock >> 12 & 63) + 1)
        };
        let lines = Lines {
            screen_select: self.is_high(5),
            card_select: self.is_high(22),
            data_command: self.is_high(21),
        };
        self.bus
            .send(&bytes[..length], lines, 80_000 / divider, self.now());
        // It is no longer busy, the transfer is done, and DMA has reached the end.
        (*self.register(SPI3_CMD), *self.register(SPI3_CMD + 0x104)) = (0, link & !START);
        *self.register(SPI3_CMD + 0x38) |= 1 << 4;
        *self.register(SPI3_CMD + 0x114) = 0x1e8;
    }

    /// The pitch in hertz of what the speaker plays.
    pub fn tone(&self) -> Option<f64> {
        let timer = self.get(LEDC_HSTIMER0_CONF);
        let source = if timer >> 25 & 1 == 1 { 80e6 } else { 1e6 };
        let sounds =
            self.is_high(25) && self.get(LEDC_HSCH0_DUTY) > 0 && self.carries(26, 71, 0x3ff4_9028);
        sounds.then(|| {
            source * 256.0 / f64::from(timer >> 5 & 0x3_ffff) / f64::from(1 << (timer & 31))
        })
    }
}
