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
