use png::{BlendOp, DisposeOp};
use skyridge_textures::bake::Kind;
use skyridge_textures::{Picture, Sprite};

use crate::support::*;

/// A frame's left edge, pixels, blend, disposal and delay.
type Patch<'a> = (u32, &'a [[u8; 4]], BlendOp, DisposeOp, [u16; 2]);

/// Two pixels across and one down.
fn apng(poster: Option<[[u8; 4]; 2]>, patches: &[Patch]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(patches.len() as u32, 0).unwrap();
    encoder.set_sep_def_img(poster.is_some()).unwrap();
    let mut writer = encoder.write_header().unwrap();
    if let Some(poster) = poster {
        writer.write_image_data(poster.as_flattened()).unwrap();
    }
    for &(left, pixels, blend, dispose, [ticks, per_second]) in patches {
        writer.reset_frame_position().unwrap();
        writer.set_frame_dimension(pixels.len() as u32, 1).unwrap();
        writer.set_frame_position(left, 0).unwrap();
        writer.set_blend_op(blend).unwrap();
        writer.set_dispose_op(dispose).unwrap();
        writer.set_frame_delay(ticks, per_second).unwrap();
        writer.write_image_data(pixels.as_flattened()).unwrap();
    }
    writer.finish().unwrap();
    file
}

fn frames(sprite: &Sprite) -> Vec<Vec<[u8; 4]>> {
    (0..sprite.frame_count())
        .map(|frame| visible(sprite.frame(frame)))
        .collect()
}

fn two_frame_gif() -> Vec<u8> {
    let frame = |index| gif::Frame::from_indexed_pixels(2, 1, [index; 2], None);
    gif(2, 1, &[[255, 0, 0], [0, 0, 255]], &[frame(0), frame(1)])
}

#[test]
fn an_apng_is_blended_disposed_and_timed() {
    let patches: [Patch; 4] = [
        (0, &[RED, RED], BlendOp::Source, DisposeOp::None, [80, 1000]),
        (
            1,
            &[[0, 0, 255, 51]],
            BlendOp::Over,
            DisposeOp::Previous,
            [12, 0],
        ),
        (
            0,
            &[[0, 0, 255, 51]],
            BlendOp::Source,
            DisposeOp::Background,
            [1, 30],
        ),
        (0, &[CLEAR, CLEAR], BlendOp::Over, DisposeOp::None, [0, 1]),
    ];
    for poster in [None, Some([WHITE; 2])] {
        let file = apng(poster, &patches);
        let sprite = Sprite::decode(&file).unwrap();
        assert_eq!(
            frames(&sprite),
            [
                [RED, RED],
                [RED, [204, 0, 51, 255]],
                [[0, 0, 255, 51], RED],
                [CLEAR, RED]
            ]
        );
        assert_eq!(sprite.durations_ms(), [80, 120, 33, 100]);
        assert_refused(Sprite::decode(&file[..file.len() - 40]), "cut off");
    }
}

#[test]
fn an_apng_with_a_broken_palette_is_refused() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(vec![0; 4]);
    encoder.set_animated(1, 0).unwrap();
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0])
        .unwrap();
    assert_refused(Sprite::decode(&file), "its palette has a wrong length");
}

#[test]
fn a_gif_needs_no_trailer_but_all_of_each_frame() {
    let (file, folder) = (two_frame_gif(), Folder::new());
    let bake = |missing: usize| {
        folder
            .recipe(Kind::Sprite, &file[..file.len() - missing])
            .bake("out.bin")
    };
    assert!(bake(0).unwrap().notes.is_empty());
    let baked = bake(1).unwrap();
    assert_eq!(baked.bytes, [RED, RED, BLUE, BLUE].concat());
    assert_eq!(
        baked.notes,
        ["the GIF has no trailer, so it may be cut off after frame 2"]
    );
    for missing in 3..10 {
        assert_refused(bake(missing), "cut off");
    }
}

