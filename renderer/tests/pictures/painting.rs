//! Paint, clearings and saves.

use glam::{Vec2, vec2, vec3};
use skyridge_renderer::{
    Camera, Material, ModelInstance, Plants, PointLight, Renderer, Scatter, Scene, Sun,
};
use skyridge_terrain::Edges;

use crate::solids::{meadow, model_of, ring, seen};
use crate::support::{STYLES, Shot, covered, hills, lakeland, painted, renderer, square};

const CENTRE: Vec2 = vec2(100.0, 100.0);

fn over(place: Vec2) -> Camera {
    Camera::new(place.extend(110.0)).with_look(0.0, -90.0, 0.0)
}

#[test]
fn paint_shows_and_reads_back_on_any_land() {
    let mapped = |alpha: u8| {
        let mut scene = covered(hills());
        scene.set_color_map(Some(&painted(128, 128, |_, _| [60, 120, 60, alpha])));
        scene
    };
    for (number, mut scene) in [
        Scene::new(hills()),
        covered(hills()),
        mapped(255),
        mapped(0),
    ]
    .into_iter()
    .enumerate()
    {
        // Across both seams.
        let (place, beside, mut renderers) = (
            vec2(1.0, 255.0),
            vec2(30.0, 255.0),
            STYLES.map(|style| renderer(style, false)),
        );
        let take = |renderer: &mut Renderer, scene: &Scene| {
            Shot::take(renderer, scene, &over(place), 0.0, [101, 101]).pixels
        };
        renderers
            .iter_mut()
            .for_each(|renderer| drop(take(renderer, &scene)));
        let before = scene.color_at(beside).unwrap();
        scene.paint(place - 40.0, place + 40.0, |at, old| {
            if at.distance(place) < 9.0 {
                [200, 20, 180]
            } else {
                old
            }
        });
        assert_eq!(
            [place, place + vec2(-5.0, 5.0), beside].map(|place| scene.color_at(place)),
            [[200, 20, 180], [200, 20, 180], before].map(Some)
        );
        scene.paint(beside - 3.0, beside + 3.0, |_, old| {
            old.map(|channel| channel / 2)
        });
        assert_eq!(
            scene.color_at(beside),
            Some(before.map(|channel| channel / 2)),
            "{number}"
        );
        for used in &mut renderers {
            let pixels = take(used, &scene);
            let [red, green, ..] = pixels[101 * 101 / 2];
            assert!(
                red > green.saturating_add(30),
                "{number}, {:?}: {red}, {green}",
                used.style
            );
            assert!(
                pixels == take(&mut renderer(used.style, false), &scene),
                "{number}, {:?}",
                used.style
            );
        }
    }
}

#[test]
fn a_material_is_painted_read_back_and_taken_off() {
    let mut scene = meadow(true);
    assert_eq!(
        [CENTRE, vec2(40.0, 100.0), vec2(-5.0, 0.0)].map(|place| scene.material_at(place)),
        [Some(Material::Grass), Some(Material::Rock), None]
    );
    scene.set_sun(Sun::new(90.0, 50.0));
    let look = |scene: &Scene| {
        STYLES.map(|style| seen(scene, &over(CENTRE), style, 0.0, CENTRE.extend(0.0)))
    };
    let (green, count) = (look(&scene), scene.edit_count());
    scene.paint(CENTRE - 5.0, CENTRE + 5.0, |_, _| [255, 0, 0]);
    for material in [
        Material::Rock,
        Material::Sand,
        Material::Forest,
        Material::Snow,
    ] {
        scene.paint_material(CENTRE - 8.0, CENTRE + 8.0, |_, _| Some(material));
        assert_eq!(
            [CENTRE, CENTRE + 12.0].map(|place| scene.material_at(place)),
            [Some(material), Some(Material::Grass)]
        );
    }
    assert!(
        look(&scene).iter().all(|pixel| pixel[2] > 190) && scene.color_at(CENTRE).unwrap()[2] > 190
    );
    let [from, to] = scene.edited_since(count).unwrap();
    assert!(
        from.distance(CENTRE - 8.0) < 1.0
            && to.distance(CENTRE + 8.0) < 1.0
            && scene.edited_since(scene.edit_count()).is_none()
    );
    scene.paint_material(CENTRE - 9.0, CENTRE + 9.0, |_, old| {
        old.filter(|&old| old != Material::Snow)
    });
    assert_eq!(look(&scene), green);
}

