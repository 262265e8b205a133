//! The window on a Wayland compositor without a screen.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use crate::desktop::{Process, until};

/// Flies for two seconds, and gives what the program has printed. `prepare` gets its folder.
fn fly(presenter: &str, prepare: impl FnOnce(&std::path::Path, &mut Command)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut weston = Command::new("weston");
    weston.args([
        "--backend=headless-backend.so",
        "--socket=wayland-9",
        "--idle-time=0",
        "--no-config",
    ]);
    weston
        .env("XDG_RUNTIME_DIR", folder.path())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let _weston = Process(weston.spawn().expect("weston is not installed"));
    until("weston starts", || {
        folder.path().join("wayland-9").exists().then_some(())
    });

    fs::write(folder.path().join("land.r16"), [1; 2 * 16 * 16]).unwrap();
    let (mut command, log) = (
        Command::new(env!("CARGO_BIN_EXE_skyridge")),
        folder.path().join("log"),
    );
    command.args([
        "fly",
        "land.r16",
        "--size",
        "320x180",
        "--measure",
        "2",
        "--profile",
        "--presenter",
        presenter,
    ]);
    command.current_dir(&folder).env_remove("DISPLAY");
    command
        .env("XDG_RUNTIME_DIR", folder.path())
        .env("WAYLAND_DISPLAY", "wayland-9");
    let file = File::create(&log).unwrap();
    prepare(
        folder.path(),
        command.stdout(file.try_clone().unwrap()).stderr(file),
    );
    let mut flying = Process(command.spawn().unwrap());
    // It looks at the time only when it draws, so it never ends if frames stop.
    let status = until("the flight ends", || flying.0.try_wait().unwrap());
    let printed = fs::read_to_string(log).unwrap();
    assert!(
        status.success() && printed.contains(&format!("presenter    {presenter}")),
        "{printed}"
    );
    printed
}

#[test]
#[ignore = "needs weston"]
fn softbuffer_flies_and_is_profiled() {
    let printed = fly("softbuffer", |_, _| ());
    assert!(
        printed.contains("\nmarch ") && printed.contains("\npresenting "),
        "{printed}"
    );
}

#[test]
#[ignore = "needs weston, a Vulkan driver and rustc"]
fn pixels_flies_on_after_a_present_has_failed() {
    let printed = fly("pixels", |folder, command| {
        let source = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/window/failing_vulkan.rs"
        );
        let mut rustc = Command::new("rustc");
        rustc.args([
            "--edition=2024",
            "--crate-type=cdylib",
            "-Dwarnings",
            source,
            "-o",
        ]);
        assert!(
            rustc
                .arg(folder.join("libvulkan.so.1"))
                .status()
                .unwrap()
                .success()
        );
        command.env("LD_LIBRARY_PATH", folder);
    });
    assert_eq!(printed.matches("no image").count(), 4, "{printed}");
}
