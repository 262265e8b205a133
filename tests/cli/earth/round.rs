//! Curvature, refraction and true bearings.

use std::process::Command;

use geographiclib_rs::{Geodesic, InverseGeodesic};
use rayon::prelude::*;
use skyridge::glam::{DVec2, uvec2};
use skyridge::world::{Description, Shot, Stage, TerrainSource};
use skyridge::{Frame, Renderer};

use super::geodesics::Tiles;
use super::land::{hgt, hgt_name, mountains, real};
use crate::{Sandbox, render::depth};

/// A pixel is 0.015 degrees.
const SIZE: [usize; 2] = [1600, 700];
const FOV: f64 = 24.0;

/// The share of columns whose skyline is within 0.03 degrees of the caster's, and the farthest of the caster's.
fn agreement(
    sandbox: &Sandbox,
    world: &str,
    tiles: &Tiles,
    eye: [f64; 3],
    heading: f64,
    refraction: f64,
) -> (f64, f64) {
    let ([width, height], [latitude, longitude, altitude]) = (SIZE, eye);
    let view = format!(
        "--at-latlon {latitude},{longitude},{altitude} --look {heading},0,0 --fov {FOV} --size {width}x{height}"
    );
    let depths = depth(
        sandbox,
        &format!("{world} {view} --far 200000 --refraction {refraction} --plain"),
    );
    let focal = width as f64 / 2.0 / (FOV / 2.0).to_radians().tan();
    let compared: Vec<_> = (0..width)
        .into_par_iter()
        .step_by(8)
        .map(|column| {
            let aside = column as f64 + 0.5 - width as f64 / 2.0;
            let top = (0..height)
                .find(|row| depths[row * width + column].is_finite())
                .unwrap_or(height);
            let drawn = (height as f64 / 2.0 - top as f64)
                .atan2(focal.hypot(aside))
                .to_degrees();
            let (angle, distance) = tiles.skyline(
                eye,
                heading + aside.atan2(focal).to_degrees(),
                200e3,
                refraction,
            );
            ((drawn - angle).abs() <= 0.03, distance)
        })
        .collect();
    let share = compared.iter().filter(|column| column.0).count() as f64 / compared.len() as f64;
    let farthest = compared.iter().map(|column| column.1).fold(0.0, f64::max);
    println!(
        "{world} {view}: {:.1}% agree, out to {:.0} km",
        share * 100.0,
        farthest / 1e3
    );
    (share, farthest)
}

fn mosaic(corners: &[(i32, i32)]) -> (Sandbox, Tiles) {
    let (sandbox, mut tiles) = (Sandbox::new(), Tiles::default());
    for &(south, west) in corners {
        let bytes = hgt(south, west, mountains);
        tiles.add(south, west, &bytes);
        sandbox.write_in(&format!("land/{}", hgt_name(south, west)), bytes);
    }
    (sandbox, tiles)
}

#[test]
fn the_skyline_is_the_geodesic_casters_in_both_styles_and_across_the_180th_meridian() {
    let (sandbox, tiles) = mosaic(&[(-45, 178), (-45, 179), (-45, 180), (-45, 181)]);
    for (world, refraction) in [
        ("land", 0.13),
        ("land --style classic", 0.13),
        ("land", -0.5),
    ] {
        let (share, farthest) = agreement(
            &sandbox,
            world,
            &tiles,
            [-44.5, 178.6, 4600.0],
            90.0,
            refraction,
        );
        assert!(
            share >= 0.95 && farthest > 150e3,
            "{world}: {share}, {farthest}"
        );
    }
}

#[test]
fn bearings_are_true_at_85_degrees_in_a_mosaic_and_in_a_single_file() {
    let (sandbox, tiles) = mosaic(&[(84, 10), (84, 11), (84, 12), (84, 13)]);
    assert!(agreement(&sandbox, "land", &tiles, [84.95, 10.3, 3300.0], 168.0, 0.13).0 >= 0.95);
    let (sandbox, tiles) = mosaic(&[(64, 10)]);
    assert!(
        agreement(
            &sandbox,
            "land/N64E010.hgt",
            &tiles,
            [64.97, 10.05, 3100.0],
            160.0,
            0.13
        )
        .0 >= 0.95
    );
}

