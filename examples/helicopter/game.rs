//! The rules, in metres, seconds and degrees.

use skyridge::{
    Stage,
    glam::{Vec2, Vec3, uvec2, vec2, vec3},
    renderer::Camera,
};

pub const MAST_HEIGHT: f32 = 60.0;
pub const BLAST_SECONDS: f32 = 0.9;
pub const BLAST_RADIUS: f32 = 55.0;
const TOP_SPEED: f32 = 170.0;
const ROCKET_SPEED: f32 = 750.0;
const CLEARANCE: f32 = 40.0;

/// Each from -1 to 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stick {
    pub forward: f32,
    pub right: f32,
    pub climb: f32,
    pub turn: f32,
    pub aim: f32,
    pub fire: bool,
}

pub struct Rocket {
    pub position: Vec3,
    pub direction: Vec3,
    fuel: f32,
}

pub struct Game {
    pub stage: Stage,
    pub time: f64,
    pub position: Vec3,
    pub bank: f32,
    heading: f32,
    aim: f32,
    velocity: Vec3,
    /// Degrees a second: to the right and upward.
    swing: Vec2,
    reload: f32,
    pub rockets: Vec<Rocket>,
    /// Where, and when each began.
    pub blasts: Vec<(Vec3, f64)>,
    /// The foot of each mast.
    pub masts: Vec<Vec3>,
    masts_tried: u32,
    pub score: u32,
    pub seconds_left: f32,
    pub has_begun: bool,
}

impl Game {
    pub fn new(stage: Stage) -> Self {
        let start = stage.tour().camera(0.0);
        let mut game = Self {
            stage,
            time: 0.0,
            position: start.position,
            bank: 0.0,
            heading: start.heading,
            aim: -10.0,
            velocity: Vec3::ZERO,
            swing: Vec2::ZERO,
            reload: 0.0,
            rockets: Vec::new(),
            blasts: Vec::new(),
            masts: Vec::new(),
            masts_tried: 0,
            score: 0,
            seconds_left: 0.0,
            has_begun: false,
        };
        game.restart();
        game
    }

    /// The craters stay.
    pub fn restart(&mut self) {
        (self.score, self.seconds_left, self.has_begun) = (0, 60.0, false);
        self.masts.clear();
        (0..4).for_each(|_| self.raise_mast());
    }

    pub fn is_over(&self) -> bool {
        self.seconds_left <= 0.0
    }

    fn ahead(&self) -> Vec2 {
        Vec2::from_angle((self.heading - 90.0).to_radians())
    }

    /// Of the ground, or of the water over it.
    fn surface(&self, place: Vec2) -> f32 {
        let scene = &self.stage.scene;
        let ground = scene.heightmap().altitude_at(place).unwrap_or(0.0);
        ground.max(scene.water().unwrap_or(ground))
    }

    /// Behind and above the helicopter. The middle of its picture is the sight.
    pub fn camera(&self) -> Camera {
        let camera = self.stage.camera().with_fov(75.0);
        let mut camera = camera.with_look(self.heading, self.aim, self.bank * 5.0);
        // The helicopter stays at one point of the picture, under the sight.
        camera.position = self.position - camera.ray(vec2(8.0, 6.9), uvec2(16, 9)) * 42.0;
        let floor = self.surface(camera.position.truncate()) + 5.0;
        camera.position.z = camera.position.z.max(floor);
        camera
    }

    /// Tries places on a spiral until one is dry and gentle, with less and less care for the slope.
    fn raise_mast(&mut self) {
        let scene = &self.stage.scene;
        for tries in 0..1000 {
            self.masts_tried += 1;
            let share = |step: f32| (self.masts_tried as f32 * step).fract();
            let toward = self
                .ahead()
                .rotate(Vec2::from_angle(2.4 * share(0.618) - 1.2));
            let place = self.position.truncate() + toward * (600.0 + 1100.0 * share(0.755));
            let foot = place.extend(self.surface(place));
            let normal = scene.heightmap().normal_at(place).unwrap_or(Vec3::Z);
            let is_dry = scene.water().is_none_or(|water| foot.z > water + 2.0);
            let is_apart = self.masts.iter().all(|mast| mast.distance(foot) > 300.0);
            if tries == 999 || is_dry && is_apart && normal.z > 0.95 - tries as f32 * 0.002 {
                return self.masts.push(foot);
            }
        }
    }

    pub fn advance(&mut self, stick: Stick, seconds: f32) {
        let stick = if self.is_over() {
            Stick::default()
        } else {
            stick
        };
        self.has_begun |= stick != Stick::default();
        self.seconds_left -= if self.has_begun { seconds } else { 0.0 };
        self.time += f64::from(seconds);
        self.fly(stick, seconds);
        self.reload -= seconds;
        if stick.fire && self.reload <= 0.0 {
            self.fire();
        }
        self.move_rockets(seconds);
        (self.blasts).retain(|(_, began)| self.time - began < f64::from(BLAST_SECONDS));
    }

