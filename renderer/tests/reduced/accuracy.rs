//! Against the exact ray caster.

use glam::{DVec2, DVec3};
use skyridge_reference::View;
use skyridge_reference::exact::{Surface, depths};
use skyridge_renderer::reduced::kernel::{Blocks, Kernel, Smooth};
use skyridge_renderer::reduced::{Angle, Detail, Fixed, Land, Plane, SIDE};
use skyridge_terrain::{Edges, Heightmap, diamond_square, smooth};
use skyridge_textures::rgb565_swapped;

use crate::{SKY, camera, fixed, plain_ramps, plane, render};

const LEVELS_PER_CELL: i32 = 4;

/// East, south, cells above the ground, heading in 65,536ths, and rows by which pitch moves the horizon.
const POSES: [(f64, f64, f64, u16, i32); 5] = [
    (20.3, 30.8, 12.0, 0, 0),
    (100.5, 200.1, 25.0, 9_000, -26),
    (250.9, 3.2, 8.0, 27_000, -12),
    (64.0, 128.0, 60.0, 41_000, -36),
    (180.2, 77.7, 18.0, 56_000, 10),
];

fn hills() -> Box<Plane> {
    let mut heights = plane(|_, _| 0);
    diamond_square(&mut heights[..], 3, 150);
    smooth(&mut heights[..], &mut [0; SIDE], Edges::Wrap, 1);
    heights
}

/// For each pixel of a pose, by columns: where the exact ray meets the ground and how far ahead that is.
fn exact_hits(
    heights: &Plane,
    surface: Surface,
    pose: usize,
    detail: &Detail,
) -> Vec<Option<(DVec2, f64)>> {
    let (x, y, above, heading, shift) = POSES[pose];
    let [focal_rays, focal_rows] = detail.focal().map(f64::from);
    // Tall pixels are square ones over taller land, and a shear is a crop of a taller picture.
    let stretch = focal_rows / focal_rays;
    let map = Heightmap::new(SIDE as u32, SIDE as u32, heights.map(u16::from).to_vec()).unwrap();
    let map = map
        .with_offset_and_scale(0.0, stretch as f32 / LEVELS_PER_CELL as f32)
        .with_edges(Edges::Wrap);
    let spare = shift.unsigned_abs() as usize;
    let view = View {
        eye: DVec3::new(x, y, (ground(heights, x, y) + above) * stretch),
        heading: f64::from(heading) * 360.0 / 65_536.0,
        pitch: 0.0,
        roll: 0.0,
        fov: 2.0
            * (detail.rays() as f64 / 2.0 / focal_rays)
                .atan()
                .to_degrees(),
        far: 2000.0,
        width: detail.rays(),
        height: detail.rows() + 2 * spare,
    };
    let depths = depths(&map, surface, &view);
    let forward = view.ray(view.width as f64 / 2.0, view.height as f64 / 2.0);
    let hit = |pixel: usize| {
        let (ray, row) = (
            pixel / detail.rows(),
            ((pixel % detail.rows() + spare) as i32 - shift) as usize,
        );
        let way = view.ray(ray as f64 + 0.5, row as f64 + 0.5)
            * f64::from(depths[row * view.width + ray]);
        let ahead = way.dot(forward);
        (ahead <= f64::from(detail.far())).then_some(((view.eye + way).truncate(), ahead))
    };
    (0..detail.rays() * detail.rows()).map(hit).collect()
}

fn ground(heights: &Plane, x: f64, y: f64) -> f64 {
    f64::from(heights[y as usize * SIDE + x as usize]) / f64::from(LEVELS_PER_CELL)
}

fn draw<K: Kernel>(
    heights: &Plane,
    colors: &Plane,
    ramp: [u16; 256],
    pose: usize,
    detail: &Detail,
) -> Vec<u16> {
    let (x, y, above, heading, shift) = POSES[pose];
    let mut camera = camera([x, y, ground(heights, x, y) + above]);
    (camera.heading, camera.pitch) = (
        Angle(heading),
        fixed(f64::from(shift) / f64::from(detail.focal()[1])),
    );
    let ramps = [ramp; _];
    render::<K>(
        Land::new(heights, colors, &ramps, Fixed::from_int(LEVELS_PER_CELL)),
        &[],
        &camera,
        detail,
    )
    .concat()
}

