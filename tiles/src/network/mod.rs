//! Tile servers: the cache first, and then the network.

mod cache;
mod client;
mod limits;
mod request;
#[cfg(test)]
pub mod tests;

use cache::Cache;
use client::Client;
use limits::Patience;

use crate::address::Address;
use crate::error::Result;
use crate::source::{Pyramid, Source};
use crate::tile::Tile;
use crate::{Error, NetworkOptions};

struct Server {
    address: Address,
    /// `None` on a system without a cache folder.
    cache: Option<Cache>,
    /// `None` when offline.
    client: Option<Client>,
}

/// The address without its keys, and the pyramid there.
pub fn open(
    template: &str,
    options: &NetworkOptions,
    patience: Patience,
) -> std::result::Result<(String, Pyramid), Error> {
    let address = Address::parse(template)?;
    let name = address.name.clone();
    let root = options
        .cache
        .clone()
        .or_else(|| Some(dirs::cache_dir()?.join("skyridge/tiles")));
    let cache = root
        .as_ref()
        .map(|root| Cache::new(root, &address.hash(), options.cache_limit));
    if options.offline && cache.as_ref().is_none_or(Cache::is_empty) {
        let place = root
            .map(|root| format!(" in {}", root.display()))
            .unwrap_or_default();
        let cause = format!("offline, and the cache{place} has nothing from this address");
        return Err(Error::new(&name, cause));
    }
    let client = (!options.offline).then(|| Client::new(address.is_loopback, patience));
    let server = Server {
        address,
        cache,
        client,
    };
    Ok((name, Pyramid::on_server(server)))
}

impl Source for Server {
    fn get(&self, tile: Tile) -> Result<Option<Vec<u8>>> {
        if let Some(cache) = &self.cache {
            let bytes = cache.get(tile);
            if bytes.is_some() || cache.is_missing(tile) {
                return Ok(bytes);
            }
        }
        let Some(client) = &self.client else {
            return Ok(None);
        };
        let outcome = client.fetch(&self.address.url(tile))?;
        let bytes = outcome.bytes(tile, &self.address, self)?;
        if let Some(cache) = &self.cache {
            // A full or read-only disk costs only another fetch.
            let _ = cache.put(tile, bytes.as_deref());
        }
        Ok(bytes)
    }

    fn forget(&self, tile: Tile) {
        if let Some(cache) = &self.cache {
            cache.remove(tile);
        }
    }
}
