//! `skyridge record`.

use anyhow::Result;

use super::{
    output::{Output, print},
    picture_file::{PictureFormat, buffer},
    tell,
    viewer::{Shot, Source, Viewer},
};

/// Says why there is no window, shows the built-in world in a new file, and names that.
pub fn instead_of_window(reason: &str) -> Result<()> {
    tell("note", reason);
    let (source, size) = (Source::default(), (1280, 720).into());
    let mut viewer = Viewer::load(&source.describe()?, &source.view)?;
    let mut pixels = buffer(size, [0; 4])?;
    viewer.draw(
        &Shot::new(viewer.touring(0.0), 0.0),
        size,
        &mut pixels,
        None,
    )?;
    let path = super::output::unused_name("skyridge", "png");
    Output::new(&path, [""; 0])?.write(|sink| PictureFormat::Png.encode(&pixels, size, sink))?;
    print(&format!("{}\n", path.display()))
}
