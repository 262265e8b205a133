use skyridge_renderer::hud::{
    Buffer, Canvas, Indexed, Item, PixelFormat, Point, Rect, Rgb565, Rgb565Swapped, Rgba, Target,
    TextStyle, TileArt, TileBuffer, TileWindow,
};
use skyridge_textures::{Cell, Font, Palette, Sprite, Tileset};

const RED: [u8; 4] = [255, 0, 0, 255];
const SCREEN: Rect = Rect::new(0, 0, 8, 1);
static PALETTE: Palette = Palette::new(&[[0; 3], [255, 0, 0]], None);
static FONT: Font = Font::new(1, 1, &['7'], &[0x8000]);
static SPRITE: Sprite = Sprite::new(1, 1, &[RED], &[0]);
static TILES: Tileset = Tileset::new(1, 1, &[1], Palette::new(&[[0; 3], [255, 0, 0]], None));

/// A format of one's own.
struct Grey;

impl PixelFormat for Grey {
    type Pixel = u8;

    fn encode(&self, color: [u8; 3]) -> u8 {
        color[0]
    }

    fn decode(&self, pixel: u8) -> [u8; 3] {
        [pixel; 3]
    }
}

/// A target of one's own.
struct Row([u8; 8]);

impl Target for Row {
    type Pixel = u8;

    fn bounds(&self) -> Rect {
        SCREEN
    }

    fn set(&mut self, at: Point, pixel: u8) {
        self.0[at.x as usize] = pixel;
    }

    fn blend(&mut self, at: Point, color: [u8; 4]) {
        self.set(at, color[0]);
    }
}

const fn at(x: i32) -> Point {
    Point::ZERO.offset(x, 0)
}

#[test]
fn rectangles_are_measured() {
    const AREA: Rect = Rect {
        left: 1,
        top: 2,
        right: 4,
        bottom: 6,
    };
    const {
        assert!(
            AREA.width() == 3
                && AREA.height() == 4
                && !AREA.is_empty()
                && AREA.contains(AREA.corner())
        )
    };
    assert_eq!(Point::new(1, 2), Point { x: 1, y: 2 });
    assert!(AREA.intersection(SCREEN).is_empty());
}

#[test]
fn formats_and_targets_take_pixels() {
    fn red<F: PixelFormat>(format: F, black: F::Pixel) -> F::Pixel {
        let mut pixels = [format.blend(black, [0; 4]); 8];
        format.blend_run(&mut pixels, [0; 4]);
        Canvas::new(&mut Buffer::new(format, &mut pixels, SCREEN)).plot(at(0), RED);
        pixels[0]
    }
    assert_eq!(
        (
            red(Rgba, [0, 0, 0, 255]),
            red(Rgb565, 0),
            red(Rgb565Swapped, 0)
        ),
        (RED, 0xF800_u16, 0x00F8_u16)
    );
    assert_eq!((red(Indexed(&PALETTE), 0), red(Grey, 0)), (1_u8, 255));

    let mut row = Row([0; 8]);
    row.fill(Rect::new(0, 0, 1, 1), 1);
    row.blend_fill(Rect::new(1, 0, 1, 1), RED);
    row.blend_row(at(2), &[RED]);
    row.indexed_row(at(3), &[0], &[4; 256], Some(&[false; 256]));
    row.glyph(at(4), &[0x8000], u16::MAX, 5);
    assert_eq!(row.0, [1, 255, 255, 4, 5, 0, 0, 0]);
}

#[test]
fn a_canvas_draws_shapes_and_text() {
    let mut row = Row([0; 8]);
    let mut canvas = Canvas::new(&mut row);
    assert_eq!(canvas.visible(), SCREEN);
    canvas.clipped(Rect::new(0, 0, 1, 1)).fill(SCREEN, 1);
    canvas
        .moved(at(1))
        .scaled(2)
        .blend(Rect::new(0, 0, 1, 1), RED);
    canvas.sprite(&SPRITE, at(3), 0);
    let style = TextStyle::new(&FONT, 9).with_advance(1).with_color(7);
    let next: Point = canvas.text(&style, style.cell(4, 0), "7");
    let next: Point = canvas.print(&style, next, 7);
    assert_eq!(canvas.number(&style, next, 7, 1), at(7));
    assert_eq!(row.0, [1, 255, 255, 255, 7, 7, 7, 0]);
    assert_eq!(style.proportional(2).width(77), 6);
}

#[test]
fn a_canvas_draws_tiles_and_ordered_items() {
    let mut buffer = TileBuffer::<2, 1, 1>::EMPTY;
    (buffer.cells[0][0][0], buffer.hits[0][0]) = (Cell::new(0), true);
    let (map, art) = (
        buffer.as_map(),
        TileArt::new(&TILES, |index: u8, _: [u8; 3]| index ^ 3),
    );
    const WINDOW: TileWindow = TileWindow::new(Rect::new(0, 0, 2, 1), Point::ZERO);
    assert_eq!(
        WINDOW.cell_at(&map, &TILES, WINDOW.scroll),
        Some((0_u32, 0_u32))
    );
    assert!(
        WINDOW.blocks(&map, &TILES, WINDOW.area)
            && WINDOW.shows_column(&map, &TILES, 1)
            && WINDOW.shows_row(&map, &TILES, 0)
    );

    let mut row = Row([0; 8]);
    let mut canvas = Canvas::new(&mut row);
    canvas.tiles(&art, &map, WINDOW);
    canvas.tile(&art, Cell::new(0), at(2));
    let items = [
        Item::text(TextStyle::new(&FONT, 7), at(0), &7).with_order(1000_i16),
        Item::sprite(&SPRITE, at(1)),
        Item::tiles(&art, &map, WINDOW),
    ];
    canvas.moved(at(4)).draw(&items, .., 0);
    assert_eq!(row.0, [2, 0, 2, 0, 7, 255, 0, 0]);
}
