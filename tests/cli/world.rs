//! Colour maps and places on Earth.

use std::fs::File;

use skyridge::{
    glam::{DVec2, vec2},
    world::{Description, TerrainSource, World},
};
use tiff::{
    encoder::{TiffEncoder, colortype::RGB8},
    tags::Tag,
};

use crate::{Sandbox, mean_difference};

/// From 10 to 10.04 degrees east and from 60 to 60.02 north.
const TERRAIN: &str =
    "ncols 4\nnrows 2\nxllcorner 10\nyllcorner 60\ncellsize 0.01\n1 2 3 4\n5 6 7 8\n";

const WGS_84: [u16; 12] = [1, 1, 0, 2, 1024, 0, 1, 2, 2048, 0, 1, 4326];

/// A 100x100 picture of 0.001 degrees a pixel, whose red is its column and whose green is its row.
fn satellite_picture(sandbox: &Sandbox, [west, north]: [f64; 2], keys: [u16; 12]) {
    let mut encoder = TiffEncoder::new(File::create(sandbox.path("sat.tif")).unwrap()).unwrap();
    let mut picture = encoder.new_image::<RGB8>(100, 100).unwrap();
    let tags = picture.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[0.001, 0.001, 0.0][..])
        .unwrap();
    tags.write_tag(
        Tag::ModelTiepointTag,
        &[0.0, 0.0, 0.0, west, north, 0.0][..],
    )
    .unwrap();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &keys[..]).unwrap();
    let pixels: Vec<u8> = (0..100)
        .flat_map(|y| (0..100).flat_map(move |x| [x, y, 200]))
        .collect();
    picture.write_data(&pixels).unwrap();
}

fn load(sandbox: &Sandbox, colormap: Option<&str>) -> World {
    sandbox.write("a.asc", TERRAIN);
    let mut description = Description::new(TerrainSource::File(sandbox.path("a.asc")));
    description.color_map = colormap.map(|name| sandbox.path(name));
    description.load().unwrap()
}

#[test]
fn a_satellite_picture_is_placed_by_its_coordinates() {
    let sandbox = Sandbox::new();
    satellite_picture(&sandbox, [9.97, 60.07], WGS_84);
    let picture = load(&sandbox, Some("sat.tif")).color_map.unwrap();
    assert_eq!((picture.width(), picture.height()), (40, 20));
    assert_eq!(
        [picture.rgba(0, 0), picture.rgba(39, 19)],
        [[30, 50, 200, 255], [69, 69, 200, 255]]
    );

    satellite_picture(&sandbox, [10.02, 60.07], WGS_84);
    let world = load(&sandbox, Some("sat.tif"));
    assert!(
        world
            .remarks
            .last()
            .unwrap()
            .to_string()
            .contains("covers 50%")
    );
    let picture = world.color_map.unwrap();
    assert_eq!(
        [picture.rgba(5, 0), picture.rgba(25, 0)],
        [[128, 128, 128, 0], [5, 50, 200, 255]]
    );
}

#[test]
fn a_satellite_picture_of_elsewhere_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asc", TERRAIN);
    satellite_picture(&sandbox, [20.0, 60.07], WGS_84);
    assert!(
        sandbox
            .exits(1, "info a.asc --colormap sat.tif")
            .err
            .contains("beside the terrain")
    );
    satellite_picture(
        &sandbox,
        [5e5, 6e6],
        [1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32632],
    );
    sandbox.refuses(1, "info a.asc --colormap sat.tif", "beside the terrain");
}

