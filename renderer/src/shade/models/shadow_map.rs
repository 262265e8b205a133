//! A model as the sun sees it.

use std::ops::Range;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec3A};

use super::blocks::{ACROSS, BATCH, Block, Triples, blocks_in};
use super::raster::{self, RasterBuffer};
use super::target::{Projecting, Raster, Target, cutout_of};
use crate::scene::horizon::SunAxes;
use crate::scene::models::shape::{box_of, box_round, stretch_of};
use crate::scene::models::{ModelArt, Piece};
use crate::shade::viewport::Viewport;
use crate::simd::{self, *};

/// In texels: the empty border, and the widest cells of the meshes that are drawn.
const BORDER: f32 = 1.5;
const WIDEST_CELL: f32 = 1.5;
/// To a texel.
const STEPS: f32 = 8.0;
/// In texels.
const MOST_PREFETCHED: usize = 1 << 13;

/// Memory for drawing maps. Between them its keys are 0.
#[derive(Default)]
pub(super) struct ShadowBuffer {
    raster: RasterBuffer,
    keys: AlignedWords,
}

#[derive(Clone, Default)]
pub(super) struct ShadowMap {
    /// In [`STEPS`] toward the sun, or 0 where it is clear: each texel's in the low half, and that of the one under it in the high.
    keys: Vec<u32>,
    stride: usize,
    pub shaded: Shaded,
    /// From an offset from the model's own origin, in its units and the world's axes, to a column, a row and a key.
    pub lookup: Affine3A,
}

/// The part of a map that is not clear.
#[derive(Clone, Copy, Default)]
pub(super) struct Shaded {
    pub middle: Vec2,
    pub half: Vec2,
    greatest_key: f32,
}

impl Shaded {
    /// Whether it may shade any of a sphere.
    pub fn reaches(&self, point: Vec3, radius: f32) -> bool {
        (point.truncate() - self.middle)
            .abs()
            .cmplt(self.half + radius)
            .all()
            & (point.z - radius < self.greatest_key)
    }

    #[inline(always)]
    pub fn holds<S: Simd>(self, [column, row, _]: Triple<S>) -> Mask<S> {
        (column - self.middle.x).abs().simd_lt(self.half.x)
            & (row - self.middle.y).abs().simd_lt(self.half.y)
    }
}

/// A posed model, turned and at its own size.
pub(super) struct Caster<'a> {
    pub art: &'a ModelArt,
    pub pose: &'a [Affine3A],
    pub pieces: &'a [Piece],
    pub rotation: Mat3,
    /// Texels across the model at rest.
    pub resolution: u32,
}

impl ShadowMap {
    /// In place of what it shows.
    pub fn draw(
        &mut self,
        caster: &Caster,
        sun: &SunAxes,
        level: SimdLevel,
        buffer: &mut ShadowBuffer,
    ) {
        // They are written once the mesh is drawn.
        self.prefetch();
        let (art, to_sun) = (
            caster.art,
            Mat3::from_cols(sun.aside, sun.upward, -sun.toward).transpose(),
        );
        let turned = |piece: &Piece| Affine3A::from_mat3(caster.rotation) * piece.transform;
        let corners = |piece: &Piece| {
            box_round(
                art.shape(piece, 0.0).1.bounds,
                Affine3A::from_mat3(to_sun) * turned(piece),
            )
        };
        let [low, high] = box_of(caster.pieces.iter().flat_map(corners));
        let span = art.bounds[0]
            .distance(art.bounds[1])
            .max((high - low).max_element() / 2.0);
        let focal = caster.resolution as f32 / span;
        let size = ((high - low).truncate() * focal + 2.0 * BORDER + 1.0)
            .ceil()
            .max(Vec2::splat(2.0));
        // Every key is well above 0.
        let base = high.z + 16.0 / focal;
        let viewport = Viewport {
            to_camera: to_sun,
            focal,
            centre: BORDER + 0.5 - low.truncate() * focal,
            size,
            parallel: Some(base),
        };
        let ([columns, rows], stride) = (size.as_usizevec2().to_array(), size.y as usize / 2 + 2);
        let keys = blocks_in(&mut buffer.keys, 2 * columns.div_ceil(LANES) * stride);
        let mut touched = [usize::MAX, 0];
        for piece in caster.pieces {
            let (detail, shape) =
                art.shape(piece, WIDEST_CELL / (focal * stretch_of(piece.transform)));
            let target = Target {
                blocks: keys,
                stride,
                first_row: 0,
                columns: [0, columns],
                rows: [0, rows],
            };
            let is_two_sided = art.model.meshes()[piece.mesh].is_two_sided;
            simd::run(
                level,
                raster::Job(
                    &mut Raster {
                        target,
                        viewport: &viewport,
                        shape,
                        projecting: &Projecting::new(&viewport, turned(piece), is_two_sided),
                        limit: None,
                        cutout: cutout_of(art, piece.mesh, detail),
                    },
                    &mut buffer.raster,
                ),
            );
            touched = [
                touched[0].min(buffer.raster.touched()[0][0]),
                touched[1].max(buffer.raster.touched()[0][1]),
            ];
        }
        let scaled = Mat3::from_diagonal(Vec3::new(focal, focal, -focal)) * to_sun;
        self.keys.clear();
        self.keys.resize(2, 0);
        (self.stride, self.shaded) = (
            0,
            Shaded {
                middle: Vec2::ZERO,
                half: Vec2::splat(1e-6),
                greatest_key: (base - low.z) * focal,
            },
        );
        self.lookup =
            Affine3A::from_mat3_translation(scaled, (viewport.centre - 0.5).extend(base * focal));
        simd::run(
            level,
            Packing {
                map: self,
                keys,
                stride,
                touched: touched[0] / 2..touched[1].div_ceil(2),
                focal,
            },
        );
        self.keys
            .shrink_to(MOST_PREFETCHED.max(2 * self.keys.len()));
    }

