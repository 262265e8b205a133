use crate::workshop::{Workshop, succeed};

const CHECKS: &str = r#"
#include <assert.h>

int main(void)
{
    const char characters[] = "'\\*/ \xE9\"a";
    assert(GLYPH_WIDTH == 8 && GLYPH_HEIGHT == 2 && sizeof glyphMap == 8 * 2 * 2);
    for (int n = 0; n < 8; n++) {
        assert(GetGlyphIndex(characters[n]) == n);
        assert(glyphMap[n][0] == 0 && glyphMap[n][1] == 0x8000 >> n);
    }
    assert(GetGlyphIndex('A') == 7 && GetGlyphIndex('b') == -1 && GetGlyphIndexUnicode(0xC9) == 5);

    assert(sizeof palette == 8);
    assert(palette[0] == 0xFFFF && palette[1] == 0x55AD && palette[2] == 0xAA52 && palette[3] == 0);
    assert(int_art[1][2] == 171 && art_2___[2] == 0x294A);

    assert(sizeof tile == 256 && sizeof tiles == 256 && TILES_COUNT == 8 && tiles_palette[255] == 0x7FFF);
    assert(TEXTURE_TRANSPARENT == 5 && SPRITE_FRAMES == 2 && sprite_durations[1] == 40);
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 16; x++) {
            const int index = 16 * y + x;
            const uint8_t *pixel = &sprite[x / 8][4 * (y * SPRITE_WIDTH + x % 8)];
            assert(tile[y][x] == index && tiles[y / 4 * 2 + x / 8][y % 4][x % 8] == index);
            assert(texture[(y << TEXTURE_SHIFT) + x] == index && texture_palette[index][1] == index);
            assert(pixel[0] == index && pixel[3] == (index ? 255 : 0));
        }
    }

    assert(MAP_LAYERS == 1 && map[0][0][0] == 4 && map[0][0][1] == 0x8001);
    assert(!map_hits[0][0] && map_hits[0][1] && map_tiles[3][0][0] == 136);
    return 0;
}
"#;

#[test]
#[ignore = "needs a C compiler"]
fn headers_compile_without_warnings_and_hold_the_values() {
    let workshop = Workshop::new();
    let includes: String = workshop
        .convert_all("h")
        .iter()
        .map(|file| format!("#include \"{file}\"\n"))
        .collect();
    workshop.write("checks.c", includes.repeat(2) + CHECKS);
    workshop.write("unused.c", includes);
    succeed(&mut workshop.command(
        "cc",
        "-std=c99 -pedantic -Wall -Wextra -Werror checks.c unused.c -o checks",
    ));
    succeed(&mut workshop.command(workshop.path("checks"), ""));
}
