//! The scripted flights by which both handhelds are measured.

use skyridge_handheld::host::{Handheld, Packed, TO_FREE_FLIGHT, TO_TIMED_RUN, pilot};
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

/// The buttons of each frame from the title through twenty seconds of free flight. `first` is pressed as that begins.
pub fn flight(first: Buttons) -> Vec<Buttons> {
    let ticks = if first == Buttons::R { 1 } else { 2 };
    let frames = |(buttons, length): (Buttons, u32)| (0..length / ticks).map(move |_| buttons);
    (TO_FREE_FLIGHT.into_iter().chain([first, Buttons::NONE]))
        .chain(FLIGHT.into_iter().flat_map(frames))
        .collect()
}

/// The same through two timed runs. The second is a little slower, so it has the ghost in sight.
pub fn runs(world: &Packed, first: Buttons) -> Vec<Buttons> {
    let (mut handheld, mut script) = (Handheld::default(), Vec::new());
    let mut game = handheld.switch_on(world.cartridge());
    let mut hold = |game: &mut Game, buttons: Buttons| {
        game.update(buttons);
        script.push(buttons);
    };
    for (start, speed) in [
        (&[&TO_TIMED_RUN[..], &[first]].concat()[..], 28),
        (&[Buttons::NONE, Buttons::START], 27),
    ] {
        start.iter().for_each(|&buttons| hold(&mut game, buttons));
        for _ in 0..10_000 {
            if game.is_flying() {
                let buttons = pilot(&game) | Buttons::A.when(game.speed() < speed);
                hold(&mut game, buttons);
            }
        }
    }
    script.extend([Buttons::NONE; 4]);
    script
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
