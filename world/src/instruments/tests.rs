use std::time::Duration;

use glam::Vec3;
use skyridge_terrain::Edges;
use skyridge_textures::{Cell, Palette};

use super::theme::Ink;
use super::*;

const SKY: [u8; 4] = [90, 140, 220, 255];
const KEYS: [(&str, &str); 2] = [("W", "Fly"), ("Esc", "Quit")];
const QUARTERS: [[u8; 4]; 4] = [
    [200, 0, 0, 255],
    [0, 200, 0, 255],
    [0, 0, 200, 255],
    [200, 0, 200, 255],
];

/// A plain of 640 by 640 units with a colour for each quarter.
fn quartered(edges: Edges, water_level: Option<f32>) -> Instruments {
    let terrain = Heightmap::new(32, 64, vec![2570; 32 * 64]).unwrap();
    let terrain = terrain
        .with_cell_size(Vec2::new(20.0, 10.0))
        .with_edges(edges);
    Instruments::new(
        &terrain,
        Some(&Picture::from_rgba(2, 2, QUARTERS.into()).unwrap()),
        water_level,
    )
}

fn drawn(instruments: &Instruments, page: Page, data: FlightData) -> Vec<[u8; 4]> {
    let mut frame = vec![SKY; 320 * 240];
    instruments.draw(&mut frame, 320, page, &data);
    frame
}

fn at(x: f32, y: f32) -> FlightData {
    FlightData {
        position: Vec3::new(x, y, 50.0),
        ..FlightData::default()
    }
}

fn corners(frame: &[[u8; 4]], x: usize, y: usize, reach: usize) -> [[u8; 4]; 4] {
    [
        (x - reach, y - reach),
        (x + reach, y - reach),
        (x - reach, y + reach),
        (x + reach, y + reach),
    ]
    .map(|(x, y)| frame[y * 320 + x])
}

#[test]
fn the_fonts_have_all_of_printable_ascii_and_no_two_glyphs_alike() {
    for side in [240, 1080] {
        let face = Theme::for_screen(Rect::new(0, 0, side, side)).text;
        let picture = |character: char| {
            let mut pixels = vec![SKY; 16 * 20];
            face.write(
                &mut Canvas::new(&mut Frame::new(&mut pixels, 16).unwrap()),
                Point::new(0, 2),
                [255; 4],
                character,
            );
            pixels
        };
        let pictures: std::collections::HashSet<_> =
            (' '..='~').chain(['\u{2603}']).map(picture).collect();
        assert_eq!(pictures.len(), 95 + 1);
    }
}

#[test]
fn every_reading_shows_and_the_view_stays_clear() {
    let instruments = quartered(Edges::Wrap, None);
    let base = at(320.0, 320.0);
    let frame = drawn(&instruments, Page::Flight, base);
    assert!(frame[320 * 60..320 * 170].iter().all(|&pixel| pixel == SKY));
    for data in [
        at(330.0, 320.0),
        FlightData {
            position: base.position + Vec3::Z,
            ..base
        },
        FlightData {
            heading: 1.0,
            ..base
        },
        FlightData { pitch: 5.0, ..base },
        FlightData { roll: 5.0, ..base },
        FlightData { speed: 1.0, ..base },
        FlightData {
            height_above_ground: Some(40.0),
            ..base
        },
        FlightData {
            frame_time: Some(Duration::from_millis(4)),
            ..base
        },
    ] {
        assert!(drawn(&instruments, Page::Flight, data) != frame, "{data:?}");
    }
    let headed = |heading| {
        drawn(&instruments, Page::Flight, FlightData { heading, ..base })[..320 * 60].to_vec()
    };
    assert!(headed(-10.0) == headed(710.0));
}

#[test]
fn the_minimap_is_north_up_around_the_camera() {
    let minimap = |edges, x, y| {
        corners(
            &drawn(&quartered(edges, None), Page::Flight, at(x, y)),
            286,
            206,
            12,
        )
    };
    let [north_west, north_east, south_west, south_east] = QUARTERS;
    assert_eq!(minimap(Edges::Wrap, 320.0, 320.0), QUARTERS);
    assert_eq!(
        minimap(Edges::Wrap, -640.0, 0.0),
        [south_east, south_west, north_east, north_west]
    );
    let void = Ink::Panel.solid();
    assert_eq!(
        minimap(Edges::Clip, 0.0, 0.0),
        [void, void, void, north_west]
    );
}

