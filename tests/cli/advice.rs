//! Each message about heights that names a flag, and what comes of giving it.

use image::{ImageBuffer, Luma, RgbImage};

use crate::Sandbox;

/// 121x121 heights from -170 to 310 m.
fn shore() -> impl Iterator<Item = i16> {
    (0..121 * 121).map(|cell| cell % 121 * 3 - cell / 121 - 50)
}

fn samples(order: fn(i16) -> [u8; 2], raised: i16) -> Vec<u8> {
    shore().flat_map(|height| order(height + raised)).collect()
}

fn grid(corner: f64, step: f64, factor: f32) -> String {
    let heights = shore().map(|height| format!(" {}", f32::from(height) * factor));
    format!(
        "ncols 121 nrows 121 xllcorner {corner} yllcorner {corner} cellsize {step}{}",
        String::from_iter(heights)
    )
}

impl Sandbox {
    /// Checks that `info` gives advice, and that the second call, which follows it, has no warning and gives these
    /// lowest and highest heights and this cell size.
    #[track_caller]
    fn advises(&self, first: &str, advice: &str, second: &str, expected: [f64; 3]) {
        let output = self.command(&format!("info {first}")).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains(advice), "{first}: {said}");
        self.reads(second, expected);
    }

    #[track_caller]
    pub(crate) fn reads(&self, arguments: &str, expected: [f64; 3]) -> serde_json::Value {
        let printed = self.run(&format!("info --json {arguments}"));
        assert!(!printed.err.contains("warning"), "{}", printed.err);
        let info: serde_json::Value = serde_json::from_str(&printed.out).unwrap();
        let found = [&info["min"], &info["max"], &info["cell_size"][0]]
            .map(|value| value.as_f64().unwrap());
        let agrees = |(found, expected): (&f64, f64)| (found - expected).abs() < 0.02;
        assert!(
            found.iter().zip(expected).all(agrees),
            "{arguments}: {found:?}"
        );
        info
    }
}

#[test]
fn on_size_sign_and_byte_order() {
    let sandbox = Sandbox::new();
    let little = samples(i16::to_le_bytes, 1000);
    sandbox.write("big.raw", samples(i16::to_be_bytes, 1000));
    sandbox.write("little.raw", &little);
    for name in ["strip.raw", "strip.bin"] {
        sandbox.write(name, &little[..2 * 121 * 11]);
    }
    sandbox.write(
        "floats.r32",
        Vec::from_iter(shore().flat_map(|height| (f32::from(height) * 1.01).to_be_bytes())),
    );
    for name in ["signed.raw", "N00E000.hgt", "N00E000.raw", "a.bil", "b.bil"] {
        sandbox.write(name, samples(i16::to_le_bytes, 0));
    }
    let header = "ncols 121\nnrows 121\npixeltype signedint\ncellsize 30\nbyteorder ";
    sandbox.write("a.hdr", format!("{header}M"));
    sandbox.write("b.hdr", format!("{header}I"));
    sandbox.write("tile.hgt", samples(i16::to_be_bytes, 0));
    sandbox.write("N00E001.hgt", samples(i16::to_be_bytes, 0));
    sandbox.write("a.asc", grid(0.0, 30.0, 1.0));

    let metres = "--height-range 0,65535 --cell-size 30";
    let (raised, strip, true_heights) = (
        [830.0, 1310.0, 30.0],
        [940.0, 1310.0, 30.0],
        [-170.0, 310.0, 30.0],
    );
    #[rustfmt::skip]
    let cases = [
        ("little.raw", "give --height-range 0,65535 and --cell-size", format!("little.raw {metres}"), raised),
        ("big.raw", "try --big-endian", format!("big.raw --big-endian {metres}"), raised),
        ("little.raw --big-endian", "leave out --big-endian", format!("little.raw {metres}"), raised),
        ("floats.r32", "try --big-endian", "floats.r32 --big-endian --cell-size 30".into(), [-171.7, 313.1, 30.0]),
        ("strip.raw", "--raw-size WxH", format!("strip.raw --raw-size 121x11 {metres}"), strip),
        ("strip.bin", "--raw-size WxH", format!("strip.bin --raw-size 121x11 {metres}"), strip),
        ("strip.raw --raw-size 121x12", "correct --raw-size", format!("strip.raw --raw-size 121x11 {metres}"), strip),
        ("signed.raw --cell-size 30", "try --signed", "signed.raw --cell-size 30 --signed".into(), true_heights),
        ("N00E000.hgt", "rename it to .raw, and give --signed and --cell-size", "N00E000.raw --signed --cell-size 30".into(), true_heights),
        ("a.bil", "in the .hdr file, try the other byte order", "b.bil".into(), true_heights),
        ("tile.hgt", "name it like N42E001.hgt", "N00E001.hgt".into(), [-170.0, 310.0, 927.63]),
        ("a.asc --signed", "--signed is for grey 16-bit samples", "a.asc".into(), true_heights),
        ("a.asc --big-endian", "--big-endian are for RAW files", "a.asc".into(), true_heights),
        ("a.asc --encoding terrarium", "leave it out", "a.asc".into(), true_heights),
        ("tile.hgt", "or give --cell-size EASTxSOUTH", "tile.hgt --cell-size 30x40".into(), true_heights),
    ];
    for (first, advice, second, expected) in cases {
        sandbox.advises(first, advice, &second, expected);
    }
}

