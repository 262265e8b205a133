//! A world, packed for one device.

use bytemuck::{bytes_of, cast_slice, pod_collect_to_vec};
use skyridge_renderer::reduced::{Plane, SIDE};
use skyridge_terrain::Heightmap;
use skyridge_textures::{Picture, Texture};

use super::color::{bytes, vector};
use super::{
    Art, Handheld, Note, Options, TO_FREE_FLIGHT, fit, paint, palettes, scenery, screen, sky,
};
use crate::pack::{
    Label, Placed, SPRITE_LEVELS, SPRITE_SIDE, SPRITES, VERSION, checksum, mixed, word,
};
use crate::scale::Scale;
use crate::shade::{Planes, shade};
use crate::start::Start;
use crate::{Buttons, Cartridge, Device, Pack};

pub(super) const SIGNATURE: &[u8; 16] = b"\x89SKYRIDGE PACK\r\n";

/// A world, packed for one device.
#[derive(Clone, Debug)]
pub struct Packed {
    device: Device,
    pub(super) words: Vec<u32>,
    notes: Vec<Note>,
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

        let (mut chart, (relief, [sea, peak])) =
            (bytemuck::zeroed_box::<Planes>(), land.chart_relief());
        chart.heights = *relief;
        shade(&mut chart, sea, peak);

        let fixed = |number: f32| (number * 65_536.0).round() as i32 as u32;
        let mut header = [0; word::COUNT];
        header[..word::VERSION].copy_from_slice(&pod_collect_to_vec(SIGNATURE));
        header[word::DEVICE] = device as u32;
        header[word::LEVELS_PER_CELL] = fixed(land.levels_per_cell);
        header[word::BASE_ALTITUDE] = land.base_altitude.round() as i32 as u32;
        header[word::UNITS_PER_LEVEL] = fixed(land.units_per_level);

        header[word::MARGINS..].copy_from_slice(&land.margins);

        let start = Start::over(
            &heights,
            Scale::from_header(&header),
            land.margins.map(|margin| margin as u8),
        );
        let (placed, own_sprites) = scenery::billboards(&land, start, options.sprites, &mut notes);
        let [(balloons, balloon_colors), (own_sprites, own_colors)] =
            [&art.balloons, &own_sprites].map(sprites);
        let [ramps, generated_ramps, balloon_ramps, own_ramps] = [
            colors.palette().table(vector),
            palettes::generated(),
            balloon_colors,
            own_colors,
        ]
        .map(|colors| palettes::fog_ramps(device, &colors, options.haze));
        let chart_palette = palettes::chart().map(|color| palettes::rounded(device, color, 0.5));
        let skies = device.modes().iter();
        let skies: Vec<u16> = skies
            .flat_map(|mode| sky::paint(device, mode, options))
            .collect();
        let parts: [&[u8]; _] = [
            cast_slice(&header),
            &heights[..],
            colors.level(0).indices(),
            &chart.colors,
            cast_slice(&ramps),
            cast_slice(&generated_ramps),
            cast_slice(&balloon_ramps),
            cast_slice(&chart_palette),
            &balloons,
            cast_slice(&own_ramps),
            &own_sprites,
        ];
        let mut words: Vec<u32> = pod_collect_to_vec(&parts.concat());
        let label = label(&words, options.name, &placed);
        words.extend(pod_collect_to_vec::<_, u32>(
            &[bytes_of(&label), cast_slice(&skies)].concat(),
        ));
        Self {
            device,
            words: sealed(VERSION, words),
            notes,
        }
    }

    pub(super) fn from_words(device: Device, words: Vec<u32>) -> Self {
        Self {
            device,
            words,
            notes: Vec::new(),
        }
    }

    /// The world by which the firmware is measured.
    pub fn home(device: Device, art: &Art) -> Self {
        let options = Options {
            water: Some(0.0),
            name: "Lakeland",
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

    /// The device that it is for.
    pub fn device(&self) -> Device {
        self.device
    }

    /// A cartridge of this world alone.
    pub fn cartridge(&self) -> Cartridge<'_> {
        Cartridge::open(self.device, &self.words).expect("the pack was made or checked here")
    }

    /// The pack as a device sees it.
    pub fn open(&self) -> Pack<'_> {
        self.cartridge().pack(0)
    }

    /// Sets what the menu calls it.
    pub fn set_name(&mut self, name: &str) {
        let end = Pack::LAND_WORDS + Pack::SCENERY_WORDS;
        let label: &mut Label =
            &mut bytemuck::cast_slice_mut(&mut self.words[end - size_of::<Label>() / 4..end])[0];
        label.name = lettered(name);
        self.words[word::CHECKSUM] = checksum(&self.words);
    }

    /// The device's screen as free flight begins.
    pub fn preview(&self, art: &Art, instruments: bool) -> Picture {
        let mut handheld = Handheld::default();
        let mut game = handheld.switch_on(self.cartridge());
        game.update(Buttons::L.when(!instruments));
        TO_FREE_FLIGHT
            .into_iter()
            .for_each(|buttons| game.update(buttons));
        let pixels = screen(&game, art).into_iter().map(|pixel| {
            let [red, green, blue] = self.device.color(pixel);
            [red, green, blue, u8::MAX]
        });
        let [width, height] = self.device.screen().map(|side| side as u32);
        Picture::from_rgba(width, height, pixels.collect()).expect("the pixels are a screen's")
    }
}

/// Each of a sheet's sprites with its mipmaps, with index 0 for what is transparent; and their colours.
fn sprites(sheet: &Texture) -> (Vec<u8>, [glam::Vec3; 256]) {
    let (clear, mut colors) = (
        sheet.palette().transparent().unwrap_or(0),
        sheet.palette().table(vector),
    );
    colors.swap(0, clear.into());
    let mut indices = Vec::new();
    for sprite in 0..SPRITES as i32 {
        for level in 0..SPRITE_LEVELS {
            let (sheet, side) = (sheet.level(level), (SPRITE_SIDE >> level) as i32);
            indices.extend((0..side * side).map(|texel| {
                match sheet.index(sprite * side + texel % side, texel / side) {
                    0 => clear,
                    index => index * u8::from(index != clear),
                }
            }));
        }
    }
    (indices, colors)
}

/// A name in the letters that the devices have.
fn lettered<const N: usize>(name: &str) -> [u8; N] {
    let plain = deunicode::deunicode(name)
        .to_ascii_uppercase()
        .replace(|letter| !matches!(letter, ' '..='^'), " ");
    let mut letters = Some(plain.trim())
        .filter(|name| !name.is_empty())
        .unwrap_or("MY WORLD")
        .bytes();
    std::array::from_fn(|_| letters.next().unwrap_or(b' '))
}

/// `pack` is the words from the header to the heights, at least.
pub(super) fn label(pack: &[u32], name: &str, scenery: &[Placed]) -> Label {
    let shape = mixed(
        pack[word::LEVELS_PER_CELL],
        &pack[word::MARGINS..word::COUNT + size_of::<Plane>() / 4],
    );
    let mut label = Label {
        name: lettered(name),
        scenery_count: scenery.len() as u16,
        key: shape | 1 << 31,
        ..Label::default()
    };
    label.scenery[..scenery.len()].copy_from_slice(scenery);
    label
}

pub(super) fn sealed(version: u32, mut words: Vec<u32>) -> Vec<u32> {
    words[word::VERSION] = version;
    words[word::CHECKSUM] = checksum(&words);
    words
}
