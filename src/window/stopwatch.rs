//! What `--measure` prints.

use std::time::{Duration, Instant};

use skyridge::glam::UVec2;

pub struct Stopwatch {
    start: Instant,
    first_frame: Option<Instant>,
    /// After the first.
    frames: u32,
    /// Of the window and of the land, in the last frame.
    sizes: [UVec2; 2],
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            first_frame: None,
            frames: 0,
            sizes: [UVec2::ZERO; 2],
        }
    }

    pub fn count_frame(&mut self, sizes: [UVec2; 2]) {
        self.sizes = sizes;
        match self.first_frame {
            None => self.first_frame = Some(Instant::now()),
            Some(_) => self.frames = self.frames.saturating_add(1),
        }
    }

    /// The figures, once so many seconds have passed since the first frame.
    pub fn report(&self, seconds: u16, presenter: &str) -> Option<String> {
        let first_frame = self.first_frame?;
        let flown = first_frame.elapsed();
        let [window, land] = self.sizes.map(|size| format!("{}x{}", size.x, size.y));
        (flown > Duration::from_secs(seconds.into())).then(|| {
            format!(
                "presenter    {presenter}\nfirst frame  {:.2} s\nframe rate   {:.1} fps\nwindow       {window}\nland         {land}\n",
                (first_frame - self.start).as_secs_f32(),
                self.frames as f32 / flown.as_secs_f32(),
            )
        })
    }
}
