//! What each of several dropped files is for.

use std::path::{Path, PathBuf};

use skyridge::terrain::{self, Cause, ImportOptions};
use skyridge::world::Description;
use skyridge_system as system;

use crate::flags::overlay::OverlayFlags;

/// The settings that open these files and folders. With `may_drape`, a lone colour picture is for the present world.
pub fn sort(names: &[&str], may_drape: bool) -> Vec<String> {
    let mut files = Vec::from_iter(names.iter().map(PathBuf::from));
    if let [folder] = &files[..]
        && let Some(inside) = opened(folder)
    {
        files = inside;
    }
    files.retain(|file| !is_hidden(file));
    // A world file names its own art, tracks and labels.
    if let Some(world) = world_file(&files) {
        return vec![setting("world", world)];
    }
    // A header counts its cells' file among its own, and a `.prj` file counts itself.
    let mains = files.iter().filter(|file| !has_ending(file, &["hdr"]));
    let others = |file| {
        terrain::sidecars(file)
            .into_iter()
            .filter(move |other| other != file)
    };
    let sidecars = Vec::from_iter(mains.flat_map(others));
    let mut overlay = OverlayFlags::default();
    files.retain(|file| !sidecars.contains(file) && overlay.take(file).is_none());
    let colors = match files.len() {
        1 if !may_drape => None,
        _ => color_map(&files),
    };
    let colors = colors.map(|index| files.remove(index));
    let kinds = [
        ("world", files),
        ("colormap", Vec::from_iter(colors)),
        ("track", overlay.track),
        ("labels", overlay.labels),
    ];
    let all = kinds.iter();
    all.flat_map(|(name, files)| files.iter().map(|file| setting(name, file)))
        .collect()
}

fn setting(name: &str, file: &Path) -> String {
    format!("{name}={}", file.display())
}

fn is_hidden(file: &Path) -> bool {
    (file.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    let ending = file.extension().unwrap_or_default();
    endings.iter().any(|own| ending.eq_ignore_ascii_case(own))
}

/// The files of a folder, unless it has folders and no world file, as a tile pyramid does.
fn opened(folder: &Path) -> Option<Vec<PathBuf>> {
    let entries = system::read_dir(folder).ok()?.flatten();
    let inside = Vec::from_iter(entries.map(|entry| entry.path()));
    let is_pair = inside.iter().filter(|file| !is_hidden(file)).count() == 2;
    let is_flat = !inside.iter().any(system::is_dir);
    (world_file(&inside).is_some() || is_flat && is_pair).then_some(inside)
}

/// A landscape is a `.toml` file too.
fn world_file(files: &[PathBuf]) -> Option<&PathBuf> {
    let tomls = files.iter().filter(|file| has_ending(file, &["toml"]));
    tomls.min_by_key(|file| {
        (
            !file.ends_with("world.toml"),
            Description::open(file).is_err(),
        )
    })
}

fn color_map(files: &[PathBuf]) -> Option<usize> {
    const PICTURES: [&str; 6] = ["png", "gif", "jpg", "jpeg", "bmp", "webp"];
    // Reading each file of a mosaic twice would double the wait.
    let is_picture = |file: &Path| {
        has_ending(file, &PICTURES) || files.len() <= 2 && has_ending(file, &["tif", "tiff"])
    };
    let has_colors = |file: &Path| {
        let is_coloured = |cause| cause == Some(Cause::EncodingMissing);
        match terrain::import(file, &ImportOptions::default()) {
            Ok(import) => import
                .diagnostics
                .iter()
                .any(|note| is_coloured(note.cause)),
            Err(error) => is_coloured(error.kind()),
        }
    };
    let is_named_so = |file: &Path| {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let words = ["color", "colour", "texture", "albedo", "diffuse", "ortho"];
        words.iter().any(|word| name.to_lowercase().contains(word))
    };
    let only = |holds: &dyn Fn(&Path) -> bool| {
        let mut found = (0..files.len()).filter(|&at| is_picture(&files[at]) && holds(&files[at]));
        found.next().filter(|_| found.next().is_none())
    };
    only(&has_colors).or_else(|| only(&is_named_so).filter(|_| files.len() > 1))
}
