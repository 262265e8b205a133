//! Colour maps and places on Earth.

use std::fs::File;

use skyridge::{
    glam::vec2,
    world::{Description, TerrainSource, World},
};
use tiff::{
    encoder::{TiffEncoder, colortype::RGB8},
    tags::Tag,
};

use crate::Sandbox;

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
        [[128, 128, 128, 255], [5, 50, 200, 255]]
    );
}

#[test]
fn a_satellite_picture_of_elsewhere_or_in_another_system_is_refused() {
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
    let message = sandbox.exits(1, "info a.asc --colormap sat.tif").err;
    assert!(
        message.ends_with("gdalwarp -t_srs EPSG:4326 sat.tif warped.tif\n")
            && message.lines().count() == 2,
        "{message}"
    );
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
