//! GDAL's XML, as a `.vrt` and as an `.aux.xml`, and world files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The name that a seed gives its first part.
    skyridge_fuzz::file("mosaic-west.tif", b"ncols 2 nrows 1 cellsize 5 1 2");
    skyridge_fuzz::check_import("mosaic.vrt", bytes, &Default::default());
    skyridge_fuzz::file("samples.raw.aux.xml", bytes);
    skyridge_fuzz::file("samples.wld", bytes);
    skyridge_fuzz::check_import("samples.raw", b"abcdefgh", &Default::default());
});
