use proptest::prelude::*;
use skyridge_renderer::hud::{Buffer, Canvas, Point, Rect, Rgba};
use skyridge_textures::Sprite;

use crate::support::assert_draws;

const INK: [u8; 4] = [b'#', 0, 0, 255];

/// How much of each pixel of 64x64 white covers.
fn covered(draw: impl FnOnce(&mut Canvas<Buffer<Rgba>>)) -> Vec<f64> {
    let mut pixels = vec![[0, 0, 0, 255]; 64 * 64];
    draw(&mut Canvas::new(&mut Buffer::new(
        Rgba,
        &mut pixels,
        Rect::new(0, 0, 64, 64),
    )));
    pixels
        .iter()
        .map(|pixel| f64::from(pixel[0]) / 255.0)
        .collect()
}

#[test]
fn level_and_upright_lines_are_sharp_and_have_both_ends() {
    assert_draws(".####. ...... ###... ###..# ###...", |canvas| {
        canvas.line(Point::new(4, 0), Point::new(1, 0), 1, INK);
        canvas.line(Point::new(1, 2), Point::new(1, 90), 3, INK);
        canvas.line(Point::new(5, 3), Point::new(5, 3), 1, INK);
    });
}

#[test]
fn a_sprite_turns_clockwise_and_scales_about_its_middle() {
    let pixels = b"abcdefgh".map(|letter| [letter, 0, 0, 255]);
    let sprite = Sprite::new(4, 2, &pixels, &[100]);
    for (art, degrees) in [
        (".... abcd efgh ....", 0),
        (".ea. .fb. .gc. .hd.", 90),
        (".... hgfe dcba ....", -180),
        (".dh. .cg. .bf. .ae.", 630),
    ] {
        assert_draws(art, |canvas| {
            canvas.turned_sprite(&sprite, Point::new(2, 2), degrees, 100, 0)
        });
    }
    assert_draws("aabbccdd aabbccdd eeffgghh eeffgghh", |canvas| {
        canvas.turned_sprite(&sprite, Point::new(4, 2), 0, 200, 0)
    });
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn shapes_cover_their_area(to in [8..56, 8..56], radius in 6_u32..28, width in 1_u32..5, degrees in 0..360, percent in 150_u32..400) {
        let (middle, area) = (Point::new(32, 32), |pixels: Vec<f64>| pixels.iter().sum::<f64>());
        let is_near = |area: f64, wanted: f64| (area / wanted - 1.0).abs() < 0.04;
        let circle = |radius: u32| std::f64::consts::PI * (f64::from(radius) + 0.5).powi(2);
        prop_assert!(is_near(area(covered(|canvas| canvas.disc(middle, radius, [255; 4]))), circle(radius)));
        prop_assert!(is_near(area(covered(|canvas| canvas.circle(middle, radius, width, [255; 4]))), circle(radius) - circle(radius - width)));
        let sprite = Sprite::new(12, 5, &[[255; 4]; 60], &[1]);
        prop_assert!(is_near(area(covered(|canvas| canvas.turned_sprite(&sprite, middle, degrees, percent, 0))), 60.0 * (f64::from(percent) / 100.0).powi(2)));

        let line = covered(|canvas| canvas.line(middle, Point::new(to[0], to[1]), width, [255; 4]));
        let [across, down] = to.map(|end| f64::from(end - 32));
        let (length, steps) = (across.hypot(down), across.abs().max(down.abs()));
        prop_assert!(line[(to[1] * 64 + to[0]) as usize] > 0.99);
        prop_assert!(steps == 0.0 || is_near(area(line), f64::from(width) * length * (steps + 1.0) / steps));
    }

    #[test]
    fn no_number_is_too_large(ends: [i32; 4], sizes: [u32; 2]) {
        let (from, to) = (Point::new(ends[0], ends[1]), Point::new(ends[2], ends[3]));
        let pixels = covered(|canvas| {
            canvas.line(from, to, sizes[0], [255; 4]);
            canvas.circle(from, sizes[0], sizes[1], [255; 4]);
            canvas.turned_sprite(&Sprite::new(1, 1, &[[255; 4]], &[1]), to, ends[0], sizes[0], sizes[1]);
            canvas.disc(Point::new(ends[0] % 1000, 0), sizes[0].max(2000), [255; 4]);
        });
        prop_assert!(pixels.iter().all(|&pixel| pixel == 1.0));
    }
}
