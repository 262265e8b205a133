//! What every command promises: exit codes, whole files, quiet pipes.

use crate::Sandbox;

#[test]
fn a_bad_file_fails_in_one_line_and_leaves_the_old_output() {
    let sandbox = Sandbox::new();
    sandbox.run("generate -o good.png --size 64");
    sandbox.write("cut.png", &sandbox.read("good.png")[..500]);
    sandbox.write("empty.png", "");
    sandbox.write("huge.asc", "ncols 40000\nnrows 40000\ncellsize 1\n");
    sandbox.write("out.png", "old");
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    for (name, cause) in [
        ("missing.png", "no such file"),
        ("empty.png", "empty"),
        ("cut.png", "cut off"),
        ("huge.asc", "32,768"),
        ("empty", "folder"),
    ] {
        let printed = sandbox.exits(1, &format!("convert heightmap {name} -o out.png"));
        assert!(
            printed.err.starts_with(&format!("error: {name}: ")) && printed.err.contains(cause),
            "{}",
            printed.err
        );
        assert_eq!((printed.err.lines().count(), &*printed.out), (1, ""));
        assert!(
            sandbox
                .exits(1, &format!("info good.png --colormap {name}"))
                .err
                .contains(name)
        );
    }
    assert!(
        sandbox
            .exits(1, "generate -o nowhere/out.png")
            .err
            .contains("no folder")
    );
    assert_eq!(sandbox.read("out.png"), b"old");
    assert_eq!(
        sandbox.files(),
        [
            "cut.png",
            "empty",
            "empty.png",
            "good.png",
            "huge.asc",
            "out.png"
        ]
    );
}

#[test]
fn a_wrong_call_exits_with_2() {
    let sandbox = Sandbox::new();
    for (arguments, words) in [
        ("generate -o a.jpg", ".png, .r16 or .tif"),
        ("generate -o a.png --size 40000", "32,768"),
        ("generate -o a.png --size 0", "--size"),
        ("generate -o a.png --roughness NaN", "finite"),
        ("generate -o a.png --erode -1", "0 to 1"),
        ("info --cell-size 0", "above 0"),
        ("info --cell-size 2,5", "2.5"),
        ("info --exaggerate 1e300", "finite"),
        ("info --exaggerate 1e30", "exaggeration"),
        ("info --height-range 5,-5", "lower"),
        ("info --raw-size 12", "1024x512"),
    ] {
        assert!(
            sandbox.exits(2, arguments).err.contains(words),
            "{arguments}"
        );
    }
    assert!(sandbox.files().is_empty());
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.run("generate -o a.png --size 16");
    sandbox.run("generate -o b.png --size 16");
    sandbox.exits(2, "convert heightmap a.png -o ./a.png");
    sandbox.exits(2, "convert heightmap a.png --colormap b.png -o b.png");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.png", sandbox.path("link.png")).unwrap();
        sandbox.exits(2, "convert heightmap a.png -o link.png");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    Sandbox::new().ends_quietly_without_a_reader("info");
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_leaves_what_was_there() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", "old");
    sandbox.interrupt("generate -o a.png --size 8192 --smooth 0");
    assert_eq!(sandbox.read("a.png"), b"old");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_room_fails_cleanly() {
    let sandbox = Sandbox::new();
    sandbox.write("a.r16", "old");
    sandbox.write("big.asc", "ncols 20000 nrows 20000 cellsize 1 5");
    for (limit, arguments, words) in [
        ("-f 8", "generate -o a.r16 --size 256", "cannot write a.r16"),
        (
            "-v 400000",
            "generate -o a.r16 --size 16384",
            "not enough memory",
        ),
        (
            "-v 400000",
            "convert heightmap big.asc -o a.r16",
            "not enough memory",
        ),
    ] {
        let (code, err) = sandbox.limited(limit, arguments);
        assert!(code == Some(1) && err.contains(words), "{arguments}: {err}");
        assert_eq!(
            (sandbox.files().len(), sandbox.read("a.r16")),
            (2, b"old".into())
        );
    }
}

#[test]
#[ignore = "needs util-linux's `script`, for a terminal"]
fn a_progress_bar_shows_on_a_terminal_only() {
    let sandbox = Sandbox::with_land();
    let arguments = "record hills.png --size 64x36 --frames 0..30 --format rgba -o film.rgba";
    assert!(!sandbox.run(arguments).err.contains('%'));
    let on_terminal = std::process::Command::new("script")
        .args(["--quiet", "--return", "/dev/null", "--command"])
        .arg(format!(r#""$SKYRIDGE" {arguments}"#))
        .env("SKYRIDGE", env!("CARGO_BIN_EXE_skyridge"))
        .env("TERM", "xterm")
        .current_dir(sandbox.path(""))
        .output()
        .expect("`script` is installed");
    let shown = String::from_utf8_lossy(&on_terminal.stdout);
    assert!(
        on_terminal.status.success() && shown.contains("%  ") && shown.contains(" left"),
        "{shown}"
    );
}
