//! Tiled's maps, tilesets and templates, in XML and JSON. A map that is drawn has all its tiles.

#![no_main]

use skyridge_fuzz::file;
use skyridge_textures::TiledMap;

const SHEET: &[u8] = include_bytes!("../../assets/hud/tiles-16x16.gif");
const START: &str =
    r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">"#;
/// Maps that name the input.
const HOLDERS: [&str; 2] = [
    r#"<tileset firstgid="1" source="input"/><layer><data encoding="csv">1</data></layer></map>"#,
    r#"<objectgroup name="hit"><object template="input"/></objectgroup></map>"#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The name that the seeds use.
    file("ground.png", SHEET);
    let input = file("input", bytes);
    let holders = [0, 1].map(|index| {
        file(
            &format!("{index}.tmx"),
            [START, HOLDERS[index]].concat().as_bytes(),
        )
    });
    for path in holders.into_iter().chain([input]) {
        match TiledMap::open(path, &mut Vec::new())
            .and_then(|mut tiled| tiled.draw(&mut Vec::new()))
        {
            Ok((map, tileset)) => {
                let mut tiles = map.layers().flatten().filter_map(|cell| cell.tile());
                assert!(tiles.all(|tile| tile < tileset.tile_count()));
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control)),
        }
    }
});
