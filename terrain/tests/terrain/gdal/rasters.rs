//! Size, heights, voids, place and cell size are as GDAL reads them.

use std::{fs, panic::catch_unwind, path::Path};

use glam::{DMat2, DVec2};
use proptest::strategy::{Strategy, ValueTree};
use rayon::prelude::*;
use serde_json::Value;
use skyridge_terrain::{Import, import, testing};

use super::cases::{Case, FORMATS, Mask, SYSTEMS, cases};
use super::{EARTH, Planet, run, transform, translate};
use crate::files::{altitudes, assert_near, gzip, zip};

/// The first band's values, with `None` for a void.
fn values(folder: &Path, name: &str, mask: &str) -> Vec<Option<f64>> {
    let options = "-of ENVI -co INTERLEAVE=BSQ -ot Float64 -a_nodata none -a_ullr 0 1 1 0";
    translate(
        folder,
        &format!("{options} -b 1 -b {mask} {name} truth.bin"),
    );
    let bytes = fs::read(folder.join("truth.bin")).unwrap();
    let (values, mask) = bytes.as_chunks().0.split_at(bytes.len() / 16);
    let cell =
        |(&value, &mask)| (f64::from_le_bytes(mask) != 0.0).then_some(f64::from_le_bytes(value));
    // GDAL rounds the end of float32 in an Esri header, and then misses it.
    let is_height = |value: &f64| value.abs() < 1e30;
    values
        .iter()
        .zip(mask)
        .map(|pair| cell(pair).filter(is_height))
        .collect()
}

/// Metres in a unit of height: the band's, the vertical system's, or else feet if the ground is in feet.
fn vertical_unit(info: &Value, ground_unit: f64) -> f64 {
    let system = info["coordinateSystem"]["wkt"].as_str().unwrap_or_default();
    let vertical = system.split_once("VERTCRS").map(|parts| parts.1);
    let of_system = vertical.map(|text| {
        let unit = text.split_once("LENGTHUNIT").unwrap().1;
        unit.split([',', ']']).nth(1).unwrap().parse().unwrap()
    });
    let of_ground = Some(ground_unit).filter(|unit| (0.3..0.31).contains(unit));
    let size = match info["bands"][0]["unit"].as_str().unwrap_or_default() {
        "" => of_system.or(of_ground).unwrap_or(1.0),
        "m" | "metre" => 1.0,
        "ft" | "foot" => 0.3048,
        "US survey foot" => 1200.0 / 3937.0,
        "cm" => 0.01,
        "km" => 1000.0,
        unit => panic!("{unit}"),
    };
    match vertical.is_some_and(|text| text.contains(",down")) {
        true => -size,
        false => size,
    }
}

#[track_caller]
fn check_heights(file: &Import, truth: &[Option<f64>], slack: f64) {
    let voids = truth.iter().filter(|cell| cell.is_none()).count();
    assert_eq!(file.voids, voids as u64, "voids");
    for (ours, theirs) in altitudes(&file.heightmap).into_iter().zip(truth) {
        let Some(theirs) = *theirs else { continue };
        let tolerance = file.heightmap.scale() + (theirs.abs() * 1e-6 + slack) as f32;
        assert_near(ours, theirs as f32, tolerance);
    }
}

/// `nominal` is a cell's size by its coordinates, in metres.
fn check_place(
    folder: &Path,
    name: &str,
    file: &Import,
    planet: Planet,
    nominal: DVec2,
    is_south_up: bool,
) {
    let map = &file.heightmap;
    let size = DVec2::new(map.columns().into(), map.rows().into());
    let around = [[-0.5, 0.0], [0.5, 0.0], [0.0, -0.5], [0.0, 0.5]];
    let around = around.map(|step| size / 2.0 + DVec2::from(step));
    let ours = [&around[..], &[DVec2::ZERO, size, size.with_x(0.0)]].concat();
    let flip = |at: &DVec2| at.with_y(if is_south_up { size.y - at.y } else { at.y });
    let truth = transform(
        folder,
        name,
        &planet.degrees(),
        &Vec::from_iter(ours.iter().map(flip)),
    );

    let ground = DVec2::from([0, 2].map(|end| planet.distance(truth[end], truth[end + 1])));
    let cell = map.cell_size().as_dvec2();
    let error = |size: DVec2| (size / ground - 1.0).abs().max_element();
    assert!(
        error(cell) < 5e-5 || error(nominal) < 1.05e-3 && cell.abs_diff_eq(nominal, 1e-4),
        "cells of {cell}, not {ground}"
    );

    let place = file.georeference.as_ref().unwrap();
    let export = fs::File::create(folder.join("export.tif")).unwrap();
    map.write_tiff(export, Some(place)).unwrap();
    let exported = transform(folder, "export.tif", &planet.degrees(), &ours);
    // GDAL chooses among several shifts of a datum.
    let metres = if planet == EARTH { 5.0 } else { 0.01 };
    for ((at, truth), exported) in ours.into_iter().zip(truth).zip(exported) {
        let (latitude, longitude) = place.lat_lon_at(at / size).unwrap();
        let found = place.locate(truth.y, truth.x).unwrap() * size;
        let errors = [
            planet.distance(truth, DVec2::new(longitude, latitude)),
            ((found - at) * cell).length(),
            planet.distance(truth, exported),
        ];
        assert!(
            errors.iter().all(|&error| error < metres),
            "{errors:?} m from {truth}"
        );
    }
    let back = import(folder.join("export.tif"), &Default::default()).unwrap();
    assert!(back.heightmap == *map, "the export reads back changed");
}

