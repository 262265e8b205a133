use glam::DVec2;
use skyridge_terrain::{Algorithm, Generator, import};
use skyridge_terrain::{Cause, ImportOptions, import_bytes};

use crate::files::{altitudes, assert_near, assert_refused, read, read_with};

pub const GRID: &str = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 2.5\nNODATA_value -1\n1.5 2 3\n4 -1 6\n";

#[test]
fn a_grid_reads_the_same_however_it_was_saved() {
    let clean = read("a.asc", GRID).unwrap();
    assert_eq!(
        (
            clean.range.clone(),
            clean.voids,
            clean.heightmap.cell_size().x
        ),
        (1.5..=6.0, 1, 2.5)
    );
    for text in [
        GRID.replace('\n', "\r\n"),
        GRID.replace('\n', "\r"),
        GRID.replace('\n', " \n\n"),
        GRID.replace(' ', "\t"),
        GRID.replace('.', ","),
        GRID.replace("3\n4", "3 4").trim_end().into(),
        GRID.to_uppercase(),
        GRID.replace("-1", "nan"),
        GRID.replace("cellsize 2.5", "dy 2.5\ndx 25e-1"),
        GRID.replace("xllcorner 500000", "xllcenter 500001.25"),
        format!("\u{feff}{GRID}"),
    ] {
        let file = read("a.txt", &text).unwrap();
        assert_eq!(
            (&file.heightmap, &file.georeference),
            (&clean.heightmap, &clean.georeference),
            "{text}"
        );
    }
}

#[test]
fn a_grid_s_mistakes_name_their_line() {
    assert_refused(
        read("a.asc", GRID.replace("4 -1", "4 x")),
        "line 8: \"x\" is not a number",
    );
    assert_refused(read("a.asc", GRID.replace("4 -1 6", "4,-1,6")), "line 8");
    assert_refused(read("a.asc", GRID.replace("cellsize", "celsize")), "line 5");
    assert_refused(
        read("a.asc", GRID.replace(" 6", "")),
        "ends after 5 of its 3x2",
    );
    assert_refused(read("a.asc", format!("{GRID}7")), "line 9: there are more");
    assert_refused(read("a.asc", GRID.replace("2.5", "inf")), "cellsize");
}

#[test]
fn a_prj_file_settles_the_units() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.asc");
    std::fs::write(
        &path,
        "ncols 1 nrows 1 xllcorner 10 yllcorner 59.995 cellsize 0.01 7",
    )
    .unwrap();
    let cell = || {
        import(&path, &Default::default())
            .unwrap()
            .heightmap
            .cell_size()
            .x
    };
    assert_near(cell(), 558.0, 0.1);
    let projected =
        r#"PROJCS["Local",GEOGCS["WGS 84",UNIT["Degree",0.017453]],UNIT["Foot",0.3048]]"#;
    std::fs::write(path.with_extension("prj"), projected).unwrap();
    assert_near(cell(), 0.003_048, 1e-7);
}

#[test]
fn an_srtm_tile_is_placed_by_its_name() {
    let tile = [10_i16, 20, -5, 300].map(i16::to_be_bytes).concat();
    let file = read("s34w071.SRTMGL3.HGT", &tile).unwrap();
    assert_eq!(altitudes(&file.heightmap), [10.0, 20.0, -5.0, 300.0]);
    assert_eq!(
        file.georeference.unwrap().locate(-33.0, -71.0),
        Some(DVec2::splat(0.25))
    );
    assert!(read("mine.hgt", tile).unwrap().warnings[0].contains("N42E001.hgt"));
    assert_refused(read("N42E001.hgt", [0; 20_000]), "cut off");
}

#[test]
fn the_wrong_byte_order_is_flagged() {
    let map = Generator::new(Algorithm::Fbm, 1)
        .with_size(129)
        .generate()
        .unwrap();
    for stored_big in [false, true] {
        let order = if stored_big {
            u16::to_be_bytes
        } else {
            u16::to_le_bytes
        };
        let bytes: Vec<u8> = map.samples().iter().copied().flat_map(order).collect();
        let right = read_with("a.raw", &bytes, |options| options.big_endian = stored_big).unwrap();
        assert_eq!((right.heightmap, right.warnings), (map.clone(), vec![]));
        let wrong = read_with("a.raw", &bytes, |options| options.big_endian = !stored_big).unwrap();
        let cause = [Cause::LooksLittleEndian, Cause::LooksBigEndian][usize::from(stored_big)];
        assert_eq!(wrong.diagnostics[0].cause, Some(cause));
    }
}

#[test]
fn a_raw_file_that_is_not_square_needs_its_size() {
    let mut options = ImportOptions::default();
    for (size, cause) in [
        (None, Cause::RawSizeMissing),
        (Some((5, 1).into()), Cause::RawSizeWrong),
    ] {
        options.raw_size = size;
        let error = import_bytes("a.r16", &[1; 12], &options).unwrap_err();
        assert_eq!(error.kind(), Some(cause));
    }
    for size in [(3, 2), (3, 4)] {
        let map = read_with("a.bin", [1; 12], |options| {
            options.raw_size = Some(size.into())
        })
        .unwrap()
        .heightmap;
        assert_eq!((map.rows(), map.sample_range()), (size.1, 257..=257));
    }
}
