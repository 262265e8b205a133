//! The rest of Latin-1, for both fonts of letters: accents over the letters that they have, and signs drawn on the small grid.

use super::sheet::points_of;

/// For the small font, and for the large. They count from the cell's top.
type Accent = [&'static str; 2];
const GRAVE: Accent = ["1021", "2030 3151"];
const ACUTE: Accent = ["3021", "6050 5131"];
const CIRCUMFLEX: Accent = ["112031", "21304050 61"];
const TILDE: Accent = ["0110 2131 40", "112030 516170"];
const DIAERESIS: Accent = ["10 30", "2021 6061"];
const RING: Accent = ["11103031", "3050523230"];

/// Each accent, the letters that have it, and the same without.
const ACCENTED: [(Accent, &str, &str); 6] = [
    (GRAVE, "ÀÈÌÒÙàèìòù", "AEIOUaeıou"),
    (ACUTE, "ÁÉÍÓÚÝáéíóúý", "AEIOUYaeıouy"),
    (CIRCUMFLEX, "ÂÊÎÔÛâêîôû", "AEIOUaeıou"),
    (TILDE, "ÃÑÕãñõ", "ANOano"),
    (DIAERESIS, "ÄËÏÖÜäëïöüÿ", "AEIOUaeıouy"),
    (RING, "Åå", "Aa"),
];

#[rustfmt::skip]
const SIGNS: &[(char, &str)] = &[
    ('\u{a0}', ""), ('¡', "21 2327"), ('¢', "421203041545 2126"), ('£', "4130201115 0646 0333"), ('¤', "1232341412 01 41 05 45"),
    ('¥', "002240 2226 0343 0545"), ('¦', "2022 2527"), ('§', "40100112 32434435 1203041535 463707"), ('¨', "10 30"),
    ('©', "105061655616050110 42222444"), ('ª', "10303313123231 1535"), ('«', "220426 523456"), ('¬', "034345"),
    ('\u{ad}', "1333"), ('®', "105061655616050110 242242433344"), ('¯', "0040"), ('±', "2024 0242 0646"), ('²', "1020311333"),
    ('³', "103021322313"), ('´', "3021"), ('µ', "0207 051636 4246"), ('¶', "4640100102132320 2326"), ('·', "23"), ('¸', "262717"),
    ('¹', "112023"), ('º', "20313223121120 1535"), ('»', "022406 325436"), ('¼', "1012 5106 4445 4565 6467"), ('½', "1012 5106 4454654767"),
    ('¾', "0020112203 5106 4445 4565 6467"), ('¿', "21 230506173746"), ('Æ', "06011060 303666 0353"), ('Ç', "401001041545 362717"),
    ('Ð', "10164655514010 0333"), ('×', "0145 4105"), ('Ø', "103041453616050110 4006"), ('Þ', "0006 013142433404"),
    ('ß', "0601102031322333444536"), ('æ', "1222333616050434 3342526364 3464 3666"), ('ç', "421203041545 362717"),
    ('ð', "104345361605041343 1230"), ('÷', "21 0343 25"), ('ø', "123243453616050312 4206"), ('þ', "0007 023243443505"),
];

/// Strokes with each x and y replaced by the digit at that place.
fn regridded(strokes: &str, [across, down]: [&str; 2]) -> String {
    let digit = |digits: &str, place: u32| {
        digits
            .chars()
            .nth(place as usize)
            .expect("the point is on the grid")
    };
    let stroke = |stroke: &str| {
        points_of(stroke)
            .into_iter()
            .flat_map(|[x, y]| [digit(across, x), digit(down, y)])
            .chain([' '])
    };
    strokes.split_whitespace().flat_map(stroke).collect()
}

/// Each character, with the strokes of its letter and of its accent. `letter` gives those of the font's own.
pub fn glyphs(is_large: bool, letter: impl Fn(char) -> &'static str) -> Vec<(char, [String; 2])> {
    const ACROSS: &str = "0123456789ab";
    let sign = |&(character, strokes): &(char, &str)| {
        (
            character,
            [
                if is_large {
                    regridded(strokes, ["02468ab", "023578ad"])
                } else {
                    strokes.into()
                },
                String::new(),
            ],
        )
    };
    let mut glyphs: Vec<_> = SIGNS.iter().map(sign).collect();
    for (accent, accented, bare) in ACCENTED {
        for (character, bare) in accented.chars().zip(bare.chars()) {
            let strokes = match bare {
                'ı' => ["122226", "33434a"][usize::from(is_large)].into(),
                // Pressed down, a round one would be the lower case.
                'O' if !is_large => "0242460602".into(),
                // A capital is pressed down to make room.
                'A'..='Z' => regridded(
                    letter(bare),
                    [ACROSS, ["2334556", "3445677899a"][usize::from(is_large)]],
                ),
                _ => letter(bare).into(),
            };
            glyphs.push((character, [strokes, accent[usize::from(is_large)].into()]));
        }
    }
    glyphs.sort();
    glyphs
}
