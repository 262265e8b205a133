//! The flags that describe a world, shared by every command that loads one.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use skyridge::terrain::{Edges, Encoding, Voids};
use skyridge::world::{
    Description, Landscape, MaterialSettings, Moment, Placement, TerrainSource, World,
};
use skyridge::{glam::Vec2, renderer::Sun};

use super::values;
use crate::messages::{WrongCall, show, tell};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "World")]
pub struct WorldFlags {
    /// Colours to drape: a picture, a folder of them, a tile pyramid or its address [default: materials by height and slope]
    #[arg(long, value_name = "FILE")]
    colormap: Option<PathBuf>,
    /// The whole Earth, from the public Terrain Tiles on AWS
    #[arg(long, conflicts_with = "endless")]
    earth: bool,
    /// Generated land that never repeats
    #[arg(long)]
    endless: bool,
    /// Cut the land between two corners out as one map; X,Y,X,Y without a planet
    #[arg(long, value_name = "LAT,LON,LAT,LON", value_parser = values::numbers::<4>, allow_hyphen_values = true)]
    region: Option<[f64; 4]>,
    /// The most to hold of a source's data [default: 1024]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
    /// Where fetched tiles are kept [default: the system's cache folder]
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Fetch nothing
    #[arg(long)]
    offline: bool,
    /// Draw a plane, without the planet's curve
    #[arg(long)]
    flat: bool,
    /// The share of that curve which the air takes back [default: 0.13 on Earth]
    #[arg(long, value_name = "K", value_parser = refraction, allow_hyphen_values = true, conflicts_with = "flat")]
    refraction: Option<f32>,
    /// Another generated world
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// A cell's size, or its two sizes EASTxSOUTH [default: the file's own, else 1]
    #[arg(long, value_name = "S", value_parser = cell_size, allow_hyphen_values = true)]
    cell_size: Option<Vec2>,
    /// What black and white stand for [default: 0,255]
    #[arg(long, value_name = "LOW,HIGH", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    height_range: Option<[f64; 2]>,
    /// Multiplies heights
    #[arg(long, value_name = "K", value_parser = values::positive, allow_hyphen_values = true)]
    exaggerate: Option<f32>,
    /// What lies beyond the map [default: wrap if generated, or a picture whose edges match]
    #[arg(long, ignore_case = true, value_parser = values::choice(EDGES))]
    edges: Option<Edges>,
    /// Heights packed into a picture's colours; a single picture also needs --cell-size
    #[arg(long, ignore_case = true, value_parser = values::choice(ENCODINGS))]
    encoding: Option<Encoding>,
    /// What becomes of cells without data [default: the sea lies flat, holes are filled]
    #[arg(long, ignore_case = true, value_parser = values::choice(VOIDS))]
    voids: Option<Voids>,
    /// The size of a headerless file that is not square
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    raw_size: Option<(u32, u32)>,
    /// A headerless file has the high byte first
    #[arg(long)]
    big_endian: bool,
    /// 16-bit samples are signed, and in metres
    #[arg(long)]
    signed: bool,
    /// The sun: degrees clockwise from north, and above the horizon [default: 250,26]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = sun, allow_hyphen_values = true)]
    sun: Option<Sun>,
    /// Put light and shadows on the colour map, for one that is not shaded already
    #[arg(long, overrides_with = "no_light_colormap")]
    light_colormap: bool,
    /// Leave the colour map unlit, whatever the world file says
    #[arg(long)]
    no_light_colormap: bool,
    /// Flood the land up to this altitude
    #[arg(long, value_name = "ALTITUDE", value_parser = altitude, allow_hyphen_values = true, overrides_with = "no_water")]
    water: Option<f64>,
    /// Leave the world's water out
    #[arg(long)]
    no_water: bool,
    /// How thick the air is: 0 is clear, and 1 half hides land one map away [default: 1, and true air over elevation data]
    #[arg(long, value_name = "AMOUNT", value_parser = values::within::<0, 1000>, allow_hyphen_values = true)]
    haze: Option<f32>,
    /// In place of --haze: how far away land is all but lost
    #[arg(long, value_name = "DISTANCE", value_parser = values::positive, allow_hyphen_values = true, conflicts_with = "haze")]
    visibility: Option<f32>,
    /// Fill the valleys with mist up to this altitude
    #[arg(long, value_name = "ALTITUDE", value_parser = altitude, allow_hyphen_values = true)]
    mist: Option<f64>,
    /// Materials and air: alpine, summer, winter, desert, tropical, arctic, mars, moon, or a .toml file [default: chosen from the data]
    #[arg(long, value_name = "NAME")]
    pub landscape: Option<String>,
    /// The sun and the moon of this moment at the camera's place, such as 2026-06-21T19:30+02:00
    #[arg(long, value_name = "MOMENT", conflicts_with = "sun")]
    date: Option<Moment>,
    /// Brighter or darker than the automatic exposure
    #[arg(long, value_name = "STOPS", value_parser = values::within::<-16, 16>, allow_hyphen_values = true)]
    exposure: Option<f32>,
    /// Made-up relief and texture below the size of the cells, from 0 for none to 4 [default: 1]
    #[arg(long, value_name = "AMOUNT", value_parser = values::within::<0, 4>, allow_hyphen_values = true)]
    detail: Option<f32>,
    /// The share of the sky under cloud, from 0 to 1 [default: the landscape's, or 0.4]
    #[arg(long, value_name = "SHARE", value_parser = values::share, allow_hyphen_values = true)]
    clouds: Option<f32>,
}

