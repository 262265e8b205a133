//! Each folder in `tests/` holds programs that use every public item of one release, and files that
//! the release wrote. Nothing in such a folder may change: a later version has to pass it as it is.
