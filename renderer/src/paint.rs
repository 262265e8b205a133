//! Painting the land.

use glam::Vec2;

use crate::scene::colors::{repaint, texels_between};
use crate::scene::paint::{COLORS, Paint};
use crate::scene::texels::{TexelMap, packed};
use crate::surface::Swatch;
use crate::{Material, Scene};

fn color_of(texel: u32) -> [u8; 3] {
    let [color @ .., _] = texel.to_le_bytes();
    color
}

impl Scene {
    /// Gives a new colour to each texel of the land whose centre lies between two world positions.
    ///
    /// `recolor` gets the centre and the old colour, without light. The texels are the colour map's; without one they
    /// are up to eight to a cell each way, and keep the grain of the materials. Land from a source takes no paint.
    pub fn paint(
        &mut self,
        from: Vec2,
        to: Vec2,
        recolor: impl Fn(Vec2, [u8; 3]) -> [u8; 3] + Sync,
    ) {
        if from.is_nan() || to.is_nan() || self.stream.is_some() {
            return;
        }
        let extent = self.ground.extent();
        let grid = self
            .color_map
            .as_ref()
            .map_or(Paint::grid(self.ground.light_grid()), TexelMap::grid);
        let region = texels_between(grid, extent, [from, to]);
        if grid.patches(region).next().is_none() {
            return;
        }
        if let Some(colors) = &mut self.color_map {
            if let Some(alpha) = &mut self.color_map_alpha {
                repaint(alpha, extent, region, |centre, alpha| {
                    let old = color_of(colors.nearest(centre.as_dvec2() / extent));
                    if recolor(centre, old) == old {
                        alpha
                    } else {
                        u8::MAX.into()
                    }
                });
            }
            repaint(colors, extent, region, |centre, old| {
                packed(recolor(centre, color_of(old)))
            });
        } else {
            let swatch = Swatch::new(
                self,
                [from.min(to), from.max(to)].map(|corner| corner.as_dvec2()),
            );
            let colors = self.ground.paint.0[COLORS].get_or_insert_with(|| TexelMap::new(grid));
            repaint(colors, extent, region, |centre, paint| {
                let old = if paint == 0 {
                    swatch.color_at(centre.as_dvec2())
                } else {
                    color_of(paint)
                };
                Some(recolor(centre, old))
                    .filter(|&new| new != old)
                    .map_or(paint, packed)
            });
        }
        self.repainted(region, grid);
    }

    /// The same for materials, with their textures and their plants.
    ///
    /// `choose` gets a texel's centre and what has been painted there. `None` is the land's own, by height and slope.
    /// A new material takes the place of painted colour. Over a colour map it changes only the close detail.
    pub fn paint_material(
        &mut self,
        from: Vec2,
        to: Vec2,
        choose: impl Fn(Vec2, Option<Material>) -> Option<Material> + Sync,
    ) {
        let (extent, grid) = (self.ground.extent(), Paint::grid(self.ground.light_grid()));
        if from.is_nan() || to.is_nan() || self.stream.is_some() {
            return;
        }
        let region = texels_between(grid, extent, [from, to]);
        if grid.patches(region).next().is_none() {
            return;
        }
        let [colors, first, fifth] = &mut self.ground.paint.0;
        let [first, fifth] =
            [first, fifth].map(|map| map.get_or_insert_with(|| TexelMap::new(grid)));
        // The fifth's map has a spare byte, which carries each choice to the other maps, and whether it is new.
        const CHOICE: u32 = 8;
        const IS_NEW: u32 = 1 << 16;
        repaint(fifth, extent, region, |centre, weight| {
            let weights = first
                .nearest(centre.as_dvec2() / extent)
                .to_le_bytes()
                .into_iter()
                .chain([weight as u8]);
            let old = Material::ALL
                .into_iter()
                .zip(weights)
                .find(|found| found.1 > 0)
                .map(|found| found.0);
            let new = choose(centre, old);
            new.map_or(0, |material| (material as u32 + 1) << CHOICE)
                | if new == old { 0 } else { IS_NEW }
        });
        let choice = |centre: Vec2| fifth.nearest(centre.as_dvec2() / extent);
        let weights = |choice: u32| u64::from(u8::MAX) << (8 * (choice >> CHOICE & 7)) >> 8;
        repaint(first, extent, region, |centre, _| {
            weights(choice(centre)) as u32
        });
        if let Some(colors) = colors {
            repaint(colors, extent, region, |centre, color| {
                if choice(centre) & IS_NEW == 0 {
                    color
                } else {
                    0
                }
            });
        }
        repaint(fifth, extent, region, |_, choice| {
            (weights(choice) >> u32::BITS) as u32
        });
        self.repainted(region, grid);
    }
}
