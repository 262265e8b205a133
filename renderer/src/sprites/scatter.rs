//! Billboards that are scattered by rule, kept in a grid of plots so that a frame looks at few of them.

use std::ops::RangeInclusive;

use glam::{UVec2, Vec3};

use super::SpriteId;
use super::sower::Sower;
use crate::scene::region::{Grid, Region};
use crate::scene::{Ground, Scene};

const MEMBERS_PER_PLOT: usize = 24;

/// A rule that stands billboards on the land. The same rule on the same land gives the same places.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scatter {
    /// Their art.
    pub sprite: SpriteId,
    /// How many, up to [`Self::MAX_COUNT`]. There are fewer where little land fits the rule.
    pub count: usize,
    /// Their usual height, in world units. Each is up to a third taller or shorter.
    pub height: f32,
    /// Chooses the places.
    pub seed: u32,
    /// The altitudes that they stand at.
    pub altitudes: RangeInclusive<f32>,
    /// The steepest slope that they stand on, in degrees.
    pub max_slope: f32,
    /// Whether they keep to the materials' forest.
    pub in_forest: bool,
}

impl Scatter {
    /// The most billboards that one rule places.
    pub const MAX_COUNT: usize = 1_000_000;

    /// Billboards at any altitude, on slopes of up to 30 degrees.
    pub fn new(sprite: SpriteId, count: usize, height: f32) -> Self {
        Self {
            sprite,
            count,
            height,
            seed: 0,
            altitudes: f32::MIN..=f32::MAX,
            max_slope: 30.0,
            in_forest: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub foot: Vec3,
    pub height: f32,
    /// It is drawn up to this distance, per pixel of focal length.
    pub range: f32,
    /// From 0 to 1: sets its shade and the start of its animation.
    pub quirk: f32,
}

pub(super) struct Plot {
    /// By falling range.
    pub members: std::ops::Range<usize>,
    pub lowest: f32,
    pub highest: f32,
}

pub(crate) struct Grove {
    pub sprite: SpriteId,
    pub grid: Grid,
    pub(super) plots: Vec<Plot>,
    pub(super) members: Vec<Member>,
    pub tallest: f32,
    pub longest_range: f32,
}

impl Grove {
    pub fn new(rule: &Scatter, scene: &Scene) -> Self {
        let (ground, map) = (&scene.ground, scene.heightmap());
        let extent = map.extent();
        let count = if rule.height > 0.0 && rule.height.is_finite() {
            rule.count.min(Scatter::MAX_COUNT)
        } else {
            0
        };
        let sown = Sower::new(rule, scene).sow(count);

        let plot_side =
            (extent.element_product() / (sown.len() / MEMBERS_PER_PLOT + 1) as f32).sqrt();
        let grid = Grid {
            size: (extent / plot_side)
                .as_uvec2()
                .clamp(UVec2::ONE, UVec2::splat(256)),
            edges: map.edges(),
        };
        let plot_of = |member: &Member| {
            let plot = (member.foot.truncate() / extent * grid.size.as_vec2())
                .as_uvec2()
                .min(grid.size - 1);
            (plot.y * grid.size.x + plot.x) as usize
        };
        // Sorted by counting, which leaves each plot's start.
        let mut starts = vec![0; grid.width() * grid.height() + 1];
        for member in &sown {
            starts[plot_of(member)] += 1;
        }
        for plot in 1..starts.len() {
            starts[plot] += starts[plot - 1];
        }
        let mut members = sown.clone();
        for member in sown.iter().rev() {
            let start = &mut starts[plot_of(member)];
            *start -= 1;
            members[*start] = *member;
        }
        for ends in starts.windows(2) {
            members[ends[0]..ends[1]].sort_by_key(|member| !member.range.to_bits());
        }
        let plots = starts.windows(2).map(|ends| Plot {
            members: ends[0]..ends[1],
            lowest: 0.0,
            highest: 0.0,
        });
        let mut grove = Self {
            sprite: rule.sprite,
            grid,
            plots: plots.collect(),
            tallest: members
                .iter()
                .fold(0.0, |tallest, member| member.height.max(tallest)),
            longest_range: members
                .iter()
                .fold(0.0, |longest, member| member.range.max(longest)),
            members,
        };
        grove.settle(ground, ground.heights.rows(0).grid.all());
        grove
    }

    pub fn settle(&mut self, ground: &Ground, cells: Region) {
        for patch in self
            .grid
            .patches(cells.regridded(ground.heights.rows(0).grid, self.grid))
        {
            for row in patch.rows {
                for plot in &mut self.plots[row * self.grid.width()..][patch.columns.clone()] {
                    (plot.lowest, plot.highest) = (f32::MAX, f32::MIN);
                    for Member { foot, .. } in &mut self.members[plot.members.clone()] {
                        foot.z = ground.map.altitude_at(foot.truncate()).unwrap_or(foot.z);
                        (plot.lowest, plot.highest) =
                            (plot.lowest.min(foot.z), plot.highest.max(foot.z));
                    }
                }
            }
        }
    }
}