const EDGES: &[(&str, Edges, &str)] = &[("wrap", Edges::Wrap, ""), ("clip", Edges::Clip, "")];

const ENCODINGS: &[(&str, Encoding, &str)] = &[
    ("terrain-rgb", Encoding::TerrainRgb, ""),
    ("terrarium", Encoding::Terrarium, ""),
];

const VOIDS: &[(&str, Voids, &str)] = &[("fill", Voids::Fill, ""), ("flat", Voids::Flat, "")];

fn cell_size(text: &str) -> Result<Vec2, String> {
    let (east, south) = text.split_once([',', 'x', 'X']).unwrap_or((text, text));
    if text.contains(',') && !text.contains('.') {
        return Err(format!(
            "write {east}.{south} for one size, or {east}x{south} for two"
        ));
    }
    Ok(Vec2::new(values::positive(east)?, values::positive(south)?))
}

fn sun(text: &str) -> Result<Sun, String> {
    match values::numbers(text)?.map(|degrees| degrees as f32) {
        [azimuth, elevation @ -90.0..=90.0] => Ok(Sun::new(azimuth, elevation)),
        _ => Err("the elevation, which comes second, must be from -90 to 90".into()),
    }
}

fn altitude(text: &str) -> Result<f64, String> {
    match values::number(text)? {
        altitude @ -1e9..=1e9 => Ok(altitude),
        _ => Err("expected a number from -1e9 to 1e9".into()),
    }
}

fn refraction(text: &str) -> Result<f32, String> {
    match values::number(text)? {
        share @ -5.0..=0.99 => Ok(share as f32),
        _ => Err("expected a number from -5 to 0.99".into()),
    }
}

