//! How to pack a heightmap, and what had to change for it to fit.

use skyridge_textures::Picture;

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
}
