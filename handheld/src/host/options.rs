//! How to pack a heightmap, and what had to change for it to fit.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3};
use skyridge_textures::{Picture, Sprite};

/// What a world has in place of the handhelds' own materials.
#[derive(Clone, Copy, Debug, Default)]
pub struct Materials {
    /// The mean colours of sand, grass, forest, rock and snow.
    pub colors: [Option<[u8; 3]>; 5],
    /// The altitude at which forest ends.
    pub tree_line: Option<f32>,
    /// The altitude at which snow begins.
    pub snow_line: Option<f32>,
    /// Ground that is steeper than so many degrees is rock.
    pub rock_slope: Option<f32>,
}

/// Where a sprite goes, in the world's units.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Place {
    Standing(Vec2),
    Flying(Vec3),
    /// In the air, from the start on.
    AlongTheWay {
        count: usize,
    },
    /// On dry land; the slope is in degrees.
    Scattered {
        count: usize,
        altitudes: RangeInclusive<f32>,
        max_slope: f32,
    },
}

/// A sprite of the world. Only its first frame is packed.
#[derive(Clone, Debug)]
pub struct SpriteRule<'a> {
    /// Its picture.
    pub art: &'a Sprite<'a>,
    /// In the world's units.
    pub height: f32,
    /// Where it goes.
    pub place: Place,
}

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
    /// What the menu calls it.
    pub name: &'a str,
    /// How thick the air is: 0 is clear, and 1 is usual.
    pub haze: f32,
    /// The share of the sky that clouds cover.
    pub clouds: f32,
    /// What the land is made of, without `colors`.
    pub materials: Materials,
    /// Without any, it gets the game's balloons.
    pub sprites: &'a [SpriteRule<'a>],
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            colors: None,
            light_colors: false,
            water: None,
            sun: [255.0, 27.0],
            exaggeration: None,
            name: "",
            haze: 1.0,
            clouds: 0.4,
            materials: Materials::default(),
            sprites: &[],
        }
    }
}

/// Something that had to change for a world to fit a device.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Note {
    /// A wrapping map's short side was scaled by this.
    #[error("the device's world is square, so the short side was scaled by {0:.2}")]
    Squared(f32),
    /// Low relief was multiplied by this, as no exaggeration was given.
    #[error("heights were multiplied by {0:.1} to suit the small screen")]
    Raised(f32),
    /// The relief was divided by this.
    #[error("the land is higher than it is wide, so its heights were divided by {0:.1}")]
    Lowered(f32),
    /// So many rules for sprites found no room.
    #[error("a handheld's world holds 8 sprites of 4 kinds, so {0} of this one's were left out")]
    SpritesLeftOut(usize),
}
