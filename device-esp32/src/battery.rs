//! The battery gauge.

use skyridge_handheld::BATTERY_BARS;

/// The millivolts above which each bar shows. A lithium cell spends most of its life near 3.8 V.
const BARS: [i32; BATTERY_BARS as usize] = [3550, 3700, 3800, 3950];

/// How far past its threshold the voltage goes before a bar changes.
const HYSTERESIS: i32 = 15;

/// How many readings the mean is taken over, roughly.
const SMOOTHING: i32 = 32;

pub struct Battery {
    /// Millivolts, times `SMOOTHING`.
    sum: i32,
    pub bars: u8,
}

/// By Espressif's line for a typical chip at 11 dB, behind a divider that halves.
fn millivolts(reading: u16) -> i32 {
    2 * (142 + i32::from(reading) * 3300 / 4096)
}

fn bars(millivolts: i32) -> u8 {
    BARS.iter()
        .filter(|&&threshold| millivolts > threshold)
        .count() as u8
}

impl Battery {
    pub fn new(reading: u16) -> Self {
        Self {
            sum: millivolts(reading) * SMOOTHING,
            bars: bars(millivolts(reading)),
        }
    }

    pub fn add(&mut self, reading: u16) {
        self.sum += millivolts(reading) - self.millivolts();
        let now = self.millivolts();
        self.bars = self
            .bars
            .clamp(bars(now - HYSTERESIS), bars(now + HYSTERESIS));
    }

    pub fn millivolts(&self) -> i32 {
        self.sum / SMOOTHING
    }
}
