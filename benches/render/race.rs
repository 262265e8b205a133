//! Times several ways of drawing the same poses.

use std::{hint::black_box, time::Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};
use skyridge::{
    Camera, Frame, Renderer, Scene,
    renderer::{SimdLevel, Style},
};

pub const WIDTH: u32 = 1920;
pub const HEIGHT: u32 = 1080;

pub const POSES_A_TURN: usize = 8;

pub fn frame() -> Vec<[u8; 4]> {
    vec![[1; 4]; (WIDTH * HEIGHT) as usize]
}

/// What is timed.
pub trait Draw: Send {
    fn draw(&mut self, pose: usize, pixels: &mut [[u8; 4]]);

    /// Untimed, before a turn that starts with this pose.
    fn lead_in(&mut self, _pose: usize, _pixels: &mut [[u8; 4]]) {}
}

impl<F: FnMut(usize, &mut [[u8; 4]]) + Send> Draw for F {
    fn draw(&mut self, pose: usize, pixels: &mut [[u8; 4]]) {
        self(pose, pixels);
    }
}

struct Entrant<'a> {
    name: String,
    pool: ThreadPool,
    draw: Box<dyn Draw + 'a>,
    /// For each pose, in seconds.
    best: Vec<f64>,
}

pub struct Race<'a> {
    poses: usize,
    entrants: Vec<Entrant<'a>>,
}

impl<'a> Race<'a> {
    pub fn new(poses: usize) -> Self {
        Self {
            poses,
            entrants: Vec::new(),
        }
    }

    pub fn enter(
        &mut self,
        name: impl Into<String>,
        threads: usize,
        draw: impl FnMut(usize, &mut [[u8; 4]]) + Send + 'a,
    ) {
        self.enter_with_lead_in(name, threads, draw);
    }

    pub fn enter_with_lead_in(
        &mut self,
        name: impl Into<String>,
        threads: usize,
        draw: impl Draw + 'a,
    ) {
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .expect("threads can be started");
        self.entrants.push(Entrant {
            name: name.into(),
            pool,
            draw: Box::new(draw),
            best: vec![f64::MAX; self.poses],
        });
    }

    /// Each entrant's name, threads and milliseconds: the mean over the poses of each pose's best round.
    ///
    /// Entrants take short turns, so that a slow or a quick spell of the machine falls on all of them.
    pub fn run(mut self, rounds: usize) -> Vec<(String, usize, f64)> {
        let mut pixels = frame();
        for first in (0..rounds).flat_map(|_| (0..self.poses).step_by(POSES_A_TURN)) {
            for Entrant {
                pool, draw, best, ..
            } in &mut self.entrants
            {
                pool.install(|| {
                    draw.lead_in(first, &mut pixels);
                    for (pose, best) in best.iter_mut().enumerate().skip(first).take(POSES_A_TURN) {
                        let start = Instant::now();
                        draw.draw(pose, black_box(&mut pixels));
                        *best = best.min(start.elapsed().as_secs_f64());
                    }
                });
            }
        }
        let result = |entrant: Entrant| {
            (
                entrant.name,
                entrant.pool.current_num_threads(),
                entrant.best.iter().sum::<f64>() * 1e3 / self.poses as f64,
            )
        };
        self.entrants.into_iter().map(result).collect()
    }
}

pub fn drawing<'a>(
    scene: &'a Scene,
    cameras: &'a [Camera],
    mut renderer: Renderer,
) -> impl FnMut(usize, &mut [[u8; 4]]) + Send + 'a {
    move |pose, pixels| {
        let frame = Frame::new(pixels, WIDTH, HEIGHT);
        (renderer.render(scene, &cameras[pose], 0.0, frame)).expect("the poses are valid")
    }
}

pub fn renderer(style: Style, plain: bool, simd: SimdLevel) -> Renderer {
    let mut renderer = Renderer::new();
    (renderer.style, renderer.plain, renderer.simd) = (style, plain, simd);
    renderer
}
