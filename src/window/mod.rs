//! The window: its events, and the pace of its frames. What it shows is the viewer's business.

mod capture;
mod keys;
mod options;
mod pose;
mod presenter;
mod stopwatch;
mod worlds;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use skyridge::glam::{UVec2, Vec2, uvec2, vec2};
use skyridge::renderer::Profile;
use skyridge::viewer::{Controls, Viewer};
use skyridge::world::Follow;
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize, Size},
    event::{
        DeviceEvent, DeviceId, ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent,
    },
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    keyboard::{KeyCode, PhysicalKey},
    window::{CursorGrabMode, Fullscreen, Window, WindowId},
};

use crate::{
    advice::explain,
    flags::Source,
    messages::{show_profile, tell},
    output,
};
use keys::{DEGREES_PER_MOUSE_COUNT, HELP_LINE, Held, PIXELS_PER_STEP};
pub use options::Options;
use presenter::Presenter;
use stopwatch::Stopwatch;
use worlds::{Loaded, Worlds};

/// Between looks at a window that is out of sight. Not every system says when it is back.
const HIDDEN_POLL: Duration = Duration::from_millis(500);

/// A connection to the window system.
pub struct Display {
    events: EventLoop<()>,
    stopwatch: Stopwatch,
}

impl Display {
    pub fn connect() -> Option<Self> {
        let stopwatch = Stopwatch::start();
        let events = EventLoop::new().ok()?;
        Some(Self { events, stopwatch })
    }

    /// Returns when the window is closed.
    pub fn fly(self, source: Source, options: Options) -> Result<()> {
        let proxy = self.events.create_proxy();
        let mut app = App {
            // The world loads while the window and the graphics are set up.
            worlds: Worlds::watch(source.clone(), move || _ = proxy.send_event(())),
            source,
            options,
            stopwatch: self.stopwatch,
            session: None,
            outcome: Ok(()),
        };
        let ran = self.events.run_app(&mut app);
        app.outcome.and(ran.context("the display has gone away"))
    }
}

struct App {
    source: Source,
    options: Options,
    worlds: Worlds,
    stopwatch: Stopwatch,
    session: Option<Session>,
    outcome: Result<()>,
}

/// All that exists once the window does.
struct Session {
    presenter: Presenter,
    window: Arc<Window>,
    viewer: Viewer,
    path_file: Option<capture::PathFile>,
    held: Held,
    has_mouse: bool,
    pointer: Vec2,
    is_covered: bool,
    /// Between two refreshes of the monitor.
    period: Duration,
    last_frame: Instant,
    /// None while the picture stays as it is.
    next_frame: Option<Instant>,
}

/// What the window does after an event.
#[derive(PartialEq)]
enum Next {
    Stay,
    Close,
}

impl App {
    fn open(&self, events: &ActiveEventLoop) -> Result<Session> {
        let size = match self.source.view.size {
            Some(size) => PhysicalSize::new(size.x, size.y).into(),
            None => first_size(events),
        };
        // It stays hidden until there is a world, so that a bad file shows only its error.
        let attributes = Window::default_attributes()
            .with_title("Skyridge")
            .with_inner_size(size)
            .with_visible(false);
        let window = events.create_window(attributes);
        let window = Arc::new(window.context("cannot open a window")?);
        let presenter = Presenter::new(&window, self.options.presenter)?;
        let view = &self.source.view;
        let mut viewer = Viewer::new(self.worlds.first()?, view.renderer(), view.size);
        if self.options.follow {
            let (seconds, size) = (
                self.options.duration.map_or(Follow::DURATION, f64::from),
                window.inner_size(),
            );
            viewer.follow(seconds, view.size.unwrap_or(uvec2(size.width, size.height)))?;
        }
        viewer.shows_instruments = view.hud(true);
        viewer.renderer.profile = self.options.profile.then(Profile::default);
        if viewer.shows_instruments {
            viewer.announce(HELP_LINE, 2 * Viewer::NOTICE);
        }
        window.set_visible(true);
        Ok(Session {
            period: refresh_period(&window),
            presenter,
            window,
            viewer,
            path_file: None,
            held: Held::default(),
            has_mouse: false,
            pointer: Vec2::ZERO,
            is_covered: false,
            last_frame: Instant::now(),
            next_frame: Some(Instant::now()),
        })
    }

