//! Tile servers from a web page, where the browser keeps the cache and the connections.

use http::StatusCode;

use crate::Error;
use crate::address::Address;
use crate::error::Result;
use crate::outcome::{Kind, Outcome, failed};
use crate::source::{Pyramid, Source};
use crate::tile::Tile;

struct Server(Address);

/// The address without its keys, and the pyramid there.
pub fn open(template: &str) -> std::result::Result<(String, Pyramid), Error> {
    let address = Address::parse(template)?;
    Ok((address.name.clone(), Pyramid::on_server(Server(address))))
}

impl Source for Server {
    fn get(&self, tile: Tile) -> Result<Option<Vec<u8>>> {
        let answer = skyridge_system::fetch(&self.0.url(tile)).ok();
        let outcome = answer.and_then(|answer| {
            let status = StatusCode::from_u16(answer.status).ok()?;
            Some(Outcome::of(status, answer.body, None))
        });
        // A browser does not tell a page which of these it was.
        let cause = "the server cannot be reached, or does not let other sites use its tiles";
        let outcome = outcome.unwrap_or_else(|| failed(Kind::Unreachable, cause));
        outcome.bytes(tile, &self.0, self)
    }
}
