//! Fire, smoke and light, as billboards and point lights.

use skyridge::glam::{Vec2, Vec3};
use skyridge::renderer::{Billboard, Playback, PointLight, SpriteId};

use crate::art::{Art, BLAST_SECONDS};
use crate::enemies::Kind;
use crate::game::Game;

const FIRELIGHT: [u8; 3] = [255, 170, 80];
/// So many of the last wrecks burn.
const FIRES: usize = 8;
const SMOKE_SECONDS: f64 = 1.6;

pub struct Effects {
    art: Art,
    /// The world's own billboards.
    scenery: Vec<Billboard>,
    /// Where each puff of the rockets' smoke is, and when it came.
    trails: Vec<(Vec3, f64)>,
}

fn centred(sprite: SpriteId, middle: Vec3, height: f32, glow: f32) -> Billboard {
    let mut billboard = Billboard::flying(sprite, middle - Vec3::Z * height / 2.0, height);
    billboard.glow = glow;
    billboard
}

fn light(position: Vec3, color: [u8; 3], range: f32, brightness: f32) -> PointLight {
    let mut light = PointLight::new(position, color, range);
    light.brightness = brightness;
    light
}

impl Effects {
    pub fn new(game: &mut Game) -> Self {
        Self {
            art: Art::new(&mut game.stage.scene),
            scenery: game.stage.scene.billboards().into(),
            trails: Vec::new(),
        }
    }

    fn smoke(&self, middle: Vec3, height: f32, age: f32, grey: u8) -> Billboard {
        let mut puff = centred(self.art.smoke, middle, height * (0.3 + age), 0.0);
        (puff.opacity, puff.tint, puff.roll) = (
            (1.0 - age).min(8.0 * age),
            [grey; 3],
            middle.x * 40.0 % 360.0 + 70.0 * age,
        );
        puff
    }

    pub fn place(&mut self, game: &mut Game) {
        let (scene, art, time) = (&game.stage.scene, &self.art, game.time);
        let (mut billboards, mut lights) = (self.scenery.clone(), Vec::new());
        self.trails.retain(|puff| time - puff.1 < SMOKE_SECONDS);
        for shot in &game.shots {
            let mut flame = centred(art.flame, shot.position, 6.0, 1.0);
            if shot.owner == 0 {
                self.trails
                    .extend([0.0, 0.008].map(|back| (shot.position - shot.velocity * back, time)));
            } else {
                flame.tint = [255, 90, 110];
            }
            billboards.push(flame);
        }
        billboards.extend(self.trails.iter().map(|&(middle, began)| {
            self.smoke(middle, 9.0, ((time - began) / SMOKE_SECONDS) as f32, 255)
        }));
        for blast in &game.blasts {
            let (middle, age) = (
                blast.position + Vec3::Z * blast.radius,
                (time - blast.began) as f32 / BLAST_SECONDS,
            );
            let mut ball = centred(art.blast, middle, 3.4 * blast.radius, 1.0 - age * age);
            (ball.start_time, ball.playback) = (blast.began, Playback::Once);
            billboards.push(ball);
            lights.push(light(
                middle,
                FIRELIGHT,
                7.0 * blast.radius,
                3.0 * (1.0 - age),
            ));
        }
        for (number, wreck) in (0_u8..).zip(
            game.enemies
                .iter()
                .rev()
                .filter(|enemy| enemy.is_wrecked)
                .take(FIRES),
        ) {
            let mut fire = Billboard::standing(art.fire, wreck.instance.position.truncate(), 34.0);
            (fire.glow, fire.start_time) = (1.0, f64::from(wreck.instance.heading));
            let foot = wreck.middle(scene);
            let ages = (0..7).map(|puff| {
                ((time / 7.0 + f64::from(puff) / 7.0 + f64::from(wreck.instance.heading)).fract())
                    as f32
            });
            billboards.extend(ages.map(|age| {
                self.smoke(
                    foot + Vec2::splat(30.0 * age * age).extend(15.0 + 110.0 * age),
                    42.0,
                    age,
                    70,
                )
            }));
            billboards.push(fire);
            lights
                .extend((number < 4).then(|| light(foot + Vec3::Z * 14.0, FIRELIGHT, 110.0, 1.5)));
        }
        if scene.sun().elevation < 0.0 {
            let masts = game
                .enemies
                .iter()
                .filter(|enemy| enemy.kind == Kind::Mast && !enemy.is_wrecked);
            lights.extend(masts.map(|mast| {
                light(
                    mast.middle(scene) + Vec3::Z * 40.0,
                    [255, 225, 170],
                    280.0,
                    0.9,
                )
            }));
            lights.push(light(
                game.pad + Vec3::Z * 18.0,
                [150, 255, 190],
                110.0,
                1.0,
            ));
            // The searchlight's pool follows the sight.
            lights.extend(game.sighted().map(|hit| {
                let range = (0.14 * hit.distance).clamp(35.0, 160.0);
                light(
                    hit.position + hit.normal * (0.4 * range),
                    [235, 245, 255],
                    range,
                    1.6,
                )
            }));
            lights.push(light(
                game.player.position - game.player.ahead().extend(-1.2) * 7.0,
                [255, 240, 220],
                24.0,
                0.35,
            ));
        }
        *game.stage.scene.billboards_mut() = billboards;
        *game.stage.scene.lights_mut() = lights;
    }
}
