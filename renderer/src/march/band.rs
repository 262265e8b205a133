//! Empty-space skipping. A packet's way over one mip level of the heights is cut into bands of up to 64
//! rows of cells, and the maxima of a band's eight blocks are tested against the horizon together.

use skyridge_terrain::Edges;

use super::track::{GroundTrack, Packet, Segment};
use crate::scene::heights::Maxima;
use crate::simd::*;

/// Yields the bands along a track. Step n samples row `n * direction`.
pub(super) struct Bands {
    pub step: i64,
    pub last_step: i64,
    /// Where the eye is, in steps.
    pub eye_step: f64,
    /// How many rows before and after its own a sample stands for.
    pub reach: [f32; 2],
    /// The map's highest sample.
    pub summit: f32,
}

/// Each lane stands for one block.
#[derive(Clone, Copy)]
pub(super) struct Band<S: Simd> {
    row: usize,
    row_before: usize,
    pub rows_from_eye: f32,
    pub count: usize,
    /// Rows in the first block.
    first_count: usize,
    /// How many rows from the eye each block begins and ends.
    from: Floats<S>,
    to: Floats<S>,
    highest: Floats<S>,
}

impl Bands {
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, track: &GroundTrack<S>) -> Option<Band<S>> {
        if self.step > self.last_step {
            return None;
        }
        let (simd, grid) = (track.drift.simd, track.plane.grid);
        let (step, direction) = (self.step, i64::from(track.direction));
        let row = grid.row(step * direction);
        let rows_left = |block: usize| match () {
            // Outside a clipped map, one row at a time.
            () if grid.edges == Edges::Clip && step * direction != row as i64 => 1,
            () if direction > 0 => ((row | (block - 1)) + 1).min(grid.height()) - row,
            () => row % block + 1,
        };
        let count = rows_left(Maxima::BAND_ROWS).min((self.last_step - step) as usize + 1);
        let first_count = rows_left(Maxima::ROWS).min(count);
        self.step += count as i64;

        let (rows_from_eye, [before, after]) = ((step as f64 - self.eye_step) as f32, self.reach);
        let ends = lane_numbers(simd).mul_add(Maxima::ROWS as f32, first_count as i32 as f32);
        let starts = (ends - Maxima::ROWS as f32).max(0.0);
        let (from, to) = (
            starts + (rows_from_eye - before),
            ends + (rows_from_eye - 1.0 + after),
        );
        // Two maxima side by side cover lines that move about a column per row. On a map with an odd cell count,
        // a coarse level's lines can move more, and then only the summit is a safe bound.
        let highest = if track.least_drift.abs().max(track.most_drift.abs()) < 1.05 {
            track.highest(track.rows(row, starts), from, to)
        } else {
            splat(simd, self.summit)
        };
        Some(Band {
            row,
            row_before: grid.row((step - 1) * direction),
            rows_from_eye,
            count,
            first_count,
            from,
            to,
            highest,
        })
    }
}

/// Where steps must be shorter than a row: near the eye, and at the edge of the map. In rows from the eye.
pub(super) struct Subdivision {
    pub within: f32,
    /// Between these, every line is inside the map and the far distance.
    pub inside_map: [f32; 2],
}

/// The segments of a band in which something may show.
pub(super) struct VisibleSegments<'a, S: Simd> {
    band: &'a Band<S>,
    direction: isize,
    /// A bit for each block that may be visible, is at an edge, or needs short steps.
    blocks: u32,
    at_edge: u32,
    subdivided: u32,
    /// A bit for each row that may be visible.
    rows: u64,
    distances: [f32; LANES],
    /// The row after the last sampled one, counted from the band's first. A segment that starts there has no gap before it.
    sampled_until: Option<usize>,
}

impl<S: Simd> Band<S> {
    /// Testing all blocks against the `lowest` horizon as it is now lets some hidden ones through,
    /// but saves more than that in branches.
    #[inline(always)]
    pub fn visible(
        &self,
        packet: &Packet<S>,
        track: &GroundTrack<S>,
        subdivision: &Subdivision,
        lowest: f32,
        continues: bool,
    ) -> VisibleSegments<'_, S> {
        let Self { from, to, .. } = *self;
        let mut height = self
            .highest
            .mul_add(packet.scale, packet.offset)
            .max(packet.water);
        if packet.curvature > 0.0 {
            // A cell's own drop is that of a place up to a row before it.
            let near = (from - 1.0).max(0.0) * track.row_length;
            height = (near * near).mul_add(-packet.curvature, height);
        }
        let distance = height.simd_gt(0.0).select(from.max(0.0), to) * track.row_length;
        let block_count = (self.count - self.first_count).div_ceil(Maxima::ROWS) + 1;
        let blocks = height.simd_gt(distance * lowest).bits() & !(u32::MAX << block_count);
        // The eye is no nearer to a block than its height above it.
        let distances = from.max(height * (-1.0 / track.row_length));
        let at_edge = from.simd_le(subdivision.inside_map[0] + 1.0).bits()
            | to.simd_ge(subdivision.inside_map[1] - 1.0).bits();
        VisibleSegments {
            band: self,
            direction: track.direction as isize,
            blocks,
            at_edge,
            subdivided: at_edge | distances.simd_lt(subdivision.within).bits(),
            rows: eight_times_each(blocks) >> (Maxima::ROWS - self.first_count),
            distances: distances.to_array(),
            sampled_until: continues.then_some(0),
        }
    }
}

impl<S: Simd> VisibleSegments<'_, S> {
    /// Whether the band's last row has been given out.
    #[inline(always)]
    pub fn reached_the_end(&self) -> bool {
        self.sampled_until == Some(self.band.count)
    }
}

impl<S: Simd> Iterator for VisibleSegments<'_, S> {
    type Item = Segment;

    #[inline(always)]
    fn next(&mut self) -> Option<Segment> {
        if self.blocks == 0 {
            return None;
        }
        let (band, block) = (self.band, self.blocks.trailing_zeros() as usize % LANES);
        // Up to the last block that shows before the next subdivided one.
        let next_subdivided = ((self.blocks & self.subdivided) >> block).trailing_zeros();
        let before_subdivided = (self.blocks >> block) & !u32::MAX.unbounded_shl(next_subdivided);
        let length = (u32::BITS - before_subdivided.leading_zeros()).max(1) as usize;
        self.blocks &= u32::MAX << (block + length);
        let [start, end] = [block, block + length].map(|block| {
            (block * Maxima::ROWS + band.first_count)
                .saturating_sub(Maxima::ROWS)
                .min(band.count)
        });
        let first_row = band
            .row
            .wrapping_add_signed(start as isize * self.direction);
        Some(Segment {
            first_row,
            row_before: if start == 0 {
                band.row_before
            } else {
                first_row.wrapping_add_signed(-self.direction)
            },
            first_rows_from_eye: band.rows_from_eye + start as i32 as f32,
            count: end - start,
            visible: (self.rows >> start) & (u64::MAX >> (64 - (end - start))),
            continues: self.sampled_until.replace(end) == Some(start),
            at_edge: self.at_edge >> block & 1 != 0,
            subdivided: self.subdivided >> block & 1 != 0,
            distance: self.distances[block],
        })
    }
}

/// Each of the low eight bits as a whole byte.
fn eight_times_each(bits: u32) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let apart = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
    (((apart + 0x7F * ONES) >> 7) & ONES) * 0xFF
}
