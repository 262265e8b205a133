//! The rules: five bases, from the afternoon into the night.

use std::error::Error;

use skyridge::glam::{UVec2, Vec2, Vec3};
use skyridge::renderer::{Hit, ModelInstance, Ray, Struck, Sun};
use skyridge::{Camera, Stage};

use crate::enemies::{Enemy, Kind, SHELL_SPEED};
use crate::helicopter::{FULL_LOAD, Helicopter, Stick};
use crate::{land, models::Models};

/// The sun over each base.
const SUNS: [Sun; 5] = [
    Sun::new(240.0, 28.0),
    Sun::new(258.0, 14.0),
    Sun::new(272.0, 4.0),
    Sun::new(290.0, -14.0),
    Sun::new(320.0, -32.0),
];
pub const BASES: usize = SUNS.len();
pub const BLAST_RADIUS: f32 = 34.0;
const ROCKET_SPEED: f32 = 600.0;
/// The pad repairs and reloads within this distance, wholly in so many seconds.
const PAD: [f32; 2] = [90.0, 5.0];
/// The share of the armour that a shell takes.
const DAMAGE: f32 = 0.07;
/// A base that falls sooner gives so many points for each second.
const PAR: [f32; 2] = [75.0, 10.0];
/// Among the scene's instances, the enemies come after the helicopter and the pad.
const FIRST_ENEMY: usize = 2;

pub struct Shot {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The instance that fired it.
    pub owner: usize,
    seconds_left: f32,
}

pub struct Blast {
    pub position: Vec3,
    pub radius: f32,
    pub began: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Briefing,
    Flying,
    Won,
    Lost,
}

pub struct Game {
    pub stage: Stage,
    /// The land before any crater.
    untouched: Vec<u8>,
    models: Models,
    pub time: f64,
    pub phase: Phase,
    pub player: Helicopter,
    pub pad: Vec3,
    pub enemies: Vec<Enemy>,
    pub shots: Vec<Shot>,
    pub blasts: Vec<Blast>,
    /// The bases that have fallen.
    pub fallen: usize,
    pub score: u32,
    pub best: u32,
    /// When the base was found, when the helicopter was last hit, and when it can fire again.
    pub found_at: f64,
    pub hit_at: f64,
    loaded_at: f64,
}

impl Game {
    pub fn new(mut stage: Stage) -> Result<Self, Box<dyn Error>> {
        let (models, start) = (Models::new(&mut stage.scene)?, stage.tour().camera(0.0));
        let place = land::site(
            &stage.scene,
            start.position.truncate(),
            Vec2::from_angle((start.heading - 90.0).to_radians()),
            [0.0, 2000.0],
        );
        let pad = land::level(&mut stage.scene, place, 50.0);
        stage.scene.set_near_fade(Some(12.0));
        let mut game = Self {
            untouched: stage.scene.save(),
            stage,
            models,
            time: 0.0,
            phase: Phase::Briefing,
            player: Helicopter::over(pad, start.heading),
            pad,
            enemies: Vec::new(),
            shots: Vec::new(),
            blasts: Vec::new(),
            fallen: 0,
            score: 0,
            best: 0,
            found_at: 0.0,
            hit_at: f64::MIN,
            loaded_at: 0.0,
        };
        game.restart()?;
        Ok(game)
    }

