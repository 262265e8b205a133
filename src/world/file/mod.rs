//! World files: one TOML file that describes a world.

mod sprites;
mod table;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use glam::{Vec2, Vec3};
use skyridge_renderer::Sun;
use skyridge_terrain::{Algorithm, Edges, Encoding, Generator, MAX_CELLS, MAX_SIDE, Voids};
use toml::de::DeTable;

use super::{
    BUILT_IN_FILES, BUILT_IN_SEED, Description, Error, Given, StartingView, TerrainSource, heights,
    scenery::{Art, HudMap, MaterialLines, Scenery},
};
use table::{ANY, Entry, Mistake, POSITIVE, Result, Schema, Table};

const VERSION: u32 = 1;
const LARGEST_FILE: u64 = 8 << 20;
const LARGEST_ART: u32 = 4096;

#[rustfmt::skip]
const SCHEMA: &Schema = &[
    ("", &["version", "terrain", "colormap", "materials", "sun", "air", "water", "sprites", "hud", "view"]),
    ("[terrain]", &[
        "file", "encoding", "voids", "raw_size", "big_endian", "generator", "seed", "size", "roughness",
        "smooth", "erode", "cell_size", "height_range", "exaggerate", "edges",
    ]),
    ("[colormap]", &["file", "lit"]),
    ("[materials]", &["sand", "grass", "forest", "rock", "snow", "tree_line", "snow_line", "rock_slope", "texture_size"]),
    ("[sun]", &["azimuth", "elevation"]),
    ("[air]", &["haze", "clouds"]),
    ("[water]", &["level"]),
    ("[view]", &["at", "at_latlon", "look", "fov", "far"]),
    ("[[sprites]]", &[
        "file", "height", "color_key", "frame_size", "frame_ms", "at", "scatter", "seed", "altitudes",
        "max_slope", "in_forest", "along_tour", "flock",
    ]),
    ("[hud]", &["map", "tiles", "tile_size"]),
];

pub(super) fn built_in() -> Description {
    let text = str::from_utf8(BUILT_IN_FILES[0].1).expect("the built-in world is text");
    parse(text, Folder(None)).expect("the built-in world is valid")
}

pub(super) fn read(path: &Path) -> std::result::Result<Description, Error> {
    let fault = |line, cause| Error::WorldFile {
        path: path.to_owned(),
        line,
        cause,
    };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            fault(
                None,
                format!("{error}; check the path, or start a world with `skyridge new`"),
            )
        })?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(fault(
            None,
            format!(
                "it is over {} MB, the limit for a world file",
                LARGEST_FILE >> 20
            ),
        ));
    }
    let line_at = |offset: usize| {
        bytes
            .iter()
            .take(offset)
            .filter(|&&byte| byte == b'\n')
            .count()
            + 1
    };
    let text = str::from_utf8(&bytes).map_err(|error| {
        fault(
            Some(line_at(error.valid_up_to())),
            "this is not UTF-8 text; save the file as UTF-8".into(),
        )
    })?;
    let mut description = parse(text, Folder(path.parent()))
        .map_err(|mistake| fault(Some(line_at(mistake.offset)), mistake.cause))?;
    description.file = Some(path.to_owned());
    description
        .given_on_line
        .iter_mut()
        .for_each(|(_, place)| *place = line_at(*place));
    Ok(description)
}

/// What paths are relative to; none for the built-in world.
#[derive(Clone, Copy)]
struct Folder<'a>(Option<&'a Path>);

/// The files that have been named so far, each with the offset of its name.
struct Files<'a> {
    folder: Folder<'a>,
    named: Vec<(Given, usize)>,
}

impl Files<'_> {
    fn path(&mut self, entry: Entry) -> Result<PathBuf> {
        let name = entry.text()?;
        if name.contains(char::is_control) {
            return Err(
                entry.mistake("has a backslash that was read as an escape; write paths with /")
            );
        }
        let path = self.folder.0.unwrap_or(Path::new("")).join(name);
        self.named.push((Given::File(path.clone()), entry.offset()));
        Ok(path)
    }

    fn art(&mut self, entry: Entry) -> Result<Art> {
        Ok(match self.folder.0 {
            Some(_) => Art::File(self.path(entry)?),
            None => Art::BuiltIn(entry.text()?.into()),
        })
    }
}

