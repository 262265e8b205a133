//! What the stages of shading need, worked out once a pass.

use super::{cloud_table::CloudTable, clouds::Clouds, night_sky::NightSky, water_plane::Water};
use crate::{
    Style, air::Air, pinhole::Pinhole, scene::texels::TexelMap, surface::CloudShadows, view::View,
};

pub(super) struct Shading<'a> {
    pub view: &'a View<'a>,
    /// The projection through the middle of the pixels, for what all passes share.
    pub centred: Pinhole,
    pub air: Air,
    pub style: Style,
    pub is_lit: bool,
    /// The light map, if the land is lit by it.
    pub light: Option<&'a TexelMap>,
    pub clouds: Option<Clouds<'a>>,
    pub cloud_shadows: Option<CloudShadows>,
    pub water: Option<Water>,
    pub night_sky: NightSky,
}

impl<'a> Shading<'a> {
    pub fn new(view: &'a View<'a>, centred: Pinhole, style: Style, clouds: &'a CloudTable) -> Self {
        let scene = view.scene;
        let rich = style == Style::Smooth && !view.plain;
        let is_lit = rich && scene.is_lit() || view.shows_materials();
        let mut shading = Self {
            view,
            centred,
            air: Air::new(view),
            style,
            is_lit,
            light: (is_lit && view.access.is_none()).then(|| scene.light()),
            clouds: Clouds::new(view, clouds).filter(|_| rich),
            cloud_shadows: CloudShadows::new(scene).filter(|_| rich),
            water: rich.then(|| Water::new(view)).flatten(),
            night_sky: NightSky::default(),
        };
        if !view.plain {
            shading.night_sky =
                NightSky::new(view, &centred, &shading.air, shading.clouds.as_ref());
        }
        shading
    }
}
