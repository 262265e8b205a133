//! mGBA, through the libretro interface.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{c_char, c_uint, c_void};
use std::{env, fs, ptr, slice};

use anyhow::{Context, Result, ensure};
use libloading::Library;
use tempfile::TempDir;

const DEBIAN_CORE: &str = "/usr/lib/x86_64-linux-gnu/libretro/mgba_libretro.so";

const SET_PIXEL_FORMAT: c_uint = 10;
const GET_LOG_INTERFACE: c_uint = 27;
const SET_MEMORY_MAPS: c_uint = 0x1_0024;
const RGB565: c_uint = 2;

/// The bit of the key register for each of libretro's buttons.
const KEY_BITS: [u16; 12] = [2, 0, 4, 8, 0x40, 0x80, 0x20, 0x10, 1, 0, 0x200, 0x100];

#[repr(C)]
struct GameInfo {
    path: *const c_char,
    data: *const u8,
    size: usize,
    meta: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct MemoryDescriptor {
    flags: u64,
    memory: *mut u8,
    offset: usize,
    start: usize,
    select: usize,
    disconnect: usize,
    length: usize,
    space: *const c_char,
}

#[repr(C)]
struct MemoryMap {
    descriptors: *const MemoryDescriptor,
    count: c_uint,
}

/// What the callbacks, which get no context, share with the emulator that is running on this thread.
#[derive(Default)]
struct Exchange {
    keys: u16,
    screen: Vec<u16>,
    sound: Vec<i16>,
    memories: Vec<MemoryDescriptor>,
}

thread_local! {
    static EXCHANGE: RefCell<Exchange> = RefCell::default();
}

unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    // SAFETY: libretro.h says what `data` points to for each command.
    unsafe {
        match command {
            SET_PIXEL_FORMAT => return *data.cast::<c_uint>() == RGB565,
            GET_LOG_INTERFACE => *data.cast::<extern "C" fn()>() = ignore,
            SET_MEMORY_MAPS => {
                let map = &*data.cast::<MemoryMap>();
                let memories = slice::from_raw_parts(map.descriptors, map.count as usize);
                EXCHANGE.with_borrow_mut(|exchange| exchange.memories = memories.to_vec());
            }
            _ => return false,
        }
    }
    true
}

unsafe extern "C" fn video(pixels: *const u16, width: c_uint, height: c_uint, pitch: usize) {
    EXCHANGE.with_borrow_mut(|exchange| {
        for row in 0..height as usize {
            // SAFETY: the core passes `height` rows, `pitch` bytes apart, and is told of no way to skip a frame.
            let row =
                unsafe { slice::from_raw_parts(pixels.byte_add(row * pitch), width as usize) };
            exchange.screen.extend(row);
        }
    });
}

extern "C" fn input(_port: c_uint, _device: c_uint, _index: c_uint, button: c_uint) -> i16 {
    let bit = KEY_BITS.get(button as usize).unwrap_or(&0);
    EXCHANGE.with_borrow(|exchange| i16::from(exchange.keys & bit != 0))
}

unsafe extern "C" fn audio(samples: *const [i16; 2], frames: usize) -> usize {
    // SAFETY: the core passes so many pairs of left and right.
    let samples = unsafe { slice::from_raw_parts(samples, frames) };
    EXCHANGE
        .with_borrow_mut(|exchange| exchange.sound.extend(samples.iter().map(|[left, _]| left)));
    frames
}

extern "C" fn ignore() {}

pub struct Emulator {
    core: Library,
    memories: Vec<MemoryDescriptor>,
    /// The left channel during the last frame.
    pub sound: Vec<i16>,
    _folder: TempDir,
}

impl Emulator {
    pub fn new(rom: &[u8]) -> Result<Self> {
        // The core's state is global, so each emulator loads a copy of its own.
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join("core");
        let original = env::var_os("SKYRIDGE_MGBA").unwrap_or(DEBIAN_CORE.into());
        fs::copy(original, &copy).context(
            "mGBA's libretro core is missing; install libretro-mgba, or set SKYRIDGE_MGBA to the core's file",
        )?;
        let game = GameInfo {
            path: ptr::null(),
            data: rom.as_ptr(),
            size: rom.len(),
            meta: ptr::null(),
        };
        let callbacks = [
            ("retro_set_environment", environment as *const ()),
            ("retro_set_video_refresh", video as *const ()),
            ("retro_set_input_poll", ignore as *const ()),
            ("retro_set_input_state", input as *const ()),
            ("retro_set_audio_sample_batch", audio as *const ()),
        ];
        // SAFETY: the file is a libretro core, these are its functions' types, and it copies the ROM.
        let core = unsafe {
            let core = Library::new(&copy)?;
            for (setter, callback) in callbacks {
                core.get::<extern "C" fn(*const ())>(setter)?(callback);
            }
            core.get::<extern "C" fn()>("retro_init")?();
            let loaded = core.get::<extern "C" fn(&GameInfo) -> bool>("retro_load_game")?(&game);
            ensure!(loaded, "mGBA refuses the ROM");
            core
        };
        Ok(Self {
            core,
            memories: EXCHANGE.take().memories,
            sound: Vec::new(),
            _folder: folder,
        })
    }

    fn call(&mut self, name: &str) {
        // SAFETY: it is only given the names of libretro functions without arguments.
        let function = unsafe { self.core.get::<extern "C" fn()>(name) };
        function.expect("a libretro core has this function")();
    }

    /// Runs up to the next vertical blank with these keys down, and returns the screen in RGB565.
    pub fn run(&mut self, keys: u16) -> Vec<u16> {
        EXCHANGE.with_borrow_mut(|exchange| exchange.keys = keys);
        self.call("retro_run");
        let exchange = EXCHANGE.take();
        self.sound = exchange.sound;
        exchange.screen
    }

    /// The cartridge's save memory. What is put there before the first frame is what the ROM finds.
    #[cfg(test)]
    pub fn save_memory(&mut self) -> &mut [u8] {
        const SAVE_RAM: c_uint = 0;
        // SAFETY: this is the function's type. The core keeps at least 32 KiB there, which it
        // changes only while `self` is borrowed mutably.
        unsafe {
            let data = self
                .core
                .get::<extern "C" fn(c_uint) -> *mut u8>("retro_get_memory_data");
            slice::from_raw_parts_mut(
                data.expect("a libretro core has this function")(SAVE_RAM),
                32 << 10,
            )
        }
    }

    /// From an address to the end of the memory that holds it.
    pub fn memory(&self, address: u32) -> &[u8] {
        let address = address as usize;
        let holds = |memory: &&MemoryDescriptor| {
            (memory.start..memory.start + memory.length).contains(&address)
        };
        let memory = self
            .memories
            .iter()
            .find(holds)
            .expect("the address is in memory");
        // SAFETY: the core described this memory, and changes it only while `self` is borrowed mutably.
        let whole =
            unsafe { slice::from_raw_parts(memory.memory.add(memory.offset), memory.length) };
        &whole[address - memory.start..]
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        self.call("retro_unload_game");
        self.call("retro_deinit");
    }
}
