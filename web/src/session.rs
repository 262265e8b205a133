//! A flight over one world: input in, frames out.

use std::time::Duration;

use anyhow::Result;
use skyridge::glam::{UVec2, Vec2};
use skyridge::viewer::{Command, Controls, Viewer};
use skyridge::world::Landscape;
use skyridge::{Frame, renderer::Style};
use skyridge_system::Instant;

use crate::bindings::{emit, emit_list};
use crate::flags::{self, Source};
use crate::keys::{self, HELP_LINE, Held};
use crate::pose::{self, Row};

/// Without threads, the time after each frame that goes on loading land: in flight, and in a pause.
const LOADING: [Duration; 2] = [Duration::from_millis(8), Duration::from_millis(60)];

pub struct Session {
    pub viewer: Viewer,
    held: Held,
    /// Of touch and a gamepad: forward, right, climb, turn and pitch; and boost.
    sticks: ([f32; 5], bool),
    /// Paused for someone who wants no motion that they have not asked for.
    is_held: bool,
    last_row: Option<Row>,
    last_frame: Instant,
    pixels: Vec<[u8; 4]>,
}

impl Session {
    pub fn open(source: &Source) -> Result<Self> {
        let (stage, view) = (flags::stage(&source.describe()?)?, &source.view);
        let scene = &stage.scene;
        let altitudes = scene.heightmap().altitude_range();
        let place = stage.geographic_pose(&stage.camera());
        let facts = [
            Some(format!("landscapes={}", Landscape::NAMES.join(","))),
            scene.plane().map(|_| "streamed=".into()),
            (scene.plane().is_none())
                .then(|| format!("altitudes={},{}", altitudes.start(), altitudes.end())),
            scene.water().map(|altitude| format!("water={altitude}")),
            place.map(|(latitude, ..)| format!("latitude={latitude}")),
        ];
        emit_list("facts", facts.into_iter().flatten());
        let mut viewer = Viewer::new(stage, view.renderer(), view.size);
        viewer.shows_instruments = view.hud(true);
        Ok(Self {
            viewer,
            held: Held::default(),
            sticks: Default::default(),
            is_held: false,
            last_row: None,
            last_frame: Instant::now(),
            pixels: Vec::new(),
        })
    }

    pub fn greet(&mut self) {
        if self.viewer.shows_instruments {
            self.viewer.announce(HELP_LINE, 2 * Viewer::NOTICE);
        }
    }

    /// Pauses until the person takes over.
    pub fn hold(&mut self) {
        self.viewer.command(Command::Pause);
        self.is_held = true;
    }

    pub fn take_over(&mut self) {
        if std::mem::take(&mut self.is_held) && self.viewer.is_paused() {
            self.viewer.resume(&self.viewer.shot(), false);
            self.viewer.command(Command::Pause);
        }
        self.viewer.take_over();
    }

    /// The time that a pause has slept away passes first, so that what happens now does not get it.
    pub fn wake(&mut self) {
        if self.viewer.next_change() != Some(Duration::ZERO) {
            let elapsed = self.lap();
            self.viewer.advance(Controls::default(), elapsed);
        }
    }

    fn lap(&mut self) -> Duration {
        std::mem::replace(&mut self.last_frame, Instant::now()).elapsed()
    }

    pub fn key(&mut self, key: &str, is_down: bool) {
        self.held.set(key, is_down);
        if !is_down {
            return;
        }
        self.wake();
        self.is_held &= !matches!(keys::command(key), Some(Command::Pause));
        self.take_over();
        let viewer = &mut self.viewer;
        match key {
            "Escape" => drop(viewer.close_page()),
            "KeyL" => self.print(pose::flags(&self.viewer)),
            "KeyK" => {
                let (row, text) = pose::next_row(self.last_row, viewer);
                viewer.announce(format!("Kept row {} of a path", row.number), Viewer::NOTICE);
                self.last_row = Some(row);
                emit("row", text);
            }
            _ => (keys::command(key).into_iter()).for_each(|command| viewer.command(command)),
        }
    }

