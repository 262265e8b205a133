//! Stand-ins for the functions in the ESP32's ROM. Their addresses are those of Espressif's linker scripts.

use super::Chip;

pub const ROM: std::ops::Range<u32> = 0x4000_0000..0x4007_0000;

const SECTOR: usize = 4096;

/// Does what the function at an address does, and gives its result in two words.
pub fn call(chip: &mut Chip, address: u32, [a, b, c, d]: [u32; 4]) -> [u32; 2] {
    let (offset, length) = (a as usize, c as usize);
    // About what the ROM's own loops take, a word at a time.
    chip.instructions += 10
        + if (0x4000_c260..=0x4000_c44c).contains(&address) {
            u64::from(c)
        } else {
            0
        };
    let result = match address {
        // memcmp, memcpy and memmove, and memset
        0x4000_c260 => chip
            .bytes(a, length)
            .to_vec()
            .as_slice()
            .cmp(chip.bytes(b, length)) as i32 as u32,
        0x4000_c2c8 | 0x4000_c3c0 => {
            let bytes = chip.bytes(b, length).to_vec();
            chip.bytes(a, length).copy_from_slice(&bytes);
            a
        }
        0x4000_c44c => {
            chip.bytes(a, length).fill(b as u8);
            a
        }
        // __udivdi3
        0x4000_cff8 => {
            let quotient =
                (u64::from(b) << 32 | u64::from(a)) / (u64::from(d) << 32 | u64::from(c));
            return [quotient as u32, (quotient >> 32) as u32];
        }
        // ets_delay_us
        0x4000_8534 => {
            chip.waited += u64::from(a) * 1000;
            0
        }
        // ets_update_cpu_frequency, rom_i2c_writeReg, and uart_tx_flush
        0x4000_8550 | 0x4000_41a4 | 0x4000_9258 => 0,
        // uart_tx_one_char
        0x4000_9200 => {
            chip.serial.push(a as u8);
            0
        }
        // rtc_get_reset_reason: power-on
        0x4000_81d4 => 1,
        // esp_rom_spiflash_read_user_cmd, for a status without protection
        0x4006_21b0 => {
            chip.bytes(a, 4).fill(0);
            0
        }
        // esp_rom_spiflash_erase_sector, _write and _read. Writing can only clear bits.
        0x4006_2ccc => {
            chip.flash[offset * SECTOR..][..SECTOR].fill(0xff);
            0
        }
        0x4006_2d50 => {
            let bytes = chip.bytes(b, length).to_vec();
            chip.flash[offset..]
                .iter_mut()
                .zip(bytes)
                .for_each(|(stored, byte)| *stored &= byte);
            0
        }
        0x4006_2ed8 => {
            let bytes = chip.flash[offset..][..length].to_vec();
            chip.bytes(b, length).copy_from_slice(&bytes);
            0
        }
        _ => panic!("there is no stand-in for the ROM's function at {address:#x}"),
    };
    [result, 0]
}
