//! A `.gz` or `.zip` file, as it is downloaded.

use std::{
    io::{Cursor, ErrorKind, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use super::detect::{ELEVATION_EXTENSIONS, signature};
use super::error::{Fault, refuse};
use super::input::{self, Archive, Folder, Input, Location};

/// An archive may unpack to this much, or to so many times its size. Elevation data rarely shrinks to a tenth.
const ALWAYS_ALLOWED: u64 = 64 << 20;
const GREATEST_RATIO: u64 = 200;

/// Such as a `.gz` file in a `.zip` file.
const DEEPEST: usize = 2;

/// Pictures count only where there is no elevation file, since they are mostly previews.
const KINDS: [&[&str]; 2] = [
    &ELEVATION_EXTENSIONS,
    &["png", "webp", "gif", "bmp", "jpg", "jpeg"],
];

/// How ASTER, ALOS, Copernicus and others name the heights among a download's layers.
const NAME_ENDINGS: [&str; 6] = ["dem", "dsm", "dtm", "height", "heightmap", "elevation"];

struct Zip<'a> {
    archive: zip::ZipArchive<Input<'a>>,
    names: Vec<PathBuf>,
    length: u64,
}

fn unpack(format: &str, content: impl Read, packed: u64) -> Result<Input<'static>, Fault> {
    let most = ALWAYS_ALLOWED.max(packed.saturating_mul(GREATEST_RATIO));
    let mut bytes = Vec::new();
    match content.take(most + 1).read_to_end(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            refuse!("there is not enough memory to unpack it; unpack it to disk first")
        }
        Err(error) => Err(Fault::damaged(format, error)),
        Ok(length) if length as u64 > most => refuse!(
            "it unpacks to over {} MB, the limit for an archive of its size; if you trust it, unpack it first",
            most >> 20
        ),
        Ok(_) => input::buffered(Cursor::new(bytes)),
    }
}

pub(super) fn has_signature(start: &[u8]) -> bool {
    matches!(start, [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, 8, ..])
}

/// The heights inside. Each layer's limit follows from the outermost `length`, or the limits would multiply.
pub(super) fn open<'a>(
    mut file: Input<'a>,
    location: &mut Location<'a>,
    length: u64,
) -> Result<Input<'a>, Fault> {
    for _ in 0..DEEPEST {
        file = match signature(&mut file, location)? {
            start if !has_signature(start) => break,
            [b'P', ..] => unzip(file, location, length)?,
            _ => gunzip(file, location, length)?,
        };
    }
    Ok(file)
}

/// The file inside. Its neighbours are those of the archive.
fn gunzip(file: Input, location: &mut Location, length: u64) -> Result<Input<'static>, Fault> {
    if location.extension() == "gz" {
        location.path.set_extension("");
    }
    unpack(
        "gzip file",
        flate2::bufread::MultiGzDecoder::new(file),
        length,
    )
}

/// The heights inside. Their neighbours are in the archive.
fn unzip<'a>(
    file: Input<'a>,
    location: &mut Location<'a>,
    length: u64,
) -> Result<Input<'static>, Fault> {
    let archive = zip::ZipArchive::new(file).map_err(|cause| Fault::damaged("zip file", cause))?;
    let names = archive
        .file_names()
        .map(|name| name.unwrap_or_default().into_owned().into());
    let mut zip = Zip {
        names: names.collect(),
        archive,
        length,
    };
    let path = zip.heights()?;
    let file = zip.open(&path).expect("the name is the archive's own");
    let file = file.map_err(|fault| fault.within(&path))?;
    (location.path, location.folder) = (path, Folder::Archive(Box::new(zip)));
    Ok(file)
}

/// The length of the SRTM tile in an archive that is named after one, without unpacking it.
pub(super) fn length_of_hgt(path: &Path) -> Option<usize> {
    let is_hgt = |path: &Path| input::extension(path) == "hgt";
    let mut file = is_hgt(&path.with_extension("")).then(|| input::open(path).ok())??;
    let length = if input::extension(path) == "gz" {
        let mut trailer = [0; 4];
        file.seek(SeekFrom::End(-4))
            .and_then(|_| file.read_exact(&mut trailer))
            .ok()?;
        u32::from_le_bytes(trailer).into()
    } else {
        let mut archive = zip::ZipArchive::new(file).ok()?;
        let index = archive
            .file_names()
            .position(|name| name.is_ok_and(|name| is_hgt(Path::new(&*name))))?;
        archive.by_index_raw(index).ok()?.size()
    };
    matches!(length, 2_884_802 | 25_934_402).then_some(length as usize)
}

impl Archive for Zip<'_> {
    fn open(&mut self, path: &Path) -> Option<Result<Input<'static>, Fault>> {
        let index = self.names.iter().position(|name| name == path)?;
        Some(match self.archive.by_index(index) {
            Ok(file) => unpack("zip file", file, self.length),
            Err(cause) => Err(Fault::new(format!(
                "it cannot be unpacked here ({cause}); unpack it first"
            ))),
        })
    }
}

impl Zip<'_> {
    fn heights(&self) -> Result<PathBuf, Fault> {
        let stem = |path: &Path| {
            path.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase()
        };
        for extensions in KINDS {
            // macOS adds a hidden twin of each file.
            let fits = |path: &&PathBuf| {
                extensions.contains(&input::extension(path).as_str())
                    && !stem(path).starts_with("._")
            };
            let all: Vec<_> = self.names.iter().filter(fits).collect();
            let is_named = |path: &&&PathBuf| {
                NAME_ENDINGS
                    .iter()
                    .any(|ending| stem(path).ends_with(ending))
            };
            match (
                &all[..],
                &all.iter().filter(is_named).collect::<Vec<_>>()[..],
            ) {
                ([], _) => {}
                (&[only], _) | (_, &[&only]) => return Ok(only.clone()),
                _ => refuse!(
                    "the archive has {} files that may be the heights, such as {:?} and {:?}; unpack it, and name one",
                    all.len(),
                    all[0],
                    all[1]
                ),
            }
        }
        refuse!("the archive has no file in a format of heights; unpack it, and see what it holds")
    }
}
