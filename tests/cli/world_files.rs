//! World files, and `new`.

use image::{Rgba, RgbaImage};
use skyridge::world::Description;

use crate::Sandbox;

const HILLS: &str = "version = 1\n[terrain]\nfile = \"hills.png\"\ncell_size = 20\n";

fn tiled_map(content: &str) -> String {
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">{content}</map>"#
    )
}

fn paint(sandbox: &Sandbox, name: &str, color: [u8; 4]) {
    RgbaImage::from_pixel(16, 16, Rgba(color))
        .save(sandbox.path(name))
        .unwrap();
}

fn magenta_pixels(picture: &[u8]) -> usize {
    let is_magenta = |pixel: &&[u8]| pixel[0].min(pixel[2]).saturating_sub(pixel[1]) > 40;
    picture.chunks(4).filter(is_magenta).count()
}

#[test]
fn new_writes_the_built_in_world_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("new my/world");
    assert!(sandbox.picture(printed.out.trim()) == sandbox.picture(""));
    let mut named = Description::open(sandbox.path("my/world/world.toml"))
        .unwrap()
        .inputs();
    let written = sandbox.path("my/world").read_dir().unwrap();
    let mut written: Vec<_> = written.map(|file| file.unwrap().path()).collect();
    named.sort();
    written.sort();
    assert_eq!(named, written);

    sandbox.refuses(
        2,
        "render my/world/world.toml -o my/world/spruce.bmp",
        "is an input",
    );
    sandbox.write("my/world/world.toml", "mine");
    sandbox.refuses(1, "new my/world", "is there already");
    assert_eq!(sandbox.read("my/world/world.toml"), b"mine");
}

#[test]
fn keys_mean_what_flags_mean_and_flags_override_them() {
    let sandbox = Sandbox::with_land();
    let text = format!(
        "{HILLS}exaggerate = 0.5\nheight_range = [-10, 300]\nedges = \"clip\"\n\
         [colormap]\nfile = \"hills.png\"\nlit = true\n[sun]\nazimuth = 80\nelevation = 12.5\n\
         [air]\nhaze = 2\nclouds = 0.9\n[water]\nlevel = 60\n\
         [view]\nat = [100, 100, 250]\nlook = [130, -15, 5]\nfov = 70\nfar = 1_000\n"
    );
    let flags = "hills.png --cell-size 20 --exaggerate 0.5 --height-range -10,300 --edges clip --colormap hills.png \
                 --haze 2 --clouds 0.9 --look 130,-15,5 --fov 70 --far 1000";
    let expected = sandbox.picture(&format!(
        "{flags} --light-colormap --sun 80,12.5 --water 60 --at 100,100,250"
    ));
    for text in [
        text.clone(),
        format!(
            "\u{feff}{}",
            text.replace('\n', "\r\n").replace("clip", "CLIP")
        ),
    ] {
        sandbox.write("a.TOML", text);
        assert!(sandbox.picture("a.TOML") == expected);
    }
    let others = "--no-light-colormap --sun 200,40 --no-water --at 50,90,300";
    assert!(
        sandbox.picture(&format!("a.TOML {others}"))
            == sandbox.picture(&format!("{flags} {others}"))
    );
}

#[test]
fn a_generator_in_a_world_is_that_of_generate() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "version = 1\n[terrain]\ngenerator = \"ridged\"\nseed = 1\nsize = 48\nroughness = 0.7\nerode = 0.2\nsmooth = 2");
    sandbox.run("generate -o a.r16 --algorithm ridged --seed 9 --size 48 --roughness 0.7 --erode 0.2 --smooth 2");
    sandbox.run("convert heightmap a.toml --seed 9 -o b.r16");
    assert!(sandbox.read("a.r16") == sandbox.read("b.r16"));
}

