//! What the player holds down.

/// A set of buttons. The bits are those of the Game Boy Advance's key register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(pub u16);

impl Buttons {
    /// No button.
    pub const NONE: Self = Self(0);
    /// Faster, or choose.
    pub const A: Self = Self(1);
    /// Slower, or back.
    pub const B: Self = Self(1 << 1);
    /// Between flight and the map.
    pub const SELECT: Self = Self(1 << 2);
    /// Pause, or choose.
    pub const START: Self = Self(1 << 3);
    /// Turn right, or scroll east.
    pub const RIGHT: Self = Self(1 << 4);
    /// Turn left, or scroll west.
    pub const LEFT: Self = Self(1 << 5);
    /// Climb, or scroll north.
    pub const UP: Self = Self(1 << 6);
    /// Sink, or scroll south.
    pub const DOWN: Self = Self(1 << 7);
    /// Between the sharp and the fast mode.
    pub const R: Self = Self(1 << 8);
    /// Hide or show the instruments.
    pub const L: Self = Self(1 << 9);
    /// Sound on or off. Only the Odroid Go has a button for it.
    pub const MUTE: Self = Self(1 << 11);
    /// Those that act once for each press in flight.
    pub(crate) const COMMANDS: Self =
        Self(Self::SELECT.0 | Self::START.0 | Self::R.0 | Self::L.0 | Self::MUTE.0);

    /// Whether any of those is among these.
    pub const fn has(self, those: Self) -> bool {
        self.0 & those.0 != 0
    }

    /// These, less the ones that were already down.
    #[must_use]
    pub const fn pressed_since(self, before: Self) -> Self {
        Self(self.0 & !before.0)
    }

    /// These, or none.
    #[must_use]
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// 1, 0 or -1.
    pub(crate) fn axis(self, more: Self, less: Self) -> i32 {
        i32::from(self.has(more)) - i32::from(self.has(less))
    }
}

impl core::ops::BitOr for Buttons {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
