//! The formats beyond pictures, plain TIFF, `.asc` and `.hgt`. Each holds the same six heights.

use std::io::Cursor;

use exr::prelude::{Image, SpecificChannels, WritableImage};
use glam::{DVec2, Vec2};
use image::{ImageFormat, RgbImage};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use skyridge_terrain::{Cause, Encoding, Import};

use crate::files::{Tiff, altitudes, assert_refused, gzip, read, read_among, read_with, zip};
use crate::pictures::encoded;

pub const HEIGHTS: [f32; 6] = [-7.0, 20.0, 300.0, 4.0, 50.0, 600.0];

pub const XYZ: &str = "100 530 -7\n130 530 20\n160 530 300\n100 500 4\n130 500 50\n160 500 600\n";

pub const FLT_HEADER: &str = "ncols 3\nnrows 2\nxllcorner 85\nyllcorner 485\ncellsize 30\nNODATA_value -9999\nbyteorder LSBFIRST\n";

pub const ENVI_HEADER: &str = "ENVI\nsamples = 3\nlines = 2\nbands = 1\nheader offset = 0\ndata type = 4\ninterleave = bsq\nbyte order = 0\nmap info = {UTM, 1, 1, 500085, 545,\n 30, 30, 32, North, WGS-84}\n";

pub fn floats() -> Vec<u8> {
    HEIGHTS.map(f32::to_le_bytes).concat()
}

pub fn vrt(sources: &[(&str, u32)]) -> String {
    let source = |(name, top): &(&str, u32)| {
        format!(
            "<SimpleSource><SourceFilename relativeToVRT=\"1\">{name}</SourceFilename>\
             <SrcRect xOff=\"0\" yOff=\"0\" xSize=\"3\" ySize=\"1\"/><DstRect xOff=\"0\" yOff=\"{top}\" xSize=\"3\" ySize=\"1\"/></SimpleSource>"
        )
    };
    format!(
        "<VRTDataset rasterXSize=\"3\" rasterYSize=\"2\"><GeoTransform>85, 30, 0, 545, 0, -30</GeoTransform>\
         <VRTRasterBand band=\"1\">{}</VRTRasterBand></VRTDataset>",
        String::from_iter(sources.iter().map(source))
    )
}

/// From 7 degrees west and 61 north, with posts 60 and 30 seconds apart.
pub fn dted() -> Vec<u8> {
    let mut bytes = format!("{:47}00030002", "UHL10070000W0610000N06000300").into_bytes();
    bytes.resize(3428, b' ');
    for column in 0..3 {
        let mut record = vec![0xaa, 0, 0, column, 0, column, 0, 0];
        for height in [3, 0].map(|row| HEIGHTS[usize::from(row + column)]) {
            record.extend((height.abs() as u16 | u16::from(height < 0.0) << 15).to_be_bytes());
        }
        record.extend(
            record
                .iter()
                .map(|&byte| u32::from(byte))
                .sum::<u32>()
                .to_be_bytes(),
        );
        bytes.extend(record);
    }
    bytes
}

pub fn exr(values: [f32; 6]) -> Vec<u8> {
    let channels = SpecificChannels::build().with_channel("Y");
    let channels = channels.with_pixel_fn(|at: exr::math::Vec2<usize>| (values[at.1 * 3 + at.0],));
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((3, 2), channels)
        .write()
        .non_parallel()
        .to_buffered(&mut bytes)
        .unwrap();
    bytes.into_inner()
}

/// One tile of 16x16, with the heights in its corner.
fn tile() -> Vec<f32> {
    (0..256)
        .map(|cell| HEIGHTS[cell / 16 % 2 * 3 + cell % 16 % 3])
        .collect()
}

pub fn lerc_blob() -> Vec<u8> {
    lerc::encode_slice(16, 16, &tile(), lerc::Precision::Lossless).unwrap()
}

pub fn tiff_of(compression: u16, tile: Vec<u8>) -> Vec<u8> {
    Tiff::floats(3, &HEIGHTS)
        .shorts(259, &[compression])
        .with_tile(16, tile)
        .bytes()
}

