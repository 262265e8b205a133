//! Skyridge on the Game Boy Advance: the hardware, and the loop that feeds the game to it.

#![no_std]
#![no_main]

mod clock;
mod dma;
mod kernel;
mod objects;
mod video;

use core::{hint::black_box, panic::PanicInfo, ptr};

use gba::prelude::{GbaCell, KEYINPUT, VBlankIntrWait};
use skyridge_handheld::{Buttons, Device, Game, Overlay, Pack, PackError, Planes, View};
use skyridge_renderer::reduced::FogRamps;

use kernel::Arm;
use objects::Objects;
use video::{Picture, Video};

core::arch::global_asm!(include_str!("copy.s"));

include!(concat!(env!("OUT_DIR"), "/font.rs"));

#[repr(C, align(4))]
struct Aligned<T>(T);

static PACK: Aligned<[u8; 4 * Pack::words(Device::Gba)]> =
    Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/home.pack")));

#[unsafe(link_section = ".bss.ewram")]
#[unsafe(export_name = "skyridge_planes")]
static mut PLANES: Planes = Planes::EMPTY;

/// Every pixel drawn is looked up here, so the world's ramps are kept in IWRAM.
static mut RAMPS: FogRamps = [[0; _]; _];

/// How many frames have been shown, for an emulator or a debugger to read.
#[unsafe(export_name = "skyridge_frames")]
static FRAMES: GbaCell<u32> = GbaCell::new(0);

/// How many cycles the last of them took, likewise.
#[unsafe(export_name = "skyridge_cycles")]
static CYCLES: GbaCell<u32> = GbaCell::new(0);

#[unsafe(no_mangle)]
#[cold]
extern "C" fn main() -> ! {
    clock::start();
    let objects = Objects::new(&FONT);
    // `skyridge pack` replaces these bytes, so the compiler must assume nothing of them.
    match Pack::open(Device::Gba, bytemuck::cast_slice(black_box(&PACK.0))) {
        Ok(pack) => {
            // SAFETY: `main` runs once, and nothing else names these statics.
            let (planes, ramps) = unsafe {
                (
                    &mut *ptr::addr_of_mut!(PLANES),
                    &mut *ptr::addr_of_mut!(RAMPS),
                )
            };
            let video = Video::new(pack.chart_palette());
            play(&mut Game::new(&pack, planes), ramps, video, objects)
        }
        Err(error) => explain(error, objects),
    }
}

#[inline(never)]
fn play(game: &mut Game, ramps: &mut FogRamps, mut video: Video, mut objects: Objects) -> ! {
    let mut overlay = Overlay::new(Device::Gba);
    let mut copied_ramps = ptr::null();
    let (mut began, mut shown_at) = (clock::cycles(), clock::blanks());
    loop {
        game.update(Buttons(!KEYINPUT.read().to_u16()));
        if !ptr::eq(copied_ramps, game.ramps()) {
            copied_ramps = game.ramps();
            dma::copy(game.ramps().as_flattened(), ramps.as_flattened_mut());
        }
        let picture = draw(game, ramps, &mut video);
        game.write_overlay(&mut overlay);
        objects.prepare(overlay.glyphs());
        let spent = clock::cycles().wrapping_sub(began);

        shown_at = clock::wait_for_blank(shown_at.wrapping_add(game.ticks()));
        began = clock::cycles();
        video.flip(picture);
        objects.show();
        CYCLES.write(spent);
        FRAMES.write(FRAMES.read().wrapping_add(1));
    }
}

#[inline(never)]
fn draw(game: &Game, ramps: &FogRamps, video: &mut Video) -> Picture {
    match game.view() {
        View::Flight => {
            let (mut frame, detail) = (game.frame(ramps), &game.mode().detail);
            for (ray, column) in video.columns().iter_mut().enumerate() {
                frame.draw_column::<Arm>(ray, column);
            }
            Picture::Columns {
                rows: detail.rows(),
            }
        }
        View::Chart(chart) => {
            for (row, pairs) in video.indexed_rows().iter_mut().enumerate() {
                let [east, west] = chart.row(row, 2 * pairs.len()).map(bytemuck::cast_slice);
                let (left, right) = pairs.split_at_mut(east.len());
                dma::copy(east, left);
                dma::copy(west, right);
            }
            Picture::Indexed
        }
    }
}

#[cold]
fn explain(error: PackError, mut objects: Objects) -> ! {
    let mut overlay = Overlay::new(Device::Gba);
    overlay.explain(error);
    objects.prepare(overlay.glyphs());
    VBlankIntrWait();
    video::show_objects_alone();
    objects.show();
    loop {
        VBlankIntrWait();
    }
}

/// The picture vanishes, so that a crash cannot be taken for a pause.
#[panic_handler]
fn panic(_: &PanicInfo) -> ! {
    video::show_objects_alone();
    loop {
        VBlankIntrWait();
    }
}
