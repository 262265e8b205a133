//! Terrain from a seed.

mod alpine;
mod drainage;
mod erosion;
mod field;
mod flood;
mod fractal;
mod lattice;
mod picture_range;
mod raster;
mod resample;
mod streams;

pub use alpine::alpine;

use crate::{Edges, Heightmap, SizeError, check_size, diamond_square};
use field::Field;
use fractal::Fractal;
use lattice::Lattice;
use picture_range::to_picture_range;
use raster::Raster;

/// The way a [`Generator`] shapes the land.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// [`diamond_square`]: the fastest.
    #[default]
    DiamondSquare,
    /// Fractional Brownian motion: rounded hills.
    Fbm,
    /// Sharp crests with smooth ground between them.
    Ridged,
    /// The river-cut mountains of [`alpine`], on which roughness has no effect.
    Alpine,
}

/// A recipe for a square, wrapping map from 0 to 255 units high, with cells one unit wide.
///
/// One recipe gives one map, at any thread count and in every later version.
///
/// ```
/// use skyridge_terrain::{Algorithm, Generator};
/// let map = Generator::new(Algorithm::Ridged, 7).with_size(128).with_erosion(0.5).generate()?;
/// assert_eq!(map.width(), 128);
/// # Ok::<(), skyridge_terrain::SizeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Generator {
    /// How the land is shaped.
    pub algorithm: Algorithm,
    /// Names the terrain.
    pub seed: u32,
    /// Cells along a side; 1024 unless set.
    pub size: u32,
    /// From 0 (rolling) to 1 (jagged); 0.5 unless set.
    pub roughness: f32,
    /// From 0 (none, unless set) to 1 (deeply worn); see [`Heightmap::eroded`].
    pub erosion: f32,
    /// Passes of [`smooth`](crate::smooth), which come last; 1 unless set.
    pub smoothing: u32,
}

impl Generator {
    /// The recipe with every default.
    pub fn new(algorithm: Algorithm, seed: u32) -> Self {
        Self {
            algorithm,
            seed,
            size: 1024,
            roughness: 0.5,
            erosion: 0.0,
            smoothing: 1,
        }
    }

    /// Sets [`size`](Self::size).
    #[must_use]
    pub fn with_size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// Sets [`roughness`](Self::roughness).
    #[must_use]
    pub fn with_roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// Sets [`erosion`](Self::erosion).
    #[must_use]
    pub fn with_erosion(self, erosion: f32) -> Self {
        Self { erosion, ..self }
    }

    /// Sets [`smoothing`](Self::smoothing).
    #[must_use]
    pub fn with_smoothing(self, smoothing: u32) -> Self {
        Self { smoothing, ..self }
    }

    /// About the most bytes of memory that generating takes.
    pub fn bytes_needed(&self) -> Result<u64, SizeError> {
        const ERODING: u64 = 36;
        let cells = check_size(self.size.into(), self.size.into())? as u64;
        let source_cells = (self.power_of_two() as u64).pow(2);
        let shaping = match self.algorithm {
            Algorithm::DiamondSquare if cells == source_cells => 2 * cells,
            Algorithm::DiamondSquare => {
                // The map, the lattice, and the rows that some threads are working on.
                let rows = 1024 * u64::from(self.size);
                2 * cells + source_cells / 2 + rows
            }
            Algorithm::Fbm | Algorithm::Ridged => 6 * cells,
            Algorithm::Alpine => ERODING * cells.max(source_cells),
        };
        Ok(shaping.max(if self.erosion > 0.0 {
            ERODING * cells
        } else {
            0
        }))
    }

    /// The side at which diamond-square and the mountains are made. Other sizes are resampled from it.
    fn power_of_two(&self) -> usize {
        (self.size as usize).next_power_of_two().min(16_384)
    }

    /// Makes the map, on all of rayon's threads. Roughness and erosion are held to their ranges.
    pub fn generate(&self) -> Result<Heightmap, SizeError> {
        self.generate_with_progress(|_| ())
    }

    /// Makes the map, and now and then tells `progress` the share that is done.
    pub fn generate_with_progress(&self, progress: impl Fn(f32)) -> Result<Heightmap, SizeError> {
        check_size(self.size.into(), self.size.into())?;
        let eroding = self.erosion > 0.0;
        let shaping_share = if eroding { 0.3 } else { 1.0 };
        let mut map = self.shape(&|share| progress(share * shaping_share));
        if eroding {
            let mut land = Field::from_map(&map);
            let report = |share| progress(shaping_share + share * (1.0 - shaping_share));
            erosion::erode(&mut land, self.erosion, &report);
            map = to_picture_range(land);
        }
        progress(1.0);
        Ok(map.smoothed(self.smoothing))
    }

    fn shape(&self, progress: &dyn Fn(f32)) -> Heightmap {
        let side = self.size as usize;
        let raster = Raster::square(side, side as f32);
        let roughness = if self.roughness > 0.0 {
            self.roughness.min(1.0)
        } else {
            0.0
        };
        let persistence = 0.32 + 0.36 * f64::from(roughness);
        let fractal = Fractal::new(self.seed, 3.0, side as f64 / 2.0, persistence);
        let (power_of_two, byte) = (self.power_of_two(), (roughness * 255.0).round() as u8);
        let mut land = match self.algorithm {
            Algorithm::DiamondSquare
                if side != power_of_two && power_of_two >= Lattice::SMALLEST_MAP =>
            {
                return resample::resampled(&Lattice::new(power_of_two, self.seed, byte), side);
            }
            Algorithm::DiamondSquare => {
                let mut samples = vec![0; power_of_two * power_of_two];
                diamond_square(&mut samples, self.seed, byte);
                let map = Heightmap::new(power_of_two as u32, power_of_two as u32, samples)
                    .expect("16384 a side is within the limits")
                    .with_edges(Edges::Wrap);
                if side == power_of_two {
                    return map;
                }
                Field::from_map(&map)
            }
            Algorithm::Fbm => Field::from_fn_in_bands(raster, |x, y| fractal.fbm(x, y), progress),
            Algorithm::Ridged => {
                Field::from_fn_in_bands(raster, |x, y| fractal.ridged(x, y), progress)
            }
            Algorithm::Alpine => alpine::landscape(self.seed, power_of_two, progress),
        };
        if land.raster.width != side {
            land = land.resampled(raster);
        }
        land.raster = raster;
        to_picture_range(land)
    }
}
