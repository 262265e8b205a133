//! Palettes, textures, sprites, fonts, tiles and maps: decode and bake.

#![cfg_attr(not(feature = "std"), no_std)]
