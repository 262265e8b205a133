//! The two pages of video memory.
//!
//! The flight uses mode 5, whose pages are 160x128 in direct colour. The background's matrix turns
//! the page on its side and stretches it, so that each ray's pixels adjoin in memory. The map uses
//! mode 4, which has a byte for each pixel of the screen.

use gba::prelude::*;
use skyridge_handheld::{Device, Ink};
use skyridge_renderer::hud::Rect;

const PAGES: [usize; 2] = [0x0600_0000, 0x0600_a000];
const OBJECTS: DisplayControl = DisplayControl::new()
    .with_show_obj(true)
    .with_obj_vram_1d(true);

/// What a page holds.
#[derive(Clone, Copy)]
pub enum Picture<'a> {
    Columns {
        rows: usize,
    },
    /// With its palette.
    Indexed(&'a [u16; 256]),
}

pub struct Video {
    hidden_page: usize,
}

impl Video {
    /// Make only one.
    #[cold]
    pub fn new() -> Self {
        BG2CNT.write(BackgroundControl::new());
        // A shadow is black, and so is the backdrop behind a panel: half of each darkens the land.
        BLDALPHA.write(u8x2::from([8, 8]));
        let everything = WindowInside::new().with_win0_bg2(true).with_win0_obj(true);
        WININ.write(everything.with_win0_effect(true));
        WINOUT.write(
            WindowOutside::new()
                .with_outside_bg2(true)
                .with_outside_obj(true),
        );
        BG2X.write(i32fx8::from_bits(0));
        BG2Y.write(i32fx8::from_bits(0));
        Self { hidden_page: 1 }
    }

    /// The hidden page, for [`Picture::Columns`].
    pub fn columns(&mut self) -> &mut [[u16; 160]; 120] {
        // SAFETY: a page is 40,960 bytes of video memory, which only this borrow reaches.
        unsafe { &mut *(PAGES[self.hidden_page & 1] as *mut _) }
    }

    /// The hidden page, for [`Picture::Indexed`], in pairs of pixels.
    pub fn indexed_rows(&mut self) -> &mut [[u16; 120]; 160] {
        bytemuck::cast_mut(self.columns())
    }

    /// Shows the hidden page. Call it in the vertical blank.
    #[inline(never)]
    pub fn flip(&mut self, picture: Picture, panel: Option<Rect>) {
        let (mode, matrix) = match picture {
            Picture::Columns { rows } => {
                BACKDROP_COLOR.write(Color::BLACK);
                (
                    VideoMode::_5,
                    [0, (rows * 256).div_ceil(160) as i16, 128, 0],
                )
            }
            Picture::Indexed(palette) => {
                // SAFETY: the backgrounds' palette is 256 halfwords, and nothing else borrows it.
                crate::dma::copy(palette, unsafe {
                    &mut *(BACKDROP_COLOR.as_usize() as *mut [u16; 256])
                });
                (VideoMode::_4, [256, 0, 0, 256])
            }
        };
        let blend = BlendControl::new()
            .with_mode(ColorEffectMode::AlphaBlend)
            .with_target2_bg2(true);
        BLDCNT.write(
            blend
                .with_target1_bg2(panel.is_some())
                .with_target2_backdrop(true),
        );
        if let Some(panel) = panel {
            WIN0H.write(u8x2::from([panel.right as u8, panel.left as u8]));
            WIN0V.write(u8x2::from([panel.bottom as u8, panel.top as u8]));
        }
        for (register, value) in [BG2PA, BG2PB, BG2PC, BG2PD].iter().zip(matrix) {
            register.write(i16fx8::from_bits(value));
        }
        let control = OBJECTS
            .with_video_mode(mode)
            .with_show_bg2(true)
            .with_enable_win0(panel.is_some());
        DISPCNT.write(control.with_show_frame1(self.hidden_page == 1));
        self.hidden_page ^= 1;
    }
}

pub fn show_objects_alone() {
    BACKDROP_COLOR.write(Color(Device::Gba.pixel(Ink::OUTLINE)));
    DISPCNT.write(OBJECTS);
}