pub fn zstd_tiff() -> Vec<u8> {
    let bytes: Vec<u8> = tile().into_iter().flat_map(f32::to_le_bytes).collect();
    tiff_of(
        50_000,
        compress_to_vec(&bytes[..], CompressionLevel::Fastest),
    )
}

#[track_caller]
fn assert_heights(file: Result<Import, String>, cell: f32) {
    let file = file.unwrap();
    assert_eq!(
        (file.heightmap.columns(), altitudes(&file.heightmap)),
        (3, HEIGHTS.into())
    );
    assert_eq!(
        (file.heightmap.cell_size(), file.diagnostics),
        (Vec2::splat(cell), vec![])
    );
}

#[test]
fn zstd_lerc_exr_and_bare_floats_read() {
    assert_heights(read("a.tif", zstd_tiff()), 1.0);
    assert_heights(read("a.tif", tiff_of(34_887, lerc_blob())), 1.0);
    assert_heights(read("a.exr", exr(HEIGHTS)), 1.0);
    assert_heights(
        read_with("a.raw", floats(), |options| {
            options.raw_size = Some((3, 2).into())
        }),
        1.0,
    );
    let shares = read("a.exr", exr([0.0, 0.2, 0.4, 0.6, 0.8, 1.0])).unwrap();
    assert_eq!(
        shares.heightmap.samples(),
        [0, 1, 2, 3, 4, 5].map(|fifths| fifths * 13_107)
    );
}

#[test]
fn packed_heights_read_from_webp() {
    let packed = HEIGHTS.map(|height| ((height + 32_768.0) as u16).to_be_bytes());
    let pixels = packed.map(|[red, green]| [red, green, 0]).concat();
    let webp = encoded(RgbImage::from_raw(3, 2, pixels).unwrap(), ImageFormat::WebP);
    assert_heights(
        read_with("a.webp", webp, |options| {
            options.encoding = Some(Encoding::Terrarium)
        }),
        1.0,
    );
}

#[test]
fn a_header_describes_the_samples_beside_it() {
    let (floats, header) = (floats(), FLT_HEADER.as_bytes());
    assert_heights(read_among(&[("a.flt", &floats), ("a.hdr", header)]), 30.0);
    assert_heights(read_among(&[("a.hdr", header), ("a.flt", &floats)]), 30.0);
    assert_heights(
        read_among(&[("a.img", &floats), ("a.hdr", ENVI_HEADER.as_bytes())]),
        30.0,
    );
    let words = HEIGHTS.map(|height| (height as i16).to_be_bytes()).concat();
    let bil = b"BYTEORDER M\nNROWS 2\nNCOLS 3\nNBITS 16\nPIXELTYPE SIGNEDINT\nULXMAP 100\nULYMAP 530\nXDIM 30\nYDIM 30";
    assert_heights(read_among(&[("a.bil", &words), ("a.hdr", bil)]), 30.0);
    assert_refused(read("a.bil", words), ".hdr file");
    assert_refused(
        read_among(&[("a.flt", &floats[..20]), ("a.hdr", header)]),
        "cut off",
    );
}

#[test]
fn points_make_a_grid_in_any_order() {
    let reversed = String::from_iter(XYZ.split_inclusive('\n').rev());
    let commas = format!("Heights of 2024\nX,Y,Z\n{}", XYZ.replace(' ', ","));
    for text in [
        XYZ,
        &reversed,
        &commas,
        &XYZ.replace(' ', ";").replace('-', "\u{2212}"),
    ] {
        assert_heights(read("a.xyz", text), 30.0);
    }
    assert_refused(read("a.xyz", XYZ.replacen("100", "about", 1)), "line 1");
    assert_refused(
        read("a.xyz", XYZ.replace("160 500", "171 512")),
        "not lie on a grid",
    );
    let cut = read("a.xyz", XYZ.replace("160 500 600\n", "")).unwrap();
    assert!(cut.voids == 1 && cut.warnings[0].contains("cut off"));
}

