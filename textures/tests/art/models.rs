//! Models from files that the tests write, and from real ones.

use std::path::PathBuf;

use base64::Engine;
use glam::{Vec3, vec3};
use proptest::prelude::*;
use skyridge_textures::{Model, Wrap};

use crate::support::{Folder, assert_refused, png};

/// Each as it lies in the model.
fn triangles(model: &Model, animation: Option<(usize, f32)>) -> Vec<[Vec3; 3]> {
    let (mut pose, mut all) = (Vec::new(), Vec::new());
    model.pose(animation, &[], &mut pose);
    for (part, mesh) in model
        .parts()
        .iter()
        .enumerate()
        .flat_map(|(part, own)| own.meshes().iter().map(move |&mesh| (part, mesh)))
    {
        let (skin, mesh) = (model.skinning(part, mesh, &pose), &model.meshes()[mesh]);
        let place = |vertex: u32| {
            skin.as_ref()
                .map_or(pose[part], |skin| skin(vertex as usize))
                .transform_point3(mesh.positions[vertex as usize])
        };
        all.extend(mesh.triangles.iter().map(|triangle| triangle.map(place)));
    }
    all
}

/// It is positive if the triangles face outward.
fn volume(model: &Model) -> f32 {
    triangles(model, None)
        .iter()
        .map(|&[a, b, c]| a.dot(c.cross(b)) / 6.0)
        .sum()
}

/// A triangle with a corner on each of glTF's axes, in a node that moves. Its third corner hangs on a joint that turns.
fn gltf(interpolation: &str, nodes: &str) -> String {
    let half = 0.5_f32.sqrt();
    #[rustfmt::skip]
    let numbers: &[f32] = &[
        1., 0., 0., 0., 2., 0., 0., 0., 3.,
        1., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0.,
        0., 2.,
        0., 0., 0., 1., 0., half, 0., half,
        0., 0., 0., 0., 0., 0., 0., 4., 0., 0., 0., 0., 0., 8., 0., 0., 0., 0.,
    ];
    let bytes: Vec<u8> = numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .chain([0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0])
        .collect();
    let accessor = |first: usize, kind: &str, count: usize| {
        format!(
            r#"{{"bufferView":0,"byteOffset":{},"componentType":5126,"type":"{kind}","count":{count}}}"#,
            4 * first
        )
    };
    let accessors = [
        accessor(0, "VEC3", 3),
        accessor(9, "VEC4", 3),
        accessor(21, "SCALAR", 2),
        accessor(23, "VEC4", 2),
        accessor(31, "VEC3", 6),
    ]
    .join(",");
    format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{nodes}],"skins":[{{"joints":[0,1]}}],
        "buffers":[{{"byteLength":208,"uri":"data:application/octet-stream;base64,{}"}}],"bufferViews":[{{"buffer":0,"byteLength":208}}],
        "accessors":[{accessors},{{"bufferView":0,"byteOffset":196,"componentType":5121,"type":"VEC4","count":3}}],
        "materials":[{{"pbrMetallicRoughness":{{"baseColorFactor":[1,0.2158,0,1]}}}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0,"WEIGHTS_0":1,"JOINTS_0":5}},"material":0}}]}}],
        "animations":[{{"name":"turn","samplers":[{{"input":2,"output":3,"interpolation":"{interpolation}"}}],"channels":[{{"sampler":0,"target":{{"node":1,"path":"rotation"}}}}]}},
        {{"samplers":[{{"input":2,"output":4,"interpolation":"CUBICSPLINE"}}],"channels":[{{"sampler":0,"target":{{"node":0,"path":"translation"}}}}]}}]}}"#,
        base64::prelude::BASE64_STANDARD.encode(bytes)
    )
}

const SKINNED: &str = r#"{"name":"body","mesh":0,"skin":0,"children":[1]},{"name":"arm"}"#;