/// The file to import: the one that GDAL wrote, or an archive of it and its sidecars.
fn pack(folder: &Path, name: &str, extension: &str) -> String {
    let read = |name: &str| fs::read(folder.join(name)).unwrap();
    let archive = match extension.split_once('.') {
        None => return name.into(),
        Some((_, "gz")) => gzip(&read(name)),
        Some(_) => {
            let names = fs::read_dir(folder).unwrap();
            let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
            let names: Vec<_> = names.filter(|name| name.starts_with("land.")).collect();
            zip(names.iter().map(|name| (name.as_str(), read(name))))
        }
    };
    fs::write(folder.join(format!("land.{extension}")), archive).unwrap();
    format!("land.{extension}")
}

fn check(case: &Case) {
    let folder = tempfile::tempdir().unwrap();
    let (folder, (extension, options, ..)) = (folder.path(), case.format);
    let name = case.write(folder);
    let file = import(
        folder.join(pack(folder, &name, extension)),
        &Default::default(),
    )
    .unwrap();
    let info: Value =
        serde_json::from_str(&run(folder, "gdalinfo", &["-json", &name], "")).unwrap();
    let columns = file.heightmap.columns();
    assert_eq!(info["size"], Value::from([columns, file.heightmap.rows()]));

    let term = |index: usize| info["geoTransform"][index].as_f64().unwrap();
    let grid = DMat2::from_cols_array(&[1, 4, 2, 5].map(term));
    let is_south_up = grid.determinant() > 0.0;
    let (_, _, metres, planet) = case.system;
    let has_system = info["coordinateSystem"]["wkt"]
        .as_str()
        .is_some_and(|text| !text.is_empty());
    let unit = vertical_unit(&info, if has_system { metres } else { 1.0 });
    let band = |key: &str, default: f64| info["bands"][0][key].as_f64().unwrap_or(default);
    let (gain, bias) = (band("scale", 1.0) * unit, band("offset", 0.0) * unit);
    // GDAL takes alpha for a mask only if it is of bytes or words.
    let mut truth = values(
        folder,
        &name,
        if case.mask == Mask::Alpha {
            "2"
        } else {
            "mask"
        },
    );
    truth
        .iter_mut()
        .flatten()
        .for_each(|value| *value = gain * *value + bias);
    if is_south_up {
        truth = truth.rchunks(columns as usize).flatten().copied().collect();
    }
    // JPEG's decoders may round in their own way.
    check_heights(
        &file,
        &truth,
        if options.contains("JPEG") {
            gain.abs()
        } else {
            0.0
        },
    );

    let step = DVec2::new(grid.x_axis.length(), grid.y_axis.length());
    if has_system {
        check_place(folder, &name, &file, planet, step * metres, is_south_up);
    } else {
        assert_eq!(extension, "xyz");
        let cell = file.heightmap.cell_size().as_dvec2();
        assert!(step.x < 0.1 || cell.abs_diff_eq(step, 1e-4), "{cell}");
    }
}

/// Every format and every system comes up, with the rest drawn from a fixed seed. `PROPTEST_CASES` asks for more.
#[test]
#[ignore = "needs GDAL"]
fn what_gdal_writes_reads_as_gdal_reads_it() {
    let count =
        std::env::var("PROPTEST_CASES").map_or(2 * FORMATS.len(), |count| count.parse().unwrap());
    let mut runner = testing::runner(1);
    let pairs = FORMATS.into_iter().cycle().zip(SYSTEMS.into_iter().cycle());
    let draw = |(format, system)| {
        cases(format, system)
            .new_tree(&mut runner)
            .unwrap()
            .current()
    };
    let cases: Vec<Case> = pairs.take(count).map(draw).collect();
    let failures = cases.par_iter().filter_map(|case| {
        let panic = catch_unwind(|| check(case)).err()?;
        let message = panic.downcast::<String>().unwrap_or_default();
        Some(format!("FAILED {message}\n    {case:?}\n"))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "\n{failures}");
}

#[test]
#[ignore = "needs GDAL"]
fn dted_reads_as_gdal_reads_it() {
    for (west, north, columns) in [(-71, -33, 121), (7, 62, 61)] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let height = |cell: i16| match cell % 97 {
            0 => -32_767,
            _ => cell % 121 * 9 - cell / 121 * 3,
        };
        let tile = (0..121 * 121).flat_map(|cell| height(cell).to_be_bytes());
        fs::write(folder.join("source.bil"), Vec::from_iter(tile)).unwrap();
        let step = DVec2::new(f64::from(columns - 1), 120.0).recip();
        let header = format!(
            "ncols {columns}\nnrows 121\nnbits 16\npixeltype signedint\nbyteorder M\nulxmap {west}\nulymap {north}\nxdim {}\nydim {}\n",
            step.x, step.y
        );
        fs::write(folder.join("source.hdr"), header).unwrap();
        translate(folder, "-of DTED -a_srs EPSG:4326 source.bil land.dt0");
        let file = import(folder.join("land.dt0"), &Default::default()).unwrap();
        assert_eq!(
            (
                file.heightmap.columns(),
                file.heightmap.rows(),
                file.warnings.len()
            ),
            (columns, 121, 0)
        );
        check_heights(&file, &values(folder, "land.dt0", "mask"), 0.0);
        check_place(folder, "land.dt0", &file, EARTH, DVec2::ZERO, false);
    }
}
