//! What a web page gives in place of an operating system.

mod files;
mod host;

use std::cell::Cell;
use std::env::VarError;
use std::io;
use std::time::Duration;

pub use files::{DirEntry, File, Metadata, canonicalize, metadata, read_dir};
use host::host;
pub use host::{Answer, Host, set_host};

/// A reading of the host's clock.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Instant(Duration);

impl Instant {
    /// The present.
    pub fn now() -> Self {
        Self(host().map_or(Duration::ZERO, |host| host.now()))
    }

    /// Zero, if `earlier` is not.
    pub fn duration_since(&self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    /// The time since this reading.
    pub fn elapsed(&self) -> Duration {
        Self::now().duration_since(*self)
    }
}

/// A setting that a program would read from its environment.
pub fn var(name: &str) -> Result<String, VarError> {
    let value = host().ok().and_then(|host| host.var(name));
    value.ok_or(VarError::NotPresent)
}

/// Starts a thread that nothing will wait for. It fails in a page that has no threads.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    host()?.spawn(Box::new(work))
}

/// Only for a thread that [`spawn`] has started.
pub fn sleep(time: Duration) {
    std::thread::sleep(time);
}

thread_local! {
    /// Within `without_waiting`: whether an answer has been missed.
    static HAS_MISSED: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Does the work, and gives `None` if it needed an answer that has not come yet. The request
/// goes on, so that the same work can be done later.
pub fn without_waiting<T>(work: impl FnOnce() -> T) -> Option<T> {
    let outer = HAS_MISSED.replace(Some(false));
    let result = work();
    (HAS_MISSED.replace(outer) == Some(false)).then_some(result)
}

/// Gets what is at an address.
pub fn fetch(url: &str) -> io::Result<Answer> {
    let answer = host()?.fetch(url, HAS_MISSED.get().is_none());
    if matches!(&answer, Err(error) if error.kind() == io::ErrorKind::WouldBlock) {
        HAS_MISSED.set(Some(true));
    }
    answer
}
