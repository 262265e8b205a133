//! The desktop renderer, held to the exact ray caster, known geometry and reference pictures.

#![cfg(feature = "std")]

mod accuracy;
mod any_input;
mod cache;
mod editing;
mod frames;
mod light_and_water;
mod projections;
mod references;
mod samples;
mod shimmer;
mod sprites;
mod support;
