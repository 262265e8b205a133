//! Path files, as people and spreadsheets write them.

use crate::{Sandbox, mean_difference};

const HEADER: &str = "time,x,y,altitude,heading,pitch,roll";
const FILM: &str = "--path a.csv --size 64x36 --fps 4 --format rgba -o -";

fn film(sandbox: &Sandbox, world: &str, path: impl AsRef<[u8]>) -> Vec<u8> {
    sandbox.write("a.csv", path);
    sandbox.bytes(&format!("record {world} {FILM}"))
}

#[test]
fn frames_run_from_the_first_row_to_the_last_and_pass_through_each() {
    let (sandbox, world) = (Sandbox::with_land(), "hills.png --cell-size 20");
    let rows = "2,0,0,300,350,-10,0\n3,80,40,340,10,-20,8\n3.5,90,90,300,30,-5,0";
    let film = film(&sandbox, world, format!("{HEADER}\n{rows}"));
    let frames: Vec<&[u8]> = film.chunks(64 * 36 * 4).collect();
    assert_eq!(frames.len(), 7);
    for (frame, view) in [
        (0, "--time 2 --at 0,0,300 --look 350,-10,0"),
        (4, "--time 3 --at 80,40,340 --look 10,-20,8"),
        (6, "--time 3.5 --at 90,90,300 --look 30,-5,0"),
    ] {
        assert!(
            frames[frame] == sandbox.picture(&format!("{world} {view}")),
            "{view}"
        );
    }
    assert!(
        sandbox.bytes(&format!("record {world} {FILM} --duration 0.5")) == frames[..2].concat()
    );
}

#[test]
fn every_way_of_saving_a_path_gives_the_same_film() {
    let (sandbox, world) = (Sandbox::with_land(), "hills.png --cell-size 20");
    let clean = format!("{HEADER}\n0,1.5,2,300,10,-12.5,0\n0.5,40,2,300,20,-10,5\n");
    let expected = film(&sandbox, world, &clean);
    for path in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace('.', ","),
        format!("sep=;\n{}", clean.replace(',', ";")),
        clean.replace(',', "\t").replace('.', ","),
        clean.replace(',', " , ").replace('-', "−").to_uppercase(),
        format!("\n,,,,,,\n# over the pass\n{}", clean.replace('\n', ",,\n\n,,,\n")),
        format!("Over the pass,,,\n\n{clean}"),
        "Roll,Pitch,Note,Heading,Altitude,Y,X,Time\n0,\"-12,5\",\"a, b\",10,300,2,\"1,5\",0\n5,-10,,20,3E2,2,40,\"0,5\"".into(),
    ] {
        assert!(film(&sandbox, world, &path) == expected, "{path}");
    }
}

#[test]
fn a_path_may_give_latitude_longitude_and_height_above_ground() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.asc",
        "ncols 4\nnrows 2\nxllcorner 10\nyllcorner 60\ncellsize 0.01\n1 2 300 4\n5 6 7 8\n",
    );
    let cell = sandbox.info("a.asc")["cell_size"].clone();
    let (x, y) = (
        cell[0].as_f64().unwrap() * 2.5,
        cell[1].as_f64().unwrap() * 0.5,
    );
    let plain = film(
        &sandbox,
        "a.asc",
        format!("{HEADER}\n0,{x},{y},350,240,-20,0"),
    );
    let mapped = film(
        &sandbox,
        "a.asc",
        "time,lat,lon,above_ground,heading,pitch,roll\n0,60.015,10.025,50,240,-20,0",
    );
    assert!(mean_difference(&plain, &mapped) < 0.2);
}

#[test]
fn going_underground_is_told_with_its_time() {
    let sandbox = Sandbox::with_land();
    sandbox.write(
        "a.csv",
        format!("{HEADER}\n10,5,5,111,0,0,0\n12,5,5,91,0,0,0"),
    );
    let printed = sandbox.run(&format!("record flat.r16 {FILM}"));
    assert!(
        printed
            .err
            .contains("underground from time 11.25 to 12.00 (frames 5 to 8)"),
        "{}",
        printed.err
    );
}

#[test]
fn a_mistake_in_a_path_names_its_line_and_cause() {
    let sandbox = Sandbox::with_land();
    let rows = |rows: &str| format!("{HEADER}\r\n\r\n0,1,1,300,0,0,0\r\n\r\n{rows}");
    for (path, words) in [
        (String::new(), "a.csv: it is empty"),
        (HEADER.into(), "no rows"),
        ("t\0i\0m\0e\0".into(), "UTF-8"),
        (
            "0,1,1,300,0,0,0".into(),
            "line 1: this is not a path's header",
        ),
        (HEADER.replace("heading", "yaw"), "no column `heading`"),
        (format!("{HEADER},X"), "two columns named `x`"),
        (format!("{HEADER},above_ground"), "both place the camera"),
        (rows("1,1,1,NaN,0,0,0"), "line 5: `altitude` is NaN"),
        (rows("1,1e39,1,3,0,0,0"), "line 5: `x` is 1e39"),
        (rows("1,1,1,300 m,0,0,0"), "line 5: `altitude` is \"300 m\""),
        (rows("#REF!,1,1,300,0,0,0"), "line 5: `time` is \"#REF!\""),
        (rows("1,1,1,300,0"), "line 5: `pitch` is empty"),
        (rows("1,5,1,1,300,0,0,0"), "line 5: it has more values"),
        (
            rows("0,1,1,300,0,0,0"),
            "line 5: time 0 does not come after 0",
        ),
        (
            rows("1,\"1,200\",1,300,0,0,0"),
            "line 5: 1,200 may have decimals or a thousands separator",
        ),
        (
            rows("1,1.200,1,300,0,0,0").replace(',', ";"),
            "line 5: 1.200 may have",
        ),
        (rows("1.5,\"1,2\",1,300,0,0,0"), "one decimal mark"),
        (
            rows("").replace("x,y", "lat,lon"),
            "line 3: latitude and longitude need terrain whose file",
        ),
        (
            rows("1,-9,1,3,0,0,0").replace("altitude", "above_ground"),
            "line 5: there is no ground",
        ),
    ] {
        sandbox.write("a.csv", path);
        sandbox.refuses(1, &format!("record flat.r16 --edges clip {FILM}"), words);
    }
}
