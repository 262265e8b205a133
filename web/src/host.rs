//! The page in place of an operating system.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::Result;
use skyridge_system::{Answer, Host, set_host};

use crate::bindings;

type Work = Box<dyn FnOnce() + Send>;

/// A module cannot start a thread. The page starts workers, and they wait here for work.
struct Threads {
    work: VecDeque<Work>,
    idle: usize,
}

static THREADS: Mutex<Threads> = Mutex::new(Threads {
    work: VecDeque::new(),
    idle: 0,
});
static HAS_WORK: Condvar = Condvar::new();

/// Where the Earth's tiles come from, if not from their usual place.
pub static EARTH_URL: OnceLock<String> = OnceLock::new();

fn threads() -> MutexGuard<'static, Threads> {
    THREADS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn hand_out(work: Work) {
    threads().work.push_back(work);
    HAS_WORK.notify_one();
}

pub fn serve() -> ! {
    loop {
        let mut threads = threads();
        threads.idle += 1;
        let waited = HAS_WORK.wait_while(threads, |threads| threads.work.is_empty());
        let mut threads = waited.unwrap_or_else(PoisonError::into_inner);
        threads.idle -= 1;
        let work = threads.work.pop_front();
        drop(threads);
        work.into_iter().for_each(|work| work());
    }
}

/// Waits until so many workers `serve`. They share all work with this thread.
pub fn start(workers: usize) -> Result<()> {
    set_host(&Page);
    std::panic::set_hook(Box::new(|panic| bindings::emit("panic", panic.to_string())));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers + 1);
    let pool = pool.use_current_thread().spawn_handler(|thread| {
        hand_out(Box::new(|| thread.run()));
        Ok(())
    });
    Ok(pool.build_global()?)
}

struct Page;

impl Host for Page {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(bindings::now() / 1e3)
    }

    fn var(&self, name: &str) -> Option<String> {
        EARTH_URL
            .get()
            .filter(|_| name == "SKYRIDGE_EARTH_URL")
            .cloned()
    }

    fn spawn(&self, work: Work) -> io::Result<()> {
        let mut threads = threads();
        if threads.idle <= threads.work.len() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        threads.work.push_back(work);
        HAS_WORK.notify_one();
        Ok(())
    }

    fn length(&self, path: &Path) -> io::Result<Option<u64>> {
        bindings::length(&path.to_string_lossy())
    }

    fn read(&self, path: &Path, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        bindings::read(&path.to_string_lossy(), offset, bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let names = bindings::list(&folder.to_string_lossy())?;
        Ok(names.into_iter().map(Into::into).collect())
    }

    fn fetch(&self, url: &str, waits: bool) -> io::Result<Answer> {
        bindings::fetch(url, waits)
    }
}
