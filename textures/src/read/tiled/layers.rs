//! A map's layers with their groups flattened, and a remark for each that is left out.

use std::path::Path;

use super::data::{self, Gid};
use super::element::{Element, MAX_GROUP_DEPTH, too_deep};
use super::grid::MAX_SIDE;
use super::{Remarks, files::Files, shape};
use crate::Error;
use crate::error::refuse;

/// Of all layers together.
const MAX_CELLS: usize = 1 << 26;

pub(super) fn check_cell_count(count: usize) -> Result<(), Error> {
    if count > MAX_CELLS {
        refuse!("the map is too large: its layers may have 2^26 cells together");
    }
    Ok(())
}

/// A rectangle of cells: a finite map's whole layer, or a part of an infinite one's.
pub(super) struct Chunk {
    corner: [i64; 2],
    width: i64,
    cells: Vec<Gid>,
}

impl Chunk {
    /// The cells that are not empty, each with Tiled's column and row.
    pub fn tiles(&self) -> impl Iterator<Item = ([i64; 2], Gid)> {
        let tiles = (0..).zip(&self.cells).filter(|(_, gid)| gid.id() != 0);
        tiles.map(|(offset, &gid)| {
            (
                [
                    self.corner[0] + offset % self.width,
                    self.corner[1] + offset / self.width,
                ],
                gid,
            )
        })
    }
}

/// What a layer takes from the groups around it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    is_hidden: bool,
    is_hit: bool,
    offset: [f64; 2],
    depth: usize,
}

#[derive(Default)]
pub(super) struct Layers {
    /// The visible tile layers, each with its title.
    pub shown: Vec<(String, Vec<Chunk>)>,
    /// The hit layers' tiles and rectangles, each with its offset.
    pub hit_tiles: Vec<(Vec<Chunk>, [f64; 2])>,
    pub hit_objects: Vec<(shape::Area, [f64; 2])>,
    /// The first and last column and row with a tile, in any layer of an infinite map.
    extent: Option<[[i64; 2]; 2]>,
}

struct Walk<'a> {
    map: &'a Element,
    path: &'a Path,
    files: &'a mut Files,
    remarks: &'a mut Remarks,
    layers: Layers,
    cell_count: usize,
}

impl Layers {
    pub fn read(
        map: &Element,
        path: &Path,
        files: &mut Files,
        remarks: &mut Remarks,
    ) -> Result<Self, Error> {
        let mut walk = Walk {
            map,
            path,
            files,
            remarks,
            layers: Self::default(),
            cell_count: 0,
        };
        walk.group(map, Inherited::default())?;
        Ok(walk.layers)
    }

    /// The origin and size of what an infinite map holds, in whole chunks of 16x16 as Tiled shows it.
    pub fn bounds(&self) -> Option<[[i64; 2]; 2]> {
        let [first, last] = self.extent?;
        let origin = first.map(|index| index & !15);
        Some([
            origin,
            [0, 1].map(|axis| (last[axis] | 15) + 1 - origin[axis]),
        ])
    }
}

