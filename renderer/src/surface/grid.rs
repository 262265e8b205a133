//! Where texels and pages lie on the land.

use glam::{DVec2, IVec2, UVec2};
use skyridge_terrain::Edges;

use crate::scene::region::Grid;
use crate::simd::*;

pub(super) const PAGE_SHIFT: u32 = 5;
/// A page covers this many texels each way.
pub(super) const PAGE_SIDE: usize = 1 << PAGE_SHIFT;
/// It also holds the first column and row of the next pages, so that filtering stays inside it.
pub(super) const PAGE_STRIDE: usize = PAGE_SIDE + 1;
/// A page is composed in batches of this many vectors, which run on from row to row.
pub(super) const BATCH: usize = 10;
pub(super) const PAGE_TEXELS: usize = (PAGE_STRIDE * PAGE_STRIDE).next_multiple_of(BATCH * WIDE);

pub(super) const LEVELS: u32 = 32;
/// A place on the map, in fractions of the finest texel, has to fit in 31 bits with room to spare.
const MOST_TEXELS: u32 = 1 << 23;

/// One value for each texel of a batch.
pub(super) type Batch<S> = [Floats<S>; BATCH];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PageKey {
    /// 0 is the finest.
    pub level: u32,
    /// In pages from the map's north-western corner.
    pub place: IVec2,
}

/// The texels of the finest level. They are about square, and halve the cells of a map again and again.
#[derive(Clone, Copy)]
pub(super) struct SurfaceGrid {
    texels: UVec2,
    pub edges: Edges,
    pub extent: DVec2,
    /// What is added to positions so that they count from the grid's corner. Only a grid without edges has any.
    pub false_origin: f64,
}

impl SurfaceGrid {
    /// Texels about `width` wide, or as fine as the cells of `aligned` if those are finer.
    pub fn new(aligned: Grid, extent: DVec2, width: f64) -> Self {
        let texels = [0, 1].map(|axis| {
            let cells = aligned.size[axis];
            let halvings = (extent[axis] / f64::from(cells) / width).log2().round() as u32;
            cells << halvings.min((MOST_TEXELS / cells).max(1).ilog2())
        });
        Self {
            texels: texels.into(),
            edges: aligned.edges,
            extent,
            false_origin: 0.0,
        }
    }

    /// Texels about `width` wide that halve cells of this size, for an eye within 280 km of their origin.
    pub fn without_edges(cell_size: f64, width: f64) -> Self {
        const NARROWEST: f64 = 1.0 / 32.0;
        const TEXELS: u32 = 1 << 25;
        let halvings = (cell_size / width)
            .log2()
            .round()
            .min((cell_size / NARROWEST).log2().floor());
        let extent = cell_size / halvings.max(0.0).exp2() * f64::from(TEXELS);
        Self {
            texels: UVec2::splat(TEXELS),
            edges: Edges::Clip,
            extent: DVec2::splat(extent),
            false_origin: extent / 2.0,
        }
    }

    /// In world units.
    pub fn texel_size(&self, level: u32) -> DVec2 {
        self.extent / self.texels.as_dvec2() * f64::from(1_u32 << level)
    }

    /// The base-2 logarithm of the finest texel's width.
    pub fn finest_footprint(&self) -> f32 {
        (self.texel_size(0).element_product().log2() / 2.0) as f32
    }

    /// The centre of a page's first texel.
    pub fn origin(&self, page: PageKey) -> DVec2 {
        (page.place.as_dvec2() * PAGE_SIDE as f64 + 0.5) * self.texel_size(page.level)
            - self.false_origin
    }

    /// The page that stands for one beyond the map: the same one in another repeat, or the nearest.
    pub fn key(&self, level: u32, place: IVec2) -> PageKey {
        let shift = PAGE_SHIFT + level;
        let place = [0, 1].map(|axis| {
            let texels = self.texels[axis];
            match self.edges {
                _ if self.false_origin > 0.0 => place[axis],
                Edges::Wrap => {
                    place[axis].rem_euclid((texels >> texels.trailing_zeros().min(shift)) as i32)
                }
                Edges::Clip => place[axis].clamp(-1, texels.unbounded_shr(shift) as i32 + 1),
            }
        });
        PageKey {
            level,
            place: place.into(),
        }
    }
}
