//! The fixed-point renderer.

mod accuracy;
mod billboards;
mod numbers;

use skyridge_renderer::reduced::kernel::Kernel;
use skyridge_renderer::reduced::{
    Billboard, Camera, Detail, Fixed, FogRamps, Frame, Land, Plane, SIDE, Sky,
};

const SKY: u16 = u16::MAX;

/// Ramps that leave an index as it is.
fn plain_ramps() -> FogRamps {
    [std::array::from_fn(|index| index as u16); _]
}

fn plane(value: impl Fn(usize, usize) -> u8) -> Box<Plane> {
    let cells: Vec<u8> = (0..SIDE * SIDE)
        .map(|cell| value(cell % SIDE, cell / SIDE))
        .collect();
    cells.try_into().unwrap()
}

fn fixed(number: f64) -> Fixed {
    Fixed::from_bits((number * 65_536.0).round() as i32)
}

fn camera([x, y, altitude]: [f64; 3]) -> Camera {
    let mut camera = Camera::default();
    (camera.x, camera.y, camera.altitude) = (fixed(x), fixed(y), fixed(altitude));
    camera
}

/// The picture's columns.
fn render<K: Kernel>(
    land: Land,
    billboards: &[Billboard],
    camera: &Camera,
    detail: &Detail,
) -> Vec<Vec<u16>> {
    let sky = Sky::new(&[SKY], 1, 0);
    let mut frame = Frame::new(land, sky, billboards.iter().copied(), camera, detail);
    let column = |ray| {
        let mut column = vec![0xdead; detail.rows()];
        frame.draw_column::<K>(ray, &mut column);
        column
    };
    (0..detail.rays()).map(column).collect()
}
