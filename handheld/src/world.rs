//! The world in the device's memory: the packed one, or one that it generated.

use skyridge_renderer::reduced::{Angle, Billboard, Fixed, FogRamps, Land, Plane, SIDE};
use skyridge_terrain::{Edges, diamond_square, smooth};

use crate::Pack;
use crate::pack::SPRITES;
use crate::scale::Scale;
use crate::shade::shade;

/// The roughness that a device passes to [`diamond_square`].
pub const ROUGHNESS: u8 = 176;

/// How often a device then calls for [`smooth`]ing, with wrapping edges.
pub const SMOOTHING_PASSES: u32 = 1;

const GENERATED_LEVELS_PER_CELL: i32 = 4;
const GENERATED_UNITS_PER_LEVEL: i32 = 12;

/// Cells between the samples that stand for the whole land.
const SAMPLE_SPACING: usize = 8;
const SAMPLES: u32 = (SIDE / SAMPLE_SPACING).pow(2) as u32;

/// The sea covers so many of those samples.
const FLOODED_SAMPLES: u32 = SAMPLES / 4;

/// Where the balloons float: so many cells ahead of the start, and to its right.
const BALLOONS: [[i32; 2]; 6] = [
    [46, 15],
    [78, -30],
    [130, 12],
    [-50, -70],
    [-20, 96],
    [160, -84],
];
const BALLOON_SIZE: Fixed = Fixed::from_int(9);

/// The memory that a world takes.
#[repr(C, align(4))]
pub struct Planes {
    heights: Plane,
    colors: Plane,
}

impl Planes {
    /// All zeros, so that a `static` takes no room in the firmware.
    pub const EMPTY: Self = Self {
        heights: [0; SIDE * SIDE],
        colors: [0; SIDE * SIDE],
    };
}

/// Where a flight begins.
#[derive(Clone, Copy, Default)]
pub(crate) struct Start {
    pub place: [Fixed; 2],
    pub altitude: Fixed,
    pub heading: Angle,
}

pub(crate) struct World<'a> {
    pack: &'a Pack<'a>,
    planes: &'a mut Planes,
    /// None for the packed world.
    pub seed: Option<u32>,
    pub scale: Scale,
    pub start: Start,
    balloons: [[Fixed; 3]; BALLOONS.len()],
}

fn sample_cells(heights: &Plane) -> impl Iterator<Item = usize> {
    let across = SIDE / SAMPLE_SPACING;
    let samples = 0..heights.len() / SAMPLE_SPACING.pow(2);
    samples.map(move |sample| (sample / across * SIDE + sample % across) * SAMPLE_SPACING)
}

impl<'a> World<'a> {
    pub fn new(pack: &'a Pack<'a>, planes: &'a mut Planes) -> Self {
        let mut world = Self {
            pack,
            planes,
            seed: None,
            scale: pack.scale,
            start: Start::default(),
            balloons: Default::default(),
        };
        world.unpack();
        world
    }

    #[inline(never)]
    pub fn unpack(&mut self) {
        self.planes.heights.copy_from_slice(self.pack.heights);
        self.planes.colors.copy_from_slice(self.pack.colors);
        (self.seed, self.scale) = (None, self.pack.scale);
        self.furnish(self.pack.margins);
    }

    #[inline(never)]
    pub fn generate(&mut self, seed: u32) {
        let Planes { heights, colors } = self.planes;
        diamond_square(heights, seed, ROUGHNESS);
        smooth(heights, &mut [0; SIDE], Edges::Wrap, SMOOTHING_PASSES);

        let mut counts = [0_u16; 256];
        sample_cells(heights).for_each(|cell| counts[usize::from(heights[cell])] += 1);
        let (mut sea, mut flooded) = (0, 0);
        while flooded < FLOODED_SAMPLES && sea < u8::MAX {
            flooded += u32::from(counts[usize::from(sea)]);
            sea += 1;
        }
        let peak = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
        shade(heights, colors, sea, peak as u8);

        self.seed = Some(seed);
        self.scale = Scale::new(
            Fixed::from_int(GENERATED_LEVELS_PER_CELL),
            -i32::from(sea) * GENERATED_UNITS_PER_LEVEL,
            Fixed::from_int(GENERATED_UNITS_PER_LEVEL),
        );
        self.furnish([0; 2]);
    }

