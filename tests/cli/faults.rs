//! `render`, `record`, `new` and `pack` with bad files, bad numbers and no room.

use crate::Sandbox;

#[test]
fn a_bad_input_of_any_kind_fails_in_a_line_that_names_it() {
    let sandbox = Sandbox::with_land();
    sandbox.write("old.gif", "old");
    sandbox.write("old.png", "old");
    for ending in ["png", "toml"] {
        sandbox.write(&format!("empty.{ending}"), "");
        sandbox.write(&format!("cut.{ending}"), &sandbox.read("hills.png")[..300]);
        sandbox.write(&format!("text.{ending}"), "Dear reader,\n");
        let huge = std::fs::File::create(sandbox.path(&format!("huge.{ending}")));
        huge.unwrap().set_len(40 << 20).unwrap();
    }
    let files = sandbox.files();
    for (call, ending) in [
        ("render {} -o old.png", "png"),
        ("render {} -o old.png", "toml"),
        ("render flat.r16 --colormap {} -o old.png", "png"),
        ("render {} --device gba -o old.png", "png"),
        ("record {} -o frames/", "toml"),
        ("record flat.r16 --path {} -o old.gif", "png"),
        ("pack flat.r16 --firmware {} -o old.gif", "png"),
    ] {
        for stem in ["missing", "empty", "cut", "text", "huge"] {
            let name = format!("{stem}.{ending}");
            let err = sandbox.exits(1, &call.replace("{}", &name)).err;
            assert!(
                err.starts_with(&format!("error: {name}: ")) && err.lines().count() <= 2,
                "{err}"
            );
        }
    }
    assert_eq!(sandbox.files(), files);
    assert_eq!(
        [sandbox.read("old.gif"), sandbox.read("old.png")],
        [b"old"; 2]
    );
}

#[test]
fn a_wrong_call_for_a_picture_or_a_film_exits_with_2() {
    let sandbox = Sandbox::with_land();
    for (arguments, words) in [
        ("render -o a.png --size 16385x1", "16384"),
        ("render -o a.png --at 1,NaN,1", "finite"),
        ("render -o a.png --look 1,2", "3 numbers"),
        ("render -o a.png --fov 180", "179"),
        ("render -o a.png --far inf", "finite"),
        ("render -o a.png --sun 10,200", "-90 to 90"),
        ("render -o a.png --water 3e38", "1e9"),
        ("render -o a.png --samples 0", "1 to 256"),
        ("render -o a.png --threads 0", "1 to 1024"),
        ("render -o a.png --simd mmx", "scalar"),
        ("render -o a.webp", ".png"),
        ("render -o a.png --depth d.png", ".tif"),
        ("render hills.png -o ./hills.png", "is an input"),
        ("record", "--output"),
        ("record -o a.mkv", "ffmpeg"),
        ("record -o a.png", "folder"),
        ("record -o a.gif --format y4m", "another format"),
        ("record -o a/ --format gif", "folder"),
        ("record -o a.gif --fps 0", "0.01"),
        ("record -o a.gif --frames 5..5", "above FIRST"),
        ("record -o a.gif --frames 50..60 --duration 1", "0..25"),
        ("record -o a.gif --duration 1e30", "limit"),
        (
            "record --duration 1e9 --frames 0..2 --save-path a.csv",
            "100000 seconds",
        ),
        ("record -o a.gif --save-path ./a.gif", "same output"),
        (
            "record --path flat.r16 --format rgba -o flat.r16",
            "is an input",
        ),
    ] {
        sandbox.refuses(2, arguments, words);
    }
    assert_eq!(sandbox.files(), ["flat.r16", "hills.png"]);
}

