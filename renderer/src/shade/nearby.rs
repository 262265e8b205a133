//! The placed and scattered things that are near enough to the eye to be considered.

use glam::{DVec2, DVec3, I64Vec2, Vec3};
use skyridge_terrain::Edges;

use super::binned::JOBS;
use crate::scene::sprites::{Instance, ScatterGrid};
use crate::view::View;

/// A wrapping map's things are repeated this many maps from the eye, at most.
const MOST_REPEATS: f64 = 3.0;

/// How far from the eye, over the ground, a thing of this size still covers a pixel.
fn range_of(view: &View, size: f32) -> f64 {
    let pixels = f64::from(size) * view.projection.focal;
    match view.parallel {
        Some(_) if pixels < 1.0 => 0.0,
        Some(depth) => f64::from(depth) + view.projection.reach().length() / view.projection.focal,
        None => pixels.min(view.far),
    }
}

/// The offsets from the eye of a thing of this size, and of its repeats; each with how far the ground under it lies above the data.
pub(super) fn repeats(
    view: &View,
    position: DVec3,
    on_ground: bool,
    size: f32,
) -> impl Iterator<Item = (Vec3, f32)> + use<> {
    let (map, extent, eye) = (view.scene.heightmap(), view.scene.ground.extent(), view.eye);
    let place = view.access.map_or(position.truncate(), |access| {
        access.local(position.truncate())
    });
    let (range, apart) = (
        range_of(view, 2.0 * size) + f64::from(size),
        eye.truncate() - place,
    );
    let (mut first, mut last) = (
        I64Vec2::ZERO,
        I64Vec2::splat(-i64::from(apart.length() > range)),
    );
    if map.edges() == Edges::Wrap {
        let range = DVec2::splat(range).min(extent * MOST_REPEATS);
        (first, last) = (
            ((apart - range) / extent).ceil().as_i64vec2(),
            ((apart + range) / extent).floor().as_i64vec2(),
        );
    }
    let (mut foot, mut relief) = (place.extend(position.z) - eye, 0.0);
    let data = first.cmple(last).all().then(|| view.data_at(place));
    let is_low = |data: Option<f32>| {
        view.crags
            .zip(data)
            .is_some_and(|(crags, data)| position.z - f64::from(data) < crags.cell_size(0).x)
    };
    if let Some(data) = data.filter(|&data| on_ground || is_low(data)) {
        let ground = view.ground_at(place).unwrap_or(if view.access.is_some() {
            0.0
        } else {
            *map.altitude_range().start()
        });
        (foot.z, relief) = (
            foot.z + if on_ground { ground.into() } else { 0.0 },
            data.map_or(0.0, |data| ground - data),
        );
    }
    let shifts = (first.y..=last.y)
        .flat_map(move |row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)));
    shifts.map(move |shift| {
        (
            (foot + (shift.as_dvec2() * extent).extend(0.0)).as_vec3(),
            relief,
        )
    })
}

/// A job's cells of a grid that may show within a range of the eye, counted on across a seam.
fn cells_within(
    view: &View,
    job: usize,
    [range, margin]: [f64; 2],
    cell_size: DVec2,
    count: I64Vec2,
) -> impl Iterator<Item = I64Vec2> + use<> {
    let (ground, eye, projection) = (&view.scene.ground, view.eye.truncate(), &view.projection);
    let wraps = ground.map.edges() == Edges::Wrap;
    let around =
        DVec2::splat(range).min(ground.extent() * if wraps { MOST_REPEATS } else { f64::INFINITY });
    // What lies within the range is no deeper than that, so it is inside the box round this pyramid.
    let reach = |axis: DVec3, side: f64| axis.truncate().abs() * (side + 1.0) / projection.focal;
    let (ahead, aside) = (
        projection.forward.truncate(),
        reach(projection.right, projection.reach().x)
            + reach(projection.down, projection.reach().y),
    );
    let (mut from, mut to) = (-around, around);
    if view.parallel.is_none() {
        from = from.max((ahead - aside).min(DVec2::ZERO) * range - margin);
        to = to.min((ahead + aside).max(DVec2::ZERO) * range + margin);
    }
    let [mut first, mut last] =
        [from, to].map(|offset| ((eye + offset) / cell_size).floor().as_i64vec2());
    if !wraps {
        (first, last) = (first.max(I64Vec2::ZERO), last.min(count - 1));
    }
    (first.y.saturating_add(job as i64)..=last.y)
        .step_by(JOBS)
        .flat_map(move |row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)))
}

/// Gives `take` a job's share of those that show, each with its offset from the eye and how far it has faded in.
/// None reaches further than `overhang` from its foot, with its shadow.
#[inline]
pub(super) fn scattered(
    view: &View,
    grid: &ScatterGrid,
    (job, overhang): (usize, f32),
    may_see: impl Fn(Vec3, f32) -> bool,
    mut take: impl FnMut(&Instance, Vec3, f32),
) {
    let (count, focal, is_parallel) = (
        grid.grid.size.as_i64vec2(),
        view.projection.focal as f32,
        view.parallel.is_some(),
    );
    let bucket_size = view.scene.ground.extent() / count.as_dvec2();
    for cell in cells_within(
        view,
        job,
        [range_of(view, grid.longest_range), overhang.into()],
        bucket_size,
        count,
    ) {
        let inside = I64Vec2::new(
            grid.grid.column(cell.x) as i64,
            grid.grid.row(cell.y) as i64,
        );
        let bucket = &grid.buckets[(inside.y * count.x + inside.x) as usize];
        if bucket.instances.is_empty() {
            continue;
        }
        let middle = (((cell.as_dvec2() + 0.5) * bucket_size)
            .extend(f64::from(bucket.lowest + bucket.highest) / 2.0)
            - view.eye)
            .as_vec3();
        let radius = bucket_size
            .as_vec2()
            .extend(bucket.highest - bucket.lowest)
            .length()
            / 2.0
            + overhang;
        let least_range = if is_parallel {
            1.0
        } else {
            middle.length() - radius
        } / focal;
        if bucket.longest_range <= least_range || !may_see(view.lowered(middle), radius) {
            continue;
        }
        let shift = (((cell - inside).as_dvec2() * bucket_size).extend(0.0) - view.eye).as_vec3();
        for instance in grid.instances[bucket.instances.clone()]
            .iter()
            .take_while(|instance| instance.range > least_range)
        {
            let offset = instance.foot + shift;
            let presence = (4.0
                - 4.0 * if is_parallel { 1.0 } else { offset.length() } / (instance.range * focal))
                .min(1.0);
            if presence > 0.0 {
                take(instance, offset, presence);
            }
        }
    }
}
