//! What needs a process of its own. Each test runs itself again, as the child.

use std::process::{Child, Command, Stdio};
use std::{env, thread};

use tempfile::tempdir;

use super::server::{TestServer, png, reply};
use super::*;
use crate::network::request;
use crate::outcome::Outcome;

const ADDRESS: &str = "SKYRIDGE_TEST_ADDRESS";
const CACHE: &str = "SKYRIDGE_TEST_CACHE";

fn child(variables: &[(&str, &str)]) -> Child {
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .args(["--exact", thread::current().name().unwrap()])
        .stdout(Stdio::null());
    for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    command.envs(variables.iter().copied()).spawn().unwrap()
}

#[test]
fn processes_share_a_cache_though_one_is_killed() {
    if let (Ok(address), Ok(cache)) = (env::var(ADDRESS), env::var(CACHE)) {
        let options = NetworkOptions {
            cache_limit: 20 * 4096,
            ..options(cache)
        };
        let tiles = Tiles::at_address(&address, &options).unwrap();
        for x in (0..100).chain((0..100).rev()) {
            assert_eq!(
                tiles.get(7, x, 0).unwrap(),
                Some(png(&format!("/7/{x}/0.png")))
            );
        }
        return;
    }
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    let variables = [
        (ADDRESS, &*server.address()),
        (CACHE, cache.path().to_str().unwrap()),
    ];
    let [mut killed, mut first, mut second] = [(); 3].map(|()| child(&variables));
    while server.requests().len() < 30 && killed.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert!(first.wait().unwrap().success() & second.wait().unwrap().success());
    assert!((10..=25).contains(&files(&cache).len()));
}

#[test]
fn the_proxy_is_used_except_for_loopback() {
    if let (Ok(address), Ok(cache)) = (env::var(ADDRESS), env::var(CACHE)) {
        assert!(open(&address, cache).get(0, 0, 0).unwrap().is_some());
        // The same server, taken for a distant one.
        let outcome = request::send(
            &request::agent(false, &QUICK),
            &address.replace(['{', '}'], ""),
        );
        assert!(matches!(outcome, Outcome::Failed(_)));
        return;
    }
    let (server, proxy) = (
        TestServer::sound(),
        TestServer::answering(|_| reply(502, &[], b"")),
    );
    let cache = tempdir().unwrap();
    let mut child = child(&[
        (ADDRESS, &server.address()),
        (CACHE, cache.path().to_str().unwrap()),
        ("HTTP_PROXY", &proxy.origin()),
    ]);
    assert!(child.wait().unwrap().success());
    assert_eq!((server.requests().len(), proxy.requests().len()), (1, 1));
}
