//! Animated PNG, composed frame by frame.

use std::io::Cursor;

use png::{BlendOp, DisposeOp};

use super::animation::{Frames, over};
use super::limits::{Limit, allocate};
use super::samples::to_rgba;
use crate::{Error, Sprite};

/// How many frames a PNG's animation has, if it has one.
pub(super) fn frame_count(bytes: &[u8]) -> Option<u32> {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    Some(reader.info().animation_control?.num_frames)
}

pub(super) fn animation(bytes: &[u8], count: u32) -> Result<Sprite<'static>, Error> {
    let damaged = |cause| Error::damaged("PNG", cause);
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    Limit::Art.check(width, height)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    // The decoder panics as it expands such a palette.
    if reader
        .info()
        .palette
        .as_ref()
        .is_some_and(|colors| colors.len() % 3 != 0 || colors.len() > 768)
    {
        return Err(Error::damaged("PNG", "its palette has a wrong length"));
    }
    let mut frames = Frames::new([width, height], count)?;
    let mut samples = allocate(reader.output_buffer_size().unwrap_or(usize::MAX))?;
    let mut screen = vec![[0; 4]; (width * height) as usize];
    if reader.info().frame_control.is_none() {
        // The picture for viewers without APNG is not one of the frames.
        reader.next_frame(&mut samples).map_err(damaged)?;
    }
    for _ in 0..count {
        let patch = reader.next_frame(&mut samples).map_err(damaged)?;
        let control = reader.info().frame_control.unwrap_or_default();
        let per_second = if control.delay_den == 0 {
            100
        } else {
            control.delay_den.into()
        };
        let shown = frames.push(
            &screen,
            (1000 * u32::from(control.delay_num) + per_second / 2) / per_second,
        )?;
        let rows = samples.chunks(patch.line_size).take(patch.height as usize);
        for (y, row) in (control.y_offset..height).zip(rows) {
            for (x, pixel) in
                (control.x_offset..width).zip(row.chunks_exact(patch.color_type.samples()))
            {
                let offset = (y * width + x) as usize;
                shown[offset] = match (control.blend_op, to_rgba(pixel)) {
                    (BlendOp::Source, pixel) => pixel,
                    (BlendOp::Over, [.., 0]) => shown[offset],
                    (BlendOp::Over, pixel) => over(pixel, shown[offset]),
                };
                match control.dispose_op {
                    DisposeOp::None => screen[offset] = shown[offset],
                    DisposeOp::Background => screen[offset] = [0; 4],
                    DisposeOp::Previous => {}
                }
            }
        }
    }
    frames.finish("PNG")
}