#[test]
fn trees_are_listed_removed_and_kept_away() {
    let mut scene = meadow(false);
    let sprite = scene.add_sprite(&square([255, 0, 255, 255]));
    let rule = Scatter::new(sprite, 4000, 3.0);
    assert_eq!(
        scene.scatter(&rule),
        scene.scattered_within(CENTRE, f32::INFINITY).len()
    );
    let (all, near) = (
        scene.scattered_within(CENTRE, 1e6),
        scene.scattered_within(CENTRE, 30.0),
    );
    assert_eq!(
        near.len(),
        all.iter()
            .filter(|tree| tree.position.truncate().distance(CENTRE) <= 30.0)
            .count()
    );
    let shows_trees = |scene: &Scene| {
        let shot = Shot::take(
            &mut Renderer::new(),
            scene,
            &over(CENTRE).with_fov(18.0),
            0.0,
            [100, 100],
        );
        shot.pixels
            .iter()
            .any(|pixel| pixel[0] > pixel[1].saturating_add(40))
    };
    assert!(near.len() > 100 && shows_trees(&scene));
    assert_eq!(scene.remove_scattered(CENTRE, 30.0), near.len());
    assert!(
        !shows_trees(&scene) && scene.scattered_within(CENTRE, 1e6).len() == all.len() - near.len()
    );
    assert_eq!(scene.scatter(&rule), all.len());
    assert_eq!(scene.keep_clear(CENTRE, 30.0), near.len());
    assert_eq!(scene.scatter(&rule), all.len() - near.len());
}

