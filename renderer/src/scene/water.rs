//! A scene's flood, sea and lakes.

use super::lakes::{self, Lake};
use super::{Scene, region::Grid, region::Region, revision::Revision};

impl Scene {
    /// The altitude of the water, if there is any.
    pub fn water(&self) -> Option<f32> {
        self.ground.water
    }

    /// Floods the land up to an altitude.
    pub fn set_water(&mut self, altitude: Option<f32>) {
        if altitude.is_none_or(f32::is_finite) && (altitude != self.ground.water || self.has_sea) {
            (self.ground.water, self.has_sea) = (altitude, false);
            self.height_colors.take();
            self.cell_colors.take();
            self.refresh_shadows();
        }
    }

    /// Puts a sea at altitude 0 round land that comes from a source, in place of any other water. Land below
    /// that stays dry unless the data connects it to open water. Other scenes are simply flooded up to 0.
    pub fn set_sea(&mut self) {
        self.set_water(Some(0.0));
        (self.has_sea, self.revision) = (self.stream.is_some(), Revision::new());
    }

    /// Whether it has a source and [`set_sea`](Self::set_sea) has put a sea round that.
    pub fn has_sea(&self) -> bool {
        self.has_sea
    }

    /// Whether water covers the lakes in the data, each at its own level: ground of 6 hectares or more that is
    /// exactly level, with land that rises all round it. World units must be metres, and the scene must have materials.
    /// A map of over 2^25 cells gets none.
    pub fn set_lakes(&mut self, has_lakes: bool) {
        let (map, size) = (&self.ground.map, Grid::of(&self.ground.map).size);
        let find = || {
            let altitude = |cell: usize| map.altitude_of(map.samples()[cell]);
            lakes::find(
                size,
                map.cell_size().as_dvec2(),
                self.water().unwrap_or(f32::MIN),
                None,
                altitude,
            )
        };
        let is_sought = has_lakes && self.stream.is_none() && self.ground.relief_filter.level == 0;
        self.ground.lakes = is_sought.then(find).flatten();
        (self.has_lakes, self.revision) = (has_lakes, Revision::new());
        self.light.take();
    }

    /// Whether the light map may mark any.
    pub(crate) fn has_lakes(&self) -> bool {
        self.has_lakes && (self.stream.is_some() || self.ground.lakes.is_some())
    }

    /// Those of a whole map.
    pub(crate) fn lakes(&self) -> impl Iterator<Item = Lake> {
        let (list, cell_size) = (
            self.ground.lakes.iter().flat_map(|lakes| &lakes.list),
            self.heightmap().cell_size(),
        );
        list.map(move |&lake| Lake {
            corners: lake.corners.map(|corner| corner * cell_size.as_dvec2()),
            ..lake
        })
    }

    /// Drains the cells of a region that are no longer level with a lake.
    pub(super) fn drain(&mut self, region: Region) {
        let (map, Some(lakes)) = (&self.ground.map, &mut self.ground.lakes) else {
            return;
        };
        for patch in Grid::of(map).patches(region) {
            let cells = patch.rows.flat_map(|row| {
                patch
                    .columns
                    .clone()
                    .map(move |column| row * map.columns() as usize + column)
            });
            for cell in cells {
                let is_level = |lake: &Lake| {
                    (map.altitude_of(map.samples()[cell]) - lake.altitude).abs() <= map.scale()
                };
                if lakes.counts[cell] > 0 && !lakes.list.iter().any(is_level) {
                    lakes.counts[cell] = 0;
                }
            }
        }
    }
}
