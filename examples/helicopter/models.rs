//! The game's models, built from boxes and tubes. Models from files come in through `Model::open`.

use std::f32::consts::TAU;

use skyridge::glam::{Vec2, Vec3, vec3};
use skyridge::renderer::{ModelId, Scene};
use skyridge::textures::{Error, Mesh, Model};

type Color = [u8; 3];
const RED: Color = [196, 52, 34];
const WHITE: Color = [225, 222, 214];
const STEEL: Color = [62, 66, 72];
const SAND: Color = [172, 150, 104];
const CONCRETE: Color = [150, 150, 146];

/// The parts that move, by the order in which they are added.
pub const ROTOR: usize = 1;
pub const TAIL_ROTOR: usize = 2;
pub const TURRET: usize = 1;
pub const GUNS: usize = 2;
pub const DISH: usize = 1;
/// Of a tank at rest.
pub const MUZZLE: Vec3 = vec3(0.0, -6.6, 3.1);

/// A smooth skin over rings, each a centre and two radii, that follow each other along an axis.
fn loft(axis: Vec3, rings: &[(Vec3, [f32; 2])], color: Color) -> Mesh {
    const SIDES: u32 = 14;
    let across = axis.cross(Vec3::Z).normalize_or(Vec3::X);
    let point = |&(centre, [wide, high]): &(Vec3, [f32; 2]), side: u32| {
        let turn = Vec2::from_angle(side as f32 / SIDES as f32 * TAU);
        centre + across * (turn.x * wide) + across.cross(axis) * (turn.y * high)
    };
    let quads = (0..SIDES * (rings.len() as u32 - 1))
        .map(|first| [first, first / SIDES * SIDES + (first + 1) % SIDES]);
    let triangles = quads.flat_map(|[here, next]| {
        [
            [here, next, next + SIDES],
            [here, next + SIDES, here + SIDES],
        ]
    });
    let mut mesh = Mesh::new(
        rings
            .iter()
            .flat_map(|ring| (0..SIDES).map(|side| point(ring, side)))
            .collect(),
        triangles.collect(),
        color,
    );
    mesh.normals = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        triangle
            .iter()
            .for_each(|&vertex| mesh.normals[vertex as usize] += (c - a).cross(b - a));
    }
    mesh
}

/// With flat ends.
fn tube(from: [f32; 3], to: [f32; 3], radius: f32, color: Color) -> Mesh {
    let (from, to) = (Vec3::from(from), Vec3::from(to));
    let rings = [
        (from, 0.0),
        (from, radius),
        (from, radius),
        (to, radius),
        (to, radius),
        (to, 0.0),
    ];
    loft(
        (to - from).normalize(),
        &rings.map(|(centre, radius)| (centre, [radius; 2])),
        color,
    )
}

/// Along the model's length, from rings of a place along it, a height, and two radii.
fn hull(rings: &[[f32; 4]], color: Color) -> Mesh {
    let rings: Vec<_> = rings
        .iter()
        .map(|&[back, up, wide, high]| (vec3(0.0, back, up), [wide, high]))
        .collect();
    loft(Vec3::Y, &rings, color)
}

fn block(from: [f32; 3], to: [f32; 3], color: Color) -> Mesh {
    Mesh::cuboid(from.into(), to.into(), color)
}

/// A block whose top is drawn in by so much.
fn sloped(from: [f32; 3], to: [f32; 3], share: f32, color: Color) -> Mesh {
    let (mut mesh, middle) = (block(from, to, color), Vec3::from(from).midpoint(to.into()));
    mesh.positions
        .iter_mut()
        .filter(|position| position.z > middle.z)
        .for_each(|position| *position = position.lerp(middle, share).with_z(position.z));
    mesh
}

fn lamp(at: [f32; 3], size: f32, color: Color) -> Mesh {
    let mut mesh = Mesh::cuboid(Vec3::from(at) - size, Vec3::from(at) + size, color);
    mesh.glow = color;
    mesh
}

fn both_sides<const N: usize>(meshes: impl Fn(f32) -> [Mesh; N]) -> impl Iterator<Item = Mesh> {
    [-1.0, 1.0].into_iter().flat_map(meshes)
}