fn parse(text: &str, folder: Folder) -> Result<Description> {
    let document = DeTable::parse(text).map_err(|error| syntax_mistake(text, &error))?;
    // Before the keys are checked, since a later version may have others.
    if let Some(version) = Table::unchecked(document.get_ref()).get("version")
        && version.whole(1..=u32::MAX)? != VERSION
    {
        return Err(version.mistake(format!(
            "is past {VERSION}, the latest that this Skyridge reads; update Skyridge"
        )));
    }
    let top = Table::top(document.get_ref(), SCHEMA)?;
    let table = |key| top.table(key, SCHEMA);
    let files = &mut Files {
        folder,
        named: Vec::new(),
    };

    let mut description = terrain(table("terrain")?, files)?;
    let (colormap, sun, air, water) = (
        table("colormap")?,
        table("sun")?,
        table("air")?,
        table("water")?,
    );
    if colormap.is_given() {
        description.color_map = Some(files.path(colormap.need("file", "\"color.gif\"")?)?);
        description.color_map_lit = colormap.read("lit", Entry::switch)?.unwrap_or(false);
    }
    if sun.is_given() {
        let usual = Sun::default();
        description.sun = Some(Sun::new(
            sun.number("azimuth", ANY)?.unwrap_or(usual.azimuth),
            sun.number("elevation", -90.0..=90.0)?
                .unwrap_or(usual.elevation),
        ));
    }
    description.haze = air.number("haze", 0.0..=1000.0)?;
    description.clouds = air.number("clouds", 0.0..=1.0)?;
    description.find_sea = false;
    description.water = water.number("level", ANY)?;
    materials(table("materials")?, files, &mut description.scenery)?;
    description.scenery.sprites = sprites::rules(&top.tables("sprites", SCHEMA)?, files)?;
    description.scenery.hud = hud(table("hud")?, files)?;
    description.view = view(table("view")?)?;
    if top.get("version").is_none() {
        return Err(top.mistake(format!(
            "`version` is missing; begin the file with `version = {VERSION}`"
        )));
    }
    let land = table("terrain")?;
    let settings = [
        (
            Given::Encoding(description.import.encoding),
            land.get("encoding"),
        ),
        (
            Given::Heights(description.height_range.clone(), description.exaggeration),
            land.get("exaggerate").or(land.get("height_range")),
        ),
        (
            Given::AtLatLon(description.view.at_lat_lon),
            table("view")?.get("at_latlon"),
        ),
    ];
    let settings = settings
        .into_iter()
        .filter_map(|(given, entry)| Some((given, entry?.offset())));
    description.given_on_line = files.named.drain(..).chain(settings).collect();
    Ok(description)
}

fn syntax_mistake(text: &str, error: &toml::de::Error) -> Mistake {
    let offset = error.span().map_or(0, |span| span.start);
    let start = text
        .get(..offset)
        .and_then(|before| before.rfind('\n'))
        .map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let line = line.split(" #").next().unwrap_or_default();
    let advice = if line.contains(['“', '”', '‘', '’']) {
        "; write straight quotes"
    } else if line.contains('\u{a0}') {
        "; this line has a non-breaking space, so type its spaces again"
    } else if line.trim_end().ends_with('=') {
        "; the value is missing, so give one or remove the line"
    } else if line.contains('\\') {
        "; write paths with /"
    } else if line.contains(',') && !line.contains(['[', '{', '"']) {
        "; write decimals with a point, and lists in [ ]"
    } else {
        ""
    };
    Mistake {
        offset,
        cause: format!("{}{advice}", error.message().trim().replace('\n', ": ")),
    }
}

fn terrain(table: Table, files: &mut Files) -> Result<Description> {
    let mut description = Description::new(match table.get("file") {
        Some(file) => {
            table.refuse(
                &["generator", "seed", "size", "roughness", "smooth", "erode"],
                "is for generated terrain; remove it, or `file`",
            )?;
            TerrainSource::File(files.path(file)?)
        }
        None => {
            table.refuse(
                &["encoding", "voids", "raw_size", "big_endian"],
                "is for terrain from a file; remove it, or add `file`",
            )?;
            generator(table)?
        }
    });
    let import = &mut description.import;
    let encodings = [
        ("terrain-rgb", Encoding::TerrainRgb),
        ("terrarium", Encoding::Terrarium),
    ];
    import.encoding = table.read("encoding", |entry| entry.choice(&encodings))?;
    let voids = [("fill", Voids::Fill), ("flat", Voids::Flat)];
    import.voids = table
        .read("voids", |entry| entry.choice(&voids))?
        .unwrap_or_default();
    import.raw_size = table.read("raw_size", |entry| Ok(entry.size(MAX_SIDE)?.into()))?;
    import.big_endian = table.read("big_endian", Entry::switch)?.unwrap_or(false);

    description.cell_size = table.read("cell_size", |entry| {
        let side = |side: Entry| Ok(side.number(POSITIVE)? as f32);
        match entry.items() {
            Some(_) => entry
                .list("one number, or [east, south]", side)
                .map(Vec2::from_array),
            None => side(entry).map(Vec2::splat),
        }
    })?;
    description.height_range = table.read("height_range", |entry| {
        let range = entry.rising()?;
        if !heights::is_usable(range.end() - range.start()) {
            return Err(entry.mistake("must span from 0.000001 to 1e9"));
        }
        Ok(range)
    })?;
    description.exaggeration = table.number("exaggerate", POSITIVE)?;
    let edges = [("wrap", Edges::Wrap), ("clip", Edges::Clip)];
    description.edges = table.read("edges", |entry| entry.choice(&edges))?;
    Ok(description)
}

