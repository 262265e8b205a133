//! The forms that a Tiled map is saved in, and their limits.

use std::io::Write;

use base64::prelude::*;
use flate2::{Compression, write::GzEncoder, write::ZlibEncoder};
use skyridge_textures::bake::{Baked, Kind};
use skyridge_textures::{Error, Picture, TiledMap};

use crate::support::*;

const TILESET: &str = r#"<tileset firstgid="1" name="t" tilewidth="1" tileheight="1"><image source="é.png"/></tileset>"#;
const CELLS: [u8; 8] = [2, 0, 0, 0, 1, 0, 0, 0];

fn tmx(content: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="2" height="1" tilewidth="1" tileheight="1">{TILESET}{content}</map>"#
    )
}

fn packed(compression: &str, bytes: &[u8]) -> String {
    let text = BASE64_STANDARD.encode(bytes);
    let (start, rest) = text.split_at(6);
    tmx(&format!(
        "<layer><data encoding='base64' compression='{compression}'>\n {start}\r\n {rest}\n</data></layer>"
    ))
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bake(folder: &Folder, map: impl AsRef<[u8]>) -> Result<Baked, Error> {
    folder.file("é.png", png(2, &[RED, BLUE]));
    folder.recipe(Kind::Map, map).bake("out.png")
}

#[track_caller]
fn assert_blue_then_red(folder: &Folder, map: impl AsRef<[u8]>) {
    let baked = bake(folder, map).unwrap();
    assert_eq!(
        Picture::decode(&baked.bytes).unwrap().to_rgba(),
        [BLUE, RED]
    );
    assert_eq!(baked.notes, [""; 0]);
}

#[test]
fn every_layer_encoding_gives_the_same_cells() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&CELLS).unwrap();
    for map in [
        tmx(
            r#"<layer><data><tile gid="2"/><tile gid="1"></tile></data></layer><layer><data><tile/><tile/></data></layer>"#,
        ),
        tmx(
            r#"<properties><property name="fog" type="color" value=""/></properties><layer><data encoding="csv">2,&#10;<![CDATA[1]]></data></layer>"#,
        ),
        packed("", &CELLS),
        packed("zlib", &zlib(&CELLS)),
        packed("gzip", &gzip.finish().unwrap()),
    ] {
        assert_blue_then_red(&Folder::new(), map);
    }
}

