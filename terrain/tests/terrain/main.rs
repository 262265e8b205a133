//! The terrain crate, through its public interface.

mod bad_files;
mod bombs;
mod coordinates;
mod damage;
mod files;
mod filters;
mod formats;
mod gdal;
mod generators;
mod geotiff;
mod masks;
mod palettes;
mod pictures;
mod queries;
mod real_files;
mod saving;
mod sources;
mod text_and_raw;
mod voids;
