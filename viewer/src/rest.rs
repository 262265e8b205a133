//! Notices when the camera rests, so that the picture can be refined.

use std::time::Duration;

use glam::vec3;
use skyridge_renderer::Camera;

/// The picture is refined after the camera has been still for so long.
const DELAY: Duration = Duration::from_millis(250);
/// A flight never quite stops. It rests below this part of its cruising speed,
const CREEP: f32 = 0.02;
/// if it turns by less than this part of the field of view a second.
const SWAY: f32 = 0.005;

#[derive(Debug, Default)]
pub struct Rest {
    still_for: Duration,
}

impl Rest {
    /// Takes note of what the camera did in some time.
    pub fn watch(&mut self, [before, after]: [&Camera; 2], cruising_speed: f32, elapsed: Duration) {
        let [old, new] =
            [before, after].map(|camera| vec3(camera.heading, camera.pitch, camera.roll));
        let turn = ((new - old + 180.0).rem_euclid(glam::Vec3::splat(360.0)) - 180.0)
            .abs()
            .max_element();
        let seconds = elapsed.as_secs_f32();
        let is_still = before.position.distance(after.position) <= CREEP * cruising_speed * seconds
            && turn <= SWAY * after.fov * seconds
            && before.fov == after.fov;
        self.still_for = if is_still {
            self.still_for.saturating_add(elapsed)
        } else {
            Duration::ZERO
        };
    }

    /// For a change that is not the camera's, and has to show quickly.
    pub fn disturb(&mut self) {
        self.still_for = Duration::ZERO;
    }

    /// How long until the picture is refined; 0 once it is.
    pub fn wait(&self) -> Duration {
        DELAY.saturating_sub(self.still_for)
    }
}
