use skyridge_terrain::Voids;

use crate::files::{Tiff, altitudes, assert_near, assert_refused, read, read_with};

/// A plane on 64x64 cells, with `mark` wherever `void` says.
fn plane(mark: f32, void: impl Fn(u32, u32) -> bool) -> Tiff {
    let value = |cell: u32| {
        if void(cell % 64, cell / 64) {
            mark
        } else {
            height(cell as usize)
        }
    };
    Tiff::floats(64, &(0..64 * 64).map(value).collect::<Vec<_>>())
}

fn height(cell: usize) -> f32 {
    (1000 + 5 * (cell % 64) + 2 * (cell / 64)) as f32
}

fn hole(x: u32, y: u32) -> bool {
    (17..45).contains(&x) && (21..40).contains(&y)
}

#[test]
fn every_kind_of_nodata_is_spanned_smoothly() {
    let declared = [
        (0.0, "0"),
        (-1.5, " -1.5 "),
        (f32::NAN, "nan"),
        (-3.4e38, "-3.39999999999999996e+38"),
        (f32::MIN, "-3.40282e+38"),
        (-9999.9, "-9999.9"),
    ];
    let undeclared = [
        f32::NAN,
        f32::INFINITY,
        f32::MIN,
        -32_768.0,
        32_767.0,
        65_535.0,
        -9999.0,
    ];
    let tiffs = declared
        .map(|(mark, text)| plane(mark, hole).text(42113, text))
        .into_iter()
        .chain(undeclared.map(|mark| plane(mark, hole)));
    for tiff in tiffs {
        let file = read("a.tif", tiff.bytes()).unwrap();
        assert_eq!((file.voids, file.range), (28 * 19, 1000.0..=1441.0));
        for (cell, altitude) in altitudes(&file.heightmap).into_iter().enumerate() {
            assert_near(altitude, height(cell), 2.5);
        }
    }
}

#[test]
fn zero_and_real_depths_are_not_nodata() {
    assert_eq!(read("a.tif", plane(0.0, hole).bytes()).unwrap().voids, 0);
    let trench = read(
        "a.tif",
        Tiff::floats(2, &[-9999.0, -9950.0, -7000.0, 0.0]).bytes(),
    )
    .unwrap();
    assert_eq!((trench.voids, trench.range), (0, -9999.0..=0.0));
    assert_refused(
        read("a.tif", plane(f32::NAN, |_, _| true).bytes()),
        "every cell is nodata",
    );
}

#[test]
fn a_void_on_the_edge_is_sea_once_it_covers_over_one_percent() {
    let corner = |cells: u32, voids: Voids| {
        let tiff = plane(f32::NAN, |x, y| y == 63 && x >= 64 - cells);
        altitudes(
            &read_with("a.tif", tiff.bytes(), |options| options.voids = voids)
                .unwrap()
                .heightmap,
        )[4095]
    };
    assert_near(corner(40, Voids::Auto), 1441.0, 10.0);
    assert_eq!(corner(41, Voids::Auto), 1000.0);
    assert_near(corner(41, Voids::Fill), 1441.0, 10.0);
    assert_eq!(corner(1, Voids::Flat), 1000.0);
}
