//! Each message that names a GDAL command, and what comes of running that very command.

use std::process::Command;

use skyridge::{
    textures::Picture,
    world::{Description, TerrainSource},
};

use crate::Sandbox;

/// The lowest and highest height, and the cell size, of `land.tif`.
const LAND: [f64; 3] = [100.0, 200.0, 30.0];

impl Sandbox {
    /// With `land.tif`: two terraces, and 8x8 voids among its 40x40 cells.
    fn with_terraces() -> Self {
        let sandbox = Self::new();
        let height = |cell: u32| match (cell % 40, cell / 40) {
            (4..12, 8..16) => " 7",
            (..20, _) => " 100",
            _ => " 200",
        };
        let header = "ncols 40\nnrows 40\nxllcorner 500000\nyllcorner 5000000\ncellsize 30\nnodata_value 7\n";
        sandbox.write(
            "land.asc",
            header.to_owned() + &String::from_iter((0..1600).map(height)),
        );
        sandbox.shell("gdal_translate -a_srs EPSG:32632 -ot Int16 land.asc land.tif");
        sandbox
    }

    #[track_caller]
    fn shell(&self, line: &str) {
        let output = Command::new("sh")
            .args(["-c", line])
            .current_dir(self.0.path())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    /// Runs one of the commands in a message on a file, and returns the name of what it writes.
    #[track_caller]
    fn obey(&self, message: &str, which: usize, input: &str) -> String {
        let command = message.split('`').nth(1 + 2 * which).expect(message);
        let output = command.rsplit(' ').next().unwrap();
        std::fs::remove_file(self.path(output)).ok();
        self.shell(&command.replace("INPUT", input));
        output.into()
    }

    /// The same for what `info` says, which must have these words. The input is the last argument.
    #[track_caller]
    fn follow(&self, arguments: &str, words: &str, which: usize) -> String {
        let output = self.command(&format!("info {arguments}")).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let line = said.lines().find(|line| line.contains(words)).expect(&said);
        self.obey(line, which, arguments.rsplit(' ').next().unwrap())
    }

    /// A copy of `land.tif` with another place.
    fn place(&self, name: &str, system: &str, transform: &str) {
        self.write(name, self.read("land.tif"));
        let xml = format!(
            "<PAMDataset><SRS>{system}</SRS><GeoTransform>{transform}</GeoTransform></PAMDataset>"
        );
        self.write(&format!("{name}.aux.xml"), xml);
    }

    fn colors(&self, name: &str) -> Picture {
        let mut description = Description::new(TerrainSource::File(self.path("land.tif")));
        description.color_map = Some(self.path(name));
        let world = description.load().unwrap();
        assert_eq!(world.diagnostics, []);
        world.color_map.unwrap()
    }
}

#[test]
#[ignore = "needs GDAL"]
fn on_converting() {
    let sandbox = Sandbox::with_terraces();
    let points = "-gcp 0 0 500000 5001200 -gcp 40 0 501200 5001200 -gcp 0 40 500000 5000000 -a_srs EPSG:32632";
    #[rustfmt::skip]
    let cases = [
        ("gdal_translate -of HFA", "a.img", "known format"),
        ("gdal_translate -co COMPRESS=LZMA", "a.tif", "LZMA"),
        ("gdal_translate -ot CInt16", "b.tif", "bands is not supported"),
        ("gdal_translate -of ENVI -ot CFloat32", "c.dat", "type of sample"),
        ("gdalwarp -of VRT", "a.vrt", "only a VRT that joins"),
        (&format!("gdal_translate {points}"), "d.tif", "control points"),
        ("gdal_translate -b 1 -b 1 -scale_1 0 1 0 2 -scale_2 0 1 0 1", "e.tif", "2 bands"),
    ];
    for (command, name, words) in cases {
        sandbox.shell(&format!("{command} land.tif {name}"));
        assert_eq!(
            sandbox.reads(&sandbox.follow(name, words, 0), LAND)["voids"],
            64,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs GDAL"]
fn on_coordinates_and_scales_that_make_no_sense() {
    let sandbox = Sandbox::with_terraces();
    sandbox.place("a.tif", "EPSG:32632", "5e5,0,0,5e6,0,0");
    sandbox.place("b.tif", "LOCAL_CS[\"site\"]", "0,1e12,0,0,0,-1e12");
    for (name, words) in [("a.tif", "no size"), ("b.tif", "give cells of")] {
        let info = sandbox.reads(&sandbox.follow(name, words, 0), [100.0, 200.0, 1.0]);
        assert_eq!(info["voids"], 64);
    }
    sandbox.shell("gdal_translate -a_scale 1e36 land.tif c.tif");
    let info = sandbox.reads(
        &sandbox.follow("c.tif", "not usable", 0),
        [0.0, 255.0, 30.0],
    );
    assert_eq!(info["voids"], 64);
}

#[test]
#[ignore = "needs GDAL"]
fn on_skewed_cells() {
    let sandbox = Sandbox::with_terraces();
    let sinusoidal = |radius: f64, unit: f64| {
        format!(
            r#"PROJCS["a",GEOGCS["b",DATUM["c",SPHEROID["d",{radius},0]],PRIMEM["e",0],UNIT["degree",0.0174532925199433]],PROJECTION["Sinusoidal"],UNIT["f",{unit}]]"#
        )
    };
    for (system, transform, unit) in [
        ("LOCAL_CS[\"site\"]", "0,30,10,0,0,-30", 1.0),
        ("EPSG:2232", "3e6,30,10,17e5,0,-30", 0.3048),
        (&sinusoidal(6_371_007.0, 1.0), "4e6,30,0,5e6,0,-30", 1.0),
        (
            &sinusoidal(6_371_007.0, 0.3048),
            "13e6,30,0,16e6,0,-30",
            0.3048,
        ),
        (&sinusoidal(3_396_190.0, 1.0), "2e6,30,0,2e6,0,-30", 1.0),
    ] {
        sandbox.place("a.tif", system, transform);
        let name = sandbox.follow("a.tif", "skewed", 0);
        let cell = sandbox.info(&name)["cell_size"].as_array().unwrap().clone();
        let [east, south] = [0, 1].map(|axis| cell[axis].as_f64().unwrap());
        let info = sandbox.reads(&name, [100.0 * unit, 200.0 * unit, east]);
        let count = |key: &str| info[key].as_f64().unwrap();
        // None of these changes areas.
        let land = (count("width") * count("height") - count("voids")) * east * south;
        assert!(
            (land / (1536.0 * 900.0 * unit * unit) - 1.0).abs() < 0.05,
            "{system}: {land}"
        );
    }
}

#[test]
#[ignore = "needs GDAL"]
fn on_maps_that_are_too_large() {
    let sandbox = Sandbox::with_terraces();
    sandbox.shell("gdal_translate -outsize 200000 2 -a_ullr 0 60 6000000 0 -a_srs 'LOCAL_CS[a]' land.tif a.tif");
    let info = sandbox.reads(
        &sandbox.follow("a.tif", "outside the limits", 0),
        [100.0, 200.0, 210.0],
    );
    assert_eq!(info["width"], 28_571);

    #[cfg(target_os = "linux")]
    {
        sandbox.shell("gdal_translate -srcwin 12 0 16 16 -outsize 8000 8000 -a_ullr 0 8000 8000 0 -ot Byte land.tif b.tif");
        let (_, said) = sandbox.limited("-v 400000", "info b.tif");
        assert!(said.contains("not enough memory"), "{said}");
        let name = sandbox.obey(&said, 0, "b.tif");
        assert_eq!(
            sandbox.limited("-v 400000", &format!("info {name}")).0,
            Some(0)
        );
    }
}

#[test]
#[ignore = "needs GDAL"]
fn on_colour_maps() {
    let sandbox = Sandbox::with_terraces();
    let [black, white] = [[0, 0, 0, 255], [255; 4]];
    let moon = "-a_srs '+proj=longlat +R=1737400' -a_ullr 0 1 1 0";
    #[rustfmt::skip]
    let cases = [
        ("-ot Float32", "8 or 16 unsigned bits", 0, [black, white]),
        ("-ot Byte -b 1 -b 1 -scale_1 0 255 0 0 -co PHOTOMETRIC=MINISBLACK", "5 bands", 0, [[100, 100, 0, 255], [200, 200, 0, 255]]),
        ("-ot UInt16", "nearly black", 0, [black, white]),
        (&format!("-ot Byte {moon}"), "cannot be compared", 0, [[100, 100, 100, 255], [200, 200, 200, 255]]),
        ("-ot Byte -b 1 -scale_4 0 255 0 0 -co PHOTOMETRIC=CMYK", "bands is not supported", 1, [[155, 155, 155, 255], [55, 55, 55, 255]]),
    ];
    for (options, words, which, expected) in cases {
        sandbox.shell(&format!(
            "gdal_translate -b 1 -b 1 -b 1 {options} land.tif a.tif"
        ));
        let picture = sandbox.colors(&sandbox.follow("land.tif --colormap a.tif", words, which));
        assert_eq!(
            [picture.rgba(0, 0), picture.rgba(39, 0)],
            expected,
            "{options}"
        );
    }
}
