//! The pixels of a map's tiles, from all its tilesets, in one `Tileset`.

use std::collections::HashMap;

use super::map::TiledMap;
use super::recut::{Overlap, Piece};
use super::tileset::Image;
use crate::error::refuse;
use crate::read::quantize::exact_palette;
use crate::read::{check_memory, nearest_indices, to_indices};
use crate::{Cell, Error, Picture, Pixels, TileMap, Tileset};

/// Of all pictures together, and of all tiles.
const MAX_PIXELS: usize = 1 << 27;
/// Pixels that overlapping tiles may have drawn, which bounds the time.
const MAX_OVERDRAW: usize = 1 << 30;
const BLACK: [u8; 4] = [0, 0, 0, 255];

struct Painter<'a> {
    tiled: &'a TiledMap,
    pictures: HashMap<&'a Image, Picture>,
    /// For each tileset.
    has_alpha: Vec<bool>,
    /// Pixels in a tile.
    area: usize,
}

/// The tilesets' tiles and then the overlaps. A cell of `map` changes if its tile is needed both with
/// and without its black.
pub(super) fn paint(
    tiled: &TiledMap,
    map: &mut TileMap<'static>,
    overlaps: &[Overlap],
    notes: &mut Vec<String>,
) -> Result<Tileset<'static>, Error> {
    let own = &tiled.cells.tiles;
    if own.is_empty() {
        return Err(Error::new("the map has no tileset").in_file(&tiled.files[0]));
    }
    let [tile_width, tile_height] = tiled.grid.cell.map(|side| side as u32);
    let area = (tile_width * tile_height) as usize;
    let total = area.saturating_mul(own.len() + overlaps.len());
    let pieces: usize = overlaps.iter().map(|overlap| overlap.pieces.len()).sum();
    if total > MAX_PIXELS || pieces.saturating_mul(area) > MAX_OVERDRAW {
        let problem = "the map's tiles are too large: they may have 2^27 pixels together, and overlap in 2^30";
        return Err(Error::new(problem).in_file(&tiled.files[0]));
    }
    let painter = Painter::load(tiled, area, notes)?;
    check_memory(12 * total)?;
    let tileset = |(indices, palette): (Vec<u8>, _)| Tileset {
        tile_width,
        tile_height,
        indices: indices.into(),
        palette,
    };

    if let ([picture], []) = (&painter.pictures.values().collect::<Vec<_>>()[..], overlaps)
        && let Pixels::Indexed(source, palette) = picture.pixels()
        && tiled.sets.len() == 1
        && painter
            .own_pieces()
            .all(|piece| tiled.fills_its_cell(&piece))
    {
        let mut indices = vec![0; total];
        for (piece, tile) in painter.own_pieces().zip(indices.chunks_mut(area)) {
            painter.trace(&piece, |offset, picture, [x, y]| {
                tile[offset] = source[(y * picture.width() + x) as usize]
            });
        }
        return Ok(tileset((indices, palette.clone())));
    }

    let mut pixels = vec![[0; 4]; total];
    let mut tiles = pixels.chunks_mut(area);
    for (piece, tile) in painter.own_pieces().zip(&mut tiles) {
        painter.draw(&piece, false, tile);
    }
    for (overlap, tile) in overlaps.iter().zip(tiles) {
        overlap
            .pieces
            .iter()
            .for_each(|piece| painter.draw(piece, !overlap.is_base, tile));
    }
    if pixels.iter().any(|pixel| pixel[3] < 128) {
        painter.mask_black(map, &mut pixels);
    }

    // Tilesets that no cell uses get no say where there are too many colours.
    let is_used = |number: usize| {
        own.get(number)
            .is_none_or(|&(set, _)| tiled.cells.is_used[set])
    };
    let count = pixels.len() / area;
    let strip =
        |pixels: Vec<_>| Picture::from_rgba(tile_width, pixels.len() as u32 / tile_width, pixels);
    if (0..count).all(is_used) || !(0..count).any(is_used) || exact_palette(&pixels).is_some() {
        return Ok(tileset(to_indices(&strip(pixels)?, notes)));
    }
    let used = pixels
        .chunks(area)
        .enumerate()
        .filter(|&(number, _)| is_used(number));
    let (known, palette) = to_indices(
        &strip(used.flat_map(|(_, tile)| tile).copied().collect())?,
        notes,
    );
    notes.push("the tilesets that no cell uses took the nearest colours of the others".into());
    let mut indices = nearest_indices(&pixels, &palette);
    let used = indices
        .chunks_mut(area)
        .enumerate()
        .filter(|&(number, _)| is_used(number));
    used.zip(known.chunks(area))
        .for_each(|((_, tile), known)| tile.copy_from_slice(known));
    Ok(tileset((indices, palette)))
}

