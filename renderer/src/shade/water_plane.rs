//! The water's levels and its waves, for one frame.

use glam::{DVec2, Vec2};

use crate::planar::PlanarMapping;
use crate::scene::tiling::repeat_transform;
use crate::scene::{lakes::Lake, noise::RIPPLES};
use crate::view::View;

/// In metres: after how far the swell repeats, where the unit is known.
const SWELL: f32 = 350.0;

pub(super) struct Water {
    /// That of the sea or the flood above the eye, if it may show.
    pub level: Option<f32>,
    /// For each lake in the picture: the corners of a box round it there, and its level.
    lakes: Vec<([Vec2; 2], f32)>,
    /// Swell and chop, each with the eye's place on it.
    pub waves: [(PlanarMapping<'static>, DVec2); 2],
    /// From 0 to 1, once for each wave that reaches the shore.
    pub surf: f32,
    /// The logarithm of the footprint from which foam is too thin to show.
    pub foamless: f32,
}

impl Water {
    pub fn new(view: &View) -> Option<Self> {
        let above_eye = |altitude: f32| (f64::from(altitude) - view.eye.z) as f32;
        let lakes: Vec<_> = view
            .lakes()
            .filter_map(|lake| Some((in_picture(view, lake)?, above_eye(lake.altitude))))
            .collect();
        let level = view.open_water().map(above_eye);
        if level.is_none() && lakes.is_empty() {
            return None;
        }
        let (map, extent) = (view.scene.heightmap(), view.scene.ground.extent());
        let size = match view.access.is_some() || view.scene.has_lakes() {
            true => SWELL,
            false => map.cell_size().element_sum() * 7.0,
        };
        let waves = |size: f32, rotation: DVec2, speed: f64| {
            (
                PlanarMapping::new(&RIPPLES, repeat_transform(extent, size, rotation)),
                view.eye.truncate() + rotation * f64::from(size) * speed * view.time,
            )
        };
        Some(Self {
            level,
            lakes,
            waves: [
                waves(size, DVec2::new(0.87, 0.5), 0.012),
                waves(size * 0.27, DVec2::new(0.34, -0.94), 0.035),
            ],
            surf: (view.time * 0.25).rem_euclid(1.0) as f32,
            foamless: view.half_opaque_depth.log2() + 2.0,
        })
    }

    /// The levels of the lakes that may show between two corners of the picture.
    #[inline]
    pub fn lakes_within(&self, [from, to]: [Vec2; 2]) -> impl Iterator<Item = f32> + Clone {
        let overlaps =
            move |([low, high], _): &&([Vec2; 2], f32)| (low.cmple(to) & high.cmpge(from)).all();
        self.lakes.iter().filter(overlaps).map(|lake| lake.1)
    }
}

/// The corners of a box round a lake in the picture, if it is there and not too small to matter.
fn in_picture(
    view: &View,
    Lake {
        altitude,
        corners: [from, to],
    }: Lake,
) -> Option<[Vec2; 2]> {
    let margin = (to - from).length() / 50.0;
    let corners = [
        from - margin,
        DVec2::new(to.x + margin, from.y - margin),
        to + margin,
        DVec2::new(from.x - margin, to.y + margin),
    ];
    let [low, high] = view.projection.bounds(&corners.map(|corner| {
        let offset = corner.extend(altitude.into()) - view.eye;
        offset
            .with_z(offset.z - f64::from(view.curvature) * offset.truncate().length_squared())
            .as_vec3()
    }))?;
    ((high - low).max_element() > 3.0).then_some([low - 2.0, high + 2.0])
}
