//! The colour of each cell, with its light and shadow.

use glam::{FloatExt, UVec2, Vec2, Vec3};
use skyridge_renderer::reduced::SIDE;
use skyridge_terrain::noise::{Noise, hash};

use super::fit::Fitted;
use super::palettes::{EARTH, FOREST, HEATH, MEADOW, ROCK, SAND, SNOW, lit, water};
use super::{Options, color::ease};

/// How far shadows reach, in cells.
const SHADOW_REACH: u8 = 96;

impl Fitted {
    /// The altitude in cells of the ground or the water on it, between the cells too.
    fn surface(&self, at: Vec2) -> f32 {
        let (corner, within) = (at.floor().as_ivec2(), at - at.floor());
        let level = |right: i32, down: i32| {
            let [x, y] = [corner.x + right, corner.y + down].map(|part| usize::from(part as u8));
            self.levels[y * SIDE + x].max(0.0)
        };
        let row = |down| level(0, down).lerp(level(1, down), within.x);
        row(0).lerp(row(1), within.y) / self.levels_per_cell
    }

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

/// `height` runs from 0 to 1, and `slope` is 1 for this land's typical steep ground.
fn material(at: Vec2, height: f32, slope: f32, has_shore: bool) -> Vec3 {
    let patch = |size: u32, seed: u32| patches(seed, at, size);
    let grain = hash((at.y * SIDE as f32 + at.x) as u32) as i32 as f32 / i32::MAX as f32;
    let height_here = height + 0.06 * patch(16, 1) + 0.015 * grain;

    let grass = MEADOW.lerp(HEATH, ease(0.15, 0.55, height_here + 0.1 * patch(8, 2)));
    let wooded =
        patch(16, 3) + 0.25 * grain + 0.7 * slope.min(0.7) - 2.2 * (height_here - 0.2).abs();
    let ground = grass.lerp(FOREST * (1.0 + 0.14 * grain), ease(-0.1, 0.15, wooded));
    let stone = EARTH.lerp(ROCK, ease(0.25, 0.65, height_here + 0.2 * patch(8, 4)));
    let bare = ease(0.95, 1.35, slope + 0.6 * (height_here - 0.3) + 0.1 * grain);
    let ground = ground.lerp(stone, bare.max(ease(0.46, 0.6, height_here)));
    let snowy = ease(0.56, 0.63, height_here - 0.3 * (slope - 0.8).max(0.0));
    let sandy = if has_shore {
        1.0 - ease(0.002, 0.012, height)
    } else {
        0.0
    };
    (ground * (1.0 + 0.025 * grain))
        .lerp(SNOW, snowy)
        .lerp(SAND, sandy)
}

/// In rows from the north.
pub fn paint(land: &Fitted, options: &Options) -> Vec<Vec3> {
    let place = |cell: usize| Vec2::new((cell % SIDE) as f32, (cell / SIDE) as f32);
    let gradient = |at: Vec2| {
        let along = |axis: Vec2| (land.surface(at + axis) - land.surface(at - axis)) / 2.0;
        Vec2::new(along(Vec2::X), along(Vec2::Y))
    };
    let above_plain = (0..SIDE * SIDE).filter(|&cell| land.levels[cell] >= 1.0);
    let mut slopes: Vec<f32> = above_plain
        .map(|cell| gradient(place(cell)).length())
        .collect();
    slopes.sort_by(f32::total_cmp);
    let steep = slopes
        .get(slopes.len() * 3 / 4)
        .map_or(1.0, |slope| slope.max(0.4));
    let deepest = land.levels.iter().copied().fold(0.0, f32::min);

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
        let gradient = gradient(at);
        let surface = match &land.colors {
            Some(colors) if !options.light_colors => return colors[cell],
            Some(colors) => colors[cell],
            None => material(at, level / 255.0, gradient.length() / steep, deepest < 0.0),
        };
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
