//! A saved TIFF gives back the very map.

use std::io::Cursor;

use glam::Vec2;
use proptest::prelude::*;
use skyridge_terrain::{Heightmap, testing};

use crate::files::read;

fn saved(map: &Heightmap) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    map.write_tiff(&mut bytes, None).unwrap();
    bytes.into_inner()
}

fn magnitudes(powers: std::ops::Range<f32>) -> impl Strategy<Value = f32> {
    powers.prop_map(|power| 10_f32.powf(power))
}

proptest! {
    #![proptest_config(testing::config(400))]

    #[test]
    fn with_its_edges_edits_and_any_scale(
        map in testing::heightmaps(),
        offset in prop_oneof![Just(0.0), magnitudes(-12.0..12.0), magnitudes(-12.0..12.0).prop_map(|size| -size)],
        scale in magnitudes(-20.0..12.0),
        cell in [magnitudes(-6.0..6.0), magnitudes(-6.0..6.0)],
        edits in prop::collection::vec((0_f32..1.0, -1e5_f32..1e5), 0..3),
    ) {
        // Any finer, and not even float64 tells the altitudes apart.
        let scale = scale.max(offset.abs() * 1e-14);
        let mut map = map.with_offset_and_scale(offset, scale).with_cell_size(cell.into());
        for (share, steps) in edits {
            map.edit(Vec2::ZERO, map.extent() * share, |_, old| old + steps * scale);
        }
        let back = read("a.tif", saved(&map)).unwrap();
        prop_assert_eq!((back.heightmap, back.diagnostics), (map, vec![]));
    }
}

#[test]
fn a_changed_cell_or_a_later_version_is_read_as_plain_elevation() {
    let map = Heightmap::new(2, 1, vec![257, 514]).unwrap();
    let changed = |old: &[u8], new: &[u8]| {
        let mut bytes = saved(&map);
        let at = bytes
            .windows(old.len())
            .position(|window| window == old)
            .unwrap();
        bytes[at..][..new.len()].copy_from_slice(new);
        read("a.tif", bytes).unwrap()
    };
    let edited = changed(&map.altitude_of(514).to_le_bytes(), &900_f32.to_le_bytes());
    assert_eq!(*edited.range.end(), 900.0);
    let later = changed(b"HEIGHTMAP\">1", b"HEIGHTMAP\">2");
    assert!(later.range == map.altitude_range() && later.heightmap != map);
}
