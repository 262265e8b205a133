//! Many altitudes in a row, of any scene.

use std::sync::Arc;

use glam::{DVec2, FloatExt, I64Vec2, Vec2};
use skyridge_terrain::Heightmap;

use super::Scene;
use super::stream::{Access, Kind, SIDE};
use crate::simd::prefetch;

/// A level and a place, and the block that lies there.
type Held = Option<(i32, I64Vec2, Arc<[u32]>)>;

/// Away from the rim it works in single precision, which is quicker than the map's own answer.
#[inline]
fn altitude_in(map: &Heightmap, position: DVec2) -> Option<f32> {
    let (cell, width) = (
        position.as_vec2() / map.cell_size() - 0.5,
        map.width() as usize,
    );
    let last = glam::uvec2(map.width(), map.rows()).as_vec2() - 1.0;
    if !(cell.cmpge(Vec2::ZERO) & cell.cmplt(last)).all() {
        return map.altitude_at(position.as_vec2());
    }
    let whole = cell.as_ivec2();
    let (within, samples) = (
        cell - whole.as_vec2(),
        &map.samples()[whole.y as usize * width + whole.x as usize..],
    );
    let across = |row: usize| f32::from(samples[row]).lerp(samples[row + 1].into(), within.x);
    Some(map.offset() + map.scale() * across(0).lerp(across(width), within.y))
}

/// It keeps a source's last blocks at hand.
pub(crate) struct Probe<'a> {
    scene: &'a Scene,
    access: Option<&'a Access<'a>>,
    /// By the parity of their places, so that four neighbours fit.
    blocks: [Held; 4],
}

impl<'a> Probe<'a> {
    pub fn new(scene: &'a Scene, access: Option<&'a Access<'a>>) -> Self {
        Self {
            scene,
            access,
            blocks: Default::default(),
        }
    }

    /// The level for cells about this wide, and their width. A whole map has only its own.
    pub fn level_for(&self, width: f64) -> (i32, f64) {
        let Some(access) = self.access else {
            return (0, self.scene.heightmap().cell_size().min_element().into());
        };
        let level = ((width / access.stream.cell_size) as u32).max(1).ilog2() as i32;
        (level, access.stream.cell_size * f64::from(1_u32 << level))
    }

    /// The bilinear surface; `None` beside a clipped map, and while a source is loading.
    #[inline]
    pub fn altitude(&mut self, level: i32, position: DVec2) -> Option<f32> {
        let Some(access) = self.access else {
            return altitude_in(self.scene.heightmap(), position);
        };
        let cell = (position / (access.stream.cell_size * f64::from(1_u32 << level)) - 0.5)
            .clamp(DVec2::splat(-1e12), DVec2::splat(1e12));
        let whole = cell.as_i64vec2() - I64Vec2::from(cell.cmplt(DVec2::ZERO));
        let (within, mut corners) = ((cell - whole.as_dvec2()).as_vec2(), [0.0; 4]);
        for (corner, altitude) in (0..).zip(&mut corners) {
            let cell = whole + I64Vec2::new(corner % 2, corner / 2);
            let (place, inside) = (
                cell >> SIDE.ilog2(),
                (cell & (SIDE as i64 - 1)).as_usizevec2(),
            );
            let held = &mut self.blocks[((place.x & 1) + 2 * (place.y & 1)) as usize];
            if held
                .as_ref()
                .is_none_or(|held| (held.0, held.1) != (level, place))
            {
                let [surface, _] = access.block(Kind::Surface, level, place)?.channels;
                *held = Some((level, place, surface));
            }
            *altitude = f32::from_bits(held.as_ref()?.2[inside.y * SIDE + inside.x]);
        }
        let [upper, lower] =
            [0, 2].map(|row| corners[row] + (corners[row + 1] - corners[row]) * within.x);
        Some(upper + (lower - upper) * within.y)
    }

    /// Starts loading the rows of a whole map that lie within a margin of a line, if they are few.
    pub fn prefetch(&self, ends: [Vec2; 2], margin: f32) {
        const MOST_ROWS: f32 = 48.0;
        let map = self.scene.heightmap();
        let [from, to] = ends.map(|end| end / map.cell_size() - 0.5);
        let (margin, size) = (
            margin / map.cell_size().y,
            glam::uvec2(map.width(), map.rows()).as_vec2(),
        );
        let (top, bottom) = (from.y.min(to.y) - margin, from.y.max(to.y) + margin + 2.0);
        let shift = (from / size).floor() * size;
        for row in (top as i32..bottom as i32).take(if bottom - top < MOST_ROWS {
            usize::MAX
        } else {
            0
        }) {
            let share = ((row as f32 - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
            let cell = (Vec2::new(from.x.lerp(to.x, share), row as f32) - shift).as_uvec2();
            prefetch(
                map.samples().as_ptr(),
                (cell.y as usize)
                    .wrapping_mul(map.width() as usize)
                    .wrapping_add(cell.x as usize),
            );
        }
    }

    /// No altitude lies outside these.
    pub fn range(&self) -> [f64; 2] {
        let range = self
            .access
            .map_or(self.scene.heightmap().altitude_range(), |access| {
                access.stream.heights.altitude_range()
            });
        [*range.start(), *range.end()].map(f64::from)
    }
}
