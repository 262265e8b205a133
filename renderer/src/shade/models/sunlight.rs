//! How much of the sun the land and the clouds leave to a model, from point to point.

use glam::{DVec3, Vec3};

use crate::scene::horizon::{ShadowEdge, SunAxes};
use crate::scene::probe::Probe;
use crate::simd::*;

/// The edge of the land's shadow is found at up to so many places across a model.
const PLACES: usize = 4;
/// In its radii: an edge that passes its middle by more than this does not touch it.
const CLEAR: f32 = 1.6;

#[derive(Clone, Copy)]
pub(super) struct Sunlight {
    /// What the clouds leave, and the land too if its shadow has no edge here.
    pub share: f32,
    edge: Option<Edge>,
}

#[derive(Clone, Copy)]
struct Edge {
    /// For an offset from the eye, its place among those across the model, and its height in widths of the penumbra:
    /// the factors of east, south and up, and a constant.
    aside: (Vec3, f32),
    upward: (Vec3, f32),
    heights: [f32; LANES],
}

impl Sunlight {
    pub fn even(share: f32) -> Self {
        Self { share, edge: None }
    }

    /// For a sphere that lies at `point` over the probe's surface, and at `offset` from the eye.
    pub fn new(
        probe: &mut Probe,
        sun: &SunAxes,
        (point, offset): (DVec3, Vec3),
        radius: f32,
        clouds: f32,
    ) -> Self {
        let count = ((2.0 * radius / probe.level_for(0.0).1 as f32) as usize).min(PLACES - 1) + 1;
        if count > 2 {
            // Most models lie far from the edge.
            let edge = ShadowEdge::near(probe, sun, point, CLEAR * radius);
            if edge.height.abs() > CLEAR * radius + edge.width {
                return Self::even(if edge.height < 0.0 { clouds } else { 0.0 });
            }
        }
        let spacing = 2.0 * radius / count as f32;
        let (mut heights, mut width) = ([0.0; LANES], 0.0_f32);
        for place in 0..count {
            let aside = sun.aside * ((place as f32 + 0.5) * spacing - radius);
            let edge = ShadowEdge::near(probe, sun, point + aside.as_dvec3(), radius);
            heights[place..].fill(edge.height);
            width = width.max(if edge.height > f32::MIN {
                edge.width
            } else {
                1e-6
            });
        }
        let reach = radius + width / 2.0;
        if heights.iter().all(|&height| height <= -reach) {
            return Self::even(clouds);
        } else if heights.iter().all(|&height| height >= reach) {
            return Self::even(0.0);
        }
        let edge = Edge {
            aside: (
                sun.aside / spacing,
                (radius - offset.dot(sun.aside)) / spacing - 0.5,
            ),
            upward: (sun.upward / width, 0.5 - offset.dot(sun.upward) / width),
            heights: heights.map(|height| height.max(-reach) / width),
        };
        Self {
            share: clouds,
            edge: Some(edge),
        }
    }

    pub fn has_edge(&self) -> bool {
        self.edge.is_some()
    }

    /// At offsets from the eye.
    #[inline(always)]
    pub fn at<S: Simd>(&self, offsets: Triple<S>) -> Floats<S> {
        let Some(Edge {
            aside,
            upward,
            heights,
        }) = &self.edge
        else {
            return splat(offsets[0].simd, self.share);
        };
        let place = (dot(offsets, aside.0) + aside.1)
            .max(0.0)
            .min(PLACES as f32);
        let heights = Floats::load_slice(place.simd, [*heights; 2].as_flattened());
        let height = heights
            .permute(place.to_int())
            .mix(heights.permute(place.to_int() + 1), place - place.floor());
        (dot(offsets, upward.0) + upward.1 - height).saturate() * self.share
    }
}
