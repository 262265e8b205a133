//! Several files as one land.

use serde_json::{Value, json};

use super::land::{asc, hgt, mountains, real};
use crate::{Sandbox, mean_difference, pixels_of, render::depth};

const STEP: f64 = 0.001;

/// The altitudes along a line to the east, 21 m apart at latitude 40.
fn profile(sandbox: &Sandbox, world: &str, latitude: f64, longitude: f64) -> Vec<f32> {
    let depths = depth(
        sandbox,
        &format!(
            "{world} --at-latlon {latitude},{longitude},60000 --look 0,-90,0 --fov 8 --size 401x3 --far 100000"
        ),
    );
    let slant =
        |column: usize| ((column as f32 - 200.0) / 200.5 * 4_f32.to_radians().tan()).hypot(1.0);
    (0..401)
        .map(|column| 60e3 - depths[401 + column] / slant(column))
        .collect()
}

fn steepest_step(profile: &[f32]) -> f32 {
    profile
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).abs())
        .fold(0.0, f32::max)
}

#[test]
fn four_tiles_look_as_the_one_file_that_they_were_cut_from() {
    let sandbox = Sandbox::new();
    sandbox.write_in("whole/all.asc", asc([40.0, 10.0], 200, STEP, mountains));
    for (name, corner) in [
        ("a", [40.0, 10.0]),
        ("b", [40.1, 10.0]),
        ("c", [40.0, 10.1]),
        ("d", [40.1, 10.1]),
    ] {
        sandbox.write_in(
            &format!("parts/{name}.asc"),
            asc(corner, 100, STEP, mountains),
        );
    }
    let picture = |world: &str| {
        pixels_of(&sandbox.bytes(&format!(
            "render {world} --at-latlon 40.07,10.08,5000 --look 30,-45,0 --size 320x180 -o -"
        )))
    };
    let parts = picture("parts");
    assert!(mean_difference(&parts, &picture("whole")) < 0.5);
    assert!(parts == picture("parts/a.asc parts/b.asc parts/c.asc parts/d.asc"));
}

#[test]
fn neighbours_that_disagree_on_their_shared_column_make_no_wall() {
    let sandbox = Sandbox::new();
    sandbox.write_in(
        "land/N40E010.hgt",
        hgt(
            40,
            10,
            |_, longitude| if longitude == 11.0 { -32_768.0 } else { 500.0 },
        ),
    );
    sandbox.write_in("land/N40E011.hgt", hgt(40, 11, |_, _| 503.0));
    let profile = profile(&sandbox, "land", 40.5, 11.0);
    assert!(
        profile
            .iter()
            .all(|altitude| (497.0..506.0).contains(altitude))
            && steepest_step(&profile) < 2.5,
        "{profile:?}"
    );
}

#[test]
fn the_finest_data_counts_and_blends_into_the_coarse_at_its_border() {
    let sandbox = Sandbox::new();
    sandbox.write_in("land/N40E010.hgt", hgt(40, 10, |_, _| 500.0));
    sandbox.write_in(
        "land/lidar.asc",
        asc([40.49, 10.5], 200, 0.0001, |_, _| 540.0),
    );
    let profile = profile(&sandbox, "land", 40.5, 10.5);
    assert!(
        (profile[100] - 500.0).abs() < 2.0 && (profile[240] - 540.0).abs() < 2.0,
        "{profile:?}"
    );
    assert!(steepest_step(&profile) < 14.0, "{profile:?}");
}

#[test]
fn info_tells_the_bounds_and_the_gaps_and_a_gap_is_sea() {
    let sandbox = Sandbox::new();
    for (name, south, west) in [
        ("N40E010", 40, 10),
        ("N41E010", 41, 10),
        ("N40E011", 40, 11),
    ] {
        sandbox.write_in(&format!("land/{name}.hgt"), hgt(south, west, |_, _| 700.0));
    }
    sandbox.write("land/README.txt", "not heights");
    let info: Value = serde_json::from_str(&sandbox.run("info land --json").out).unwrap();
    let sides = |sides: &Value| {
        ["south", "north", "west", "east"].map(|side| sides[side].as_f64().unwrap().round())
    };
    assert_eq!(
        (sides(&info["bounds"]), &info["format"]),
        ([40.0, 42.0, 10.0, 12.0], &json!("mosaic"))
    );
    assert_eq!(
        info["gaps"]
            .as_array()
            .unwrap()
            .iter()
            .map(sides)
            .collect::<Vec<_>>(),
        [[41.0, 42.0, 11.0, 12.0]]
    );
    assert!(
        sandbox
            .run("info land")
            .out
            .contains("latitude 41.00 to 42.00, longitude 11.00 to 12.00")
    );
    assert!(
        sandbox.drawn_altitude("land", 41.5, 11.5).abs() < 1.0
            && (sandbox.drawn_altitude("land", 41.5, 10.5) - 700.0).abs() < 1.0
    );
    sandbox.refuses(
        2,
        "render land --at-latlon 10.5,40.5 -o a.png",
        "give the latitude first",
    );
}

