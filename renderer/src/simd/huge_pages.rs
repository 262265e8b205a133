//! Large buffers that are read all over, in the system's large pages where it has them.

#![allow(unsafe_code)]

/// Zeros that take no memory until they are touched.
///
/// Large pages save the processor many lookups of addresses, and the system many faults.
pub(crate) fn large_zeroed(words: usize) -> Vec<u32> {
    #[allow(unused_mut)]
    let mut buffer = vec![0_u32; words];
    #[cfg(target_os = "linux")]
    {
        use std::ffi::{c_int, c_void};
        const HUGE_PAGE: usize = 2 << 20;
        const MADV_HUGEPAGE: c_int = 14;
        unsafe extern "C" {
            fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int;
        }
        let first = buffer.as_ptr().align_offset(HUGE_PAGE).min(words);
        let aligned = &mut buffer[first..];
        let length = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies in the buffer, and this advice changes no contents. If it is refused, nothing happens.
            unsafe { madvise(aligned.as_mut_ptr().cast(), length, MADV_HUGEPAGE) };
        }
    }
    buffer
}
