//! The native side of the browser's benchmark, `web/bench/run.js`.
//!
//! It prints the seconds of the tour's lap. Then, for each time that it reads, it draws that frame and prints the
//! milliseconds that this took. Its arguments are the vector level and the number of threads.

use std::{env, hint::black_box, io, time::Instant};

use anyhow::{Result, bail};
use skyridge::{Frame, Renderer, Stage, instruments::Page, world::Shot};

const SIZE: [u32; 2] = [1920, 1080];

fn main() -> Result<()> {
    let [_, level, threads, ..] = &Vec::from_iter(env::args())[..] else {
        bail!("give a vector level and a number of threads");
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?);
    let (pool, stage, mut renderer) = (pool.build()?, Stage::built_in(), Renderer::new());
    renderer.simd = level.parse()?;
    let mut pixels = vec![[0; 4]; (SIZE[0] * SIZE[1]) as usize];
    println!("{}", stage.tour().lap());
    for line in io::stdin().lines() {
        let time = line?.parse()?;
        let mut shot = Shot::new(stage.fitted(stage.tour().camera(time)), time);
        shot.page = Some(Page::Flight);
        let frame = Frame::new(black_box(&mut pixels), SIZE[0], SIZE[1]);
        let start = Instant::now();
        pool.install(|| stage.draw(&mut renderer, &shot, frame))?;
        println!("{}", start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}