impl WorldFlags {
    /// The world in these files, or the built-in one, with these flags laid over it.
    pub fn describe(&self, files: &[PathBuf]) -> Result<Description> {
        let is_world_file = |path: &PathBuf| {
            path.extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        };
        let terrain = self
            .earth
            .then_some(TerrainSource::Earth)
            .or(self.endless.then_some(TerrainSource::Endless { seed: 1 }));
        let mut description = match (files, terrain) {
            ([], terrain) => terrain.map(Description::new).unwrap_or_default(),
            ([file], None) => Description::open(file)?,
            ([file], Some(terrain)) if is_world_file(file) => {
                let mut description = Description::open(file)?;
                (
                    description.terrain,
                    description.find_sea,
                    description.chooses_landscape,
                ) = (terrain, true, true);
                description
            }
            (_, Some(_)) => bail!(WrongCall(
                "--earth and --endless name the terrain; leave the files out".into()
            )),
            _ if files.iter().any(is_world_file) => bail!(WrongCall(
                "a world file goes alone; it can list several files under `files`".into()
            )),
            _ => Description::new(TerrainSource::Mosaic(files.into())),
        };
        self.apply(&mut description);
        if let Some(name) = &self.landscape {
            let landscape = Landscape::named(name, Path::new(""))?;
            // It overrides a world's own textures, and the built-in world's plants and sky.
            description.materials.textures = MaterialSettings::default().textures;
            if files.is_empty() {
                (description.haze, description.clouds) = (self.haze, self.clouds);
                description.sprites.retain(|rule| {
                    landscape.has_forest() || !matches!(rule.placement, Placement::Scattered { .. })
                });
            }
            description.landscape = Some(landscape);
        }
        Ok(description)
    }

    /// Overrides what the flags name, and leaves the rest.
    fn apply(&self, description: &mut Description) {
        match (self.seed, &mut description.terrain) {
            (None, _) => {}
            (Some(new), TerrainSource::Alpine { seed } | TerrainSource::Endless { seed }) => {
                *seed = new
            }
            (Some(new), TerrainSource::Generated(generator)) => generator.seed = new,
            (Some(_), _) => tell(
                "warning",
                "--seed is for generated terrain, and does nothing to a file",
            ),
        }
        let height_range = self
            .height_range
            .map(|[low, high]| low as f32..=high as f32);
        description.color_map = self.colormap.clone().or(description.color_map.take());
        description.cell_size = self.cell_size.or(description.cell_size);
        description.height_range = height_range.or(description.height_range.take());
        description.exaggeration = self.exaggerate.or(description.exaggeration);
        description.edges = self.edges.or(description.edges);
        description.sun = self.sun.or(description.sun);
        description.haze = self.haze.or(description.haze);
        description.date = self
            .date
            .or(description.date.filter(|_| self.sun.is_none()));
        description.visibility = self
            .visibility
            .or(description.visibility.filter(|_| self.haze.is_none()));
        description.mist = self
            .mist
            .map(|altitude| altitude as f32)
            .or(description.mist);
        description.exposure = self.exposure.or(description.exposure);
        description.detail = self.detail.or(description.detail);
        description.clouds = self.clouds.or(description.clouds);
        let water = self.water.map(|altitude| altitude as f32);
        description.water = water.or(description.water).filter(|_| !self.no_water);
        description.find_sea &= !self.no_water;
        description.color_map_lit |= self.light_colormap;
        description.color_map_lit &= !self.no_light_colormap;

        description.region = self
            .region
            .map(|[a, b, c, d]| [[a, b], [c, d]])
            .or(description.region);
        description.memory = self.memory.or(description.memory);
        description.cache = self.cache.clone().or(description.cache.take());
        description.offline |= self.offline;
        description.flat = self.flat || description.flat && self.refraction.is_none();
        description.refraction = self.refraction.or(description.refraction);

        let import = &mut description.import;
        import.raw_size = self.raw_size.map(Into::into).or(import.raw_size);
        import.big_endian |= self.big_endian;
        import.signed |= self.signed;
        import.encoding = self.encoding.or(import.encoding);
        import.voids = self.voids.unwrap_or(import.voids);
    }
}

/// Loads a world, and shows its notes and warnings.
pub fn load(description: &Description) -> Result<World> {
    // The threads start first, so that what they take is not counted as free memory.
    let world = rayon::scope(|_| description.load())?;
    show(&world.diagnostics);
    Ok(world)
}
