use skyridge_textures::Palette;
use skyridge_textures::bake::{ColorFormat, Kind};

use crate::support::*;

#[test]
fn colours_have_their_known_values_in_each_format() {
    let folder = Folder::new();
    let words = |text: &str, format| {
        let bytes = folder
            .recipe(Kind::Palette, text)
            .with_color_format(format)
            .bake("out.bin")
            .unwrap()
            .bytes;
        bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u16::from_le_bytes)
            .collect::<Vec<_>>()
    };
    let greys = "JASC-PAL\n0100\n4\n255 255 255\n171 171 171\n84 84 84\n0 0 0\n";
    assert_eq!(
        words(greys, ColorFormat::default()),
        [0xFFFF, 0x55AD, 0xAA52, 0x0000]
    );
    let primaries = "ff0000\n00ff00\n0000ff\n070307";
    assert_eq!(
        words(primaries, ColorFormat::Rgb565),
        [0xF800, 0x07E0, 0x001F, 0]
    );
    assert_eq!(
        words(primaries, ColorFormat::Rgb565Swapped),
        [0x00F8, 0xE007, 0x1F00, 0]
    );
    assert_eq!(
        words(primaries, ColorFormat::Bgr555),
        [0x001F, 0x03E0, 0x7C00, 0]
    );
}

#[test]
fn every_format_gives_the_same_palette_however_it_was_saved() {
    let expected = Palette::new(&[[1, 2, 3], [250, 0, 171]], None);
    for text in [
        "JASC-PAL\n0100\n2\n1 2 3\n250 0 171\n",
        "JASC-PAL\n0100\n2\n1\t2  3 255\n\n250,0,171 \n0 0 0\n",
        "GIMP Palette\nName: Two\nColumns: 2\n# by: me\n  1   2   3\tfirst: dark\n250 0 171 #FA00AB\n",
        "GIMP Palette\nChannels: RGBA\n1 2 3 255 a\n250 0 171 255 b\n",
        "010203\n#FA00ab\n",
    ] {
        let utf16: Vec<u8> = format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(Palette::decode(&utf16).unwrap(), expected);
        for saved in [
            text.into(),
            text.trim_end().into(),
            text.replace('\n', "\r\n"),
            text.to_lowercase(),
            format!("\u{FEFF}{text}"),
        ] {
            assert_eq!(
                Palette::decode(saved.as_bytes()).unwrap(),
                expected,
                "{saved:?}"
            );
        }
    }
}

#[test]
fn a_mistake_names_its_line() {
    for (text, cause) in [
        (
            "JASC-PAL\n0100\n2\n0 0 0\n1 256 3\n",
            "line 5: \"256\" is not a whole number from 0 to 255",
        ),
        (
            "JASC-PAL\n0100\n3\n0 0 0\n",
            "line 3: the count is 3, but 1 colours follow",
        ),
        (
            "JASC-PAL\n0100\n1\n0 0 0\n9 9 9\n",
            "line 3: the count is 1",
        ),
        ("JASC-PAL\n0100\n1\n\n0 0\n", "line 5: expected R G B"),
        ("JASC-PAL\n", "cut off"),
        ("GIMP Palette\n#\n-1 0 0 x\n", "line 3: \"-1\""),
        ("112233\n11223\n", "line 2: \"11223\""),
        (&"112233\n".repeat(257), "257 colours"),
        ("", "empty"),
    ] {
        assert_refused(Palette::decode(text.as_bytes()), cause);
    }
}

#[test]
fn adobe_riff_and_paint_net_palettes_give_their_colours() {
    // The first colour spells a BMP's signature.
    const COLORS: [[u8; 3]; 2] = [*b"BM\x03", [250, 0, 171]];
    let mut table = COLORS.concat();
    table.resize(768, 0);
    let riff =
        b"RIFF\x22\0\0\0PAL note\x01\0\0\0x\0data\x0C\0\0\0\0\x03\x02\0BM\x03\0\xFA\0\xAB\x04";
    for (file, transparent) in [
        ([&table[..], &[0, 2, 255, 255]].concat(), None),
        ([&table[..], &[0, 2, 0, 1]].concat(), Some(1)),
        (riff.to_vec(), None),
        (
            b"; paint.net\r\nFF424D03\r\nfffa00ab ; pink\r\n".to_vec(),
            None,
        ),
        (b"00424D03\nFFFA00AB".to_vec(), Some(0)),
    ] {
        assert_eq!(
            Palette::decode(&file).unwrap(),
            Palette::new(&COLORS, transparent)
        );
    }
    assert_eq!(
        Palette::decode(&table).unwrap().colors().as_flattened(),
        table
    );
    let hex_of_that_length = "112233\r\n".repeat(96);
    assert_eq!(
        Palette::decode(hex_of_that_length.as_bytes())
            .unwrap()
            .colors()
            .len(),
        96
    );
    assert_refused(Palette::decode(&table[3..700]), "cut off");
    assert_refused(
        Palette::decode(&riff[..riff.len() - 2]),
        "says 2 colours, and 1 follow",
    );
    assert_refused(Palette::decode(b"112233ff\n445566ff\n"), "RRGGBBAA");
}

#[test]
fn a_cut_off_palette_gets_an_error_or_a_warning() {
    let bake = |text: &str| Folder::new().recipe(Kind::Palette, text).bake("out.bin");
    assert_refused(
        bake("GIMP Palette\n#Colors: 3\n1 2 3 a\n4 5 2"),
        "cut off: its header says 3 colours, and 2 follow",
    );
    assert_refused(bake("FF010203\nFF0405"), "cut off");
    for text in [
        "GIMP Palette\n#Colors: 3\n1 2 3 a\n",
        "GIMP Palette\n1 2 3 a\n4 5 2",
        ";Colors: 2\nFF010203\n",
    ] {
        assert!(
            bake(text).unwrap().warnings[0].contains("may be cut off"),
            "{text}"
        );
    }
}
