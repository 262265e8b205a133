//! `record`: its formats, its frames and its tour.

use crate::{Sandbox, mean_difference, pixels_of};

const FILM: &str = "record hills.png --cell-size 20 --water 90 --size 65x37 --samples 1 --fps 10";
const FRAME: usize = 65 * 37 * 4;

fn rgba(sandbox: &Sandbox, flags: &str) -> Vec<u8> {
    sandbox.bytes(&format!("{FILM} {flags} --format rgba -o -"))
}

#[test]
fn a_frame_depends_only_on_its_number() {
    let (sandbox, film) = (
        Sandbox::new(),
        "record --hud --size 160x90 --samples 2 --fps 2 --duration 2.5",
    );
    let whole = sandbox.bytes(&format!("{film} --format rgba -o -"));
    let frames: Vec<&[u8]> = whole.chunks(160 * 90 * 4).collect();
    assert!(frames.len() == 5 && frames[0] != frames[1]);
    let part = sandbox.bytes(&format!(
        "{film} --frames 3..99 --threads 1 --format rgba -o -"
    ));
    assert!(part == frames[3..].concat());
    sandbox.run(&format!("{film} --frames 2..4 --threads 3 -o shots/"));
    assert_eq!(sandbox.path("shots").read_dir().unwrap().count(), 2);
    assert!(pixels_of(&sandbox.read("shots/000002.png")) == frames[2]);
}

#[test]
fn pngs_are_the_same_bytes_however_the_film_is_split() {
    let sandbox = Sandbox::with_land();
    for flags in [
        "0..3 -o whole/",
        "2..3 -o parts --format png",
        "..2 -o parts",
    ] {
        sandbox.run(&format!("{FILM} --frames {flags}"));
    }
    for frame in 0..3 {
        let [whole, part] =
            ["whole", "parts"].map(|folder| sandbox.read(&format!("{folder}/{frame:06}.png")));
        assert!(whole == part);
    }
}

#[test]
fn y4m_decodes_to_the_frames() {
    let sandbox = Sandbox::with_land();
    let (truth, video) = (
        rgba(&sandbox, "--duration 0.3"),
        sandbox.bytes(&format!("{FILM} --duration 0.3 -o -")),
    );
    let header = b"YUV4MPEG2 W65 H37 F10:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n";
    let (luma, chroma) = (65 * 37, 33 * 19);
    let frames = video
        .strip_prefix(header)
        .unwrap()
        .chunks(6 + luma + 2 * chroma);
    let decode = |frame: &[u8]| {
        let planes = frame.strip_prefix(b"FRAME\n").unwrap();
        let pixel = |index: usize| {
            let block = luma + index / 65 / 2 * 33 + index % 65 / 2;
            let y = 1.164 * (f32::from(planes[index]) - 16.0);
            let [u, v] = [block, block + chroma].map(|place| f32::from(planes[place]) - 128.0);
            [
                y + 1.596 * v,
                y - 0.392 * u - 0.813 * v,
                y + 2.017 * u,
                255.0,
            ]
            .map(|part| part.round() as u8)
        };
        (0..luma).flat_map(pixel).collect::<Vec<u8>>()
    };
    assert!(mean_difference(&frames.flat_map(decode).collect::<Vec<_>>(), &truth) < 2.5);
    let television = sandbox.bytes("record flat.r16 --size 1x1 --fps 29.97 --frames 0..1 -o -");
    assert!(television.starts_with(b"YUV4MPEG2 W1 H1 F30000:1001 "));
}

/// Each frame's pixels, and its hundredths of a second.
fn gif_frames(file: &[u8]) -> Vec<(Vec<u8>, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options
        .read_info(file)
        .unwrap()
        .into_iter()
        .map(Result::unwrap);
    frames
        .map(|frame| (frame.buffer.into_owned(), frame.delay))
        .collect()
}

#[test]
fn a_gif_keeps_the_colours_and_the_time() {
    let sandbox = Sandbox::with_land();
    let film = "record hills.png --cell-size 20 --size 65x37 --samples 1 --fps 30 --duration 0.2";
    sandbox.run(&format!("{film} -o a.GIF"));
    let (pixels, delays): (Vec<_>, Vec<_>) = gif_frames(&sandbox.read("a.GIF")).into_iter().unzip();
    assert_eq!(delays, [3, 4, 3, 3, 4, 3]);
    assert!(
        mean_difference(
            &pixels.concat(),
            &sandbox.bytes(&format!("{film} --format rgba -o -"))
        ) < 2.0
    );
}

