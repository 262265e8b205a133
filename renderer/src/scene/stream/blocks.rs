//! The squares in which a source's land is kept.

use std::sync::Arc;

use glam::{I64Vec2, UVec2};

use crate::scene::lakes::Lake;

pub(super) const SHIFT: i32 = 6;
pub(crate) const SIDE: usize = 1 << SHIFT;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Light,
    Colors,
    Surface,
    /// As the source gives them.
    Raw,
}

/// One word for each cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Channel {
    Raw,
    /// The altitude of the ground, or of the sea over it.
    Surface,
    /// The altitude of the ground; but where there is a sea, only what lies under it is below 0.
    Bed,
    /// As in a light map.
    Light,
    /// The altitude up to which the land toward the sun casts its shadow.
    ShadowTop,
    /// As in a scene's colour map, with the alpha that that has beside it.
    Colors,
}

impl Channel {
    pub fn place(self) -> (Kind, usize) {
        match self {
            Self::Raw => (Kind::Raw, 0),
            Self::Surface => (Kind::Surface, 0),
            Self::Bed => (Kind::Surface, 1),
            Self::Light => (Kind::Light, 0),
            Self::ShadowTop => (Kind::Light, 1),
            Self::Colors => (Kind::Colors, 0),
        }
    }
}

/// What blocks depend on besides their source. Numbers are held as their bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Setting {
    /// Which plane they lie on.
    pub origin: I64Vec2,
    pub has_sea: bool,
    pub has_lakes: bool,
    /// The altitude of any water, for colours by height.
    pub shore: u32,
    /// Azimuth and elevation.
    pub sun: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub kind: Kind,
    pub setting: Setting,
    pub level: i32,
    /// In blocks from the plane's origin.
    pub place: I64Vec2,
}

impl Key {
    /// Without what a kind does not depend on, so that a new sun keeps the heights.
    pub fn new(kind: Kind, setting: Setting, level: i32, place: I64Vec2) -> Self {
        let setting = Setting {
            origin: setting.origin,
            has_sea: setting.has_sea && kind != Kind::Raw,
            has_lakes: setting.has_lakes && kind != Kind::Raw,
            shore: if kind == Kind::Colors {
                setting.shore
            } else {
                0
            },
            sun: if kind == Kind::Light {
                setting.sun
            } else {
                [0; 2]
            },
        };
        Self {
            kind,
            setting,
            level,
            place,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Block {
    pub channels: [Arc<[u32]>; 2],
    /// Of a surface.
    pub highest: f32,
    pub lowest_bed: f32,
    pub lakes: Arc<[Lake]>,
}

impl Block {
    pub fn new(channels: [Arc<[u32]>; 2]) -> Self {
        Self {
            channels,
            highest: 0.0,
            lowest_bed: 0.0,
            lakes: Arc::default(),
        }
    }

    pub fn of_one(words: &[u32]) -> Self {
        let words: Arc<[u32]> = words.into();
        Self::new([words.clone(), words])
    }
}

/// The blocks that hold any of a rectangle's cells.
pub(super) fn places(corner: I64Vec2, size: UVec2) -> impl Iterator<Item = I64Vec2> + Clone {
    let (first, last) = (corner >> SHIFT, (corner + size.as_i64vec2() - 1) >> SHIFT);
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| I64Vec2::new(x, y)))
}

/// Copies the part of a block that lies in a rectangle, whose rows are `stride` apart.
pub(super) fn copy(
    block: &[u32],
    place: I64Vec2,
    (corner, size): (I64Vec2, UVec2),
    words: &mut [u32],
    stride: usize,
) {
    let origin = place << SHIFT;
    let (from, to) = (
        origin.max(corner),
        (origin + SIDE as i64).min(corner + size.as_i64vec2()),
    );
    let ([source, target], size) = (
        [from - origin, from - corner].map(|at| at.as_usizevec2()),
        (to - from).as_usizevec2(),
    );
    for row in 0..size.y {
        words[(target.y + row) * stride + target.x..][..size.x]
            .copy_from_slice(&block[(source.y + row) * SIDE + source.x..][..size.x]);
    }
}
