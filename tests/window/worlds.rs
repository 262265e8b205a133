//! Reloading, and files that are dropped on the window.

use std::{fs, path::Path};

use image::{GrayImage, Luma, Rgb, RgbImage};
use x11rb::{
    COPY_DEPTH_FROM_PARENT, CURRENT_TIME,
    connection::Connection,
    protocol::{Event, xproto::*},
    wrapper::ConnectionExt as _,
};

use crate::desktop::{Desktop, Flying, STILL, difference, until};

const SIZE: (u32, u32) = (480, 270);
const WORLD: &str = "version = 1\n[terrain]\nfile = \"hills.png\"\n";

/// The banner is over the sky or the middle, and the foreground is as it was.
fn has_banner_over(screen: &RgbImage, picture: &RgbImage) -> bool {
    let foreground = picture.len() * 4 / 5;
    difference(screen, picture) > 2.0 && screen.get(foreground..) == picture.get(foreground..)
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn a_changed_world_reloads_and_a_broken_one_shows_its_error() {
    let desktop = Desktop::new();
    let write = |text: &str| fs::write(desktop.path("world.toml"), text).unwrap();
    write(WORLD);
    let view = STILL.replace("hills.png", "world.toml");
    let flying = desktop.fly(&format!("{view} --size 480x270 --presenter softbuffer"));
    let first = desktop.render(&view, SIZE);
    flying.shows("the world", &first);

    write(&format!("{WORLD}exagerate = 2\n"));
    flying.until_screen("the error", |screen| has_banner_over(screen, &first));
    assert!(desktop.read("err").contains("world.toml: line 4"));

    write(&format!("{WORLD}exaggerate = 1.5\n"));
    let taller = desktop.render(&view, SIZE);
    assert!(difference(&taller, &first) > 2.0);
    flying.shows("the mended world", &taller);

    let red = RgbImage::from_pixel(128, 128, Rgb([200, 30, 30]));
    red.save(desktop.path("colors.png")).unwrap();
    flying.shows("the new colours", &desktop.render(&view, SIZE));
    flying.quit();
}

/// Plays the file manager's part in the XDND protocol.
fn drop_file(desktop: &Desktop, flying: &Flying, path: &Path) -> anyhow::Result<()> {
    let x = &desktop.x;
    let atom = |name: &str| anyhow::Ok(x.intern_atom(false, name.as_bytes())?.reply()?.atom);
    let (source, root, class) = (
        x.generate_id()?,
        x.setup().roots[0].root,
        WindowClass::INPUT_ONLY,
    );
    x.create_window(
        COPY_DEPTH_FROM_PARENT,
        source,
        root,
        0,
        0,
        1,
        1,
        0,
        class,
        0,
        &Default::default(),
    )?;
    x.set_selection_owner(source, atom("XdndSelection")?, CURRENT_TIME)?;
    let send = |name: &str, data: [u32; 5]| {
        let event = ClientMessageEvent::new(32, flying.window, atom(name)?, data);
        anyhow::Ok(
            x.send_event(false, flying.window, EventMask::NO_EVENT, event)?
                .check()?,
        )
    };
    send("XdndEnter", [source, 5 << 24, atom("text/uri-list")?, 0, 0])?;
    send(
        "XdndPosition",
        [source, 0, 0, CURRENT_TIME, atom("XdndActionCopy")?],
    )?;
    let asked = until("the window asks for the file", || {
        match x.poll_for_event() {
            Ok(Some(Event::SelectionRequest(request))) => Some(request),
            _ => None,
        }
    });
    let list = format!("file://{}\r\n", path.display());
    x.change_property8(
        PropMode::REPLACE,
        asked.requestor,
        asked.property,
        asked.target,
        list.as_bytes(),
    )?;
    let answer = SelectionNotifyEvent {
        response_type: SELECTION_NOTIFY_EVENT,
        sequence: 0,
        time: asked.time,
        requestor: asked.requestor,
        selection: asked.selection,
        target: asked.target,
        property: asked.property,
    };
    x.send_event(false, asked.requestor, EventMask::NO_EVENT, answer)?;
    send("XdndDrop", [source, 0, CURRENT_TIME, 0, 0])
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn a_dropped_heightmap_opens_and_any_other_file_says_why_not() {
    let desktop = Desktop::new();
    let flying = desktop.fly(&format!("{STILL} --size 480x270 --presenter softbuffer"));
    let first = desktop.render(STILL, SIZE);
    fs::write(desktop.path("notes.txt"), "no terrain").unwrap();
    drop_file(&desktop, &flying, &desktop.path("notes.txt")).unwrap();
    until("the error", || {
        desktop.read("err").contains("notes.txt: ").then_some(())
    });
    flying.until_screen("its banner", |screen| has_banner_over(screen, &first));

    let plateau = GrayImage::from_fn(64, 64, |x, y| Luma([240 + ((x + y) / 4 % 4) as u8]));
    plateau.save(desktop.path("plateau.png")).unwrap();
    drop_file(&desktop, &flying, &desktop.path("plateau.png")).unwrap();
    flying.until_screen("the plateau", |screen| !has_banner_over(screen, &first));
    let flags = flying.flags();
    let altitude: f32 = flags.split([' ', ',']).nth(3).unwrap().parse().unwrap();
    assert!(altitude > 240.0, "{flags}");
}

#[test]
#[ignore = "needs Xvfb, openbox and xdotool"]
fn a_dropped_file_adds_its_places_or_its_track() {
    let desktop = Desktop::new();
    fs::write(
        desktop.path("a.asc"),
        format!(
            "ncols 50\nnrows 50\nxllcorner 8\nyllcorner 46\ncellsize 0.002\n{}",
            "500 ".repeat(2500)
        ),
    )
    .unwrap();
    fs::write(desktop.path("places.csv"), "name,lat,lon\nHere,46.05,8.05").unwrap();
    fs::write(
        desktop.path("way.gpx"),
        "<gpx><rte><rtept lat='46.03' lon='8.03'/><rtept lat='46.04' lon='8.07'/></rte></gpx>",
    )
    .unwrap();
    let flying = desktop.fly("a.asc --plain --at-latlon 46.01,8.05,2000 --look 0,-20,0 --size 480x270 --presenter softbuffer");
    let has = |screen: &RgbImage, color: [u8; 3]| {
        screen
            .rows()
            .skip(100)
            .flatten()
            .any(|pixel| pixel.0 == color)
    };
    drop_file(&desktop, &flying, &desktop.path("places.csv")).unwrap();
    flying.until_screen("the label's dot", |screen| {
        has(screen, [255; 3]) && !has(screen, [255, 72, 40])
    });
    drop_file(&desktop, &flying, &desktop.path("way.gpx")).unwrap();
    flying.until_screen("the track too", |screen| {
        has(screen, [255; 3]) && has(screen, [255, 72, 40])
    });
}
