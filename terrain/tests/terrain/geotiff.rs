use std::io::{Cursor, Read};

use glam::DVec2;
use proptest::prelude::*;
use skyridge_terrain::{HeightKind, testing};

use crate::files::{FLOAT, SIGNED, Tiff, UNSIGNED, altitudes, assert_near, assert_refused, read};

const UTM: &[(u16, u16)] = &[(1024, 1), (3072, 32631), (3076, 9001)];
const WGS_84: &[(u16, u16)] = &[(1024, 2), (2048, 4326)];

fn square() -> Tiff {
    Tiff::floats(2, &[1.0, 2.0, 3.0, 4.0])
}

#[test]
fn every_number_type_reads_in_either_byte_order() {
    for big_endian in [false, true] {
        macro_rules! each {
            ($($number:ty: $format:expr),*) => {
                [$(Tiff::new(2, $format, &[1, 2, 30, 100].map(|value| (value as $number).to_le_bytes()), big_endian)),*]
            };
        }
        for tiff in each!(u8: UNSIGNED, u16: UNSIGNED, u32: UNSIGNED, i8: SIGNED, i16: SIGNED, i32: SIGNED, i64: SIGNED, f32: FLOAT, f64: FLOAT)
        {
            let file = read("a.tif", tiff.placed([5e5, 4e6], 30.0, UTM).bytes()).unwrap();
            assert_eq!(altitudes(&file.heightmap), [1.0, 2.0, 30.0, 100.0]);
            assert_eq!(
                (file.height_kind, file.heightmap.cell_size().x),
                (HeightKind::Elevation, 30.0)
            );
        }
    }
}

#[test]
fn only_an_unsigned_tiff_without_a_place_is_a_picture() {
    let samples = [0_u16, 1, 514, 1000].map(u16::to_le_bytes);
    let picture = read("a.tif", Tiff::new(2, UNSIGNED, &samples, false).bytes()).unwrap();
    assert_eq!(
        (picture.height_kind, picture.heightmap.samples()),
        (HeightKind::Picture { bits: 16 }, &[0, 1, 514, 1000][..])
    );
    let signed = read("a.tif", Tiff::new(2, SIGNED, &samples, false).bytes()).unwrap();
    assert_eq!(
        (signed.height_kind, signed.range),
        (HeightKind::Elevation, 0.0..=1000.0)
    );
}

#[test]
fn degrees_and_web_mercator_become_ground_metres() {
    // At 60 degrees a degree is 55,800 m to the east and 111,412 m to the south.
    let degrees = read(
        "a.tif",
        square().placed([9.999, 60.001], 0.001, WGS_84).bytes(),
    )
    .unwrap();
    assert_near(degrees.heightmap.cell_size().x, 55.800, 0.001);
    assert_near(degrees.heightmap.cell_size().y, 111.412, 0.001);

    // There, at 10 degrees east, is Web Mercator's (1113194.91, 8399737.89), and its metres are half size.
    let mercator = read(
        "a.tif",
        square()
            .placed(
                [1_113_094.91, 8_399_837.89],
                100.0,
                &[(1024, 1), (3072, 3857)],
            )
            .bytes(),
    )
    .unwrap();
    assert_near(mercator.heightmap.cell_size().x, 50.13, 0.01);
    assert_near(mercator.heightmap.cell_size().y, 50.04, 0.01);
    for file in [degrees, mercator] {
        let place = file.georeference.unwrap();
        assert!(
            place
                .locate(60.0, 10.0)
                .unwrap()
                .abs_diff_eq(DVec2::splat(0.5), 1e-3)
        );
        assert!(
            place
                .locate(60.0004, 10.0004)
                .unwrap()
                .cmpgt(DVec2::splat(0.5))
                == glam::BVec2::new(true, false)
        );
    }
}

#[test]
fn feet_scale_and_offset_are_applied() {
    let feet = read(
        "a.tif",
        square()
            .placed([0.0, 0.0], 10.0, &[(1024, 1), (3076, 9002), (4099, 9002)])
            .bytes(),
    )
    .unwrap();
    assert_near(feet.heightmap.cell_size().x, 3.048, 1e-5);
    assert_near(*feet.heightmap.altitude_range().end(), 1.2192, 1e-5);
    let metadata = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">100</Item><Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>"#;
    assert_eq!(
        read("a.tif", square().text(42112, metadata).bytes())
            .unwrap()
            .range,
        100.5..=102.0
    );
}