#[test]
fn a_world_shows_its_own_textures_sprites_and_hud_map() {
    let sandbox = Sandbox::with_land();
    paint(&sandbox, "magenta.png", [255, 0, 255, 255]);
    sandbox.write("hud.tmx", r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="1" columns="1"><image source="magenta.png" width="16" height="16"/></tileset>
        <layer name="a" width="2" height="1"><data encoding="csv">1,0</data></layer></map>"#);
    sandbox.run("convert map hud.tmx -o hud.map");
    let magenta = |rest: &str, flags: &str| {
        sandbox.write("a.toml", format!("version = 1\nterrain.file = \"flat.r16\"\nview = {{ at = [32, 42, 103], look = [0, 0, 0] }}\n{rest}"));
        magenta_pixels(&sandbox.picture(&format!("a.toml {flags}")))
    };
    let sprite = |rule: &str| {
        magenta(
            &format!("[[sprites]]\nfile = \"magenta.png\"\nheight = 4\n{rule}"),
            "",
        )
    };
    assert_eq!(magenta("", "--hud"), 0);
    assert!(
        magenta(
            "[materials]\ngrass = \"magenta.png\"\nforest = \"magenta.png\"",
            ""
        ) > 300
    );
    // 4 units, 10 away, at a focal length of 38 pixels, is 15 pixels a side.
    assert!((190..280).contains(&sprite("at = [32, 32]")));
    assert!((190..280).contains(&sprite("at = [32, 32, 101]")));
    assert_eq!(sprite("at = [32, 32, 140]"), 0);
    assert_eq!(sprite("at = [32, 32]\ncolor_key = \"#FF00FF\""), 0);
    assert!((85..150).contains(&sprite("at = [32, 32]\nframe_size = [8, 16]")));
    assert!(sprite("scatter = 50") > 20);
    assert_eq!(sprite("scatter = 50\naltitudes = [0, 50]"), 0);
    assert!(
        sandbox
            .run("render a.toml --size 1x1 -o a.png")
            .err
            .contains("no dry land fits")
    );
    for hud in [
        "[hud]\nmap = \"hud.tmx\"",
        "[hud]\nmap = \"hud.map\"\ntiles = \"magenta.png\"",
    ] {
        assert!(magenta(hud, "--hud") > 50 && magenta(hud, "") == 0, "{hud}");
        assert!(
            Description::open(sandbox.path("a.toml"))
                .unwrap()
                .inputs()
                .contains(&sandbox.path("magenta.png"))
        );
    }
}

#[test]
fn a_mistake_names_its_line_and_an_unknown_key_the_nearest() {
    let sandbox = Sandbox::with_land();
    sandbox.write("empty.gif", "");
    sandbox.write("empty.tmx", "");
    sandbox.write(
        "short.tmx",
        tiled_map(r#"<layer width="2" height="1"><data encoding="csv">0</data></layer>"#),
    );
    sandbox.write("bird.gif", include_bytes!("../../assets/world/bird.gif"));
    sandbox.write("hud.map", [1, 1, 1, 1, 2, 0xFF, 0, 0xFF]);
    paint(&sandbox, "tile.png", [1, 134, 160, 255]);
    let after = |rest: &str| format!("{HILLS}{rest}");
    let sprite = |file: &str, rest: &str| {
        after(&format!(
            "[[sprites]]\nfile = \"{file}\"\nheight = 1\nat = [1, 1]\n{rest}"
        ))
    };
    for (text, words) in [
        (String::new(), "line 1: `version` is missing"),
        ("version\u{a0}= 1".into(), "non-breaking space"),
        (
            after("height_range = [0, 1e-9]"),
            "line 5: `height_range` must span",
        ),
        (
            after("height_range = [0, 1e9]\nexaggerate = 1e9"),
            "line 6: heights from",
        ),
        (
            after("[view]\nat_latlon = [1, 2, 3]"),
            "line 6: latitude and longitude need",
        ),
        (
            "version = 1\n[terrain]\nfile = \"tile.png\"\nencoding = \"terrain-rgb\"".into(),
            "line 4: tile.png: --encoding needs",
        ),
        (
            "version = 1\n[terrain]\ngenerator = \"fbm\"\nsize = 30000".into(),
            "line 4: `size` must be a whole number from 1 to 23170",
        ),
        (
            sprite("tile.png", "seed = 1"),
            "line 9: `seed` goes only with",
        ),
        (
            sprite("tile.png", "frame_size = [7, 7]"),
            "size of a frame with `frame_size`",
        ),
        (
            sprite("bird.gif", "frame_size = [1, 1]"),
            "line 6: bird.gif: the file is already",
        ),
        (
            after("[hud]\nmap = \"hud.map\"\ntiles = \"tile.png\""),
            "line 6: hud.map: the map uses tile 1",
        ),
        (
            after("[hud]\nmap = \"empty.tmx\""),
            "line 6: empty.tmx: the file is empty",
        ),
        (
            after("[hud]\nmap = \"short.tmx\""),
            "line 6: short.tmx: the Tiled map is cut off",
        ),
        (
            after("[materials]\nrock = \"lost.gif\""),
            "line 6: lost.gif: there is no such file; check its name",
        ),
        (after("[materials]\nrock = \".\""), "this is a folder"),
        (after("exaggerate ="), "the value is missing"),
        (
            "version = 2\nfuture = 1".into(),
            "line 1: `version` is past 1",
        ),
        (
            after("exagerate = 2"),
            "line 5: unknown key `exagerate` in [terrain]; did you mean `exaggerate`?",
        ),
        (
            after("\n[watr]"),
            "line 6: unknown key `watr`; did you mean `water`?",
        ),
        (
            after("[sun]\nxyzzy = 1"),
            "line 6: unknown key `xyzzy` in [sun]; the nearest is",
        ),
        (after("haze = 1"), "it belongs under [air]"),
        (after("[[sprites]]\nHeight = 1"), "did you mean `height`?"),
        (after("seed = 1"), "line 5: `seed` is for generated terrain"),
        (after("cell_size = 3"), "line 5: duplicate key"),
        (
            after("exaggerate = nan"),
            "line 5: `exaggerate` must be a number",
        ),
        (after("exaggerate = \"2\""), "without quotes"),
        (after("exaggerate = 1,5"), "write decimals with a point"),
        (after("height_range = [5, 1]"), "the lower first"),
        (after("edges = \"loop\""), "one of \"wrap\", \"clip\""),
        (
            after("[view]\nat = [1, 2]"),
            "line 6: `at` must be [x, y, altitude]",
        ),
        (
            after("[colormap]\nfile = \"art\\map.gif\""),
            "write paths with /",
        ),
        (
            after("[colormap]\nfile = \"art\\new.gif\""),
            "write paths with /",
        ),
        (
            after("[colormap]\nfile = \"lost.gif\""),
            "line 6: lost.gif: ",
        ),
        (
            after("[materials]\n\nrock = \"empty.gif\""),
            "line 7: empty.gif: ",
        ),
        (HILLS.replace("hills", "lost"), "line 3: lost.png: "),
        (
            after("[sprites]\nheight = 1"),
            "line 5: `sprites` is a list",
        ),
        (
            after("[[sprites]]\nfile = \"a\"\nat = [1, 1]"),
            "line 5: `height` is missing",
        ),
        (
            after("[[sprites]]\nfile = \"a\"\nheight = 1"),
            "exactly one of",
        ),
        (
            after("[[sprites]]\nfile = \"a\"\nheight = 1\nscatter = 1e12"),
            "from 0 to 1000000",
        ),
        (
            after(&"[[sprites]]\nfile = \"a\"\nheight = 1\nscatter = 1e6\n".repeat(5)),
            "line 21: with these",
        ),
    ] {
        sandbox.write("a.toml", text);
        let printed = sandbox.exits(1, "render a.toml -o a.png");
        let is_clear =
            printed.err.starts_with("error: a.toml: line ") && printed.err.lines().count() == 1;
        assert!(
            is_clear && printed.err.contains(words),
            "expected {words:?} in {}",
            printed.err
        );
    }
}

#[test]
fn a_hud_map_s_broken_tileset_is_named_and_watched() {
    let sandbox = Sandbox::with_land();
    sandbox.write("a.toml", format!("{HILLS}[hud]\nmap = \"a.tmx\""));
    sandbox.write(
        "a.tmx",
        tiled_map(r#"<tileset firstgid="1" source="a.tsx"/>"#),
    );
    sandbox.write("a.tsx", r#"<tileset name="cut"#);
    sandbox.refuses(
        1,
        "render a.toml -o a.png",
        "line 6: a.tmx: its tileset a.tsx: the file is cut off",
    );
    let inputs = Description::open(sandbox.path("a.toml")).unwrap().inputs();
    assert!(inputs.contains(&sandbox.path("a.tsx")));
}

#[test]
fn a_flag_s_mistake_is_not_laid_to_the_world_file() {
    let sandbox = Sandbox::with_land();
    sandbox.write(
        "a.toml",
        format!("{HILLS}exaggerate = 1e9\n[view]\nat_latlon = [1, 2, 3]"),
    );
    for (flags, words) in [
        ("--at-latlon 4,5,6", "error: latitude"),
        ("--height-range 0,1e9", "error: heights"),
    ] {
        sandbox.refuses(2, &format!("render a.toml {flags} -o a.png"), words);
    }
}

#[test]
fn the_manual_s_world_file_is_valid() {
    let sandbox = Sandbox::new();
    let examples = include_str!("../../docs/worlds.md")
        .split("```toml")
        .skip(1);
    let examples: Vec<_> = examples
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    sandbox.write("a.toml", examples.concat());
    assert!(
        Description::open(sandbox.path("a.toml"))
            .unwrap()
            .inputs()
            .len()
            > 3
    );
}
