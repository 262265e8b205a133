//! What the release wrote still opens, whole.

use skyridge::{Stage, terrain, textures::TileMap, world::Description};

use crate::{bytes, file};

mod baked {
    include!("files/baked/font.rs");
    include!("files/baked/map.rs");
    include!("files/baked/palette.rs");
    include!("files/baked/sprite.rs");
    include!("files/baked/texture.rs");
    include!("files/baked/tiles.rs");
}

const COLORS: [[u8; 3]; 4] = [[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 0]];

#[track_caller]
fn assert_is_the_level(map: &TileMap) {
    let tiles: Vec<_> = map.layers().flatten().map(|cell| cell.tile()).collect();
    assert_eq!(tiles, [Some(0), Some(1), None, Some(3), Some(2), Some(0)]);
    assert!(map.blocks(1, 0) && !map.blocks(0, 0));
}

#[test]
fn the_folder_from_new_opens() {
    let description = Description::open(file("new/world.toml")).unwrap();
    assert_eq!(description.inputs().len(), 10);
    let stage = Stage::new(&description).unwrap();
    assert_eq!(stage.remarks(), []);
    assert_eq!(stage.scene.heightmap(), &terrain::alpine(1));
    assert_eq!(
        (stage.scene.water(), stage.scene.clouds()),
        (Some(0.0), 0.4)
    );
    assert_eq!(stage.scene.billboards().len(), 7 + 12 * 9);
}

#[test]
fn a_map_file_opens() {
    assert_is_the_level(&TileMap::decode(&bytes("level.map")).unwrap());
}

#[test]
fn baked_rust_compiles_and_holds_its_art() {
    assert_is_the_level(&baked::MAP);
    assert_eq!(baked::PALETTE.colors(), COLORS);
    assert_eq!(baked::PALETTE_RGB565_SWAPPED[0], 0x00C8);
    assert_eq!(baked::TEXTURE.rgba(20, 3), [0, 200, 0, 255]);
    assert_eq!(baked::SPRITE.durations_ms(), [40; 4]);
    assert_eq!(baked::SPRITE.frame(2)[0], [0, 0, 200, 255]);
    for tileset in [&baked::TILES, &baked::MAP_TILES] {
        let color = |tile: usize| tileset.palette().rgb(tileset.tile(tile).unwrap()[0]);
        assert_eq!([0, 1, 2, 3].map(color), COLORS);
    }
    let font = skyridge::textures::Font::decode(&bytes("font.bmp"), &bytes("font.txt"));
    assert_eq!(baked::FONT, font.unwrap());
}

#[test]
fn written_heightmaps_open() {
    let generated = terrain::Generator::new(Default::default(), 3)
        .with_size(32)
        .generate()
        .unwrap();
    let open = |name| {
        terrain::import(file(name), &Default::default())
            .unwrap()
            .heightmap
    };
    assert_eq!(open("hills.png"), generated);
    let tiff = open("hills.tif");
    assert_eq!(tiff.cell_size().to_array(), [30.0; 2]);
    terrain::testing::same_heights(&tiff, &generated, 0.01).unwrap();
}
