use image::ImageFormat;
use skyridge_textures::bake::Kind;
use skyridge_textures::{Palette, Picture, Pixels, Sprite, Texture, Tileset};

use crate::support::*;

fn gradient(width: u32, height: u32) -> Vec<[u8; 4]> {
    let pixel = |x: u32, y: u32| [(x * 255 / width) as u8, (y * 255 / height) as u8, 90, 255];
    (0..width * height)
        .map(|offset| pixel(offset % width, offset / width))
        .collect()
}

fn mean_error(left: &[[u8; 4]], right: &[[u8; 4]]) -> f32 {
    let errors = left
        .as_flattened()
        .iter()
        .zip(right.as_flattened())
        .map(|(a, b)| f32::from(a.abs_diff(*b)));
    errors.sum::<f32>() / (3 * left.len()) as f32
}

#[test]
fn the_shift_applies_to_v_alone() {
    let indices: Vec<u8> = (0..32).collect();
    let texture = Texture::new(8, 4, &indices, Palette::new(&[], None));
    assert_eq!(texture.index(1, 2), 17);
    assert_eq!(texture.index(-1, -1), 31);
}

#[test]
fn a_table_entry_starts_at_three_times_its_index_and_a_pixel_at_four_times() {
    let colors = [[1, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12]];
    let file = gif(
        2,
        2,
        &colors,
        &[gif::Frame::from_indexed_pixels(2, 2, [3, 2, 1, 0], None)],
    );
    assert_eq!(Texture::decode(&file).unwrap().rgba(1, 0), [7, 8, 9, 255]);
    let baked = |kind| {
        Folder::new()
            .recipe(kind, &file)
            .bake("out.bin")
            .unwrap()
            .bytes
    };
    assert_eq!(baked(Kind::Texture)[4..][3 * 2..][..3], [7, 8, 9]);
    assert_eq!(baked(Kind::Sprite)[4 * 2..][..4], [4, 5, 6, 255]);
}

#[test]
fn indices_are_kept_where_two_have_one_colour() {
    let (colors, indices) = ([[9; 3], [9; 3], [0; 3], [9; 3]], vec![3, 1, 0, 2, 1, 1]);
    let frame = gif::Frame::from_indexed_pixels(3, 2, indices.clone(), None);
    for file in [
        gif(3, 2, &colors, &[frame]),
        indexed_bmp(3, &indices, &colors),
    ] {
        assert_eq!(
            Picture::decode(&file).unwrap().pixels(),
            &Pixels::Indexed(indices.clone(), Palette::from_colors(colors.into(), None))
        );
    }
}

#[test]
fn a_paletted_png_with_partial_alpha_keeps_it() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Two);
    encoder.set_palette(vec![1, 1, 1, 2, 2, 2, 3, 3, 3]);
    encoder.set_trns(vec![0, 100]);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0b1001_0000])
        .unwrap();
    assert_eq!(
        Picture::decode(&file).unwrap().to_rgba(),
        [[3, 3, 3, 255], [2, 2, 2, 100], [1, 1, 1, 0]]
    );
}

#[test]
fn true_colour_is_kept() {
    let pixels = gradient(61, 47);
    for (format, tolerance) in [
        (ImageFormat::Png, 0.0),
        (ImageFormat::Bmp, 0.0),
        (ImageFormat::Jpeg, 2.0),
    ] {
        let picture = Picture::decode(&encode(format, 61, &pixels)).unwrap();
        assert_eq!(
            (picture.width(), picture.height(), picture.palette()),
            (61, 47, None)
        );
        assert!(
            mean_error(&picture.to_rgba(), &pixels) <= tolerance,
            "{format:?}"
        );
    }
}

