//! What a world has besides its land: materials, sprites and a HUD map.

use std::{ops::RangeInclusive, path::PathBuf};

use glam::{Vec2, Vec3};
use skyridge_textures::{Picture, Sprite, Texture, TileMap, TiledMap, Tileset};

use crate::{Art, Diagnostic, Error};

/// The land's textures, and where each goes. What is not given suits the land.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialSettings {
    /// Sand, grass, forest, rock and snow.
    pub textures: [Art; 5],
    /// The altitude where forest ends.
    pub tree_line: Option<f32>,
    /// The altitude where snow begins.
    pub snow_line: Option<f32>,
    /// The slope where rock begins, in degrees.
    pub rock_slope: Option<f32>,
    /// How wide a texture lies on the ground, in world units.
    pub texture_size: Option<f32>,
}

impl Default for MaterialSettings {
    fn default() -> Self {
        let names = ["sand", "grass", "forest", "rock", "snow"];
        Self {
            textures: names.map(|name| Art::BuiltIn(format!("{name}.gif"))),
            tree_line: None,
            snow_line: None,
            rock_slope: None,
            texture_size: None,
        }
    }
}

impl MaterialSettings {
    /// Decodes the five textures.
    pub fn load(&self) -> Result<Vec<Texture<'static>>, Error> {
        let textures = self.textures.iter();
        textures.map(|art| art.decode(Texture::decode)).collect()
    }
}

/// Where a rule puts its sprites.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Placement {
    /// One, on the ground.
    Standing(Vec2),
    /// One, in the air.
    Flying(Vec3),
    /// On dry land. The fields are those of [`Scatter`](skyridge_renderer::Scatter).
    #[allow(missing_docs)]
    Scattered {
        count: usize,
        altitudes: RangeInclusive<f32>,
        max_slope: f32,
        in_forest: bool,
    },
    /// In the air beside the tour: `count` flocks of `flock` each.
    #[allow(missing_docs)]
    AlongTour { count: usize, flock: usize },
}

/// A sprite, and where it goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteRule {
    /// A picture, a sheet or an animated GIF.
    pub art: Art,
    /// In world units.
    pub height: f32,
    /// Where it goes.
    pub placement: Placement,
    /// Chooses the places of many.
    pub seed: u32,
    /// The colour that stands for transparency.
    pub color_key: Option<[u8; 3]>,
    /// The size of a sheet's frames, and the milliseconds for which each shows.
    pub frames: Option<([u32; 2], u32)>,
}

/// A tile map under the instruments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HudMap {
    pub map: Art,
    /// The sheet and the size of its tiles, which a `.map` file does not name.
    pub tiles: Option<(Art, [u32; 2])>,
}

impl SpriteRule {
    /// A rule for a whole picture, with its own transparency.
    pub fn new(art: Art, height: f32, placement: Placement) -> Self {
        Self {
            art,
            height,
            placement,
            seed: 1,
            color_key: None,
            frames: None,
        }
    }

    pub(crate) fn count(&self) -> usize {
        match self.placement {
            Placement::Standing(_) | Placement::Flying(_) => 1,
            Placement::Scattered { count, .. } => count,
            Placement::AlongTour { count, flock } => count.saturating_mul(flock.max(1)),
        }
    }

    /// Decodes its sprite.
    pub fn load(&self) -> Result<Sprite<'static>, Error> {
        let mut sprite = self.art.decode(Sprite::decode)?;
        let whole = [sprite.width(), sprite.height()];
        if let Some((size, milliseconds)) = self.frames {
            if sprite.frame_count() > 1 {
                return Err(self.art.fault(format_args!(
                    "the GIF is already an animation of {} frames; leave out `frame_size`",
                    sprite.frame_count()
                )));
            }
            sprite = Picture::from_rgba(whole[0], whole[1], sprite.frame(0).into())
                .and_then(|sheet| Sprite::from_sheet(&sheet, size, milliseconds))
                .map_err(|error| self.art.fault(format_args!("{error} with `frame_size`")))?;
        }
        let key = self.color_key.into_iter();
        Ok(key.fold(sprite, Sprite::with_color_key))
    }
}

impl HudMap {
    pub fn files(&self) -> Vec<PathBuf> {
        let map = self.map.name().to_owned();
        match &self.tiles {
            Some((sheet, _)) => vec![sheet.name().to_owned(), map],
            None => [vec![map], TiledMap::files_of(self.map.name())].concat(),
        }
    }

    pub(crate) fn load(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(TileMap<'static>, Tileset<'static>), Error> {
        if let Some((sheet, size)) = &self.tiles {
            let tileset = sheet.decode(|bytes| Tileset::decode(bytes, *size))?;
            let (map, count) = (self.map.decode(TileMap::decode)?, tileset.tile_count());
            let last = map.layers().flatten().filter_map(|cell| cell.tile()).max();
            if let Some(last) = last.filter(|&last| last >= count) {
                return Err(self.map.fault(format_args!(
                    "the map uses tile {last}, but the sheet has {count} tiles; check `tiles` and `tile_size`"
                )));
            }
            return Ok((map, tileset));
        }
        let (path, mut notes) = (self.map.name(), Vec::new());
        let loaded = TiledMap::open(path, &mut notes)
            .and_then(|tiled| Ok((tiled.map().clone(), tiled.tileset(&mut notes)?)));
        let about_file = |note| Diagnostic::note(format!("{}: {note}", path.display()), None);
        diagnostics.extend(notes.into_iter().map(about_file));
        loaded.map_err(|error| {
            let (message, name) = (error.to_string(), format!("{}: ", path.display()));
            self.map
                .fault(message.strip_prefix(&name).unwrap_or(&message))
        })
    }
}
