//! Materials and air as a set.

use std::path::PathBuf;

use glam::Vec3;
use skyridge_renderer::{Atmosphere, Materials, Plants};
use skyridge_textures::{Picture, Texture};

use crate::{Art, Error, MaterialSettings};

/// A kind of land: its materials, how much of it is forest and snow, and its air. It comes from a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Landscape {
    pub(crate) textures: [Art; 5],
    /// The mean colour that each is given.
    pub(crate) colors: [Option<[u8; 3]>; 5],
    /// From -1 for none to 1 for everywhere.
    pub(crate) more_forest: f32,
    pub(crate) more_snow: f32,
    pub(crate) rock_slope: Option<f32>,
    pub(crate) strata: f32,
    pub(crate) wooded_slopes: f32,
    pub(crate) gullies: f32,
    pub(crate) crags: f32,
    pub(crate) glaciers: f32,
    /// Each with its art, for which it has no sprites yet.
    pub(crate) plants: Vec<(Plants, Vec<Art>)>,
    pub(crate) air: Atmosphere,
    pub(crate) clouds: Option<f32>,
    pub(crate) file: Option<PathBuf>,
}

impl Landscape {
    /// Those that are built in.
    pub const NAMES: [&str; 8] = [
        "alpine", "summer", "winter", "desert", "tropical", "arctic", "mars", "moon",
    ];

    /// Whether trees grow anywhere in it.
    pub fn has_forest(&self) -> bool {
        self.more_forest > -1.0
    }

    pub(crate) fn art(&self) -> impl Iterator<Item = &Art> {
        self.textures
            .iter()
            .chain(self.plants.iter().flat_map(|plants| &plants.1))
    }

    /// Puts its own textures in place of those that a world has left as they are built in.
    pub(crate) fn cover(
        &self,
        settings: &MaterialSettings,
        textures: &mut [Texture<'static>],
    ) -> Result<(), Error> {
        let usual = MaterialSettings::default().textures;
        for number in (0..usual.len()).filter(|&number| settings.textures[number] == usual[number])
        {
            let art = &self.textures[number];
            if *art != usual[number] {
                textures[number] = art.decode(Texture::decode)?;
            }
            if let Some(color) = self.colors[number] {
                textures[number] =
                    recolored(&textures[number], color).map_err(|error| art.fault(error))?;
            }
        }
        Ok(())
    }

    /// Moves the lines that suit land of this rise, whose summit lies so high if that is known.
    pub(crate) fn adjust(&self, materials: &mut Materials, rise: f32, summit: Option<f32>) {
        let moved = |line: f32, by: f32| {
            if by.abs() < 1.0 {
                line + by * rise
            } else {
                line + by * 1e3 * rise
            }
        };
        materials.tree_line = moved(materials.tree_line, self.more_forest);
        materials.snow_line = moved(materials.snow_line, -self.more_snow);
        materials.rock_slope = self.rock_slope.unwrap_or(materials.rock_slope);
        (materials.strata, materials.wooded_slopes) = (self.strata, self.wooded_slopes);
        (materials.gullies, materials.crags) = (self.gullies, self.crags);
        // The more snow lies above a glacier, the further down it reaches.
        let reach = summit.map_or(0.12 * rise, |summit| {
            (0.55 * (summit - materials.snow_line)).min(0.3 * rise)
        });
        materials.glaciers = self.glaciers * reach.max(0.0);
    }
}

fn recolored(
    texture: &Texture,
    color: [u8; 3],
) -> Result<Texture<'static>, skyridge_textures::Error> {
    let vector = |rgb: [u8; 3]| Vec3::from_array(rgb.map(f32::from));
    let (indices, colors) = (texture.level(0).indices(), texture.palette().table(vector));
    let mean = indices
        .iter()
        .map(|&index| colors[usize::from(index)].as_dvec3())
        .sum::<glam::DVec3>()
        / indices.len() as f64;
    let colors = colors.map(|old| {
        // Its own tints would clash with another colour, so only half of them is kept.
        let contrast = old / mean.as_vec3().max(Vec3::ONE);
        (contrast.midpoint(Vec3::splat(contrast.element_sum() / 3.0)) * vector(color) + 0.5)
            .as_u8vec3()
            .extend(255)
            .to_array()
    });
    let picture = Picture::from_rgba(
        texture.width(),
        texture.height(),
        indices
            .iter()
            .map(|&index| colors[usize::from(index)])
            .collect(),
    )?;
    Texture::from_picture(&picture, &mut Vec::new())
}
