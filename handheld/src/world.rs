//! The world in the device's memory: a packed one, or one that it generated.

use skyridge_renderer::reduced::{Fixed, FogRamps, Land, Plane, SIDE};
use skyridge_terrain::diamond_square;

use crate::Pack;
use crate::pack::{Placed, SCENERY, SPRITES, Sprites};
use crate::scale::Scale;
use crate::shade::{Planes, shade};
use crate::start::{SAMPLES, Start, sample_cells};

/// The roughness that a device passes to [`diamond_square`].
pub const ROUGHNESS: u8 = 176;

/// How many passes of [`skyridge_terrain::smooth`], with wrapping edges, give the land that a device then has.
pub const SMOOTHING_PASSES: u32 = 1;

const GENERATED_LEVELS_PER_CELL: i32 = 4;
const GENERATED_UNITS_PER_LEVEL: i32 = 12;

/// The sea covers so many of the land's samples.
const FLOODED_SAMPLES: u32 = SAMPLES / 4;

/// Where the balloons float: so many cells ahead of the start, and to its right.
const BALLOONS: [[i32; 2]; 6] = [
    [40, 22],
    [66, -34],
    [130, 12],
    [-50, -70],
    [-20, 96],
    [160, -84],
];
const BALLOON_SIZE: Fixed = Fixed::from_int(9);

pub(crate) struct World<'a> {
    /// A generated world takes its sky and its colours from the pack that came before it.
    pub pack: Pack<'a>,
    planes: &'a mut Planes,
    /// None for a packed world.
    pub seed: Option<u32>,
    pub scale: Scale,
    pub start: Start,
    scenery: [Placed; SCENERY],
    scenery_count: usize,
    has_own_sprites: bool,
}

impl<'a> World<'a> {
    #[cold]
    pub fn new(pack: Pack<'a>, planes: &'a mut Planes) -> Self {
        let mut world = Self {
            scale: pack.scale,
            pack,
            planes,
            seed: None,
            start: Start::default(),
            scenery: [Placed::default(); _],
            scenery_count: 0,
            has_own_sprites: false,
        };
        world.unpack();
        world
    }

    #[cold]
    #[inline(never)]
    pub fn unpack(&mut self) {
        let planes: &mut [u32] = bytemuck::cast_slice_mut(core::slice::from_mut(self.planes));
        planes.copy_from_slice(self.pack.planes);
        (self.seed, self.scale) = (None, self.pack.scale);
        self.furnish(self.pack.scenery());
    }

    #[inline(never)]
    pub fn generate(&mut self, seed: u32) {
        let heights = &mut self.planes.heights;
        diamond_square(heights, seed, ROUGHNESS);
        smooth(self.planes);
        let [sea, peak] = sea_and_peak(&self.planes.heights);
        shade(self.planes, sea, peak);

        self.seed = Some(seed);
        self.scale = Scale::new(
            Fixed::from_int(GENERATED_LEVELS_PER_CELL),
            -i32::from(sea) * GENERATED_UNITS_PER_LEVEL,
            Fixed::from_int(GENERATED_UNITS_PER_LEVEL),
        );
        self.furnish(&[]);
    }

    /// Finds the start. A world without sprites of its own gets balloons round that.
    #[cold]
    #[inline(never)]
    fn furnish(&mut self, own: &[Placed]) {
        self.start = Start::over(self.heights(), self.scale, self.margins());
        self.has_own_sprites = !own.is_empty();
        self.scenery[..own.len()].copy_from_slice(own);
        self.scenery_count = own.len();
        if self.has_own_sprites {
            return;
        }
        let Start {
            place,
            altitude,
            heading,
        } = self.start;
        let [east, south] = heading.forward();
        for (index, [ahead, right]) in BALLOONS.into_iter().enumerate() {
            let x = place[0] + east * ahead - south * right;
            let y = place[1] + south * ahead + east * right;
            let lowest = self.ground([x, y]) + BALLOON_SIZE * 3 / 2;
            let wanted = altitude + Fixed::from_int(8 - 5 * (index as i32 % 3));
            self.scenery[index] = Placed::new(
                [x, y, lowest.max(wanted)],
                BALLOON_SIZE,
                index % SPRITES,
                true,
            );
        }
        self.scenery_count = BALLOONS.len();
    }

