//! Made-up land on the Earth, and files of it.

use std::f64::consts::PI;
use std::io::Cursor;
use std::path::PathBuf;

use skyridge::glam::DVec3;

use crate::{Sandbox, render::depth};

/// Of an SRTM tile.
pub const SIDE: usize = 1201;

/// Ranges up to about 3,000 m, with no seam at the poles or the 180th meridian.
pub fn mountains(latitude: f64, longitude: f64) -> f64 {
    let ((north, level), (sin, cos)) = (
        latitude.to_radians().sin_cos(),
        longitude.to_radians().sin_cos(),
    );
    let kilometres = DVec3::new(level * cos, level * sin, north) * 6371.0;
    let waves = [
        (0.031, 0.043, -0.027, 700.0),
        (-0.19, 0.11, 0.23, 420.0),
        (0.53, -0.71, 0.37, 210.0),
        (1.3, 1.7, -2.1, 70.0),
    ];
    1600.0
        + waves
            .iter()
            .map(|&(x, y, z, height)| kilometres.dot(DVec3::new(x, y, z)).sin() * height)
            .sum::<f64>()
}

pub fn hgt_name(south: i32, west: i32) -> String {
    let west = (west + 180).rem_euclid(360) - 180;
    format!(
        "{}{:02}{}{:03}.hgt",
        if south < 0 { 'S' } else { 'N' },
        south.abs(),
        if west < 0 { 'W' } else { 'E' },
        west.abs()
    )
}

pub fn hgt(south: i32, west: i32, height: impl Fn(f64, f64) -> f64) -> Vec<u8> {
    let sample = |cell: usize| {
        let [down, across] = [cell / SIDE, cell % SIDE].map(|index| index as f64 / 1200.0);
        (height(f64::from(south) + 1.0 - down, f64::from(west) + across).round() as i16)
            .to_be_bytes()
    };
    (0..SIDE * SIDE).flat_map(sample).collect()
}

/// An ESRI grid in degrees, from its south-western corner.
pub fn asc(
    [south, west]: [f64; 2],
    cells: usize,
    step: f64,
    height: impl Fn(f64, f64) -> f64,
) -> String {
    let row = |row: usize| {
        let latitude = south + ((cells - row) as f64 - 0.5) * step;
        (0..cells)
            .map(|column| {
                format!(
                    "{:.1} ",
                    height(latitude, west + (column as f64 + 0.5) * step)
                )
            })
            .collect::<String>()
            + "\n"
    };
    format!("ncols {cells}\nnrows {cells}\nxllcorner {west}\nyllcorner {south}\ncellsize {step}\n")
        + &(0..cells).map(row).collect::<String>()
}

/// The latitude and longitude of a place in a Web Mercator tile, whose corner is at whole numbers.
pub fn in_tile(zoom: u32, x: f64, y: f64) -> (f64, f64) {
    let tiles = f64::from(1 << zoom);
    (
        (PI * (1.0 - 2.0 * y / tiles)).sinh().atan().to_degrees(),
        x / tiles * 360.0 - 180.0,
    )
}

pub fn tile_at(zoom: u32, latitude: f64, longitude: f64) -> [u32; 3] {
    let [x, y] = [
        longitude / 360.0 + 0.5,
        0.5 - latitude.to_radians().tan().asinh() / (2.0 * PI),
    ]
    .map(|share| (share * f64::from(1 << zoom)) as u32);
    [zoom, x, y]
}

/// A PNG tile of 64 pixels a side.
pub fn tile([zoom, x, y]: [u32; 3], color: impl Fn(f64, f64) -> [u8; 3]) -> Vec<u8> {
    let picture = image::RgbImage::from_fn(64, 64, |column, row| {
        let (latitude, longitude) = in_tile(
            zoom,
            f64::from(x) + (f64::from(column) + 0.5) / 64.0,
            f64::from(y) + (f64::from(row) + 0.5) / 64.0,
        );
        color(latitude, longitude).into()
    });
    let mut bytes = Cursor::new(Vec::new());
    picture
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

pub fn terrarium(place: [u32; 3], height: impl Fn(f64, f64) -> f64) -> Vec<u8> {
    tile(place, |latitude, longitude| {
        let [_, rgb @ ..] =
            (((height(latitude, longitude) + 32_768.0) * 256.0) as u32).to_be_bytes();
        rgb
    })
}

pub fn real(name: &str) -> PathBuf {
    PathBuf::from(std::env::var("SKYRIDGE_TEST_DATA").expect("SKYRIDGE_TEST_DATA is set"))
        .join(name)
}

impl Sandbox {
    pub fn write_in(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.write(name, bytes);
    }

    /// The altitude of what is drawn at a latitude and longitude, seen straight down from 3,500 m.
    #[track_caller]
    pub fn drawn_altitude(&self, world: &str, latitude: f64, longitude: f64) -> f32 {
        3500.0
            - depth(
                self,
                &format!(
                    "{world} --at-latlon {latitude},{longitude},3500 --look 0,-90,0 --fov 10 --size 33x33 --far 20000"
                ),
            )[33 * 33 / 2]
    }
}
