//! The main loop.

use core::ops::ControlFlow;
use core::ptr;

use embedded_hal::digital::{InputPin, OutputPin};
use skyridge_handheld::{
    Buttons, Cartridge, Dashboard, Device, Game, Hertz, Ink, Overlay, Sound, Strip,
};

use crate::battery::Battery;
use crate::controls::{Controls, MENU};
use crate::panel::Panel;
use crate::test_screen::{self, Readings};
use crate::{Adc, Art, Channel, Clock, Error, Hardware, Memory, STRIP_PIXELS, StripBus, card};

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

/// The speaker's one voice goes to a crash, else to a chime, else to the engine. A narrow pulse is quiet.
fn tone(sound: Sound, now: u32) -> Option<(Hertz, u8)> {
    let rattle = Hertz(40 + (now.wrapping_mul(0x9e37_79b9) >> 25) as u16);
    ((sound.noise > 0).then_some((rattle, sound.noise)))
        .or(sound.chime.map(|pitch| (pitch, 12)))
        .or(sound.engine.map(|pitch| (pitch, 1)))
}

/// Starts the screen and plays, until the hardware fails or `after_frame` says to stop. That is
/// given the time in microseconds.
pub fn run(
    hardware: Hardware<impl StripBus, impl OutputPin, impl InputPin, impl Adc, impl Clock>,
    art: &Art,
    memory: &mut Memory,
    mut after_frame: impl FnMut(u32) -> ControlFlow<()>,
) -> Result<(), Error> {
    let (mut backlight, mut card_select) = (hardware.backlight, hardware.card_select);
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
    card::silence(&mut console.panel.bus, &mut card_select)?;
    console.panel.start_up(&mut console.clock)?;
    console.frame_due = console.clock.micros();

    let cartridge = Cartridge::open(DEVICE, art.packs);
    let mut game =
        cartridge.map(|cartridge| Game::new(cartridge, &mut memory.game, hardware.saves));
    let mut dashboard = Dashboard::new(art.font, art.tiles, art.objects);
    let mut battery = Battery::new(console.adc.read(Channel::Battery));
    let (mut held, mut testing, mut lit) = (Buttons::NONE, false, false);
    let mut copied_ramps = ptr::null();
    loop {
        let before = core::mem::replace(&mut held, console.controls.take());
        testing ^= held.pressed_since(before).has(MENU);
        battery.add(console.adc.read(Channel::Battery));
        match &mut game {
            _ if testing => {
                hardware.speaker.play(None);
                let readings = Readings {
                    held,
                    pad: console.controls.pad,
                    battery_millivolts: battery.millivolts(),
                };
                console.show(&mut |strip| test_screen::draw(strip, art.font, &readings))?;
            }
            Ok(game) => {
                game.update(held);
                hardware.speaker.play(tone(game.sound(), console.frame_due));
                if !ptr::eq(copied_ramps, game.ramps()) {
                    copied_ramps = game.ramps();
                    memory.ramps.copy_from_slice(game.ramps());
                }
                let mut frame = dashboard.begin(game, &memory.ramps, battery.bars);
                console.show(&mut |strip| dashboard.draw(game, &mut frame, strip))?;
            }
            Err(error) => {
                let mut message = Overlay::new(DEVICE);
                message.explain(*error);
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
