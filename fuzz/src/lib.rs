//! What the fuzz targets share.

use std::{fs, path::PathBuf, sync::LazyLock};

use skyridge::world::{Description, Stage, TerrainSource};
use skyridge_handheld::Device;
use skyridge_handheld::host::{Art, Options, Packed};
use skyridge_terrain::{Generator, Heightmap, ImportOptions, import};
use tempfile::TempDir;

pub static ART: LazyLock<Art> = LazyLock::new(Art::built_in);

/// The bytes as a file, for a reader that takes a path.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

/// Terrain that loads must be fit to draw.
pub fn check_import(name: &str, bytes: &[u8], options: &ImportOptions) {
    if let Ok(import) = import(file(name, bytes), options) {
        let map = import.heightmap;
        let (low, high) = map.altitude_range().into_inner();
        assert!(low.is_finite() && high.is_finite() && low <= high);
        assert!(map.scale() > 0.0);
        assert!(map.extent().is_finite() && map.cell_size().min_element() > 0.0);
        let bounds = import.georeference.and_then(|place| place.bounds());
        assert!(bounds.iter().flatten().all(|side| !side.is_nan()));
    }
}

/// A sound pack. Packs are too long for a fuzzer to find, so it damages this one.
pub fn sound_pack(device: Device) -> Packed {
    let map = Heightmap::new(8, 8, (0..64).map(|cell| cell * 99).collect()).unwrap();
    Packed::new(device, &map, &Options::default(), &ART)
}

/// A small wrapping world with water and trees.
pub fn small_stage() -> Stage {
    let land = Generator::new(Default::default(), 1).with_size(64);
    let mut world = Description::default();
    (world.terrain, world.water) = (TerrainSource::Generated(land), Some(100.0));
    world.sprites.truncate(3);
    Stage::new(&world).unwrap()
}
