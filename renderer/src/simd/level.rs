//! Choosing a level when the program runs.

use std::{fmt, str::FromStr};

use super::{Kernel, Simd, outlined};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    /// A module with `simd128` does not load without it, so it would only add to the download.
    #[cfg(not(target_feature = "simd128"))]
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2(super::x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(super::x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Simd128,
}

/// A set of vector instructions that this processor has: `scalar`, `avx2`, `avx512`, `neon` or `simd128`.
///
/// All levels draw the same picture to within rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimdLevel {
    name: &'static str,
    level: Level,
}

impl SimdLevel {
    /// The levels of this processor, from `scalar` to the newest.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(not(target_feature = "simd128"))]
            ("scalar", Some(Level::Scalar)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", super::x86::Avx2::detect().map(Level::Avx2)),
            #[cfg(target_arch = "x86_64")]
            ("avx512", super::x86::Avx512::detect().map(Level::Avx512)),
            #[cfg(target_arch = "aarch64")]
            ("neon", Some(Level::Neon)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            ("simd128", Some(Level::Simd128)),
        ]
        .into_iter()
        .filter_map(|(name, level)| {
            Some(Self {
                name,
                level: level?,
            })
        })
    }
}

impl Default for SimdLevel {
    /// The fastest level of this processor.
    fn default() -> Self {
        let pays = |simd: &Self| match simd.level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(avx512) => avx512.beats_avx2(),
            _ => true,
        };
        Self::available()
            .filter(pays)
            .last()
            .expect("there is always a level")
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl FromStr for SimdLevel {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::available()
            .find(|level| level.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names: Vec<_> = Self::available().map(|level| level.name).collect();
                crate::Error(format!(
                    "this processor has no level {name:?}; use one of {}",
                    names.join(", ")
                ))
            })
    }
}

pub(crate) fn run(level: SimdLevel, kernel: impl Kernel) {
    match level.level {
        #[cfg(not(target_feature = "simd128"))]
        Level::Scalar => outlined!(super::scalar::Scalar, kernel.run(super::scalar::Scalar)),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(simd) => outlined!(simd, kernel.run(simd)),
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(simd) => outlined!(simd, kernel.run(simd)),
        #[cfg(target_arch = "aarch64")]
        Level::Neon => outlined!(super::neon::Neon, kernel.run(super::neon::Neon)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        Level::Simd128 => outlined!(super::wasm::Simd128, kernel.run(super::wasm::Simd128)),
    }
}

/// Has the compiler use this processor's best instructions for plain loops in an `#[inline(always)]` closure.
/// Unlike a kernel's, their results are the same everywhere.
///
/// They stay a function of their own. A browser optimises one only for its later calls, so give it a row at a time.
#[inline(never)]
pub(crate) fn autovectorized(loops: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = super::x86::Avx2::detect() {
        return simd.enter(loops);
    }
    loops();
}
