//! A decoder's grey or colour samples to RGBA.

use crate::error::refuse;
use crate::{Error, Picture};

/// A pixel of one to four samples.
#[inline]
pub(super) fn to_rgba(pixel: &[u8]) -> [u8; 4] {
    match *pixel {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [red, green, blue] => [red, green, blue, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    }
}

pub(super) fn from_samples(
    width: u32,
    height: u32,
    samples: &[u8],
    channels: usize,
) -> Result<Picture, Error> {
    let mut pixels = Vec::new();
    if pixels.try_reserve_exact(samples.len() / channels).is_err() {
        refuse!("there is not enough memory for a {width}x{height} picture; scale it down");
    }
    pixels.extend(samples.chunks_exact(channels).map(to_rgba));
    Picture::from_rgba(width, height, pixels)
}
