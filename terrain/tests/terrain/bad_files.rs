use image::{GrayImage, ImageFormat, Luma};
use proptest::{prelude::*, sample::Index};
use skyridge_terrain::{import, testing};

use crate::{
    files::{Tiff, assert_refused, read, read_with},
    pictures::encoded,
    text_and_raw::GRID,
};

fn good_files() -> Vec<(&'static str, Vec<u8>)> {
    let grey = image::DynamicImage::from(GrayImage::from_fn(32, 32, |x, y| Luma([(x * y) as u8])));
    vec![
        ("a.png", encoded(grey.clone(), ImageFormat::Png)),
        ("a.gif", encoded(grey.to_rgba8(), ImageFormat::Gif)),
        ("a.jpg", encoded(grey.clone(), ImageFormat::Jpeg)),
        ("a.bmp", encoded(grey, ImageFormat::Bmp)),
        (
            "a.tif",
            Tiff::floats(2, &[1.0, 2.0, 3.0, 4.0])
                .placed([7.0, 42.0], 0.1, &[(1024, 2)])
                .text(42113, "2")
                .bytes(),
        ),
        ("a.asc", GRID.into()),
        ("N00E000.hgt", vec![1; 50]),
        ("a.r16", vec![1; 50]),
    ]
}

#[test]
fn a_missing_empty_or_cut_off_file_is_refused_by_name() {
    assert_refused(
        import("nowhere.png", &Default::default()).map_err(|error| error.to_string()),
        "nowhere.png: there is no such file",
    );
    for (name, bytes) in good_files() {
        read(name, &bytes).unwrap();
        assert_refused(read(name, []), "empty");
        assert_refused(read(name, &bytes[..bytes.len() * 3 / 4]), name);
    }
    assert_refused(read("a.nc", "CDF\x01"), "gdal_translate");
    assert_refused(read("a.hgt.zip", "PK\x03\x04"), "zip file is cut off");
    assert_refused(read("a.tar", [&[0; 257][..], b"ustar"].concat()), "unpack");
}

#[test]
fn a_header_past_the_limits_is_refused() {
    let mut png = Vec::new();
    drop(png::Encoder::new(&mut png, 32_768, 16_385).write_header());
    let gif =
        b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    for outcome in [
        read("a.png", png),
        read("a.gif", gif),
        read(
            "a.tif",
            Tiff::floats(1, &[0.0]).shorts(256, &[32_769]).bytes(),
        ),
        read("a.asc", GRID.replace("nrows 2", "nrows 99999999999")),
        read_with("a.raw", [0; 2], |options| {
            options.raw_size = Some((u32::MAX, u32::MAX).into())
        }),
    ] {
        assert_refused(outcome, "32,768 a side and 2^29");
    }
}

proptest! {
    #![proptest_config(testing::config(1500))]

    #[test]
    fn damage_gives_a_map_or_one_line(
        (name, mut bytes) in prop::sample::select(good_files()),
        damage in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4),
    ) {
        for (place, byte) in damage {
            let place = place.index(bytes.len().min(400));
            bytes[place] = byte;
        }
        match read(name, bytes) {
            Ok(file) => prop_assert!(file.heightmap.altitude_range().end().is_finite() && file.heightmap.extent().is_finite()),
            Err(message) => prop_assert_eq!(message.lines().count(), 1),
        }
    }
}