#[test]
fn on_units_and_encodings() {
    let sandbox = Sandbox::new();
    sandbox.write("fine.asc", grid(10.0, 0.05, 0.01));
    sandbox.write("mislabelled.asc", grid(5e5, 30.0, 1.0));
    sandbox.write("mislabelled.prj", "Projection GEOGRAPHIC");
    sandbox.write("km.asc", grid(1e3, 30.0, 0.001));
    sandbox.write("steep.asc", grid(1e3, 1.0, 1.0));
    sandbox.write("feet.asc", grid(1e3, 100.0, 1.0));
    sandbox.write("feet.prj", r#"LOCAL_CS["site",UNIT["Foot",0.3048]]"#);
    sandbox.write("cubits.asc", grid(1e3, 30.0, 2.0));
    sandbox.write(
        "cubits.asc.aux.xml",
        "<PAMDataset><PAMRasterBand><UnitType>cubit</UnitType></PAMRasterBand></PAMDataset>",
    );
    let packed = shore().flat_map(|height| {
        (u32::from(height as u16 ^ 0x8000) << 8)
            .to_be_bytes()
            .into_iter()
            .skip(1)
    });
    RgbImage::from_raw(121, 121, packed.collect())
        .unwrap()
        .save(sandbox.path("tile.png"))
        .unwrap();
    let dark = ImageBuffer::from_fn(512, 2, |x, _| Luma([(x / 128) as u8]));
    dark.save(sandbox.path("dark.png")).unwrap();

    let (true_heights, unpacked) = (
        [-170.0, 310.0, 30.0],
        "tile.png --encoding terrarium --cell-size 30",
    );
    #[rustfmt::skip]
    let cases = [
        ("fine.asc", "if it is not, give --cell-size", "fine.asc --cell-size 0.05", [-1.7, 3.1, 0.05]),
        ("mislabelled.asc", "beyond a pole; if it is not, give --cell-size", "mislabelled.asc --cell-size 30", true_heights),
        ("km.asc", "use --exaggerate", "km.asc --exaggerate 1000", true_heights),
        ("km.asc", "--height-range LOW,HIGH", "km.asc --height-range -170,310", true_heights),
        ("dark.png", "those of black and white) with --height-range", "dark.png --height-range 100,2650", [100.0, 130.0, 1.0]),
        ("steep.asc", "give --cell-size", "steep.asc --cell-size 30", true_heights),
        ("feet.asc", "give --exaggerate 3.2808", "feet.asc --exaggerate 3.2808", [-170.0, 310.0, 30.48]),
        ("cubits.asc", "the metres in a unit with --exaggerate", "cubits.asc --exaggerate 0.5", true_heights),
        ("tile.png", "--encoding terrarium", unpacked, true_heights),
        ("tile.png --encoding terrarium", "--encoding needs --cell-size", unpacked, true_heights),
        ("tile.png --encoding terrain-rgb --cell-size 30", "try the other --encoding", unpacked, true_heights),
    ];
    for (first, advice, second, expected) in cases {
        sandbox.advises(first, advice, second, expected);
    }
}

#[test]
fn land_that_is_all_of_one_height_gets_a_warning() {
    let said = Sandbox::with_land().run("info flat.r16").err;
    assert!(
        said.starts_with("warning: flat.r16: the land is flat"),
        "{said}"
    );
}
