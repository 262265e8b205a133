//! Composes a page: colours or materials, then light, then water. A texel's colour is encoded by a square root.

mod page;

use glam::DVec2;

use super::cloud_shadows::CloudShadows;
use super::grid::*;
use super::maps::Maps;
use super::material_set::MaterialSet;
use crate::air::Daylight;
use crate::scene::{lamps::Lamp, region::Grid};
use crate::view::View;

/// The finest texels are this many times as fine as a colour map's, which hides the steps of filtering;
/// and as the cells, where there is light or a shore.
const PER_COLOR_TEXEL: f64 = 4.0;
const PER_CELL: f64 = 16.0;

/// What pages are made from.
pub(crate) struct Composer<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) grid: SurfaceGrid,
    finest_footprint: f32,
    air: Daylight,
    /// What unlit colours are multiplied by.
    unlit: glam::Vec3,
    pub(super) maps: Maps<'a>,
    /// Whether there are colours, under any materials; and whether the materials may show through them.
    has_colors: bool,
    has_alpha: bool,
    lit: bool,
    materials: Option<MaterialSet<'a>>,
    cloud_shadows: Option<CloudShadows>,
}

impl<'a> Composer<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        let (scene, extent) = (view.scene, view.scene.ground.extent());
        let materials = scene.materials().filter(|_| !view.plain);
        let materials =
            materials.map(|materials| MaterialSet::new(&scene.ground, materials, scene.detail()));
        let has_colors = scene.has_color_map() || materials.is_none();
        let lit = !view.plain && scene.is_lit();

        let finest = |color_texel: f64, cell: f64| {
            let widths = [
                Some(color_texel / PER_COLOR_TEXEL),
                (lit || view.water.is_some()).then_some(cell / PER_CELL),
                materials.as_ref().map(MaterialSet::finest_texel),
            ];
            widths.into_iter().flatten().fold(f64::MAX, f64::min)
        };
        let grid = if let Some(stream) = &scene.stream {
            SurfaceGrid::without_edges(
                stream.cell_size,
                finest(stream.cell_size_at(stream.color_level), stream.cell_size),
            )
        } else {
            let cells = scene.ground.light_grid();
            let aligned = if has_colors {
                scene.colors().grid()
            } else {
                cells
            };
            let width_of = |grid: Grid| (extent / grid.size.as_dvec2()).min_element();
            SurfaceGrid::new(aligned, extent, finest(width_of(aligned), width_of(cells)))
        };
        let air = Daylight::new(scene);
        Self {
            view,
            grid,
            finest_footprint: grid.finest_footprint(),
            air,
            unlit: if view.plain {
                glam::Vec3::ONE
            } else {
                air.unlit
            },
            maps: Maps::new(
                scene,
                view.access,
                grid,
                [has_colors, lit || materials.is_some()],
            ),
            has_colors,
            has_alpha: has_colors
                && materials.is_some()
                && (view.access.is_some() || scene.color_map_alpha.is_some()),
            lit,
            materials,
            cloud_shadows: CloudShadows::new(scene).filter(|_| !view.plain),
        }
    }

    /// The way from a page's origin to a lamp, if that reaches the page.
    pub(super) fn way_to(&self, lamp: &Lamp, page: PageKey) -> Option<glam::DVec3> {
        let half = self.grid.texel_size(page.level) * (PAGE_SIDE / 2) as f64;
        let way = self
            .view
            .scene
            .ground
            .way(self.grid.origin(page) + half, lamp.position.truncate());
        ((way.abs() - half).max(DVec2::ZERO).length() < lamp.range.into())
            .then(|| (way + half).extend(lamp.position.z - f64::from(lamp.relief)))
    }
}
