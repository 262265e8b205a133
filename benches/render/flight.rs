//! A stage's tour at 30 frames a second, as `skyridge record --hud` draws it.

use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};
use skyridge::{Frame, Renderer, Stage, instruments::Page, world::Shot};

use crate::race::{self, Draw, HEIGHT, POSES_A_TURN, WIDTH};

const FPS: f64 = 30.0;

/// Each turn of a race is a stretch of the flight, and the stretches are spread round the lap.
pub struct Flight<'a> {
    stage: &'a Stage,
    poses: usize,
    pub renderer: Renderer,
}

impl<'a> Flight<'a> {
    pub fn new(stage: &'a Stage, poses: usize, renderer: Renderer) -> Self {
        Self {
            stage,
            poses,
            renderer,
        }
    }

    fn time(&self, pose: usize) -> f64 {
        let first = pose / POSES_A_TURN * POSES_A_TURN;
        self.stage.tour().lap() * first as f64 / self.poses as f64 + (pose - first) as f64 / FPS
    }

    pub fn draw_at(&mut self, time: f64, pixels: &mut [[u8; 4]]) {
        let mut shot = Shot::new(self.stage.fitted(self.stage.tour().camera(time)), time);
        shot.page = Some(Page::Flight);
        (self
            .stage
            .draw(&mut self.renderer, &shot, Frame::new(pixels, WIDTH, HEIGHT)))
        .expect("the tour is valid");
    }

    /// Flies a whole lap twice, and gives the quicker of each frame's times, in milliseconds and in order of length.
    pub fn lap(&mut self) -> Vec<f64> {
        let (mut times, pixels) = (
            vec![f64::MAX; (self.stage.tour().lap() * FPS) as usize],
            &mut race::frame(),
        );
        self.draw_at(-1.0 / FPS, pixels);
        for _ in 0..2 {
            for (frame, best) in times.iter_mut().enumerate() {
                let start = Instant::now();
                self.draw_at(frame as f64 / FPS, pixels);
                *best = best.min(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        times.sort_by(f64::total_cmp);
        times
    }
}

/// Makes a renderer forget what it has seen, but keep its memory.
pub fn forget(renderer: &mut Renderer, stage: &Stage) {
    renderer.plain = true;
    let drawn = renderer.render(
        &stage.scene,
        &stage.camera(),
        0.0,
        Frame::new(&mut [[0; 4]], 1, 1),
    );
    renderer.plain = false;
    drawn.expect("the view is valid");
}

impl Draw for Flight<'_> {
    fn draw(&mut self, pose: usize, pixels: &mut [[u8; 4]]) {
        self.draw_at(self.time(pose), pixels);
    }

    /// The renderer knows the frame before the stretch, and nothing from the last round.
    fn lead_in(&mut self, pose: usize, pixels: &mut [[u8; 4]]) {
        forget(&mut self.renderer, self.stage);
        self.draw_at(self.time(pose) - 1.0 / FPS, pixels);
    }
}

/// Two flights at once, on a thread each: what a second core adds to work that shares nothing.
pub struct SideBySide<'a>([(Flight<'a>, ThreadPool, Vec<[u8; 4]>); 2]);

impl<'a> SideBySide<'a> {
    pub fn new(stage: &'a Stage, poses: usize) -> Self {
        let pool = || {
            ThreadPoolBuilder::new()
                .num_threads(1)
                .build()
                .expect("threads can be started")
        };
        Self([(); 2].map(|()| {
            (
                Flight::new(stage, poses, Renderer::new()),
                pool(),
                race::frame(),
            )
        }))
    }

    fn both(&mut self, work: impl Fn(&mut Flight, &mut [[u8; 4]]) + Sync) {
        let [
            (first, first_pool, first_pixels),
            (second, second_pool, second_pixels),
        ] = &mut self.0;
        first_pool.in_place_scope(|scope| {
            scope.spawn(|_| work(first, first_pixels));
            second_pool.install(|| work(second, second_pixels));
        });
    }
}

impl Draw for SideBySide<'_> {
    fn draw(&mut self, pose: usize, _: &mut [[u8; 4]]) {
        self.both(|flight, pixels| flight.draw(pose, pixels));
    }

    fn lead_in(&mut self, pose: usize, _: &mut [[u8; 4]]) {
        self.both(|flight, pixels| flight.lead_in(pose, pixels));
    }
}
