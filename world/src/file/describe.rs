//! From a world file's tables to a description, with the rules that tie one key to another.

mod things;

use std::{ops::RangeInclusive, path::Path, path::PathBuf};

use glam::{Vec2, Vec3};
use skyridge_renderer::Projection;
use skyridge_renderer::Sun;
use skyridge_terrain::{Algorithm, Edges, Encoding, Generator, Voids};

use super::check::{Mistake, VERSION};
use super::schema::{Hud, Lines, Terrain, Top, View};
use crate::description::{BUILT_IN_SEED, Setting, address_in};
use crate::load::{LARGEST, SMALLEST};
use crate::{
    Art, Description, Error, Landscape, StartingView, Target, TerrainSource, scenery::HudMap,
};

type Result<T> = std::result::Result<T, Mistake>;

impl Lines {
    /// Refuses the first of these keys, which have spaces between them, that is there.
    fn refuse(&self, keys: &str, reason: &str) -> Result<()> {
        let given = keys.split(' ').find(|key| self.0.contains_key(*key));
        given.map_or(Ok(()), |key| {
            Err((self.0[key], format!("`{key}` {reason}")))
        })
    }

    pub(super) fn need<T>(&self, key: &str, value: Option<T>, example: &str) -> Result<T> {
        let advice = || format!("`{key}` is missing; add a line such as `{key} = {example}`");
        value.ok_or_else(|| (self.0[""], advice()))
    }

    pub(super) fn choice<T: Copy>(
        &self,
        key: &str,
        text: &Option<String>,
        choices: &[(&str, T)],
    ) -> Result<Option<T>> {
        let text = text.as_deref().unwrap_or_default().trim().replace('_', "-");
        let chosen = (choices.iter()).find(|choice| choice.0.eq_ignore_ascii_case(&text));
        if chosen.is_none() {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            self.refuse(key, &format!("must be one of \"{}\"", names.join("\", \"")))?;
        }
        Ok(chosen.map(|choice| choice.1))
    }

    fn rising(&self, key: &str, ends: Option<[f32; 2]>) -> Result<Option<RangeInclusive<f32>>> {
        if ends.is_some_and(|[low, high]| low >= high) {
            self.refuse(key, "must be [low, high], with the lower first")?;
        }
        Ok(ends.map(|[low, high]| low..=high))
    }
}

struct Reader<'a> {
    /// What paths are relative to; none for the built-in world.
    folder: Option<&'a Path>,
    lines: Vec<(Setting, usize)>,
}

pub fn describe(top: Top, folder: Option<&Path>) -> Result<Description> {
    let lines = Vec::new();
    let mut reader = Reader { folder, lines };
    let mut world = reader.terrain(top.terrain.unwrap_or_default())?;
    if let Some(table) = top.colormap {
        let file = table.lines.need("file", table.file, "\"color.gif\"")?;
        world.color_map = Some(reader.source(&table.lines, "file", file)?);
        world.color_map_lit = table.lit.unwrap_or(false);
    }
    if let Some(table) = top.sun {
        let usual = Sun::default();
        world.sun = Some(Sun::new(
            table.azimuth.unwrap_or(usual.azimuth),
            table.elevation.unwrap_or(usual.elevation),
        ));
        if let Some(date) = table.date {
            table.lines.refuse(
                "azimuth elevation",
                "and `date` both place the sun; remove one",
            )?;
            world.date = Some(
                date.parse()
                    .map_err(|error: Error| (table.lines.0["date"], error.to_string()))?,
            );
        }
    }
    let air = top.air.unwrap_or_default();
    if air.haze.is_some() {
        air.lines.refuse(
            "visibility",
            "and `haze` both set how thick the air is; remove one",
        )?;
    }
    (world.haze, world.visibility, world.clouds, world.exposure) =
        (air.haze, air.visibility, air.clouds, air.exposure);
    world.mist = air.mist;
    (world.water, world.find_sea) = (top.water.and_then(|water| water.level), false);

    let (table, materials) = (top.materials.unwrap_or_default(), &mut world.materials);
    let files = [
        table.sand,
        table.grass,
        table.forest,
        table.rock,
        table.snow,
    ];
    let keys = ["sand", "grass", "forest", "rock", "snow"];
    for ((key, file), texture) in keys.into_iter().zip(files).zip(&mut materials.textures) {
        if let Some(file) = file {
            *texture = reader.art(&table.lines, key, file)?;
        }
    }
    (materials.tree_line, materials.snow_line) = (table.tree_line, table.snow_line);
    (materials.rock_slope, materials.texture_size) = (table.rock_slope, table.texture_size);
    let landscape = table
        .landscape
        .map(|name| Landscape::named(&name, folder.unwrap_or(Path::new(""))));
    world.landscape = landscape
        .transpose()
        .map_err(|error| (table.lines.0["landscape"], error.to_string()))?;
    world.detail = table.detail;

    reader.add_things(top.sprites, top.models, top.lights, &mut world)?;
    world.hud = top.hud.map(|table| reader.hud(table)).transpose()?;

    let (labels, tracks) = (
        top.labels.unwrap_or_default(),
        top.tracks.unwrap_or_default(),
    );
    let mut files = |lines: &Lines, key: &str, names: Option<Vec<String>>| {
        names
            .into_iter()
            .flatten()
            .map(|name| Ok(reader.art(lines, key, name)?.name().into()))
            .collect::<Result<Vec<PathBuf>>>()
    };
    world.labels = files(&labels.lines, "files", labels.files)?;
    world.font = files(&labels.lines, "font", labels.font.map(|name| vec![name]))?.pop();
    world.tracks = files(&tracks.lines, "files", tracks.files)?;
    world.shows_hidden_tracks = tracks.show_hidden == Some(true);

    world.view = reader.view(top.view.unwrap_or_default())?;
    // A single file has only the water and the textures that its world names, but a source would look wrong so.
    world.find_sea = world.is_streamed();
    world.chooses_landscape = world.find_sea;
    world.lines = reader.lines;
    let missing = format!("`version` is missing; begin the file with `version = {VERSION}`");
    top.version.map(|_| world).ok_or((1, missing))
}

