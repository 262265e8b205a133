//! What a world has besides its land: materials, sprites and a HUD map, as described and as loaded.

use std::{
    borrow::Cow,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use glam::{Vec2, Vec3};
use skyridge_textures::{Picture, Sprite, Texture, TileMap, TiledMap, Tileset, read_bytes};

use super::{Error, Remark};

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../assets/world/", $name)) as &[u8])),*]
    };
}

/// The names and contents of the built-in world's files. The first is the world file.
#[doc(hidden)]
pub static BUILT_IN_FILES: &[(&str, &[u8])] = &embedded![
    "world.toml",
    "sand.gif",
    "grass.gif",
    "forest.gif",
    "rock.gif",
    "snow.gif",
    "spruce.bmp",
    "beech.bmp",
    "balloon.bmp",
    "bird.gif"
];

/// A file of art.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Art {
    BuiltIn(String),
    File(PathBuf),
}

impl Art {
    fn file(&self) -> Option<&Path> {
        match self {
            Self::BuiltIn(_) => None,
            Self::File(path) => Some(path),
        }
    }

    fn path(&self) -> &Path {
        match self {
            Self::BuiltIn(name) => Path::new(name),
            Self::File(path) => path,
        }
    }

    fn fault(&self, cause: impl ToString) -> Error {
        Error::Art {
            path: self.path().to_owned(),
            cause: cause.to_string(),
        }
    }

    fn bytes(&self) -> Result<Cow<'static, [u8]>, Error> {
        let Self::File(path) = self else {
            let file = BUILT_IN_FILES.iter().find(|file| self.path() == file.0);
            return file
                .map(|file| file.1.into())
                .ok_or_else(|| self.fault("it is not built in"));
        };
        Ok(read_bytes(path).map_err(|error| self.fault(error))?.into())
    }

    fn decode<T>(
        &self,
        decode: impl FnOnce(&[u8]) -> Result<T, skyridge_textures::Error>,
    ) -> Result<T, Error> {
        decode(&self.bytes()?).map_err(|error| self.fault(error))
    }
}

/// Where the materials go. What is not given suits the land.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MaterialLines {
    pub tree_line: Option<f32>,
    pub snow_line: Option<f32>,
    pub rock_slope: Option<f32>,
    pub texture_size: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Placing {
    Standing(Vec2),
    Flying(Vec3),
    Scattered {
        count: usize,
        altitudes: RangeInclusive<f32>,
        max_slope: f32,
        in_forest: bool,
    },
    /// In the air beside the tour, in so many flocks.
    AlongTour {
        count: usize,
        flock: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SpriteRule {
    pub art: Art,
    pub color_key: Option<[u8; 3]>,
    /// The size of a sheet's frames, and the milliseconds for which each shows.
    pub frames: Option<([u32; 2], u32)>,
    pub height: f32,
    pub seed: u32,
    pub placing: Placing,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HudMap {
    pub map: Art,
    /// The sheet and the size of its tiles, which a `.map` file does not name.
    pub tiles: Option<(Art, [u32; 2])>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scenery {
    /// In the order of [`Self::MATERIALS`].
    pub textures: [Art; 5],
    pub lines: MaterialLines,
    pub sprites: Vec<SpriteRule>,
    pub hud: Option<HudMap>,
}

impl Default for Scenery {
    fn default() -> Self {
        Self {
            textures: Self::MATERIALS.map(|name| Art::BuiltIn(format!("{name}.gif"))),
            lines: MaterialLines::default(),
            sprites: Vec::new(),
            hud: None,
        }
    }
}

/// The art that a [`Scenery`] names, in its order.
pub(crate) struct Props {
    pub textures: Vec<Texture<'static>>,
    pub sprites: Vec<Sprite<'static>>,
    pub hud: Option<(TileMap<'static>, Tileset<'static>)>,
}

impl Scenery {
    pub const MATERIALS: [&str; 5] = ["sand", "grass", "forest", "rock", "snow"];

    pub fn files(&self) -> Vec<PathBuf> {
        let hud = self.hud.iter();
        let hud_art = hud.flat_map(|hud| hud.tiles.iter().map(|tiles| &tiles.0).chain([&hud.map]));
        let sprites = self.sprites.iter().map(|rule| &rule.art);
        let art = self.textures.iter().chain(sprites).chain(hud_art);
        let mut files: Vec<_> = art.filter_map(Art::file).map(Path::to_owned).collect();
        if let Some(HudMap { map, tiles: None }) = &self.hud {
            files.extend(TiledMap::files_of(map.path()));
        }
        files
    }

    pub fn load(&self, remarks: &mut Vec<Remark>) -> Result<Props, Error> {
        let textures = self.textures.iter().map(|art| art.decode(Texture::decode));
        Ok(Props {
            textures: textures.collect::<Result<_, _>>()?,
            sprites: self
                .sprites
                .iter()
                .map(SpriteRule::load)
                .collect::<Result<_, _>>()?,
            hud: self.hud.as_ref().map(|hud| hud.load(remarks)).transpose()?,
        })
    }
}

impl SpriteRule {
    /// What to tell a user whose own rule scattered nothing.
    pub fn found_no_place(&self) -> Option<Remark> {
        Some(Remark::Warning(format!(
            "{}: no dry land fits the rule that scatters it; widen `altitudes` or `max_slope`",
            self.art.file()?.display()
        )))
    }

    fn load(&self) -> Result<Sprite<'static>, Error> {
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
        Ok(self
            .color_key
            .into_iter()
            .fold(sprite, Sprite::with_color_key))
    }
}

impl HudMap {
    fn load(
        &self,
        remarks: &mut Vec<Remark>,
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
        let (path, mut notes) = (self.map.path(), Vec::new());
        let loaded = TiledMap::open(path, &mut notes)
            .and_then(|tiled| Ok((tiled.map().clone(), tiled.tileset(&mut notes)?)));
        let about_file = |note| Remark::Note(format!("{}: {note}", path.display()));
        remarks.extend(notes.into_iter().map(about_file));
        loaded.map_err(|error| {
            let (message, name) = (error.to_string(), format!("{}: ", path.display()));
            self.map
                .fault(message.strip_prefix(&name).unwrap_or(&message))
        })
    }
}
