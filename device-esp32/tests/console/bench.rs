//! Stand-ins for the bus, the pins, the ADC and the clock, wired to a model of the screen.

use std::cell::RefCell;
use std::convert::Infallible;
use std::ops::ControlFlow;

use embedded_hal::{delay::DelayNs, digital, spi};
use skyridge_handheld::Device;
use skyridge_odroid_go::{
    Adc, Art, Channel, Clock, Error, Hardware, Memory, STRIP_PIXELS, StripBus, run,
};

use crate::ART;
use crate::ili9341::Ili9341;

/// Nanoseconds for a byte at 40 MHz.
const BYTE_TIME: u64 = 200;

/// Fills a strip that has been sent, and is in no picture.
const STALE: u16 = 0x1ef8;

/// The voltages at one moment.
#[derive(Clone, Copy)]
pub struct Inputs {
    /// A, B, Select, Start, Volume and Menu.
    pub pressed: [bool; 6],
    pub pad: [u16; 2],
    pub battery: u16,
}

pub const AT_REST: Inputs = Inputs {
    pressed: [false; 6],
    pad: [0; 2],
    battery: 2400,
};

#[derive(Default)]
pub struct Record {
    pub screens: Vec<Vec<u16>>,
    /// In nanoseconds.
    pub frame_starts: Vec<u64>,
    pub strips_sent: usize,
    /// Those that were wholly drawn while the one before was on the bus.
    pub strips_overlapped: usize,
}

#[derive(Clone, Copy)]
enum Line {
    ChipSelect,
    DataCommand,
    Backlight,
}

struct Bench<'a> {
    /// By the frame and the strips that have been sent in it.
    inputs: &'a dyn Fn(usize, usize) -> Inputs,
    chip: Ili9341,
    lines: [bool; 3],
    now: u64,
    /// When the running transfer ends.
    busy_until: Option<u64>,
    record: Record,
}

impl Bench<'_> {
    fn inputs(&self) -> Inputs {
        let sent = self.record.strips_sent.saturating_sub(1);
        (self.inputs)(sent / 20, sent % 20)
    }

    fn receive(&mut self, bytes: &[u8]) {
        assert!(!self.lines[Line::ChipSelect as usize]);
        let frames = self.chip.frames;
        for &byte in bytes {
            if self.lines[Line::DataCommand as usize] {
                self.chip.data(byte);
            } else {
                self.chip.command(byte);
            }
        }
        if self.chip.frames > frames {
            assert_eq!(
                self.lines[Line::Backlight as usize],
                frames > 0,
                "the light comes on after the first frame"
            );
            self.record.screens.push(self.chip.glass());
        }
    }
}

/// One part's connection to the bench.
struct Wired<'b, 'a, Part>(&'b RefCell<Bench<'a>>, Part);

impl<Part> spi::ErrorType for Wired<'_, '_, Part> {
    type Error = Infallible;
}

impl<Part> digital::ErrorType for Wired<'_, '_, Part> {
    type Error = Infallible;
}

/// The strip that is being drawn, and the one that was last started.
type Strips = [Box<[u16; STRIP_PIXELS]>; 2];

impl spi::SpiBus for Wired<'_, '_, Strips> {
    fn write(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.0.borrow_mut().receive(bytes);
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn read(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        panic!("the board leaves MISO unconnected")
    }

    fn transfer(&mut self, bytes: &mut [u8], _: &[u8]) -> Result<(), Infallible> {
        self.read(bytes)
    }

    fn transfer_in_place(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.read(bytes)
    }
}

impl StripBus for Wired<'_, '_, Strips> {
    type Spi = Self;

    fn strip(&mut self) -> &mut [u16; STRIP_PIXELS] {
        &mut self.1[0]
    }

    fn start(&mut self) -> Result<(), Error> {
        let bench = &mut *self.0.borrow_mut();
        let running = bench
            .busy_until
            .replace(bench.now + 2 * STRIP_PIXELS as u64 * BYTE_TIME);
        assert!(running.is_none());
        if bench.record.strips_sent.is_multiple_of(20) {
            bench.record.frame_starts.push(bench.now);
        }
        bench.record.strips_sent += 1;
        self.1.swap(0, 1);
        self.1[0].fill(STALE);
        Ok(())
    }

    fn wait(&mut self) -> &mut Self {
        let mut bench = self.0.borrow_mut();
        if let Some(end) = bench.busy_until.take() {
            bench.now = bench.now.max(end);
            bench.record.strips_overlapped += usize::from(!self.1[0].contains(&STALE));
            bench.receive(bytemuck::cast_slice(&self.1[1][..]));
        }
        self
    }
}

impl digital::OutputPin for Wired<'_, '_, Line> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.set_state(false.into())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.set_state(true.into())
    }

    fn set_state(&mut self, state: digital::PinState) -> Result<(), Infallible> {
        let mut bench = self.0.borrow_mut();
        assert!(
            bench.busy_until.is_none(),
            "a line changed during a transfer"
        );
        bench.lines[self.1 as usize] = state.into();
        Ok(())
    }
}

impl digital::InputPin for Wired<'_, '_, usize> {
    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(self.0.borrow().inputs().pressed[self.1])
    }

    fn is_high(&mut self) -> Result<bool, Infallible> {
        self.is_low().map(|low| !low)
    }
}

impl Adc for Wired<'_, '_, ()> {
    fn read(&mut self, channel: Channel) -> u16 {
        let inputs = self.0.borrow().inputs();
        match channel {
            Channel::PadX => inputs.pad[0],
            Channel::PadY => inputs.pad[1],
            Channel::Battery => inputs.battery,
        }
    }
}

impl DelayNs for Wired<'_, '_, ()> {
    fn delay_ns(&mut self, nanoseconds: u32) {
        self.0.borrow_mut().now += u64::from(nanoseconds);
    }
}

impl Clock for Wired<'_, '_, ()> {
    fn micros(&mut self) -> u32 {
        (self.0.borrow().now / 1000) as u32
    }
}

/// Runs the firmware. `inputs` is given the frame, and the strip of it that is on the bus.
pub fn play(pack: &[u8], frames: usize, inputs: impl Fn(usize, usize) -> Inputs) -> Record {
    let bench = RefCell::new(Bench {
        inputs: &inputs,
        chip: Ili9341::new(),
        lines: [true, true, false],
        // The microseconds wrap round in the first frames.
        now: ((1 << 32) - 400_000) * 1000,
        busy_until: None,
        record: Record::default(),
    });
    let hardware = Hardware {
        bus: Wired(&bench, [(); 2].map(|()| Box::new([STALE; STRIP_PIXELS]))),
        chip_select: Wired(&bench, Line::ChipSelect),
        data_command: Wired(&bench, Line::DataCommand),
        backlight: Wired(&bench, Line::Backlight),
        buttons: std::array::from_fn(|button| Wired(&bench, button)),
        adc: Wired(&bench, ()),
        clock: Wired(&bench, ()),
    };
    let art = Art {
        pack: &bytemuck::pod_collect_to_vec(pack),
        font: ART.font(Device::OdroidGo),
        tiles: ART.tiles(),
    };
    let mut later_frames = 1..frames;
    let after_frame = |_| {
        later_frames
            .next()
            .map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
    };
    run(hardware, &art, &mut Box::new(Memory::EMPTY), after_frame).unwrap();
    bench.into_inner().record
}
