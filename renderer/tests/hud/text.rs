use skyridge_renderer::hud::{Point, Rect, TextStyle};
use skyridge_textures::Font;

use crate::support::*;

fn style() -> TextStyle<'static, char> {
    TextStyle::new(&FONT, '#')
}

#[test]
fn text_goes_at_a_cell_or_a_pixel_in_any_colour() {
    let art = "....#...###.
               ....#....#..
               .ooo###..#..
               ..o.........
               ..o.........";
    assert_draws(art, |canvas| {
        assert_eq!(
            canvas.text(&style(), style().cell(1, 0), "Lt"),
            Point::new(12, 0)
        );
        canvas.text(&style().with_color('o'), Point::new(1, 2), "T");
    });
}

#[test]
fn text_is_clipped_at_every_edge() {
    let art = "#....
               #...#
               .....
               ...##";
    assert_draws(art, |canvas| {
        canvas.text(&style(), Point::new(-1, -1), "Ti\n T");
    });
}

#[test]
fn an_unknown_character_is_a_box_and_a_space_is_empty() {
    let art = "###.....###
               #.#......#.
               ###......#.";
    assert_draws(art, |canvas| _ = canvas.text(&style(), Point::ZERO, "é T"));
}

#[test]
fn scaled_text_is_cut_by_the_screens_pixel() {
    let art = ".#####..
               .#####..
               ..##....
               ..##....
               ..##....
               ........";
    assert_draws(art, |canvas| {
        _ = canvas
            .clipped(Rect::new(1, 0, 7, 5))
            .scaled(2)
            .text(&style(), Point::ZERO, "T")
    });
}

#[test]
fn proportional_text_keeps_digits_in_their_columns() {
    let art = "#.###..#...#.
               ...#...#..#.#
               #..#...#...#.";
    let style = style().proportional(1);
    assert_draws(art, |canvas| {
        _ = canvas.print(&style, Point::ZERO, format_args!("iT{}", 10))
    });
    assert_eq!(style.width("i\niT10"), 14);
}

#[test]
fn numbers_are_drawn_as_they_are_formatted() {
    let rows: Vec<u16> = (1..=11).map(|pattern| pattern << 12).collect();
    let characters: Vec<char> = "0123456789-".chars().collect();
    let font = Font::new(4, 1, &characters, &rows);
    let style = TextStyle::new(&font, '#');
    for value in (-120..1100).chain([i32::MAX, i32::MIN, 1_000_000_000, 987_654_321]) {
        for digits in [0, 3] {
            let text = format!(
                "{}{:02$}",
                if value < 0 { "-" } else { "" },
                value.unsigned_abs(),
                digits as usize
            );
            assert_eq!(
                drawn(48, 1, |canvas| _ =
                    canvas.number(&style, Point::ZERO, value, digits)),
                drawn(48, 1, |canvas| _ = canvas.text(&style, Point::ZERO, &text)),
                "{text}"
            );
        }
    }
}
