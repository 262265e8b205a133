//! What is heard, as tones that a device's hardware holds by itself.

/// A pitch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hertz(pub u16);

/// What sounds during one frame. The default is silence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sound {
    /// A quiet buzz, from 64 Hz up.
    pub engine: Option<Hertz>,
    /// A clear note.
    pub chime: Option<Hertz>,
    /// The loudness of a crash, from 0 to 15.
    pub noise: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Chime {
    Step,
    Choice,
    Count,
    Go,
    Gate,
    Finish,
    Best,
}

const TICKS_PER_NOTE: u32 = 4;

impl Chime {
    /// The note so many ticks after it began.
    pub fn note(self, ticks: u32) -> Option<Hertz> {
        const C: u16 = 1047;
        const E: u16 = 1319;
        const G: u16 = 1568;
        let notes: &[u16] = match self {
            Self::Step => &[G / 2],
            Self::Choice => &[G / 2, C],
            Self::Count => &[C / 2; 3],
            Self::Go => &[C; 7],
            Self::Gate => &[E, G, 2 * C],
            Self::Finish => &[G / 2, G / 2, C, C, E, E, E, E],
            Self::Best => &[
                G / 2,
                G / 2,
                C,
                C,
                E,
                E,
                G,
                G,
                G,
                G,
                E,
                E,
                2 * C,
                2 * C,
                2 * C,
                2 * C,
            ],
        };
        notes
            .get((ticks / TICKS_PER_NOTE) as usize)
            .copied()
            .map(Hertz)
    }
}
