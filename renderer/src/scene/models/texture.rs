//! A mesh's picture at every level of detail, in one table, so that each lane can take its own level.

use glam::UVec2;
use skyridge_terrain::Edges;
use skyridge_textures::{MeshTexture, Wrap};

use crate::scene::region::Grid;
use crate::scene::texels::TexelMap;
use crate::simd::*;

pub(crate) struct Mipmaps {
    /// The levels lie under each other, each inside a border.
    texels: Vec<u32>,
    stride: usize,
    /// For each level: its width and height in 64ths of a texel, and where its border starts.
    sizes: Vec<u32>,
    firsts: Vec<u32>,
    wrap: [Wrap; 2],
    is_pixelated: bool,
    pub least_alpha: u8,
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
        let (mut texels, mut sizes, mut firsts) = (Vec::new(), Vec::new(), Vec::new());
        for level in &map.levels {
            let size = level.grid.size.as_i64vec2();
            let inside = |axis: usize, cell: i64| {
                if texture.wrap[axis] == Wrap::Repeat {
                    cell.rem_euclid(size[axis])
                } else {
                    cell
                }
            };
            firsts.push(texels.len() as u32);
            sizes.extend(
                (size << FRACTION_BITS)
                    .as_vec2()
                    .to_array()
                    .map(f32::to_bits),
            );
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
            stride,
            sizes,
            firsts,
            wrap: texture.wrap,
            is_pixelated: texture.is_pixelated,
        }
    }

    /// `footprint` is the logarithm of the full-size texels that a pixel is wide.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        coordinates: [Floats<S>; 2],
        footprint: Floats<S>,
        places: &mut Places<S, 1>,
    ) -> Texels<S> {
        const TEXEL: u32 = 1 << FRACTION_BITS;
        let level = footprint
            .max(0.0)
            .min((self.firsts.len() - 1) as f32)
            .to_int();
        let (sizes, mut place) = (gather_pairs(&self.sizes, level << 1), [level; 2]);
        for axis in 0..2 {
            let along = coordinates[axis];
            let along = match self.wrap[axis] {
                Wrap::Clamp => along,
                Wrap::Mirror => (along * 0.5 - along.mul_add(0.5, 0.5).floor()).abs() * 2.0,
                _ => along - along.floor(),
            };
            place[axis] = (along.max(0.0).min(0.999_999) * sizes[axis].bitcast::<f32>()).to_int();
            let filtered = place[axis] + TEXEL / 2;
            place[axis] = if self.is_pixelated {
                footprint
                    .simd_lt(0.0)
                    .select((place[axis] | (TEXEL - 1)) + 1, filtered)
            } else {
                filtered
            };
        }
        let mut lookups = Lookups::new(&self.texels, self.stride, places);
        let indices = (place[1] >> FRACTION_BITS) * self.stride as u32
            + (place[0] >> FRACTION_BITS)
            + gather(&self.firsts, level);
        lookups.set(0, indices, place[0], place[1]);
        lookups.filtered(0)
    }
}
