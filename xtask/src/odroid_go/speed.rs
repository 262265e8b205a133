//! Counts the firmware's instructions in the emulator.

use anyhow::Result;
use skyridge_handheld::host::{Art, Packed};
use skyridge_handheld::{Buttons, Device};

use super::console::{play, switch_on};
use crate::script::{flight, runs};

/// Where esp-hal's stack starts.
pub const STACK_TOP: u32 = 0x3ffe_0000;

pub fn report() -> Result<()> {
    let art = Art::built_in();
    let world = Packed::home(Device::OdroidGo, &art);
    let file = super::build()?
        .firmware
        .with_worlds(std::slice::from_ref(&world), &art)?;
    let new_world = [
        Buttons::START,
        Buttons::NONE,
        Buttons::START,
        Buttons::NONE,
        Buttons::START,
        Buttons::DOWN,
        Buttons::A,
    ];
    println!("| | mean instructions | worst | bytes of stack |\n|---|---|---|---|");
    for (name, script) in [
        ("free flight", flight(Buttons::NONE)),
        ("timed runs", runs(&world, Buttons::NONE)),
        ("a new world", new_world.into()),
    ] {
        let (mut board, mut frames) = (switch_on(&file, Vec::new())?, Vec::new());
        play(&mut board, &script, |_, _, instructions| {
            frames.push(instructions)
        });
        // The first includes starting up.
        let frames = &frames[1..];
        let (mean, worst) = (
            frames.iter().sum::<u64>() / frames.len() as u64,
            frames.iter().max().unwrap_or(&0),
        );
        println!(
            "| {name} | {mean} | {worst} | {} |",
            STACK_TOP - board.deepest_stack()
        );
    }
    Ok(())
}
