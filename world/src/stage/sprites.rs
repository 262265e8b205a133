//! Putting a world's sprites in their places.

use std::collections::{HashMap, hash_map::Entry};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use skyridge_renderer::{Billboard, Scatter, Scene, SpriteId};
use skyridge_terrain::noise::Rng;
use skyridge_textures::Sprite;

use crate::{
    Error, Placement, SpriteRule, Stage, Tour, memory, scenery::pixel_bytes, tour::highest_near,
};

/// Gives the scene each of the rules' sprites once, and tells which is each rule's.
pub(super) fn add_art(
    scene: &mut Scene,
    rules: &[SpriteRule],
    sprites: &[Arc<Sprite>],
) -> Result<Vec<SpriteId>, Error> {
    /// About what the borders and the levels of a frame take, however small it is.
    const FRAME_BYTES: u64 = 2048;
    let (mut added, mut retimed) = (HashMap::new(), HashMap::new());
    let add = |(rule, sprite): (&SpriteRule, &Arc<Sprite>)| {
        let id = match added.entry(Arc::as_ptr(sprite).addr()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let bytes = 2 * pixel_bytes(sprite) + FRAME_BYTES * sprite.frame_count() as u64;
                memory::check(bytes + memory::SPARE_BYTES)?;
                *new.insert(scene.add_sprite(sprite))
            }
        };
        Ok(match rule.frames {
            Some((_, frame_ms)) if frame_ms != sprite.durations_ms()[0] => *retimed
                .entry((id, frame_ms))
                .or_insert_with(|| scene.add_retimed_sprite(id, frame_ms)),
            _ => id,
        })
    };
    rules.iter().zip(sprites).map(add).collect()
}

/// The height of the tallest sprite that stands on the ground.
pub(super) fn tallest(rules: &[SpriteRule]) -> f32 {
    let height = |rule: &SpriteRule| match rule.placement {
        Placement::Standing(_) => rule.height,
        Placement::Scattered { .. } => rule.height * 4.0 / 3.0,
        Placement::Flying(_) | Placement::AlongTour { .. } => 0.0,
    };
    rules.iter().map(height).fold(0.0, f32::max)
}

/// Follows a rule, and tells whether it placed anything that it was asked to.
pub(super) fn place(
    stage: &mut Stage,
    sprite: SpriteId,
    rule: &SpriteRule,
    is_animated: bool,
) -> bool {
    let billboards = match &rule.placement {
        Placement::Standing(place) => vec![Billboard::standing(sprite, *place, rule.height)],
        Placement::Flying(position) => vec![Billboard::flying(sprite, *position, rule.height)],
        Placement::AlongTour { count, flock } => along_tour(
            &stage.scene,
            stage.tour(),
            sprite,
            rule,
            [*count, *flock],
            is_animated && *flock > 1,
        ),
        Placement::Scattered { .. } => {
            return scatter(
                &mut stage.scene,
                Scatter::new(sprite, 0, rule.height),
                &rule.placement,
                rule.seed,
            );
        }
    };
    let glowing = billboards.into_iter().map(|mut billboard| {
        billboard.glow = rule.glow;
        billboard
    });
    stage.scene.billboards_mut().extend(glowing);
    true
}

/// The same for a placement that scatters.
pub(super) fn scatter(
    scene: &mut Scene,
    mut rule: Scatter,
    placement: &Placement,
    seed: u32,
) -> bool {
    if let Placement::Scattered {
        count,
        altitudes,
        max_slope,
        in_forest,
    } = placement
    {
        (rule.count, rule.altitudes, rule.max_slope, rule.in_forest) =
            (*count, altitudes.clone(), *max_slope, *in_forest);
    }
    rule.seed = seed;
    scene.scatter(&rule) > 0 || rule.count == 0
}

fn along_tour(
    scene: &Scene,
    tour: &Tour,
    sprite: SpriteId,
    rule: &SpriteRule,
    [count, flock]: [usize; 2],
    circles: bool,
) -> Vec<Billboard> {
    /// In heights of a bird: the radius of its flock's circle, and how far it flies in a second.
    const CIRCLE: f32 = 9.0;
    const SPEED: f32 = 3.0;
    let radius = if circles { CIRCLE * rule.height } else { 0.0 };
    let (mut rng, mut billboards) = (Rng::new(rule.seed), Vec::new());
    let spread = rule.height * 1.5 * ((flock as f32).sqrt() - 1.0);
    for index in 0..count {
        // The first is a few seconds ahead as the tour begins.
        let lead = 2.5 + 2.0 * f64::from(rng.between(0.0, 1.0));
        let time = lead + tour.lap() * index as f64 / count as f64;
        let passing = tour.camera(time);
        let right = Vec2::from_angle(passing.heading.to_radians());
        let gap = spread + rule.height * rng.between(2.0, 4.0);
        let [side, up] = [(); 2].map(|()| rng.between(-1.0, 1.0));
        let centre = passing.position + (right * gap.copysign(side)).extend(rule.height * up);
        for _ in 0..flock {
            let offset = Vec3::from([1.0, 1.0, 0.4].map(|scale| rng.between(-1.0, 1.0) * scale));
            let mut position = centre + offset * spread;
            let ground = match scene.plane() {
                Some(_) => scene
                    .ground_under(position.as_dvec3(), true)
                    .ok()
                    .flatten()
                    .unwrap_or(0.0),
                None => highest_near(scene.heightmap(), position.truncate(), radius),
            };
            position.z = position.z.max(ground + rule.height);
            let mut billboard = Billboard::flying(sprite, position, rule.height);
            billboard.start_time =
                -f64::from(rng.between(0.0, 1.0)) * if circles { 1.5 } else { 10.0 };
            (billboard.circle_radius, billboard.circle_period) =
                (radius, std::f32::consts::TAU * CIRCLE / SPEED);
            billboards.push(billboard);
        }
    }
    billboards
}
