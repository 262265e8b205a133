//! The `skyridge` command: flags in, calls to the library, messages out.

mod advice;
mod commands;
mod flags;
mod messages;
mod output;
mod signals;
#[cfg(feature = "window")]
mod window;

use std::process::ExitCode;

use skyridge::world::Error::Setting;

fn main() -> ExitCode {
    signals::survive_file_size_limit();
    // glibc reserves 64 MB for each thread at a moment of its own choosing. Under a cap on address
    // space, that would take memory which a check had just found free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: it takes two numbers, and no other thread is allocating yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    // Mesa's layer that orders graphics adapters looks for Wayland even under X11, which complains without this folder.
    #[cfg(all(target_os = "linux", feature = "window"))]
    #[allow(unsafe_code)]
    if !std::env::var_os("XDG_RUNTIME_DIR")
        .is_some_and(|folder| std::path::Path::new(&folder).is_absolute())
    {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    match commands::run() {
        Err(error) if !error.is::<output::ClosedPipe>() => {
            messages::tell("error", advice::explain(&error));
            let is_wrong_call = error.is::<messages::WrongCall>()
                || matches!(error.downcast_ref(), Some(Setting(_)));
            ExitCode::from(if is_wrong_call { 2 } else { 1 })
        }
        _ => ExitCode::SUCCESS,
    }
}
