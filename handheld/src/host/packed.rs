//! A world, packed for one device.

use bytemuck::{cast_slice, pod_collect_to_vec};
use skyridge_renderer::reduced::{Plane, SIDE};
use skyridge_terrain::Heightmap;
use skyridge_textures::{Picture, Texture};

use super::color::{bytes, vector};
use super::{Art, Note, Options, fit, paint, palettes, screen, sky};
use crate::pack::{VERSION, checksum, word};
use crate::shade::shade;
use crate::{Device, Game, Pack, Planes};

/// How a pack is found inside firmware.
pub(super) const SIGNATURE: &[u8; 16] = b"\x89SKYRIDGE PACK\r\n";

/// A world, packed for one device.
#[derive(Clone, Debug)]
pub struct Packed {
    pub(super) device: Device,
    pub(super) words: Vec<u32>,
    pub(super) notes: Vec<Note>,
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

    /// What had to change for the world to fit.
    pub fn notes(&self) -> &[Note] {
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
