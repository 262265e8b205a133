//! Timed runs, and what is saved of them.

use std::sync::LazyLock;

use proptest::prelude::*;
use skyridge_handheld::host::{Handheld, Options, Packed, TO_TIMED_RUN, pilot};
use skyridge_handheld::{Buttons, Device, Game, Memory, Phase, Run, SAVE_WORDS, SaveMemory};
use skyridge_terrain::{Edges, Heightmap, noise::hash};

use crate::{ART, hold, map, press, text};

static HILLS: LazyLock<Packed> =
    LazyLock::new(|| pack(&map(32, 32, |x, y| hash(x + 32 * y) % 4), None));

fn pack(map: &Heightmap, exaggeration: Option<f32>) -> Packed {
    let mut options = Options::default();
    options.exaggeration = exaggeration;
    Packed::new(Device::Gba, map, &options, &ART)
}

fn start(game: &mut Game) {
    TO_TIMED_RUN
        .into_iter()
        .for_each(|buttons| game.update(buttons));
}

/// Flies to the finish without a crash, at so many cells a second, and gives the time.
#[track_caller]
fn fly(game: &mut Game, speed: i32, mut watch: impl FnMut(&Game)) -> u32 {
    for _ in 0..2000 {
        game.update(pilot(game) | Buttons::A.when(game.speed() < speed));
        watch(game);
        let run = game.run().unwrap();
        assert!(
            !matches!(run.phase, Phase::Crashed(_)),
            "it crashed after gate {}",
            run.passed
        );
        if run.phase == Phase::Finished {
            assert_eq!(run.passed, Run::GATES);
            return run.ticks;
        }
    }
    panic!("it missed gate {}", game.run().unwrap().passed + 1)
}

fn run_at(handheld: &mut Handheld, speed: i32) -> u32 {
    let mut game = handheld.switch_on(HILLS.cartridge());
    start(&mut game);
    fly(&mut game, speed, |_| ())
}

/// The best time, and whether the title tells of damage.
fn found(handheld: &mut Handheld) -> (Option<u32>, bool) {
    let game = handheld.switch_on(HILLS.cartridge());
    (game.best(), text(&game).contains("DAMAGED"))
}

fn generate(game: &mut Game, wait: u32) {
    press(game, Buttons::START);
    hold(game, Buttons::NONE, wait);
    for buttons in [
        Buttons::DOWN,
        Buttons::DOWN,
        Buttons::A,
        Buttons::A,
        Buttons::B,
    ] {
        press(game, buttons);
    }
}

