//! A PNG whose palette ends within a colour, wherever pictures are read.

use skyridge_terrain::glam::{I64Vec2, UVec2};
use skyridge_terrain::source::{
    Area, ColorMosaic, ColorPyramid, MapPlane, Planet, SourceError, TileRange, TileStore,
};

use crate::files::{assert_refused, read};

const WRONG_LENGTHS: [usize; 3] = [4, 5, 767];
const CAUSE: &str = "its palette has a wrong length";

fn png_with_palette(color: png::ColorType, length: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(color);
    encoder.set_palette(vec![9; length]);
    let mut writer = encoder.write_header().unwrap();
    writer
        .write_image_data(&vec![0; 4 * color.samples()])
        .unwrap();
    writer.finish().unwrap();
    bytes
}

fn paletted(length: usize) -> Vec<u8> {
    png_with_palette(png::ColorType::Indexed, length)
}

fn assert_checks_palette<T>(read: impl Fn(Vec<u8>) -> Result<T, SourceError>) {
    read(paletted(6)).unwrap();
    for length in WRONG_LENGTHS {
        let message = read(paletted(length)).map(drop).unwrap_err().to_string();
        assert!(message.contains(CAUSE), "{message}");
    }
}

#[test]
fn heights_with_a_broken_palette_are_refused() {
    read("a.png", paletted(6)).unwrap();
    for length in WRONG_LENGTHS {
        assert_refused(read("a.png", paletted(length)), CAUSE);
    }
}

#[test]
fn a_broken_palette_that_no_pixel_uses_is_ignored() {
    read("a.png", png_with_palette(png::ColorType::Rgb, 4)).unwrap();
}

#[test]
fn a_tile_with_a_broken_palette_is_refused() {
    struct Everywhere(Vec<u8>);

    impl TileStore for Everywhere {
        fn name(&self) -> &str {
            "tiles"
        }

        fn ranges(&self) -> Vec<TileRange> {
            Vec::new()
        }

        fn tile(&self, _: u8, _: u32, _: u32) -> Result<Option<Vec<u8>>, SourceError> {
            Ok(Some(self.0.clone()))
        }
    }

    assert_checks_palette(|png| ColorPyramid::new(Box::new(Everywhere(png)), (42.0, 7.0), 1 << 20));
}

#[test]
fn a_picture_in_a_mosaic_with_a_broken_palette_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    std::fs::write(path.with_extension("pgw"), "0.01 0 0 -0.01 7 42").unwrap();
    let plane = MapPlane::touching(Planet::EARTH, 42.0, 7.0);
    let area = Area::new(plane, 100.0, I64Vec2::ZERO, UVec2::splat(2));
    assert_checks_palette(|png| {
        std::fs::write(&path, png).unwrap();
        area.read_colors(&ColorMosaic::open(std::slice::from_ref(&path), 1 << 26)?)
    });
}