fn helicopter() -> Result<Model, Error> {
    #[rustfmt::skip]
    let body = [
        hull(&[[-5.6, 1.5, 0.0, 0.0], [-5.2, 1.55, 0.5, 0.45], [-4.0, 1.7, 1.05, 0.85], [-2.0, 2.0, 1.35, 1.3], [0.6, 2.1, 1.35, 1.35],
            [2.4, 2.4, 0.8, 0.8], [4.0, 2.65, 0.4, 0.42], [9.0, 2.95, 0.18, 0.22], [9.3, 2.95, 0.0, 0.0]], RED),
        hull(&[[-4.8, 2.0, 0.0, 0.0], [-4.2, 2.2, 0.7, 0.55], [-3.0, 2.5, 1.0, 0.8], [-1.7, 2.65, 1.05, 0.8], [-1.0, 2.7, 0.0, 0.0]], [40, 78, 110]),
        hull(&[[-1.5, 3.3, 0.0, 0.0], [-1.1, 3.35, 0.7, 0.45], [1.4, 3.3, 0.8, 0.55], [2.7, 3.1, 0.3, 0.25], [2.7, 3.1, 0.0, 0.0]], WHITE),
        sloped([-0.09, 8.0, 2.9], [0.09, 9.5, 5.0], 0.45, WHITE),
        block([-1.6, 6.6, 2.75], [1.6, 7.4, 2.87], WHITE),
        block([-2.9, -0.7, 1.75], [2.9, 0.5, 1.92], RED),
        tube([0.0, 0.0, 3.5], [0.0, 0.0, 4.5], 0.16, STEEL),
        lamp([0.0, 8.75, 5.1], 0.12, [255, 240, 220]),
        lamp([-3.0, 0.0, 1.85], 0.13, [255, 40, 30]),
        lamp([3.0, 0.0, 1.85], 0.13, [40, 255, 90]),
    ];
    let sides = both_sides(|side| {
        let strut = |back: f32| {
            tube(
                [0.8 * side, back, 1.1],
                [1.5 * side, back, 0.1],
                0.07,
                STEEL,
            )
        };
        [
            tube([1.5 * side, -3.4, 0.1], [1.5 * side, 2.0, 0.1], 0.1, STEEL),
            strut(-2.2),
            strut(1.0),
            tube(
                [2.3 * side, -1.3, 1.35],
                [2.3 * side, 0.9, 1.35],
                0.4,
                STEEL,
            ),
        ]
    });
    let mut model = Model::default();
    let body = Some(model.add_part("body", None, Vec3::ZERO, body.into_iter().chain(sides))?);
    let blades = [
        block([-7.0, -0.2, 4.36], [7.0, 0.2, 4.42], STEEL),
        block([-0.2, -7.0, 4.36], [0.2, 7.0, 4.42], STEEL),
    ];
    model.add_part("rotor", body, Vec3::ZERO, blades)?;
    model.add_part(
        "tail rotor",
        body,
        vec3(0.25, 8.8, 3.9),
        [block([0.22, 8.68, 2.7], [0.28, 8.92, 5.1], STEEL)],
    )?;
    Ok(model)
}

fn tank() -> Result<Model, Error> {
    let sides = both_sides(|side| {
        let wheel = |back: f32| tube([1.5 * side, back, 0.6], [2.3 * side, back, 0.6], 0.6, STEEL);
        [
            wheel(-3.0),
            wheel(-1.5),
            wheel(0.0),
            wheel(1.5),
            wheel(3.0),
            block([1.4 * side, -3.7, 1.1], [2.4 * side, 3.7, 1.35], SAND),
            lamp([1.3 * side, -3.6, 1.55], 0.17, [255, 236, 180]),
        ]
    });
    let mut model = Model::default();
    let hull = model.add_part(
        "hull",
        None,
        Vec3::ZERO,
        sides.chain([sloped([-2.0, -3.9, 0.7], [2.0, 3.8, 2.1], 0.2, SAND)]),
    )?;
    let turret = [
        sloped([-1.4, -1.6, 2.1], [1.4, 1.9, 3.7], 0.25, SAND),
        tube([0.0, 1.3, 3.7], [0.0, 1.0, 4.0], 0.7, WHITE),
    ];
    let turret = model.add_part("turret", Some(hull), Vec3::ZERO, turret)?;
    let guns = both_sides(|side| {
        [
            tube(
                [1.55 * side, -6.4, 3.1],
                [1.55 * side, 0.0, 3.1],
                0.13,
                STEEL,
            ),
            block([1.2 * side, -1.4, 2.7], [1.9 * side, 1.0, 3.5], STEEL),
        ]
    });
    model.add_part("guns", Some(turret), vec3(0.0, 0.0, 3.1), guns)?;
    Ok(model)
}

