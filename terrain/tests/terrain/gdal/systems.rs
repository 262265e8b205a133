//! One system of each kind in EPSG's table, in each way that a file can name it.

use std::fs;

use glam::DVec2;
use rayon::prelude::*;
use skyridge_terrain::import;

use super::{EARTH, run, transform, translate};

const GRID: &str = "ncols 2\nnrows 2\nxllcorner X\nyllcorner Y\ncellsize 10\n1 2\n3 4\n";

/// Each of these ways has an error of its own to make.
#[derive(Clone, Copy, Debug)]
enum Named {
    Code,
    Prj(&'static str),
}

#[test]
#[ignore = "needs GDAL"]
fn latitude_and_longitude_are_gdal_s() {
    use Named::*;
    let systems = [
        // Datums that the table of shifts gives by name.
        ("2100", 4e5, 42e5, Code),
        ("31287", 4e5, 4e5, Prj("wkt2")),
        ("3068", 25e3, 21e3, Code),
        ("27200", 25e5, 58e5, Prj("wkt_esri")),
        ("3396", 36e5, 565e4, Code),
        // Withdrawn.
        ("3105", 5e5, 16e5, Code),
        ("5890", 3e5, 5e5, Code),
        ("5513", 1_172_800.0, 623_700.0, Prj("wkt_esri")),
        ("5514", -623_700.0, -1_172_800.0, Prj("wkt_esri")),
        ("6933", 1e6, 5e6, Prj("wkt_esri")),
        ("6247", 92e3, 109e3, Prj("wkt_esri")),
        ("2053", -1e4, 29e5, Prj("wkt1")),
        ("3078", 6e5, 4e5, Prj("wkt1")),
        ("28992", 15e4, 45e4, Prj("wkt_esri")),
        ("2232+6360", 31e5, 17e5, Prj("wkt_esri")),
        ("3857", 1e6, 6e6, Prj("wkt_esri")),
        ("3031", 9e5, -3e5, Prj("wkt2")),
    ];
    systems.par_iter().for_each(|&(code, x, y, named)| {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let grid = GRID
            .replace('X', &x.to_string())
            .replace('Y', &y.to_string());
        fs::write(folder.join("a.asc"), grid).unwrap();
        translate(
            folder,
            &format!("--config OSR_USE_NON_DEPRECATED NO -a_srs EPSG:{code} a.asc a.tif"),
        );
        let truth = transform(folder, "a.tif", "EPSG:4326", &[DVec2::ONE])[0];
        let name = match named {
            Code => "a.tif",
            Prj(dialect) => {
                let text = run(
                    folder,
                    "gdalsrsinfo",
                    &["-o", dialect, &format!("EPSG:{code}")],
                    "",
                );
                fs::write(folder.join("a.prj"), text).unwrap();
                "a.asc"
            }
        };
        let file = import(folder.join(name), &Default::default()).unwrap();
        let place = file.georeference.unwrap();
        let (latitude, longitude) = place.lat_lon_at(DVec2::splat(0.5)).expect(code);
        let error = EARTH.distance(truth, DVec2::new(longitude, latitude));
        assert!(error < 5.0, "EPSG:{code} by {named:?} is {error} m off");

        let export = fs::File::create(folder.join("b.tif")).unwrap();
        file.heightmap.write_tiff(export, Some(&place)).unwrap();
        let error = EARTH.distance(
            truth,
            transform(folder, "b.tif", "EPSG:4326", &[DVec2::ONE])[0],
        );
        assert!(
            error < 5.0,
            "EPSG:{code} by {named:?} is exported {error} m off"
        );
        if code.contains('+') {
            let info = run(
                folder,
                "gdalinfo",
                &["--config", "GTIFF_REPORT_COMPD_CS", "YES", "b.tif"],
                "",
            );
            let vertical = info.split_once("VERTCRS").map_or("", |parts| parts.1);
            assert!(!vertical.contains("foot"), "{info}");
        }
    });
}
