//! What a frame lists of each instance.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use glam::{Affine3A, Mat3, Vec3};

use super::{
    lighting::Lighting,
    painted::Painted,
    shadow_map::{Shaded, ShadowMap},
    sunlight::Sunlight,
    target::Projecting,
};
use crate::shade::binned::{Binned, bands_of};
use crate::shade::tile::BAND;
use crate::simd::set_bits;
use crate::{ModelId, scene::models::shape::Shape};

/// Of a [`Whole`] mesh.
pub(super) const MOST_BANDS: usize = 15;
/// The boxes of [`Whole`] meshes may cover the picture so many times.
const MOST_WHOLE_COVER: usize = 2;

/// A mesh in the picture.
pub(super) struct Draw {
    pub model: ModelId,
    pub mesh: usize,
    pub level: usize,
    /// In place of that level's shape.
    pub bent: Option<Arc<Shape>>,
    /// To offsets from the eye, or from its image under the water; and a sphere round it there.
    pub transform: Affine3A,
    pub middle: Vec3,
    pub radius: f32,
    pub projecting: Projecting,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub sunlight: Sunlight,
    pub tint: [u8; 3],
    pub glow: f32,
    /// The level above the eye of the water that mirrors it.
    pub water: Option<f32>,
    /// The first band that shows it works that out.
    pub lighting: OnceLock<Lighting>,
    /// Of its nearest point.
    pub greatest_key: f32,
    /// If it is painted for all of its bands at once.
    pub whole: Option<Mutex<Whole>>,
}

impl Draw {
    /// From its first.
    pub fn number_of_band(&self, first_row: usize) -> usize {
        first_row / BAND - bands_of(self.rows).start
    }
}

/// A small mesh has many triangles on the border between two bands. So the first band that shows it paints all of it, and
/// the last takes that away.
#[derive(Default)]
pub(super) struct Whole {
    pub painted: Option<Painted>,
    /// Where each band's blocks start.
    pub starts: [u16; MOST_BANDS + 1],
    pub bands_done: usize,
}

impl Whole {
    /// With the blocks of one of the mesh's bands.
    pub fn in_band(&self, number: usize) -> Option<(&Painted, Range<usize>)> {
        Some((
            self.painted.as_ref()?,
            self.starts[number].into()..self.starts[number + 1].into(),
        ))
    }
}

impl Binned<Draw> {
    /// In a crowd only the nearest stay [`Whole`], since each holds its pixels until its last band, hidden or not.
    pub fn limit_whole(&mut self, picture_pixels: usize) {
        let (draws, most) = (
            self.by_job.iter().flatten(),
            MOST_WHOLE_COVER * picture_pixels,
        );
        let pixels = |draw: &Draw| {
            draw.whole
                .as_ref()
                .map_or(0, |_| area_of(draw.columns, draw.rows) as u64)
        };
        if draws.map(pixels).sum::<u64>() <= most as u64 {
            return;
        }
        let mut draws = Vec::from_iter(self.by_job.iter_mut().flatten());
        draws.sort_by_cached_key(|draw| draw.middle.length().to_bits());
        let mut sum = 0;
        for draw in draws {
            sum += pixels(draw);
            draw.whole.take_if(|_| sum > most as u64);
        }
    }
}

pub(super) fn area_of(columns: [u16; 2], rows: [u16; 2]) -> usize {
    usize::from(columns[1] - columns[0]) * usize::from(rows[1] - rows[0])
}

/// An instance's shadow in the picture.
pub(super) struct Shadow {
    pub map: Arc<ShadowMap>,
    /// From right, down and ahead to the map.
    pub lookup: Affine3A,
    /// The map's own, at hand.
    pub shaded: Shaded,
    pub columns: [u16; 2],
    pub rows: [u16; 2],
    pub sunlight: Sunlight,
    /// How strong it is on the land, and the offset of its middle there.
    pub on_land: f32,
    pub landing: Vec3,
    /// What the air leaves of `on_land`, which the first band works out.
    pub strength: OnceLock<f32>,
    /// From there to its ends.
    pub reach: f32,
    /// On the land it is so soft that every other row will do.
    pub is_coarse: bool,
}

impl Shadow {
    /// Its `lookup`, moved so many texels toward the sun.
    #[inline]
    pub fn to_map(&self, bias: f32) -> (Mat3, Vec3) {
        (
            self.lookup.matrix3.into(),
            Vec3::from(self.lookup.translation) + Vec3::Z * bias,
        )
    }

    /// Starts loading its map, unless an earlier band has.
    pub fn prefetch(&self) {
        if self.strength.get().is_none() {
            self.map.prefetch();
        }
    }

    /// For a sphere round a place right, down and ahead.
    pub fn may_fall_on(&self, place: Vec3, radius: f32) -> bool {
        let texels = self.lookup.matrix3.x_axis.length() * radius;
        self.shaded
            .reaches(self.lookup.transform_point3(place), texels)
    }
}

/// Those of a shadow, from its entry in a band.
#[inline(always)]
pub(super) fn columns_of(entry: u64) -> [u16; 2] {
    [(entry >> 48) as u16, (entry >> 32) as u16]
}

impl Binned<Shadow> {
    /// Entries sort from left to right.
    pub fn bin_by_columns(&mut self, height: usize) {
        self.bin(height, |shadow| {
            (
                shadow.rows,
                u32::from(shadow.columns[0]) << 16 | u32::from(shadow.columns[1]),
            )
        });
    }

    /// Visits the entries of those in a band that reach into some columns.
    #[inline(always)]
    pub fn within(&self, band: usize, [left, right]: [u16; 2], mut visit: impl FnMut(u64)) {
        for entries in self.in_band(band * BAND).chunks(u64::BITS as usize) {
            // Few pass, so a branch for each would often be foreseen wrongly.
            let passes =
                |entry: u64| (columns_of(entry)[0] < right) & (left < columns_of(entry)[1]);
            let found = entries
                .iter()
                .rfold(0, |found, &entry| 2 * found + u64::from(passes(entry)));
            set_bits(found).for_each(|index| visit(entries[index]));
        }
    }
}

/// One job's.
pub(super) struct Found<'a> {
    pub draws: &'a mut Vec<Draw>,
    pub shadows: &'a mut Vec<Shadow>,
    pub images: &'a mut Vec<Draw>,
}
