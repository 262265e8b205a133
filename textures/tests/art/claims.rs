//! Small files that claim to be huge, and flat pictures that truly are.

use image::ImageFormat;
use skyridge_textures::Picture;

use crate::support::*;

#[test]
fn a_picture_larger_than_its_file_can_hold_is_refused() {
    const SIDE: u16 = 23_170;
    let mut jpeg = encode(ImageFormat::Jpeg, 8, &[RED; 64]);
    let frame = jpeg
        .windows(2)
        .position(|pair| pair == [0xFF, 0xC0])
        .unwrap();
    jpeg[frame + 5..][..4].copy_from_slice(&SIDE.to_be_bytes().repeat(2));
    let mut png = Vec::new();
    drop(png::Encoder::new(&mut png, SIDE.into(), SIDE.into()).write_header());
    let mut bmp = indexed_bmp(1, &[0], &[[0; 3]]);
    bmp[18..26].copy_from_slice(&u32::from(SIDE).to_le_bytes().repeat(2));
    let mut runs = bmp.clone();
    runs[30] = 1;
    let gif = gif(
        SIDE,
        SIDE,
        &[[0; 3]],
        &[gif::Frame::from_indexed_pixels(1, 1, [0], None)],
    );
    for file in [jpeg, png, bmp, runs, gif] {
        assert_refused(
            Picture::decode(&file),
            "too small for the 23170x23170 pixels",
        );
    }
}

#[test]
fn a_flat_picture_is_read_however_well_it_packs() {
    const SIDE: u16 = 4200;
    let zeros = vec![0; usize::from(SIDE).pow(2)];
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, SIDE.into(), SIDE.into());
    encoder.set_compression(png::Compression::High);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&zeros)
        .unwrap();
    let gif = gif(
        SIDE,
        SIDE,
        &[[0; 3]],
        &[gif::Frame::from_indexed_pixels(SIDE, SIDE, zeros, None)],
    );
    for file in [png, gif] {
        assert!(file.len() < 4200 * 4200 / 600, "{} bytes", file.len());
        assert_eq!(Picture::decode(&file).unwrap().rgba(4199, 4199), BLACK);
    }
    let jpeg = encode(ImageFormat::Jpeg, 512, &vec![BLACK; 512 * 512]);
    assert_eq!(Picture::decode(&jpeg).unwrap().rgba(511, 511), BLACK);
}
