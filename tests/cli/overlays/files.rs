//! Each format of tracks and places.

use proptest::prelude::*;
use skyridge::world::{Places, Track};

use super::{gpx, straight};
use crate::{Sandbox, earth::land::real};

fn track(bytes: impl AsRef<[u8]>) -> Result<Track, String> {
    let sandbox = Sandbox::new();
    sandbox.write("track", bytes);
    Track::open(sandbox.path("track")).map_err(|error| error.to_string())
}

fn places(bytes: impl AsRef<[u8]>) -> Result<Vec<(String, Option<f32>)>, String> {
    let sandbox = Sandbox::new();
    sandbox.write("places", bytes);
    let places = Places::open(sandbox.path("places")).map_err(|error| error.to_string())?;
    Ok(places
        .names()
        .map(|(name, height)| (name.into(), height))
        .collect())
}

/// Two records with a big-endian definition and a developer's field. The second has a compressed time.
fn fit() -> Vec<u8> {
    let semicircles =
        |degrees: f64| ((degrees / 180.0 * 2_f64.powi(31)).round() as i32).to_be_bytes();
    let record = |latitude: f64, height: u16| {
        [
            &semicircles(latitude)[..],
            &semicircles(-8.0),
            &((height + 500) * 5).to_be_bytes(),
            &[9],
        ]
        .concat()
    };
    let messages = [
        &[
            0x60, 0, 1, 0, 20, 4, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85, 2, 2, 0x84, 1, 0, 1, 0,
        ][..],
        &[0, 0, 0, 0, 30],
        &record(46.0, 100),
        &[
            0x61, 0, 1, 0, 20, 3, 0, 4, 0x85, 1, 4, 0x85, 2, 2, 0x84, 1, 0, 1, 0,
        ],
        &[0xa0 | 18],
        &record(46.01, 200),
    ]
    .concat();
    [
        &[12, 16, 0, 0, messages.len() as u8, 0, 0, 0][..],
        b".FIT",
        &messages,
        &[0, 0],
    ]
    .concat()
}

/// A hundredth of a degree to the north, in 20 seconds across midnight, climbing from 100 m to 200 m.
fn tracks() -> Vec<Vec<u8>> {
    let [early, late] = ["2026-01-01T23:59:50Z", "2026-01-02T01:00:10.000+01:00"];
    let tcx = |latitude: f64, height: u32, time: &str| {
        format!(
            "<Trackpoint><Time>{time}</Time><Position><LatitudeDegrees>{latitude}</LatitudeDegrees><LongitudeDegrees>-8</LongitudeDegrees></Position><AltitudeMeters>{height}</AltitudeMeters></Trackpoint>"
        )
    };
    let texts = [
        gpx([(46.0, -8.0), (46.01, -8.0)], |index| format!("<ele>{}</ele><time>{}</time>", 100 + 100 * index, [early, late][index])),
        format!("<TrainingCenterDatabase><Track>{}<Trackpoint><Time>{early}</Time></Trackpoint>\n{}</Track></TrainingCenterDatabase>", tcx(46.0, 100, early), tcx(46.01, 200, late)),
        format!("<kml><Placemark><gx:Track><when>{early}</when><when>{late}</when>\n<gx:coord>-8 46 100</gx:coord><gx:coord>-8 46.01 200</gx:coord></gx:Track></Placemark></kml>"),
        format!("{{\"type\":\"Feature\",\n\"properties\":{{\"coordTimes\":[\"{early}\",\"{late}\"]}},\"geometry\":{{\"type\":\"LineString\",\"coordinates\":[[-8,46,100],[-8,46.01,200]]}}}}"),
        "AXXX\nHFDTE010126\nB2359504600000N00800000WA0009000100\nB0000104600600N00800000WV0020000000\n".into(),
    ];
    let saved = |text: &String| {
        [
            text.clone().into_bytes(),
            format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")).into_bytes(),
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
        ]
    };
    texts.iter().flat_map(saved).chain([fit()]).collect()
}

