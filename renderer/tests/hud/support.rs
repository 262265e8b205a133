use skyridge_renderer::hud::{Canvas, Point, Rect, Target, TileArt};
use skyridge_textures::{Font, Palette, Tileset};

/// Glyphs of 3x3 in cells of 4x4.
pub static FONT: Font = Font::new(
    4,
    4,
    &['L', 'T', 'i', '0', '1', '-'],
    [
        [0x8000, 0x8000, 0xE000, 0],
        [0xE000, 0x4000, 0x4000, 0],
        [0x4000, 0x0000, 0x4000, 0],
        [0x4000, 0xA000, 0x4000, 0],
        [0x4000, 0x4000, 0x4000, 0],
        [0x0000, 0xE000, 0x0000, 0],
    ]
    .as_flattened(),
);

const COLORS: &[[u8; 3]] = &[[0; 3], [255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]];
const TILE_INDICES: &[u8] = &[1, 1, 1, 1, 2, 2, 2, 2, 3, 0, 0, 4, 1, 2, 3, 4];
pub static PALETTE: Palette = Palette::new(COLORS, None);
/// Red, green, a diagonal on black, and four colours, each 2x2.
pub static TILES: Tileset = Tileset::new(2, 2, TILE_INDICES, Palette::new(COLORS, None));
/// The same, where white is transparent.
pub static TILES_WITH_ALPHA: Tileset =
    Tileset::new(2, 2, TILE_INDICES, Palette::new(COLORS, Some(4)));

pub fn art(tileset: &'static Tileset) -> TileArt<'static, char> {
    TileArt::new(tileset, |index, _| {
        "krgbw".chars().nth(index.into()).unwrap_or('?')
    })
}

/// A screen of characters, stored by columns, with none of the fast paths.
pub struct Columns(Vec<Vec<char>>);

impl Target for Columns {
    type Pixel = char;

    fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.0.len() as i32, self.0[0].len() as i32)
    }

    fn set(&mut self, at: Point, pixel: char) {
        self.0[at.x as usize][at.y as usize] = pixel;
    }

    fn blend(&mut self, at: Point, color: [u8; 4]) {
        self.set(at, color[0].into());
    }
}

pub fn drawn(width: usize, height: usize, draw: impl FnOnce(&mut Canvas<Columns>)) -> Vec<String> {
    let mut screen = Columns(vec![vec!['.'; height]; width]);
    draw(&mut Canvas::new(&mut screen));
    (0..height)
        .map(|y| screen.0.iter().map(|column| column[y]).collect())
        .collect()
}

/// Draws on a screen of dots as large as the art, which must then be what it shows.
#[track_caller]
pub fn assert_draws(art: &str, draw: impl FnOnce(&mut Canvas<Columns>)) {
    let rows: Vec<&str> = art.split_whitespace().collect();
    let actual = drawn(rows[0].len(), rows.len(), draw);
    assert!(actual == rows, "it drew\n{}", actual.join("\n"));
}
