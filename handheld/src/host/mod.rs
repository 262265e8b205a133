//! The computer's side: making a pack of any world, putting it into firmware, and previewing it.

mod art;
mod firmware;
mod fit;
mod fw;
mod noise;
mod paint;
mod palettes;
mod screen;
mod sky;

use bytemuck::{cast_slice, pod_collect_to_vec};
use glam::Vec3;
use skyridge_renderer::reduced::{Plane, SIDE};
use skyridge_terrain::Heightmap;
use skyridge_textures::{Picture, Texture};

pub use art::Art;
pub use firmware::{Firmware, FirmwareError};
pub use screen::screen;

use crate::pack::{VERSION, checksum, word};
use crate::shade::shade;
use crate::{Device, Game, Pack, Planes};

/// How a pack is found inside firmware.
const SIGNATURE: &[u8; 16] = b"\x89SKYRIDGE PACK\r\n";

/// How to pack a heightmap.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options<'a> {
    /// Colours to stretch over the land. Without them, materials by height and slope.
    pub colors: Option<&'a Picture>,
    /// Whether light falls on `colors` too. Many colour maps are shaded already.
    pub light_colors: bool,
    /// The altitude of the water.
    pub water: Option<f32>,
    /// The sun's azimuth, clockwise from north, and its elevation, in degrees.
    pub sun: [f32; 2],
    /// What heights are multiplied by. Without it, low relief is raised, with a note.
    pub exaggeration: Option<f32>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            colors: None,
            light_colors: false,
            water: None,
            sun: [255.0, 27.0],
            exaggeration: None,
        }
    }
}

/// A world, packed for one device.
#[derive(Clone, Debug)]
pub struct Packed {
    device: Device,
    words: Vec<u32>,
    notes: Vec<String>,
}

impl Packed {
    /// Scales a world down to 256x256 bytes, bakes its light and reduces it to 256 colours.
    pub fn new(device: Device, map: &Heightmap, options: &Options, art: &Art) -> Self {
        let mut notes = Vec::new();
        let land = fit::fit(map, options, &mut notes);
        let mut heights: Box<Plane> = bytemuck::zeroed_box();
        for (level, &height) in heights.iter_mut().zip(&land.levels) {
            *level = height.max(0.0).round() as u8;
        }

        let painted = paint::paint(&land, options).into_iter();
        let painted = painted.map(|color| {
            let [red, green, blue] = bytes(color);
            [red, green, blue, u8::MAX]
        });
        let colors = Picture::from_rgba(SIDE as u32, SIDE as u32, painted.collect())
            .and_then(|picture| Texture::from_picture(&picture, &mut Vec::new()))
            .expect("a picture of the land's size is a texture");

        let mut chart: Box<Plane> = bytemuck::zeroed_box();
        let (mut relief, [sea, peak]) = land.chart_relief();
        shade(&mut relief, &mut chart, sea, peak);

        let fixed = |number: f32| (number * 65_536.0).round() as i32 as u32;
        let mut header = [0; word::COUNT];
        header[..word::VERSION].copy_from_slice(&pod_collect_to_vec(SIGNATURE));
        header[word::VERSION] = VERSION;
        header[word::DEVICE] = device as u32;
        header[word::LEVELS_PER_CELL] = fixed(land.levels_per_cell);
        header[word::BASE_ALTITUDE] = land.base_altitude.round() as i32 as u32;
        header[word::UNITS_PER_LEVEL] = fixed(land.units_per_level);

        header[word::MARGINS..].copy_from_slice(&land.margins);

        let (sprite_indices, sprite_palette) = art.sprites();
        let mut pixels = palettes::fog_ramps(device, &colors.palette().table(vector));
        pixels.extend(palettes::fog_ramps(device, &palettes::generated()));
        pixels.extend(palettes::fog_ramps(device, &sprite_palette.map(vector)));
        pixels.extend(palettes::chart().map(|color| palettes::rounded(device, color, 0.5)));
        let skies = device.modes().iter();
        let skies: Vec<u16> = skies
            .flat_map(|mode| sky::paint(device, mode, options.sun))
            .collect();
        let parts: [&[u8]; 7] = [
            cast_slice(&header),
            &heights[..],
            colors.level(0).indices(),
            &chart[..],
            cast_slice(&pixels),
            &sprite_indices,
            cast_slice(&skies),
        ];
        let mut words: Vec<u32> = pod_collect_to_vec(&parts.concat());
        words[word::CHECKSUM] = checksum(&words);
        Self {
            device,
            words,
            notes,
        }
    }

    /// The world that firmware is built with.
    pub fn home(device: Device, art: &Art) -> Self {
        let options = Options {
            water: Some(0.0),
            ..Options::default()
        };
        Self::new(device, &skyridge_terrain::alpine(7), &options, art)
    }

    /// What had to change for the world to fit, in a line each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The pack as firmware holds it.
    pub fn bytes(&self) -> &[u8] {
        cast_slice(&self.words)
    }

    /// The pack as a device sees it.
    pub fn open(&self) -> Pack<'_> {
        Pack::open(self.device, &self.words).expect("the pack was made or checked here")
    }

    /// The device's screen as the flight begins.
    pub fn preview(&self, art: &Art, instruments: bool) -> Picture {
        let (pack, mut planes) = (self.open(), Box::new(Planes::EMPTY));
        let mut game = Game::new(&pack, &mut planes);
        game.update(if instruments {
            crate::Buttons::NONE
        } else {
            crate::Buttons::L
        });
        let pixels = screen(&game, art).into_iter().map(|pixel| {
            let [red, green, blue] = self.device.color(pixel);
            [red, green, blue, u8::MAX]
        });
        let [width, height] = self.device.screen().map(|side| side as u32);
        Picture::from_rgba(width, height, pixels.collect()).expect("the pixels are a screen's")
    }
}

/// Colours are worked on as red, green and blue from 0 to 255.
fn vector(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(f32::from))
}

fn bytes(color: Vec3) -> [u8; 3] {
    color.round().to_array().map(|channel| channel as u8)
}

/// From 0 at `from` to 1 at `to`, level at both ends.
fn ease(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
