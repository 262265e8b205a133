//! What a window shows: the world, who flies it, the page and the messages.

mod drawing;

use std::time::Duration;

use glam::{UVec2, Vec2, Vec3, vec2};
use skyridge_renderer::{Camera, Renderer, Style, Sun};
use skyridge_world::instruments::Page;
use skyridge_world::{Error, Follow, LiveLabels, Shot, Stage, StartingView};

use crate::flight::{Controls, Flight};
use crate::land::Land;
use crate::resolution::{Cost, DynamicResolution};
use crate::rest::Rest;

/// A longer wait between two frames is a stall, in which the flight does not go on.
const LONGEST_FRAME: Duration = Duration::from_millis(500);
/// Degrees a second: around, and upward.
const SUN_RATE: Vec2 = vec2(50.0, 20.0);

/// Between frames of a pause, while land is being loaded.
const LOADING_POLL: Duration = Duration::from_millis(100);

/// How much one step of zoom magnifies, and the fields of view in degrees that zooming stays between.
const ZOOM_STEP: f32 = 1.2;
const ZOOM_LIMITS: [f32; 2] = [2.0, 130.0];

/// What one press of a key asks for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Command {
    /// Switches between the smooth and the classic style.
    Style,
    /// Opens or closes the overhead map.
    Map,
    /// Opens or closes a table of the front end's keys, and what they do.
    Help(&'static [(&'static str, &'static str)]),
    /// Shows or hides the instruments.
    Instruments,
    /// Stops time, or starts it again.
    Pause,
    /// Hands the camera back to the tour.
    Tour,
}

#[derive(Debug)]
enum Pilot {
    Tour,
    /// Exactly at the view that was asked for, roll and all, until the first key.
    Parked,
    Person(Flight),
    Track(Follow),
}

/// A flight over a stage, at a resolution that holds 60 frames a second. When the camera rests, the picture is
/// refined: it is drawn at full size and anti-aliased, however long that takes.
#[derive(Debug)]
pub struct Viewer {
    /// The world. Its scene may be edited between frames.
    pub stage: Stage,
    /// How it is drawn.
    pub renderer: Renderer,
    /// Whether the instruments are drawn.
    pub shows_instruments: bool,
    /// A message that stays, such as why the world's files are not what is on screen.
    pub error: Option<String>,
    pilot: Pilot,
    camera: Camera,
    /// The field of view that the person has zoomed to.
    fov: Option<f32>,
    rest: Rest,
    labels: LiveLabels,
    velocity: Vec3,
    time: f64,
    is_paused: bool,
    /// The help or the map, in place of the instruments.
    page: Option<Page<'static>>,
    /// With the time that it has left.
    notice: Option<(String, Duration)>,
    resolution: DynamicResolution,
    /// The land, while it is drawn at another size than the window's.
    land: Vec<[u8; 4]>,
    /// The size of the last frame, and what it took to draw.
    drawn: (UVec2, Cost),
    frame_time: Option<Duration>,
    /// For how long every frame has lacked some land.
    loading_for: Duration,
}

impl Viewer {
    /// How long a short notice stays.
    pub const NOTICE: Duration = Duration::from_secs(3);

    /// Starts at the world's own view, or else on its tour. With a `fixed_size`, the land is always
    /// drawn with that many pixels, however long it takes.
    pub fn new(stage: Stage, renderer: Renderer, fixed_size: Option<UVec2>) -> Self {
        let mut viewer = Self {
            camera: stage.camera(),
            stage,
            renderer,
            shows_instruments: true,
            error: None,
            pilot: Pilot::Tour,
            fov: None,
            rest: Rest::default(),
            labels: LiveLabels::default(),
            velocity: Vec3::ZERO,
            time: 0.0,
            is_paused: false,
            page: None,
            notice: None,
            resolution: DynamicResolution::new(fixed_size),
            land: Vec::new(),
            drawn: (UVec2::ONE, Cost::default()),
            frame_time: None,
            loading_for: Duration::ZERO,
        };
        viewer.go_to_start();
        viewer
    }

    fn go_to_start(&mut self) {
        let start = self.stage.starting_view();
        self.fov = None;
        (self.camera, self.velocity) = (self.stage.camera(), Vec3::ZERO);
        if !start.poses_camera() && !self.stage.has_track() {
            (self.pilot, self.time) = (Pilot::Tour, 0.0);
        } else {
            self.pilot = Pilot::Parked;
        }
    }

    /// Takes in a new version of the world. The flight goes on, unless the starting view has moved.
    pub fn reload(&mut self, stage: Stage) {
        let remarks: Vec<_> = stage.remarks().iter().map(ToString::to_string).collect();
        self.notice = (!remarks.is_empty()).then(|| (remarks.join("\n"), 3 * Self::NOTICE));
        let pose = |view: StartingView| {
            (
                view.at,
                view.at_lat_lon,
                view.above_ground,
                view.look,
                view.toward,
            )
        };
        let [old, new] = [&self.stage, &stage].map(|stage| pose(stage.starting_view()));
        (self.stage, self.error, self.labels) = (stage, None, LiveLabels::default());
        if old != new {
            self.go_to_start();
        }
    }

