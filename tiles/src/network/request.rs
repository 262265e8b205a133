//! One request, and what its outcome means.

use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use ureq::http::{HeaderMap, StatusCode};
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

use super::limits::{MAX_REQUESTS, Patience};
use super::picture::{self, Body};
use crate::source::{read_bounded, too_large};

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
    TimedOut,
}

pub const REFUSED: &str = "a key in the address may be wrong or missing";

pub fn agent(is_loopback: bool, patience: &Patience) -> Agent {
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange")]
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("skyridge/", env!("CARGO_PKG_VERSION")))
        .proxy(if is_loopback {
            None
        } else {
            Proxy::try_from_env()
        })
        .http_status_as_error(false)
        .max_redirects(5)
        .max_idle_connections_per_host(MAX_REQUESTS)
        .timeout_resolve(Some(patience.silence))
        .timeout_connect(Some(patience.silence))
        .timeout_recv_response(Some(patience.silence))
        .timeout_per_read(Some(patience.silence))
        .timeout_global(Some(patience.response))
        .build()
        .into()
}

pub fn send(agent: &Agent, url: &str) -> Outcome {
    exchange(agent, url).unwrap_or_else(explain)
}

fn exchange(agent: &Agent, url: &str) -> Result<Outcome, ureq::Error> {
    let (head, mut body) = agent.get(url).call()?.into_parts();
    // Reading a short error page to its end also frees the connection for the next request.
    let mut page = || {
        body.with_config()
            .limit(16 << 10)
            .read_to_vec()
            .unwrap_or_default()
    };
    let answered = format!("the server answered {}", status_text(head.status));
    Ok(match head.status.as_u16() {
        200 => judge(read_bounded(body.into_reader())?),
        // Some servers answer 400 or 422 beyond their finest zoom.
        204 | 400 | 404 | 410 | 422 => {
            page();
            Outcome::Missing
        }
        403 if String::from_utf8_lossy(&page()).contains("<Code>AccessDenied</Code>") => {
            Outcome::AccessDenied
        }
        401 | 403 => failed(Kind::Final, &format!("{answered}; {REFUSED}")),
        408 | 429 | 500..=599 => failed(Kind::Passing(retry_after(&head.headers)), &answered),
        _ => failed(Kind::Final, &answered),
    })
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

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    if let Ok(seconds) = text("retry-after")?.parse() {
        return Some(Duration::from_secs(seconds));
    }
    // By the server's own clock, since ours may differ.
    date("retry-after")?
        .duration_since(date("date").unwrap_or_else(SystemTime::now))
        .ok()
}

fn explain(error: ureq::Error) -> Outcome {
    use ureq::Error as E;
    const TIMED_OUT: &str = "the server did not answer in time";
    const NO_HOST: &str = "the host was not found; check the address and the network";
    const NO_TLS: &str = "no secure connection could be made; check the server's certificate";
    match error {
        E::Timeout(_) => failed(Kind::TimedOut, TIMED_OUT),
        E::HostNotFound => failed(Kind::Unreachable, NO_HOST),
        E::ConnectionFailed => failed(Kind::Unreachable, "the server cannot be reached"),
        E::ConnectProxyFailed(_) => failed(Kind::Unreachable, "the proxy did not connect"),
        E::Tls(_) | E::Rustls(_) => failed(Kind::Final, NO_TLS),
        E::TooManyRedirects => failed(Kind::Final, "the server redirects too many times"),
        E::Io(error) => match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => failed(Kind::TimedOut, TIMED_OUT),
            ErrorKind::FileTooLarge => failed(Kind::Final, &too_large().to_string()),
            // This is how rustls's errors arrive.
            ErrorKind::InvalidData => failed(Kind::Final, NO_TLS),
            ErrorKind::UnexpectedEof
            | ErrorKind::ConnectionReset
            | ErrorKind::ConnectionAborted
            | ErrorKind::Interrupted
            | ErrorKind::BrokenPipe => failed(Kind::Passing(None), "the answer was cut off"),
            // A failed look-up has no kind of its own.
            _ if error.to_string().contains("lookup") => failed(Kind::Unreachable, NO_HOST),
            kind => failed(
                Kind::Unreachable,
                &format!("the server cannot be reached ({kind})"),
            ),
        },
        _ => failed(
            Kind::Final,
            "the server's answer or redirect is not valid HTTP",
        ),
    }
}

fn failed(kind: Kind, cause: &str) -> Outcome {
    Outcome::Failed(Failure {
        cause: cause.into(),
        kind,
    })
}
