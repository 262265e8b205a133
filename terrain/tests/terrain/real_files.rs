//! Other people's files, against the values that GDAL and numpy give.

use std::path::PathBuf;

use skyridge_terrain::{ColorTiff, Edges, Encoding, Import, ImportOptions, import};

use crate::files::{altitudes, assert_near};

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SKYRIDGE_TEST_DATA").expect("SKYRIDGE_TEST_DATA is set"))
        .join(name)
}

fn elevation(name: &str) -> Import {
    let mut options = ImportOptions::default();
    options.encoding = name.contains("terrarium").then_some(Encoding::Terrarium);
    import(path("elevation").join(name), &options).unwrap()
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn every_file_gives_its_true_values() {
    #[rustfmt::skip]
    let files = [
        ("N42E001.hgt", (1201, 1201), [349.0, 3100.0], 7652, [68.5, 92.6]),
        ("baltoro_k2.tif", (860, 430), [3197.0, 8569.0], 0, [75.4, 92.5]),
        ("k2_int16_deflate_pred2_tiled.tif", (860, 430), [3197.0, 8569.0], 0, [75.4, 92.5]),
        ("columbia_f32_cog_deflate_pred3.tif", (639, 590), [-147.185, 3688.251], 0, [100.0, 100.0]),
        ("rocky_mountain_np.tif", (152, 187), [2281.0, 4261.0], 0, [233.6, 234.3]),
        ("sao_miguel.tif", (384, 192), [0.0, 1061.0], 56_162, [183.5, 231.2]),
        ("mongon_peru.tif", (117, 117), [238.0, 1094.0], 0, [30.85, 30.85]),
        ("front_range_srtm.asc", (240, 144), [1943.0, 3286.0], 0, [71.0, 92.5]),
        ("hugo_site.asc", (76, 55), [1660.0, 1711.0], 2028, [10.0, 10.0]),
        ("grand_canyon_terrarium.png", (256, 256), [715.168, 2488.953], 0, [1.0, 1.0]),
        ("mont_blanc_16.png", (647, 647), [0.0, 255.0], 0, [1.0, 1.0]),
        ("gameplay_256.r16", (256, 256), [4500.0 / 257.0, 48308.0 / 257.0], 0, [1.0, 1.0]),
    ];
    for (name, size, [low, high], voids, [east, south]) in files {
        let file = elevation(name);
        assert_eq!(
            ((file.heightmap.width(), file.heightmap.rows()), file.voids),
            (size, voids),
            "{name}"
        );
        for range in [file.range, file.heightmap.altitude_range()] {
            assert_near(*range.start(), low, 0.002);
            assert_near(*range.end(), high, 0.002);
        }
        assert_near(file.heightmap.cell_size().x, east, 0.05);
        assert_near(file.heightmap.cell_size().y, south, 0.05);
        assert_eq!(
            (file.heightmap.edges(), file.warnings),
            (Edges::Clip, vec![]),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn k2_is_the_same_in_tiles_and_stands_where_the_atlas_has_it() {
    let k2 = elevation("baltoro_k2.tif");
    assert!(k2.heightmap == elevation("k2_int16_deflate_pred2_tiled.tif").heightmap);
    let summit = k2
        .georeference
        .unwrap()
        .locate(35.8814, 76.5133)
        .unwrap()
        .as_vec2()
        * k2.heightmap.extent();
    assert!(k2.heightmap.altitude_at(summit).unwrap() > 8400.0);
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn srtm_heights_are_exact_and_its_voids_are_no_pits() {
    let map = elevation("N42E001.hgt").heightmap;
    let bytes = std::fs::read(path("elevation/N42E001.hgt")).unwrap();
    let mut highest_on_edge = 0_f32;
    for (cell, (&stored, altitude)) in bytes.as_chunks().0.iter().zip(altitudes(&map)).enumerate() {
        let (x, y) = (cell as i64 % 1201, cell as i64 / 1201);
        match i16::from_be_bytes(stored) {
            i16::MIN => {
                let around = [(1, 0), (-1, 0), (0, 1), (0, -1)]
                    .map(|(right, down)| map.altitude_of(map.sample(x + right, y + down)));
                assert_near(altitude, around.iter().sum::<f32>() / 4.0, 1.5);
                if x % 1200 == 0 || y % 1200 == 0 {
                    highest_on_edge = highest_on_edge.max(altitude);
                }
            }
            stored => assert_eq!(altitude, f32::from(stored)),
        }
    }
    assert!(highest_on_edge > 2400.0);
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn no_land_is_invented_in_the_sea() {
    let sea = altitudes(&elevation("sao_miguel.tif").heightmap)
        .into_iter()
        .filter(|&altitude| altitude == 0.0);
    assert!(sea.count() >= 56_100);
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn the_benchmark_map_wraps() {
    let file = import(path("bench/andorra-height.png"), &ImportOptions::default()).unwrap();
    assert_eq!(file.heightmap.edges(), Edges::Wrap);
}

/// The number after some words in a row of `INDEX.tsv`.
fn number_after(text: &str, words: &str) -> f32 {
    let rest = text.split_once(words).expect(words).1;
    rest.split([' ', ',', ';']).next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn the_files_of_reported_faults_give_their_right_values() {
    let index = std::fs::read_to_string(path("faults/INDEX.tsv")).unwrap();
    let rows = index.lines().map(|line| Vec::from_iter(line.split('\t')));
    let rows = rows
        .filter(|row| row[1].starts_with("skyridge info elevation/") && row[3].contains("width "));
    let rows: Vec<_> = rows.collect();
    assert!(rows.len() >= 37);
    for row in rows {
        let (name, command, right) = (row[0], row[1], row[3]);
        println!("{name}");
        let mut options = ImportOptions::default();
        options.encoding = command
            .contains("--encoding")
            .then_some(Encoding::Terrarium);
        options.raw_size = command.contains("--raw-size").then_some((48, 40).into());
        options.signed = name.contains("signed");
        let file = import(path("faults").join(name), &options).unwrap();
        let (map, value) = (&file.heightmap, |words| number_after(right, words));
        let summit = map.sample(value("at column ") as i64, value(" row ") as i64);
        assert_eq!(
            [map.columns() as f32, map.rows() as f32, file.voids as f32],
            ["width ", "height ", "voids "].map(value)
        );
        assert_eq!(
            (summit, &file.warnings),
            (*map.sample_range().end(), &vec![])
        );
        let range = match command.contains("--height-range") {
            true => [0.0, 255.0],
            false => [value("min "), value("max ")],
        };
        let tolerance = if right.contains("within 1") {
            1.0
        } else {
            0.002
        };
        assert_near(*file.range.start(), range[0], tolerance);
        assert_near(*file.range.end(), range[1], tolerance);
        if !command.contains("--cell-size") {
            assert_near(map.cell_size().x, value("cell "), 0.002);
            assert_near(map.cell_size().y, value(" x "), 0.002);
        }
    }
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn published_rasters_give_their_true_values() {
    let raster = |name: &str| path("earth/raster").join(name);
    #[rustfmt::skip]
    let files = [
        ("N27E086.hgt", (1201, 1201), [192.0, 8840.0], [26.9996, 28.0004, 85.9996, 87.0004]),
        ("everest_dem_cog_zstd.tif", (288, 240), [3498.0, 8840.0], [27.8004, 28.0004, 86.7596, 86.9996]),
        ("everest_dem_cog_lerc.tif", (288, 240), [3498.0, 8840.0], [27.8004, 28.0004, 86.7596, 86.9996]),
        ("nz_sparse_cog_lerc.tif", (4800, 7200), [-1.562, -1.509], [-41.1085, -41.0436, 173.0286, 173.0858]),
        ("olinda_dem_utm25s.tif", (111, 111), [-1.0, 88.0], [-8.0405, -7.9498, -34.9166, -34.8256]),
        ("world_etopo_20min.tif", (1080, 540), [-9027.0, 6229.0], [-90.0, 90.0, -180.0, 180.0]),
    ];
    for (name, size, [low, high], bounds) in files {
        let file = import(raster(name), &ImportOptions::default()).unwrap();
        assert_eq!(
            (
                (file.heightmap.columns(), file.heightmap.rows()),
                file.warnings
            ),
            (size, vec![]),
            "{name}"
        );
        assert_near(*file.range.start(), low, 0.001);
        assert_near(*file.range.end(), high, 0.001);
        for (ours, theirs) in file
            .georeference
            .unwrap()
            .bounds()
            .unwrap()
            .into_iter()
            .zip(bounds)
        {
            assert_near(ours as f32, theirs, 1e-4);
        }
    }
    for (name, means) in [
        ("everest_landsat_utm45n.tif", [178.2, 172.6, 182.0]),
        ("everest_landsat_cog_jpeg.tif", [177.6, 172.3, 181.0]),
        ("everest_landsat_cog_webp.tif", [177.8, 172.7, 181.2]),
        ("colorado_cog_jpeg.tif", [99.6, 108.7, 110.8]),
    ] {
        let picture = ColorTiff::read(raster(name)).unwrap().unwrap();
        for (channel, mean) in means.into_iter().enumerate() {
            let sum: u32 = picture
                .pixels
                .iter()
                .map(|pixel| u32::from(pixel[channel]))
                .sum();
            assert_near(sum as f32 / picture.pixels.len() as f32, mean, 0.3);
        }
        if name.starts_with("everest") {
            let summit = picture
                .georeference
                .unwrap()
                .locate(27.9881, 86.925)
                .unwrap();
            assert_near(summit.x as f32 * 800.0, 487.5, 0.05);
            assert_near(summit.y as f32 * 655.0, 408.5, 0.05);
        }
    }
}
