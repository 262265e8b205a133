//! The views of the reference pictures. `web/tests/checks.rs` draws them too.

use glam::{vec2, vec3};
use skyridge_renderer::{Camera, Scene, Style};
use skyridge_terrain::Edges;

use crate::support::*;

const SIZE: [u32; 2] = [160, 90];
/// Large enough for the sky to be interpolated.
const LARGE: [u32; 2] = [640, 360];

/// The tolerance between vector levels: at most 1% of the pixels differ by more than 3 in a channel.
pub fn agrees(shot: &Shot, other: &[[u8; 4]]) -> bool {
    shot.differences(other)
        .filter(|&difference| difference > 3)
        .count()
        * 100
        <= other.len()
}

pub fn for_each_view(mut check: impl FnMut(&str, &Scene, Style, Camera, [u32; 2])) {
    let (wrapping, clipped) = (lakeland(Edges::Wrap), lakeland(Edges::Clip));
    let over = above(wrapping.heightmap(), vec2(110.0, 140.0), 24.0).with_far(500.0);
    let outside = Camera::new(vec3(-40.0, 300.0, 150.0)).with_look(45.0, -32.0, 0.0);
    for (name, scene, style, camera) in [
        (
            "classic-level",
            &wrapping,
            Style::Classic,
            over.with_look(80.0, 0.0, 0.0),
        ),
        (
            "classic-banked",
            &wrapping,
            Style::Classic,
            over.with_look(200.0, -20.0, 60.0),
        ),
        (
            "smooth-level",
            &wrapping,
            Style::Smooth,
            over.with_look(80.0, 0.0, 0.0),
        ),
        (
            "smooth-banked",
            &wrapping,
            Style::Smooth,
            over.with_look(320.0, -12.0, -25.0),
        ),
        ("smooth-outside", &clipped, Style::Smooth, outside),
        (
            "smooth-large",
            &wrapping,
            Style::Smooth,
            over.with_look(80.0, -10.0, 8.0),
        ),
    ] {
        let size = if name == "smooth-large" { LARGE } else { SIZE };
        check(name, scene, style, camera, size);
    }
}
