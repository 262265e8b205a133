//! The signals that would end the command in the middle of a file.

/// The exit code after Ctrl-C, a hang-up or a request to terminate.
const INTERRUPTED: i32 = 130;

/// Makes a write past `ulimit -f` fail as one to a full disk does. By default it kills the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// From now on, calls `clean_up` before a signal ends the process. One that the caller ignores, as `nohup` does, stays ignored.
#[cfg(unix)]
pub fn before_ending(clean_up: fn()) {
    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
    use signal_hook::{iterator::Signals, low_level::emulate_default_handler};

    // Without a handler the old file is still safe; only a draft may be left behind.
    let Ok(mut signals) = Signals::new([0; 0]) else {
        return;
    };
    let handle = signals.handle();
    let waiter = std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            clean_up();
            // These ask for a core dump.
            if matches!(signal, SIGQUIT | SIGXCPU) {
                let _ = emulate_default_handler(signal);
            }
            std::process::exit(INTERRUPTED);
        }
    });
    for signal in [SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGXCPU] {
        // A signal that is caught with no thread to wait for it would be lost.
        if waiter.is_ok() && !is_ignored(signal) {
            let _ = handle.add_signal(signal);
        }
    }
}

/// From now on, calls `clean_up` before Ctrl-C ends the process.
#[cfg(not(unix))]
pub fn before_ending(clean_up: fn()) {
    // Without a handler the old file is still safe; only a draft may be left behind.
    let _ = ctrlc::set_handler(move || {
        clean_up();
        std::process::exit(INTERRUPTED);
    });
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the old one.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut old) == 0
            && old.sa_sigaction == libc::SIG_IGN
    }
}
