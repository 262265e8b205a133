use skyridge_renderer::reduced::kernel::{Blocks, Kernel, Smooth};
use skyridge_renderer::reduced::{Billboard, Detail, Fixed, Land};
use skyridge_textures::{Palette, Texture};

use crate::{SKY, camera, fixed, plain_ramps, plane, render};

const DETAIL: Detail = Detail::new([16, 12], [40, 40]).with_steps(1, 1, &[24, 48], 256);

/// Looks north from (100, 100), 5 cells up, past a wall 5 cells high on row 70 and west of the eye.
/// A billboard is a place, a size and one of two textures.
fn scene<K: Kernel>(billboards: &[([f64; 3], f64, usize)]) -> Vec<String> {
    let heights = plane(|x, y| {
        if (68..72).contains(&y) && x < 100 {
            20
        } else {
            0
        }
    });
    let (colors, ramps) = (plane(|_, _| 0), plain_ramps());
    let textures = [&[1, 2, 0, 3], &[9; 4]]
        .map(|indices| Texture::new(2, 2, indices, Palette::new(&[], Some(0))));
    let billboards: Vec<_> = (billboards.iter())
        .map(|&(center, size, texture)| {
            Billboard::new(center.map(fixed), fixed(size), &textures[texture], &ramps)
        })
        .collect();
    let land = Land::new(&heights, &colors, &ramps, Fixed::from_int(4));
    let columns = render::<K>(land, &billboards, &camera([100.0, 100.0, 5.0]), &DETAIL);
    let character = |pixel: u16| match pixel {
        SKY => ' ',
        0 => '.',
        _ => char::from(b'0' + pixel as u8),
    };
    let row = |row: usize| {
        columns
            .iter()
            .map(|column| character(column[row]))
            .collect()
    };
    (2..10).map(row).collect()
}

#[test]
fn a_billboard_in_front_of_a_hill_is_whole_but_for_index_0() {
    let expected = [
        "                ",
        "     111222     ",
        "     111222     ",
        "     111222     ",
        "........333     ",
        "........333.....",
        "........333.....",
        "................",
    ];
    assert_eq!(scene::<Blocks>(&[([100.0, 80.0, 5.0], 3.0, 0)]), expected);
}

#[test]
fn a_hill_hides_one_behind_it_and_a_near_one_hides_a_far_one() {
    let (far, near) = (([100.0, 60.0, 5.0], 6.0, 1), ([102.0, 80.0, 6.0], 2.0, 0));
    let expected = [
        "          1122  ",
        "     999991122  ",
        "     999999 33  ",
        "     999999 33  ",
        "........999     ",
        "........999.....",
        "........999.....",
        "................",
    ];
    for order in [[far, near], [near, far]] {
        assert_eq!(scene::<Blocks>(&order), expected);
        // Bilinear heights round off the end of the wall.
        let rounded = expected.map(|row| row.replace("........999 ", ".......9999 "));
        assert_eq!(scene::<Smooth>(&order), rounded);
    }
}

#[test]
fn a_billboard_repeats_with_the_land() {
    let at = |x: f64, y: f64| scene::<Blocks>(&[([x, y, 5.0], 3.0, 0)]);
    assert_eq!(at(100.0 - 256.0, 80.0 + 512.0), at(100.0, 80.0));
}

#[test]
fn billboards_change_no_pixel_of_the_ground() {
    let (heights, colors) = (
        plane(|x, y| (x * 3 + y * y / 64) as u8 / 2),
        plane(|x, y| (x ^ y) as u8),
    );
    let ramps =
        std::array::from_fn(|level| std::array::from_fn(|index| (level << 8 | index) as u16));
    let land = Land::new(&heights, &colors, &ramps, Fixed::from_int(4));
    let unseen = Texture::new(1, 1, &[0], Palette::new(&[], Some(0)));
    let detail = Detail::new([8, 200], [40, 200]).with_steps(2, 1, &[32, 64, 100], 512);
    for step in 0..64 {
        let mut camera = camera([0.0, 0.0, 40.0]);
        camera.odometer = fixed(f64::from(step) * 0.3);
        let billboard = |ahead: f64| {
            let center = [0.0, -ahead - f64::from(step) / 4.0, 40.0].map(fixed);
            Billboard::new(center, fixed(40.0), &unseen, &ramps)
        };
        let billboards = [24.0, 58.0, 92.0, 120.0].map(billboard);
        assert!(
            render::<Blocks>(land, &billboards, &camera, &detail)
                == render::<Blocks>(land, &[], &camera, &detail)
        );
    }
}
