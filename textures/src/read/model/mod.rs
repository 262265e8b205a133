//! Models from glTF, OBJ and MagicaVoxel files.

mod accessor;
mod folder;
mod gltf;
mod gltf_animation;
mod gltf_mesh;
mod mtl;
mod obj;
mod vox;
mod voxels;

use std::path::{Path, PathBuf};

use super::{read_bytes, read_file};
use crate::error::refuse;
use crate::{Error, Model};
use folder::Folder;

enum Format {
    Gltf,
    Obj,
    Vox,
}

impl Format {
    fn of(bytes: &[u8]) -> Self {
        match bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(bytes)
            .trim_ascii_start()
        {
            [b'g', b'l', b'T', b'F', ..] | [b'{', ..] => Self::Gltf,
            [b'V', b'O', b'X', b' ', ..] => Self::Vox,
            _ => Self::Obj,
        }
    }
}

fn decode(bytes: &[u8], mut folder: Folder) -> Result<Model, Error> {
    let mut model = match Format::of(bytes) {
        Format::Gltf => gltf::decode(bytes, &mut folder),
        Format::Obj => obj::decode(bytes, &mut folder),
        Format::Vox => vox::decode(bytes),
    }?;
    if model.triangle_count() == 0 {
        refuse!(
            "it has no triangles or voxels to show; a model is a .gltf, .glb, .obj or .vox file with faces"
        );
    } else if !model
        .bounds()
        .iter()
        .all(|corner| corner.length_squared().is_finite())
    {
        refuse!("its parts are scaled or moved beyond any finite size");
    }
    model.warnings.sort();
    model.warnings.dedup();
    Ok(model)
}

impl Model {
    /// Reads a `.gltf`, `.glb`, `.obj` or `.vox` file, and the files that it names.
    ///
    /// The front of glTF and OBJ models is their +Z, with Y up. That of MagicaVoxel's is -Y, and a voxel is one unit wide.
    ///
    /// # Errors
    /// If a file is damaged, or if the model names an address or a file outside its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_file(path.as_ref(), |bytes| {
            decode(bytes, Folder::of(Some(path.as_ref())))
        })
    }

    /// The same from the content of a file that names no others.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        decode(bytes, Folder::of(None))
    }

    /// The other files that a model's file names, as far as it can be read.
    pub fn files_of(path: &Path) -> Vec<PathBuf> {
        let (bytes, folder) = (read_bytes(path).unwrap_or_default(), Folder::of(Some(path)));
        match Format::of(&bytes) {
            Format::Gltf => gltf::files(&bytes, &folder),
            Format::Obj => obj::files(&bytes, &folder),
            Format::Vox => Vec::new(),
        }
    }
}
