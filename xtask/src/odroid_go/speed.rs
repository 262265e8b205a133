//! Counts the firmware's instructions in the emulator.

use anyhow::Result;
use skyridge_handheld::host::{Art, Handheld, Packed};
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
    let (mut flying, mut menus, mut pressed, mut stack) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for script in [
        flight(Buttons::NONE),
        runs(&world, Buttons::NONE),
        new_world.into(),
    ] {
        let (mut board, mut handheld, mut is_first) =
            (switch_on(&file, Vec::new())?, Handheld::default(), true);
        let mut game = handheld.switch_on(world.cartridge());
        play(&mut board, &script, |_, buttons, instructions| {
            let was_flying = game.is_flying();
            game.update(buttons);
            match (was_flying, game.is_flying()) {
                // It includes starting up.
                _ if std::mem::take(&mut is_first) => {}
                (true, true) => flying.push(instructions),
                (false, true) => pressed.push(instructions),
                (_, false) => menus.push(instructions),
            }
        });
        stack = stack.max(STACK_TOP - board.deepest_stack());
    }
    println!("| frames | mean instructions | worst |\n|---|---|---|");
    for (name, frames) in [
        ("in flight", flying),
        ("with a menu", menus),
        ("that make a course or a world", pressed),
    ] {
        println!(
            "| {name} | {} | {} |",
            frames.iter().sum::<u64>() / frames.len() as u64,
            frames.iter().max().unwrap_or(&0)
        );
    }
    println!("\nstack: {stack} bytes");
    Ok(())
}
