use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use tempfile::tempdir;

use super::server::{TestServer, ok, png, reply};
use super::*;
use crate::network::client::{ATTEMPTS, FAILURES_IN_A_ROW};

const ACCESS_DENIED: &[u8] = b"<?xml?><Error><Code>AccessDenied</Code></Error>";

fn failure(tiles: &Tiles, x: u32) -> String {
    tiles.get(8, x, 0).unwrap_err().to_string()
}

#[test]
fn a_request_names_the_tile_and_the_program() {
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    let address = server.origin().to_uppercase() + "/{z}/{x}/{-y}?row={y}";
    let tiles = Tiles::at_address(&address, &options(&cache)).unwrap();
    assert_eq!((tiles.format(), tiles.zooms()), ("tile server", &[][..]));
    assert_eq!(tiles.get(3, 8, 0).unwrap(), None);
    assert!(server.requests().is_empty());

    assert_eq!(tiles.get(3, 1, 2).unwrap(), Some(png("/3/1/5?row=2")));
    let agent = concat!("user-agent: skyridge/", env!("CARGO_PKG_VERSION"));
    assert!(server.requests()[0].head.to_lowercase().contains(agent));
}

#[test]
fn a_process_makes_four_requests_at_once_at_most() {
    static NOW: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    let server = TestServer::answering(|request| {
        MOST.fetch_max(NOW.fetch_add(1, SeqCst) + 1, SeqCst);
        thread::sleep(Duration::from_millis(40));
        NOW.fetch_sub(1, SeqCst);
        ok(&png(&request.path))
    });
    let cache = tempdir().unwrap();
    thread::scope(|scope| {
        for x in 0..16 {
            let tiles = open(&server.address(), &cache);
            scope.spawn(move || tiles.get(4, x, 0).unwrap().unwrap());
        }
    });
    assert!((1..=4).contains(&MOST.load(SeqCst)));
}

#[test]
fn a_bad_answer_is_an_error_and_is_not_kept() {
    let whole = png("pixels");
    let sent = ok(&whole);
    for (answer, cause, attempts) in [
        (ok(b"<!DOCTYPE html>\n<h1>Log in</h1>"), "page of text", 1),
        (ok(br#"{"message": "no"}"#), "page of text", 1),
        (ok(b"II*\0\x08\0\0\0"), "not a PNG, WebP or JPEG", 1),
        (ok(&vec![0; 33 << 20]), "larger than 32 MB", 1),
        (reply(405, &[], b""), "405 Method Not Allowed", 1),
        (reply(401, &[], b""), "key in the address may be wrong", 1),
        (reply(403, &[], b""), "key in the address may be wrong", 1),
        (
            reply(302, &["Location: /again"], b""),
            "redirects too many times",
            6,
        ),
        (b"hello\r\n\r\n".to_vec(), "not valid HTTP", 1),
        (ok(b""), "empty", ATTEMPTS),
        (
            ok(&whole[..whole.len() - 1]),
            "picture is cut off",
            ATTEMPTS,
        ),
        (
            sent[..sent.len() - 1].to_vec(),
            "answer was cut off",
            ATTEMPTS,
        ),
        (Vec::new(), "answer was cut off", ATTEMPTS),
        (reply(503, &[], b""), "503 Service Unavailable", ATTEMPTS),
    ] {
        let (server, cache) = (
            TestServer::answering(move |_| answer.clone()),
            tempdir().unwrap(),
        );
        let message = failure(&open(&server.address(), &cache), 0);
        assert!(
            message.starts_with(&server.address()) && message.contains(cause),
            "{message}"
        );
        assert_eq!(server.requests().len(), attempts as usize, "{message}");
        assert!(files(&cache).is_empty(), "{message}");
    }
}

#[test]
fn passing_failures_are_tried_again_after_longer_and_longer() {
    let server = TestServer::answering(|request| match request.index {
        0 => reply(500, &[], b""),
        1 => reply(429, &["Retry-After: soon"], b""),
        2 => Vec::new(),
        _ => ok(&png("at last")),
    });
    let (cache, back_off) = (tempdir().unwrap(), Duration::from_millis(30));
    let tiles = open_with(&server.address(), &cache, Patience { back_off, ..QUICK });
    assert_eq!(tiles.get(0, 0, 0).unwrap(), Some(png("at last")));
    for (pair, times) in server.requests().windows(2).zip([1, 2, 4]) {
        assert!(pair[1].time - pair[0].time >= back_off * times);
    }
}

#[test]
fn retry_after_is_honoured_in_seconds_and_as_a_date() {
    let date = [
        "Date: Sun, 06 Nov 1994 08:49:37 GMT",
        "Retry-After: Sun, 06 Nov 1994 08:49:38 GMT",
    ];
    for headers in [vec!["Retry-After: 1"], date.to_vec()] {
        let server = TestServer::answering(move |request| match request.index {
            0 => reply(429, &headers, b""),
            _ => ok(&png("")),
        });
        let cache = tempdir().unwrap();
        assert!(
            open(&server.address(), &cache)
                .get(0, 0, 0)
                .unwrap()
                .is_some()
        );
        let requests = server.requests();
        assert!(requests[1].time - requests[0].time >= Duration::from_secs(1));
    }
}

#[test]
fn retry_after_is_capped_and_holds_for_other_tiles() {
    let answer = reply(503, &[&format!("Retry-After: {}", u64::MAX)], b"");
    let (server, cache) = (
        TestServer::answering(move |_| answer.clone()),
        tempdir().unwrap(),
    );
    let retry_after = Duration::from_millis(100);
    let tiles = open_with(
        &server.address(),
        &cache,
        Patience {
            retry_after,
            ..QUICK
        },
    );
    assert!(failure(&tiles, 0).contains("503") && failure(&tiles, 1).contains("503"));
    let requests = server.requests();
    assert!(
        requests
            .windows(2)
            .all(|pair| pair[1].time - pair[0].time >= retry_after)
    );
}

#[test]
fn a_silent_server_gives_every_tile_the_same_error_after_one_wait() {
    let server = TestServer::serving(|_, stream| drop(stream.read(&mut [0])));
    let (cache, silence) = (tempdir().unwrap(), Duration::from_millis(200));
    let tiles = &open_with(&server.address(), &cache, Patience { silence, ..QUICK });
    let expected = &format!("{}: the server did not answer in time", server.address());
    thread::scope(|scope| {
        for x in 0..20 {
            scope.spawn(move || assert_eq!(&failure(tiles, x), expected));
        }
    });
    assert!(server.requests().len() <= 4);
}

#[test]
fn an_answer_that_trickles_is_given_up() {
    let server = TestServer::serving(|_, stream| {
        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
        while stream.write_all(b".").is_ok() {
            thread::sleep(Duration::from_millis(10));
        }
    });
    let (cache, response) = (tempdir().unwrap(), Duration::from_millis(200));
    let tiles = open_with(&server.address(), &cache, Patience { response, ..QUICK });
    assert!(failure(&tiles, 0).contains("did not answer in time"));
}

#[test]
fn a_closed_port_is_an_error() {
    // The near end of a connection takes no calls, and keeps its port from other tests.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = format!("http://{}/{{z}}/{{x}}/{{y}}", held.local_addr().unwrap());
    let message = failure(&open(&address, tempdir().unwrap()), 0);
    assert_eq!(
        message,
        address + ": the server cannot be reached (connection refused)"
    );
}

#[test]
fn a_server_without_tls_is_an_error_for_https() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!(
        "https://{}/{{z}}/{{x}}/{{y}}",
        listener.local_addr().unwrap()
    );
    thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        stream
            .write_all(&reply(400, &[], b""))
            .and_then(|()| stream.read_to_end(&mut Vec::new()))
    });
    let message = failure(&open(&address, tempdir().unwrap()), 0);
    assert!(message.contains("no secure connection"), "{message}");
}

