//! The ways in which a file says that a cell has no data.

use skyridge_terrain::Import;

use crate::files::{SIGNED, Tiff, UNSIGNED, altitudes, read, read_among};
use crate::text_and_raw::GRID;

const VALUES: [i16; 4] = [10, 0, 30, 40];

fn placed(tiff: Tiff) -> Tiff {
    tiff.placed([5e5, 4e6], 30.0, &[(1024, 1), (3072, 32632)])
}

fn heights() -> Tiff {
    placed(Tiff::new(2, SIGNED, &VALUES.map(i16::to_le_bytes), false))
}

#[track_caller]
fn assert_second_is_void(file: Result<Import, String>) {
    let file = file.unwrap();
    assert_eq!(
        (file.voids, file.range, file.diagnostics),
        (1, 10.0..=40.0, vec![])
    );
}

#[test]
fn a_mask_an_alpha_band_or_a_transparent_value_makes_voids() {
    let mask = Tiff::new(2, UNSIGNED, &[[255], [0], [255], [255]], false);
    assert_second_is_void(read_among(&[
        ("a.tif", &heights().bytes()),
        ("a.tif.msk", &mask.bytes()),
    ]));

    // One bit to a cell, and a byte to a row.
    let mask = Tiff::new(1, UNSIGNED, &[[0x80], [0xc0]], false)
        .shorts(256, &[2])
        .shorts(258, &[1]);
    assert_second_is_void(read(
        "a.tif",
        heights().followed_by(mask.shorts(254, &[4]).shorts(262, &[4])),
    ));

    let pairs = [10_i16, 255, 0, 0, 30, 255, 40, 255].map(i16::to_le_bytes);
    let alpha = Tiff::new(4, SIGNED, &pairs, false)
        .shorts(256, &[2])
        .shorts(277, &[2])
        .shorts(338, &[2]);
    assert_second_is_void(read("a.tif", placed(alpha).bytes()));

    let bytes = VALUES.map(|value| value as u8);
    let picture = Tiff::new(2, UNSIGNED, bytes.as_chunks::<1>().0, false).text(42113, "0");
    assert_second_is_void(read("a.tif", picture.bytes()));
    assert_second_is_void(read("a.png", png_without(0, 2, &bytes)));
}

fn png_without(transparent: u8, width: u32, levels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, levels.len() as u32 / width);
    encoder.set_trns(vec![0, transparent]);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(levels)
        .unwrap();
    bytes
}

#[test]
fn black_land_beside_a_picture_s_voids_stays_black() {
    let samples = [0_u16, 1, 9, 2].map(u16::to_le_bytes);
    let file = read(
        "a.tif",
        Tiff::new(4, UNSIGNED, &samples, false)
            .text(42113, "9")
            .bytes(),
    )
    .unwrap();
    assert_eq!(
        (file.heightmap.samples(), file.voids),
        (&[0, 1, 0, 2][..], 1)
    );
}

#[test]
fn a_strip_that_is_left_out_is_nodata_or_else_zero() {
    let sparse = || {
        heights()
            .shorts(278, &[1])
            .shorts(273, &[0, 12])
            .shorts(279, &[0, 4])
    };
    let zeros = read("a.tif", sparse().bytes()).unwrap();
    assert_eq!(
        (altitudes(&zeros.heightmap), zeros.voids),
        (vec![0.0, 0.0, 30.0, 40.0], 0)
    );
    let voids = read("a.tif", sparse().text(42113, "-5").bytes()).unwrap();
    assert_eq!((voids.range, voids.voids), (30.0..=40.0, 2));
}

#[test]
fn elevation_is_as_stored_whichever_end_is_white() {
    let tiff = placed(Tiff::new(2, UNSIGNED, &VALUES.map(i16::to_le_bytes), false));
    let file = read("a.tif", tiff.shorts(262, &[0]).bytes()).unwrap();
    assert_eq!(altitudes(&file.heightmap), VALUES.map(f32::from));
}

#[test]
fn a_grid_s_words_for_no_number_are_voids() {
    let clean = read("a.asc", GRID).unwrap().heightmap;
    for word in ["null", "1.#QNAN", "-1.#IND", "NA"] {
        let file = read("a.asc", GRID.replace("-1", word) + "\x1a").unwrap();
        assert_eq!((&file.heightmap, file.voids), (&clean, 1), "{word}");
    }
}