    pub fn margins(&self) -> [u8; 2] {
        self.seed.map_or(self.pack.margins, |_| [0; 2])
    }

    /// Tells worlds apart in the save memory.
    pub fn key(&self) -> u32 {
        self.seed.unwrap_or(self.pack.key())
    }

    /// The ground's altitude in cells.
    #[inline(always)]
    pub fn ground(&self, place: [Fixed; 2]) -> Fixed {
        self.scale.ground(self.heights(), place)
    }

    #[inline(always)]
    pub fn ground_ahead(&self, [x, y]: [Fixed; 2], [east, south]: [Fixed; 2], cells: i32) -> Fixed {
        self.ground([x + east * cells, y + south * cells])
    }

    /// The highest ground within so many cells of a place, to the east, west, north and south.
    #[inline(never)]
    pub fn highest_around(&self, [x, y]: [Fixed; 2], reach: i32) -> Fixed {
        let (rows, mut highest) = (self.heights().as_chunks::<SIDE>().0, 0);
        for row in y.floor() - reach..y.floor() + reach + 1 {
            for column in x.floor() - reach..x.floor() + reach + 1 {
                highest = highest.max(rows[usize::from(row as u8)][usize::from(column as u8)]);
            }
        }
        self.scale.cells(highest)
    }

    /// No ground is higher.
    pub fn top(&self) -> Fixed {
        self.scale.cells(u8::MAX)
    }

    pub fn heights(&self) -> &Plane {
        &self.planes.heights
    }

    pub fn ramps(&self) -> &'a FogRamps {
        self.seed
            .map_or(self.pack.ramps, |_| self.pack.generated_ramps)
    }

    pub fn land<'s>(&'s self, ramps: &'s FogRamps) -> Land<'s> {
        let Planes { heights, colors } = &*self.planes;
        Land::new(heights, colors, ramps, self.scale.levels_per_cell)
    }

    pub fn chart(&self) -> &Plane {
        self.seed.map_or(self.pack.chart, |_| &self.planes.colors)
    }

    /// The billboards, and their pictures.
    pub fn scenery(&self) -> (&[Placed], &Sprites<'a>) {
        (
            &self.scenery[..self.scenery_count.min(SCENERY)],
            &self.pack.sprites[usize::from(self.has_own_sprites)],
        )
    }
}

/// One pass of the terrain crate's smoothing, four cells at a time, which a handheld does three times as fast.
#[inline(never)]
fn smooth(planes: &mut Planes) {
    const WORDS: usize = SIDE / 4;
    const EVEN: u32 = 0x00ff_00ff;
    // The colours' first row follows the heights' last, and stands in for the heights' first.
    let rows: &mut [[u32; WORDS]; 2 * SIDE] = bytemuck::cast_mut(planes);
    rows[SIDE] = rows[0];
    let mut rounding = 0x0001_0001;
    for y in 0..SIDE {
        let Some([row, next]) = rows[y..].first_chunk_mut() else {
            break;
        };
        // From the east, each with the sums of the two rows in the word after it.
        let mut after = (row[0] & EVEN) + (next[0] & EVEN);
        for (word, below) in row.iter_mut().zip(next).rev() {
            let (even, odd) = (
                (*word & EVEN) + (*below & EVEN),
                (*word >> 8 & EVEN) + (*below >> 8 & EVEN),
            );
            let beyond = even >> 16 | after << 16;
            *word = (even + odd + rounding) >> 2 & EVEN
                | ((odd + beyond + 0x0003_0003 - rounding) >> 2 & EVEN) << 8;
            after = even;
        }
        rounding ^= 0x0003_0003;
    }
}

/// The levels under which a quarter of the land lies, and all of it.
#[inline(never)]
fn sea_and_peak(heights: &Plane) -> [u8; 2] {
    let mut counts = [0_u16; 256];
    sample_cells().for_each(|cell| counts[usize::from(heights[cell])] += 1);
    let (mut sea, mut flooded) = (0, 0);
    while flooded < FLOODED_SAMPLES && sea < u8::MAX {
        flooded += u32::from(counts[usize::from(sea)]);
        sea += 1;
    }
    [
        sea,
        counts.iter().rposition(|&count| count > 0).unwrap_or(0) as u8,
    ]
}
