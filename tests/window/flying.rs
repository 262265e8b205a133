//! The keys and the mouse.

use std::{fs, thread::sleep, time::Duration};

use crate::desktop::{Desktop, Flying, STILL, difference, until};

const SIZE: (u32, u32) = (320, 180);
const SMALL: &str = "--size 320x180 --presenter softbuffer";

/// X, y, altitude, heading, pitch, roll, field of view, and the sun's azimuth and elevation.
fn view(flying: &Flying) -> Vec<f32> {
    let flags = flying.flags();
    flags
        .split([' ', ','])
        .filter_map(|word| word.parse().ok())
        .collect()
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn each_key_moves_its_own_way() {
    let desktop = Desktop::new();
    let flying = desktop.fly(&format!(
        "hills.png --at 64,64,70 --look 90,0,0 --sun 100,30 {SMALL}"
    ));
    for (key, figure, change) in [
        ("w", 0, 2.0),
        ("Down", 0, -2.0),
        ("d", 1, 2.0),
        ("a", 1, -2.0),
        ("space", 2, 2.0),
        ("c", 2, -2.0),
        ("Right", 3, 10.0),
        ("Left", 3, -10.0),
        ("r", 4, 10.0),
        ("f", 4, -10.0),
        ("bracketright", 7, 5.0),
        ("minus", 8, -5.0),
    ] {
        let before = view(&flying)[figure];
        desktop.xdotool(&format!("keydown {key}"));
        until(key, || {
            let share = (view(&flying)[figure] - before) / change;
            (share > 1.0).then_some(())
        });
        desktop.xdotool(&format!("keyup {key}"));
    }
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn the_mouse_looks_around_between_a_click_and_esc() {
    let desktop = Desktop::new();
    let flying = desktop.fly(&format!("{STILL} {SMALL}"));
    flying.manage("mousemove --window", "160 90 click 1");
    let printed = until("the place under the pointer", || {
        Some(desktop.read("out")).filter(|out| out.ends_with('\n'))
    });
    assert!(
        printed.starts_with("--toward ") && printed.split(',').count() == 3,
        "{printed}"
    );
    assert_eq!(view(&flying)[3..5], [30.0, -25.0]);
    desktop.xdotool("mousemove_relative -- 100 -50");
    // How far depends on the X server, which may report each movement twice.
    let heading = until("the view turns right, and half as far up", || {
        let [before, after] = [(); 2].map(|()| view(&flying));
        let (right, up) = (after[3] - 30.0, after[4] + 25.0);
        (before == after && right > 5.0 && (right - 2.0 * up).abs() < 0.1).then_some(after[3])
    });
    flying.press("Escape");
    desktop.xdotool("mousemove_relative -- -50 0 sleep 0.2");
    assert!((view(&flying)[3] - heading).abs() < 0.1);
    flying.quit();
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn any_key_ends_the_tour_and_pause_stops_time() {
    let desktop = Desktop::new();
    let flying = desktop.fly(&format!("hills.png --no-hud {SMALL}"));
    let first = flying.until_screen("a picture", |screen| screen[(0, 0)][2] > 0);
    flying.until_screen("the tour moves", |screen| difference(screen, &first) > 5.0);
    flying.press("x");
    let heading = view(&flying)[3];
    sleep(Duration::from_millis(400));
    assert_eq!(view(&flying)[3], heading);

    flying.press("t p");
    let paused = view(&flying);
    assert_ne!(paused[3], heading);
    desktop.xdotool("keydown w sleep 0.4");
    assert_eq!(view(&flying), paused);
    flying.press("p");
    until("the flight goes on", || {
        (view(&flying) != paused).then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn keys_change_the_style_and_the_page() {
    let desktop = Desktop::new();
    let level = STILL.replace("-25,10", "-25,0");
    let flying = desktop.fly(&format!("{level} {SMALL}"));
    let smooth = desktop.render(&level, SIZE);
    flying.shows("smooth", &smooth);
    flying.press("v");
    flying.shows(
        "classic",
        &desktop.render(&format!("{level} --style classic"), SIZE),
    );
    flying.press("v");
    for (open, close) in [("i", "i"), ("h", "Escape"), ("m", "m")] {
        flying.shows("the land alone", &smooth);
        flying.press(open);
        let page = flying.until_screen(open, |screen| difference(screen, &smooth) > 3.0);
        if open == "m" {
            desktop.xdotool("keydown d");
            flying.until_screen("scrolling", |screen| difference(screen, &page) > 10.0);
            desktop.xdotool("keyup d");
        }
        flying.press(close);
    }
    flying.shows("the camera stayed while the map scrolled", &smooth);
    flying.quit();
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn screenshots_and_paths_go_to_new_files() {
    let desktop = Desktop::new();
    for name in ["skyridge-shot.png", "skyridge-path.csv"] {
        fs::write(desktop.path(name), "mine").unwrap();
    }
    let level = STILL.replace("-25,10", "-25,0");
    let flying = desktop.fly(&format!("{level} {SMALL}"));
    flying.press("F2 k");
    desktop.xdotool("keydown w");
    until("moving", || (view(&flying)[0] > 66.0).then_some(()));
    flying.press("p k");
    let flags = flying.flags();
    flying.quit();

    let shot = image::open(desktop.path("skyridge-shot-2.png")).unwrap();
    assert!(shot.into_rgb8() == desktop.render_with(1, &level, SIZE));
    let path = desktop.read("skyridge-path-2.csv");
    let [header, first, second] = path.lines().collect::<Vec<_>>()[..] else {
        panic!("{path}");
    };
    assert_eq!(header, "time,x,y,altitude,heading,pitch,roll");
    assert_eq!(first, "0,64,64,70,30,-25,0");
    let (time, pose) = second.split_once(',').unwrap();
    assert!(time.parse::<f32>().unwrap() >= 2.0);
    assert!(
        flags.replace(" --look ", ",").contains(pose),
        "{flags} {pose}"
    );
    for name in ["skyridge-shot.png", "skyridge-path.csv"] {
        assert_eq!(desktop.read(name), "mine");
    }
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn a_pause_sleeps_until_the_wheel_zooms_or_a_file_changes() {
    let desktop = Desktop::new();
    let level = STILL.replace("-25,10", "-25,0");
    let flying = desktop.fly(&format!("{level} {SMALL}"));
    flying.press("p");
    flying.shows(
        "the refined picture",
        &desktop.render_with(16, &level, SIZE),
    );
    flying.sleeps("a pause");

    flying.manage("mousemove --window", "50 50 click 4");
    let fov = until("zooming in", || {
        Some(view(&flying)[6]).filter(|&fov| fov < 75.0)
    });
    let zoomed = format!("{level} --fov {fov}");
    flying.shows("the narrower view", &desktop.render_with(16, &zoomed, SIZE));
    flying.sleeps("the pause again");

    image::RgbImage::from_pixel(4, 4, image::Rgb([200, 30, 30]))
        .save(desktop.path("colors.png"))
        .unwrap();
    flying.shows("the new colours", &desktop.render_with(16, &zoomed, SIZE));
}
