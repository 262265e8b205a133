//! The stream that an encoder writes to.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use anyhow::Result;

/// The reader of our output has gone, which ends the command quietly.
#[derive(Debug, thiserror::Error)]
#[error("the pipe is closed")]
pub struct ClosedPipe;

/// `io::Stdout` buffers by lines, so it would search every frame for line ends.
pub(super) fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(not(windows))]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(handle.into())
}

/// A buffered writer to an [`Output`]. Only a file can seek.
pub struct Sink(BufWriter<Watched>);

impl Sink {
    pub(super) fn fill(
        stream: Stream,
        produce: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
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

pub(super) enum Stream {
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
