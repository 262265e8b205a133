//! GIF: a still keeps its indices, and an animation is composed frame by frame.

use gif::{DecodeOptions, Decoder, DisposalMethod, Frame};

use super::limits::{Limit, allocate};
use super::quantize::palette_of;
use crate::error::refuse;
use crate::{Error, Palette, Picture, Sprite};

/// Of all frames together: 256 MB.
const MAX_ANIMATION_PIXELS: usize = 1 << 26;

/// One frame as it is stored: a rectangle to lay on the screen.
struct Patch {
    frame: Frame<'static>,
    indices: Vec<u8>,
    palette: Palette<'static>,
}

struct Patches<'a> {
    decoder: Decoder<&'a [u8]>,
    limit: Limit,
    width: u32,
    height: u32,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged("GIF", cause)
}

impl<'a> Patches<'a> {
    fn open(bytes: &'a [u8], limit: Limit) -> Result<Self, Error> {
        let decoder = DecodeOptions::new().read_info(bytes).map_err(damaged)?;
        let (width, height) = (decoder.width().into(), decoder.height().into());
        limit.check(width, height)?;
        Ok(Self {
            decoder,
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
    let (mut pixels, mut durations_ms) = (Vec::new(), Vec::new());
    while let Some(patch) = patches.next()? {
        let start = pixels.len();
        if start + screen.len() > MAX_ANIMATION_PIXELS || pixels.try_reserve(screen.len()).is_err()
        {
            refuse!(
                "the animation is too large: its frames may have 2^26 pixels together; shorten it or scale it down"
            );
        }
        pixels.extend_from_slice(&screen);
        let shown = &mut pixels[start..];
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
        durations_ms.push(match patch.frame.delay {
            0 => crate::sheet::DEFAULT_FRAME_MS,
            hundredths => 10 * u32::from(hundredths),
        });
    }
    if durations_ms.is_empty() {
        return Err(damaged("it has no frame"));
    }
    Ok(Sprite {
        width,
        height,
        pixels: pixels.into(),
        durations_ms: durations_ms.into(),
    })
}
