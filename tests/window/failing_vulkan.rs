//! Stands in for Debian's Vulkan loader, and passes all calls on to it; but for a moment it has no image to draw to.

use std::env::consts::ARCH;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

type Lookup = unsafe extern "C" fn(usize, *const c_char) -> usize;
type Acquire = unsafe extern "C" fn(usize, u64, u64, u64, u64, *mut u32) -> i32;

const RTLD_NOW: c_int = 2;
const VK_ERROR_OUT_OF_DATE_KHR: i32 = -1_000_001_004;
/// The calls that fail: two frames, each of which is tried twice.
const FAILING: std::ops::Range<u32> = 1..5;

static DEVICE_LOOKUP: OnceLock<Lookup> = OnceLock::new();
static ACQUIRE: OnceLock<Acquire> = OnceLock::new();

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Lookup;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkGetInstanceProcAddr(instance: usize, name: *const c_char) -> usize {
    let path = CString::new(format!("/usr/lib/{ARCH}-linux-gnu/libvulkan.so.1")).unwrap();
    // SAFETY: the functions have the types that Vulkan gives them, and get their caller's arguments.
    unsafe {
        let lookup = dlsym(
            dlopen(path.as_ptr(), RTLD_NOW),
            c"vkGetInstanceProcAddr".as_ptr(),
        );
        let found = lookup(instance, name);
        if found == 0 || CStr::from_ptr(name) != c"vkGetDeviceProcAddr" {
            return found;
        }
        DEVICE_LOOKUP.get_or_init(|| transmute(found));
    }
    device_lookup as Lookup as usize
}

unsafe extern "C" fn device_lookup(device: usize, name: *const c_char) -> usize {
    // SAFETY: as above.
    unsafe {
        let found = DEVICE_LOOKUP.get().unwrap()(device, name);
        if found == 0 || CStr::from_ptr(name) != c"vkAcquireNextImageKHR" {
            return found;
        }
        ACQUIRE.get_or_init(|| transmute(found));
    }
    acquire as Acquire as usize
}

unsafe extern "C" fn acquire(
    device: usize,
    swapchain: u64,
    timeout: u64,
    semaphore: u64,
    fence: u64,
    image: *mut u32,
) -> i32 {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    if FAILING.contains(&CALLS.fetch_add(1, Relaxed)) {
        eprintln!("no image");
        return VK_ERROR_OUT_OF_DATE_KHR;
    }
    // SAFETY: as above.
    unsafe { ACQUIRE.get().unwrap()(device, swapchain, timeout, semaphore, fence, image) }
}
