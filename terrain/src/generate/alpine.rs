//! Mountains as rivers leave them.
//!
//! Where rising land and rivers are in balance, a stream's slope falls with the square root of its
//! catchment. Solving for that balance on ever finer grids gives the valleys and the ridges between
//! them; on the finest grids, running water only cuts gullies into what is there.

use super::{
    drainage::Drainage,
    erosion::slide,
    field::{Field, hash, jitter, local_mean},
    flood::flooded,
    fractal::Fractal,
    raster::Raster,
};
use crate::Heightmap;

/// Metres across the map.
const EXTENT: f32 = 16_384.0;

/// The altitude of the highest summit.
const SUMMIT: f32 = 1800.0;

/// The share of the map that lies below altitude 0.
const LAKES: f32 = 0.09;

/// Sides of the grids on which rivers and uplift find their balance, and the rounds on each.
const BALANCING: [(usize, u32); 4] = [(32, 12), (64, 16), (128, 14), (256, 5)];

/// A wrapping range of eroded mountains: 1024x1024 cells of 16 m, with summits up to 1,800 m.
///
/// The lake beds, about a tenth of the map, lie below altitude 0.
pub fn alpine(seed: u32) -> Heightmap {
    let land = landscape(seed, 1024, &|_| ());
    // The middle half of the samples, which leaves room to dig and to build.
    let (low, high) = land.range();
    let scale = (high - low) / 32_768.0;
    land.to_map(low - 16_384.0 * scale, scale)
}

/// The landscape in metres, on a grid whose side is a power of two, and 256 at least.
pub(super) fn landscape(seed: u32, side: usize, progress: &dyn Fn(f32)) -> Field {
    let geology = Geology::new(seed);
    let mut land = geology
        .uplift
        .resampled(Raster::square(BALANCING[0].0, EXTENT));
    land.update(|_, uplift| uplift * 300.0);
    for (side, rounds) in BALANCING {
        land = land.resampled(Raster::square(side, EXTENT));
        let geology = geology.on(land.raster);
        balance(&mut land, &geology, hash(seed, side as u32), rounds);
    }
    // Frost hollows the flanks of high crests, which leaves horns and knife edges.
    let rounded = land.clone().blurred(24);
    land.update(|cell, height| {
        height + 0.6 * (height - rounded.values[cell]) * ramp(height, 350.0, 900.0)
    });
    // The heart of a massif stands high as a whole, valleys and all.
    let swell = land
        .resampled(Raster::square(64, EXTENT))
        .blurred(20)
        .resampled(land.raster);
    land.update(|cell, height| height + 1.2 * swell.values[cell] * ramp(height, -30.0, 300.0));
    let lift = SUMMIT / land.range().1;
    land.update(|_, height| height * lift);

    while land.raster.width < side {
        progress(land.raster.width as f32 / side as f32);
        let seed = hash(seed, 2 * land.raster.width as u32);
        land = gullied(&land, &geology.hardness, seed);
    }
    let shore = land.resampled(Raster::square(256, EXTENT)).quantile(LAKES);
    let lift = SUMMIT / (land.range().1 - shore);
    land.update(|_, height| (height - shore) * lift);
    land
}

struct Geology {
    /// Below 0 in the lake basins, and about 1 in the massifs.
    uplift: Field,
    /// From about -1 to 1.
    hardness: Field,
}

impl Geology {
    #[inline(never)]
    fn new(seed: u32) -> Self {
        let massifs = Fractal::new(hash(seed, 1), 2.5, 20.0, 0.45);
        let mut uplift = Field::from_fn(Raster::square(128, EXTENT), |x, y| massifs.fbm(x, y));
        let (basin, massif) = (uplift.quantile(0.07), uplift.quantile(0.92));
        uplift.update(|_, value| (value - basin) / (massif - basin));
        let rock = Fractal::new(hash(seed, 2), 9.0, 80.0, 0.7);
        let hardness = Field::from_fn(Raster::square(256, EXTENT), |x, y| rock.fbm(x, y));
        Self { uplift, hardness }
    }

    fn on(&self, raster: Raster) -> Self {
        Self {
            uplift: self.uplift.resampled(raster),
            hardness: self.hardness.resampled(raster),
        }
    }
}

