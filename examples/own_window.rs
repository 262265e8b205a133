//! Skyridge in a window loop of your own: `cargo run --release --example own_window`.
//!
//! The camera follows the tour, and a click moves the sun. Any window library that takes pixels will do.

use std::{error::Error, rc::Rc, time::Instant};

use skyridge::Stage;
use skyridge::renderer::{Frame, Renderer};
use softbuffer::{Context, Surface};
use winit::{
    application::ApplicationHandler,
    event::{ElementState, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

struct App {
    stage: Stage,
    renderer: Renderer,
    start: Instant,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
}

impl App {
    fn draw(&mut self) -> Result<(), Box<dyn Error>> {
        let surface = self.surface.as_mut().ok_or("there is no window yet")?;
        surface.window().request_redraw();
        let (width, height) = surface.window().inner_size().into();
        let (width, height) = (u32::max(width, 1), u32::max(height, 1));

        let time = self.start.elapsed().as_secs_f64();
        let camera = self.stage.tour().camera(time);
        surface.resize(width.try_into()?, height.try_into()?)?;
        let mut screen = surface.buffer_mut()?;
        let frame = Frame::new_0rgb(&mut screen, width, height);
        (self.renderer).render(&self.stage.scene, &camera, time, frame)?;
        Ok(screen.present()?)
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = events.create_window(Window::default_attributes().with_title("My window"));
        let window = Rc::new(window.expect("a window"));
        let context = Context::new(window.clone()).expect("a display");
        self.surface = Some(Surface::new(&context, window).expect("a surface"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.draw().expect("a frame"),
            WindowEvent::MouseInput {
                state: ElementState::Pressed,
                ..
            } => {
                let mut sun = self.stage.scene.sun();
                sun.azimuth += 45.0;
                self.stage.scene.set_sun(sun);
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut app = App {
        stage: Stage::built_in(),
        renderer: Renderer::new(),
        start: Instant::now(),
        surface: None,
    };
    Ok(EventLoop::new()?.run_app(&mut app)?)
}