#[test]
fn dted_runs_in_columns_from_the_south() {
    let file = read("a.dt0", dted()).unwrap();
    assert_eq!(
        (altitudes(&file.heightmap), file.warnings),
        (HEIGHTS.into(), vec![])
    );
    let post = file.georeference.unwrap().locate(61.0, -7.0).unwrap();
    assert!(
        post.abs_diff_eq(DVec2::new(1.0 / 6.0, 0.75), 1e-9),
        "{post}"
    );
    let mut damaged = dted();
    damaged[3437] += 1;
    assert!(read("a.dt0", damaged).unwrap().warnings[0].contains("checksum"));
}

#[test]
fn a_vrt_joins_its_files() {
    let [north, south] = [0, 3].map(|first| Tiff::floats(3, &HEIGHTS[first..][..3]).bytes());
    let (outer, inner) = (vrt(&[("n.tif", 0), ("b.vrt", 1)]), vrt(&[("s.tif.gz", 0)]));
    let files = [
        ("a.vrt", outer.as_bytes()),
        ("n.tif", &north),
        ("b.vrt", inner.as_bytes()),
        ("s.tif.gz", &gzip(&south)),
    ];
    assert_heights(read_among(&files), 30.0);
    let scaled = vrt(&[("n.tif", 0)])
        .replace("band=", "dataType='Byte' band=")
        .replace("<SrcRect", "<ScaleRatio>0.88</ScaleRatio><SrcRect");
    let scaled = read_among(&[("a.vrt", scaled.as_bytes()), files[1]]).unwrap();
    assert_eq!(altitudes(&scaled.heightmap)[..3], [0.0, 18.0, 255.0]);
    assert_refused(read_among(&files[..3]), "s.tif.gz: there is no such file");
}

#[test]
fn an_archive_reads_as_it_is_downloaded() {
    assert_heights(read("a.xyz.gz", gzip(XYZ.as_bytes())), 30.0);
    assert_heights(
        read("a.zip", zip([("a.xyz.gz", gzip(XYZ.as_bytes()))])),
        30.0,
    );
    let download = [
        ("preview.png", vec![1]),
        ("x/a.flt", floats()),
        ("x/a.hdr", FLT_HEADER.into()),
    ];
    assert_heights(read("a.zip", zip(download)), 30.0);
    assert_heights(
        read(
            "a.zip",
            zip([("a_num.tif", vec![1]), ("a_dem.tif", zstd_tiff())]),
        ),
        1.0,
    );
    assert_refused(
        read("a.zip", zip([("a.tif", vec![1]), ("b.tif", vec![1])])),
        "name one",
    );
}

#[test]
fn spikes_that_a_sign_or_a_byte_order_would_cure_get_a_warning() {
    let shore: Vec<i16> = (0..121 * 121)
        .map(|cell| cell % 121 * 3 - cell / 121 - 50)
        .collect();
    let bytes: Vec<u8> = shore
        .iter()
        .flat_map(|height| height.to_le_bytes())
        .collect();
    let cause = |file: Result<Import, String>| file.unwrap().diagnostics[0].cause;
    assert_eq!(cause(read("a.raw", &bytes)), Some(Cause::LooksSigned));
    assert_eq!(
        cause(read("N00E000.hgt", &bytes)),
        Some(Cause::HgtLittleEndian)
    );
    let header = b"ncols 121\nnrows 121\npixeltype signedint\nbyteorder M";
    let swapped = read_among(&[("a.bil", &bytes), ("a.hdr", header)]).unwrap();
    assert!(
        swapped
            .diagnostics
            .iter()
            .any(|found| found.cause == Some(Cause::HeaderByteOrder))
    );
    let signed = read_with("a.raw", &bytes, |options| options.signed = true).unwrap();
    assert_eq!((signed.range, signed.diagnostics), (-170.0..=310.0, vec![]));
}
