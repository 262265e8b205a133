//! Skyridge on the Game Boy Advance: the hardware, and the loop that feeds the game to it.

#![no_std]
#![no_main]

mod clock;
mod dma;
mod kernel;
mod objects;
mod shared;
mod speaker;
mod sram;
mod video;

use core::{mem::MaybeUninit, panic::PanicInfo, ptr, slice};

use gba::prelude::{GbaCell, KEYINPUT, VBlankIntrWait};
use skyridge_handheld::{
    Buttons, Cartridge, Chart, Device, Directory, Game, Memory, Overlay, PackError, View,
};
use skyridge_renderer::reduced::FogRamps;

use kernel::Arm;
use objects::Objects;
use shared::Shared;
use speaker::Speaker;
use sram::Sram;
use video::{Picture, Video};

core::arch::global_asm!(include_str!("start.s"), include_str!("copy.s"));

include!(concat!(env!("OUT_DIR"), "/font.rs"));
include!(concat!(env!("OUT_DIR"), "/sheet.rs"));

#[unsafe(link_section = ".rodata.directory")]
static mut DIRECTORY: Directory = Directory::new(ptr::dangling(), 0);

#[unsafe(link_section = ".bss.ewram")]
#[unsafe(export_name = "skyridge_memory")]
static mut MEMORY: Memory = Memory::EMPTY;

/// IWRAM has no room for these.
#[unsafe(link_section = ".bss.ewram")]
static mut OVERLAY: MaybeUninit<Overlay> = MaybeUninit::uninit();
#[unsafe(link_section = ".bss.ewram")]
static mut OBJECTS: MaybeUninit<Objects> = MaybeUninit::uninit();
#[unsafe(link_section = ".bss.ewram")]
static mut GAME: MaybeUninit<Game> = MaybeUninit::uninit();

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
    let (overlay, objects) = start_overlay();
    let shared = &mut Shared::new();
    shared.load_builder();
    match start_game() {
        Ok(game) => play(game, overlay, objects, shared),
        Err(error) => explain(error, overlay, objects),
    }
}

#[cold]
#[inline(never)]
fn start_overlay() -> (&'static mut Overlay, &'static mut Objects) {
    objects::load(&FONT, &SHEET);
    // SAFETY: this runs once, and nothing else names the statics.
    let (overlay, objects) = unsafe {
        (
            &mut *ptr::addr_of_mut!(OVERLAY),
            &mut *ptr::addr_of_mut!(OBJECTS),
        )
    };
    (
        overlay.write(Overlay::new(Device::Gba)),
        objects.write(Objects::NONE),
    )
}

#[cold]
#[inline(never)]
fn start_game() -> Result<&'static mut Game<'static>, PackError> {
    // SAFETY: packing points the directory at words of the ROM, unknown to the compiler. This runs
    // once, and nothing else names the other statics. `Sram` has no size.
    unsafe {
        let directory = ptr::addr_of!(DIRECTORY).read_volatile();
        let cartridge = Cartridge::open(
            Device::Gba,
            slice::from_raw_parts(directory.start, directory.words),
        )?;
        let (game, memory) = (
            &mut *ptr::addr_of_mut!(GAME),
            &mut *ptr::addr_of_mut!(MEMORY),
        );
        Ok(game.write(Game::new(
            cartridge,
            memory,
            &mut *ptr::dangling_mut::<Sram>(),
        )))
    }
}

#[inline(never)]
fn play(game: &mut Game, overlay: &mut Overlay, objects: &mut Objects, shared: &mut Shared) -> ! {
    let (mut video, mut speaker) = (Video::new(), Speaker::new());
    let mut held = Buttons::NONE;
    let (mut began, mut shown_at) = (clock::cycles(), clock::blanks());
    loop {
        let before = core::mem::replace(&mut held, Buttons(!KEYINPUT.read().to_u16() & 0x3ff));
        if held.pressed_since(before) != Buttons::NONE && !game.is_flying() {
            shared.load_builder();
        }
        game.update(held);
        speaker.play(game.sound());
        let picture = draw(game, shared.ramps(game.ramps()), &mut video);
        game.write_overlay(overlay);
        objects.prepare(overlay);
        let spent = clock::cycles().wrapping_sub(began);

        shown_at = clock::wait_for_blank(shown_at.wrapping_add(game.ticks()));
        began = clock::cycles();
        video.flip(picture, overlay.panel);
        objects.show();
        CYCLES.write(spent);
        FRAMES.write(FRAMES.read().wrapping_add(1));
    }
}

#[inline(never)]
fn draw<'a>(game: &'a Game, ramps: &FogRamps, video: &mut Video) -> Picture<'a> {
    match game.view() {
        View::Flight => {
            let detail = &game.mode().detail;
            let frame = &mut game.frame(ramps);
            frame.draw_columns::<Arm, _>(video.columns());
            Picture::Columns {
                rows: detail.rows(),
            }
        }
        View::Chart(chart) => draw_chart(chart, video),
    }
}

#[cold]
#[inline(never)]
fn draw_chart<'a>(chart: Chart<'a>, video: &mut Video) -> Picture<'a> {
    for (row, pairs) in video.indexed_rows().iter_mut().enumerate() {
        let [east, west] = chart.row(row, 2 * pairs.len()).map(bytemuck::cast_slice);
        let (left, right) = pairs.split_at_mut(east.len());
        dma::copy(east, left);
        dma::copy(west, right);
    }
    Picture::Indexed(chart.palette)
}

#[cold]
#[inline(never)]
fn explain(error: PackError, overlay: &mut Overlay, objects: &mut Objects) -> ! {
    overlay.explain(error);
    objects.prepare(overlay);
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