fn generator(table: Table) -> Result<TerrainSource> {
    let algorithms = [
        ("alpine", Algorithm::Alpine),
        ("diamond-square", Algorithm::DiamondSquare),
        ("fbm", Algorithm::Fbm),
        ("ridged", Algorithm::Ridged),
    ];
    let algorithm = table.read("generator", |entry| entry.choice(&algorithms))?;
    let seed = table.whole("seed", 0..=u32::MAX)?.unwrap_or(BUILT_IN_SEED);
    let Some(algorithm) = algorithm.filter(|&algorithm| algorithm != Algorithm::Alpine) else {
        table.refuse(
            &["size", "roughness", "smooth", "erode"],
            "does not shape \"alpine\" mountains; remove it, or choose another `generator`",
        )?;
        return Ok(TerrainSource::Alpine { seed });
    };
    let mut generator = Generator::new(algorithm, seed);
    generator.size = table
        .whole("size", 1..=MAX_CELLS.isqrt() as u32)?
        .unwrap_or(generator.size);
    generator.roughness = table
        .number("roughness", 0.0..=1.0)?
        .unwrap_or(generator.roughness);
    generator.erosion = table
        .number("erode", 0.0..=1.0)?
        .unwrap_or(generator.erosion);
    generator.smoothing = table
        .whole("smooth", 0..=1000)?
        .unwrap_or(generator.smoothing);
    Ok(TerrainSource::Generated(generator))
}

fn materials(table: Table, files: &mut Files, scenery: &mut Scenery) -> Result<()> {
    for (key, texture) in Scenery::MATERIALS.into_iter().zip(&mut scenery.textures) {
        if let Some(entry) = table.get(key) {
            *texture = files.art(entry)?;
        }
    }
    scenery.lines = MaterialLines {
        tree_line: table.number("tree_line", ANY)?,
        snow_line: table.number("snow_line", ANY)?,
        rock_slope: table.number("rock_slope", 0.0..=90.0)?,
        texture_size: table.number("texture_size", POSITIVE)?,
    };
    Ok(())
}

fn hud(table: Table, files: &mut Files) -> Result<Option<HudMap>> {
    if !table.is_given() {
        return Ok(None);
    }
    let map = table.need("map", "\"cockpit.tmx\"")?;
    let tiles = if map.text()?.to_ascii_lowercase().ends_with(".tmx") {
        table.refuse(
            &["tiles", "tile_size"],
            "is for a .map file; a Tiled map names its own tiles",
        )?;
        None
    } else {
        let size = table.read("tile_size", |entry| entry.size(LARGEST_ART))?;
        Some((
            files.art(table.need("tiles", "\"tiles.gif\"")?)?,
            size.unwrap_or([16, 16]),
        ))
    };
    Ok(Some(HudMap {
        map: files.art(map)?,
        tiles,
    }))
}

fn view(table: Table) -> Result<StartingView> {
    if table.get("at").is_some() {
        table.refuse(&["at_latlon"], "and `at` both place the camera; remove one")?;
    }
    let at_lat_lon = table.read("at_latlon", |entry| {
        entry.list("[latitude, longitude, altitude]", |item| item.number(ANY))
    })?;
    Ok(StartingView {
        at: table
            .read("at", |entry| entry.numbers("[x, y, altitude]"))?
            .map(Vec3::from_array),
        at_lat_lon,
        look: table.read("look", |entry| entry.numbers("[heading, pitch, roll]"))?,
        fov: table.number("fov", 0.1..=179.0)?,
        far: table.number("far", POSITIVE)?,
    })
}
