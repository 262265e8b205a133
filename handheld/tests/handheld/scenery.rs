//! What a pack carries of its world's materials, air and sprites.

use glam::Vec2;
use skyridge_handheld::Device;
use skyridge_handheld::host::{Note, Options, Packed, Place, SpriteRule};
use skyridge_terrain::Edges;
use skyridge_textures::{Picture, Sprite};

use crate::{ART, map};

const MAGENTA: [u8; 3] = [220, 0, 220];

/// A hill of 30 units, on wrapping land of 256.
fn pack<'a>(change: impl FnOnce(&mut Options<'a>)) -> Packed {
    let mut options = Options::default();
    change(&mut options);
    let hill = map(256, 256, |x, y| {
        30_u32.saturating_sub(x.abs_diff(128).max(y.abs_diff(128)) / 2)
    });
    Packed::new(Device::Gba, &hill.with_edges(Edges::Wrap), &options, &ART)
}

fn magenta(world: &Packed) -> usize {
    let is_magenta = |&&[red, green, blue, _]: &&[u8; 4]| red.min(blue) > green.saturating_add(50);
    world
        .preview(&ART, false)
        .to_rgba()
        .iter()
        .filter(is_magenta)
        .count()
}

fn sprite(color: [u8; 3]) -> Sprite<'static> {
    let picture = Picture::from_rgba(6, 8, vec![[color[0], color[1], color[2], 255]; 48]).unwrap();
    Sprite::from_picture(&picture)
}

#[test]
fn a_material_shows_in_its_colour_and_by_its_line() {
    assert_eq!(magenta(&pack(|_| ())), 0);
    assert!(magenta(&pack(|options| options.materials.colors[1] = Some(MAGENTA))) > 4000);
    let [low, usual, none] = [Some(2.0), None, Some(99.0)].map(|line| {
        magenta(&pack(|options| {
            (options.materials.colors[4], options.materials.snow_line) = (Some(MAGENTA), line)
        }))
    });
    assert!(
        low > 2 * usual && usual > 50 && none == 0,
        "{low} {usual} {none}"
    );
}

#[test]
fn haze_hides_the_land() {
    let [clear, usual, thick] = [0.0, 1.0, 12.0].map(|haze| {
        magenta(&pack(|options| {
            (options.haze, options.materials.colors) = (haze, [Some(MAGENTA); 5])
        }))
    });
    assert!(
        clear > usual && usual > thick + 2000,
        "{clear} {usual} {thick}"
    );
}

#[test]
fn a_sprite_stands_where_it_was_put_and_scattered_ones_colour_the_ground() {
    let art = &sprite(MAGENTA);
    let seen = |place: Place, height: f32| {
        let rules = [SpriteRule { art, height, place }];
        magenta(&pack(|options| options.sprites = &rules))
    };
    // The flight starts toward the summit.
    assert!(seen(Place::Standing(Vec2::splat(128.0)), 12.0) > 100);
    assert_eq!(seen(Place::Standing(Vec2::ZERO), 12.0), 0);
    assert!(seen(Place::AlongTheWay { count: 1 }, 8.0) > 100);
    let scattered = |altitudes| {
        seen(
            Place::Scattered {
                count: 200_000,
                altitudes,
                max_slope: 60.0,
            },
            1.0,
        )
    };
    assert!(scattered(0.0..=99.0) > 10_000 && scattered(50.0..=99.0) == 0);
}

#[test]
fn sprites_for_which_there_is_no_room_are_noted() {
    let arts = [0, 1, 2, 3, 4].map(|red| sprite([red * 50, 0, 0]));
    let rules = arts.each_ref().map(|art| SpriteRule {
        art,
        height: 9.0,
        place: Place::Standing(Vec2::ZERO),
    });
    let world = pack(|options| (options.sprites, options.exaggeration) = (&rules, Some(1.0)));
    assert_eq!(world.notes(), [Note::SpritesLeftOut(1)]);
}