#[test]
fn the_course_can_be_flown_over_plains_walls_needles_and_pits() {
    let lands: [&dyn Fn(u32, u32) -> u32; 6] = [
        &|_, _| 5,
        &|x, _| x / 32 % 2 * 255,
        &|x, y| u32::from(hash(x + 256 * y).is_multiple_of(900)) * 255,
        &|x, y| u32::from(x % 100 > 40 || y % 90 > 40) * 255,
        &|x, y| hash(x + 256 * y) % 256,
        &|x, y| (x + y) % 256,
    ];
    for (land, edges) in lands.iter().zip(
        [Edges::Wrap, Edges::Wrap, Edges::Wrap, Edges::Clip]
            .into_iter()
            .cycle(),
    ) {
        let (world, mut handheld) = (
            pack(&map(256, 256, land).with_edges(edges), Some(1.0)),
            Handheld::default(),
        );
        let mut game = handheld.switch_on(world.cartridge());
        start(&mut game);
        fly(&mut game, 0, |_| ());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_course_can_be_flown_over_any_blocks(seed: u32, width in 1_u32..60, rows in 1_u32..60, exaggeration in 0.01_f32..9.0, wraps: bool) {
        let land = map(width, rows, |x, y| hash(seed ^ (x + 64 * y)) % 16).with_edges(if wraps { Edges::Wrap } else { Edges::Clip });
        let (world, mut handheld) = (pack(&land, Some(exaggeration)), Handheld::default());
        let mut game = handheld.switch_on(world.cartridge());
        start(&mut game);
        fly(&mut game, 0, |_| ());
    }
}

#[test]
fn generated_worlds_can_be_flown_and_their_records_never_push_out_a_packed_worlds() {
    let mut handheld = Handheld::default();
    let best = run_at(&mut handheld, 0);
    for wait in 0..40 {
        let mut game = handheld.switch_on(HILLS.cartridge());
        generate(&mut game, wait);
        assert!(game.seed().is_some() && game.best().is_none());
        start(&mut game);
        let ticks = fly(&mut game, 0, |_| ());
        let mut game = handheld.switch_on(HILLS.cartridge());
        assert_eq!(game.best(), Some(best));
        generate(&mut game, wait);
        assert_eq!(game.best(), Some(ticks));
    }
}

#[test]
fn a_crash_is_heard_costs_time_and_leads_back_to_the_last_gate() {
    let mut handheld = Handheld::default();
    let mut game = handheld.switch_on(HILLS.cartridge());
    start(&mut game);
    let (gate, mut chimes) = (game.run().unwrap().gate(0).unwrap(), 0);
    while game.run().unwrap().passed == 0 {
        game.update(pilot(&game));
        chimes += u32::from(game.sound().chime.is_some());
    }
    assert!(chimes > 10 && game.sound().chime.is_some());
    let crashed = (0..600).find_map(|_| {
        game.update(Buttons::DOWN);
        game.run()
            .filter(|run| run.phase != Phase::Racing)
            .map(|run| run.ticks)
    });
    assert!(
        text(&game).contains("CRASHED") && game.sound().noise > 10 && game.sound().engine.is_none()
    );
    hold(&mut game, Buttons::NONE, 41);
    let run = game.run().unwrap();
    assert!(run.phase == Phase::Racing && run.passed == 1 && run.ticks == crashed.unwrap() + 82);
    assert!(
        game.aircraft()
            .offset_to(gate)
            .iter()
            .all(|part| part.floor().abs() <= 1)
    );
    fly(&mut game, 0, |_| ());
}

#[test]
fn a_gate_that_is_flown_past_does_not_count_and_an_arrow_points_back_to_it() {
    let mut handheld = Handheld::default();
    let mut game = handheld.switch_on(HILLS.cartridge());
    start(&mut game);
    hold(&mut game, Buttons::UP, 240);
    assert!(
        game.run().unwrap().passed == 0
            && (text(&game).contains("<<") || text(&game).contains(">>"))
    );
}

#[test]
fn the_best_time_and_its_ghost_outlast_the_power_and_a_slower_run() {
    let (mut handheld, mut flown) = (Handheld::default(), Vec::new());
    let mut game = handheld.switch_on(HILLS.cartridge());
    start(&mut game);
    let best = fly(&mut game, 22, |game| flown.push(*game.aircraft()));
    assert!(text(&game).contains("ANEWBEST!"));
    let saved = handheld.saves.clone();

    let mut game = handheld.switch_on(HILLS.cartridge());
    start(&mut game);
    let (mut flown, mut seen) = (flown.into_iter(), 0);
    let slower = fly(&mut game, 0, |game| {
        if let (Some(then), Some(ghost)) = (
            flown.next(),
            game.ghost()
                .filter(|_| game.run().unwrap().ticks + 16 < best),
        ) {
            assert!(
                then.offset_to(ghost)
                    .iter()
                    .all(|part| part.to_bits().abs() < 65_536),
                "{then:?} {ghost:?}"
            );
            seen += 2;
        }
    });
    assert!(slower > best && seen + 20 > best && game.best() == Some(best));
    assert!(handheld.saves == saved && found(&mut handheld) == (Some(best), false));
}

#[test]
fn a_save_that_is_cut_short_or_damaged_is_noticed_and_the_one_before_it_is_kept() {
    let mut handheld = Handheld::default();
    // More than there are slots.
    let times: Vec<u32> = (16..34).map(|speed| run_at(&mut handheld, speed)).collect();
    let (last_good, before) = (*times.iter().min().unwrap(), handheld.saves.clone());
    let best = run_at(&mut handheld, 36);
    let after = handheld.saves.clone();
    let slot = (0..after.0.len())
        .find(|&slot| before.0[slot] != after.0[slot])
        .unwrap();
    assert!(best < last_good && found(&mut handheld) == (Some(best), false));

    for word in [0, 1, 2, 3, 4, 5, 6, 60, SAVE_WORDS - 1] {
        handheld.saves = after.clone();
        handheld.saves.0[slot][word] ^= 1 << (word % 32);
        assert_eq!(
            found(&mut handheld),
            (Some(last_good), true),
            "word {word} is damaged"
        );
    }
    // Static memory keeps what has not been overwritten, and flash has been erased.
    for (written, rest) in [2, 6, 30]
        .into_iter()
        .flat_map(|written| [(written, before.0[slot]), (written, [u32::MAX; _])])
    {
        handheld.saves = after.clone();
        handheld.saves.0[slot][written..].copy_from_slice(&rest[written..]);
        assert_eq!(
            found(&mut handheld),
            (Some(last_good), true),
            "{written} words are written"
        );
    }
    assert_eq!(
        (Some(run_at(&mut handheld, 36)), false),
        found(&mut handheld),
        "the next best mends it"
    );
}

#[test]
fn a_cartridge_without_save_memory_says_so_and_keeps_the_best_while_it_is_on() {
    struct Missing;
    impl SaveMemory for Missing {
        fn read(&mut self, _: usize, words: &mut [u32]) {
            words.fill(0);
        }
        fn write(&mut self, _: usize, _: &[u32; SAVE_WORDS]) {}
    }
    let (mut memory, saves) = (Box::new(Memory::EMPTY), &mut Missing);
    let mut game = Game::new(HILLS.cartridge(), &mut memory, saves);
    start(&mut game);
    let ticks = fly(&mut game, 0, |_| ());
    assert!(text(&game).contains("NOTSAVED") && game.best() == Some(ticks));
}
