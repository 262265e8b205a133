//! A mesh's picture at every level of detail, in one table, so that each lane can take its own level.

use glam::UVec2;
use skyridge_terrain::Edges;
use skyridge_textures::{MeshTexture, Wrap};

use crate::scene::region::Grid;
use crate::scene::texels::TexelMap;
use crate::simd::*;

/// A word for each of sixteen levels: the first eight and the rest, each as often as it takes to fill a vector.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct ByLevel([[u32; WIDE]; 2]);

impl ByLevel {
    fn set(&mut self, level: usize, word: u32) {
        self.0[level / LANES][level % LANES..]
            .iter_mut()
            .step_by(LANES)
            .for_each(|lane| *lane = word);
    }

    /// If all `are_fine`, they are among the first eight.
    #[inline(always)]
    fn get<S: Simd>(&self, levels: Words<S>, are_fine: bool) -> Words<S> {
        let (fine, coarse) = (
            Words::load_slice(levels.simd, &self.0[0]),
            Words::load_slice(levels.simd, &self.0[1]),
        );
        if S::IS_AVX512 {
            fine.pick(coarse, levels + (levels & LANES as u32))
        } else if are_fine {
            fine.permute(levels)
        } else {
            (levels & LANES as u32)
                .simd_eq(0)
                .select(fine.permute(levels), coarse.permute(levels))
        }
    }
}

pub(crate) struct Mipmaps {
    /// The levels lie under each other, each inside a border.
    texels: Vec<u32>,
    sampler: Sampler,
    pub least_alpha: u8,
}

/// From coordinates to texels. A loop takes a copy, which can stay in registers.
#[derive(Clone, Copy)]
pub(crate) struct Sampler {
    stride: usize,
    /// For each level: its width and height in 64ths of a texel, and where its border starts.
    levels: [ByLevel; 3],
    last_level: f32,
    wrap: [Wrap; 2],
    is_pixelated: bool,
}

impl Mipmaps {
    pub fn new(texture: &MeshTexture) -> Self {
        let picture = &texture.picture;
        let grid = Grid {
            size: UVec2::new(picture.width(), picture.height()),
            edges: Edges::Clip,
        };
        let mut map = TexelMap::new(grid);
        map.refresh(grid.all(), |patch, mut rows| {
            for row in patch.rows {
                (rows.row(row).iter_mut().zip(picture.row(row as u32)))
                    .for_each(|(texel, pixel)| *texel = u32::from_le_bytes(pixel));
            }
        });
        let stride = grid.width() + 3;
        let (mut texels, mut levels) = (Vec::new(), [ByLevel::default(); 3]);
        map.levels.truncate(2 * LANES);
        for (number, level) in map.levels.iter().enumerate() {
            let size = level.grid.size.as_i64vec2();
            let inside = |axis: usize, cell: i64| {
                if texture.wrap[axis] == Wrap::Repeat {
                    cell.rem_euclid(size[axis])
                } else {
                    cell
                }
            };
            let [width, height] = (size << FRACTION_BITS)
                .as_vec2()
                .to_array()
                .map(f32::to_bits);
            for (words, word) in levels.iter_mut().zip([width, height, texels.len() as u32]) {
                words.set(number, word);
            }
            for row in -1..size.y + 2 {
                texels.extend(
                    (-1..=size.x).map(|column| level.at(inside(0, column), inside(1, row))),
                );
                texels.resize(texels.len().next_multiple_of(stride), 0);
            }
        }
        let least_alpha = (0..picture.height())
            .flat_map(|row| picture.row(row))
            .map(|pixel| pixel[3])
            .min()
            .unwrap_or(0);
        Self {
            least_alpha,
            texels,
            sampler: Sampler {
                stride,
                levels,
                last_level: (map.levels.len() - 1) as f32,
                wrap: texture.wrap,
                is_pixelated: texture.is_pixelated,
            },
        }
    }

    #[inline(always)]
    pub fn lookups<'a, S: Simd, const N: usize>(
        &'a self,
        places: &'a mut Places<S, N>,
    ) -> Lookups<'a, S, N> {
        Lookups::new(&self.texels, self.sampler.stride, places)
    }

    #[inline(always)]
    pub fn sampler(&self) -> Sampler {
        self.sampler
    }
}

impl Sampler {
    /// `footprint` is the logarithm of the full-size texels that a pixel is wide.
    #[inline(always)]
    pub fn set<S: Simd, const N: usize>(
        &self,
        lookups: &mut Lookups<S, N>,
        number: usize,
        coordinates: [Floats<S>; 2],
        footprint: Floats<S>,
    ) {
        const TEXEL: u32 = 1 << FRACTION_BITS;
        let level = footprint.max(0.0).min(self.last_level).to_int();
        let [width, height, start] = match footprint.simd_ge(LANES as f32).any_true() {
            true => each!(kind => self.levels[kind].get(level, false)),
            false => each!(kind => self.levels[kind].get(level, true)),
        };
        let mut place = [level; 2];
        for axis in 0..2 {
            let along = coordinates[axis];
            let along = match self.wrap[axis] {
                Wrap::Clamp => along,
                Wrap::Mirror => (along * 0.5 - along.mul_add(0.5, 0.5).floor()).abs() * 2.0,
                _ => along - along.floor(),
            };
            place[axis] =
                (along.max(0.0).min(0.999_999) * [width, height][axis].bitcast::<f32>()).to_int();
            let filtered = place[axis] + TEXEL / 2;
            place[axis] = if self.is_pixelated {
                footprint
                    .simd_lt(0.0)
                    .select((place[axis] | (TEXEL - 1)) + 1, filtered)
            } else {
                filtered
            };
        }
        let indices =
            (place[1] >> FRACTION_BITS) * self.stride as u32 + (place[0] >> FRACTION_BITS) + start;
        lookups.set(number, indices, place[0], place[1]);
    }
}
