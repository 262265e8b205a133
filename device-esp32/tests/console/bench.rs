//! Stand-ins for the bus, the pins, the ADC and the clock, wired to models of the screen and the SD card.

use std::cell::RefCell;
use std::convert::Infallible;
use std::ops::ControlFlow;

use embedded_hal::{delay::DelayNs, digital, spi};
use skyridge_handheld::host::Handheld;
use skyridge_handheld::{Device, Hertz};
use skyridge_odroid_go::{
    Adc, Art, Channel, Clock, Error, Hardware, Memory, STRIP_PIXELS, Speaker, StripBus, run,
};
pub use skyridge_reference::odroid_go::Inputs;
use skyridge_reference::odroid_go::{Lines, SpiBus};

use crate::ART;

/// Nanoseconds for a byte at 40 MHz.
const BYTE_TIME: u64 = 200;

/// Fills a strip that has been sent, and is in no picture.
const STALE: u16 = 0x1ef8;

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
    /// What the speaker played in each frame.
    pub tones: Vec<Option<Hertz>>,
}

#[derive(Clone, Copy)]
enum Line {
    ChipSelect,
    DataCommand,
    Backlight,
    CardSelect,
}

struct Bench<'a> {
    /// By the frame and the strips that have been sent in it.
    inputs: &'a dyn Fn(usize, usize) -> Inputs,
    bus: SpiBus,
    kilohertz: u32,
    lines: [bool; 4],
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
        let (frames, [screen_select, data_command, _, card_select]) =
            (self.bus.screen.frames, self.lines);
        self.bus.send(
            bytes,
            Lines {
                screen_select,
                card_select,
                data_command,
            },
            self.kilohertz,
            self.now,
        );
        if self.bus.screen.frames > frames {
            assert_eq!(
                self.lines[Line::Backlight as usize],
                frames > 0,
                "the light comes on after the first frame"
            );
            self.record.screens.push(self.bus.screen.glass());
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

    fn set_kilohertz(&mut self, kilohertz: u32) -> Result<(), Error> {
        self.0.borrow_mut().kilohertz = kilohertz;
        Ok(())
    }
}

impl Speaker for Wired<'_, '_, ()> {
    fn play(&mut self, tone: Option<(Hertz, u8)>) {
        self.0
            .borrow_mut()
            .record
            .tones
            .push(tone.map(|(pitch, _)| pitch));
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

/// Frames until Start, Start has begun free flight.
const TITLE_FRAMES: usize = 3;

/// As [`play`], with frames counted from the first of free flight.
pub fn fly(pack: &[u8], frames: usize, inputs: impl Fn(usize, usize) -> Inputs) -> Record {
    let mut record = play(pack, TITLE_FRAMES + frames, |frame, strip| {
        match frame.checked_sub(TITLE_FRAMES) {
            Some(frame) => inputs(frame, strip),
            None => Inputs {
                pressed: [false, false, false, frame != 1 && strip < 12, false, false],
                pad: [0; 2],
                ..inputs(0, 0)
            },
        }
    });
    record.screens.drain(..TITLE_FRAMES);
    record.tones.drain(..TITLE_FRAMES);
    record
}

/// Runs the firmware. `inputs` is given the frame, and the strip of it that is on the bus.
pub fn play(pack: &[u8], frames: usize, inputs: impl Fn(usize, usize) -> Inputs) -> Record {
    let bench = RefCell::new(Bench {
        inputs: &inputs,
        bus: SpiBus::default(),
        kilohertz: 40_000,
        lines: [true, true, false, true],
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
        card_select: Wired(&bench, Line::CardSelect),
        speaker: &mut Wired(&bench, ()),
        saves: &mut Handheld::default().saves,
    };
    let art = Art {
        packs: &bytemuck::pod_collect_to_vec(pack),
        font: ART.font(Device::OdroidGo),
        tiles: ART.tiles(),
        objects: ART.objects(),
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
