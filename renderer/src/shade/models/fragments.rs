//! The pixels that show one mesh, packed side by side, so that no lane is idle while they are shaded.

use super::raster::{KEY, ROWS_AT_ONCE, TRIANGLE, WEIGHTS};
use crate::shade::{canvas::Canvas, tile::BAND, tile::dither};
use crate::simd::*;

/// A batch is full with so many vectors.
const BATCH: usize = 32;

/// All planes of eight pixels, and how many of those a column of a band has.
pub(super) type Planes = [[f32; LANES]; 4];
pub(super) const STRIDE: usize = BAND + ROWS_AT_ONCE - 1;

/// The vectors that hold some columns.
pub(super) fn vectors_of([first, end]: [u16; 2]) -> std::ops::Range<usize> {
    usize::from(first) / LANES..usize::from(end).div_ceil(LANES)
}

/// Those of some rows that lie in a band, from its first.
pub(super) fn rows_in_band(rows: [u16; 2], first_row: usize) -> [usize; 2] {
    rows.map(|row| usize::from(row).saturating_sub(first_row).min(BAND))
}

/// For each set of lanes, in four bits a lane: the order that packs them, and the one that spreads them again.
static ORDERS: [[u32; 2]; 1 << LANES] = {
    let (mut orders, mut index) = ([[0; 2]; _], 0);
    while index < LANES << LANES {
        let (lanes, lane) = (index / LANES, index % LANES);
        let rank = (lanes & ((1 << lane) - 1)).count_ones();
        orders[lanes][0] |= (((lanes >> lane & 1) * lane) as u32) << (4 * rank);
        orders[lanes][1] |= rank << (4 * lane);
        index += 1;
    }
    orders
};

#[inline(always)]
fn order<S: Simd>(simd: S, lanes: u32, which: usize) -> Words<S> {
    Words::splat(simd, ORDERS[lanes as usize % ORDERS.len()][which])
        >> Words::load_array(simd, [0, 4, 8, 12, 16, 20, 24, 28])
}

/// One number for each fragment.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct List([f32; (BATCH + 2) * LANES]);

impl Default for List {
    fn default() -> Self {
        Self([0.0; _])
    }
}

impl List {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, vector: usize) -> Floats<S> {
        Floats::load_array(simd, self.0.as_chunks::<LANES>().0[vector])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, vector: usize, values: Floats<S>) {
        self.0.as_chunks_mut().0[vector] = values.to_array();
    }
}

#[derive(Default)]
pub(super) struct Fragments {
    count: usize,
    /// The vectors that they come from: the first column, the row in the band, and a bit for each lane.
    sources: Vec<(u16, u8, u8)>,
    /// As in the planes.
    pub keys: List,
    pub numbers: List,
    pub weights: [List; 2],
    /// Column and row in the picture.
    pub pixels: [List; 2],
    /// What shading works out: right, down and ahead; the unit normal; the linear colour; the light; and the share of the sun.
    pub places: [List; 3],
    pub normals: [List; 3],
    pub albedo: [List; 3],
    pub light: [List; 3],
    pub sun: List,
    /// The words of their [`Texels`], and how much they cover.
    pub drawn: [List; 3],
}

impl Fragments {
    pub fn vectors(&self) -> std::ops::Range<usize> {
        0..self.count.div_ceil(LANES).min(BATCH + 1)
    }

    pub fn is_full(&self) -> bool {
        self.count >= BATCH * LANES
    }

    /// Takes in the lanes of a vector that show a triangle, and tells which they are.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        planes: &Planes,
        [column, row]: [usize; 2],
        first_row: usize,
    ) -> Mask<S> {
        let shows = Floats::load_array(simd, planes[TRIANGLE])
            .bitcast::<u32>()
            .simd_eq(0)
            .not();
        let (lanes, first) = (shows.bits(), self.count.min(BATCH * LANES));
        if lanes != 0 {
            let (order, [second, third], [columns, rows]) =
                (order(simd, lanes, 0), &mut self.weights, &mut self.pixels);
            for (list, plane) in [
                (&mut self.keys, KEY),
                (&mut self.numbers, TRIANGLE),
                (second, WEIGHTS[0]),
                (third, WEIGHTS[1]),
            ] {
                Floats::load_array(simd, planes[plane])
                    .permute(order)
                    .store_slice(&mut list.0[first..]);
            }
            to_float((order & 7) + column as u32).store_slice(&mut columns.0[first..]);
            splat(simd, (first_row + row) as i32 as f32).store_slice(&mut rows.0[first..]);
            self.sources.push((column as u16, row as u8, lanes as u8));
            self.count += lanes.count_ones() as usize;
        }
        shows
    }

    /// Puts what has been drawn in its place, and forgets them. Unless they `fade`, they cover all that is there.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, fade: bool, canvas: &mut Canvas) {
        let mut first = 0;
        for (column, row, lanes) in self.sources.drain(..) {
            let (order, pixels) = (
                order(simd, lanes.into(), 1),
                &mut canvas.pixels[usize::from(row) * canvas.stride + usize::from(column)..]
                    [..LANES],
            );
            let [even, odd, cover] = each!(part => Floats::load_slice(simd, &self.drawn[part].0[first.min(BATCH * LANES)..]).permute(order));
            let (behind, mut drawn) = (
                Words::load_slice(simd, pixels),
                Texels([even.bitcast(), odd.bitcast()]),
            );
            if fade {
                drawn = Texels::from_pixels(behind).mix(drawn, weight_of(cover));
            }
            // As `select`, in a form that the compiler does not turn into a masked store.
            let shows = Mask::from_bitmask(simd, lanes.into());
            (behind.max(shows.bitcast::<u32>())
                - shows.keep((drawn.to_pixels(dither(simd, row.into())) ^ u32::MAX) | OPAQUE))
            .store_slice(pixels);
            first += lanes.count_ones() as usize;
        }
        self.count = 0;
    }
}
