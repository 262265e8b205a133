//! What the page calls.

#![allow(unsafe_code)]

use std::ptr;

/// Room for a call's words, or for a thread's stack.
#[unsafe(no_mangle)]
extern "C" fn allocate(length: usize) -> *mut u8 {
    Box::into_raw(vec![0_u8; length].into_boxed_slice()).cast()
}

/// Carries out a list of words.
///
/// # Safety
/// They fill what `allocate` gave, which this frees.
#[unsafe(no_mangle)]
unsafe extern "C" fn call(words: *mut u8, length: usize) {
    // SAFETY: the caller's promise.
    let words = unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(words, length)) };
    let words = String::from_utf8_lossy(&words);
    crate::calls::call(&Vec::from_iter(words.split_terminator('\0')));
}

/// Lends this thread to the module for good.
#[unsafe(no_mangle)]
extern "C" fn serve() {
    crate::host::serve();
}
