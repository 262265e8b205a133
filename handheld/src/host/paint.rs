//! The colour of each cell, with its light and shadow.

use glam::{UVec2, Vec2, Vec3};
use skyridge_renderer::reduced::SIDE;
use skyridge_terrain::noise::{Noise, hash};

use super::color::{ease, vector};
use super::fit::Fitted;
use super::palettes::{EARTH, FOREST, HEATH, MEADOW, ROCK, SAND, SNOW, lit, water};
use super::{Materials, Options, scenery};

/// How far shadows reach, in cells.
const SHADOW_REACH: u8 = 96;

impl Fitted {
    /// The steepest rise from a place to any of these distances in one direction.
    fn skyline(&self, at: Vec2, direction: Vec2, distances: impl Iterator<Item = u8>) -> f32 {
        let here = self.surface(at);
        let rise = |distance: f32| (self.surface(at + direction * distance) - here) / distance;
        distances.map(f32::from).map(rise).fold(0.0, f32::max)
    }

    /// From 1 under the whole sky down to 0 in a pit.
    fn openness(&self, at: Vec2) -> f32 {
        let open = |sixth: u8| {
            let direction = Vec2::from_angle(f32::from(sixth) * std::f32::consts::FRAC_PI_3);
            1.0 / (1.0
                + self
                    .skyline(at, direction, [1, 3, 7, 15].into_iter())
                    .powi(2))
        };
        (0..6).map(open).sum::<f32>() / 6.0
    }
}

/// Roughly from -1 to 1, in patches that are up to `size` cells wide.
fn patches(seed: u32, at: Vec2, size: u32) -> f32 {
    1.4 * Noise::new(seed, UVec2::splat(SIDE as u32 / size), 3, 0.55).at(at / SIDE as f32)
}

/// The handhelds' screens are dim, so a world's own colours are made so much brighter.
const BRIGHTENING: f32 = 1.2;

/// `steep` is the gradient of this land's typical steep ground.
fn material(land: &Fitted, own: &Materials, at: Vec2, steep: f32, has_shore: bool) -> Vec3 {
    let patch = |size: u32, seed: u32| patches(seed, at, size);
    let cell = (at.y * SIDE as f32 + at.x) as u32;
    let grain = hash(cell) as i32 as f32 / i32::MAX as f32;
    // Heights run from 0 to 1.
    let (height, slope) = (
        land.levels[cell as usize] / 255.0,
        land.gradient(at).length() / steep,
    );
    let height_here = height + 0.06 * patch(16, 1) + 0.015 * grain;
    let line = |altitude: Option<f32>| {
        altitude.map(|altitude| (altitude - land.base_altitude) / land.units_per_level / 255.0)
    };
    let snow_line = line(own.snow_line).unwrap_or(0.595);
    let [sand, grass, forest, rock, snow] = own
        .colors
        .map(|color| color.map(|color| vector(color) * BRIGHTENING));

    let grass = grass
        .unwrap_or_else(|| MEADOW.lerp(HEATH, ease(0.15, 0.55, height_here + 0.1 * patch(8, 2))));
    let unsuited = match line(own.tree_line) {
        Some(tree_line) => 0.25 + 3.0 * ease(-0.1, 0.05, height_here - tree_line),
        None => 2.2 * (height_here - 0.2).abs(),
    };
    let wooded = patch(16, 3) + 0.25 * grain + 0.7 * slope.min(0.7) - unsuited;
    let ground = grass.lerp(
        forest.unwrap_or(FOREST) * (1.0 + 0.14 * grain),
        ease(-0.1, 0.15, wooded),
    );
    let stone =
        rock.unwrap_or_else(|| EARTH.lerp(ROCK, ease(0.25, 0.65, height_here + 0.2 * patch(8, 4))));
    let bare = match own.rock_slope {
        Some(degrees) => ease(-4.0, 4.0, land.true_slope(at) + 2.0 * grain - degrees),
        None => ease(0.95, 1.35, slope + 0.6 * (height_here - 0.3) + 0.1 * grain),
    };
    let ground = ground.lerp(
        stone,
        bare.max(ease(-0.135, 0.005, height_here - snow_line)),
    );
    let snowy = ease(
        -0.035,
        0.035,
        height_here - 0.3 * (slope - 0.8).max(0.0) - snow_line,
    );
    let sandy = if has_shore {
        1.0 - ease(0.002, 0.012, height)
    } else {
        0.0
    };
    (ground * (1.0 + 0.025 * grain))
        .lerp(snow.unwrap_or(SNOW), snowy)
        .lerp(sand.unwrap_or(SAND), sandy)
}

/// In rows from the north.
pub fn paint(land: &Fitted, options: &Options) -> Vec<Vec3> {
    let place = |cell: usize| Vec2::new((cell % SIDE) as f32, (cell / SIDE) as f32);
    let above_plain = (0..SIDE * SIDE).filter(|&cell| land.levels[cell] >= 1.0);
    let mut slopes: Vec<f32> = above_plain
        .map(|cell| land.gradient(place(cell)).length())
        .collect();
    slopes.sort_by(f32::total_cmp);
    let steep = slopes
        .get(slopes.len() * 3 / 4)
        .map_or(1.0, |slope| slope.max(0.4));
    let deepest = land.levels.iter().copied().fold(0.0, f32::min);

    let bare = |cell: usize| material(land, &options.materials, place(cell), steep, deepest < 0.0);
    let mut surfaces =
        (land.colors.clone()).unwrap_or_else(|| (0..SIDE * SIDE).map(bare).collect());
    scenery::cover(land, options.sprites, &mut surfaces);

    let [azimuth, elevation] = options.sun.map(f32::to_radians);
    let sunward = Vec2::new(azimuth.sin(), -azimuth.cos());
    let sun = (sunward * elevation.cos()).extend(elevation.sin());
    let color = |cell: usize| {
        let (at, level) = (place(cell), land.levels[cell]);
        let hidden = || land.skyline(at, sunward, 2..SHADOW_REACH).atan();
        let sunny = || ease(-0.07, 0.05, elevation - hidden());
        if level < 0.0 {
            let ripple = 0.03 * patches(5, at, 4);
            let depth = level / deepest.clamp(-24.0, -2.0);
            return lit(water(depth + ripple), 0.6 + 0.45 * sunny(), 1.0);
        }
        let (surface, gradient) = (surfaces[cell], land.gradient(at));
        if land.colors.is_some() && !options.light_colors {
            return surface;
        }
        let facing =
            (-gradient).extend(1.0).normalize().dot(sun).max(0.0) / (0.2 + 0.8 * sun.z.max(0.0));
        let open = land.openness(at);
        // Sunlit slopes throw some light into the shadows, which keeps their shape readable.
        let bounce = 0.1 * (1.0 + gradient.perp_dot(sunward).clamp(-1.0, 1.0));
        lit(
            surface,
            facing * sunny() + bounce * open,
            0.2 + 0.9 * open * open,
        )
    };
    (0..SIDE * SIDE).map(color).collect()
}
