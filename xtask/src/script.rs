//! The scripted flight by which both handhelds are measured.

use skyridge_handheld::{Buttons, Game};
use skyridge_renderer::reduced::Land;
use skyridge_renderer::reduced::kernel::{Blocks, End, Kernel, Leg, Ray};

/// Buttons, and for how many ticks: past a balloon, over the summit, down a valley and up to the ceiling.
const FLIGHT: [(Buttons, u32); 10] = [
    (Buttons::NONE, 40),
    (Buttons::RIGHT, 24),
    (Buttons::NONE, 150),
    (Buttons::A, 50),
    (Buttons::LEFT, 120),
    (Buttons::DOWN, 200),
    (Buttons(Buttons::DOWN.0 | Buttons::RIGHT.0), 160),
    (Buttons::UP, 220),
    (Buttons(Buttons::B.0 | Buttons::LEFT.0), 60),
    (Buttons::RIGHT, 176),
];

/// The buttons of each frame of twenty seconds, for frames of so many ticks.
pub fn flight(ticks: u32) -> impl Iterator<Item = Buttons> {
    let frames = move |(buttons, length): (Buttons, u32)| (0..length / ticks).map(move |_| buttons);
    FLIGHT.into_iter().flat_map(frames)
}

/// The share of the screen that shows ground, or a balloon.
pub fn terrain_share(game: &Game) -> f64 {
    /// Not a colour on the Game Boy Advance, and a garish one on the Odroid Go.
    const SKY: u16 = 0x9ff8;
    struct WithoutSky;
    impl Kernel for WithoutSky {
        fn march(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End {
            let end = Blocks::march(land, ray, legs, column);
            column[..end.rows_left].fill(SKY);
            End {
                rows_left: 0,
                ..end
            }
        }
    }
    let (detail, mut frame) = (game.mode().detail, game.frame(game.ramps()));
    let mut pixels = vec![0; detail.rays() * detail.rows()];
    for (ray, column) in pixels.chunks_mut(detail.rows()).enumerate() {
        frame.draw_column::<WithoutSky>(ray, column);
    }
    pixels.iter().filter(|&&pixel| pixel != SKY).count() as f64 / pixels.len() as f64
}

/// Endless buttons, each set held for up to 64 frames. Start, Select and R come more seldom than the rest.
#[cfg(test)]
pub fn random_buttons() -> impl Iterator<Item = Buttons> {
    let random = std::iter::successors(Some(1_u64), |state| {
        Some(
            state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1),
        )
    });
    random.flat_map(|state| {
        let seldom = (Buttons::START | Buttons::SELECT | Buttons::R).0;
        let keep = (state >> 22 & state >> 32 & state >> 12) as u16 | !seldom;
        let buttons = Buttons((state >> 42) as u16 & keep & 0x3ff);
        std::iter::repeat_n(buttons, (state >> 58) as usize + 1)
    })
}
