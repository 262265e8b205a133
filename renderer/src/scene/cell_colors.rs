//! A colour for each cell of the heights, stored as they are, so that the classic style needs no gather.

use super::heights::{Heights, LEVELS};
use super::region::{Grid, Region};
use super::strips::Strips;
use super::texels::TexelMap;

/// Larger levels go without, to save memory.
const MOST_CELLS: u32 = 1 << 22;

#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct CellColors {
    /// As in [`Heights`]. The first level has none if the colour map is on another grid.
    levels: Vec<Option<[Strips<u32>; 2]>>,
}

/// The materials' colours under the scene's light, which a renderer keeps for the classic style.
pub(crate) struct LitCells {
    /// The scene's revision, whether its water is drawn, and how many of its changes these have followed.
    pub source: (u64, bool),
    pub changes_seen: usize,
    pub colors: TexelMap,
    pub cells: CellColors,
}

fn is_stored(level: usize, cells: Grid, colors: Grid) -> bool {
    cells.size.element_product() <= MOST_CELLS && (level > 0 || cells == colors)
}

impl CellColors {
    pub fn bytes(cells: Grid, colors: Grid) -> usize {
        let grids = (0..LEVELS).zip(std::iter::successors(Some(cells), |grid| {
            Some(grid.halved())
        }));
        let stored = grids.filter(|&(level, grid)| is_stored(level, grid, colors));
        stored
            .flat_map(|(_, grid)| [grid, grid.transposed()])
            .map(Strips::<u32>::bytes)
            .sum()
    }

    pub fn new(heights: &Heights, colors: &TexelMap) -> Self {
        let levels = heights.levels.iter().enumerate().map(|(number, level)| {
            let grid = level.planes[1].grid;
            is_stored(number, grid, colors.grid())
                .then(|| [Strips::new(grid.transposed()), Strips::new(grid)])
        });
        let mut cell_colors = Self {
            levels: levels.collect(),
        };
        cell_colors.refresh(colors, colors.grid().all());
        cell_colors
    }

    pub fn plane(&self, level: usize, axis: usize) -> Option<&Strips<u32>> {
        self.levels[level].as_ref().map(|planes| &planes[axis])
    }

    /// Follows a change in a region of the colour map.
    pub fn refresh(&mut self, colors: &TexelMap, region: Region) {
        for (number, planes) in self.levels.iter_mut().enumerate() {
            let Some([columns, rows]) = planes else {
                continue;
            };
            let source = colors.level_for(rows.grid, number);
            let region = region
                .regridded(colors.grid(), source.grid)
                .grown(4)
                .regridded(source.grid, rows.grid);
            let scale = source.grid.size.as_vec2() / rows.grid.size.as_vec2();
            rows.refresh(region, |row, column| {
                source.at(
                    ((column as f32 + 0.5) * scale.x) as i64,
                    ((row as f32 + 0.5) * scale.y) as i64,
                )
            });
            columns.refresh(region.transposed(), |row, column| rows.at(column, row));
        }
    }
}