#[test]
fn a_saved_tour_flies_the_same_way_and_straight_on_through_its_laps() {
    let sandbox = Sandbox::with_land();
    let tour = rgba(&sandbox, "--duration 2.5 --save-path tour.csv");
    let replayed = rgba(&sandbox, "--path tour.csv");
    assert_eq!((tour.len(), replayed.len()), (25 * FRAME, 26 * FRAME));
    assert!(mean_difference(&tour, &replayed[..tour.len()]) < 1.5);

    let text = sandbox
        .run("record hills.png --cell-size 20 --duration 600 --save-path -")
        .out;
    let eastings = text
        .lines()
        .skip(1)
        .map(|row| row.split(',').nth(1).unwrap().parse().unwrap());
    let eastings: Vec<f32> = eastings.collect();
    assert!(eastings.len() == 601 && (eastings[600] - eastings[0]).abs() > 2.0 * 1280.0);
    assert!(
        eastings
            .windows(2)
            .all(|pair| (pair[1] - pair[0]).abs() < 15.0)
    );
}

#[test]
fn with_a_pose_the_camera_stands_still() {
    let sandbox = Sandbox::with_land();
    let view = "hills.png --cell-size 20 --at 5,5,400 --look 120,-10,0";
    let film = sandbox.bytes(&format!(
        "record {view} --size 64x36 --fps 1 --frames 7..8 --format rgba -o -"
    ));
    assert!(film == sandbox.picture(&format!("{view} --time 7")));
}

#[test]
fn without_a_display_the_bare_command_films_the_tour_in_a_new_file() {
    let sandbox = Sandbox::new();
    sandbox.write("skyridge-tour.gif", "old");
    let run = |arguments| {
        let mut command = sandbox.command(arguments);
        command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET");
        command.output().unwrap()
    };
    // Other systems always have a display.
    if cfg!(all(feature = "window", not(target_os = "linux"))) {
        return;
    }
    let (bare, fly) = (run(""), run("fly"));
    assert_eq!(
        (bare.status.code(), &bare.stdout[..]),
        (Some(0), &b"skyridge-tour-2.gif\n"[..])
    );
    assert!(String::from_utf8_lossy(&bare.stderr).contains("window"));
    assert_eq!(gif_frames(&sandbox.read("skyridge-tour-2.gif")).len(), 80);
    assert_eq!(sandbox.read("skyridge-tour.gif"), b"old");
    assert_eq!(fly.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&fly.stderr).contains("skyridge render"));
}

#[test]
fn a_profile_adds_up_and_changes_no_frame() {
    let sandbox = Sandbox::new();
    for (command, stages) in [
        (
            "render --hud -o a.png",
            &[
                "march",
                "pages",
                "mirror",
                "sky",
                "land",
                "water",
                "sprites",
                "instruments",
            ][..],
        ),
        (
            "record --frames 0..3 --style classic -o a.rgba",
            &["march", "sky", "land", "sprites"],
        ),
    ] {
        let (call, file) = (
            format!("{command} --size 320x180"),
            command.rsplit(' ').next().unwrap(),
        );
        assert_eq!(sandbox.run(&call).err, "");
        let (plain, printed) = (
            sandbox.read(file),
            sandbox.run(&format!("{call} --profile")),
        );
        assert!(plain == sandbox.read(file) && printed.out.is_empty());

        let rows = printed.err.lines().skip(1).map(|line| {
            (
                line[..12].trim(),
                line[12..23].trim().parse::<f64>().unwrap(),
            )
        });
        let mut rows: Vec<_> = rows.collect();
        let (last, sum) = (
            rows.pop().unwrap(),
            rows.iter().map(|row| row.1).sum::<f64>(),
        );
        assert!(
            last.0 == "all" && (last.1 - sum).abs() < 0.1,
            "{}",
            printed.err
        );
        assert!(
            stages
                .iter()
                .all(|stage| rows.iter().any(|row| row.0 == *stage)),
            "{}",
            printed.err
        );
    }
}
