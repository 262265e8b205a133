//! Packs with any header and length, and a checksum that fits them.

#![no_main]

use std::sync::LazyLock;

use skyridge_handheld::host::Handheld;
use skyridge_handheld::{Cartridge, Device};

const CHECKSUM: usize = 6;

static SOUND: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let sound = bytemuck::pod_collect_to_vec(skyridge_fuzz::sound_pack(Device::Gba).bytes());
    assert_eq!(sound[CHECKSUM], checksum(&sound));
    sound
});

fn checksum(words: &[u32]) -> u32 {
    let counted = words[..CHECKSUM].iter().chain(&words[CHECKSUM + 1..]);
    counted.fold(1, |sum, word| (sum ^ word).rotate_left(5).wrapping_mul(129))
}

libfuzzer_sys::fuzz_target!(|input: (u32, Vec<(u8, u32)>)| {
    let (cut, changes) = input;
    let mut words = SOUND.clone();
    for (place, word) in changes {
        words[usize::from(place)] = word;
    }
    words.truncate(words.len().saturating_sub(cut as usize));
    if words.len() > CHECKSUM {
        words[CHECKSUM] = checksum(&words);
    }
    let _ = Cartridge::open(Device::OdroidGo, &words);
    if let Ok(cartridge) = Cartridge::open(Device::Gba, &words) {
        Handheld::default().switch_on(cartridge);
    }
});
