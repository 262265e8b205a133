//! No output is lost or left half made: to a signal, a limit, a closed pipe or another output.

use std::fs::{self, File};
use std::os::unix::{fs::symlink, process::ExitStatusExt};
use std::process::{Child, Command, Stdio};

use crate::Sandbox;

const FILM: &str = "record hills.png --size 64x36 --frames 0..3";

/// A `record` that has drafted its path, and waits for its film to be read. It begins with `ignored` ignored.
fn waiting_record(sandbox: &Sandbox, ignored: &str) -> Child {
    let script = format!(
        "ulimit -c 0; exec env --default-signal {ignored} \"$0\" record hills.png --size 320x180 --frames 0..9 -o - --save-path p.csv"
    );
    let mut child = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_skyridge")])
        .current_dir(sandbox.path(""))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    while !sandbox.files()[0].starts_with(".skyridge-") {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child
}

fn send(signal: &str, child: &Child) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    for signal in ["HUP", "INT", "TERM", "QUIT"] {
        let sandbox = Sandbox::with_land();
        let child = waiting_record(&sandbox, &format!("--ignore-signal={signal}"));
        send(signal, &child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{signal}");
        assert!(output.stdout.len() > 9 * 320 * 180);
        assert_eq!(sandbox.files(), ["flat.r16", "hills.png", "p.csv"]);
    }
}

#[test]
fn any_other_signal_removes_the_draft() {
    let sandbox = Sandbox::with_land();
    for (ignored, signal, ending) in [
        ("INT", "HUP", (Some(130), None)),
        ("HUP", "INT", (Some(130), None)),
        ("HUP", "TERM", (Some(130), None)),
        ("HUP", "QUIT", (None, Some(3))),
    ] {
        let mut child = waiting_record(&sandbox, &format!("--ignore-signal={ignored}"));
        send(signal, &child);
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal()), ending, "{signal}");
        assert_eq!(sandbox.files(), ["flat.r16", "hills.png"]);
    }
}

#[test]
fn a_limit_on_file_size_gives_an_error_and_leaves_nothing() {
    let sandbox = Sandbox::with_land();
    for arguments in [
        "render hills.png --size 320x180 -o a.png",
        "render hills.png --size 64x36 -o a.jpg --depth a.tif",
        "record hills.png --size 320x180 --frames 0..2 -o a.gif --save-path p.csv",
        "record hills.png --size 320x180 --frames 0..2 -o new/frames/",
        "record hills.png --size 8x8 --frames 0..1 --duration 2000 -o a.y4m --save-path p.csv",
        "generate --size 256 -o a.tif",
        "convert heightmap hills.png -o a.tif",
        "convert sprite hills.png -o a.rs",
        "pack hills.png -o a.gba",
        "new my/world",
    ] {
        let (code, err) = sandbox.limited("-f 8", arguments);
        assert!(
            code == Some(1) && err.contains("File too large"),
            "{arguments}: {err}"
        );
        assert_eq!(sandbox.files(), ["flat.r16", "hills.png"], "{arguments}");
    }
}

#[test]
fn two_outputs_that_are_one_file_are_refused() {
    type Link = fn(&Sandbox, &str, &str);
    let dangling: Link = |sandbox, to, from| symlink(sandbox.path(to), sandbox.path(from)).unwrap();
    let symbolic: Link = |sandbox, to, from| {
        sandbox.write(to, "old");
        symlink(sandbox.path(to), sandbox.path(from)).unwrap();
    };
    let hard: Link = |sandbox, to, from| {
        sandbox.write(to, "old");
        fs::hard_link(sandbox.path(to), sandbox.path(from)).unwrap();
    };
    let sandbox = Sandbox::with_land();
    fs::create_dir(sandbox.path("f")).unwrap();
    for (arguments, [a, b], words) in [
        (
            format!("{FILM} -o a.gif --save-path p.csv"),
            ["a.gif", "p.csv"],
            "same output",
        ),
        (
            format!("{FILM} -o f/ --save-path p.csv"),
            ["f/000002.png", "p.csv"],
            "same output",
        ),
        (
            format!("{FILM} -o f/"),
            ["f/000000.png", "f/000002.png"],
            "are one file",
        ),
        (
            "render hills.png -o a.png --depth a.tif".into(),
            ["a.png", "a.tif"],
            "same output",
        ),
    ] {
        for link in [dangling, symbolic, hard] {
            for (to, from) in [(a, b), (b, a)] {
                link(&sandbox, to, from);
                sandbox.refuses(2, &arguments, words);
                assert!(
                    fs::read(sandbox.path(to))
                        .ok()
                        .is_none_or(|old| old == b"old")
                );
                for name in [to, from] {
                    let _ = fs::remove_file(sandbox.path(name));
                }
                assert_eq!(sandbox.path("f").read_dir().unwrap().count(), 0);
            }
        }
    }
    sandbox.refuses(
        2,
        &format!("{FILM} -o f/ --save-path f/000001.png"),
        "same output",
    );
    sandbox.refuses(2, &format!("{FILM} -o g/ --save-path g"), "same output");
    let mut redirected = sandbox.command(&format!("{FILM} -o - --save-path p.csv"));
    redirected.stdout(File::create(sandbox.path("p.csv")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));
}

#[test]
fn no_output_may_be_an_input_by_another_name() {
    let sandbox = Sandbox::with_land();
    sandbox.run(&format!("{FILM} --save-path p.csv"));
    fs::create_dir(sandbox.path("f")).unwrap();
    for (input, output, arguments) in [
        ("hills.png", "a.png", "render hills.png -o a.png"),
        (
            "hills.png",
            "a.tif",
            "render hills.png -o b.png --depth a.tif",
        ),
        (
            "hills.png",
            "a.csv",
            "record flat.r16 --colormap hills.png --save-path a.csv",
        ),
        ("hills.png", "f/000002.png", "record hills.png -o f/"),
        ("p.csv", "a.gif", "record hills.png --path p.csv -o a.gif"),
        ("hills.png", "a.gba", "pack flat.r16 hills.png -o a.gba"),
        ("hills.png", "a.r16", "convert heightmap hills.png -o a.r16"),
        ("hills.png", "a.rs", "convert texture hills.png -o a.rs"),
    ] {
        fs::hard_link(sandbox.path(input), sandbox.path(output)).unwrap();
        sandbox.refuses(2, arguments, "is an input");
        fs::remove_file(sandbox.path(output)).unwrap();
    }
    assert_eq!(sandbox.path("f").read_dir().unwrap().count(), 0);
}

#[test]
fn a_closed_pipe_does_not_lose_the_other_output() {
    let sandbox = Sandbox::with_land();
    for (arguments, saved) in [
        (format!("{FILM} -o - --save-path p.csv"), "p.csv"),
        (format!("{FILM} -o a.gif --save-path -"), "a.gif"),
        (
            "render hills.png --size 64x36 -o - --depth a.tif".into(),
            "a.tif",
        ),
    ] {
        sandbox.bytes(&arguments);
        let whole = sandbox.read(saved);
        fs::remove_file(sandbox.path(saved)).unwrap();
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(&arguments).stdout(writer).output().unwrap();
        assert!(
            output.status.success() && sandbox.read(saved) == whole,
            "{arguments}"
        );
    }
}