    /// Starts the flight toward the highest ground, over the lowest approach, among balloons.
    #[cold]
    #[inline(never)]
    fn furnish(&mut self, margins: [u8; 2]) {
        let heights = &self.planes.heights;
        let summit = sample_cells(heights)
            .max_by_key(|&cell| heights[cell])
            .unwrap_or(0);
        let summit = [summit % SIDE, summit / SIDE].map(|cell| Fixed::from_int(cell as i32));
        let short_of_summit = |heading: Angle, cells: i32| {
            let [east, south] = heading.forward();
            [summit[0] - east * cells, summit[1] - south * cells]
        };
        let high = self.ground(summit);
        let way = |heading: Angle, cells: i32| {
            [0, 2, 3, 4]
                .map(|eighths| self.ground(short_of_summit(heading, cells - cells * eighths / 8)))
        };
        let cost = |&(sixteenth, cells): &(i32, i32)| {
            let heading = Angle(0).turned(sixteenth * 4096);
            let place = short_of_summit(heading, cells).map(Fixed::floor);
            let beside_map = (0..2).any(|axis| {
                let margin = i32::from(margins[axis]);
                margin > 0 && !(margin..SIDE as i32 - margin).contains(&place[axis])
            });
            // The sun is in the west, and the land shows its shape with it to one side.
            let flatly_lit = matches!(sixteenth, 4 | 9..=14);
            let ground = way(heading, cells)
                .into_iter()
                .fold(Fixed::ZERO, |sum, ground| sum + ground);
            (beside_map, if flatly_lit { ground + high } else { ground })
        };
        let distance = (high.floor() * 3).clamp(56, 112);
        let approaches =
            (0..16).flat_map(|sixteenth| [-16, 0, 16].map(|more| (sixteenth, distance + more)));
        let (sixteenth, cells) = approaches.min_by_key(cost).unwrap_or_default();
        let heading = Angle(0).turned(sixteenth * 4096);
        let (place, way) = (short_of_summit(heading, cells), way(heading, cells));
        let highest_on_way = way.into_iter().fold(Fixed::ZERO, Fixed::max);
        let altitude = (way[0] + (high - way[0]) * 5 / 8).max(highest_on_way + Fixed::from_int(14));
        self.start = Start {
            place,
            altitude,
            heading,
        };

        let [east, south] = heading.forward();
        for (index, [ahead, right]) in BALLOONS.into_iter().enumerate() {
            let x = place[0] + east * ahead - south * right;
            let y = place[1] + south * ahead + east * right;
            let lowest = self.ground([x, y]) + BALLOON_SIZE * 3 / 2;
            let wanted = altitude + Fixed::from_int(2 - 5 * (index as i32 % 3));
            self.balloons[index] = [x, y, lowest.max(wanted)];
        }
    }

    /// The ground's altitude in cells.
    pub fn ground(&self, [x, y]: [Fixed; 2]) -> Fixed {
        let cell = usize::from(y.floor() as u8) * SIDE + usize::from(x.floor() as u8);
        self.scale.cells(self.planes.heights[cell])
    }

    pub fn heights(&self) -> &Plane {
        &self.planes.heights
    }

    pub fn ramps(&self) -> &'a FogRamps {
        match self.seed {
            None => self.pack.ramps,
            Some(_) => self.pack.generated_ramps,
        }
    }

    pub fn land<'s>(&'s self, ramps: &'s FogRamps) -> Land<'s> {
        let Planes { heights, colors } = &*self.planes;
        Land::new(heights, colors, ramps, self.scale.levels_per_cell)
    }

    pub fn chart(&self) -> &Plane {
        match self.seed {
            None => self.pack.chart,
            Some(_) => &self.planes.colors,
        }
    }

    pub fn balloons(&self, clock: u32) -> impl Iterator<Item = Billboard<'_>> {
        let (sprites, ramps) = (&self.pack.sprites, self.pack.sprite_ramps);
        self.balloons
            .iter()
            .enumerate()
            .map(move |(index, &[x, y, altitude])| {
                let bob = Angle((clock as u16).wrapping_mul(128)).turned(index as i32 * 25_000);
                let center = [x, y, altitude + bob.sin()];
                Billboard::new(center, BALLOON_SIZE, &sprites[index % SPRITES], ramps)
            })
    }
}
