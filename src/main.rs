//! The `skyridge` command: flags in, calls to the library, messages out.

mod advice;
mod commands;
mod flags;
mod messages;
mod output;
mod signals;
#[cfg(feature = "window")]
mod window;

use std::{panic, path::Path, process::ExitCode};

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
    if !std::env::var_os("XDG_RUNTIME_DIR").is_some_and(|folder| Path::new(&folder).is_absolute()) {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    quieten_the_tiled_crate();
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

/// It panics on some damaged maps. That comes back as an error, so it is not printed too.
fn quieten_the_tiled_crate() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let source = Path::new(panic.location().map_or("", |place| place.file()));
        // Its folder is `tiled-VERSION`, or `tiled` where it is vendored.
        let mut folders = source.iter().filter_map(|folder| folder.to_str());
        if !folders.any(|folder| folder == "tiled" || folder.starts_with("tiled-0.")) {
            report(panic);
        }
    }));
}