impl<'a> Painter<'a> {
    fn load(tiled: &'a TiledMap, area: usize, notes: &mut Vec<String>) -> Result<Self, Error> {
        let (mut pictures, mut seen, mut total) = (HashMap::new(), HashMap::new(), 0);
        let mut has_alpha = vec![false; tiled.sets.len()];
        let mut is_shown = vec![false; tiled.cells.tiles.len()];
        tiled
            .cells
            .map
            .cells
            .iter()
            .filter_map(|cell| cell.tile())
            .for_each(|number| is_shown[number] = true);
        // Tiles that show come first, since only their pictures have to be there.
        let mut tiles: Vec<_> = is_shown.into_iter().zip(&tiled.cells.tiles).collect();
        tiles.sort_by_key(|&(is_shown, _)| !is_shown);
        for (is_shown, &(set, id)) in tiles {
            let Some(region) = tiled.sets[set].region(id) else {
                continue;
            };
            if !seen.contains_key(region.image) {
                seen.insert(region.image, false);
                match region.image.load() {
                    Ok(picture) => {
                        total += (picture.width() * picture.height()) as usize;
                        let is_clear = (0..picture.height())
                            .flat_map(|y| picture.row(y))
                            .any(|pixel| pixel[3] < 255);
                        seen.insert(region.image, is_clear);
                        pictures.insert(region.image, picture);
                    }
                    Err(error) if is_shown => return Err(error),
                    Err(error) => {
                        notes.push(format!("tiles that no cell uses were left blank: {error}"))
                    }
                }
            }
            if total > MAX_PIXELS {
                refuse!("the tilesets' pictures are too large: they may have 2^27 pixels together");
            }
            has_alpha[set] |= seen[region.image];
        }
        Ok(Self {
            tiled,
            pictures,
            has_alpha,
            area,
        })
    }

    /// Each of the tilesets' tiles in one cell, without its offset. A larger one keeps its bottom left.
    fn own_pieces(&self) -> impl Iterator<Item = Piece> {
        (0..)
            .zip(&self.tiled.cells.tiles)
            .map(|(number, &(set, id))| {
                let set = &self.tiled.sets[set];
                let [corner, size] = set.placement(id, false, self.tiled.grid.cell);
                let corner = [0, 1].map(|axis| corner[axis] - i64::from(set.offset[axis]));
                Piece {
                    tile: Cell::new(number),
                    corner,
                    size,
                }
            })
    }

    /// Visits each offset in a cell that a piece covers, with the picture and the pixel that show there.
    fn trace(&self, piece: &Piece, mut visit: impl FnMut(usize, &Picture, [u32; 2])) {
        let (set, id) = self.tiled.cells.tiles[piece.tile.tile().unwrap_or(0)];
        let region = self.tiled.sets[set].region(id);
        let Some((region, picture)) =
            region.and_then(|region| Some((region, self.pictures.get(region.image)?)))
        else {
            return;
        };
        let (cell, flips) = (self.tiled.grid.cell, piece.tile.flips());
        // For each column, and each row, the picture's coordinate on the axis that it comes from.
        let [columns, rows] = [0, 1].map(|axis| {
            let (start, size, from) = (
                piece.corner[axis],
                piece.size[axis],
                axis ^ usize::from(flips[2]),
            );
            let source = |at: i64| {
                let along = if flips[axis] {
                    start + size - 1 - at
                } else {
                    at - start
                };
                let scaled = (2 * along + 1) * i64::from(region.size[from]) / (2 * size);
                (at, region.corner[from].saturating_add(scaled as u32))
            };
            (start.max(0)..(start + size).min(cell[axis]))
                .map(source)
                .collect::<Vec<_>>()
        });
        for &(y, down) in &rows {
            for &(x, across) in &columns {
                let at = if flips[2] {
                    [down, across]
                } else {
                    [across, down]
                };
                if at[0] < picture.width() && at[1] < picture.height() {
                    visit((y * cell[0] + x) as usize, picture, at);
                }
            }
        }
    }

    fn masks_by_black(&self, number: usize) -> bool {
        self.tiled
            .cells
            .tiles
            .get(number)
            .is_some_and(|&(set, _)| !self.has_alpha[set])
    }

    fn draw(&self, piece: &Piece, is_above_base: bool, tile: &mut [[u8; 4]]) {
        let skips_black = is_above_base
            && piece
                .tile
                .tile()
                .is_some_and(|number| self.masks_by_black(number));
        self.trace(piece, |offset, picture, [x, y]| {
            let pixel = picture.rgba(x, y);
            if !(skips_black && pixel == BLACK) {
                tile[offset] = crate::read::animation::over(pixel, tile[offset]);
            }
        });
    }

    /// Once any tile has alpha, a `Tileset` is masked by alpha alone. So the black of the others becomes
    /// transparent where they are above the base, and the base gets a copy that keeps it.
    fn mask_black(&self, map: &mut TileMap<'static>, pixels: &mut Vec<[u8; 4]>) {
        let size = ((map.width * map.height) as usize).min(map.cells.len());
        let (base, above) = map.cells.to_mut().split_at_mut(size);
        let mut layers = vec![[false; 2]; pixels.len() / self.area];
        for (side, cells) in [&*base, &*above].into_iter().enumerate() {
            cells
                .iter()
                .filter_map(|cell| cell.tile())
                .for_each(|number| layers[number][side] = true);
        }
        let mut copies = HashMap::new();
        for (number, [is_in_base, is_above]) in layers.into_iter().enumerate() {
            let tile = number * self.area..(number + 1) * self.area;
            if !(is_above && self.masks_by_black(number) && pixels[tile.clone()].contains(&BLACK)) {
                continue;
            }
            let next = pixels.len() / self.area;
            if is_in_base && next < Cell::MAX_TILES.into() {
                copies.insert(number, Cell::new(next as u16));
                pixels.extend_from_within(tile.clone());
            }
            pixels[tile]
                .iter_mut()
                .filter(|pixel| **pixel == BLACK)
                .for_each(|pixel| pixel[3] = 0);
        }
        for cell in base {
            if let Some(copy) = cell.tile().and_then(|number| copies.get(&number)) {
                let [horizontally, vertically, diagonally] = cell.flips();
                *cell = copy.flipped(horizontally, vertically, diagonally);
            }
        }
    }
}
