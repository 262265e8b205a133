//! The two looks of the land.

/// What the land looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Flat-topped cells in their stored colours, with fog.
    Classic,
    /// A bilinear surface with filtered colours, materials, light, clouds and reflections.
    #[default]
    Smooth,
}
