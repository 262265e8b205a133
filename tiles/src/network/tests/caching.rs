use std::fs::File;
use std::time::SystemTime;

use tempfile::tempdir;

use super::server::{TestServer, png, reply};
use super::*;

fn make_old(path: &Path, hours: u64) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(hours))
        .unwrap();
}

fn offline(address: &str, cache: impl AsRef<Path>) -> Result<Tiles, crate::Error> {
    Tiles::at_address(
        address,
        &NetworkOptions {
            offline: true,
            ..options(cache)
        },
    )
}

#[test]
fn a_tile_is_fetched_once_until_it_is_forgotten() {
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    let tiles = || open(&server.address(), &cache);
    for _ in 0..2 {
        assert_eq!(tiles().get(2, 1, 3).unwrap(), Some(png("/2/1/3.png")));
    }
    assert_eq!(server.requests().len(), 1);
    tiles().forget(2, 1, 3);
    assert!(files(&cache).is_empty());
}

#[test]
fn addresses_do_not_share_tiles() {
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    for query in ["?layer=a", "?layer=b"] {
        let found = open(&(server.address() + query), &cache)
            .get(0, 0, 0)
            .unwrap();
        assert_eq!(found, Some(png(&format!("/0/0/0.png{query}"))));
    }
}

#[test]
fn a_missing_tile_is_remembered_for_a_week() {
    for status in [204, 404, 410] {
        let server = TestServer::answering(move |_| reply(status, &[], b""));
        let cache = tempdir().unwrap();
        let tiles = open(&server.address(), &cache);
        for (hours, requests) in [(167, 1), (169, 1), (169, 2)] {
            assert_eq!(tiles.get(1, 0, 0).unwrap(), None);
            assert_eq!(server.requests().len(), requests);
            make_old(&files(&cache)[0], hours);
        }
        assert_eq!(
            offline(&server.address(), &cache)
                .unwrap()
                .get(1, 0, 0)
                .unwrap(),
            None
        );
    }
}

#[test]
fn a_damaged_file_is_fetched_again() {
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    let tiles = open(&server.address(), &cache);
    let tile = tiles.get(0, 0, 0).unwrap();
    let file = &files(&cache)[0];
    let sound = fs::read(file).unwrap();
    for damaged in [&[][..], &[0; 4], &sound[..20], &sound.to_ascii_uppercase()] {
        fs::write(file, damaged).unwrap();
        assert_eq!(tiles.get(0, 0, 0).unwrap(), tile);
        assert_eq!(fs::read(file).unwrap(), sound);
    }
}

#[test]
fn offline_uses_the_cache_alone() {
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    open(&(server.address() + "?other=1"), &cache)
        .get(0, 0, 0)
        .unwrap();
    let message = offline(&server.address(), &cache).unwrap_err().to_string();
    assert!(
        message.contains("has nothing from this address"),
        "{message}"
    );

    let tile = open(&server.address(), &cache).get(0, 0, 0).unwrap();
    let tiles = offline(&server.address(), &cache).unwrap();
    assert_eq!(
        (tiles.get(0, 0, 0).unwrap(), tiles.get(1, 0, 0).unwrap()),
        (tile, None)
    );
    assert_eq!((server.requests().len(), files(&cache).len()), (2, 2));
}

#[test]
fn a_cache_that_cannot_be_written_does_not_stop_fetching() {
    let (server, file) = (TestServer::sound(), tempfile::NamedTempFile::new().unwrap());
    assert_eq!(
        open(&server.address(), &file).get(0, 0, 0).unwrap(),
        Some(png("/0/0/0.png"))
    );
}

#[test]
fn the_least_recently_used_go_first() {
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    let options = NetworkOptions {
        cache_limit: 5 * 4096,
        ..options(&cache)
    };
    let tiles = Tiles::at_address(&server.address(), &options).unwrap();
    for x in 0..5 {
        tiles.get(3, x, 0).unwrap();
        make_old(&files(&cache)[x as usize], 10 - u64::from(x));
    }
    let before = files(&cache);
    tiles.get(3, 0, 0).unwrap();
    // The limit is for all addresses together.
    Tiles::at_address(&(server.address() + "?other=1"), &options)
        .unwrap()
        .get(0, 0, 0)
        .unwrap();
    let kept: Vec<_> = before.iter().map(|file| file.exists()).collect();
    assert_eq!(kept, [true, false, false, true, true]);
    for x in 0..20 {
        tiles.get(5, x, 0).unwrap();
        assert!(files(&cache).len() <= 5);
    }
}

#[test]
fn a_sweep_takes_stale_drafts_and_nothing_of_anyone_else() {
    let (server, cache) = (TestServer::sound(), tempdir().unwrap());
    open(&server.address(), &cache).get(0, 0, 0).unwrap();
    let own = files(&cache)[0].parent().unwrap().to_owned();
    let mut spared = vec![
        own.join("notes.tile"),
        own.join("0-0-0.png"),
        own.join("draft-new.tmp"),
    ];
    for name in [
        "0-0-0.tile",
        "draft-a.tmp",
        "tiles-v1/mine/0-0-0.tile",
        "photos/0-0-0.tile",
    ] {
        spared.push(cache.path().join(name));
    }
    for file in spared.iter().chain([&own.join("draft-old.tmp")]) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "x").unwrap();
        make_old(
            file,
            if file.ends_with("draft-new.tmp") {
                0
            } else {
                2
            },
        );
    }
    #[cfg(unix)]
    {
        let link = own.with_file_name("a".repeat(32));
        std::os::unix::fs::symlink(cache.path().join("photos"), &link).unwrap();
        spared.push(link.join("0-0-0.tile"));
    }
    let options = NetworkOptions {
        cache_limit: 0,
        ..options(&cache)
    };
    assert!(
        Tiles::at_address(&server.address(), &options)
            .unwrap()
            .get(1, 0, 0)
            .unwrap()
            .is_some()
    );
    spared.sort();
    assert_eq!(files(&cache), spared);
}
