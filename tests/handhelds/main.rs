//! `skyridge pack` and `skyridge render --device`, run as users run them. xtask's tests run
//! packed worlds in the emulators.

use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use skyridge_handheld::Device;
use skyridge_handheld::host::{Art, Firmware, Options, Packed};
use skyridge_terrain::Heightmap;
use tempfile::TempDir;

fn art() -> Art {
    Art::built_in()
}

/// Holds hill.png, a cone 40 units high on 120x60 cells, and firmware with a flat world.
struct Folder(TempDir);

impl Folder {
    fn new(device: Device) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let cone =
            |x: u32, y: u32| 40_u32.saturating_sub(2 * x.abs_diff(60).max(y.abs_diff(30))) + x / 60;
        let hill = image::GrayImage::from_fn(120, 60, |x, y| [cone(x, y).min(40) as u8].into());
        hill.save(folder.0.path().join("hill.png")).unwrap();

        let flat = Packed::new(
            device,
            &Heightmap::new(1, 1, vec![0]).unwrap(),
            &Options::default(),
            &art(),
        );
        let firmware = Firmware::built_in(device)
            .with_worlds(&[flat], &art())
            .unwrap();
        fs::write(folder.0.path().join("firmware"), firmware).unwrap();
        folder
    }

    /// Returns what it says on standard error.
    #[track_caller]
    fn run(&self, code: i32, arguments: &str) -> String {
        let mut command = cargo_bin_cmd!("skyridge");
        let run = command
            .current_dir(&self.0)
            .args(arguments.split(' '))
            .assert()
            .code(code);
        String::from_utf8_lossy(&run.get_output().stderr).into()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn worlds(&self, name: &str) -> Vec<Packed> {
        Firmware::read(&self.read(name)).unwrap().worlds().unwrap()
    }

    fn world(&self, name: &str) -> Packed {
        self.worlds(name).remove(0)
    }

    fn names(&self, name: &str) -> Vec<String> {
        self.worlds(name)
            .iter()
            .map(|world| String::from_utf8_lossy(world.open().name()).into())
            .collect()
    }
}

/// How many cells high the land's 255 levels are.
fn relief(world: &Packed) -> f64 {
    255.0 * 65_536.0 / f64::from(world.open().levels_per_cell().to_bits())
}

#[test]
fn the_preview_is_the_screen_of_the_packed_firmware() {
    for (device, name) in [(Device::Gba, "gba"), (Device::OdroidGo, "odroid-go")] {
        let folder = Folder::new(device);
        folder.run(0, "pack hill.png --water 3 --firmware firmware -o packed");
        folder.run(
            0,
            &format!("render hill.png --water 3 --device {name} -o screen.png"),
        );
        let shown = image::load_from_memory(&folder.read("screen.png"))
            .unwrap()
            .into_rgba8();
        assert_eq!(
            [shown.width(), shown.height()].map(|side| side as usize),
            device.screen()
        );
        let preview = |name: &str| folder.world(name).preview(&art(), true).to_rgba().concat();
        assert!(*shown == preview("packed") && *shown != preview("firmware"));
    }
}

#[test]
fn packing_packed_firmware_replaces_its_world() {
    for device in [Device::Gba, Device::OdroidGo] {
        let folder = Folder::new(device);
        folder.run(0, "pack hill.png --water 20 --firmware firmware -o first");
        folder.run(0, "pack hill.png --firmware first -o second");
        folder.run(0, "pack hill.png --firmware firmware -o direct");
        assert!(
            folder.read("second") == folder.read("direct")
                && folder.read("second") != folder.read("first")
        );
    }
}

