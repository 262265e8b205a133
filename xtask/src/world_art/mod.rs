//! Draws art.

pub fn draw(_assets: &std::path::Path) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
