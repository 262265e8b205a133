//! How many requests run at once, and how long a server is waited for.

use std::time::Duration;

pub const MAX_REQUESTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Patience {
    /// For a connection, or for the next bytes.
    pub silence: Duration,
    /// For a whole response.
    pub response: Duration,
    /// Before the second attempt. It doubles for each one after.
    pub back_off: Duration,
    /// No attempt starts later than this after the first, not counting `Retry-After`.
    pub retrying: Duration,
    /// The most that `Retry-After` holds up one tile.
    pub retry_after: Duration,
    /// How long a server that is down is left alone.
    pub rest: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            silence: Duration::from_secs(8),
            response: Duration::from_secs(60),
            back_off: Duration::from_millis(250),
            retrying: Duration::from_secs(8),
            retry_after: Duration::from_secs(30),
            rest: Duration::from_secs(15),
        }
    }
}
