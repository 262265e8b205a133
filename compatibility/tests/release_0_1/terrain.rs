use std::io::Cursor;

use proptest::{
    strategy::Strategy,
    test_runner::{Config, TestRunner},
};
use skyridge_terrain::glam::{DVec2, UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use skyridge_terrain::{
    Algorithm, Edges, Edit, Encoding, Generator, Georeference, Heightmap, Hit, Import, ImportError,
    ImportOptions, MAX_CELLS, MAX_SIDE, Reading, SizeError, Voids, alpine, diamond_square, import,
    smooth, testing,
};

use crate::file;

#[test]
fn a_heightmap_is_made_asked_and_edited() {
    let mut map = Heightmap::new(4, 2, vec![10; 8])
        .unwrap()
        .with_offset_and_scale(5.0, 0.5)
        .with_cell_size(vec2(2.0, 3.0))
        .with_edges(Edges::Wrap)
        .smoothed(1);
    assert_eq!(
        (map.width(), map.height(), map.samples()),
        (4_u32, 2_u32, &[10_u16; 8][..])
    );
    assert_eq!(
        (map.offset(), map.scale(), map.altitude_of(2)),
        (5.0_f32, 0.5_f32, 6.0_f32)
    );
    assert_eq!(
        (map.cell_size(), map.extent()),
        (vec2(2.0, 3.0), vec2(8.0, 6.0))
    );
    assert!(match map.edges() {
        Edges::Wrap => true,
        Edges::Clip => false,
    });
    assert_eq!(
        (map.sample_range(), map.altitude_range()),
        (10..=10, 10.0..=10.0)
    );
    assert_eq!(map.sample(-1_i64, 9_i64), 10);
    assert_eq!(
        (map.altitude_at(Vec2::ONE), map.normal_at(Vec2::ONE)),
        (Some(10.0), Some(Vec3::Z))
    );
    let hit: Hit = map
        .first_hit(vec3(1.0, 1.0, 30.0), Vec3::NEG_Z, f32::INFINITY)
        .unwrap();
    assert_eq!((hit.position, hit.distance), (vec3(1.0, 1.0, 10.0), 20.0));
    assert!(map.line_of_sight(hit.position, Vec3::splat(50.0)));
    let edit: Edit = map.edit(Vec2::ZERO, vec2(4.0, 3.0), |_: Vec2, old: f32| old + 1.0);
    assert_eq!(
        (edit.corner, edit.size, edit.rescaled),
        (UVec2::ZERO, uvec2(2, 1), false)
    );

    assert!(matches!(
        Heightmap::new(0, 1, vec![]),
        Err(SizeError::Limits {
            width: 0_u64,
            height: 1_u64,
            ..
        })
    ));
    assert!(matches!(
        Heightmap::new(1, 1, vec![]),
        Err(SizeError::Count {
            width: 1_u32,
            height: 1_u32,
            samples: 0_usize,
            ..
        })
    ));
    const { assert!(MAX_SIDE >= 32_768_u32 && MAX_CELLS >= 1_u64 << 29) };
}

#[test]
fn each_recipe_gives_the_map_that_it_gave() {
    let checksum = |map: &Heightmap| {
        map.samples().iter().fold(0_u32, |sum, &sample| {
            sum.wrapping_mul(31).wrapping_add(sample.into())
        })
    };
    let recipes = [
        Algorithm::DiamondSquare,
        Algorithm::Fbm,
        Algorithm::Ridged,
        Algorithm::Alpine,
    ]
    .map(|algorithm| {
        Generator::new(algorithm, 7)
            .with_size(200)
            .with_roughness(0.6)
            .with_erosion(0.0)
            .with_smoothing(2)
    });
    let Generator {
        algorithm,
        seed,
        size,
        roughness,
        erosion,
        smoothing,
        ..
    } = recipes[1];
    assert_eq!(
        (algorithm, [seed, size, smoothing], [roughness, erosion]),
        (Algorithm::Fbm, [7_u32, 200, 2], [0.6_f32, 0.0])
    );
    let maps = recipes.map(|recipe| recipe.generate_with_progress(|_: f32| ()).unwrap());
    let worn = [
        recipes[1].with_erosion(0.5).generate().unwrap(),
        maps[1].eroded(0.5),
        maps[1].weathered(0.5, 3),
        alpine(2),
    ];
    assert_eq!(
        (maps.each_ref().map(checksum), worn.each_ref().map(checksum)),
        (
            [3428419352, 653092164, 4027006730, 1286205540],
            [3115566814, 3556288551, 4109521283, 3498555317]
        )
    );

    let mut bytes = [0_u8; 16];
    diamond_square(&mut bytes, 1_u32, 128_u8);
    smooth(&mut bytes, &mut [0; 4], Edges::Wrap, 1_u32);
    assert_eq!(bytes[..8], [124, 161, 112, 76, 116, 131, 108, 92]);
}

#[test]
fn files_are_read_and_written() {
    let mut options = ImportOptions::default();
    (options.raw_size, options.big_endian) = (None::<UVec2>, false);
    options.voids = [Voids::Auto, Voids::Fill, Voids::Flat][1];
    let read: Import = import(file("hills.tif"), &options).unwrap();
    assert_eq!(
        (read.format, read.reading, read.voids),
        ("GeoTIFF", Reading::Elevation, 0_u64)
    );
    assert!((0.0_f32..=255.0).contains(read.range.end()));
    assert_eq!(
        [read.notes, read.warnings],
        [Vec::<String>::new(), Vec::new()]
    );
    let place: Georeference = read.georeference.unwrap();
    assert_eq!(
        (place.epsg(), place.ground_cell_size()),
        (None::<u16>, vec2(30.0, 30.0))
    );
    assert_eq!(
        (place.locate(1.0, 2.0), place.lat_lon_at(DVec2::ZERO)),
        (None::<DVec2>, None::<(f64, f64)>)
    );

    let (mut png, mut r16, mut tiff) = (Vec::new(), Vec::new(), Cursor::new(Vec::new()));
    read.heightmap.write_png(&mut png).unwrap();
    read.heightmap.write_r16(&mut r16).unwrap();
    read.heightmap.write_tiff(&mut tiff, Some(&place)).unwrap();
    assert!(png.starts_with(b"\x89PNG") && r16.len() == 2048 && tiff.get_ref().len() > 4096);
    assert_eq!(
        read.heightmap.picture_range(),
        read.heightmap.altitude_range()
    );

    for encoding in [Encoding::TerrainRgb, Encoding::Terrarium] {
        options.encoding = Some(encoding);
        let error: ImportError = import(file("hills.png"), &options).unwrap_err();
        assert!(error.to_string().contains("hills.png"));
    }
}

#[test]
fn a_generator_of_ones_own_is_tested() {
    let config: Config = testing::config(3);
    let mut runner: TestRunner = testing::runner(config.cases);
    let mut sample = |strategy: proptest::strategy::BoxedStrategy<Heightmap>| {
        strategy.new_tree(&mut runner).unwrap().current()
    };
    let recipe = |seed: u32| Generator::new(Algorithm::DiamondSquare, seed).with_size(64);
    let shaped = (testing::sides(), testing::roughnesses()).prop_map(
        move |(side, roughness): (u32, f32)| recipe(1).with_size(side).with_roughness(roughness),
    );
    let recipes = shaped.boxed().prop_union(testing::generators().boxed());
    testing::heights_within(
        &sample(
            recipes
                .prop_map(|recipe| recipe.generate().unwrap())
                .boxed(),
        ),
        0.0..=255.01,
    )
    .unwrap();
    let map = sample(testing::heightmaps().boxed());
    testing::makes_no_new_extreme(&map, &map.clone().smoothed(1)).unwrap();
    let landing = |(map, from, way): (Heightmap, Vec3, Vec3)| {
        map.first_hit(from, way, f32::INFINITY)
            .map_or(Ok(()), |hit| testing::lies_on_surface(&map, hit.position))
    };
    testing::runner(3)
        .run(&testing::rays_onto_maps(), landing)
        .unwrap();

    let map = recipe(1).generate().unwrap();
    testing::is_repeatable(|| recipe(1).generate().unwrap()).unwrap();
    testing::wraps_without_seam(&map).unwrap();
    testing::is_unbiased(64, |seed| recipe(seed).generate().unwrap()).unwrap();
    testing::roughness_is_ordered(|roughness| {
        recipe(1).with_roughness(roughness).generate().unwrap()
    })
    .unwrap();
    testing::keeps_the_mean(&map, &map.clone().smoothed(1), 1).unwrap();
    assert!(testing::measured_roughness(&map) > 0.0_f64);
}
