//! Threads that make the blocks for which a live view does not wait.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use skyridge_terrain::source::SourceError;

use super::Stream;
use super::blocks::Key;

/// Most of their time may go on waiting for a server.
const THREADS: usize = 4;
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
            let thread =
                std::thread::Builder::new().spawn(move || while load_one(&stream).is_some() {});
            queue.threads += usize::from(thread.is_ok());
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

/// `None` when the thread is to end.
fn load_one(stream: &Weak<Stream>) -> Option<()> {
    let stream = stream.upgrade()?;
    let mut queue = stream.loader.queue();
    let (before, now) = (queue.wanted.len(), Instant::now());
    queue
        .wanted
        .retain(|_, asked| now.duration_since(*asked) < PATIENCE);
    queue.settled += (before - queue.wanted.len()) as u64;
    // The land's shape before its light, and coarse before fine.
    let Some(&key) = queue.wanted.keys().max_by_key(|key| (key.kind, key.level)) else {
        queue.threads -= 1;
        return None;
    };
    queue.wanted.remove(&key);
    queue.begun.insert(key);
    drop(queue);

    let failure = stream.block(key).err();
    if let Some(error) = &failure {
        stream.loader.queue().failure = Some((error.clone(), Instant::now()));
        std::thread::sleep(PAUSE);
    }
    let mut queue = stream.loader.queue();
    queue.begun.remove(&key);
    queue.settled += 1;
    Some(())
}
