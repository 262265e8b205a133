//! PMTiles, from a small writer of the tests' own.

use std::io::Write;

use flate2::write::GzEncoder;
use skyridge_tiles::{Error, Tiles};

/// An ID, a run length, an offset and a length.
type Entry = [u64; 4];

fn directory(entries: &[Entry]) -> Vec<u8> {
    let before = |i: usize| i.checked_sub(1).map(|i| entries[i]);
    let mut numbers = vec![entries.len() as u64];
    numbers.extend((0..entries.len()).map(|i| entries[i][0] - before(i).map_or(0, |e| e[0])));
    numbers.extend(entries.iter().map(|entry| entry[1]));
    numbers.extend(entries.iter().map(|entry| entry[3]));
    numbers.extend(entries.iter().enumerate().map(|(i, entry)| {
        if before(i).is_some_and(|e| e[2] + e[3] == entry[2]) {
            0
        } else {
            entry[2] + 1
        }
    }));
    let mut bytes = Vec::new();
    for mut number in numbers {
        while number >= 128 {
            bytes.push(number as u8 | 128);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The sections are the root, the metadata, the leaves and the tiles.
fn archive(compression: u8, sections: [&[u8]; 4]) -> Vec<u8> {
    let mut bytes = b"PMTiles\x03".to_vec();
    let mut offset = 127;
    for length in sections.map(|section| section.len() as u64) {
        bytes.extend([offset, length].map(u64::to_le_bytes).concat());
        offset += length;
    }
    bytes.resize(127, 0);
    bytes[97..100].copy_from_slice(&[compression, compression, 2]);
    [bytes, sections.concat()].concat()
}

/// Zoom 0 is `a`. Through a leaf, the west of zoom 1 is `b`, and its north-east is `a`.
fn sound(compression: u8) -> Vec<u8> {
    let pack = |bytes: &[u8]| {
        if compression == 2 {
            gzip(bytes)
        } else {
            bytes.to_vec()
        }
    };
    let (a, b) = (pack(b"a"), pack(b"b"));
    let length = a.len() as u64;
    let leaf = pack(&directory(&[[1, 2, length, length], [4, 1, 0, length]]));
    let root = pack(&directory(&[
        [0, 1, 0, length],
        [1, 0, 0, leaf.len() as u64],
    ]));
    let metadata = pack(br#"{"encoding": "terrarium"}"#);
    archive(compression, [&root, &metadata, &leaf, &[a, b].concat()])
}

fn read<T>(bytes: &[u8], read: impl Fn(Tiles) -> Result<T, Error>) -> Result<T, Error> {
    let mut file = tempfile::NamedTempFile::with_suffix(".pmtiles").unwrap();
    file.write_all(bytes).unwrap();
    read(Tiles::open(file.path())?)
}

fn examples(tiles: Tiles) -> Result<Vec<Option<Vec<u8>>>, Error> {
    tiles
        .zooms()
        .iter()
        .map(|z| tiles.get(z.zoom, z.example[0], z.example[1]))
        .collect()
}

#[test]
fn leaves_and_runs_are_read_with_gzip_and_without() {
    for compression in [1, 2] {
        let check = |tiles: Tiles| {
            assert_eq!(
                (tiles.format(), tiles.encoding()),
                ("PMTiles", Some("terrarium"))
            );
            let counts: Vec<_> = tiles.zooms().iter().map(|z| (z.zoom, z.count)).collect();
            assert_eq!(counts, [(0, 1), (1, 3)]);
            let places = [
                (0, 0, 0),
                (1, 0, 0),
                (1, 0, 1),
                (1, 1, 0),
                (1, 1, 1),
                (2, 0, 0),
            ];
            Ok(places.map(|(zoom, x, y)| tiles.get(zoom, x, y).unwrap().map(|bytes| bytes[0])))
        };
        let (a, b) = (Some(b'a'), Some(b'b'));
        assert_eq!(
            read(&sound(compression), check).unwrap(),
            [a, b, b, a, None, None]
        );
    }
}

#[test]
fn a_run_through_every_zoom_is_not_visited_tile_by_tile() {
    let bytes = archive(1, [&directory(&[[0, u64::MAX / 3, 0, 1]]), b"", b"", b"a"]);
    let zooms = read(&bytes, |tiles| Ok(tiles.zooms().to_vec())).unwrap();
    assert!(
        zooms
            .iter()
            .all(|level| level.count == 1 << (2 * level.zoom))
    );
    assert_eq!(
        read(&bytes, examples).unwrap(),
        vec![Some(b"a".to_vec()); 32]
    );
}

#[test]
fn bad_archives_say_what_is_wrong() {
    let changed = |place: usize, value| {
        let mut bytes = sound(1);
        bytes[place] = value;
        bytes
    };
    let plain = |root: &[Entry], leaves: &[u8]| archive(1, [&directory(root), b"", leaves, b"a"]);
    let (one, to_itself) = (directory(&[[5, 1, 0, 1]]), directory(&[[0, 0, 0, 5]]));
    let bomb = gzip(&vec![0; 33 << 20]);
    let to_bomb = gzip(&directory(&[[0, 1, 0, bomb.len() as u64]]));
    for (bytes, cause) in [
        (changed(0, b'X'), "is not a PMTiles file"),
        (changed(7, 4), "only version 3"),
        (changed(97, 3), "Brotli"),
        (changed(99, 1), "vector tiles"),
        (plain(&[], b""), "has no tiles"),
        (plain(&[[0, 0, 0, 5]], &to_itself), "damaged directory"),
        (
            plain(&[[0, 0, 0, 5], [1, 0, 0, 5]], &one),
            "damaged directory",
        ),
        (
            plain(&[[0, 2, 0, 1], [1, 1, 0, 1]], b""),
            "damaged directory",
        ),
        (plain(&[[0, u64::MAX, 0, 1]], b""), "damaged directory"),
        (plain(&[[0, 1, 1, 1]], b""), "damaged directory"),
        (
            archive(1, [b"\xff\xff\xff\xff\x7f", b"", b"", b""]),
            "damaged directory",
        ),
        (archive(1, [&one, b"{", b"", b"a"]), "damaged metadata"),
        (archive(2, [&bomb, b"", b"", b""]), "larger than 32 MB"),
        (archive(2, [&to_bomb, b"", b"", &bomb]), "larger than 32 MB"),
    ] {
        let message = read(&bytes, examples).unwrap_err().to_string();
        assert!(message.contains(cause), "{message} lacks {cause}");
    }
}

#[test]
fn leaves_cannot_unpack_to_far_more_than_the_file() {
    let leaf = gzip(&[directory(&[[0, 1, 0, 1]]), vec![0; 30 << 20]].concat());
    let root = gzip(&directory(&[[0, 0, 0, leaf.len() as u64]]));
    let error = read(&archive(2, [&root, b"", &leaf, b"a"]), examples).unwrap_err();
    assert!(
        error.to_string().contains("far larger than the file"),
        "{error}"
    );
}

#[test]
fn a_cut_is_refused_and_a_changed_byte_leaves_the_examples_true() {
    for whole in [sound(1), sound(2)] {
        for place in 0..whole.len() {
            assert!(read(&whole[..place], examples).is_err());
            for value in [0, 1, 2, 0x7f, 0x80, 0xff] {
                let mut bytes = whole.clone();
                bytes[place] = value;
                let found = read(&bytes, examples).unwrap_or_default();
                assert!(found.iter().all(Option::is_some), "{value} at {place}");
            }
        }
    }
}
