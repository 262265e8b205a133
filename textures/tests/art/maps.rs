use skyridge_textures::bake::{Kind, Recipe};
use skyridge_textures::{Cell, TileMap, TiledMap};

use crate::support::*;

const FILE: [u8; 13] = [1, 2, 1, 2, 1, 254, 0xFF, 0, 3, 0xFF, 0, 1, 0xFF];
const TILESET: &str = r#"<tileset firstgid="1" name="t" tilewidth="2" tileheight="1" tilecount="2" columns="2"><image source="t.png" width="4" height="1"/></tileset>"#;

fn layer(attributes: &str, cells: &str) -> String {
    format!(
        r#"<layer {attributes} width="2" height="1"><data encoding="csv">{cells}</data></layer>"#
    )
}

fn tmx(content: &[&str]) -> String {
    let content = content.concat();
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="2" tileheight="1">{content}</map>"#
    )
}

#[test]
fn a_map_file_has_the_documented_bytes() {
    let cells = [Cell::new(0), Cell::new(253), Cell::EMPTY, Cell::new(2)];
    let map = TileMap::new(2, 1, &cells, &[false, true]);
    assert_eq!(map.encode().unwrap(), FILE);
    assert_eq!(TileMap::decode(&FILE).unwrap(), map);
}

#[test]
fn a_damaged_map_file_says_where() {
    for length in 0..FILE.len() {
        let place =
            ["its header", "layer 1", "layer 2", "the hit data"][length.saturating_sub(1) / 3];
        assert_refused(
            TileMap::decode(&FILE[..length]),
            &format!("cut off in {place}"),
        );
    }
    for (offset, byte, cause) in [
        (0, 2, "first byte is 2"),
        (1, 0, "0x1"),
        (6, 7, "byte 6: layer 1 does not end"),
        (11, 2, "byte 11: the hit data has 2 at column 1"),
    ] {
        let mut file = FILE;
        file[offset] = byte;
        assert_refused(TileMap::decode(&file), cause);
    }
}

#[test]
fn what_does_not_fit_a_map_file_is_named() {
    assert_refused(
        TileMap::new(256, 1, &[Cell::EMPTY; 256], &[]).encode(),
        "256x1",
    );
    assert_refused(
        TileMap::new(1, 1, &[Cell::EMPTY; 256], &[]).encode(),
        "256 layers",
    );
    assert_refused(
        TileMap::new(2, 1, &[Cell::EMPTY, Cell::new(254)], &[]).encode(),
        "column 1, row 0: this is tile 254",
    );
    assert_refused(
        TileMap::new(1, 1, &[Cell::new(0).flipped(true, false, false)], &[]).encode(),
        "flipped",
    );
}

#[test]
fn hit_layers_block_and_are_not_drawn() {
    let objects = r#"<objectgroup name="collision"><object id="1" x="2.5" y="0" width="1" height="1"/></objectgroup>"#;
    let grouped = format!(r#"<group name="Collision">{}</group>"#, layer("", "0,1"));
    for hits in [
        &layer(r#"name="hit""#, "0,2"),
        &layer(r#"name="Collision" visible="0""#, "0,1"),
        objects,
        &grouped,
    ] {
        let (folder, mut notes) = (Folder::new(), Vec::new());
        let path = folder.file(
            "m.tmx",
            tmx(&[
                TILESET,
                &layer("", "2,1"),
                hits,
                &layer(r#"name="draft" visible="0""#, "1,1"),
            ]),
        );
        let tiled = TiledMap::open(path, &mut notes).unwrap();
        assert_eq!(
            tiled.map(),
            &TileMap::new(2, 1, &[Cell::new(1), Cell::new(0)], &[false, true])
        );
        assert_eq!(notes, ["the layer \"draft\" is hidden, so it was left out"]);
    }
}

#[test]
fn upper_layers_are_masked_by_black_unless_the_tiles_have_alpha() {
    let folder = Folder::new();
    let recipe = Recipe::new(
        Kind::Map,
        folder.file(
            "m.tmx",
            tmx(&[TILESET, &layer("", "1,2"), &layer("", "2,0")]),
        ),
    );
    folder.file("t.png", png(4, &[RED, RED, BLACK, BLUE]));
    assert_eq!(preview(&recipe).to_rgba(), [RED, BLUE, BLACK, BLUE]);
    folder.file("t.png", png(4, &[RED, RED, BLACK, CLEAR]));
    assert_eq!(
        visible(&preview(&recipe).to_rgba()),
        [BLACK, RED, BLACK, CLEAR]
    );
}

#[test]
fn several_tilesets_with_margins_and_keys_become_one() {
    let folder = Folder::new();
    folder.file("t.png", png(4, &[RED, RED, BLUE, BLUE]));
    let mut spaced = [BLACK; 7 * 3];
    spaced[7 + 4..][..2].copy_from_slice(&[WHITE, RED]);
    folder.file("u.png", png(7, &spaced));
    folder.file("u.tsx", r#"<tileset name="u" tilewidth="2" tileheight="1" margin="1" spacing="1" tilecount="2" columns="2"><image source="u.png" trans="ff0000" width="7" height="3"/></tileset>"#);
    let map = tmx(&[
        TILESET,
        r#"<tileset firstgid="10" source="u.tsx"/>"#,
        &layer("", "11,2"),
    ]);
    let recipe = Recipe::new(Kind::Map, folder.file("m.tmx", format!("\u{FEFF}{map}")));
    assert_eq!(
        visible(&preview(&recipe).to_rgba()),
        [WHITE, CLEAR, BLUE, BLUE]
    );
    assert_eq!(recipe.bake("out.rs").unwrap().inputs.len(), 4);
}

#[test]
fn a_tiled_map_that_cannot_be_used_says_why() {
    let good = tmx(&[TILESET, &layer(r#"name="ground""#, "1,2")]);
    for (map, cause) in [
        (
            good.replace("orthogonal", "round"),
            "orientation is \"round\"",
        ),
        (
            good.replace("1,2", "1,9"),
            "layer \"ground\", column 1, row 0: its tileset has no tile 8",
        ),
        (good.replace("1,2", "1"), "too few cells"),
        (
            good.replace(r#""csv""#, r#""base64" compression="lzma""#)
                .replace("1,2", "AAAA"),
            "choose CSV",
        ),
        (
            good.replace(
                r#"width="2" height="1" tile"#,
                r#"width="99999" height="1" tile"#,
            ),
            "4,096",
        ),
        (
            good.replace(TILESET, r#"<tileset firstgid="1" source="gone.tsx"/>"#),
            "gone.tsx",
        ),
        (good[..good.len() - 20].into(), "cut off"),
    ] {
        assert_refused(Folder::new().recipe(Kind::Map, map).bake("out.map"), cause);
    }
}
