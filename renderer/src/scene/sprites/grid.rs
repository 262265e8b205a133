//! Billboards that are scattered by rule, kept in a grid of buckets so that a frame looks at few of them.

use glam::{DVec2, UVec2, Vec2, Vec3};

use super::SpriteId;
use crate::ModelId;
use crate::scene::ground::Ground;
use crate::scene::region::{Grid, Region};

const INSTANCES_PER_BUCKET: usize = 24;

#[derive(Clone, Copy)]
pub(crate) struct Instance {
    pub foot: Vec3,
    pub height: f32,
    /// It is drawn up to this distance, per pixel of focal length.
    pub range: f32,
    /// From 0 to 1: sets its shade and the start of its animation.
    pub variation: f32,
}

impl Instance {
    /// Of a model, in degrees. There are few, so that models share their shadow maps.
    pub fn heading(&self) -> f32 {
        const HEADINGS: u32 = 16;
        ((self.variation * 4096.0) as u32 % HEADINGS) as f32 * (360.0 / HEADINGS as f32)
    }
}

pub(crate) struct Bucket {
    /// By falling range.
    pub instances: std::ops::Range<usize>,
    /// No less than the first one's, which a bucket out of range then need not read.
    pub longest_range: f32,
    pub lowest: f32,
    pub highest: f32,
}

pub(crate) struct ScatterGrid {
    pub sprite: SpriteId,
    /// In place of that.
    pub model: Option<ModelId>,
    pub grid: Grid,
    pub buckets: Vec<Bucket>,
    pub instances: Vec<Instance>,
    pub tallest: f32,
    pub longest_range: f32,
}

impl ScatterGrid {
    pub fn new(
        (sprite, model): (SpriteId, Option<ModelId>),
        unsorted: Vec<Instance>,
        ground: &Ground,
    ) -> Self {
        let (map, extent) = (&ground.map, ground.map.extent());

        let bucket_side =
            (extent.element_product() / (unsorted.len() / INSTANCES_PER_BUCKET + 1) as f32).sqrt();
        let grid = Grid {
            size: (extent / bucket_side)
                .as_uvec2()
                .clamp(UVec2::ONE, UVec2::splat(256)),
            edges: map.edges(),
        };
        let bucket_of = |instance: &Instance| {
            let bucket = (instance.foot.truncate() / extent * grid.size.as_vec2())
                .as_uvec2()
                .min(grid.size - 1);
            (bucket.y * grid.size.x + bucket.x) as usize
        };
        // Sorted by counting, which leaves each bucket's start.
        let mut starts = vec![0; grid.width() * grid.height() + 1];
        for instance in &unsorted {
            starts[bucket_of(instance)] += 1;
        }
        for bucket in 1..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        let mut instances = unsorted.clone();
        for instance in unsorted.iter().rev() {
            let start = &mut starts[bucket_of(instance)];
            *start -= 1;
            instances[*start] = *instance;
        }
        for ends in starts.windows(2) {
            instances[ends[0]..ends[1]].sort_by_key(|instance| !instance.range.to_bits());
        }
        let buckets = starts.windows(2).map(|ends| Bucket {
            instances: ends[0]..ends[1],
            longest_range: instances[ends[0]..ends[1]]
                .first()
                .map_or(0.0, |first| first.range),
            lowest: 0.0,
            highest: 0.0,
        });
        let mut grid = Self {
            sprite,
            model,
            grid,
            buckets: buckets.collect(),
            tallest: instances
                .iter()
                .fold(0.0, |tallest, instance| instance.height.max(tallest)),
            longest_range: instances
                .iter()
                .fold(0.0, |longest, instance| instance.range.max(longest)),
            instances,
        };
        grid.drop_to_ground(ground, ground.heights.rows(0).grid.all());
        grid
    }

    /// The indices of the buckets that a circle may reach into.
    fn buckets_near(
        &self,
        ground: &Ground,
        centre: Vec2,
        radius: f32,
    ) -> impl Iterator<Item = usize> + use<> {
        let bucket = |place: Vec2| {
            (place.as_dvec2() / ground.extent() * self.grid.size.as_dvec2())
                .floor()
                .clamp(DVec2::splat(-1e12), DVec2::splat(1e12))
                .as_i64vec2()
        };
        let (region, width) = (
            Region {
                start: bucket(centre - radius),
                end: bucket(centre + radius) + 1,
            }
            .grown(1),
            self.grid.width(),
        );
        self.grid.patches(region).flat_map(move |patch| {
            patch.rows.flat_map(move |row| {
                patch
                    .columns
                    .clone()
                    .map(move |column| row * width + column)
            })
        })
    }

    /// Those whose feet are in a circle. On a wrapping map they are moved to the repeat that is nearest to it.
    pub fn within(
        &self,
        ground: &Ground,
        centre: Vec2,
        radius: f32,
    ) -> impl Iterator<Item = Instance> {
        let all = self
            .buckets_near(ground, centre, radius)
            .flat_map(|bucket| &self.instances[self.buckets[bucket].instances.clone()]);
        all.filter_map(move |instance| {
            let (foot, way) = (
                instance.foot,
                ground.way(centre.as_dvec2(), instance.foot.truncate().as_dvec2()),
            );
            (way.length() <= radius.into()).then(|| Instance {
                foot: (centre.as_dvec2() + way).as_vec2().extend(foot.z),
                ..*instance
            })
        })
    }

    /// Takes those away, and tells how many they were.
    pub fn remove(&mut self, ground: &Ground, centre: Vec2, radius: f32) -> usize {
        let mut count = 0;
        for bucket in self.buckets_near(ground, centre, radius) {
            let range = &mut self.buckets[bucket].instances;
            let mut end = range.start;
            for index in range.clone() {
                let instance = self.instances[index];
                if ground
                    .way(centre.as_dvec2(), instance.foot.truncate().as_dvec2())
                    .length()
                    > radius.into()
                {
                    (self.instances[end], end) = (instance, end + 1);
                }
            }
            (count, range.end) = (count + range.end - end, end);
        }
        count
    }

    pub fn drop_to_ground(&mut self, ground: &Ground, cells: Region) {
        for patch in self
            .grid
            .patches(cells.regridded(ground.heights.rows(0).grid, self.grid))
        {
            for row in patch.rows {
                for bucket in &mut self.buckets[row * self.grid.width()..][patch.columns.clone()] {
                    (bucket.lowest, bucket.highest) = (f32::MAX, f32::MIN);
                    for Instance { foot, .. } in &mut self.instances[bucket.instances.clone()] {
                        foot.z = ground.map.altitude_at(foot.truncate()).unwrap_or(foot.z);
                        (bucket.lowest, bucket.highest) =
                            (bucket.lowest.min(foot.z), bucket.highest.max(foot.z));
                    }
                }
            }
        }
    }
}
