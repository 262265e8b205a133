//! Coordinate systems and units, in keys and in the files beside a raster.

use glam::DVec2;
use skyridge_terrain::{Cause, HeightKind, Import};

use crate::files::{Tiff, altitudes, assert_near, assert_refused, read, read_among};
use crate::pictures::ramp_png;

const US_FOOT: f32 = 1200.0 / 3937.0;

pub const ARC_INFO: &str = "Projection    STATEPLANE\nFipszone      502\nDatum         NAD83\nSpheroid      GRS80\nUnits         FEET\nZunits        FEET\nParameters\n";

pub const ESRI_UTM: &str = r#"PROJCS["NAD_1983_UTM_Zone_13N",GEOGCS["GCS_North_American_1983",DATUM["D_North_American_1983",SPHEROID["GRS_1980",6378137.0,298.257222101]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",-105.0],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]],VERTCS["NAVD_1988",VDATUM["North_American_Vertical_Datum_1988"],PARAMETER["Direction",1.0],UNIT["Foot_US",0.3048006096012192]]"#;

pub const AUX_XML: &str = "<PAMDataset><SRS>EPSG:32632</SRS><GeoTransform>499970, 30, 0, 30, 0, -30</GeoTransform><PAMRasterBand band=\"1\"><NoDataValue>2</NoDataValue><Scale>10</Scale><Offset>5</Offset></PAMRasterBand></PAMDataset>";

pub const WORLD_FILE: &str = "30\n0\n0\n-20\n500015\n4000010\n";

fn square() -> Tiff {
    Tiff::floats(2, &[1.0, 2.0, 3.0, 4.0])
}

/// Two by two cells round a place.
pub fn grid_around([x, y]: [f64; 2], step: f64) -> String {
    format!(
        "ncols 2\nnrows 2\nxllcorner {}\nyllcorner {}\ncellsize {step}\n1 2\n3 4\n",
        x - step,
        y - step
    )
}

#[track_caller]
fn assert_sizes(file: &Import, [east, south]: [f32; 2], top: f32) {
    assert_near(file.heightmap.cell_size().x, east, east * 1e-5);
    assert_near(file.heightmap.cell_size().y, south, south * 1e-5);
    assert_near(*file.range.end(), top, top.abs() * 1e-6);
    assert_eq!(file.warnings, [""; 0]);
}

#[track_caller]
fn assert_centre(file: &Import, latitude: f64, longitude: f64) {
    let centre = file
        .georeference
        .as_ref()
        .unwrap()
        .lat_lon_at(DVec2::splat(0.5));
    let centre = DVec2::from(centre.unwrap());
    assert!(
        centre.abs_diff_eq(DVec2::new(latitude, longitude), 1e-5),
        "{centre}"
    );
}

#[test]
fn codes_alone_give_the_units_of_ground_and_height() {
    let keys = |vertical| [(1024, 1), (3072, 2232), (4096, vertical)];
    for (vertical, top) in [(6360, 4.0 * US_FOOT), (5703, 4.0), (5715, -1.0)] {
        let file = read(
            "a.tif",
            square().placed([3e6, 17e5], 50.0, &keys(vertical)).bytes(),
        )
        .unwrap();
        assert_sizes(&file, [50.0 * US_FOOT; 2], top);
        assert_eq!(file.notes, [""; 0]);
    }
}

#[test]
fn a_prj_file_of_either_age_gives_units_and_place() {
    // The false origin of Colorado's central zone.
    let grid = grid_around([3e6, 1e6], 50.0);
    let file = read_among(&[("a.asc", grid.as_bytes()), ("a.prj", ARC_INFO.as_bytes())]).unwrap();
    assert_sizes(&file, [50.0 * US_FOOT; 2], 4.0 * US_FOOT);
    assert_centre(&file, 37.0 + 5.0 / 6.0, -105.5);

    let grid = grid_around([5e5, 0.0], 10.0);
    let file = read_among(&[("a.asc", grid.as_bytes()), ("a.prj", ESRI_UTM.as_bytes())]).unwrap();
    assert_sizes(&file, [10.0; 2], 4.0 * US_FOOT);
    assert_centre(&file, 0.0, -105.0);

    for (text, words) in [("", "a.prj is empty"), ("PROJCS[", "cannot be read")] {
        let file = read_among(&[("a.asc", grid.as_bytes()), ("a.prj", text.as_bytes())]).unwrap();
        assert!(file.warnings[0].contains(words), "{:?}", file.warnings);
    }
}

