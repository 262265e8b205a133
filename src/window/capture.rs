//! Keeping a view in a file: as a screenshot, or as a row of a path.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use skyridge::world::{PictureFormat, Still};
use skyridge::{glam::UVec2, viewer::Viewer};

use super::pose::{Row, next_row};
use crate::output::{Output, unused_name};

/// Writes a new file at the window's full resolution, without messages, and says so.
pub fn screenshot(viewer: &mut Viewer, size: UVec2) -> Result<String> {
    let (mut still, shot) = (Still::new(size, &viewer.renderer)?, viewer.shot());
    (viewer.stage).draw(&mut viewer.renderer, &shot, still.frame())?;
    let path = unused_name("skyridge-shot", "png");
    Output::writable(&path)?.write(|sink| Ok(still.encode(PictureFormat::Png, sink)?))?;
    Ok(format!("saved {}", path.display()))
}

/// A path file for `record`, which grows by a row at a time.
pub struct PathFile {
    path: PathBuf,
    last: Row,
}

/// Adds a row, and says so. If the file has gone, the next call begins another.
pub fn add_row(file: &mut Option<PathFile>, viewer: &Viewer) -> Result<String> {
    let (last, text) = next_row(file.as_ref().map(|old| old.last), viewer);
    let path = if let Some(PathFile { path, .. }) = file.take() {
        append(&path, &text).with_context(|| format!("cannot add to {}", path.display()))?;
        path
    } else {
        let path = unused_name("skyridge-path", "csv");
        Output::writable(&path)?.write_bytes(text.as_bytes())?;
        path
    };
    let notice = format!("saved row {} of {}", last.number, path.display());
    *file = Some(PathFile { path, last });
    Ok(notice)
}

/// Adds the whole row or none of it, since half of one would spoil the path.
fn append(path: &Path, row: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).open(path)?;
    let length = file.metadata()?.len();
    file.write_all(row.as_bytes())
        .inspect_err(|_| drop(file.set_len(length)))
}
