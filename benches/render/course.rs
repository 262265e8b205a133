//! A 1024x1024 map that both the textbook and Skyridge can draw, and level poses over it.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use skyridge::{
    Camera, Scene,
    glam::{Vec2, vec3},
    terrain::{Algorithm, Edges, Generator, Heightmap},
    textures::Picture,
    world::built_in,
};
use skyridge_reference::{View, textbook};

use crate::race::{HEIGHT, WIDTH};

const SIDE: u32 = 1024;

pub struct Course {
    heights: Vec<u8>,
    colors: Picture,
    pub poses: Vec<Camera>,
}

impl Course {
    pub fn standard(folder: &Path) -> Result<Self> {
        let read = |name: &str| {
            fs::read(folder.join(name))
                .with_context(|| format!("cannot read {name} in {}", folder.display()))
        };
        let table = read("poses.csv")?;
        let poses = csv::Reader::from_reader(&table[..])
            .into_deserialize()
            .map(|row| {
                let [_, x, y, altitude, heading, pitch, roll]: [f32; 7] = row?;
                Ok(Camera::new(vec3(x, y, altitude)).with_look(heading, pitch, roll))
            });
        Ok(Self {
            heights: Picture::decode(&read("andorra-height.png")?)?
                .to_rgba()
                .iter()
                .map(|pixel| pixel[0])
                .collect(),
            colors: Picture::decode(&read("andorra-color.gif")?)?,
            poses: poses.collect::<Result<_>>()?,
        })
    }

    /// Diamond-square, with poses 25 and 120 units above the ground, as the standard ones are.
    pub fn generated() -> Result<Self> {
        let land = Generator::new(Algorithm::DiamondSquare, 1)
            .with_size(SIDE)
            .generate()?;
        let (low, high) = land.sample_range().into_inner();
        let heights: Vec<u8> = land
            .samples()
            .iter()
            .map(|&sample| (u32::from(sample - low) * 160 / u32::from(high - low)) as u8)
            .collect();
        let colors = heights
            .iter()
            .zip(land.samples())
            .map(|(&height, &sample)| [height, 90 + height / 2, sample as u8 / 4, 255]);
        let poses = (0..48).map(|pose| {
            let place = Vec2::new(pose as f32 * 0.618, pose as f32 / 48.0).fract() * SIDE as f32;
            let ground = heights[place.y as usize * SIDE as usize + place.x as usize];
            Camera::new(place.extend(f32::from(ground) + [25.0, 120.0][pose % 2])).with_look(
                4.0 + 37.5 * pose as f32,
                0.0,
                0.0,
            )
        });
        Ok(Self {
            colors: Picture::from_rgba(SIDE, SIDE, colors.collect())?,
            poses: poses.collect(),
            heights,
        })
    }

    fn heightmap(&self) -> Heightmap {
        let samples = self
            .heights
            .iter()
            .map(|&height| u16::from(height) * 257)
            .collect();
        Heightmap::new(SIDE, SIDE, samples)
            .expect("the map is 1024x1024")
            .with_edges(Edges::Wrap)
    }

    pub fn scene(&self) -> Scene {
        let mut scene = Scene::new(self.heightmap());
        scene.set_color_map(Some(&self.colors));
        scene
    }

    pub fn scene_with_materials(&self) -> Scene {
        let mut scene = Scene::new(self.heightmap());
        scene.set_materials(Some(built_in::materials(scene.heightmap())));
        scene
    }

    /// Draws a pose into a frame of its own.
    pub fn textbook(&self) -> impl FnMut(usize, &mut [[u8; 4]]) + Send {
        let map = textbook::Map::new(
            SIDE as usize,
            self.heights.clone(),
            self.colors
                .to_rgba()
                .into_iter()
                .map(u32::from_le_bytes)
                .collect(),
        );
        let (width, height) = (WIDTH as usize, HEIGHT as usize);
        let mut frame = vec![0; width * height];
        move |pose, _| {
            let Camera {
                position,
                heading,
                fov,
                far,
                ..
            } = self.poses[pose];
            let view = View {
                eye: position.as_dvec3(),
                heading: heading.into(),
                pitch: 0.0,
                roll: 0.0,
                fov: fov.into(),
                far: far.into(),
                width,
                height,
            };
            map.render(&view, 0xFFE0_B890, std::hint::black_box(&mut frame));
        }
    }
}
