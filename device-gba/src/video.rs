//! The two pages of video memory.
//!
//! The flight uses mode 5, whose pages are 160x128 in direct colour. The background's matrix turns
//! the page on its side and stretches it, so that each ray's pixels adjoin in memory. The map uses
//! mode 4, which has a byte for each pixel of the screen.

use gba::prelude::*;
use skyridge_handheld::{Device, Ink};

const PAGES: [usize; 2] = [0x0600_0000, 0x0600_a000];
const OBJECTS: DisplayControl = DisplayControl::new()
    .with_show_obj(true)
    .with_obj_vram_1d(true);

/// What a page holds.
#[derive(Clone, Copy)]
pub enum Picture {
    Columns { rows: usize },
    Indexed,
}

pub struct Video {
    hidden_page: usize,
}

impl Video {
    /// Make only one.
    pub fn new(palette: &[u16; 256]) -> Self {
        for (slot, &color) in BG_PALETTE.iter().zip(palette) {
            slot.write(Color(color));
        }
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
    pub fn flip(&mut self, picture: Picture) {
        let (mode, matrix) = match picture {
            Picture::Columns { rows } => (VideoMode::_5, [0, (rows * 256 / 160) as i16, 128, 0]),
            Picture::Indexed => (VideoMode::_4, [256, 0, 0, 256]),
        };
        for (register, value) in [BG2PA, BG2PB, BG2PC, BG2PD].iter().zip(matrix) {
            register.write(i16fx8::from_bits(value));
        }
        let control = OBJECTS.with_video_mode(mode).with_show_bg2(true);
        DISPCNT.write(control.with_show_frame1(self.hidden_page == 1));
        self.hidden_page ^= 1;
    }
}

pub fn show_objects_alone() {
    BACKDROP_COLOR.write(Color(Device::Gba.pixel(Ink::OUTLINE)));
    DISPCNT.write(OBJECTS);
}
