//! What a Tiled map looks like, what blocks in it, and what is said to be left out.

use skyridge_textures::bake::{Kind, Recipe};
use skyridge_textures::{Picture, TiledMap};

use crate::support::*;

const MARKS: [(char, [u8; 4]); 5] = [
    ('r', RED),
    ('b', BLUE),
    ('w', WHITE),
    ('k', BLACK),
    ('.', CLEAR),
];

/// A folder with pictures, whose rows are separated by spaces.
fn folder(pictures: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for (name, rows) in pictures {
        let color = |mark| {
            MARKS
                .iter()
                .find(|entry| entry.0 == mark)
                .map(|entry| entry.1)
        };
        let pixels: Vec<_> = rows.chars().filter_map(color).collect();
        folder.file(
            name,
            png(rows.split(' ').next().unwrap().len() as u32, &pixels),
        );
    }
    folder
}

fn shown(recipe: &Recipe) -> String {
    let picture = preview(recipe);
    let mark = |pixel: &[u8; 4]| MARKS.iter().find(|entry| entry.1 == *pixel).unwrap().0;
    let pixels = visible(&picture.to_rgba());
    let rows = pixels.chunks(picture.width() as usize);
    rows.map(|row| row.iter().map(mark).collect::<String>())
        .collect::<Vec<_>>()
        .join(" ")
}

fn tmx([width, height]: [u32; 2], cell: [u32; 2], content: &[&str]) -> String {
    format!(
        "<map orientation='orthogonal' width='{width}' height='{height}' tilewidth='{}' tileheight='{}'>{}</map>",
        cell[0],
        cell[1],
        content.concat()
    )
}

fn tileset(first: u32, name: &str, [width, height]: [u32; 2], content: &str) -> String {
    format!(
        "<tileset firstgid='{first}' name='{name}' tilewidth='{width}' tileheight='{height}'><image source='{name}'/>{content}</tileset>"
    )
}

fn layer(cells: &str) -> String {
    format!("<layer><data encoding='csv'>{cells}</data></layer>")
}

fn hits(folder: &Folder, map: &str) -> Vec<u8> {
    let tiled = TiledMap::open(folder.file("m.tmx", map), &mut Vec::new()).unwrap();
    let map = tiled.map();
    (0..map.width() * map.height())
        .map(|cell| map.blocks(cell % map.width(), cell / map.width()).into())
        .collect()
}

#[test]
fn the_picture_says_how_many_columns_a_tileset_has() {
    let stale = tileset(1, "t", [1, 1], "").replace("name=", "columns='2' tilecount='4' name=");
    let map = tmx([3, 1], [1, 1], &[&stale, &layer("3,4,6")]);
    assert_eq!(
        shown(&folder(&[("t", "rrb wrk")]).recipe(Kind::Map, map)),
        "bwk"
    );
}

#[test]
fn a_tile_offset_moves_tiles_or_is_named_where_their_numbers_must_hold() {
    let folder = folder(&[("props", "rb wr")]);
    let props = tileset(1, "props", [2, 2], "<tileoffset x='1' y='-1'/>");
    let recipe = folder.recipe(Kind::Map, tmx([2, 2], [2, 2], &[&props, &layer("0,0,1,0")]));
    assert_eq!(shown(&recipe), ".... .rb. .wr. ....");
    assert!(recipe.bake("out.h").unwrap().warnings.is_empty());
    let bare = recipe.bake("out.map").unwrap();
    assert_eq!(bare.bytes[4..8], [0, 0, 1, 0]);
    assert_eq!(bare.warnings, ["the tileset \"props\" loses its offset"]);
}

#[test]
fn large_tiles_stand_on_their_cell_and_overlap_in_render_order() {
    let folder = folder(&[("t", "rrbb rrbb")]);
    let map = tmx(
        [3, 2],
        [1, 1],
        &[&tileset(1, "t", [2, 2], ""), &layer("0,0,0,1,2,0")],
    );
    assert_eq!(shown(&folder.recipe(Kind::Map, &map)), "rbb rbb");
    assert_eq!(
        shown(&folder.recipe(
            Kind::Map,
            map.replace("<map", "<map renderorder='left-down'")
        )),
        "rrb rrb"
    );
    assert_eq!(
        shown(&folder.recipe(
            Kind::Map,
            map.replace("name=", "tilerendersize='grid' name=")
        )),
        "... rb."
    );
}

#[test]
fn a_collection_has_a_picture_for_each_tile() {
    let folder = folder(&[("a", "rb"), ("b", "kw")]);
    let tiles = "<tileset firstgid='1'><tile id='0'><image source='a'/></tile>
        <tile id='5' x='1' width='1' height='1'><image source='b'/></tile></tileset>";
    // The first tile is flipped diagonally.
    let map = tmx([2, 2], [1, 1], &[tiles, &layer("0,0,536870913,6")]);
    assert_eq!(shown(&folder.recipe(Kind::Map, &map)), "r. bw");
    assert_refused(
        folder
            .recipe(Kind::Map, map.replace(",6", ",3"))
            .bake("out.h"),
        "no tile 2",
    );
}

