//! The command against a server of the test's own. `skyridge-tiles` tests the requests and the cache themselves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::land::{in_tile, mountains, terrarium};
use super::server::Server;
use crate::{Sandbox, pixels_of};

const VIEW: &str =
    "--at-latlon 46,8,4000 --look 0,-10,0 --fov 40 --far 40000 --size 96x54 --cache kept";

fn serving(height: fn(f64, f64) -> f64) -> Server {
    Server::start(move |place| (200, terrarium(place, height)))
}

#[test]
fn earth_fetches_what_is_in_sight_once_and_credits_it() {
    let (sandbox, server) = (Sandbox::new(), serving(mountains));
    let run = |flags: &str| {
        let output = sandbox
            .command(&format!("render --earth {flags} -o -"))
            .env("SKYRIDGE_EARTH_URL", &server.address)
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success() && said.contains("Mapzen") && !said.contains(Server::KEY),
            "{said}"
        );
        output.stdout
    };
    let picture = run(VIEW);
    let mut asked = server.asked();
    let count = asked.len();
    asked.sort();
    asked.dedup();
    assert_eq!(asked.len(), count);
    let finest = asked.last().unwrap()[0];
    let latitudes = asked
        .iter()
        .filter(|tile| tile[0] == finest)
        .map(|&[zoom, x, y]| in_tile(zoom, x.into(), f64::from(y) + 0.5).0 - 46.0);
    assert!(
        latitudes.clone().fold(0.0, f64::max) > 1.5 * -latitudes.fold(0.0, f64::min),
        "as much was fetched behind the eye as before it"
    );
    assert!(
        run(VIEW) == picture
            && run(&format!("{VIEW} --offline")) == picture
            && server.asked().is_empty()
    );

    // With no place given, it starts in the Alps.
    run("--size 32x18 --cache other");
    let &[zoom, x, y] = server.asked().iter().max().unwrap();
    let (latitude, longitude) = in_tile(zoom, x.into(), y.into());
    assert!((latitude - 46.0).abs() < 0.5 && (longitude - 7.7).abs() < 0.5);
}

#[test]
fn a_failing_server_gives_one_message_without_the_key_and_poisons_nothing() {
    let good = Sandbox::new().bytes(&format!(
        "render {} {VIEW} -o -",
        serving(mountains).address
    ));
    type Fault = fn([u32; 3]) -> (u16, Vec<u8>);
    let faults: [Fault; 3] = [
        |_| (200, b"<!DOCTYPE html><html>Sign in first</html>".into()),
        |_| (403, Vec::new()),
        |place| (200, terrarium(place, mountains)[..900].into()),
    ];
    for fault in faults {
        let (sandbox, is_mended) = (Sandbox::new(), Arc::new(AtomicBool::new(false)));
        let mended = is_mended.clone();
        // The tile that is read first is good, so the fault comes in the middle of a frame.
        let server = Server::start(move |place| {
            if place[0] == 10 || mended.load(Relaxed) {
                (200, terrarium(place, mountains))
            } else {
                fault(place)
            }
        });
        let said = sandbox
            .exits(1, &format!("render {} {VIEW} -o a.png", server.address))
            .err;
        assert!(
            said.matches("error").count() == 1
                && said.contains("127.0.0.1")
                && !said.contains(Server::KEY),
            "{said}"
        );
        assert_eq!(sandbox.files(), ["kept"]);
        is_mended.store(true, Relaxed);
        assert!(sandbox.bytes(&format!("render {} {VIEW} -o -", server.address)) == good);
    }
}

#[test]
fn sea_beds_lie_under_the_sea_and_a_basin_behind_a_ridge_stays_dry() {
    let coast = |_, longitude: f64| match longitude {
        ..8.0 => -2000.0,
        8.4..8.5 => -300.0,
        _ => 400.0,
    };
    let (sandbox, server) = (Sandbox::new(), serving(coast));
    let world = format!("{} --cache kept", server.address);
    for (longitude, altitude, is_blue) in
        [(7.7, 0.0, true), (8.2, 400.0, false), (8.45, -300.0, false)]
    {
        assert!(
            (sandbox.drawn_altitude(&world, 30.0, longitude) - altitude).abs() < 1.0,
            "{longitude}"
        );
        let pixel = pixels_of(&sandbox.bytes(&format!(
            "render {world} --at-latlon 30,{longitude},1500 --look 0,-90,0 --size 9x9 -o -"
        )));
        assert_eq!(
            pixel[162] > pixel[160] && pixel[162] > pixel[161],
            is_blue,
            "{longitude}"
        );
    }
}

#[test]
fn one_map_of_a_server_needs_a_region_and_a_cartridge_gets_no_key() {
    let (sandbox, server) = (Sandbox::new(), serving(mountains));
    let pack = format!("pack {} --cache kept -o a.gba", server.address);
    sandbox.refuses(2, &pack, "with --region LAT,LON,LAT,LON");
    sandbox.run(&format!("{pack} --region 46,8,46.02,8.03"));
    let rom = sandbox.read("a.gba").to_ascii_lowercase();
    assert!(
        !rom.windows(5)
            .any(|letters| letters == &Server::KEY.as_bytes()[..5])
    );
}
