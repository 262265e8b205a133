//! A model as the sun sees it. The map does not depend on where the model is, so it is kept while the pose stays.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::blocks::{BATCH, List};
use super::raster::{self, PAIRS_AT_ONCE, Raster, RasterBuffer, Target, cutout_of};
use crate::scene::horizon::SunAxes;
use crate::scene::models::shape::{box_of, corners_of, stretch_of};
use crate::scene::models::{ModelArt, Piece};
use crate::shade::viewport::Viewport;
use crate::simd::{self, *};

/// In texels: the empty border, and the widest cells of the meshes that are drawn.
const BORDER: f32 = 1.5;
const WIDEST_CELL: f32 = 1.5;
/// To a texel.
const STEPS: f32 = 8.0;

pub(super) struct ShadowMap {
    /// In [`STEPS`] toward the sun, or 0 where it is clear: each texel's in the low half, and that of the one under it in the high.
    keys: Vec<u32>,
    stride: usize,
    size: Vec2,
    pub shaded: Shaded,
    greatest_key: f32,
    /// From an offset from the model's own origin, in its units and the world's axes, to a column, a row and a key.
    pub lookup: Affine3A,
}

/// The part of a map that is not clear.
#[derive(Clone, Copy)]
pub(super) struct Shaded {
    middle: Vec2,
    half: Vec2,
}