#[test]
fn every_format_gives_the_same_track_however_it_was_saved() {
    for bytes in tracks() {
        let (track, text) = (track(&bytes).unwrap(), String::from_utf8_lossy(&bytes));
        assert!(
            (track.length() - 1111.95).abs() < 0.1
                && (track.duration().unwrap() - 20.0).abs() < 0.01,
            "{text}: {track:?}"
        );
        assert!(
            track.heights() == Some(100.0..=200.0) && (track.bounds()[2] + 8.0).abs() < 1e-6,
            "{text}"
        );
    }
    let route =
        track("<gpx><rte><rtept lat='0' lon='179.99'/><rtept lat='0' lon='-179.99'/></rte></gpx>")
            .unwrap();
    assert!(
        (route.length() - 2223.9).abs() < 0.1
            && route.bounds()[3] > 180.0
            && route.heights().is_none()
    );
    assert!(
        track("<kml><LineString><coordinates>8,46,0 8, 46.01, 0</coordinates></LineString></kml>")
            .unwrap()
            .heights()
            .is_none()
    );
}

#[test]
fn wild_points_are_left_out_and_long_straights_are_not() {
    let line: Vec<_> = straight((46.0, 8.0), (46.01, 8.0), 101).collect();
    let mut wild = line.clone();
    (wild[0], wild[20], wild[50], wild[51], wild[70], wild[100]) = (
        (47.0, 8.0),
        (0.0, 0.0),
        (46.0, 8.1),
        (46.0, 8.1001),
        (46.007, 8.004),
        (45.0, 7.0),
    );
    let cleaned = track(gpx(wild, |_| String::new())).unwrap();
    assert!(
        cleaned.points() == 95 && (cleaned.length() - 1089.7).abs() < 0.1,
        "{}",
        cleaned.points()
    );
    let alone = gpx([(47.0, 9.0)].into_iter().chain(line.clone()), |index| {
        if index == 0 {
            "END".into()
        } else {
            String::new()
        }
    });
    assert_eq!(
        track(alone.replace("END</trkpt>", "</trkpt></trkseg><trkseg>"))
            .unwrap()
            .points(),
        101
    );
    let planned =
        [(45.995, 8.0)]
            .into_iter()
            .chain(line)
            .chain(straight((46.05, 8.0), (46.06, 8.0), 101));
    assert_eq!(
        track(gpx(planned, |_| String::new())).unwrap().points(),
        203
    );
}

#[test]
fn every_format_gives_the_same_places() {
    let expected = vec![
        ("Ödstein, \"Süd\" & Co".to_string(), Some(2335.5)),
        ("Όλυμπος".to_string(), None),
    ];
    let gpx = "<gpx><wpt lat='46' lon='8'><ele>2335.5</ele><name>&#214;dstein, &quot;Süd&quot; &amp; Co</name></wpt><wpt lat='46' lon='8'><name>&#x38c;&#955;&#965;&#956;&#960;&#959;&#962;</name></wpt></gpx>";
    let latin = [
        &b"<?xml version='1.0' encoding='ISO-8859-1'?>"[..],
        &gpx.chars().map(|letter| letter as u8).collect::<Vec<_>>(),
    ]
    .concat();
    for text in [
        "name,lat,lon,height\n\"Ödstein, \"\"Süd\"\" & Co\",46,8,2335.5\nΌλυμπος,46,8,\n".as_bytes(),
        "\u{feff}sep=;\r\nELE;Longitude;Latitude;Name\r\n;;;\r\n2335,5 m;8,0;46,0;\"Ödstein, \"\"Süd\"\" & Co\"\r\n\r\n;8;46; Όλυμπος \r\n;8;46;\r\n".as_bytes(),
        "x\ty\tname\tele\r1\t2\tÖdstein, \"Süd\" & Co\t2335.5\r1\t2\tΌλυμπος".as_bytes(),
        r#"{"features":[{"type":"Feature","properties":{"Name":"Ödstein, \"Süd\" & Co","ele":"2335,5"},"geometry":{"type":"Point","coordinates":[8,46]}},
           {"type":"Feature","properties":{"name":"Όλυμπος","ele":"2,917"},"geometry":{"type":"Point","coordinates":[8,46]}},{"type":"Feature","properties":null,"geometry":null}]}"#.as_bytes(),
        "<kml><name>All</name><Placemark><name><![CDATA[Ödstein, \"Süd\" & Co]]></name><Point><coordinates>8,46,2335.5</coordinates></Point></Placemark><Placemark><name>Όλυμπος</name><Point><coordinates>8,46,0</coordinates></Point></Placemark></kml>".as_bytes(),
        gpx.as_bytes(),
        &latin,
    ] {
        assert_eq!(places(text), Ok(expected.clone()), "{}", String::from_utf8_lossy(text));
    }
}