fn mast() -> Result<Model, Error> {
    let corner = |storey: u8, side: u8| {
        (Vec2::from_angle((f32::from(side) + 0.5) * TAU / 4.0) * (4.2 - 0.65 * f32::from(storey)))
            .extend(4.0 * f32::from(storey))
            .into()
    };
    let mut tower = vec![
        block([-4.0, -4.0, -4.0], [4.0, 4.0, 0.6], CONCRETE),
        block([-1.5, -1.5, 19.8], [1.5, 1.5, 20.6], STEEL),
    ];
    for (storey, side) in (0..5).flat_map(|storey| (0..4).map(move |side| (storey, side))) {
        let paint = [RED, WHITE][usize::from(storey % 2)];
        tower.extend([(side, 0.3), (side + 1, 0.16)].map(|(top, radius)| {
            tube(corner(storey, side), corner(storey + 1, top), radius, paint)
        }));
    }
    let mut dish = hull(
        &[
            [-1.4, 23.2, 4.6, 2.4],
            [-0.4, 23.2, 3.4, 1.8],
            [0.2, 23.2, 1.8, 1.0],
            [0.4, 23.2, 0.0, 0.0],
        ],
        WHITE,
    );
    dish.is_two_sided = true;
    let mut model = Model::default();
    let tower = model.add_part("tower", None, Vec3::ZERO, tower)?;
    model.add_part(
        "dish",
        Some(tower),
        Vec3::ZERO,
        [
            dish,
            tube([0.0, 0.5, 20.6], [0.0, 0.5, 26.0], 0.3, STEEL),
            lamp([0.0, 0.5, 26.3], 0.45, [255, 40, 30]),
        ],
    )?;
    Ok(model)
}

fn depot() -> Result<Model, Error> {
    let tanks = both_sides(|side| {
        [
            tube([3.4 * side, 0.0, 0.0], [3.4 * side, 0.0, 6.0], 3.0, WHITE),
            tube([3.4 * side, 0.0, 4.2], [3.4 * side, 0.0, 5.2], 3.05, RED),
        ]
    });
    let mut model = Model::default();
    model.add_part(
        "depot",
        None,
        Vec3::ZERO,
        tanks.chain([block([-7.5, -4.5, -4.0], [7.5, 4.5, 0.4], CONCRETE)]),
    )?;
    Ok(model)
}

fn pad() -> Result<Model, Error> {
    let marks = both_sides(|side| {
        [
            block([2.2 * side, -4.0, 1.0], [3.2 * side, 4.0, 1.05], WHITE),
            block([0.0, -0.5, 1.0], [2.2 * side, 0.5, 1.05], WHITE),
        ]
    });
    let lamps = (0..12).map(|step| {
        lamp(
            (Vec2::from_angle(step as f32 * TAU / 12.0) * 9.3)
                .extend(1.1)
                .into(),
            0.22,
            [90, 255, 140],
        )
    });
    let mut model = Model::default();
    model.add_part(
        "pad",
        None,
        Vec3::ZERO,
        marks
            .chain(lamps)
            .chain([tube([0.0, 0.0, -4.0], [0.0, 0.0, 1.0], 10.0, STEEL)]),
    )?;
    Ok(model)
}

#[derive(Clone, Copy)]
pub struct Models {
    pub helicopter: ModelId,
    pub tank: ModelId,
    pub mast: ModelId,
    pub depot: ModelId,
    pub pad: ModelId,
}

impl Models {
    pub fn new(scene: &mut Scene) -> Result<Self, Error> {
        let [helicopter, tank, mast, depot, pad] =
            [helicopter()?, tank()?, mast()?, depot()?, pad()?]
                .map(|model| scene.add_model(&model));
        Ok(Self {
            helicopter,
            tank,
            mast,
            depot,
            pad,
        })
    }
}
