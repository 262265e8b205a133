//! Naming where the camera is and what it looks at, by flags and in world files.

use super::land::asc;
use crate::{Sandbox, render::depth};

/// A plain at 300 m round 40.05 N, 10.05 E.
fn plain() -> Sandbox {
    let sandbox = Sandbox::with_land();
    sandbox.write_in("land/a.asc", asc([40.0, 10.0], 100, 0.001, |_, _| 300.0));
    sandbox
}

fn ahead(sandbox: &Sandbox, flags: &str) -> f32 {
    depth(sandbox, &format!("{flags} --size 65x65 --fov 20"))[65 * 65 / 2]
}

#[test]
fn altitudes_count_from_the_ground_or_the_water() {
    let sandbox = plain();
    for (flags, height) in [
        ("land --at-latlon 40.05,10.05", 2.0),
        ("land/a.asc --at-latlon 40.05,10.05", 2.0),
        ("land --at-latlon 40.05,10.05,50 --above-ground", 50.0),
        ("land --at-latlon 40.05,10.05,350", 50.0),
        (
            "land --at-latlon 40.05,10.05,50 --above-ground --water 400",
            50.0,
        ),
        ("flat.r16 --at 30,30,7 --above-ground", 7.0),
        ("--endless --at 500000,-900000,40 --above-ground", 40.0),
    ] {
        let drawn = ahead(&sandbox, &format!("{flags} --look 0,-90,0"));
        assert!((drawn - height).abs() < 0.3, "{flags}: {drawn}");
    }
    sandbox.refuses(
        2,
        "render flat.r16 --above-ground -o a.png",
        "--at or --at-latlon",
    );
    sandbox.refuses(
        2,
        "render flat.r16 --edges clip --at -50,0,7 --above-ground -o a.png",
        "no ground beside the map",
    );
}

#[test]
fn the_place_to_look_toward_is_in_the_middle_of_the_picture() {
    let sandbox = plain();
    // A hundredth of a degree of latitude is 1,110.4 m here.
    for world in ["land", "land/a.asc"] {
        let distance = ahead(
            &sandbox,
            &format!("{world} --at-latlon 40.02,10.05,1300 --toward-latlon 40.05,10.05"),
        );
        assert!(
            (distance - 3331.1_f32.hypot(1000.0)).abs() < 8.0,
            "{world}: {distance}"
        );
    }
    assert!((ahead(&sandbox, "flat.r16 --at 10,10,112 --toward 13,14") - 13.0).abs() < 0.05);
    assert!(
        (ahead(&sandbox, "flat.r16 --at 10,10,112 --toward 13,14,106") - 61_f32.sqrt() * 2.0).abs()
            < 0.05
    );
    sandbox.refuses(
        2,
        "render --toward 1,2 --look 0,0,0 -o a.png",
        "cannot be used with",
    );
    sandbox.refuses(
        2,
        "render flat.r16 --toward-latlon 1,2 -o a.png",
        "coordinate system",
    );
}

#[test]
fn a_world_file_has_a_key_for_each_flag() {
    let sandbox = plain();
    for (terrain, view, flags) in [
        (
            "file = 'land'\nmemory = 64\nrefraction = 0.5",
            "at_latlon = [40.02, 10.05]\ntoward_latlon = [40.05, 10.06, 900]",
            "land --refraction 0.5 --at-latlon 40.02,10.05 --toward-latlon 40.05,10.06,900",
        ),
        (
            "files = ['land/a.asc']\nflat = true\noffline = true\ncache = 'kept'",
            "at_latlon = [40.02, 10.05, 4000]",
            "land --flat --at-latlon 40.02,10.05,4000",
        ),
        (
            "endless = true\nseed = 5",
            "at = [0, 0, 90]\nabove_ground = true\ntoward = [900, 900]\nfar = 9000",
            "--endless --seed 5 --at 0,0,90 --above-ground --toward 900,900 --far 9000",
        ),
        (
            "file = 'land'\nregion = [40.01, 10.01, 40.05, 10.07]\n[materials]\nlandscape = 'desert'",
            "",
            "land --region 40.01,10.01,40.05,10.07 --landscape desert",
        ),
    ] {
        sandbox.write(
            "world.toml",
            format!("version = 1\n[terrain]\n{terrain}\n[view]\n{view}"),
        );
        assert!(
            sandbox.picture("world.toml") == sandbox.picture(flags),
            "{terrain}"
        );
    }
    for (text, words) in [
        (
            "[terrain]\nfile = 'land'\nearth = true",
            "line 4: `earth` and `file` both name the terrain",
        ),
        (
            "[terrain]\nendless = true\nsize = 64",
            "line 4: `size` does not shape endless land",
        ),
        ("[terrain]\nfiles = []", "line 3: `files` must be"),
        (
            "[view]\nlook = [0, 0, 0]\ntoward = [1, 2]",
            "line 4: `toward` and `look` both turn the camera",
        ),
        (
            "[view]\nabove_ground = true",
            "line 3: `above_ground` goes only with",
        ),
    ] {
        sandbox.write("world.toml", format!("version = 1\n{text}"));
        sandbox.refuses(1, "info world.toml", words);
    }
    sandbox.refuses(2, "info land --endless", "leave the files out");
    sandbox.refuses(2, "render land --cell-size 3 -o a.png", "--region");
}
