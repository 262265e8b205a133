//! The fixed-point renderer for handhelds.
