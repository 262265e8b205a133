//! WebP: lossless, lossy and animated.

use std::io::Cursor;

use image_webp::WebPDecoder;

use super::animation::Frames;
use super::limits::{ART_PIXELS, Limit, allocate, check_claim};
use super::picture::{from_samples, to_rgba};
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
    let length = little_endian(&bytes[4..8]) as usize;
    let chunks = bytes[8..]
        .get(4..length)
        .ok_or_else(|| damaged("it ends early"))?;
    check_lossy_sizes(chunks, [width, height], true)?;
    Ok(decoder)
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .rfold(0, |value, &byte| value << 8 | u32::from(byte))
}

/// The decoder unpacks a lossy frame at the size that the frame claims, before it compares that with
/// the size around it, and with alpha it does not compare them.
fn check_lossy_sizes(mut chunks: &[u8], size: [u32; 2], is_outermost: bool) -> Result<(), Error> {
    while let Some((header, rest)) = chunks.split_at_checked(8) {
        let length = little_endian(&header[4..]) as usize;
        let body = rest
            .get(..length)
            .ok_or_else(|| damaged("a chunk ends early"))?;
        let follows_alpha =
            |next: &[u8]| !is_outermost && &header[..4] == b"ALPH" && !next.starts_with(b"VP8 ");
        chunks = rest.get(length + length % 2..).unwrap_or_default();
        let is_sound = match &header[..4] {
            b"VP8 " => {
                length >= 10 && size == [6, 8].map(|at| little_endian(&body[at..at + 2]) & 0x3FFF)
            }
            b"ANMF" if is_outermost && length >= 16 => {
                let frame = [6, 9].map(|at| little_endian(&body[at..at + 3]) + 1);
                check_lossy_sizes(&body[16..], frame, false)?;
                frame[0] <= size[0] && frame[1] <= size[1]
            }
            _ => !follows_alpha(chunks),
        };
        if !is_sound {
            return Err(damaged("a frame does not match its header"));
        }
    }
    Ok(())
}

pub(super) fn frame_count(bytes: &[u8]) -> Option<u32> {
    let decoder = WebPDecoder::new(Cursor::new(bytes)).ok()?;
    decoder.is_animated().then(|| decoder.num_frames())
}

pub(super) fn first_frame(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    let mut decoder = open(bytes, limit)?;
    let (width, height) = decoder.dimensions();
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

pub(super) fn animation(bytes: &[u8], count: u32) -> Result<Sprite<'static>, Error> {
    let mut decoder = open(bytes, Limit::Art)?;
    let mut frames = Frames::new(decoder.dimensions().into(), count)?;
    let mut samples = allocate(decoder.output_buffer_size().unwrap_or(usize::MAX))?;
    let channels = 3 + usize::from(decoder.has_alpha());
    for _ in 0..count {
        let duration_ms = decoder.read_frame(&mut samples).map_err(damaged)?;
        let screen: Vec<_> = samples.chunks_exact(channels).map(to_rgba).collect();
        frames.push(&screen, duration_ms)?;
    }
    frames.finish("WebP")
}
