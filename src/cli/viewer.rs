//! From the arguments to pixels: the one path that the window, `render` and `record` share.

use std::{hint::black_box, path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Args;
use skyridge::{
    Stage,
    glam::UVec2,
    instruments::Page,
    renderer::{Camera, Frame, Renderer},
    world::Description,
};

use super::{
    picture_file::room,
    view_flags::ViewFlags,
    world_flags::{self, WorldFlags},
};

/// A world, and the flags that are laid over it.
#[derive(Args, Clone, Default)]
pub struct Source {
    /// A heightmap, an elevation file or a .toml world file [default: the built-in world]
    #[arg(value_name = "WORLD")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub world: WorldFlags,
    #[command(flatten)]
    pub view: ViewFlags,
}

impl Source {
    /// Reads the world file, if there is one. [`Description::inputs`] lists it and every file that it names.
    pub fn describe(&self) -> Result<Description> {
        let mut description = self.world.describe(self.file.as_deref())?;
        self.view.apply(&mut description.view);
        description.find_sea &= !self.view.plain;
        Ok(description)
    }
}

/// All that changes from one frame to the next.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub camera: Camera,
    /// Seconds, for clouds, ripples and sprites.
    pub time: f64,
    /// The instruments, if any.
    pub page: Option<Page<'a>>,
    /// World units a second.
    pub speed: f32,
    /// Never in files, whose frames must be repeatable.
    pub frame_time: Option<Duration>,
}

impl Shot<'_> {
    /// From a camera at rest, without instruments.
    pub fn new(camera: Camera, time: f64) -> Self {
        Self {
            camera,
            time,
            page: None,
            speed: 0.0,
            frame_time: None,
        }
    }
}

pub struct Viewer {
    pub stage: Stage,
    pub renderer: Renderer,
}

impl Viewer {
    /// Loads a world, and shows its notes and warnings.
    pub fn load(description: &Description, view: &ViewFlags) -> Result<Self> {
        let stage = rayon::scope(|_| Stage::new(description))?;
        world_flags::show(stage.remarks());
        Ok(Self {
            stage,
            renderer: view.renderer(),
        })
    }

    /// Refuses a frame that there is no room to draw and encode, which would end in an abort.
    pub fn check_memory(&self, size: UVec2) -> Result<()> {
        match self.renderer.samples {
            1 => room::<[u8; 20]>(size).map(|room| drop(black_box(room))),
            _ => room::<[u8; 32]>(size).map(|room| drop(black_box(room))),
        }
    }

    /// The tour's camera, with the field of view and far distance that were asked for.
    pub fn touring(&self, time: f64) -> Camera {
        self.stage.fitted(self.stage.tour().camera(time))
    }

    /// Draws one frame, on the thread pool.
    pub fn draw(
        &mut self,
        shot: &Shot,
        size: UVec2,
        pixels: &mut [[u8; 4]],
        depth: Option<&mut [f32]>,
    ) -> Result<()> {
        let Self { stage, renderer } = self;
        rayon::scope(|_| {
            if !matches!(shot.page, Some(Page::Map { .. })) {
                let frame = Frame::new(pixels, size.x, size.y);
                let frame = depth.into_iter().fold(frame, Frame::with_depth);
                renderer.render(&stage.scene, &shot.camera, shot.time, frame)?;
            }
            if let Some(page) = shot.page {
                let mut readings = stage.readings(&shot.camera, shot.time);
                readings.speed = shot.speed;
                readings.frame_time = shot.frame_time;
                stage.draw_hud(pixels, size.x, page, &readings);
            }
            Ok(())
        })
    }
}