/// The share of terrain pixels that `agrees` turns down, or that are sky in one picture only.
fn share_off(
    exact: &[Option<(DVec2, f64)>],
    drawn: &[u16],
    agrees: impl Fn(usize, DVec2, f64) -> bool,
) -> f64 {
    let terrain = exact.iter().flatten().count();
    assert!(terrain * 4 > exact.len());
    let off = (0..exact.len()).filter(|&pixel| match exact[pixel] {
        None => drawn[pixel] != SKY,
        Some((place, ahead)) => drawn[pixel] == SKY || !agrees(pixel, place, ahead),
    });
    off.count() as f64 / terrain as f64
}

#[test]
fn blocks_show_the_cell_that_the_exact_ray_meets() {
    let heights = hills();
    let sharp = Detail::new([120, 160], [81, 163]).with_steps(6, 1, &[32, 96, 192, 320], 1024);
    let fast = Detail::new([120, 112], [81, 114])
        .with_steps(8, 2, &[32, 96], 256)
        .with_coarse_fog();
    // A pixel agrees if its cell is within two cells and this share of the distance of the true point.
    for (detail, tolerance, most_off) in [(sharp, 0.06, 0.05), (fast, 0.12, 0.08)] {
        for pose in 0..POSES.len() {
            // With each cell's coordinate as its colour, a picture says which cell it shows.
            let [columns, rows] = [plane(|x, _| x as u8), plane(|_, y| y as u8)]
                .map(|colors| draw::<Blocks>(&heights, &colors, plain_ramps()[0], pose, &detail));
            let exact = exact_hits(&heights, Surface::Cells, pose, &detail);
            let off = share_off(&exact, &columns, |pixel, place, ahead| {
                let cell = DVec2::new(columns[pixel].into(), rows[pixel].into()) + 0.5;
                let apart = (cell - place + 128.0).rem_euclid(DVec2::splat(256.0)) - 128.0;
                apart.length() <= 2.0 + tolerance * ahead
            });

            assert!(
                off <= most_off,
                "{} rows, pose {pose}: {off}",
                detail.rows()
            );
        }
    }
}

#[test]
fn smooth_shows_the_height_at_which_the_exact_ray_meets_the_bilinear_ground() {
    let heights = hills();
    let detail = Detail::new([320, 240], [217, 217]).with_steps(6, 1, &[16, 128, 192, 384], 512);
    // Green is the height, so blending colours blends heights. A far step is up to 4% of the
    // distance, over which these hills rise by about half as much.
    let ramp = std::array::from_fn(|height| rgb565_swapped([0, height as u8, 0]));
    for pose in 0..POSES.len() {
        let drawn = draw::<Smooth>(&heights, &heights, ramp, pose, &detail);
        let exact = exact_hits(&heights, Surface::Bilinear, pose, &detail);
        let off = share_off(&exact, &drawn, |pixel, place, ahead| {
            let place = place.rem_euclid(DVec2::splat(256.0));
            let level = f64::from(drawn[pixel].swap_bytes() >> 5) * 4.0 + 1.5;
            (level / f64::from(LEVELS_PER_CELL) - ground(&heights, place.x, place.y)).abs()
                <= 1.0 + 0.015 * ahead
        });

        assert!(off <= 0.05, "pose {pose}: {off}");
    }
}

#[test]
fn banking_right_raises_the_ground_on_the_right() {
    let (flat, ramps) = (plane(|_, _| 0), plain_ramps());
    let mut camera = camera([0.0, 0.0, 0.5]);
    camera.bank = Fixed::ratio(1, 4);
    let land = Land::new(&flat, &flat, &ramps, Fixed::from_int(16));
    let picture = render::<Blocks>(land, &[], &camera, &Detail::new([81, 100], [50, 100]));
    let sky_rows = |ray: usize| picture[ray].iter().filter(|&&pixel| pixel == SKY).count();
    // A ray is two rows wide.
    assert_eq!([0, 40, 80].map(sky_rows), [70, 50, 30]);
}

#[test]
fn far_ridges_stand_still_in_straight_flight() {
    // A thin wall, which steps of eight cells would meet in one frame of eight.
    let (heights, ramps) = (plane(|_, y| if y == 40 { 200 } else { 0 }), plain_ramps());
    let land = Land::new(&heights, &heights, &ramps, Fixed::from_int(4));
    let detail = Detail::new([1, 64], [64, 64]).with_steps(2, 2, &[16, 32], 256);
    for flown in 0..40 {
        let flown = f64::from(flown) * 0.37;
        let mut camera = camera([9.5, 200.5 - flown, 20.0]);
        camera.odometer = fixed(flown);
        assert!(
            render::<Blocks>(land, &[], &camera, &detail)[0].contains(&200),
            "after {flown}"
        );
    }
}