#[test]
fn a_cut_off_picture_is_refused() {
    let indices: Vec<u8> = (0..64 * 64_u32)
        .map(|offset| (offset * offset / 7) as u8)
        .collect();
    let mut files = [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Jpeg]
        .map(|format| encode(format, 64, &gradient(64, 64)))
        .to_vec();
    files.push(indexed_bmp(64, &indices, &[[0; 3]; 256]));
    files.push(gif(
        64,
        64,
        &[[0; 3]; 256],
        &[gif::Frame::from_indexed_pixels(64, 64, indices, None)],
    ));
    for file in files {
        for length in [12, file.len() / 2, file.len() - 40] {
            assert_refused(Picture::decode(&file[..length]), "cut off");
            assert_refused(Sprite::decode(&file[..length]), "cut off");
        }
    }
    assert_refused(Picture::decode(b""), "empty");
    assert_refused(Picture::decode(b"ncols 4"), "not a GIF, PNG, JPEG or BMP");
}

#[test]
fn limits_are_checked_from_the_header() {
    let headers = |width: u16, height: u16| {
        let mut png = Vec::new();
        drop(
            png::Encoder::new(&mut png, width.into(), height.into())
                .write_header()
                .unwrap(),
        );
        let mut bmp = indexed_bmp(1, &[0], &[[0; 3]]);
        bmp[18..20].copy_from_slice(&width.to_le_bytes());
        bmp[22..24].copy_from_slice(&height.to_le_bytes());
        [
            png,
            bmp,
            gif(
                width,
                height,
                &[[0; 3]],
                &[gif::Frame::from_indexed_pixels(1, 1, [0], None)],
            ),
        ]
    };
    for file in headers(4097, 1) {
        assert_refused(Texture::decode(&file), "4,096");
        assert_refused(Sprite::decode(&file), "4,096");
    }
    for file in headers(32769, 1).into_iter().chain(headers(30000, 30000)) {
        assert_refused(Picture::decode(&file), "32,768 a side and 2^29");
    }
}

#[test]
fn other_sizes_and_true_colour_are_resampled_and_quantised_with_notes() {
    let mut notes = Vec::new();
    let texture = Texture::from_picture(
        &Picture::from_rgba(100, 70, gradient(100, 70)).unwrap(),
        &mut notes,
    )
    .unwrap();
    assert!(
        notes[0].contains("100x70 was resampled to 128x64") && notes[1].contains("quantised"),
        "{notes:?}"
    );
    let texels: Vec<_> = (0..128 * 64)
        .map(|offset| texture.rgba(offset % 128, offset / 128))
        .collect();
    assert!(mean_error(&texels, &gradient(128, 64)) < 4.0);
}

#[test]
fn mipmaps_average_colours_and_ignore_the_transparent_one() {
    let palette = Palette::new(&[[0; 3], [200; 3], [255, 0, 255], [100; 3]], Some(2));
    let picture = Picture::from_indices(
        8,
        2,
        vec![0, 1, 1, 2, 2, 2, 1, 1, 1, 0, 1, 1, 2, 0, 1, 1],
        palette,
    )
    .unwrap();
    let texture = Texture::from_picture(&picture, &mut Vec::new()).unwrap();
    assert_eq!(texture.level_count(), 4);
    assert_eq!(texture.level(1).indices(), [3, 1, 2, 1]);
    assert_eq!(
        (texture.level(9).width(), texture.level(9).height()),
        (1, 1)
    );
}

#[test]
fn a_frame_that_restores_the_previous_leaves_no_trace() {
    let dot = |left, index, dispose, delay| gif::Frame {
        left,
        dispose,
        delay,
        ..gif::Frame::from_indexed_pixels(1, 1, [index], None)
    };
    let frames = [
        dot(0, 0, gif::DisposalMethod::Keep, 3),
        dot(0, 1, gif::DisposalMethod::Previous, 0),
        dot(1, 1, gif::DisposalMethod::Keep, 5),
    ];
    let sprite = Sprite::decode(&gif(2, 1, &[[255, 0, 0], [0, 0, 255]], &frames)).unwrap();
    assert_eq!(
        [0, 1, 2].map(|frame| sprite.frame(frame)),
        [[RED, CLEAR], [BLUE, CLEAR], [RED, BLUE]]
    );
    assert_eq!(
        [0, 29, 30, 129, 130, 179, 180].map(|time| sprite.frame_at(time)),
        [0, 0, 1, 1, 2, 2, 0]
    );
}