impl Reader<'_> {
    fn remember(&mut self, lines: &Lines, key: &str, setting: Setting) {
        (self.lines).extend(lines.0.get(key).map(|&line| (setting, line)));
    }

    fn art(&mut self, lines: &Lines, key: &str, name: String) -> Result<Art> {
        let Some(path) = self.folder.map(|folder| folder.join(&name)) else {
            return Ok(Art::BuiltIn(name));
        };
        if name.contains(char::is_control) {
            let reason = "has a backslash that was read as an escape; write paths with /";
            lines.refuse(key, reason)?;
        }
        self.remember(lines, key, Setting::File(path.clone()));
        Ok(Art::File(path))
    }

    /// A file, a folder or an address.
    fn source(&mut self, lines: &Lines, key: &str, name: String) -> Result<PathBuf> {
        if address_in(Path::new(&name)).is_some() {
            return Ok(name.into());
        }
        Ok(self.art(lines, key, name)?.name().into())
    }

    fn view(&mut self, table: View) -> Result<StartingView> {
        let (lines, mut view) = (&table.lines, StartingView::default());
        if table.at.is_some() {
            lines.refuse("at_latlon", "and `at` both place the camera; remove one")?;
        } else if table.at_latlon.is_none() {
            lines.refuse("above_ground", "goes only with `at` or `at_latlon`")?;
        }
        if table.look.is_some() {
            lines.refuse(
                "toward toward_latlon",
                "and `look` both turn the camera; remove one",
            )?;
        } else if table.toward.is_some() {
            lines.refuse(
                "toward_latlon",
                "and `toward` both turn the camera; remove one",
            )?;
        }
        let split = |numbers: Vec<f64>| ([numbers[0], numbers[1]], numbers.get(2).copied());
        let start = table.at_latlon.map(split);
        view.at_lat_lon = start.map(|([latitude, longitude], altitude)| {
            [
                latitude,
                longitude,
                altitude.unwrap_or(StartingView::EYE_HEIGHT),
            ]
        });
        view.above_ground =
            table.above_ground.unwrap_or(false) || start.is_some_and(|start| start.1.is_none());
        self.remember(lines, "at_latlon", Setting::AtLatLon(view.at_lat_lon));
        let by_position = table
            .toward
            .map(split)
            .map(|(place, altitude)| Target::Position(place, altitude));
        view.toward = by_position.or(table
            .toward_latlon
            .map(split)
            .map(|(place, altitude)| Target::LatLon(place, altitude)));
        (view.at, view.look, view.fov, view.far) =
            (table.at.map(Vec3::from), table.look, table.fov, table.far);
        let projections = [
            ("perspective", Projection::Perspective),
            ("panorama", Projection::Panorama),
            (
                "orthographic",
                Projection::Orthographic(table.span.unwrap_or(0.0)),
            ),
        ];
        view.projection = lines
            .choice("projection", &table.projection, &projections)?
            .unwrap_or_default();
        if !matches!(view.projection, Projection::Orthographic(_)) {
            lines.refuse("span", "goes only with `projection = \"orthographic\"`")?;
        }
        if view.projection != Projection::Panorama && view.fov.is_some_and(|fov| fov > 179.0) {
            lines.refuse(
                "fov",
                "must be from 0.1 to 179, unless `projection = \"panorama\"`",
            )?;
        }
        Ok(view)
    }

    fn land(&mut self, table: &Terrain) -> Result<TerrainSource> {
        let lines = &table.lines;
        let [is_earth, is_endless] =
            [table.earth, table.endless].map(|switch| switch == Some(true));
        let kinds = [
            ("file", table.file.is_some()),
            ("files", table.files.is_some()),
            ("earth", is_earth),
            ("endless", is_endless),
        ];
        let mut kinds = kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0);
        let kind = kinds.next();
        if let Some((first, second)) = kind.zip(kinds.next()) {
            lines.refuse(
                second,
                &format!("and `{first}` both name the terrain; remove one"),
            )?;
        }
        match kind {
            Some("endless") => lines.refuse(
                "generator size roughness smooth erode",
                "does not shape endless land; remove it",
            )?,
            Some(kind) => lines.refuse(
                "generator seed size roughness smooth erode",
                &format!("is for generated terrain; remove it, or `{kind}`"),
            )?,
            None => {}
        }
        if matches!(kind, None | Some("endless")) {
            lines.refuse(
                "encoding voids raw_size big_endian signed",
                "is for terrain from a file; remove it, or add `file`",
            )?;
        }
        Ok(match (table.file.clone(), table.files.clone()) {
            (Some(file), _) => TerrainSource::File(self.source(lines, "file", file)?),
            (_, Some(files)) => TerrainSource::Mosaic(
                files
                    .into_iter()
                    .map(|file| self.source(lines, "files", file))
                    .collect::<Result<_>>()?,
            ),
            _ if is_earth => TerrainSource::Earth,
            _ if is_endless => TerrainSource::Endless {
                seed: table.seed.unwrap_or(BUILT_IN_SEED),
            },
            _ => generator(table)?,
        })
    }

    fn terrain(&mut self, table: Terrain) -> Result<Description> {
        let lines = &table.lines;
        let mut world = Description::new(self.land(&table)?);
        world.region = table.region.map(|[a, b, c, d]| [[a, b], [c, d]]);
        (world.memory, world.refraction) = (table.memory, table.refraction);
        (world.offline, world.flat) = (table.offline.unwrap_or(false), table.flat.unwrap_or(false));
        world.cache = table
            .cache
            .clone()
            .map(|folder| self.source(lines, "cache", folder))
            .transpose()?;
        let encodings = [
            ("terrain-rgb", Encoding::TerrainRgb),
            ("terrarium", Encoding::Terrarium),
        ];
        let voids = [("fill", Voids::Fill), ("flat", Voids::Flat)];
        let edges = [("wrap", Edges::Wrap), ("clip", Edges::Clip)];
        world.import.encoding = lines.choice("encoding", &table.encoding, &encodings)?;
        world.import.voids = (lines.choice("voids", &table.voids, &voids)?).unwrap_or_default();
        world.import.raw_size = table.raw_size.map(Into::into);
        world.import.big_endian = table.big_endian.unwrap_or(false);
        world.import.signed = table.signed.unwrap_or(false);
        world.edges = lines.choice("edges", &table.edges, &edges)?;
        (world.cell_size, world.exaggeration) = (table.cell_size.map(Vec2::from), table.exaggerate);
        world.height_range = lines.rising("height_range", table.height_range)?;
        let [low, high] = table.height_range.unwrap_or([0.0, 1.0]);
        if !(SMALLEST as f32..=LARGEST as f32).contains(&(high - low)) {
            lines.refuse("height_range", "must span from 0.000001 to 1e9")?;
        }
        let heights = Setting::Heights(world.height_range.clone(), world.exaggeration);
        self.remember(lines, "exaggerate", heights.clone());
        self.remember(lines, "height_range", heights);
        self.remember(lines, "encoding", Setting::Encoding(world.import.encoding));
        Ok(world)
    }

    fn hud(&mut self, table: Hud) -> Result<HudMap> {
        let lines = &table.lines;
        let map = lines.need("map", table.map, "\"cockpit.tmx\"")?;
        let name = map.to_ascii_lowercase();
        let tiles = if [".tmx", ".tmj", ".json"]
            .iter()
            .any(|ending| name.ends_with(ending))
        {
            let reason = "is for a .map file; a Tiled map names its own tiles";
            lines.refuse("tiles tile_size", reason)?;
            None
        } else {
            let sheet = lines.need("tiles", table.tiles, "\"tiles.gif\"")?;
            let size = table.tile_size.unwrap_or([16, 16]);
            Some((self.art(lines, "tiles", sheet)?, size))
        };
        let map = self.art(lines, "map", map)?;
        Ok(HudMap { map, tiles })
    }
}

fn generator(table: &Terrain) -> Result<TerrainSource> {
    let algorithms = [
        ("alpine", Algorithm::Alpine),
        ("diamond-square", Algorithm::DiamondSquare),
        ("fbm", Algorithm::Fbm),
        ("ridged", Algorithm::Ridged),
    ];
    let (lines, seed) = (&table.lines, table.seed.unwrap_or(BUILT_IN_SEED));
    let algorithm = lines.choice("generator", &table.generator, &algorithms)?;
    let Some(algorithm) = algorithm.filter(|&algorithm| algorithm != Algorithm::Alpine) else {
        let reason =
            "does not shape \"alpine\" mountains; remove it, or choose another `generator`";
        lines.refuse("size roughness smooth erode", reason)?;
        return Ok(TerrainSource::Alpine { seed });
    };
    let mut generator = Generator::new(algorithm, seed);
    generator.size = table.size.unwrap_or(generator.size);
    generator.roughness = table.roughness.unwrap_or(generator.roughness);
    generator.erosion = table.erode.unwrap_or(generator.erosion);
    generator.smoothing = table.smooth.unwrap_or(generator.smoothing);
    Ok(TerrainSource::Generated(generator))
}