#[test]
fn a_satellite_picture_in_another_system_is_reprojected() {
    let sandbox = Sandbox::new();
    let mercator = |longitude: f64, latitude: f64| {
        [longitude.to_radians(), latitude.to_radians().tan().asinh()]
            .map(|angle| angle * 6_378_137.0)
    };
    let [west, north] = mercator(9.99, 60.03);
    let ramps = image::RgbImage::from_fn(100, 100, |x, y| [2 * x as u8, 2 * y as u8, 200].into());
    ramps.save(sandbox.path("sat.png")).unwrap();
    let place = format!(
        "<PAMDataset><SRS>EPSG:3857</SRS><GeoTransform>{west},80,0,{north},0,-80</GeoTransform></PAMDataset>"
    );
    sandbox.write("sat.png.aux.xml", place);
    let picture = load(&sandbox, Some("sat.png")).color_map.unwrap();
    let (width, height) = (picture.width(), picture.height());
    for (x, y) in [(0, 0), (width / 2, height / 3), (width - 1, height - 1)] {
        let share = |pixel: u32, all: u32| (f64::from(pixel) + 0.5) / f64::from(all);
        let at = mercator(
            10.0 + 0.04 * share(x, width),
            60.02 - 0.02 * share(y, height),
        );
        let expected = [at[0] - west, north - at[1]].map(|metres| metres / 40.0 - 1.0);
        let [red, green, 200, 255] = picture.rgba(x, y) else {
            panic!("({x}, {y}) is not covered")
        };
        assert!(
            (f64::from(red) - expected[0]).abs() < 0.8
                && (f64::from(green) - expected[1]).abs() < 0.8
        );
    }
}

#[test]
fn a_colour_map_s_alpha_shows_the_materials_or_else_grey() {
    let sandbox = Sandbox::with_land();
    for (name, alpha) in [("clear.png", 0), ("half.png", 128), ("solid.png", 255)] {
        let red = image::RgbaImage::from_pixel(64, 64, [250, 0, 0, alpha].into());
        red.save(sandbox.path(name)).unwrap();
    }
    let view = |flags: &str| {
        sandbox.picture(&format!(
            "hills.png --at 32,32,400 --look 0,-90,0 --fov 8 --haze 0 {flags}"
        ))
    };
    let [clear, half, solid] =
        ["clear", "half", "solid"].map(|name| view(&format!("--colormap {name}.png")));
    let between: Vec<u8> = clear
        .iter()
        .zip(&solid)
        .map(|(a, b)| a.midpoint(*b))
        .collect();
    assert!(mean_difference(&clear, &view("")) < 2.0);
    assert!(mean_difference(&half, &between) < 2.0 && mean_difference(&clear, &solid) > 30.0);
    assert!(
        view("--colormap clear.png --plain")
            .chunks(4)
            .all(|pixel| pixel == [128, 128, 128, 255])
    );
}

/// 40x40 cells of 30 m, whose centre is at a place in a system, and whose top is turned anticlockwise.
fn turned_land(sandbox: &Sandbox, code: u16, centre: DVec2, degrees: f64) {
    let heights = image::GrayImage::from_fn(40, 40, |x, y| [(x + 2 * y) as u8].into());
    heights.save(sandbox.path("a.png")).unwrap();
    let across = DVec2::from_angle(degrees.to_radians()) * 30.0;
    let down = -across.perp();
    let corner = centre - 20.0 * (across + down);
    let terms =
        [corner.x, across.x, down.x, corner.y, across.y, down.y].map(|term| term.to_string());
    let place = format!(
        "<PAMDataset><SRS>EPSG:{code}</SRS><GeoTransform>{}</GeoTransform></PAMDataset>",
        terms.join(",")
    );
    sandbox.write("a.png.aux.xml", place);
}

#[test]
fn on_a_projected_or_turned_grid_headings_at_a_latitude_count_from_true_north() {
    let sandbox = Sandbox::new();
    // The second is on the Antarctic grid, where north at 90 degrees east is to the right.
    for (code, centre, turn, place, north) in [
        (32632, [5e5, 0.0], 25.0, "0,9", 25),
        (3031, [2_082_760.108, 0.0], 0.0, "-71,90", 90),
    ] {
        turned_land(&sandbox, code, centre.into(), turn);
        let by_place = sandbox.picture(&format!("a.png --at-latlon {place},400 --look 10,-40,0"));
        let by_grid = |heading: i32| {
            sandbox.picture(&format!("a.png --at 600,600,400 --look {heading},-40,0"))
        };
        assert!(mean_difference(&by_place, &by_grid(10 + north)) < 0.2);
        assert!(mean_difference(&by_place, &by_grid(10)) > 2.0);
    }
}