#[test]
fn the_overhead_map_scrolls_and_wraps() {
    let instruments = quartered(Edges::Wrap, None);
    let scrolled = |x, y| {
        drawn(
            &instruments,
            Page::Map {
                offset: Vec2::new(x, y),
            },
            at(320.0, 320.0),
        )
    };
    let [north_west, north_east, south_west, south_east] = QUARTERS;
    assert_eq!(corners(&scrolled(0.0, 0.0), 160, 120, 36), QUARTERS);
    assert_eq!(
        corners(&scrolled(320.0, 0.0), 160, 120, 36),
        [north_east, north_west, south_east, south_west]
    );
    assert!(scrolled(64.0, 32.0) == scrolled(64.0 - 640.0, 32.0 + 1280.0));
}

#[test]
fn a_clipped_map_is_shown_whole_with_the_camera_in_its_place() {
    let page = Page::Map { offset: Vec2::ZERO };
    let frame = drawn(&quartered(Edges::Clip, None), page, at(640.0, 320.0));
    assert_eq!(corners(&frame, 160, 120, 70), QUARTERS);
    assert_eq!(
        (frame[120 * 320 + 10], frame[119 * 320 + 268]),
        (Ink::Panel.solid(), Ink::Accent.solid())
    );
    let flooded = drawn(&quartered(Edges::Clip, Some(11.0)), page, at(640.0, 320.0));
    assert_eq!(corners(&flooded, 160, 120, 70), [[20, 52, 120, 255]; 4]);
}

#[test]
fn a_long_table_of_keys_and_a_long_message_stay_on_the_screen() {
    let mut frames = [
        drawn(
            &quartered(Edges::Clip, None),
            Page::Help(&[("Key", "Action"); 36]),
            at(0.0, 0.0),
        ),
        vec![SKY; 320 * 240],
    ];
    draw_message(&mut frames[1], 320, &"a/long/path".repeat(400));
    for frame in frames {
        assert!(frame.contains(&Ink::Bright.solid()));
        assert!(
            frame[320 * 239..]
                .iter()
                .chain(frame[319..].iter().step_by(320))
                .all(|&pixel| pixel == SKY)
        );
    }
}

#[test]
fn a_tile_map_is_centred_at_a_whole_scale() {
    let tileset = Tileset::new(1, 1, &[0], Palette::new(&[[1, 2, 3]], None));
    let mut frame = [SKY; 6 * 2];
    draw_tile_map(
        &mut frame,
        6,
        &TileMap::new(2, 1, &[Cell::new(0), Cell::EMPTY], &[]),
        &tileset,
    );
    let tile = [1, 2, 3, 255];
    assert_eq!(frame, [[SKY, tile, tile, SKY, SKY, SKY]; 2].as_flattened());
}

#[test]
fn any_size_terrain_and_readings_leave_an_opaque_frame() {
    for (columns, rows, edges) in [
        (1, 1, Edges::Wrap),
        (5000, 1, Edges::Clip),
        (3, 7, Edges::Wrap),
    ] {
        let samples = (0..columns * rows)
            .map(|index| (index * 9000) as u16)
            .collect();
        let instruments = Instruments::new(
            &Heightmap::new(columns, rows, samples)
                .unwrap()
                .with_edges(edges),
            None,
            Some(20.0),
        );
        for (width, height) in [(0, 0), (1, 1), (2, 300), (301, 3), (57, 41), (1001, 681)] {
            for value in [0.0, -1e9, f32::MAX, f32::NEG_INFINITY, f32::NAN] {
                let (position, height_above_ground, frame_time) =
                    (Vec3::splat(value), Some(value), Some(Duration::MAX));
                let data = FlightData {
                    progress: None,
                    panorama: None,
                    lat_lon: Some((value.into(), value.into())),
                    north: value,
                    is_in_metres: true,
                    position,
                    heading: value,
                    pitch: value,
                    roll: value,
                    height_above_ground,
                    speed: value,
                    frame_time,
                    time: value.into(),
                };
                let mut frame = vec![SKY; width * height];
                for page in [
                    Page::Map {
                        offset: Vec2::splat(value),
                    },
                    Page::Flight,
                    Page::Help(&KEYS),
                    Page::Help(&[]),
                ] {
                    instruments.draw(&mut frame, width as u32, page, &data);
                }
                draw_message(&mut frame, width as u32, "Saved é.png\n\n  twice");
                assert!(frame.iter().all(|pixel| pixel[3] == 255));
            }
        }
    }
}

#[test]
fn the_attitude_indicator_has_blue_sky_over_brown_earth() {
    let [sky, earth] = [Ink::Sky, Ink::Earth].map(Ink::solid);
    assert!(sky[2] > sky[1] && sky[1] > sky[0], "{sky:?}");
    assert!(earth[0] > earth[1] && earth[1] > earth[2], "{earth:?}");
}
