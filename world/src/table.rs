//! CSV as people and spreadsheets write it.

use std::{io::Read, path::Path};

use anyhow::{Result, anyhow, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use skyridge_system::File;

/// A file of at most so many megabytes, which is the limit for `what`.
pub fn read(path: &Path, megabytes: u64, what: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((megabytes << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("{error}; check the path"))?;
    ensure!(
        bytes.len() as u64 <= megabytes << 20,
        "it is over {megabytes} MB, the limit for {what}"
    );
    Ok(bytes)
}

/// With one kind of line end, and no byte order mark.
pub fn tidied(text: &str) -> String {
    text.trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// The space tells a remark from a spreadsheet's #REF!.
pub fn is_remark(line: &str) -> bool {
    line.split_whitespace().next() == Some("#")
}

/// What stands between a header's columns.
pub fn separator_in(header: &str) -> char {
    let separator = [';', '\t', '|', ',']
        .into_iter()
        .max_by_key(|&mark| header.matches(mark).count());
    separator.unwrap_or(',')
}

/// A column's title in one spelling.
pub fn title(title: &str) -> String {
    match title
        .to_lowercase()
        .replace(char::is_whitespace, "_")
        .replace('-', "_")
        .as_str()
    {
        "latitude" => "lat".into(),
        "longitude" | "lng" | "long" => "lon".into(),
        other => other.to_owned(),
    }
}

/// The records, each with the line that it starts on.
pub fn records(text: &str, separator: char) -> impl Iterator<Item = Result<(usize, StringRecord)>> {
    let mut reader = ReaderBuilder::new();
    reader
        .delimiter(separator as u8)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All);
    reader
        .from_reader(text.as_bytes())
        .into_records()
        .map(move |record| {
            let record = record?;
            // A record's position lies before any blank lines that lead up to it.
            let start = record.position().expect("a reader gives positions");
            let blank = text
                .bytes()
                .skip(start.byte() as usize)
                .take_while(|&byte| byte == b'\n');
            Ok((start.line() as usize + blank.count(), record))
        })
}
