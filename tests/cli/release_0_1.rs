//! Scripts for release 0.1.0, and the files that it wrote. Like `compatibility/`, this never changes.

use crate::Sandbox;

const FILES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/compatibility/tests/release_0_1/files"
);

fn sandbox_with(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        std::fs::copy(format!("{FILES}/{name}"), sandbox.path(name)).unwrap();
    }
    sandbox
}

#[test]
fn every_command_keeps_its_flags() {
    let sandbox = sandbox_with(&["flags.txt"]);
    for line in String::from_utf8(sandbox.read("flags.txt"))
        .unwrap()
        .lines()
    {
        let (command, flags) = line.split_once(": ").unwrap();
        let help = sandbox.run(&format!("{command} --help")).out;
        let listed: Vec<_> = help.split([' ', ',', '\n']).collect();
        let is_built =
            |flag: &&str| cfg!(feature = "window") || !["--presenter", "--measure"].contains(flag);
        for flag in flags.split(' ').filter(is_built) {
            assert!(listed.contains(&flag), "`{command}` has lost {flag}");
        }
    }
}

#[test]
fn a_saved_path_is_flown_through_each_row() {
    let sandbox = sandbox_with(&["path.csv", "hills.png"]);
    let world = "hills.png --cell-size 64 --height-range 0,100 --plain --size 64x36";
    let film = sandbox.bytes(&format!(
        "record {world} --path path.csv --fps 1 --format rgba -o -"
    ));
    let frames: Vec<_> = film.chunks(64 * 36 * 4).collect();
    let path = String::from_utf8(sandbox.read("path.csv")).unwrap();
    assert_eq!(frames.len(), 6);
    for (row, frame) in path.lines().skip(1).zip(frames) {
        let cells: Vec<_> = row.split(',').collect();
        let (at, look) = (cells[1..4].join(","), cells[4..].join(","));
        let still = sandbox.bytes(&format!("render {world} --at {at} --look {look} -o -"));
        assert!(crate::pixels_of(&still) == frame, "{row}");
    }
}

#[test]
fn a_packed_rom_takes_another_world_and_keeps_its_program() {
    let sandbox = sandbox_with(&["packed.gba", "hills.png"]);
    sandbox.run("pack hills.png --water 100 --firmware packed.gba -o again.gba");
    let (old, new) = (sandbox.read("packed.gba"), sandbox.read("again.gba"));
    let pack = old
        .windows(14)
        .position(|bytes| bytes == b"\x89SKYRIDGE PACK")
        .unwrap();
    assert!(old.len() == new.len() && old[..pack] == new[..pack] && old != new);
}
