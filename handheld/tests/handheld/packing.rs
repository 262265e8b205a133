use glam::Vec2;
use skyridge_handheld::host::{Handheld, Options, Packed, TO_FREE_FLIGHT};
use skyridge_handheld::{Buttons, Cartridge, Device, PackError};
use skyridge_terrain::{Edges, Heightmap};
use skyridge_textures::Picture;

use crate::{ART, map};

fn pack(map: &Heightmap, change: impl FnOnce(&mut Options)) -> Packed {
    let mut options = Options::default();
    change(&mut options);
    Packed::new(Device::Gba, map, &options, &ART)
}

/// How many cells high the land's 255 levels are.
fn relief(packed: &Packed) -> f64 {
    255.0 * 65_536.0 / f64::from(packed.open().levels_per_cell().to_bits())
}

/// A slope from 0 in the west to 863 in the east, on cells that are 10 by 40: 8,640 by 4,320 units.
fn slope() -> Heightmap {
    map(864, 108, |x, _| x).with_cell_size(Vec2::new(10.0, 40.0))
}

#[test]
fn the_land_keeps_its_proportions_uses_all_levels_and_slopes_down_at_its_edges() {
    let packed = pack(&slope(), |options| options.exaggeration = Some(1.0));
    assert!(packed.notes().is_empty());
    // 216 cells of 40 units across, and half as many down.
    assert!(
        (relief(&packed) - 860.0 / 40.0).abs() < 0.05,
        "{}",
        relief(&packed)
    );
    let rows = packed.open().heights().as_chunks::<256>().0;
    assert_eq!(
        [rows[128][20], rows[128][128], rows[128][235]],
        [0, 128, 255]
    );
    assert_eq!(rows.iter().filter(|row| row[235] == 255).count(), 108);
    assert!(rows[128][235..].is_sorted_by(|high, low| high >= low && high - low < 48));
    assert!(rows.iter().all(|row| row[0] == 0 && row[255] == 0) && rows[0] == [0; 256]);
}

#[test]
fn exaggeration_is_as_asked_or_comes_with_a_note() {
    let doubled = pack(&slope(), |options| options.exaggeration = Some(2.0));
    assert!((relief(&doubled) - 43.0).abs() < 0.1 && doubled.notes().is_empty());
    let automatic = pack(&slope(), |_| ());
    assert!((relief(&automatic) - 48.0).abs() < 0.1);
    assert!(
        automatic.notes()[0]
            .to_string()
            .contains("multiplied by 2.2"),
        "{:?}",
        automatic.notes()
    );
}

#[test]
fn a_wrapping_map_of_the_devices_size_is_kept_as_it_is() {
    let height = |x: u32, y: u32| (x * 7 + y * 3) % 256;
    let packed = pack(&map(256, 256, height).with_edges(Edges::Wrap), |_| ());
    let expected = (0..1 << 16).map(|cell| height(cell % 256, cell / 256) as u8);
    assert!(expected.eq(packed.open().heights().iter().copied()));
}

#[test]
fn water_lies_level_and_the_altimeter_keeps_the_worlds_units() {
    let packed = pack(&slope(), |options| options.water = Some(432.0));
    let pack = packed.open();
    assert!(
        pack.heights()[128 * 256..][..128]
            .iter()
            .all(|&level| level == 0)
    );
    let mut handheld = Handheld::default();
    let game = handheld.switch_on(packed.cartridge());
    let levels =
        f64::from((game.aircraft().altitude * pack.levels_per_cell()).to_bits()) / 65_536.0;
    assert!((f64::from(game.altitude()) - (432.0 + levels / 255.0 * 429.5)).abs() < 2.0);
}

#[test]
fn a_colour_map_of_any_size_keeps_its_colours_unless_it_is_lit() {
    let colors = Picture::from_rgba(3, 1, vec![[200, 40, 120, 255]; 3]).unwrap();
    let foreground = |light_colors: bool| {
        let mut options = Options::default();
        (options.colors, options.light_colors) = (Some(&colors), light_colors);
        options.sun = [90.0, 2.0];
        let screen = Packed::new(Device::Gba, &slope(), &options, &ART).preview(&ART, false);
        let exact = |pixel: [u8; 4]| {
            pixel[0].abs_diff(200) < 12 && pixel[1].abs_diff(40) < 12 && pixel[2].abs_diff(120) < 12
        };
        screen.row(159).filter(|&pixel| exact(pixel)).count()
    };
    assert_eq!(foreground(false), 240);
    assert!(foreground(true) < 240);
}

#[test]
fn odd_maps_can_be_flown_on_both_devices() {
    let huge = map(2, 2, |x, _| x * 60_000).with_offset_and_scale(-3e9, 1e5);
    let maps = [
        map(1, 1, |_, _| 7),
        map(3000, 1, |x, _| x % 9).with_edges(Edges::Wrap),
        huge,
    ];
    for (map, device) in maps
        .iter()
        .zip([Device::OdroidGo, Device::Gba, Device::Gba])
    {
        let mut options = Options::default();
        options.water = Some(8.0);
        let packed = Packed::new(device, map, &options, &ART);
        let mut handheld = Handheld::default();
        let mut game = handheld.switch_on(packed.cartridge());
        TO_FREE_FLIGHT
            .into_iter()
            .for_each(|buttons| game.update(buttons));
        (0..300).for_each(|_| game.update(Buttons::UP));
        let screen = skyridge_handheld::host::screen(&game, &ART);
        assert_ne!(screen[0], screen[screen.len() * 7 / 8]);
    }
}

#[test]
fn a_device_refuses_a_pack_that_is_changed_cut_or_for_the_other() {
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(pack(&slope(), |_| ()).bytes());
    assert!(Cartridge::open(Device::Gba, &words).is_ok());
    assert_eq!(
        Cartridge::open(Device::OdroidGo, &words).err(),
        Some(PackError::Foreign)
    );
    for place in (0..12)
        .chain((12..words.len()).step_by(997))
        .chain([words.len() - 1])
    {
        let mut changed = words.clone();
        changed[place] ^= 1 << (place % 32);
        for damaged in [
            &changed,
            &words[..place.max(1)],
            &[&words[..], &changed].concat(),
        ] {
            assert_eq!(
                Cartridge::open(Device::Gba, damaged).err(),
                Some(PackError::Damaged)
            );
        }
    }
}
