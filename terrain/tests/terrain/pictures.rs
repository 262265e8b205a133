use skyridge_terrain::Cause;
use std::io::Cursor;

use image::{DynamicImage, GrayImage, ImageFormat, Luma, Rgb, RgbImage, RgbaImage};
use proptest::prelude::*;
use skyridge_terrain::{Algorithm, Edges, Encoding, Generator, Heightmap, testing};

use crate::files::{altitudes, assert_near, assert_refused, read, read_with};

pub fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Two by two pixels, from 10 to 40.
pub fn ramp_png() -> Vec<u8> {
    encoded(
        GrayImage::from_raw(2, 2, vec![10, 20, 30, 40]).unwrap(),
        ImageFormat::Png,
    )
}

#[test]
fn a_jpeg_is_turned_as_its_exif_says() {
    let dark_on_the_left = GrayImage::from_fn(16, 8, |x, _| Luma([if x < 8 { 10 } else { 200 }]));
    let mut jpeg = encoded(dark_on_the_left, ImageFormat::Jpeg);
    let clockwise =
        b"\xff\xe1\0\x22Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    jpeg.splice(2..2, *clockwise);
    let map = read("a.jpg", jpeg).unwrap().heightmap;
    assert_eq!((map.columns(), map.rows()), (8, 16));
    assert_near(map.altitude_of(map.sample(7, 0)), 10.0, 1.5);
    assert_near(map.altitude_of(map.sample(0, 15)), 200.0, 1.5);
}

#[test]
fn relief_in_the_alpha_channel_alone_is_the_height() {
    let white = RgbaImage::from_fn(3, 1, |x, _| [255, 255, 255, 10 + 120 * x as u8].into());
    let file = read("a.png", encoded(white, ImageFormat::Png)).unwrap();
    assert_eq!(file.heightmap.samples(), [10 * 257, 130 * 257, 250 * 257]);
    assert!(file.notes[0].contains("alpha"));
}

#[test]
fn every_save_of_one_picture_gives_one_terrain() {
    let grey = DynamicImage::from(GrayImage::from_fn(43, 5, |x, y| Luma([(x * 5 + y) as u8])));
    let expected: Vec<u16> = grey
        .as_bytes()
        .iter()
        .map(|&value| u16::from(value) * 257)
        .collect();
    for bytes in [
        encoded(grey.clone(), ImageFormat::Png),
        encoded(grey.to_luma16(), ImageFormat::Png),
        encoded(grey.to_luma_alpha8(), ImageFormat::Png),
        encoded(grey.to_rgb8(), ImageFormat::Png),
        encoded(grey.to_rgba16(), ImageFormat::Png),
        encoded(grey.to_rgba8(), ImageFormat::Gif),
        encoded(grey.to_rgb8(), ImageFormat::Bmp),
    ] {
        let file = read("known by its content", bytes).unwrap();
        assert_eq!(
            (file.heightmap.samples(), file.warnings),
            (&expected[..], vec![])
        );
        assert_near(*file.heightmap.altitude_range().end(), 214.0, 1e-4);
    }
}

#[test]
fn a_paletted_picture_is_as_high_as_its_colours_are_bright() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Four);
    encoder.set_palette(vec![200, 200, 200, 7, 7, 7]);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0x01])
        .unwrap();
    assert_eq!(
        read("a.png", bytes).unwrap().heightmap.samples(),
        [200 * 257, 7 * 257]
    );
}

#[test]
fn packed_heights_are_unpacked_and_a_wrong_guess_is_flagged() {
    let tile = |pixels: [[u8; 4]; 3]| {
        encoded(
            RgbaImage::from_raw(3, 1, pixels.concat()).unwrap(),
            ImageFormat::Png,
        )
    };
    let mapbox = tile([[1, 134, 160, 255], [9, 9, 9, 0], [2, 0, 1, 255]]);
    let file = read_with("a.png", &mapbox, |options| {
        options.encoding = Some(Encoding::TerrainRgb)
    })
    .unwrap();
    assert_eq!(
        (file.range, file.voids, file.warnings),
        (0.0..=3107.3, 1, vec![])
    );
    let mapzen = tile([[128, 0, 0, 255], [128, 1, 0, 255], [130, 3, 128, 255]]);
    assert_eq!(
        read_with("a.png", mapzen, |options| options.encoding =
            Some(Encoding::Terrarium))
        .unwrap()
        .range,
        0.0..=515.5
    );

    let wrong = read_with("a.png", &mapbox, |options| {
        options.encoding = Some(Encoding::Terrarium)
    })
    .unwrap();
    assert_eq!(wrong.diagnostics[0].cause, Some(Cause::EncodingWrong));
    assert_eq!(
        read("a.png", mapbox).unwrap().diagnostics[0].cause,
        Some(Cause::EncodingMissing)
    );
    let grey = encoded(GrayImage::new(2, 2), ImageFormat::Png);
    assert_refused(
        read_with("a.png", grey, |options| {
            options.encoding = Some(Encoding::Terrarium)
        }),
        "an encoding is for 8-bit colour pictures",
    );
}

#[test]
fn a_picture_wraps_if_its_edges_match() {
    let mut bytes = Vec::new();
    Generator::new(Algorithm::Fbm, 1)
        .with_size(65)
        .generate()
        .unwrap()
        .write_png(&mut bytes)
        .unwrap();
    assert_eq!(read("a.png", bytes).unwrap().heightmap.edges(), Edges::Wrap);
    // On a ramp of n cells the seam's step is n - 1 times that inside.
    for (side, edges) in [(4, Edges::Wrap), (5, Edges::Clip)] {
        let ramp = RgbImage::from_fn(side, side, |x, y| Rgb([(x + y) as u8; 3]));
        assert_eq!(
            read("a.png", encoded(ramp, ImageFormat::Png))
                .unwrap()
                .heightmap
                .edges(),
            edges
        );
    }
}

proptest! {
    #![proptest_config(testing::config(64))]

    #[test]
    fn png_and_r16_read_back_equal(map in testing::heightmaps()) {
        let picture = Heightmap::new(map.width(), map.rows(), map.samples().to_vec()).unwrap();
        for (map, tolerance) in [(&map, map.scale() / 2.0 + 1e-3), (&picture, 1e-4)] {
            let (mut png, mut r16) = (Vec::new(), Vec::new());
            map.write_png(&mut png).unwrap();
            map.write_r16(&mut r16).unwrap();
            let back = read("a.png", png).unwrap().heightmap;
            let raw = read_with("a.r16", r16, |options| options.raw_size = Some((map.width(), map.rows()).into())).unwrap().heightmap;
            prop_assert_eq!(altitudes(&back), altitudes(&raw));
            let (black, white) = map.picture_range().into_inner();
            testing::same_heights(map, &back.with_offset_and_scale(black, (white - black) / 65_535.0), tolerance)?;
        }
    }
}