#[test]
fn an_animation_used_as_a_still_gets_a_warning() {
    let patch: Patch = (0, &[RED, RED], BlendOp::Source, DisposeOp::None, [1, 1]);
    let files = [
        (two_frame_gif(), 1),
        (apng(None, &[patch; 2]), 1),
        (apng(None, &[patch]), 0),
        (png(2, &[RED; 2]), 0),
    ];
    for (file, count) in files {
        assert_eq!(Picture::decode(&file).unwrap().to_rgba(), [RED; 2]);
        for kind in [Kind::Texture, Kind::Tiles, Kind::Palette] {
            let baked = Folder::new()
                .recipe(kind, &file)
                .with_cell_size([2, 1])
                .bake("out.bin")
                .unwrap();
            assert_eq!(
                baked.warnings,
                vec!["input is an animation, and only its first frame is used"; count]
            );
            assert_eq!(baked.notes, baked.warnings);
        }
    }
}

#[cfg(feature = "webp")]
mod webp {
    use super::*;

    fn lossless(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
        let (mut file, height) = (Vec::new(), pixels.len() as u32 / width);
        let encoder = image_webp::WebPEncoder::new(&mut file);
        encoder
            .encode(
                pixels.as_flattened(),
                width,
                height,
                image_webp::ColorType::Rgba8,
            )
            .unwrap();
        file
    }

    fn chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
        [
            name,
            &(body.len() as u32).to_le_bytes(),
            body,
            &[0][..body.len() % 2],
        ]
        .concat()
    }

    fn riff(chunks: &[u8]) -> Vec<u8> {
        chunk(b"RIFF", &[b"WEBP", chunks].concat())
    }

    /// A key frame whose bits are all zero, which selects every default.
    fn lossy(side: u16) -> Vec<u8> {
        let [low, high] = side.to_le_bytes();
        chunk(
            b"VP8 ",
            &[
                &[0x10, 8, 0, 0x9D, 1, 0x2A, low, high, low, high][..],
                &[0; 128],
            ]
            .concat(),
        )
    }

    /// Frames of 2x1, each with its time.
    fn animated(frames: &[(&[u8], u8)]) -> Vec<u8> {
        let mut chunks = [
            chunk(b"VP8X", &[0x12, 0, 0, 0, 1, 0, 0, 0, 0, 0]),
            chunk(b"ANIM", &[0; 6]),
        ]
        .concat();
        for &(picture, ms) in frames {
            let header = [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, ms, 0, 0, 0];
            chunks.extend(chunk(b"ANMF", &[&header, picture].concat()));
        }
        riff(&chunks)
    }

    #[test]
    fn a_still_is_read_with_its_alpha() {
        let pixels = [RED, BLUE, [9, 8, 7, 100], WHITE];
        let file = lossless(2, &pixels);
        assert_eq!(Picture::decode(&file).unwrap().to_rgba(), pixels);
        assert_refused(Picture::decode(&file[..file.len() - 4]), "cut off");
        let grey = Picture::decode(&riff(&lossy(4))).unwrap();
        assert_eq!(grey.to_rgba(), [[130, 130, 130, 255]; 16]);
    }

    #[test]
    fn an_animation_gives_its_frames_and_times() {
        let [first, second] = [[RED, RED], [CLEAR, BLUE]].map(|pixels| lossless(2, &pixels));
        let sprite =
            Sprite::decode(&animated(&[(&first[12..], 80), (&second[12..], 120)])).unwrap();
        assert_eq!(frames(&sprite), [[RED, RED], [RED, BLUE]]);
        assert_eq!(sprite.durations_ms(), [80, 120]);
    }

    #[test]
    fn the_faintest_pixel_is_blended() {
        let pixels = [[255, 255, 255, 1], RED];
        let file = animated(&[(&lossless(2, &pixels)[12..], 1)]);
        assert_eq!(Sprite::decode(&file).unwrap().frame(0), pixels);
        assert_eq!(Picture::decode(&file).unwrap().to_rgba(), pixels);
    }

    #[test]
    fn a_huge_claim_is_refused() {
        assert_refused(
            Picture::decode(&riff(&lossy(16_000))),
            "too small for the 16000x16000",
        );
        assert_refused(
            Sprite::decode(&animated(&[(&lossy(16_000), 1)])),
            "does not match its header",
        );
        let mut flat = lossless(1, &[RED]);
        flat[21..25].copy_from_slice(&(15_999_u32 << 14 | 15_999).to_le_bytes());
        assert_refused(Picture::decode(&flat), "too small for the 16000x16000");
    }
}
