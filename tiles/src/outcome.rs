//! What a server's answer means.

use std::time::Duration;

use http::StatusCode;

use crate::address::Address;
use crate::error::Result;
use crate::picture::{self, Body};
use crate::source::Source;
use crate::tile::Tile;

pub enum Outcome {
    Found(Vec<u8>),
    Missing,
    /// S3's 403, which it also gives for a missing file when a bucket may not be listed.
    AccessDenied,
    Failed(Failure),
}

pub struct Failure {
    /// Always our own words: those of ureq or the server may repeat the address.
    pub cause: String,
    #[cfg_attr(not(feature = "network"), expect(dead_code))]
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Asking again would give the same.
    Final,
    /// It may pass, perhaps after a wait that the server has named.
    Passing(Option<Duration>),
    /// No connection could be made.
    Unreachable,
    #[cfg(feature = "network")]
    TimedOut,
}

const REFUSED: &str = "a key in the address may be wrong or missing";

impl Outcome {
    /// The start of the body is enough, unless the status is 200.
    pub fn of(status: StatusCode, body: Vec<u8>, retry_after: Option<Duration>) -> Self {
        let answered = format!("the server answered {}", status_text(status));
        match status.as_u16() {
            200 => judge(body),
            // Some servers answer 400 or 422 beyond their finest zoom.
            204 | 400 | 404 | 410 | 422 => Self::Missing,
            403 if String::from_utf8_lossy(&body).contains("<Code>AccessDenied</Code>") => {
                Self::AccessDenied
            }
            401 | 403 => failed(Kind::Final, &format!("{answered}; {REFUSED}")),
            408 | 429 | 500..=599 => failed(Kind::Passing(retry_after), &answered),
            _ => failed(Kind::Final, &answered),
        }
    }

    /// The tile's bytes, or `None` if the server has no such tile.
    pub fn bytes(self, tile: Tile, at: &Address, server: &impl Source) -> Result<Option<Vec<u8>>> {
        let top = Tile {
            zoom: 0,
            x: 0,
            y: 0,
        };
        match self {
            Self::Found(bytes) => Ok(Some(bytes)),
            Self::Missing => Ok(None),
            // It means only that, if no key is involved and the bucket gives out its top tile.
            Self::AccessDenied
                if tile != top && !at.may_have_key() && server.get(top)?.is_some() =>
            {
                Ok(None)
            }
            Self::AccessDenied => {
                Err(format!("{tile}: the server answered 403 Forbidden; {REFUSED}").into())
            }
            Self::Failed(failure) => Err(format!("{tile}: {}", failure.cause).into()),
        }
    }
}

fn status_text(status: StatusCode) -> String {
    let code = status.as_u16();
    status
        .canonical_reason()
        .map_or(code.to_string(), |reason| format!("{code} {reason}"))
}

fn judge(bytes: Vec<u8>) -> Outcome {
    match picture::inspect(&bytes) {
        Body::Picture => Outcome::Found(bytes),
        Body::Empty => failed(Kind::Passing(None), "the server sent an empty tile"),
        Body::Damaged => failed(Kind::Passing(None), "the picture is cut off or damaged"),
        Body::Text => failed(Kind::Final, "the server sent a page of text, not a picture"),
        Body::Unknown => failed(Kind::Final, "the answer is not a PNG, WebP or JPEG picture"),
    }
}

pub fn failed(kind: Kind, cause: &str) -> Outcome {
    Outcome::Failed(Failure {
        cause: cause.into(),
        kind,
    })
}
