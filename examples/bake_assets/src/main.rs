//! Prints art that build.rs has baked in, with no decoder in the program: `cargo run -p bake-assets`.

include!(concat!(env!("OUT_DIR"), "/font.rs"));
include!(concat!(env!("OUT_DIR"), "/bird.rs"));

fn ink(is_set: bool) -> char {
    if is_set { '#' } else { ' ' }
}

/// One row of pixels of a text.
fn text_row(text: &str, row: usize) -> String {
    let words = text
        .chars()
        .filter_map(|letter| Some(FONT.glyph(letter)?[row]));
    let bits = |word: u16| (0..FONT.glyph_width()).map(move |x| word & 0x8000 >> x != 0);
    words.flat_map(bits).map(ink).collect()
}

fn main() {
    for row in 0..FONT.glyph_height() as usize {
        println!("{}", text_row("Skyridge", row));
    }
    for row in BIRD.frame(0).chunks(BIRD.width() as usize).step_by(2) {
        println!(
            "{}",
            String::from_iter(row.iter().map(|pixel| ink(pixel[3] > 127)))
        );
    }
}

#[test]
fn the_statics_hold_the_art() {
    assert_eq!(text_row("T", 0).trim(), "#####");
    assert_eq!(text_row("T", 3).trim(), "#");
    assert_ne!(BIRD.frame(0), BIRD.frame(1));
}
