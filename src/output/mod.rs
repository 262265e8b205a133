//! Where results go: a file that is written whole or not at all, or standard output.

mod claims;
mod draft;
mod identity;
mod sink;

use std::{
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf, is_separator},
};

use anyhow::{Context, Result, anyhow, bail};

use crate::messages::WrongCall;
pub use claims::Claims;
use draft::Draft;
use identity::{folder_of, resolved};
pub use sink::{ClosedPipe, Sink};
use sink::{Stream, unbuffered_stdout};

/// A destination that has been checked, so that a bad one fails before the work is done.
pub struct Output {
    /// As the user typed it; `-` is standard output.
    path: PathBuf,
}

impl Output {
    /// Refuses a path that is a folder, lies in no folder, or may not be written.
    pub fn writable(path: &Path) -> Result<Self> {
        let output = Self {
            path: path.to_owned(),
        };
        if output.is_stdout() {
            return Ok(output);
        }
        let name = path.display();
        if name.to_string().ends_with(is_separator) || path.is_dir() {
            bail!("{name} is a folder; name a file in it");
        }
        if folder_of(path).try_exists().is_ok_and(|exists| !exists) {
            bail!(
                "cannot write {name}: there is no folder {}; make it first",
                folder_of(path).display()
            );
        }
        output
            .check_access()
            .map_err(|error| output.failure(error))?;
        Ok(output)
    }

    fn check_access(&self) -> Result<()> {
        match fs::metadata(&self.path) {
            Ok(old) if !old.is_file() => Ok(()),
            // Renaming a draft over it would get round the protection.
            Ok(old) if old.permissions().readonly() => {
                bail!("the file is read-only; make it writable, or choose another output")
            }
            _ => Ok(tempfile::tempfile_in(folder_of(&self.target())).map(drop)?),
        }
    }

    /// Through a link, it is the file behind the link that is replaced.
    fn target(&self) -> PathBuf {
        resolved(&self.path)
    }

    fn failure(&self, error: anyhow::Error) -> anyhow::Error {
        let context = format!("cannot write {}", self.path.display());
        with_advice(error).context(context)
    }

    /// Whether this is standard output.
    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Refuses a terminal, for results that are not text.
    pub fn not_a_terminal(self) -> Result<Self> {
        if self.is_stdout() && io::stdout().is_terminal() {
            bail!(WrongCall(
                "-o - would fill this terminal with pixels; pipe it into a program, or name a file"
                    .into()
            ));
        }
        Ok(self)
    }

    /// Whether this is standard output, a device or a named pipe, which cannot be replaced, only written to.
    pub fn is_stream(&self) -> bool {
        self.is_stdout() || fs::metadata(&self.path).is_ok_and(|old| !old.is_file())
    }

    /// Writes these bytes as the whole output.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        self.write(|sink| Ok(sink.write_all(bytes)?))
    }

    /// Writes what `produce` gives. If that fails, or Ctrl-C comes, a file stays as it was.
    pub fn write(&self, produce: impl FnOnce(&mut Sink) -> Result<()>) -> Result<()> {
        self.write_after(|| Ok(()), produce)
    }

    /// The same, once `other` has written another output. A closed pipe there does not lose this one.
    ///
    /// A file is drafted first, so that if either cannot be made, neither is replaced.
    pub fn write_after(
        &self,
        other: impl FnOnce() -> Result<()>,
        produce: impl FnOnce(&mut Sink) -> Result<()>,
    ) -> Result<()> {
        let other = || match other() {
            Err(error) if error.is::<ClosedPipe>() => Ok(()),
            outcome => outcome,
        };
        if self.is_stream() {
            other()?;
            return self.write_stream(produce);
        }
        let target = self.target();
        let draft = draft_of(&target, produce).map_err(|error| self.failure(error))?;
        other()?;
        draft.publish(&target).map_err(|error| self.failure(error))
    }

    fn write_stream(&self, produce: impl FnOnce(&mut Sink) -> Result<()>) -> Result<()> {
        if self.is_stdout() {
            return Sink::fill(Stream::Stdout(unbuffered_stdout()?), produce)
                .map_err(with_advice)
                .context("cannot write to standard output");
        }
        (File::create(&self.path).map_err(Into::into))
            .and_then(|device| Sink::fill(Stream::File(device), produce))
            .map_err(|error| self.failure(error))
    }
}

fn draft_of(target: &Path, produce: impl FnOnce(&mut Sink) -> Result<()>) -> Result<Draft> {
    let draft = Draft::in_folder(folder_of(target))?;
    Sink::fill(Stream::File(draft.file.try_clone()?), produce)?;
    if let Ok(old) = fs::metadata(target) {
        draft.file.set_permissions(old.permissions())?;
    }
    // A full disk may show only now.
    draft.file.sync_data()?;
    Ok(draft)
}

/// Adds what to do, where the system's error suggests it.
fn with_advice(error: anyhow::Error) -> anyhow::Error {
    use io::ErrorKind::*;
    let cause = error.chain().find_map(|cause| cause.downcast_ref());
    let advice = match cause.map(io::Error::kind) {
        Some(PermissionDenied | ReadOnlyFilesystem) => "choose a folder that you may write to",
        Some(StorageFull | QuotaExceeded | FileTooLarge) => "make room, or write to another disk",
        Some(AlreadyExists | NotADirectory) => "a file has the folder's name, so choose another",
        _ => return error,
    };
    anyhow!("{error:#}; {advice}")
}

/// Makes a folder and those above it, for `fill` to write in. If that fails, new ones that are empty go again.
pub fn fill_folder(folder: &Path, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let is_new = |folder: &&Path| folder.symlink_metadata().is_err();
    let new: Vec<_> = folder.ancestors().take_while(is_new).collect();
    fs::create_dir_all(folder)
        .map_err(|error| with_advice(error.into()))
        .with_context(|| format!("cannot make the folder {}", folder.display()))
        .and_then(|()| fill())
        .inspect_err(|_| new.iter().for_each(|folder| drop(fs::remove_dir(folder))))
}

/// Writes a result to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(text: &str) -> Result<()> {
    Output { path: "-".into() }.write_bytes(text.as_bytes())
}

/// `STEM.ENDING` in the current folder, or the first of `STEM-2.ENDING` and so on that is free.
pub fn unused_name(stem: &str, ending: &str) -> PathBuf {
    let numbered = (2_u64..).map(|number| format!("{stem}-{number}.{ending}"));
    let mut names = [format!("{stem}.{ending}")].into_iter().chain(numbered);
    let name = names.find(|name| fs::symlink_metadata(name).is_err());
    name.expect("the numbers outlast the files").into()
}