#[test]
fn a_server_is_left_alone_only_after_several_failures_and_only_for_a_while() {
    for (rest, recovers) in [(QUICK.rest, false), (Duration::ZERO, true)] {
        let server = TestServer::answering(|request| match request.path.starts_with("/8/") {
            true => reply(500, &[], b""),
            false => ok(&png("")),
        });
        let cache = tempdir().unwrap();
        let tiles = open_with(&server.address(), &cache, Patience { rest, ..QUICK });
        assert!(failure(&tiles, 0).contains("tile 8/0/0"));
        assert!(tiles.get(7, 0, 0).is_ok());
        assert!((0..FAILURES_IN_A_ROW).all(|x| failure(&tiles, x).contains("500")));
        assert_eq!(tiles.get(6, 0, 0).is_ok(), recovers);
        assert!(tiles.get(7, 0, 0).is_ok(), "the cache still serves");
    }
}

#[test]
fn access_denied_is_a_missing_tile_only_in_a_public_bucket() {
    let bucket = |is_public| {
        TestServer::answering(
            move |request| match is_public && request.path.starts_with("/0/") {
                true => ok(&png("")),
                false => reply(403, &[], ACCESS_DENIED),
            },
        )
    };
    let (public, private, cache) = (bucket(true), bucket(false), tempdir().unwrap());
    assert_eq!(open(&public.address(), &cache).get(8, 0, 0).unwrap(), None);
    for address in [private.address(), public.address() + "?signature=old"] {
        assert!(failure(&open(&address, &cache), 0).contains("key in the address may be wrong"));
    }
}

#[test]
fn keys_reach_the_server_and_nothing_else() {
    let server = TestServer::answering(|request| {
        let (path, echo) = (&request.path, request.head.as_bytes());
        let redirect = |to: &str| reply(302, &[&format!("Location: {to}")], b"");
        match path.split('/').nth(3).unwrap_or_default() {
            "0" => ok(&png("")),
            "1" => reply(404, &[], echo),
            "2" => reply(403, &[], echo),
            "3" => ok(echo),
            "4" => redirect(path),
            "5" => redirect("http://[SECRET /"),
            "6" => redirect("SECRET://127.0.0.1/"),
            _ => echo.to_vec(),
        }
    });
    let origin = server.origin().replace("//", "//SECRET:SECRET@");
    let address = origin + "/SECRET0123456789/{z}/{x}/{y}.png?key=SECRET";
    let cache = tempdir().unwrap();
    let tiles = open(&address, &cache);
    let mut shown = format!(
        "{tiles:?} {} {:?}",
        tiles.name(),
        Tiles::open(address.as_ref())
    );
    for x in 0..8 {
        let result = tiles.get(8, x, 0);
        assert_eq!(result.is_ok(), x < 2);
        shown += &format!("{result:?}");
    }
    for file in files(&cache) {
        shown += &format!(
            "{file:?} {}",
            String::from_utf8_lossy(&fs::read(&file).unwrap())
        );
    }
    assert!(!shown.to_uppercase().contains("SECRET"), "{shown}");
    let first = &server.requests()[0];
    assert_eq!(first.path, "/SECRET0123456789/8/0/0.png?key=SECRET");
    assert!(first.head.contains("Basic U0VDUkVUOlNFQ1JFVA=="));
}