#[test]
fn a_band_s_unit_and_the_third_dimension_scale_the_heights() {
    let with_unit = |unit: &str| {
        let item = format!(
            "<GDALMetadata><Item name='UNITTYPE' sample='0' role='unittype'>{unit}</Item></GDALMetadata>"
        );
        read("a.tif", square().text(42112, &item).bytes()).unwrap()
    };
    for (unit, top) in [
        ("km", 4000.0),
        ("cm", 0.04),
        ("Meters", 4.0),
        ("feet", 1.2192),
    ] {
        assert_sizes(&with_unit(unit), [1.0; 2], top);
    }
    assert_eq!(
        with_unit("cubit").diagnostics[0].cause,
        Some(Cause::UnitUnknown)
    );

    let tiff = square()
        .placed([5e5, 4e6], 30.0, &[(1024, 1), (3072, 32632), (4096, 5773)])
        .doubles(33550, &[30.0, 30.0, 0.1])
        .doubles(33922, &[0.0, 0.0, 0.0, 5e5, 4e6, 400.0]);
    assert_sizes(&read("a.tif", tiff.bytes()).unwrap(), [30.0; 2], 400.4);
}

#[test]
fn degrees_are_measured_on_the_file_s_own_planet() {
    for (a, b) in [(1_737_400.0, 1_737_400.0), (3_396_190.0, 3_376_200.0_f64)] {
        let keys = [
            1, 1, 0, 3, 1024, 0, 1, 2, 2057, 34736, 1, 0, 2058, 34736, 1, 1,
        ];
        let tiff = square()
            .placed([10.0, 0.01], 0.01, &[])
            .shorts(34735, &keys)
            .doubles(34736, &[a, b]);
        // The radii of curvature at the equator.
        let cell = [a, b * b / a].map(|radius| (radius * 0.01_f64.to_radians()) as f32);
        assert_sizes(&read("a.tif", tiff.bytes()).unwrap(), cell, 4.0);
    }
}

#[test]
fn a_projection_s_true_scale_counts_unless_it_is_negligible() {
    let in_system = |code, y: f64| {
        let tiff = square().placed([499_940.0, y + 60.0], 60.0, &[(1024, 1), (3072, code)]);
        read("a.tif", tiff.bytes()).unwrap()
    };
    // At 60 degrees north.
    assert_sizes(&in_system(3395, 8_362_698.55), [30.0756; 2], 4.0);
    assert_sizes(&in_system(32632, 5e6), [60.0; 2], 4.0);
    // EPSG has withdrawn this code for a UTM zone.
    assert_centre(&in_system(3105, 0.0), 0.0, -3.0);
}

#[test]
fn a_datum_counted_from_ferro_has_its_parent_s_shift() {
    // Where GDAL puts it by way of EPSG:4312.
    let tiff = square().placed([9172.4, 218_579.0], 10.0, &[(1024, 1), (3072, 31251)]);
    assert_centre(&read("a.tif", tiff.bytes()).unwrap(), 47.106, 10.454);
}

#[test]
fn a_world_file_or_an_aux_xml_describes_the_file_beside_it() {
    let tiff = square().bytes();
    for name in ["a.tfw", "a.TFW", "a.tifw", "a.wld"] {
        let file = read_among(&[("a.tif", &tiff), (name, WORLD_FILE.as_bytes())]).unwrap();
        assert_sizes(&file, [30.0, 20.0], 4.0);
    }
    let png = read_among(&[("a.png", &ramp_png()), ("a.pgw", WORLD_FILE.as_bytes())]).unwrap();
    assert_sizes(&png, [30.0, 20.0], 40.0);
    assert_eq!(png.height_kind, HeightKind::Elevation);
    assert_refused(
        read_among(&[("a.tif", &tiff), ("a.tfw", b"30\n0\n")]),
        "six numbers",
    );

    let file = read_among(&[("a.tif", &tiff), ("a.tif.aux.xml", AUX_XML.as_bytes())]).unwrap();
    assert_sizes(&file, [30.0; 2], 45.0);
    assert_centre(&file, 0.0, 9.0);
    assert_eq!(file.voids, 1);
}

#[test]
fn a_placed_picture_of_few_bits_has_its_stored_values() {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 2, 1);
    encoder.set_depth(png::BitDepth::Four);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0x2f])
        .unwrap();
    let file = read_among(&[("a.png", &png), ("a.pgw", WORLD_FILE.as_bytes())]).unwrap();
    assert_eq!(file.range, 2.0..=15.0);
}

#[test]
fn a_rotated_grid_keeps_its_cells_and_knows_where_north_is() {
    for (degrees, notes) in [(25.0, 1), (1e-12_f64, 0)] {
        let [cos, sin] = (DVec2::from_angle(degrees.to_radians()) * 30.0).to_array();
        let mut matrix = [0.0; 16];
        matrix[..8].copy_from_slice(&[cos, sin, 0.0, 5e5 - cos - sin, sin, -cos, 0.0, cos - sin]);
        let tiff = square()
            .doubles(34264, &matrix)
            .shorts(34735, &[1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32632]);
        let file = read("a.tif", tiff.bytes()).unwrap();
        assert_sizes(&file, [30.0; 2], 4.0);
        assert_centre(&file, 0.0, 9.0);
        assert_eq!(altitudes(&file.heightmap), [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(
            file.notes
                .iter()
                .filter(|note| note.contains("25 degrees"))
                .count(),
            notes
        );
        assert_near(
            file.georeference
                .unwrap()
                .north_at(DVec2::splat(0.5))
                .unwrap(),
            degrees as f32,
            1e-3,
        );
    }
}
