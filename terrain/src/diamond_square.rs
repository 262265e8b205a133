//! Diamond-square in 32-bit integers, for the desktop and the handhelds alike.
//!
//! The plain algorithm gives each new point the mean of four neighbours, which leaves a tent pole
//! at every early point and a crease between them. Here all but the last level fit a cubic through
//! twelve neighbours, which has a continuous slope.
//!
//! The hot loops are `while` loops in `#[inline(always)]` functions: closures and iterators would
//! stay Thumb code in ROM when the caller is an ARM function in a Game Boy Advance's fast memory.

use core::cell::Cell;

use crate::grid::Sample;

/// The side of the first lattice, which is stretched to fill the range of a sample.
pub(crate) const COARSE_SIDE: usize = 16;

/// Fraction bits of an amplitude, and of a weighted sum of neighbours.
pub(crate) const WEIGHT_BITS: u32 = 5;

/// A random displacement is an odd multiple of the amplitude over two to this power.
const NOISE_BITS: u32 = 9;

/// Fills a square map with fractal terrain that wraps without a seam.
///
/// `roughness` runs from 0 (rolling hills) to 255 (jagged); 128 is natural. The heights span most
/// of the sample's range. One seed, size, roughness and sample type give one map on every platform.
///
/// ```
/// let mut heights = [0_u8; 64 * 64];
/// skyridge_terrain::diamond_square(&mut heights, 7, 128);
/// ```
///
/// # Panics
///
/// If the number of samples is not the square of a power of two.
#[inline(always)]
pub fn diamond_square<T: Sample>(samples: &mut [T], seed: u32, roughness: u8) {
    let mut side = 1;
    while side * side < samples.len() {
        side *= 2;
    }
    assert!(
        side * side == samples.len(),
        "diamond-square needs a square whose side is a power of two"
    );
    let mut noise = Noise::new(seed, roughness);
    let spacing = lay_coarse_lattice(samples, side, &mut noise);
    refine(samples, side, spacing, 2, &mut noise);
    if spacing > 1 {
        finish(samples, side, &mut noise);
    }
}

/// Random displacements, which shrink each time the lattice gets denser.
#[derive(Clone, Copy)]
pub(crate) struct Noise {
    pub(crate) state: u32,
    /// The largest displacement, in samples with `WEIGHT_BITS + 3` fraction bits.
    amplitude: u32,
    /// In 256ths, per half level: the lattice shrinks by the square root of two each time.
    decay: u32,
}

