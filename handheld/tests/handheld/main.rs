//! The game, and the packs that it plays.

mod firmware;
mod game;
mod packing;
mod runs;
mod scenery;

use std::sync::LazyLock;

use skyridge_handheld::host::Art;
use skyridge_handheld::{Buttons, Game, Overlay};
use skyridge_terrain::Heightmap;

static ART: LazyLock<Art> = LazyLock::new(Art::built_in);

/// A clipped map of one-unit cells whose heights are whole units.
fn map(width: u32, height: u32, altitude: impl Fn(u32, u32) -> u32) -> Heightmap {
    let samples = (0..width * height).map(|cell| altitude(cell % width, cell / width) as u16);
    Heightmap::new(width, height, samples.collect())
        .unwrap()
        .with_offset_and_scale(0.0, 1.0)
}

fn hold(game: &mut Game, buttons: Buttons, frames: u32) {
    (0..frames).for_each(|_| game.update(buttons));
}

fn press(game: &mut Game, buttons: Buttons) {
    game.update(buttons);
    game.update(Buttons::NONE);
}

fn text(game: &Game) -> String {
    let mut overlay = Overlay::new(game.device());
    game.write_overlay(&mut overlay);
    overlay
        .glyphs()
        .iter()
        .map(|glyph| char::from(glyph.character))
        .collect()
}
