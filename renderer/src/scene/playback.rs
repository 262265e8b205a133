//! Where in its animation a billboard or a model is.

/// What an animation does before its start and after its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Playback {
    /// It plays again and again.
    #[default]
    Loop,
    /// It plays once. At other times a billboard is not drawn, and a model is at rest.
    Once,
    /// It plays once, and keeps its first frame before and its last after.
    Hold,
}

impl Playback {
    /// The seconds into an animation of this duration, so long after its start.
    pub(crate) fn seconds(self, since: f64, duration: f64) -> Option<f64> {
        match self {
            _ if !since.is_finite() => None,
            Self::Loop if duration > 0.0 => Some(since.rem_euclid(duration)),
            Self::Once => (0.0..duration).contains(&since).then_some(since),
            _ => Some(since.min(duration * (1.0 - 1e-9)).max(0.0)),
        }
    }
}
