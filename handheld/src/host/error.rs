//! What goes wrong with firmware.

/// Why a file cannot take a world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FirmwareError {
    /// It is neither a ROM nor a `.fw` file.
    #[error("this is neither a Game Boy Advance ROM nor an Odroid Go .fw file")]
    Unknown,
    /// It is another program's.
    #[error("this firmware has no world in it, so it is not Skyridge's")]
    NoWorld,
    /// Its pack is of another version.
    #[error("this firmware takes worlds of version {0}, which this program cannot make")]
    Version(u32),
    /// It has room for only so many worlds.
    #[error("this firmware has room for no more worlds than {0}")]
    TooManyWorlds(usize),
    /// It is cut off, or a checksum of its program is wrong.
    #[error("this firmware is cut off or damaged; copy or build it again")]
    Damaged,
}
