//! Asking for memory before work that would abort without it.

use std::hint::black_box;

use glam::UVec2;

use crate::Error;

/// Beside what a step says that it needs, for small things such as the minimap and the tour.
pub(crate) const SPARE_BYTES: u64 = 16 << 20;

pub(crate) fn check(bytes: u64) -> Result<(), Error> {
    let mut room = Vec::<u8>::new();
    let reserved = room.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    black_box(room);
    let megabytes = bytes >> 20;
    reserved.map_err(|_| Error::Memory { megabytes })
}

/// One value for each pixel of a frame.
pub(crate) fn buffer<T: Clone>(size: UVec2, value: T) -> Result<Vec<T>, Error> {
    let (mut buffer, count) = (Vec::new(), size.element_product() as usize);
    (buffer.try_reserve_exact(count)).map_err(|_| Error::FrameMemory(size))?;
    buffer.resize(count, value);
    Ok(buffer)
}
