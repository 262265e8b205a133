//! Where eight lines lie on the land, and on one level of detail.

use skyridge_terrain::Edges;

use crate::scene::heights::{Maxima, Plane};
use crate::simd::*;

/// What holds for eight lines at every level. Distances are along their axis.
#[derive(Clone, Copy)]
pub(super) struct Packet<S: Simd> {
    pub axis: usize,
    /// Distance over the ground per unit of distance.
    pub ground_per_distance: Floats<S>,
    /// A point on a line lies `distance * [0] + height * [1]` along the camera's axis.
    pub depth: [Floats<S>; 2],
    /// Each line is over land from this distance to that one.
    pub entry: Floats<S>,
    pub exit: Floats<S>,
    pub inverse_entry: Floats<S>,
    pub inverse_exit: Floats<S>,
    /// A sample is `sample * scale + offset` above the eye.
    pub scale: f32,
    pub offset: f32,
    /// The water above the eye, or far below everything.
    pub water: f32,
    /// The land sinks by `bend` for each square unit of distance, and on every line by at least `curvature`.
    pub bend: Floats<S>,
    pub curvature: f32,
}

impl<S: Simd> Packet<S> {
    /// Moves inverse distances onto each line's land, which gives it a clean edge.
    #[inline(always)]
    pub fn onto_land(&self, inverse: Floats<S>) -> Floats<S> {
        inverse.min(self.inverse_entry).max(self.inverse_exit)
    }

    /// Sinks the slopes of lines that have no land between two distances.
    #[inline(always)]
    pub fn only_land(&self, slope: Floats<S>, from: f32, to: f32) -> Floats<S> {
        (self.entry.simd_lt(to) & self.exit.simd_gt(from))
            .select(slope, splat(slope.simd, f32::MIN))
    }
}

/// The lines on one level of detail. Distances along them are in rows of this level's cells.
#[derive(Clone, Copy)]
pub(super) struct GroundTrack<'a, S: Simd> {
    pub level: usize,
    pub plane: &'a Plane,
    pub row_length: f32,
    /// Rows per step: 1 or -1.
    pub direction: i32,
    /// A line is at column `eye_column + eye_fraction + drift * rows_from_eye`.
    pub drift: Floats<S>,
    pub least_drift: f32,
    pub most_drift: f32,
    pub eye_fraction: f32,
    pub eye_column: i32,
    pub width: f32,
    pub per_width: f32,
    /// How many rows either way a single row stands for.
    pub reach: f32,
    /// What going once round the map adds to a column.
    pub wrap_offset: f32,
    /// Which way along a row later lines lie: 1 or -1.
    pub lateral_sign: i32,
}