#[test]
fn a_gltf_faces_north_and_its_joints_follow_their_keyframes() {
    let [linear, step] =
        ["LINEAR", "STEP"].map(|kind| Model::decode(gltf(kind, SKINNED).as_bytes()).unwrap());
    // Its +X is its left, and its +Z its front.
    assert_eq!(
        triangles(&linear, None),
        [[
            vec3(-1.0, 0.0, 0.0),
            vec3(0.0, 0.0, 2.0),
            vec3(0.0, -3.0, 0.0)
        ]]
    );
    assert_eq!(
        (
            linear.part("arm"),
            linear.animation("turn"),
            linear.animations()[0].duration(),
            linear.meshes()[0].color
        ),
        (Some(1), Some(0), 2.0, [255, 128, 0])
    );
    let front = |model: &Model, animation: usize, seconds: f32| {
        triangles(model, Some((animation, seconds)))[0][2]
    };
    // A quarter turn about +Y takes +Z to +X.
    assert!(front(&linear, 0, 1.0).distance(vec3(-1.0, -1.0, 0.0).normalize() * 3.0) < 1e-5);
    assert!(
        front(&linear, 0, 9.0).distance(vec3(-3.0, 0.0, 0.0)) < 1e-5
            && front(&step, 0, 1.9) == vec3(0.0, -3.0, 0.0)
    );
    // Halfway from 0 to 8, leaving at 4 a second: 8 / 2 + 4 * 2 / 8.
    assert!((front(&linear, 1, 1.0).z - 5.0).abs() < 1e-5);
}