#[test]
fn the_outputs_name_chooses_the_built_in_firmware_and_several_worlds_make_one_cartridge() {
    let folder = Folder::new(Device::Gba);
    folder.run(0, "new my_lakes");
    for (name, device) in [("mine.GBA", Device::Gba), ("mine.fw", Device::OdroidGo)] {
        folder.run(
            0,
            &format!("pack hill.png hill.png my_lakes/world.toml --name Grünhügel -o {name}"),
        );
        assert_eq!(Firmware::read(&folder.read(name)).unwrap().device(), device);
        assert_eq!(folder.names(name), ["GRUNHUGEL", "HILL", "MY LAKES"]);
    }
    let nine = format!("pack {}-o nine.gba", "hill.png ".repeat(9));
    for (arguments, cause) in [
        ("pack hill.png -o mine.bin", ".gba for the Game Boy Advance"),
        (&nine, "9 worlds, and the firmware takes 8"),
        ("pack hill.png --name A --name B -o two.gba", "--name"),
        ("pack mine.fw -o other.gba", "packed for the Odroid Go"),
    ] {
        let said = folder.run(1, arguments);
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_rom_of_release_0_1_gives_its_world_to_a_new_one_or_takes_one_world() {
    let folder = Folder::new(Device::Gba);
    let old = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("compatibility/tests/release_0_1/files/packed.gba");
    fs::copy(old, folder.0.path().join("old.gba")).unwrap();
    folder.run(0, "pack old.gba hill.png -o new.gba");
    assert!(
        folder.names("new.gba") == ["MY WORLD", "HILL"]
            && folder.world("new.gba").bytes() == folder.world("old.gba").bytes()
    );
    folder.run(0, "pack hill.png --firmware old.gba -o mixed.gba");
    assert!(
        folder.world("mixed.gba").open().heights() == folder.worlds("new.gba")[1].open().heights()
    );
    assert!(
        folder
            .run(1, "pack hill.png hill.png --firmware old.gba -o mixed.gba")
            .contains("without --firmware")
    );
}

#[test]
fn a_world_files_materials_haze_and_sprites_reach_the_screen() {
    let folder = Folder::new(Device::Gba);
    image::RgbImage::from_pixel(8, 8, [230, 0, 230].into())
        .save(folder.0.path().join("magenta.png"))
        .unwrap();
    let magenta = |settings: &str, flags: &str| {
        fs::write(
            folder.0.path().join("world.toml"),
            format!("version = 1\n[terrain]\nfile = 'hill.png'\n{settings}"),
        )
        .unwrap();
        folder.run(
            0,
            &format!("render world.toml --device gba {flags}-o screen.png"),
        );
        let screen = image::load_from_memory(&folder.read("screen.png"))
            .unwrap()
            .into_rgb8();
        screen
            .pixels()
            .filter(|pixel| pixel[0].min(pixel[2]) > pixel[1].saturating_add(50))
            .count()
    };
    let (bare, grass) = (magenta("", ""), "[materials]\ngrass = 'magenta.png'");
    assert!(
        magenta(grass, "") > bare + 3000
            && magenta(grass, "--haze 10 ") < magenta(grass, "") * 3 / 4
    );
    assert!(
        magenta(
            "[[sprites]]\nfile = 'magenta.png'\nheight = 99\nat = [240, 120]",
            "--cell-size 4 --exaggerate 1 "
        ) > bare + 200
    );
}

#[test]
fn exaggerate_counts_once_and_silences_the_note() {
    let folder = Folder::new(Device::Gba);
    let pack = |flags: &str| {
        let said = folder.run(
            0,
            &format!(
                "pack hill.png --edges clip --cell-size 10 {flags}--firmware firmware -o packed"
            ),
        );
        (
            relief(&folder.world("packed")),
            said.contains("heights were multiplied"),
        )
    };
    // 216 cells are 1,200 units, and the summit is 40 units high.
    for (flags, expected) in [("--exaggerate 1 ", 7.2), ("--exaggerate 3 ", 21.6)] {
        let (relief, noted) = pack(flags);
        assert!(
            (relief / expected - 1.0).abs() < 0.02 && !noted,
            "{flags}{relief}"
        );
    }
    let (relief, noted) = pack("");
    assert!(relief > 21.6 && noted);
}

#[test]
fn wrong_firmware_is_named_and_the_old_output_survives() {
    let folder = Folder::new(Device::OdroidGo);
    let files = [
        ("cut.fw", &folder.read("firmware")[..9000]),
        ("other.gba", &[0x96; 4000]),
        ("empty", &[]),
        ("packed", b"old"),
    ];
    for (name, bytes) in files {
        fs::write(folder.0.path().join(name), bytes).unwrap();
    }
    let causes = [
        ("cut.fw", "cut off"),
        ("other.gba", "not Skyridge's"),
        ("empty", "neither"),
        ("missing", "missing"),
    ];
    for (name, cause) in causes {
        let said = folder.run(1, &format!("pack hill.png --firmware {name} -o packed"));
        assert!(said.contains(name) && said.contains(cause), "{said}");
    }
    assert_eq!(folder.read("packed"), b"old");

    let before = folder.read("firmware");
    let mut onto_itself = cargo_bin_cmd!("skyridge");
    onto_itself
        .current_dir(&folder.0)
        .args("pack hill.png --firmware firmware -o firmware".split(' '));
    onto_itself.assert().failure();
    assert!(folder.read("firmware") == before);
}

#[test]
#[ignore = "needs SKYRIDGE_TEST_DATA"]
fn k2_is_a_mountain_of_all_256_levels_that_slopes_down_to_the_edges() {
    let folder = Folder::new(Device::Gba);
    let k2 = Path::new(&std::env::var_os("SKYRIDGE_TEST_DATA").unwrap())
        .join("elevation/baltoro_k2.tif");
    fs::copy(k2, folder.0.path().join("k2.tif")).unwrap();
    assert!(
        folder
            .run(0, "pack k2.tif -o k2.gba")
            .contains("--exaggerate 1")
    );
    let world = folder.world("k2.gba");
    let heights = world.open().heights();
    assert!(relief(&world) > 25.0 && heights.contains(&0) && heights.contains(&255));
    assert!((0..256).all(|along| heights[along] == 0 && heights[along * 256] == 0));
}
