//! Small files that claim, or unpack to, a huge size.

use image::{GrayImage, ImageFormat};

use crate::files::{Tiff, UNSIGNED, assert_refused, gzip, read, read_among, zip};
use crate::formats::{HEIGHTS, exr, vrt};
use crate::pictures::encoded;

/// Writes `new` so many bytes after the first `mark`.
fn patched(mut bytes: Vec<u8>, mark: &[u8], skip: usize, new: &[u8]) -> Vec<u8> {
    let at = bytes
        .windows(mark.len())
        .position(|window| window == mark)
        .unwrap();
    bytes[at + mark.len() + skip..][..new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn a_picture_that_claims_more_than_it_can_hold_is_refused() {
    let jpeg = encoded(GrayImage::new(8, 8), ImageFormat::Jpeg);
    let mut jpeg = patched(
        jpeg,
        b"\xff\xc0",
        3,
        &[23_170_u16.to_be_bytes(); 2].concat(),
    );
    jpeg.resize(631, 0);
    assert_refused(read("a.jpg", jpeg), "631 bytes cannot hold 23170x23170");

    let gif =
        b"GIF89a\x82\x5a\x82\x5a\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 16_384, 16_384);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_compression(png::Compression::Balanced);
    encoder.set_filter(png::Filter::NoFilter);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&vec![0; 1 << 25])
        .unwrap();
    let sparse = Tiff::floats(1, &[0.0])
        .shorts(256, &[23_170])
        .shorts(257, &[23_170])
        .shorts(279, &[0]);
    let corner = [23_169_i32.to_le_bytes(); 2].concat();
    for (name, bytes) in [
        ("a.gif", gif.into()),
        ("a.png", png),
        ("a.tif", sparse.bytes()),
    ] {
        assert_refused(read(name, bytes), "it claims");
    }
    let exr = patched(exr(HEIGHTS), b"dataWindow\0box2i\0", 12, &corner);
    assert_refused(read("a.exr", exr), "damaged");
}

#[test]
fn tiles_far_larger_than_their_picture_are_refused() {
    let dot = || Tiff::new(1, UNSIGNED, &[[0]], false).shorts(259, &[34_887]);
    let deep = dot().shorts(277, &[1024]).with_tile(4096, vec![0; 99]);
    let tall = dot()
        .shorts(256, &[4096])
        .with_tile(1, vec![0; 99])
        .shorts(323, &[65_535]);
    let tall = tall.shorts(324, &[8; 4096]).shorts(325, &[99; 4096]);
    for tiff in [deep, tall] {
        assert_refused(read("a.tif", tiff.bytes()), "far larger than the picture");
    }
}

#[test]
fn an_archive_s_limit_follows_from_its_own_size_however_it_is_nested() {
    // A gzip file may have many members. These unpack to 2 GB.
    let members = gzip(&vec![0; 1 << 20]).repeat(2048);
    assert_refused(
        read("a.raw.gz", &members[..members.len() / 16]),
        "unpacks to over 64 MB",
    );
    assert_refused(read("a.raw.gz.gz", gzip(&members)), "unpacks to over 64 MB");
    assert_refused(
        read("a.zip", zip([("a.raw.gz", members)])),
        "unpacks to over 64 MB",
    );
    assert_refused(
        read("a.zip", zip([("a.raw", vec![0; 65 << 20])])),
        "unpacks to over 64 MB",
    );
    assert_refused(read("a.gz", gzip(&gzip(&gzip(b"deep")))), "unpack it first");

    let sparse = Tiff::floats(1, &[0.0])
        .shorts(256, &[23_170])
        .shorts(257, &[23_170])
        .shorts(279, &[0]);
    let padded = [sparse.bytes(), vec![0; 1 << 20]].concat();
    assert_refused(read("a.tif.gz", gzip(&padded)), "it claims");
}

#[test]
fn nesting_has_limits() {
    for tag in [
        "<a>",
        "<a b='/>'>",
        "<a><!-- ></a> -->",
        "<a><![CDATA[></a>]]>",
        "<a><?b ></a>?>",
    ] {
        let deep = format!("<VRTDataset>{}", tag.repeat(100_000));
        assert_refused(read("a.vrt", &deep), "nested more than 100 deep");
        let tiff = Tiff::floats(3, &HEIGHTS).bytes();
        let file = read_among(&[("a.tif", &tiff), ("a.tif.aux.xml", deep.as_bytes())]).unwrap();
        assert!(file.warnings[0].contains("nested more than 100 deep"));
    }
    let attributes = String::from_iter((0..200_000).map(|name| format!(" a{name}=''")));
    assert_refused(
        read("a.vrt", format!("<VRTDataset{attributes}/>")),
        "too long",
    );
    let grid = crate::text_and_raw::GRID.as_bytes();
    let file = read_among(&[("a.asc", grid), ("a.prj", &b"PROJCS[".repeat(100_000))]).unwrap();
    assert!(file.warnings[0].contains("cannot be read"));
}

#[test]
fn a_vrt_cannot_multiply_its_files() {
    assert_refused(read("a.vrt", vrt(&[("a.vrt", 0)])), "names itself");
    let [a, b, c] = ["b.vrt", "c.vrt", "d.tif"].map(|name| vrt(&[(name, 0); 300]).into_bytes());
    let tiff = Tiff::floats(3, &HEIGHTS).bytes();
    assert_refused(
        read_among(&[
            ("a.vrt", &a),
            ("b.vrt", &b),
            ("c.vrt", &c),
            ("d.tif", &tiff),
        ]),
        "too many times",
    );
    let huge = vrt(&[("d.tif", 0)]).replace(
        "Size=\"3\" rasterYSize=\"2",
        "Size=\"23170\" rasterYSize=\"23170",
    );
    assert_refused(
        read_among(&[("a.vrt", huge.as_bytes()), ("d.tif", &tiff)]),
        "it claims",
    );
}