#[test]
fn a_damaged_gltf_says_how() {
    let whole = gltf("LINEAR", SKINNED);
    for (from, to, cause) in [
        (r#"{"name":"arm"}"#, r#"{"children":[0]}"#, "inside itself"),
        (
            r#""joints":[0,1]"#,
            r#""joints":[0]"#,
            "joint that its skin lacks",
        ),
        (r#""mesh":0"#, r#""mesh":7"#, "mesh 7 is not there"),
        (
            r#""VEC3","count":3"#,
            r#""VEC3","count":300"#,
            "longer than its buffer view",
        ),
        (
            r#""VEC3","count":3"#,
            r#""VEC3","count":4000000000000"#,
            "simplify it",
        ),
        (r#""output":3"#, r#""output":1"#, "do not fit each other"),
        (
            r#""skins""#,
            r#""extensionsRequired":["KHR_draco_mesh_compression"],"skins""#,
            "without compression",
        ),
        (r#""mesh":0,"#, "", "no triangles"),
    ] {
        assert_refused(Model::decode(whole.replace(from, to).as_bytes()), cause);
    }
    assert_refused(Model::decode(b"glTF\x02\0\0\0\x03\0\0\0"), "ends early");
}

const OBJ: &str = "mtllib my house.mtl\nv 0 0 0\nv 4 0 0\nv 4 1 0\nv 1 1 0\nv 1 4 0\nv 0 4 0\nvt 0 0\nvt 1 0\nvt 1 1\n\
o gable\nusemtl red\nf 3 4 5 6 1 2\no door\nusemtl wood\nf -6/1 -5/2 -4/3\n";
const MTL: &str = "newmtl red\nKd 1 0 0.2\nKe 0 0.4 0\nnewmtl wood\nKd 0 0 0\nmap_Kd -s 2 2 1 -clamp on .\\Art\\old oak.png\n";

#[test]
fn an_obj_reads_the_same_however_it_is_saved() {
    let saved: [fn(&str) -> String; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| {
            text.replace('\n', "\r\r  ")
                .replace("v ", "v\t")
                .replace("f 3 4", "F 3 \\\r4")
        },
        |text| text.replace(" 0\n", " 0 # a note\n").replace("Kd", "kd"),
        |text| text.replace("my house", "MY HOUSE").trim_end().into(),
    ];
    for save in saved {
        let folder = Folder::new();
        let (path, mtl) = (
            folder.file("house.obj", save(OBJ)),
            folder.file("my house.mtl", save(MTL)),
        );
        std::fs::create_dir(path.with_file_name("art")).unwrap();
        let picture = folder.file("art/old oak.png", png(1, &[[9, 8, 7, 255]]));
        let model = Model::open(&path).unwrap();
        let ([gable, door], areas) = (
            model.meshes().first_chunk().unwrap(),
            triangles(&model, None)
                .into_iter()
                .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0),
        );
        // The gable is concave, so a fan would cover more.
        assert_eq!(
            (areas.sum::<f32>(), model.part("door"), model.warnings()),
            (7.0 + 2.0, Some(1), &[][..])
        );
        assert_eq!(
            (gable.color, gable.glow, door.color),
            ([255, 0, 51], [0, 102, 0], [255; 3])
        );
        let texture = door.texture.as_ref().unwrap();
        assert_eq!(
            (
                texture.coordinates[2],
                texture.wrap,
                texture.picture.rgba(0, 0)
            ),
            (glam::vec2(2.0, -1.0), [Wrap::Clamp; 2], [9, 8, 7, 255])
        );
        assert_eq!(
            Model::files_of(&path)
                .into_iter()
                .map(|file| file.canonicalize().unwrap())
                .collect::<Vec<_>>(),
            [picture, mtl].map(|file| file.canonicalize().unwrap())
        );
    }
    let folder = Folder::new();
    assert!(
        Model::open(folder.file("alone.obj", OBJ))
            .unwrap()
            .warnings()[0]
            .contains("my house.mtl\" are missing")
    );
    for (text, cause) in [
        ("v 0 0 0\nf 1 1 2", "line 2: the corner \"2\""),
        ("v 0,5 0 0", "decimals with a point"),
        ("v 1 2", "cut off"),
        ("v nan 0 0\nf 1 1 1", "not a finite"),
    ] {
        assert_refused(Model::decode(text.as_bytes()), cause);
    }
}

#[test]
fn a_model_may_name_nothing_outside_its_folder() {
    let folder = Folder::new();
    let secret = folder.file("secret.png", png(1, &[[1; 4]]));
    std::fs::create_dir(secret.with_file_name("in")).unwrap();
    let mut names = vec![
        "../secret.png",
        "sub/../../secret.png",
        "..\\secret.png",
        secret.to_str().unwrap(),
        "C:\\secret.png",
        "file:///secret.png",
        "http://127.0.0.1:1/a.png",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, secret.with_file_name("in/link.png")).unwrap();
        names.push("link.png");
    }
    for name in names {
        let cause = if name.contains("://") {
            "names the address"
        } else {
            "outside its folder"
        };
        folder.file("in/a.mtl", format!("newmtl a\nmap_Kd {name}"));
        let uri = name.replace('\\', "%5C").replace("..", "%2E%2e");
        let gltf = gltf("STEP", SKINNED);
        for (file, text) in [
            (
                "in/a.obj",
                "mtllib a.mtl\nusemtl a\nv 0 0 0\nf 1 1 1".into(),
            ),
            ("in/b.obj", format!("mtllib {name}\nv 0 0 0\nf 1 1 1")),
            (
                "in/a.gltf",
                gltf.replace(
                    r#""buffers":["#,
                    &format!(r#""buffers":[{{"byteLength":1,"uri":"{uri}"}},"#),
                ),
            ),
            (
                "in/b.gltf",
                gltf.replace(
                    r#""skins""#,
                    &format!(r#""images":[{{"uri":"{uri}"}}],"skins""#),
                ),
            ),
        ] {
            assert_refused(Model::open(folder.file(file, text)), cause);
        }
    }
}

fn chunk(name: &str, content: &[u8]) -> Vec<u8> {
    [
        name.as_bytes(),
        &(content.len() as u32).to_le_bytes(),
        &[0; 4],
        content,
    ]
    .concat()
}

/// One model, which a node turns by a quarter about z and moves.
fn vox(voxels: &[[u8; 4]]) -> Vec<u8> {
    let words = |words: &[u32]| {
        words
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<u8>>()
    };
    let string = |text: &str| [&words(&[text.len() as u32]), text.as_bytes()].concat();
    let chunks = [
        chunk("SIZE", &words(&[6, 6, 6])),
        chunk(
            "XYZI",
            &[&words(&[voxels.len() as u32]), voxels.as_flattened()].concat(),
        ),
        chunk(
            "nTRN",
            &[
                words(&[0, 1]),
                string("_name"),
                string("door"),
                words(&[1, 0, 0, 1, 2]),
                string("_r"),
                string("17"),
                string("_t"),
                string("10 20 30"),
            ]
            .concat(),
        ),
        chunk("nSHP", &words(&[1, 0, 1, 0, 0])),
    ]
    .concat();
    [
        &b"VOX \xC8\0\0\0MAIN\0\0\0\0"[..],
        &words(&[chunks.len() as u32]),
        &chunks,
    ]
    .concat()
}

#[test]
fn voxels_are_placed_coloured_and_merged() {
    let model = Model::decode(&vox(&[[3, 3, 3, 216], [4, 3, 3, 216], [5, 3, 3, 216]])).unwrap();
    // Its x has become its y, and our x is its -x.
    assert_eq!(
        (model.bounds(), model.triangle_count(), model.part("door")),
        (
            [vec3(-10.0, 20.0, 30.0), vec3(-9.0, 23.0, 31.0)],
            12,
            Some(0)
        )
    );
    assert_eq!(model.meshes()[0].colors[0], [0xEE, 0, 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_surface_of_voxels_holds_their_volume(voxels in prop::collection::btree_map([0_u8..6, 0_u8..6, 0_u8..6], 1_u8..3, 1..150)) {
        let voxels: Vec<_> = voxels.into_iter().map(|([x, y, z], color)| [x, y, z, color]).collect();
        prop_assert!((volume(&Model::decode(&vox(&voxels))?) - voxels.len() as f32).abs() < 0.1);
    }

    #[test]
    fn damage_gives_an_error_or_a_model_that_can_be_posed(kind in 0_usize..3, changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4), is_cut: bool) {
        let mut bytes = [gltf("LINEAR", SKINNED).into_bytes(), OBJ.replace("mtllib", "#").into(), vox(&[[1, 2, 3, 4]])][kind].clone();
        let length = bytes.len();
        changes.iter().for_each(|(place, byte)| bytes[place.index(length)] = if kind < 2 { b'0' + byte % 10 } else { *byte });
        bytes.truncate(if is_cut { changes[0].0.index(length) } else { length });
        match Model::decode(&bytes) {
            Ok(model) => prop_assert_eq!(triangles(&model, Some((0, 0.5))).len(), model.triangle_count()),
            Err(error) => prop_assert!((10..400).contains(&error.to_string().len())),
        }
    }
}

#[test]
#[ignore = "needs real files"]
fn real_models_have_their_known_sizes() {
    let folder =
        PathBuf::from(std::env::var_os("SKYRIDGE_TEST_DATA").expect("SKYRIDGE_TEST_DATA is set"))
            .join("models");
    let open = |name: &str| Model::open(folder.join(name)).unwrap();
    for (name, count) in [
        ("gltf/Box.glb", 12),
        ("gltf/Box.gltf", 12),
        ("gltf/BoxTextured.gltf", 12),
        ("gltf/CesiumMilkTruck.glb", 3624),
        ("gltf/Fox.glb", 576),
        ("gltf/vehicle-truck-red.glb", 946),
        ("obj/cornell_box.obj", 36),
        ("obj/spider.obj", 1368),
    ] {
        assert_eq!(
            (open(name).triangle_count(), open(name).warnings()),
            (count, &[][..]),
            "{name}"
        );
    }
    let morphing = open("gltf/box_sparse.glb");
    assert!(morphing.triangle_count() == 12 && morphing.warnings()[0].contains("morph targets"));
    for (name, size) in [
        ("obj/cornell_box.obj", vec3(556.0, 559.2, 548.8)),
        ("obj/spider.obj", vec3(150.59, 193.38, 79.74)),
        ("vox/veh_car1.vox", vec3(15.0, 32.0, 11.0)),
    ] {
        let [low, high] = open(name).bounds();
        assert!((high - low).distance(size) < 0.02, "{name}: {}", high - low);
    }
    for (name, voxels) in [
        ("vox/obj_tree1.vox", 568.0),
        ("vox/veh_car1.vox", 2849.0),
        ("vox/obj_house7.vox", 16026.0),
        ("gltf/Box.glb", 1.0),
    ] {
        assert!((volume(&open(name)) - voxels).abs() < 0.5, "{name}");
    }
    assert_eq!(
        open("vox/axes.vox")
            .parts()
            .iter()
            .filter(|part| !part.meshes().is_empty())
            .count(),
        10
    );
    let fox = open("gltf/Fox.glb");
    let run = |seconds: f32| triangles(&fox, Some((fox.animation("Run").unwrap(), seconds)));
    assert!(
        fox.animations().len() == 3
            && run(0.0)
                .iter()
                .zip(run(0.4))
                .any(|(a, b)| a[0].distance(b[0]) > 20.0)
    );
}