#[test]
fn a_south_up_grid_is_turned_over_and_a_point_grid_is_shifted() {
    let matrix = [
        1.0, 0.0, 0.0, 7.0, 0.0, 1.0, 0.0, 40.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0,
    ];
    let file = read(
        "a.tif",
        square()
            .doubles(34264, &matrix)
            .shorts(34735, &[1, 1, 0, 1, 1024, 0, 1, 2])
            .bytes(),
    )
    .unwrap();
    assert_eq!(altitudes(&file.heightmap), [3.0, 4.0, 1.0, 2.0]);
    assert_eq!(
        file.georeference.unwrap().lat_lon_at(DVec2::ZERO),
        Some((42.0, 7.0))
    );
    let file = read(
        "a.tif",
        square()
            .placed([7.0, 42.0], 1.0, &[(1024, 2), (1025, 2)])
            .bytes(),
    )
    .unwrap();
    assert_eq!(
        file.georeference.unwrap().lat_lon_at(DVec2::ZERO),
        Some((42.5, 6.5))
    );
}

#[test]
fn further_bands_and_a_palette_are_read() {
    let infrared = Tiff::new(2, UNSIGNED, &[[0]; 2], false);
    let packed =
        flate2::read::ZlibEncoder::new(&[50, 50, 50, 9, 1, 1, 1, 9][..], Default::default());
    let packed = std::io::BufReader::new(packed)
        .bytes()
        .map(Result::unwrap)
        .collect();
    let infrared = infrared
        .shorts(262, &[2])
        .shorts(277, &[4])
        .shorts(338, &[0]);
    let predicted = infrared
        .shorts(259, &[8])
        .shorts(317, &[2])
        .with_tile(2, packed);
    assert_eq!(
        read("a.tif", predicted.bytes())
            .unwrap()
            .heightmap
            .samples(),
        [50 * 257, 51 * 257]
    );

    let two_bands = read(
        "a.tif",
        square().shorts(257, &[1]).shorts(277, &[2]).bytes(),
    )
    .unwrap();
    assert_eq!(altitudes(&two_bands.heightmap), [1.0, 3.0]);
    assert!(two_bands.notes[0].contains("gdal_translate -b 2"));

    let palette: Vec<u16> = (0..768).map(|entry| (255 - entry % 256) * 257).collect();
    let paletted = Tiff::new(2, UNSIGNED, &[[0], [55]], false)
        .shorts(262, &[3])
        .shorts(320, &palette);
    assert_eq!(
        read("a.tif", paletted.bytes()).unwrap().heightmap.samples(),
        [255 * 257, 200 * 257]
    );
}

#[test]
fn what_is_not_supported_is_named_with_its_cure() {
    assert_refused(
        read("a.tif", square().shorts(259, &[34_925]).bytes()),
        "LZMA is not supported; convert it with `gdal_translate",
    );
    assert_refused(
        read("a.tif", square().shorts(339, &[5]).bytes()),
        "gdal_translate -b 1",
    );
    assert_refused(
        read("a.tif", square().doubles(33922, &[0.0; 18]).bytes()),
        "gdalwarp",
    );
}

#[test]
fn an_exported_tiff_keeps_its_place() {
    for keys in [UTM, WGS_84] {
        let first = read("a.tif", square().placed([7.0, 42.0], 0.25, keys).bytes()).unwrap();
        let mut bytes = Cursor::new(Vec::new());
        first
            .heightmap
            .write_tiff(&mut bytes, first.georeference.as_ref())
            .unwrap();
        let second = read("b.tif", bytes.into_inner()).unwrap();
        assert_eq!(
            (second.heightmap, second.georeference),
            (first.heightmap, first.georeference)
        );
    }
}

proptest! {
    #![proptest_config(testing::config(256))]

    #[test]
    fn lzw_tiles_that_overhang_the_edge_read_whole(width in 1_usize..=32, height in 1_usize..=32, slope in 0_usize..9) {
        let level = |x: usize, y: usize| if x < width && y < height { (100 + x * slope / 4 + y / 2) as u8 } else { 0 };
        let tile: Vec<u8> = (0..32 * 32).map(|cell| level(cell % 32, cell / 32)).collect();
        let packed = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(&tile).unwrap();
        let tiff = Tiff::new(width as u16, UNSIGNED, &vec![[0]; width * height], false).shorts(259, &[5]).with_tile(32, packed);
        let expected: Vec<u16> = (0..width * height).map(|cell| u16::from(level(cell % width, cell / width)) * 257).collect();
        let map = read("a.tif", tiff.bytes()).unwrap().heightmap;
        prop_assert_eq!(map.samples(), expected);
    }

    #[test]
    fn a_tiff_reads_back_equal(map in testing::heightmaps()) {
        let mut bytes = Cursor::new(Vec::new());
        map.write_tiff(&mut bytes, None).unwrap();
        let back = read("a.tif", bytes.into_inner()).unwrap();
        testing::same_heights(&map, &back.heightmap, map.scale())?;
        prop_assert_eq!((back.heightmap.cell_size(), back.range), (map.cell_size(), map.altitude_range()));
    }
}