impl Shaded {
    #[inline(always)]
    pub fn holds<S: Simd>(self, [column, row, _]: Triple<S>) -> Mask<S> {
        (column - self.middle.x).abs().simd_lt(self.half.x) & (row - self.middle.y).abs().simd_lt(self.half.y)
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
    fn new(caster: &Caster, sun: &SunAxes, level: SimdLevel, buffer: &mut RasterBuffer) -> Self {
        let (art, to_sun) = (
            caster.art,
            Mat3::from_cols(sun.aside, sun.upward, -sun.toward).transpose(),
        );
        let turned = |piece: &Piece| Affine3A::from_mat3(caster.rotation) * piece.transform;
        let corners = |piece: &Piece| {
            corners_of(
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
        let ([columns, rows], stride) = (
            size.as_usizevec2().to_array(),
            size.y as usize / 2 + PAIRS_AT_ONCE,
        );
        let mut keys = vec![[List::default()]; columns.div_ceil(LANES) * stride];
        for piece in caster.pieces {
            let (detail, shape) =
                art.shape(piece, WIDEST_CELL / (focal * stretch_of(piece.transform)));
            let target = Target {
                vectors: &mut keys,
                stride,
                first_row: 0,
                columns: [0, columns],
                rows: [0, rows],
            };
            let is_two_sided = art.model.meshes()[piece.mesh].is_two_sided;
            simd::run(
                level,
                raster::Job(Raster {
                    target,
                    viewport,
                    shape,
                    transform: turned(piece),
                    is_two_sided,
                    limit: None,
                    cutout: cutout_of(art, piece.mesh, detail),
                }, buffer),
            );
        }
        let mut words = vec![[0; LANES]; columns.div_ceil(LANES) * rows];
        let (mut used_columns, mut used_rows) =
            (vec![[0; LANES]; columns.div_ceil(LANES)], vec![0; rows]);
        for (row, words) in words.chunks_mut(columns.div_ceil(LANES)).enumerate() {
            for ((words, keys), used) in words
                .iter_mut()
                .zip(keys.chunks(stride))
                .zip(&mut used_columns)
            {
                // Adding 2^23 leaves the whole number in the low bits.
                let steps = |row: usize, lane: usize| {
                    (keys[row / 2][0].0[0][row % 2 * LANES + lane] * (focal * STEPS) + 8_388_608.0)
                        .to_bits()
                        & 0xFFFF
                };
                *words = std::array::from_fn(|lane| steps(row, lane) | steps(row + 1, lane) << 16);
                *used = std::array::from_fn(|lane| used[lane] | words[lane]);
            }
            used_rows[row] = words.as_flattened().iter().fold(0, |all, word| all | word);
        }
        // A lookup also reads the next column, and a word holds the next row.
        let [across, down] = [used_columns.as_flattened(), &used_rows].map(|words| {
            let is_used = |&word: &u32| word != 0;
            [
                words.iter().position(is_used),
                words.iter().rposition(is_used),
            ]
            .map(|end| end.unwrap_or(0) as f32)
        });
        let from = Vec2::new(across[0] - 1.0, down[0]).max(Vec2::ZERO);
        let to = (Vec2::new(across[1], down[1]) + 1.0).min(size - 1.0);
        let scaled = Mat3::from_diagonal(Vec3::new(focal, focal, -focal)) * to_sun;
        Self {
            keys: words.into_flattened(),
            stride: columns.next_multiple_of(LANES),
            size,
            shaded: Shaded { middle: from.midpoint(to), half: (to - from) / 2.0 - 0.01 },
            greatest_key: (base - low.z) * focal,
            lookup: Affine3A::from_mat3_translation(
                scaled,
                (viewport.centre - 0.5).extend(base * focal),
            ),
        }
    }

    /// Loads the texels round so many of the points.
    #[inline(never)]
    pub fn look_up<S: Simd>(&self, simd: S, lookups: &mut ShadowLookups, count: usize) {
        outlined!(simd, {
            let (mut texels, stride) = (Gathers::<S, BATCH, 2>::new(simd, &self.keys), self.stride as i32 as f32);
            for (number, lookup) in lookups.0.iter_mut().enumerate().take(count) {
                let (column, row) = (lookup.get(simd, 0), lookup.get(simd, 1));
                let (left, top) = (column.floor(), row.floor());
                texels.set(number, top.mul_add(stride, left).to_int());
                lookup.set(0, column - left);
                lookup.set(1, row - top);
            }
            for (number, lookup) in lookups.0.iter_mut().enumerate().take(count) {
                let [left, right] = texels.pairs(number);
                lookup.set(3, left.bitcast());
                lookup.set(4, right.bitcast());
            }
        })
    }

    /// Whether it may shade any of a sphere.
    pub fn reaches(&self, point: Vec3, radius: f32) -> bool {
        (point.truncate() - self.shaded.middle)
            .abs()
            .cmplt(self.shaded.half + radius)
            .all()
            && point.z - radius < self.greatest_key
    }

    /// Whether it shades one point, by its nearest texel. It has no branch, which would wait for that texel.
    pub fn shades(&self, point: Vec3) -> bool {
        // The border is clear.
        let texel = (point.truncate() + 0.5).max(Vec2::ZERO).min(self.size - 1.0).as_uvec2();
        f32::from(self.keys[texel.y as usize * self.stride + texel.x as usize] as u16) > point.z.max(0.0) * STEPS
    }
}

/// Points in a map. Setting, loading and shading them each in a short loop lets the processor overlap far more.
///
/// Each has its column and row, or once it is looked up their fractions; its key; and two columns of texels.
#[derive(Default)]
pub(super) struct ShadowLookups([List<5>; BATCH]);

impl ShadowLookups {
    /// Lanes that are not `inside` what the map [holds](Shaded::holds) go to its clear corner.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, number: usize, point: Triple<S>, inside: Mask<S>) {
        let _ = each!(part => self.0[number].set(part, inside.keep(point[part])));
    }

    /// How deep in the shadow some points are, from 0 to 1.
    #[inline(always)]
    pub fn shade<S: Simd>(&self, simd: S, number: usize) -> Floats<S> {
        let lookup = &self.0[number];
        let [across, down, key] = each!(part => lookup.get(simd, part));
        let (key, mut shades) = (-key.max(0.0), [key; 2]);
        for (column, shade) in shades.iter_mut().enumerate() {
            let words = lookup.get(simd, 3 + column).bitcast::<u32>();
            let [upper, lower] = [
                to_float(words & 0xFFFF).mul_add(1.0 / STEPS, key),
                to_float(words >> 16).mul_add(1.0 / STEPS, key),
            ];
            *shade = upper.saturate().mix(lower.saturate(), down);
        }
        shades[0].mix(shades[1], across)
    }
}

/// Those of this frame and of the last, by a hash of all that they depend on but the vector level.
#[derive(Default)]
pub(super) struct ShadowMaps(Mutex<[HashMap<u64, Arc<ShadowMap>>; 2]>, SimdLevel);

impl ShadowMaps {
    pub fn begin_frame(&mut self, level: SimdLevel) {
        let maps = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        maps.reverse();
        maps[0].clear();
        if std::mem::replace(&mut self.1, level) != level {
            maps[1].clear();
        }
    }

    pub fn get(&self, mut caster: Caster, sun: &SunAxes, buffer: &mut Option<Box<RasterBuffer>>) -> Arc<ShadowMap> {
        // A turn of less than half a texel changes nothing.
        let steps = caster.resolution as f32;
        caster.rotation = Mat3::from_cols_array(
            &caster
                .rotation
                .to_cols_array()
                .map(|entry| (entry * steps + 0.5).floor() / steps),
        );
        let mut hasher = DefaultHasher::new();
        (
            caster.art.number,
            caster.resolution,
            sun.toward.to_array().map(f32::to_bits),
            caster.rotation.to_cols_array().map(f32::to_bits),
        )
            .hash(&mut hasher);
        caster
            .pose
            .iter()
            .for_each(|part| part.to_cols_array().map(f32::to_bits).hash(&mut hasher));
        let (key, maps) = (hasher.finish(), || {
            self.0.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let known = maps().iter().find_map(|maps| maps.get(&key).cloned());
        let map = known.unwrap_or_else(|| ShadowMap::new(&caster, sun, self.1, buffer.get_or_insert_default()).into());
        maps()[0].insert(key, map.clone());
        map
    }
}
