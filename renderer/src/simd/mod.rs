//! Vectors of eight lanes or sixteen, and the levels that carry them out.
//!
//! A kernel is generic over [`Simd`] and `#[inline(always)]` all the way down, so that it compiles
//! with the instructions of the level that [`run`] enters it with. Closures break that chain, so
//! kernels use none around vector operations. There are no approximate reciprocals, whose results
//! differ between processor makers.
//!
//! The layer is this thin for the sake of build time: everything in it is copied into every kernel
//! before it is optimised. The same kernels on `fearless_simd` took three times as long to compile.

mod aligned;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod helpers;
mod huge_pages;
mod instructions;
mod level;
mod memory;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(test, not(target_feature = "simd128")))]
mod scalar;
mod shared_pixels;
#[cfg(test)]
pub(crate) mod tests;
mod texels;
mod twice;
mod vector;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use aligned::{Aligned, AlignedWords};
pub(crate) use helpers::*;
pub(crate) use huge_pages::large_zeroed;
pub(crate) use instructions::*;
pub use level::SimdLevel;
pub(crate) use level::{autovectorized, run};
pub(crate) use memory::*;
pub(crate) use shared_pixels::SharedPixels;
pub(crate) use texels::*;
pub(crate) use twice::*;
pub(crate) use vector::*;
