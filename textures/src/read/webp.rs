//! WebP: lossless, lossy and animated.

use std::io::Cursor;

use image_webp::WebPDecoder;

use super::animation::{Frames, over};
use super::limits::{ART_PIXELS, Limit, allocate, check_claim};
use super::samples::from_samples;
use crate::{Error, Picture, Sprite};

/// A lossy block of 256 pixels takes about half a byte at the least. This leaves a wide margin.
const LOSSY_PIXELS_PER_BYTE: u64 = 4096;
/// The lossless format has no bound: a flat picture of any size can take a few dozen bytes. So any
/// file is believed up to this size, and past it, one that is packed no better than libwebp packs a flat one.
const FLAT_PIXELS: u64 = 8192 * 8192;
const LOSSLESS_PIXELS_PER_BYTE: u64 = 32_768;

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("WebP", cause)
}

fn open(bytes: &[u8], limit: Limit) -> Result<WebPDecoder<Cursor<&[u8]>>, Error> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    limit.check(width, height)?;
    let most = if decoder.is_lossy() {
        ART_PIXELS.max(LOSSY_PIXELS_PER_BYTE * bytes.len() as u64)
    } else {
        FLAT_PIXELS.max(LOSSLESS_PIXELS_PER_BYTE * bytes.len() as u64)
    };
    check_claim("WebP", [width, height], most)?;
    Ok(decoder)
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .rfold(0, |value, &byte| value << 8 | u32::from(byte))
}

/// The bodies of a file's chunks of one name.
fn chunks<'a>(file: &'a [u8], name: &[u8]) -> Result<Vec<&'a [u8]>, Error> {
    let early = || damaged("it ends early");
    let mut rest = file[8..]
        .get(4..little_endian(&file[4..8]) as usize)
        .ok_or_else(early)?;
    let mut bodies = Vec::new();
    while let Some((header, after)) = rest.split_at_checked(8) {
        let length = little_endian(&header[4..]) as usize;
        let body = after.get(..length).ok_or_else(early)?;
        bodies.extend(header.starts_with(name).then_some(body));
        rest = after.get(length + length % 2..).unwrap_or_default();
    }
    Ok(bodies)
}

fn mismatch() -> Error {
    damaged("a frame does not match its header")
}

fn still(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    let mut decoder = open(bytes, limit)?;
    let (width, height) = decoder.dimensions();
    // The decoder would unpack lossy data at the size that it claims, and only then compare.
    let fits = |data: &&[u8]| {
        data.len() >= 10
            && [width, height] == [6, 8].map(|at| little_endian(&data[at..at + 2]) & 0x3FFF)
    };
    if !chunks(bytes, b"VP8 ")?.iter().all(fits) || !chunks(bytes, b"ANMF")?.is_empty() {
        return Err(mismatch());
    }
    // The decoder has a copy of its own.
    super::check_memory(8 * width as usize * height as usize)?;
    let mut samples = allocate(decoder.output_buffer_size().unwrap_or(usize::MAX))?;
    decoder.read_image(&mut samples).map_err(damaged)?;
    from_samples(
        width,
        height,
        &samples,
        3 + usize::from(decoder.has_alpha()),
    )
}

/// One frame of an animation, as a rectangle to lay on the screen. The decoder's own composing panics
/// on some frames, so it gets each as a still.
struct Patch {
    picture: Picture,
    corner: [u32; 2],
    duration_ms: u32,
    is_blended: bool,
    is_disposed: bool,
}

impl Patch {
    fn read(frame: &[u8], screen: [u32; 2], limit: Limit) -> Result<Self, Error> {
        let (header, data) = frame.split_at_checked(16).ok_or_else(mismatch)?;
        let [left, top, last_x, last_y, duration_ms] =
            [0, 3, 6, 9, 12].map(|at| little_endian(&header[at..at + 3]));
        if 2 * left + last_x >= screen[0] || 2 * top + last_y >= screen[1] {
            return Err(mismatch());
        }
        let flags = if data.starts_with(b"VP8 ") { 0 } else { 0x10 };
        let length = (22 + data.len() as u32).to_le_bytes();
        let file = [
            b"RIFF",
            &length[..],
            b"WEBPVP8X",
            &[10, 0, 0, 0, flags, 0, 0, 0],
            &header[6..12],
            data,
        ]
        .concat();
        Ok(Self {
            picture: still(&file, limit)?,
            corner: [2 * left, 2 * top],
            duration_ms,
            is_blended: header[15] & 2 == 0,
            is_disposed: header[15] & 1 == 1,
        })
    }

    /// Each pixel, with its offset on a screen of this width.
    fn place(&self, width: u32) -> impl Iterator<Item = (usize, [u8; 4])> {
        let [left, top] = self.corner;
        (0..self.picture.height())
            .flat_map(move |y| (((top + y) * width + left) as usize..).zip(self.picture.row(y)))
    }
}

pub(super) fn frame_count(bytes: &[u8]) -> Option<u32> {
    let decoder = WebPDecoder::new(Cursor::new(bytes)).ok()?;
    decoder.is_animated().then(|| decoder.num_frames())
}

pub(super) fn first_frame(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    let (width, height) = open(bytes, limit)?.dimensions();
    let Some(&frame) = chunks(bytes, b"ANMF")?.first() else {
        return still(bytes, limit);
    };
    let patch = Patch::read(frame, [width, height], limit)?;
    let size = (width * height) as usize;
    super::check_memory(4 * size)?;
    let mut screen = vec![[0; 4]; size];
    patch
        .place(width)
        .for_each(|(offset, pixel)| screen[offset] = pixel);
    Picture::from_rgba(width, height, screen)
}

pub(super) fn animation(bytes: &[u8], count: u32) -> Result<Sprite<'static>, Error> {
    let (width, height) = open(bytes, Limit::Art)?.dimensions();
    let mut frames = Frames::new([width, height], count)?;
    let mut screen = vec![[0; 4]; (width * height) as usize];
    for frame in chunks(bytes, b"ANMF")? {
        let patch = Patch::read(frame, [width, height], Limit::Art)?;
        let shown = frames.push(&screen, patch.duration_ms)?;
        for (offset, pixel) in patch.place(width) {
            shown[offset] = if patch.is_blended {
                over(pixel, shown[offset])
            } else {
                pixel
            };
            screen[offset] = if patch.is_disposed {
                [0; 4]
            } else {
                shown[offset]
            };
        }
    }
    frames.finish("WebP")
}
