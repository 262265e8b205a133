//! Air, light, landscapes and made-up detail.

use skyridge::glam::Vec3;
use skyridge::world::Landscape;

use crate::earth::land::{asc, mountains, real};
use crate::{Sandbox, mean_difference, pixels_of};

const VIEW: &str = "--at-latlon 46.01,8.05,3600 --look 0,0,0";

/// Mountains round 46.05 N, 8.05 E in `a.asc`.
fn alps() -> Sandbox {
    let sandbox = Sandbox::with_land();
    sandbox.write("a.asc", asc([46.0, 8.0], 100, 0.001, mountains));
    sandbox
}

/// The mean colour of some of a 64x36 picture's rows.
fn mean(pixels: &[u8], rows: std::ops::Range<usize>) -> Vec3 {
    let pixels = pixels[rows.start * 256..rows.end * 256].chunks(4);
    pixels
        .clone()
        .map(|pixel| Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()))
        .sum::<Vec3>()
        / pixels.len() as f32
}

#[test]
fn the_sky_is_blue_by_day_red_toward_a_sunset_and_darker_with_each_hour_of_dusk() {
    let sandbox = alps();
    let sky = |flags: &str| sandbox.picture(&format!("a.asc {VIEW} --clouds 0 --fov 30 {flags}"));
    let (zenith, horizon) = (
        mean(&sky("--sun 180,50"), 0..2),
        mean(&sky("--sun 180,50"), 15..17),
    );
    assert!(
        zenith.z > zenith.y && zenith.y > zenith.x && horizon.x > zenith.x + 20.0,
        "{zenith} {horizon}"
    );
    let glow = mean(&sky("--sun 0,-2"), 17..19);
    assert!(glow.x > glow.z + 30.0, "{glow}");
    for style in ["smooth", "classic"] {
        let brightness = [10, -2, -7, -18].map(|elevation| {
            mean(
                &sky(&format!("--sun 90,{elevation} --style {style}")),
                0..36,
            )
            .y
        });
        assert!(
            brightness.is_sorted_by(|a, b| a > b) && brightness[3] > 10.0,
            "{style}: {brightness:?}"
        );
    }
}

#[test]
fn the_night_has_stars_unless_clouds_hide_them_and_the_moon_of_its_date() {
    let sandbox = alps();
    let bright = |flags: &str| {
        let pixels = pixels_of(&sandbox.bytes(&format!(
            "render a.asc --at-latlon 46.05,8.05,4000 {flags} --size 640x360 -o -"
        )));
        let greens: Vec<_> = pixels.chunks(4).map(|pixel| pixel[1]).collect();
        greens
            .windows(5)
            .filter(|run| run[2].saturating_sub(run[0].max(run[4])) > 20)
            .count()
    };
    assert!(bright("--look 0,60,0 --sun 0,-20 --clouds 0") > 30);
    assert!(
        bright("--look 0,60,0 --sun 0,-20 --clouds 1") < 5
            && bright("--look 0,60,0 --sun 180,10 --clouds 0") == 0
    );

    let moment = "2026-01-03T23:00Z";
    let moon = moment
        .parse::<skyridge::world::Moment>()
        .unwrap()
        .moon(46.05, 8.05);
    let pixels = sandbox.picture(&format!(
        "a.asc --at-latlon 46.05,8.05,4000 --date {moment} --clouds 0 --fov 3 --look {},{},0",
        moon.azimuth, moon.elevation
    ));
    assert!(pixels[(18 * 64 + 32) * 4] > 150 && pixels[(18 * 64 + 2) * 4] < 80);
}

#[test]
fn a_date_places_the_sun_and_needs_a_place_and_an_offset() {
    let sandbox = alps();
    // At a solstice's noon it stands in the south, 90 - 46.01 + 23.44 degrees up.
    let by_date = sandbox.picture(&format!("a.asc {VIEW} --date 2026-06-21T13:29:36+02:00"));
    assert!(
        mean_difference(
            &by_date,
            &sandbox.picture(&format!("a.asc {VIEW} --sun 180,67.43"))
        ) < 0.3
    );
    sandbox.refuses(
        2,
        "render a.asc --date 2026-06-21T13:30 -o a.png",
        "offset from UTC",
    );
    sandbox.refuses(
        2,
        "render hills.png --date 2026-06-21T13:30Z -o a.png",
        "a place on Earth",
    );
}

