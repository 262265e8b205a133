//! Files made byte by byte, so that no encoder shares a reader's mistake.

use std::io::{Cursor, Write};

use skyridge_terrain::{Heightmap, Import, ImportOptions, import};

/// Imports these bytes under this name. An error comes back as its message.
pub fn read_with(
    name: &str,
    bytes: impl AsRef<[u8]>,
    set: impl FnOnce(&mut ImportOptions),
) -> Result<Import, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let mut options = ImportOptions::default();
    set(&mut options);
    import(path, &options).map_err(|error| error.to_string())
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Import, String> {
    read_with(name, bytes, |_| ())
}

/// Imports the first of these files, which lie in one folder.
pub fn read_among(files: &[(&str, &[u8])]) -> Result<Import, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    import(folder.path().join(files[0].0), &Default::default()).map_err(|error| error.to_string())
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub fn zip<'a>(files: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        packer
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        packer.write_all(&bytes).unwrap();
    }
    packer.finish().unwrap().into_inner()
}

pub fn altitudes(map: &Heightmap) -> Vec<f32> {
    map.samples()
        .iter()
        .map(|&sample| map.altitude_of(sample))
        .collect()
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_refused(outcome: Result<Import, String>, words: &str) {
    let message = outcome.map(|_| ()).unwrap_err();
    assert!(
        message.contains(words) && message.lines().count() == 1,
        "{message}"
    );
}

/// An uncompressed TIFF of one strip.
pub struct Tiff {
    big_endian: bool,
    /// Tag, type, count and bytes.
    tags: Vec<(u16, u16, usize, Vec<u8>)>,
    pixels: Vec<u8>,
}

pub const UNSIGNED: u16 = 1;
pub const SIGNED: u16 = 2;
pub const FLOAT: u16 = 3;

impl Tiff {
    /// The samples come little-endian.
    pub fn new<const BYTES: usize>(
        width: u16,
        format: u16,
        samples: &[[u8; BYTES]],
        big_endian: bool,
    ) -> Self {
        let mut tiff = Self {
            big_endian,
            tags: Vec::new(),
            pixels: Vec::new(),
        };
        tiff.pixels = tiff.ordered(samples.iter().copied());
        let length = tiff.pixels.len() as u16;
        tiff.shorts(256, &[width])
            .shorts(257, &[samples.len() as u16 / width])
            .shorts(258, &[8 * BYTES as u16])
            .shorts(262, &[1])
            .shorts(273, &[8])
            .shorts(279, &[length])
            .shorts(339, &[format])
    }

    pub fn floats(width: u16, values: &[f32]) -> Self {
        let samples: Vec<_> = values.iter().map(|value| value.to_le_bytes()).collect();
        Self::new(width, FLOAT, &samples, false)
    }

    /// With these bytes as its one tile, in place of its strip.
    pub fn with_tile(mut self, side: u16, bytes: Vec<u8>) -> Self {
        self.tags.retain(|tag| tag.0 != 273 && tag.0 != 279);
        let length = bytes.len() as u16;
        self.pixels = bytes;
        self.shorts(322, &[side])
            .shorts(323, &[side])
            .shorts(324, &[8])
            .shorts(325, &[length])
    }

    fn ordered<const BYTES: usize>(
        &self,
        values: impl IntoIterator<Item = [u8; BYTES]>,
    ) -> Vec<u8> {
        let turn = |mut bytes: [u8; BYTES]| {
            if self.big_endian {
                bytes.reverse();
            }
            bytes
        };
        values.into_iter().flat_map(turn).collect()
    }

    fn tag(mut self, tag: u16, kind: u16, count: usize, bytes: Vec<u8>) -> Self {
        self.tags.retain(|old| old.0 != tag);
        self.tags.push((tag, kind, count, bytes));
        self
    }

    pub fn shorts(self, tag: u16, values: &[u16]) -> Self {
        let bytes = self.ordered(values.iter().map(|value| value.to_le_bytes()));
        self.tag(tag, 3, values.len(), bytes)
    }

    pub fn doubles(self, tag: u16, values: &[f64]) -> Self {
        let bytes = self.ordered(values.iter().map(|value| value.to_le_bytes()));
        self.tag(tag, 12, values.len(), bytes)
    }

    pub fn text(self, tag: u16, text: &str) -> Self {
        self.tag(tag, 2, text.len() + 1, format!("{text}\0").into_bytes())
    }

    /// With its north-western corner at `corner`, square cells, and these GeoTIFF keys.
    pub fn placed(self, corner: [f64; 2], step: f64, keys: &[(u16, u16)]) -> Self {
        let mut directory = vec![1, 1, 0, keys.len() as u16];
        directory.extend(keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]));
        self.doubles(33550, &[step, step, 0.0])
            .doubles(33922, &[0.0, 0.0, 0.0, corner[0], corner[1], 0.0])
            .shorts(34735, &directory)
    }

    /// With a second image, all of whose tags are short.
    pub fn followed_by(self, second: Self) -> Vec<u8> {
        let mut bytes = self.bytes();
        let (start, pixels) = (bytes.len(), second.pixels.len());
        let second = second.shorts(273, &[start as u16]).bytes();
        let directory = u32::from_le_bytes(second[4..8].try_into().unwrap()) as usize;
        bytes[start - 4..].copy_from_slice(&((start + pixels) as u32).to_le_bytes());
        [&bytes, &second[8..8 + pixels], &second[directory..]].concat()
    }

    pub fn bytes(mut self) -> Vec<u8> {
        self.tags.sort();
        let short = |value: u16| self.ordered([value.to_le_bytes()]);
        let long = |value: usize| self.ordered([(value as u32).to_le_bytes()]);
        let mut body = self.pixels.clone();
        let mut directory = short(self.tags.len() as u16);
        for (tag, kind, count, bytes) in &self.tags {
            let mut value = if bytes.len() <= 4 {
                bytes.clone()
            } else {
                long(8 + body.len())
            };
            value.resize(4, 0);
            body.extend(bytes);
            directory.extend([short(*tag), short(*kind), long(*count), value].concat());
        }
        let order = if self.big_endian { b"MM" } else { b"II" };
        [
            order.to_vec(),
            short(42),
            long(8 + body.len()),
            body,
            directory,
            long(0),
        ]
        .concat()
    }
}