#[test]
fn a_summit_is_drawn_at_its_geodesic_distance_and_bearing() {
    let (sandbox, eye, summit) = (Sandbox::new(), (70.05, 20.1), (70.9, 20.9));
    let cone = |latitude: f64, longitude: f64| {
        (3000.0 - (latitude - summit.0).hypot((longitude - summit.1) / 3.06) * 111e3).max(10.0)
    };
    sandbox.write_in("land/N70E020.hgt", hgt(70, 20, cone));
    let (distance, azimuth, _, _): (f64, f64, f64, f64) =
        Geodesic::wgs84().inverse(eye.0, eye.1, summit.0, summit.1);
    for world in ["land", "land/N70E020.hgt"] {
        let depths = depth(
            &sandbox,
            &format!(
                "{world} --at-latlon {},{},2000 --look {azimuth},0,0 --fov 4 --size 401x101",
                eye.0, eye.1
            ),
        );
        let top = depths.iter().position(|depth| depth.is_finite()).unwrap();
        assert!(
            (top % 401).abs_diff(200) <= 5,
            "{world}: column {}",
            top % 401
        );
        assert!(
            (f64::from(depths[top + 401]) / distance - 1.0).abs() < 0.003,
            "{world}: {} for {distance}",
            depths[top + 401]
        );
    }
}

#[test]
fn the_horizon_dips_from_any_height_unless_the_land_is_flat() {
    let sandbox = Sandbox::new();
    sandbox.write_in("sea/N00E000.hgt", hgt(0, 0, |_, _| 0.0));
    let dip = |altitude: f64, flags: &str| {
        let depths = depth(
            &sandbox,
            &format!(
                "sea --at-latlon 0.5,0.5,{altitude} --look 90,0,0 --fov 0.5 --size 15x801 {flags}"
            ),
        );
        let top = (0..801)
            .find(|row| depths[row * 15 + 7].is_finite())
            .unwrap();
        ((top as f64 - 400.5) / 7.5 * 0.25_f64.to_radians().tan())
            .atan()
            .to_degrees()
    };
    for altitude in [300.0, 9000.0, 100e3] {
        for (flags, refraction) in [("", 0.13), ("--refraction 0 --style classic", 0.0)] {
            let radius = 6_371_000.0_f64 / (1.0 - refraction);
            let (drawn, exact) = (
                dip(altitude, flags),
                (radius / (radius + altitude)).acos().to_degrees(),
            );
            assert!(
                (drawn - exact).abs() < 0.04,
                "{altitude} m {flags}: {drawn} for {exact}"
            );
        }
    }
    assert!(dip(300.0, "--flat") < 0.1);
}

