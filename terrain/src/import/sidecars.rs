//! Listing the files that belong with a file, whatever its format.

use std::path::{Path, PathBuf};

use skyridge_system as system;

use super::input::{self, with_extensions};
use super::metadata::{mask_files, with_suffix, world_files};

/// The files that are read with a file of heights or colours, where they exist.
pub fn sidecars(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = path.as_ref();
    let path = if input::extension(path) == "gz" {
        &path.with_extension("")
    } else {
        path
    };
    let mut files = [
        with_suffix(path, "aux.xml"),
        mask_files(path),
        world_files(path),
        with_extensions(path, &["prj"]),
        #[cfg(feature = "grids")]
        super::esri_header::files(path),
        #[cfg(feature = "grids")]
        super::vrt::files(path),
    ]
    .concat();
    files.retain(|file| system::is_file(file));
    files
}
