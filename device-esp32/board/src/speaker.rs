//! The speaker, driven by the LED controller's pulses.

use esp_hal::gpio::{DriveMode, Level, Output, OutputConfig};
use esp_hal::ledc::channel::{self, Channel, ChannelHW, ChannelIFace};
use esp_hal::ledc::timer::{self, HSClockSource, Timer, TimerIFace, config::Duty};
use esp_hal::ledc::{HighSpeed, Ledc};
use esp_hal::peripherals::{GPIO25, GPIO26, LEDC};
use esp_hal::time::Rate;
use skyridge_handheld::Hertz;
use static_cell::StaticCell;

/// With so many steps in a period, the timer's divider reaches from 40 Hz to 39 kHz.
const STEPS: Duty = Duty::Duty11Bit;

/// The channel borrows a timer for good, so the pitch is set through a second handle to it.
static FOLLOWED: StaticCell<Timer<'static, HighSpeed>> = StaticCell::new();

pub struct Speaker {
    timer: Timer<'static, HighSpeed>,
    channel: Channel<'static, HighSpeed>,
    /// The amplifier hisses unless it is off.
    enable: Output<'static>,
    playing: Option<(Hertz, u8)>,
}

fn tune(timer: &mut Timer<'static, HighSpeed>, Hertz(hertz): Hertz) {
    let frequency = Rate::from_hz(hertz.into());
    timer
        .configure(timer::config::Config {
            duty: STEPS,
            clock_source: HSClockSource::APBClk,
            frequency,
        })
        .unwrap();
}

impl Speaker {
    pub fn new(ledc: LEDC<'static>, signal: GPIO26<'static>, enable: GPIO25<'static>) -> Self {
        let enable = Output::new(enable, Level::Low, OutputConfig::default());
        let ledc = Ledc::new(ledc);
        let timer = FOLLOWED.init(ledc.timer(timer::Number::Timer0));
        tune(timer, Hertz(440));
        let mut channel = ledc.channel(channel::Number::Channel0, signal);
        channel
            .configure(channel::config::Config {
                timer,
                duty_pct: 0,
                drive_mode: DriveMode::PushPull,
            })
            .unwrap();
        Self {
            timer: ledc.timer(timer::Number::Timer0),
            channel,
            enable,
            playing: None,
        }
    }
}

impl skyridge_odroid_go::Speaker for Speaker {
    fn play(&mut self, tone: Option<(Hertz, u8)>) {
        if core::mem::replace(&mut self.playing, tone) == tone {
            return;
        }
        if let Some((pitch, _)) = tone {
            tune(&mut self.timer, pitch);
        }
        self.channel
            .set_duty_hw(tone.map_or(0, |(_, percent)| (u32::from(percent) << STEPS as u32) / 100));
        self.enable.set_level(tone.is_some().into());
    }
}
