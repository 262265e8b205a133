//! Pictures of any size, as they were saved.

use crate::error::refuse;
use crate::{Cause, Error, Palette};

/// A picture of any size, paletted or in true colour: a colour map, or art before it is cut up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    pixels: Pixels,
}

/// A picture's pixels, in rows from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pixels {
    /// One palette index each.
    Indexed(Vec<u8>, Palette<'static>),
    /// R, G, B and A, not premultiplied.
    Rgba(Vec<[u8; 4]>),
}

impl Picture {
    /// A true-colour picture, from R, G, B, A pixels in rows from the top.
    pub fn from_rgba(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Result<Self, Error> {
        Self::new(width, height, pixels.len(), Pixels::Rgba(pixels))
    }

    /// A paletted picture, from indices in rows from the top.
    pub fn from_indices(
        width: u32,
        height: u32,
        indices: Vec<u8>,
        palette: Palette<'static>,
    ) -> Result<Self, Error> {
        Self::new(
            width,
            height,
            indices.len(),
            Pixels::Indexed(indices, palette),
        )
    }

    fn new(width: u32, height: u32, count: usize, pixels: Pixels) -> Result<Self, Error> {
        if count == 0 || count as u64 != u64::from(width) * u64::from(height) {
            refuse!("{count} pixels do not make a {width}x{height} picture");
        }
        Ok(Self {
            width,
            height,
            pixels,
        })
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixels as they are stored.
    pub fn pixels(&self) -> &Pixels {
        &self.pixels
    }

    /// The palette, if the picture has one.
    pub fn palette(&self) -> Option<&Palette<'static>> {
        match &self.pixels {
            Pixels::Indexed(_, palette) => Some(palette),
            Pixels::Rgba(_) => None,
        }
    }

    /// One pixel's R, G, B and A.
    ///
    /// # Panics
    /// Outside the picture.
    #[inline]
    pub fn rgba(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.width, "the pixel is outside the picture");
        let offset = y as usize * self.width as usize + x as usize;
        match &self.pixels {
            Pixels::Indexed(indices, palette) => palette.rgba(indices[offset]),
            Pixels::Rgba(pixels) => pixels[offset],
        }
    }

    /// A row's R, G, B and A, from the left.
    ///
    /// # Panics
    /// Outside the picture, as the row is read.
    #[inline]
    pub fn row(&self, y: u32) -> impl ExactSizeIterator<Item = [u8; 4]> {
        (0..self.width).map(move |x| self.rgba(x, y))
    }

    /// Every pixel's R, G, B and A, in rows from the top.
    #[inline(never)]
    pub fn to_rgba(&self) -> Vec<[u8; 4]> {
        match &self.pixels {
            Pixels::Indexed(indices, palette) => {
                indices.iter().map(|&index| palette.rgba(index)).collect()
            }
            Pixels::Rgba(pixels) => pixels.clone(),
        }
    }

    /// The same picture with one colour made transparent, for art that has no alpha.
    #[must_use]
    pub fn with_color_key(mut self, key: [u8; 3]) -> Self {
        match &mut self.pixels {
            Pixels::Rgba(pixels) => {
                for pixel in pixels.iter_mut().filter(|pixel| pixel[..3] == key) {
                    pixel[3] = 0;
                }
            }
            Pixels::Indexed(indices, palette) => {
                let keyed = palette.table(|color| color == key);
                for index in indices
                    .iter_mut()
                    .filter(|index| keyed[usize::from(**index)])
                {
                    *index = *palette.transparent.get_or_insert(*index);
                }
            }
        }
        self
    }

    /// The pixels of a sheet's cells, cell after cell in reading order. `what` names a cell in the error.
    pub(crate) fn cell_pixels<'p, T: Copy>(
        &self,
        pixels: &'p [T],
        [width, height]: [u32; 2],
        what: &str,
        cause: Cause,
    ) -> Result<impl Iterator<Item = &'p [T]> + use<'p, T>, Error> {
        if !self.width.is_multiple_of(width) || !self.height.is_multiple_of(height) {
            let message = format!(
                "the sheet is {}x{}, which is not a whole number of {width}x{height} {what}s; give the true size of a {what}",
                self.width, self.height
            );
            return Err(Error(message, Some(cause)));
        }
        let (stride, width) = (self.width as usize, width as usize);
        Ok(pixels
            .chunks(stride * height as usize)
            .flat_map(move |band| {
                (0..stride)
                    .step_by(width)
                    .flat_map(move |left| band.chunks(stride).map(move |row| &row[left..][..width]))
            }))
    }
}
