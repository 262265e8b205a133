//! Whatever is done to a file, or to one beside it, gives a map or one clean line.

use std::sync::LazyLock;

use image::{ImageFormat, RgbImage};
use proptest::{prelude::*, sample::Index, sample::select};
use skyridge_terrain::{Import, testing};

use crate::coordinates::{ARC_INFO, AUX_XML, ESRI_UTM, WORLD_FILE, grid_around};
use crate::files::{Tiff, UNSIGNED, gzip, read, read_among, zip};
use crate::formats::*;
use crate::pictures::encoded;

/// The last of them is the one to damage.
type Files = Vec<(&'static str, Vec<u8>)>;

static BINARY: LazyLock<Vec<Files>> = LazyLock::new(|| {
    let projected = Tiff::floats(3, &HEIGHTS).placed(
        [5e5, 4e6],
        30.0,
        &[(1024, 1), (3072, 32632), (4096, 6360)],
    );
    let files = [
        (
            "a.tif",
            projected
                .text(
                    42112,
                    "<GDALMetadata><Item role='scale'>2</Item></GDALMetadata>",
                )
                .bytes(),
        ),
        ("a.tif", zstd_tiff()),
        ("a.tif", tiff_of(34_887, lerc_blob())),
        ("a.tif", picture_tiff(7, ImageFormat::Jpeg)),
        ("a.tif", picture_tiff(50_001, ImageFormat::WebP)),
        ("a.exr", exr(HEIGHTS)),
        ("a.dt0", dted()),
        ("a.xyz.gz", gzip(XYZ.as_bytes())),
        (
            "a.zip",
            zip([("a.flt", floats()), ("a.hdr", FLT_HEADER.into())]),
        ),
    ];
    files.map(|file| vec![file]).into()
});

static TEXTS: LazyLock<Vec<Files>> = LazyLock::new(|| {
    let (grid, tiff) = (
        grid_around([5e5, 4e6], 30.0).into_bytes(),
        Tiff::floats(3, &HEIGHTS).bytes(),
    );
    let albers = "Projection ALBERS\nDatum NAD27\nUnits METERS\nParameters\n29 30 0\n45 30 0\n-96 0 0\n23 0 0\n0\n0\n";
    vec![
        vec![("a.asc", grid.clone()), ("a.prj", ESRI_UTM.into())],
        vec![("a.asc", grid.clone()), ("a.prj", ARC_INFO.into())],
        vec![("a.asc", grid), ("a.prj", albers.into())],
        vec![("a.tif", tiff.clone()), ("a.tfw", WORLD_FILE.into())],
        vec![("a.tif", tiff.clone()), ("a.tif.aux.xml", AUX_XML.into())],
        vec![("a.flt", floats()), ("a.hdr", FLT_HEADER.into())],
        vec![("a.img", floats()), ("a.hdr", ENVI_HEADER.into())],
        vec![("a.xyz", XYZ.into())],
        vec![
            ("b.tif", tiff),
            ("a.vrt", vrt(&[("b.tif", 0), ("b.tif", 1)]).into()),
        ],
    ]
});

const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "1",
    "90",
    "-90",
    "180",
    "45",
    "1e-300",
    "1e300",
    "-1e18",
    "nan",
    "inf",
    "4294967296",
    "1000",
    "",
];

const METHODS: &str = "Transverse_Mercator Swiss_Oblique Laborde Hotine_Oblique_Mercator Oblique_Mercator Mercator Web_Mercator_Auxiliary_Sphere \
    Lambert_Conformal_Conic Albers Lambert_Azimuthal_Equal_Area Azimuthal_Equidistant Equidistant_Conic Double_Stereographic Stereographic \
    Polar_Stereographic Equirectangular Cylindrical_Equal_Area Cassini Polyconic Sinusoidal Mollweide Robinson Miller Orthographic Gnomonic \
    Equal_Earth Krovak New_Zealand_Map_Grid Colombia_Urban";

fn check(outcome: Result<Import, String>) {
    let messages = match outcome {
        Err(message) => vec![message],
        Ok(file) => {
            let map = &file.heightmap;
            assert!(map.altitude_range().end().is_finite() && map.extent().is_finite());
            if let Some(place) = &file.georeference {
                assert!(place.bounds().iter().flatten().all(|side| !side.is_nan()));
                assert!(place.north_at(glam::DVec2::ZERO).is_none_or(f32::is_finite));
            }
            [file.notes, file.warnings].concat()
        }
    };
    for message in messages {
        assert!(
            message.len() < 400 && !message.contains(char::is_control),
            "{message:?}"
        );
    }
}

/// `b.tif` is only ever named by another file.
fn read_files(files: &Files) -> Result<Import, String> {
    let mut files: Vec<_> = files
        .iter()
        .map(|(name, bytes)| (*name, &bytes[..]))
        .collect();
    files.sort_by_key(|file| file.0 == "b.tif");
    read_among(&files)
}

fn damage() -> impl Strategy<Value = Vec<(Index, u8)>> {
    prop::collection::vec(
        (any::<Index>(), prop_oneof![any::<u8>(), Just(0), Just(255)]),
        1..4,
    )
}

