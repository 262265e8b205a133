//! Billboards that are scattered by rule, kept in a grid of buckets so that a frame looks at few of them.

use glam::{UVec2, Vec3};

use super::SpriteId;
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

pub(crate) struct Bucket {
    /// By falling range.
    pub instances: std::ops::Range<usize>,
    pub lowest: f32,
    pub highest: f32,
}

pub(crate) struct ScatterGrid {
    pub sprite: SpriteId,
    pub grid: Grid,
    pub buckets: Vec<Bucket>,
    pub instances: Vec<Instance>,
    pub tallest: f32,
    pub longest_range: f32,
}

impl ScatterGrid {
    pub fn new(sprite: SpriteId, unsorted: Vec<Instance>, ground: &Ground) -> Self {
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
            lowest: 0.0,
            highest: 0.0,
        });
        let mut grid = Self {
            sprite,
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
