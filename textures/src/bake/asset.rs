//! A recipe's files, read.

use std::path::Path;

use super::{Baked, Kind, Recipe};
use crate::error::refuse;
use crate::read::{self, FontSheet, Layout, Remarks, TiledMap};
use crate::sheet::DEFAULT_FRAME_MS;
use crate::{Cause, Error, Palette, Picture, Sprite, Texture, TileMap, Tileset};

const DEFAULT_TILE: [u32; 2] = [16, 16];

pub(super) enum Asset {
    Texture(Texture<'static>),
    Sprite(Sprite<'static>),
    Font(Box<FontSheet>),
    Palette(Palette<'static>),
    Tiles {
        tileset: Tileset<'static>,
        columns: u32,
    },
    Map(TileMap<'static>, Option<Tileset<'static>>),
}

impl Baked {
    fn read<T>(
        &mut self,
        path: &Path,
        decode: impl FnOnce(&[u8], &mut Vec<String>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.inputs.push(path.into());
        read::read_file(path, |bytes| decode(bytes, &mut self.notes))
    }

    fn warn(&mut self, line: String) {
        self.notes.push(line.clone());
        self.warnings.push(line);
    }

    /// Reads a picture of which only one frame is used.
    fn read_still<T>(
        &mut self,
        path: &Path,
        decode: impl FnOnce(&[u8], &mut Vec<String>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (still, is_animation) = self.read(path, |bytes, notes| {
            Ok((decode(bytes, notes)?, read::is_animation(bytes)))
        })?;
        if is_animation {
            let name = path.file_name().unwrap_or_default().display();
            self.warn(format!(
                "{name} is an animation, and only its first frame is used"
            ));
        }
        Ok(still)
    }

    fn read_palette(&mut self, path: &Path) -> Result<Palette<'static>, Error> {
        let mut remarks = Remarks::default();
        let palette =
            self.read_still(path, |bytes, _| read::decode_palette(bytes, &mut remarks))?;
        remarks
            .warnings
            .into_iter()
            .for_each(|line| self.warn(line));
        Ok(palette)
    }

    /// A map, and if it is Tiled's and `needs_tiles`, its tiles.
    fn read_map(
        &mut self,
        path: &Path,
        needs_tiles: bool,
    ) -> Result<(TileMap<'static>, Option<Tileset<'static>>), Error> {
        let bytes = self.read(path, |bytes, _| Ok(bytes.to_vec()))?;
        let in_file = |error: Error| error.in_file(path);
        if !read::is_tiled(&bytes) {
            return Ok((TileMap::decode(&bytes).map_err(in_file)?, None));
        }
        let mut tiled = TiledMap::decode(path, &bytes, &mut self.notes).map_err(in_file)?;
        self.inputs.extend(tiled.files().skip(1).map(Into::into));
        let loaded = if needs_tiles {
            let (map, tileset) = tiled.draw(&mut self.notes)?;
            (map, Some(tileset))
        } else {
            (tiled.bare_map(&mut self.notes).map_err(in_file)?, None)
        };
        self.warnings.extend_from_slice(tiled.warnings());
        Ok(loaded)
    }
}

impl Asset {
    /// Refuses an output that there is no memory to put together, at so many bytes for each of the asset's own.
    pub(super) fn check_memory(&self, factor: usize) -> Result<(), Error> {
        let bytes = match self {
            Self::Texture(texture) => texture.indices.len(),
            Self::Sprite(sprite) => 4 * sprite.pixels.len(),
            Self::Font(sheet) => 2 * sheet.font.rows.len(),
            Self::Palette(_) => 0,
            Self::Tiles { tileset, .. } => tileset.indices.len(),
            Self::Map(map, tileset) => {
                4 * map.cells.len() + tileset.as_ref().map_or(0, |tiles| tiles.indices.len())
            }
        };
        read::check_memory(bytes.saturating_mul(factor))
    }

    /// A Tiled map's pictures are read only if `needs_tiles`.
    pub(super) fn load(
        recipe: &Recipe,
        needs_tiles: bool,
        baked: &mut Baked,
    ) -> Result<Self, Error> {
        let input = &recipe.input;
        let palette = recipe
            .palette
            .as_ref()
            .map(|path| baked.read_palette(path))
            .transpose()?;
        let tile = recipe.cell.unwrap_or(DEFAULT_TILE);
        let tile_sheet = |bytes: &[u8], notes: &mut Vec<String>| {
            let sheet =
                recipe
                    .gaps
                    .close(read::decode_art(bytes)?, tile, "tile", Cause::TileSize)?;
            recolor(sheet, recipe.key, palette.clone(), notes)
        };
        match recipe.kind {
            Kind::Palette => baked.read_palette(input).map(Self::Palette),
            Kind::Texture => baked.read_still(input, |bytes, notes| {
                let picture = recolor(read::decode_art(bytes)?, recipe.key, palette, notes)?;
                Texture::from_picture(&picture, notes).map(Self::Texture)
            }),
            Kind::Sprite => baked.read(input, |bytes, notes| {
                sprite(recipe, bytes, notes).map(Self::Sprite)
            }),
            Kind::Tiles => baked.read_still(input, |bytes, notes| {
                let sheet = tile_sheet(bytes, notes)?;
                Ok(Self::Tiles {
                    tileset: Tileset::from_sheet(&sheet, tile, notes)?,
                    columns: sheet.width() / tile[0],
                })
            }),
            Kind::Font => {
                let sheet = baked.read_still(input, |bytes, _| read::decode_font_sheet(bytes))?;
                let beside = input.with_extension("txt");
                if recipe.layout.is_none() && !beside.exists() {
                    refuse!(
                        LayoutMissing: "{}: name the file that lists the sheet's characters",
                        input.display()
                    );
                }
                let layout = baked
                    .read(recipe.layout.as_ref().unwrap_or(&beside), |bytes, _| {
                        Layout::decode(bytes)
                    })?;
                let font = FontSheet::cut(
                    &sheet,
                    &layout,
                    recipe.cell,
                    recipe.gaps,
                    recipe.ink,
                    &mut baked.notes,
                );
                Ok(Self::Font(
                    font.map_err(|error| error.in_file(input))?.into(),
                ))
            }
            Kind::Map => {
                let (map, mut tileset) =
                    baked.read_map(input, needs_tiles && recipe.tiles.is_none())?;
                if let Some(path) = &recipe.tiles {
                    tileset = Some(baked.read_still(path, |bytes, notes| {
                        Tileset::from_sheet(&tile_sheet(bytes, notes)?, tile, notes)
                    })?);
                }
                let last = map.layers().flatten().filter_map(|cell| cell.tile()).max();
                if let Some((last, count)) = last.zip(tileset.as_ref().map(Tileset::tile_count))
                    && last >= count
                {
                    refuse!(
                        TileSize: "{}: the map uses tile {last}, but the sheet has {count} tiles; give the true size of a tile",
                        input.display()
                    );
                }
                Ok(Self::Map(map, tileset))
            }
        }
    }
}

fn note_an_unused_key(pixels: &[[u8; 4]], key: [u8; 3], notes: &mut Vec<String>) {
    if !pixels.iter().any(|pixel| pixel[..3] == key) {
        notes.push(format!(
            "no pixel has the key's colour, {:02X}{:02X}{:02X}",
            key[0], key[1], key[2]
        ));
    }
}

fn recolor(
    mut picture: Picture,
    key: Option<[u8; 3]>,
    palette: Option<Palette<'static>>,
    notes: &mut Vec<String>,
) -> Result<Picture, Error> {
    if let Some(key) = key {
        note_an_unused_key(&picture.to_rgba(), key, notes);
        picture = picture.with_color_key(key);
    }
    let Some(mut palette) = palette else {
        return Ok(picture);
    };
    let pixels = picture.to_rgba();
    if palette.transparent.is_none() && pixels.iter().any(|pixel| pixel[3] < 128) {
        let Ok(spare) = u8::try_from(palette.colors.len()) else {
            refuse!(
                "the picture has transparency, and the palette of 256 colours has no index left for it"
            );
        };
        palette.colors.to_mut().push([0; 3]);
        palette.transparent = Some(spare);
    }
    Picture::from_indices(
        picture.width(),
        picture.height(),
        read::nearest_indices(&pixels, &palette),
        palette,
    )
}

fn sprite(
    recipe: &Recipe,
    bytes: &[u8],
    notes: &mut Vec<String>,
) -> Result<Sprite<'static>, Error> {
    let mut sprite = Sprite::decode(bytes)?;
    if read::lacks_trailer(bytes) {
        notes.push(format!(
            "the GIF has no trailer, so it may be cut off after frame {}",
            sprite.frame_count()
        ));
    }
    let whole = [sprite.width, sprite.height];
    let within_margin = whole.map(|side| recipe.gaps.cell_side(side, 1).unwrap_or(side));
    let frame = recipe.cell.unwrap_or(within_margin);
    if frame != whole || recipe.gaps.margin > 0 {
        if sprite.frame_count() > 1 {
            refuse!(
                            AlreadyAnimated: "the {} is already an animation of {} frames",
            if bytes.starts_with(b"GIF") { "GIF" } else { "picture" },
                            sprite.frame_count()
                        );
        }
        let sheet = Picture::from_rgba(sprite.width, sprite.height, sprite.pixels.into_owned())?;
        let sheet = recipe.gaps.close(sheet, frame, "frame", Cause::FrameSize)?;
        sprite = Sprite::from_sheet(&sheet, frame, DEFAULT_FRAME_MS)?;
    }
    if let Some(frame_ms) = recipe.frame_ms {
        sprite.durations_ms.to_mut().fill(frame_ms);
    }
    if let Some(key) = recipe.key {
        note_an_unused_key(&sprite.pixels, key, notes);
        sprite = sprite.with_color_key(key);
    }
    Ok(sprite)
}