    /// For a key that was pressed in the world before, and has done there what a press does.
    pub fn keep_down(&mut self, key: &str) {
        self.held.set(key, true);
        if !self.viewer.is_touring() {
            self.viewer.take_over();
        }
    }

    fn print(&mut self, text: String) {
        emit("printed", &text);
        self.viewer.announce(text, Viewer::NOTICE);
    }

    pub fn let_go(&mut self) {
        (self.held, self.sticks) = Default::default();
    }

    pub fn set_sticks(&mut self, axes: [f32; 5], boost: bool) {
        self.sticks = (axes, boost);
        if axes != [0.0; 5] {
            self.take_over();
        }
    }

    pub fn click(&mut self, point: Vec2, size: UVec2) {
        if let Some(place) = pose::place_under(&self.viewer, point, size) {
            self.viewer.announce(place, Viewer::NOTICE);
        }
        self.take_over();
    }

    /// Flies on and draws.
    pub fn frame(&mut self, size: UVec2) -> Result<()> {
        let (mut controls, ([forward, right, climb, turn, pitch], boost)) =
            (self.held.read(), self.sticks);
        controls.forward += forward;
        controls.right += right;
        controls.climb += climb;
        controls.turn += turn;
        controls.pitch += pitch;
        controls.boost |= boost;
        let elapsed = self.lap();
        let is_lively = self.viewer.advance(controls, elapsed);
        self.pixels.resize(size.element_product() as usize, [0; 4]);
        let (frame, start) = (
            Frame::new(&mut self.pixels, size.x, size.y),
            self.last_frame,
        );
        let land = self.viewer.draw(frame, || start.elapsed())?;
        let wait = (is_lively.then_some(Duration::ZERO)).or(self.viewer.next_change());
        let wait = wait.map_or(-1.0, |wait| wait.as_secs_f64() * 1e3);
        emit_list(
            "drawn",
            [wait.to_string(), land.x.to_string(), land.y.to_string()],
        );
        // Last, since the page reads them in place, which it cannot once the memory has grown.
        emit("pixels", self.pixels.as_flattened());
        Ok(())
    }

    pub fn presented(&mut self, work: Duration) {
        self.viewer.presented(work);
        let time = LOADING[usize::from(self.viewer.is_paused())];
        self.viewer.stage.scene.load_for(time);
    }

    /// The view at full size, without messages.
    pub fn picture(&mut self, size: UVec2, samples: u32) -> Result<()> {
        let (shot, renderer) = (self.viewer.shot(), &mut self.viewer.renderer);
        self.pixels.resize(size.element_product() as usize, [0; 4]);
        let samples = if renderer.plain { 1 } else { samples };
        let own = std::mem::replace(&mut renderer.samples, samples);
        let frame = Frame::new(&mut self.pixels, size.x, size.y);
        let drawn = self.viewer.stage.draw(renderer, &shot, frame);
        renderer.samples = own;
        drawn?;
        emit("pixels", self.pixels.as_flattened());
        Ok(())
    }

    /// The view as flags, and what `resume` takes.
    pub fn tell_view(&self) {
        let (viewer, shot) = (&self.viewer, self.viewer.shot());
        let (camera, position) = (shot.camera, shot.camera.exact_position());
        let numbers = [u8::from(viewer.is_touring()).into(), shot.time].into_iter();
        let numbers = (numbers.chain(position.to_array()))
            .chain([camera.heading, camera.pitch, camera.roll, camera.fov].map(f64::from));
        let numbers = Vec::from_iter(numbers.map(|number| number.to_string()));
        let switches = [
            ("paused", viewer.is_paused()),
            ("instruments", viewer.shows_instruments),
            ("classic", viewer.renderer.style == Style::Classic),
            ("loading", viewer.is_loading()),
        ];
        let switches = switches.iter().filter(|switch| switch.1);
        let view = [
            format!("flags={}", pose::flags(viewer)),
            format!("shot={}", numbers.join(",")),
        ];
        emit_list(
            "view",
            switches.map(|(name, _)| format!("{name}=")).chain(view),
        );
    }
}
