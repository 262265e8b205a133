//! These are inside the crate so that they can shorten its waits.

mod caching;
mod fetching;
mod processes;
pub mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::limits::Patience;
use crate::{NetworkOptions, Tiles};

/// Quick to retry, and too patient for a busy machine to matter.
const QUICK: Patience = Patience {
    silence: Duration::from_secs(60),
    response: Duration::from_secs(60),
    back_off: Duration::from_millis(1),
    retrying: Duration::from_secs(60),
    retry_after: Duration::from_secs(60),
    rest: Duration::from_secs(60),
};

fn options(cache: impl AsRef<Path>) -> NetworkOptions {
    NetworkOptions {
        cache: Some(cache.as_ref().into()),
        ..Default::default()
    }
}

fn open(address: &str, cache: impl AsRef<Path>) -> Tiles {
    open_with(address, cache, QUICK)
}

fn open_with(address: &str, cache: impl AsRef<Path>, patience: Patience) -> Tiles {
    let (name, pyramid) = super::open(address, &options(cache), patience).unwrap();
    Tiles { name, pyramid }
}

/// Every file under a folder, in order.
fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = paths
        .flat_map(|path| {
            if path.is_dir() {
                files(path)
            } else {
                vec![path]
            }
        })
        .collect();
    found.sort();
    found
}