/// Moves the land toward the slopes at which its rivers carry off just what rises.
#[inline(never)]
fn balance(land: &mut Field, geology: &Geology, seed: u32, rounds: u32) {
    let (uplift, hardness) = (&geology.uplift.values, &geology.hardness.values);
    let (side, spacing) = (land.raster.width, land.raster.cell_size.x);
    land.update(|cell, height| {
        height + jitter(seed, cell) * spacing * 0.3 * (0.1 + uplift[cell].clamp(0.0, 1.0))
    });
    let mut drainage = Drainage::new(land.raster);
    for round in 0..rounds {
        land.update(|cell, height| {
            if uplift[cell] <= 0.0 {
                uplift[cell] * 150.0
            } else {
                height.max(0.0)
            }
        });
        drainage.trace(
            &flooded(land, |cell| uplift[cell] <= 0.0),
            hash(seed, round),
        );

        // Beside a big river the ground is nearly level: the valley has a floor.
        let mut floor = drainage.catchments.clone();
        let weight = if side >= 128 { 64.0 / spacing } else { 0.0 };
        floor.update(|_, catchment| (catchment.sqrt() * spacing - 900.0).max(0.0) * weight);
        let floor = floor.blurred((side * side / 8192) as u32).values;

        let mut balanced = land.clone();
        drainage.climb(&mut balanced, |reach| {
            if uplift[reach.cell] <= 0.0 {
                return reach.height;
            }
            let rising = 0.1 + 0.9 * ramp(uplift[reach.cell], 0.1, 1.0);
            let river = reach.catchment.sqrt() * spacing / (400.0 + 900.0 * rising);
            let slope = (0.33 + 0.67 * rising) / (river + 1.5)
                * (1.0 + 0.6 * hardness[reach.cell]).max(0.3)
                * (1.0 + reach.below / 6000.0)
                * (1.0 - (0.92 - 0.25 * rising) * ramp(floor[reach.cell], 0.0, 220.0));
            reach.below + slope * reach.length
        });
        land.update(|cell, height| height + 0.4 * (balanced.values[cell] - height));
        slide(land, 1.1);
    }
}

/// The land at twice the resolution, with gullies in its slopes and crags on its rock.
#[inline(never)]
fn gullied(coarse: &Field, hardness: &Field, seed: u32) -> Field {
    let raster = Raster::square(2 * coarse.raster.width, EXTENT);
    let spacing = raster.cell_size.x;
    let mut land = coarse.resampled(raster);
    let slopes = coarse.slopes().blurred(1).resampled(raster).values;
    let hardness = hardness.resampled(raster).values;
    let white = raster.fill(|x, y| jitter(seed, y * raster.width + x));
    let grain = Field {
        raster,
        values: white,
    }
    .blurred(1)
    .values;
    land.combine([&grain, &slopes], |height, [grain, slope]| {
        height + grain * spacing * 0.75 * slope.min(1.0)
    });

    let rounds = if raster.width <= 512 { 5 } else { 2 };
    let mut drainage = Drainage::new(raster);
    for round in 0..rounds {
        drainage.trace(&land, hash(seed, round));
        drainage.cut(&mut land, 40.0, [&hardness], |[hardness]| {
            0.08 * (1.0 - 0.8 * hardness).max(0.1)
        });
        // Soil creeps on gentle ground and gathers in hollows, while crests stay sharp.
        land.reshape_with(&slopes, |here, around, slope| {
            let hollow = local_mean(here, around) - here;
            let creep = 0.75 - 0.8 * ramp(slope, 0.08, 0.4);
            here + hollow * creep.max(if hollow > 0.0 { 0.3 } else { -0.05 })
        });
    }
    slide(&mut land, 1.4);

    // The grain once more, from elsewhere on the map, folded into sharp ribs.
    let (first, second) = grain.split_at(slopes.len() / 2);
    let grain = [second, first].concat();
    land.combine(
        [&grain, &slopes, &hardness],
        |height, [grain, slope, hardness]| {
            let bare = ramp(slope + height / 5000.0 + hardness * 0.3, 0.5, 1.2);
            height + (0.2 - grain.abs()) * spacing * (0.03 + 0.7 * bare)
        },
    );
    land
}

/// Eases from 0 at `from` to 1 at `to`.
#[inline]
fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let t = ((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
