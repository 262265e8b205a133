//! The renderer against the textbook.

fn main() {}
