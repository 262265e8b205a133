use proptest::prelude::*;
use skyridge_renderer::reduced::kernel::{Blocks, Smooth};
use skyridge_renderer::reduced::{Angle, Billboard, Detail, Fixed, Frame, Land, Sky};
use skyridge_textures::{Palette, Texture};

use crate::{SKY, camera, fixed, plain_ramps, plane, render};

#[test]
fn sines_and_degrees_are_right_at_every_angle() {
    for angle in 0..=u16::MAX {
        let turns = f64::from(angle) / 65_536.0;
        let sine = f64::from(Angle(angle).sin().to_bits()) / 65_536.0;
        assert!(
            (sine - (turns * std::f64::consts::TAU).sin()).abs() < 1.0 / 4000.0,
            "{angle}"
        );
        let off = (f64::from(Angle(angle).degrees()) - turns * 360.0).abs();
        assert!(off.min(360.0 - off) < 0.51, "{angle}");
    }
}

#[test]
fn fog_thickens_evenly_to_the_far_distance() {
    let (flat, detail) = (
        plane(|_, _| 0),
        Detail::new([1, 400], [200, 200]).with_steps(1, 1, &[], 512),
    );
    let ramps = std::array::from_fn(|level| [level as u16; 256]);
    let land = Land::new(&flat, &flat, &ramps, Fixed::from_int(4));
    let column = &render::<Blocks>(land, &[], &camera([0.0, 0.0, 30.0]), &detail)[0];
    for (row, &pixel) in column.iter().enumerate().skip(200) {
        let distance = 30.0 * 200.0 / (row as f64 - 199.5);
        let level = if pixel == SKY { 16.0 } else { f64::from(pixel) };
        assert!(
            (level + 0.5 - (distance / 32.0).min(16.0)).abs() < 0.55,
            "row {row}: {pixel}"
        );
    }
}

#[test]
fn covering_the_bottom_leaves_the_rest_of_flat_ground_as_it_was() {
    let (flat, colors, ramps) = (plane(|_, _| 0), plane(|x, y| (x + y) as u8), plain_ramps());
    let land = Land::new(&flat, &colors, &ramps, Fixed::from_int(4));
    let (camera, detail) = (camera([5.0, 9.0, 10.0]), Detail::new([1, 60], [40, 40]));
    let mut frame = Frame::new(land, Sky::new(&[SKY], 1, 0), [], &camera, &detail);
    let mut column = [7; 60];
    frame.cover_bottom(10);
    frame.draw_column::<Blocks>(0, &mut column);
    assert_eq!(
        column[..50],
        render::<Blocks>(land, &[], &camera, &detail)[0][..50]
    );
    assert_eq!(column[50..], [7; 10]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Tests are built with overflow checks.
    #[test]
    fn any_allowed_view_fills_every_pixel_without_overflow(
        (x, y, odometer, heading) in any::<(i32, i32, i32, u16)>(),
        (scale, levels) in (1.0..64.0, prop_oneof![0.0..300.0, 0.0..16_000.0]),
        (pitch, bank) in (-1.0..1.0, -0.5..0.5),
        (rays, rows) in (1_u16..40, 1_u16..60),
        (first_step, doublings) in prop::sample::select(vec![(1, &[][..]), (1, &[3, 9, 10, 400][..]), (4, &[40, 600][..])]),
        sprites in prop::collection::vec((-40.0..40.0, -40.0..40.0, -20.0..20.0, 0.0..64.0), 0..12),
    ) {
        let (heights, ramps) = (plane(|x, y| (x * x + 7 * y) as u8), plain_ramps());
        let land = Land::new(&heights, &heights, &ramps, fixed(scale));
        let mut camera = camera([0.0, 0.0, levels / scale]);
        [camera.x, camera.y, camera.odometer] = [x, y, odometer].map(Fixed::from_bits);
        (camera.heading, camera.pitch, camera.bank) = (Angle(heading), fixed(pitch), fixed(bank));
        let texture = Texture::new(2, 2, &[1, 0, 2, 3], Palette::new(&[], Some(0)));
        let billboards: Vec<_> = sprites.iter().map(|&(x, y, up, size)| {
            let center = [camera.x + fixed(x), camera.y + fixed(y), camera.altitude + fixed(up)];
            Billboard::new(center, fixed(size), &texture, &ramps)
        }).collect();
        let detail = Detail::new([rays, rows], [rays, rows]).with_steps(4, first_step, doublings, 512);
        for picture in [render::<Blocks>, render::<Smooth>].map(|render| render(land, &billboards, &camera, &detail)) {
            prop_assert!(!picture.concat().contains(&0xdead));
        }
    }
}
