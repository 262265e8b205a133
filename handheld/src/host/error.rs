//! What goes wrong with firmware.

use crate::pack::VERSION;

/// Why a file cannot take a world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FirmwareError {
    /// It is neither a ROM nor a `.fw` file.
    #[error(
        "this is neither a Game Boy Advance ROM nor an Odroid Go .fw file; build one with `cargo xtask gba` or `cargo xtask odroid-go`"
    )]
    Unknown,
    /// It is another program's.
    #[error("this firmware has no world in it, so it is not Skyridge's")]
    NoWorld,
    /// Its pack is of another version.
    #[error(
        "this firmware takes worlds of version {0}, and this program makes version {VERSION}; build the firmware again"
    )]
    Version(u32),
    /// It is cut off, or a checksum of its program is wrong.
    #[error("this firmware is cut off or damaged; copy or build it again")]
    Damaged,
}
