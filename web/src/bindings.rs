//! What the module calls in its page. Text is UTF-8, and a list is text with a NUL after each item.

#![allow(unsafe_code)]

use std::io;

use skyridge_system::Answer;

mod imports {
    #[link(wasm_import_module = "page")]
    unsafe extern "C" {
        pub safe fn now() -> f64;
        pub fn emit(kind: *const u8, kind_length: usize, bytes: *const u8, length: usize);
        pub fn length(path: *const u8, path_length: usize) -> f64;
        pub fn read(path: *const u8, path_length: usize, at: f64, to: *mut u8, count: usize)
        -> i32;
        pub fn list(path: *const u8, path_length: usize) -> i32;
        pub fn fetch(url: *const u8, url_length: usize, waits: bool) -> i32;
        /// The length of what the last of these calls has left: names, a body, or the reason for a failure.
        pub safe fn left() -> usize;
        pub fn take(to: *mut u8);
    }
}

/// Milliseconds, on a clock that all threads share.
pub use imports::now;

const MISSING: i32 = -1;
const FOLDER: i32 = -2;
const FAILED: i32 = -3;
const PENDING: i32 = -4;

fn take() -> Vec<u8> {
    let mut bytes = vec![0; imports::left()];
    // SAFETY: the page writes as many bytes as it has just said.
    unsafe { imports::take(bytes.as_mut_ptr()) };
    bytes
}

fn checked(code: i32) -> io::Result<i32> {
    match code {
        // As a system words it, so that messages are those of the command.
        MISSING => Err(io::Error::new(
            io::ErrorKind::NotFound,
            "No such file or directory",
        )),
        FAILED => Err(io::Error::other(String::from_utf8_lossy(&take()))),
        PENDING => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(code),
    }
}

/// Gives the page something, which it has copied by the time that this returns.
pub fn emit(kind: &str, bytes: impl AsRef<[u8]>) {
    let bytes = bytes.as_ref();
    // SAFETY: the page only reads these two slices.
    unsafe { imports::emit(kind.as_ptr(), kind.len(), bytes.as_ptr(), bytes.len()) }
}

pub fn emit_list(kind: &str, items: impl IntoIterator<Item = String>) {
    emit(
        kind,
        String::from_iter(items.into_iter().map(|item| item + "\0")),
    );
}

/// `None` for a folder.
pub fn length(path: &str) -> io::Result<Option<u64>> {
    // SAFETY: the page only reads the path.
    let length = unsafe { imports::length(path.as_ptr(), path.len()) };
    Ok((checked(length as i32)? != FOLDER).then_some(length as u64))
}

pub fn read(path: &str, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    let (to, count) = (bytes.as_mut_ptr(), bytes.len());
    // SAFETY: the page reads the path, and writes no more than `count` bytes.
    checked(unsafe { imports::read(path.as_ptr(), path.len(), offset as f64, to, count) }).map(drop)
}

pub fn list(folder: &str) -> io::Result<Vec<String>> {
    // SAFETY: the page only reads the path.
    checked(unsafe { imports::list(folder.as_ptr(), folder.len()) })?;
    let names = String::from_utf8_lossy(&take()).into_owned();
    Ok(names.split_terminator('\0').map(Into::into).collect())
}

pub fn fetch(url: &str, waits: bool) -> io::Result<Answer> {
    // SAFETY: the page only reads the address.
    let status = checked(unsafe { imports::fetch(url.as_ptr(), url.len(), waits) })? as u16;
    let body = take();
    Ok(Answer { status, body })
}
