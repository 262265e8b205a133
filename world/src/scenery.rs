//! What a world has besides its land: materials, sprites and a HUD map.

use std::collections::{HashMap, HashSet, hash_map::Entry};
use std::{ops::RangeInclusive, path::PathBuf, sync::Arc};

use glam::{Vec2, Vec3};
use skyridge_textures::{Picture, Sprite, Texture, TileMap, TiledMap, Tileset};

use crate::{Art, Diagnostic, Error, art::ArtCache, memory};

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
        let mut cache = ArtCache::new(Texture::decode);
        let load = |art| Ok(Texture::clone(&cache.load(art)?.1));
        self.textures.iter().map(load).collect()
    }
}

/// Where a rule puts its sprites or models.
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

impl Placement {
    pub(crate) fn count(&self) -> usize {
        match *self {
            Self::Standing(_) | Self::Flying(_) => 1,
            Self::Scattered { count, .. } => count,
            Self::AlongTour { count, flock } => count.saturating_mul(flock.max(1)),
        }
    }
}

/// A sprite, and where it goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteRule {
    /// A picture, a sheet or an animation.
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
    /// From 0 to 1, as a [`Billboard`](skyridge_renderer::Billboard) has it. Scattered sprites do not glow.
    pub glow: f32,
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
            glow: 0.0,
        }
    }

    /// Decodes its sprite.
    pub fn load(&self) -> Result<Sprite<'static>, Error> {
        self.cut_and_key(self.art.decode(Sprite::decode)?)
    }

    /// Decodes each rule's sprite, and each file once.
    ///
    /// Rules that show the same pixels share one sprite. The frames of a sheet are timed as the first of them asks.
    pub fn load_all<'a>(
        rules: impl IntoIterator<Item = &'a Self>,
    ) -> Result<Vec<Arc<Sprite<'static>>>, Error> {
        let mut files = ArtCache::new(Sprite::decode);
        let (mut colors, mut variants) = (HashMap::new(), HashMap::new());
        let load = |rule: &Self| {
            let (file, whole) = files.load(&rule.art)?;
            // A key that no pixel has changes nothing.
            let key = (rule.color_key).filter(|key| {
                (colors.entry(file).or_insert_with(|| colors_of(&whole))).contains(key)
            });
            let frame_size = rule.frames.map(|frames| frames.0);
            Ok(match variants.entry((file, key, frame_size)) {
                Entry::Occupied(known) => Arc::clone(known.get()),
                Entry::Vacant(new) => {
                    // For this copy, and for those that making it, or the next file, takes.
                    memory::check(4 * pixel_bytes(&whole) + memory::SPARE_BYTES)?;
                    let is_whole = key.is_none() && frame_size.is_none();
                    let sprite = if is_whole {
                        whole
                    } else {
                        Arc::new(rule.cut_and_key(Sprite::clone(&whole))?)
                    };
                    new.insert(sprite).clone()
                }
            })
        };
        rules.into_iter().map(load).collect()
    }

    fn cut_and_key(&self, mut sprite: Sprite<'static>) -> Result<Sprite<'static>, Error> {
        let whole = [sprite.width(), sprite.height()];
        if let Some((size, milliseconds)) = self.frames {
            if sprite.frame_count() > 1 {
                return Err(self.art.fault(format_args!(
                    "the file is already an animation of {} frames; leave out `frame_size`",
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

fn colors_of(sprite: &Sprite) -> HashSet<[u8; 3]> {
    let pixels = (0..sprite.frame_count()).flat_map(|frame| sprite.frame(frame));
    let mut colors = HashSet::new();
    for &[red, green, blue, _] in pixels {
        colors.insert([red, green, blue]);
    }
    colors
}

pub(crate) fn pixel_bytes(sprite: &Sprite) -> u64 {
    (size_of_val(sprite.frame(0)) * sprite.frame_count()) as u64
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
        let mut warnings = std::collections::HashSet::new();
        let loaded = TiledMap::open(path, &mut notes).and_then(|mut tiled| {
            let drawn = tiled.draw(&mut notes);
            warnings.extend(tiled.warnings().iter().cloned());
            drawn
        });
        for note in notes {
            let mut found = Diagnostic::note(format!("{}: {note}", path.display()), None);
            found.is_warning = warnings.contains(&note);
            diagnostics.push(found);
        }
        loaded.map_err(|error| {
            let (message, name) = (error.to_string(), format!("{}: ", path.display()));
            self.map
                .fault(message.strip_prefix(&name).unwrap_or(&message))
        })
    }
}
