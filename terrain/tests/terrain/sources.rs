//! Our sources under the checks that users run on theirs.

use glam::DVec2;
use proptest::prelude::*;
use skyridge_terrain::ImportOptions;
use skyridge_terrain::source::*;
use skyridge_terrain::testing::{areas, is_same_however_asked, levels_agree, runner};

fn passes(
    source: &dyn HeightSource,
    plane: MapPlane,
    reach: f64,
    slack: f32,
) -> Result<(), String> {
    let check = |area: Area| {
        is_same_however_asked(source, &area).and_then(|()| levels_agree(source, &area, slack))
    };
    runner(48)
        .run(&areas(plane, source.cell_size(40.0), reach), check)
        .map_err(|failure| failure.to_string())
}

#[test]
fn endless_land_passes_far_from_its_origin_and_never_repeats() {
    passes(&Endless::new(9), MapPlane::FLAT, 1e8, 0.1).unwrap();
    let at = |seed: u32, cells: i64| {
        Area::new(MapPlane::FLAT, 8.0, [cells, 0].into(), [8, 8].into())
            .read(&Endless::new(seed))
            .unwrap()
    };
    assert!((6..40).all(|power| at(9, 1 << power) != at(9, 0)) && at(9, 0) != at(10, 0));
}

#[test]
fn a_mosaic_with_voids_edges_and_finer_data_passes() {
    let folder = tempfile::tempdir().unwrap();
    for (name, [south, west], step, lift) in [
        ("a", [40.0, 10.0], 0.001, 0.0),
        ("b", [40.0, 10.06], 0.001, 3.0),
        ("c", [40.02, 10.05], 0.0002, 20.0),
    ] {
        let height = |cell: i32| {
            let place = DVec2::new(west, south)
                + DVec2::new(f64::from(cell % 60), f64::from(59 - cell / 60)) * step;
            let is_void = (20..29).contains(&(cell % 60)) && (30..42).contains(&(cell / 60));
            format!(
                "{} ",
                if is_void {
                    -9999.0
                } else {
                    600.0 + lift + 200.0 * (place.x * 90.0).sin() * (place.y * 70.0).cos()
                }
            )
        };
        let header = format!(
            "ncols 60\nnrows 60\nxllcorner {west}\nyllcorner {south}\ncellsize {step}\nNODATA_value -9999\n"
        );
        std::fs::write(
            folder.path().join(format!("{name}.asc")),
            header + &(0..3600).map(height).collect::<String>(),
        )
        .unwrap();
    }
    let mosaic = Mosaic::open(&[folder.path().into()], &ImportOptions::default(), 1 << 20).unwrap();
    passes(
        &mosaic,
        MapPlane::touching(Planet::EARTH, 40.03, 10.06),
        4000.0,
        1.0,
    )
    .unwrap();
}

struct Faulty(fn(&Area, DVec2) -> f64);

impl HeightSource for Faulty {
    fn cell_size(&self, _: f64) -> f64 {
        10.0
    }

    fn heights(&self, area: &Area, heights: &mut [f32]) -> Result<(), SourceError> {
        heights
            .iter_mut()
            .zip(area.centres())
            .for_each(|(height, cell)| *height = self.0(area, cell) as f32);
        Ok(())
    }
}

#[test]
fn the_checks_catch_a_source_that_counts_from_its_rectangle_or_in_cells() {
    let failure = |height| {
        passes(&Faulty(height), MapPlane::FLAT, 1e4, 0.1)
            .err()
            .unwrap_or_default()
    };
    assert_eq!(failure(|area, cell| area.position(cell).x / 10.0), "");
    assert!(failure(|area, cell| cell.x - area.corner().x as f64).contains("in one rectangle"));
    assert!(failure(|_, cell| cell.x).contains("from those under them"));
}

proptest! {
    #![proptest_config(skyridge_terrain::testing::config(256))]

    #[test]
    fn a_plane_gives_back_the_place_of_a_position(latitude in -85.0..85.0, longitude in -180.0..180.0, position in [-2e6..2e6, -2e6..2e6]) {
        let plane = MapPlane::touching(Planet::EARTH, latitude, longitude);
        let (latitude, longitude) = plane.lat_lon_at(position.into()).unwrap();
        prop_assert!(plane.position_at(latitude, longitude).unwrap().distance(position.into()) < 0.001);
    }
}
