//! The sizes that a picture or a palette may have, and the memory for it.

use crate::Error;
use crate::error::refuse;

/// How large a picture may be.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    ColorMap,
    Art,
}

impl Limit {
    pub(crate) fn check(self, width: u32, height: u32) -> Result<(), Error> {
        let (side, limit) = match self {
            Self::ColorMap => (32_768, "a colour map is 32,768 a side and 2^29 pixels"),
            Self::Art => (4_096, "textures, sprites and sheets is 4,096 a side"),
        };
        if width == 0 || height == 0 {
            refuse!("the picture is {width}x{height}, so it has no pixels");
        }
        if width.max(height) > side || u64::from(width) * u64::from(height) > 1 << 29 {
            refuse!("the picture is {width}x{height}, and the limit for {limit}; scale it down");
        }
        Ok(())
    }
}

pub(super) fn check_color_count(count: usize) -> Result<(), Error> {
    if !(1..=256).contains(&count) {
        refuse!("the file has {count} colours, and a palette has 1 to 256");
    }
    Ok(())
}

/// The most that art can have. A format that may leave pixels out is believed up to this size.
pub(super) const ART_PIXELS: u64 = 4096 * 4096;

/// Refuses a picture with more pixels than its file can hold, before any memory is taken for them.
pub(super) fn check_claim(format: &str, [width, height]: [u32; 2], most: u64) -> Result<(), Error> {
    if u64::from(width) * u64::from(height) > most {
        let cause =
            format_args!("the file is too small for the {width}x{height} pixels that it claims");
        return Err(Error::damaged(format, cause));
    }
    Ok(())
}

/// Refuses work that would abort for want of this much memory.
pub(crate) fn check_memory(bytes: usize) -> Result<(), Error> {
    let mut room = Vec::<u8>::new();
    if room.try_reserve_exact(bytes).is_err() {
        refuse!(
            "there is not enough memory for the picture ({} MB); scale it down",
            bytes >> 20
        );
    }
    std::hint::black_box(room);
    Ok(())
}

/// Zeroed memory for a picture, or an error where there is not that much.
pub(super) fn allocate(bytes: usize) -> Result<Vec<u8>, Error> {
    check_memory(bytes)?;
    // Unlike a reserved vector that is then filled, this touches no page before a decoder does.
    Ok(vec![0; bytes])
}
