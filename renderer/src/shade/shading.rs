//! What the stages of shading need, worked out once a frame.

use super::{clouds::Clouds, materials::MaterialSet, water_plane::Water};
use crate::{Style, air::Air, scene::texels::TexelMap, view::View};

pub(crate) struct Shading<'a> {
    pub view: &'a View<'a>,
    pub air: Air,
    pub style: Style,
    /// The colours under any materials.
    pub colors: Option<&'a TexelMap>,
    /// The light map, if light or materials need it.
    pub light: Option<&'a TexelMap>,
    pub lit: bool,
    pub(super) materials: Option<MaterialSet<'a>>,
    pub(super) clouds: Option<Clouds>,
    pub(super) water: Option<Water>,
}

impl<'a> Shading<'a> {
    pub fn new(view: &'a View<'a>, style: Style) -> Self {
        let scene = view.scene;
        let rich = style == Style::Smooth && !view.plain;
        let materials = scene
            .materials()
            .filter(|_| rich)
            .map(|materials| MaterialSet::new(view, materials));
        let lit = rich && scene.is_lit();
        Self {
            view,
            air: Air::new(view),
            style,
            colors: (scene.has_color_map() || materials.is_none()).then(|| scene.colors()),
            light: (lit || materials.is_some()).then(|| scene.light()),
            lit,
            materials,
            clouds: (rich && scene.clouds() > 0.0).then(|| Clouds::new(view)),
            water: view
                .water
                .filter(|_| rich)
                .map(|level| Water::new(view, level)),
        }
    }

    /// The light map, if the land is lit by it.
    pub fn light_on_land(&self) -> Option<&'a TexelMap> {
        self.light.filter(|_| self.lit)
    }
}
