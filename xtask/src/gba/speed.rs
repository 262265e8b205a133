//! Measures the scripted flights in mGBA.

use anyhow::Result;
use skyridge_handheld::host::{Art, Handheld, Packed, TO_FREE_FLIGHT};
use skyridge_handheld::{Buttons, Device};

use super::console::CYCLES_PER_BLANK;
use super::{Console, Rom};
use crate::script::{flight, runs, terrain_share};

/// The figures of the frames in which the player flies.
#[derive(Debug, Default)]
pub struct Speed {
    pub frames: u32,
    pub worst_cycles: u32,
    pub total_cycles: u64,
    /// The longest that any frame took to appear.
    pub worst_blanks: u32,
    pub fewest_steps: usize,
    pub least_terrain: f64,
}

/// Plays a script on a ROM of one world. The first frames of a flight are left out, since they make its course.
pub fn measure(rom: &Rom, world: &Packed, script: &[Buttons]) -> Result<Speed> {
    let mut handheld = Handheld::default();
    let (mut game, mut console) = (handheld.switch_on(world.cartridge()), Console::new(rom)?);
    let mut speed = Speed {
        fewest_steps: usize::MAX,
        least_terrain: 1.0,
        ..Speed::default()
    };
    let mut flown = 0;
    for &buttons in [Buttons::NONE].iter().chain(script) {
        let shown = console.next_frame(buttons)?;
        game.update(shown.buttons);
        flown = if game.is_flying() { flown + 1 } else { 0 };
        if flown > 2 {
            speed.frames += 1;
            speed.worst_cycles = speed.worst_cycles.max(shown.cycles);
            speed.total_cycles += u64::from(shown.cycles);
            speed.worst_blanks = speed.worst_blanks.max(shown.blanks);
            speed.fewest_steps = speed.fewest_steps.min(game.frame(game.ramps()).steps());
            speed.least_terrain = speed.least_terrain.min(terrain_share(&game));
        }
    }
    Ok(speed)
}

/// The seconds from choosing a new world to its first frame.
pub fn generation_time(rom: &Rom) -> Result<f64> {
    let mut console = Console::new(rom)?;
    let to_new_world = [Buttons::NONE, Buttons::START, Buttons::DOWN, Buttons::A];
    for buttons in [&[Buttons::NONE][..], &TO_FREE_FLIGHT, &to_new_world].concat() {
        console.next_frame(buttons)?;
    }
    let blanks = console.next_frame(Buttons::NONE)?.blanks;
    Ok(f64::from(blanks * CYCLES_PER_BLANK) / f64::from(1 << 24))
}

pub fn report() -> Result<()> {
    let world = Packed::home(Device::Gba, &Art::built_in());
    let rom = super::build()?.with_worlds(std::slice::from_ref(&world))?;
    println!("| mode | steps | least terrain | mean cycles | worst cycles | locked rate |");
    println!("|---|---|---|---|---|---|");
    for (name, first) in [("sharp", Buttons::NONE), ("fast", Buttons::R)] {
        for (kind, script) in [
            ("free flight", flight(first)),
            ("timed runs", runs(&world, first)),
        ] {
            let speed = measure(&rom, &world, &script)?;
            println!(
                "| {name}, {kind} | {} | {:.0}% | {} | {} | {} fps |",
                speed.fewest_steps,
                speed.least_terrain * 100.0,
                speed.total_cycles / u64::from(speed.frames),
                speed.worst_cycles,
                60 / speed.worst_blanks,
            );
        }
    }
    println!("\nnew world: {:.2} s", generation_time(&rom)?);
    Ok(())
}
