//! Reshaping the land, and all that has to follow a change.

use glam::Vec2;

use super::region::{Grid, Region};
use super::{Scene, colors, light, relief};

impl Scene {
    /// Reshapes the land as [`Heightmap::edit`] does, and brings colours, light and sprites up to date.
    ///
    /// ```
    /// # use {glam::Vec2, skyridge_renderer::Scene, skyridge_terrain::Heightmap};
    /// # let mut scene = Scene::new(Heightmap::new(64, 64, vec![25_700; 64 * 64])?);
    /// let (centre, radius) = (Vec2::splat(30.5), 8.0);
    /// scene.edit(centre - radius, centre + radius, |at, altitude| {
    ///     altitude - (radius - at.distance(centre)).max(0.0)
    /// });
    /// assert!((scene.heightmap().altitude_at(centre).unwrap() - 92.0).abs() < 0.01);
    /// # Ok::<(), skyridge_terrain::SizeError>(())
    /// ```
    pub fn edit(&mut self, from: Vec2, to: Vec2, mut reshape: impl FnMut(Vec2, f32) -> f32) {
        if self.stream.is_some() {
            return;
        }
        let mut old_peak = f32::MIN;
        let edit = self.ground.map.edit(from, to, |at, old| {
            old_peak = old_peak.max(old);
            reshape(at, old)
        });
        if edit.size.min_element() == 0 {
            return;
        }
        let grid = self.ground.heights.rows(0).grid;
        let edited = Region {
            start: edit.corner.as_i64vec2(),
            end: (edit.corner + edit.size).as_i64vec2(),
        };
        let region = if edit.rescaled { grid.all() } else { edited };
        self.ground.heights.refresh(&self.ground.map, region);
        self.drain(edited);

        let (ground, sun) = (&self.ground, self.key_light());
        let on_light_grid = region.grown(2).regridded(grid, ground.light_grid());
        let mut changed = on_light_grid.grown(relief::OPENNESS_REACH as i64);
        if let Some(colors) = self.height_colors.get_mut() {
            let recolored = colors::refresh_by_height(colors, ground, on_light_grid);
            if let (Some(cell_colors), None) = (self.cell_colors.get_mut(), &self.color_map) {
                cell_colors.refresh(colors, recolored);
            }
        }
        if let Some(light) = self.light.get_mut() {
            let old_peak = ((old_peak - ground.map.offset()) / ground.map.scale() + 1.0) as u16;
            let shadows = light::refresh(
                light,
                ground,
                sun,
                on_light_grid,
                ground
                    .heights
                    .rows(0)
                    .highest(region.grown(6))
                    .max(old_peak),
            );
            changed = changed.union(shadows);
        }
        self.revision.change(changed, ground.light_grid());
        self.sprites.drop_to_ground(ground, region.grown(1));
        self.edits.add(region, grid, ground);
    }

    /// Follows a change of the colour map, or else of the paint, in a region of its grid.
    pub(crate) fn repainted(&mut self, region: Region, grid: Grid) {
        let (ground, light_grid) = (&self.ground, self.ground.light_grid());
        let on_light_grid = region.regridded(grid, light_grid).grown(2);
        let recolored = match (&self.color_map, self.height_colors.get_mut()) {
            (Some(colors), _) => Some((
                colors,
                if colors.grid().size == grid.size {
                    region
                } else {
                    region.regridded(grid, colors.grid())
                },
            )),
            (None, Some(colors)) => {
                let region = colors::refresh_by_height(colors, ground, on_light_grid);
                Some((&*colors, region))
            }
            (None, None) => None,
        };
        if let (Some(cell_colors), Some((colors, region))) = (self.cell_colors.get_mut(), recolored)
        {
            cell_colors.refresh(colors, region);
        }
        self.revision.change(on_light_grid, light_grid);
        self.edits.add(region, grid, ground);
    }

    /// How often the land has been reshaped, painted or loaded.
    pub fn edit_count(&self) -> u64 {
        self.edits.count
    }

    /// The corners of a box round what has changed since [`edit_count`](Self::edit_count) was this, so that a map of the
    /// land can follow. On a wrapping map the box may run on across a seam.
    pub fn edited_since(&self, count: u64) -> Option<[Vec2; 2]> {
        self.edits.since(count, self.heightmap().extent())
    }
}
