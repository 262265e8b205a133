//! Sheets with gaps, and layouts with empty rows.

use skyridge_textures::bake::Kind;

use crate::support::*;

/// Rows are separated by spaces. `#` is white, `.` black, `b` blue and `-` red.
fn drawn(rows: &str) -> Vec<u8> {
    let color = |mark| match mark {
        '#' => WHITE,
        '.' => BLACK,
        'b' => BLUE,
        _ => RED,
    };
    let pixels: Vec<_> = rows.split(' ').flat_map(str::chars).map(color).collect();
    png(rows.split(' ').next().unwrap().len() as u32, &pixels)
}

#[test]
fn a_margin_and_spacing_are_left_out() {
    let folder = Folder::new();
    let layout = folder.file("layout", "AB\nCD");
    for kind in [Kind::Sprite, Kind::Tiles, Kind::Font] {
        let recipe = |rows| {
            folder
                .recipe(kind, drawn(rows))
                .with_layout(&layout)
                .with_cell_size([2, 1])
        };
        let expected = recipe("#..# ##..").bake("out.h").unwrap().bytes;
        for rows in [
            "-------- -#.--.#- -------- -------- -##--..- --------",
            "------- -#.--.# ------- ------- -##--..",
        ] {
            let spaced = recipe(rows).with_margin(1).with_spacing(2);
            assert_eq!(spaced.bake("out.h").unwrap().bytes, expected, "{kind:?}");
            assert_refused(
                spaced.with_margin(u32::MAX).bake("out.h"),
                "with a margin of",
            );
        }
    }
}

#[test]
fn a_size_that_is_not_given_follows_from_the_gaps() {
    let folder = Folder::new();
    let font = folder
        .recipe(Kind::Font, drawn("----- -#-.- -----"))
        .with_layout(folder.file("layout", "AB"));
    assert_eq!(
        font.with_margin(1)
            .with_spacing(1)
            .bake("out.bin")
            .unwrap()
            .bytes,
        [0, 0x80, 0, 0]
    );
    let sprite = folder.recipe(Kind::Sprite, drawn("--- -b- ---"));
    assert_eq!(sprite.with_margin(1).bake("out.bin").unwrap().bytes, BLUE);
}

#[test]
fn an_empty_line_is_a_row_where_the_sheet_has_an_empty_one() {
    let folder = Folder::new();
    for (rows, layout) in [
        ("#. .# .. .. ## #.", "A\n\nB\n"),
        (".. .. #. .# ## #.", "\nA\nB\n"),
        ("#. .# ## #. .. ..", "A\nB\n\n"),
        ("#. .# .. .. ## #.", "A\r\n\r\nB\r\n\r\n\r\n"),
    ] {
        let recipe = folder
            .recipe(Kind::Font, drawn(rows))
            .with_layout(folder.file("layout", layout));
        for recipe in [recipe.clone(), recipe.with_cell_size([2, 2])] {
            let baked = recipe.bake("out.bin").unwrap();
            assert_eq!(
                baked.bytes,
                [0, 0x80, 0, 0x40, 0, 0xC0, 0, 0x80],
                "{layout:?}"
            );
        }
    }
}

#[test]
fn a_stray_empty_line_is_skipped_with_a_note_if_it_could_be_a_row() {
    let folder = Folder::new();
    let recipe = folder
        .recipe(Kind::Font, drawn("# . # # . #"))
        .with_layout(folder.file("layout", "A\n\nB\n"));
    let baked = recipe.bake("out.bin").unwrap();
    assert_eq!(baked.bytes, [0, 0x80, 0, 0, 0, 0x80].repeat(2));
    assert_eq!(
        baked.notes,
        ["line 2 of the layout is empty and was skipped, so the glyphs are 1x3"]
    );
}
