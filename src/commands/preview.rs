//! `skyridge render --device`.

use anyhow::Result;
use skyridge::{textures::Picture, world::Description};
use skyridge_handheld::{Device, host::Art};

use super::device::pack;
use crate::flags::view::ViewFlags;
use crate::messages::tell;

/// The device's screen as the flight begins.
pub fn preview(device: Device, description: &Description, view: &ViewFlags) -> Result<Picture> {
    if view.poses_camera() || view.size.is_some() {
        tell(
            "warning",
            "--device shows the screen as the flight begins, whatever --at, --look and --size say",
        );
    }
    let art = Art::built_in();
    Ok(pack(device, description, &art)?.preview(&art, view.hud(true)))
}
