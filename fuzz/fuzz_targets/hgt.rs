//! SRTM tiles, whose names tell where they lie.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: (&str, &[u8])| {
    let (name, bytes) = input;
    let is_name = name.len() < 20 && name.chars().all(char::is_alphanumeric);
    let name = format!("{}.hgt", if is_name { name } else { "N42E001" });
    skyridge_fuzz::check_import(&name, bytes, &Default::default());
});
