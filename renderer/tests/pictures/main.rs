//! The desktop renderer, held to the exact ray caster, known geometry and reference pictures.

#![cfg(feature = "std")]

mod accuracy;
mod any_input;
mod cache;
mod editing;
mod frames;
mod light_and_water;
mod models;
mod models_in_light;
mod painting;
mod projections;
mod queries;
mod reference_views;
mod references;
mod samples;
mod shimmer;
mod solids;
mod sprite_effects;
mod sprites;
mod support;
