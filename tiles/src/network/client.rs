//! When to ask a server, when to ask again, and when to give up.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ureq::Agent;

use super::limits::{MAX_REQUESTS, Patience};
use super::request;
use crate::outcome::{Failure, Kind, Outcome};

pub const ATTEMPTS: u32 = 5;
/// One tile may be broken on a sound server. This many in a row mean that the server is down.
pub const FAILURES_IN_A_ROW: u32 = 3;

pub struct Client {
    agent: Agent,
    patience: Patience,
    health: Mutex<Health>,
}

#[derive(Default)]
struct Health {
    /// `Retry-After` holds for every thread, not only the one that was told.
    paused_until: Option<Instant>,
    failures: u32,
    /// Since when, and why. Without it, each of a frame's tiles would wait out its own time-out.
    down: Option<(Instant, String)>,
}

impl Client {
    pub fn new(is_loopback: bool, patience: Patience) -> Self {
        Self {
            agent: request::agent(is_loopback, &patience),
            patience,
            health: Mutex::default(),
        }
    }

    /// The last attempt's outcome. An error is about the server, and is the same for every tile.
    pub fn fetch(&self, url: &str) -> Result<Outcome, String> {
        // Held between attempts too, so that backing off does lighten the server's load.
        let _permit = Permit::take();
        let outcome = self.attempts(url)?;
        let mut health = self.health();
        match &outcome {
            Outcome::Failed(Failure { cause, kind }) if *kind != Kind::Final => {
                health.failures = health.failures.saturating_add(1);
                if !matches!(kind, Kind::Passing(_)) || health.failures >= FAILURES_IN_A_ROW {
                    health.down = Some((Instant::now(), cause.clone()));
                    return Err(cause.clone());
                }
            }
            _ => (health.failures, health.down) = (0, None),
        }
        Ok(outcome)
    }

    fn attempts(&self, url: &str) -> Result<Outcome, String> {
        let start = Instant::now();
        let mut paused = Duration::ZERO;
        let mut attempt = 1;
        loop {
            paused += self.wait_for_server(self.patience.retry_after - paused)?;
            let outcome = request::send(&self.agent, url);
            let asked = match &outcome {
                Outcome::Failed(Failure {
                    kind: Kind::Passing(asked),
                    ..
                }) => *asked,
                Outcome::Failed(Failure {
                    kind: Kind::Unreachable,
                    ..
                }) => None,
                _ => return Ok(outcome),
            };
            if let Some(asked) = asked {
                let until = Instant::now() + asked.min(self.patience.retry_after);
                let mut health = self.health();
                health.paused_until = health.paused_until.max(Some(until));
            }
            let back_off = self.patience.back_off * (1 << (attempt - 1));
            let is_late = start.elapsed() + back_off > self.patience.retrying + paused;
            let has_waited_enough =
                asked.is_some() && paused + back_off >= self.patience.retry_after;
            if attempt == ATTEMPTS || is_late || has_waited_enough {
                return Ok(outcome);
            }
            if asked.is_none_or(|asked| asked < back_off) {
                thread::sleep(back_off);
            }
            attempt += 1;
        }
    }

    /// Sits out any `Retry-After`, and tells how long that took.
    fn wait_for_server(&self, most: Duration) -> Result<Duration, String> {
        let mut waited = Duration::ZERO;
        loop {
            let health = self.health();
            if let Some((since, cause)) = &health.down
                && since.elapsed() < self.patience.rest
            {
                return Err(cause.clone());
            }
            let left = health.paused_until.map(|until| until - Instant::now());
            drop(health);
            let wait = left.unwrap_or_default().min(most - waited);
            if wait.is_zero() {
                return Ok(waited);
            }
            thread::sleep(wait);
            waited += wait;
        }
    }

    fn health(&self) -> MutexGuard<'_, Health> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One of the process's [`MAX_REQUESTS`] turns.
struct Permit;

static TAKEN: Mutex<usize> = Mutex::new(0);
static RETURNED: Condvar = Condvar::new();

impl Permit {
    fn take() -> Self {
        let taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = RETURNED.wait_while(taken, |taken| *taken == MAX_REQUESTS);
        *taken.unwrap_or_else(PoisonError::into_inner) += 1;
        Self
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *TAKEN.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        RETURNED.notify_one();
    }
}
