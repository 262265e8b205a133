//! The one host of a program.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

/// What stands in for the operating system. Any thread may call it.
///
/// Paths are relative, and have no `.` or `..` in them. The top folder is the empty path.
pub trait Host: Sync {
    /// The time since any fixed moment, which is the same for every thread.
    fn now(&self) -> Duration;

    /// A setting that a program would read from its environment.
    fn var(&self, name: &str) -> Option<String>;

    /// Has another thread do the work.
    fn spawn(&self, work: Box<dyn FnOnce() + Send>) -> io::Result<()>;

    /// The length of a file, or `None` for a folder.
    fn length(&self, path: &Path) -> io::Result<Option<u64>>;

    /// Fills `bytes` from a file, which is long enough.
    fn read(&self, path: &Path, offset: u64, bytes: &mut [u8]) -> io::Result<()>;

    /// The names in a folder.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// Unless it `waits`, it fails with [`io::ErrorKind::WouldBlock`] until the answer has come.
    fn fetch(&self, url: &str, waits: bool) -> io::Result<Answer>;
}

/// What a server has sent.
#[derive(Debug)]
pub struct Answer {
    /// As in HTTP.
    pub status: u16,
    /// All of it.
    pub body: Vec<u8>,
}

static HOST: OnceLock<&dyn Host> = OnceLock::new();

/// Only the first call counts.
pub fn set_host(host: &'static dyn Host) {
    HOST.get_or_init(|| host);
}

pub(super) fn host() -> io::Result<&'static dyn Host> {
    HOST.get().copied().ok_or(io::ErrorKind::Unsupported.into())
}