#[test]
fn a_region_is_converted_with_its_own_samples_and_packed() {
    let sandbox = Sandbox::new();
    sandbox.write_in("land/a.asc", asc([40.0, 10.0], 100, STEP, mountains));
    sandbox.write_in("land/b.asc", asc([40.0, 10.1], 100, STEP, mountains));
    sandbox.run("convert heightmap land --region 40.02,10.08,40.06,10.13 -o cut.tif");
    let cut = skyridge::world::Description::open(sandbox.path("cut.tif"))
        .unwrap()
        .load()
        .unwrap();
    assert_eq!((cut.heightmap.columns(), cut.heightmap.rows()), (50, 40));
    for (latitude, longitude) in [(40.0305, 10.0995), (40.0505, 10.1205)] {
        let altitude = cut
            .heightmap
            .altitude_at(cut.position_at(latitude, longitude).unwrap())
            .unwrap();
        assert!((f64::from(altitude) - mountains(latitude, longitude)).abs() < 0.3);
    }
    sandbox.run("pack land --region 40.02,10.08,40.06,10.13 -o cut.gba");
    sandbox.run("pack land -o all.gba");
    assert!(sandbox.read("cut.gba") != sandbox.read("all.gba"));
    sandbox.refuses(
        2,
        "pack land --region 10.08,40.02,10.13,40.06 -o a.gba",
        "latitude first",
    );
    sandbox.refuses(
        2,
        "convert heightmap land --region 40,10,40,11 -o a.tif",
        "differ both ways",
    );
    sandbox.run("convert heightmap --endless --seed 4 --region 1000000,0,1000800,400 -o far.tif");
    assert!(sandbox.run("info far.tif").out.contains("100 x 50 cells"));
}