#[test]
fn plants_follow_clearings_paint_and_edits_as_a_new_renderer_has_them() {
    let (mut scene, mut used) = (meadow(false), Renderer::new());
    let sprite = scene.add_sprite(&square([90, 200, 90, 255]));
    let mut materials = scene.materials().unwrap().clone();
    materials.crags = 1.0;
    scene.set_materials(Some(materials));
    scene.set_plants(&[Plants::new(vec![sprite], 2.0, Material::Grass)]);
    let camera = Camera::new(vec3(100.0, 125.0, 14.0)).with_look(0.0, -30.0, 0.0);
    let take = |renderer: &mut Renderer, scene: &Scene| {
        Shot::take(renderer, scene, &camera, 0.0, [800, 500]).pixels
    };
    let places = [CENTRE, vec2(88.0, 104.0), vec2(112.0, 104.0)];
    assert!(
        places
            .iter()
            .all(|&place| scene.plants_within(place, 4.0, 0.0).len() > 20)
            && scene.plants_within(CENTRE, 4.0, 3.0).is_empty()
    );
    let changes: [&dyn Fn(&mut Scene); 3] = [
        &|scene| _ = scene.keep_clear(CENTRE, 5.0),
        &|scene| {
            scene.paint_material(places[1] - 6.0, places[1] + 6.0, |_, _| {
                Some(Material::Sand)
            })
        },
        &|scene| {
            scene.edit(places[2] - 6.0, places[2] + 6.0, |at, old| {
                old + (6.0 - at.distance(places[2])).max(0.0) / 4.0
            })
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let before = take(&mut used, &scene);
        change(&mut scene);
        let after = take(&mut used, &scene);
        assert!(after != before, "change {number} does not show");
        let new = take(&mut Renderer::new(), &scene);
        let stale = after.iter().zip(&new).filter(|(used, new)| used != new);
        assert_eq!(stale.count(), 0, "after change {number}");
    }
    assert!(
        places[..2]
            .iter()
            .all(|&place| scene.plants_within(place, 4.0, 0.0).is_empty())
    );
}

fn world(has_color_map: bool) -> Scene {
    let mut scene = lakeland(Edges::Wrap);
    scene.set_color_map(
        has_color_map
            .then(|| painted(64, 64, |x, y| [4 * x as u8, 4 * y as u8, 90, 255]))
            .as_ref(),
    );
    let model = scene.add_model(&model_of([ring(8, [220, 90, 40])]));
    scene
        .instances_mut()
        .push(ModelInstance::standing(model, vec2(120.0, 110.0)));
    scene
}

fn played(has_color_map: bool) -> Scene {
    let mut scene = world(has_color_map);
    scene.edit(CENTRE - 20.0, CENTRE + 20.0, |at, old| {
        old + 5.0 * (20.0 - at.distance(CENTRE)).max(0.0)
    });
    scene.paint(vec2(120.0, 100.0), vec2(140.0, 125.0), |at, old| {
        [at.x as u8, old[1], 0]
    });
    scene.paint_material(vec2(90.0, 120.0), vec2(125.0, 135.0), |_, _| {
        Some(Material::Rock)
    });
    scene.remove_scattered(vec2(140.0, 120.0), 20.0);
    scene.keep_clear(vec2(100.0, 130.0), 15.0);
    scene.scatter(&Scatter::of_model(scene.instances()[0].model, 80, 4.0));
    scene.instances_mut()[0].height = Some(20.0);
    scene.instances_mut()[0].turn_part(0, 40.0, 10.0, 0.0);
    (
        scene.billboards_mut()[0].roll,
        scene.billboards_mut()[0].glow,
    ) = (30.0, 0.5);
    scene.lights_mut().push(PointLight::new(
        vec3(130.0, 130.0, 45.0),
        [255, 90, 20],
        40.0,
    ));
    scene.set_sun(Sun::new(300.0, 2.0));
    scene.set_water(Some(14.0));
    scene.set_haze(2.0);
    scene
}

#[test]
fn a_save_brings_back_the_same_picture_and_undoes_later_changes() {
    let camera = Camera::new(vec3(120.0, 180.0, 80.0))
        .with_look(0.0, -25.0, 0.0)
        .with_far(300.0);
    for (style, has_color_map) in STYLES
        .into_iter()
        .flat_map(|style| [(style, false), (style, true)])
    {
        let (played, mut scene, mut renderer) = (
            played(has_color_map),
            world(has_color_map),
            renderer(style, false),
        );
        let mut take =
            |scene: &Scene| Shot::take(&mut renderer, scene, &camera, 1.0, [200, 150]).pixels;
        let (start, first, wanted) = (scene.save(), take(&scene), take(&played));
        scene.load(&played.save()).unwrap();
        assert!(
            take(&scene) == wanted && wanted != first,
            "{style:?}, {has_color_map}"
        );
        assert!(
            scene.heightmap().samples() == played.heightmap().samples()
                && scene.instances() == played.instances()
                && scene.save() == played.save()
        );
        scene.load(&start).unwrap();
        assert!(take(&scene) == first);
    }
}

#[test]
fn a_bad_save_says_why_and_changes_nothing() {
    let (save, mut scene) = (played(false).save(), world(false));
    let before = scene.save();
    let mut refuses = |save: &[u8], cause: &str| {
        assert!(
            scene.load(save).unwrap_err().to_string().contains(cause),
            "{cause}"
        )
    };
    for place in (8..save.len()).step_by(save.len() / 40) {
        refuses(&save[..place], "cut off or damaged");
        refuses(
            &[&save[..place], &[save[place] ^ 4], &save[place + 1..]].concat(),
            "cut off or damaged",
        );
    }
    refuses(b"version = 1", "not a Skyridge save");
    refuses(&played(true).save(), "another world");
    assert!(scene.save() == before);
    assert!(
        lakeland(Edges::Wrap)
            .load(&save)
            .unwrap_err()
            .to_string()
            .contains("1 models")
    );
}