    pub fn restart(&mut self) -> Result<(), Box<dyn Error>> {
        self.stage.scene.load(&self.untouched)?;
        (self.phase, self.player, self.fallen, self.score) = (
            Phase::Briefing,
            Helicopter::over(self.pad, self.player.heading),
            0,
            0,
        );
        (self.enemies, self.shots) = Default::default();
        self.build_base();
        self.place_instances();
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Won | Phase::Lost)
    }

    pub fn is_on_the_pad(&self) -> bool {
        self.player.position.distance(self.pad) < PAD[0]
    }

    pub fn camera(&self) -> Camera {
        self.player.camera(&self.stage)
    }

    /// What lies in the sight.
    pub fn sighted(&self) -> Option<Hit> {
        let camera = self.camera();
        let ray = Ray::new(camera.position, camera.ray(Vec2::ONE, UVec2::splat(2)))
            .within(2500.0)
            .ignoring(0);
        self.stage.scene.cast(&ray).ok()?
    }

    /// Each lies another way from the pad, and has one more tank than the last.
    fn build_base(&mut self) {
        let (scene, number) = (&mut self.stage.scene, self.fallen);
        let toward = if number == 0 {
            self.player.ahead()
        } else {
            Vec2::from_angle(number as f32 * 2.5)
        };
        let place = land::site(
            scene,
            self.pad.truncate(),
            toward,
            [1400.0, 2000.0].map(|distance| distance + 400.0 * number as f32),
        );
        let centre = land::level(scene, place, 150.0).truncate();
        scene.set_sun(SUNS[number]);
        self.enemies.retain(|enemy| enemy.is_wrecked);
        let kinds = [Kind::Mast, Kind::Depot]
            .into_iter()
            .chain(std::iter::repeat_n(Kind::Tank, number + 3));
        for (kind, step) in kinds.zip(0_u8..) {
            let place = centre
                + Vec2::from_angle(f32::from(step) * 2.4)
                    * [0.0, 85.0, 120.0][usize::from(step.min(2))];
            self.enemies.push(Enemy::new(
                kind,
                self.models,
                place,
                f32::from(step) * 137.5 + 180.0,
            ));
        }
        self.found_at = self.time;
    }

    fn place_instances(&mut self) {
        let (mut helicopter, mut pad) = (
            self.player.instance(self.models.helicopter, self.time),
            ModelInstance::flying(self.models.pad, self.pad),
        );
        (pad.origin, pad.height) = (Some(Vec3::ZERO), Some(11.0));
        if self.phase == Phase::Lost {
            (helicopter.tint, helicopter.roll) = ([70; 3], 50.0);
        }
        *self.stage.scene.instances_mut() = [helicopter, pad]
            .into_iter()
            .chain(self.enemies.iter().map(|enemy| enemy.instance.clone()))
            .collect();
    }

    pub fn advance(&mut self, mut stick: Stick, seconds: f32) {
        self.time += f64::from(seconds);
        match self.phase {
            Phase::Briefing if stick != Stick::default() => {
                (self.phase, self.found_at) = (Phase::Flying, self.time)
            }
            Phase::Won => {
                stick = Stick {
                    turn: 0.15,
                    ..Stick::default()
                }
            }
            Phase::Lost => {
                stick = Stick {
                    turn: 1.0,
                    climb: -1.0,
                    ..Stick::default()
                }
            }
            _ => {}
        }
        self.player.fly(&self.stage, stick, seconds);
        if self.is_on_the_pad() && self.phase == Phase::Flying {
            self.player.armor = (self.player.armor + seconds / PAD[1]).min(1.0);
            self.player.rockets =
                (self.player.rockets + FULL_LOAD as f32 * seconds / PAD[1]).min(FULL_LOAD as f32);
        }
        if stick.fire && self.time >= self.loaded_at && self.player.rockets >= 1.0 {
            self.fire();
        }
        for (index, enemy) in (FIRST_ENEMY..).zip(&mut self.enemies) {
            let shot = enemy
                .act(&self.stage.scene, index, &self.player, (self.time, seconds))
                .filter(|_| self.phase == Phase::Flying);
            self.shots.extend(shot.map(|[position, way]| Shot {
                position,
                velocity: way * SHELL_SPEED,
                owner: index,
                seconds_left: 3.5,
            }));
        }
        self.place_instances();
        self.move_shots(seconds);
        self.blasts.retain(|blast| self.time - blast.began < 4.0);
        self.judge();
    }

    fn fire(&mut self) {
        let (camera, position) = (self.camera(), self.player.position);
        let target = self.sighted().map_or(
            camera.position + camera.ray(Vec2::ONE, UVec2::splat(2)) * 2000.0,
            |hit| hit.position,
        );
        self.shots.push(Shot {
            position,
            velocity: (target - position).normalize_or(Vec3::NEG_Z) * ROCKET_SPEED,
            owner: 0,
            seconds_left: 1.6,
        });
        (self.player.rockets, self.loaded_at) = (self.player.rockets - 1.0, self.time + 0.5);
    }

    fn move_shots(&mut self, seconds: f32) {
        for mut shot in std::mem::take(&mut self.shots) {
            let way = Ray::between(shot.position, shot.position + shot.velocity * seconds)
                .with_radius(3.0)
                .ignoring(shot.owner);
            (shot.position, shot.seconds_left) = (
                shot.position + shot.velocity * seconds,
                shot.seconds_left - seconds,
            );
            match self.stage.scene.cast(&way) {
                Ok(Some(hit)) if shot.owner == 0 => self.explode(hit.position, BLAST_RADIUS),
                Ok(Some(Hit {
                    position, struck, ..
                })) => {
                    self.blasts.push(Blast {
                        position,
                        radius: 3.0,
                        began: self.time,
                    });
                    if matches!(struck, Struck::Instance { index: 0, .. }) {
                        (self.player.armor, self.hit_at) = (self.player.armor - DAMAGE, self.time);
                    }
                }
                _ if shot.seconds_left > 0.0 => self.shots.push(shot),
                _ => {}
            }
        }
    }

    fn explode(&mut self, position: Vec3, radius: f32) {
        let (scene, place) = (&mut self.stage.scene, position.truncate());
        self.blasts.push(Blast {
            position,
            radius,
            began: self.time,
        });
        if position.z < scene.heightmap().altitude_at(place).unwrap_or(0.0) + radius / 2.0
            && position.distance(self.pad) > PAD[0]
        {
            land::crater(scene, place, radius.min(1.4 * BLAST_RADIUS));
        }
        let mut depots = Vec::new();
        for enemy in self.enemies.iter_mut().filter(|enemy| {
            !enemy.is_wrecked && enemy.instance.position.truncate().distance(place) < radius
        }) {
            enemy.wreck();
            self.score += enemy.points();
            depots.extend((enemy.kind == Kind::Depot).then(|| enemy.middle(scene)));
        }
        depots
            .into_iter()
            .for_each(|middle| self.explode(middle, 2.4 * BLAST_RADIUS));
    }

    fn judge(&mut self) {
        let has_calmed = self
            .blasts
            .iter()
            .all(|blast| self.time - blast.began > 2.5);
        if self.phase != Phase::Flying {
            return;
        } else if self.player.armor <= 0.0 {
            self.phase = Phase::Lost;
            self.blasts.push(Blast {
                position: self.player.position,
                radius: 8.0,
                began: self.time,
            });
        } else if has_calmed && self.enemies.iter().all(|enemy| enemy.is_wrecked) {
            self.score += ((PAR[0] - (self.time - self.found_at) as f32) * PAR[1]) as u32;
            self.fallen += 1;
            if self.fallen == BASES {
                self.phase = Phase::Won
            } else {
                self.build_base()
            }
        }
        self.best = self.best.max(self.score);
    }
}
