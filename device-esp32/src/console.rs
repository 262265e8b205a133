//! The main loop.

use core::ops::ControlFlow;
use core::ptr;

use embedded_hal::digital::{InputPin, OutputPin};
use skyridge_handheld::{Buttons, Dashboard, Device, Game, Ink, Overlay, Pack, Strip};

use crate::battery::Battery;
use crate::controls::{Controls, MENU};
use crate::panel::Panel;
use crate::test_screen::{self, Readings};
use crate::{Adc, Art, Channel, Clock, Error, Hardware, Memory, STRIP_PIXELS, StripBus};

const DEVICE: Device = Device::OdroidGo;
const STRIP_COLUMNS: usize = STRIP_PIXELS / DEVICE.screen()[1];
const STRIPS: usize = DEVICE.screen()[0] / STRIP_COLUMNS;

/// The buttons are sampled after every so many strips, which is about every 6 ms.
const STRIPS_PER_SAMPLE: usize = 4;

/// The bus could carry 32.6 frames a second, and the game's pace is set for 30.
const FRAME_MICROS: u32 = 1_000_000 / 30;

struct Console<Bus, Output, Input, Analog, Time> {
    panel: Panel<Bus, Output>,
    buttons: [Input; 6],
    adc: Analog,
    clock: Time,
    controls: Controls,
    frame_due: u32,
}

impl<Bus: StripBus, Output: OutputPin, Input: InputPin, Analog: Adc, Time: Clock>
    Console<Bus, Output, Input, Analog, Time>
{
    /// Returns while the last strip is still being sent.
    fn show(&mut self, draw: &mut dyn FnMut(&mut Strip)) -> Result<(), Error> {
        for strip in 0..STRIPS {
            draw(&mut Strip::new(
                DEVICE,
                strip * STRIP_COLUMNS,
                self.panel.bus.strip(),
            ));
            if strip == 0 {
                self.wait_until_due();
            }
            self.panel.send(strip == 0)?;
            if strip % STRIPS_PER_SAMPLE == STRIPS_PER_SAMPLE - 1 {
                self.controls.sample(&mut self.buttons, &mut self.adc)?;
            }
        }
        Ok(())
    }

    /// A late frame is not made up for.
    fn wait_until_due(&mut self) {
        let now = self.clock.micros();
        let early = (self.frame_due.wrapping_sub(now) as i32).max(0) as u32;
        self.clock.delay_us(early);
        self.frame_due = now.wrapping_add(early + FRAME_MICROS);
    }
}

/// Starts the screen and plays, until the hardware fails or `after_frame` says to stop. That is
/// given the time in microseconds.
pub fn run(
    hardware: Hardware<impl StripBus, impl OutputPin, impl InputPin, impl Adc, impl Clock>,
    art: &Art,
    memory: &mut Memory,
    mut after_frame: impl FnMut(u32) -> ControlFlow<()>,
) -> Result<(), Error> {
    let mut backlight = hardware.backlight;
    let mut console = Console {
        panel: Panel {
            bus: hardware.bus,
            chip_select: hardware.chip_select,
            data_command: hardware.data_command,
        },
        buttons: hardware.buttons,
        adc: hardware.adc,
        clock: hardware.clock,
        controls: Controls::default(),
        frame_due: 0,
    };
    console.panel.start_up(&mut console.clock)?;
    console.frame_due = console.clock.micros();

    let pack = Pack::open(DEVICE, art.pack);
    let mut game = pack
        .as_ref()
        .map(|pack| Game::new(pack, &mut memory.planes));
    let mut dashboard = Dashboard::new(art.font, art.tiles);
    let mut battery = Battery::new(console.adc.read(Channel::Battery));
    let (mut held, mut testing, mut lit) = (Buttons::NONE, false, false);
    let mut copied_ramps = ptr::null();
    loop {
        let before = core::mem::replace(&mut held, console.controls.take());
        testing ^= held.pressed_since(before).has(MENU);
        battery.add(console.adc.read(Channel::Battery));
        match &mut game {
            _ if testing => {
                let readings = Readings {
                    held,
                    pad: console.controls.pad,
                    battery_millivolts: battery.millivolts(),
                };
                console.show(&mut |strip| test_screen::draw(strip, art.font, &readings))?;
            }
            Ok(game) => {
                game.update(held);
                if !ptr::eq(copied_ramps, game.ramps()) {
                    copied_ramps = game.ramps();
                    memory.ramps.copy_from_slice(game.ramps());
                }
                let mut frame = dashboard.begin(game, &memory.ramps, battery.bars);
                console.show(&mut |strip| dashboard.draw(game, &mut frame, strip))?;
            }
            Err(error) => {
                let mut message = Overlay::new(DEVICE);
                message.explain(**error);
                console.show(&mut |strip| {
                    strip
                        .columns()
                        .for_each(|(_, column)| column.fill(DEVICE.pixel(Ink::OUTLINE)));
                    strip.write(art.font, message.glyphs());
                })?;
            }
        }
        // Until its first frame the screen holds noise.
        if !core::mem::replace(&mut lit, true) {
            console.panel.bus.wait();
            backlight.set_high().map_err(|_| Error::Pin)?;
        }
        if after_frame(console.clock.micros()).is_break() {
            console.panel.bus.wait();
            return Ok(());
        }
    }
}