    /// Starts anew in another world.
    pub fn open(&mut self, stage: Stage) {
        self.reload(stage);
        self.go_to_start();
        (self.page, self.is_paused) = (None, false);
    }

    /// Follows the stage's first track in so many seconds, over and over, until the person takes over.
    pub fn follow(&mut self, seconds: f64, window: UVec2) -> Result<(), Error> {
        let flight = self.stage.follow(seconds, window)?;
        (self.camera, self.time) = (self.stage.following(&flight, 0.0), 0.0);
        (self.fov, self.pilot) = (Some(self.camera.fov), Pilot::Track(flight));
        Ok(())
    }

    /// Goes on from another viewer's shot of the same land: on the tour at its time, or else resting at its camera.
    pub fn resume(&mut self, shot: &Shot, is_touring: bool) {
        let camera = shot.camera;
        let angles = [camera.heading, camera.pitch, camera.roll, camera.fov];
        let is_finite = camera.exact_position().is_finite() && angles.iter().all(|a| a.is_finite());
        if !is_finite || !shot.time.is_finite() {
            return;
        }
        (self.camera, self.time, self.velocity) = (camera, shot.time, Vec3::ZERO);
        self.pilot = if is_touring {
            Pilot::Tour
        } else {
            Pilot::Parked
        };
        self.fov = (!is_touring).then_some(camera.fov);
        self.fly(Controls::default(), 0.0);
        self.camera = self.stage.fitted(self.camera);
    }

