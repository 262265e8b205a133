//! The `skyridge` command.

fn main() {}
