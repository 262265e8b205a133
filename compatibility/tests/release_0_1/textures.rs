use std::path::{Path, PathBuf};

use skyridge_textures::bake::{Baked, ColorFormat, Kind, Recipe};
use skyridge_textures::{
    Cell, Error, Font, MipLevel, Palette, Picture, Pixels, Sprite, Texture, TileMap, TiledMap,
    Tileset, bgr555, rgb565, rgb565_swapped,
};

use crate::{bytes, file};

const RED: [u8; 4] = [200, 0, 0, 255];

#[test]
fn art_lies_in_statics() {
    const COLORS: Palette = Palette::new(&[[0; 3], [200, 0, 0]], Some(0));
    const WORDS: [u16; 3] = [
        rgb565([255, 0, 0]),
        rgb565_swapped([255, 0, 0]),
        bgr555([255, 0, 0]),
    ];
    const CELL: Cell = Cell::from_bits(Cell::new(1).flipped(true, false, false).to_bits());
    static TEXTURE: Texture = Texture::new(2, 2, &[1, 0, 0, 0, 1], COLORS);
    static FONT: Font = Font::new(8, 1, &['a'], &[0x8000]);
    static SPRITE: Sprite = Sprite::new(1, 1, &[RED, [0; 4]], &[10, 20]);
    static TILES: Tileset = Tileset::new(1, 1, &[0, 1], COLORS);
    static MAP: TileMap = TileMap::new(2, 1, &[CELL, Cell::EMPTY], &[true, false]);

    let palette: &Palette = TEXTURE.palette();
    assert_eq!(WORDS, [0xF800, 0x00F8, 0x001F]);
    assert_eq!(
        (palette.colors().len(), palette.transparent()),
        (2, Some(0_u8))
    );
    assert_eq!(
        (
            palette.rgb(1),
            palette.rgba(1),
            palette.nearest([190, 0, 0])
        ),
        ([200, 0, 0], RED, 1_u8)
    );
    assert_eq!(palette.table(|[red, ..]| red)[1], 200);
    assert_eq!(
        &Palette::from_colors(palette.colors().to_vec(), Some(0)),
        palette
    );

    assert_eq!(
        [TEXTURE.width(), TEXTURE.height(), TEXTURE.level_count()],
        [2_u32; 3]
    );
    assert_eq!((TEXTURE.index(2, -2), TEXTURE.rgba(0, 0)), (1_u8, RED));
    let level: MipLevel = TEXTURE.level(1);
    assert_eq!(
        (
            [level.width(), level.height(), level.shift()],
            level.indices(),
            level.index(5, 5)
        ),
        ([1_u32, 1, 0], &[1_u8][..], 1)
    );

    assert_eq!(
        (FONT.glyph_width(), FONT.glyph_height(), FONT.characters()),
        (8_u32, 1_u32, &['a'][..])
    );
    assert_eq!(
        (FONT.glyph_index('a'), FONT.glyph('a')),
        (Some(0_usize), Some(&[0x8000_u16][..]))
    );

    assert_eq!(
        (SPRITE.width(), SPRITE.height(), SPRITE.frame_count()),
        (1_u32, 1_u32, 2_usize)
    );
    assert_eq!(
        (SPRITE.durations_ms(), SPRITE.frame(0), SPRITE.frame_at(15)),
        (&[10_u32, 20][..], &[RED][..], 1_usize)
    );

    assert_eq!(
        (TILES.tile_width(), TILES.tile_height(), TILES.tile_count()),
        (1_u32, 1_u32, 2_usize)
    );
    assert!(TILES.tile(1) == Some(&[1]) && TILES.is_masked(0) && TILES.palette() == palette);

    assert_eq!(
        (MAP.width(), MAP.height(), MAP.layers().rev().clone().len()),
        (2_u32, 1_u32, 1)
    );
    assert!(MAP.cell(0, 0, 0) == CELL && MAP.blocks(0, 0));
    assert_eq!(
        (CELL.tile(), CELL.flips(), Cell::MAX_TILES),
        (Some(1_usize), [true, false, false], 8191_u16)
    );
}

