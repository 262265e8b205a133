//! GIF: a still keeps its indices, and an animation is composed frame by frame.

use std::io::{Chain, Read};

use gif::{DecodeOptions, Decoder, DisposalMethod, Frame};

use super::animation::Frames;
use super::limits::{ART_PIXELS, Limit, allocate, check_claim};
use super::quantize::palette_of;
use crate::{Error, Palette, Picture, Sprite};

/// LZW packs at most 4,096 pixels into 12 bits.
const PIXELS_PER_BYTE: u64 = 2731;
const TRAILER: &[u8] = b";";

/// One frame as it is stored: a rectangle to lay on the screen.
struct Patch {
    frame: Frame<'static>,
    indices: Vec<u8>,
    palette: Palette<'static>,
}

struct Patches<'a> {
    decoder: Decoder<Chain<&'a [u8], &'a [u8]>>,
    /// The most that the file can hold.
    max_pixels: u64,
    limit: Limit,
    width: u32,
    height: u32,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("GIF", cause)
}

impl<'a> Patches<'a> {
    fn open(bytes: &'a [u8], limit: Limit) -> Result<Self, Error> {
        // Some writers leave the trailer out. A file that ends within a frame is still refused.
        let decoder = DecodeOptions::new()
            .read_info(bytes.chain(TRAILER))
            .map_err(damaged)?;
        let (width, height) = (decoder.width().into(), decoder.height().into());
        limit.check(width, height)?;
        let max_pixels = PIXELS_PER_BYTE * bytes.len() as u64;
        // Frames need not fill the screen.
        check_claim("GIF", [width, height], max_pixels.max(ART_PIXELS))?;
        Ok(Self {
            decoder,
            max_pixels,
            limit,
            width,
            height,
        })
    }

    fn next(&mut self) -> Result<Option<Patch>, Error> {
        let Some(frame) = self.decoder.next_frame_info().map_err(damaged)?.cloned() else {
            return Ok(None);
        };
        self.limit.check(frame.width.into(), frame.height.into())?;
        check_claim(
            "GIF",
            [frame.width.into(), frame.height.into()],
            self.max_pixels,
        )?;
        let palette = palette_of(self.decoder.palette().map_err(damaged)?, frame.transparent);
        let mut indices = allocate(self.decoder.buffer_size())?;
        self.decoder
            .read_into_buffer(&mut indices)
            .map_err(damaged)?;
        Ok(Some(Patch {
            frame,
            indices,
            palette,
        }))
    }

    /// Each of a patch's indices that is on the screen, with its offset there.
    fn place<'p>(&self, patch: &'p Patch) -> impl Iterator<Item = (usize, u8)> + use<'p> {
        let (width, height) = (self.width as usize, self.height as usize);
        let (left, top) = (usize::from(patch.frame.left), usize::from(patch.frame.top));
        let rows = (top..height).zip(patch.indices.chunks(patch.frame.width.into()));
        rows.flat_map(move |(y, row)| {
            (left..width)
                .zip(row)
                .map(move |(x, &index)| (y * width + x, index))
        })
    }
}

pub(super) fn has_second_frame(bytes: &[u8]) -> bool {
    Patches::open(bytes, Limit::ColorMap).is_ok_and(|mut patches| {
        (0..2).all(|_| matches!(patches.decoder.next_frame_info(), Ok(Some(_))))
    })
}

/// Whether a file is a GIF that may have been cut off between two frames.
pub(crate) fn lacks_trailer(bytes: &[u8]) -> bool {
    let Ok(mut decoder) = DecodeOptions::new().read_info(bytes) else {
        return false;
    };
    !bytes.ends_with(TRAILER)
        && std::iter::repeat_with(|| decoder.next_frame_info().map(|frame| frame.is_some()))
            .find(|more| !matches!(more, Ok(true)))
            .is_some_and(|end| end.is_err())
}

pub(super) fn first_frame(bytes: &[u8], limit: Limit) -> Result<Picture, Error> {
    let mut patches = Patches::open(bytes, limit)?;
    let (width, height) = (patches.width, patches.height);
    let patch = patches.next()?.ok_or_else(|| damaged("it has no frame"))?;
    let frame = &patch.frame;
    if (
        frame.left,
        frame.top,
        frame.width.into(),
        frame.height.into(),
    ) == (0, 0, width, height)
    {
        return Picture::from_indices(width, height, patch.indices, patch.palette);
    }

    // Around a frame that does not fill it, the screen is transparent.
    let mut is_used = [false; 256];
    patch
        .indices
        .iter()
        .for_each(|&index| is_used[usize::from(index)] = true);
    let spare = frame
        .transparent
        .or_else(|| (0..=255).rfind(|&index| !is_used[usize::from(index)]));
    let size = width as usize * height as usize;
    if let Some(spare) = spare {
        let mut indices = allocate(size)?;
        indices.fill(spare);
        patches
            .place(&patch)
            .for_each(|(offset, index)| indices[offset] = index);
        let palette = Palette {
            transparent: Some(spare),
            ..patch.palette
        };
        return Picture::from_indices(width, height, indices, palette);
    }
    allocate(4 * size)?;
    let mut pixels = vec![[0; 4]; size];
    patches
        .place(&patch)
        .for_each(|(offset, index)| pixels[offset] = patch.palette.rgba(index));
    Picture::from_rgba(width, height, pixels)
}

pub(super) fn animation(bytes: &[u8]) -> Result<Sprite<'static>, Error> {
    let mut patches = Patches::open(bytes, Limit::Art)?;
    let (width, height) = (patches.width, patches.height);
    let mut screen = vec![[0; 4]; width as usize * height as usize];
    let mut frames = Frames::new([width, height], 1)?;
    while let Some(patch) = patches.next()? {
        let shown = frames.push(&screen, 10 * u32::from(patch.frame.delay))?;
        for (offset, index) in patches.place(&patch) {
            if patch.frame.transparent != Some(index) {
                shown[offset] = patch.palette.rgba(index);
            }
        }
        match patch.frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => screen.copy_from_slice(shown),
            DisposalMethod::Background => patches
                .place(&patch)
                .for_each(|(offset, _)| screen[offset] = [0; 4]),
            DisposalMethod::Previous => {}
        }
    }
    frames.finish("GIF")
}