#[test]
fn land_is_all_but_lost_at_the_visibility_and_under_mist() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asc", asc([46.0, 8.0], 50, 0.004, |_, _| 500.0));
    let contrast = |flags: &str| {
        let [dark, light] = [10, 240].map(|grey| {
            image::GrayImage::from_pixel(1, 1, [grey].into()).save(sandbox.path("colors.png")).unwrap();
            mean(&sandbox.picture(&format!("a.asc --colormap colors.png --at-latlon 46.02,8.1,1500 --toward-latlon 46.11,8.1 --fov 1 {flags}")), 0..36).y
        });
        (light - dark) / 230.0
    };
    assert!(
        contrast("") > 0.6
            && contrast("--visibility 200000") > 0.3
            && contrast("--visibility 10000") < 0.05
    );
    assert!(contrast("--mist 900") < 0.05 && contrast("--mist 400") > 0.5);
}

#[test]
fn a_stop_of_exposure_doubles_the_light() {
    let sandbox = alps();
    for flags in ["", "--style classic", "--colormap hills.png"] {
        let [dark, usual] = [-2, -1].map(|stops| {
            mean(
                &sandbox.picture(&format!(
                    "a.asc --at-latlon 46.05,8.05,4000 --look 0,-90,0 --exposure {stops} {flags}"
                )),
                0..36,
            )
            .y
        });
        assert!(
            ((usual / dark).powi(2) - 2.0).abs() < 0.15,
            "{flags}: {dark} {usual}"
        );
    }
}

#[test]
fn detail_sharpens_the_ground_at_eye_level() {
    let sandbox = alps();
    let view =
        |flags: &str| format!("a.asc --at-latlon 46.05,8.05 --look 0,-35,0 --size 160x90 {flags}");
    let grain = |flags: &str| {
        let pixels = pixels_of(&sandbox.bytes(&format!("render {} -o -", view(flags))));
        mean_difference(&pixels[4..], &pixels[..pixels.len() - 4])
    };
    assert!(
        grain("") > 3.0 * grain("--detail 0"),
        "{} {}",
        grain(""),
        grain("--detail 0")
    );
}

#[test]
fn woods_stand_near_the_eye_and_are_the_same_whatever_was_drawn_before() {
    let sandbox = Sandbox::new();
    sandbox.write_in(
        "land/a.asc",
        asc([46.0, 8.0], 100, 0.001, |latitude, _| {
            600.0 + 800.0 * (1.0 - (latitude - 46.05).abs() * 50.0).max(0.0)
        }),
    );
    sandbox.write("path.csv", "time,lat,lon,above_ground,heading,pitch,roll\n0,46.04,8.03,3,90,15,0\n3,46.04,8.04,3,90,15,0");
    for world in ["land", "land/a.asc"] {
        let film = |flags: &str| {
            sandbox.bytes(&format!("record {world} --path path.csv --fps 1 --clouds 0 --landscape alpine --size 160x90 --format rgba -o - {flags}"))
        };
        let (whole, bare) = (film(""), film("--detail 0"));
        let sky = |film: &[u8]| {
            film.chunks(4)
                .filter(|pixel| pixel[2] > pixel[1] + 15)
                .count()
        };
        assert!(
            sky(&whole) < sky(&bare) * 9 / 10,
            "{world}: no trees stand before the sky"
        );
        assert!(
            whole == [film("--frames 0..2"), film("--frames 2.. --threads 1")].concat(),
            "{world}"
        );
    }
}

#[test]
fn the_landscape_is_chosen_by_place_and_height() {
    let sandbox = Sandbox::new();
    for (corner, lift, name) in [
        ([46.0, 8.0], 1500.0, "alpine"),
        ([50.0, 8.0], 0.0, "summer"),
        ([23.0, 5.0], 0.0, "desert"),
        ([2.0, 114.0], 0.0, "tropical"),
        ([78.0, 15.0], 0.0, "arctic"),
    ] {
        sandbox.write(
            "a.asc",
            asc(corner, 20, 0.001, |latitude, longitude| {
                lift + mountains(latitude, longitude) / 2.0
            }),
        );
        let said = sandbox.run("render a.asc --size 8x8 -o a.png").err;
        assert!(
            said.contains(&format!("the landscape is {name},")) && said.contains("--landscape"),
            "{said}"
        );
    }
    sandbox.write("world.toml", "version = 1\n[terrain]\nfile = 'a.asc'");
    assert!(
        !sandbox
            .run("render world.toml --size 8x8 -o a.png")
            .err
            .contains("landscape")
    );
    sandbox.refuses(
        2,
        "render --landscape jungle -o a.png",
        "one of alpine, summer",
    );
}

