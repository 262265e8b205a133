//! How a track lies on the land.

use super::{VIEW, gpx, ridge, straight};
use crate::{Sandbox, pixels_of};

const WIDTH: usize = 960;

/// For each pixel, how much of it the line covers.
fn line(sandbox: &Sandbox, view: &str, flags: &str) -> Vec<f32> {
    let [bare, drawn] = [String::new(), format!("--track a.gpx {flags}")].map(|flags| {
        pixels_of(&sandbox.bytes(&format!("render {view} --size {WIDTH}x540 {flags} -o -")))
    });
    let redness = |pixel: &[u8]| f32::from(pixel[0]) - f32::from(pixel[1]);
    bare.chunks(4)
        .zip(drawn.chunks(4))
        .map(|(bare, drawn)| {
            if bare == drawn {
                0.0
            } else {
                ((redness(drawn) - redness(bare)) / (183.0 - redness(bare))).max(0.0)
            }
        })
        .collect()
}

fn column(line: &[f32], x: usize) -> f32 {
    line.iter().skip(x).step_by(WIDTH).sum()
}

#[test]
fn a_line_has_a_steady_width_and_soft_edges_and_never_sinks() {
    let sandbox = ridge();
    sandbox.write(
        "a.gpx",
        gpx(straight((46.0101, 8.06), (46.07, 8.06), 2), |_| {
            "<ele>0</ele>".into()
        }),
    );
    for style in ["smooth", "classic"] {
        let line = line(
            &sandbox,
            &format!("a.asc --plain --style {style} --at-latlon 46.01,8.06,560 --look 0,-10,0"),
            "",
        );
        let widths: Vec<f32> = line
            .chunks(WIDTH)
            .skip(180)
            .map(|row| row.iter().sum())
            .collect();
        assert!(
            widths.iter().all(|width| (3.0..3.8).contains(width)),
            "{style}: {widths:?}"
        );
        assert!(
            line.iter()
                .filter(|&covered| (0.2..0.8).contains(covered))
                .count()
                > 200
        );
    }
}

#[test]
fn a_ridge_hides_it_unless_it_is_to_show_faintly_and_a_flight_keeps_its_altitude() {
    let (sandbox, across) = (ridge(), || straight((46.06, 8.02), (46.06, 8.08), 50));
    sandbox.write("a.gpx", gpx(across(), |_| "<ele>530</ele>".into()));
    let (hidden, faint) = (
        line(&sandbox, VIEW, ""),
        line(&sandbox, VIEW, "--show-hidden"),
    );
    assert!(
        column(&hidden, 350) == 0.0
            && column(&hidden, 600) > 3.0
            && (0.8..1.8).contains(&column(&faint, 350))
    );
    // It is 5,558 m away, and the focal length is 572 pixels.
    let row = |line: &[f32]| {
        (0..540)
            .map(|y| line[y * WIDTH + 600] * (y as f32 + 0.5))
            .sum::<f32>()
            / column(line, 600)
    };
    assert!((row(&hidden) - 290.8).abs() < 0.7, "{}", row(&hidden));
    sandbox.write("a.gpx", gpx(across(), |_| "<ele>1700</ele>".into()));
    let flight = line(&sandbox, VIEW, "");
    assert!(
        column(&flight, 350) > 3.0 && (row(&flight) - 167.3).abs() < 0.7,
        "{}",
        row(&flight)
    );
}

#[test]
fn segments_are_not_joined_and_a_panoramas_seam_is_not_crossed() {
    let sandbox = ridge();
    let text = gpx(straight((46.02, 8.04), (46.02, 8.06), 4), |index| {
        if index == 1 {
            "END".into()
        } else {
            String::new()
        }
    });
    sandbox.write(
        "a.gpx",
        text.replace("END</trkpt>", "</trkpt></trkseg><trkseg>"),
    );
    let parted = line(&sandbox, VIEW, "");
    assert!(
        column(&parted, 480) == 0.0 && column(&parted, 250) > 3.0 && column(&parted, 710) > 3.0
    );
    sandbox.write("a.gpx", text);
    let behind = line(
        &sandbox,
        "a.asc --plain --at-latlon 46.01,8.05,700 --look 180,0,0 --projection panorama",
        "",
    );
    assert!(column(&behind, 0) > 3.0 && column(&behind, 959) > 3.0 && column(&behind, 480) == 0.0);
}

#[test]
fn without_a_view_the_picture_shows_all_of_100000_points() {
    let sandbox = ridge();
    let spiral = (0..100_000).map(|step| f64::from(step) / 1e5).map(|share| {
        (
            46.03 + 0.01 * share * (share * 20.0).sin(),
            8.06 + 0.03 * share * (share * 20.0).cos(),
        )
    });
    sandbox.write("a.gpx", gpx(spiral, |_| String::new()));
    for (size, flags) in [
        ([480, 270], ""),
        ([270, 480], ""),
        ([480, 270], "--projection orthographic"),
    ] {
        let pixels = pixels_of(&sandbox.bytes(&format!(
            "render a.asc --plain --track a.gpx --size {}x{} {flags} -o -",
            size[0], size[1]
        )));
        let red = pixels
            .chunks(4)
            .enumerate()
            .filter(|(_, pixel)| pixel[..3] == [255, 72, 40])
            .map(|(index, _)| [index % size[0], index / size[0]]);
        let reach = red
            .map(|at| [0, 1].map(|axis| (at[axis] as f32 / size[axis] as f32 - 0.5).abs()))
            .fold(0.0, |reach: f32, at| reach.max(at[0]).max(at[1]));
        assert!((0.3..0.47).contains(&reach), "{size:?} {flags}: {reach}");
    }
}

#[test]
fn a_track_off_the_terrain_says_where_each_of_them_is() {
    let sandbox = ridge();
    sandbox.write_in("land/a.asc", sandbox.read("a.asc"));
    for world in ["a.asc", "land"] {
        sandbox.write(
            "a.gpx",
            gpx(straight((57.38, -4.43), (57.39, -4.42), 9), |_| {
                String::new()
            }),
        );
        sandbox.refuses(1, &format!("render {world} --track a.gpx -o a.png"), "the track is at latitude 57.380 to 57.390, longitude -4.430 to -4.420, and the terrain at latitude 46.000 to 46.100, longitude 8.000 to 8.100");
        sandbox.write(
            "a.gpx",
            gpx(straight((45.9, 8.06), (46.04, 8.06), 90), |_| String::new()),
        );
        assert!(
            sandbox
                .run(&format!("render {world} --track a.gpx --size 8x8 -o a.png"))
                .err
                .contains("part of it lies off the terrain")
        );
    }
    sandbox.refuses(2, "record a.asc --follow -o a.gif", "give --track");
}