    fn handle(&mut self, event: WindowEvent) -> Result<Next> {
        let Some(session) = &mut self.session else {
            return Ok(Next::Stay);
        };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(Next::Close),
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if !event.repeat => {
                if event.physical_key == KeyCode::KeyN && event.state.is_pressed() {
                    self.worlds.next_landscape();
                }
                return session.key(&event);
            }
            WindowEvent::MouseInput {
                state: ElementState::Pressed,
                button: MouseButton::Left,
                ..
            } => session.click()?,
            WindowEvent::CursorMoved { position, .. } => {
                session.pointer = vec2(position.x as f32, position.y as f32)
            }
            WindowEvent::MouseWheel { delta, .. } => {
                session.wake();
                session.viewer.zoom(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / PIXELS_PER_STEP) as f32,
                });
            }
            WindowEvent::Resized(_) => session.wake(),
            WindowEvent::Focused(false) => {
                session.held = Held::default();
                session.capture_mouse(false);
            }
            WindowEvent::Occluded(is_covered) => {
                session.wake();
                session.is_covered = is_covered;
            }
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => {
                session.period = refresh_period(&session.window);
            }
            WindowEvent::DroppedFile(path) => {
                session.wake();
                let notice = format!("Opening {}", path.display());
                session.viewer.announce(notice, Viewer::NOTICE);
                self.worlds.open(path);
            }
            WindowEvent::RedrawRequested => {
                if let Some(sizes) = session.frame()? {
                    self.stopwatch.count_frame(sizes);
                }
                let name = session.presenter.name();
                let seconds = self.options.measure;
                if let Some(report) = seconds.and_then(|end| self.stopwatch.report(end, name)) {
                    show_profile(&session.viewer.renderer);
                    return output::print(&report).map(|()| Next::Close);
                }
                // The time has to be looked at even in a pause.
                if seconds.is_some() {
                    session
                        .next_frame
                        .get_or_insert(Instant::now() + HIDDEN_POLL);
                }
            }
            _ => {}
        }
        Ok(Next::Stay)
    }

    fn follow(&mut self, events: &ActiveEventLoop, next: Result<Next>) {
        if !matches!(next, Ok(Next::Stay)) {
            self.outcome = next.map(drop);
            self.session = None;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.session.is_none() && !events.exiting() {
            let opened = self
                .open(events)
                .map(|session| self.session = Some(session));
            self.follow(events, opened.map(|()| Next::Stay));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let next = self.handle(event);
        self.follow(events, next);
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(session) = &mut self.session
            && let Some(world) = self.worlds.loaded()
        {
            session.wake();
            session.receive(world);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(session), DeviceEvent::MouseMotion { delta }) = (&mut self.session, event)
            && session.has_mouse
        {
            let counts = vec2(delta.0 as f32, -delta.1 as f32);
            session.viewer.look(counts * DEGREES_PER_MOUSE_COUNT);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(session) = &self.session else { return };
        let later = session.next_frame.filter(|&next| Instant::now() < next);
        events.set_control_flow(later.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        if session.next_frame != later {
            session.window.request_redraw();
        }
    }

    /// A surface must not outlive the connection to the window system.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.session = None;
    }
}

impl Session {
    fn size(&self) -> UVec2 {
        let size = self.window.inner_size();
        uvec2(size.width, size.height)
    }

    /// Asks for a frame. The time that a pause has slept away passes first, so that what happens now does not get it.
    fn wake(&mut self) {
        let now = Instant::now();
        if self.viewer.next_change() != Some(Duration::ZERO) {
            self.viewer.advance(
                Controls::default(),
                now - std::mem::replace(&mut self.last_frame, now),
            );
        }
        self.next_frame = Some(now);
    }

    fn key(&mut self, event: &KeyEvent) -> Result<Next> {
        let PhysicalKey::Code(key) = event.physical_key else {
            self.viewer.take_over();
            return Ok(Next::Stay);
        };
        // winit names the keys as the W3C does.
        let name = format!("{key:?}");
        self.held.set(&name, event.state.is_pressed());
        if !event.state.is_pressed() {
            return Ok(Next::Stay);
        }
        self.wake();
        self.viewer.take_over();
        match key {
            KeyCode::Escape if self.has_mouse => self.capture_mouse(false),
            KeyCode::Escape if !self.viewer.close_page() => return Ok(Next::Close),
            KeyCode::F11 => {
                let is_windowed = self.window.fullscreen().is_none();
                (self.window).set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
            }
            KeyCode::KeyL => {
                let flags = pose::flags(&self.viewer);
                output::print(&format!("{flags}\n"))?;
                self.viewer.announce(flags, Viewer::NOTICE);
            }
            KeyCode::KeyK | KeyCode::F2 => {
                let (size, viewer) = (self.size(), &mut self.viewer);
                let saved = match key {
                    KeyCode::KeyK => capture::add_row(&mut self.path_file, viewer),
                    _ => capture::screenshot(viewer, size),
                };
                // A file that cannot be written does not end the flight.
                match saved.inspect(|notice| tell("note", notice)) {
                    Ok(notice) => viewer.announce(notice, Viewer::NOTICE),
                    Err(error) => viewer.announce(told(&error), 4 * Viewer::NOTICE),
                }
            }
            _ => {
                (keys::command(&name).into_iter()).for_each(|command| self.viewer.command(command))
            }
        }
        Ok(Next::Stay)
    }

    /// Prints the place under the pointer, which is the picture's middle once the mouse steers.
    fn click(&mut self) -> Result<()> {
        self.wake();
        let size = self.size();
        let point = if self.has_mouse {
            size.as_vec2() / 2.0
        } else {
            self.pointer + 0.5
        };
        if let Some(place) = pose::place_under(&self.viewer, point, size) {
            output::print(&format!("{place}\n"))?;
            self.viewer.announce(place, Viewer::NOTICE);
        }
        self.viewer.take_over();
        self.capture_mouse(true);
        Ok(())
    }

    /// Takes in a world, or keeps the last good one and says why.
    fn receive(&mut self, world: Loaded) {
        match world {
            Loaded::Opened(Ok(stage)) => {
                self.viewer.open(stage);
                self.path_file = None;
            }
            Loaded::Opened(Err(error)) => self.viewer.announce(told(&error), 4 * Viewer::NOTICE),
            Loaded::Reloaded(Ok(stage)) => self.viewer.reload(stage),
            Loaded::Dressed(Ok(mut stage), name) => {
                stage.scene.set_sun(self.viewer.stage.scene.sun());
                self.viewer.reload(stage);
                self.viewer
                    .announce(format!("Landscape: {name}"), Viewer::NOTICE);
            }
            Loaded::Reloaded(Err(error)) | Loaded::Dressed(Err(error), _) => {
                self.viewer.error = Some(told(&error))
            }
        }
    }

    fn capture_mouse(&mut self, capture: bool) {
        let grab = |mode| self.window.set_cursor_grab(mode);
        // Each system has one of the two kinds of grab. Without either, looking still works.
        let _ = if capture {
            grab(CursorGrabMode::Locked).or_else(|_| grab(CursorGrabMode::Confined))
        } else {
            grab(CursorGrabMode::None)
        };
        self.window.set_cursor_visible(!capture);
        self.has_mouse = capture;
    }

    /// Flies on and draws. It gives the window's size and the land's, or nothing if the window is out of sight.
    fn frame(&mut self) -> Result<Option<[UVec2; 2]>> {
        let (now, size) = (Instant::now(), self.size());
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        if self.is_covered || size.min_element() == 0 || self.window.is_minimized() == Some(true) {
            self.next_frame = Some(now + HIDDEN_POLL);
            return Ok(None);
        }
        let is_lively = self.viewer.advance(self.held.read(), elapsed);
        self.next_frame = if !is_lively {
            self.viewer.next_change().map(|wait| now + wait)
        } else if self.presenter.waits() {
            Some(now + self.period / 2)
        } else {
            Some((self.next_frame.unwrap_or(now) + self.period).clamp(now, now + self.period))
        };

        let mut land = size;
        let work = self.presenter.present(size, |frame| {
            land = self.viewer.draw(frame, || now.elapsed())?;
            Ok(())
        })?;
        self.viewer.presented(work);
        Ok(Some([size, land]))
    }
}

/// An error's message, which has also gone to standard error.
fn told(error: &anyhow::Error) -> String {
    let message = explain(error);
    tell("error", &message);
    message
}

/// 1280x720 at the monitor's scale, or less if that would not fit.
fn first_size(events: &ActiveEventLoop) -> Size {
    let room = events.primary_monitor().map(|monitor| {
        let room = monitor.size().to_logical::<f64>(monitor.scale_factor());
        (room.width / 1280.0).min(room.height / 720.0) * 0.9
    });
    let scale = room.unwrap_or(1.0).clamp(0.25, 1.0);
    LogicalSize::new(1280.0 * scale, 720.0 * scale).into()
}

fn refresh_period(window: &Window) -> Duration {
    let millihertz = (window.current_monitor()).and_then(|screen| screen.refresh_rate_millihertz());
    Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000)
}