#[test]
fn huge_and_tiny_numbers_give_a_picture() {
    let sandbox = Sandbox::with_land();
    sandbox.write("dot.r16", [0; 2]);
    for flags in [
        "hills.png --far 3e38",
        "hills.png --far 1e-30",
        "hills.png --at 3e38,-3e38,3e38 --hud",
        "hills.png --at 3e38,-3e38,3e38 --edges clip",
        "hills.png --look 1e30,-1e30,1e30 --time -1e30 --hud",
        "hills.png --water 1e9",
        "hills.png --water -1e9 --haze 1000",
        "hills.png --cell-size 1e9 --exaggerate 1e-6",
        "hills.png --cell-size 1e-6 --exaggerate 1e9 --edges clip",
        "hills.png --cell-size 1e-6x1e9",
        "dot.r16 --hud",
        "dot.r16 --edges clip",
    ] {
        assert!(
            sandbox
                .picture(flags)
                .chunks(4)
                .all(|pixel| pixel[3] == 255)
        );
    }
}

#[test]
fn a_film_into_a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with_land();
    for format in ["gif", "y4m", "png", "rgba"] {
        sandbox.ends_quietly_without_a_reader(&format!(
            "record hills.png --exaggerate 0.1 --size 64x36 --duration 9000 --format {format} -o -"
        ));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_in_a_film_leaves_the_old_one() {
    let sandbox = Sandbox::with_land();
    sandbox.write("a.gif", "old");
    sandbox.interrupt("record flat.r16 --size 64x36 --duration 9000 -o a.gif");
    assert_eq!(sandbox.read("a.gif"), b"old");
}

#[cfg(target_os = "linux")]
#[test]
fn without_room_pictures_and_films_fail_cleanly_and_a_long_film_needs_none() {
    let sandbox = Sandbox::with_land();
    sandbox.write("a.png", "old");
    sandbox.write("a.y4m", "old");
    sandbox.write(
        "big.toml",
        "version = 1\nterrain = { generator = \"fbm\", size = 20000 }",
    );
    std::fs::File::create(sandbox.path("big.r16"))
        .unwrap()
        .set_len(2 * 8192 * 8192)
        .unwrap();
    for (limit, arguments, words) in [
        (
            "-f 40",
            "render flat.r16 --plain --size 200x200 -o a.png --depth a.tif",
            "cannot write a.tif",
        ),
        (
            "-f 8",
            "record flat.r16 --size 64x36 -o a.y4m",
            "cannot write a.y4m: File too large (os error 27); make room",
        ),
        (
            "-f 8",
            "record flat.r16 --size 64x36 --format gif -o a.film",
            "cannot write a.film: File too large (os error 27); make room",
        ),
        (
            "-f 8",
            "generate --size 256 -o a.png",
            "cannot write a.png: File too large (os error 27); make room",
        ),
        ("-f 8", "new .", "cannot write"),
        (
            "-v 600000",
            "render flat.r16 --size 16384x16384 -o a.png",
            "not enough memory",
        ),
        (
            "-v 600000",
            "render flat.r16 --size 8000x8000 -o a.png",
            "not enough memory",
        ),
        (
            "-v 600000",
            "record flat.r16 --size 8000x8000 -o a.y4m",
            "not enough memory",
        ),
        ("-v 600000", "render big.toml -o a.png", "not enough memory"),
        ("-v 600000", "render big.r16 -o a.png", "not enough memory"),
    ] {
        let (code, err) = sandbox.limited(limit, arguments);
        assert!(code == Some(1) && err.contains(words), "{arguments}: {err}");
        assert_eq!(sandbox.files().len(), 6);
        assert_eq!([sandbox.read("a.png"), sandbox.read("a.y4m")], [b"old"; 2]);
    }
    // 920 MB of frames.
    let film = "record hills.png --exaggerate 0.01 --plain --style classic --size 640x360 --frames 0..1000 --format rgba -o /dev/null";
    assert_eq!(sandbox.limited("-v 600000", film), (Some(0), String::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn art_that_there_is_no_memory_to_bake_is_refused() {
    let sandbox = Sandbox::new();
    let art = image::GrayImage::new(4096, 4096);
    art.save(sandbox.path("art.png")).unwrap();
    for (limit, arguments) in [
        ("-v 170000", "convert texture art.png -o a.bin"),
        ("-v 500000", "convert sprite art.png -o a.h"),
        ("-v 500000", "convert sprite art.png -o a.rs"),
    ] {
        let (code, err) = sandbox.limited(limit, arguments);
        assert!(
            code == Some(1) && err.starts_with("error: art.png: there is not enough memory"),
            "{arguments}: {err}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_built_in_world_loads_or_is_refused_under_any_cap_on_memory() {
    let sandbox = Sandbox::new();
    for megabytes in [70, 130, 190, 250] {
        let (code, err) = sandbox.limited(&format!("-v {megabytes}000"), "info");
        assert!(
            code == Some(0) || code == Some(1) && err.contains("not enough memory"),
            "{megabytes} MB: {err}"
        );
    }
}

#[test]
fn a_read_only_file_and_a_name_that_is_no_file_are_refused() {
    let sandbox = Sandbox::with_land();
    sandbox.write("old.png", "old");
    let mut permissions = sandbox.path("old.png").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("old.png"), permissions).unwrap();
    sandbox.refuses(
        1,
        "render flat.r16 -o old.png",
        "read-only; make it writable",
    );
    sandbox.refuses(1, "render flat.r16 -o new.png/", "name a file in it");
    sandbox.refuses(1, "new old.png", "a file has the folder's name");
    assert_eq!(sandbox.read("old.png"), b"old");
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_refused_before_any_work() {
    use std::fs::{Permissions, create_dir, set_permissions};
    use std::os::unix::{fs::MetadataExt, fs::PermissionsExt, process::CommandExt};
    use std::process::Command;

    const NOBODY: u32 = 65_534;
    let sandbox = Sandbox::new();
    create_dir(sandbox.path("locked")).unwrap();
    set_permissions(sandbox.path("locked"), Permissions::from_mode(0o555)).unwrap();
    set_permissions(sandbox.path(""), Permissions::from_mode(0o777)).unwrap();
    // Root may write anywhere, so it runs the command as another user, who needs a copy within reach.
    let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
    let program = sandbox.path("skyridge");
    let mut copy = Command::new("install");
    copy.arg(env!("CARGO_BIN_EXE_skyridge")).arg(&program);
    assert!(copy.status().unwrap().success());

    // The world is missing, which would be the error if loading came first.
    for arguments in [
        "render lost.png -o locked/a.png",
        "render lost.png -o a.png --depth locked/a.tif",
        "record lost.png -o locked/a.gif",
        "record lost.png -o a.gif --save-path locked/a.csv",
        "record --size 8x8 -o locked/frames/",
        "convert heightmap lost.png -o locked/a.png",
        "generate -o locked/a.png",
        "new locked",
        "new locked/world",
    ] {
        let mut command = Command::new(&program);
        command
            .current_dir(sandbox.path(""))
            .args(arguments.split(' '));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.output().unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1)
                && err.contains(" locked/")
                && err.ends_with("; choose a folder that you may write to\n"),
            "{arguments}: {err}"
        );
    }
    assert_eq!(sandbox.files(), ["locked", "skyridge"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_file_is_judged_by_its_header() {
    let sandbox = Sandbox::with_land();
    let huge = |name: &str, start: &[u8]| {
        sandbox.write(name, start);
        let file = std::fs::File::options()
            .write(true)
            .open(sandbox.path(name));
        file.unwrap().set_len(8 << 30).unwrap();
    };
    sandbox.run("render flat.r16 --plain --size 8x8 -o small.jpg");
    let mut jpeg = sandbox.read("small.jpg");
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]);
    jpeg[frame.unwrap() + 5..][..4].fill(0xf0);
    huge("wide.jpg", &jpeg);
    huge("video.png", b"");
    for (arguments, words) in [
        ("info wide.jpg", "32,768"),
        ("info flat.r16 --colormap wide.jpg", "32,768"),
        ("info flat.r16 --colormap video.png", "not a GIF, PNG"),
    ] {
        let (code, err) = sandbox.limited("-v 600000", arguments);
        assert!(code == Some(1) && err.contains(words), "{arguments}: {err}");
    }

    // A sound picture of 19 MB is read to its end.
    let picture = image::RgbImage::new(2500, 2500);
    picture.save(sandbox.path("large.bmp")).unwrap();
    sandbox.run("info flat.r16 --colormap large.bmp");
}
