//! The terrain crate, through its public interface.

mod bad_files;
mod files;
mod filters;
mod generators;
mod geotiff;
mod pictures;
mod queries;
mod real_files;
mod text_and_raw;
mod voids;