#[test]
fn no_file_of_a_mosaic_is_overwritten_and_a_bad_one_is_named() {
    let sandbox = Sandbox::with_land();
    sandbox.write_in("land/a.asc", asc([40.0, 10.0], 20, STEP, mountains));
    sandbox.run("convert heightmap land -o land/b.tif");
    assert!(
        sandbox
            .command("convert heightmap land -o land/b.tif")
            .output()
            .is_ok_and(|run| !run.status.success())
    );
    sandbox.refuses(
        1,
        "render land/a.asc hills.png -o a.png",
        "hills.png: it has no coordinates",
    );
    sandbox.write("land/N40E010.hgt", [0; 1001]);
    sandbox.refuses(1, "render land -o a.png", "N40E010.hgt");
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.refuses(1, "render empty -o a.png", "no file of a known format");
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn real_sources_have_their_known_heights() {
    let sandbox = Sandbox::new();
    for (world, latitude, longitude, altitude, within) in [
        ("tirol", 47.2648, 11.4042, 589.0, 4.0),
        ("tirol", 47.05331, 11.65872, 3422.0, 15.0),
        ("provence", 43.4, 7.6, 0.0, 0.5),
        ("provence", 43.6975, 7.2705, 15.0, 12.0),
        ("pyrenees", 42.5562, 1.5331, 1298.0, 8.0),
    ] {
        let drawn = sandbox.drawn_altitude(
            &real(&format!("earth/{world}")).display().to_string(),
            latitude,
            longitude,
        );
        assert!(
            (drawn - altitude).abs() <= within,
            "{world}: {drawn} for {altitude}"
        );
    }
    let archive =
        skyridge::world::Description::open(real("earth/pmtiles/near-badschandau-z10-11.pmtiles"));
    let (low, high) = archive.unwrap().load().unwrap().range.into_inner();
    assert!(
        (low - 112.602).abs() < 0.1 && (high - 560.164).abs() < 0.1,
        "{low} to {high}"
    );
}

#[test]
#[ignore = "needs GDAL"]
fn a_vrt_file_is_a_mosaic_and_a_huge_tiled_geotiff_is_read_in_part() {
    let sandbox = Sandbox::new();
    sandbox.write("N40E010.hgt", hgt(40, 10, mountains));
    sandbox.write("N40E011.hgt", hgt(40, 11, mountains));
    // 48,000 cells a side, which is past the limits of a file that is loaded whole.
    let script = "gdalbuildvrt -q two.vrt N40E010.hgt N40E011.hgt \
        && gdal_create -q -outsize 48000 48000 -ot Int16 -a_nodata -32768 -a_srs EPSG:4326 -a_ullr -10 60 30 20 -co TILED=YES -co SPARSE_OK=YES huge.tif \
        && gdalwarp -q -r bilinear two.vrt huge.tif";
    assert!(
        std::process::Command::new("sh")
            .current_dir(sandbox.path(""))
            .args(["-c", script])
            .status()
            .unwrap()
            .success()
    );
    // Crags would move the ground by a few metres.
    for world in ["two.vrt --detail 0", "huge.tif --detail 0"] {
        assert!(
            (f64::from(sandbox.drawn_altitude(world, 40.5, 11.0)) - mountains(40.5, 11.0)).abs()
                < 3.0,
            "{world}"
        );
    }
}

#[test]
fn a_view_begins_over_the_data_and_a_colour_map_of_another_place_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write_in("land/a.asc", asc([40.0, 10.0], 100, 0.003, mountains));
    sandbox.write_in("land/b.asc", asc([41.5, 13.0], 100, 0.003, mountains));
    let stage = skyridge::Stage::open(sandbox.path("land")).unwrap();
    let seen = stage.pick(&stage.camera(), [32.0, 24.0].into(), [64, 36].into());
    assert!(seen.unwrap().z > 100.0);
    image::RgbImage::new(8, 8)
        .save(sandbox.path("far.png"))
        .unwrap();
    sandbox.write("far.pgw", "0.001\n0\n0\n-0.001\n80.0005\n19.9995\n");
    sandbox.refuses(
        1,
        "render land --colormap far.png -o a.png",
        "wholly beside the terrain",
    );
}

#[test]
fn a_region_crosses_the_180th_meridian_and_a_long_leg_follows_its_great_circle() {
    let sandbox = Sandbox::new();
    let row = (0..72)
        .map(|column| format!("{} ", 100 + column))
        .collect::<String>()
        + "\n";
    sandbox.write_in(
        "land/a.asc",
        format!(
            "ncols 72\nnrows 36\nxllcorner -180\nyllcorner -90\ncellsize 5\n{}",
            row.repeat(36)
        ),
    );
    sandbox.run("convert heightmap land --region 10,170,20,-170 -o cut.tif");
    let said = sandbox.run("info cut.tif").out;
    assert!(
        said.contains("4 x 2 cells") && said.contains("100 to 171 m"),
        "{said}"
    );

    sandbox.write(
        "path.csv",
        "time,lat,lon,altitude,heading,pitch,roll\n0,0,0,9000,90,0,0\n4,0,120,9000,90,0,0",
    );
    let stage = skyridge::Stage::open(sandbox.path("land")).unwrap();
    let path = skyridge::world::CameraPath::open(sandbox.path("path.csv"))
        .unwrap()
        .over(&stage)
        .unwrap();
    let (latitude, longitude, heading) = stage.geographic_pose(&path.camera(1.0)).unwrap();
    assert!(
        latitude.abs() < 0.01 && (longitude - 30.0).abs() < 0.01 && (heading - 90.0).abs() < 0.1
    );
}

#[test]
fn land_without_a_planet_lies_on_a_plain_no_higher_than_itself() {
    let sandbox = Sandbox::new();
    sandbox.write_in(
        "land/a.asc",
        asc([2000.0, 1000.0], 50, 20.0, |north, _| {
            -3500.0 + north / 10.0
        }),
    );
    let beside = depth(
        &sandbox,
        "land --at 3000,0,0 --look 0,-90,0 --size 9x9 --fov 5",
    )[40];
    assert!((3250.0..3320.0).contains(&beside), "{beside}");
    sandbox.refuses(
        2,
        "convert heightmap land --region 1200,2200,1400,2400 -o a.tif",
        "reach 500 and 500",
    );
    assert!(
        !sandbox
            .exits(2, "info 127.0.0.1:1/{z}/{x}/{y}.png?key=hush")
            .err
            .contains("hush")
    );
}
