//! Bare samples.

#![no_main]

use skyridge_terrain::ImportOptions;

libfuzzer_sys::fuzz_target!(|input: (Option<(u32, u32)>, bool, &[u8])| {
    let mut options = ImportOptions::default();
    (options.raw_size, options.big_endian) = (input.0.map(Into::into), input.1);
    skyridge_fuzz::check_import("samples.raw", input.2, &options);
});
