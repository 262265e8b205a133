use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skyridge_renderer::hud::{
    Buffer, Canvas, Indexed, PixelFormat, Point, Rect, Rgb565, Rgb565Swapped, Rgba, TextStyle,
    TileArt, TileWindow,
};
use skyridge_textures::{Cell, Sprite, TileMap};

use crate::support::*;

const SCREEN: Rect = Rect::new(0, 0, 24, 16);
const BACKGROUND: [u8; 3] = [0, 255, 0];

#[derive(Clone, Debug)]
struct Scene {
    origin: Point,
    scale: u32,
    places: [Point; 4],
    areas: [Rect; 2],
    flips: u16,
}

fn point() -> impl Strategy<Value = Point> {
    let coordinate =
        || prop_oneof![20 => -8..20, 1 => any::<i32>(), 1 => Just(i32::MAX), 1 => Just(i32::MIN)];
    (coordinate(), coordinate()).prop_map(|(x, y)| Point::new(x, y))
}

fn rect() -> impl Strategy<Value = Rect> {
    (point(), point()).prop_map(|(corner, size)| {
        Rect::new(
            corner.x,
            corner.y,
            size.x.saturating_add(6),
            size.y.saturating_add(6),
        )
    })
}

fn scene() -> impl Strategy<Value = Scene> {
    let origin = prop_oneof![Just(Point::ZERO), point()];
    (
        origin,
        0..4_u32,
        [point(), point(), point(), point()],
        [rect(), rect()],
        0..8_u16,
    )
        .prop_map(|(origin, scale, places, areas, flips)| Scene {
            origin,
            scale,
            places,
            areas,
            flips,
        })
}

/// The colours of a part of the screen, with one of everything drawn within a clip.
fn draw<F: PixelFormat + Copy>(format: F, bounds: Rect, clip: Rect, scene: &Scene) -> Vec<[u8; 3]> {
    let mut pixels = vec![format.encode(BACKGROUND); (bounds.width() * bounds.height()) as usize];
    let mut buffer = Buffer::new(format, &mut pixels, bounds);
    let mut canvas = Canvas::new(&mut buffer);
    let mut canvas = canvas.clipped(clip);
    let mut canvas = canvas.moved(scene.origin);
    let mut canvas = canvas.scaled(scene.scale);
    let cells = [0, 4 | scene.flips << 13, 3, 99, 3, 3].map(Cell::from_bits);
    let window = TileWindow::new(scene.areas[0], scene.places[0]);
    let style = TextStyle::new(&FONT, format.encode([255; 3]));
    canvas.fill(scene.areas[1], format.encode([0; 3]));
    canvas.tiles(
        &TileArt::new(&TILES, |_, color| format.encode(color)),
        &TileMap::new(3, 1, &cells, &[]),
        window,
    );
    canvas.sprite(
        &Sprite::new(3, 2, &[[[255, 0, 0, 255], [9, 9, 9, 0]]; 3].concat(), &[1]),
        scene.places[1],
        0,
    );
    canvas.text(&style, scene.places[2], "T?\n0");
    canvas.number(&style.proportional(1), scene.places[3], -10, 0);
    pixels
        .into_iter()
        .map(|pixel| format.decode(pixel))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_clip_leaves_the_outside_alone_and_the_inside_the_same(scene in scene(), clip in rect()) {
        let whole = draw(Rgba, SCREEN, SCREEN, &scene);
        for (offset, pixel) in (0..).zip(draw(Rgba, SCREEN, clip, &scene)) {
            let is_inside = clip.contains(Point::new(offset % SCREEN.right, offset / SCREEN.right));
            prop_assert_eq!(pixel, if is_inside { whole[offset as usize] } else { BACKGROUND });
        }
    }

    #[test]
    fn every_format_and_strips_give_the_same_picture(scene in scene()) {
        let whole = draw(Rgba, SCREEN, SCREEN, &scene);
        prop_assert_eq!(&draw(Rgb565, SCREEN, SCREEN, &scene), &whole);
        prop_assert_eq!(&draw(Indexed(&PALETTE), SCREEN, SCREEN, &scene), &whole);
        let strips = [0, 4, 8, 12].map(|top| draw(Rgb565Swapped, Rect::new(0, top, SCREEN.right, 4), SCREEN, &scene));
        prop_assert_eq!(strips.concat(), whole);
    }
}
