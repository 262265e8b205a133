//! What the small module does without. It flies the built-in world and its seeds, and the page fetches the whole
//! module for anything else.

/// The starts of functions' paths. A call of one traps, and the page then begins again with the whole module.
pub const LEFT_OUT: &[&str] = &[
    "skyridge_web::calls::pack",
];
