use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use skyridge_textures::bake::{ColorFormat, Kind};
use skyridge_textures::{Cell, Font, Palette, Picture, Sprite, Texture, TileMap, Tileset};

use crate::support::*;

/// A width, and pixels that fill some rows of it.
fn grid<S: Strategy + Clone>(
    widths: impl Strategy<Value = u32>,
    heights: impl Strategy<Value = u32>,
    pixel: S,
) -> impl Strategy<Value = (u32, Vec<S::Value>)> {
    (widths, heights).prop_flat_map(move |(width, height)| {
        (Just(width), vec(pixel.clone(), (width * height) as usize))
    })
}

fn power_of_two() -> impl Strategy<Value = u32> {
    (0..6_u32).prop_map(|shift| 1 << shift)
}

fn valid_files() -> Vec<Vec<u8>> {
    let frame = gif::Frame::from_indexed_pixels(2, 2, [0, 1, 1, 0], Some(1));
    vec![
        b"JASC-PAL\n0100\n2\n1 2 3\n4 5 6\n".into(),
        b"GIMP Palette\nName: x\n1 2 3 a\n".into(),
        b"aabbcc\n".into(),
        "Aé\n ?".into(),
        vec![1, 2, 1, 1, 1, 2, 0xFF, 0, 1, 0xFF],
        gif(2, 2, &[[0; 3], [255; 3]], &[frame.clone(), frame]),
        indexed_bmp(2, &[0, 1, 1, 0], &[[0; 3], [255; 3]]),
        png(2, &[RED, CLEAR, BLUE, WHITE]),
        encode(image::ImageFormat::Jpeg, 2, &[RED; 4]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_texel_is_the_plain_lookup_with_wrapping((width, indices) in grid(power_of_two(), power_of_two(), any::<u8>()), u: i32, v: i32) {
        let height = indices.len() as u32 / width;
        let texture = Texture::new(width, height, &indices, Palette::new(&[], None));
        let plain = v.rem_euclid(height as i32) * width as i32 + u.rem_euclid(width as i32);
        prop_assert_eq!(texture.index(u, v), indices[plain as usize]);
    }

    #[test]
    fn a_texture_reads_back(
        (width, indices) in grid(power_of_two(), power_of_two(), any::<u8>()),
        colors in vec(any::<[u8; 3]>(), 256),
        transparent: Option<u8>,
    ) {
        let (folder, height) = (Folder::new(), (indices.len() / width as usize) as u16);
        let file = gif(width as u16, height, &colors, &[gif::Frame::from_indexed_pixels(width as u16, height, indices.clone(), transparent)]);
        let recipe = folder.recipe(Kind::Texture, &file);
        prop_assert_eq!(recipe.bake("out.bin")?.bytes, [indices, colors.concat()].concat());
        prop_assert_eq!(Texture::decode(&recipe.bake("out.png")?.bytes)?, Texture::decode(&file)?);
    }

    #[test]
    fn a_sprite_reads_back((width, pixels) in grid(1..9_u32, 1..9_u32, any::<[u8; 4]>())) {
        let folder = Folder::new();
        let recipe = folder.recipe(Kind::Sprite, encode(image::ImageFormat::Bmp, width, &pixels));
        prop_assert_eq!(recipe.bake("out.bin")?.bytes, pixels.concat());
        prop_assert_eq!(preview(&recipe).to_rgba(), pixels);
    }

    #[test]
    fn a_font_reads_back((width, ink) in grid(1..=16_u32, (1..9_u32).prop_map(|height| 2 * height), 0..2_u8)) {
        let folder = Folder::new();
        let file = indexed_bmp(width, &ink, &[[0; 3], [255; 3]]);
        let recipe = folder.recipe(Kind::Font, &file).with_layout(folder.file("layout", "a\nb"));
        let word = |row: &[u8]| row.iter().fold(0, |word, &bit| word << 1 | u16::from(bit)) << (16 - width);
        let words: Vec<u16> = ink.chunks(width as usize).map(word).collect();
        prop_assert_eq!(recipe.bake("out.bin")?.bytes, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        for output in ["out.bmp", "out.png"] {
            let font = Font::decode(&recipe.bake(output)?.bytes, b"a\nb")?;
            prop_assert_eq!(font, Font::new(width, words.len() as u32 / 2, &['a', 'b'], &words));
        }
    }

    #[test]
    fn a_palette_reads_back(colors in vec(any::<[u8; 3]>(), 1..=256)) {
        let folder = Folder::new();
        let text: String = colors.iter().map(|[red, green, blue]| format!("{red:02x}{green:02x}{blue:02x}\n")).collect();
        let recipe = folder.recipe(Kind::Palette, text).with_color_format(ColorFormat::Rgb888);
        prop_assert_eq!(recipe.bake("out.bin")?.bytes, colors.concat());
        prop_assert_eq!(Palette::decode(&recipe.bake("out.png")?.bytes)?, Palette::new(&colors, None));
    }

    #[test]
    fn tiles_read_back((width, indices) in grid((1..4_u32).prop_map(|n| 3 * n), (1..4_u32).prop_map(|n| 2 * n), 0..16_u8)) {
        let folder = Folder::new();
        let file = indexed_bmp(width, &indices, &[[7; 3]; 16]);
        let recipe = folder.recipe(Kind::Tiles, &file).with_cell_size([3, 2]);
        let (bytes, width) = (recipe.bake("out.bin")?.bytes, width as usize);
        for (offset, index) in indices.iter().enumerate() {
            let (x, y) = (offset % width, offset / width);
            prop_assert_eq!(bytes[(y / 2 * (width / 3) + x / 3) * 6 + y % 2 * 3 + x % 3], *index);
        }
        prop_assert_eq!(preview(&recipe), Picture::decode(&file)?);
    }

    #[test]
    fn a_map_reads_back((width, places) in grid(1..20_u32, 1..20_u32, ([0..255_u16, 0..255_u16], any::<bool>()))) {
        let layer = |layer: usize| places.iter().map(move |place| Cell::from_bits(place.0[layer]));
        let (cells, hits): (Vec<_>, Vec<_>) = (layer(0).chain(layer(1)).collect(), places.iter().map(|place| place.1).collect());
        let map = TileMap::new(width, places.len() as u32 / width, &cells, &hits);
        prop_assert_eq!(TileMap::decode(&map.encode()?)?, map);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_bytes_give_art_or_one_line_of_error(
        mut bytes in prop_oneof![4 => select(valid_files()), 1 => vec(any::<u8>(), 1..64)],
        changes in vec(any::<(Index, u8)>(), 0..3),
        cut: Option<Index>,
    ) {
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        let errors = [
            Palette::decode(&bytes).err(),
            TileMap::decode(&bytes).err(),
            Sprite::decode(&bytes).err(),
            Tileset::decode(&bytes, [1, 1]).err(),
            Font::decode(&bytes, b"a").err(),
            Font::decode(&indexed_bmp(2, &[0; 4], &[[0; 3]]), &bytes).err(),
        ];
        for error in errors.into_iter().flatten() {
            prop_assert_eq!(error.to_string().lines().count(), 1, "{}", error);
        }
    }
}
