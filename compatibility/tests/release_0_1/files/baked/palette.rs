/// Baked by Skyridge from `tiles.png`.
#[allow(dead_code)]
#[rustfmt::skip]
pub static PALETTE: skyridge_textures::Palette<'static> = skyridge_textures::Palette::new(&[
    [200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 0],
], None);
/// Baked by Skyridge from `tiles.png`.
#[allow(dead_code)]
#[rustfmt::skip]
pub static PALETTE_RGB565_SWAPPED: [u16; 4] = [
    0x00C8, 0x4006, 0x1900, 0x40CE,
];
