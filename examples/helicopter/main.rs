//! A helicopter game: `cargo run --release --example helicopter`.
//!
//! Destroy five bases, from the afternoon into the night. Rockets leave craters, and ridges give cover.

mod art;
mod effects;
mod enemies;
mod game;
mod helicopter;
mod hud;
mod land;
mod models;
#[cfg(test)]
mod tests;
mod view;

use std::{collections::HashSet, error::Error, rc::Rc, time::Instant};

use skyridge::{Frame, Stage, glam::uvec2};
use softbuffer::{Context, Surface};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{KeyCode, PhysicalKey},
    window::{Window, WindowId},
};

use game::Game;
use helicopter::Stick;
use view::View;

struct App {
    game: Game,
    view: View,
    keys: HashSet<KeyCode>,
    last_frame: Instant,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
}

impl App {
    fn stick(&self) -> Stick {
        let down = |key| self.keys.contains(&key);
        let axis = |more, less| f32::from(down(more)) - f32::from(down(less));
        Stick {
            forward: axis(KeyCode::KeyW, KeyCode::KeyS),
            right: axis(KeyCode::KeyD, KeyCode::KeyA),
            climb: axis(KeyCode::KeyE, KeyCode::KeyQ),
            turn: axis(KeyCode::ArrowRight, KeyCode::ArrowLeft),
            aim: axis(KeyCode::ArrowUp, KeyCode::ArrowDown),
            fire: down(KeyCode::Space),
        }
    }

    fn frame(&mut self) -> Result<(), Box<dyn Error>> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.game
            .advance(self.stick(), elapsed.as_secs_f32().min(0.1));

        let surface = self.surface.as_mut().ok_or("there is no window yet")?;
        surface.window().request_redraw();
        let size = surface.window().inner_size();
        let size = uvec2(size.width.max(1), size.height.max(1));
        surface.resize(size.x.try_into()?, size.y.try_into()?)?;
        let mut screen = surface.buffer_mut()?;
        self.view
            .draw(&mut self.game, Frame::new_0rgb(&mut screen, size.x, size.y))?;
        Ok(screen.present()?)
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let attributes = Window::default_attributes()
            .with_title("Helicopter")
            .with_inner_size(LogicalSize::new(960, 540));
        let window = Rc::new(events.create_window(attributes).expect("a window"));
        let context = Context::new(window.clone()).expect("a display");
        self.surface = Some(Surface::new(&context, window).expect("a surface"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.frame().expect("a frame"),
            WindowEvent::KeyboardInput { event, .. } => match event.physical_key {
                PhysicalKey::Code(KeyCode::Escape) => events.exit(),
                PhysicalKey::Code(KeyCode::Enter) if self.game.is_over() => {
                    self.game.restart().expect("its own save")
                }
                PhysicalKey::Code(key) if event.state.is_pressed() => drop(self.keys.insert(key)),
                PhysicalKey::Code(key) => drop(self.keys.remove(&key)),
                PhysicalKey::Unidentified(_) => {}
            },
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Game::new(Stage::built_in())?;
    let mut app = App {
        view: View::new(&mut game),
        game,
        keys: HashSet::new(),
        last_frame: Instant::now(),
        surface: None,
    };
    Ok(EventLoop::new()?.run_app(&mut app)?)
}
