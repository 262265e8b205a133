//! The portable firmware on stand-in hardware. It plays a script that QEMU has loaded, and writes
//! out each frame's checksum and cost, and last how deep the stack went.

#![no_std]
#![no_main]

#[path = "../../board/src/art.rs"]
mod art;

use core::cell::Cell;
use core::convert::Infallible;
use core::ops::ControlFlow;

use embedded_hal::{delay::DelayNs, digital, spi};
use skyridge_handheld::Buttons;
use skyridge_odroid_go::{Adc, Channel, Clock, Error, Hardware, Memory, STRIP_PIXELS, StripBus};

// SAFETY: start.s and esp32.ld define these, with these types.
unsafe extern "C" {
    safe fn cycle_count() -> u32;
    safe fn report(word: &u32);
    safe fn stack_used() -> u32;
    safe fn exit(code: u32) -> !;
    /// The buttons of each frame, ended by 0xFFFF.
    safe static script: [u16; 4096];
}

static mut MEMORY: Memory = Memory::EMPTY;
static mut STRIPS: [[u16; STRIP_PIXELS]; 2] = [[0; _]; _];

#[derive(Default)]
struct Rig {
    held: Cell<Buttons>,
    checksum: Cell<u32>,
    /// Cycles spent on the checksum, which are not the firmware's.
    overhead: Cell<u32>,
}

/// Goes nowhere, and takes no time.
struct Nothing;

impl spi::ErrorType for Nothing {
    type Error = Infallible;
}

impl spi::SpiBus for Nothing {
    fn read(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        Ok(())
    }
    fn write(&mut self, _: &[u8]) -> Result<(), Infallible> {
        Ok(())
    }
    fn transfer(&mut self, _: &mut [u8], _: &[u8]) -> Result<(), Infallible> {
        Ok(())
    }
    fn transfer_in_place(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        Ok(())
    }
    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl digital::ErrorType for Nothing {
    type Error = Infallible;
}

impl digital::OutputPin for Nothing {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl DelayNs for Nothing {
    fn delay_ns(&mut self, _: u32) {}
}

impl Clock for Nothing {
    fn micros(&mut self) -> u32 {
        0
    }
}

struct Bus<'a> {
    rig: &'a Rig,
    strips: [&'a mut [u16; STRIP_PIXELS]; 2],
    spi: Nothing,
}

impl StripBus for Bus<'_> {
    type Spi = Nothing;

    fn strip(&mut self) -> &mut [u16; STRIP_PIXELS] {
        self.strips[0]
    }

    fn start(&mut self) -> Result<(), Error> {
        let began = cycle_count();
        let mix = |sum: u32, &pixel: &u16| sum.wrapping_mul(31).wrapping_add(pixel.into());
        self.rig
            .checksum
            .update(|sum| self.strips[0].iter().fold(sum, mix));
        self.strips.swap(0, 1);
        self.rig
            .overhead
            .update(|cycles| cycles + cycle_count().wrapping_sub(began));
        Ok(())
    }

    fn wait(&mut self) -> &mut Nothing {
        &mut self.spi
    }
}

struct Button<'a>(&'a Rig, Buttons);

impl digital::ErrorType for Button<'_> {
    type Error = Infallible;
}

impl digital::InputPin for Button<'_> {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(!self.0.held.get().has(self.1))
    }
    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(self.0.held.get().has(self.1))
    }
}

impl Adc for &Rig {
    fn read(&mut self, channel: Channel) -> u16 {
        let volts = |full, half| {
            4000 * u16::from(self.held.get().has(full))
                + 2000 * u16::from(self.held.get().has(half))
        };
        match channel {
            Channel::PadX => volts(Buttons::LEFT, Buttons::RIGHT),
            Channel::PadY => volts(Buttons::UP, Buttons::DOWN),
            Channel::Battery => 2400,
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // SAFETY: `main` runs once, and nothing else names these statics.
    let (memory, strips) = unsafe {
        (
            &mut *core::ptr::addr_of_mut!(MEMORY),
            &mut *core::ptr::addr_of_mut!(STRIPS),
        )
    };
    let rig = Rig::default();
    let buttons = [
        Buttons::A,
        Buttons::B,
        Buttons::SELECT,
        Buttons::START,
        Buttons::L,
        Buttons(1 << 10),
    ];
    let hardware = Hardware {
        bus: Bus {
            rig: &rig,
            strips: strips.each_mut(),
            spi: Nothing,
        },
        chip_select: Nothing,
        data_command: Nothing,
        backlight: Nothing,
        buttons: buttons.map(|button| Button(&rig, button)),
        adc: &rig,
        clock: Nothing,
    };
    let (mut frames, mut began) = (script.iter(), cycle_count());
    let ended = skyridge_odroid_go::run(hardware, &art::art(), memory, |_| {
        let cycles = cycle_count().wrapping_sub(began) - rig.overhead.take();
        report(&rig.checksum.take());
        report(&cycles);
        let Some(&buttons) = frames.next().filter(|&&buttons| buttons != u16::MAX) else {
            return ControlFlow::Break(());
        };
        rig.held.set(Buttons(buttons));
        began = cycle_count();
        ControlFlow::Continue(())
    });
    report(&stack_used());
    exit(ended.is_err().into())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(2)
}