impl Noise {
    pub(crate) fn new(seed: u32, roughness: u8) -> Self {
        let mut state = seed.wrapping_add(0x9e37_79b9);
        for _ in 0..3 {
            state = (state ^ (state >> 16)).wrapping_mul(0x45d9_f3b5);
        }
        Self {
            // Zero is the one state that xorshift never leaves.
            state: state.max(1),
            amplitude: 6000 << (WEIGHT_BITS + 3),
            decay: 150 + u32::from(roughness) / 4,
        }
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> u32 {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 17;
        self.state ^= self.state << 5;
        self.state
    }

    /// The amplitude for the next half level; never zero, so that ties round at random.
    #[inline(always)]
    pub(crate) fn shrink(&mut self) -> i32 {
        self.amplitude = (self.amplitude * self.decay) >> 8;
        (self.amplitude >> 3) as i32 | 1
    }

    /// A sample near `weighted`, which has `WEIGHT_BITS` fraction bits.
    #[inline(always)]
    pub(crate) fn displace<T: Sample>(&mut self, weighted: i32, amplitude: i32) -> T {
        const FRACTION: u32 = WEIGHT_BITS + NOISE_BITS;
        let random = (self.next() as i32 >> (31 - NOISE_BITS)) | 1;
        let level =
            ((weighted << NOISE_BITS) + amplitude * random + (1 << (FRACTION - 1))) >> FRACTION;
        T::from_level(if level as u32 <= T::TOP as u32 {
            level
        } else if level < 0 {
            0
        } else {
            T::TOP
        })
    }
}

/// Sets every n-th sample of every n-th row, and returns n.
#[inline(never)]
pub(crate) fn lay_coarse_lattice<T: Sample>(
    samples: &mut [T],
    side: usize,
    noise: &mut Noise,
) -> usize {
    let coarse_side = side.min(COARSE_SIDE);
    let mut coarse = [0_u16; COARSE_SIDE * COARSE_SIDE];
    let coarse = &mut coarse[..coarse_side * coarse_side];
    let half = coarse_side / 2;
    let amplitude = noise.shrink();
    for corner in [0, half, half * coarse_side, half * coarse_side + half] {
        coarse[corner] = noise.displace(32_768 << WEIGHT_BITS, amplitude);
    }
    refine(coarse, coarse_side, half, 1, noise);

    // Leave room for the finer levels, whose displacements seldom all point one way.
    let margin = (noise.amplitude >> (WEIGHT_BITS + 3)) * 112 / (256 - noise.decay);
    let (low, high) = coarse.iter().fold((u32::MAX, 0), |(low, high), &level| {
        (low.min(level.into()), high.max(level.into()))
    });
    let gain = ((T::TOP as u32) << 16) / (high - low + 2 * margin + 1);
    noise.amplitude = ((u64::from(noise.amplitude) * u64::from(gain)) >> 16) as u32;

    // A random shift, so that no place on the map is always among the first points.
    let shift = noise.next() as usize;
    let (spacing, mask) = (side / coarse_side, coarse_side - 1);
    for row in 0..coarse_side {
        for column in 0..coarse_side {
            let from =
                ((row + (shift >> 8 & 15)) & mask) * coarse_side + ((column + (shift & 15)) & mask);
            let level = ((u32::from(coarse[from]) - low + margin) * gain + (1 << 15)) >> 16;
            samples[(row * side + column) * spacing] = T::from_level(level as i32);
        }
    }
    spacing
}

/// Halves the lattice's spacing with cubic weights until it is `goal`.
#[inline(always)]
pub(crate) fn refine<T: Sample>(
    map: &mut [T],
    side: usize,
    mut spacing: usize,
    goal: usize,
    noise: &mut Noise,
) {
    let (mask, wrap) = (side - 1, side * side - 1);
    let mut local = *noise;
    while spacing > goal {
        let half = spacing / 2;
        let (east, south) = (half as isize, (half * side) as isize);
        // Sums the samples that lie so many half spacings right of a point and down from it.
        macro_rules! four {
            ($row:ident, $x:ident, $(($right:expr, $down:expr)),+) => {
                0 $(+ map[(($row as isize + south.wrapping_mul($down)) as usize & wrap)
                    | (($x as isize + east.wrapping_mul($right)) as usize & mask)].level())+
            };
        }

        let amplitude = local.shrink();
        let mut row = half * side;
        while row <= wrap {
            let mut x = half;
            while x < side {
                let near = four!(row, x, (-1, -1), (1, -1), (-1, 1), (1, 1));
                let far = four!(row, x, (-3, -1), (3, -1), (-3, 1), (3, 1))
                    + four!(row, x, (-1, -3), (1, -3), (-1, 3), (1, 3));
                map[row + x] = local.displace(10 * near - far, amplitude);
                x += spacing;
            }
            row += spacing * side;
        }

        let amplitude = local.shrink();
        let (mut row, mut first) = (0, half);
        while row <= wrap {
            let mut x = first;
            while x < side {
                let near = four!(row, x, (-1, 0), (1, 0), (0, -1), (0, 1));
                let far = four!(row, x, (-2, -1), (2, -1), (-2, 1), (2, 1))
                    + four!(row, x, (-1, -2), (1, -2), (-1, 2), (1, 2));
                map[row + x] = local.displace(10 * near - far, amplitude);
                x += spacing;
            }
            row += half * side;
            first ^= half;
        }
        spacing = half;
    }
    *noise = local;
}

/// The last level, three quarters of all points: a crease one cell long cannot be seen, so plain
/// means will do.
#[inline(always)]
fn finish<T: Sample>(map: &mut [T], side: usize, noise: &mut Noise) {
    let (mask, wrap) = (side - 1, side * side - 1);
    let mut local = *noise;

    // Rows as slices of one length need no bounds checks, and cells let them overlap.
    let cells = Cell::from_mut(map).as_slice_of_cells();
    macro_rules! rows_around {
        ($row:ident) => {
            (
                &cells[$row.wrapping_sub(side) & wrap..][..side],
                &cells[$row..][..side],
                &cells[($row + side) & wrap..][..side],
            )
        };
    }

    let amplitude = local.shrink();
    let mut row = side;
    while row <= wrap {
        let (above, here, below) = rows_around!(row);
        let mut left = above[0].get().level() + below[0].get().level();
        let mut x = 1;
        while x < side {
            let next = (x + 1) & mask;
            let right = above[next].get().level() + below[next].get().level();
            here[x].set(local.displace((left + right) << (WEIGHT_BITS - 2), amplitude));
            left = right;
            x += 2;
        }
        row += 2 * side;
    }

    let amplitude = local.shrink();
    let (mut row, mut first) = (0_usize, 1_usize);
    while row <= wrap {
        let (above, here, below) = rows_around!(row);
        let mut left = here[first.wrapping_sub(1) & mask].get().level();
        let mut x = first;
        while x < side {
            let right = here[(x + 1) & mask].get().level();
            let sum = left + right + above[x].get().level() + below[x].get().level();
            here[x].set(local.displace(sum << (WEIGHT_BITS - 2), amplitude));
            left = right;
            x += 2;
        }
        row += side;
        first ^= 1;
    }
}
