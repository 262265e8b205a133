//! The colours, light and heights from which pages are composed: a whole scene's maps, or a stream's blocks.

use glam::{DVec2, UVec2};
use skyridge_terrain::Edges;

use super::draped::{Altitudes, Channel, resample};
use super::glaciers::{BLUR, Glaciers};
use super::grid::{LEVELS, PAGE_SIDE, PAGE_STRIDE, PageKey, SurfaceGrid};
use crate::scene::colors::BACKDROP;
use crate::scene::region::Grid;
use crate::scene::stream::{self, Access};
use crate::scene::texels::{TexelLevel, TexelMap};
use crate::scene::{Scene, heights::Plane};
use crate::simd::*;

/// A change of height reaches this many texels of a coarser level, and a little less.
const CHANGE_REACH: f64 = 6.0;

/// A thread's memory for one page.
pub(super) struct Workspace {
    /// As in the light map.
    pub light: [Channel; 4],
    /// Red, green, blue, and alpha if that is wanted.
    pub colors: [Channel; 4],
    pub heights: [Channel; 1],
    /// The same from far coarser cells.
    pub blurred: [Channel; 1],
    /// If there is paint: its colours and their alpha, and the materials' weights.
    pub paint: Vec<Channel>,
    /// Some of a stream's blocks were not there yet.
    pub is_provisional: bool,
    /// Their cells under the page.
    cells: TexelLevel,
}

impl Default for Workspace {
    fn default() -> Self {
        let channel = Channel([0.0; _]);
        Self {
            light: [channel; _],
            colors: [channel; _],
            heights: [channel],
            blurred: [channel],
            paint: Vec::new(),
            is_provisional: false,
            cells: TexelLevel::new(Grid {
                size: UVec2::splat(PAGE_STRIDE as u32 + 1),
                edges: Edges::Clip,
            }),
        }
    }
}

impl Workspace {
    /// Gives a transparent colour map its own colours back.
    pub fn remove_backdrop(&mut self) {
        let ([colors @ .., alpha], backdrop) = (&mut self.colors, f32::from(BACKDROP));
        for channel in colors {
            for (color, alpha) in channel.0.iter_mut().zip(alpha.0) {
                *color =
                    (backdrop + (*color - backdrop) * 255.0 / alpha.max(1.0)).clamp(0.0, 255.0);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Maps<'a> {
    scene: &'a Scene,
    access: Option<&'a Access<'a>>,
    grid: SurfaceGrid,
    /// Those of a whole scene, if pages need them.
    colors: Option<&'a TexelMap>,
    light: Option<&'a TexelMap>,
}

impl<'a> Maps<'a> {
    pub fn new(
        scene: &'a Scene,
        access: Option<&'a Access<'a>>,
        grid: SurfaceGrid,
        [with_colors, with_light]: [bool; 2],
    ) -> Self {
        Self {
            scene,
            access,
            grid,
            colors: (with_colors && access.is_none()).then(|| scene.colors()),
            light: (with_light && access.is_none()).then(|| scene.light()),
        }
    }

    /// The level of a map whose texels are nearest in size to those of a level of pages.
    fn mip(&self, map: Grid, level: u32) -> usize {
        let cells = self.grid.texel_size(level) / self.grid.extent * map.size.as_dvec2();
        ((cells.element_product() * 2.0) as u64).max(1).ilog2() as usize / 2
    }

    fn texels_for<'m>(&self, map: &'m TexelMap, level: u32) -> &'m TexelLevel {
        &map.levels[self.mip(map.grid(), level).min(map.levels.len() - 1)]
    }

    fn heights_for(&self, level: u32, least_width: f64) -> &Plane {
        let heights = &self.scene.ground.heights;
        // A coarser level lifts the peaks, and would move the shore.
        let least = (least_width / heights.levels[0].cell_size.max_element())
            .log2()
            .round() as usize;
        heights.rows(
            self.mip(heights.rows(0).grid, level)
                .saturating_sub(1)
                .max(least.min(heights.levels.len() - 1)),
        )
    }

    /// The centre of a page's first texel and the way to the next, as fractions of a whole scene.
    fn place(&self, page: PageKey) -> [DVec2; 2] {
        [self.grid.origin(page), self.grid.texel_size(page.level)]
            .map(|length| length / self.grid.extent)
    }

    /// Copies the cells under a page, and tells the same for those.
    fn fetch(
        &self,
        access: &Access,
        channel: stream::Channel,
        (page, least_width): (PageKey, f64),
        workspace: &mut Workspace,
    ) -> [DVec2; 2] {
        let (texel, stream) = (self.grid.texel_size(page.level), access.stream);
        let finest = if channel == stream::Channel::Colors {
            stream.color_level
        } else {
            0
        };
        let level =
            ((texel.x.max(least_width) / stream.cell_size).log2().round() as i32).max(finest);
        let [first, step] =
            [self.grid.origin(page), texel].map(|length| length / stream.cell_size_at(level));
        // Where texels are cells, rounding must not reach for another.
        let corner = (first - 0.5 + 1e-4).floor();
        let size = (first - 0.5 + step * PAGE_SIDE as f64 - 1e-4).ceil() - corner + 1.0;
        let cells = &mut workspace.cells;
        cells.texels.fill(0);
        let (start, stride) = (cells.first(), cells.stride);
        let size = size.as_uvec2().min(cells.grid.size);
        workspace.is_provisional |= !access.read(
            channel,
            level,
            (corner.as_i64vec2(), size),
            &mut cells.texels[start..],
            stride,
        );
        [first - corner, step].map(|length| length / cells.grid.size.as_dvec2())
    }

    #[inline(always)]
    pub fn colors<S: Simd>(
        &self,
        simd: S,
        page: PageKey,
        with_alpha: bool,
        workspace: &mut Workspace,
    ) {
        if let Some(access) = self.access {
            let place = self.fetch(access, stream::Channel::Colors, (page, 0.0), workspace);
            return resample(simd, &workspace.cells, place, &mut workspace.colors);
        }
        let [colors @ .., alpha] = &mut workspace.colors;
        if let Some(map) = self.colors {
            resample(
                simd,
                self.texels_for(map, page.level),
                self.place(page),
                colors,
            );
        }
        if let Some(map) = self.scene.color_map_alpha.as_ref().filter(|_| with_alpha) {
            resample(
                simd,
                self.texels_for(map, page.level),
                self.place(page),
                std::array::from_mut(alpha),
            );
        }
    }

    #[inline(always)]
    pub fn light<S: Simd>(&self, simd: S, page: PageKey, workspace: &mut Workspace) {
        if let Some(access) = self.access {
            let place = self.fetch(access, stream::Channel::Light, (page, 0.0), workspace);
            resample(simd, &workspace.cells, place, &mut workspace.light);
        } else if let Some(map) = self.light {
            resample(
                simd,
                self.texels_for(map, page.level),
                self.place(page),
                &mut workspace.light,
            );
        }
    }

    /// Tells whether the page has any painted colour, and any painted material.
    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, page: PageKey, workspace: &mut Workspace) -> [bool; 2] {
        let [colors, first, fifth] = self
            .scene
            .ground
            .paint
            .0
            .each_ref()
            .map(|map| map.as_ref().map(|map| self.texels_for(map, page.level)));
        if colors.is_none() && first.is_none() {
            return [false; 2];
        }
        workspace.paint.resize(9, Channel([0.0; _]));
        let ([own_colors, own_first], [own_fifth]) = workspace.paint.as_chunks_mut::<4>() else {
            return [false; 2];
        };
        let mut found = [false; 2];
        if let Some(colors) = colors {
            resample(simd, colors, self.place(page), own_colors);
            found[0] = own_colors[3].highest(simd) > 0.0;
        }
        if let Some((first, fifth)) = first.zip(fifth) {
            resample(simd, first, self.place(page), own_first);
            resample(
                simd,
                fifth,
                self.place(page),
                std::array::from_mut(own_fifth),
            );
            for weights in &workspace.paint[4..] {
                found[1] |= weights.highest(simd) > 0.0;
            }
        }
        found
    }