#[test]
fn each_landscape_looks_its_own_and_the_same_from_a_copy_of_its_files() {
    let (sandbox, mut pictures) = (alps(), Vec::<Vec<u8>>::new());
    let picture = |landscape: &str| {
        sandbox.picture(&format!(
            "a.asc --at-latlon 46.01,8.05,3000 --look 0,-20,0 --landscape {landscape}"
        ))
    };
    for name in Landscape::NAMES {
        sandbox.run(&format!("new {name}-copy --landscape {name}"));
        let own = picture(&name.to_uppercase());
        assert!(
            own == picture(&format!("{name}-copy/{name}.toml")),
            "{name}"
        );
        assert!(
            pictures
                .iter()
                .all(|other| mean_difference(other, &own) > 1.0),
            "{name}"
        );
        pictures.push(own);
    }
    let [.., mars, moon] = &pictures[..] else {
        unreachable!()
    };
    assert!(mean(moon, 0..1).max_element() < 3.0 && mean(mars, 0..1).x > mean(mars, 0..1).z + 20.0);

    let text = String::from_utf8(sandbox.read("desert-copy/desert.toml")).unwrap();
    sandbox.write(
        "desert-copy/saved.TOML",
        format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")),
    );
    assert!(picture("desert-copy/saved.TOML") == picture("desert"));
    for (text, words) in [
        (
            "[materials]\nrock_color = 'red'",
            "line 3: `rock_color` must be a colour",
        ),
        ("[materials]\ndust = 2", "it belongs under [air]"),
        (
            "[[plants]]\nfiles = ['oak.png']\nheight = 9\nspacing = 9\non = 'forest'",
            "oak.png",
        ),
    ] {
        sandbox.write("bad.toml", format!("version = 1\n{text}"));
        sandbox.refuses(
            1,
            "render a.asc --landscape bad.toml --size 8x8 -o a.png",
            words,
        );
    }
}

#[test]
fn a_world_file_has_a_key_for_each_flag() {
    let sandbox = alps();
    let keys = "[materials]\nlandscape = 'winter'\ndetail = 2\n[sun]\ndate = '2026-02-01T15:00+01:00'\n[air]\nvisibility = 90000\nmist = 1400\nexposure = -0.5";
    sandbox.write(
        "world.toml",
        format!("version = 1\n[terrain]\nfile = 'a.asc'\n{keys}"),
    );
    let flags = "--landscape winter --detail 2 --date 2026-02-01T15:00+01:00 --visibility 90000 --mist 1400 --exposure -0.5";
    assert!(sandbox.picture("world.toml") == sandbox.picture(&format!("a.asc {flags}")));
}

#[test]
fn the_sky_can_be_left_transparent_in_a_png() {
    let sandbox = alps();
    let [clear, usual] = ["--transparent", ""].map(|flag| {
        sandbox.picture(&format!(
            "a.asc --at-latlon 46.01,8.05,3000 --look 0,-10,0 {flag}"
        ))
    });
    assert!(clear[3] == 0 && clear[35 * 256..] == usual[35 * 256..] && usual[3] == 255);
    sandbox.refuses(2, "render --transparent -o a.jpg", "only a PNG");
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn real_deserts_are_found_and_an_island_lies_in_an_open_sea_at_0() {
    let (sandbox, file) = (Sandbox::new(), |name: &str| {
        real(&format!("elevation/{name}")).display().to_string()
    });
    for (name, flags, landscape) in [
        ("mongon_peru.tif", "", "desert"),
        (
            "grand_canyon_terrarium.png",
            "--encoding terrarium --cell-size 62",
            "desert",
        ),
        ("baltoro_k2.tif", "", "alpine"),
        ("rocky_mountain_np.tif", "", "alpine"),
    ] {
        let said = sandbox
            .run(&format!(
                "render {} {flags} --size 8x8 -o a.png",
                file(name)
            ))
            .err;
        assert!(
            said.contains(&format!("the landscape is {landscape},")),
            "{name}: {said}"
        );
    }
    assert!(
        sandbox
            .drawn_altitude(&file("sao_miguel.tif"), 37.4, -25.5)
            .abs()
            < 0.5
    );
    let both = format!(
        "{} {}",
        file("sao_miguel.tif"),
        real("earth/raster/world_etopo_20min.tif").display()
    );
    assert!(sandbox.drawn_altitude(&both, 37.65, -25.5).abs() < 0.5);
}