    /// Brings a small map into the cache. Its lookups are too few and too scattered for the processor to foresee.
    pub fn prefetch(&self) {
        if self.keys.len() <= MOST_PREFETCHED {
            prefetch_whole(&self.keys[..]);
        }
    }

    #[inline(always)]
    pub fn queue<'a, S: Simd>(&'a self, simd: S, points: &'a mut ShadowLookups) -> Queue<'a, S> {
        Queue {
            texels: Gathers::new(simd, &self.keys),
            stride: self.stride as i32 as f32,
            points,
        }
    }

    /// For one point that its shaded part [reaches](Shaded::reaches).
    pub fn nearest(&self, point: Vec3) -> Nearest<'_> {
        let texel = (point.truncate() + 0.5).as_ivec2().as_usizevec2();
        Nearest {
            word: &self.keys[texel.y * self.stride + texel.x],
            key: point.z,
        }
    }
}

/// A point's nearest texel, not loaded yet, and its own key.
pub(super) struct Nearest<'a> {
    word: &'a u32,
    key: f32,
}

impl Nearest<'_> {
    pub fn shades(&self) -> bool {
        f32::from(*self.word as u16) > self.key.max(0.0) * STEPS
    }
}

/// Gives a map the part of what was drawn that is not clear, and clears that for the next.
struct Packing<'a> {
    map: &'a mut ShadowMap,
    /// In columns of `stride` blocks.
    keys: &'a mut [[Block; 1]],
    stride: usize,
    /// Counted in vectors, each of which takes a row from two of those columns.
    touched: Range<usize>,
    focal: f32,
}