#[test]
fn a_map_is_read_in_the_encoding_that_it_declares() {
    let text = |encoding| {
        format!(
            "<?xml version='1.0' encoding='{encoding}'?><!DOCTYPE map SYSTEM 'map.dtd'>{}",
            packed("", &CELLS)
        )
    };
    let latin: Vec<u8> = text("ISO-8859-1").chars().map(|mark| mark as u8).collect();
    let marked = format!("\u{FEFF}{}", text("UTF-16"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let unmarked = text("UTF-16")
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect();
    for file in [latin, marked, unmarked] {
        assert_blue_then_red(&Folder::new(), file);
    }
}

#[test]
fn a_tileset_may_hold_its_picture() {
    let data = BASE64_STANDARD.encode(png(2, &[RED, BLUE]));
    let image = format!("<image format='png'><data encoding='base64'>{data}</data></image>");
    assert_blue_then_red(
        &Folder::new(),
        packed("", &CELLS).replace(r#"<image source="é.png"/>"#, &image),
    );
}

#[test]
fn an_infinite_map_is_cropped_to_the_chunks_that_have_tiles() {
    let chunk =
        |x: i32, cell: u8| format!("<chunk x='{x}' y='-1' width='1' height='1'>{cell}</chunk>");
    let map = |chunks: &[String]| {
        tmx(&format!(
            "<layer><data encoding='csv'>{}</data></layer>",
            chunks.concat()
        ))
        .replace("<map", "<map infinite='1'")
    };
    let folder = Folder::new();
    let baked = bake(&folder, map(&[chunk(-15, 1), chunk(2, 2), chunk(900, 0)])).unwrap();
    let picture = Picture::decode(&baked.bytes).unwrap();
    assert_eq!((picture.width(), picture.height()), (32, 16));
    assert_eq!([picture.rgba(1, 15), picture.rgba(18, 15)], [RED, BLUE]);
    assert!(baked.notes[0].contains("column -16, row -16"));
    assert_refused(
        bake(&folder, map(&[chunk(i32::MIN, 1), chunk(i32::MAX, 1)])),
        "4,096",
    );
}

#[test]
fn a_layer_is_not_unpacked_past_its_size() {
    // The stream is cut off, which a reader that went on to its end would report.
    let bomb = zlib(&vec![0; 1 << 22]);
    assert_refused(
        bake(&Folder::new(), packed("zlib", &bomb[..bomb.len() / 2])),
        "too many cells",
    );
}

#[cfg(feature = "zstd")]
#[test]
fn a_zstandard_layer_is_read_but_not_past_its_size() {
    // A window of 64 MB, and then one raw block, or 400 MB in runs.
    let header = [0x28, 0xB5, 0x2F, 0xFD, 0, 16 << 3];
    assert_blue_then_red(
        &Folder::new(),
        packed("zstd", &[&header[..], &[8 << 3 | 1, 0, 0], &CELLS].concat()),
    );
    let bomb = [&header[..], &[2, 0, 16, 0].repeat(3200)].concat();
    assert_refused(
        bake(&Folder::new(), packed("zstd", &bomb)),
        "too many cells",
    );
}

#[test]
fn groups_nest_up_to_a_limit() {
    let layer = "<layer><data encoding='csv'>2,1</data></layer>";
    let nested = |depth| {
        tmx(&[
            "<group>".repeat(depth),
            layer.into(),
            "</group>".repeat(depth),
        ]
        .concat())
    };
    assert_blue_then_red(&Folder::new(), nested(60));
    for depth in [61, 10_000] {
        assert_refused(
            bake(&Folder::new(), nested(depth)),
            "the limit is 60 groups",
        );
    }
}

#[test]
fn a_template_gives_an_object_its_shape_and_may_not_name_itself() {
    let folder = Folder::new();
    let map = tmx("<objectgroup name='hit'><object id='7' template='a.tx' x='1'/></objectgroup>");
    let path = folder.file("m.tmx", &map);
    assert_eq!(
        bake(&folder, &map).unwrap().warnings,
        ["the template of object 7 is missing, so it does not block"]
    );
    let template = folder.file(
        "a.tx",
        "<template><object x='0' width='1' height='1'/></template>",
    );
    let tiled = TiledMap::open(&path, &mut Vec::new()).unwrap();
    assert_eq!(
        [0, 1].map(|column| tiled.map().blocks(column, 0)),
        [false, true]
    );
    folder.file("a.tx", "<template><object template='a.tx'/></template>");
    assert_refused(
        bake(&folder, map.replace("hit", "things")),
        "the limit is 8 templates",
    );
    assert!(TiledMap::files_of(&path).contains(&template));
}

#[test]
fn damage_anywhere_gives_one_short_clean_line() {
    let (folder, good) = (Folder::new(), packed("zlib", &zlib(&CELLS)).into_bytes());
    let mut refusals = 0;
    for offset in 1..good.len() {
        let file = [
            &good[..offset],
            &b"\0\x1B\xFFjunk".repeat(300),
            &good[offset..],
        ]
        .concat();
        for error in [bake(&folder, file), bake(&folder, &good[..offset])]
            .into_iter()
            .filter_map(Result::err)
        {
            let message = error.to_string();
            assert!(
                message.len() < 400 && !message.contains(char::is_control),
                "{message:?}"
            );
            refusals += 1;
        }
    }
    assert!(refusals > good.len());
}

#[cfg(feature = "tiled-json")]
mod json {
    use super::*;

    const TSJ: &str = r#""name":"t", "tilewidth":1, "tileheight":1.0, "image":"é.png""#;
    const LAYER: &str =
        r#"{"type":"tilelayer", "width":2, "height":1, "visible":true, "data":[2, 1]}"#;

    fn tmj(layers: &str) -> String {
        format!(
            r#"{{"orientation":"orthogonal", "width":2, "height":1, "tilewidth":1, "tileheight":1, "infinite":false,
            "tilesets":[{{"firstgid":1, {TSJ}}}], "layers":[{layers}]}}"#
        )
    }

    #[test]
    fn maps_and_tilesets_mix_with_xml() {
        let folder = Folder::new();
        folder.file("t.tsj", format!("{{{TSJ}}}"));
        folder.file("t.tsx", TILESET);
        let data = format!(
            r#""{}", "encoding":"base64", "compression":"zlib""#,
            BASE64_STANDARD.encode(zlib(&CELLS))
        );
        for map in [
            tmj(LAYER),
            format!("\u{FEFF}{}", tmj(&LAYER.replace("[2, 1]", &data))),
            tmj(LAYER).replace(TSJ, r#""source":"t.tsx""#),
            packed("", &CELLS).replace(TILESET, "<tileset firstgid='1' source='t.tsj'/>"),
        ] {
            assert_blue_then_red(&folder, map);
        }
        assert_refused(bake(&folder, r#"{"type":"tileset"}"#), "not a Tiled map");
        assert_refused(bake(&folder, &tmj(LAYER)[..50]), "cut off");
    }

    #[test]
    fn objects_templates_and_tiles_keep_their_meaning() {
        let folder = Folder::new();
        folder.file(
            "a.tj",
            r#"{"type":"template", "object":{"width":1, "height":1}}"#,
        );
        let hits = r#"{"type":"objectgroup", "name":"hit", "objects":[{"template":"a.tj", "x":1}, {"id":4, "ellipse":true}]}"#;
        let tiles = r#""firstgid":1, "tiles":[{"id":0, "animation":[{"tileid":1, "duration":9}]},
            {"id":1, "objectgroup":{"objects":[{"polygon":[{"x":0, "y":0}, {"x":1, "y":0.5}]}]}}]"#;
        let map = tmj(&format!("{LAYER}, {hits}")).replace(r#""firstgid":1"#, tiles);
        let warnings = bake(&folder, &map).unwrap().warnings;
        assert!(
            warnings[0].starts_with("object 4 is not")
                && warnings[1].starts_with("the animation of tile 0")
        );
        assert_eq!(
            folder
                .recipe(Kind::Map, &map)
                .bake("out.map")
                .unwrap()
                .bytes[7..],
            [1, 1, 0xFF]
        );
        folder.file("a.tj", r#"{"object":{"template":"a.tj"}}"#);
        assert_refused(bake(&folder, map), "the limit is 8 templates");
    }

    #[test]
    fn groups_nest_up_to_the_same_limit() {
        let nested = |depth| {
            tmj(&[
                r#"{"type":"group", "layers":["#.repeat(depth),
                LAYER.into(),
                "]}".repeat(depth),
            ]
            .concat())
        };
        assert_blue_then_red(&Folder::new(), nested(60));
        for depth in [61, 10_000] {
            assert_refused(
                bake(&Folder::new(), nested(depth)),
                "the limit is 60 groups",
            );
        }
    }
}