#[test]
fn art_is_decoded() -> Result<(), Error> {
    let (png, notes) = (bytes("tiles.png"), &mut Vec::<String>::new());
    let picture = Picture::decode(&png)?;
    assert_eq!(
        (picture.width(), picture.height(), picture.rgba(0, 0)),
        (32_u32, 32_u32, RED)
    );
    assert_eq!((picture.row(0).len(), picture.palette()), (32, None));
    assert!(matches!(picture.pixels(), Pixels::Rgba(pixels) if *pixels == picture.to_rgba()));
    assert_eq!(
        Picture::from_rgba(1, 1, vec![RED])?
            .with_color_key([200, 0, 0])
            .rgba(0, 0)[3],
        0
    );
    let indexed = Picture::from_indices(1, 1, vec![3], Palette::decode(&png)?)?;
    assert!(
        matches!(indexed.pixels(), Pixels::Indexed(indices, palette) if palette.rgb(indices[0]) == [200, 200, 0])
    );

    assert_eq!(
        Texture::decode(&png)?,
        Texture::from_picture(&picture, notes)?
    );
    assert_eq!(
        Tileset::decode(&png, [16, 16])?,
        Tileset::from_sheet(&picture, [16, 16], notes)?
    );
    assert_eq!(Sprite::decode(&png)?, Sprite::from_picture(&picture));
    let sprite = Sprite::from_sheet(&picture, [16, 16], 40)?.with_color_key([200, 0, 0]);
    assert_eq!((sprite.frame_count(), sprite.frame(0)[0][3]), (4, 0));

    let tiled = TiledMap::open(file("level.tmx"), notes)?;
    assert_eq!(tiled.map().encode()?, bytes("level.map"));
    assert_eq!(
        tiled.files().next().map(Path::to_owned),
        Some(file("level.tmx"))
    );
    assert_eq!(tiled.tileset(notes)?.tile_count(), 4);
    Ok(())
}

#[test]
fn art_is_baked() -> Result<(), Error> {
    let sheet = |kind: Kind| Recipe::new(kind, file("tiles.png"));
    let recipes = [
        sheet(Kind::Texture)
            .with_palette(file("tiles.png"))
            .with_color_key([0, 200, 0]),
        sheet(Kind::Sprite)
            .with_cell_size([16, 16])
            .with_frame_ms(40),
        sheet(Kind::Tiles),
        sheet(Kind::Palette),
        Recipe::new(Kind::Font, file("font.bmp"))
            .with_layout(file("font.txt"))
            .with_ink([255; 3]),
        Recipe::new(Kind::Map, file("level.map")).with_tiles(file("tiles.png")),
    ];
    for recipe in recipes {
        let baked: Baked = recipe
            .with_name("mine")
            .with_crate_path("skyridge::textures")
            .bake("a.rs")?;
        let (notes, inputs): (Vec<String>, Vec<PathBuf>) = (baked.notes, baked.inputs);
        assert!(
            String::from_utf8(baked.bytes)
                .unwrap()
                .contains("pub static MINE: skyridge::textures::")
        );
        assert!(notes.is_empty() && inputs[0].is_file());
    }
    let formats = [
        ColorFormat::Rgb565Swapped,
        ColorFormat::Rgb565,
        ColorFormat::Bgr555,
        ColorFormat::Rgb888,
    ];
    let reds = formats.map(|format| {
        sheet(Kind::Palette)
            .with_color_format(format)
            .bake("a.bin")
            .unwrap()
            .bytes[..2]
            .to_vec()
    });
    assert_eq!(reds, [[0xC8, 0], [0, 0xC8], [25, 0], [200, 0]]);
    assert!(sheet(Kind::Palette).build("a.unknown").is_err());
    Ok(())
}
