//! Paths for `record`. One that is read has finite numbers and rising times.

#![no_main]

// The reader belongs to the command, and is not in the library.
#[expect(dead_code)]
#[path = "../../src/cli/path/read.rs"]
mod read;

const HEADER: &[u8] = b"time,x,y,altitude,heading,pitch,roll\n0,1,2,3,4,5,6\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for text in [bytes, &[HEADER, bytes].concat()] {
        if let Ok(sheet) = read::file(&skyridge_fuzz::file("path.csv", text)) {
            assert!(!sheet.rows.is_empty());
            assert!(sheet.rows.is_sorted_by(|row, next| row.time < next.time));
            let mut numbers = sheet.rows.iter().flat_map(|row| row.values);
            assert!(numbers.all(f64::is_finite));
        }
    }
});