impl Kernel for Packing<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self {
            map,
            keys,
            stride,
            touched,
            focal,
        } = self;
        let (mut columns, mut pairs) = ([usize::MAX, 0], [usize::MAX, 0]);
        for vector in touched.clone() {
            let mut lanes = 0;
            let (left, right) = keys[2 * vector * stride..][..2 * stride].split_at(stride);
            for (pair, ([left], [right])) in left.iter().zip(right).enumerate() {
                let used = Floats::load_array(simd, *left).simd_gt(0.0).bits()
                    | Floats::load_array(simd, *right).simd_gt(0.0).bits() << WIDE;
                let (first, last) = if used == 0 {
                    (usize::MAX, 0)
                } else {
                    (pair, pair)
                };
                (pairs, lanes) = ([pairs[0].min(first), pairs[1].max(last)], lanes | used);
            }
            lanes = (lanes | lanes >> ACROSS) & 0x000F_000F;
            lanes |= lanes >> (WIDE - ACROSS);
            if let Some(last) = (lanes as u8).checked_ilog2() {
                columns = [
                    columns[0].min(vector * LANES + lanes.trailing_zeros() as usize),
                    vector * LANES + last as usize,
                ];
            }
        }
        if columns[0] > columns[1] {
            return;
        }
        // A lookup also reads the next column, and a word holds the next row. The border has room for both.
        let (vectors, rows) = (
            columns[0].saturating_sub(1) / LANES..(columns[1] + 1) / LANES + 1,
            (2 * pairs[0]).saturating_sub(1)..2 * pairs[1] + 2,
        );
        map.stride = vectors.len() * LANES;
        map.keys.resize(map.stride * (rows.len() + 1), 0);
        for vector in touched.start.max(vectors.start)..touched.end.min(vectors.end) {
            let (left, right) = keys[2 * vector * stride..][..2 * stride].split_at_mut(stride);
            let [left, right] = [left, right].map(|column| {
                column
                    .as_flattened_mut()
                    .as_flattened_mut()
                    .as_chunks_mut::<ACROSS>()
                    .0
            });
            // Rounding may have drawn in the border.
            (left[rows.start], right[rows.start]) = Default::default();
            let (words, mut above) = (
                map.keys[(vector - vectors.start) * LANES..].chunks_mut(map.stride),
                Words::splat(simd, 0),
            );
            for (words, row) in words.zip(rows.start + 1..rows.end) {
                let keys = [
                    std::mem::take(&mut left[row]),
                    std::mem::take(&mut right[row]),
                ];
                let steps = Floats::load_slice(simd, keys.as_flattened())
                    .mul_add(focal * STEPS, 0.5)
                    .to_int()
                    & 0xFFFF;
                (above | steps << 16).store_slice(words);
                above = steps;
            }
            above.store_slice(
                &mut map.keys[(rows.len() - 1) * map.stride + (vector - vectors.start) * LANES..],
            );
        }
        let first = Vec2::new((vectors.start * LANES) as f32, rows.start as f32);
        let (from, to) = (
            Vec2::new(columns[0].saturating_sub(1) as f32 - first.x, 0.0),
            Vec2::new((columns[1] + 1) as f32 - first.x, rows.len() as f32),
        );
        map.shaded = Shaded {
            middle: from.midpoint(to),
            half: (to - from) / 2.0 - 0.01,
            ..map.shaded
        };
        map.lookup.translation -= Vec3A::from(first.extend(0.0));
    }
}

/// Room for a [`Queue`]'s columns, rows and keys.
#[derive(Default)]
pub(super) struct ShadowLookups(Triples);

/// Points in a map. Queueing them in one loop and loading them in another lets the processor overlap far more.
pub(super) struct Queue<'a, S: Simd> {
    texels: Gathers<'a, S, BATCH, 2>,
    stride: f32,
    points: &'a mut ShadowLookups,
}

/// Points, and the two columns of texels round each.
pub(super) struct Around<S: Simd>(Triple<S>, [Words<S>; 2]);

impl<S: Simd> Queue<'_, S> {
    /// Lanes that are not `inside` what the map [holds](Shaded::holds) go to its clear corner.
    #[inline(always)]
    pub fn push(&mut self, [column, row, key]: Triple<S>, inside: Mask<S>) {
        let point = [
            inside.keep(column),
            inside.keep(row),
            inside.keep(key.max(0.0)),
        ];
        self.points.0.set(self.texels.len(), point);
        self.texels.push(
            point[1]
                .floor()
                .mul_add(self.stride, point[0].floor())
                .to_int(),
        );
    }

    #[inline(always)]
    pub fn load(&self, number: usize) -> Around<S> {
        let texels = self.texels.pairs(number);
        Around(self.points.0.get(texels[0].simd, number), texels)
    }
}

impl<S: Simd> Around<S> {
    /// Whether any texel is nearer the sun than its point.
    #[inline(always)]
    pub fn may_shade(&self) -> bool {
        let [left, right] = self.1;
        let nearest = left.max(right).max((left << 16).max(right << 16)) >> 16;
        to_float(nearest).simd_gt(self.0[2] * STEPS).any_true()
    }

    /// How deep in the shadow the points are, from 0 to 1.
    #[inline(always)]
    pub fn shade(&self) -> Floats<S> {
        let [column, row, key] = self.0;
        let mut shades = [key; 2];
        for (shade, words) in shades.iter_mut().zip(self.1) {
            let [upper, lower] = [
                to_float(words & 0xFFFF).mul_add(1.0 / STEPS, -key),
                to_float(words >> 16).mul_add(1.0 / STEPS, -key),
            ];
            *shade = upper.saturate().mix(lower.saturate(), row - row.floor());
        }
        shades[0].mix(shades[1], column - column.floor())
    }
}
