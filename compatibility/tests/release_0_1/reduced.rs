use skyridge_renderer::reduced::kernel::{
    Blocks, CEILING, End, Kernel, Leg, MAX_STEPS, Ray, Smooth,
};
use skyridge_renderer::reduced::{
    Angle, Billboard, Camera, Detail, FOG_LEVELS, Fixed, FogRamps, Frame, Land, Plane, SIDE, Sky,
};
use skyridge_textures::{Palette, Texture};

const DETAIL: Detail = Detail::new([120, 80], [60, 60])
    .with_steps(2, 1, &[32, 64], 256)
    .with_coarse_fog();
const GROUND: u16 = 1;
const SKY: u16 = 2;
const BALLOON: u16 = 3;

/// A kernel of one's own, as a device has.
struct Checked;

impl Kernel for Checked {
    fn march(land: &Land, ray: &Ray, legs: &mut [Leg], column: &mut [u16]) -> End {
        let _: ([u32; 2], [u32; 2], [i32; 2], [i32; 3]) = (
            ray.packed(),
            ray.position,
            ray.stride,
            [ray.slope, ray.rise, ray.bend],
        );
        assert!(ray.height < CEILING && land.heights() == land.colors());
        for leg in &*legs {
            let _: (&[u16; 256], bool, u16) = (leg.ramp, leg.doubles, leg.rows_left);
            assert!(leg.steps <= MAX_STEPS);
        }
        let End {
            legs_begun,
            rows_left,
        } = Blocks::march(land, ray, legs, column);
        End {
            legs_begun,
            rows_left,
        }
    }

    fn copy(sky: &[u16], column: &mut [u16]) {
        Blocks::copy(sky, column);
    }
}

#[test]
fn fixed_point_numbers_add_up() {
    const HALF: Fixed = Fixed::ratio(1, 2);
    const { assert!(Fixed::from_bits(3 << 16).floor() == 3 && HALF.to_bits() == 1 << 15) };
    let mut sum = Fixed::ZERO + Fixed::from_int(8) * HALF - HALF * 2;
    sum += -HALF;
    sum -= HALF;
    assert_eq!((sum / 2) >> 1_u32, HALF);
    const EAST: Angle = Angle(0).turned(1 << 14);
    const {
        assert!(
            EAST.0 == 1 << 14
                && EAST.degrees() == 90
                && EAST.sin().floor() == 1
                && EAST.forward()[0].floor() == 1
        )
    };
}

#[test]
fn a_frame_shows_sky_a_billboard_and_land() {
    static FLAT: Plane = [0; SIDE * SIDE];
    static GROUNDS: FogRamps = [[GROUND; 256]; FOG_LEVELS];
    static BALLOONS: FogRamps = [[BALLOON; 256]; FOG_LEVELS];
    static ART: Texture = Texture::new(1, 1, &[1], Palette::new(&[[0; 3]; 2], None));
    const {
        assert!(
            DETAIL.rays() == 120
                && DETAIL.rows() == 80
                && DETAIL.focal()[0] == 60
                && DETAIL.far() == 256
        )
    };
    const { assert!(Frame::MAX_BILLBOARDS >= 6 && Land::MAX_LEVELS_PER_CELL.floor() >= 64) };

    let mut camera = Camera::default();
    [camera.x, camera.y, camera.altitude] = [50, 50, 10].map(Fixed::from_int);
    (camera.heading, [camera.pitch, camera.bank, camera.odometer]) = (Angle(0), [Fixed::ZERO; 3]);
    let land = Land::new(&FLAT, &FLAT, &GROUNDS, Land::MIN_LEVELS_PER_CELL);
    let balloon = Billboard::new(
        [50, 30, 15].map(Fixed::from_int),
        Fixed::from_int(4),
        &ART,
        &BALLOONS,
    );
    let mut frame = Frame::new(land, Sky::new(&[SKY], 1, 0), [balloon], &camera, &DETAIL);
    frame.cover_bottom(0);
    assert!(frame.steps() > 50);
    for draw in [Frame::draw_column::<Checked>, Frame::draw_column::<Smooth>] {
        let mut column = [0; DETAIL.rows()];
        draw(&mut frame, 60, &mut column);
        assert_eq!([column[0], column[25], column[79]], [SKY, BALLOON, GROUND]);
    }
}
