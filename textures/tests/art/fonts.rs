use skyridge_textures::Font;
use skyridge_textures::bake::Kind;

use crate::support::*;

/// Four glyphs of 3x2.
const SHEET: &str = concat!("#.. .#.", "### ..#", "... #.#", "... .#.");
const ROWS: [[u16; 2]; 4] = [[0x8000, 0xE000], [0x4000, 0x2000], [0, 0], [0xA000, 0x4000]];
const LAYOUT: &str = "Aé\n ?\n";

fn sheet<T: Copy>(paper: T, ink: T) -> Vec<T> {
    SHEET
        .chars()
        .filter(|&mark| mark != ' ')
        .map(|mark| if mark == '#' { ink } else { paper })
        .collect()
}

fn expected() -> Font<'static> {
    Font::new(3, 2, &['A', 'é', ' ', '?'], ROWS.as_flattened())
}

#[test]
fn light_or_opaque_is_ink_whatever_its_index() {
    for file in [
        indexed_bmp(6, &sheet(0, 1), &[[0; 3], [255; 3]]),
        indexed_bmp(6, &sheet(1, 0), &[[255; 3], [0; 3]]),
        gif(
            6,
            4,
            &[[90; 3], [10; 3]],
            &[gif::Frame::from_indexed_pixels(6, 4, sheet(1, 0), None)],
        ),
        png(6, &sheet(BLACK, WHITE)),
        png(6, &sheet([255, 255, 255, 0], BLACK)),
    ] {
        assert_eq!(Font::decode(&file, LAYOUT.as_bytes()).unwrap(), expected());
    }
}

#[test]
fn a_coloured_sheet_needs_its_ink_named() {
    let folder = Folder::new();
    let recipe = folder
        .recipe(Kind::Font, png(6, &sheet(RED, BLUE)))
        .with_layout(folder.file("layout", LAYOUT));
    assert_eq!(
        recipe.bake("out.bin").unwrap_err().kind(),
        Some(skyridge_textures::Cause::InkMissing)
    );
    assert_refused(
        recipe.clone().with_ink([1, 2, 3]).bake("out.bin"),
        "no pixel has the ink's colour, 010203",
    );
    assert_eq!(
        preview(&recipe.with_ink([0, 0, 255])).to_rgba(),
        sheet(BLACK, WHITE)
    );
}

#[test]
fn one_bit_sheets_are_read_in_either_row_order_and_polarity() {
    let folder = Folder::new();
    let recipe = folder
        .recipe(Kind::Font, png(6, &sheet(BLACK, WHITE)))
        .with_layout(folder.file("layout", LAYOUT));
    let plain = recipe.bake("out.bmp").unwrap().bytes;
    assert_eq!(plain[28], 1, "bits a pixel");
    assert_eq!(
        image::load_from_memory(&plain).unwrap().to_rgba8().as_raw(),
        &sheet(BLACK, WHITE).concat()
    );

    let mut top_down = plain.clone();
    top_down[22..26].copy_from_slice(&(-4_i32).to_le_bytes());
    top_down[62..].as_chunks_mut::<4>().0.reverse();
    let mut inverted = plain.clone();
    inverted[54..62].rotate_left(4);
    inverted[62..].iter_mut().for_each(|byte| *byte = !*byte);
    for file in [plain, top_down, inverted] {
        assert_eq!(Font::decode(&file, LAYOUT.as_bytes()).unwrap(), expected());
    }
}

#[test]
fn a_layout_gives_the_same_font_however_it_was_saved() {
    for layout in [
        "Aé\n ?",
        "Aé\r\n ?\r\n",
        "\u{FEFF}Aé\n ?\n",
        "Aé  \n\n ? \n\n  \n",
    ] {
        assert_eq!(
            Font::decode(&png(6, &sheet(BLACK, WHITE)), layout.as_bytes()).unwrap(),
            expected(),
            "{layout:?}"
        );
    }
}

#[test]
fn both_cases_find_a_letter_that_has_one() {
    assert_eq!(
        ['a', 'A', 'é', 'É', 'b'].map(|letter| expected().glyph_index(letter)),
        [Some(0), Some(0), Some(1), Some(1), None]
    );
    let both = Font::new(1, 1, &['s', 'S'], &[0, 0]);
    assert_eq!(
        ['s', 'S', 'ß'].map(|letter| both.glyph_index(letter)),
        [Some(0), Some(1), None]
    );
}

#[test]
fn thirty_nine_glyphs_of_sixteen_take_1248_bytes() {
    let folder = Folder::new();
    let layout = folder.file("layout", "ABCDEFGHIJ\nKLMNOPQRST\nUVWXYZ1234\n567890:!?\n");
    let recipe = folder
        .recipe(Kind::Font, png(160, &[BLACK; 160 * 64]))
        .with_layout(layout);
    assert_eq!(
        recipe
            .with_cell_size([16, 16])
            .bake("out.bin")
            .unwrap()
            .bytes
            .len(),
        1248
    );
}

#[test]
fn a_sheet_that_does_not_fit_its_layout_says_where() {
    let folder = Folder::new();
    let recipe = folder
        .recipe(Kind::Font, png(6, &sheet(BLACK, WHITE)))
        .with_cell_size([3, 2]);
    for (layout, cause) in [
        (
            &b"AB\nCDE"[..],
            "'E', at line 2, column 3 of the layout, is outside the sheet",
        ),
        (b"AB\nCD\nE", "'E', at line 3, column 1"),
        (b"AB", "a glyph in row 2, column 2"),
        (b"AB\nCA", "line 2, column 2: 'A' is listed twice"),
        (b"A\xE9\nCD", "line 1, column 2: the layout is not UTF-8"),
        (b"\n", "0 characters"),
        (b"", "the file is empty"),
    ] {
        assert_refused(
            recipe
                .clone()
                .with_layout(folder.file("layout", layout))
                .bake("out.h"),
            cause,
        );
    }
    assert_refused(
        Font::decode(&png(17, &[WHITE; 17]), b"A"),
        "17x1, and a glyph is at most 16 wide",
    );
}