    /// Whether the tour has the camera.
    pub fn is_touring(&self) -> bool {
        matches!(self.pilot, Pilot::Tour)
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Shows a message for a while.
    pub fn announce(&mut self, notice: impl Into<String>, duration: Duration) {
        self.notice = Some((notice.into(), duration));
    }

    /// Hands the camera to the person, at the speed that it has.
    pub fn take_over(&mut self) {
        if !matches!(self.pilot, Pilot::Person(_)) {
            self.pilot = Pilot::Person(Flight::new(&self.camera, self.velocity));
        }
    }

    /// Turns the person's view by so many degrees to the right and upward.
    pub fn look(&mut self, degrees: Vec2) {
        let is_flying = !self.is_paused && !self.shows_map() && degrees.is_finite();
        if let (Pilot::Person(flight), true) = (&mut self.pilot, is_flying) {
            // A narrow view turns as much more slowly as it magnifies.
            flight.look(degrees * (self.camera.fov / self.stage.camera().fov).min(1.0));
        }
    }

    /// Narrows the field of view by so many steps of a mouse's wheel, or widens it if they are negative.
    pub fn zoom(&mut self, steps: f32) {
        if steps.is_finite()
            && !self.shows_map()
            && self.camera.projection == skyridge_renderer::Projection::Perspective
        {
            let (old, own) = (self.fov.unwrap_or(self.camera.fov), self.stage.camera().fov);
            let width = (old.to_radians() / 2.0).tan() / ZOOM_STEP.powf(steps);
            let fov = (2.0 * width.atan()).to_degrees();
            self.fov = Some(fov.clamp(ZOOM_LIMITS[0].min(own), ZOOM_LIMITS[1].max(own)));
        }
    }

    /// Closes the help or the map, and tells whether one was open.
    pub fn close_page(&mut self) -> bool {
        self.page.take().is_some()
    }

    fn shows_map(&self) -> bool {
        matches!(self.page, Some(Page::Map { .. }))
    }

    /// Carries out a command.
    pub fn command(&mut self, command: Command) {
        let (style, offset) = (&mut self.renderer.style, Vec2::ZERO);
        match command {
            Command::Style if *style == Style::Smooth => *style = Style::Classic,
            Command::Style => *style = Style::Smooth,
            Command::Map => self.page = (!self.shows_map()).then_some(Page::Map { offset }),
            Command::Help(keys) => {
                self.page = Some(Page::Help(keys)).filter(|&help| Some(help) != self.page);
                self.notice = None;
            }
            Command::Instruments => self.shows_instruments ^= true,
            Command::Pause => self.is_paused ^= true,
            Command::Tour => (self.pilot, self.is_paused, self.fov) = (Pilot::Tour, false, None),
        }
    }

    /// Lets time pass, and tells whether anything moved.
    pub fn advance(&mut self, mut controls: Controls, elapsed: Duration) -> bool {
        let Controls {
            forward,
            right,
            climb,
            turn,
            pitch,
            sun: Vec2 { x, y },
            ..
        } = &mut controls;
        for axis in [forward, right, climb, turn, pitch, x, y] {
            *axis = if axis.is_finite() {
                axis.clamp(-1.0, 1.0)
            } else {
                0.0
            };
        }
        // In a pause, a front end sleeps for as long as it likes.
        let (waited, elapsed, before) = (elapsed, elapsed.min(LONGEST_FRAME), self.camera);
        let (seconds, sun, shown) = (
            elapsed.as_secs_f32(),
            controls.sun,
            if self.is_paused { waited } else { elapsed },
        );
        self.notice = (self.notice.take())
            .and_then(|(notice, left)| Some((notice, left.checked_sub(shown)?)));
        self.labels.advance(elapsed.as_secs_f64());
        self.loading_for = if self.is_loading() {
            self.loading_for + elapsed
        } else {
            Duration::ZERO
        };
        if sun != Vec2::ZERO {
            self.move_sun(sun * SUN_RATE * seconds);
        }
        if let Some(Page::Map { offset }) = &mut self.page {
            let way = vec2(controls.right + controls.turn, -controls.forward).clamp_length_max(1.0);
            let speed = if controls.boost { 0.9 } else { 0.3 };
            *offset = Land::of(&self.stage.scene).scrolled(*offset, way * speed * seconds);
            self.time += elapsed.as_secs_f64();
        } else if !self.is_paused {
            self.time += elapsed.as_secs_f64();
            self.fly(controls, seconds);
        }
        self.camera = self.stage.fitted(self.camera);
        self.camera.fov = self.fov.unwrap_or(self.camera.fov);
        self.rest
            .watch([&before, &self.camera], self.cruising_speed(), elapsed);
        if sun != Vec2::ZERO
            || matches!(self.pilot, Pilot::Tour | Pilot::Track(_)) && !self.is_paused
        {
            self.rest.disturb();
        }
        !self.is_paused || self.shows_map() || sun != Vec2::ZERO
    }

    /// How long the picture stays as it is without any input: not at all in flight, and in a pause perhaps for ever.
    pub fn next_change(&self) -> Option<Duration> {
        if !self.is_paused || self.shows_map() {
            return Some(Duration::ZERO);
        }
        let refinement = Some(self.rest.wait()).filter(|wait| !wait.is_zero());
        let refinement =
            refinement.or((self.is_loading() || self.labels.are_fading()).then_some(LOADING_POLL));
        (self.notice.iter().map(|notice| notice.1))
            .chain(refinement)
            .min()
    }

    fn is_resting(&self) -> bool {
        self.rest.wait().is_zero() && !self.is_loading()
    }

    /// Whether the last frame showed coarser land, because the finer had not come yet.
    pub fn is_loading(&self) -> bool {
        self.renderer.is_loading()
    }

    fn fly(&mut self, controls: Controls, seconds: f32) {
        let land = Land::of(&self.stage.scene);
        match &mut self.pilot {
            Pilot::Tour => {
                let Some(tour) = self.stage.tour_if_loaded() else {
                    return;
                };
                self.camera = tour.camera(self.time);
                let (east, north) = self.camera.heading.to_radians().sin_cos();
                self.velocity = vec2(east, -north).extend(0.0) * tour.speed();
            }
            Pilot::Parked if land.buries(self.camera.exact_position()) => {
                self.take_over();
                self.fly(controls, seconds);
            }
            Pilot::Parked => {}
            Pilot::Track(flight) => {
                self.camera = self.stage.following(flight, self.time % flight.duration())
            }
            Pilot::Person(flight) => {
                flight.advance(controls, land, seconds);
                (self.camera, self.velocity) = (flight.pose(self.camera), flight.velocity());
                if land.source.is_some() {
                    self.camera = self.camera.with_exact_position(flight.position());
                }
            }
        }
    }

    fn move_sun(&mut self, by: Vec2) {
        let scene = &mut self.stage.scene;
        let sun = Sun::new(
            (scene.sun().azimuth + by.x).rem_euclid(360.0),
            (scene.sun().elevation + by.y).clamp(-20.0, 90.0),
        );
        scene.set_sun(sun);
        if self.shows_instruments {
            let notice = format!("Sun {:.0}°, {:.0}° up", sun.azimuth, sun.elevation);
            self.announce(notice, Self::NOTICE);
        }
    }

    /// What is on screen, without the messages.
    pub fn shot(&self) -> Shot<'static> {
        let mut shot = Shot::new(self.camera, self.time);
        shot.page = self.page.or(self.shows_instruments.then_some(Page::Flight));
        shot.speed = self.velocity.length();
        if let Pilot::Track(flight) = &self.pilot {
            shot.progress = Some(flight.progress(self.time % flight.duration()));
        }
        shot
    }

    /// The speed at which a person flies from here, in world units a second.
    pub fn cruising_speed(&self) -> f32 {
        Land::of(&self.stage.scene).cruise(self.camera.exact_position())
    }
}
