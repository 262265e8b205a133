//! Measures the scripted flight in mGBA.

use anyhow::Result;
use skyridge_handheld::host::Firmware;
use skyridge_handheld::{Buttons, Game, Planes};

use super::console::CYCLES_PER_BLANK;
use super::{Console, Rom};
use crate::script::{flight, terrain_share};

/// One mode's figures.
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

/// Flies the script after pressing `first`.
pub fn measure(rom: &Rom, first: Buttons) -> Result<Speed> {
    let world = Firmware::read(rom.bytes.clone())?.world()?;
    let (pack, mut planes) = (world.open(), Box::new(Planes::EMPTY));
    let (mut game, mut console) = (Game::new(&pack, &mut planes), Console::new(rom)?);
    for buttons in [Buttons::NONE, first, Buttons::NONE] {
        game.update(console.next_frame(buttons)?.buttons);
    }
    let mut speed = Speed {
        fewest_steps: usize::MAX,
        least_terrain: 1.0,
        ..Speed::default()
    };
    for buttons in flight(game.ticks()) {
        let shown = console.next_frame(buttons)?;
        game.update(shown.buttons);
        speed.frames += 1;
        speed.worst_cycles = speed.worst_cycles.max(shown.cycles);
        speed.total_cycles += u64::from(shown.cycles);
        speed.worst_blanks = speed.worst_blanks.max(shown.blanks);
        speed.fewest_steps = speed.fewest_steps.min(game.frame(game.ramps()).steps());
        speed.least_terrain = speed.least_terrain.min(terrain_share(&game));
    }
    Ok(speed)
}

/// The seconds from pressing Start to the first frame of the new world.
pub fn generation_time(rom: &Rom) -> Result<f64> {
    let mut console = Console::new(rom)?;
    console.next_frame(Buttons::NONE)?;
    console.next_frame(Buttons::START)?;
    let blanks = console.next_frame(Buttons::NONE)?.blanks;
    Ok(f64::from(blanks * CYCLES_PER_BLANK) / f64::from(1 << 24))
}

pub fn report() -> Result<()> {
    let rom = super::build()?;
    println!("| mode | steps | least terrain | mean cycles | worst cycles | locked rate |");
    println!("|---|---|---|---|---|---|");
    for (name, first) in [("sharp", Buttons::NONE), ("fast", Buttons::R)] {
        let speed = measure(&rom, first)?;
        println!(
            "| {name} | {} | {:.0}% | {} | {} | {} fps |",
            speed.fewest_steps,
            speed.least_terrain * 100.0,
            speed.total_cycles / u64::from(speed.frames),
            speed.worst_cycles,
            60 / speed.worst_blanks,
        );
    }
    println!(
        "\nmap: {} cycles",
        measure(&rom, Buttons::SELECT)?.worst_cycles
    );
    println!("new world: {:.2} s", generation_time(&rom)?);
    Ok(())
}