#[test]
fn a_bad_file_says_what_is_wrong() {
    for (bytes, words) in [
        (&b""[..], "it is empty"),
        (b"PK\x03\x04", "unpack it"),
        (b"name,lat,lon\n\xd6d,46,8", "save it as UTF-8"),
        (b"lat,lon\n46,8", "no column `name`"),
        (b"name,lat\nA,46", "no columns for the position"),
        (
            b"name,lat,lon\n\nA,north,8",
            "line 3: `lat`: \"north\" is not a plain number",
        ),
        (b"name,lat,lon\nA,46,5,8,5", "line 2: it has more values"),
        (b"name,lat,lon\nA,146,8", "no place on a planet"),
        (
            b"<gpx>\n<wpt lat='46'/></gpx>",
            "line 2: a point has no `lon`",
        ),
        (b"{\"type\":", "it is not JSON"),
        (b"<gpx/>", "no named place"),
    ] {
        assert!(
            places(bytes).is_err_and(|error| error.contains(words)),
            "{words}: {:?}",
            places(bytes)
        );
    }
    assert!(
        track(gpx([(46.0, 8.0); 3], |_| String::new()))
            .unwrap_err()
            .contains("no line of two different points")
    );
    let whole = gpx(straight((46.0, 8.0), (46.01, 8.0), 10), |_| String::new());
    assert_eq!(track(&whole[..whole.len() - 40]).unwrap().points(), 9);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_track_is_refused_or_has_a_length(mut bytes in prop::sample::select(tracks()), changes: [(prop::sample::Index, u8); 3], cut in 0_usize..20) {
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Ok(track) = track(&bytes[..bytes.len() - cut]) {
            prop_assert!(track.length() > 0.0 && track.length().is_finite());
        }
    }
}

#[test]
#[ignore = "needs the real files that SKYRIDGE_TEST_DATA points to"]
fn real_recordings_have_their_known_points_lengths_heights_and_times() {
    for (name, points, kilometres, highest, seconds) in [
        ("tirol_07_scharnitz_achensee.gpx", 951, 61.81, 1803.0, None),
        ("tirol_15_alpbach_zell.gpx", 492, 44.04, 1845.0, None),
        ("tirol_06_ehrwald_scharnitz.gpx", 560, 39.78, 1598.0, None),
        ("tirol_22_matrei_mieders.kml", 293, 13.62, 1701.0, None),
        ("tirol_23_mieders_mutters.geojson", 387, 20.35, 1636.0, None),
        (
            "ammergau_hike_recorded.gpx",
            3540,
            18.19,
            1863.0,
            Some(36_624.0),
        ),
        ("andorra_for_map_matching.gpx", 21, 0.68, 1714.0, None),
        ("korita_zbevnica.gpx", 871, 14.90, 1051.0, None),
        ("provence_glider.igc", 6324, 866.02, 3802.0, Some(25_456.0)),
        ("highlands_recorded.fit", 583, 4.78, 439.0, None),
        (
            "golden_gate_park_course.tcx",
            30,
            1.66,
            f32::NAN,
            Some(230.0),
        ),
        ("gx_track.kml", 7, 0.53, 156.0, Some(47.0)),
    ] {
        let track = Track::open(real(&format!("earth/tracks/{name}"))).unwrap();
        assert_eq!(
            (track.points(), (track.length() / 10.0).round() / 100.0),
            (points, kilometres),
            "{name}"
        );
        assert!(
            highest.is_nan() || (track.heights().unwrap().end() - highest).abs() < 1.0,
            "{name}"
        );
        assert!(
            seconds.is_none_or(|seconds: f64| (track.duration().unwrap() - seconds).abs() < 0.01),
            "{name}"
        );
    }
    let andorra = Places::open(real("earth/peaks/andorra.geojson")).unwrap();
    assert!(
        andorra.names().count() == 103 && andorra.names().any(|place| place.1 == Some(3143.45))
    );
    assert_eq!(
        Places::open(real("earth/peaks/tirol.csv"))
            .unwrap()
            .names()
            .count(),
        772
    );
}
