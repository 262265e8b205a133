//! One request.

use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use ureq::http::{HeaderMap, StatusCode};
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

use super::limits::{MAX_REQUESTS, Patience};
use crate::outcome::{Kind, Outcome, failed};
use crate::source::{read_bounded, too_large};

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
    let bytes = if head.status == StatusCode::OK {
        read_bounded(body.into_reader())?
    } else {
        // Reading a short error page to its end also frees the connection for the next request.
        let page = body.with_config().limit(16 << 10).read_to_vec();
        page.unwrap_or_default()
    };
    Ok(Outcome::of(head.status, bytes, retry_after(&head.headers)))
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