#[test]
fn a_file_beside_the_terrain_is_no_output() {
    let sandbox = Sandbox::new();
    sandbox.write("h.asc", TERRAIN);
    sandbox.write("h.prj", "Projection GEOGRAPHIC");
    sandbox.refuses(2, "record h.asc --save-path h.prj", "is an input");
    assert_eq!(sandbox.read("h.prj"), b"Projection GEOGRAPHIC");
}

#[test]
fn latitude_and_longitude_give_a_world_position() {
    let world = load(&Sandbox::new(), None);
    let position = world.position_at(60.015, 10.025).unwrap();
    assert!((position / world.heightmap.cell_size()).abs_diff_eq(vec2(2.5, 0.5), 1e-5));
    assert!((world.heightmap.altitude_at(position).unwrap() - 3.0).abs() < 1e-3);
    assert!(
        world
            .position_at(10.025, 60.015)
            .unwrap_err()
            .to_string()
            .contains("latitude first")
    );
    assert!(
        Description::default()
            .load()
            .unwrap()
            .position_at(0.0, 0.0)
            .is_err()
    );
}

#[test]
fn a_classic_pair_has_cells_of_two_and_other_pictures_are_stretched() {
    let sandbox = Sandbox::new();
    sandbox.run("generate -o height.png --size 512");
    let mut encoder = png::Encoder::new(
        File::create(sandbox.path("paletted.png")).unwrap(),
        1024,
        1024,
    );
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(vec![10, 200, 30]);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&vec![0; 1 << 20])
        .unwrap();
    image::RgbImage::new(1024, 1024)
        .save(sandbox.path("true.png"))
        .unwrap();
    image::RgbImage::new(30, 20)
        .save(sandbox.path("wide.jpg"))
        .unwrap();

    assert!(
        sandbox
            .run("info height.png --colormap paletted.png")
            .err
            .starts_with("note: 512x512")
    );
    assert_eq!(
        sandbox.info("height.png --colormap paletted.png")["cell_size"][0],
        2.0
    );
    assert_eq!(
        sandbox.info("height.png --colormap paletted.png --cell-size 3")["cell_size"][0],
        3.0
    );
    assert_eq!(
        sandbox.info("height.png --colormap true.png")["cell_size"][0],
        1.0
    );
    assert!(
        !sandbox
            .run("info height.png --colormap true.png")
            .err
            .contains("proportions")
    );
    assert!(
        sandbox
            .run("info height.png --colormap wide.jpg")
            .err
            .contains("proportions")
    );
}

#[test]
fn valleys_are_green_unless_they_lie_above_the_trees() {
    let sandbox = Sandbox::new();
    let green_pixels = |floor: i16| {
        let altitude = |cell: usize| floor + 8 * (cell % 1201).saturating_sub(700) as i16;
        let tile = (0..1201 * 1201).flat_map(|cell| altitude(cell).to_be_bytes());
        sandbox.write("N35E076.hgt", tile.collect::<Vec<u8>>());
        let picture = sandbox.picture("N35E076.hgt --at 51000,50000,9000 --look 0,-90,0 --haze 0");
        let is_green = |pixel: &&[u8]| pixel[1] > pixel[0].max(pixel[2]).saturating_add(10);
        picture
            .chunks(picture.len() / (64 * 36))
            .filter(is_green)
            .count()
    };
    assert!(green_pixels(1500) > 64 * 36 / 2);
    assert_eq!(green_pixels(3500), 0);
}
