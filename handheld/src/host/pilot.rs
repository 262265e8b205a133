//! Flies a timed run with the buttons alone, which shows that it can be done.

use skyridge_renderer::reduced::Fixed;

use crate::{Buttons, Game};

/// What to hold down for the next frame, to head for the next gate.
pub fn pilot(game: &Game) -> Buttons {
    let Some(gate) = game.run().and_then(|run| run.gate(0)) else {
        return Buttons::NONE;
    };
    let (aircraft, real) = (game.aircraft(), |number: Fixed| {
        number.to_bits() as f32 / 65_536.0
    });
    let ([x, y, up], [east, south]) = (
        aircraft.offset_to(gate).map(real),
        aircraft.heading.forward().map(real),
    );
    // The stick and the climb take about eight ticks to answer.
    let turn = (y * east - x * south).atan2(x * east + y * south) - 0.17 * real(aircraft.stick);
    let lift = up / x.hypot(y).max(4.0) * real(aircraft.speed) - real(aircraft.climb);
    Buttons::RIGHT.when(turn > 0.04)
        | Buttons::LEFT.when(turn < -0.04)
        | Buttons::UP.when(lift > 0.0)
        | Buttons::DOWN.when(lift < -0.04)
}