impl<S: Simd> GroundTrack<'_, S> {
    /// The plane's column, from -1 on, for one counted from the eye's; and how far clipping moved it.
    #[inline(always)]
    pub fn column(&self, from_eye: i32) -> (i32, i32) {
        let column = self.eye_column.wrapping_add(from_eye);
        let width = self.plane.grid.size.x as i32;
        if (column as u32) < width as u32 {
            return (column, 0);
        }
        match self.plane.grid.edges {
            Edges::Wrap => (column.rem_euclid(width), 0),
            Edges::Clip => {
                let inside = column.clamp(-1, width - 1);
                (inside, inside.wrapping_sub(column))
            }
        }
    }

    /// The plane's columns for ones counted from the eye's.
    #[inline(always)]
    fn columns(&self, from_eye: Floats<S>) -> Words<S> {
        let columns = from_eye + self.eye_column as f32;
        columns
            .mul_add(self.per_width, self.per_width / 2.0)
            .floor()
            .mul_add(self.wrap_offset, columns)
            .max(-1.0)
            .min(self.width - 1.0)
            .to_int()
    }

    /// The rows so many steps on from one.
    #[inline(always)]
    pub fn rows(&self, first: usize, steps: Floats<S>) -> Words<S> {
        steps
            .mul_add(self.direction as f32, first as i32 as f32)
            .to_int()
    }

    /// Finds the windows of the `wanted` steps of a segment that is not subdivided. Step n is `first + n * stride` rows in.
    ///
    /// Finding all before using any lets their long chains of arithmetic overlap.
    #[inline(always)]
    pub fn find_windows(
        &self,
        segment: Segment,
        wanted: u64,
        first: usize,
        stride: usize,
        windows: &mut Windows,
    ) {
        // Copies, whose fields can stay in registers.
        let (track, layout) = (*self, self.plane.samples.layout());
        for chunk in set_bits(bytes_in_use(wanted)).map(|bit| bit / 8) {
            let steps = lane_numbers(track.drift.simd).mul_add(
                stride as i32 as f32,
                (first + chunk * LANES * stride) as i32 as f32,
            );
            let rows_from_eye = steps + segment.first_rows_from_eye;
            let rows = track.rows(segment.first_row, steps);
            let firsts = rows_from_eye
                .mul_add(track.least_drift, track.eye_fraction)
                .floor();
            let columns = track.columns(firsts);
            let reach = (stride - 1) as i32 as f32 / 2.0 + track.reach;
            windows.rows_from_eye[chunk] = rows_from_eye.to_array();
            windows.inverses[0][chunk] =
                (1.0 / ((rows_from_eye - reach) * track.row_length)).to_array();
            windows.inverses[1][chunk] =
                (1.0 / ((rows_from_eye + reach) * track.row_length)).to_array();
            windows.columns[chunk] = columns.to_array();
            windows.starts[chunk] = (track.eye_fraction - firsts).to_array();
            windows.indices[chunk] = layout.indices(rows, columns).to_array();
        }
    }

    /// Finds the windows of `count` steps that divide rows, from a row on. Each lies in two rows: `indices`
    /// has the one after it and `columns` the one before, and `inverses[1]` is how far it is between them.
    #[inline(always)]
    pub fn find_divided_windows(
        &self,
        [row_before, row]: [usize; 2],
        rows_from_eye: f32,
        divisions: u32,
        count: usize,
        windows: &mut Windows,
    ) {
        let (track, layout, simd) = (*self, self.plane.samples.layout(), self.drift.simd);
        let step = 1.0 / divisions as f32;
        for chunk in 0..count.div_ceil(LANES).min(LANES) {
            let begun = (lane_numbers(simd) + (chunk * LANES) as i32 as f32) * step;
            let rows_from_eye = begun + step + (rows_from_eye - 1.0);
            let firsts = rows_from_eye
                .mul_add(track.least_drift, track.eye_fraction)
                .floor();
            let (columns, whole) = (track.columns(firsts), begun.floor());
            let before = (whole.simd_gt(0.0)).select(
                track.rows(row, whole - 1.0),
                Words::splat(simd, row_before as u32),
            );
            windows.rows_from_eye[chunk] = rows_from_eye.to_array();
            windows.inverses[0][chunk] = (1.0 / (rows_from_eye * track.row_length)).to_array();
            windows.inverses[1][chunk] = (begun - whole + step).to_array();
            windows.starts[chunk] = (track.eye_fraction - firsts).to_array();
            windows.indices[chunk] = layout.indices(track.rows(row, whole), columns).to_array();
            windows.columns[chunk] = layout.indices(before, columns).to_array();
        }
    }

    /// The first column that any line touches between two distances, counted from the eye's.
    #[inline(always)]
    pub fn first_column(&self, from: f32, to: f32) -> i32 {
        (self.eye_fraction + self.least_drift * if self.least_drift < 0.0 { to } else { from })
            .floor() as i32
    }

    /// For each lane's block of rows between two distances, a height that no line's samples pass.
    #[inline(always)]
    pub fn highest(&self, rows: Words<S>, from: Floats<S>, to: Floats<S>) -> Floats<S> {
        let from = from.max(0.0);
        let first = (from * self.least_drift).min(to * self.least_drift) + self.eye_fraction;
        let last_start = (from * self.most_drift).max(to * self.most_drift)
            + (self.eye_fraction + 1.0 - Maxima::REACH as f32);
        let maxima = &self.plane.maxima;
        let highest = maxima.gather(rows, self.columns(first.floor()));
        // Lines that run along the columns need no second block.
        if last_start.simd_gt(first).any_true() {
            highest.max(maxima.gather(rows, self.columns(last_start.max(first).floor())))
        } else {
            highest
        }
    }
}

/// The top bit of each byte that is not 0.
fn bytes_in_use(bits: u64) -> u64 {
    const LOW: u64 = u64::from_le_bytes([0x7F; 8]);
    (((bits & LOW) + LOW) | bits) & !LOW
}

/// One value for each of 64 steps.
type Steps<T> = [[T; LANES]; LANES];

/// Where the lines are at each step of a segment.
#[derive(Default)]
#[repr(align(32))]
pub(super) struct Windows {
    pub rows_from_eye: Steps<f32>,
    /// One over the distances at which the ground that a step stands for begins and ends.
    pub inverses: [Steps<f32>; 2],
    /// Each window's first column, and its index in the plane.
    pub columns: Steps<u32>,
    pub indices: Steps<u32>,
    /// A line is `start + drift * rows_from_eye` into a window.
    pub starts: Steps<f32>,
}

#[inline(always)]
pub(super) fn at<T: Copy>(steps: &Steps<T>, step: usize) -> T {
    steps.as_flattened()[step % (LANES * LANES)]
}

/// Rows in which something may be visible.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub first_row: usize,
    /// The row before the first. It differs from the first by more than one at a seam.
    pub row_before: usize,
    pub first_rows_from_eye: f32,
    pub count: usize,
    /// A bit for each row. The first and last are set, and in a subdivided segment all are.
    pub visible: u64,
    /// The row before was sampled.
    pub continues: bool,
    /// Some line's land begins or ends here.
    pub at_edge: bool,
    /// It is at an edge or near the eye, so whole rows will not do. It then has at most eight.
    pub subdivided: bool,
    /// The eye is at least this many rows from its first eight.
    pub distance: f32,
}
