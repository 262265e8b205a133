//! Threads that make the blocks for which a live view does not wait.

use std::sync::{Arc, Weak};
use std::time::Duration;

use skyridge_system::{self as system, Instant};
use skyridge_terrain::source::SourceError;

use super::Stream;
use super::blocks::Key;
use super::queue::Queue;

/// Most of their time may go on waiting for a server.
const THREADS: usize = 4;
/// Without threads, the blocks that may be waiting for a server at once.
const MOST_POSTPONED: usize = 6;
/// A block that no frame has asked for in this long is out of sight again.
const PATIENCE: Duration = Duration::from_secs(2);
/// After a failure, nothing is tried for this long.
const PAUSE: Duration = Duration::from_secs(3);

impl Stream {
    pub(super) fn request(self: &Arc<Self>, key: Key) {
        let mut queue = self.loader.queue();
        if !queue.begun.contains(&key) {
            queue.wanted.insert(key, Instant::now());
        }
        if queue.threads < THREADS.min(queue.wanted.len()) {
            let stream = Arc::downgrade(self);
            let thread = system::spawn(move || while load_one(&stream).is_some() {});
            queue.threads += usize::from(thread.is_ok());
        }
    }

    /// Where no thread could be started, makes blocks here until the time is up.
    pub fn load_for(&self, time: Duration) {
        let (start, mut postponed) = (Instant::now(), Vec::new());
        while start.elapsed() < time && postponed.len() < MOST_POSTPONED {
            let mut queue = self.loader.queue();
            let has_failed = |(_, when): &(_, Instant)| when.elapsed() < PAUSE;
            if queue.threads > 0 || queue.failure.as_ref().is_some_and(has_failed) {
                return;
            }
            let Some(key) = queue.begin(|key| !postponed.contains(key)) else {
                return;
            };
            drop(queue);

            let made = system::without_waiting(|| self.block(key));
            let mut queue = self.loader.queue();
            match made {
                None => {
                    queue.begun.remove(&key);
                    queue.wanted.insert(key, Instant::now());
                    postponed.push(key);
                    continue;
                }
                Some(Err(error)) => queue.failure = Some((error, Instant::now())),
                Some(Ok(_)) => {}
            }
            queue.end(key);
        }
    }

    /// Changes whenever a block that was asked for has come, or has been given up.
    pub fn settled(&self) -> u64 {
        self.loader.queue().settled
    }

    /// Why the last block that was tried did not come, if that was not long ago.
    pub fn failure(&self) -> Option<SourceError> {
        let failure = self.loader.queue().failure.clone();
        failure
            .filter(|(_, when)| when.elapsed() < 5 * PAUSE)
            .map(|(error, _)| error)
    }
}

impl Queue {
    /// Begins the most urgent block for which `may_begin` holds.
    fn begin(&mut self, may_begin: impl Fn(&Key) -> bool) -> Option<Key> {
        let (before, now) = (self.wanted.len(), Instant::now());
        self.wanted
            .retain(|_, asked| now.duration_since(*asked) < PATIENCE);
        self.settled += (before - self.wanted.len()) as u64;
        // The land's shape before its light, and coarse before fine.
        let wanted = self.wanted.keys().copied().filter(may_begin);
        let key = wanted.max_by_key(|key| (key.kind, key.level))?;
        self.wanted.remove(&key);
        self.begun.insert(key);
        Some(key)
    }

    fn end(&mut self, key: Key) {
        self.begun.remove(&key);
        self.settled += 1;
    }
}

/// `None` when the thread is to end.
fn load_one(stream: &Weak<Stream>) -> Option<()> {
    let stream = stream.upgrade()?;
    let mut queue = stream.loader.queue();
    let Some(key) = queue.begin(|_| true) else {
        queue.threads -= 1;
        return None;
    };
    drop(queue);

    if let Err(error) = stream.block(key) {
        stream.loader.queue().failure = Some((error, Instant::now()));
        system::sleep(PAUSE);
    }
    stream.loader.queue().end(key);
    Some(())
}