#[test]
fn other_orientations_are_drawn_as_in_tiled() {
    let folder = folder(&[("t", ".... r.b.")]);
    let map = tmx(
        [2, 2],
        [2, 2],
        &[&tileset(1, "t", [2, 2], ""), &layer("1,2,2,1")],
    );
    for (orientation, expected) in [
        ("isometric'", ".... .r.. b.b. .r.."),
        (
            "staggered' staggeraxis='y' staggerindex='odd'",
            "...... r.b... .b.r.. ......",
        ),
        (
            "hexagonal' hexsidelength='2' staggeraxis='x' staggerindex='even'",
            ".... ..b. r... ..r. b... ....",
        ),
    ] {
        let recipe = folder.recipe(Kind::Map, map.replace("orthogonal'", orientation));
        assert_eq!(shown(&recipe), expected);
        let bare = recipe.bake("out.map").unwrap();
        assert_eq!(bare.bytes[4..8], [1, 2, 2, 1]);
        assert!(bare.warnings[0].ends_with("shown on a square grid"));
    }
}

#[test]
fn black_is_a_mask_in_each_tileset_that_has_no_alpha() {
    let folder = folder(&[("solid", "rk"), ("clear", "k.")]);
    let sets = [
        tileset(1, "solid", [1, 1], ""),
        tileset(3, "clear", [1, 1], ""),
    ]
    .concat();
    for (upper, expected) in [("2,0,0", "rrk"), ("2,3,0", "rkk")] {
        let map = tmx([3, 1], [1, 1], &[&sets, &layer("1,1,2"), &layer(upper)]);
        assert_eq!(shown(&folder.recipe(Kind::Map, map)), expected);
    }
}

#[test]
fn unused_tilesets_change_nothing() {
    let folder = folder(&[("t", "rb"), ("large", "ww ww")]);
    let colors: Vec<_> = (0..9000_u32)
        .map(|count| [count as u8, (count / 40) as u8, 7, 255])
        .collect();
    folder.file("many", png(90, &colors));
    for unused in [
        tileset(9001, "many", [1, 1], ""),
        tileset(1, "many", [1, 1], ""),
        tileset(1, "large", [2, 2], ""),
        tileset(1, "gone", [1, 1], ""),
        "<tileset firstgid='1' source='gone.tsx'/>".into(),
    ] {
        let map = tmx(
            [2, 1],
            [1, 1],
            &[
                &unused,
                &tileset(8999, "t", [1, 1], ""),
                &layer("9000,8999"),
            ],
        );
        assert_eq!(shown(&folder.recipe(Kind::Map, map)), "br", "{unused}");
    }
}

#[test]
fn a_hit_layer_moves_with_its_own_offset_and_its_groups() {
    let objects = "<objectgroup name='hit' visible='0' offsetx='8'><object width='8' height='8'/></objectgroup>";
    let tiles = layer("1,0,0,0,0,0").replace("<layer", "<layer name='hit' offsetx='8'");
    for content in [objects, &tiles] {
        let map = tmx(
            [3, 2],
            [8, 8],
            &["<group offsetx='4' offsety='8'>", content, "</group>"],
        );
        assert_eq!(hits(&Folder::new(), &map), [0, 0, 0, 0, 1, 1]);
    }
}

#[test]
fn a_tile_s_collision_shapes_block_where_it_is_drawn() {
    let folder = folder(&[("t", "rrbb")]);
    let shape = "<tile id='1'><objectgroup><object width='1' height='1'/></objectgroup></tile>";
    for (cells, expected) in [("1,2,0", [0, 1, 0]), ("1,2147483650,0", [0, 0, 1])] {
        let map = tmx(
            [3, 1],
            [1, 1],
            &[&tileset(1, "t", [2, 1], shape), &layer(cells)],
        );
        assert_eq!(hits(&folder, &map), expected);
    }
}

#[test]
fn what_is_left_out_is_named_in_a_warning() {
    let animated = "<tile id='1'><animation><frame tileid='0' duration='9'/></animation></tile>";
    let content = [
        &tileset(1, "t", [1, 1], animated),
        &layer("2,1").replace("<layer", "<layer name='mist' opacity='0.5' width='2'"),
        "<imagelayer name='sky'><image source='t'/></imagelayer><objectgroup name='foes'/>",
    ];
    let map = tmx([1, 1], [1, 1], &content).replace("<map", "<map backgroundcolor='#102030'");
    let baked = folder(&[("t", "rb")])
        .recipe(Kind::Map, map)
        .bake("out.png")
        .unwrap();
    assert_eq!(Picture::decode(&baked.bytes).unwrap().to_rgba(), [BLUE]);
    assert_eq!(baked.notes, baked.warnings);
    assert_eq!(
        baked.warnings,
        [
            "the layer \"mist\" loses its offset, parallax, opacity and tint",
            "the layer \"sky\" is not a tile layer, so it was left out",
            "the layer \"foes\" is not a tile layer, so it was left out",
            "the animation of tile 1 in the tileset \"t\" is left out",
            "the layer \"mist\" has tiles outside the map, which were left out",
            "the map's background colour is left out",
        ]
    );
}
