use std::path::PathBuf;

use glam::{UVec2, Vec2, uvec2, vec3};
use skyridge_reference::View;
use skyridge_renderer::{
    Billboard, Camera, Frame, MaterialTextures, Materials, Renderer, Scatter, Scene, Style, Sun,
};
use skyridge_terrain::{Edges, Heightmap, diamond_square};
use skyridge_textures::{Picture, Sprite, Texture};

pub const STYLES: [Style; 2] = [Style::Classic, Style::Smooth];

pub struct Shot {
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
    pub depths: Vec<f32>,
}

impl Shot {
    pub fn take(
        renderer: &mut Renderer,
        scene: &Scene,
        camera: &Camera,
        time: f64,
        [width, height]: [u32; 2],
    ) -> Self {
        let count = (width * height) as usize;
        let (mut pixels, mut depths) = (vec![[7; 4]; count], vec![f32::NAN; count]);
        renderer
            .render(
                scene,
                camera,
                time,
                Frame::new(&mut pixels, width, height).with_depth(&mut depths),
            )
            .unwrap();
        Self {
            size: uvec2(width, height),
            pixels,
            depths,
        }
    }

    pub fn index(&self, point: Vec2) -> usize {
        assert!(
            point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size.as_vec2()).all(),
            "{point} is outside"
        );
        point.y as usize * self.size.x as usize + point.x as usize
    }

    /// The largest difference of a channel, pixel by pixel.
    pub fn differences(&self, other: &[[u8; 4]]) -> impl Iterator<Item = u8> {
        assert_eq!(self.pixels.len(), other.len());
        self.pixels
            .iter()
            .zip(other)
            .map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap())
    }
}

pub fn renderer(style: Style, plain: bool) -> Renderer {
    let mut renderer = Renderer::new();
    (renderer.style, renderer.plain) = (style, plain);
    renderer
}

pub fn view(camera: &Camera, [width, height]: [u32; 2]) -> View {
    View {
        eye: camera.position.as_dvec3(),
        heading: camera.heading.into(),
        pitch: camera.pitch.into(),
        roll: camera.roll.into(),
        fov: camera.fov.into(),
        far: camera.far.into(),
        width: width as usize,
        height: height as usize,
    }
}

/// A map of cells one unit wide, whose altitudes are from 0 to 255.
pub fn shaped(width: u32, height: u32, altitude: impl Fn(u32, u32) -> f32) -> Heightmap {
    let samples = (0..width * height)
        .map(|index| (altitude(index % width, index / width) * 257.0).round() as u16);
    Heightmap::new(width, height, samples.collect()).unwrap()
}

/// Wrapping hills, 256 cells wide and 60 high.
pub fn hills() -> Heightmap {
    let mut samples = vec![0_u16; 256 * 256];
    diamond_square(&mut samples, 5, 128);
    let map = Heightmap::new(256, 256, samples)
        .unwrap()
        .with_edges(Edges::Wrap)
        .smoothed(2);
    let (low, high) = map.sample_range().into_inner();
    let scale = 60.0 / f32::from(high - low);
    map.with_offset_and_scale(-f32::from(low) * scale, scale)
}

pub fn above(map: &Heightmap, place: Vec2, height: f32) -> Camera {
    Camera::new(place.extend(map.altitude_at(place).unwrap_or(0.0) + height))
}

pub fn painted(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    Picture::from_rgba(
        width,
        height,
        (0..width * height)
            .map(|index| color(index % width, index / width))
            .collect(),
    )
    .unwrap()
}

pub fn square(color: [u8; 4]) -> Sprite<'static> {
    Sprite::from_picture(&painted(8, 8, |_, _| color))
}

/// Speckled textures of the usual colours.
pub fn materials(map: &Heightmap) -> Materials {
    let [sand, grass, forest, rock, snow] = &[
        [180, 165, 130],
        [95, 120, 55],
        [50, 75, 40],
        [125, 120, 115],
        [210, 215, 225],
    ]
    .map(|[red, green, blue]: [u8; 3]| {
        let speckle = |x: u32, y: u32| {
            (((x * 31 + y * 57 + x * y).wrapping_mul(2_654_435_761) >> 24) % 24) as u8
        };
        let picture = painted(64, 64, |x, y| {
            [
                red + speckle(x, y),
                green + speckle(x, y),
                blue + speckle(x, y),
                255,
            ]
        });
        Texture::from_picture(&picture, &mut Vec::new()).unwrap()
    });
    Materials::new(
        MaterialTextures {
            sand,
            grass,
            forest,
            rock,
            snow,
        },
        map,
    )
}

pub fn covered(map: Heightmap) -> Scene {
    let mut scene = Scene::new(map);
    scene.set_materials(Some(materials(scene.heightmap())));
    scene
}

/// Hills with water, trees and a kite.
pub fn lakeland(edges: Edges) -> Scene {
    let mut scene = covered(hills().with_edges(edges));
    scene.set_water(Some(18.0));
    scene.set_sun(Sun::new(130.0, 22.0));
    let cone = Sprite::from_picture(&painted(16, 32, |x, y| {
        [
            30,
            70 + y as u8,
            40,
            if x.abs_diff(8) * 4 < y { 255 } else { 0 },
        ]
    }));
    let (tree, kite) = (
        scene.add_sprite(&cone),
        scene.add_sprite(&square([230, 40, 40, 160])),
    );
    scene.scatter(&Scatter::new(tree, 600, 5.0));
    scene
        .billboards_mut()
        .push(Billboard::flying(kite, vec3(150.0, 130.0, 50.0), 5.0));
    scene
}

/// The standard benchmark's scene and poses.
pub fn benchmark() -> (Scene, Vec<Camera>) {
    let folder =
        PathBuf::from(std::env::var_os("SKYRIDGE_TEST_DATA").expect("SKYRIDGE_TEST_DATA is set"))
            .join("bench");
    let picture = |name: &str| Picture::decode(&std::fs::read(folder.join(name)).unwrap()).unwrap();
    let heights = picture("andorra-height.png");
    let mut scene =
        Scene::new(shaped(1024, 1024, |x, y| heights.rgba(x, y)[0].into()).with_edges(Edges::Wrap));
    scene.set_color_map(Some(&picture("andorra-color.gif")));
    let table = std::fs::read_to_string(folder.join("poses.csv")).unwrap();
    let poses = table.lines().skip(1).map(|line| {
        let values: Vec<f32> = line
            .split(',')
            .map(|value| value.parse().unwrap())
            .collect();
        Camera::new(glam::Vec3::from_slice(&values[1..])).with_look(values[4], values[5], values[6])
    });
    (scene, poses.collect())
}
