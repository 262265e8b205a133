//! Coordinate systems in a `.prj` file: well-known text, and the old form of ArcInfo.

#![no_main]

const GRID: &[u8] = b"ncols 2 nrows 1 xllcorner 40 yllcorner 30 cellsize 5 1 2";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    skyridge_fuzz::file("grid.prj", bytes);
    skyridge_fuzz::check_import("grid.asc", GRID, &Default::default());
});
