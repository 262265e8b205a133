//! A file on disk, in memory or in an archive, and the files beside it.

use std::{
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use skyridge_system::{self as system, File};

use super::error::{Fault, refuse};

/// Of a header, a `.prj` file and the like.
const LONGEST_TEXT: u64 = 16 << 20;

pub(crate) trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

/// Not generic, so that the decoders are compiled once.
pub(crate) type Input<'a> = BufReader<Box<dyn Bytes + 'a>>;

/// Files that are packed together.
#[cfg(feature = "archives")]
pub(crate) trait Archive {
    /// Unpacks a member, if there is one of this name.
    fn open(&mut self, path: &Path) -> Option<Result<Input<'static>, Fault>>;
}

/// Where a file's neighbours are.
pub(crate) enum Folder<'a> {
    /// It has none.
    Memory(std::marker::PhantomData<&'a ()>),
    Disk,
    #[cfg(feature = "archives")]
    Archive(Box<dyn Archive + 'a>),
}

/// A file's name, and its folder.
pub(crate) struct Location<'a> {
    pub path: PathBuf,
    pub folder: Folder<'a>,
}

impl Location<'_> {
    pub fn on_disk(path: &Path) -> Self {
        Self {
            path: path.into(),
            folder: Folder::Disk,
        }
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        extension(&self.path)
    }

    /// Whether a neighbour is there with nothing in it, as a failed export leaves it.
    pub fn is_empty(&self, path: &Path) -> bool {
        matches!(self.folder, Folder::Disk)
            && system::metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0)
    }

    /// The first of these neighbours that is there, with its name.
    pub fn open_any(
        &mut self,
        paths: Vec<PathBuf>,
    ) -> Result<Option<(PathBuf, Input<'static>)>, Fault> {
        for path in paths {
            let file = match &mut self.folder {
                Folder::Disk
                    if system::metadata(&path)
                        .is_ok_and(|file| file.is_file() && file.len() > 0) =>
                {
                    Some(open(&path))
                }
                #[cfg(feature = "archives")]
                Folder::Archive(archive) => archive.open(&path),
                _ => None,
            };
            if let Some(file) = file {
                return Ok(Some((
                    path.clone(),
                    file.map_err(|fault| fault.within(&path))?,
                )));
            }
        }
        Ok(None)
    }

    /// The same for a text.
    pub fn read_any(&mut self, paths: Vec<PathBuf>) -> Result<Option<(PathBuf, String)>, Fault> {
        let Some((path, file)) = self.open_any(paths)? else {
            return Ok(None);
        };
        let text = read_text(file.take(LONGEST_TEXT)).map_err(|fault| fault.within(&path))?;
        Ok(Some((path, text)))
    }
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// The path with each of these extensions, in lower and in upper case.
pub(super) fn with_extensions(path: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let cases = extensions
        .iter()
        .flat_map(|ending| [ending.to_string(), ending.to_uppercase()]);
    cases.map(|ending| path.with_extension(ending)).collect()
}

pub(crate) fn open(path: &Path) -> Result<Input<'static>, Fault> {
    if system::is_dir(path) {
        refuse!("this is a folder; name a file in it");
    }
    buffered(File::open(path)?)
}

pub(crate) fn buffered<'a>(bytes: impl Bytes + 'a) -> Result<Input<'a>, Fault> {
    let mut input: Input = BufReader::with_capacity(1 << 16, Box::new(bytes));
    if input.fill_buf()?.is_empty() {
        refuse!("the file is empty; save or download it again");
    }
    Ok(input)
}

pub(super) fn length(input: &mut Input) -> io::Result<u64> {
    let length = input.seek(SeekFrom::End(0))?;
    input.rewind().map(|()| length)
}

pub(super) fn read_text(mut file: impl Read) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Also with a decimal comma, which ArcGIS writes where that is the custom, with a true minus sign,
/// and with the words that programs write for no number.
pub(super) fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().ok().or_else(|| {
        let word = text
            .trim_start_matches(['-', '+'])
            .replace(',', ".")
            .to_ascii_lowercase();
        let is_void = matches!(word.as_str(), "null" | "na" | "n/a" | "nodata" | "*")
            || word.starts_with("1.#")
            || word.starts_with("nan(");
        if is_void {
            Some(f64::NAN)
        } else {
            text.replace(',', ".").replace('\u{2212}', "-").parse().ok()
        }
    })
}