/// In each of its modes: float planes, bit stuffing and Huffman codes.
fn lerc_blobs() -> Vec<Vec<u8>> {
    use lerc::{Precision::*, encode_slice};
    let levels = || (0..256_u16).map(|cell| cell % 16 * 3 + cell / 16 + cell % 7 / 6);
    let floats = Vec::from_iter(levels().map(|level| f32::from(level).sqrt()));
    let blobs = [
        encode_slice(16, 16, &floats, Lossless),
        encode_slice(16, 16, &floats, Tolerance(0.01)),
        encode_slice(16, 16, &Vec::from_iter(levels()), Lossless),
        encode_slice(
            16,
            16,
            &Vec::from_iter(levels().map(|level| level as u8)),
            Lossless,
        ),
    ];
    blobs
        .into_iter()
        .map(Result::unwrap)
        .chain([lerc_blob()])
        .collect()
}

fn picture_tiff(compression: u16, format: ImageFormat) -> Vec<u8> {
    let tile = RgbImage::from_fn(16, 16, |x, y| [(x * y) as u8; 3].into());
    let tiff = Tiff::new(4, UNSIGNED, &[[0]; 16], false)
        .shorts(277, &[3])
        .shorts(259, &[compression]);
    let colors = if format == ImageFormat::Jpeg { 6 } else { 2 };
    tiff.shorts(262, &[colors])
        .with_tile(16, encoded(tile, format))
        .bytes()
}

/// LERC's Fletcher checksum, without which no damage would reach its decoder.
fn seal(blob: &mut [u8]) {
    let (mut low, mut high) = (0xffff_u32, 0xffff_u32);
    for pair in blob[14..].chunks(2) {
        let word = u16::from_be_bytes([pair[0], *pair.get(1).unwrap_or(&0)]);
        low = (low + u32::from(word) - 1) % 0xffff + 1;
        high = (high + low - 1) % 0xffff + 1;
    }
    blob[10..14].copy_from_slice(&(high << 16 | low).to_le_bytes());
}

#[test]
fn the_files_are_sound_before_the_damage() {
    for files in BINARY.iter().chain(&*TEXTS) {
        assert_eq!(read_files(files).unwrap().warnings, [""; 0]);
    }
    let mut blob = lerc_blob();
    seal(&mut blob);
    assert_eq!(blob, lerc_blob());
}

proptest! {
    #![proptest_config(testing::config(1500))]

    #[test]
    fn to_bytes(mut files in prop_oneof![select(&BINARY[..]), select(&TEXTS[..])], damage in damage()) {
        let (name, bytes) = files.last_mut().unwrap();
        for (place, byte) in damage {
            // DTED's descriptions are never read.
            let place = place.index(if *name == "a.dt0" { 80 } else { bytes.len() });
            bytes[place] = byte;
        }
        check(read_files(&files));
    }

    #[test]
    fn to_lerc_behind_its_checksum(mut blob in select(lerc_blobs()), damage in damage()) {
        for (place, byte) in damage {
            *place.get_mut(&mut blob) = byte;
        }
        seal(&mut blob);
        check(read("a.tif", tiff_of(34_887, blob)));
    }

    #[test]
    fn to_numbers(mut files in select(&TEXTS[..]), changes in prop::collection::vec((any::<Index>(), select(NUMBERS)), 1..4)) {
        let bytes = &mut files.last_mut().unwrap().1;
        let is_number = |byte: &u8| b"0123456789.-".contains(byte);
        let mut runs: Vec<&[u8]> = bytes.chunk_by(|a, b| is_number(a) == is_number(b)).collect();
        let numbers: Vec<_> = (0..runs.len()).filter(|&run| is_number(&runs[run][0])).collect();
        for (place, number) in changes {
            runs[*place.get(&numbers)] = number.as_bytes();
        }
        *bytes = runs.concat();
        check(read_files(&files));
    }

    #[test]
    fn to_a_projection(
        method in select(Vec::from_iter(METHODS.split_whitespace())),
        values in prop::array::uniform6(prop_oneof![select(NUMBERS), Just("30"), Just("")]),
        flattening in select(&["0", "298.3", "1.2"][..]),
        corner in [select(&[0.0, 4e5, -7e6, 1e7, 3e9][..]), select(&[0.0, 4e5, -7e6, 1e7, 3e9][..])],
    ) {
        let names = ["Latitude_Of_Origin", "Central_Meridian", "Standard_Parallel_1", "Standard_Parallel_2", "Scale_Factor", "Azimuth"];
        let parameters = names.iter().zip(values).map(|(name, value)| format!(r#"PARAMETER["{name}",{value}],"#));
        let text = format!(
            r#"PROJCS["a",GEOGCS["b",DATUM["c",SPHEROID["d",6378137,{flattening}]]],PROJECTION["{method}"],{}UNIT["m",1]]"#,
            String::from_iter(parameters)
        );
        check(read_files(&vec![("a.asc", grid_around(corner, 30.0).into()), ("a.prj", text.into())]));
    }
}
