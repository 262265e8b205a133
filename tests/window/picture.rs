//! Both presenters fill the window with what `render` draws.

use image::{GenericImageView, RgbImage};

use crate::desktop::{Desktop, SCREEN, STILL, difference, until};

/// Stretched or not, it is the same picture, right up to each edge.
fn resembles(screen: &RgbImage, expected: &RgbImage) -> bool {
    let (width, height) = expected.dimensions();
    let edges = [
        (0, 0, width, 1),
        (0, height - 1, width, 1),
        (0, 0, 1, height),
        (width - 1, 0, 1, height),
    ];
    let edge_differs = |(x, y, width, height)| {
        let [one, other] = [screen, expected].map(|all| all.view(x, y, width, height).to_image());
        difference(&one, &other) > 8.0
    };
    difference(screen, expected) < 4.0 && !edges.into_iter().any(edge_differs)
}

fn fills_the_window(presenter: &str) {
    let desktop = Desktop::new();
    let mut command = desktop.skyridge(&format!("fly {STILL} --presenter {presenter}"));
    let flying = desktop.start(command.env("WINIT_X11_SCALE_FACTOR", "1.5"));
    let expected = desktop.render(STILL, (1920, 1080));
    flying.until_screen("1280x720 at 1.5", |screen| resembles(screen, &expected));

    // These are too small to be stretched, so every pixel must be right.
    for size in [(401, 303), (1, 1), (64, 900), (480, 270)] {
        flying.manage("windowsize", &format!("{} {}", size.0, size.1));
        flying.shows(&format!("{size:?}"), &desktop.render(STILL, size));
    }
    let small = desktop.render(STILL, (480, 270));

    // As when a corner is dragged: the size changes in the middle of frames.
    let drag = (0..=60).rev().map(|step| {
        let (window, width, height) = (flying.window, 480 + 3 * step, 270 + 2 * step);
        format!("windowsize {window} {width} {height} sleep 0.007 ")
    });
    desktop.xdotool(&drag.collect::<String>());
    flying.shows("the size after a drag", &small);

    flying.manage("windowminimize --sync", "");
    flying.until_screen("minimising", |screen| difference(screen, &small) > 20.0);
    flying.sleeps("a hidden window");
    flying.manage("windowactivate --sync", "");
    flying.shows("restoring", &small);

    flying.press("F11");
    let expected = desktop.render(&STILL.replace("-25,10", "-25,0"), SCREEN);
    flying.until_screen("fullscreen", |screen| resembles(screen, &expected));
    flying.press("F11");
    let level = flying.until_screen("a window", |screen| screen.dimensions() == (480, 270));

    desktop.xdotool("keydown w keydown Left");
    flying.until_screen("the view moves", |screen| difference(screen, &level) > 15.0);
    desktop.xdotool("keyup w keyup Left key p");
    let view = format!("hills.png --colormap colors.png --plain {}", flying.flags());
    let expected = desktop.render_with(16, &view, (480, 270));
    flying.until_screen("the new view", |screen| difference(screen, &expected) < 0.5);
    flying.quit();
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool and a Vulkan driver"]
fn pixels_fills_the_window_at_any_size_and_flies() {
    fills_the_window("pixels");
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn softbuffer_fills_the_window_at_any_size_and_flies() {
    fills_the_window("softbuffer");
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn without_an_adapter_softbuffer_presents() {
    let desktop = Desktop::new();
    let run = |flags: &str| {
        let mut command = desktop.skyridge(&format!("fly {STILL} --measure 0 {flags}"));
        let output = command
            .env("VK_ICD_FILENAMES", "none.json")
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code(), text)
    };
    let (code, text) = run("");
    assert!(
        code == Some(0) && text.contains("presenter    softbuffer"),
        "{text}"
    );
    let (code, text) = run("--presenter pixels");
    assert!(
        code == Some(1) && text.contains("--presenter softbuffer"),
        "{text}"
    );
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn the_instruments_stay_sharp_over_stretched_land() {
    let desktop = Desktop::new();
    let world = "hills.png --at 64,64,70 --look 30,-25,0";
    let flying = desktop.fly(&format!("{world} --size 160x90 --presenter softbuffer"));
    flying.manage("windowsize", "1280 720");
    // The pixels that are the same over any land are the solid ink of the instruments.
    let bare = desktop.render(world, (1280, 720));
    let expected = desktop.render(&format!("{world} --hud"), (1280, 720));
    let at_dusk = desktop.render(&format!("{world} --hud --sun 0,5"), (1280, 720));
    let ink: Vec<_> = (expected.enumerate_pixels())
        .filter(|&(x, y, color)| {
            color.0.iter().all(|&channel| channel > 200)
                && *color == at_dusk[(x, y)]
                && *color != bare[(x, y)]
        })
        .collect();
    assert!(ink.len() > 500, "{}", ink.len());
    flying.until_screen("sharp instruments", |screen| {
        screen.width() == 1280 && ink.iter().all(|&(x, y, color)| screen[(x, y)] == *color)
    });
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn bare_skyridge_tours_the_built_in_world() {
    let desktop = Desktop::new();
    let flying = desktop.start(desktop.skyridge("").env_remove("XDG_RUNTIME_DIR"));
    let has_sky = |screen: &RgbImage| screen.pixels().any(|color| color[2] / 2 > color[0].max(80));
    let first = flying.until_screen("a picture", has_sky);
    flying.until_screen("the tour moves", |screen| difference(screen, &first) > 12.0);
    assert_eq!(desktop.read("out") + &desktop.read("err"), "");
    flying.press("F2");
    let shot = until("a screenshot", || {
        image::open(desktop.path("skyridge-shot.png")).ok()
    });
    assert_eq!((shot.width(), shot.height()), (1280, 720));
    flying.quit();
}

#[test]
fn without_a_display_fly_points_to_render() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_skyridge"));
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        command.env_remove(name);
    }
    let output = command.arg("fly").output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        error.contains("no display") && error.contains("skyridge render"),
        "{error}"
    );
}
