//! Two ways to put a frame on the screen. Both take it at the window's own size, so neither leaves a border.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use skyridge::{Frame, glam::UVec2};
use winit::window::Window;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Choice {
    /// pixels where there is a graphics adapter, else softbuffer
    #[default]
    Auto,
    /// Through Vulkan, Metal or Direct3D 12, in step with the display
    Pixels,
    /// Straight to the window system
    Softbuffer,
}

pub struct Presenter {
    backend: Backend,
    window: Arc<Window>,
    size: UVec2,
}

enum Backend {
    Pixels(Box<Pixels<'static>>),
    Softbuffer(softbuffer::Surface<Arc<Window>, Arc<Window>>),
}

fn open_pixels(window: &Arc<Window>, choice: Choice) -> Result<Backend> {
    let size = window.inner_size();
    let surface = SurfaceTexture::new(size.width.max(1), size.height.max(1), window.clone());
    let pixels = PixelsBuilder::new(1, 1, surface)
        .wgpu_backend(wgpu::Backends::from_env().unwrap_or(wgpu::Backends::PRIMARY))
        .blend_state(wgpu::BlendState::REPLACE)
        .build()
        .context("cannot present through pixels; try --presenter softbuffer")?;
    // An adapter that the processor emulates only takes time from the renderer.
    ensure!(
        choice == Choice::Pixels
            || pixels.adapter().get_info().device_type != wgpu::DeviceType::Cpu
    );
    // By default wgpu panics, even over a window that changed size in mid-frame. A lasting fault shows in `render`.
    pixels.device().on_uncaptured_error(Arc::new(drop));
    Ok(Backend::Pixels(Box::new(pixels)))
}

fn open_softbuffer(window: &Arc<Window>) -> Result<Backend> {
    let context = softbuffer::Context::new(window.clone()).map_err(softbuffer_failure)?;
    let surface = softbuffer::Surface::new(&context, window.clone());
    Ok(Backend::Softbuffer(surface.map_err(softbuffer_failure)?))
}

/// Its errors cannot cross threads, as `anyhow`'s must.
fn softbuffer_failure(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("cannot present through softbuffer: {error}")
}

impl Presenter {
    pub fn new(window: &Arc<Window>, choice: Choice) -> Result<Self> {
        let backend = match choice {
            Choice::Auto => open_pixels(window, choice).or_else(|_| open_softbuffer(window)),
            Choice::Pixels => open_pixels(window, choice),
            Choice::Softbuffer => open_softbuffer(window),
        }?;
        Ok(Self {
            backend,
            window: window.clone(),
            size: UVec2::ZERO,
        })
    }

    pub fn name(&self) -> &'static str {
        match self.backend {
            Backend::Pixels(_) => "pixels",
            Backend::Softbuffer(_) => "softbuffer",
        }
    }

    /// Whether presenting waits for the display, and so sets the pace.
    pub fn waits(&self) -> bool {
        matches!(self.backend, Backend::Pixels(_))
    }

    /// Has a frame drawn for a window of this size, which is not empty, and shows it. It tells how long
    /// the showing took, if that was work and not waiting.
    pub fn present(
        &mut self,
        size: UVec2,
        draw: impl FnOnce(Frame) -> Result<()>,
    ) -> Result<Duration> {
        let is_new = std::mem::replace(&mut self.size, size) != size;
        match &mut self.backend {
            Backend::Pixels(pixels) => {
                use wgpu::SurfaceError::{Lost, Outdated, Timeout};
                if is_new {
                    (pixels.resize_buffer(size.x, size.y))
                        .and_then(|()| pixels.resize_surface(size.x, size.y))
                        .context("the window is too large for the graphics adapter; try --presenter softbuffer")?;
                }
                let rgba = pixels.frame_mut().as_chunks_mut().0;
                draw(Frame::new(rgba, size.x, size.y))?;
                // After `pre_present_notify`, winit on Wayland draws no more until a frame is presented. So it
                // is called only once there is an image to present.
                let presented = pixels.render_with(|encoder, target, context| {
                    context.scaling_renderer.render(encoder, target);
                    self.window.pre_present_notify();
                    Ok(())
                });
                match presented {
                    // The window is hidden or is changing size, and the next frame will catch up.
                    Err(pixels::Error::Surface(Lost | Outdated | Timeout)) => {}
                    other => other.context("cannot present; try --presenter softbuffer")?,
                }
                Ok(Duration::ZERO)
            }
            Backend::Softbuffer(surface) => {
                if is_new {
                    let (width, height) = (size.x.try_into()?, size.y.try_into()?);
                    surface.resize(width, height).map_err(softbuffer_failure)?;
                }
                let start = Instant::now();
                let mut buffer = surface.buffer_mut().map_err(softbuffer_failure)?;
                let before = start.elapsed();
                draw(Frame::new_0rgb(&mut buffer, size.x, size.y))?;
                let start = Instant::now();
                self.window.pre_present_notify();
                buffer.present().map_err(softbuffer_failure)?;
                Ok(before + start.elapsed())
            }
        }
    }
}