    fn fly(&mut self, stick: Stick, seconds: f32) {
        let easing = |lag: f32| 1.0 - (-seconds / lag).exp();
        // A held key gathers pace and a released one stops at once, so that taps aim finely.
        let wish = vec2(stick.turn * 70.0, stick.aim * 35.0);
        let lag = if wish == Vec2::ZERO { 0.05 } else { 0.35 };
        self.swing = self.swing.lerp(wish, easing(lag));
        self.heading += self.swing.x * seconds;
        self.aim = (self.aim + self.swing.y * seconds).clamp(-60.0, 25.0);
        self.bank += ((stick.turn + stick.right).clamp(-1.0, 1.0) - self.bank) * easing(0.3);

        let level = self.ahead() * stick.forward + self.ahead().perp() * stick.right * 0.6;
        let wish = level.extend(stick.climb * 0.5) * TOP_SPEED;
        self.velocity = self.velocity.lerp(wish, easing(0.8));
        self.position += self.velocity * seconds;
        let floor = self.surface(self.position.truncate()) + CLEARANCE;
        self.position.z = self.position.z.max(floor);
    }

    fn fire(&mut self) {
        let (camera, middle, size) = (self.camera(), Vec2::ONE, uvec2(2, 2));
        let far_off = camera.position + camera.ray(middle, size) * 2000.0;
        let sighted = self.stage.pick(&camera, middle, size).unwrap_or(far_off);
        self.rockets.push(Rocket {
            position: self.position,
            direction: (sighted - self.position).normalize_or(Vec3::NEG_Z),
            fuel: 2.0,
        });
        self.reload = 0.45;
    }

    fn move_rockets(&mut self, seconds: f32) {
        let stride = ROCKET_SPEED * seconds;
        for mut rocket in std::mem::take(&mut self.rockets) {
            let Rocket {
                position,
                direction,
                ..
            } = rocket;
            let nearest =
                |to: Vec3| position + direction * (to - position).dot(direction).clamp(0.0, stride);
            let mut middles = self
                .masts
                .iter()
                .map(|foot| foot + Vec3::Z * MAST_HEIGHT / 2.0);
            let mast = middles.find(|&middle| nearest(middle).distance(middle) < MAST_HEIGHT / 2.0);
            let ground = self
                .stage
                .scene
                .heightmap()
                .first_hit(position, direction, stride);
            rocket.position += direction * stride;
            rocket.fuel -= seconds;
            let is_wet = rocket.position.z < self.surface(rocket.position.truncate());
            let splash = is_wet.then_some(rocket.position);
            match mast.or(ground.map(|hit| hit.position)).or(splash) {
                Some(at) => self.explode(at.truncate()),
                None if rocket.fuel > 0.0 => self.rockets.push(rocket),
                None => {}
            }
        }
    }

    fn explode(&mut self, place: Vec2) {
        let centre = vec3(place.x, place.y, self.surface(place));
        self.blasts.push((centre, self.time));
        let reach = BLAST_RADIUS * 1.3;
        self.stage
            .scene
            .edit(place - reach, place + reach, |at, altitude| {
                let out = at.distance(place) / BLAST_RADIUS;
                let bowl = (1.0 - out * out).max(0.0);
                let rim = (1.0 - (out - 1.0).abs() / 0.3).max(0.0);
                altitude - 26.0 * bowl + 6.0 * rim
            });
        let standing = self.masts.len();
        self.masts.retain(|mast| mast.distance(centre) > reach);
        for _ in self.masts.len()..standing {
            if !self.is_over() {
                self.score += 100;
                self.seconds_left += 5.0;
            }
            self.raise_mast();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pilot_who_steers_at_masts_scores_and_leaves_craters_until_the_time_is_up() {
        let mut game = Game::new(Stage::built_in());
        let (first, size) = (game.masts[0], uvec2(100, 100));
        while game.score < 200 {
            assert!(!game.is_over(), "only {} points", game.score);
            let mast = game.masts[0] + Vec3::Z * 10.0;
            let point = game.camera().project(mast, size);
            let off = point.map_or(Vec2::X * 50.0, |point| point - 50.0);
            let stick = Stick {
                forward: f32::from(
                    off.x.abs() < 20.0 && (mast - game.position).truncate().length() > 350.0,
                ),
                climb: ((mast.z + 200.0 - game.position.z) / 50.0).clamp(-1.0, 1.0),
                turn: (off.x / 20.0).clamp(-1.0, 1.0),
                aim: (-off.y / 20.0).clamp(-1.0, 1.0),
                fire: off.length() < 2.0,
                right: 0.0,
            };
            game.advance(stick, 1.0 / 30.0);
        }
        assert!(!game.masts.contains(&first));
        let (crater, _) = *game.blasts.last().unwrap();
        let ground = game.stage.scene.heightmap().altitude_at(crater.truncate());
        assert!(ground.unwrap() < crater.z - 20.0);

        (0..1000).for_each(|_| game.advance(Stick::default(), 0.1));
        assert!(game.is_over());
    }
}
