//! Landscape files.

use std::path::Path;

use skyridge_assets::{File, LANDSCAPES, WORLD};
use skyridge_renderer::{Atmosphere, Material, Plants};
use skyridge_textures::parse_hex_color;

use super::check::{self, Mistake, VERSION};
use super::{schema, schema::Lines, toml_file};
use crate::{Art, Error, Landscape, MaterialSettings};

fn color(lines: &Lines, key: &str, text: Option<String>) -> Result<Option<[u8; 3]>, Mistake> {
    let mistake = || {
        (
            lines.0[key],
            format!("`{key}` must be a colour such as \"#6a7444\""),
        )
    };
    text.map(|text| parse_hex_color(&text).ok_or_else(mistake))
        .transpose()
}

fn plants(
    tables: Vec<schema::LandscapePlants>,
    art: impl Fn(String) -> Art,
) -> Result<Vec<(Plants, Vec<Art>)>, Mistake> {
    const MOST: usize = 16;
    use Material::*;
    let materials = [
        ("sand", Sand),
        ("grass", Grass),
        ("forest", Forest),
        ("rock", Rock),
        ("snow", Snow),
    ];
    if let Some(table) = tables.get(MOST) {
        return Err((
            table.lines.0[""],
            format!("a landscape has at most {MOST} kinds of plants"),
        ));
    }
    let read = |table: schema::LandscapePlants| {
        let lines = &table.lines;
        let files = lines.need("files", table.files, "[\"spruce.bmp\"]")?;
        let ground = lines.choice("on", &table.on, &materials)?.unwrap_or(Forest);
        let mut plants = Plants::new(
            Vec::new(),
            lines.need("height", table.height, "20")?,
            ground,
        );
        plants.spacing = table.spacing.unwrap_or(plants.spacing);
        plants.color = lines
            .choice("color", &table.color, &materials)?
            .unwrap_or(ground);
        Ok((plants, files.into_iter().map(&art).collect()))
    };
    tables.into_iter().map(read).collect()
}

/// Without a folder, the names are those of built-in art.
fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Landscape, Mistake> {
    let top: schema::Landscape = check::parse(bytes, schema::Landscape::KEYS)?;
    top.version.ok_or((
        1,
        format!("`version` is missing; begin the file with `version = {VERSION}`"),
    ))?;
    let (table, given, mut air) = (
        top.materials.unwrap_or_default(),
        top.air.unwrap_or_default(),
        Atmosphere::default(),
    );
    (air.gas, air.dust) = (given.gas.unwrap_or(air.gas), given.dust.unwrap_or(air.dust));
    air.dust_color = color(&given.lines, "dust_color", given.dust_color)?.unwrap_or(air.dust_color);
    let art = |name: String| {
        folder.map_or_else(
            || Art::BuiltIn(name.clone()),
            |folder| Art::File(folder.join(&name)),
        )
    };
    let mut landscape = Landscape {
        textures: MaterialSettings::default().textures,
        colors: [None; 5],
        more_forest: table.more_forest.unwrap_or(0.0),
        more_snow: table.more_snow.unwrap_or(0.0),
        rock_slope: table.rock_slope,
        strata: table.strata.unwrap_or(0.0),
        wooded_slopes: table.wooded_slopes.unwrap_or(0.0),
        gullies: table.gullies.unwrap_or(0.0),
        crags: table.crags.unwrap_or(0.0),
        glaciers: table.glaciers.unwrap_or(0.0),
        plants: plants(top.plants.unwrap_or_default(), art)?,
        air,
        clouds: given.clouds,
        file: None,
    };
    let materials = [
        ("sand_color", table.sand, table.sand_color),
        ("grass_color", table.grass, table.grass_color),
        ("forest_color", table.forest, table.forest_color),
        ("rock_color", table.rock, table.rock_color),
        ("snow_color", table.snow, table.snow_color),
    ];
    for (number, (key, name, text)) in materials.into_iter().enumerate() {
        landscape.colors[number] = color(&table.lines, key, text)?;
        if let Some(name) = name {
            landscape.textures[number] = art(name);
        }
    }
    Ok(landscape)
}

/// Not inlined, so that the web page's small module can leave it out, and the landscapes with it.
#[inline(never)]
fn file_of(name: &str) -> Option<File> {
    LANDSCAPES.iter().copied().find(|file| {
        file.0
            .strip_suffix(".toml")
            .is_some_and(|own| own.eq_ignore_ascii_case(name.trim()))
    })
}

impl Landscape {
    /// One of [`NAMES`](Self::NAMES), in any letter case.
    pub fn built_in(name: &str) -> Option<Self> {
        Some(parse(file_of(name)?.1, None).expect("the built-in landscapes are valid"))
    }

    /// The files of that, to copy and change: its own first, and then its art.
    pub fn built_in_files(name: &str) -> Option<Vec<File>> {
        let landscape = Self::built_in(name)?;
        let named = WORLD.iter().chain(LANDSCAPES).filter(|file| {
            landscape
                .art()
                .any(|art| *art == Art::BuiltIn(file.0.into()))
        });
        Some(file_of(name).into_iter().chain(named.copied()).collect())
    }

    /// Reads a landscape's `.toml` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let landscape = toml_file::read(path, None, |bytes| parse(bytes, path.parent()))?;
        Ok(Self {
            file: Some(path.into()),
            ..landscape
        })
    }

    /// A built-in one by its name, or else a `.toml` file in a folder.
    pub fn named(name: &str, folder: &Path) -> Result<Self, Error> {
        match Self::built_in(name) {
            Some(landscape) => Ok(landscape),
            None if name.to_ascii_lowercase().ends_with(".toml") => Self::open(folder.join(name)),
            None => Err(Error::Setting(format!(
                "a landscape is a .toml file, or one of {}",
                Self::NAMES.join(", ")
            ))),
        }
    }
}
