//! The grid of heights and its place in the world.

use std::{fmt, ops::RangeInclusive};

use glam::{UVec2, Vec2};

use crate::grid::{Edges, MAX_CELLS, MAX_SIDE};

/// Edited altitudes stay within this, so that the spare samples above and below them are finite too.
const FARTHEST_EDIT: f32 = 1e30;

/// The samples do not make a grid of an allowed size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SizeError {
    /// A side is zero or past [`MAX_SIDE`], or the cells are past [`MAX_CELLS`].
    #[non_exhaustive]
    Limits {
        /// Cells from west to east.
        width: u64,
        /// Cells from north to south.
        height: u64,
    },
    /// There are too many or too few samples.
    #[non_exhaustive]
    Count {
        /// Cells from west to east.
        width: u32,
        /// Cells from north to south.
        height: u32,
        /// How many samples there were.
        samples: usize,
    },
}

impl fmt::Display for SizeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&match self {
            Self::Limits { width, height } => format!(
                "a map of {width}x{height} is outside the limits of 1 to 32,768 a side and 2^29 (536,870,912) cells"
            ),
            Self::Count { width, height, samples } => format!("{samples} samples do not make a {width}x{height} heightmap"),
        })
    }
}

impl std::error::Error for SizeError {}

/// Checks a map's size against the limits, before memory is taken for it, and returns its cells.
pub fn check_size(width: u64, height: u64) -> Result<usize, SizeError> {
    let side = 1..=u64::from(MAX_SIDE);
    if side.contains(&width) && side.contains(&height) && width * height <= MAX_CELLS {
        Ok((width * height) as usize)
    } else {
        Err(SizeError::Limits { width, height })
    }
}

/// What [`Heightmap::edit`] changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The north-western cell of the rectangle, inside the map.
    pub corner: UVec2,
    /// The rectangle's size in cells. On a wrapping map it may run on across the seam.
    pub size: UVec2,
    /// The new heights did not fit, so offset, scale and every sample of the map changed.
    pub rescaled: bool,
}

/// A grid of 16-bit samples, in rows from the north. A sample's altitude is
/// `offset + scale * sample`, and it sits at the centre of its cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Heightmap {
    width: u32,
    height: u32,
    samples: Vec<u16>,
    sample_range: (u16, u16),
    offset: f32,
    scale: f32,
    cell_size: Vec2,
    edges: Edges,
    remainders: Remainders,
}

/// What rounding has taken from each sample's last edit, in 65,536ths of a step; nothing before the first edit.
/// It changes no altitude, so maps do not differ by it.
#[derive(Clone, Debug, Default)]
struct Remainders(Vec<i16>);

impl Remainders {
    const PER_STEP: f64 = 65_536.0;

    /// Rounds a cell's new value, in steps, to a sample.
    fn round(&mut self, index: usize, steps: f64) -> u16 {
        let sample = steps.round() as u16;
        self.0[index] = ((steps - f64::from(sample)) * Self::PER_STEP).round() as i16;
        sample
    }

    /// In steps.
    fn of(&self, index: usize) -> f64 {
        self.0
            .get(index)
            .map_or(0.0, |&remainder| f64::from(remainder) / Self::PER_STEP)
    }
}

impl PartialEq for Remainders {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Heightmap {
    /// A clipped map with cells one unit wide, on which 65535 stands for 255 units.
    pub fn new(width: u32, height: u32, samples: Vec<u16>) -> Result<Self, SizeError> {
        if samples.len() != check_size(width.into(), height.into())? {
            return Err(SizeError::Count {
                width,
                height,
                samples: samples.len(),
            });
        }
        Ok(Self {
            width,
            height,
            sample_range: range_of(&samples),
            samples,
            offset: 0.0,
            scale: 1.0 / 257.0,
            cell_size: Vec2::ONE,
            edges: Edges::Clip,
            remainders: Remainders::default(),
        })
    }

    /// A clipped map with cells one unit wide, from the altitude of each column and row.
    ///
    /// The altitudes are rounded to 32,768 steps, which leaves room to dig and to build. A cell whose
    /// altitude is not finite lies as low as the lowest of the others.
    ///
    /// ```
    /// let ramp = skyridge_terrain::Heightmap::from_fn(64, 32, |column, _| 1000.0 + column as f32)?;
    /// assert!((ramp.altitude_at(glam::vec2(10.5, 3.0)).unwrap() - 1010.0).abs() < 0.01);
    /// # Ok::<(), skyridge_terrain::SizeError>(())
    /// ```
    pub fn from_fn(
        columns: u32,
        rows: u32,
        mut altitude: impl FnMut(u32, u32) -> f32,
    ) -> Result<Self, SizeError> {
        let cells = 0..check_size(columns.into(), rows.into())? as u32;
        let altitudes: Vec<f32> = cells
            .map(|cell| altitude(cell % columns, cell / columns))
            .collect();
        let usable = |altitude: &f32| {
            altitude
                .is_finite()
                .then(|| f64::from(altitude.clamp(-FARTHEST_EDIT, FARTHEST_EDIT)))
        };
        let finite = || altitudes.iter().filter_map(usable);
        let low = finite().reduce(f64::min).unwrap_or(0.0);
        let span = finite().fold(low, f64::max) - low;
        let scale = if span > 1e-30 { span } else { 128.0 } / 32_768.0;
        let sample =
            |altitude: &f32| ((usable(altitude).unwrap_or(low) - low) / scale + 16_384.5) as u16;
        let map = Self::new(columns, rows, altitudes.iter().map(sample).collect())?;
        Ok(map.with_offset_and_scale((low - 16_384.0 * scale) as f32, scale as f32))
    }

