//! Settings for tile servers and their cache.

use std::path::PathBuf;

/// How a tile server is used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkOptions {
    /// Where fetched tiles are kept. `None` is `skyridge/tiles` in the system's cache folder.
    pub cache: Option<PathBuf>,
    /// Fetch nothing, and use only the cache.
    pub offline: bool,
    /// The most bytes that the cache holds, for all addresses together. The default is 2 GB.
    pub cache_limit: u64,
}

impl Default for NetworkOptions {
    fn default() -> Self {
        Self {
            cache: None,
            offline: false,
            cache_limit: 2_000_000_000,
        }
    }
}
