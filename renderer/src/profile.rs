//! Where the time of a frame goes.

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use skyridge_system::Instant;

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    March,
    Pages,
    Mirror,
    ModelList,
    SpriteList,
    Sky,
    Land,
    Water,
    Models,
    Sprites,
    Output,
}

/// In the order of [`Stage`].
const NAMES: [&str; 11] = [
    "march",
    "pages",
    "mirror",
    "model list",
    "sprite list",
    "sky",
    "land",
    "water",
    "models",
    "sprites",
    "output",
];

/// The time that frames have taken, stage by stage. It prints as a table of milliseconds a frame.
///
/// A stage that all threads share counts as the mean of their times, so the rows add up to the whole.
///
/// ```
/// # use {glam::vec3, skyridge_renderer::*, skyridge_terrain::Heightmap};
/// # let scene = Scene::new(Heightmap::from_fn(64, 64, |_, _| 0.0)?);
/// # let (camera, mut pixels) = (Camera::new(vec3(32.0, 32.0, 9.0)), [[0; 4]; 9]);
/// let mut renderer = Renderer::new();
/// renderer.profile = Some(Profile::default());
/// renderer.render(&scene, &camera, 0.0, Frame::new(&mut pixels, 3, 3))?;
/// assert!(renderer.profile.unwrap().to_string().contains("march"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Profile {
    frames: u32,
    stages: [Duration; NAMES.len()],
    /// For other threads to wake, or to finish their last job.
    waiting: Duration,
    /// Outside the stages, where only the calling thread works.
    serial: Duration,
    added: Vec<(&'static str, Duration)>,
}

impl Profile {
    /// Adds time to a row for work of the caller's own, such as drawing a HUD or saving the frame.
    pub fn add(&mut self, name: &'static str, time: Duration) {
        match self.added.iter_mut().find(|row| row.0 == name) {
            Some(row) => row.1 += time,
            None => self.added.push((name, time)),
        }
    }

    pub(crate) fn add_frame(&mut self, clock: &Clock) {
        let time = |nanoseconds: &AtomicU64| Duration::from_nanos(nanoseconds.load(Relaxed));
        let threads = rayon::current_num_threads() as u32;
        let stages = clock.stages.each_ref().map(|stage| time(stage) / threads);
        for (sum, stage) in self.stages.iter_mut().zip(stages) {
            *sum += stage;
        }
        self.waiting += time(&clock.parallel).saturating_sub(stages.iter().sum());
        self.serial += clock
            .start
            .elapsed()
            .saturating_sub(time(&clock.parallel) + time(&clock.preparing));
        self.add("preparing", time(&clock.preparing));
        self.frames += 1;
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = (NAMES.into_iter().zip(self.stages))
            .chain([("waiting", self.waiting), ("one thread", self.serial)])
            .chain(self.added.iter().copied())
            .filter(|row| row.1 >= Duration::from_micros(5) * self.frames);
        let whole: Duration = rows.clone().map(|row| row.1).sum();
        writeln!(
            formatter,
            "{:12} {:>10} {:>6}",
            "stage", "ms a frame", "share"
        )?;
        for (name, time) in rows.chain([("all", whole)]) {
            let milliseconds = time.as_secs_f64() * 1e3 / f64::from(self.frames.max(1));
            let percent = 100.0 * time.div_duration_f64(whole.max(Duration::from_nanos(1)));
            writeln!(formatter, "{name:12} {milliseconds:10.2} {percent:5.1}%")?;
        }
        Ok(())
    }
}

/// One frame's times, in nanoseconds, which all threads add to.
pub(crate) struct Clock {
    start: Instant,
    stages: [AtomicU64; NAMES.len()],
    /// By the wall clock, while the threads had jobs.
    parallel: AtomicU64,
    preparing: AtomicU64,
}

thread_local!(static RUNNING: Cell<Option<Stage>> = const { Cell::new(None) });

impl Clock {
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            stages: Default::default(),
            parallel: AtomicU64::new(0),
            preparing: AtomicU64::new(0),
        }
    }

    /// Times this thread until the result is dropped. The time of a stage inside another counts only for the inner one.
    pub fn time(&self, stage: Stage) -> Timer<'_> {
        Timer {
            clock: self,
            stage,
            outer: RUNNING.replace(Some(stage)),
            start: Instant::now(),
        }
    }

    pub fn add_preparing(&self, time: Duration) {
        self.preparing.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub fn add_parallel(&self, time: Duration) {
        self.parallel.fetch_add(time.as_nanos() as u64, Relaxed);
    }
}

pub(crate) struct Timer<'a> {
    clock: &'a Clock,
    stage: Stage,
    outer: Option<Stage>,
    start: Instant,
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let time = self.start.elapsed().as_nanos() as u64;
        self.clock.stages[self.stage as usize].fetch_add(time, Relaxed);
        if let Some(outer) = self.outer {
            self.clock.stages[outer as usize].fetch_sub(time, Relaxed);
        }
        RUNNING.set(self.outer);
    }
}