    /// The same samples, standing for `offset + scale * sample`.
    ///
    /// # Panics
    /// Unless the scale is above 0 and every sample's altitude is finite.
    #[must_use]
    pub fn with_offset_and_scale(self, offset: f32, scale: f32) -> Self {
        assert!(
            scale > 0.0 && (offset + scale * f32::from(u16::MAX)).is_finite(),
            "a heightmap's scale is above 0, and its altitudes are finite"
        );
        Self {
            offset,
            scale,
            ..self
        }
    }

    /// The same samples, on cells of this size to the east and to the south.
    ///
    /// # Panics
    /// Unless both sizes are finite and above 0.
    #[must_use]
    pub fn with_cell_size(self, cell_size: Vec2) -> Self {
        assert!(
            cell_size.is_finite() && cell_size.min_element() > 0.0,
            "a cell's sizes are finite and above 0"
        );
        Self { cell_size, ..self }
    }

    /// The same samples, with other edges.
    #[must_use]
    pub fn with_edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// The same, as if edits had once reached these samples.
    #[cfg(feature = "std")]
    pub(crate) fn with_sample_range_over(mut self, [low, high]: [u16; 2]) -> Self {
        self.sample_range = (self.sample_range.0.min(low), self.sample_range.1.max(high));
        self
    }

    /// Cells from west to east.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Cells from north to south.
    pub fn rows(&self) -> u32 {
        self.height
    }

    /// Cells from west to east, as [`width`](Self::width) gives them.
    pub fn columns(&self) -> u32 {
        self.width
    }

    /// Cells from north to south.
    #[deprecated = "it counts rows, and is no altitude; use `rows`"]
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The stored samples, in rows from the north.
    pub fn samples(&self) -> &[u16] {
        &self.samples
    }

    /// The altitude of sample 0.
    pub fn offset(&self) -> f32 {
        self.offset
    }

    /// World units per step of a sample.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// A cell's size to the east and to the south, in world units.
    pub fn cell_size(&self) -> Vec2 {
        self.cell_size
    }

    /// What lies beyond the map.
    pub fn edges(&self) -> Edges {
        self.edges
    }

    /// The map's size to the east and to the south, in world units.
    pub fn extent(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32) * self.cell_size
    }

    /// The lowest and highest sample. Edits only ever widen it.
    pub fn sample_range(&self) -> RangeInclusive<u16> {
        self.sample_range.0..=self.sample_range.1
    }

    /// The altitudes of the lowest and highest sample. Edits only ever widen it.
    pub fn altitude_range(&self) -> RangeInclusive<f32> {
        self.altitude_of(self.sample_range.0)..=self.altitude_of(self.sample_range.1)
    }

    /// The altitude that a sample stands for.
    #[inline]
    pub fn altitude_of(&self, sample: u16) -> f32 {
        self.offset + self.scale * f32::from(sample)
    }

    /// The sample of any cell: beyond the edges the map repeats, or its nearest cell holds.
    #[inline]
    pub fn sample(&self, column: i64, row: i64) -> u16 {
        let inside = |index: i64, count: i64| match self.edges {
            _ if (0..count).contains(&index) => index,
            Edges::Wrap => index.rem_euclid(count),
            Edges::Clip => index.clamp(0, count - 1),
        };
        let width = i64::from(self.width);
        self.samples[(inside(row, self.height.into()) * width + inside(column, width)) as usize]
    }

    /// The same map after so many passes of [`smooth`](crate::smooth).
    #[must_use]
    pub fn smoothed(mut self, passes: u32) -> Self {
        let mut spare_row = vec![0; self.width as usize];
        crate::smooth(&mut self.samples, &mut spare_row, self.edges, passes);
        (self.sample_range, self.remainders) = (range_of(&self.samples), Remainders::default());
        self
    }

