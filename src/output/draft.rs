//! A file while it is being written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{io, mem};

use anyhow::Result;

use crate::signals;

/// A hidden file beside the target, which goes away unless it is published.
pub struct Draft {
    pub file: File,
    path: PathBuf,
}

/// The unpublished drafts, for a signal to remove. Dropping an entry removes its file.
fn drafts() -> MutexGuard<'static, Vec<tempfile::TempPath>> {
    static DRAFTS: Mutex<Vec<tempfile::TempPath>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Draft {
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            signals::before_ending(|| {
                let mut drafts = drafts();
                drafts.clear();
                // The lock stays taken, so that no other draft is begun.
                mem::forget(drafts);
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

    pub fn publish(self, target: &Path) -> Result<()> {
        Ok(fs::rename(&self.path, target)?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        drafts().retain(|draft| **draft != *self.path);
    }
}
