use skyridge_renderer::hud::{Point, Rect, TileBuffer, TileWindow};
use skyridge_textures::{Cell, Palette, TileMap, Tileset};

use crate::support::*;

const RED: Cell = Cell::new(0);
const GREEN: Cell = Cell::new(1);
const DIAGONAL: Cell = Cell::new(2);
const FOUR: Cell = Cell::new(3);

fn window(area: Rect, x: i32, y: i32) -> TileWindow {
    TileWindow::new(area, Point::new(x, y))
}

#[test]
fn the_base_is_opaque_and_upper_layers_are_masked() {
    let cells = [DIAGONAL, RED, Cell::EMPTY, Cell::EMPTY, DIAGONAL, DIAGONAL];
    let (map, window) = (
        TileMap::new(3, 1, &cells, &[]),
        window(Rect::new(0, 0, 6, 2), 0, 0),
    );
    let by_black = "bkbrb.
                    kwrw.w";
    assert_draws(by_black, |canvas| canvas.tiles(&art(&TILES), &map, window));
    let by_alpha = "bkbkbk
                    k.krk.";
    assert_draws(by_alpha, |canvas| {
        canvas.tiles(&art(&TILES_WITH_ALPHA), &map, window)
    });
}

#[test]
fn the_window_scrolls_by_pixels_and_wraps() {
    let map = TileMap::new(3, 1, &[RED, GREEN, FOUR], &[]);
    let picture = ".........
                   .wrrggbw.
                   .grrggrg.
                   .wrrggbw.";
    for (x, y) in [(5, 1), (-1, -1), (605, 41)] {
        assert_draws(picture, |canvas| {
            canvas.tiles(&art(&TILES), &map, window(Rect::new(1, 1, 7, 3), x, y))
        });
    }
}

#[test]
fn tiles_flip_as_in_tiled() {
    // Plain, horizontally, vertically, diagonally, and a quarter turn clockwise.
    let flips = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1]];
    let picture = "rg.gr.bw.rb.br
                   bw.wb.rg.gw.wg";
    assert_draws(picture, |canvas| {
        for (place, [across, down, diagonal]) in (0..).zip(flips) {
            canvas.tile(
                &art(&TILES),
                FOUR.flipped(across == 1, down == 1, diagonal == 1),
                Point::new(3 * place, 0),
            );
        }
    });
}

#[test]
fn scaled_tiles_stay_crisp() {
    let picture = "bbb...
                   bbb...
                   bbb...
                   ...www";
    assert_draws(picture, |canvas| {
        canvas.scaled(3).tile(&art(&TILES), DIAGONAL, Point::ZERO)
    });
}

#[test]
fn hits_follow_the_scroll() {
    let map = TileMap::new(3, 1, &[RED; 3], &[true, false, false]);
    let window = window(Rect::new(10, 0, 6, 2), 3, 0);
    let blocks = |x, width| window.blocks(&map, &TILES, Rect::new(x, 0, width, 1));
    assert_eq!(
        [8, 12, 13, 14, 15].map(|x| blocks(x, 1)),
        [false, false, true, true, false]
    );
    assert!(blocks(10, 4) && !blocks(10, 3));
    assert_eq!(
        [9, 10, 11, 13].map(|x| window.cell_at(&map, &TILES, Point::new(x, 1))),
        [None, Some((1, 0)), Some((2, 0)), Some((0, 0))]
    );
    assert!(window.shows_row(&map, &TILES, 0) && !window.shows_row(&map, &TILES, 1));
}

#[test]
fn hidden_columns_are_rewritten_unseen() {
    static SIXTEENS: Tileset = Tileset::new(
        16,
        16,
        [[1; 256], [2; 256]].as_flattened(),
        Palette::new(&[], None),
    );
    for (scroll, shown) in [(0, 20), (5, 21), (500, 21)] {
        let mut buffer = TileBuffer::<40, 15, 1>::EMPTY;
        buffer.cells[0] = [[RED; 40]; 15];
        let window = window(Rect::new(0, 0, 320, 240), scroll, 0);
        let hidden: Vec<u32> = (0..40)
            .filter(|&column| !window.shows_column(&buffer.as_map(), &SIXTEENS, column))
            .collect();
        assert_eq!(hidden.len(), 40 - shown);
        for row in &mut buffer.cells[0] {
            hidden
                .iter()
                .for_each(|&column| row[column as usize] = GREEN);
        }
        let picture = |window| {
            drawn(320, 240, |canvas| {
                canvas.tiles(&art(&SIXTEENS), &buffer.as_map(), window)
            })
            .concat()
        };
        assert!(picture(window).chars().all(|pixel| pixel == 'r'));
        assert!(picture(TileWindow::new(window.area, Point::new(scroll + 17, 0))).contains('g'));
    }
}
