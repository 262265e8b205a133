//! Tiles, text and sprites drawn over the picture.
