//! The flags of panoramas and maps, and what their files say of themselves.

use std::process::Command;

use super::{VIEW, ridge};
use crate::{mean_difference, pixels_of, render::depth};

#[test]
fn a_panorama_tells_photo_viewers_which_part_of_the_sphere_it_is() {
    let sandbox = ridge();
    for file in ["a.jpg", "a.png"] {
        sandbox.run(&format!("render a.asc --plain --at-latlon 46.01,8.05,700 --look -30,10,0 --projection panorama --fov 90 --size 180x40 -o {file}"));
        let bytes = sandbox.read(file);
        let xmp = image::ImageDecoder::xmp_metadata(
            &mut image::ImageReader::open(sandbox.path(file))
                .unwrap()
                .into_decoder()
                .unwrap(),
        )
        .unwrap()
        .unwrap();
        let xmp = String::from_utf8(xmp).unwrap();
        for (name, value) in [
            ("ProjectionType", "equirectangular"),
            ("PoseHeadingDegrees", "330"),
            ("FullPanoWidthPixels", "720"),
            ("FullPanoHeightPixels", "360"),
            ("CroppedAreaImageWidthPixels", "180"),
            ("CroppedAreaImageHeightPixels", "40"),
            ("CroppedAreaLeftPixels", "270"),
            ("CroppedAreaTopPixels", "140"),
        ] {
            assert!(
                xmp.contains(&format!("GPano:{name}=\"{value}\"")),
                "{name}: {xmp}"
            );
        }
        assert_eq!(pixels_of(&bytes).len(), 180 * 40 * 4);
    }
}

#[test]
fn only_a_panorama_may_be_so_wide() {
    let sandbox = ridge();
    assert_eq!(
        depth(
            &sandbox,
            &format!("{VIEW} --projection panorama --size 65536x2")
        )
        .len(),
        131_072
    );
    sandbox.refuses(2, "render --size 20000x2 -o a.png", "--projection panorama");
    sandbox.refuses(2, "render --fov 200 -o a.png", "--projection panorama");
    sandbox.refuses(2, "render --span 200 -o a.png", "--projection orthographic");
    sandbox.refuses(
        2,
        "render a.asc --projection orthographic --look 0,-45,0 -o b.tif",
        "from straight above",
    );
    sandbox.refuses(
        2,
        "render --projection orthographic -o b.tif",
        "no coordinates",
    );
}

#[test]
fn the_compass_scale_turns_with_a_panorama() {
    let sandbox = ridge();
    // The letters of the points are yellow.
    let points = |heading: u32| {
        let pixels = pixels_of(&sandbox.bytes(&format!("render a.asc --at-latlon 46.01,8.05,700 --look {heading},0,0 --projection panorama --fov 40 --size 800x100 --samples 1 --hud -o -")));
        let yellow = pixels
            .chunks(4)
            .enumerate()
            .skip(800 * 80)
            .filter(|(_, pixel)| pixel[0] > 200 && pixel[2] < 130);
        let columns: Vec<_> = yellow.map(|(index, _)| index % 800).collect();
        columns.iter().sum::<usize>() / columns.len()
    };
    assert!(points(0).abs_diff(400) <= 2 && points(10).abs_diff(200) <= 2);
}

#[test]
fn a_map_is_centred_on_a_place_and_clear_of_the_land() {
    let sandbox = ridge();
    let depths = depth(
        &sandbox,
        "a.asc --plain --projection orthographic --at-latlon 46.06,8.03 --span 4100 --size 41x41",
    );
    let below_eye =
        |row: usize| (depths[row * 41 + 20].powi(2) - (100.0 * (row as f32 - 20.0)).powi(2)).sqrt();
    // The ridge is 1,056 m to the south.
    assert!(
        (below_eye(20) - below_eye(31) - 368.0).abs() < 15.0,
        "{} {}",
        below_eye(20),
        below_eye(31)
    );
    let whole = sandbox.bytes("render a.asc --plain --projection orthographic -o -");
    assert_eq!(image::load_from_memory(&whole).unwrap().width(), 1337);
    assert!(mean_difference(&pixels_of(&whole)[..4000], &pixels_of(&whole)[4000..8000]) < 20.0);
}

#[test]
#[ignore = "needs GDAL"]
fn gdal_finds_a_summit_at_its_place_in_a_map() {
    let sandbox = ridge();
    sandbox.write_in("land/a.asc", sandbox.read("a.asc"));
    for view in [
        "a.asc",
        "a.asc --look 30,-90,10",
        "a.asc --at-latlon 46.07,8.06 --span 9000",
        "land --at-latlon 46.09,8.08 --span 5000 --look 200,-90,0",
    ] {
        sandbox.write("top.csv", "name,lat,lon\nTop,46.0805,8.0705");
        let flags = format!("{view} --plain --projection orthographic --size 400x400");
        let (_, column, row, _) =
            super::labels::listed(&sandbox, &format!("{flags} --labels top.csv"))[0];
        sandbox.run(&format!("render {flags} -o map.tif"));
        let found = Command::new("gdallocationinfo")
            .arg("-wgs84")
            .arg(sandbox.path("map.tif"))
            .args(["8.0705", "46.0805"])
            .output()
            .unwrap();
        let found = String::from_utf8(found.stdout).unwrap();
        let numbers: Vec<u32> = found
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok())
            .collect();
        assert!(
            numbers[0].abs_diff(column) <= 4 && numbers[1].abs_diff(row) <= 4 && numbers[9] == 255,
            "{view}: {column},{row}: {found}"
        );
    }
}
