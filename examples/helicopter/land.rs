//! What the game does to the land.

use skyridge::Scene;
use skyridge::glam::{FloatExt, Vec2, Vec3};
use skyridge::renderer::Material;

/// Tries places on a spiral, from `least` to `most` metres off and within an angle of a direction. It takes the gentlest dry one.
pub fn site(scene: &Scene, from: Vec2, toward: Vec2, [least, most]: [f32; 2]) -> Vec2 {
    let place = |step: u32| {
        from + toward.rotate(Vec2::from_angle(2.4 * (step as f32 * 0.618).fract() - 1.2))
            * least.lerp(most, (step as f32 * 0.755).fract())
    };
    let roughness = |place: Vec2| {
        let around =
            (0..12).map(|step| place + Vec2::from_angle(step as f32 * 2.4) * (12.0 * step as f32));
        let rough = |place: Vec2| {
            if scene.water_at(place).is_some() {
                1.0
            } else {
                1.0 - scene.normal_at(place).map_or(0.0, |normal| normal.z)
            }
        };
        (around.map(rough).sum::<f32>() * 1e4) as u32
    };
    (0..200)
        .map(place)
        .min_by_key(|&place| roughness(place))
        .unwrap_or(from)
}

/// Levels a circle, clears it and covers it with gravel. Tells its middle.
pub fn level(scene: &mut Scene, centre: Vec2, radius: f32) -> Vec3 {
    let altitude = scene
        .heightmap()
        .altitude_at(centre)
        .unwrap_or(0.0)
        .max(scene.water().unwrap_or(f32::MIN) + 4.0);
    let reach = 1.8 * radius;
    scene.edit(centre - reach, centre + reach, |at, old| {
        altitude.lerp(
            old,
            ((at.distance(centre) - radius) / (reach - radius)).clamp(0.0, 1.0),
        )
    });
    scene.paint_material(centre - radius, centre + radius, |at, old| {
        if at.distance(centre) < 0.7 * radius {
            Some(Material::Sand)
        } else {
            old
        }
    });
    scene.keep_clear(centre, 1.3 * radius);
    centre.extend(altitude)
}

/// Digs a bowl with a rim, scorches it, and fells the trees round it.
pub fn crater(scene: &mut Scene, centre: Vec2, radius: f32) {
    let reach = 1.5 * radius;
    scene.edit(centre - reach, centre + reach, |at, altitude| {
        let out = at.distance(centre) / radius;
        altitude
            + radius
                * (0.08 * (1.0 - (out - 1.0).abs() / 0.4).max(0.0)
                    - 0.3 * (1.0 - out * out).max(0.0))
    });
    scene.paint(centre - reach, centre + reach, |at, color| {
        let way = at - centre;
        let out = way.length() / reach
            * (1.15 + 0.1 * (7.0 * way.to_angle()).sin() + 0.05 * (17.0 * way.to_angle()).sin());
        Vec3::from(color.map(f32::from))
            .lerp(
                Vec3::new(52.0, 42.0, 34.0),
                (2.0 - 2.0 * out).clamp(0.0, 0.9),
            )
            .as_u8vec3()
            .into()
    });
    scene.remove_scattered(centre, reach);
}