#[test]
fn a_single_file_curves_and_picking_follows() {
    let sandbox = Sandbox::new();
    sandbox.write("N10E010.hgt", hgt(10, 10, |_, _| 100.0));
    let mut description = Description::new(TerrainSource::File(sandbox.path("N10E010.hgt")));
    let seen_at = |description: &Description| {
        let (stage, size) = (Stage::new(description).unwrap(), uvec2(2001, 2001));
        let camera = stage
            .fitted(skyridge::Camera::new([1000.0, 55e3, 1100.0].into()).with_look(90.0, 0.0, 0.0))
            .with_fov(10.0);
        let point = stage
            .scene
            .project(&camera, [81e3, 55e3, 100.0].into(), size)
            .unwrap();
        assert!(
            stage
                .pick(&camera, point, size)
                .unwrap()
                .distance([81e3, 55e3, 100.0].into())
                < 100.0
        );
        camera.ray(point, size).z * 80e3
    };
    // 80 km away, the Earth has sunk by 0.87 d^2 / 2R.
    assert!((seen_at(&description) + 1000.0 + 438.0).abs() < 3.0);
    description.flat = true;
    assert!((seen_at(&description) + 1000.0).abs() < 1.0);
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn real_skylines_are_the_geodesic_casters() {
    let (sandbox, mut tiles) = (Sandbox::new(), Tiles::default());
    for (south, west, name) in [
        (27, 86, "earth/raster/N27E086.hgt"),
        (43, 6, "earth/provence/N43E006.hgt"),
        (42, 1, "elevation/N42E001.hgt"),
    ] {
        let bytes = std::fs::read(real(name)).unwrap();
        tiles.add(south, west, &bytes);
        sandbox.write_in(&format!("{south}/{}", hgt_name(south, west)), bytes);
    }
    for (world, eye, heading) in [
        ("27", [27.02, 86.3, 4000.0], 22.0),
        ("27/N27E086.hgt", [27.02, 86.3, 4000.0], 22.0),
        ("27", [26.3, 86.5, 1000.0], 3.0),
        ("43", [43.2, 7.6, 500.0], 305.0),
        ("42", [42.05, 1.9, 2400.0], 325.0),
        ("42/N42E001.hgt", [42.05, 1.9, 2400.0], 325.0),
    ] {
        assert!(agreement(&sandbox, world, &tiles, eye, heading, 0.13).0 >= 0.95);
    }
}

#[test]
#[ignore = "needs GDAL, and the real files that SKYRIDGE_TEST_DATA points to"]
fn visibility_agrees_with_gdal_viewshed() {
    const CELLS: usize = 1200;
    let (sandbox, file, eye) = (
        Sandbox::new(),
        real("earth/provence/N43E006.hgt"),
        [43.55, 6.5, 1500.0],
    );
    let gdal = |program: &str, arguments: String| {
        let arguments = arguments.split('|').flat_map(|part| {
            if part.starts_with('+') {
                vec![part]
            } else {
                part.split_whitespace().collect()
            }
        });
        assert!(
            Command::new(program)
                .current_dir(sandbox.path(""))
                .args(arguments)
                .status()
                .unwrap()
                .success()
        );
    };
    let plane = format!(
        "+proj=aeqd +lat_0={} +lon_0={} +datum=WGS84",
        eye[0], eye[1]
    );
    gdal(
        "gdalwarp",
        format!(
            "-q -t_srs|{plane}|-te -36030 -35970 35970 36030 -tr 60 60 -r cubic -ot Float32 -of EHdr {} land.bil",
            file.display()
        ),
    );
    let heights: Vec<f32> = sandbox
        .read("land.bil")
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect();
    let above = eye[2] - f64::from(heights[CELLS / 2 * (CELLS + 1)]);
    gdal(
        "gdal_viewshed",
        format!("-q -ox 0 -oy 0 -oz {above} -tz 10 -cc 0.87 -f EHdr land.bil seen.bil"),
    );
    let seen = sandbox.read("seen.bil");

    let mut description = Description::new(TerrainSource::Mosaic(vec![file]));
    description.view.at_lat_lon = Some(eye);
    let (stage, mut renderer, size) = (
        Stage::new(&description).unwrap(),
        Renderer::new(),
        uvec2(3000, 1000),
    );
    let (mut pixels, mut depths, mut counts) =
        (vec![[0; 4]; 3_000_000], vec![0.0; 3_000_000], [[0; 2]; 2]);
    for heading in (0..6).map(|turn| turn as f32 * 60.0) {
        let camera = stage.camera().with_look(heading, -6.0, 0.0).with_fov(60.0);
        stage
            .draw(
                &mut renderer,
                &Shot::new(camera, 0.0),
                Frame::new(&mut pixels, size.x, size.y).with_depth(&mut depths),
            )
            .unwrap();
        for cell in (0..CELLS * CELLS).step_by(53) {
            let way =
                DVec2::new((cell % CELLS) as f64 - 600.0, 600.0 - (cell / CELLS) as f64) * 60.0;
            let (latitude, longitude) = geographiclib_rs::DirectGeodesic::direct(
                &Geodesic::wgs84(),
                eye[0],
                eye[1],
                way.x.atan2(way.y).to_degrees(),
                way.length(),
            );
            let place = stage
                .position_at(latitude, longitude)
                .unwrap()
                .extend(heights[cell] + 10.0)
                .as_dvec3();
            let point = stage
                .scene
                .project(&camera, place, size)
                .filter(|point| point.min_element() >= 0.0 && point.cmplt(size.as_vec2()).all());
            if let Some(point) = point.map(|point| point.as_usizevec2()) {
                let is_seen = f64::from(depths[point.y * 3000 + point.x])
                    > 0.99 * stage.scene.sight_line(&camera, place).length();
                counts[usize::from(is_seen)][usize::from(seen[cell] > 0)] += 1;
            }
        }
    }
    let share = f64::from(counts[0][0] + counts[1][1])
        / f64::from(counts.as_flattened().iter().sum::<i32>());
    println!("{:.1}% agree: {counts:?}", share * 100.0);
    assert!(share >= 0.97 && counts[0][0] > 4000 && counts[1][1] > 4000);
}