    /// Gives a new altitude to each cell whose centre lies between two world positions.
    ///
    /// `reshape` gets the centre and the old altitude; a result that is not finite changes nothing. The old altitude
    /// is the last one given, before it was rounded to a sample, so many small edits add up as one large one does.
    /// Elevation data and [`alpine`](crate::alpine) have spare samples above and below the land. A picture that
    /// reaches black has none, so that it keeps all 16 bits: the first edit that needs more room
    /// halves the map's precision to make plenty, and says so in [`Edit::rescaled`].
    ///
    /// ```
    /// # use {glam::Vec2, skyridge_terrain::Heightmap};
    /// let mut map = Heightmap::new(8, 8, vec![0; 64])?;
    /// let centre = Vec2::splat(4.5);
    /// map.edit(centre - 3.0, centre + 3.0, |at, old| old - (3.0 - at.distance(centre)).max(0.0));
    /// assert!((map.altitude_at(centre).unwrap() + 3.0).abs() < 0.01);
    /// # Ok::<(), skyridge_terrain::SizeError>(())
    /// ```
    pub fn edit(
        &mut self,
        from: Vec2,
        to: Vec2,
        mut reshape: impl FnMut(Vec2, f32) -> f32,
    ) -> Edit {
        let (low, high) = (from.min(to), from.max(to));
        let cells_between = |axis: usize, count: u32| {
            let count = i64::from(count);
            let place = |position: f32| (position / self.cell_size[axis] - 0.5).clamp(-1e15, 1e15);
            let first = place(low[axis]).ceil() as i64;
            let end = place(high[axis]).floor() as i64 + 1;
            match self.edges {
                _ if from.is_nan() || to.is_nan() => 0..0,
                Edges::Wrap => first..end.clamp(first, first + count),
                Edges::Clip => first.clamp(0, count)..end.clamp(first.clamp(0, count), count),
            }
        };
        let (columns, rows) = (cells_between(0, self.width), cells_between(1, self.height));
        let (width, height) = (i64::from(self.width), i64::from(self.height));

        let mut changes = Vec::new();
        for row in rows.clone() {
            for column in columns.clone() {
                let index = (row.rem_euclid(height) * width + column.rem_euclid(width)) as usize;
                let centre = (Vec2::new(column as f32, row as f32) + 0.5) * self.cell_size;
                let exact = f64::from(self.offset)
                    + f64::from(self.scale)
                        * (f64::from(self.samples[index]) + self.remainders.of(index));
                let old = if self.remainders.of(index) == 0.0 {
                    self.altitude_of(self.samples[index])
                } else {
                    exact as f32
                };
                let new = reshape(centre, old);
                if new.is_finite() && new != old {
                    changes.push((index, new.clamp(-FARTHEST_EDIT, FARTHEST_EDIT)));
                }
            }
        }
        let rescaled = self.make_room(changes.iter().map(|&(_, altitude)| altitude));
        if self.remainders.0.is_empty() && !changes.is_empty() {
            // Zeros take no memory until they are written.
            self.remainders.0 = vec![0; self.samples.len()];
        }
        for (index, altitude) in changes {
            let sample = self.remainders.round(
                index,
                (f64::from(altitude) - f64::from(self.offset)) / f64::from(self.scale),
            );
            self.samples[index] = sample;
            self.sample_range = (
                self.sample_range.0.min(sample),
                self.sample_range.1.max(sample),
            );
        }
        Edit {
            corner: UVec2::new(
                columns.start.rem_euclid(width) as u32,
                rows.start.rem_euclid(height) as u32,
            ),
            size: UVec2::new(
                (columns.end - columns.start) as u32,
                (rows.end - rows.start) as u32,
            ),
            rescaled,
        }
    }

    /// If some of these altitudes cannot be stored, moves everything into the middle half of the samples.
    fn make_room(&mut self, altitudes: impl Iterator<Item = f32>) -> bool {
        let (low, high) = altitudes.fold(self.altitude_range().into_inner(), |(low, high), new| {
            (low.min(new), high.max(new))
        });
        let slack = self.scale / 2.0;
        if low >= self.offset - slack && high <= self.altitude_of(u16::MAX) + slack {
            return false;
        }
        let (low, high) = (f64::from(low), f64::from(high));
        let scale = ((high - low) / 32_768.0).max(self.scale.into());
        let offset = ((low + high) / 2.0 - 32_768.0 * scale).max(f32::MIN.into()) as f32;
        let gain = f64::from(self.scale) / scale;
        let shift = (f64::from(self.offset) - f64::from(offset)) / scale;
        for (index, sample) in self.samples.iter_mut().enumerate() {
            *sample = match self.remainders.of(index) {
                0.0 => (f64::from(*sample) * gain + shift + 0.5) as u16,
                remainder => self
                    .remainders
                    .round(index, (f64::from(*sample) + remainder) * gain + shift),
            };
        }
        (self.offset, self.scale) = (offset, scale as f32);
        self.sample_range = range_of(&self.samples);
        true
    }
}

pub(crate) fn range_of(samples: &[u16]) -> (u16, u16) {
    samples.iter().fold((u16::MAX, 0), |(low, high), &sample| {
        (low.min(sample), high.max(sample))
    })
}
