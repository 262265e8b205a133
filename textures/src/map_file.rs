//! The layered `.map` file.

use crate::error::refuse;
use crate::{Cell, Error, TileMap};

const VERSION: u8 = 1;
const END: u8 = 0xFF;

impl TileMap<'static> {
    /// Reads a `.map` file.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let &[version, width, height, layer_count, ..] = bytes else {
            refuse!(
                "the map is cut off in its header, after {} of 4 bytes",
                bytes.len()
            );
        };
        if version != VERSION {
            refuse!(
                "this is not a Tiled map or a version {VERSION} .map file: its first byte is {version}"
            );
        }
        if width == 0 || height == 0 {
            refuse!("the map is {width}x{height}, so it has no cells");
        }
        let size = usize::from(width) * usize::from(height);
        let mut start = 4;
        let mut section = |name: &str, highest: u8| {
            let Some([body @ .., end]) = bytes.get(start..=start + size) else {
                refuse!(
                    "the map is cut off in {name}: the file ends at byte {}, and {name} at {}",
                    bytes.len(),
                    start + size + 1
                );
            };
            if let Some(offset) = body.iter().position(|&byte| byte > highest) {
                let (column, row) = (offset % usize::from(width), offset / usize::from(width));
                refuse!(
                    "byte {}: {name} has {} at column {column}, row {row}, where {highest} is the most",
                    start + offset,
                    body[offset]
                );
            }
            if *end != END {
                refuse!(
                    "byte {}: {name} does not end with 0xFF after its {width}x{height} cells",
                    start + size
                );
            }
            start += size + 1;
            Ok(body)
        };
        let mut cells = Vec::new();
        for layer in 1..=layer_count {
            cells.extend(
                section(&format!("layer {layer}"), END - 1)?
                    .iter()
                    .map(|&byte| Cell::from_bits(byte.into())),
            );
        }
        let hits: Vec<bool> = section("the hit data", 1)?
            .iter()
            .map(|&byte| byte == 1)
            .collect();
        if start < bytes.len() {
            refuse!("byte {start}: the map ends here, but the file goes on");
        }
        Ok(Self {
            width: width.into(),
            height: height.into(),
            cells: cells.into(),
            hits: hits.into(),
        })
    }
}

impl TileMap<'_> {
    /// The map as a `.map` file, or what that cannot hold.
    pub fn encode(&self) -> Result<Vec<u8>, Error> {
        let (Ok(width), Ok(height)) = (u8::try_from(self.width), u8::try_from(self.height)) else {
            refuse!(
                "the map is {}x{}, and a .map file holds up to 255x255; write .rs or .h",
                self.width,
                self.height
            );
        };
        let Ok(layer_count) = u8::try_from(self.layers().len()) else {
            refuse!(
                "the map has {} layers, and a .map file holds up to 255; write .rs or .h",
                self.layers().len()
            );
        };
        let mut bytes = vec![VERSION, width, height, layer_count];
        for (layer, cells) in (1..).zip(self.layers()) {
            for (offset, cell) in (0..).zip(cells) {
                let place = || {
                    format!(
                        "layer {layer}, column {}, row {}",
                        offset % self.width,
                        offset / self.width
                    )
                };
                match cell.tile() {
                    None => bytes.push(0),
                    Some(_) if cell.flips().contains(&true) => {
                        refuse!(
                            "{}: the tile is flipped or rotated, which a .map file cannot hold; write .rs or .h",
                            place()
                        )
                    }
                    Some(tile @ ..254) => bytes.push(tile as u8 + 1),
                    Some(tile) => refuse!(
                        "{}: this is tile {tile}, and a .map file holds tiles 0 to 253; write .rs or .h",
                        place()
                    ),
                }
            }
            bytes.push(END);
        }
        bytes.extend(self.hit_bytes());
        bytes.push(END);
        Ok(bytes)
    }

    /// 1 for each cell that blocks and 0 for the others, in rows from the top.
    pub(crate) fn hit_bytes(&self) -> impl Iterator<Item = u8> {
        (0..self.height)
            .flat_map(move |row| (0..self.width).map(move |column| self.blocks(column, row).into()))
    }
}
