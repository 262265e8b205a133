//! The game's picture.

use skyridge::renderer::{Error, Frame, Renderer};

use crate::{effects::Effects, game::Game, hud};

pub struct View {
    renderer: Renderer,
    effects: Effects,
}

impl View {
    pub fn new(game: &mut Game) -> Self {
        Self {
            renderer: Renderer::new(),
            effects: Effects::new(game),
        }
    }

    pub fn draw(&mut self, game: &mut Game, frame: Frame) -> Result<(), Error> {
        self.effects.place(game);
        let size = frame.size();
        frame.draw_rgba(|pixels, _| {
            self.renderer.render(
                &game.stage.scene,
                &game.camera(),
                game.time,
                Frame::new(pixels, size.x, size.y),
            )?;
            hud::draw(pixels, size, game);
            Ok(())
        })
    }
}
