use crate::workshop::{Workshop, succeed};

const CHECKS: &str = r#"
fn main() {
    for (n, character) in "'\\*/ é\"a".chars().enumerate() {
        assert_eq!(FONT.glyph(character), Some(&[0, 0x8000 >> n][..]));
    }
    assert_eq!(PALETTE.colors(), [[255; 3], [171; 3], [84; 3], [0; 3]]);
    assert_eq!(PALETTE_RGB565_SWAPPED, [0xFFFF, 0x55AD, 0xAA52, 0x0000]);
    assert!(INT == PALETTE && ART_2___ == PALETTE && ART_2____BGR555[2] == 0x294A);

    assert_eq!((TEXTURE.level_count(), TEXTURE.palette().transparent()), (5, Some(5)));
    assert_eq!(SPRITE.durations_ms(), [40, 40]);
    for index in 0..=255_u8 {
        let (x, y) = (usize::from(index % 16), usize::from(index / 16));
        assert_eq!(WHOLE.tile(0).unwrap()[16 * y + x], index);
        assert_eq!(TILES.tile(y / 4 * 2 + x / 8).unwrap()[y % 4 * 8 + x % 8], index);
        assert_eq!(TEXTURE.rgba(x as i32, y as i32), [index, index, index, if index == 5 { 0 } else { 255 }]);
        assert_eq!(SPRITE.frame(x / 8)[y * 8 + x % 8], [index, index, index, if index == 0 { 0 } else { 255 }]);
    }

    assert_eq!((MAP.cell(0, 0, 0).tile(), MAP.cell(0, 1, 0).flips()), (Some(3), [true, false, false]));
    assert!(!MAP.blocks(0, 0) && MAP.blocks(1, 0));
    assert_eq!(MAP_TILES.tile(3).unwrap()[0], 136);
}
"#;

#[test]
fn statics_compile_without_std_and_hold_the_values() {
    let workshop = Workshop::new();
    let includes: String = workshop
        .convert_all("rs")
        .iter()
        .map(|file| format!("include!({file:?});\n"))
        .collect();
    // Both tilesets would be called TILES.
    succeed(
        &mut workshop.convert("tiles tile.bmp --name whole --crate skyridge_textures -o art3.rs"),
    );
    workshop.write("art.rs", format!("#![no_std]\n{includes}"));
    workshop.write("checks.rs", format!("use art::*;{CHECKS}"));

    let rustc =
        |arguments: &str| workshop.command("rustc", &format!("--edition 2024 -L . {arguments}"));
    let types = concat!(env!("CARGO_MANIFEST_DIR"), "/textures/src/lib.rs");
    succeed(rustc("--crate-type rlib --crate-name skyridge_textures").arg(types));
    succeed(&mut rustc(
        "-D warnings --crate-type rlib --extern skyridge_textures art.rs",
    ));
    succeed(&mut rustc("--extern art checks.rs"));
    succeed(&mut workshop.command(workshop.path("checks"), ""));
}
