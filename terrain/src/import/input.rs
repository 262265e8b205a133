//! A file on disk or in memory.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use super::error::{Fault, refuse};

pub(super) trait Bytes: Read + Seek {}
impl<T: Read + Seek> Bytes for T {}

/// Not generic, so that the decoders are compiled once.
pub(super) type Input<'a> = BufReader<Box<dyn Bytes + 'a>>;

pub(super) fn open(path: &Path) -> Result<Input<'static>, Fault> {
    if path.is_dir() {
        refuse!("this is a folder; name a file in it");
    }
    buffered(File::open(path)?)
}

pub(super) fn buffered<'a>(bytes: impl Bytes + 'a) -> Result<Input<'a>, Fault> {
    let mut input: Input = BufReader::with_capacity(1 << 16, Box::new(bytes));
    if io::BufRead::fill_buf(&mut input)?.is_empty() {
        refuse!("the file is empty; save or download it again");
    }
    Ok(input)
}

pub(super) fn length(input: &mut Input) -> io::Result<u64> {
    let length = input.seek(SeekFrom::End(0))?;
    input.rewind().map(|()| length)
}
