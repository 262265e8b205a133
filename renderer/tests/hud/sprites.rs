use skyridge_renderer::hud::{
    Buffer, Canvas, Indexed, Item, PixelFormat, Point, Rect, Rgb565, Rgb565Swapped, Rgba,
    TextStyle, TileWindow,
};
use skyridge_textures::{Cell, Palette, Sprite, TileMap};

use crate::support::*;

const fn letter(letter: u8) -> [u8; 4] {
    [letter, 0, 0, 255]
}

#[test]
fn a_sprite_shows_each_frame_for_its_time() {
    let pixels = [letter(b'a'), [0; 4], [0; 4], letter(b'b')];
    let sprite = Sprite::new(2, 1, &pixels, &[100, 50]);
    for (time, art) in [(0, ".a."), (99, ".a."), (100, "..b"), (150, ".a.")] {
        assert_draws(art, |canvas| canvas.sprite(&sprite, Point::new(1, 0), time));
    }
}

fn blended<F: PixelFormat>(format: F, under: F::Pixel) -> [F::Pixel; 3] {
    let colors = [0, 128, 255].map(|alpha| [255, 0, 0, alpha]);
    let mut pixels = [under; 3];
    Canvas::new(&mut Buffer::new(format, &mut pixels, Rect::new(0, 0, 3, 1))).sprite(
        &Sprite::new(3, 1, &colors, &[0]),
        Point::ZERO,
        0,
    );
    pixels
}

#[test]
fn alpha_blends_in_every_format() {
    assert_eq!(
        blended(Rgba, [0, 0, 255, 255]),
        [[0, 0, 255, 255], [128, 0, 127, 255], [255, 0, 0, 255]]
    );
    assert_eq!(blended(Rgb565, 0x001F), [0x001F, 0x800F, 0xF800]);
    assert_eq!(blended(Rgb565Swapped, 0x1F00), [0x1F00, 0x0F80, 0x00F8]);
    assert_eq!(
        blended(
            Indexed(&Palette::new(
                &[[250, 0, 0], [0, 0, 255], [120, 0, 120]],
                None
            )),
            1
        ),
        [1, 2, 0]
    );
}

#[test]
fn rgba_blending_is_exact_to_the_nearest() {
    for (alpha, under) in
        (0..=255_u8).flat_map(|alpha| (0..=255_u8).step_by(5).map(move |under| (alpha, under)))
    {
        let exact = |over: u8| {
            (f32::from(under) + (f32::from(over) - f32::from(under)) * f32::from(alpha) / 255.0)
                .round() as u8
        };
        let mut run = [[under, under, under, 255]; 5];
        Rgba.blend_run(&mut run, [0, 77, 255, alpha]);
        assert_eq!(run, [[exact(0), exact(77), exact(255), 255]; 5]);
    }
}

#[test]
fn items_are_drawn_in_a_stable_order() {
    let (first, second) = ([letter(b'a'); 4], [letter(b'b'); 2]);
    let (first, second) = (
        Sprite::new(4, 1, &first, &[0]),
        Sprite::new(2, 1, &second, &[0]),
    );
    let (art, cells) = (art(&TILES), [Cell::new(0)]);
    let map = TileMap::new(1, 1, &cells, &[]);
    let mut items = [
        Item::text(TextStyle::new(&FONT, '#'), Point::ZERO, &"L"),
        Item::sprite(&first, Point::ZERO),
        Item::sprite(&second, Point::new(1, 0)),
        Item::tiles(
            &art,
            &map,
            TileWindow::new(Rect::new(0, 0, 5, 1), Point::ZERO),
        ),
    ];
    assert_draws("#bbar", |canvas| canvas.draw(&items, .., 0));
    items[1] = items[1].with_order(400);
    assert_draws("aaaar", |canvas| canvas.draw(&items, .., 0));
    items[3] = items[3].with_order(-1);
    assert_draws("rrrrr", |canvas| canvas.draw(&items, ..0, 0));
    assert_draws("aaaa.", |canvas| canvas.draw(&items, 0.., 0));
}
