//! TIFF and GeoTIFF, as heights and as colours.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    skyridge_fuzz::check_import("heights.tif", bytes, &Default::default());
    let _ = skyridge_terrain::ColorTiff::read(skyridge_fuzz::file("colors.tif", bytes));
});
