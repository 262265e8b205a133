//! Where results go: a file that is written whole or not at all, or standard output.

use std::{
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Seek, SeekFrom, Write},
    path::{Path, PathBuf, is_separator},
    sync::{Mutex, MutexGuard, Once, PoisonError},
};

use anyhow::{Context, Result, anyhow, bail};

use crate::messages::WrongCall;

/// The reader of our output has gone, which ends the command quietly.
#[derive(Debug, thiserror::Error)]
#[error("the pipe is closed")]
pub struct ClosedPipe;

/// A destination that has been checked, so that a bad one fails before the work is done.
pub struct Output {
    /// As the user typed it; `-` is standard output.
    path: PathBuf,
}

impl Output {
    /// Refuses a path that is one of the `inputs`, is a folder, lies in no folder, or may not be written.
    pub fn new(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let output = Self {
            path: path.to_owned(),
        };
        if output.is_stdout() {
            return Ok(output);
        }
        let name = path.display();
        if name.to_string().ends_with(is_separator) {
            bail!("{name} is a folder; name a file in it");
        }
        if let Ok(existing) = path.canonicalize() {
            let is_existing =
                |input: &Path| input.canonicalize().is_ok_and(|input| input == existing);
            if inputs.into_iter().any(|input| is_existing(input.as_ref())) {
                bail!(WrongCall(format!(
                    "{name} is an input, and inputs are never overwritten; choose another output"
                )));
            }
            if existing.is_dir() {
                bail!("{name} is a folder; name a file in it");
            }
        } else if folder_of(path).try_exists().is_ok_and(|exists| !exists) {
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
        self.path
            .canonicalize()
            .unwrap_or_else(|_| self.path.clone())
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

    /// Whether both lead to one place.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let folder = |output: &Self| folder_of(&output.path).canonicalize().ok();
        self.path.file_name() == other.path.file_name() && folder(self) == folder(other)
    }

    /// Writes these bytes as the whole output.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        self.write(|sink| Ok(sink.write_all(bytes)?))
    }

    /// Writes what `produce` gives. If that fails, or Ctrl-C comes, a file stays as it was.
    pub fn write(&self, produce: impl FnOnce(&mut Sink) -> Result<()>) -> Result<()> {
        if self.is_stdout() {
            return Sink::fill(Stream::Stdout(unbuffered_stdout()?), produce)
                .map_err(with_advice)
                .context("cannot write to standard output");
        }
        self.write_file(produce)
            .map_err(|error| self.failure(error))
    }

    fn write_file(&self, produce: impl FnOnce(&mut Sink) -> Result<()>) -> Result<()> {
        let old = fs::metadata(&self.path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or a named pipe cannot be replaced, only written to.
            return Sink::fill(Stream::File(File::create(&self.path)?), produce);
        }
        let target = self.target();
        let draft = Draft::in_folder(folder_of(&target))?;
        Sink::fill(Stream::File(draft.file.try_clone()?), produce)?;
        if let Some(old) = old {
            draft.file.set_permissions(old.permissions())?;
        }
        draft.publish(&target)
    }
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

/// Makes a folder for outputs, and those above it.
pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .map_err(|error| with_advice(error.into()))
        .with_context(|| format!("cannot make the folder {}", folder.display()))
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

/// `io::Stdout` buffers by lines, so it would search every frame for line ends.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(not(windows))]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(handle.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A buffered writer to an [`Output`]. Only a file can seek.
pub struct Sink(BufWriter<Watched>);

impl Sink {
    fn fill(stream: Stream, produce: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut sink = Self(BufWriter::with_capacity(
            1 << 16,
            Watched {
                stream,
                failure: None,
            },
        ));
        let outcome = produce(&mut sink).and_then(|()| Ok(sink.flush()?));
        match sink.0.get_mut().failure.take() {
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
            Some(error) => Err(error.into()),
            None => outcome,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seek for Sink {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.flush()?;
        match &mut self.0.get_mut().stream {
            Stream::File(file) => file.seek(to),
            Stream::Stdout(_) => Err(io::Error::other("this format needs a file; name one")),
        }
    }
}

enum Stream {
    File(File),
    Stdout(File),
}

/// Keeps the system's own error, such as a closed pipe or a full disk, however an encoder wraps it.
struct Watched {
    stream: Stream,
    failure: Option<io::Error>,
}

impl Watched {
    fn watch<T>(&mut self, act: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        let outcome = match &mut self.stream {
            Stream::File(file) => act(file),
            Stream::Stdout(stdout) => act(stdout),
        };
        outcome.map_err(|error| {
            let kind = error.kind();
            if kind != io::ErrorKind::Interrupted {
                self.failure.get_or_insert(error);
            }
            kind.into()
        })
    }
}

impl Write for Watched {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(|stream| stream.flush())
    }
}

/// A hidden file beside the target, which goes away unless it is published.
struct Draft {
    file: File,
    path: PathBuf,
}

/// The unpublished drafts, for Ctrl-C to remove. Dropping an entry removes its file.
fn drafts() -> MutexGuard<'static, Vec<tempfile::TempPath>> {
    static DRAFTS: Mutex<Vec<tempfile::TempPath>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Draft {
    fn in_folder(folder: &Path) -> io::Result<Self> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            // Without a handler the old file is still safe; only a draft may be left behind.
            let _ = ctrlc::set_handler(|| {
                let mut drafts = drafts();
                drafts.clear();
                std::process::exit(130);
            });
        });
        let mut drafts = drafts();
        // Made with `File::create_new`, so that it gets the permissions of any new file.
        let draft = tempfile::Builder::new()
            .prefix(".skyridge-")
            .make_in(folder, |path| File::create_new(path))?;
        let (file, guard) = draft.into_parts();
        let path = guard.to_path_buf();
        drafts.push(guard);
        Ok(Self { file, path })
    }

    fn publish(self, target: &Path) -> Result<()> {
        // A full disk may show only now.
        self.file.sync_data()?;
        Ok(fs::rename(&self.path, target)?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drafts().retain(|draft| **draft != *self.path);
    }
}