impl Walk<'_> {
    fn group(&mut self, group: &Element, around: Inherited) -> Result<(), Error> {
        if around.depth > MAX_GROUP_DEPTH {
            return Err(too_deep());
        }
        let is_layer = |child: &&Element| {
            matches!(
                child.name.as_str(),
                "layer" | "objectgroup" | "imagelayer" | "group"
            )
        };
        group
            .children
            .iter()
            .filter(is_layer)
            .try_for_each(|layer| self.layer(layer, around))
    }

    fn layer(&mut self, layer: &Element, around: Inherited) -> Result<(), Error> {
        let (title, name) = (layer.title(), layer.get("name").unwrap_or_default());
        let offset = layer.pair(["offsetx", "offsety"], 0.0)?;
        let state = Inherited {
            is_hidden: around.is_hidden || layer.flag("visible") == Some(false),
            is_hit: around.is_hit
                || matches!(name.trim().to_lowercase().as_str(), "hit" | "collision"),
            offset: [0, 1].map(|axis| around.offset[axis] + offset[axis]),
            depth: around.depth + 1,
        };
        if !state.is_hidden && !state.is_hit && matches!(layer.name.as_str(), "layer" | "group") {
            if offset != [0.0; 2]
                || layer.pair(["parallaxx", "parallaxy"], 1.0)? != [1.0; 2]
                || layer.number("opacity")?.unwrap_or(1.0) != 1.0
                || layer.get("tintcolor").is_some()
            {
                self.remarks.warn(format!(
                    "the layer {title} loses its offset, parallax, opacity and tint"
                ));
            }
            if layer.get("mode").is_some_and(|mode| mode != "normal") {
                self.remarks
                    .warn(format!("the layer {title} loses its blend mode"));
            }
        }
        for object in layer.all("object") {
            // Templates are followed in every layer, so that a faulty one is reported.
            let whole = self.files.object(object, self.path)?;
            if state.is_hit {
                self.hit_object(object.number("id")?.unwrap_or(0), whole, state.offset)?;
            }
        }
        match layer.name.as_str() {
            "group" => self.group(layer, state)?,
            "layer" => {
                let chunks = self.chunks(layer, &title)?;
                if state.is_hit {
                    self.layers.hit_tiles.push((chunks, state.offset));
                } else if state.is_hidden {
                    self.remarks
                        .note(format!("the layer {title} is hidden, so it was left out"));
                } else {
                    self.layers.shown.push((title, chunks));
                }
            }
            "objectgroup" if state.is_hit => {}
            _ => {
                let remark = if state.is_hidden {
                    Remarks::note
                } else {
                    Remarks::warn
                };
                remark(
                    self.remarks,
                    format!("the layer {title} is not a tile layer, so it was left out"),
                );
            }
        }
        Ok(())
    }

    fn hit_object(
        &mut self,
        id: u32,
        object: Option<Element>,
        offset: [f64; 2],
    ) -> Result<(), Error> {
        match object {
            Some(object) if shape::is_upright_rectangle(&object)? => {
                self.layers
                    .hit_objects
                    .push((shape::bounds(&object)?, offset));
            }
            Some(_) => self.remarks.warn(format!(
                "object {id} is not an upright rectangle, so it does not block"
            )),
            None => self.remarks.warn(format!(
                "the template of object {id} is missing, so it does not block"
            )),
        }
        Ok(())
    }

    fn chunks(&mut self, layer: &Element, title: &str) -> Result<Vec<Chunk>, Error> {
        let Some(data) = layer.child("data") else {
            return Ok(Vec::new());
        };
        let is_infinite = self.map.flag("infinite") == Some(true);
        let mut parts: Vec<_> = data
            .all("chunk")
            .map(|chunk| (chunk, &chunk.text))
            .collect();
        if parts.is_empty() && !(is_infinite && data.text.trim().is_empty()) {
            parts.push((layer, &data.text));
        }
        let mut chunks = Vec::new();
        for (part, text) in parts {
            let side = |key| {
                part.number::<i64>(key)?
                    .map_or_else(|| self.map.required(key), Ok)
            };
            let (width, height) = (side("width")?, side("height")?);
            if ![width, height]
                .iter()
                .all(|side| (0..=MAX_SIDE).contains(side))
            {
                refuse!(
                    "the layer {title} is {width}x{height} cells, and the limit is 4,096 a side"
                );
            }
            let count = (width * height) as usize;
            self.cell_count += count;
            check_cell_count(self.cell_count)?;
            let chunk = Chunk {
                corner: part.pair(["x", "y"], 0_i32)?.map(i64::from),
                width,
                cells: data::decode(data, text, count, title)?,
            };
            for (place, _) in chunk.tiles().take_while(|_| is_infinite) {
                let [first, last] = self.layers.extent.get_or_insert([place; 2]);
                *first = [0, 1].map(|axis| first[axis].min(place[axis]));
                *last = [0, 1].map(|axis| last[axis].max(place[axis]));
            }
            chunks.push(chunk);
        }
        Ok(chunks)
    }
}
