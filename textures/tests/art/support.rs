use std::fmt::Debug;
use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use image::{ExtendedColorType, ImageFormat, codecs::bmp::BmpEncoder};
use skyridge_textures::bake::{Kind, Recipe};
use skyridge_textures::{Error, Picture};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const CLEAR: [u8; 4] = [0; 4];

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    pub fn recipe(&self, kind: Kind, content: impl AsRef<[u8]>) -> Recipe {
        Recipe::new(kind, self.file("input", content))
    }
}

pub fn encode(format: ImageFormat, width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image =
        image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::from(image)
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    encode(ImageFormat::Png, width, pixels)
}

pub fn indexed_bmp(width: u32, indices: &[u8], colors: &[[u8; 3]]) -> Vec<u8> {
    let (mut bytes, height) = (Vec::new(), indices.len() as u32 / width);
    BmpEncoder::new(&mut bytes)
        .encode_with_palette(indices, width, height, ExtendedColorType::L8, Some(colors))
        .unwrap();
    bytes
}

pub fn gif(width: u16, height: u16, colors: &[[u8; 3]], frames: &[gif::Frame]) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, colors.as_flattened()).unwrap();
    frames
        .iter()
        .for_each(|frame| encoder.write_frame(frame).unwrap());
    encoder.into_inner().unwrap()
}

/// What shows of pixels: a transparent one has no colour.
pub fn visible(pixels: &[[u8; 4]]) -> Vec<[u8; 4]> {
    pixels
        .iter()
        .map(|&pixel| if pixel[3] == 0 { CLEAR } else { pixel })
        .collect()
}

pub fn preview(recipe: &Recipe) -> Picture {
    Picture::decode(&recipe.bake("out.png").unwrap().bytes).unwrap()
}

#[track_caller]
pub fn assert_refused(outcome: Result<impl Debug, Error>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(
        message.contains(cause),
        "{message:?} does not say {cause:?}"
    );
}