    /// Fills in the heights, or those that are `blurred`. Tells the scale and the offset that make altitudes of them.
    #[inline(always)]
    pub fn heights<S: Simd>(
        &self,
        simd: S,
        page: PageKey,
        blurred: bool,
        workspace: &mut Workspace,
    ) -> (f32, f32) {
        let least_width = if blurred { BLUR } else { 0.0 };
        let place = (self.access)
            .map(|access| self.fetch(access, stream::Channel::Bed, (page, least_width), workspace));
        let heights = if blurred {
            &mut workspace.blurred
        } else {
            &mut workspace.heights
        };
        if let Some(place) = place {
            resample(simd, &Altitudes(&workspace.cells), place, heights);
            return (1.0, 0.0);
        }
        resample(
            simd,
            self.heights_for(page.level, least_width),
            self.place(page),
            heights,
        );
        (
            self.scene.heightmap().scale(),
            self.scene.heightmap().offset(),
        )
    }

    /// Tells whether a page may depend on any of these rectangles, which are in fractions of the map.
    pub fn touched_by(&self, changes: &[[DVec2; 2]]) -> impl Fn(PageKey) -> bool {
        let blur = self
            .scene
            .materials()
            .and_then(Glaciers::new)
            .map_or(0.0, |_| BLUR);
        let reaches: [DVec2; LEVELS as usize] = std::array::from_fn(|level| {
            let maps = [self.colors, self.light]
                .into_iter()
                .flatten()
                .chain(self.scene.ground.paint.0.iter().flatten());
            let sizes = maps.map(|map| self.texels_for(map, level as u32).grid.size);
            let coarsest = sizes.fold(
                self.heights_for(level as u32, blur).grid.size,
                glam::UVec2::min,
            );
            CHANGE_REACH / coarsest.as_dvec2()
        });
        move |page| {
            let (grid, reach) = (&self.grid, reaches[page.level as usize]);
            let start = grid.origin(page) / grid.extent;
            let end = start + grid.texel_size(page.level) / grid.extent * PAGE_SIDE as f64;
            changes.iter().any(|&[from, to]| match grid.edges {
                Edges::Wrap => {
                    let length = end - start + to - from + 2.0 * reach;
                    let past = end + reach - from;
                    (past - past.floor()).cmple(length).all()
                }
                Edges::Clip => {
                    let reaches_to = (start.min(DVec2::ONE) - reach).cmple(to);
                    (reaches_to & (end.max(DVec2::ZERO) + reach).cmpge(from)).all()
                }
            })
        }
    }
}