#[test]
fn a_sheet_is_cut_into_frames_and_keyed() {
    let folder = Folder::new();
    let recipe = folder
        .recipe(Kind::Sprite, png(2, &[RED, WHITE, BLUE, BLACK]))
        .with_color_key([0, 0, 255]);
    assert_eq!(
        recipe
            .clone()
            .with_cell_size([1, 2])
            .bake("out.bin")
            .unwrap()
            .bytes,
        [RED, CLEAR, WHITE, BLACK].concat()
    );
    assert_refused(
        recipe.clone().with_cell_size([3, 2]).bake("out.bin"),
        "not a whole number of 3x2 frames",
    );
    assert_refused(
        recipe.with_cell_size([0, 0]).bake("out.bin"),
        "not a whole number",
    );
}

#[test]
fn quantised_tiles_are_masked_just_where_they_were_black() {
    let mut pixels = gradient(32, 32);
    pixels[..200].fill([1, 0, 0, 255]);
    pixels[7] = BLACK;
    let tileset = Tileset::decode(&png(32, &pixels), [32, 32]).unwrap();
    let masked: Vec<_> = (0..)
        .zip(tileset.tile(0).unwrap())
        .filter(|(_, index)| tileset.is_masked(**index))
        .map(|(offset, _)| offset)
        .collect();
    assert_eq!((masked, tileset.palette().transparent()), (vec![7], None));
}

#[test]
fn tiles_take_the_nearest_colours_of_a_given_palette() {
    let folder = Folder::new();
    let palette = folder.file("colors.hex", "0000f0\nf00000\n");
    let recipe = folder
        .recipe(Kind::Tiles, png(3, &[RED, BLUE, CLEAR]))
        .with_cell_size([3, 1])
        .with_palette(palette);
    assert_eq!(recipe.bake("out.bin").unwrap().bytes, [1, 0, 2]);
    assert_eq!(preview(&recipe).palette().unwrap().transparent(), Some(2));
}

#[test]
fn old_compressed_and_sixteen_bit_bmps_are_read() {
    let file = |header: &[u32], table: &[u8], pixels: &[u8]| {
        let start = (14 + 4 * header.len() + table.len()) as u32;
        let words = [start + pixels.len() as u32, 0, start]
            .into_iter()
            .chain(header.iter().copied());
        let words: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
        Picture::decode(&[b"BM", &words[..], table, pixels].concat()).unwrap()
    };
    let info = |depth: u32, compression, colors| {
        [40, 2, 1, depth << 16 | 1, compression, 0, 0, 0, colors, 0]
    };
    let os2 = file(
        &[12, 1 << 16 | 2, 1 << 16 | 1],
        &[255, 0, 0, 0, 0, 255],
        &[0x80, 0, 0, 0],
    );
    let rle4 = file(
        &info(4, 2, 2),
        &[255, 0, 0, 0, 0, 0, 255, 0],
        &[2, 0x10, 0, 1],
    );
    let indexed = Pixels::Indexed(vec![1, 0], Palette::new(&[[0, 0, 255], [255, 0, 0]], None));
    assert_eq!([os2.pixels(), rle4.pixels()], [&indexed; 2]);
    assert_eq!(
        file(&info(16, 0, 0), &[], &[0x00, 0x7C, 0x1F, 0x00]).to_rgba(),
        [RED, BLUE]
    );
    assert_eq!(
        file(&info(32, 0, 0), &[], &[0, 0, 255, 0, 255, 0, 0, 7]).to_rgba(),
        [RED, BLUE]
    );
}
